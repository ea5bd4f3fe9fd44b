"""Headings in several languages, `도둑 경보 // Burglar alarm`.

They are split only after the table of contents and the page's title have been taken from them:
those must be plain text, and an id must be the same in every language.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from mkdocs_bayes.extension.conversion import Conversion
from mkdocs_bayes.page.evaluator import SLASHES
from mkdocs_bayes.page.titles import SEPARATOR, is_translated, switched, translations
from mkdocs_bayes.render.markup import ALTERNATIVE_CLASS, LANGUAGE_CLASS

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TITLES = (*HEADINGS, "summary", "label", "th", "td", "figcaption")

Run = list[str | Element]


def register_headings(conversion: Conversion) -> None:
    conversion.on_tree("prepare_headings", 5.5, _prepare)
    conversion.on_tree("split_headings", -10, _split_all)


def _prepare(conversion: Conversion, root: Element) -> None:
    """Hides the slashes that separate no translations, where something that reads the plain text might split it."""
    for heading, language in _titles(root):
        is_whole = language or (conversion.alone and not _is_translated(conversion, heading))
        for element in heading.iter():
            if (is_whole or element.tag == "code") and SEPARATOR in (element.text or ""):
                slashes = conversion.add(SLASHES, "//")
                element.text = (element.text or "").replace(SEPARATOR, f" {slashes} ")


def _is_translated(conversion: Conversion, title: Element) -> bool:
    return is_translated("".join(title.itertext()), conversion.page.site)


def _titles(parent: Element, language: str | None = None) -> Iterator[tuple[Element, str | None]]:
    """Each title, with the language of the block that holds it."""
    is_contents = parent.get("class") == "toc"
    for element in parent.iter("a") if is_contents else parent:
        if is_contents or element.tag in _TITLES or element.get("class") == "admonition-title":
            yield element, language
        elif len(element) and element.tag != "p":
            yield from _titles(element, element.get("lang") if element.get("class") == LANGUAGE_CLASS else language)


def _split_all(conversion: Conversion, root: Element) -> None:
    page = conversion.page
    if len(page.site.settings.languages) > 1:
        for title, language in list(_titles(root)):
            if language and title.tag in HEADINGS and (anchor := title.get("id")):
                page.heading_languages[anchor] = language
            elif code := page.heading_languages.get(title.get("href", "#")[1:]):
                title.attrib |= {"class": LANGUAGE_CLASS, "lang": code}
            elif not language and _is_translated(conversion, title):
                _split(conversion, title)
        _word_contents(conversion, getattr(conversion.md, "toc_tokens", []))
    conversion.finished = True


def _word_contents(conversion: Conversion, entries: list[dict[str, Any]]) -> None:
    """Search reads an entry's `name`, and Zensical shows its `html`."""
    site = conversion.page.site
    for entry in entries:
        if code := conversion.page.heading_languages.get(entry["id"]):
            entry["html"] = f'<span class="{LANGUAGE_CLASS}" lang="{code}">{entry["name"]}</span>'
        elif is_translated(entry["name"], site):
            entry["html"] = switched(entry["name"], site)
            entry["name"] = SEPARATOR.join(translations(entry["name"], site))
        _word_contents(conversion, entry["children"])


def _split(conversion: Conversion, title: Element) -> None:
    catalogues = conversion.page.site.catalogues
    if not title.text and len(title) and title[0].get("class") == "toclink":
        title = title[0]
    permalinks = [child for child in title if child.get("class") == "headerlink"]
    runs = _runs(title, catalogues[0].site_languages - 1)
    if len(runs) == 1:
        return
    title.text, title[:] = None, []
    for position, catalogue in enumerate(catalogues):
        run = runs[catalogue.choice(len(runs))]
        if len(catalogues) == 1:
            _extend(title, run)
        else:
            classes = f"{LANGUAGE_CLASS} {ALTERNATIVE_CLASS}" if position else LANGUAGE_CLASS
            span = Element("span", {"class": classes, "lang": catalogue.language})
            _extend(span, run)
            _extend(title, [" ", span] if position else [span])
            conversion.has_languages = True
    for permalink in permalinks:
        permalink.tail = None
        title.append(permalink)


def _runs(element: Element, splits: int) -> list[Run]:
    """The content between separators. Markup that spans a separator is closed before it and opened again after."""
    runs: list[Run] = [[]]

    def add_text(text: str | None) -> None:
        first, *others = (text or "").split(SEPARATOR, splits + 1 - len(runs))
        runs[-1].append(first)
        runs.extend([other] for other in others)

    add_text(element.text)
    for child in element:
        if child.get("class") != "headerlink":
            for count, run in enumerate(_runs(child, splits + 1 - len(runs))):
                part = Element(child.tag, child.attrib)
                _extend(part, run)
                if count:
                    runs.append([])
                runs[-1].append(part)
        add_text(child.tail)
    return runs


def _extend(parent: Element, run: Run) -> None:
    for item in run:
        if isinstance(item, Element):
            parent.append(copy.deepcopy(item))
        elif len(parent):
            parent[-1].tail = (parent[-1].tail or "") + item
        else:
            parent.text = (parent.text or "") + item
