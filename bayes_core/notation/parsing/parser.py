"""Parses one statement, or one list of expressions."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

from lark import Lark, Token, Transformer, Tree, UnexpectedCharacters, UnexpectedToken

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError
from bayes_core.messages import Message
from bayes_core.model.evaluation import FUNCTIONS
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Comparison,
    Expr,
    Infinity,
    Logic,
    Name,
    Negate,
    Not,
    Number,
    Vector,
)
from bayes_core.model.model import Plate
from bayes_core.model.names import canonical
from bayes_core.model.unroll import indexed
from bayes_core.notation.parsing.factor_products import in_shallow_form
from bayes_core.notation.parsing.lines import masked
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.syntax import INTERVAL_SHAPES, Apply, Syntax

_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_COMPARISONS = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "="}
_OPERANDS = ("NAME", "NUMBER", "STRING", "OPEN")
_SHORT = 200
_BRACKETED_SEPARATION = re.compile(r"\(([^()⊥]*+⊥[^()]*+)\)")
_NOT_ARROWS = re.compile(r"[=~∝≈]|propto|^(?!adjust)[^(<]*\(")


def read_number(written: str) -> Number:
    digits = written.rstrip(" %")
    exponent = digits.lower().partition("e")[2]
    if len(digits) > limits.NUMBER_DIGITS or abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        raise LimitError("notation.long_number", limit=f"{limits.NUMBER_DIGITS:,}")
    value = Fraction(int(digits)) if digits.isdigit() else Fraction(Decimal(digits))
    return Number(value / 100, digits + "%") if written.endswith("%") else Number(value, written)


def require_shallow(expression: Expr) -> None:
    """Everything after this may recurse on an expression."""
    level, depth, size = [expression], 0, 0
    while level:
        depth, size = depth + 1, size + len(level)
        if depth > limits.NESTING:
            raise LimitError("notation.deep_expression", limit=limits.NESTING)
        if size > limits.BLOCK_CHARACTERS // 4:
            raise LimitError("notation.large_expression", limit=f"{limits.BLOCK_CHARACTERS // 4:,}")
        level = [child for node in level for child in node.children()]


def _is_whole(node: Expr) -> bool:
    return isinstance(node, Number) and node.written.lstrip("-").isdigit()


def _negated_first(first: Expr, build: Any) -> Expr:
    """`¬` binds tightly in arithmetic, but `not Grade = A` denies the whole comparison."""
    return Not(build(first.operand)) if isinstance(first, Not) else cast(Expr, build(first))


class _Build(Transformer[Token, Any]):
    def number(self, items: list[Token]) -> Expr:
        return read_number(str(items[0]))

    def infinity(self, _: list[Any]) -> Expr:
        return Infinity()

    def nothing(self, _: list[Any]) -> Expr:
        return Syntax("{}")

    def star(self, _: list[Any]) -> Expr:
        return Syntax("*")

    def name(self, items: list[Token]) -> Expr:
        written = str(items[0])
        return Name(written[1:-1], written[1:-1]) if written[0] == '"' else Name(canonical(written), written)

    def apply(self, items: list[Any]) -> Expr:
        name, opening, arguments, given, closing = items
        function = "log" if name.written == "ln" else name.written
        if function in FUNCTIONS and opening + closing == "()":
            if len(arguments or ()) != 1 or given:
                raise NotationError("notation.one_argument", function=name.written)
            return Call(function, arguments[0])
        if opening + closing == "()" or (opening + closing == "[]" and given):
            return Apply(name.written, arguments or (), given or ())
        is_subscript = opening + closing == "{}" and not given and name.name.endswith("_")
        if arguments and (is_subscript or opening + closing == "[]"):
            base = name.name.removesuffix("_") if is_subscript else name.name
            match arguments:
                case (Syntax(":" | "..", (low, high)),):
                    return MemberRange(base, low, high)
            return indexed(base, arguments)
        raise NotationError("notation.brackets", name=name.written, opening=opening, closing=closing)

    def group(self, items: list[Any]) -> Expr:
        shape = items[0] + items[2]
        inside: tuple[Expr, ...] = items[1] or ()
        if shape == "()" and len(inside) == 1:
            if isinstance(name := inside[0], Name):
                return Name(name.name, name.written, is_bracketed=True)
            # Kept apart from a bare ¬, which would reach over a comparison.
            return Logic("and", inside) if isinstance(inside[0], Not) else inside[0]
        if shape not in ("()", "[]", "{}") and not (shape in INTERVAL_SHAPES and len(inside) == 2):
            raise NotationError("notation.mismatched", opening=shape[0], closing=shape[1])
        return Syntax(shape, inside)

    def binary(self, items: list[Any]) -> Expr:
        left, sign, right = items
        if sign == "/" and _is_whole(left) and _is_whole(right) and right.value > 0:
            return Number(left.value / right.value, f"{left.written}/{right.written}")
        return Binary("^" if sign == "**" else sign.value, left, right)

    def remainder(self, items: list[Expr]) -> Expr:
        return Call("mod", Vector(tuple(items)))

    def factorial(self, items: list[Expr]) -> Expr:
        return Call("factorial", items[0])

    def colon(self, items: list[Expr]) -> Expr:
        return Syntax(":", tuple(items))

    def ellipsis(self, _: list[Any]) -> Expr:
        return Syntax("...")

    def superscript(self, items: list[Any]) -> Expr:
        return Binary("^", items[0], read_number(items[1].translate(_SUPERSCRIPTS)))

    def signed(self, items: list[Any]) -> Expr:
        sign, operand = items
        if sign == "+":
            return cast(Expr, operand)
        if isinstance(operand, Number) and not operand.written.startswith("-"):
            return Number(-operand.value, "-" + operand.written)
        return Negate(operand)

    def negation(self, items: list[Expr]) -> Expr:
        return Not(items[0])

    def compare(self, items: list[Any]) -> Expr:
        signs = tuple(cast(Comparison, _COMPARISONS.get(sign, str(sign))) for sign in items[1::2])
        return _negated_first(items[0], lambda first: Compare((first, *items[2::2]), signs))

    def among(self, items: list[Expr]) -> Expr:
        return _negated_first(items[0], lambda first: Syntax("in", (first, items[1])))

    def not_among(self, items: list[Expr]) -> Expr:
        return Not(self.among(items))

    def just_one(self, items: list[Expr]) -> Expr:
        first, second = items
        return Logic("or", (Logic("and", (first, Not(second))), Logic("and", (Not(first), second))))

    def either(self, items: list[Expr]) -> Expr:
        return Logic("or", (*_operands(items[0], "or"), items[1]))

    def both(self, items: list[Expr]) -> Expr:
        return Logic("and", (*_operands(items[0], "and"), items[1]))

    def span(self, items: list[Expr]) -> Expr:
        return Syntax("..", tuple(items))

    def link(self, items: list[Any]) -> Expr:
        if items[1] in ("<->", "↔"):
            raise NotationError("notation.no_direction", arrow=items[1])
        return Syntax("->", (items[0], items[2]) if items[1] in ("->", "→") else (items[2], items[0]))

    def sums(self, items: list[Expr]) -> tuple[Expr, ...]:
        items = list(map(in_shallow_form, items))
        for item in items:
            require_shallow(item)
        return tuple(items)

    exprs = rivals = sums

    def bar(self, items: list[tuple[Expr, ...]]) -> tuple[Expr, ...]:
        return items[0] if items else ()

    def loop(self, items: list[Any]) -> Plate:
        return Plate(canonical(items[0]), *self.sums(items[1:]))

    def loops(self, items: list[Any]) -> tuple[Any, ...]:
        return tuple(items)

    check = loops


def _operands(node: Expr, operator: str) -> tuple[Expr, ...]:
    operands = node.operands if isinstance(node, Logic) and node.operator == operator else (node,)
    if len(operands) >= limits.UNROLLED_VARIABLES:
        raise LimitError("notation.many_conditions", operator=operator, limit=f"{limits.UNROLLED_VARIABLES:,}")
    return operands


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start="statement", transformer=_Build())


def parse_statement(text: str) -> Tree[Any]:
    """The tree may be shared: the same short lines come up in block after block."""
    return _remembered(text) if len(text) <= _SHORT else _parsed(text)


def _parsed(text: str) -> Tree[Any]:
    text = _replace_signs(text, "_||_", " ⊥ ")
    if bracketed := _BRACKETED_SEPARATION.match(text):
        text = bracketed[1] + text[bracketed.end() :]
    if _NOT_ARROWS.search(masked(text)):
        text = _replace_signs(text, "<-", "< -")
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        raise _unreadable(text, error.pos_in_stream or 0, error.char) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise NotationError("notation.stops_short") from None
        raise _unreadable(text, error.token.start_pos or 0, error.token) from None


_remembered = lru_cache(maxsize=1024)(_parsed)


def parse_list(text: str) -> tuple[Expr, ...]:
    tree = parse_statement(f"x = {text}")
    if tree.children[3]:
        raise NotationError("notation.misplaced_for")
    return cast(tuple[Expr, ...], tree.children[2])


def _replace_signs(text: str, sign: str, replacement: str) -> str:
    parts = text.split('"')
    parts[::2] = [part.replace(sign, replacement) for part in parts[::2]]
    return '"'.join(parts)


def _unreadable(text: str, position: int, found: str) -> NotationError:
    before = re.search(r"[^\s,(|=]*\s*$", text[max(0, position - 30) : position])
    previous = before[0].strip() if before else ""
    hint = None
    if getattr(found, "type", None) in _OPERANDS and previous:
        hint = Message("notation.hint_separator")
    elif found in ("~", "!"):
        hint = Message("notation.hint_negation")
    elif found in ('"', "'"):
        hint = Message("notation.hint_quotes")
    elif found == "\\":
        hint = Message("notation.hint_tex")
    elif found == ":":
        hint = Message("notation.hint_colon")
    elif found == "&":
        hint = Message("notation.hint_ampersand")
    elif found == "?":
        hint = Message("notation.hint_question_mark")
    elif found in ("+", "-", ",", ")", "}") and previous[-1:] in ("+", "-"):
        hint = Message("notation.hint_signs")
    elif found in ("...", "…"):
        hint = Message("notation.hint_ellipsis")
    elif found == ";":
        hint = Message("notation.hint_semicolon")
    shown = str(found) if found.isprintable() else Message("notation.character", code=f"U+{ord(found[0]):04X}")
    key = "notation.unreadable_after" if previous else "notation.unreadable"
    return NotationError(key, text=shown, previous=previous, hint=hint)
