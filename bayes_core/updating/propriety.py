"""Whether a prior integrates to 1, which the evidence needs and a posterior does not."""

from __future__ import annotations

import math

from bayes_core.errors import NoAnswerError
from bayes_core.model import Interval, Kernel, Variable
from bayes_core.updating.belief import ImproperPriorError, Setting
from bayes_core.updating.likelihood import family_is, is_discrete
from bayes_core.updating.methods import Methods
from bayes_core.updating.setting import setting_of


def is_bounded(variable: Variable) -> bool:
    return isinstance(variable.domain, Interval) and math.isfinite(variable.domain.high - variable.domain.low)


def is_weight(variable: Variable) -> bool:
    """Whether a continuous variable's law is known only up to a constant."""
    is_unnormalised = isinstance(variable.law, Kernel) or family_is(variable, "Flat")
    return is_unnormalised and not is_discrete(variable)


def require_proper(setting: Setting, methods: Methods) -> None:
    for name, variable in setting.model.variables.items():
        if name in setting.future or not is_weight(variable):
            continue
        if name in setting.observed or not _is_proper(setting, variable, methods):
            raise ImproperPriorError(name)


def _is_proper(setting: Setting, variable: Variable, methods: Methods) -> bool:
    if not isinstance(variable.law, Kernel):
        return is_bounded(variable)
    try:
        methods.simplest(setting_of(setting.model, {}, [variable.name]), ()).belief.evidence()
    except NoAnswerError:
        return False
    return True
