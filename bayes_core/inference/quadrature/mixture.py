"""Tails and quantiles of a group's parameter or a future value, from its own law's tails averaged over the grid."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.quadrature.conditionals import density_given
from bayes_core.inference.quadrature.grid import WorkLimit
from bayes_core.inference.quadrature.integrator import Integrator
from bayes_core.inference.quadrature.interpolant import MarginalInterpolant
from bayes_core.inference.quadrature.marginals import ContinuousMarginal, averaged, log_tails, quietly
from bayes_core.messages import Message
from bayes_core.model.model import Variable
from bayes_core.numerics.roots import falling_root
from bayes_core.numerics.rounding import Real, from_log

# exp(-690) is about the smallest float.
_LAST_POSITION = 690.0
_STEP = 1e-3
_MOST_EXTRAPOLATED = 3


def averaged_tails(
    integrator: Integrator, variable: Variable, side: int, points: Floats, floor: float
) -> tuple[Floats, float]:
    """The log mass below each point, or on side 1 above it, and the largest relative error above the floor."""
    floors = np.full(len(points), floor)
    mass, error = averaged(integrator, variable, partial(log_tails, variable, side), points, floors, WorkLimit())
    return mass[:, 0], float(np.exp(error - np.maximum(mass, floor))[error > -np.inf].max(initial=0))


def has_mass_beyond_floats(integrator: Integrator, variable: Variable, transform: Transform) -> bool:
    """Whether so much lies past the last position that extrapolating the density would lose the digits asked for."""
    ends, most = transform.value(np.array(transform.bounds)), math.log(_MOST_EXTRAPOLATED * integrator.allowed)
    # Past the last position, a power of the distance is extrapolated exactly, but an average of powers is not.
    return any(averaged_tails(integrator, variable, side, ends[[side]], most + 8)[0][0] > most for side in (0, 1))


def quantile_from_tail(
    log_tail: Callable[[int, float], float], level: float, transform: Transform, guesses: Floats, accuracy: float
) -> float:
    """`log_tail` takes a side and a value. A quantile that floats cannot tell from an end of the range is that end."""
    side, log_share = int(level > 0.5), math.log(min(level, 1 - level))

    def value(position: float) -> float:
        return float(transform.value(np.array(position)))

    @cache
    def shortfall(position: float) -> float:
        return (1 if side else -1) * max(log_tail(side, value(position)) - log_share, -1e3)

    last = transform.bounds[1] if transform.scale == "plain" else _LAST_POSITION
    positions = np.clip(transform.position(guesses), *transform.bounds)
    low, high = float(positions.min()), float(positions.max())
    step = high - low or 0.1
    while shortfall(low) < 0:
        if low == -last:
            return transform.low
        low, high, step = max(low - step, -last), low, 4 * step
    while shortfall(high) > 0:
        if high == last:
            return transform.high
        low, high, step = high, min(high + step, last), 4 * step
    return value(falling_root(shortfall, low, high, accuracy * min(high - low, 1), accuracy))


@dataclass(frozen=True, eq=False)
class AveragedMarginal(ContinuousMarginal):
    """The density may hold mass nearer to an end than any float, and have no interpolant. Its tails are still known."""

    variable: Variable

    @cached_property
    def _is_interpolable(self) -> bool:
        try:
            return isinstance(self.interpolant, MarginalInterpolant)
        except (LimitError, NoAnswerError):
            return False

    @quietly
    def _tail(self, point: float, side: int) -> Real:
        if not self.transform.low < point < self.transform.high or self._is_interpolable:
            return super()._tail(point, side)
        (logarithm,), error = averaged_tails(self.integrator, self.variable, side, np.array([point]), -math.inf)
        what = Message("quadrature.tail_at", point=f"{point:g}", quantity=self.what)
        self.integrator.require(error if logarithm > -math.inf else math.inf, what)
        return from_log(min(float(logarithm), 0))

    @quietly
    def quantile(self, level: Real) -> Real:
        # A float level is for a plot or a search of the density, which needs the interpolant anyway.
        if isinstance(level, float) or self._is_interpolable:
            return super().quantile(level)
        floor = math.log(min(level, 1 - level))
        tails = partial(averaged_tails, self.integrator, self.variable, floor=floor)
        guesses = density_given(self.variable, self.integrator.near_mode()).quantiles(float(level))
        found = quantile_from_tail(
            lambda side, point: float(tails(side, np.array([point]))[0][0]), float(level), self.transform, guesses, 1e-9
        )
        if found not in (self.transform.low, self.transform.high):
            # Where the tail hardly changes with the value, a small error in it moves the quantile far.
            logs, error = tails(int(level > 0.5), found * np.array([1 - _STEP, 1 + _STEP]))
            what = Message("quadrature.quantile_of", level=f"{float(level):g}", quantity=self.what)
            self.integrator.require(float(error * 2 * _STEP / np.abs(logs[1] - logs[0])), what)
        return found
