"""Arithmetic and distributions as TeX."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from bayes_core.answers.answer import NamedDistribution
from bayes_core.answers.digits import parameter_digits
from bayes_core.distributions import FAMILIES, ParametricFamily
from bayes_core.model.expressions import (
    Binary,
    Call,
    Expr,
    Index,
    Infinity,
    Name,
    Number,
    State,
    Vector,
)
from bayes_core.model.groups import level_of, look_like_positions
from bayes_core.model.model import Distribution, Model
from bayes_core.model.spelling import ATOM, COMPARISON, OR, PRODUCT, SUM, Speller
from bayes_core.numerics.rounding import Real, rounded
from bayes_core.options import Options
from mkdocs_bayes.explain.numerals import UNSIGNED_DECIMAL, Numerals, fraction
from mkdocs_bayes.explain.symbols import symbol, text

_PLACES, _LEAST_CUT = 10**6, 0.001
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "¬": r"\neg ", "and": r"\wedge", "or": r"\vee", "mod": r"\bmod"}
_MOST_MEMBERS = 14
_DECIMAL = re.compile(r"-?[0-9]*\.?[0-9]+")


class FormulaTypesetter(Numerals, Speller):
    """By a block's model and its options for numbers."""

    def __init__(self, model: Model, options: Options) -> None:
        self.model = model
        self.options = options

    def name(self, name: str) -> str:
        """A member that a column picks has its group's own label below it."""
        if not (level := level_of(self.model, name)):
            return symbol(name)
        label, labels = self.state(State(level[1])), self.model.levels[level[0]]
        # Brackets keep a label from being taken for another's position.
        return symbol(level[0], f"[{label}]" if look_like_positions(labels) else label)

    def state(self, state: State) -> str:
        return state.label if re.fullmatch(r"-?[0-9]+([./][0-9]+)?", state.label) else text(state.label)

    def distribution(self, law: Distribution | NamedDistribution) -> str:
        """Shows how each argument is read: N(0, 4²), Gamma(3, rate 5)."""
        arguments = law.arguments if isinstance(law, Distribution) else law.parameters
        digits = {} if isinstance(law, Distribution) else parameter_digits(law)
        shown = ", ".join(self._argument(law.family, name, value, digits.get(name, 0)) for name, value in arguments)
        return rf"\mathrm{{{FAMILIES.get(law.family, ParametricFamily).abbreviation or law.family}}}" + (
            self.bracket(shown) if shown else ""
        )

    def _argument(self, family: str, name: str, value: Real | Expr | tuple[Real, ...], digits: int) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(self.number, value))
        if name == "sd" and isinstance(value, Expr):
            return f"{self._base(value)}^{{2}}"
        tex = self.expression(value) if isinstance(value, Expr) else self.number(value, digits)
        if name == "sd":
            return f"{tex if UNSIGNED_DECIMAL.fullmatch(tex) else self.bracket(tex)}^{{2}}"
        is_square = name == "var" and re.fullmatch(r"(\{\\\w+\}|[\w.]+)(_\{[^{}]*\})?\^\{2\}", tex)
        is_ambiguous = name in ("var", "precision") or FAMILIES.get(family, ParametricFamily).has_choice(name)
        return rf"\text{{{name}}}\ {tex}" if is_ambiguous and not is_square else tex

    def expression(self, node: Expr, least: int = OR) -> str:
        """A condition that stands as a term or a factor is its indicator."""
        tex, binding = self.spelled(node)
        if binding >= least:
            return tex
        is_indicator = binding <= COMPARISON and least in (SUM, PRODUCT) and not isinstance(node, Vector)
        return rf"\mathbf{{1}}[{tex}]" if is_indicator else self.bracket(tex)

    def summands(self, node: Expr) -> list[str]:
        """The expression in pieces that a line may break between."""
        if isinstance(node, Binary) and node.operator in "+-" and not node.written:
            return [*self.summands(node.left), f"{{}}{node.operator} {self.expression(node.right, PRODUCT)}"]
        return [self.expression(node, OR if isinstance(node, Vector) else SUM)]

    def bracket(self, text: str) -> str:
        # Around flat content, stretchy brackets leave wide gaps in Chromium.
        return rf"\left({text}\right)" if r"\frac" in text else f"({text})"

    def sign(self, sign: str) -> str:
        return _SIGNS.get(sign, sign)

    def literal(self, node: Number) -> tuple[str, int]:
        """Always exact, and as the author typed it where that was a decimal."""
        if _DECIMAL.fullmatch(node.written):
            return f"{Decimal(node.written):f}", ATOM
        if node.written.endswith("%"):
            return self.percent(node.value), PRODUCT
        number = rounded(node.value, 15)
        if not (number.exact or node.written) and node.value.denominator > _PLACES and abs(node.value) > _LEAST_CUT:
            # The mean of a column has no fraction worth reading. Its digits are cut off, and not rounded.
            return f"{Decimal(int(node.value * _PLACES)) / _PLACES:.6f}\\ldots", ATOM
        if not number.exact or "/" in node.written:
            return fraction(node.value), PRODUCT
        if number.exponent is None:
            return number.mantissa, ATOM
        return rf"{number.mantissa}\times 10^{{{number.exponent}}}", PRODUCT

    def product(self, left: Expr, right: Expr) -> str:
        first, second = self.expression(left, PRODUCT), self.expression(right, PRODUCT)
        needs_dot = (
            second[0].isdigit()
            or second.startswith((r"\mathbf{1}", r"\frac", r"\text", r"\mathit"))
            or r"\mathit" in first
        )
        return first + (r" \cdot " if needs_dot else r"\,") + second

    def quotient(self, left: Expr, right: Expr) -> str:
        return rf"\frac{{{self.expression(left)}}}{{{self.expression(right)}}}"

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self._base(base)}^{{{self.expression(exponent)}}}"

    def _base(self, node: Expr) -> str:
        tex = self.expression(node, ATOM)
        return self.bracket(tex) if "^" in tex and not isinstance(node, Binary | Vector) else tex

    def in_set(self, subject: str, members: list[str]) -> str:
        shown = members if len(members) <= _MOST_MEMBERS else [*members[:3], r"\ldots", members[-1]]
        return rf"{subject} \in \{{{', '.join(shown)}\}}"

    def leaf(self, node: Expr) -> str:
        match node:
            case Name(name):
                return self.name(name)
            case State():
                return self.state(node)
            case Infinity():
                return self.number(math.inf)
            case Index(name, indices):
                return symbol(name, ",".join(map(self.expression, indices)))
            case Call("sqrt", argument):
                return rf"\sqrt{{{self.expression(argument)}}}"
            case Call("choose", Vector((top, bottom))):
                return rf"\binom{{{self.expression(top)}}}{{{self.expression(bottom)}}}"
            case Call("abs", argument):
                return rf"\lvert {self.expression(argument)}\rvert "
            case Call(function, argument):
                return rf"\operatorname{{{function}}}{self.bracket(self.expression(argument))}"
        raise TypeError(f"cannot typeset {type(node).__name__}")
