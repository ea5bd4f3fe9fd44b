"""Displayed mathematics: lines that align at their relations where there is room, and wrap where there is not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from mkdocs_bayes.document import Formula, Line, Math, Piece
from mkdocs_bayes.render.markup import as_markup, element, opening
from mkdocs_bayes.render.math import PHONE_WIDTH, length, math_elements, mathml, wrapped
from mkdocs_bayes.render.template import Blanks

_ENDS_OPEN = re.compile(r"(?<!\\)[,(\[](?:\s|\\[,; ])*$")
_LIMITS = re.compile(r"\\(?:sum|max)_")
_STRUT = '<mspace depth="1.3em"></mspace>'


class SetLine(NamedTuple):
    """Two sides as HTML, with their widths in characters. `aside` stands at the end of the line."""

    left: str
    right: str
    left_width: int
    right_width: int
    aside: str = ""

    @classmethod
    def of(cls, left: Sequence[str], right: Sequence[str], aside: str = "") -> SetLine:
        """From runs of MathML."""
        return cls(math_elements(left), math_elements(right), sum(map(length, left)), sum(map(length, right)), aside)


def formula_html(formula: Formula, blanks: Blanks) -> Markup:
    lines = [_set_line(line, blanks) for line in formula.lines]
    return blanks.with_states(aligned_html(lines, formula_tex(formula), "bayes-formula"))


def aligned_html(lines: Sequence[SetLine], tex: str, kind: str) -> Markup:
    """Made of spans, so that it may stand in a paragraph."""
    left = max([line.left_width for line in lines], default=0)
    right = max([line.right_width for line in lines], default=0)
    if left > PHONE_WIDTH and right > PHONE_WIDTH // 2:
        kind += " bayes-flowing"
    elif left + right > PHONE_WIDTH or any(line.aside for line in lines):
        kind += " bayes-long"
    rows = "".join([f"<span><span>{line.left}</span><span>{line.right}{line.aside}</span></span>" for line in lines])
    return as_markup(f"{opening('span', ('class', kind), ('data-tex', tex))}{rows}</span>")


def aside(*content: str) -> Markup:
    return element("span", {"class": "bayes-why"}, *content)


def _set_line(line: Line, blanks: Blanks) -> SetLine:
    sides = _sides(line.left, line.relation, *line.pieces)
    return sides if line.reason is None else SetLine(*sides[:-1], aside("∵ ", blanks.inline(line.reason)))


@lru_cache(maxsize=2048)
def _sides(left: str, relation: str, *pieces: str | Piece) -> SetLine:
    return SetLine.of(wrapped(mathml(left, True)) if left else (), _right_side(relation, *pieces))


def _right_side(relation: str, *pieces: str | Piece) -> tuple[str, ...]:
    runs: list[str] = []
    follows_term = False
    # Each underlined piece is made as deep as a sum's limits, so that the line under them is level.
    is_deep = any(isinstance(each, Piece) and each.underlined and _LIMITS.search(each.tex) for each in pieces)
    for piece in pieces:
        tex = piece if isinstance(piece, str) else piece.tex
        # The empty group keeps a leading plus or minus an operator.
        content = mathml("{}" + tex if follows_term and not tex[:1].isalnum() else tex, True)
        follows_term = not _ENDS_OPEN.search(tex)
        parts = wrapped(content)
        if isinstance(piece, Piece) and (piece.underlined or piece.mark):
            attributes = {"class": "bayes-underlined" * piece.underlined, "data-mark": piece.mark}
            strut = _STRUT * (is_deep and piece.underlined)
            parts = tuple(element("mrow", attributes, Markup(part + strut)) for part in parts)
        runs.extend(parts)
    if relation:
        runs[:1] = ["".join([_relation(relation), *runs[:1]])]
    return tuple(runs)


@lru_cache(maxsize=32)
def _relation(tex: str) -> str:
    return mathml(f"{{}}{tex}{{}}", True).replace("<mrow></mrow>", "")


def formula_tex(formula: Formula) -> str:
    """The formula as a reader would type it. Reasons in words are left out."""
    if len(formula.lines) == 1:
        return _line_tex(formula.lines[0], "")
    return r"\begin{aligned} " + r" \\ ".join(_line_tex(line, "&") for line in formula.lines) + r" \end{aligned}"


def _line_tex(line: Line, tab: str) -> str:
    pieces = [
        piece if isinstance(piece, str) else rf"\underline{{{piece.tex}}}" if piece.underlined else piece.tex
        for piece in line.pieces
    ]
    reason = rf"\quad \because {line.reason.tex}" if isinstance(line.reason, Math) else ""
    return " ".join(filter(None, (line.left, tab + line.relation, *pieces, reason)))
