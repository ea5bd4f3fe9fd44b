"""Builds expressions without needless zeros and ones."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from bayes_core.model.expressions import Binary, Expr, Negate, Number, number

ZERO, ONE = number(0), number(1)


def plus(left: Expr, right: Expr) -> Expr:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value + right.value)
    return right if left == ZERO else left if right == ZERO else Binary("+", left, right)


def minus(left: Expr, right: Expr) -> Expr:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value - right.value)
    return left if right == ZERO else Negate(right) if left == ZERO else Binary("-", left, right)


def times(left: Expr, right: Expr) -> Expr:
    if ZERO in (left, right):
        return ZERO
    return right if left == ONE else left if right == ONE else Binary("*", left, right)


def over(above: Expr, below: Expr) -> Expr:
    return above if above == ZERO or below == ONE else Binary("/", above, below)


def squared(base: Expr) -> Expr:
    return base if base in (ZERO, ONE) else Binary("^", base, number(2))


def _power(base: Expr, exponent: Expr) -> Expr:
    return squared(base) if exponent == number(2) else Binary("^", base, exponent)


def _method(
    operation: Callable[[Expr, Expr], Expr], *, reflected: bool = False
) -> Callable[[Symbolic, Symbolic | int], Symbolic]:
    def apply(own: Symbolic, other: Symbolic | int) -> Symbolic:
        sides = own.expression, other.expression if isinstance(other, Symbolic) else number(other)
        return Symbolic(operation(*(sides[::-1] if reflected else sides)))

    return apply


class Symbolic(Struct, frozen=True):
    """An expression on which Python's arithmetic builds a larger one."""

    expression: Expr

    __add__, __radd__ = _method(plus), _method(plus, reflected=True)
    __sub__, __rsub__ = _method(minus), _method(minus, reflected=True)
    __mul__, __rmul__ = _method(times), _method(times, reflected=True)
    __truediv__, __rtruediv__ = _method(over), _method(over, reflected=True)
    __pow__ = _method(_power)

    def __neg__(self) -> Symbolic:
        return Symbolic(minus(ZERO, self.expression))

    def __bool__(self) -> bool:
        return self.expression != ZERO
