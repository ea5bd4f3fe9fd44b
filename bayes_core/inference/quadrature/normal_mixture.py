"""A quantity that is Normal given the unknowns on a grid, as a mixture over a fixed mesh of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.distributions.finite import log_total
from bayes_core.distributions.special import LOG_2PI, scipy_special
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.joint_density.density import Values
from bayes_core.inference.quadrature.integrator import Integrator, imprecise
from bayes_core.inference.quadrature.marginals import quietly
from bayes_core.inference.quadrature.plotting import sinh_mesh
from bayes_core.messages import Message
from bayes_core.numerics.roots import bracket, falling_root
from bayes_core.numerics.rounding import Real, from_log

# By the number of axes: the points on each, the least log weight that is kept, and the asinh of the mesh's reach.
_LEVELS = (
    ((161, -45, 4), (641, -700, 7), (5121, -700, 7)),
    ((65, -45, 4), (161, -45, 5.5), (361, -700, 6)),
    ((41, -35, 4), (71, -35, 5), (101, -60, 5)),
)
_MARGIN = 10
_CELLS_AT_ONCE = 2**18


class Mesh(Struct, frozen=True, eq=False):
    """The points that are `coarse` are a mesh with twice the step. Little may depend on those at the `edge`."""

    values: Values
    log_weights: Floats
    coarse: NDArray[np.bool_]
    edge: NDArray[np.bool_]


def meshes_of(integrator: Integrator) -> list[Callable[[], Mesh | None]]:
    """Ever finer, each made when first needed. One that disagrees with the adaptive grid on the total is None."""

    @quietly
    def made(count: int, depth: float, end: float) -> Mesh | None:
        places, positions, logs = sinh_mesh(integrator, count, end)
        if not abs(total := log_total(logs)) < integrator.allowed / 10:
            return None
        kept = logs > depth
        edge = (logs < depth + _MARGIN) | (np.minimum(places, count - 1 - places) < 2).any(axis=1)
        coarse = (places % 2 == 0).all(axis=1)
        return Mesh(integrator.density.values(positions[kept]), logs[kept] - total, coarse[kept], edge[kept])

    levels = _LEVELS[len(integrator.density.transforms) - 1]
    return [cache(partial(made, *level)) for level in levels]


def first_of(meshes: Sequence[Callable[[], Mesh | None]]) -> Mesh | None:
    return next(filter(None, (each() for each in meshes)), None)


@dataclass(frozen=True, eq=False)
class NormalMixture(Univariate):
    """`moments` gives the quantity's mean and standard deviation at each point of a mesh."""

    what: str
    integrator: Integrator
    meshes: Sequence[Callable[[], Mesh | None]]
    moments: Callable[[Mesh], tuple[Floats, Floats]]

    @quietly
    def _settled(self, logs: Callable[[Floats, Floats], Floats], what: Message) -> Mesh:
        """The first mesh on which the average of a positive weight, given as its logs, has converged."""
        allowed, is_open = self.integrator.allowed, False
        for mesh in filter(None, (each() for each in self.meshes)):
            terms = mesh.log_weights + logs(*self.moments(mesh))
            total = log_total(terms)
            coarse = log_total(terms[mesh.coarse]) - log_total(mesh.log_weights[mesh.coarse])
            is_open = not log_total(terms[mesh.edge]) < total + math.log(allowed / 10)
            # Halving the step about squares the trapezoid rule's error.
            if not is_open and abs(coarse - total) < 5 * allowed:
                return mesh
        if is_open and what.key in ("quadrature.mean_of", "quadrature.variance_of"):
            raise NoAnswerError("gaussian.unsettled", what=what)
        raise imprecise(what, self.integrator.digits)

    def _log_average(self, logs: Callable[[Floats, Floats], Floats], what: Message) -> float:
        mesh = self._settled(logs, what)
        return log_total(mesh.log_weights + logs(*self.moments(mesh)))

    @cached_property
    def _main(self) -> tuple[Floats, Floats, Floats]:
        """Weights, means and standard deviations that are enough for a plot, or to start a search."""
        if (mesh := first_of(self.meshes)) is None:
            raise imprecise(Message("quadrature.distribution_of", quantity=self.what), self.integrator.digits)
        kept, (means, sds) = mesh.log_weights > -25, self.moments(mesh)
        return np.exp(mesh.log_weights[kept]), means[kept], sds[kept]

    @cached_property
    def _centre(self) -> tuple[float, float]:
        weights, means, sds = self._main
        return float(means[weights.argmax()]), float(sds[weights.argmax()])

    @property
    def support(self) -> tuple[Real, Real]:
        return -math.inf, math.inf

    def mean(self) -> Real:
        # Noise that is centred on 0 still has no mean if its standard deviation has none.
        (centre, width), what = self._centre, Message("quadrature.mean_of", quantity=self.what)
        mesh = self._settled(lambda means, sds: np.log(np.hypot(means - centre, sds)), what)
        mean = float(np.exp(mesh.log_weights) @ self.moments(mesh)[0])
        return 0.0 if abs(mean) < 1e-12 * width else mean

    def variance(self) -> Real:
        mean, what = float(self.mean()), Message("quadrature.variance_of", quantity=self.what)
        return from_log(self._log_average(lambda means, sds: 2 * np.log(np.hypot(means - mean, sds)), what))

    @quietly
    def log_density(self, points: Floats) -> Floats:
        (weights, means, sds), flat = self._main, np.ravel(points)
        pieces = np.array_split(flat, len(flat) * len(means) // _CELLS_AT_ONCE + 1)
        sums = [np.exp(-(((each[:, None] - means) / sds) ** 2) / 2) @ (weights / sds) for each in pieces]
        return np.log(np.concatenate(sums)).reshape(np.shape(points)) - LOG_2PI / 2

    def density_at(self, point: Real) -> Real:
        what = Message("quadrature.density_at", point=f"{float(point):g}", quantity=self.what)
        logarithm = self._log_average(lambda means, sds: -(((float(point) - means) / sds) ** 2) / 2 - np.log(sds), what)
        return from_log(logarithm - LOG_2PI / 2)

    def _tail(self, point: float, sign: int) -> Real:
        what = Message("quadrature.tail_at", point=f"{point:g}", quantity=self.what)
        return from_log(min(self._log_average(_log_tails(point, sign), what), 0))

    def cdf(self, point: Real) -> Real:
        return self._tail(float(point), 1)

    def survival(self, point: Real) -> Real:
        return self._tail(float(point), -1)

    def cdfs(self, x: Floats) -> Floats:
        weights, means, sds = self._main
        return np.asarray(scipy_special().ndtr((np.asarray(x)[..., None] - means) / sds) @ weights)

    def survivals(self, x: Floats) -> Floats:
        weights, means, sds = self._main
        return np.asarray(scipy_special().ndtr((means - np.asarray(x)[..., None]) / sds) @ weights)

    @quietly
    def quantile(self, level: Real) -> Real:
        """A float level is for a plot or a search, and is not checked."""
        sign, share = (1, float(level)) if level <= 0.5 else (-1, float(1 - level))
        point = self._quantile(sign, share, *self._main)
        if isinstance(level, float):
            return point
        what = Message("quadrature.quantile_of", level=f"{float(level):g}", quantity=self.what)
        mesh = self._settled(_log_tails(point, sign), what)
        point = self._quantile(sign, share, np.exp(mesh.log_weights), *self.moments(mesh))
        return 0.0 if abs(point) < 1e-9 * self._centre[1] else point

    def _quantile(self, sign: int, share: float, weights: Floats, means: Floats, sds: Floats) -> float:
        (centre, width), special = self._centre, scipy_special()

        def shortfall(z: float) -> float:
            tail = weights @ special.ndtr(sign * (centre + width * z - means) / sds)
            return float(sign * (special.ndtri(share) - special.ndtri(np.clip(tail, 1e-300, 1 - 1e-16))))

        low, high = bracket(lambda z: shortfall(z) <= 0, 0.0, 4.0, -1e100, 1e100)
        return centre + width * falling_root(shortfall, low, high, 1e-11, 1e-11)


def _log_tails(point: float, sign: int) -> Callable[[Floats, Floats], Floats]:
    return lambda means, sds: np.asarray(scipy_special().log_ndtr(sign * (point - means) / sds))
