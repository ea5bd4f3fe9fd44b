"""Lines of formulas and of arithmetic, in pieces that fit a phone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bayes_core.rounding import Real
from mkdocs_bayes.document import Inline, Line, Math, Piece, listed
from mkdocs_bayes.explain.typeset import Typesetter, symbol

_MOST_TERMS = 8
_MOST_FACTORS = 12
_MOST_NAMES = 12
_WIDEST_SUBSCRIPT = 10
_WIDEST_PIECE = 26
_UNSEEN = re.compile(r"\\(?:text|math[a-z]+)|[{}_^ ]|(?<=\\[a-z])[a-z]+")


def _width(tex: str) -> int:
    return len(_UNSEEN.sub("", tex))


def with_ends(items: Sequence[str], most: int, dots: str = r"\ldots") -> list[str]:
    return list(items) if len(items) <= most else [*items[:3], dots, items[-1]]


def in_one_piece(pieces: Sequence[str]) -> Sequence[str]:
    """Where they fit a line together, so that no line breaks among them and one rule underlines them."""
    return ["".join(pieces)] if _width("".join(pieces)) <= _WIDEST_PIECE else pieces


def quotient(above: str, below: str) -> list[str]:
    """A stacked fraction cannot wrap, so a long one is written with a slash."""
    if max(_width(above), _width(below)) <= _WIDEST_PIECE:
        return [rf"\frac{{{above}}}{{{below}}}"]
    return [above, r"\,/\," + below]


def over(operator: str, names: Sequence[str]) -> list[str]:
    """One sign for all the variables where their names are short, else a sign for each."""
    if not names:
        return []
    together = ",".join(map(symbol, names[: _MOST_NAMES + 1]))
    if len(names) == 1 or _width(together) <= _WIDEST_SUBSCRIPT:
        return [f"{operator}_{{{together}}}"]
    if len(names) > _MOST_NAMES:
        return [*over(operator, names[:1]), r"\cdots", *over(operator, names[-1:])]
    return [f"{operator}_{{{symbol(name)}}}" for name in names]


def equation(left: str, *lines: Line) -> list[Line]:
    return [replace(lines[0], left=left), *lines[1:]]


def equal(pieces: Sequence[str | Piece], reason: Inline | None = None) -> Line:
    return Line("", "=", pieces, reason)


def added(terms: Sequence[Sequence[str]], *, maximum: bool = False) -> list[str]:
    """The terms, each in pieces, as a sum or as the arguments of a maximum."""
    shown = terms if len(terms) <= _MOST_TERMS else [*terms[:3], [r"\cdots"], terms[-1]]
    pieces: list[str] = []
    for term in map(in_one_piece, shown):
        if pieces and maximum:
            pieces[-1] += r",\;"
        pieces += ["{}+" + term[0], *term[1:]] if pieces and not maximum else term
    if maximum:
        pieces[0] = r"\max(" + pieces[0]
        pieces[-1] += ")"
    return pieces


def arithmetic(tex: Typesetter, terms: Sequence[Sequence[Real]], value: Real, *, maximum: bool = False) -> list[Line]:
    """A sum of products with its numbers put in, then its value."""
    operands = [number for term in terms for number in term]
    if len(operands) <= 1:
        return [Line("", tex.relation(value), [tex.number(value)])]
    products = [_multiplied(tex, term) for term in terms]
    return [
        Line("", tex.relation(*operands), added(products, maximum=maximum)),
        Line("", tex.relation(*operands, value), [tex.number(value)]),
    ]


def _multiplied(tex: Typesetter, numbers: Sequence[Real]) -> list[str]:
    return [r" \times ".join(with_ends([tex.number(each) for each in numbers], _MOST_FACTORS, r"\cdots"))]


def division(tex: Typesetter, above: Real, below: Real, value: Real) -> list[Line]:
    top, bottom = tex.number(above), tex.number(below)
    shown = rf"{top}\div {bottom}" if r"\frac" in top + bottom else rf"\frac{{{top}}}{{{bottom}}}"
    return [
        Line("", tex.relation(above, below), [shown]),
        Line("", tex.relation(above, below, value), [tex.number(value)]),
    ]


def run_on(lines: Sequence[Line]) -> Line:
    """Several equalities as one line."""
    pieces = list(lines[0].pieces)
    for line in lines[1:]:
        pieces += [f"{{}}{line.relation} {line.pieces[0]}", *line.pieces[1:]]
    return replace(lines[0], pieces=pieces)


def named(names: Iterable[str]) -> Inline:
    """Variables in a sentence, by the symbols that the formulas use."""
    return listed(map(Math, with_ends([symbol(name) for name in names], _MOST_NAMES)))
