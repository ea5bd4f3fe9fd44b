"""A table of numbers with a name of the author's: a potential, a utility or a loss."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.errors import Place
from bayes_core.model.expressions import Binary, Expr, Is, Logic, Name, Number, State, number


class NamedTable(Struct, frozen=True, eq=False):
    """`cells` are Fractions, with an axis for each of `variables`, whose `states` are in their order."""

    name: str
    variables: tuple[str, ...]
    states: tuple[tuple[State, ...], ...]
    cells: NDArray[Any]
    place: Place

    def expression(self) -> Expr:
        """The sum of each cell times the indicator of its states."""
        terms: list[Expr] = []
        for states, cell in zip(product(*self.states), self.cells.flat, strict=True):
            tests = tuple(Is(Name(name), (state,)) for name, state in zip(self.variables, states, strict=True))
            value = Number(Fraction(cell))
            terms.append(Binary("*", value, tests[0] if len(tests) == 1 else Logic("and", tests)) if tests else value)
        return _sum(terms)


def _sum(terms: Sequence[Expr]) -> Expr:
    """Balanced, since the depth of an expression is limited."""
    if len(terms) < 2:
        return terms[0] if terms else number(0)
    middle = len(terms) // 2
    return Binary("+", _sum(terms[:middle]), _sum(terms[middle:]))
