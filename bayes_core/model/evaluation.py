"""Evaluates an expression: exactly where it can, and over NumPy arrays where it is given them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Expr,
    Index,
    Infinity,
    Is,
    Logic,
    Name,
    Negate,
    Not,
    Number,
    State,
    Vector,
)
from bayes_core.model.names import family_of, member_name
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.numerics.reals import exact_root

Scalar = Fraction | float
Value = Fraction | float | NDArray[np.float64]
# A Series is read through indices that count from 1. An array of indices gives an array.
Scope = Mapping[str, Value | State | Series]

_ROUNDING, _MOST_ROUNDING = 1e-12, 1e-9
_TYPED_PLACES = 6
_FALSE, _TRUE = Fraction(0), Fraction(1)
_MOST_BITS = math.ceil(limits.NUMBER_DIGITS * math.log2(10))
_OPERATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
FUNCTIONS: Mapping[str, Callable[[Any], Any]] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "logit": lambda p: np.log(p) - np.log1p(-p),
}
OF_WHOLE_NUMBERS: Mapping[str, Callable[..., int]] = {
    "factorial": math.factorial,
    "choose": lambda n, k: math.comb(n, k) if k >= 0 else 0,
    "mod": operator.mod,
}
_EXACT_POINTS = {
    ("exp", 0): Fraction(1),
    ("log", 1): Fraction(0),
    ("logistic", 0): Fraction(1, 2),
    ("logit", Fraction(1, 2)): Fraction(0),
}


def evaluate(expression: Expr, scope: Scope) -> Value:
    """A condition is 1 or 0. An undefined scalar is an error; an array holds NaN there, for the caller to judge."""
    if type(expression) is Number:
        return expression.value
    if type(expression) is Name:
        return _number_of(_look_up(expression, scope), expression)
    with np.errstate(all="ignore"):
        return _value(expression, scope)


def evaluate_scalar(expression: Expr, scope: Scope) -> Scalar:
    value = evaluate(expression, scope)
    if isinstance(value, np.ndarray):
        raise ModelError("evaluation.list", expression=spell(expression))
    return value


def _value(node: Expr, scope: Scope) -> Value:
    match node:
        case Number(value):
            return value
        case Name() | Index():
            return _number_of(_look_up(node, scope), node)
        case Binary(sign, left, right):
            return _checked(_arithmetic(sign, _value(left, scope), _value(right, scope), node), node)
        case Negate(operand):
            return -_value(operand, scope)
        case Call(function, argument) if function in OF_WHOLE_NUMBERS:
            operands = argument.items if isinstance(argument, Vector) else (argument,)
            return _checked(_of_whole_numbers(function, [_value(each, scope) for each in operands], node), node)
        case Call(function, argument):
            return _checked(_call(function, _value(argument, scope), node), node)
        case State():
            return _number_of(node, node)
        case Infinity():
            return math.inf
        case Compare(operands, signs):
            return _indicator(_holds(operands, signs, scope, node))
        case Is(variable, states):
            found = _look_up(variable, scope)
            if isinstance(found, State):
                return _indicator(found in states)
            numbers = [_float(_number_of(state, variable), node) for state in states]
            return _indicator(np.isin(_float(_number_of(found, variable), node), numbers)[()])
        case Not(operand):
            return _indicator(_value(operand, scope) == 0)
        case Logic(connective, operands):
            truths = (_value(operand, scope) != 0 for operand in operands)
            return _indicator(reduce(operator.and_ if connective == "and" else operator.or_, truths))
    raise ModelError("evaluation.not_a_number", expression=spell(node))


def _look_up(node: Expr, scope: Scope) -> Value | State | Series:
    if isinstance(node, Name):
        if node.name in scope:
            return scope[node.name]
        if (family := family_of(node.name)) and isinstance(series := scope.get(family[0]), Series):
            return _element(family[0], series, Fraction(family[1][0]))
    elif isinstance(node, Index):
        positions = [_value(index, scope) for index in node.indices]
        if isinstance(series := scope.get(node.name), Series) and len(positions) == 1:
            return _element(node.name, series, positions[0])
        whole = [int(each) for each in positions if isinstance(each, Fraction) and each.denominator == 1]
        if len(whole) == len(positions) and (name := member_name(node.name, whole)) in scope:
            return scope[name]
        # On a plate, the caller gives all members at once as one array.
        if node.name in scope:
            return scope[node.name]
    raise ModelError("evaluation.no_value", expression=spell(node))


def _element(name: str, series: Series, position: Value) -> Value:
    wrong = np.asarray((position < 1) | (position > len(series)) | (position % 1 != 0))
    if wrong.any():
        shown = f"{position[wrong][0]:g}" if isinstance(position, np.ndarray) else position
        raise ModelError("evaluation.no_element", name=name, index=shown, count=len(series))
    if isinstance(position, np.ndarray):
        return series.floats[position.astype(np.intp) - 1]
    return series.item(int(position) - 1)


def _number_of(found: Value | State | Series, node: Expr) -> Value:
    if isinstance(found, Series):
        return found.floats
    if not isinstance(found, State):
        return found
    if found.number is None:
        raise ModelError("evaluation.state_as_number", name=spell(node), state=found.label)
    return found.number


def _float(value: Value, node: Expr) -> Any:
    try:
        return value if isinstance(value, np.ndarray) else np.float64(value)
    except OverflowError:
        raise LimitError("evaluation.too_large", expression=spell(node)) from None


def _alike(left: Value, right: Value, node: Expr) -> tuple[Any, Any]:
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return left, right
    return _float(left, node), _float(right, node)


def _holds(operands: Sequence[Expr], signs: Sequence[str], scope: Scope, node: Expr) -> Any:
    operands = compared_sides(operands)
    return compared([_value(each, scope) for each in operands], operands, signs, node)


def compared_sides(operands: Sequence[Expr]) -> Sequence[Expr]:
    """a - b against 0 is a against b, whose sizes say what rounding is."""
    match operands:
        case (Binary("-", first, second), Number(0)):
            return first, second
    return operands


def compared(values: Sequence[Any], operands: Sequence[Expr], signs: Sequence[str], node: Expr) -> Any:
    """Rounding must not break a tie: 0.1 + 0.2 is 0.3, and log(125)/log(5) is 3."""
    truth: Any = True
    # These two functions come close to a round number without any rounding.
    is_computed = any(isinstance(each, Binary | Call) for each in operands) and not any(
        isinstance(each, Call) and each.function in ("exp", "logistic") for each in operands
    )
    for sign, pair in zip(signs, pairwise(values), strict=True):
        left, right = _alike(*pair, node)
        if is_computed and not isinstance(left, Fraction):
            left = _tied(left, right)
        truth = truth & _OPERATIONS[sign](left, right)
    return truth


def _tied(value: Any, target: Any) -> Any:
    """The target, where the value differs from it by rounding alone."""
    return np.where(abs(value - target) < np.minimum(abs(target) * _ROUNDING, _MOST_ROUNDING), target, value)[()]


def as_decimal(expression: Expr, scope: Scope) -> Value:
    """With 0.8 for 0.7 + 0.1, where a datum may lie just at this value."""
    value = evaluate(expression, scope)
    if not (isinstance(value, np.ndarray) and isinstance(expression, Binary)):
        return value
    with np.errstate(all="ignore"):
        return np.asarray(_tied(value, value.round(_TYPED_PLACES)))


def _arithmetic(sign: str, left: Value, right: Value, node: Expr) -> Any:
    divisor = (
        right if sign == "/" else left if sign == "^" and not isinstance(right, np.ndarray) and right < 0 else None
    )
    if isinstance(divisor, Fraction | float) and divisor == 0:
        raise ModelError("evaluation.division_by_zero", expression=spell(node))
    if sign != "^" or not (isinstance(left, Fraction) and isinstance(right, Fraction)):
        return _OPERATIONS[sign](*_alike(left, right, node))
    root = left if right.denominator == 1 else exact_root(left, right.denominator)
    if root is None:
        return _float(left, node) ** _float(right, node)
    if (_bits(root) - 1) * abs(right.numerator) > _MOST_BITS:
        raise _too_many_digits(node)
    return root**right.numerator


def _call(function: str, argument: Value, node: Expr) -> Any:
    if isinstance(argument, Fraction):
        if function == "abs":
            return abs(argument)
        exact = exact_root(argument) if function == "sqrt" else _EXACT_POINTS.get((function, argument))
        if exact is not None:
            return exact
    return FUNCTIONS[function](_float(argument, node))


def _of_whole_numbers(function: str, operands: list[Value], node: Expr) -> Any:
    def exactly(*values: Scalar) -> Fraction | float:
        if any(value % 1 != 0 for value in values) or (values[1] == 0 if function == "mod" else values[0] < 0):
            return math.nan
        size = values[0] if function == "factorial" else min(values[1], values[0] - values[1])
        if function != "mod" and size > 0 and size * math.log2(int(values[0]) // int(size) + 1) > _MOST_BITS:
            raise _too_many_digits(node)
        return Fraction(OF_WHOLE_NUMBERS[function](*map(int, values)))

    if not any(isinstance(each, np.ndarray) for each in operands):
        return exactly(*operands)  # type: ignore[arg-type]
    arrays = np.broadcast_arrays(*(_float(each, node) for each in operands))
    distinct, places = np.unique(np.stack([each.ravel() for each in arrays]), axis=1, return_inverse=True)
    values = np.array([_float(exactly(*each), node) for each in distinct.T.tolist()])
    return values[places.ravel()].reshape(arrays[0].shape)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _too_many_digits(node: Expr) -> LimitError:
    return LimitError("evaluation.too_many_digits", expression=spell(node), limit=f"{limits.NUMBER_DIGITS:,}")


def _checked(value: Any, node: Expr) -> Value:
    if isinstance(value, Fraction):
        if _bits(value) > _MOST_BITS:
            raise _too_many_digits(node)
        return value
    if isinstance(value, np.ndarray):
        return value
    if not math.isfinite(value):
        raise ModelError("evaluation.not_finite", expression=spell(node))
    return float(value)


def _indicator(truth: Any) -> Value:
    return truth.astype(np.float64) if isinstance(truth, np.ndarray) else _TRUE if truth else _FALSE
