"""Titles in several languages, `도둑 경보 // Burglar alarm`, in the parts of a page that a theme writes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from html import unescape

from markupsafe import Markup

from mkdocs_bayes.page.site import Site
from mkdocs_bayes.render.markup import LANGUAGE_CLASS, in_languages

SEPARATOR = " // "
# In a title, a word joiner keeps these slashes from being taken for a separator.
UNSPLIT = " /\u2060/ "

_ESCAPED = " \\// "
_SLASHES = re.compile(r" \\?// ")
_HANGUL = re.compile("[\u1100-\u11ff\u3130-\u318f가-힣]")
_ATTRIBUTE = re.compile(r'(?<==")[^"]* \\?// [^"]*(?=")')
_LOCAL_LINK = re.compile(r'<a\b[^<>]*\bhref="#([^"]+)"[^<>]*>')


def is_translated(title: str, site: Site) -> bool:
    """On a site with Korean, a title with no Hangul, such as `7 // 2`, is not a pair of translations."""
    return SEPARATOR in title and ("ko" not in site.settings.languages or bool(_HANGUL.search(title)))


def translations(title: str, site: Site) -> list[str]:
    """One for each published language."""
    parts = title.split(SEPARATOR, len(site.settings.languages) - 1) if is_translated(title, site) else [title]
    return [parts[catalogue.choice(len(parts))].replace(_ESCAPED, UNSPLIT) for catalogue in site.catalogues]


def switched(title: str, site: Site) -> str:
    """An escaped title, as HTML that follows the reader's choice."""
    texts = translations(title, site)
    if len(set(texts)) == 1:
        return texts[0]
    return str(in_languages((each.language, Markup(text)) for each, text in zip(site.catalogues, texts, strict=True)))


def normal(title: str) -> str:
    return " ".join(unescape(title).split())


class ThemeTitles:
    """Splits only known titles, so that ` // ` in a script or an excerpt's code is left alone."""

    def __init__(self, site: Site, shared: Collection[str]) -> None:
        self._site = site
        self._shared = {normal(title) for title in shared if _SLASHES.search(title)}
        self._nodes: dict[str, str] = {}

    def split(self, html: str, own: Collection[str], in_window: Sequence[str]) -> str:
        """`own` are this page's titles, and `in_window` those that its <title> may hold."""
        if "// " not in html:
            return html
        known = self._shared | {normal(title) for title in own if _SLASHES.search(title)}
        pieces, done = [], 0
        while slashes := _SLASHES.search(html, done):
            found = slashes.start()
            start = max(html.rfind("<", 0, found), html.rfind(">", 0, found), 0)
            in_tag = html[start] == "<"
            end = html.find(">" if in_tag else "<", found)
            end = len(html) if end < 0 else end
            text = html[start + 1 : end]
            if in_tag:
                text = _ATTRIBUTE.sub(lambda value: self._attribute(value[0], known), text)
            elif html.startswith("</title>", end):
                text = self._window(text, in_window)
            else:
                text = self._nodes.get(text) or self._node(text, known)
            pieces += [html[done : start + 1], text]
            done = end
        return "".join(pieces) + html[done:]

    def _node(self, text: str, known: Collection[str]) -> str:
        title = text.strip()
        if normal(title) not in known:
            return text
        return self._nodes.setdefault(text, text.replace(title, switched(title, self._site)))

    def _attribute(self, value: str, known: Collection[str]) -> str:
        """A label has no markup to switch, so it keeps every published language. "Next: …" keeps its first word."""
        before, colon, after = value.partition(": ")
        for prefix, title in (("", value), (before + colon, after)):
            if normal(title) in known:
                return prefix + " / ".join(dict.fromkeys(translations(title, self._site)))
        return value

    def _window(self, text: str, titles: Sequence[str]) -> str:
        """`홈 // Home - 강의 // Notes` becomes `홈 - 강의 // Home - Notes`, which the script can switch."""
        wholes = [normal(text)] * len(self._site.catalogues)
        for title in sorted(map(normal, titles), key=len, reverse=True):
            parts = translations(title, self._site)
            wholes = [whole.replace(title, part) for whole, part in zip(wholes, parts, strict=True)]
        wholes = [whole.replace(SEPARATOR, UNSPLIT) for whole in wholes]
        return str(Markup.escape(SEPARATOR.join(wholes) if len(set(wholes)) > 1 else wholes[0]))


def with_link_languages(html: str, languages: Mapping[str, str]) -> str:
    """Gives a table of contents' link the language of its heading."""

    def marked(link: re.Match[str]) -> str:
        tag, code = link[0], languages.get(unescape(link[1]))
        if code is None:
            return tag
        tag = tag if ' class="' in tag else tag.replace("<a", '<a class=""', 1)
        return tag.replace(' class="', f' lang="{code}" class="{LANGUAGE_CLASS} ', 1)

    return _LOCAL_LINK.sub(marked, html) if languages else html
