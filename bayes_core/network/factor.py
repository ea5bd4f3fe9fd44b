"""A table of numbers with an axis for each of some variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

# float64, or objects: Fractions, and in a result also floats beside Decimals too small for a float.
Table = NDArray[Any]
Scope = tuple[str, ...]


class Factor(NamedTuple):
    scope: Scope
    table: Table

    def aligned(self, scope: Sequence[str]) -> Table:
        """A view with the axes of a scope that includes this one, of length 1 where this has none."""
        own, table = self
        if own == scope:
            return table
        axes: list[int] = []
        index: list[slice | None] = []
        for name in scope:
            if name in own:
                axes.append(own.index(name))
                index.append(slice(None))
            else:
                index.append(None)
        return table.transpose(axes)[tuple(index)]
