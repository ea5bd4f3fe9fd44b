"""Looks far beyond the draws for mass that does not fall away, which makes an integral infinite.

An unknown runs out to an end of its range, alone or with others that grow in step. The mass of the region around each
point is its density times its volume. If that is no less at the far point than at the near one, the integral diverges.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.density import LogDensity
from bayes_core.inference.unconstrained.model import UnconstrainedModel

# Natural logarithms of the distance.
_NEAR_AND_FAR = np.array([12.0, 24.0])
_LEAST_FALL = 2e-4
# Points × rows that may be spent on choosing which unknowns grow in step.
_WORK = 20_000_000


class TailProbes(Struct, frozen=True, eq=False):
    """Pairs of a near and a far point, with their `log_masses`, and the limit that each pair heads for."""

    values: Floats
    log_masses: Floats
    limits: Sequence[str]

    def divergence(self, log_weights: Floats | float = 0) -> str | None:
        """Where weight × density has no finite integral, if a probe finds such a place."""
        with np.errstate(invalid="ignore"):
            near, far = (self.log_masses + log_weights).reshape(-1, 2).T
            level = (near > -np.inf) & (far > near - _LEAST_FALL) & (np.abs(near) < 1e9)
        return self.limits[int(level.argmax())] if level.any() else None


class _Rays:
    """A ray has a pace for each unknown: 0 leaves it where it is, and ±1 takes it towards an end."""

    def __init__(self, model: UnconstrainedModel, centre: Floats, spread: Floats) -> None:
        self.model, self.density = model, model.density()
        self.plain = np.array([each.scale == "plain" for each in model.transforms])
        # Uneven, so that a ray lies on no special set such as a = b, which has no volume.
        offsets, factors = np.random.default_rng(0).uniform(-0.3, 0.3, (2, len(centre)))
        self.centre, self.spread = centre + offsets * spread, spread * (1 + factors)

    def positions(self, paces: Floats) -> Floats:
        paces, distances = paces[:, None], _NEAR_AND_FAR[:, None]
        grown = np.sign(paces) * self.spread * np.exp(np.abs(paces) * distances)
        return np.asarray(self.centre + np.where(self.plain, grown, paces * distances))

    def log_masses(self, paces: Floats) -> Floats:
        positions, (low, high) = self.positions(paces), self.density.bounds
        volumes = (np.abs(paces) * self.plain).sum(axis=1)[:, None] * _NEAR_AND_FAR
        inside = ((positions > low) & (positions < high)).all(axis=2)
        return np.where(inside, self.density.log_prob(positions) + volumes, -np.inf)

    def with_companions(self, ray: Floats, pace: float) -> Floats:
        """Adds each unbounded unknown whose growth adds mass, as the coefficients do beside a large σ."""
        candidates = np.diag(self.plain & (ray == 0))[self.plain] * pace
        rises = np.diff(self.log_masses(np.vstack([ray, ray + candidates])))[:, 0]
        return np.asarray(ray + candidates[rises[1:] > rises[0]].sum(axis=0))


@np.errstate(all="ignore")
def tail_probes(models: Sequence[UnconstrainedModel], centre: Floats, spread: Floats) -> TailProbes:
    """Around one point, in each model's own coordinates."""
    values, log_masses, limits = [], [], list[str]()
    for model in models:
        rays = _Rays(model, centre, spread)
        paces, drivers = _paces(rays, rays.density)
        positions = rays.positions(paces).reshape(-1, len(centre))
        values.append(model.centred(model.values(positions)))
        log_masses.append(rays.log_masses(paces).ravel())
        for ray, driver in zip(paces, drivers, strict=True):
            transform = model.transforms[driver]
            limits.append(f"{transform.name} → {transform.high if ray[driver] > 0 else transform.low:g}")
    return TailProbes(np.vstack(values), np.concatenate(log_masses), [each.replace("inf", "∞") for each in limits])


def _paces(rays: _Rays, density: LogDensity) -> tuple[Floats, list[int]]:
    size, plain = len(rays.centre), rays.plain
    paces, drivers = list(np.vstack([np.eye(size), -np.eye(size)])), [*range(size), *range(size)]
    bounded = [(ray, driver) for ray, driver in zip(paces, drivers, strict=True) if not plain[driver]]
    # A variance or a precision goes as the square of its companions.
    for ray, driver in bounded[: _WORK // (4 * size * density.cost)] if plain.any() else ():
        paces += [rays.with_companions(ray, pace) for pace in (1, 0.5)]
        drivers += [driver, driver]
    if plain.any():
        # Where a line separates the data, the coefficients grow together, away from 0.
        paces.append(np.where(plain, np.where(rays.centre < 0, -1.0, 1.0), 0))
        drivers.append(int(np.abs(rays.centre * plain).argmax()))
    return np.array(paces), drivers
