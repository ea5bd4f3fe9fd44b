"""The sum of two independent quantities, from their own distributions, however many unknowns lie behind each."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.distributions.special import scipy_special
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.model.expressions import Expr
from bayes_core.numerics import reals
from bayes_core.numerics.panels import gauss_legendre
from bayes_core.numerics.roots import falling_root
from bayes_core.numerics.rounding import Real

# Panels end at the quantiles of these normal scores, which leave out 1e-11 on each side.
_SCORES = np.linspace(-6.7, 6.7, 36)
_PANEL_POINTS = 8
_LEAST_TAIL = 1e-6


class Convolved(Step, frozen=True):
    quantity: Expr
    parts: tuple[Expr, Expr]


class _Panels(Struct, frozen=True, eq=False, dict=True):
    distribution: Univariate

    @cached_property
    def knots(self) -> Floats:
        return np.unique([*self.distribution.quantiles(scipy_special().ndtr(_SCORES)), *self.distribution.landmarks()])

    def density(self, points: Floats) -> Floats:
        return np.exp(self.distribution.log_density(points))

    def between(self, starts: Floats, ends: Floats) -> Floats:
        points, weights = gauss_legendre(starts, ends, _PANEL_POINTS)
        return np.asarray((self.density(points) * weights).sum(axis=-1))

    @cached_property
    def masses(self) -> Floats:
        return self.between(self.knots[:-1], self.knots[1:])

    def tail(self, points: Floats, *, upper: bool) -> Floats:
        points = np.clip(points, self.knots[0], self.knots[-1])
        panel = np.clip(np.searchsorted(self.knots, points) - 1, 0, len(self.masses) - 1)
        if upper:
            above = np.append(np.cumsum(self.masses[::-1])[::-1], 0)
            return np.asarray(above[panel + 1] + self.between(points, self.knots[panel + 1]))
        return np.asarray(np.append(0, np.cumsum(self.masses))[panel] + self.between(self.knots[panel], points))


class Convolution(Univariate):
    def __init__(self, what: str, first: Univariate, second: Univariate) -> None:
        self._what, self._parts, self._first, self._second = what, (first, second), _Panels(first), _Panels(second)

    def holds(self, digits: int) -> bool:
        """Whether the panels find each part's whole mass, to spare. A density with a pole may fail."""
        return all(abs(each.masses.sum() - 1) < 10.0 ** -(digits + 2) for each in (self._first, self._second))

    @property
    def support(self) -> tuple[Real, Real]:
        low, high = (sum(float(each.support[side]) for each in self._parts) for side in (0, 1))
        return low, high

    def _split(self, total: float) -> tuple[Floats, Floats]:
        """Values of the second part that make this total, and the first part's mass that goes with each."""
        own = self._first.knots
        knots = np.unique(np.clip([*own, *(total - self._second.knots)], own[0], own[-1]))
        points, weights = gauss_legendre(knots[:-1], knots[1:], _PANEL_POINTS)
        return total - points, self._first.density(points) * weights

    def log_density(self, points: Floats) -> Floats:
        splits = map(self._split, np.ravel(points).tolist())
        with np.errstate(divide="ignore"):
            return np.log([(self._second.density(rest) * mass).sum() for rest, mass in splits]).reshape(
                np.shape(points)
            )

    def _tail(self, point: float, *, upper: bool) -> float:
        rest, mass = self._split(point)
        return min(float((self._second.tail(rest, upper=upper) * mass).sum()), 1)

    def _checked(self, point: Real, *, upper: bool) -> Real:
        if not self.support[0] < point < self.support[1]:
            return Fraction((point <= self.support[0]) == upper)
        if (found := self._tail(float(point), upper=upper)) < _LEAST_TAIL:
            raise NoAnswerError(
                "inference.too_unlikely", event=f"{self._what} {'>' if upper else '<'} {float(point):g}"
            )
        return found

    def cdf(self, point: Real) -> Real:
        return self._checked(point, upper=False)

    def survival(self, point: Real) -> Real:
        return self._checked(point, upper=True)

    def cdfs(self, x: Floats) -> Floats:
        return np.reshape([self._tail(each, upper=False) for each in np.ravel(x).tolist()], np.shape(x))

    def survivals(self, x: Floats) -> Floats:
        return np.reshape([self._tail(each, upper=True) for each in np.ravel(x).tolist()], np.shape(x))

    def quantile(self, level: Real) -> Real:
        upper, share = level > 0.5, float(min(level, 1 - level))
        low, high = (self._first.knots[end] + self._second.knots[end] for end in (0, -1))
        width = sum(float(np.diff(each.quantiles(np.array([0.25, 0.75])))[0]) for each in self._parts)

        def shortfall(point: float) -> float:
            return (1 if upper else -1) * math.log(max(self._tail(point, upper=upper), 1e-300) / share)

        point = falling_root(shortfall, low, high, 1e-10 * width, 1e-10)
        if not isinstance(level, float) and share < 10 * _LEAST_TAIL:
            raise NoAnswerError("inference.too_unlikely", event=f"{self._what} {'>' if upper else '<'} {point:g}")
        return 0.0 if abs(point) < 1e-7 * width else point

    def mean(self) -> Real:
        return reals.total(each.mean() for each in self._parts)

    def variance(self) -> Real:
        return reals.total(each.variance() for each in self._parts)
