"""Solves the blocks of a Markdown page or a .bayes file, with nothing explained or rendered."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from bayes_core.errors import BayesError, Place, at, raise_all
from bayes_core.notation.files import decode, read_bytes
from bayes_core.structs import replace
from mkdocs_bayes.cli.project import Project
from mkdocs_bayes.page.blocks import Block
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.page.search import wrapped
from mkdocs_bayes.page.site import Page, Site

if TYPE_CHECKING:
    from bayes_core.answers.answer import Answer
    from bayes_core.notation.reader import Problem


class Solved(Struct, frozen=True):
    """A block with its answers, or a question in prose with the block that answered it."""

    problem: Problem
    answers: list[Answer]
    in_prose: bool = False


def open_page(file: Path) -> tuple[Page, Project]:
    """The page is named as the user named it."""
    project = Project.of(file)
    with at(Place(str(file), 1)):
        written = decode(read_bytes(file))
    return Page(Site(project.settings, project.root), str(file), file.absolute().parent, written), project


def solve_file(file: Path) -> list[Solved]:
    """Raises every error of the file together."""
    page, project = open_page(file)
    solved: list[Solved] = []
    if project.settings.math is None and project.has_own_math:
        page.site = Site(replace(project.settings, math=False), project.root)
    evaluate(_Solving(page, solved), {})
    return solved


def is_markdown(page: Page) -> bool:
    return page.file.lower().endswith((".md", ".markdown"))


def evaluate(evaluator: Evaluator, extensions: Mapping[str, Mapping[str, Any]]) -> str:
    """The page as HTML, read with these Markdown extensions beside the usual ones."""
    page = evaluator.page
    if is_markdown(page):
        from mkdocs_bayes.extension import convert

        html = convert(evaluator, extensions)
    else:
        html = wrapped(evaluator.fragment(Spot("block", 0, page.written or "", "")))
    raise_all(list(page.site.errors.values()))
    return html


class _Solving(Evaluator):
    def __init__(self, page: Page, solved: list[Solved]) -> None:
        super().__init__(page)
        self._solved = solved

    def block(self, block: Block) -> Fragment:
        answers = block.answers()
        for frame in block.frames:
            frame.answers()
        self._solved.append(Solved(block.problem, answers))
        return Fragment("")

    def answer(self, block: Block, question: str, place: Place) -> Fragment:
        answer = block.ask(question, place)
        self._solved.append(Solved(block.problem, [answer], in_prose=True))
        return Fragment("")

    def failure(self, spot: Spot, errors: Sequence[BayesError]) -> Fragment:
        return Fragment("")
