"""What an author can ask, with every name resolved and derived quantities written out in events."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from bayes_core.errors import Place
from bayes_core.model.expressions import Expr
from bayes_core.model.series import Series


class Free(Struct, frozen=True):
    """A variable, one member of a plate or vector, or a derived quantity, with no value given."""

    name: str


class Fixed(Struct, frozen=True):
    """A variable at one value: a State where it has States, else a Number, a symbolic expression or its Series."""

    name: str
    value: Expr | Series


class Event(Struct, frozen=True):
    """Any other condition: Is, Compare, Not or Logic."""

    condition: Expr


class Do(Struct, frozen=True):
    setting: Fixed | Free


Term = Free | Fixed | Event | Do


class Terms(Struct, frozen=True):
    """One side of the bar, in the order typed. The terms hold together."""

    items: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.items)

    @property
    def free(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.items if isinstance(term, Free))

    @property
    def fixed(self) -> tuple[Fixed, ...]:
        return tuple(term for term in self.items if isinstance(term, Fixed))

    @property
    def events(self) -> tuple[Expr, ...]:
        return tuple(term.condition for term in self.items if isinstance(term, Event))

    @property
    def actions(self) -> tuple[Fixed | Free, ...]:
        return tuple(term.setting for term in self.items if isinstance(term, Do))


class Probability(Struct, frozen=True):
    subject: Terms
    given: Terms


Statistic = Literal["E", "Var", "SD", "mode", "median", "quantile", "CI", "HDI"]


class Summary(Struct, frozen=True):
    """`quantity` may name a derived quantity. `level` goes with quantile, CI and HDI."""

    statistic: Statistic
    quantity: Expr
    given: Terms
    level: Fraction | None = None


class BayesFactor(Struct, frozen=True):
    hypothesis: Terms
    given: Terms


class Marginals(Struct, frozen=True):
    """No names stands for `*`."""

    names: tuple[str, ...]
    given: Terms


class MostProbable(Struct, frozen=True):
    """No names stands for `*`."""

    names: tuple[str, ...]
    given: Terms


class Factorize(Struct, frozen=True):
    pass


class Separation(Struct, frozen=True):
    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...]


class Blanket(Struct, frozen=True):
    name: str


class Adjust(Struct, frozen=True):
    causes: tuple[str, ...]
    effect: str


Relation = Literal["parents", "children", "ancestors", "descendants"]


class Relatives(Struct, frozen=True):
    relation: Relation
    name: str


class Moralize(Struct, frozen=True):
    pass


class Asked(Expr, frozen=True):
    """A question that stands for its answer in arithmetic."""

    query: Query

    def __str__(self) -> str:
        return "(…)"


class Arithmetic(Struct, frozen=True):
    expression: Expr


class Pattern(Expr, frozen=True):
    """Part of a question whose index has no value yet, kept only to be shown.

    `head` is a function's name, a pair of brackets, or a sign that stands between the items.
    """

    head: str
    items: tuple[Expr, ...]
    given: tuple[Expr, ...] = ()

    def children(self) -> tuple[Expr, ...]:
        return self.items + self.given


class Repeated(Struct, frozen=True, eq=False):
    """`… for t in 1..5`. Each question is read when it is first needed.

    If it `slides`, the index only moves one member before the bar, and the ends of runs such as `y[1:t]` after it.
    """

    index: str
    values: range
    pattern: Expr
    query_at: Callable[[int], Query]
    slides: bool


class Stationary(Struct, frozen=True):
    name: str


class Composite(Struct, frozen=True):
    """A question that `bayes_core.queries` puts together from others, or from a changed model."""

    function: str
    quantities: tuple[Expr, ...]
    given: Terms


class Covariance(Composite, frozen=True):
    """`Cov` or `Corr`, of two quantities."""


class MaximumLikelihood(Composite, frozen=True):
    """No quantities stands for `*`."""


class InformationValue(Composite, frozen=True):
    """The last quantity is the utility, and the others are seen before deciding."""


Optimum = Literal["max", "argmax", "min", "argmin"]


class BestAction(Struct, frozen=True):
    function: Optimum
    decision: str
    expected: Summary

    @property
    def given(self) -> Terms:
        return self.expected.given


Conditional = Probability | Summary | BayesFactor | Marginals | MostProbable
Structural = Factorize | Separation | Blanket | Adjust | Relatives | Moralize
Query = Conditional | Structural | Arithmetic | Repeated | Stationary | Composite | BestAction


class Check(Struct, frozen=True):
    """`== expected` when `exact`, else `≈ expected`."""

    exact: bool
    expected: Expr
    written: str


class Question(Struct, frozen=True):
    place: Place
    text: str
    query: Query
    check: Check | None = None


def terms_of(query: Conditional) -> tuple[Term, ...]:
    """Those after the bar, then any before it."""
    match query:
        case Probability(side) | BayesFactor(side):
            return (*query.given.items, *side.items)
    return query.given.items


def fixed_in(query: Conditional) -> tuple[Fixed, ...]:
    return Terms(terms_of(query)).fixed
