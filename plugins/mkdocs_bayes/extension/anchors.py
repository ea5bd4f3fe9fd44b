"""Headings' ids. Markdown turns each Hangul heading into _1, _2: ours keep their letters, and Markdown's work too."""

from __future__ import annotations

import copy
import re
import unicodedata
from html import unescape
from xml.etree.ElementTree import Element

from markdown.extensions.toc import remove_fnrefs, render_inner_html, slugify, strip_tags, unique

from mkdocs_bayes.extension.conversion import Conversion
from mkdocs_bayes.extension.headings import HEADINGS
from mkdocs_bayes.page.scan import TOKEN

ALIAS_CLASS = "bayes-alias"


def register_anchors(conversion: Conversion) -> None:
    # Just before the table of contents (5), and after the headings have been split (-10).
    conversion.on_tree("name_headings", 5.2, _name_headings)
    conversion.on_tree("add_aliases", -11, _add_aliases)


def _name_headings(conversion: Conversion, root: Element) -> None:
    headings = [element for element in root.iter() if element.tag in HEADINGS and not element.get("id")]
    if "toc" not in conversion.md.treeprocessors or all("".join(each.itertext()).isascii() for each in headings):
        return
    toc = vars(conversion.md.treeprocessors["toc"])
    slug = _slug if toc["slugify"] is slugify else toc["slugify"]
    used = {anchor for element in root.iter() if (anchor := element.get("id"))}
    texts = [_text(conversion, each) for each in headings]
    typed = (
        _text(conversion, _as_typed(conversion, each)) if TOKEN.search("".join(each.itertext())) else text
        for each, text in zip(headings, texts, strict=True)
    )
    usual = [toc["slugify"](text, toc["sep"]) for text in typed]
    # Taken first, so that each id that the site has without us stays with its heading.
    usual_ids = [unique(each, used) for each in usual]
    for heading, text, usual_slug, usual_id in zip(headings, texts, usual, usual_ids, strict=True):
        ours = slug(text, toc["sep"])
        if ours in ("", usual_slug):
            heading.set("id", usual_id)
        else:
            heading.set("id", unique(ours, used))
            conversion.aliases[heading] = usual_id


def _slug(text: str, separator: str) -> str:
    loses_letters = any(char.isalpha() and not char.isascii() for char in unicodedata.normalize("NFKD", text))
    return slugify(unicodedata.normalize("NFC", text), separator, unicode=loses_letters)


def _text(conversion: Conversion, heading: Element) -> str:
    return unescape(strip_tags(render_inner_html(remove_fnrefs(copy.deepcopy(heading)), conversion.md)))


def _as_typed(conversion: Conversion, heading: Element) -> Element:
    """With the TeX of its formulas."""

    def source(token: re.Match[str]) -> str:
        spot = conversion.spot(token)
        return token[0] if spot.kind == "question" else spot.source

    typed = copy.deepcopy(heading)
    for element in typed.iter():
        element.text = element.text and TOKEN.sub(source, element.text)
        element.tail = element.tail and TOKEN.sub(source, element.tail)
    return typed


def _add_aliases(conversion: Conversion, root: Element) -> None:
    for heading, anchor in conversion.aliases.items():
        alias = Element("span", {"class": ALIAS_CLASS, "id": anchor})
        alias.tail, heading.text = heading.text, None
        heading.insert(0, alias)
        conversion.page.anchors.add(anchor)
