"""Posteriors in closed form. A family is one module here, listed in `posterior.FAMILIES`."""

from __future__ import annotations

from bayes_core.updating.belief import Belief, NoClosedFormError, Setting
from bayes_core.updating.conjugate.groups import Groups
from bayes_core.updating.conjugate.posterior import Conjugate
from bayes_core.updating.conjugate.prior import Prior
from bayes_core.updating.conjugate.samples import reading_of


def closed_form(setting: Setting) -> Belief:
    """Raises NoClosedFormError unless the model is exactly of a conjugate family."""
    model = setting.model
    if not setting.unknowns:
        raise NoClosedFormError
    if any(model.variables[name].plates for name in setting.unknowns):
        return Groups(setting, closed_form)
    if not setting.observed:
        return Prior(setting)
    return Conjugate(setting, [reading_of(model.variables[name], setting.unknowns, model) for name in setting.observed])
