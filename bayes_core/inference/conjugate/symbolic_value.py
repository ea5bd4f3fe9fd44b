"""A quantity that is worked out in symbols and in numbers at once, so that the two cannot disagree."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.distributions.real_line import sd_of
from bayes_core.errors import LimitError
from bayes_core.inference.conjugate.forms import Form, expression_of
from bayes_core.model.expressions import Call, Expr, Index, Name, Vector, walk

# Up to this many observations are kept as fractions, and this many are added up one by one if they hold symbols.
MOST_EXACT = 300
_MOST_SYMBOLIC = 12
_WHOLE_FLOATS = 2**53


class SymbolicValue(Struct, frozen=True, eq=False):
    """`value` is a number, an array with one for each observation, or a Form where the author left symbols."""

    form: Form | Fraction
    value: Any

    @classmethod
    @lru_cache(maxsize=32)
    def plain(cls, value: Fraction | int) -> SymbolicValue:
        exact = Fraction(value)
        return cls(exact, exact)

    @classmethod
    def symbol(cls, atom: Expr) -> SymbolicValue:
        form = Form.of(atom)
        return cls(form, form)

    @property
    def expression(self) -> Expr:
        return expression_of(self.form)

    @property
    def bare(self) -> SymbolicValue:
        """Without its value, for a formula that is only to be shown."""
        return SymbolicValue(self.form, self.form)

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, (Fraction, float))

    @property
    def is_known(self) -> bool:
        """Whether it is a number or an array of them."""
        if isinstance(self.value, np.ndarray):
            return self.value.dtype != object or not any(isinstance(each, Form) for each in self.value)
        return self.is_number

    @property
    def varies(self) -> bool:
        """Whether it differs from one observation to the next."""
        return any(isinstance(node, Index) for node in walk(self.expression))

    @property
    def outcome(self) -> Any:
        """The number, or the expression in the author's symbols."""
        if isinstance(self.value, np.ndarray):
            return tuple(self.value) if self.is_known else Vector(tuple(map(expression_of, self.value)))
        return _outcome(self.value)

    def _combined(self, operation: Callable[[Any, Any], Any], other: SymbolicValue | Fraction | int) -> SymbolicValue:
        other = other if isinstance(other, SymbolicValue) else SymbolicValue.plain(other)
        form, left, right = operation(self.form, other.form), self.value, other.value
        if not (isinstance(left, np.ndarray) or isinstance(right, np.ndarray)):
            return SymbolicValue(form, form if left is self.form and right is other.form else operation(left, right))
        lists = [each for each in (left, right) if isinstance(each, np.ndarray)]
        if isinstance(left if right is lists[0] else right, Form) and len(lists[0]) > _MOST_SYMBOLIC:
            return SymbolicValue(form, form)
        if any(each.dtype != object for each in lists):
            left, right = (float(each) if isinstance(each, Fraction) else each for each in (left, right))
        elif isinstance(left, Form):
            left = np.full(len(right), left)
        with np.errstate(all="ignore"):
            return SymbolicValue(form, operation(left, right))

    def __add__(self, other: SymbolicValue | Fraction | int) -> SymbolicValue:
        return self._combined(operator.add, other)

    def __radd__(self, other: int) -> SymbolicValue:
        return self + other if other else self

    def __sub__(self, other: SymbolicValue | Fraction | int) -> SymbolicValue:
        return self._combined(operator.sub, other)

    def __rsub__(self, other: int) -> SymbolicValue:
        return SymbolicValue.plain(other) - self

    def __neg__(self) -> SymbolicValue:
        return SymbolicValue(-self.form, -self.value)

    def __mul__(self, other: SymbolicValue | Fraction | int) -> SymbolicValue:
        return self._combined(operator.mul, other)

    def __truediv__(self, other: SymbolicValue | Fraction | int) -> SymbolicValue:
        return self._combined(operator.truediv, other)

    def __rtruediv__(self, other: int) -> SymbolicValue:
        return SymbolicValue.plain(other) / self

    def squared(self) -> SymbolicValue:
        with np.errstate(all="ignore"):
            return SymbolicValue(self.form**2, self.value * self.value if self.is_number else self.value**2)

    def root(self) -> SymbolicValue:
        def rooted(value: Any) -> Any:
            return Form.of(Call("sqrt", value.expression)) if isinstance(value, Form) else sd_of(value, "var")

        return SymbolicValue(rooted(self.form), rooted(self.value))

    def or_larger(self, other: SymbolicValue) -> SymbolicValue:
        def larger(left: Any, right: Any) -> Any:
            if isinstance(left, Form) or isinstance(right, Form):
                return Form.of(Call("max", Vector((expression_of(left), expression_of(right)))))
            return max(left, right)

        return SymbolicValue(larger(self.form, other.form), larger(self.value, other.value))


def _outcome(value: Any) -> Any:
    return value.expression if isinstance(value, Form) else value


def named(name: str, value: Any) -> SymbolicValue:
    return SymbolicValue(Form.of(Name(name)), value)


def sum_of(values: Any) -> Any:
    """A long column of short decimals is added up exactly, as whole numbers."""
    if values.dtype == object:
        found = values.sum()
        is_huge = isinstance(found, Fraction) and found.denominator.bit_length() > limits.EXACT_BITS / 10
        return float(found) if is_huge else found
    with np.errstate(all="ignore"):
        for scale in (1, 10**2, 10**4, 10**6):
            if _is_whole_at(values[:50], scale) and _is_whole_at(values, scale):
                return Fraction(int(np.rint(values * scale).sum()), scale)
        found = float(values.sum())
    if not math.isfinite(found):
        raise LimitError("conjugate.sum_too_large")
    return found


def mean_of(values: Any) -> Any:
    """Equal values must leave no spread at all, which a rounded mean would."""
    if values.dtype != object and values.min() == values.max():
        return Fraction(str(values[0]))
    return sum_of(values) / len(values)


def _is_whole_at(values: Any, scale: int) -> bool:
    whole = np.rint(values * scale)
    return bool(np.abs(whole).sum() < _WHOLE_FLOATS and (whole / scale == values).all())
