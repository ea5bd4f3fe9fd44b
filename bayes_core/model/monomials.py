"""Reads an expression as a known multiple of a product of powers of unknowns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Call, Expr, Name, names_in, number
from bayes_core.model.symbolic import ONE, over, times

_HALF = Fraction(1, 2)


class Monomial(NamedTuple):
    """`factor` × each unknown to its exponent, which is not 0."""

    factor: Expr
    exponents: Mapping[str, Fraction]


class Power(NamedTuple):
    """`factor` × `unknown`^`exponent`."""

    factor: Expr
    unknown: str
    exponent: Fraction

    def raised(self, exponent: Fraction | int) -> Power:
        return Power(raised(self.factor, exponent), self.unknown, self.exponent * exponent)


def raised(factor: Expr, exponent: Fraction | int) -> Expr:
    match factor:
        case _ if factor == ONE or exponent == 1:
            return factor
        case Binary("/", above, below) if exponent == -1:
            return over(below, above)
        case Call("sqrt", inner):
            return raised(inner, exponent * _HALF)
    return over(ONE, factor) if exponent == -1 else Binary("^", factor, number(exponent))


def monomial(node: Expr, is_unknown: Callable[[str], bool]) -> Monomial | None:
    def power(base: Expr, exponent: Fraction) -> Monomial | None:
        inner = monomial(base, is_unknown)
        return inner and Monomial(raised(inner.factor, exponent), {x: k * exponent for x, k in inner.exponents.items()})

    if not any(map(is_unknown, names_in(node))):
        return Monomial(node, {})
    match node:
        case Name(name):
            return Monomial(ONE, {name: Fraction(1)})
        case Call("sqrt", base):
            return power(base, _HALF)
        case Binary("^", base, exponent) if not names_in(exponent):
            value = evaluate_scalar(exponent, {})
            return power(base, value) if isinstance(value, Fraction) and value else None
        case Binary("*" | "/" as sign, left, right):
            if (a := monomial(left, is_unknown)) and (b := monomial(right, is_unknown)):
                exponents = dict(a.exponents)
                for name, each in b.exponents.items():
                    exponents[name] = exponents.get(name, 0) + (each if sign == "*" else -each)
                factor = (times if sign == "*" else over)(a.factor, b.factor)
                return Monomial(factor, {name: each for name, each in exponents.items() if each})
    return None


def power_in(node: Expr, unknowns: Collection[str]) -> Power | None:
    """None for anything but a multiple of a power of one unknown."""
    found = monomial(node, unknowns.__contains__)
    return Power(found.factor, *next(iter(found.exponents.items()))) if found and len(found.exponents) == 1 else None
