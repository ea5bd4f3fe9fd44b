"""Gives a prior such as `P(σ) ∝ 1/σ`, typed with no range, the values for which the likelihood is defined."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from bayes_core.distributions import FAMILIES
from bayes_core.distributions.constraints import (
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    POSITIVE_PROBABILITY,
    PROBABILITY,
    Constraint,
)
from bayes_core.model.expressions import Binary, Call, Expr, Name, names_in, walk
from bayes_core.model.laws import distributions_of, is_weight
from bayes_core.model.model import Interval, Kernel, Variable
from bayes_core.structs import replace


def with_implied_ranges(variables: Mapping[str, Variable]) -> dict[str, Variable]:
    """A variable that is a location as well keeps the whole line, since a law that would cut it may have no data."""
    settled = dict(variables)
    unranged = [name for name, each in variables.items() if each.domain is None and is_weight(each)]
    arguments = list(_arguments(variables)) if unranged else []
    for name in unranged:
        is_location = any(constraint is FINITE and name in names_in(value) for constraint, value in arguments)
        is_cut = _is_flat_or_power(variables[name]) and not is_location
        alone = {constraint for constraint, value in arguments if is_cut and value == Name(name)}
        if alone & {PROBABILITY, POSITIVE_PROBABILITY}:
            settled[name] = replace(variables[name], domain=Interval(Fraction(0), Fraction(1)))
        elif name.endswith("²") or alone & {POSITIVE, NOT_NEGATIVE}:
            settled[name] = replace(variables[name], domain=Interval(Fraction(0), math.inf))
    return settled


def _is_flat_or_power(variable: Variable) -> bool:
    """A formula such as exp(-θ²) or 1/(1 + θ²) is a distribution on the whole line by itself."""
    return not isinstance(variable.law, Kernel) or not any(
        (isinstance(node, Call) and node.function != "sqrt") or (isinstance(node, Binary) and node.operator == "+")
        for node in walk(variable.law.expression)
    )


def _arguments(variables: Mapping[str, Variable]) -> Iterator[tuple[Constraint, Expr]]:
    for law in (law for variable in variables.values() for law in distributions_of(variable.law)):
        for place in FAMILIES[law.family].signature:
            for key, argument in place.keywords.items():
                if (value := law.get(key)) is not None:
                    yield argument.constraint, value
