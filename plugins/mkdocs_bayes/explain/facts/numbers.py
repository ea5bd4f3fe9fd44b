"""Writes a problem's numbers as its author does: all as fractions, or else as decimals."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction

from bayes_core.model.expressions import Binary, Expr, Number, walk
from bayes_core.model.spelling import ATOM, PRODUCT
from bayes_core.numerics.rounding import rounded
from bayes_core.structs import replace
from mkdocs_bayes.explain.equations import Side, decimal, numeral, on_one_line, substituted
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context

# Enough for the product of two typed decimals to be exact, as a rule.
_DIGITS = 6
_DECIMAL = re.compile(r"\.\d|%|\de-")
_LONGEST_RUN_ON = 20


class NumberWriter(Typesetter):
    def __init__(self, context: Context, typed: Iterable[Fraction] = ()) -> None:
        options, self._usual = context.options, context.tex
        if options.numbers == "auto":
            sides = (each.right for each in context.model.facts.equations) if context.model.facts else ()
            numbers = (*typed, *(each.value for each in sides if isinstance(each, Number)))
            recurs = any(not rounded(each, 15).exact for each in numbers)
            has_only_fractions = options.style.has_fractions and not options.style.has_decimals
            options = replace(options, numbers="fractions") if recurs or has_only_fractions else options
        super().__init__(context.model, replace(options, digits=max(options.digits, _DIGITS)))

    def literal(self, node: Number) -> tuple[str, int]:
        written = self.number(node.value)
        return written, PRODUCT if "times" in written else ATOM

    def product(self, left: Expr, right: Expr) -> str:
        first, second = self.expression(left, PRODUCT), self.expression(right, PRODUCT)
        return first + (r" \times " if isinstance(right, Number | Binary) else r"\,") + second

    def quotient(self, left: Expr, right: Expr) -> str:
        """A fraction of fractions is too small to read."""
        above, below = self.expression(left), self.expression(right)
        if r"\frac" in above + below:
            return rf"{self.expression(left, PRODUCT)} \div {self.expression(right, ATOM)}"
        return rf"\frac{{{above}}}{{{below}}}"

    def side(self, node: Expr) -> Side:
        return substituted(self, self.summands(node), *(each.value for each in walk(node) if isinstance(each, Number)))

    def worked(self, node: Expr, value: Fraction) -> list[Side]:
        """The arithmetic and its result, on one line if that is short."""
        return self.ending(self.side(node), value)

    def ending(self, side: Side, value: Fraction) -> list[Side]:
        is_short = len(re.sub(r"\\frac\{\d+\}|\\[a-z]+|[{} ]", "", side.tex)) <= _LONGEST_RUN_ON
        result = numeral(self, value)
        if not result.is_exact or (_DECIMAL.search(side.tex) and not self.decimal(value)[1]):
            result = decimal(self._usual, value)
        return on_one_line(side, result) if is_short else [side, result]
