"""Sets the quantities of a closed form: in symbols, with the numbers put in, or worked out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bayes_core.answers.answer import NamedDistribution
from bayes_core.model.expressions import Expr, Name, Number
from bayes_core.model.spelling import ATOM, OR, POWER, PRODUCT, SUM, Speller
from bayes_core.numerics.rounding import Real
from bayes_core.records.conjugate import FamilyMember, SymbolicValue
from mkdocs_bayes.explain.equations import Side, equal, on_one_line, result_of
from mkdocs_bayes.explain.numerals import UNSIGNED_DECIMAL, fraction
from mkdocs_bayes.explain.typeset import Typesetter

MOST_LISTED = 8


class SubstitutingTypesetter(Typesetter):
    """Writes each name in `values` as its number. `is_exact` stays true until one has had to be rounded."""

    def __init__(self, tex: Typesetter, values: Mapping[str, Any] | None = None) -> None:
        super().__init__(tex.model, tex.options)
        self.values = values or {}
        self.is_exact = True
        self._is_flat = False
        self._symbols: dict[str, str] = {}

    def __call__(self, quantity: SymbolicValue, least: int = OR) -> str:
        return self.expression(quantity.expression, least)

    def flat(self, quantity: SymbolicValue, least: int = OR) -> str:
        """For an exponent or a root, where a built-up fraction would be too small to read."""
        self._is_flat = True
        tex = self(quantity, least)
        self._is_flat = False
        return tex

    def raised(self, base: str, exponent: SymbolicValue) -> str:
        """`base` is an atom, or in brackets. A power 0 is left out."""
        if exponent.form in (0, 1):
            return base if exponent.form else ""
        if "^" in base and not base.endswith(")"):
            base = self.bracket(base)
        return f"{base}^{{{self.flat(exponent)}}}"

    def law(self, member: FamilyMember) -> list[str]:
        arguments = tuple((name, self._shown(each)) for name, each in member.parameters.items())
        return [self.distribution(NamedDistribution(member.family, arguments))]

    def _shown(self, quantity: SymbolicValue) -> Any:
        return quantity.expression

    def number(self, value: Real | int, digits: int = 0) -> str:
        tex, is_exact = self.written(value, digits)
        self.is_exact &= is_exact
        return tex

    def spelled(self, node: Expr) -> tuple[str, int]:
        if isinstance(node, Name):
            if node.name in self.values and isinstance(value := self.values[node.name], Real):
                return self._numeral(value)
            if node.name not in self._symbols:
                self._symbols[node.name] = self.name(node.name)
            return self._symbols[node.name], ATOM
        if isinstance(node, Number) and "." not in node.written:
            above, below = node.value.as_integer_ratio()
            if below == 1 and 0 <= above < 1000:
                return str(above), ATOM
            if self._is_flat and ("/" in node.written or not node.written) and 1 < below < 1000:
                return str(node.value), SUM if above < 0 else PRODUCT
            if not node.written and (above, below) == (1, 2):
                return fraction(node.value), PRODUCT
        return super().spelled(node)

    def _numeral(self, value: Real) -> tuple[str, int]:
        tex = self.number(value)
        if self._is_flat and r"\frac" in tex:
            return str(value), SUM
        return tex, ATOM if UNSIGNED_DECIMAL.fullmatch(tex) else SUM if value < 0 else PRODUCT

    def quotient(self, left: Expr, right: Expr) -> str:
        """A fraction within a fraction is written with a slash."""
        if self._is_flat:
            return Speller.quotient(self, left, right)
        self._is_flat = True
        tex = super().quotient(left, right)
        self._is_flat = False
        return tex


class ValueTypesetter(SubstitutingTypesetter):
    """Writes a quantity as what it comes to."""

    def __call__(self, quantity: SymbolicValue, least: int = OR) -> str:
        if isinstance(quantity.value, Real):
            tex, binding = self._numeral(quantity.value)
            return self.bracket(tex) if binding < least else tex
        if isinstance(quantity.value, np.ndarray):
            return super().__call__(quantity, least)
        return self.expression(quantity.outcome, least)

    def _shown(self, quantity: SymbolicValue) -> Any:
        return quantity.outcome

    def law(self, member: FamilyMember) -> list[str]:
        if not any(isinstance(each.value, np.ndarray) for each in member.parameters.values()):
            return super().law(member)
        parts = (part for each in member.parameters.values() for part in self.items(np.atleast_1d(each.value)))
        return [rf"\mathrm{{{member.family}}}({', '.join(parts)})"]

    def items(self, values: Any) -> list[str]:
        """A long list keeps its ends."""
        if len(values) > MOST_LISTED:
            return [*self.items(values[:3]), r"\ldots", *self.items(values[-1:])]
        return [self(SymbolicValue(Fraction(0), _as_written(value))) for value in values]


def _as_written(value: Any) -> Any:
    return Fraction(str(value)) if isinstance(value, np.floating) else value


def times(*factors: str) -> list[str]:
    """A product in pieces. Factors that are empty are 1."""
    kept = [factor for factor in factors if factor] or ["1"]
    return [kept[0], *(rf"{{}}\cdot {factor}" for factor in kept[1:])]


def commas(items: Iterable[str]) -> list[str]:
    *most, last = items
    return [*(rf"{item},\ " for item in most), last]


def over(top: str, bottom: str) -> str:
    return rf"\frac{{{top or 1}}}{{{bottom}}}" if bottom else top


def exp_minus(tex: str) -> str:
    return rf"\exp\left(-{tex}\right)"


def factorial(printer: SubstitutingTypesetter, quantity: SymbolicValue) -> str:
    return printer(quantity, POWER) + "!"


def evaluated(
    filled: Sequence[str], printer: SubstitutingTypesetter, value: Any, *, is_answer: bool = True
) -> list[Side]:
    """A formula with the numbers that `printer` put in, and on the same line what it comes to."""
    is_exact = printer.is_exact
    sides = [equal(filled, is_exact=is_exact)] if filled else []
    if isinstance(value, Expr):
        sides.append(equal(printer.summands(value), is_exact=is_exact))
    elif isinstance(value, Real):
        sides += result_of(printer, value) if is_exact and (is_answer or r"\frac" in printer.written(value)[0]) else []
        decimal, is_unrounded = printer.decimal(value)
        sides.append(equal(decimal, is_exact=is_exact and is_unrounded))
    return on_one_line(*sides)
