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


class StudentProposal(Struct, frozen=True, eq=False):
    """A position is `centre` + `frame` · a standard point that is skewed: z + `skews` √(1 + z²), less its mean.

    The first `apart` axes are independent of the rest, so that one of them can be far out while the others are not.
    """

    centre: Floats
    frame: Floats
    df: int
    apart: int
    skews: Floats | float = 0

    def weighed(self, density: LogDensity, levels: Floats) -> tuple[Floats, Floats]:
        """Points in the frame, and their log weights. Each row of levels gives a point and its mirror image."""
        df, apart = self.df, self.apart
        joint = ndtri(levels[..., apart + 1 :]) * np.sqrt(df / 2 / gammaincinv(df / 2, levels[..., apart, None]))
        half = np.concatenate([stdtrit(df, levels[..., :apart]), joint], axis=-1)
        standard = np.concatenate([half, -half], axis=-2)
        roots = np.sqrt(1 + standard**2)
        points = standard + self.skews * (roots - _MEAN_ROOT)
        log_jacobian = np.log1p(self.skews * standard / roots).sum(axis=-1) + np.linalg.slogdet(self.frame)[1]
        own = _log_student(standard[..., :apart, None], df).sum(axis=-1) + _log_student(standard[..., apart:], df)
        return points, density.log_prob(self.positions(points)) - own + log_jacobian

    def positions(self, points: Floats) -> Floats:
        return np.asarray(self.centre + points @ self.frame.T)

    def matched(self, points: Floats, log_weights: Floats) -> StudentProposal:
        """With the weighted mean, covariance and skewness. Weights are flattened until enough points count."""
        size, weights = points.shape[1], softmax(log_weights)
        for power in 0.8 ** np.arange(1, 20):
            if 1 / (weights @ weights) > 8 * size:
                break
            weights = softmax(log_weights * power)
        mean = weights @ points
        root = np.linalg.cholesky((points - mean).T * weights @ (points - mean) + 1e-6 * np.eye(size))
        skewness = weights @ np.linalg.solve(root, (points - mean).T).T ** 3
        is_clear = np.abs(skewness) > 2 * math.sqrt(6 * weights @ weights)
        skews = np.clip(is_clear * skewness / _SKEWNESS_PER_UNIT, -_MOST_SKEW, _MOST_SKEW)
        return replace(self, centre=self.positions(mean), frame=self.frame @ root, skews=skews)


def _log_student(points: Floats, df: int) -> Floats:
    size = points.shape[-1]
    constant = math.lgamma((df + size) / 2) - math.lgamma(df / 2) - size / 2 * math.log(df * math.pi)
    return np.asarray(constant - (df + size) / 2 * np.log1p((points**2).sum(axis=-1) / df))


def aligned(frame: Floats, first: Floats) -> Floats:
    """A frame with the same covariance that is triangular, so that the unknowns marked `first` have their own axes."""
    order = np.argsort(-first, kind="stable")
    return np.asarray(np.linalg.qr(frame[order].T).R.T[np.argsort(order)])
