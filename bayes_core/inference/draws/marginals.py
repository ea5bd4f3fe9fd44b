"""The distribution of one quantity, from its value at each draw. Every number has its Monte Carlo error."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from bayes_core.distributions import Density
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.draws.smoothing import KernelDensity
from bayes_core.inference.draws.weights import WeightedDraws
from bayes_core.messages import Message
from bayes_core.numerics.estimates import MonteCarloEstimate
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

_FEWEST_BEYOND = 4
_FEWEST_NEAR = 30
# The bias of a kernel estimate grows with the square of the bandwidth, so this widening shows it once more.
_WIDENING = math.sqrt(2)
_CLEAR = 3
# A larger share of the draws at one value is a mass, as min(X, 1) has at 1.
_MOST_REPEATED = 0.02
# Values × draws at which a law's masses are worth computing.
_MOST_CELLS = 20_000_000


class DrawnQuantity(Struct, frozen=True, eq=False, dict=True):
    """`moment` gives its mean for 1 and its variance for 2. `law` is its distribution at each draw, if it has one."""

    text: str
    draws: WeightedDraws
    points: Floats
    moment: Callable[[int], Real]
    law: Density | None = None

    def cdf(self, point: Real) -> float:
        return self.draws.probability(self.law.cdfs(float(point)) if self.law else self._where(np.less_equal, point))

    def survival(self, point: Real) -> float:
        return self.draws.probability(self.law.survivals(float(point)) if self.law else self._where(np.greater, point))

    def mass(self, point: Real) -> float:
        law = self.law
        return self.draws.probability(np.exp(law.log_density(float(point))) if law else self._where(np.equal, point))

    def _where(self, comparison: np.ufunc, point: Real) -> Floats:
        return np.asarray(comparison(self.points, float(point)), dtype=np.float64)

    @cached_property
    def _sorted(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.points)
        weights = self.draws.weights[order]
        return (np.cumsum(weights) - weights / 2)[weights > 0], self.points[order][weights > 0]

    def quantiles(self, levels: Floats) -> Floats:
        return np.asarray(np.interp(levels, *self._sorted))

    def require_within(self, level: Real) -> None:
        if min(float(level), 1 - float(level)) * len(self.points) < _FEWEST_BEYOND:
            what = Message("quadrature.quantile_of", level=f"{float(level):g}", quantity=self.text)
            raise NoAnswerError("draws.far_quantile", what=what)


class DrawnDensity(Univariate):
    def __init__(self, quantity: DrawnQuantity, support: tuple[float, float]) -> None:
        self._quantity, self._draws, self._support = quantity, quantity.draws, support

    @property
    def is_drawn(self) -> bool:
        return True

    @property
    def support(self) -> tuple[Real, Real]:
        return self._support

    def cdf(self, point: Real) -> Real:
        low, high = self._support
        return self._quantity.cdf(point) if low < point < high else Fraction(point >= high)

    def survival(self, point: Real) -> Real:
        low, high = self._support
        return self._quantity.survival(point) if low < point < high else Fraction(point <= low)

    def mean(self) -> Real:
        return self._quantity.moment(1)

    def variance(self) -> Real:
        return self._quantity.moment(2)

    def quantiles(self, p: Floats) -> Floats:
        return self._quantity.quantiles(p)

    def quantile(self, level: Real) -> Real:
        """The error of the share below it, times the slope of the quantile function."""
        self._quantity.require_within(level)
        share = float(level)
        step = min(share, 1 - share, 0.1) / 3
        below, point, above = self.quantiles(share + np.array([-step, 0, step]))
        deviations = self._draws.deviations((self._quantity.points > point).astype(np.float64))
        return self._draws.estimate(point, deviations * (above - below) / (2 * step))

    @cached_property
    def _kernel(self) -> KernelDensity:
        points = self._quantity.points
        if np.unique(points, return_counts=True)[1].max() > _MOST_REPEATED * len(points):
            raise NoAnswerError("inference.no_density", quantity=self._quantity.text)
        lower, middle, upper = self.quantiles(np.array([0.16, 0.5, 0.84]))
        return KernelDensity(points, middle, 1.5 * (upper - lower), self._support, self._draws.effective)

    @cached_property
    def _heights(self) -> Floats:
        # Wider than is best for a number, so that a curve shows no bumps of chance.
        return self._kernel.heights(self._draws.weights, _WIDENING)

    @np.errstate(divide="ignore")
    def log_density(self, points: Floats) -> Floats:
        return np.log(self._kernel.at(points, self._heights))

    def _smoothed(self, statistic: Callable[..., Floats]) -> list[float]:
        """Of the weights and a widening of the kernel. The kernel's bias counts towards the error."""
        weights = self._draws.weights
        values = statistic(weights)
        biases = statistic(weights, _WIDENING) - values
        return list(map(self._draws.estimate, values, self._draws.jackknife(statistic), biases))

    def density_at(self, point: Real) -> Real:
        at, kernel = np.array([float(point)]), self._kernel
        if not self._support[0] <= point <= self._support[1]:
            return Fraction(0)
        if self._quantity.law:
            return self._draws.average(np.exp(self._quantity.law.log_density(float(point))))
        if (
            min(float(self._quantity.cdf(point)), float(self._quantity.survival(point))) * len(self._quantity.points)
            < _FEWEST_NEAR
            and point not in self._support
        ):
            what = Message("quadrature.density_at", quantity=self._quantity.text, point=f"{float(point):g}")
            raise NoAnswerError("draws.far_density", what=what)
        return self._smoothed(lambda *smoothing: kernel.at(at, kernel.heights(*smoothing)))[0]

    def peak(self) -> Real:
        (mode,), width = self._smoothed(self._kernel.mode), self._kernel.top_at_bound(self._draws.weights)
        return self._draws.estimate(float(mode), np.empty(0), width / 2) if width else mode

    def shortest_interval(self, level: Real) -> tuple[Real, Real, Real]:
        self._quantity.require_within((1 - level) / 2)
        ends = self._smoothed(partial(self._kernel.shortest, float(level)))
        heights = np.exp(self.log_density(np.linspace(float(ends[0]), float(ends[1]), 50)))
        lower_end = ends[int(heights[-1] < heights[0])]
        if heights.min() < min(heights[0], heights[-1]) * 0.7:
            raise NoAnswerError("draws.several_pieces", quantity=self._quantity.text)
        low, high = (
            next((each for each in self._support if math.isclose(each, end, abs_tol=1e-12)), end) for end in ends
        )
        at = np.array([float(lower_end)])
        return low, high, self._smoothed(lambda *smoothing: self._kernel.at(at, self._kernel.heights(*smoothing)))[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class DrawnMasses(Finite):
    """Its positions are the values that were drawn."""

    quantity: DrawnQuantity

    @classmethod
    def of(cls, quantity: DrawnQuantity, *, endless: bool) -> DrawnMasses:
        positions, which = np.unique(quantity.points, return_inverse=True)
        with np.errstate(divide="ignore"):
            logs = np.log(np.bincount(which, quantity.draws.weights))
        kept = logs > -np.inf
        if kept.sum() * len(which) > _MOST_CELLS:
            quantity = replace(quantity, law=None)
        elif quantity.law:
            logs[kept] = np.log([float(quantity.mass(each)) for each in positions[kept]])
        values = [Fraction(repr(each)) for each in positions[kept].tolist()]
        return cls(positions[kept], logs[kept], values.__getitem__, endless=endless, quantity=quantity)

    @property
    def is_drawn(self) -> bool:
        return True

    def peak(self) -> Real:
        """Exact where the draws leave no doubt which value it is."""
        top = int(self.log_masses.argmax())
        mass = self.mass_at(top)
        error = float(mass.error) if isinstance(mass, MonteCarloEstimate) else 0
        rivals = self.positions[self.masses >= self.masses[top] - _CLEAR * math.sqrt(2) * error]
        return self._in_doubt(self.value_at(top), float(np.ptp(rivals)))

    def _in_doubt(self, point: Real, width: float) -> Real:
        """`width` is that of the range in which the value may lie."""
        error = max(width / (2 * _CLEAR), float(np.diff(self.positions).min(initial=np.inf)) / 2)
        return self.quantity.draws.estimate(float(point), np.empty(0), error) if width else point

    def mass_at(self, position: int) -> Real:
        return self.quantity.mass(self.positions[position])

    def mass_of(self, start: int, stop: int) -> Real:
        inside = np.isin(self.quantity.points, self.positions[start:stop])
        return self.quantity.draws.probability(inside.astype(np.float64))

    def density_at(self, point: Real) -> Real:
        return self.quantity.mass(point)

    def cdf(self, point: Real) -> Real:
        return self.quantity.cdf(point)

    def survival(self, point: Real) -> Real:
        return self.quantity.survival(point)

    def mean(self) -> Real:
        return self.quantity.moment(1)

    def variance(self) -> Real:
        return self.quantity.moment(2)

    def quantile(self, level: Real) -> Real:
        """Exact where the draws leave no doubt which value it is."""
        self.quantity.require_within(level)
        point, draws = super().quantile(level), self.quantity.draws
        error = float(np.linalg.norm(draws.deviations((self.quantity.points <= float(point)).astype(np.float64))))
        doubts = (min(max(float(level) + side * _CLEAR * error, 0), 1) for side in (-1, 1))
        low, high = (float(Finite.quantile(self, each)) for each in doubts)
        return self._in_doubt(point, high - low)
