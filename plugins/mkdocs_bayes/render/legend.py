"""A figure's key, in HTML so that it wraps and follows the reader's language."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from mkdocs_bayes.document import Inline
from mkdocs_bayes.render.markup import element
from mkdocs_bayes.render.wording import Wording

SAMPLE_WIDTH, SAMPLE_HEIGHT = 28, 18
# Each entry is a sample, as shapes of SVG in a box of that size, and its meaning.
Legend = Sequence[tuple[str, Inline]]


def legend_html(entries: Legend, wording: Wording) -> Markup:
    items = [
        element("span", {}, _sample(sample), element("span", {}, text))
        for sample, label in entries
        if (text := wording.inline(label))
    ]
    return element("div", {"class": "bayes-legend"}, *dict.fromkeys(items)) if items else Markup()


def _sample(shapes: str) -> Markup:
    return Markup(f'<svg viewBox="0 0 {SAMPLE_WIDTH} {SAMPLE_HEIGHT}" aria-hidden="true">{shapes}</svg>')
