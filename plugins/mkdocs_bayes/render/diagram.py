"""A diagram as SVG. Each role and each style of edge has a shape of its own as well as a colour."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from markupsafe import Markup

from bayes_core.structs import replace
from mkdocs_bayes.document import Inline, say
from mkdocs_bayes.figures import Diagram, Edge, Node
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.diagram_layout import PLATE_TEXT_SIZE, lay_out_diagram, midpoint
from mkdocs_bayes.render.graph_layout import Box, Point, Route
from mkdocs_bayes.render.legend import legend_html
from mkdocs_bayes.render.lettering import TEXT_SIZE, Spans
from mkdocs_bayes.render.markup import LANGUAGE_CLASS, concatenated, element
from mkdocs_bayes.render.node_face import BAR_LENGTH, Face, Text, has_words
from mkdocs_bayes.render.wording import Wording

_SMALLEST_TEXT = 11.1
_BEYOND_TWO_BYTES = re.compile("[\U00010000-\U0010ffff]")
_SAMPLE_ROUTE = Route(((1, 9), (8, 9), (14, 9), (20, 9)), (((20, 9), (28, 9)),))
_SAMPLE_BOTH_WAYS = Route(((8, 9), (12, 9), (16, 9), (20, 9)), (((8, 9), (0, 9)), ((20, 9), (28, 9))))


def edge_mark(one: str, other: str) -> str:
    """What a step calls the edges between two nodes, whichever way they point."""
    return "→".join(sorted((one, other)))


def diagram_html(diagram: Diagram, wording: Wording) -> tuple[Markup, Markup]:
    """The picture, which shrinks until its text is 11 px and then scrolls, and its legend."""
    nodes = tuple(replace(node, bars=tuple(node.bars)) if node.bars != () else node for node in diagram.nodes)
    hashable = replace(diagram, nodes=nodes, edges=tuple(diagram.edges), plates=tuple(diagram.plates))
    picture = _drawn(hashable, wording.catalogues if any(map(has_words, nodes)) else ())
    return picture, legend_html(list(diagram_legend(diagram)), wording)


@lru_cache(maxsize=128)
def _drawn(diagram: Diagram, catalogues: tuple[Catalogue, ...]) -> Markup:
    """Cached, since a course comes back to a few networks again and again. One without words serves every language."""
    return scaled_svg(*diagram_shapes(diagram, catalogues))


def scaled_svg(shapes: Markup, bounds: Box) -> Markup:
    width, height = math.ceil(bounds.right - bounds.left), math.ceil(bounds.bottom - bounds.top)
    attributes = {
        "viewBox": f"{bounds.left:.0f} {bounds.top:.0f} {width} {height}",
        "width": str(width),
        "style": f"min-width:{math.ceil(width * _SMALLEST_TEXT / TEXT_SIZE)}px",
    }
    # As references: one mathematical letter would make every character of the page's str four bytes wide.
    shapes = Markup(_BEYOND_TWO_BYTES.sub(lambda letter: f"&#{ord(letter[0])};", shapes))
    return element("svg", attributes, shapes)


def diagram_shapes(diagram: Diagram, catalogues: Sequence[Catalogue]) -> tuple[Markup, Box]:
    layout = lay_out_diagram(diagram, catalogues)
    bounds, centres, routes, boxes = layout.placement
    plates = (_plate(box, label) for label, pieces in zip(layout.plate_labels, boxes, strict=True) for box in pieces)
    edges = (_edge(e, route, edge_mark(e.source, e.target)) for e, route in zip(diagram.edges, routes, strict=True))
    return concatenated((*plates, *edges, *map(_node, diagram.nodes, layout.faces, centres))), bounds


def diagram_legend(diagram: Diagram) -> Iterator[tuple[str, Inline]]:
    given = dict(diagram.legend)
    roles = {node.role for node in diagram.nodes}
    for role in ("query", "intervened", "evidence", "marked", "hidden", "unobserved", "plain"):
        if role in roles and (role != "plain" or role in given):
            outline = _outline(role, Face(16, 16, True, ()))
            sample = f'<g class="bayes-node bayes-{role}" transform="translate(14 9)">{outline}</g>'
            yield sample, given.get(role) or say(f"reader.{role}")
    for role in ("factor", "clique", "separator"):
        if role in roles:
            outline = _outline(role, Face(24, 16, False, ()))
            yield f'<g class="bayes-node bayes-{role}" transform="translate(14 9)">{outline}</g>', say(f"markov.{role}")
    for role in ("decision", "utility"):
        if role in roles:
            sample = f'<g class="bayes-node bayes-{role}" transform="translate(14 9)">'
            yield f"{sample}{_outline(role, Face(16, 16, True, ()))}</g>", say(f"decisions.{role}")
    line = Route(((0, 9), (9, 9), (19, 9), (28, 9)), ())
    if any(edge.style == "added" for edge in diagram.edges):
        yield _edge(Edge("", "", "added"), line), given.get("added") or say("markov.added")
    sample_route = line if any(edge.undirected for edge in diagram.edges) else _SAMPLE_ROUTE
    styles = {edge.style for edge in diagram.edges}
    for style in ("open", "blocked", "cut"):
        if style in styles:
            yield _edge(Edge("", "", style), sample_route), given.get(style) or say(f"reader.{style}")
    if any(edge.bidirected for edge in diagram.edges):
        sample = _edge(Edge("", "", bidirected=True), _SAMPLE_BOTH_WAYS)
        yield sample, given.get("bidirected") or say("reader.bidirected")


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _points(*points: Point) -> str:
    return " ".join([_number(value) for point in points for value in point])


def _plate(box: Box, label: Spans) -> Markup:
    left, top, right, bottom = map(round, box)
    outline = Markup(f'<rect x="{left}" y="{top}" width="{right - left}" height="{bottom - top}" rx="6"/>')
    text = text_shape(Text(label, right - 6, bottom - 11, PLATE_TEXT_SIZE, "end"))
    return element("g", {"class": "bayes-plate"}, outline, text)


@lru_cache(maxsize=1024)
def _edge(edge: Edge, route: Route, mark: str | None = None) -> Markup:
    shapes = f'<path d="M{_points(route.points[0])}C{_points(*route.points[1:])}"/>'
    for (x, y), tip in route.heads:
        across_x, across_y = 0.36 * (y - tip[1]), 0.36 * (tip[0] - x)
        shapes += f'<polygon points="{_points(tip, (x + across_x, y + across_y), (x - across_x, y - across_y))}"/>'
    if edge.style == "cut":
        (x, y), (along_x, along_y) = midpoint(route)
        u, v = 4 * (along_x - along_y), 4 * (along_x + along_y)
        cross = f"M{_points((x - u, y - v), (x + u, y + v))}M{_points((x + v, y - u), (x - v, y + u))}"
        shapes += f'<path class="bayes-cross" d="{cross}"/>'
    kind = "bayes-edge" + f" bayes-{edge.style}" * (edge.style != "plain") + " bayes-bidirected" * edge.bidirected
    return element("g", {"class": kind, "data-mark": mark}, Markup(shapes))


def _outline(role: str, face: Face) -> Markup:
    def border(inset: float) -> str:
        width, height = face.width - 2 * inset, face.height - 2 * inset
        if role == "utility":
            # A diamond, drawn out sideways around a longer name.
            x, y, flat = width / 2, height / 2, 0 if face.round else width / 2 - 10
            corners = ((-x, 0), (-flat, -y), (flat, -y), (x, 0), (flat, y), (-flat, y))
            return f'<polygon points="{_points(*corners)}"/>'
        if face.round and role not in ("intervened", "decision"):
            return f'<circle r="{width / 2:g}"/>'
        corner = 0 if role in ("intervened", "factor", "separator", "decision") else min(12, height / 2) - inset
        return f'<rect x="{-width / 2:g}" y="{-height / 2:g}" width="{width:g}" height="{height:g}" rx="{corner:g}"/>'

    return Markup(border(0) + border(3) * (role == "query"))


def _node(node: Node, face: Face, centre: Point) -> Markup:
    gauges = "".join(
        f'<path class="bayes-gauge" d="M{_points((gauge.x, gauge.y))}h{BAR_LENGTH}"/>'
        f'<path class="bayes-level" d="M{_points((gauge.x, gauge.y))}h{_number(gauge.share * BAR_LENGTH)}"/>'
        for gauge in face.gauges
    )
    attributes = {
        "class": f"bayes-node bayes-{node.role}",
        "data-mark": node.name,
        "transform": f"translate({_points(centre)})",
    }
    return element("g", attributes, _outline(node.role, face), Markup(gauges), *map(text_shape, face.texts))


@lru_cache(maxsize=1024)
def text_shape(text: Text) -> Markup:
    attributes = {
        "x": _number(text.x) if text.x else None,
        "y": _number(text.y + 0.34 * text.size),
        "font-size": str(text.size),
        "text-anchor": text.anchor,
        "class": LANGUAGE_CLASS if text.language else None,
        "lang": text.language,
        "style": f"--shift:{text.shift:g}px" if text.shift else None,
    }
    return element("text", attributes, concatenated(_spans(text.spans)))


def _spans(spans: Spans) -> Iterator[str]:
    level = 0
    for span in spans:
        attributes = {
            "class": "bayes-symbol" * span.mathematical,
            "dy": str(4 * (level - span.level)) if span.level != level else None,
            "font-size": str(TEXT_SIZE) if span.level else None,
        }
        level = span.level
        yield element("tspan", attributes, span.text) if any(attributes.values()) else span.text
