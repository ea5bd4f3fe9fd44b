"""Writes the stylesheet's paint into shapes as attributes, for a picture that goes where no stylesheet does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from mkdocs_bayes.render.assets import STYLESHEET, published

INK = "#1d2025"
PAINT = (
    *("fill", "fill-opacity", "fill-rule", "opacity"),
    *("stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"),
)
_AT_RULE = re.compile(r"@[^{}]*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}")
_RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")
_ANY_OF = re.compile(r":is\(([^()]*)\)")
_OF_TAGS_AND_CLASSES = re.compile(r"[\w.>\s-]+")
_VARIABLE = re.compile(r"var\(([\w-]+)(?:, ([^()]*))?\)")
_MIX = re.compile(r"color-mix\(in srgb, (#\w+) (\d+)%, (#\w+)\)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Properties = Mapping[str, str]


class _Rule(NamedTuple):
    """`selector` has compounds, such as "path.bayes-line", and the ">" between any of them."""

    selector: tuple[str, ...]
    properties: Properties


def painted(shapes: str) -> Element:
    """A group of the shapes, each of which states its whole paint in the light scheme."""
    group = fromstring(f'<g class="bayes-picture">{_NOT_IN_XML.sub(" ", shapes)}</g>')
    _paint([group], {"color": INK, **_root()})
    return group


def hue(name: str) -> str:
    return _resolved(f"var(--bayes-{name})", _root())


def _paint(lineage: Sequence[Element], inherited: Properties) -> None:
    element, style = lineage[-1], dict(inherited)
    for rule in _rules():
        if _matches(rule.selector, lineage):
            style |= rule.properties
    if element.tag == "g":
        for child in element:
            _paint([*lineage, child], style)
    else:
        element.attrib |= {name: _resolved(style[name], style) for name in PAINT if name in style}


def _resolved(value: str, style: Properties) -> str:
    while _VARIABLE.search(value):
        value = _VARIABLE.sub(lambda variable: style.get(variable[1], variable[2]), value)
    if "currentColor" in value:
        return _resolved(value.replace("currentColor", style["color"]), style)
    value = re.sub(r"#(\w)(\w)(\w)\b", r"#\1\1\2\2\3\3", value)
    if mix := _MIX.fullmatch(value):
        share, pairs = int(mix[2]) / 100, zip(bytes.fromhex(mix[1][1:]), bytes.fromhex(mix[3][1:]), strict=True)
        return "#" + bytes(round(share * one + (1 - share) * other) for one, other in pairs).hex()
    return value


def _matches(selector: Sequence[str], lineage: Sequence[Element]) -> bool:
    if not lineage:
        return False
    *outer, last = selector
    tag, *classes = last.split(".")
    if tag not in ("", lineage[-1].tag) or not set(classes) <= set(lineage[-1].get("class", "").split()):
        return False
    if outer and outer[-1] == ">":
        return _matches(outer[:-1], lineage[:-1])
    return not outer or any(_matches(outer, lineage[:end]) for end in range(1, len(lineage)))


def _root() -> Properties:
    return next(rule.properties for rule in _declared() if rule.selector == (":root",))


@cache
def _rules() -> Sequence[_Rule]:
    """Those that can paint a shape, the weakest first."""
    rules = (
        rule
        for rule in _declared()
        if _OF_TAGS_AND_CLASSES.fullmatch(" ".join(rule.selector))
        and any(name in (*PAINT, "color") or name.startswith("--") for name in rule.properties)
    )
    return sorted(rules, key=lambda r: ("".join(r.selector).count("."), sum(p[0].isalpha() for p in r.selector)))


@cache
def _declared() -> Sequence[_Rule]:
    return [
        _Rule(tuple(selector.split()), dict(re.findall(r"([\w-]+): ([^;]+);", body)))
        for selectors, body in _RULE.findall(_AT_RULE.sub("", published(STYLESHEET).decode()))
        for listed in re.split(r",(?![^()]*\))", selectors)
        for selector in _expanded(listed)
    ]


def _expanded(selector: str) -> Iterator[str]:
    if any_of := _ANY_OF.search(selector):
        for choice in any_of[1].split(","):
            yield from _expanded(selector.replace(any_of[0], choice.strip(), 1))
    else:
        yield selector
