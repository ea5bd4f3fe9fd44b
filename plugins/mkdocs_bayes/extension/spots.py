"""Carries a page's tokens through Markdown, and puts their HTML in after everyone else has run."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from markdown.blockprocessors import BlockProcessor
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from markdown.util import AtomicString, code_escape

from bayes_core.errors import BayesError
from mkdocs_bayes.extension.conversion import Conversion
from mkdocs_bayes.extension.languages import FOOTNOTES, gather_languages
from mkdocs_bayes.extension.zensical import CONTEXT, uncached
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import END, START, TOKEN, token
from mkdocs_bayes.page.search import wrapped
from mkdocs_bayes.page.site import listing
from mkdocs_bayes.render.assets import inline_assets

_LITERAL = ("code", "pre", "script", "style", "textarea")
_STANDS_ALONE = ("block", "fault", "language", "language end")
_TOKEN_LINE = re.compile(rf"^( *){TOKEN.pattern} *$", re.MULTILINE)
_IN_OUTPUT = re.compile(rf"<p>{TOKEN.pattern}</p>|(\(?){TOKEN.pattern}([가-힣]{{0,4}}[,.:;?!)]*)")
_LONGEST_GLUED = 24


def register_spots(conversion: Conversion) -> None:
    md = conversion.md
    # After snippets have been put in (32), and before any fence is taken out (31.05).
    md.preprocessors.register(_Scan(conversion), "bayes", 31.5)
    md.parser.blockprocessors.register(_Separate(conversion), "bayes", 110)
    # After footnotes have joined the tree (50), and before indented code is highlighted (30).
    conversion.on_tree("evaluate", 35, _evaluate)
    conversion.on_tree("attributes", 7.5, _restore_attributes)
    md.postprocessors.register(_Fill(conversion), "bayes", -10)


class _Scan(Preprocessor):
    def __init__(self, conversion: Conversion) -> None:
        super().__init__(conversion.md)
        self._conversion = conversion

    def run(self, lines: list[str]) -> list[str]:
        return self._conversion.begin(lines)


class _Separate(BlockProcessor):
    """Acts as if blank lines stood around a block's token, which in indented code they must not."""

    def __init__(self, conversion: Conversion) -> None:
        super().__init__(conversion.md.parser)
        self._conversion = conversion

    def test(self, parent: Element, block: str) -> bool:
        return self._first(block) is not None

    def run(self, parent: Element, blocks: list[str]) -> None:
        block = blocks.pop(0)
        match = self._first(block)
        assert match
        if self.parser.state.isstate("list"):
            self.parser.state.set("detabbed")
            self.parser.parseBlocks(parent, [self.looseDetab(block)])
            self.parser.state.reset()
        else:
            parts = (block[: match.start()].rstrip("\n"), match[0].strip(), block[match.end() + 1 :])
            blocks[:0] = [part for part in parts if part.strip()]

    def _first(self, block: str) -> re.Match[str] | None:
        if START not in block:
            return None
        in_list = self.parser.state.isstate("list") and not block.startswith(" ")
        if not in_list and TOKEN.fullmatch(block.strip()):
            return None
        for match in _TOKEN_LINE.finditer(block):
            kind, indent = self._conversion.spots[int(match[2])].kind, len(match[1])
            loose = kind.startswith("language") or match.start() == 0
            if kind in _STANDS_ALONE and indent <= (self.tab_length if in_list else 3 if loose else 0):
                return match
        return None


def _evaluate(conversion: Conversion, root: Element) -> None:
    if conversion.spots:
        _restore_literals(conversion, root)
        _move_backlinks(conversion, root)
        cited_at = _citations(conversion, root)
        gather_languages(conversion, root)
        conversion.evaluate(cited_at)
    if conversion.alone and (errors := conversion.page.site.errors):
        raise BayesError("page.errors", listing=listing(errors.values()))


def _restore_literals(conversion: Conversion, root: Element) -> None:
    """What turned out to be an example in indented code gets its text back."""

    def source(match: re.Match[str]) -> str:
        conversion.live.discard(int(match[1]))
        line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
        margin = line[: len(line) - len(line.lstrip(" >"))]
        return code_escape(conversion.spot(match).source.replace("\n", "\n" + margin))

    for element in root.iter():
        if element.tag in _LITERAL and element.text and START in element.text:
            element.text = AtomicString(TOKEN.sub(source, element.text))


def _move_backlinks(conversion: Conversion, root: Element) -> None:
    """Markdown puts a footnote's link back in its last paragraph, which may be a block's token."""
    for note in root.iterfind(FOOTNOTES + "/li[p]"):
        last = note[-1]
        if (match := TOKEN.match(last.text or "")) and len(last) and conversion.spot(match).kind in _STANDS_ALONE:
            alone = Element("p")
            alone.text, last.text = match[0], match.string[match.end() :]
            note.insert(len(note) - 1, alone)


def _citations(conversion: Conversion, root: Element) -> dict[int, int | None]:
    """For each spot in a footnote with no block of its own, the line where that footnote is cited."""
    cited_at: dict[int, int | None] = {}
    for note in root.iterfind(FOOTNOTES + "/li"):
        numbers = [int(number) for number in TOKEN.findall("".join(note.itertext()))]
        if numbers and all(conversion.spots[number].kind != "block" for number in numbers):
            cited_at |= dict.fromkeys(numbers, conversion.scanner.line_of(f"[^{note.attrib['id'][3:]}]"))
    return cited_at


def _restore_attributes(conversion: Conversion, root: Element) -> None:
    """An image's text or a link's title holds no markup."""

    def text(match: re.Match[str]) -> str:
        fragment = conversion.fragments.get(int(match[1]))
        return fragment.plain if fragment else conversion.spot(match).source

    for element in root.iter() if conversion.spots else ():
        for name, value in element.items():
            if value and END in value:
                is_address = name in ("href", "src")
                element.set(name, TOKEN.sub((lambda m: conversion.spot(m).source) if is_address else text, value))


def _is_short_and_inline(fragment: Fragment) -> bool:
    """What is displayed has white space for its plain text, or around it."""
    return 0 < len(fragment.plain) <= _LONGEST_GLUED and fragment.plain == fragment.plain.strip()


class _Fill(Postprocessor):
    def __init__(self, conversion: Conversion) -> None:
        super().__init__(conversion.md)
        self._conversion = conversion

    def run(self, text: str) -> str:
        conversion = self._conversion
        filled = _IN_OUTPUT.sub(self._html, text) if START in text else text
        if conversion.finished:
            filled = self._unplaced_errors(text) + filled
        if not (conversion.alone and conversion.finished and (conversion.fragments or conversion.has_languages)):
            return filled
        site = conversion.page.site
        html = f"{inline_assets(site.catalogues, font='<math' in filled, mathjax=not conversion.math)}\n{filled}"
        return uncached(html, site.root) if site.used and CONTEXT in self.md.preprocessors else html

    def _unplaced_errors(self, text: str) -> str:
        """Those of prose in a language that is not published, which would otherwise be on no page."""
        failed = {number: each for number, each in self._conversion.fragments.items() if each.is_error}
        return "".join(f"<div>{wrapped(each)}</div>" for number, each in failed.items() if token(number) not in text)

    def _html(self, match: re.Match[str]) -> str:
        conversion, number = self._conversion, int(match[1] or match[3])
        before, after = match[2] or "", match[4] or ""
        spot, fragment = conversion.spots[number], conversion.fragments.get(number)
        if fragment is None:
            html = code_escape(spot.source)
        elif not conversion.finished:
            html = fragment.plain
        else:
            html = fragment.html if conversion.alone else wrapped(fragment)
            if (before or after) and _is_short_and_inline(fragment):
                # A browser would otherwise part a formula from its brackets, punctuation or particle.
                return f'<span class="bayes-glued">{before}{html}{after}</span>'
        return f"<p>{html}</p>" if match[1] and spot.kind not in _STANDS_ALONE else before + html + after
