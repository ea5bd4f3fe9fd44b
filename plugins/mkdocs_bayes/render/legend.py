"""A figure's key, in HTML so that it wraps and follows the reader's language."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from mkdocs_bayes.document import Inline
from mkdocs_bayes.render.markup import as_markup, element
from mkdocs_bayes.render.wording import Wording

SAMPLE_WIDTH, SAMPLE_HEIGHT = 28, 18
# Each entry is a sample, as shapes of SVG in a box of that size, and its meaning.
Legend = Sequence[tuple[str, Inline]]


def legend_html(entries: Legend, wording: Wording) -> Markup:
    items = dict.fromkeys(_entry(sample, text) for sample, label in entries if (text := wording.inline(label)))
    return element("div", {"class": "bayes-legend"}, as_markup("".join(items))) if items else Markup()


def _entry(shapes: str, text: Markup) -> str:
    sample = f'<svg viewBox="0 0 {SAMPLE_WIDTH} {SAMPLE_HEIGHT}" aria-hidden="true">{shapes}</svg>'
    return f"<span>{sample}<span>{text}</span></span>"
