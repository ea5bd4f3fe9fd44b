"""The modes of a density in many unknowns, and the highest one to full precision, with its Hessian."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from bayes_core.distributions import density_of
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import BayesError
from bayes_core.inference.joint_density.density import LogDensity
from bayes_core.inference.joint_density.modes import LocalMode, local_modes
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.model.laws import distributions_of
from bayes_core.model.model import Distribution, Mixture

_MOST_STARTS = 16
# Points × rows that may be spent on each round of the ascent.
_ROUND_WORK = 400_000
# In standard deviations.
_GRADIENT_STEP = 1e-4
_HESSIAN_STEP = 1e-2


class Maximum(Struct, frozen=True, eq=False):
    """`hessian` is that of the log density over the positions. If not `settled`, the density was still rising."""

    position: Floats
    value: Floats
    log_prob: float
    hessian: Floats
    settled: bool


@np.errstate(all="ignore")
def starts(model: UnconstrainedModel, count: int) -> Floats:
    """Positions: 0, the priors' medians, and then seeded points, by turns near 0 and from the priors."""
    random = np.random.default_rng(0)
    found = random.uniform(-2, 2, (count, len(model.names)))
    found[0] = 0
    levels = random.uniform(0.05, 0.95, found.shape)
    levels[1] = 0.5
    scope = dict(model.reduced.scope)
    for place, transform in enumerate(model.transforms):
        law = model.reduced.model.variables[transform.name].law
        if isinstance(law, Distribution | Mixture) and (parts := distributions_of(law)):
            try:
                prior = density_of(parts[place % len(parts)], scope)
                drawn = transform.position(prior.quantiles(levels[:, place]))[1::2]
            except BayesError:
                drawn = found[1::2, place]
            is_usable = np.abs(drawn) < (1e12 if transform.scale == "plain" else 20)
            found[1::2, place] = np.where(is_usable, drawn, found[1::2, place])
        scope[transform.name] = transform.value(found[:, place])
    return found


@np.errstate(all="ignore")
def modes_of(model: UnconstrainedModel, density: LogDensity) -> tuple[LocalMode, ...]:
    """The heaviest first, each to within a tenth of a standard deviation; none if the density was 0 at every start."""
    size = len(model.names)
    count = min(max(_ROUND_WORK // (density.cost * size * (size + 1)), 2), _MOST_STARTS)
    points = starts(model, 16 * _MOST_STARTS)
    log_probs = density.log_prob(points)
    # The best start, and the first few whatever their height, which may lead to other modes.
    chosen = dict.fromkeys((int(log_probs.argmax()), *np.flatnonzero(np.isfinite(log_probs))[: count - 1].tolist()))
    return local_modes(density, points[list(chosen)])


@np.errstate(all="ignore")
def polished(density: LogDensity, mode: LocalMode) -> Maximum:
    from scipy.optimize import minimize

    steps = _GRADIENT_STEP * np.eye(len(mode.centre))

    def fall(standardised: Floats) -> Floats:
        return mode.log_prob - density.log_prob(mode.centre + standardised @ mode.frame.T)

    def with_gradient(point: Floats) -> tuple[float, Floats]:
        ahead, behind = fall(point + np.stack([steps, -steps]))
        return float(fall(point)), (ahead - behind) / (2 * _GRADIENT_STEP)

    found = minimize(with_gradient, np.zeros(len(steps)), jac=True, method="BFGS", options={"gtol": 1e-8})
    best = found.x if found.fun <= 0 else np.zeros(len(steps))
    position, inverse = mode.centre + mode.frame @ best, np.linalg.pinv(mode.frame, rcond=1e-30)
    hessian = -inverse.T @ hessian_at(fall, best) @ inverse
    value = np.concatenate(list(density.values(position).values()))
    return Maximum(position, value, float(density.log_prob(position)), hessian, mode.settled)


def hessian_at(function: Callable[[Floats], Floats], point: Floats) -> Floats:
    """By central differences at two step sizes, extrapolated. The function changes by about 1 over a unit step."""

    def differences(step: float) -> Floats:
        units = step * np.eye(len(point))
        sums, gaps = units[:, None] + units, units[:, None] - units
        both, neither, across = function(point + np.stack([sums, -sums, gaps]))
        return np.asarray((both + neither - across - across.T) / (4 * step**2))

    return (4 * differences(_HESSIAN_STEP / 2) - differences(_HESSIAN_STEP)) / 3
