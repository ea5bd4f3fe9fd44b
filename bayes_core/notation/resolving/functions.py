"""`sum`, `mean`, `sd`, `min`, `max` and `count`: a number for known values, and else a formula in the unknown ones."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce

from bayes_core.errors import ModelError
from bayes_core.model.evaluation import Scalar, evaluate_scalar
from bayes_core.model.expressions import Binary, Call, Compare, Expr, Is, Logic, Name, Not, Number, Vector, number
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.syntax import Apply
from bayes_core.structs import replace

AGGREGATES = ("sum", "mean", "sd", "min", "max", "count")
COMBINATIONS = ("C", "choose", "binom", "nCr")


def is_aggregate(node: Expr) -> bool:
    return isinstance(node, Apply) and node.function in AGGREGATES and bool(node.arguments) and not node.given


def is_over_rows(node: Expr) -> bool:
    """`mean(x)` and `max(x)` take a whole list, and `max(x, 0)` takes it row by row."""
    return is_aggregate(node) and len(node.children()) == 1


def of_numbers(node: Apply, series: Series) -> Scalar:
    """The standard deviation has n - 1 below the line."""
    count = len(series)
    values: Sequence[Scalar] = series.exact or series.floats.tolist()
    _require_enough(node, count)
    if node.function in ("min", "max"):
        return min(values) if node.function == "min" else max(values)
    if node.function == "count":
        return Fraction(count)
    total = sum(values, Fraction(0)) if series.exact else float(series.floats.sum())
    if node.function != "sd":
        return total if node.function == "sum" else total / count
    mean = total / count
    variance = sum((value - mean) ** 2 for value in values) / (count - 1)
    return evaluate_scalar(Call("sqrt", Name("variance")), {"variance": variance})


def of_unknowns(node: Apply, typed: Sequence[Expr], items: Sequence[Expr]) -> Expr:
    """`typed` are the arguments as a page shows them."""
    count = len(items)
    _require_enough(node, count)
    if node.function == "count" and not all(isinstance(item, Compare | Is | Logic | Not) for item in items):
        return number(count)
    require_few_parts(count if node.function in ("sum", "mean", "count") else count**2)
    formula = total(items)
    if node.function in ("mean", "sd"):
        formula = Binary("/", formula, number(count))
    if node.function == "sd":
        squares = total([Binary("^", Binary("-", item, formula), number(2)) for item in items])
        formula = Binary("^", Binary("/", squares, number(count - 1)), Number(Fraction(1, 2)))
    if node.function in ("min", "max") and count > 1:
        formula = total([_if_extreme(node.function, items, at) for at in range(count)])
    return written_as(formula, Call(node.function, Vector(tuple(typed))))


def written_as(formula: Expr, typed: Expr) -> Expr:
    return replace(formula, written=typed) if isinstance(formula, Binary) else formula


def total(terms: Sequence[Expr]) -> Expr:
    """A long sum is nested by halves, to stay shallow."""
    if len(terms) <= 8:
        return reduce(partial(Binary, "+"), terms)
    return Binary("+", total(terms[: len(terms) // 2]), total(terms[len(terms) // 2 :]))


def _if_extreme(function: str, items: Sequence[Expr], at: int) -> Expr:
    """The item if it is the first that is least, or greatest, and else 0."""
    tests = tuple(
        Compare((items[at], other) if function == "min" else (other, items[at]), ("<" if position < at else "<=",))
        for position, other in enumerate(items)
        if position != at
    )
    return Binary("*", items[at], tests[0] if len(tests) == 1 else Logic("and", tests))


def _require_enough(node: Apply, count: int) -> None:
    if count < (least := 2 if node.function == "sd" else 1):
        raise ModelError("spellings.too_few_values", text=spell(node), least=least)
