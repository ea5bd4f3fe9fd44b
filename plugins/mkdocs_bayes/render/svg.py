"""A figure as a file of its own, in SVG plain enough for any slide or drawing program."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from bayes_core.structs import replace
from mkdocs_bayes.document import Figure, Inline, Math
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.diagram import text_shape
from mkdocs_bayes.render.legend import SAMPLE_HEIGHT, SAMPLE_WIDTH
from mkdocs_bayes.render.lettering import spans_of, spelled, width
from mkdocs_bayes.render.markup import element
from mkdocs_bayes.render.node_face import Text
from mkdocs_bayes.render.paint import hue, painted
from mkdocs_bayes.render.picture import LABEL_SIZE, Draughtsman, Label, Picture
from mkdocs_bayes.render.wording import Runs, side_by_side, wordings

_MARGIN = 10
_NARROWEST_TEXT = 320
_SANS = "Helvetica, Arial, 'Apple SD Gothic Neo', 'Malgun Gothic', 'Noto Sans CJK KR', sans-serif"
_SERIF = "'STIX Two Text', 'Times New Roman', Times, serif"
_ITALICS = re.compile("((?:[ℎ\U0001d434-\U0001d467\U0001d6e2-\U0001d71b][\u0300-\u036f]*)+)")
_FOR_THE_PAGE = ("class", "style", "data-mark", "lang")


def figure_svg(figure: Figure, title: Inline, catalogues: Sequence[Catalogue]) -> str:
    picture = Draughtsman(catalogues).picture(figure.drawing)
    samples, meanings = _legend(picture)
    whole = Picture(picture.shapes + samples, picture.area, [*picture.labels, *meanings])
    for _, caption in wordings(figure.caption, catalogues) if figure.caption else ():
        for line in _wrapped(caption, _room(picture)):
            whole = replace(whole, labels=[*whole.labels, Label(line, _middle(picture), whole.bounds.bottom + 11)])
    bounds = whole.bounds
    left = math.floor(min([bounds.left, *(label.x - SAMPLE_WIDTH - 6 for label in meanings)])) - _MARGIN
    top = math.floor(bounds.top) - _MARGIN
    size = {"width": math.ceil(bounds.right) + _MARGIN - left, "height": math.ceil(bounds.bottom) + _MARGIN - top}

    named = (("title", figure.caption or title), ("desc", figure.description))
    names = "".join(element(tag, {}, spelled(spans_of(side_by_side(text, catalogues)))) for tag, text in named)
    texts = (Text(spans_of(label.runs), label.x, label.y, label.size, label.anchor) for label in whole.labels)
    content = painted(names + whole.shapes + "".join(map(text_shape, texts)))
    for text in list(content.iter("text")):
        _set_in_common_fonts(text)
    for each in content.iter():
        each.attrib = {name: value for name, value in each.items() if name not in _FOR_THE_PAGE}

    lengths = {name: str(length) for name, length in size.items()}
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {size['width']} {size['height']}")
    root.attrib |= {**lengths, "role": "img", "font-family": _SANS, "xml:lang": catalogues[0].language}
    root.extend(content[:2])
    SubElement(root, "rect", lengths, fill=hue("paper"))
    SubElement(root, "g", transform=f"translate({-left} {-top})").extend(content[2:])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _room(picture: Picture) -> float:
    """For what is written under it."""
    return max(picture.bounds.right - picture.bounds.left, _NARROWEST_TEXT)


def _middle(picture: Picture) -> float:
    return (picture.area.left + picture.area.right) / 2


def _wrapped(runs: Runs, room: float) -> list[Runs]:
    lines: list[Runs] = [()]
    for run in runs:
        for word in [run] if isinstance(run, Math) else re.split("(?= )", run):
            if isinstance(word, str) and word[:1] == " " and width(spans_of((*lines[-1], word)), LABEL_SIZE) > room:
                lines.append((word[1:],))
            else:
                lines[-1] += (word,)
    return lines


def _legend(picture: Picture) -> tuple[str, list[Label]]:
    """In rows under the picture."""
    room = _room(picture)
    lengths = [SAMPLE_WIDTH + 18 + width(spans_of(runs), LABEL_SIZE) for _, runs in picture.legend]
    rows: list[list[int]] = []
    for entry, length in enumerate(lengths):
        if not rows or sum(lengths[each] for each in rows[-1]) + length > room:
            rows.append([])
        rows[-1].append(entry)
    samples, labels = "", []
    for number, row in enumerate(rows):
        x = _middle(picture) - max(sum(lengths[entry] for entry in each) for each in rows) / 2 + 12
        y = picture.bounds.bottom + 8 + number * (SAMPLE_HEIGHT + 4)
        for entry in row:
            sample, runs = picture.legend[entry]
            samples += f'<g transform="translate({x:.1f} {y:.1f})">{sample}</g>'
            labels.append(Label(runs, x + SAMPLE_WIDTH + 6, y + SAMPLE_HEIGHT / 2, "start"))
            x += lengths[entry]
    return samples, labels


def _set_in_common_fonts(text: Element) -> None:
    """Few fonts have Unicode's mathematical italics, so those become ordinary letters in an italic face."""
    text.set("xml:space", "preserve")
    for span in list(text):
        if span.get("class"):
            span.set("font-family", _SERIF)
            span.text, *rest = _ITALICS.split(span.text or "")
            for italics, after in zip(rest[::2], rest[1::2], strict=True):
                inner = SubElement(span, "tspan", {"font-style": "italic"})
                inner.text, inner.tail = unicodedata.normalize("NFKC", italics), after
