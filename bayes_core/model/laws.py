"""What can be read off a variable's law."""

from __future__ import annotations

import math

from bayes_core.distributions import FAMILIES, ParametricFamily
from bayes_core.errors import NoAnswerError
from bayes_core.model.expressions import Expr
from bayes_core.model.model import (
    Cases,
    Distribution,
    Integers,
    Interval,
    Kernel,
    Law,
    Mixture,
    PointMass,
    Rivals,
    States,
    Table,
    Variable,
)


def distributions_of(law: Law | PointMass | None) -> tuple[Distribution, ...]:
    if isinstance(law, Rivals):
        return tuple(part for prior in law.priors for part in distributions_of(prior))
    return law.components if isinstance(law, Mixture | Cases) else (law,) if isinstance(law, Distribution) else ()


def expressions_of(law: Law | None) -> list[Expr]:
    if isinstance(law, Kernel):
        return [law.expression]
    if isinstance(law, Table):
        return [cell for cell in law.cells.flat if isinstance(cell, Expr)] if law.symbolic else []
    conditions = law.conditions if isinstance(law, Cases) else ()
    return [*conditions, *(argument for part in distributions_of(law) for _, argument in part.arguments)]


def families_of(variable: Variable) -> list[type[ParametricFamily]]:
    return [FAMILIES[part.family] for part in distributions_of(variable.law)]


def is_vector(variable: Variable) -> bool:
    return any(family.is_vector for family in families_of(variable))


def has_states(variable: Variable) -> bool:
    """Whether its family's outcomes are its states, so that listing them truncates nothing."""
    return any(family.has_states for family in families_of(variable))


def require_one_numbering(variable: Variable) -> None:
    """A Categorical counts the states 1, 2, …, and another family in the same law takes their own numbers."""
    if family_is(variable, "Categorical") and len(set(families_of(variable))) > 1:
        states = variable.domain.states if isinstance(variable.domain, States) else ()
        if any(state.number != place for place, state in enumerate(states, 1)):
            raise NoAnswerError("combined.categorical_beside", name=variable.name, place=variable.place)


def family_is(variable: Variable, *families: str) -> bool:
    return any(part.family in families for part in distributions_of(variable.law))


def is_discrete(variable: Variable) -> bool:
    return isinstance(variable.domain, States | Integers) or any(family.discrete for family in families_of(variable))


def is_yes_no(variable: Variable) -> bool:
    return isinstance(variable.domain, States) and variable.domain.yes_no


def is_bounded(variable: Variable) -> bool:
    return isinstance(variable.domain, Interval) and math.isfinite(variable.domain.high - variable.domain.low)


def is_weight(variable: Variable) -> bool:
    """Whether a continuous variable's law is known only up to a constant."""
    is_unnormalised = isinstance(variable.law, Kernel) or not all(family.proper for family in families_of(variable))
    return is_unnormalised and not is_discrete(variable)
