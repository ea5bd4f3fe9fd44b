"""Decides whether an integral is finite, which no grid over the mass can: a level tail may lie e^-300 below the mode.

In log coordinates, the log of a tail that goes as a power is a straight line. The integral is finite if the maximum
over each face of a box around the mode keeps falling as the face moves out.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.density import LogDensity, Values, zero_if_undefined
from bayes_core.inference.joint_density.modes import LocalMode
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.model.expressions import names_in

# Faces, as shares of the way to the last float. The nearer ones serve where the density overflows at the farther.
_LONG_WAY = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32])
_SHORT_WAY = np.array([1, 0.75, 0.6, 0.5, 0.4])
_LEAST_FALL = 4e-4
_NO_FALL = 1e-7
_ROUNDING = 1e-12
_NEGLIGIBLE = 16.0
_BISECTIONS = 60
# A box narrows by a factor at each zoom, five million times in all. Along one line, a few fine grids are quicker.
_LINE_ZOOMS, _BOX_ZOOMS = (13, 6), (3, 14)


class Divergence(NamedTuple):
    """An integral does not converge towards this end of an unknown's range, as far as floats go.

    Unless it `is_certain`, the integrand still falls slowly or bends downwards there, and the integral may be finite.
    """

    transform: Transform
    end: float
    is_certain: bool


def highest(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The best point in each box, and its value, from grids that close in on it. Each box has as many flat sides."""
    free = high > low
    factor, zooms = _LINE_ZOOMS if (sides_free := int(free[0].sum())) == 1 else _BOX_ZOOMS
    steps = np.array(list(product(np.linspace(-1, 1, 4 * factor + 1), repeat=sides_free)))
    offsets = np.zeros((len(low), len(steps), low.shape[1]))
    for box, sides in zip(offsets, free, strict=True):
        box[:, sides] = steps
    rows, half = np.arange(len(low)), (high - low) / 2
    # Off centre, so as not to hit exactly a set such as x = y, where the density may have a pole without mass.
    best = low + half * 1.0137
    for _ in range(zooms if free.any() else 1):
        points = np.clip(best[:, None] + offsets * half[:, None], low[:, None], high[:, None])
        values = function(points)
        best, top = points[rows, values.argmax(axis=1)], values.max(axis=1)
        half = half / factor
    return best, top


class LogCoordinates:
    """Coordinates in which an unbounded unknown, like a bounded one, is counted in orders of magnitude."""

    def __init__(self, density: LogDensity, mode: LocalMode) -> None:
        self.density = density
        self._plain = np.array([transform.scale == "plain" for transform in density.transforms])
        self._centre = mode.centre if mode.settled else np.zeros(len(self._plain))
        self._spread = mode.spread if mode.settled else np.ones(len(self._plain))
        self.low, self.high = np.where(self._plain, np.arcsinh(density.bounds / self._spread), density.bounds)
        is_extreme = (self._centre < self.low * 0.9) | (self._centre > self.high * 0.9) | (np.abs(self._centre) > 100)
        self.middle = np.where(self._plain | is_extreme, 0, self._centre)

    def positions(self, points: Floats) -> Floats:
        return np.where(self._plain, self._centre + self._spread * np.sinh(points), points)

    def log_prob(self, points: Floats) -> Floats:
        log_jacobian = (np.logaddexp(points, -points) * self._plain).sum(axis=-1)
        return np.asarray(self.density.log_prob(self.positions(points)) + log_jacobian)


def divergence(
    density: LogDensity, mode: LocalMode, log_weight: Callable[[Values], Floats] | None = None
) -> Divergence | None:
    """Where the integral of weight × density is infinite, if it is."""
    space = LogCoordinates(density, mode)

    def log_prob(points: Floats) -> Floats:
        if log_weight is None:
            return space.log_prob(points)
        weights = log_weight(density.values(space.positions(points))).reshape(points.shape[:-1])
        return zero_if_undefined(space.log_prob(points) + weights)

    faces = np.array(list(product(range(len(density.transforms)), (1, 0))))
    ways = (np.stack([space.low, space.high]) - space.middle)[faces[:, 1], faces[:, 0], None]
    distances = space.middle[faces[:, 0], None] + ways * np.where(np.abs(ways) > 100, _LONG_WAY, _SHORT_WAY)
    for first in range(len(_LONG_WAY) - 1):
        pairs = distances[:, first : first + 2]
        held = np.repeat(np.eye(len(density.transforms), dtype=bool)[faces[:, 0]], 2, axis=0)
        at = pairs.reshape(-1, 1)
        best, tops = highest(log_prob, np.where(held, at, space.low), np.where(held, at, space.high))
        # Each face of a pair also tries the other's best point, in case its own search missed it.
        swapped = best.reshape(len(faces), 2, -1)[:, ::-1].reshape(best.shape)
        far, near = np.maximum(tops, log_prob(np.where(held, at, swapped))).reshape(-1, 2).T
        # A sum this large has no digits left for a slow fall.
        level = (np.abs(far) < 1e12) & (near - far < _LEAST_FALL * np.abs(pairs[:, 0] - pairs[:, 1]))
        if (diverges := level | (np.isfinite(far) & (far > 0) & (far > near))).any():
            halfway, spans = pairs.mean(axis=1, keepdims=True), np.abs(pairs[:, 0] - pairs[:, 1])
            middle = highest(log_prob, *(np.where(held[::2], halfway, end) for end in (space.low, space.high)))[1]
            slack = _NO_FALL * spans + _ROUNDING * np.abs(far)
            certain = diverges & (far > near - slack) & (middle < (far + near) / 2 + 10 * slack)
            index, side = faces[(certain if certain.any() else diverges).argmax()]
            transform = density.transforms[index]
            return Divergence(transform, transform.high if side else transform.low, bool(certain.any()))
        faces, distances = faces[np.isneginf(far)], distances[np.isneginf(far)]
        if not len(faces):
            break
    return None


def sign_change(function: Callable[[Floats], Floats], inside: Floats, outside: Floats) -> Floats:
    """For each pair, the last position on the way from `inside` to `outside` where the function is above 0."""
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        holds = (function(middle) > 0)[:, None]
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    return inside


def rounded_off(density: LogDensity, mode: LocalMode) -> Floats | None:
    """A position where the density drops to 0 from a value that matters, though the model has no boundary there."""
    bounded = {name for each in density.breakpoints for name in names_in(each.gap)}
    steps = np.diag(mode.spread)[[name not in bounded for name in density.names]]
    offsets = np.concatenate([steps, -steps])[:, None] * np.append(0, 4.0 ** np.arange(9))[:, None]
    if not len(offsets):
        return None
    rays = np.clip(mode.centre + offsets, *density.bounds)
    logs = density.log_prob(rays)
    # A drop that follows a negligible value is not looked into.
    ray, step = np.nonzero((logs[:, :-1] > mode.log_prob - _NEGLIGIBLE) & (logs[:, 1:] == -np.inf))
    if not len(ray):
        return None
    last = sign_change(lambda at: np.isfinite(density.log_prob(at)) * 1.0, rays[ray, step], rays[ray, step + 1])
    logs = density.log_prob(last)
    return np.asarray(last[logs.argmax()]) if logs.max() > mode.log_prob - _NEGLIGIBLE else None
