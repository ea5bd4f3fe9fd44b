"""A document as HTML, complete without a script."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup, escape

from mkdocs_bayes import document as d
from mkdocs_bayes.figures import Bars, Diagram, Intervals, Plot, TreeDiagram
from mkdocs_bayes.render.charts import bars_html, intervals_html
from mkdocs_bayes.render.diagram import diagram_html, edge_mark
from mkdocs_bayes.render.formula import formula_html
from mkdocs_bayes.render.frames import controls_html, frames_html, initial_frame, steadied
from mkdocs_bayes.render.markup import NO_SEARCH, concatenated, element, opening
from mkdocs_bayes.render.plot import plot_html
from mkdocs_bayes.render.table import table_html
from mkdocs_bayes.render.template import Blanks, Template
from mkdocs_bayes.render.tree_diagram import tree_html
from mkdocs_bayes.render.wording import Wording, step_labels


def document_template(document: d.Document, prefix: str) -> Template:
    """Its ids start with `prefix`; a step's is `prefix-section-step`."""
    blanks, controls = Blanks(), document.controls
    start = f'<div class="bayes"{blanks.leave(_language)}>{_line("p", "bayes-title", document.title, blanks)}'
    if document.frames:
        frames = [_frame_template(frame, prefix) for frame in steadied(document.frames)]
        return blanks.template([start, blanks.leave(_varied, controls, frames, prefix), "</div>"])
    return blanks.template([start, *_Writer(prefix, blanks).sections(document.sections), "</div>"])


def _frame_template(sections: Iterable[d.Section], prefix: str) -> Template:
    blanks = Blanks()
    return blanks.template(_Writer(prefix, blanks).sections(sections))


def _language(wording: Wording) -> str:
    return f' lang="{escape(wording.catalogues[0].language)}"' if len(wording.catalogues) == 1 else ""


def _varied(wording: Wording, controls: Sequence[d.Control], templates: Sequence[Template], prefix: str) -> Markup:
    frames = [Markup(template.filled(wording)) for template in templates]
    shown = element("div", {"class": "bayes-frame"}, frames[initial_frame(controls)])
    return concatenated((controls_html(controls, prefix, wording), shown, frames_html(frames, prefix)))


def _line(tag: str, kind: str, text: d.Inline | None, words: Blanks | Wording) -> Markup:
    return Markup() if text is None else element(tag, {"class": kind}, words.inline(text))


class _Writer:
    """Writes a block's sections once, and numbers what is in them.

    It gives pieces of HTML, since each level of nested elements would copy all that it holds.
    """

    def __init__(self, prefix: str, blanks: Blanks) -> None:
        self._blanks, self._prefix = blanks, prefix
        self._section = self._step = self._figure = 0
        self._labels: Iterator[str] | None = None
        self._folds: Counter[str] = Counter()

    def sections(self, sections: Iterable[d.Section]) -> list[str]:
        return [piece for section in sections for piece in self._section_html(section)]

    def _blocks(self, blocks: Sequence[d.Block]) -> list[str]:
        outer = self._labels
        if d.Step in map(type, blocks):
            self._labels = step_labels(outermost=outer is None)
        html: list[str] = []
        for block in blocks:
            html += self._block(block)
        self._labels = outer
        return html

    def _section_html(self, section: d.Section) -> list[str]:
        self._section += section.heading is not None
        if section.heading is not None:
            self._step = 0
        heading = _line("p", "bayes-question", section.heading, self._blanks)
        body = self._blocks(section.body)
        if section.stepping_graph:
            body.insert(0, element("div", {"hidden": True}, self._figure_html(section.stepping_graph)))
        return ['<div class="bayes-section">', heading, *body, "</div>"] if heading or any(body) else []

    def _block(self, block: d.Block) -> list[str]:
        match block:
            case d.Paragraph():
                return [self._blanks.shared(Wording.paragraph, block.text)]
            case d.Formula():
                return [formula_html(block, self._blanks)]
            case d.Step():
                return self._step_html(block)
            case d.Table():
                return [table_html(block, self._blanks)]
            case d.Figure():
                return [self._figure_html(block)]
            case d.Row(items):
                cells = [piece for item in items for piece in ("<div>", *self._block(item), "</div>")]
                return ['<div class="bayes-row">', *cells, "</div>"]
            case d.Details(summary, body, kind, is_open):
                classes, name = f"bayes-fold bayes-{kind}", self._fold_name(summary)
                start = opening("details", ("class", classes), ("open", is_open), ("data-fold", name))
                return [start, element("summary", {}, self._blanks.inline(summary)), *self._blocks(body), "</details>"]
            case d.Notice(kind, body):
                return [f'<div class="bayes-notice bayes-{kind}">', *self._blocks(body), "</div>"]
            case d.Source(text):
                return [_source(text)]

    def _fold_name(self, summary: d.Inline) -> str:
        """The same in every frame, though frames differ in which folds they have."""
        name = f"{self._section}-{summary.key if isinstance(summary, d.Phrase) else ''}"
        self._folds[name] += 1
        return f"{name}-{self._folds[name]}"

    def _step_html(self, step: d.Step) -> list[str]:
        self._step += 1
        anchor = f"{self._prefix}-{self._section}-{self._step}"
        marks = [*step.focus, *(edge_mark(*arrow) for arrow in step.path)]
        focus = json.dumps(marks, ensure_ascii=False, separators=(",", ":")) if marks else None
        link = f'<a href="#{anchor}">{next(self._labels) if self._labels else self._step}</a>'
        title = f'<p class="bayes-step-title">{link} {self._blanks.inline(step.title)}</p>'
        start = opening("div", ("class", "bayes-step"), ("id", anchor), ("data-focus", focus))
        return [start, title, *self._blocks(step.body), "</div>"]

    def _figure_html(self, figure: d.Figure) -> Markup:
        self._figure += 1
        return self._blanks.leave(_figure, figure, f"{self._prefix}-figure-{self._figure}")


def _figure(wording: Wording, figure: d.Figure, anchor: str) -> Markup:
    match figure.drawing:
        case Plot() as plot:
            kind, (picture, legend) = "plot", plot_html(plot, wording)
        case Intervals() as intervals:
            kind, (picture, legend) = "intervals", intervals_html(intervals, wording)
        case Diagram() as diagram:
            kind, (picture, legend) = "diagram", diagram_html(diagram, wording)
        case TreeDiagram() as tree:
            kind, (picture, legend) = "diagram", tree_html(tree, wording)
        case Bars() as bars:
            kind, picture, legend = "bars", bars_html(bars, wording), Markup()
    # Clipped rather than hidden: a hidden label would be read in every language at once.
    description = element("span", {"class": "bayes-unseen", "id": anchor}, wording.inline(figure.description))
    attributes = {"class": f"bayes-picture bayes-{kind}", "role": "img", "aria-labelledby": anchor}
    return element(
        "figure",
        {NO_SEARCH: True, "class": "bayes-figure"},
        element("div", attributes, description, picture),
        legend,
        _line("figcaption", "", figure.caption, wording),
    )


def _source(text: str) -> Markup:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter

    from mkdocs_bayes.lexer import BayesLexer

    code = Markup(highlight(text, BayesLexer(), HtmlFormatter(nowrap=True)))
    return element("div", {"class": "highlight"}, element("pre", {}, element("code", {}, code)))
