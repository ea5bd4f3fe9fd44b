"""Arithmetic on the answers of other questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import cast

from bayes_core.answers.answer import Conclusion, Step, conclusion_of
from bayes_core.errors import NoAnswerError
from bayes_core.model.evaluation import Scalar, evaluate_scalar
from bayes_core.model.expressions import Binary, Call, Expr, Is, Name, Not, Number, rewrite, walk
from bayes_core.model.facts import event_of
from bayes_core.model.model import Model, States
from bayes_core.model.questions import Arithmetic, Asked, Probability, Query
from bayes_core.model.rational import simplified
from bayes_core.numerics import reals
from bayes_core.numerics.estimates import has_error, propagated, require_clear_of_zero
from bayes_core.numerics.rounding import Real, to_log
from bayes_core.structs import replace

_CANCELLED = 1e-7
# A smaller probability would lose its digits as 1 less a rounded number.
_LEAST_COMPLEMENT = 0.01


class Operand(Step, frozen=True):
    """One of the questions inside the arithmetic, with its own working, or as 1 less an earlier `opposite`."""

    query: Query
    steps: tuple[Step, ...]
    value: Real | None
    formula: Expr | None = None
    opposite: Operand | None = None


class Combination(Conclusion, frozen=True):
    expression: Expr
    operands: tuple[Operand, ...]
    value: Real | None
    formula: Expr | None = None

    @property
    def result(self) -> Real | Expr | None:
        return self.formula or self.value


def arithmetic_steps(query: Arithmetic, model: Model, solve: Callable[[Query], tuple[Step, ...]]) -> tuple[Step, ...]:
    queries = dict.fromkeys(node.query for node in walk(query.expression) if isinstance(node, Asked))
    worked = [_operand(each, solve(each)) for each in queries]
    operands = tuple(replace(each, opposite=_opposite(each, worked[:at], model)) for at, each in enumerate(worked))
    values = {operand.query: operand.value for operand in operands if operand.value is not None}
    value = _evaluated(query.expression, values, model) if len(values) == len(operands) else None
    formula = _in_symbols(query.expression, operands) if value is None else None
    return (*operands, Combination(query.expression, operands, value, formula))


def _opposite(operand: Operand, earlier: Sequence[Operand], model: Model) -> Operand | None:
    query, value = operand.query, operand.value
    if not isinstance(query, Probability) or value is None or has_error(value) or value < _LEAST_COMPLEMENT:
        return None
    return next((each for each in earlier if _are_complements(each.query, query, model)), None)


def _are_complements(first: Query, second: Probability, model: Model) -> bool:
    if not isinstance(first, Probability) or first.given != second.given:
        return False
    if len(first.subject.items) != 1 or len(second.subject.items) != 1:
        return False
    match event_of(first.subject), event_of(second.subject):
        case Is(Name(name), own), Is(Name(other), rest) if name == other and name in model.variables:
            domain = model.variables[name].domain
            return isinstance(domain, States) and set(domain.states).difference(own) == set(rest)
        case Expr() as event, Expr() as opposite:
            return opposite == Not(event) or event == Not(opposite)
    return False


def _in_symbols(expression: Expr, operands: Sequence[Operand]) -> Expr | None:
    found = ((each, Number(each.value) if isinstance(each.value, Fraction) else each.formula) for each in operands)
    answers = {each.query: formula for each, formula in found if formula}
    if len(answers) < len(operands):
        return None
    return simplified(rewrite(expression, lambda node: answers[node.query] if isinstance(node, Asked) else node))


def _operand(query: Query, steps: tuple[Step, ...]) -> Operand:
    result = conclusion_of(steps)
    if isinstance(result, Expr):
        return Operand(query, steps, None, result)
    if isinstance(result, bool) or not (result is None or isinstance(result, Fraction | float | Decimal | int)):
        raise NoAnswerError("queries.not_a_number")
    return Operand(query, steps, Fraction(result) if isinstance(result, int) else result)


def _evaluated(expression: Expr, values: dict[Query, Real], model: Model) -> Real:
    def value_of(node: Expr) -> Real:
        if isinstance(node, Asked):
            return values[node.query]
        if not any(isinstance(each, Asked) for each in walk(node)):
            return evaluate_scalar(node, model.constants)
        parts = [value_of(child) for child in node.children()]
        if (isinstance(node, Binary) and node.operator == "/") or (isinstance(node, Call) and node.function == "log"):
            require_clear_of_zero(parts[-1])
        return cast(Real, propagated(partial(_applied, node), *parts))

    return value_of(expression)


def _applied(node: Expr, *parts: Real) -> Real:
    if any(isinstance(part, Decimal) for part in parts):
        return _beyond_floats(node, parts)
    scope: dict[str, Scalar] = {
        f"answer {at}": part for at, part in enumerate(parts, 1) if not isinstance(part, Decimal)
    }
    value = evaluate_scalar(node.with_children(tuple(map(Name, scope))), scope)
    if isinstance(node, Binary) and isinstance(value, float):
        if node.operator in "*/" and value == 0 and all(parts):
            return _beyond_floats(node, parts)
        if node.operator in "+-" and abs(value) < _CANCELLED * abs(float(parts[0])):
            raise NoAnswerError("queries.cancelled")
    return value


def _beyond_floats(node: Expr, parts: Sequence[Real]) -> Real:
    """The evidence of a long sample is too small for a float, but a ratio of two need not be."""
    if all(part > 0 for part in parts):
        match node:
            case Binary("*" | "/" as operator):
                return (reals.product if operator == "*" else reals.ratio)(*parts)
            case Call("log"):
                return to_log(parts[0])
    raise NoAnswerError("queries.too_small")
