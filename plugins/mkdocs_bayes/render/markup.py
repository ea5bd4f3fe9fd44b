"""Builds elements. Whatever is not Markup already is escaped on the way in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from html import escape

from markupsafe import Markup

LANGUAGE_CLASS = "bayes-l"
ALTERNATIVE_CLASS = "bayes-alt"
# Material's search honours this attribute, on tags that do not nest.
NO_SEARCH = "data-search-exclude"

Attributes = Mapping[str, str | bool | None]


def element(tag: str, attributes: Attributes, *children: str) -> Markup:
    """An attribute that is True stands alone; one that is False, None or empty is left out."""
    opening = tag
    for name, value in attributes.items():
        if value:
            opening += f" {name}" if value is True else f' {name}="{escape(value)}"'
    content = "".join([child if type(child) is Markup else escape(child) for child in children])
    return Markup(f"<{opening}>{content}</{tag}>")


def concatenated(parts: Iterable[str]) -> Markup:
    return Markup("".join([part if type(part) is Markup else escape(part) for part in parts]))


def in_languages(wordings: Iterable[tuple[str, str]], tag: str = "span") -> Markup:
    """One element for each (language, content), of which the reader sees those of the chosen language."""
    return Markup(" ").join(
        element(tag, {"class": LANGUAGE_CLASS + f" {ALTERNATIVE_CLASS}" * bool(count), "lang": language}, content)
        for count, (language, content) in enumerate(wordings)
    )
