"""The records of a derivation from facts, from a joint table or along a tree."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from msgspec import Struct

from bayes_core.answers.answer import Conclusion, Result, Step
from bayes_core.model.expressions import Expr, State
from bayes_core.model.questions import Asked

LawName = Literal[
    "given",
    "equation",
    "complement",
    "addition",
    "disjoint",
    "disjoint_parts",
    "partition",
    "de_morgan",
    "same_event",
    "multiplication",
    "definition",
    "independence",
    "total",
    "bayes",
]


class AffineValue(NamedTuple):
    """`constant + slope * x`, where x is the one unknown of a derivation."""

    constant: Fraction
    slope: Fraction = Fraction(0)


class Deduction(Step, frozen=True, eq=False):
    """One probability from others by one law. `known` has the value of each probability in `formula`."""

    law: LawName
    found: Asked
    formula: Expr
    known: Mapping[Asked, AffineValue]
    value: AffineValue


class UnknownNamed(Step, frozen=True, eq=False):
    probability: Asked


class UnknownFound(Step, frozen=True, eq=False):
    """A law whose two sides are both known in terms of the unknown, and so an equation for it."""

    law: LawName
    left: Expr
    right: Expr
    known: Mapping[Asked, AffineValue]
    probability: Asked
    value: Fraction


class CellTable(Struct, frozen=True):
    """The last variable changes fastest."""

    names: tuple[str, ...]
    cells: tuple[Fraction, ...]
    has_counts: bool = False


class CellEquations(Step, frozen=True, eq=False):
    """The facts in terms of the table's cells. `unknowns` has a name for each, or None where it cannot happen.

    A table that is too large to show has only its `size`.
    """

    names: tuple[str, ...]
    size: int
    unknowns: tuple[Expr | None, ...]
    equations: tuple[tuple[Expr, Expr], ...]
    solution: CellTable | None


class Implied(Step, frozen=True, eq=False):
    """Every solution of the equations gives this value, though they leave some cells open."""

    asked: Expr
    in_cells: Expr | None
    value: Fraction


class SummedEvent(NamedTuple):
    """`parts` are the positions of the cells or leaves where the event and its condition both hold."""

    asked: Asked
    parts: tuple[int, ...]
    value: Fraction


class CellsSummed(Step, frozen=True, eq=False):
    """`condition` has the cells where what is given holds, if anything is."""

    table: CellTable
    events: tuple[SummedEvent, ...]
    condition: tuple[int, ...] | None


class TreeBranch(Struct, frozen=True):
    """`path` has the events from the root to this branch's own. `factor` is its probability, in symbols."""

    path: tuple[Expr, ...]
    factor: Asked
    probability: Fraction
    product: Fraction


class PathsSummed(Step, frozen=True, eq=False):
    """`branches` are in depth-first order, without those of probability 0. Positions count among them."""

    branches: tuple[TreeBranch, ...]
    events: tuple[SummedEvent, ...]
    condition: tuple[int, ...] | None


class IndependenceCase(NamedTuple):
    """P(a, b | c), P(a | c) and P(b | c), with their values."""

    asked: tuple[Asked, ...]
    values: tuple[Fraction, ...]

    @property
    def holds(self) -> bool:
        return self.values[0] == self.values[1] * self.values[2]


class IndependenceTested(Conclusion, frozen=True, eq=False):
    """Either every case that needs testing, or the first that fails. None are needed if the author states it."""

    cases: tuple[IndependenceCase, ...]

    @property
    def result(self) -> bool:
        return all(case.holds for case in self.cases)


class StatesListed(Conclusion, frozen=True, eq=False):
    """A distribution, or with `best` the likeliest of its rows."""

    names: tuple[str, ...]
    rows: Mapping[tuple[State, ...], Fraction]
    best: tuple[tuple[State, ...], ...] = ()

    @property
    def result(self) -> Result:
        if self.best:
            return {name: state.label for name, state in zip(self.names, self.best[0], strict=True)}
        return {", ".join(state.label for state in key): value for key, value in self.rows.items()}
