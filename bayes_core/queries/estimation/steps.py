"""The records of an estimate's working."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal

from msgspec import Struct

from bayes_core.answers.answer import Conclusion, Result, Step
from bayes_core.distributions.univariate import Floats
from bayes_core.inference.posterior import ConditionedModel, Outcome
from bayes_core.inference.steps import Subquery
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Interval, Plate
from bayes_core.model.spelling import spell
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

Shape = Literal["beta", "gamma", "inverse gamma", "quadratic", "edge", "median"]


class SampleStatistic(Expr, frozen=True):
    """Of `body` over the members of a plate."""

    function: Literal["sum", "max", "min", "median"]
    body: Expr
    plate: Plate

    def children(self) -> tuple[Expr, ...]:
        return (self.body,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return replace(self, body=children[0])

    def __str__(self) -> str:
        return f"{self.function}({spell(self.body)})"


class MaximumFormulas(Struct, frozen=True):
    """In one parameter. `termwise` and `collected` are the log density but for a constant, and `root` its top.

    `root` holds where each of `positive` is above 0. The `curvature` is negative everywhere, where there is one.
    """

    shape: Shape
    termwise: Expr
    collected: Expr
    derivative: Expr | None
    curvature: Expr | None
    root: Expr
    positive: tuple[Expr, ...] = ()
    # Of the support, for the shape "edge".
    is_upper_end: bool = False


class ClosedMaximum(Step, frozen=True, eq=False):
    """The maximum in one parameter, with those `solved` at their estimates, whatever the values of the `later` ones.

    `numbers` are the values of the root's names and statistics. If the top is at an `end` of the parameter's range,
    `outside` is where the derivative would be 0, if anywhere.
    """

    conditioned: ConditionedModel
    name: str
    has_prior: bool
    formulas: MaximumFormulas
    solved: tuple[str, ...]
    later: tuple[str, ...]
    value: Real | Expr
    numbers: Mapping[Expr, Real]
    end: Literal["low", "high"] | None = None
    outside: Real | None = None


class SimplexMaximum(Step, frozen=True, eq=False):
    """Probabilities that add up to 1, in a log density Σ exponent × log probability."""

    conditioned: ConditionedModel
    name: str
    has_prior: bool
    exponents: tuple[Real, ...]
    values: tuple[Real, ...]


class NumericalMaximum(Step, frozen=True, eq=False):
    conditioned: ConditionedModel
    has_prior: bool
    values: Mapping[str, float]
    log_density: float
    at_ends: tuple[str, ...]


class LikelihoodView(Step, frozen=True, eq=False):
    """The likelihood of a lone parameter, which is computed only when it is drawn."""

    name: str
    estimate: float
    range: Interval
    data: q.Terms
    log_likelihood: Callable[[Floats], Floats]


class LikelihoodsCompared(Step, frozen=True, eq=False):
    """Of `count` listed values: some `rows` by position, with their likelihoods, and the working of the first best."""

    names: tuple[str, ...]
    data: q.Terms
    count: int
    rows: Mapping[int, tuple[tuple[Expr, ...], Real]]
    best: tuple[int, ...]
    working: Subquery


class Estimated(Conclusion, frozen=True, eq=False):
    """`functions` are the asked quantities that are no parameters themselves, written in those."""

    values: Mapping[str, Outcome | str]
    is_one: bool
    shown: Mapping[str, Expr]
    functions: tuple[tuple[str, Expr], ...] = ()

    @property
    def result(self) -> Result:
        return next(iter(self.values.values())) if self.is_one else self.values
