"""Inline text as HTML: once if every language words it alike, else once for each language."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup, escape

from mkdocs_bayes.document import Inline, Math
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.markup import element, in_languages
from mkdocs_bayes.render.math import glued, inline_math

Runs = tuple[str | Math, ...]


def wordings(inline: Inline, catalogues: Sequence[Catalogue]) -> list[tuple[str, Runs]]:
    """(language, runs) for each language, or one pair with no language if they all agree."""
    each = [(catalogue.language, tuple(filter(None, catalogue.word(inline)))) for catalogue in catalogues]
    return [("", each[0][1])] if all(runs == each[0][1] for _, runs in each) else each


class Wording:
    def __init__(self, catalogues: Sequence[Catalogue]) -> None:
        self.catalogues = catalogues

    def inline(self, inline: Inline) -> Markup:
        if isinstance(inline, str):
            return escape(inline)
        if isinstance(inline, Math):
            return inline_math(inline.tex)
        each = self._each(inline)
        return in_languages(each) if len(each) > 1 else each[0][1]

    def paragraph(self, inline: Inline) -> Markup:
        each = self._each(inline)
        return in_languages(each, "p") if len(each) > 1 else element("p", {}, each[0][1])

    def _each(self, inline: Inline) -> list[tuple[str, Markup]]:
        return [
            (language, glued("".join([inline_math(run.tex) if type(run) is Math else escape(run) for run in runs])))
            for language, runs in wordings(inline, self.catalogues)
        ]
