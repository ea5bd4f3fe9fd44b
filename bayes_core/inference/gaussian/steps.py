"""The records of a derivation by Gaussian algebra."""

from __future__ import annotations

from fractions import Fraction

from msgspec import Struct

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.inference.gaussian.chain import KalmanFilter, NormalMoments
from bayes_core.inference.gaussian.variance import SharedVariance
from bayes_core.inference.linear_gaussian.combinations import LinearCombination
from bayes_core.inference.linear_gaussian.matrices import Design, Matrix
from bayes_core.inference.steps import CovarianceFound
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Expr
from bayes_core.numerics.rounding import Real


class VarianceUpdate(Struct, frozen=True):
    """The posterior of the variance is InvGamma(shape, scale). `degrees` counts the equations less the unknowns."""

    prior: SharedVariance
    degrees: int
    squares: Scalar
    shape: Scalar
    scale: Scalar


class NormalMatrices(Struct, frozen=True, eq=False):
    prior_mean: Matrix
    prior_precision: Matrix
    precision: Matrix
    covariance: Matrix


class SquareCompleted(Step, frozen=True, eq=False):
    """`moments` are those of the first unknowns. Variances and matrices leave out a shared variance."""

    design: Design
    matrices: NormalMatrices | None
    moments: tuple[NormalMoments, ...]
    variance: VarianceUpdate | None


class CombinationDistributed(Step, frozen=True, eq=False):
    """`inner` is the variance that comes from the unknowns, and `noise` the rest, without a shared variance."""

    quantity: Expr
    combination: LinearCombination
    names: tuple[str, ...]
    mean: Scalar
    inner: Scalar
    noise: Scalar
    variance: VarianceUpdate | None
    named: NamedDistribution
    is_in_chain: bool


class LinearCovariance(CovarianceFound, frozen=True, eq=False):
    """`inner` is the part that comes from the unknowns, without a shared variance."""

    sides: tuple[CombinationDistributed, CombinationDistributed]
    inner: Scalar
    value: Scalar


class StateRead(Step, frozen=True, eq=False):
    """One state of a chain: the last from the filter, and any other by smoothing."""

    chain: KalmanFilter
    place: int
    named: NamedDistribution


class VarianceRead(Step, frozen=True, eq=False):
    """The quantity is the variance to this `power`."""

    quantity: Expr
    variance: VarianceUpdate
    power: Fraction


class ProductMean(Step, frozen=True, eq=False):
    """E(XY) = E(X) E(Y) + Cov(X, Y)."""

    sides: tuple[Expr, Expr]
    means: tuple[Scalar, Scalar]
    covariance: Scalar
    value: Scalar


class GaussianEvidence(Step, frozen=True, eq=False):
    observed: tuple[str, ...]
    chain: KalmanFilter | None
    variance: VarianceUpdate | None
    value: Real


class StatesRead(Step, frozen=True, eq=False):
    """Each state from the `first` on: so many steps `ahead` of its last observation, or with None, smoothed."""

    chain: KalmanFilter
    first: int
    ahead: int | None
