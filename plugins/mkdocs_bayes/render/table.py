"""A table, with a header for each column and row, that scrolls within itself when it is too wide."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from markupsafe import Markup

from mkdocs_bayes.document import Inline, Joined, Math, Table
from mkdocs_bayes.render.lettering import as_name
from mkdocs_bayes.render.markup import NO_SEARCH, Attributes, element
from mkdocs_bayes.render.math import inline_math, plain_text
from mkdocs_bayes.render.template import Blanks
from mkdocs_bayes.render.wording import Wording

_DIGIT_WIDTH, _POINT_WIDTH = 0.495, 0.245
_DECIMAL = re.compile(r"(?:\\approx\s*)?-?\d+(?:\.(\d+))?")
_NUMERIC = re.compile(r"[\s≈=<>(\[−+-]*[\d∞]")


def table_html(table: Table, blanks: Blanks) -> Markup:
    columns = columns_of(table)
    worded = [number < table.row_headers or is_words(column) for number, column in enumerate(columns)]
    sides = [' class="bayes-words"' * each for each in worded] + [""] * len(table.header)

    def shown(cell: Inline, at: int, number: int) -> str:
        if number < table.row_headers:
            return blanks.shared(_header, cell, 'scope="row"')
        kind = ' class="bayes-summed"' if (at, number) in table.stressed_cells else sides[number]
        return f"<td{kind}>{blanks.inline(cell)}</td>"

    def row(cells: Sequence[Inline], at: int = -1) -> str:
        opening = '<tr class="bayes-stressed">' if at in table.stressed else "<tr>"
        return f"{opening}{''.join([shown(cell, at, number) for number, cell in enumerate(cells)])}</tr>"

    rows = list(zip(*columns, strict=True))
    head = "".join([blanks.shared(_header, cell, f'scope="col"{sides[n]}') for n, cell in enumerate(table.header)])
    body = "".join([row(cells, number) for number, cells in enumerate(rows[: len(table.rows)])])
    parts = f"<thead><tr>{head}</tr></thead>" * bool(head) + f"<tbody>{body}</tbody>"
    parts += f"<tfoot>{row(rows[-1])}</tfoot>" if table.footer else ""
    caption = "" if table.caption is None else element("caption", {}, blanks.inline(table.caption))
    attributes: Attributes = {NO_SEARCH: True, "class": "bayes-table", "data-mark": table.mark}
    kind = "bayes-scroll" + " bayes-pinned" * table.pins_last_column
    return element("div", {"class": kind}, element("table", attributes, caption, Markup(parts)))


def columns_of(table: Table) -> list[Sequence[Inline]]:
    """The cells under the header, with the footer's last."""
    typed = zip_longest(*table.rows, *[table.footer] * bool(table.footer), fillvalue="")
    return list(map(_on_the_point, typed))


def is_words(column: Sequence[Inline]) -> bool:
    """Words are set flush left, and numbers flush right."""
    return not any(map(_is_numeric, column))


def _is_numeric(cell: Inline) -> bool:
    if isinstance(cell, Joined):
        return any(map(_is_numeric, cell.items[:1]))
    text = plain_text(inline_math(cell.tex)) if isinstance(cell, Math) else cell
    return isinstance(text, str) and bool(_NUMERIC.match(text))


def _on_the_point(column: Sequence[Inline]) -> Sequence[Inline]:
    """Pads a column of decimals on the right, so that their points line up."""
    decimals = {cell: _width_of_decimals(cell.tex) for cell in column if isinstance(cell, Math)}
    if len(widths := set(decimals.values())) < 2 or math.inf in widths:
        return column
    widest = max(decimals.values())
    return [
        Math(rf"{cell.tex}\hspace{{{widest - decimals[cell]:.2f}em}}")
        if isinstance(cell, Math) and decimals[cell] < widest
        else cell
        for cell in column
    ]


def _width_of_decimals(tex: str) -> float:
    """Infinite for what is no decimal."""
    if not (number := _DECIMAL.fullmatch(tex)):
        return math.inf
    return _POINT_WIDTH + _DIGIT_WIDTH * len(number[1]) if number[1] else 0


@lru_cache(maxsize=1024)
def _header(wording: Wording, cell: Inline, attributes: str) -> str:
    html = wording.inline(cell)
    return f"<th {attributes}>{as_name(html)}</th>" if html else "<td></td>"
