"""Deterministic quadrature, for models that have no closed form."""

from bayes_core.updating.belief import Belief, Setting
from bayes_core.updating.quadrature.posterior import GridBelief


def numerical(setting: Setting, digits: int) -> Belief:
    return GridBelief(setting, digits)
