"""Just enough algebra to write a closed form as a textbook would: sums are collected, and quotients kept flat."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

from msgspec import Struct

from bayes_core.model.affine import ONE, Affine
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Binary, Expr, Negate, Number

_UNIT = Number(ONE)
_NUMBER = (int, float, Fraction)


class Form(Struct, frozen=True, dict=True):
    """A quantity in symbols. Arithmetic takes numbers too, and gives a number once no symbol is left.

    Most multiples and offsets are whole, and are kept as ints, whose arithmetic is far quicker than a Fraction's.
    """

    linear: Affine

    @classmethod
    def of(cls, atom: Expr) -> Form:
        return cls(Affine(((atom, 1),), 0))

    def __add__(self, other: Form | Scalar | int) -> Any:
        if isinstance(other, Form):
            return _settled(self.linear.plus(other.linear))
        if isinstance(other, _NUMBER):
            return Form(Affine(self.linear.terms, self.linear.offset + _whole(other)))
        return NotImplemented

    __radd__ = __add__

    def __neg__(self) -> Form:
        return Form(self.linear.scaled(-1))

    def __sub__(self, other: Form | Scalar | int) -> Any:
        return self + -_whole(other)

    def __rsub__(self, other: Scalar | int) -> Any:
        return -self + other

    def __mul__(self, other: Form | Scalar | int) -> Any:
        if not isinstance(other, Form):
            return _settled(self.linear.scaled(_whole(other))) if isinstance(other, _NUMBER) else NotImplemented
        (first, above, below), (second, more_above, more_below) = self._factors(), other._factors()
        return _quotient([*above, *more_above], [*below, *more_below]) * (first * second)

    __rmul__ = __mul__

    def __truediv__(self, other: Form | Scalar | int) -> Any:
        if not isinstance(other, Form):
            return self * (ONE / other)
        (first, above, below), (second, more_below, more_above) = self._factors(), other._factors()
        return _quotient([*more_above, *above], [*below, *more_below]) * _ratio(first, second)

    def __rtruediv__(self, other: Scalar | int) -> Any:
        multiple, above, below = self._factors()
        return _quotient(below, above) * _ratio(other, multiple)

    def __pow__(self, exponent: int) -> Form:
        return Form.of(Binary("^", self.expression, Number(Fraction(exponent))))

    def _factors(self) -> tuple[Scalar, list[Expr], list[Expr]]:
        """A multiple, the factors above the line, and those below it."""
        terms = self.linear.terms
        if len(terms) == 1 and not self.linear.offset:
            return terms[0][1], *_sides(terms[0][0])
        shared = self._shared_denominator()
        return _ratio(1, shared), [(self * shared).expression], []

    def _shared_denominator(self) -> int:
        multiples = [multiple for _, multiple in self.linear.terms] + [self.linear.offset] * bool(self.linear.offset)
        found = {1 if isinstance(multiple, float) else multiple.denominator for multiple in multiples}
        return found.pop() if len(found) == 1 else 1

    @cached_property
    def expression(self) -> Expr:
        if len(self.linear.terms) == 1 and not self.linear.offset and self.linear.terms[0][1] == 1:
            return self.linear.terms[0][0]
        terms = [*self.linear.terms, *([(_UNIT, self.linear.offset)] if self.linear.offset else [])]
        if len(terms) > 1 and (shared := self._shared_denominator()) > 1:
            return Binary("/", (self * shared).expression, Number(Fraction(shared)))
        if terms[0][1] < 0:
            terms.sort(key=lambda term: term[1] < 0)
        result = _multiple(*terms[0]) if terms[0][1] > 0 else Negate(_multiple(*terms[0]))
        for part, multiple in terms[1:]:
            result = Binary("+" if multiple > 0 else "-", result, _multiple(part, multiple))
        return result


def expression_of(value: Form | Scalar | int) -> Expr:
    if isinstance(value, Form):
        return value.expression
    if type(value) is Fraction:
        return Number(value)
    return Number(Fraction(repr(value)) if isinstance(value, float) else Fraction(value))


def _settled(linear: Affine) -> Form | Scalar:
    if linear.terms:
        return Form(linear)
    return Fraction(linear.offset) if isinstance(linear.offset, int) else linear.offset


def _whole(value: Any) -> Any:
    return value.numerator if type(value) is Fraction and value.denominator == 1 else value


def _ratio(above: Any, below: Any) -> Any:
    if isinstance(above, int) and isinstance(below, int):
        return above if below == 1 else Fraction(above, below)
    return above / below


def _sides(part: Expr) -> tuple[list[Expr], list[Expr]]:
    match part:
        case Binary("/", above, below):
            return _sides(above)[0], _sides(below)[0]
        case Binary("*", left, right):
            return [*_sides(left)[0], right], []
    return ([] if part == _UNIT else [part]), []


def _joined(above: list[Expr], below: list[Expr]) -> Expr:
    top, bottom = (reduce(lambda a, b: Binary("*", a, b), side) if side else _UNIT for side in (above, below))
    return Binary("/", top, bottom) if below else top


def _quotient(above: list[Expr], below: list[Expr]) -> Form | Fraction:
    for factor in list(above):
        if factor in below:
            above.remove(factor)
            below.remove(factor)
    return Form.of(_joined(above, below)) if above or below else ONE


def _multiple(part: Expr, multiple: Scalar) -> Expr:
    """The part times the size of the multiple, whose sign is the caller's to write."""
    if part is _UNIT:
        return expression_of(max(multiple, -multiple))
    if multiple in (1, -1):
        return part
    above, below = _sides(part)
    top, bottom = (math.fabs(multiple), 1) if isinstance(multiple, float) else abs(multiple).as_integer_ratio()
    if top != 1:
        above = [expression_of(top), *above]
    if bottom != 1:
        below = [expression_of(bottom), *below]
    return _joined(above, below)
