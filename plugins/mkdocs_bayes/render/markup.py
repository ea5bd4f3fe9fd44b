"""Builds elements. Whatever is not Markup already is escaped on the way in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from html import escape

from markupsafe import Markup

LANGUAGE_CLASS = "bayes-l"
ALTERNATIVE_CLASS = "bayes-alt"
# Material's search honours this attribute, on tags that do not nest.
NO_SEARCH = "data-search-exclude"

Attributes = Mapping[str, str | bool | None]
# Markup() itself first asks its argument for `__html__`, and takes three times as long.
as_markup: Callable[[str], Markup] = partial(str.__new__, Markup)


def element(tag: str, attributes: Attributes, *children: str) -> Markup:
    """An attribute that is True stands alone; one that is False, None or empty is left out."""
    parts = [_remembered_opening(tag, *attributes.items())]
    for child in children:
        parts.append(child if type(child) is Markup else escape(child))
    parts.append(f"</{tag}>")
    return as_markup("".join(parts))


def opening(tag: str, *attributes: tuple[str, str | bool | None]) -> str:
    written = [f" {name}" if value is True else f' {name}="{escape(value)}"' for name, value in attributes if value]
    return f"<{tag}{''.join(written)}>"


_remembered_opening = lru_cache(maxsize=1024)(opening)


def concatenated(parts: Iterable[str]) -> Markup:
    return as_markup("".join([part if type(part) is Markup else escape(part) for part in parts]))


def in_languages(wordings: Iterable[tuple[str, str]], tag: str = "span") -> Markup:
    """One element for each (language, content), of which the reader sees those of the chosen language."""
    return Markup(" ").join(
        element(tag, {"class": LANGUAGE_CLASS + f" {ALTERNATIVE_CLASS}" * bool(count), "lang": language}, content)
        for count, (language, content) in enumerate(wordings)
    )
