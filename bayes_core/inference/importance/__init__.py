"""Importance sampling on lattice points, from a Student t that is fitted to the posterior."""

from __future__ import annotations

from bayes_core import limits
from bayes_core.inference.draws.checks import checked_model, count_unknowns
from bayes_core.inference.draws.posterior import DrawsPosterior
from bayes_core.inference.posterior import ConditionedModel, Context, Declined, Posterior
from bayes_core.messages import Message


def plan(conditioned: ConditionedModel, context: Context) -> Posterior | Declined:
    if (count := count_unknowns(conditioned)) > limits.IMPORTANCE_UNKNOWNS:
        return Declined(Message("draws.too_many_for_importance", count=f"{count:,}", limit=limits.IMPORTANCE_UNKNOWNS))
    if isinstance(checked := checked_model(conditioned, context), Declined):
        return checked
    # A model that is declined above need not load SciPy.
    from bayes_core.inference.importance.sampler import sample

    assert checked.mode is not None
    if isinstance(found := sample(checked, checked.mode), Declined):
        # NUTS may answer what the weights cannot, but no method gives a moment that does not exist.
        name = checked.without_variance()
        return Declined(Message("draws.without_variance", reason=found.reason, name=name)) if name else found
    return DrawsPosterior(checked, found.draws, (found.step,), is_centred=False, total=found.total)
