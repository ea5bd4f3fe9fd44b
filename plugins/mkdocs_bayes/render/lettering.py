"""Text inside a diagram, where there is no MathML and no browser to measure it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from typing import NamedTuple

from markupsafe import Markup, escape

from bayes_core.model.names import split_name
from mkdocs_bayes.document import Math
from mkdocs_bayes.render.math import children, inside, mathml, plain_text
from mkdocs_bayes.render.wording import Runs

_MATH = re.compile(r"<math([^>]*)>(.*?)</math>", re.DOTALL)
TEXT_SIZE = 13
SYMBOL_SIZE = 18
_LONGEST_LINE = 112
_ACCENTS = {"¯": "\u0304", "_": "\u0305", "ˆ": "\u0302", "˜": "\u0303", "˙": "\u0307"}
_SPACED = frozenset("=≈<>≤≥∼∈∣+×")


class Span(NamedTuple):
    """`level` is -1 in a subscript and 1 in a superscript, which keep TEXT_SIZE so as to stay legible."""

    text: str
    mathematical: bool = False
    level: int = 0


Spans = tuple[Span, ...]


@lru_cache(maxsize=1024)
def width(spans: Spans, size: float) -> float:
    """Generous for any common font, since the reader's is not known."""
    return sum(sum(map(_advance, span.text)) * (TEXT_SIZE if span.level else size) for span in spans)


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")


def _advance(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if _is_wide(character) or character in "mwMW%@…":
        return 1
    if character in " .,:;'′|!iljI()":
        return 0.33
    return 0.74 if character.isupper() or character in _SPACED else 0.6


def italic(letter: str) -> str:
    """The letter as mathematics sets it. Greek capitals stay upright."""
    name = re.fullmatch(r"(LATIN CAPITAL|LATIN SMALL|GREEK SMALL) LETTER (\w+)", unicodedata.name(letter, ""))
    if name is None or not (letter.isascii() or "α" <= letter <= "ω"):
        return letter
    return "ℎ" if letter == "h" else unicodedata.lookup(f"MATHEMATICAL ITALIC {name[1].split()[1]} {name[2]}")


def with_italics(text: str) -> str:
    """Letters that stand alone are variables: `i = 1, …, N`."""
    return re.sub(r"(?<![^\W\d])[^\W\d](?![^\W\d])", lambda letter: italic(letter[0]), text)


@lru_cache(maxsize=1024)
def symbol_spans(name: str, index: str) -> Spans | None:
    """A one-letter name with its subscripts and primes; None for a name that is a word."""
    base, indices, marks = split_name(name)
    base = base.removesuffix("_") if indices else base
    head, _, tail = base.partition("_")
    letter, *accents = list(unicodedata.normalize("NFD", head) or " ")
    is_letter = letter.isalpha() and all(map(unicodedata.combining, accents)) and not _is_wide(letter)
    if not is_letter or (head != base and not tail.isalnum()):
        return None
    below = ",".join(filter(None, (tail, *indices, index)))
    spans = (Span(italic(letter) + "".join(accents), True), Span(with_italics(below), True, -1))
    return tuple(span for span in (*spans, Span(marks.replace("'", "′"), True)) if span.text)


def spans_of(runs: Runs) -> Spans:
    spans: list[Span] = []
    for run in runs:
        for span in math_spans(mathml(run.tex)) if isinstance(run, Math) else [Span(run)]:
            if spans and spans[-1][1:] == span[1:]:
                span = span._replace(text=spans.pop().text + span.text)
            spans.append(span)
    return tuple(spans)


def math_spans(content: str, level: int = 0) -> Iterator[Span]:
    """MathML written on one line."""
    for child in children(content):
        tag = re.split(r"[ />]", child[1:], maxsplit=1)[0]
        if tag in ("mi", "mn", "mo", "mtext"):
            text = unescape(inside(child))
            text = italic(text) if child.startswith("<mi>") and len(text) == 1 else text
            spaced = f" {text} " if text in _SPACED else ", " if text == "," else text
            yield Span(text if level else spaced, True, level)
        elif tag in ("msub", "msup", "msubsup"):
            levels = {"msub": (level, -1), "msup": (level, 1), "msubsup": (level, -1, 1)}[tag]
            for part, its_level in zip(children(inside(child)), levels, strict=True):
                yield from math_spans(part, its_level)
        elif tag == "mfrac":
            parts = [f"<mo>(</mo>{p}<mo>)</mo>" if p.startswith("<mrow") else p for p in children(inside(child))]
            yield from math_spans(("<mo>,</mo>" if "linethickness" in child else "<mo>/</mo>").join(parts), level)
        elif tag == "mover" and (accent := _ACCENTS.get(plain_text(child)[-1:])):
            *others, last = Span(""), *math_spans(next(children(inside(child))), level)
            yield from (*others, last._replace(text=last.text + accent))
        elif tag == "msqrt":
            yield from math_spans(f"<mo>√(</mo>{inside(child)}<mo>)</mo>", level)
        elif tag != "mspace":
            yield from math_spans(inside(child), level)


def spelled(spans: Iterable[Span]) -> str:
    """In plain letters, for a screen reader."""
    text, level = "", 0
    for span in spans:
        text += ("", "^", "_")[span.level] * (span.level != level and span.text != "′") + span.text
        level = span.level
    return unicodedata.normalize("NFKC", text)


def broken(spans: Spans) -> list[Spans]:
    """Long plain text, in lines. It breaks at spaces, underscores and the capitals inside a name."""
    if len(spans) != 1 or spans[0].mathematical:
        return [spans]
    lines = [""]
    for word in re.split(r"(?<=[ _])|(?<=[a-z]{4})(?=[A-Z][a-z])", spans[0].text):
        for start in range(0, len(word), 18):
            part = word[start : start + 18]
            if lines[-1] and width((Span(lines[-1] + part.rstrip()),), TEXT_SIZE) > _LONGEST_LINE:
                lines.append("")
            lines[-1] += part
    return [(Span(line.strip()),) for line in lines]


@lru_cache(maxsize=1024)
def as_name(html: Markup) -> Markup:
    """An accessible name leaves out MathML, so a header or label that is all mathematics is also spelled out."""
    if any(map(str.isalnum, plain_text(_MATH.sub("", html)))):
        return html

    def labelled(math: re.Match[str]) -> str:
        return f'<math{math[1]} aria-label="{escape(spelled(math_spans(math[2])))}">{math[2]}</math>'

    return Markup(_MATH.sub(labelled, str(html)))
