"""The records that every derivation by draws has."""

from __future__ import annotations

from typing import Literal

from bayes_core.answers.answer import Step
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Variable
from bayes_core.numerics.rounding import Real


class SampledKernel(Step, frozen=True):
    """Prior × likelihood, over the variables as they were typed. `non_centred` are drawn as standard variables."""

    unknowns: tuple[Variable, ...]
    observed: tuple[Variable, ...]
    count: int
    non_centred: tuple[Variable, ...]


class DrawAverage(Step, frozen=True):
    """A mean or a probability, as an average over the draws. Each of the `future` is drawn from its law at each."""

    kind: Literal["E", "P"]
    subject: Expr
    value: Real
    is_weighted: bool
    future: tuple[str, ...]
    is_conditional: bool = False


class DrawnMarginal(Step, frozen=True):
    """The distribution of a quantity, from its value at each draw."""

    quantity: Expr
    is_weighted: bool
    future: tuple[str, ...]
    discrete: bool
    is_conditional: bool


class AverageWeight(Step, frozen=True):
    """The evidence. `prior_total` is the integral of the priors as they were written, where that is not 1."""

    observed: tuple[str, ...]
    value: Real
    prior_total: Real | None
