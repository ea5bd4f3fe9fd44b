"""A multivariate Student t, which may be skewed along each of its axes, and its fit to weighted points."""

from __future__ import annotations

import math

import numpy as np
from msgspec import Struct
from scipy.special import gammaincinv, ndtri, softmax, stdtrit

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.density import LogDensity
from bayes_core.structs import replace

# For a standard normal z: the mean of √(1 + z²), and the skewness of z + a √(1 + z²) for each unit of a small a.
_MEAN_ROOT = 1.354
_SKEWNESS_PER_UNIT = 1.7
_MOST_SKEW = 0.6
# Where one slice of the first axis ends and the next begins. A funnel narrows fastest at large scales.
_EDGES = np.array([-3, -2, -1.4, -0.8, -0.3, 0.2, 0.6, 1, 1.4, 1.8, 2.2, 2.7, 3.3, 4])
# For each axis of a covariance that is fitted.
_EFFECTIVE_POINTS = 8


class StudentProposal(Struct, frozen=True, eq=False):
    """A position is `centre` + `frame` · a standard point that is skewed: z + `skews` √(1 + z²), less its mean.

    The first `apart` axes are independent of the rest, so that one of them can be far out while the others are not.
    With `slices`, the other axes have a mean and a Cholesky factor of their own in each slice of the first.
    """

    centre: Floats
    frame: Floats
    df: int
    apart: int
    skews: Floats | float = 0
    slices: tuple[tuple[Floats, Floats], ...] = ()

    def weighed(self, density: LogDensity, levels: Floats) -> tuple[Floats, Floats]:
        """Points in the frame, and their log weights. Each row of levels gives a point and its mirror image."""
        df, apart = self.df, self.apart
        joint = ndtri(levels[..., apart + 1 :]) * np.sqrt(df / 2 / gammaincinv(df / 2, levels[..., apart, None]))
        half = np.concatenate([stdtrit(df, levels[..., :apart]), joint], axis=-1)
        standard = np.concatenate([half, -half], axis=-2)
        roots = np.sqrt(1 + standard**2)
        points = standard + self.skews * (roots - _MEAN_ROOT)
        log_jacobian = np.log1p(self.skews * standard / roots).sum(axis=-1) + np.linalg.slogdet(self.frame)[1]
        numbers = _EDGES.searchsorted(points[..., 0])
        for number, (mean, root) in enumerate(self.slices):
            inside = numbers == number
            points[inside, 1:] = mean + points[inside, 1:] @ root.T
            log_jacobian[inside] += np.log(root.diagonal()).sum()
        own = _log_student(standard[..., :apart, None], df).sum(axis=-1) + _log_student(standard[..., apart:], df)
        return points, density.log_prob(self.positions(points)) - own + log_jacobian

    def positions(self, points: Floats) -> Floats:
        return np.asarray(self.centre + points @ self.frame.T)

    def matched(self, points: Floats, log_weights: Floats) -> StudentProposal:
        """With the weighted mean, covariance and skewness."""
        weights = _flattened(log_weights, points.shape[1])
        mean, root = _mean_and_root(points, weights)
        skewness = weights @ np.linalg.solve(root, (points - mean).T).T ** 3
        is_clear = np.abs(skewness) > 2 * math.sqrt(6 * weights @ weights)
        skews = np.clip(is_clear * skewness / _SKEWNESS_PER_UNIT, -_MOST_SKEW, _MOST_SKEW)
        return replace(self, centre=self.positions(mean), frame=self.frame @ root, skews=skews)

    def matched_in_slices(self, points: Floats, log_weights: Floats) -> StudentProposal:
        """It follows a funnel whose scale is the first axis. A slice with few points takes the nearest one's fit."""
        size, numbers, fits = points.shape[1] - 1, _EDGES.searchsorted(points[:, 0]), {}
        for number in range(len(_EDGES) + 1):
            inside = (numbers == number) & np.isfinite(log_weights)
            if inside.sum() >= 2 * _EFFECTIVE_POINTS * size:
                fits[number] = _mean_and_root(points[inside, 1:], _flattened(log_weights[inside], size))
        if not fits:
            return self
        nearest = (min(fits, key=lambda each: abs(each - number)) for number in range(len(_EDGES) + 1))
        return replace(self, slices=tuple(fits[each] for each in nearest))


def _flattened(log_weights: Floats, size: int) -> Floats:
    """Weights, to a power that lets enough points count for a covariance of this size."""
    for power in 0.8 ** np.arange(20):
        weights = softmax(log_weights * power)
        if 1 / (weights @ weights) > _EFFECTIVE_POINTS * size:
            break
    return np.asarray(weights)


def _mean_and_root(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    mean = weights @ points
    covariance = (points - mean).T * weights @ (points - mean) + 1e-6 * np.eye(len(mean))
    return mean, np.asarray(np.linalg.cholesky(covariance), np.float64)


def _log_student(points: Floats, df: int) -> Floats:
    size = points.shape[-1]
    constant = math.lgamma((df + size) / 2) - math.lgamma(df / 2) - size / 2 * math.log(df * math.pi)
    return np.asarray(constant - (df + size) / 2 * np.log1p((points**2).sum(axis=-1) / df))


def aligned(frame: Floats, first: Floats) -> Floats:
    """A frame with the same covariance that is triangular, with the unknowns' axes in falling order of `first`."""
    order = np.argsort(-first, kind="stable")
    return np.asarray(np.linalg.qr(frame[order].T).R.T[np.argsort(order)])
