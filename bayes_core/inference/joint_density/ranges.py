"""The range of an expression, and the comparisons that ranges alone settle."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.model.evaluation import FUNCTIONS
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Comparison,
    Expr,
    Infinity,
    Name,
    Negate,
    Number,
    names_in,
    replaced,
    walk,
)

Range = tuple[float, float]

_DOMAINS = {"log": (0.0, math.inf), "sqrt": (0.0, math.inf), "logit": (0.0, 1.0)}
# The cases double with each comparison.
_MOST_COMPARISONS = 6
# a < b fails just where b <= a holds.
_CONVERSES: dict[Comparison, Comparison] = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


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
    # An end of the range counts only where it may have mass.
    counts = may_have_masses(gap)
    if sign in ("=", "!="):
        return None if low < 0 < high or (0 in (low, high) and (counts or _repeats_a_name(gap))) else sign == "!="
    if low > 0 or (low == 0 and (is_closed or not counts)):
        return True
    return False if high < 0 or (high == 0 and not (is_closed and counts)) else None


def settled_in_each_case(left: Expr, sign: str, right: Expr, ranges: Mapping[str, Range]) -> bool | None:
    """As `settled_by_range`, with each comparison inside the sides taken as true and as false, as in min(X, Y) <= 0."""
    gap = Binary("-", left, right)
    inner = list(dict.fromkeys(node for node in walk(gap) if isinstance(node, Compare)))
    if not inner:
        return None if _repeats_a_name(gap) else settled_by_range(left, sign, right, ranges)
    if len(inner) > _MOST_COMPARISONS:
        return None
    # One that holds no other, since leaves are replaced first.
    test, verdicts = min(inner, key=lambda node: len(list(walk(node)))), set()
    for holds in (0, 1):
        case: dict[Expr, Expr] = {test: Number(Fraction(holds))}
        if len(test.operators) == 1 and (converse := _CONVERSES.get(test.operators[0])):
            case[Compare(test.operands[::-1], (converse,))] = Number(Fraction(1 - holds))
        verdicts.add(settled_in_each_case(replaced(left, case), sign, replaced(right, case), ranges))
    return verdicts.pop() if len(verdicts) == 1 else None


def _repeats_a_name(expression: Expr) -> bool:
    return sum(isinstance(node, Name) for node in walk(expression)) > len(names_in(expression))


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


def may_have_masses(expression: Expr) -> bool:
    """Whether single values may have probability though its variables are continuous, as in min(X, 1) or X + |X|."""
    uses = Counter(node.name for node in walk(expression) if isinstance(node, Name))
    return any(
        isinstance(node, Compare)
        or (isinstance(node, Call) and node.function == "abs" and any(uses[name] > 1 for name in names_in(node)))
        for node in walk(expression)
    )
