"""Reads a Normal's spread as a power of the unknown, and a prior's kernel as a product of powers and decays."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction

from msgspec import Struct

from bayes_core.model.affine import linear
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Call, Expr, Name, Negate, Number, names_in, number
from bayes_core.model.model import Distribution, Interval, Kernel, Model, Variable
from bayes_core.model.monomials import Power, power_in

UNIT = number(1)
_HALF = Fraction(1, 2)


def variance_power(parameter: str, spread: Expr, unknowns: Collection[str]) -> Power | None:
    """A Normal's variance, however its spread is given."""
    power = power_in(spread, unknowns)
    return power and power.raised({"sd": 2, "var": 1, "precision": -1}[parameter])


class Shape(Struct, frozen=True):
    """θ^`power` (1 - θ)^`rest` exp(-Σ rate θ^k), with a (k, rate) in `decays` for each term of the sum."""

    power: Fraction = Fraction(0)
    rest: Fraction = Fraction(0)
    decays: tuple[tuple[Fraction, Fraction], ...] = ()

    def times(self, other: Shape) -> Shape:
        return Shape(self.power + other.power, self.rest + other.rest, self.decays + other.decays)

    def raised(self, exponent: Fraction) -> Shape:
        return Shape(
            self.power * exponent, self.rest * exponent, tuple((k, rate * exponent) for k, rate in self.decays)
        )


def shape_of(variable: Variable, model: Model) -> Shape | None:
    """The kernel of a prior that is Flat() or is given up to its constant."""
    law = variable.law
    if isinstance(law, Distribution) and law.family == "Flat":
        return Shape()
    if not isinstance(law, Kernel):
        return None
    name = variable.name
    if any(each != name and each not in model.constants for each in names_in(law.expression)):
        return None

    def exact(part: Expr) -> Fraction | None:
        value = None if name in names_in(part) else evaluate_scalar(part, model.constants)
        return value if isinstance(value, Fraction) else None

    def exponential(part: Expr, sign: int) -> Shape | None:
        if isinstance(part, Negate):
            return exponential(part.operand, -sign)
        found = linear(part, [name], model.constants)
        if len(found.terms) != 1 or not isinstance(multiple := found.terms[0][1], Fraction):
            return None
        power = power_in(found.terms[0][0], [name])
        if power is None or (factor := exact(power.factor)) is None:
            return None
        return Shape(decays=((power.exponent, -sign * multiple * factor),))

    def read(part: Expr) -> Shape | None:
        match part:
            case _ if name not in names_in(part):
                if evaluate_scalar(part, model.constants) > 0:
                    return Shape()
            case Name():
                return Shape(power=Fraction(1))
            case Binary("-", Number(1), Name()):
                return Shape(rest=Fraction(1))
            case Binary("*" | "/" as sign, left, right):
                if (first := read(left)) and (second := read(right)):
                    return first.times(second.raised(Fraction(1 if sign == "*" else -1)))
            case Binary("^", base, exponent):
                if (shape := read(base)) and (value := exact(exponent)) is not None:
                    return shape.raised(value)
            case Call("sqrt", inner):
                if shape := read(inner):
                    return shape.raised(_HALF)
            case Call("exp", inner):
                return exponential(inner, 1)
        return None

    return read(law.expression)


def covers(variable: Variable, low: float, high: float = math.inf) -> bool:
    """Whether the variable's declared range, if it has one, holds all of this one."""
    domain = variable.domain
    return domain is None or (isinstance(domain, Interval) and domain.low <= low and domain.high >= high)


def is_on(variable: Variable, low: float, high: float = math.inf) -> bool:
    return variable.domain == Interval(low, high)
