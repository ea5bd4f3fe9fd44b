"""Loads a language's sentences, and fills their slots.

A sentence has slots, `{variable}`, and in English a choice by number, `{count|row|rows}`.
In Korean, a particle after a slot is written in both forms, `{variable}은(는)`, and chosen by sound.
The key of a sentence is its file's name and its own: "elimination.sum_out".
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from bayes_core.messages import Message
from bayes_core.messages.particles import has_particle, with_particles
from mkdocs_bayes.document import Inline, Joined, Math, Phrase, Translations
from mkdocs_bayes.language.aloud import read_last

BUILT_IN = ("ko", "en")
SLOT = re.compile(r"\{(\w+)(?:\|([^|{}]*)\|([^|{}]*))?\}")
_TRUTH = re.compile(r"\\text\{(true|false)\}")
_FOLDER = Path(__file__).parent


@cache
def _topic(language: str, topic: str) -> Mapping[str, str]:
    return tomllib.loads((_FOLDER / language / f"{topic}.toml").read_text(encoding="utf-8"))


class _Topics(Mapping[str, str]):
    """Parses a topic's file when it is first needed: a site with no block needs almost none."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._topics = sorted(file.stem for file in (_FOLDER / language).glob("*.toml"))

    def __getitem__(self, key: str) -> str:
        topic, _, name = key.partition(".")
        if topic not in self._topics or name not in _topic(self._language, topic):
            raise KeyError(key)
        return _topic(self._language, topic)[name]

    def __iter__(self) -> Iterator[str]:
        return (f"{topic}.{name}" for topic in self._topics for name in _topic(self._language, topic))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def built_in_sentences(language: str) -> Mapping[str, str]:
    return _Topics(language)


class Catalogue(Struct, frozen=True, eq=False):
    """`position` is the language's place among the site's languages, which picks the author's translation."""

    language: str
    position: int
    sentences: Mapping[str, str]
    site_languages: int = len(BUILT_IN)

    @classmethod
    def built_in(cls, language: str, position: int) -> Catalogue:
        return cls(language, position, built_in_sentences(language))

    def choice(self, translations: int) -> int:
        """Which of so many translations is this language's. The first stands in for one that is missing."""
        position = self.position
        if self.site_languages == 1 and self.language in BUILT_IN:
            # A block written for the usual two languages, on a site that has only one of them.
            position = BUILT_IN.index(self.language)
        return position if position < translations else 0

    def word(self, inline: Inline) -> list[str | Math]:
        """The text in this language, as runs of plain text and mathematics."""
        match inline:
            case str():
                return [inline]
            case Math():
                return [Math(self.tex(inline.tex)) if r"\text" in inline.tex else inline]
            case Phrase():
                return self._filled(inline)
            case Translations(texts):
                return [texts[self.choice(len(texts))]]
            case Message():
                return [inline.text(self.language if self.language in BUILT_IN else "en")]
            case Joined(items, separator):
                return [run for item in items for run in (separator, *self.word(item))][1:]

    def truth(self, state: str) -> str:
        """The word for the state true or false, with nothing in it that TeX gives a meaning."""
        return re.sub(r"[#$%&\\^_{}~]", "", self.sentences[f"block.{state}"])

    def tex(self, tex: str) -> str:
        """The formula with the states true and false in this language."""
        return _TRUTH.sub(lambda state: rf"\text{{{self.truth(state[1])}}}", tex)

    def _filled(self, phrase: Phrase) -> list[str | Math]:
        sentence, slots, done = self.sentences[phrase.key], dict(phrase.slots), 0
        runs: list[str | Math] = []
        for match in SLOT.finditer(sentence):
            runs.append(_following(runs, sentence[done : match.start()]))
            name, singular, plural = match.groups()
            if singular is None:
                runs += self.word(slots[name])
            else:
                runs.append(singular if slots[name] == "1" else plural)
            done = match.end()
        return [*runs, _following(runs, sentence[done:])]


def _following(runs: list[str | Math], text: str) -> str:
    if not has_particle(text):
        return text
    return with_particles("".join(read_last(run.tex) if isinstance(run, Math) else run for run in runs), text)
