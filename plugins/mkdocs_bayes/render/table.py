"""A table, with a header for each column and row, that scrolls within itself when it is too wide."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from markupsafe import Markup, escape

from mkdocs_bayes.document import Inline, Math, Table
from mkdocs_bayes.render.lettering import math_spans
from mkdocs_bayes.render.markup import NO_SEARCH, Attributes, element
from mkdocs_bayes.render.math import plain_text
from mkdocs_bayes.render.wording import Wording

_DIGIT_WIDTH, _POINT_WIDTH = 0.495, 0.245
_DECIMAL = re.compile(r"(?:\\approx\s*)?-?\d+(?:\.(\d+))?")
_NUMERIC = re.compile(r"[\s≈=<>(\[−+-]*[\d∞]")
_MATH = re.compile(r"<math([^>]*)>(.*?)</math>", re.DOTALL)


def table_html(table: Table, wording: Wording) -> Markup:
    typed = zip_longest(*table.rows, *[table.footer] * bool(table.footer), fillvalue="")
    columns = [[wording.inline(cell) for cell in _on_the_point(column)] for column in typed]
    worded = [number < table.row_headers or _is_words(column) for number, column in enumerate(columns)]
    sides = [' class="bayes-words"' * each for each in worded] + [""] * len(table.header)
    rows = list(zip(*columns, strict=True))

    def row(cells: Sequence[Markup], opening: str = "<tr>") -> str:
        shown = (
            _header(cell, 'scope="row"') if number < table.row_headers else f"<td{sides[number]}>{cell}</td>"
            for number, cell in enumerate(cells)
        )
        return f"{opening}{''.join(shown)}</tr>"

    head = "".join(_header(wording.inline(cell), f'scope="col"{sides[n]}') for n, cell in enumerate(table.header))
    body = "".join(
        row(cells, '<tr class="bayes-stressed">' if number in table.stressed else "<tr>")
        for number, cells in enumerate(rows[: len(table.rows)])
    )
    parts = f"<thead><tr>{head}</tr></thead>" * bool(head) + f"<tbody>{body}</tbody>"
    parts += f"<tfoot>{row(rows[-1])}</tfoot>" if table.footer else ""
    caption = "" if table.caption is None else element("caption", {}, wording.inline(table.caption))
    attributes: Attributes = {NO_SEARCH: True, "class": "bayes-table", "data-mark": table.mark}
    return element("div", {"class": "bayes-scroll"}, element("table", attributes, caption, Markup(parts)))


def _is_words(column: Sequence[Markup]) -> bool:
    """Words are set flush left, and numbers flush right."""
    return not any(_NUMERIC.match(plain_text(cell)) for cell in column)


def _on_the_point(column: Sequence[Inline]) -> Sequence[Inline]:
    """Pads a column of decimals on the right, so that their points line up."""
    decimals = {
        cell: _POINT_WIDTH * bool(number[1]) + _DIGIT_WIDTH * len(number[1] or "")
        for cell in column
        if isinstance(cell, Math) and (number := _DECIMAL.fullmatch(cell.tex))
    }
    if len(set(decimals.values())) < 2 or any(isinstance(cell, Math) and cell not in decimals for cell in column):
        return column
    widest = max(decimals.values())
    return [
        Math(rf"{cell.tex}\hspace{{{widest - decimals[cell]:.2f}em}}")
        if isinstance(cell, Math) and decimals[cell] < widest
        else cell
        for cell in column
    ]


@lru_cache(maxsize=1024)
def _header(cell: Markup, attributes: str) -> str:
    """A cell's name leaves out MathML, so a header that is all mathematics is also spelled out."""
    if not cell:
        return "<td></td>"
    html = str(cell)
    if not any(map(str.isalnum, plain_text(_MATH.sub("", html)))):
        html = _MATH.sub(lambda math: f'<math{math[1]} aria-label="{_spelled(math[2])}">{math[2]}</math>', html)
    return f"<th {attributes}>{html}</th>"


def _spelled(content: str) -> Markup:
    text, level = "", 0
    for span in math_spans(content):
        text += ("", "^", "_")[span.level] * (span.level != level and span.text != "′") + span.text
        level = span.level
    return escape(unicodedata.normalize("NFKC", text))
