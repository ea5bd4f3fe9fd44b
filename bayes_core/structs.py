"""`replace` for both kinds of record: msgspec's structs, and dataclasses. It is Python 3.13's `copy.replace`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

__all__ = ["replace"]

if TYPE_CHECKING:
    # mypy checks the changes against the fields only under this name.
    from dataclasses import replace  # noqa: TID251
else:

    def replace(record: Any, /, **changes: Any) -> Any:
        return (structs.replace if isinstance(record, Struct) else dataclasses.replace)(record, **changes)  # noqa: TID251
