"""Evaluates a page's spots once, in document order, and gives the HTML of each."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from bayes_core.errors import BayesError, Place
from bayes_core.structs import replace
from mkdocs_bayes.document import Document, Inline
from mkdocs_bayes.page.blocks import Block, Blocks, EarlierFailureError, guarded
from mkdocs_bayes.page.formulas import PageFormulas
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.plain import plain_text
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.page.site import Page
from mkdocs_bayes.page.sources import Digests
from mkdocs_bayes.page.titles import UNSPLIT
from mkdocs_bayes.render.error_box import error_box, inline_error

if TYPE_CHECKING:
    from mkdocs_bayes.render.template import Template
    from mkdocs_bayes.render.wording import Wording

SLASHES = Fragment("//", UNSPLIT.strip())


class _Written(Struct, frozen=True):
    """A block, but for its words."""

    template: Template
    title: Inline | None
    files: Digests


class _Kept(Struct, frozen=True):
    fragment: Fragment
    files: Digests


def explained(block: Block) -> Document:
    answers = block.answers()
    from mkdocs_bayes.explain.block import explain_block

    document = explain_block(block.problem, answers)
    if not block.problem.controls:
        return document
    from mkdocs_bayes.explain.vary import with_frames

    return with_frames(document, block.problem, block.frames)


class Evaluator:
    """A subclass may make something else of each block, answer, formula and failure."""

    def __init__(self, page: Page) -> None:
        self.page, self._site, self._cache = page, page.site, page.site.cache
        self._folder = os.path.relpath(page.folder, page.site.root)
        self.forget_blocks()

    def forget_blocks(self) -> None:
        """Markdown outlives its page in reference cycles, and would keep every block's tables and steps with it."""
        self._blocks = Blocks(self.page)
        self._versions: dict[Block, str] = {}
        self._prefixes: dict[Block, str] = {}

    def survey(self, spots: Sequence[Spot], live: Collection[int]) -> None:
        """Comes before any formula's fragment, as one may refer to another further down."""
        self._formulas = PageFormulas(spots, live, dict(self._site.settings.macros), self.page.id_prefix)

    def fragment(self, spot: Spot, cited_at: int | None = None) -> Fragment:
        place = Place(self.page.file, spot.line, "" if spot.kind == "block" else _quote(spot))
        try:
            with guarded(place):
                if spot.kind == "block":
                    return self.block(self._blocks.add(spot.text, spot.line + 1))
                if spot.kind == "question":
                    return self.answer(self._blocks.above(place, cited_at), spot.text, place)
                if spot.kind == "slashes":
                    return SLASHES
                if spot.fault:
                    raise spot.fault
                return self._linked_formula(spot)
        except BayesError as error:
            self._site.report(error)
            return self.failure(spot, error.each())
        except EarlierFailureError as failure:
            return self.failure(spot, [BayesError(failure.message)])

    def block(self, block: Block) -> Fragment:
        self.page.blocks += 1
        prefix = self._prefixes[block] = f"{self.page.id_prefix}-{self.page.blocks}"
        named = [(name, self._versions[each]) for name, each in block.named.items()]
        key = _digest(block.text, self._folder, self._site.defaults, named)

        def written() -> _Written:
            document = explained(block)
            from mkdocs_bayes.render.html import document_template

            return _Written(document_template(document, key), document.title, block.sources.digests)

        def rendered() -> Fragment:
            kept, wording = self._cache.get(key, written, lambda kept: block.sources.still(kept.files)), self._wording()
            title = plain_text(wording.inline(kept.title)) if kept.title else ""
            return Fragment(kept.template.filled(wording), f" {title} ")

        try:
            return _with_prefix(self._kept(key, block, rendered), key, prefix)
        finally:
            self._versions[block] = _digest(key, block.sources.digests)
            self.page.reads_files |= bool(block.sources.used)

    def _kept(self, key: str, block: Block, make: Callable[[], Fragment]) -> Fragment:
        """From a server's memory, or else from the disk, unless a file that the block read has changed."""
        key, store = key + self._site.wording, self._site.store

        def stored() -> _Kept:
            match store and store.read(key):
                case (str(html), [str(plain), list(files)]) if block.sources.still(files):
                    return _Kept(Fragment(html, plain), files)
            made, files = make(), list(block.sources.digests)
            if store:
                store.write(key, made.html, [made.plain, files])
            return _Kept(made, files)

        if not self._site.serving:
            return stored().fragment
        return self._cache.get(key, stored, lambda kept: block.sources.still(kept.files)).fragment

    def answer(self, block: Block, question: str, place: Place) -> Fragment:
        def worded() -> list[Inline]:
            answer = block.ask(question, place)
            from mkdocs_bayes.explain.block import inline_answer

            varied = [inline_answer(frame.problem, frame.ask(question, place)) for frame in block.frames]
            return [inline_answer(block.problem, answer), *varied]

        def rendered() -> Fragment:
            from mkdocs_bayes.render.frames import frames_html

            shown, *varied = map(self._wording().inline, self._cache.get(key, worded))
            html = f'<span class="bayes-answer">{shown}</span>'
            return Fragment(html + str(frames_html(varied, key) if varied else ""), plain_text(html))

        key = _digest(self._versions[block], question)
        return _with_prefix(self._kept(key, block, rendered), key, self._prefixes[block])

    def _linked_formula(self, spot: Spot) -> Fragment:
        resolved = self._formulas.resolved(spot)
        if not resolved.tex:
            return Fragment("")
        fragment = self.formula(replace(spot, text=resolved.tex))
        html = f'<a href="#{resolved.target}">{fragment.html}</a>' if resolved.target else fragment.html
        anchors = "".join(f'<span id="{anchor}"></span>' for anchor in resolved.anchors)
        return Fragment(anchors + html, fragment.plain, tuple(resolved.anchors))

    def formula(self, spot: Spot) -> Fragment:
        return self._cache.get((spot.kind, spot.text), lambda: _formula(spot))

    def failure(self, spot: Spot, errors: Sequence[BayesError]) -> Fragment:
        shown = error_box if spot.kind in ("block", "fault") else inline_error
        return Fragment(str(shown(errors, self._site.catalogues)), is_error=True)

    def _wording(self) -> Wording:
        from mkdocs_bayes.render.wording import Wording

        return Wording(self._site.catalogues)


def _with_prefix(fragment: Fragment, key: str, prefix: str) -> Fragment:
    """Ids are rendered with the key for their prefix, so that what is kept serves wherever its block moves."""
    pieces = fragment.html.split(key)
    anchors = [prefix + after[: after.index('"')] for before, after in pairwise(pieces) if before.endswith(' id="')]
    return Fragment(prefix.join(pieces), fragment.plain, tuple(anchors))


def _formula(spot: Spot) -> Fragment:
    from mkdocs_bayes.render.prose import prose_math

    display = spot.kind == "display math"
    html = str(prose_math(spot.text, display))
    return Fragment(html, " " if display else plain_text(html))


def _quote(spot: Spot) -> str:
    return spot.source.partition("\n")[0] if spot.kind == "fault" else " ".join(spot.source.split())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
