"""A table, with a header for each column and row, that scrolls within itself when it is too wide."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from mkdocs_bayes.document import Inline, Table
from mkdocs_bayes.render.lettering import math_spans
from mkdocs_bayes.render.markup import NO_SEARCH, Attributes, element
from mkdocs_bayes.render.wording import Wording

_MATH = re.compile(r"<math([^>]*)>(.*?)</math>", re.DOTALL)
_WORD_OUTSIDE_TAGS = re.compile(r"(?:^|>)[^<]*[^<\s]")


def table_html(table: Table, wording: Wording) -> Markup:
    def row(cells: Sequence[Inline], opening: str = "<tr>") -> str:
        shown = [wording.inline(cell) for cell in cells]
        names = (_header(cell, 'scope="row"') for cell in shown[: table.row_headers])
        return "".join((opening, *names, *(f"<td>{cell}</td>" for cell in shown[table.row_headers :]), "</tr>"))

    head = "".join(
        _header(wording.inline(cell), 'scope="col"' + ' class="bayes-name"' * (column < table.row_headers))
        for column, cell in enumerate(table.header)
    )
    body = "".join(
        row(cells, '<tr class="bayes-stressed">' if number in table.stressed else "<tr>")
        for number, cells in enumerate(table.rows)
    )
    parts = f"<thead><tr>{head}</tr></thead>" * bool(head) + f"<tbody>{body}</tbody>"
    parts += f"<tfoot>{row(table.footer)}</tfoot>" if table.footer else ""
    caption = "" if table.caption is None else element("caption", {}, wording.inline(table.caption))
    attributes: Attributes = {NO_SEARCH: True, "class": "bayes-table", "data-mark": table.mark}
    return element("div", {"class": "bayes-scroll"}, element("table", attributes, caption, Markup(parts)))


@lru_cache(maxsize=1024)
def _header(cell: Markup, attributes: str) -> str:
    """A cell's name leaves out MathML, so a header that is all mathematics is also spelled out."""
    if not cell:
        return "<td></td>"
    html = str(cell)
    if not _WORD_OUTSIDE_TAGS.search(_MATH.sub("", html)):
        html = _MATH.sub(lambda math: f'<math{math[1]} aria-label="{_spelled(math[2])}">{math[2]}</math>', html)
    return f"<th {attributes}>{html}</th>"


def _spelled(content: str) -> Markup:
    text, level = "", 0
    for span in math_spans(content):
        text += ("", "^", "_")[span.level] * (span.level != level and span.text != "′") + span.text
        level = span.level
    return escape(unicodedata.normalize("NFKC", text))
