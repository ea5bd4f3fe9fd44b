"""A table of numbers with an axis for each of some variables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

# float64, or objects: Fractions, and in a result also floats beside Decimals too small for a float.
Table = NDArray[Any]
Scope = tuple[str, ...]

_WHOLE_AXIS = slice(None)


class Factor(NamedTuple):
    scope: Scope
    table: Table

    def aligned(self, scope: Sequence[str]) -> Table:
        """A view with the axes of a scope that includes this one, of length 1 where this has none."""
        own, table = self
        if own == scope:
            return table
        if len(own) == len(scope):
            return table.transpose(list(map(own.index, scope)))
        if len(own) > 1:
            table = table.transpose([own.index(name) for name in scope if name in own])
        return table[tuple([_WHOLE_AXIS if name in own else None for name in scope])]

    def at(self, states: Mapping[str, int]) -> Factor:
        """With these variables fixed, where it has them."""
        scope, table = self
        if states.keys().isdisjoint(scope):
            return self
        free: Scope = ()
        index: tuple[int | slice, ...] = ()
        for name in scope:
            if name in states:
                index += (states[name],)
            else:
                index += (_WHOLE_AXIS,)
                free += (name,)
        return Factor(free, table[*index, ...])
