"""An unknown variance that scales every equation, with an inverse-gamma prior or one of its limits."""

from __future__ import annotations

import math
from fractions import Fraction

from msgspec import Struct

from bayes_core.inference.collapse.reduced import is_untruncated
from bayes_core.inference.collapse.symbolic import shape_and_rate
from bayes_core.inference.linear_gaussian.system import LinearSystem
from bayes_core.model.evaluation import Scalar, evaluate_scalar
from bayes_core.model.expressions import Binary, Expr, Name, Number
from bayes_core.model.model import Distribution, Interval, Kernel, Variable
from bayes_core.model.symbolic import ONE


class SharedVariance(Struct, frozen=True):
    """v = variable ^ power has the prior density v ^ (-shape - 1) exp(-scale / v), up to a constant."""

    variable: Variable
    power: Fraction
    shape: Scalar
    scale: Scalar

    @property
    def expression(self) -> Expr:
        return Binary("^", Name(self.variable.name), Number(self.power))


def power_of(factor: Expr, name: str) -> Fraction | None:
    match factor:
        case Binary("^", Name(base), Number(power)) if base == name:
            return power
    return Fraction(0) if factor == ONE else None


def shared_variance(system: LinearSystem) -> SharedVariance | None:
    (name,), equations = system.others, system.equations
    variable, scope = system.model.variables[name], system.scope
    spreads = {each.spread for each in equations}
    is_scaled = len(spreads) == 1 and all(term.factor == ONE for each in equations for term in each.terms)
    if variable.plates or system.remainder.observed or not is_scaled:
        return None
    if (power := power_of(spreads.pop(), name)) not in (1, 2, -1):
        return None
    assert power is not None
    law = variable.law
    if isinstance(law, Kernel) or (isinstance(law, Distribution) and law.family == "Flat"):
        factor, multiple = system.reader(scope).split(law.expression if isinstance(law, Kernel) else ONE)
        exponent, domain = power_of(factor, name), variable.domain
        is_positive = domain in (None, Interval(Fraction(0), math.inf))
        if exponent is None or not is_positive or multiple <= 0:
            return None
        return SharedVariance(variable, power, -(exponent + 1) / power, Fraction(0))
    if not isinstance(law, Distribution) or not is_untruncated(variable):
        return None
    if law.family == "InverseGamma" and power == 1:
        shape, scale = (each for _, each in law.arguments)
    elif law.family in ("Gamma", "Exponential") and power == -1:
        shape, scale = shape_and_rate(law)
    else:
        return None
    return SharedVariance(variable, power, evaluate_scalar(shape, scope), evaluate_scalar(scale, scope))
