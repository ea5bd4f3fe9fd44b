"""The chance that one quantity beats others that are independent of it: one integral, however many they are."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from msgspec import Struct

from bayes_core.distributions import Beta, BetaBinomial, Density
from bayes_core.distributions.finite import log_total
from bayes_core.distributions.univariate import Floats
from bayes_core.model.evaluation import Scalar
from bayes_core.numerics.rounding import Real, from_log

_MOST_EXACT_COUNT = 60
_TAILS = np.concatenate((10.0 ** -np.arange(300, 10, -10), 10.0 ** -np.arange(10, 1, -1.0), (0.03, 0.1, 0.25, 0.5)))
_AGREEMENT = 1e-9


class Bound(Struct, frozen=True):
    """Another quantity must lie below, or above, `slope` × the leader + `shift`."""

    other: Density
    slope: Scalar
    shift: Scalar
    is_below: bool

    def chance(self, points: Floats) -> Floats:
        points = float(self.slope) * points + float(self.shift)
        return np.asarray(self.other.cdfs(points) if self.is_below else self.other.survivals(points))


def probability_greater(leader: Density, bounds: Sequence[Bound]) -> Real | None:
    """∫ p(x) Π P(other is on its side of x) dx, in panels between the quantiles of them all, so no tail is lost."""
    if (exact := _between_betas(leader, bounds)) is not None:
        return exact
    own = _marks(leader)
    others = ((_marks(bound.other) - float(bound.shift)) / float(bound.slope) for bound in bounds)
    edges = np.unique(np.clip(np.concatenate((own, *others)), own.min(), own.max()))
    coarse, fine = (_log_integral(leader, bounds, edges, count) for count in (24, 48))
    # Below this, what lies beyond the last quantiles could matter.
    if not (abs(coarse - fine) < _AGREEMENT and fine > -650 and abs(_log_integral(leader, (), edges, 48)) < _AGREEMENT):
        return None
    return from_log(min(fine, 0.0))


def _marks(density: Density) -> Floats:
    marks = np.concatenate(
        (density.quantiles(_TAILS), density.upper_quantiles(_TAILS), np.array(density.support, float))
    )
    return np.asarray(marks[np.isfinite(marks)])


@cache
def _gauss_rule(count: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(count)


def _log_integral(leader: Density, bounds: Sequence[Bound], edges: Floats, count: int) -> float:
    nodes, weights = _gauss_rule(count)
    halves = np.diff(edges)[:, None] / 2
    points = edges[:-1, None] + halves * (nodes + 1)
    with np.errstate(all="ignore"):
        logs = (
            np.log(halves * weights) + leader.log_density(points) + sum(np.log(each.chance(points)) for each in bounds)
        )
    return log_total(logs[np.isfinite(logs)])


def _between_betas(leader: Density, bounds: Sequence[Bound]) -> Fraction | None:
    """With whole parameters, a Beta's cdf is a binomial tail, whose average over the leader is beta-binomial."""
    bound, other = bounds[0], bounds[0].other
    if (
        len(bounds) > 1
        or (bound.slope, bound.shift) != (1, 0)
        or not (isinstance(leader, Beta) and isinstance(other, Beta))
    ):
        return None
    counts = (leader.alpha, leader.beta, other.alpha, other.beta)
    if not all(isinstance(each, Fraction) and each.denominator == 1 and each <= _MOST_EXACT_COUNT for each in counts):
        return None
    a, b, c, d = counts
    trials = BetaBinomial(c + d - 1, a, b)
    chance = trials.survival(c - 1) if bound.is_below else trials.cdf(c - 1)
    return chance if isinstance(chance, Fraction) else None
