"""What numerical methods need to know of an expression: its roots, its derivative, its kinks and its poles."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.model.evaluation import FUNCTIONS, Scope, evaluate
from bayes_core.model.expressions import Binary, Call, Compare, Expr, Name, Negate, Number, names_in, walk
from bayes_core.model.log_evaluation import signed_log

# Coefficients, from the constant upwards.
_Polynomial = list[Any]

_INVERSES = {"exp": "log", "log": "exp", "logistic": "logit", "logit": "logistic"}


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


def kinks(expression: Expr) -> Iterator[Expr]:
    """Expressions at whose zeros this one has a kink or a jump."""
    for node in walk(expression):
        if isinstance(node, Call) and node.function == "abs":
            yield node.argument
        elif isinstance(node, Compare):
            yield from (Binary("-", left, right) for left, right in pairwise(node.operands))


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
