"""A figure's key, in HTML so that it wraps and follows the reader's language."""

from __future__ import annotations

from collections.abc import Iterable

from markupsafe import Markup

from mkdocs_bayes.document import Inline
from mkdocs_bayes.render.markup import element
from mkdocs_bayes.render.wording import Wording


def legend_html(entries: Iterable[tuple[str, Inline]], wording: Wording) -> Markup:
    """Each entry is a sample, as SVG in a box of 28 by 18, and its meaning."""
    items = [
        element("span", {}, _sample(sample), element("span", {}, text))
        for sample, label in entries
        if (text := wording.inline(label))
    ]
    return element("div", {"class": "bayes-legend"}, *dict.fromkeys(items)) if items else Markup()


def _sample(shapes: str) -> Markup:
    return Markup(f'<svg viewBox="0 0 28 18" aria-hidden="true">{shapes}</svg>')
