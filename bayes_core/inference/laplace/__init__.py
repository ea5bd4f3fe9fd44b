"""Laplace's approximation: the Normal at the mode, with the posterior's curvature there, in the named coordinates."""

from __future__ import annotations

import numpy as np

from bayes_core.inference.laplace.posterior import LaplacePosterior
from bayes_core.inference.optimum import ConfirmedMaximum, confirmed_maximum
from bayes_core.inference.posterior import ConditionedModel, Context, Declined, Posterior
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.messages import Message
from bayes_core.model.laws import family_is

# In standard deviations.
_NEAR = 0.005


def plan(conditioned: ConditionedModel, context: Context) -> Posterior | Declined:
    for name in conditioned.unknowns:
        if family_is(conditioned.model.variables[name], "Dirichlet"):
            return Declined(Message("estimation.laplace_vector", name=name))
    model = UnconstrainedModel(conditioned)
    top = confirmed_maximum(model, has_prior=True)
    if top.at_ends:
        return Declined(Message("estimation.laplace_boundary", name=top.at_ends[0]))
    if corners := _corners(model, top):
        return Declined(Message("estimation.laplace_corner", name=corners[0]))
    return LaplacePosterior(model, top, context.options)


def _corners(model: UnconstrainedModel, top: ConfirmedMaximum) -> list[str]:
    """Close to a corner the density falls much faster than the parabola that was fitted from further off."""
    steps = np.diag(_NEAR / np.sqrt(np.diag(np.linalg.inv(top.covariance))))
    middle, above, below = (model.log_density(top.values + each) for each in (0 * steps[:1], steps, -steps))
    return [name for name, fall in zip(model.names, 2 * middle - above - below, strict=True) if fall > 2 * _NEAR**2]
