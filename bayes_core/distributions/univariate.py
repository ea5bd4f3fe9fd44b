"""The distribution of one number, from which every summary and plot is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from bayes_core.answers.answer import NamedDistribution
from bayes_core.model.evaluation import Scalar
from bayes_core.numerics.rounding import Real, from_log

Floats = NDArray[np.float64]


def _each(function: Callable[[float], Real], values: Floats) -> Floats:
    return np.reshape([float(function(each)) for each in np.ravel(values).tolist()], np.shape(values))


class Univariate(ABC):
    """Each Real is a Fraction only where it is exact, and keeps its digits in a far tail (`rounding.from_log`)."""

    @property
    def discrete(self) -> bool:
        """Whether it has masses rather than a density. They lie at whole numbers, unless it has `fractional_values`."""
        return False

    @property
    def fractional_values(self) -> Sequence[Scalar]:
        """All its values in rising order, if some are not whole."""
        return ()

    @property
    def named(self) -> NamedDistribution | None:
        return None

    @property
    def has_formula(self) -> bool:
        """Whether its density and tails are closed forms, and so quick to take at many points."""
        return False

    @property
    def is_drawn(self) -> bool:
        """Whether it is estimated from draws, so that its `peak` is all that can be said of its modes."""
        return False

    @property
    @abstractmethod
    def support(self) -> tuple[Real, Real]:
        """Its ends, which may be infinite floats."""

    @abstractmethod
    def log_density(self, points: Floats) -> Floats:
        """The log of the density or mass: -inf outside the support, its limit (perhaps +inf) at an end, never NaN."""

    def density_at(self, point: Real) -> Real:
        return from_log(float(self.log_density(np.array([float(point)]))[0]))

    @abstractmethod
    def cdf(self, point: Real) -> Real:
        """P(X ≤ point), for any finite point."""

    @abstractmethod
    def survival(self, point: Real) -> Real:
        """P(X > point), never computed as 1 - cdf."""

    @abstractmethod
    def quantile(self, level: Real) -> Real:
        """The least point whose cdf reaches the level, for 0 < level < 1."""

    def cdfs(self, x: Floats) -> Floats:
        return _each(self.cdf, x)

    def survivals(self, x: Floats) -> Floats:
        return _each(self.survival, x)

    def quantiles(self, p: Floats) -> Floats:
        return _each(self.quantile, p)

    @abstractmethod
    def mean(self) -> Real:
        """Raises NoAnswerError where it does not exist."""

    @abstractmethod
    def variance(self) -> Real:
        """Raises NoAnswerError where it does not exist."""

    def peak(self) -> Real | None:
        """The mode, where the density is known to fall away from that one point (perhaps an end). Else it is sought."""
        return None

    def shortest_interval(self, level: Real) -> tuple[Real, Real, Real] | None:
        """Its ends and the density at them, where the distribution has its own way to them. Else they are sought."""
        return None

    def landmarks(self) -> tuple[float, ...]:
        """Points that a search or a plot must not step over: around each part of a mixture, or each distant mode."""
        return ()
