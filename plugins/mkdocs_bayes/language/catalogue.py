"""Loads a language's sentences, and fills their slots.

A sentence has slots, `{variable}`, and in English a choice by number, `{count|row|rows}`.
The key of a sentence is its file's name and its own: "elimination.sum_out".
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mkdocs_bayes.document import Inline, Joined, Math, Phrase, Translations

BUILT_IN = ("ko", "en")
SLOT = re.compile(r"\{(\w+)(?:\|([^|{}]*)\|([^|{}]*))?\}")


@cache
def built_in_sentences(language: str) -> Mapping[str, str]:
    files = sorted((Path(__file__).parent / language).glob("*.toml"))
    topics = ((file.stem, tomllib.loads(file.read_text(encoding="utf-8"))) for file in files)
    return {f"{topic}.{key}": sentence for topic, entries in topics for key, sentence in entries.items()}


@dataclass(frozen=True, eq=False)
class Catalogue:
    """`position` is the language's place among the site's languages, which picks the author's translation."""

    language: str
    position: int
    sentences: Mapping[str, str]

    @classmethod
    def built_in(cls, language: str, position: int) -> Catalogue:
        return cls(language, position, built_in_sentences(language))

    def word(self, inline: Inline) -> Iterator[str | Math]:
        """The text in this language, as runs of plain text and mathematics."""
        match inline:
            case str() | Math():
                yield inline
            case Phrase():
                yield from self._filled(inline)
            case Translations(texts):
                yield texts[self.position if self.position < len(texts) else 0]
            case Joined(items, separator):
                for count, item in enumerate(items):
                    if count:
                        yield separator
                    yield from self.word(item)

    def _filled(self, phrase: Phrase) -> Iterator[str | Math]:
        sentence, slots, done = self.sentences[phrase.key], dict(phrase.slots), 0
        for match in SLOT.finditer(sentence):
            yield sentence[done : match.start()]
            name, singular, plural = match.groups()
            if singular is None:
                yield from self.word(slots[name])
            else:
                yield singular if slots[name] == "1" else plural
            done = match.end()
        yield sentence[done:]
