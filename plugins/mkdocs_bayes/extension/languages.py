"""The author's prose in `/// ko` and `/// en` blocks."""

from __future__ import annotations

from itertools import pairwise
from xml.etree.ElementTree import Element

from bayes_core.errors import NotationError, did_you_mean
from bayes_core.structs import replace
from mkdocs_bayes.extension.conversion import Conversion
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import TOKEN
from mkdocs_bayes.render.markup import LANGUAGE_CLASS

FOOTNOTES = "div[@class='footnote']/ol"


def gather_languages(conversion: Conversion, root: Element) -> None:
    """Wraps what stands between a language's two lines, or drops it where that language is not published."""
    if not any(spot.kind == "language" for spot in conversion.spots):
        return
    blocks = [block for parent in list(root.iter()) for block in _wrap(conversion, parent)]
    _wrap_in_text(conversion, root)
    for number in conversion.live:
        _mark_stray(conversion, number)
    published = [catalogue.language for catalogue in conversion.page.site.catalogues]
    conversion.has_languages |= len(published) > 1
    for block, parent in [*_footnotes(root, [block for block, _ in blocks]), *blocks]:
        if block.get("lang") not in published:
            parent.remove(block)
        elif len(published) == 1:
            del block.attrib["class"]
            if block.tag == "div":
                position = list(parent).index(block)
                parent[position : position + 1] = list(block)


def _wrap(conversion: Conversion, parent: Element) -> list[tuple[Element, Element]]:
    kept: list[Element] = []
    blocks = []
    opened: tuple[int, int] | None = None
    for child in parent:
        match = TOKEN.fullmatch(child.text or "") if child.tag == "p" else None
        kind = conversion.spot(match).kind if match else None
        if match and kind == "language":
            opened = int(match[1]), len(kept)
        elif match and kind == "language end" and opened:
            (number, position), opened = opened, None
            conversion.live.discard(int(match[1]))
            if (code := conversion.spots[number].text) in conversion.languages:
                conversion.live.discard(number)
                block = Element("div", {"class": LANGUAGE_CLASS, "lang": code})
                block.extend(kept[position + 1 :])
                kept[position:] = [block]
                blocks.append((block, parent))
            continue
        kept.append(child)
    if len(kept) != len(parent):
        parent[:] = kept
    return blocks


def _wrap_in_text(conversion: Conversion, root: Element) -> None:
    """In raw HTML, and in an element that Markdown reads as one line, there are no paragraphs to wrap."""
    if not any(conversion.spots[number].kind == "language" for number in conversion.live):
        return
    for element in root.iter():
        element.text = element.text and _with_spans(conversion, element.text)
        element.tail = element.tail and _with_spans(conversion, element.tail)
    raw = conversion.md.htmlStash.rawHtmlBlocks
    raw[:] = [_with_spans(conversion, html) if isinstance(html, str) else html for html in raw]


def _with_spans(conversion: Conversion, text: str) -> str:
    published = [catalogue.language for catalogue in conversion.page.site.catalogues]
    marks = [match for match in TOKEN.finditer(text) if conversion.spot(match).kind.startswith("language")]
    for opening, closing in reversed(list(pairwise(marks))):
        code = conversion.spot(opening).text
        if code in conversion.languages and conversion.spot(closing).kind == "language end":
            conversion.live -= {int(opening[1]), int(closing[1])}
            content = text[opening.end() : closing.start()] if code in published else ""
            if content and len(published) > 1:
                tags = (f'<span class="{LANGUAGE_CLASS}" lang="{code}">', "</span>")
                content = content.join(conversion.add(Fragment(tag), "") for tag in tags)
            text = text[: opening.start()] + content + text[closing.end() :]
    return text


def _mark_stray(conversion: Conversion, number: int) -> None:
    spot, languages = conversion.spots[number], conversion.page.site.settings.languages
    if spot.kind == "language" and spot.text not in conversion.languages:
        fault = NotationError("page.unknown_language", code=spot.text, hint=did_you_mean(spot.text, languages))
    elif spot.kind == "language":
        fault = NotationError("page.unclosed_language", code=spot.text)
    else:
        return
    conversion.spots[number] = replace(spot, kind="fault", fault=fault)


def _footnotes(root: Element, blocks: list[Element]) -> list[tuple[Element, Element]]:
    """A footnote that is cited in one language alone has that language."""
    notes = root.find(FOOTNOTES)
    if notes is None:
        return []
    everything, marked = "".join(root.itertext()), []
    texts = [(block.attrib["lang"], "".join(block.itertext())) for block in blocks]
    for count, note in enumerate(notes, 1):
        citation = f"[^{note.attrib['id'][3:]}]"
        citing = [code for code, text in texts for _ in range(text.count(citation))]
        if len(set(citing)) == 1 and len(citing) == everything.count(citation):
            note.attrib |= {"class": LANGUAGE_CLASS, "lang": citing[0]}
            marked.append((note, notes))
        # A hidden note would otherwise shift the numbers of those after it.
        note.set("value", str(count))
    return marked
