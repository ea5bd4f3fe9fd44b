"""Sums and integrals over bound variables. Each takes a new leading axis, so that they nest by broadcasting."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from bayes_core.structs import replace
from lines.tex import UnreadableError

_MOST_CELLS = 1_500_000


@dataclass(frozen=True)
class Scope:
    """The values of the variables. Axis -1 holds the seeded trials; a side is trusted if `is_fine` changes nothing."""

    values: dict = field(default_factory=dict)
    depth: int = 1
    cells: int = 1
    is_fine: bool = True

    def given(self, values):
        return replace(self, values=self.values | values)

    def along(self, points):
        """The scope with one more axis, and these points laid along it."""
        if self.cells * len(points) > _MOST_CELLS:
            raise UnreadableError("too many dimensions")
        inner = replace(self, depth=self.depth + 1, cells=self.cells * len(points))
        return inner, np.reshape(np.asarray(points, float), (-1, *[1] * self.depth))


@cache
def _steps(is_fine):
    """The coarse rule is also shorter, so that the two disagree on an integral that diverges."""
    return np.linspace(-1, 1, 361, retstep=True) if is_fine else np.linspace(-0.9, 0.9, 181, retstep=True)


def _nodes(t, low, high):
    """A double-exponential rule's points, and their derivatives in t."""
    has_low, has_high = np.isfinite(low).all(), np.isfinite(high).all()
    if has_low and has_high:
        u = np.pi * np.sinh(3.1 * t)
        share = 1 / (1 + np.exp(-u))
        return low + (high - low) * share, (high - low) * share / (1 + np.exp(u)) * np.pi * 3.1 * np.cosh(3.1 * t)
    if has_low or has_high:
        gap = np.exp(np.sinh(4.2 * t))
        return low + gap if has_low else high - gap, gap * 4.2 * np.cosh(4.2 * t)
    return 3 * np.sinh(np.sinh(3.3 * t)), 3 * np.cosh(np.sinh(3.3 * t)) * 3.3 * np.cosh(3.3 * t)


def integrate(function, scope, low, high, cuts=()):
    """`function` takes the inner scope and the points. It may jump at the `cuts`."""
    steps, stride = _steps(scope.is_fine)
    inner, t = scope.along(steps)
    inside = np.sort(np.broadcast_arrays(*(np.clip(cut, low, high) for cut in cuts)), axis=0) if cuts else ()
    total = 0
    for start, end in pairwise((low, *inside, high)):
        if np.any(start < end):
            points, slopes = _nodes(t, start, end)
            terms = function(inner, points) * slopes
            # Far in a tail, a power that overflows meets an exponential that underflows.
            total = total + stride * np.where(np.isfinite(terms), terms, 0).sum(axis=0)
    return total


def over_simplex(function, scope, size, parts=(), rest=1.0):
    if len(parts) == size - 1:
        return function(scope, [*parts, np.maximum(rest, 1e-300)])
    return integrate(lambda inner, x: over_simplex(function, inner, size, (*parts, x), rest - x), scope, 0.0, rest)


def over_values(function, scope, values, reduce=np.sum):
    inner, points = scope.along(values)
    return reduce(function(inner, points) * np.ones_like(points), axis=0)
