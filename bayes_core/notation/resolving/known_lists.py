"""Formulas over lists of known numbers: row by row, as in `x - 2000`, or over all rows, as in `mean(log(x))`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError
from bayes_core.model.evaluation import Scalar, evaluate, evaluate_scalar
from bayes_core.model.expressions import Compare, Expr, Index, Logic, Name, Not, Number, names_in, rewrite
from bayes_core.model.names import family_of
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.notation.resolving.functions import is_aggregate, of_numbers
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply
from bayes_core.structs import replace

LARGEST = 10**300
# The index of an elementwise formula. It begins a comment, so no name of the author's can equal it.
POSITION = "#"


class KnownLists(Struct, frozen=True):
    """`resolved` reads an expression in which POSITION is the index of a row."""

    names: Vocabulary
    resolved: Callable[[Expr], Expr]

    def _argument_of(self, node: Apply) -> Series | None:
        """The numbers that `sum`, `mean` or their like is taken over, if they are known."""
        names = self.names
        match node.arguments:
            case (Name(name),) if isinstance(series := names.constants.get(name), Series):
                names.used.add(name)
                return series
            case (Name(name),) if name in names.summaries and node.function in ("min", "max"):
                raise NotationError("spellings.member_of_summary", name=name)
            case (Name(name),) if name in names.lists:
                return names.lists[name]()
            case (formula,):
                return self._rows(formula)
        return None

    def aggregated(self, expression: Expr) -> Expr:
        """With `mean(x)` and its like as numbers. The count of a condition is of the rows in which it holds."""

        def rule(node: Expr) -> Expr:
            if not (isinstance(node, Apply) and is_aggregate(node)) or (series := self._argument_of(node)) is None:
                return node
            is_tally = node.function == "count" and isinstance(node.arguments[0], Compare | Logic | Not)
            return as_number(of_numbers(replace(node, function="sum") if is_tally else node, series))

        return rewrite(expression, rule)

    def by_row(self, expression: Expr) -> Series | None:
        """None unless the formula is in constants, and some are lists."""
        return self._rows(self.aggregated(expression))

    def _rows(self, expression: Expr) -> Series | None:
        names, lists = self.names, dict[str, Series]()

        def with_index(node: Expr) -> Expr:
            if isinstance(node, Name) and isinstance(series := names.constants.get(node.name), Series):
                lists[node.name] = series
                return Index(node.name, (Name(POSITION),))
            return node

        indexed = rewrite(expression, with_index)
        if not lists or not all(is_constant(name, names) for name in names_in(expression)):
            return None
        if len(lengths := {len(series) for series in lists.values()}) > 1:
            raise ModelError("model.lengths_differ", names=list(lists))
        resolved, (length,) = self.resolved(indexed), lengths
        if length <= limits.EXACT_ROWS:
            rows = ({**names.constants, POSITION: Fraction(at + 1)} for at in range(length))
            return series_of([evaluate_scalar(resolved, row) for row in rows])
        floats = np.asarray(evaluate(resolved, {**names.constants, POSITION: np.arange(1.0, length + 1)}), np.float64)
        if not np.isfinite(floats).all():
            raise ModelError("model.not_finite", text=spell(expression), position=np.isfinite(floats).argmin() + 1)
        return Series(floats)


def is_constant(name: str, names: Vocabulary) -> bool:
    family = family_of(name)
    is_member = family is not None and isinstance(names.constants.get(family[0]), Series)
    return name in names.constants or (not names.knows(name) and (is_member or name + "²" in names.constants))


def series_of(values: Sequence[Scalar]) -> Series:
    if any(not -LARGEST < value < LARGEST for value in values):
        raise LimitError("model.item_too_large")
    exact = [value for value in values if isinstance(value, Fraction)]
    return Series.of(exact) if len(exact) == len(values) else Series(np.array(values, dtype=np.float64))


def as_number(value: Scalar) -> Number:
    return Number(value if isinstance(value, Fraction) else Fraction(f"{value:.15g}"))
