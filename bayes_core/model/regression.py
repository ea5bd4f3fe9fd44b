"""The questions that a regression is read with."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.model.expressions import Expr, Index, Name, walk
from bayes_core.model.model import Model
from bayes_core.model.questions import Composite
from bayes_core.model.series import Series


class SummaryTable(Composite, frozen=True):
    """The mean, SD and interval of each quantity. No quantities stands for `*`.

    `originals` pairs each unknown that holds a function's value with the name that the author knows it by.
    """

    level: Fraction
    originals: tuple[tuple[str, str], ...] = ()


class FittedCurve(Composite, frozen=True):
    """`P(μ | y)`. Its one quantity is the name of `formula`, which holds for each value of the list `predictor`."""

    formula: Expr
    predictor: str


def lists_in(formula: Expr) -> list[str]:
    """The lists and plates that a formula reads row by row."""
    return list(dict.fromkeys(node.name for node in walk(formula) if isinstance(node, Index)))


def only_predictor(model: Model, formula: Expr) -> str | None:
    """The list of numbers that a formula depends on, if it reads no other list."""
    lists = lists_in(formula)
    series = model.constants.get(lists[0]) if len(lists) == 1 else None
    is_plain = all(isinstance(node.indices[0], Name) for node in walk(formula) if isinstance(node, Index))
    return lists[0] if is_plain and isinstance(series, Series) and not series.labels else None
