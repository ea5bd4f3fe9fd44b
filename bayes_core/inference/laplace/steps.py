"""The records of Laplace's approximation."""

from __future__ import annotations

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions.univariate import Floats
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.expressions import Expr


class NormalFitted(Step, frozen=True, eq=False):
    conditioned: ConditionedModel
    names: tuple[str, ...]
    mode: Floats
    covariance: Floats


class ReadFromNormal(Step, frozen=True, eq=False):
    """`normal` is the distribution of a quantity that is linear in the unknowns."""

    quantity: Expr
    normal: NamedDistribution | None = None


class LaplaceEvidence(Step, frozen=True, eq=False):
    count: int
    log_density: float
    log_determinant: float
    log_evidence: float
