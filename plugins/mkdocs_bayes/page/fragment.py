"""What takes the place of a block, an answer or a formula."""

from __future__ import annotations

from msgspec import Struct


class Fragment(Struct, frozen=True):
    """`plain` is the escaped text that stands for it in a title and in search."""

    html: str
    plain: str = ""
    anchors: tuple[str, ...] = ()
    is_error: bool = False
