"""The records of the working on a chain."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.answers.answer import Conclusion, Result, Step
from bayes_core.inference.chain.passes import Passes, Trellis
from bayes_core.numerics.rounding import Real


class ForwardPass(Step, frozen=True, eq=False):
    """Predicting and updating, up to the step `last`. The question is about the variable `name` at these `steps`."""

    passes: Passes
    last: int
    name: str
    steps: range


class Smoothing(Step, frozen=True, eq=False):
    """The backward pass, and its product with the forward one at these steps."""

    passes: Passes
    steps: range


class StateAverage(Step, frozen=True, eq=False):
    """What is asked, averaged over the belief at one step. `terms` has its value in each state."""

    passes: Passes
    step: int
    terms: Sequence[Real]
    value: Real
    outcome: str | None = None


class EmissionMixture(Step, frozen=True, eq=False):
    """The distribution of what a step emits is a mixture, weighted by the belief at that step."""

    passes: Passes
    name: str
    step: int


class SequenceLikelihood(Step, frozen=True, eq=False):
    passes: Passes


class BeliefsOverTime(Conclusion, frozen=True, eq=False):
    passes: Passes
    steps: range
    beliefs: Sequence[dict[str, Real]]

    @property
    def result(self) -> Result:
        return dict(zip(map(self.passes.chain.member, self.steps), self.beliefs, strict=True))


class LikeliestPath(Conclusion, frozen=True, eq=False):
    trellis: Trellis

    @property
    def result(self) -> Result:
        chain, path = self.trellis.passes.chain, zip(self.trellis.steps, self.trellis.path, strict=True)
        return {chain.member(step): chain.states[state].label for step, state in path}
