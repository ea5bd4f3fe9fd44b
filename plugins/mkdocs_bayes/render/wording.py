"""Inline text as HTML: once if every language words it alike, else once for each language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, cycle
from string import ascii_lowercase

from markupsafe import Markup, escape
from msgspec import Struct

from mkdocs_bayes.document import Inline, Math
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.markup import element, in_languages
from mkdocs_bayes.render.math import glued, inline_math

Runs = tuple[str | Math, ...]

TRUTH = re.compile(r"(<mtext\b[^<>]*>)(true|false)(?=</mtext>)")


def wordings(inline: Inline, catalogues: Sequence[Catalogue]) -> list[tuple[str, Runs]]:
    """(language, runs) for each language, or one pair with no language if they all agree."""
    each = [(catalogue.language, tuple(filter(None, catalogue.word(inline)))) for catalogue in catalogues]
    return [("", each[0][1])] if all(runs == each[0][1] for _, runs in each) else each


def side_by_side(inline: Inline, catalogues: Sequence[Catalogue]) -> Runs:
    """Every language on one line, where no reader can choose."""
    return tuple(run for _, runs in wordings(inline, catalogues) for run in (" / ", *runs))[1:]


def step_labels(*, outermost: bool) -> Iterator[str]:
    """The outermost steps are numbered. Those within them or folded among them are lettered, and leave no gap."""
    return map(str, count(1)) if outermost else cycle(ascii_lowercase)


class Wording(Struct, frozen=True):
    catalogues: tuple[Catalogue, ...]

    def inline(self, inline: Inline) -> Markup:
        if isinstance(inline, str):
            return escape(inline)
        if isinstance(inline, Math):
            return Markup(TRUTH.sub(lambda state: state[1] + self.state(state[2]), inline_math(inline.tex)))
        return _worded(inline, self.catalogues, "span")

    def state(self, state: str) -> str:
        """One formula serves every language: only the states true and false in it follow the reader's choice."""
        return _state(state, self.catalogues)

    def paragraph(self, inline: Inline) -> Markup:
        return _worded(inline, self.catalogues, "p")


@lru_cache(maxsize=16)
def _state(state: str, catalogues: tuple[Catalogue, ...]) -> str:
    words = [(each.language, each.truth(state)) for each in catalogues]
    if len({word for _, word in words}) == 1:
        return str(escape(words[0][1]))
    return str(in_languages(words)).replace("> <", "><")


@lru_cache(maxsize=2048)
def _worded(inline: Inline, catalogues: tuple[Catalogue, ...], tag: str) -> Markup:
    """Cached, since most of a site's sentences recur from block to block."""
    each = [
        (language, glued("".join([inline_math(run.tex) if type(run) is Math else escape(run) for run in runs])))
        for language, runs in wordings(inline, catalogues)
    ]
    if len(each) > 1:
        return in_languages(each, tag)
    return each[0][1] if tag == "span" else element(tag, {}, each[0][1])
