"""The records of a decision's working."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct

from bayes_core.answers.answer import Conclusion, Result, Span, Step, conclusion_of, state_as_result
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, State
from bayes_core.model.model import Model
from bayes_core.numerics.rounding import Real

Action = State | Fraction | float


class ChanceQuestion(Conclusion, frozen=True, eq=False):
    """A question on a `model` that has no decision left: an `action` is taken, or the answer does not depend on one."""

    model: Model
    query: q.Query
    steps: tuple[Step, ...]
    action: Action | None = None

    @property
    def result(self) -> Result:
        return conclusion_of(self.steps)


class WeightedOutcomes(Struct, frozen=True, eq=False):
    """One action's expectation as a sum: for each joint value of the chance variables, a probability and a utility."""

    outcomes: Sequence[tuple[Expr, ...]]
    probabilities: Sequence[Real]
    utilities: Sequence[Real]


class ExpectedUtilities(Step, frozen=True, eq=False):
    """`values` has the expectation of each of `actions`, and `best` the positions of the optimal ones, if asked for.

    They come from `sums` over the variables `over`; or from one question each, in `workings` by position; or, where
    `integrated` names a quantity, from its distribution, with the working of the best action alone.
    Of a range, the actions are the points that were tried, and a `plateau` is a stretch of equally good ones.
    """

    query: q.Summary
    actions: Sequence[Action]
    values: Sequence[Real]
    workings: tuple[tuple[int, ChanceQuestion], ...] = ()
    over: tuple[str, ...] = ()
    sums: Sequence[WeightedOutcomes] = ()
    integrated: Expr | None = None
    best: tuple[int, ...] = ()
    is_maximum: bool = True
    is_range: bool = False
    plateau: Span | None = None
    # The part of a range that is worth showing.
    plotted: tuple[float, float] | None = None

    @property
    def optimum(self) -> Real:
        return self.values[self.best[0]]


class ActionChosen(Conclusion, frozen=True, eq=False):
    query: q.BestAction
    compared: ExpectedUtilities

    @property
    def result(self) -> Result:
        if self.query.function in ("max", "min"):
            return self.compared.optimum
        action = self.compared.actions[self.compared.best[0]]
        return state_as_result(action) if isinstance(action, State) else action


class PossibleObservation(Struct, frozen=True, eq=False):
    terms: q.Terms
    probability: Real
    compared: ExpectedUtilities


class InformationValued(Conclusion, frozen=True, eq=False):
    """The best expected utility `before` seeing, and on average `after`.

    `average` gives the probabilities of the `cases`; with no cases, it is the mean of the greatest utility.
    """

    query: q.InformationValue
    before: ExpectedUtilities
    average: ChanceQuestion | None
    cases: tuple[PossibleObservation, ...]
    after: Real
    value: Real

    @property
    def result(self) -> Result:
        return self.value
