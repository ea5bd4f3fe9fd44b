"""What numerical methods need to know of an expression: its roots, its derivative, its range and its poles."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.model.evaluation import FUNCTIONS, Scope, evaluate
from bayes_core.model.expressions import Binary, Call, Compare, Expr, Infinity, Name, Negate, Number, names_in, walk
from bayes_core.model.log_evaluation import signed_log

Range = tuple[float, float]
# Coefficients, from the constant upwards.
_Polynomial = list[Any]

_INVERSES = {"exp": "log", "log": "exp", "logistic": "logit", "logit": "logistic"}
_DOMAINS = {"log": (0.0, math.inf), "sqrt": (0.0, math.inf), "logit": (0.0, 1.0)}


def floats(expression: Expr, scope: Scope) -> Floats:
    return np.asarray(evaluate(expression, scope), dtype=np.float64)


def roots(expression: Expr, name: str, goal: Floats, scope: Scope) -> list[Floats] | None:
    """Each value of `name` at which the expression equals the goal, NaN where it has none. None if that is too hard."""
    if isinstance(expression, Name):
        return [goal]
    holding = [child for child in expression.children() if name in names_in(child)]
    if len(holding) != 1:
        return _rational_roots(expression, name, goal, scope)
    if (goals := _undone(expression, name, goal, scope)) is None:
        return None
    found = [roots(holding[0], name, each, scope) for each in goals]
    return None if found[0] is None else [root for each in found for root in each or ()]


def _undone(node: Expr, name: str, goal: Floats, scope: Scope) -> list[Floats] | None:
    """What the one operand that holds the name must equal."""
    positive = np.where(goal >= 0, goal, np.nan)
    match node:
        case Negate():
            return [-goal]
        case Call("sqrt"):
            return [positive**2]
        case Call("abs"):
            return [positive, -positive]
        case Call(function) if function in _INVERSES:
            return [FUNCTIONS[_INVERSES[function]](goal)]
        case Binary(sign, left, right):
            first = name in names_in(left)
            other = floats(right if first else left, scope)
            match sign:
                case "+":
                    return [goal - other]
                case "-":
                    return [goal + other if first else other - goal]
                case "*":
                    return [goal / other]
                case "/":
                    return [goal * other if first else other / goal]
            if not first:
                return [np.log(goal) / np.log(other)]
            if other.ndim or other % 1:
                return [positive ** (1 / other)]
            size = np.abs(goal) ** (1 / other)
            return [np.sign(goal) * size] if other % 2 else [size + 0 * positive, -size + 0 * positive]
    return None


def _rational_roots(node: Expr, name: str, goal: Floats, scope: Scope) -> list[Floats] | None:
    if (ratio := _as_ratio(node, name, scope)) is None:
        return None
    match _plus(ratio[0], _times([-goal], ratio[1])):
        case [constant, linear]:
            return [-constant / linear]
        case [constant, linear, quadratic]:
            half = -(linear + np.copysign(np.sqrt(linear**2 - 4 * quadratic * constant), linear)) / 2
            return [half / quadratic, constant / half]
    return None


def _as_ratio(node: Expr, name: str, scope: Scope) -> tuple[_Polynomial, _Polynomial] | None:
    if name not in names_in(node):
        return [floats(node, scope)], [1.0]
    match node:
        case Name():
            return [0.0, 1.0], [1.0]
        case Negate(operand) if ratio := _as_ratio(operand, name, scope):
            return _times([-1.0], ratio[0]), ratio[1]
        case Binary("^", base, Number(value)) if value == 2:
            return _as_ratio(Binary("*", base, base), name, scope)
        case Binary(sign, left, right) if sign != "^":
            if not ((first := _as_ratio(left, name, scope)) and (second := _as_ratio(right, name, scope))):
                return None
            (a, b), (c, d) = first, second[::-1] if sign == "/" else second
            above = _times(a, c) if sign in "*/" else _plus(_times(a, d), _times([float(f"{sign}1")], _times(c, b)))
            below = _times(b, d)
            return (above, below) if max(len(above), len(below)) <= 3 else None
    return None


def _plus(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    return [a + b for a, b in zip_longest(left, right, fillvalue=0.0)]


def _times(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    product: _Polynomial = []
    for power, coefficient in enumerate(left):
        product = _plus(product, [0.0] * power + [coefficient * each for each in right])
    return product


def derivative(node: Expr, name: str, scope: Scope) -> Any:
    """The derivative with respect to the name."""
    if name not in names_in(node):
        return 0.0
    match node:
        case Name():
            return 1.0
        case Negate(operand):
            return -derivative(operand, name, scope)
        case Call(function, argument) if function in FUNCTIONS:
            return _outer_derivative(function, floats(argument, scope)) * derivative(argument, name, scope)
        case Binary(sign, left, right):
            a, b, da, db = (
                floats(left, scope),
                floats(right, scope),
                derivative(left, name, scope),
                derivative(right, name, scope),
            )
            if sign == "^":
                return b * a ** (b - 1) * da + (a**b * np.log(a) * db if name in names_in(right) else 0)
            if sign in "+-":
                return da + db if sign == "+" else da - db
            return da * b + a * db if sign == "*" else (da - a / b * db) / b
    return 0.0


def _outer_derivative(function: str, x: Floats) -> Any:
    match function:
        case "exp":
            return np.exp(x)
        case "log":
            return 1 / x
        case "sqrt":
            return 0.5 / np.sqrt(x)
        case "abs":
            return np.sign(x)
        case "logit":
            return 1 / (x * (1 - x))
    return 0.5 / (1 + np.cosh(x))


def without_overflow(node: Expr, scope: Scope) -> Floats:
    """NaN only where the expression is undefined, and not where exp(x) / (1 + exp(x)) is ∞ / ∞ in floats."""
    found = floats(node, scope)
    return np.where(np.isnan(found), signed_log(node, scope).value, found) if np.isnan(found).any() else found


def log_size(node: Expr, scope: Scope) -> Floats:
    return np.asarray(signed_log(node, scope).size)


def range_of(node: Expr, ranges: Mapping[str, Range]) -> Range:
    """Holds every value of the expression, and no more if each name stands in it once."""
    match node:
        case Name(name):
            return ranges[name]
        case Number() | Infinity():
            return float(floats(node, {})), float(floats(node, {}))
        case Negate(operand):
            low, high = range_of(operand, ranges)
            return -high, -low
        case Call("abs", argument):
            return _size(range_of(argument, ranges))
        case Call(function) if function not in FUNCTIONS:
            return -math.inf, math.inf
        case Call(function, argument):
            ends = np.clip(range_of(argument, ranges), *_DOMAINS.get(function, (-math.inf, math.inf)))
            return _hull(FUNCTIONS[function](ends))
        case Binary(sign, left, right):
            return _combined(sign, range_of(left, ranges), range_of(right, ranges))
        case Compare((left, right), (sign,)) if ranges.keys() >= set(names_in(node)):
            if (holds := settled_by_range(left, sign, right, ranges)) is not None:
                return float(holds), float(holds)
    return 0.0, 1.0


def settled_by_range(left: Expr, sign: str, right: Expr, ranges: Mapping[str, Range]) -> bool | None:
    """Whether a comparison of continuous variables holds with probability 1 or 0, where their ranges alone say so."""
    gap = Binary("-", *((left, right) if ">" in sign else (right, left)))
    (low, high), is_closed = range_of(gap, ranges), sign in ("=", "<=", ">=")
    if left == right or low == high == 0:
        return is_closed
    if sign in ("=", "!="):
        return None if low <= 0 <= high else sign == "!="
    # An end of the range counts only where it may have mass.
    counts = may_have_masses(gap)
    if low > 0 or (low == 0 and (is_closed or not counts)):
        return True
    return False if high < 0 or (high == 0 and not (is_closed and counts)) else None


def _combined(sign: str, left: Range, right: Range) -> Range:
    match sign:
        case "+":
            return left[0] + right[0], left[1] + right[1]
        case "-":
            return left[0] - right[1], left[1] - right[0]
        case "*":
            return _hull(np.nan_to_num(np.outer(left, right), posinf=math.inf, neginf=-math.inf))
        case "/" if right[0] < 0 < right[1]:
            return -math.inf, math.inf
        case "/":
            return _combined("*", left, _hull(np.copysign(1 / np.array(right), 1 if right[1] > 0 else -1)))
    if right[0] != right[1] or right[0] % 1:
        return _hull(np.power.outer(np.maximum(left, 0), right))
    if right[0] < 0:
        return _combined("/", (1.0, 1.0), _combined("^", left, (-right[0], -right[0])))
    return _hull(np.power(left if right[0] % 2 else _size(left), right[0]))


def _size(span: Range) -> Range:
    return max(span[0], -span[1], 0.0), max(-span[0], span[1])


def _hull(values: Floats) -> Range:
    return float(values.min()) + 0.0, float(values.max()) + 0.0


def kinks(expression: Expr) -> Iterator[Expr]:
    """Expressions at whose zeros this one has a kink or a jump."""
    for node in walk(expression):
        if isinstance(node, Call) and node.function == "abs":
            yield node.argument
        elif isinstance(node, Compare):
            yield from (Binary("-", left, right) for left, right in pairwise(node.operands))


def may_have_masses(expression: Expr) -> bool:
    """Whether single values may have probability though its variables are continuous, as in min(X, 1) or X + |X|."""
    uses = Counter(node.name for node in walk(expression) if isinstance(node, Name))
    return any(
        isinstance(node, Compare)
        or (isinstance(node, Call) and node.function == "abs" and any(uses[name] > 1 for name in names_in(node)))
        for node in walk(expression)
    )


def divisors(node: Expr) -> Iterator[Expr]:
    """Expressions at whose zeros this one grows too fast to have a mean."""
    match node:
        case Binary("/", above, below):
            yield from divisors(above)
            yield from _factors(below)
        case Binary("^", base, Number(value)) if abs(value) >= 1:
            yield from divisors(base) if value > 0 else _factors(base)
        case Binary("+" | "-" | "*") | Negate() | Call("abs" | "exp"):
            for child in node.children():
                yield from divisors(child)


def _factors(node: Expr) -> Iterator[Expr]:
    match node:
        case Binary("*", left, right):
            yield from _factors(left)
            yield from _factors(right)
        case Binary("/", inner, _) | Negate(inner) | Call("abs", inner):
            yield from _factors(inner)
        case Binary("^", base, Number(value)) if value >= 1:
            yield from _factors(base)
        case _:
            yield node


def zeros_of_divisors(expression: Expr) -> Iterator[Expr]:
    """Where the expression may leap from one infinity to the other."""
    for node in walk(expression):
        if isinstance(node, Binary) and node.operator == "/":
            yield from (factor for factor in _factors(node.right) if names_in(factor))
