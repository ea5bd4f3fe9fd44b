"""The steps that lead from a posterior to an answer."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import Conclusion, NamedDistribution, Result, Span, Step
from bayes_core.distributions.hdi import HighestRegion
from bayes_core.distributions.regions import SegmentProbability
from bayes_core.distributions.univariate import Univariate
from bayes_core.inference.posterior import ConditionedModel, Derivation, Outcome
from bayes_core.inference.rows import Rows
from bayes_core.messages import Message
from bayes_core.model.affine import Affine
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Distribution, Mixture, PointMass, Variable
from bayes_core.model.questions import BestAction, Conditional, Probability, Repeated, Terms
from bayes_core.numerics.rounding import Real

Order = Literal["E", "Var"]


class Concluded(Conclusion, frozen=True, eq=False):
    """`is_density` marks a value that is a density, and no probability."""

    value: Result
    is_density: bool = False

    @property
    def result(self) -> Result:
        return self.value


class CovarianceFound(Step, frozen=True):
    """A method's own working of a covariance, on its way to the mean of a product."""


class PosteriorDerivation(Step, frozen=True, eq=False):
    """The way to one posterior, which the questions of a block share. Simpler methods declined for `reasons`."""

    conditioned: ConditionedModel
    steps: tuple[Step, ...]
    reasons: tuple[Message, ...] = ()


class Subquery(Step, frozen=True, eq=False):
    """Another question, answered on the way."""

    query: Conditional | BestAction
    steps: tuple[Step, ...]


class RepeatedAnswers(Conclusion, frozen=True, eq=False):
    """An answer for each value of the index. There are no `workings` where a method has found them in one pass."""

    query: Repeated
    results: Sequence[Result]
    workings: tuple[tuple[Step, ...], ...] = ()

    @property
    def result(self) -> Result:
        return self.results


class Unrelated(Step, frozen=True):
    """Data that share no unknown with what is asked."""

    names: tuple[str, ...]


class Narrowed(Step, frozen=True):
    """A condition after the bar. The prior is cut down to it, or else its `indicator` is observed to be true."""

    event: Expr
    indicator: str | None = None


class SingleValue(Step, frozen=True):
    """One value of a continuous unknown has no probability, only a density."""

    name: str
    value: Expr
    density: Real | None


class Impossible(Step, frozen=True):
    """The model cannot give the value asked about."""


class Totalled(Step, frozen=True):
    """The evidence is read from the foot of a Bayes table."""


class TurnedNumerical(Step, frozen=True):
    """The posterior has a closed form, but this quantity or event has none."""

    asked: Expr


class Restated(Step, frozen=True, eq=False):
    """Nothing is unknown above this variable, so its own law is its distribution."""

    variable: Variable
    distribution: NamedDistribution


class Averaged(Step, frozen=True, eq=False):
    """An answer within each row of a Bayes table, weighted by the row's posterior. A distribution has no `values`."""

    kind: Literal["P", "E", "distribution"]
    asked: Expr
    over: tuple[str, ...]
    weights: Sequence[Real] = ()
    values: Sequence[Real] = ()
    value: Real | None = None


class RowsAdded(Step, frozen=True, eq=False):
    """An event's probability as the sum of the rows in which it holds. Many rows are only counted.

    There is no `count` where the event still holds at the point where an endless range was cut off.
    """

    event: Expr
    over: tuple[str, ...]
    count: int | None
    weights: Sequence[Real]
    value: Real


class Area(Step, frozen=True, eq=False):
    """An event's probability, read from the distribution of one quantity. In symbols it has no value."""

    event: Expr
    quantity: Expr
    discrete: bool
    shares: tuple[SegmentProbability, ...]
    value: Real | None


class Moment(Step, frozen=True, eq=False):
    """`formula` is the family's own, in the names of its parameters. Without one, it is a sum or an integral."""

    order: Order
    quantity: Expr
    value: Outcome
    distribution: Univariate | None = None
    named: NamedDistribution | None = None
    formula: Expr | None = None


class Combined(Step, frozen=True, eq=False):
    """The mean of a sum from the means of its parts, or its variance from theirs where they are independent."""

    order: Order
    quantity: Expr
    form: Affine
    parts: tuple[Real, ...]
    value: Real


class Squared(Step, frozen=True, eq=False):
    """The mean of a square is the variance plus the square of the mean."""

    square: Expr
    base: Expr
    mean: Real
    variance: Real
    value: Real


class EvidencesMultiplied(Step, frozen=True, eq=False):
    parts: tuple[tuple[ConditionedModel, Real], ...]
    value: Real


class Multiplied(Step, frozen=True, eq=False):
    """Independence makes a probability or a mean the product of its parts'."""

    kind: Literal["P", "E"]
    asked: Expr
    factors: tuple[Expr, ...]
    parts: tuple[Real, ...]
    value: Real


class ProbabilityGreater(Step, frozen=True, eq=False):
    """The chance that independent quantities each lie below (True) or above a bound that the leader sets."""

    event: Expr
    leader: Expr
    others: tuple[tuple[Expr, bool, Expr], ...]
    value: Real


class RootTaken(Step, frozen=True, eq=False):
    variance: Outcome
    value: Outcome


class Mode(Step, frozen=True, eq=False):
    """A word stands for a state that is no number."""

    quantity: Expr
    values: tuple[Real | str, ...]
    discrete: bool
    unbounded: bool
    named: NamedDistribution | None = None
    formula: Expr | None = None


class Quantiles(Step, frozen=True, eq=False):
    """Points at which the cdf reaches these levels: a quantile, or the ends of an equal-tailed interval."""

    quantity: Expr
    levels: tuple[Fraction, ...]
    points: tuple[Real, ...]
    discrete: bool
    coverage: Real | None = None
    named: NamedDistribution | None = None


class HighestDensity(Step, frozen=True, eq=False):
    quantity: Expr
    region: HighestRegion
    discrete: bool
    support: Span


class Composed(Step, frozen=True, eq=False):
    """An answer that is the product or the quotient of other answers, for the reason that `rule` names."""

    rule: Literal["conditional", "product", "factor", "likelihood ratio"]
    queries: tuple[Probability, Probability]
    parts: tuple[Outcome, Outcome]
    value: Real | None


class OddsRatio(Step, frozen=True, eq=False):
    """The Bayes factor of an event against its opposite: the posterior odds over the prior odds."""

    event: Expr
    background: Terms
    prior: tuple[Real, Real]
    posterior: tuple[Real, Real]
    value: Real


class JointDistribution(Step, frozen=True, eq=False):
    """The joint distribution of discrete variables. `best` are its likeliest rows, where those are asked for."""

    rows: Rows
    best: tuple[int, ...] = ()


class Listed(Step, frozen=True, eq=False):
    """One answer for each member of a list, each variable, or each state of what stands after the bar."""

    labels: tuple[str, ...]
    answers: tuple[Subquery, ...]


class ComparedPrior(Struct, frozen=True, eq=False):
    """`factor` is the evidence beside that of the first prior. An improper prior has neither."""

    prior: Distribution | Mixture | PointMass
    steps: tuple[Step, ...]
    evidence: Real | None
    factor: Real | None


class PriorComparison(Step, frozen=True, eq=False):
    name: str
    rivals: tuple[ComparedPrior, ...]


MOST_TERMS_KEPT = 8


def rows_added(rows: Rows, event: Expr) -> Derivation[Real]:
    value, held = rows.probability(event), np.flatnonzero(rows.where(event) & (rows.log_weights > -np.inf))
    weights = list(map(rows.weight_at, held.tolist())) if len(held) <= MOST_TERMS_KEPT else []
    is_endless = bool((rows.edge() & rows.where(event)).any())
    step = RowsAdded(event, rows.names, None if is_endless else len(held), () if is_endless else weights, value)
    return Derivation(value, (step,))
