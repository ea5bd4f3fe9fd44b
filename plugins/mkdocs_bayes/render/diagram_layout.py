"""Where everything in a diagram falls. Nothing here knows of SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec import Struct

from bayes_core.structs import replace
from mkdocs_bayes.figures import Diagram, Frame
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.graph_layout import Group, Link, Placement, Point, Route, Shape, Size, place
from mkdocs_bayes.render.grid_layout import on_grid
from mkdocs_bayes.render.lettering import Span, Spans, width, with_italics
from mkdocs_bayes.render.node_face import Face, node_face

PLATE_TEXT_SIZE = 14


class DiagramLayout(Struct, frozen=True):
    """`faces` and the placement follow the order of the diagram's nodes and edges, and of `plate_labels`."""

    faces: Sequence[Face]
    plate_labels: Sequence[Spans]
    placement: Placement


def lay_out_diagram(diagram: Diagram, catalogues: Sequence[Catalogue]) -> DiagramLayout:
    faces = [node_face(replace(node, name=node.drawn_as or node.name), catalogues) for node in diagram.nodes]
    number = {node.name: position for position, node in enumerate(diagram.nodes)}
    plates = [(plate, tuple(number[name] for name in plate.nodes if name in number)) for plate in diagram.plates]
    plates = [(plate, members) for plate, members in plates if members]
    labels = [_label(plate) for plate, _ in plates]
    shape = Shape(
        tuple(Size(face.width, face.height, face.round) for face in faces),
        tuple(
            Link(
                number[edge.source],
                number[edge.target],
                edge.bidirected,
                not edge.undirected,
                edge.sets_layers and edge.style != "added",
            )
            for edge in diagram.edges
        ),
        tuple(Group(members, math.ceil(0.85 * width(_label(plate), PLATE_TEXT_SIZE))) for plate, members in plates),
        diagram.by_springs,
    )
    if shape not in diagram.placed:
        cells = [node.cell for node in diagram.nodes if node.cell]
        diagram.placed[shape] = on_grid(shape, cells) if cells and len(cells) == len(faces) else place(shape)
    return DiagramLayout(faces, labels, diagram.placed[shape])


def _label(plate: Frame) -> Spans:
    return (Span(with_italics(plate.label), mathematical=True),)


def midpoint(route: Route) -> tuple[Point, Point]:
    """The middle of an edge, and the unit vector along it there."""
    curves = (len(route.points) - 1) // 3
    start = 3 * (curves // 2)
    a, b, c, d = (complex(*point) for point in route.points[start : start + 4])
    at, along = ((a + 3 * b + 3 * c + d) / 8, c + d - a - b) if curves % 2 else (a, d - a)
    along /= abs(along) or 1
    return (at.real, at.imag), (along.real, along.imag)
