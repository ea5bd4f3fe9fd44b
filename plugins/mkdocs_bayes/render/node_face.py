"""What is written inside a node, and how large the node must be to hold it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec import Struct

from bayes_core.structs import replace
from mkdocs_bayes.document import Inline
from mkdocs_bayes.figures import Bar, Node
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.lettering import SYMBOL_SIZE, TEXT_SIZE, Span, Spans, broken, spans_of, symbol_spans, width
from mkdocs_bayes.render.wording import wordings

BAR_LENGTH = 44
_LINE = 16
_DIAMETER = 42
_LARGEST_CIRCLE = 58


class Text(Struct, frozen=True):
    """A line, with the middle of its height at `y` from the node's centre.

    Every language has a line of its own. When the reader chooses one, what is left moves by `shift` to close the gap.
    """

    spans: Spans
    x: float = 0
    y: float = 0
    size: int = TEXT_SIZE
    anchor: str = "middle"
    language: str = ""
    shift: float = 0


class Gauge(Struct, frozen=True):
    x: float
    y: float
    share: float


class Face(Struct, frozen=True):
    width: int
    height: int
    round: bool
    texts: Sequence[Text]
    gauges: Sequence[Gauge] = ()


class _Stack(Struct, frozen=True):
    """Lines from the top down. `slack` is the height that is freed when only one language shows."""

    texts: Sequence[Text]
    height: float
    slack: float = 0

    @property
    def width(self) -> float:
        return max(width(text.spans, text.size) for text in self.texts)


def has_words(node: Node) -> bool:
    """Whether its face needs the catalogues."""
    return bool(node.bars) or (node.text, node.label, node.note) != (None, None, None)


def node_face(node: Node, catalogues: Sequence[Catalogue]) -> Face:
    if node.text is not None:
        stack = _stack(node.text, catalogues)
        texts = [replace(text, y=text.y - stack.height / 2) for text in stack.texts]
        return Face(max(math.ceil(stack.width) + 12, 28), math.ceil(stack.height) + 12, False, texts)
    symbol = symbol_spans(node.name, node.index)
    name = _Stack([Text(symbol, y=10, size=SYMBOL_SIZE)], 22) if symbol else _word(node)
    extras = [_stack(text, catalogues) for text in (node.label, node.note) if text is not None]
    if symbol and not extras and not node.bars and name.width + 16 <= _LARGEST_CIRCLE:
        diameter = max(_DIAMETER, math.ceil(name.width + 16))
        return Face(diameter, diameter, True, [Text(symbol, y=-1, size=SYMBOL_SIZE)])

    stacks = [name, *extras]
    rows = [(bar, _stack(bar.label, catalogues), _stack(bar.text, catalogues)) for bar in node.bars]
    height = sum(stack.height for stack in stacks) + sum(max(a.height, b.height) for _, a, b in rows) + 3 * bool(rows)
    texts = []
    top, freed = -height / 2, sum(stack.slack for stack in stacks) / 2
    for stack in stacks:
        texts += [replace(text, y=text.y + top, shift=text.shift + freed) for text in stack.texts]
        top, freed = top + stack.height, freed - stack.slack
    row_texts, gauges, row_width = _bar_rows(rows, top + 3)
    widest = max(row_width, *(stack.width for stack in stacks))
    return Face(max(math.ceil(widest) + 20, 48), max(math.ceil(height) + 14, 36), False, texts + row_texts, gauges)


def _word(node: Node) -> _Stack:
    lines = broken((Span(node.name),))
    if node.index:
        lines[-1] += (Span(node.index, level=-1),)
    return _Stack([Text(line, y=(row + 0.5) * 18, size=14) for row, line in enumerate(lines)], 18 * len(lines))


def _stack(inline: Inline, catalogues: Sequence[Catalogue]) -> _Stack:
    each = [(language, broken(spans_of(runs))) for language, runs in wordings(inline, catalogues)]
    tallest = max(len(lines) for _, lines in each)
    texts: list[Text] = []
    for language, lines in each:
        shift = ((tallest - len(lines)) / 2 - len(texts)) * _LINE
        for line in lines:
            texts.append(Text(line, y=(len(texts) + 0.5) * _LINE, language=language, shift=shift))
    return _Stack(texts, len(texts) * _LINE, (len(texts) - tallest) * _LINE)


def _bar_rows(rows: Sequence[tuple[Bar, _Stack, _Stack]], top: float) -> tuple[list[Text], list[Gauge], float]:
    if not rows:
        return [], [], 0
    labels, values = max(label.width for _, label, _ in rows), max(value.width for _, _, value in rows)
    total = labels + values + BAR_LENGTH + 10
    start = labels + 5 - total / 2
    texts: list[Text] = []
    gauges: list[Gauge] = []
    for bar, label, value in rows:
        height = max(label.height, value.height)
        for stack, x, anchor in ((label, start - 5, "end"), (value, start + BAR_LENGTH + 5, "start")):
            y = top + (height - stack.height) / 2
            texts += [replace(t, x=x, y=t.y + y, anchor=anchor, shift=t.shift + stack.slack / 2) for t in stack.texts]
        gauges.append(Gauge(start, top + height / 2, bar.probability))
        top += height
    return texts, gauges, total
