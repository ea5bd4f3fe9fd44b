"""Deterministic quadrature over a few continuous unknowns."""

from __future__ import annotations

from functools import cache, partial

from bayes_core import limits
from bayes_core.errors import LimitError, abridged
from bayes_core.inference.collapse.labels import LabelledModel
from bayes_core.inference.collapse.reduced import reduced, uncollapsed
from bayes_core.inference.conditioning import mixture_labels
from bayes_core.inference.linear_gaussian.least_squares import LeastSquares
from bayes_core.inference.linear_gaussian.system import linear_system
from bayes_core.inference.posterior import ConditionedModel, Context, Declined, Posterior
from bayes_core.inference.quadrature.existence import posterior_integrator
from bayes_core.inference.quadrature.labels import LabelsPosterior
from bayes_core.inference.quadrature.marginals import quietly
from bayes_core.inference.quadrature.members import separate_members
from bayes_core.inference.quadrature.normal_part import NormalPartPosterior
from bayes_core.inference.quadrature.posterior import QuadraturePosterior
from bayes_core.messages import Message
from bayes_core.model.laws import family_is
from bayes_core.model.scope import scalar_count
from bayes_core.options import Options

_MOST_WRITTEN_OUT = 200


@quietly
def plan(conditioned: ConditionedModel, context: Context) -> Posterior | Declined:
    for name in conditioned.unknowns:
        if (variable := conditioned.model.variables[name]).plates and family_is(variable, "Dirichlet"):
            return Declined(Message("quadrature.repeated_vector", name=name))
    if labels := mixture_labels(conditioned):
        return _gridded(conditioned, context, LabelledModel(conditioned, labels))
    return separate_members(conditioned, context) or _gridded(conditioned, context, _normal_part(conditioned, context))


@quietly
def _gridded(
    conditioned: ConditionedModel,
    context: Context,
    removed: LeastSquares | LabelledModel | None,
    *,
    may_be_slow: bool = False,
) -> Posterior | Declined:
    most, on_grid = limits.CONTINUOUS_UNKNOWNS, removed.remainder if removed else conditioned
    try:
        # What was removed still depends on the remainder, so no group of that can be integrated out.
        model = uncollapsed(on_grid, with_indexed_unknowns=False) if removed else reduced(on_grid)
    except LimitError as error:
        # Sampling does not write the rows of data out.
        return Declined(error.message)
    count, names = len(model.unknowns), abridged(model.unknowns)
    if count > most:
        return Declined(Message("quadrature.too_many_unknowns", count=f"{count:,}", names=names, limit=most))
    # Draws would give fewer digits than the author asks for, or have many more unknowns than the grid.
    may_be_slow |= bool(removed or model.groups) or context.options.digits > Options().digits
    integrator = posterior_integrator(model, context.options.digits, removed, may_be_slow=may_be_slow)
    if isinstance(integrator, Message):
        return Declined(integrator, partial(_gridded, conditioned, context, removed, may_be_slow=True))
    if isinstance(integrator, Declined):
        return integrator
    posterior = QuadraturePosterior(on_grid, model, integrator)
    if isinstance(removed, LabelledModel):
        return LabelsPosterior(removed, posterior, integrator)
    if removed is None:
        return posterior
    # A grid over all the unknowns, if there is room for one, answers what is not linear in the Normal part.
    whole = cache(partial(_gridded, conditioned, context, None, may_be_slow=True))
    return NormalPartPosterior(removed, posterior, integrator, whole)


def _normal_part(conditioned: ConditionedModel, context: Context) -> LeastSquares | None:
    """None where a grid in one or two unknowns will do, since groups are then shown one by one."""
    most, size = limits.CONTINUOUS_UNKNOWNS, scalar_count(conditioned.model, conditioned.unknowns)
    if size < most + (context.options.method == "quadrature") or not conditioned.observed:
        return None
    system = linear_system(conditioned, most)
    if isinstance(system, Declined) or not system.others or len(system.columns) < 2:
        return None
    is_short = all(each.rows == 1 for each in system.equations) and len(system.equations) <= _MOST_WRITTEN_OUT
    return None if is_short and len(reduced(conditioned).unknowns) < most else LeastSquares(system)
