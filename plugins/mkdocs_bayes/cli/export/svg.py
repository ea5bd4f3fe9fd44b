"""Each figure of a page as SVG."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bayes_core.errors import Place
from mkdocs_bayes import document as d
from mkdocs_bayes.cli.export.source import ExportedPage
from mkdocs_bayes.page.blocks import Block
from mkdocs_bayes.page.evaluator import Evaluator, explained
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.render.frames import initial_sections
from mkdocs_bayes.render.svg import figure_svg


def figure_files(source: ExportedPage) -> list[str]:
    evaluator = _Drawing(source)
    source.html(evaluator)
    return evaluator.files


class _Drawing(Evaluator):
    def __init__(self, source: ExportedPage) -> None:
        super().__init__(source.page)
        self._source = source
        self.files: list[str] = []

    def block(self, block: Block) -> Fragment:
        document = explained(block)
        for section in initial_sections(document):
            title = section.heading or document.title or self._source.name
            self.files += (figure_svg(each, title, self._source.catalogues) for each in _figures(section.body))
        return Fragment("")

    def answer(self, block: Block, question: str, place: Place) -> Fragment:
        block.ask(question, place)
        return Fragment("")


def _figures(blocks: Iterable[d.Block]) -> Iterator[d.Figure]:
    for block in blocks:
        match block:
            case d.Figure():
                yield block
            case d.Row(inner) | d.Step(body=inner) | d.Details(body=inner) | d.Notice(body=inner):
                yield from _figures(inner)
