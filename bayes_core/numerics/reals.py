"""Arithmetic across the kinds of Real: exact where all are exact, and with no underflow where one is tiny."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial
from typing import Any, cast

from bayes_core.numerics.estimates import has_error, propagated, require_clear_of_zero
from bayes_core.numerics.rounding import Real, approximate, from_log, to_decimal, to_log, wide_context

_SAFE, _SAFE_BITS = 1e150, 497


def _is_moderate(value: Real) -> bool:
    """Whether one operation in floats can neither overflow nor underflow."""
    if isinstance(value, Fraction):
        return abs(value.numerator.bit_length() - value.denominator.bit_length()) < _SAFE_BITS
    return value == 0 or 1 / _SAFE < value < _SAFE or -_SAFE < value < -1 / _SAFE


def _combined(operation: Callable[[Any, Any], Any], left: Real, right: Real) -> Real:
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return Fraction(operation(left, right))
    if has_error(left, right):
        return cast(Real, propagated(partial(_combined, operation), left, right))
    if _is_moderate(left) and _is_moderate(right):
        return float(operation(float(left), float(right)))
    with localcontext(wide_context()):
        return approximate(operation(to_decimal(left), to_decimal(right)))


def is_nothing(value: Real) -> bool:
    return isinstance(value, Fraction) and value == 0


def total(values: Iterable[Real]) -> Real:
    result: Real = Fraction(0)
    for value in values:
        result = _combined(operator.add, result, value)
    return result


def difference(left: Real, right: Real) -> Real:
    return _combined(operator.sub, left, right)


def product(left: Real, right: Real) -> Real:
    return Fraction(0) if is_nothing(left) or is_nothing(right) else _combined(operator.mul, left, right)


def weighted_total(weights: Iterable[Real], values: Iterable[Real]) -> Real:
    return total(map(product, weights, values))


def ratio(above: Real, below: Real) -> Real:
    require_clear_of_zero(below)
    return above if is_nothing(above) else _combined(operator.truediv, above, below)


def square_root(value: Real) -> Real:
    if has_error(value):
        return cast(Real, propagated(square_root, value))
    if isinstance(value, Fraction) and (root := exact_root(value)) is not None:
        return root
    return from_log(to_log(value) / 2) if isinstance(value, Decimal | Fraction) else math.sqrt(value)


_HIGHEST_ROOT = 10_000


def exact_root(value: Fraction, degree: int = 2) -> Fraction | None:
    """The root of a fraction, if that is a fraction too."""
    if value < 0 or degree > _HIGHEST_ROOT:
        return None
    terms = (value.numerator, value.denominator)
    if degree == 2:
        root = Fraction(*map(math.isqrt, terms))
    elif max(terms) < 2**53:
        root = Fraction(*(round(term ** (1 / degree)) for term in terms))
    else:
        return None
    return root if root**degree == value else None
