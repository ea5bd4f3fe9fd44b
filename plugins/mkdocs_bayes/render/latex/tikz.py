"""A picture's painted shapes, as TikZ."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from mkdocs_bayes.render.latex.text import escaped
from mkdocs_bayes.render.paint import INK, painted
from mkdocs_bayes.render.picture import Picture
from mkdocs_bayes.render.wording import Runs

# In points. A picture that would not fit the page gets a smaller pixel.
_PIXEL, _WIDEST, _TALLEST = 0.7, 450, 560
_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}
_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_POINTS_A_LINE = 8


def tikz(picture: Picture, words: Callable[[Runs], str], options: str = "") -> str:
    bounds = picture.bounds
    room = min(_WIDEST / (bounds.right - bounds.left), _TALLEST / (bounds.bottom - bounds.top))
    pen = _Pen(painted(picture.shapes), min(_PIXEL, room))
    labels = (
        pen.node(words(label.runs), (label.x, label.y + 0.34 * label.size), label.size, label.anchor, INK)
        for label in picture.labels
    )
    opening = rf"\begin{{tikzpicture}}[x={pen.points(1)},y=-{pen.points(1)},inner sep=0pt{options}]"
    return "\n".join((opening, *pen.commands(), *labels, r"\end{tikzpicture}"))


class _Pen:
    def __init__(self, shapes: Element, pixel: float) -> None:
        self._shapes, self._pixel = shapes, pixel

    def points(self, pixels: float | str) -> str:
        return f"{round(float(pixels) * self._pixel, 3):g}pt"

    def commands(self) -> Iterator[str]:
        return self._group(self._shapes, 0j)

    def node(self, text: str, at: tuple[float, float], size: float, anchor: str, colour: str) -> str:
        ink = f",text={_colour(colour)}" * (colour != INK)
        return rf"\node[anchor={_ANCHORS[anchor]},size={self.points(size)}{ink}] at {_point(complex(*at))} {{{text}}};"

    def _group(self, group: Element, origin: complex) -> Iterator[str]:
        origin += sum(_pairs(group.get("transform", "")))
        if group.get("clip-path"):
            yield rf"\begin{{scope}}\clip {_outline(self._shapes.findall('clipPath/rect')[0], origin)};"
        for shape in group:
            if shape.tag == "g":
                yield from self._group(shape, origin)
            elif shape.tag == "text":
                at, size = origin + _at(shape, "x", "y"), float(shape.attrib["font-size"])
                yield self.node(
                    _text(shape), (at.real, at.imag), size, shape.attrib["text-anchor"], shape.attrib["fill"]
                )
            elif shape.tag != "clipPath":
                yield rf"\path[{','.join(self._paint(shape))}] {_outline(shape, origin)};"
        if group.get("clip-path"):
            yield r"\end{scope}"

    def _paint(self, shape: Element) -> Iterator[str]:
        paint = {name: value for name, value in shape.items() if value != "none"}
        if "fill" in paint:
            yield f"fill={_colour(paint['fill'])}"
        if "stroke" in paint:
            yield f"draw={_colour(paint['stroke'])},line width={self.points(paint.get('stroke-width', 1))}"
        if dashes := paint.get("stroke-dasharray", "").split():
            yield "dash pattern=" + " ".join(f"{('on', 'off')[n % 2]} {self.points(d)}" for n, d in enumerate(dashes))
        for name in ("opacity", "fill-opacity", "stroke-linecap", "stroke-linejoin"):
            if name in paint:
                yield f"{name.replace('stroke-line', 'line ').replace('-', ' ')}={paint[name]}"
        if paint.get("fill-rule") == "evenodd":
            yield "even odd rule"
        if corner := float(paint.get("rx", 0)):
            yield f"rounded corners={self.points(corner)}"


def _colour(colour: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(colour[1:]))


def _at(shape: Element, x: str, y: str) -> complex:
    return complex(float(shape.get(x, 0)), float(shape.get(y, 0)))


def _pairs(numbers: str) -> list[complex]:
    values = list(map(float, _NUMBER.findall(numbers)))
    return list(map(complex, values[::2], values[1::2]))


def _point(point: complex) -> str:
    return f"({round(point.real, 1):g},{round(point.imag, 1):g})"


def _outline(shape: Element, origin: complex) -> str:
    match shape.tag:
        case "circle":
            return f"{_point(origin + _at(shape, 'cx', 'cy'))} circle[radius={shape.attrib['r']}]"
        case "rect":
            return f"{_point(origin + _at(shape, 'x', 'y'))} rectangle +{_point(_at(shape, 'width', 'height'))}"
        case "line":
            return f"{_point(origin + _at(shape, 'x1', 'y1'))} -- {_point(origin + _at(shape, 'x2', 'y2'))}"
        case "polygon":
            return " -- ".join([*(_point(origin + each) for each in _pairs(shape.attrib["points"])), "cycle"])
    steps = _steps(shape.attrib["d"], origin)
    return "".join(("\n  " if n and n % _POINTS_A_LINE == 0 else " ") + step for n, step in enumerate(steps))[1:]


def _steps(path: str, origin: complex) -> Iterator[str]:
    at = 0j
    for command, numbers in re.findall(r"([MLCHVhz])([^MLCHVhz]*)", path):
        points = _pairs(numbers)
        if command == "z":
            yield "-- cycle"
        elif command == "C":
            at, shown = points[-1], [_point(origin + each) for each in points]
            yield from (".. controls {} and {} .. {}".format(*shown[n : n + 3]) for n in range(0, len(shown), 3))
        else:
            if command == "V":
                points = [complex(at.real, float(numbers))]
            elif command in "Hh":
                points = [complex(float(numbers) + at.real * (command == "h"), at.imag)]
            at = points[-1]
            yield "-- " * (command != "M") + " -- ".join(_point(origin + each) for each in points)


def _text(text: Element) -> str:
    written, drop = escaped(text.text or ""), 0
    for span in text:
        drop += int(span.get("dy", 0))
        script = r"\textsubscript" if drop > 0 else r"\textsuperscript"
        content = escaped(span.text or "")
        written += (f"{script}{{{content}}}" if drop else content) + escaped(span.tail or "")
    return written
