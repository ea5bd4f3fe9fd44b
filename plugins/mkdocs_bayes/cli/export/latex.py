"""A page as a LaTeX document."""

from __future__ import annotations

import os
import re
from pathlib import Path

import click

from bayes_core.errors import Place
from bayes_core.messages import Message
from mkdocs_bayes.cli.export.source import ExportedPage
from mkdocs_bayes.explain.block import inline_answer
from mkdocs_bayes.language.terminal import in_terminal
from mkdocs_bayes.page.blocks import Block
from mkdocs_bayes.page.evaluator import Evaluator, explained
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.render.latex import math
from mkdocs_bayes.render.latex.document import LatexRenderer, latex_file
from mkdocs_bayes.render.latex.prose import SLOT, Prose
from mkdocs_bayes.render.latex.solutions import collapsed_titles, remove_solutions, translated_titles
from mkdocs_bayes.render.latex.tree import parse_html
from mkdocs_bayes.render.tex.rewriter import is_displayed

# A path is not escaped as text is, so it may hold nothing that TeX gives a meaning.
_INCLUDABLE = re.compile(r"[\w./-]+(?: [\w./-]+)*\.(?:png|jpe?g|pdf)", re.IGNORECASE)


def latex_document(source: ExportedPage, target: Path, *, solutions: bool) -> str:
    def image(address: str) -> str | None:
        file = source.image(address)
        path = Path(os.path.relpath(file, target.resolve().parent)).as_posix() if file else ""
        if _INCLUDABLE.fullmatch(path):
            return path
        _note(Message("export.image_left_out", address=address[:80]))
        return None

    evaluator = _Typesetting(source, solutions)
    root = parse_html(source.html(evaluator))
    if not solutions:
        for title in remove_solutions(root, translated_titles(source.page.written or "")):
            _note(Message("export.solution_left_out", title=title))
        for title in collapsed_titles(root):
            _note(Message("export.collapsed_printed", title=title))
    return latex_file(Prose(root, evaluator.slots, image).latex(), target.name)


def _note(message: Message) -> None:
    click.echo(in_terminal(message), err=True)


class _Typesetting(Evaluator):
    """Keeps the LaTeX of each spot, and leaves its number in the page."""

    def __init__(self, source: ExportedPage, solutions: bool) -> None:
        super().__init__(source.page)
        self._latex = LatexRenderer(source.catalogues, solutions=solutions)
        self.slots: list[str] = []

    def formula(self, spot: Spot) -> Fragment:
        plain = super().formula(spot).plain
        if is_displayed(spot.text, spot.kind == "display math"):
            return self._slot(f"\n{math.displayed(spot.text)}\n", plain)
        return self._slot(math.inline(spot.text), plain)

    def block(self, block: Block) -> Fragment:
        return self._slot(f"\n\n{self._latex.document(explained(block))}\n\n")

    def answer(self, block: Block, question: str, place: Place) -> Fragment:
        return self._slot(self._latex.inline(inline_answer(block.problem, block.ask(question, place))))

    def _slot(self, latex: str, plain: str = "") -> Fragment:
        self.slots.append(latex)
        return Fragment(f'<{SLOT} n="{len(self.slots) - 1}"></{SLOT}>', plain)
