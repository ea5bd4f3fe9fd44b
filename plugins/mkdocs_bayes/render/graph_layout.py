"""Places a graph that is given by shape alone. Graphviz sees no text, so no machine's fonts can move anything."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, groupby, islice, permutations
from typing import Any, NamedTuple

import msgspec

# A drawing of this width still fits a phone when its smallest text has shrunk to 11 px.
PHONE_WIDTH = 390
_PLATE_MARGIN = 12
_LABEL_HEIGHT = 14
_GAP = 22
_QUICK_ABOVE = 120

Point = tuple[float, float]


class Size(NamedTuple):
    width: int
    height: int
    round: bool


class Link(NamedTuple):
    source: int
    target: int
    both_ways: bool
    has_heads: bool = True
    sets_layers: bool = True


class Group(NamedTuple):
    members: tuple[int, ...]
    label_width: int


class Shape(NamedTuple):
    nodes: tuple[Size, ...]
    links: tuple[Link, ...]
    groups: tuple[Group, ...]
    by_springs: bool = False


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Route(NamedTuple):
    """A chain of cubic Bézier curves, and each arrowhead as its base and tip."""

    points: tuple[Point, ...]
    heads: tuple[tuple[Point, Point], ...]


class Placement(NamedTuple):
    """In pixels, with y downward. A group has several boxes only if no single one could hold just its members."""

    bounds: Box
    centres: tuple[Point, ...]
    routes: tuple[Route, ...]
    boxes: tuple[tuple[Box, ...], ...]

    @property
    def width(self) -> float:
        return self.bounds.right - self.bounds.left


@lru_cache(maxsize=256)
def place(shape: Shape) -> Placement:
    """Runs downward, or rightward where that turns a thin column into a row or makes a wide graph narrow."""
    if shape.by_springs:
        length = (max(size.width for size in shape.nodes) + _GAP + 6) / 72
        return _placement(
            shape,
            _graphviz(shape, f"mode=sgd;start=regular;overlap=scale;splines=true;edge[len={length}];", "", "neato"),
            (),
        )
    sets = [frozenset(group.members) for group in shape.groups]
    if any(a & b and not (a <= b or b <= a) for a, b in combinations(sets, 2)):
        return _overlapping(shape)
    down = _layered(shape, "TB")
    is_column = len({round(x) for x, _ in down.centres}) <= 1
    if is_column or (down.width > PHONE_WIDTH and len(shape.nodes) <= _QUICK_ABOVE):
        across = _layered(shape, "LR")
        if across.width <= max(PHONE_WIDTH, 0.6 * down.width):
            return across
    return down


def _layered(shape: Shape, direction: str) -> Placement:
    # A tree of plain edges needs no room for arrowheads.
    is_tree = len(shape.links) < len(shape.nodes) and not any(link.has_heads for link in shape.links)
    settings = f"rankdir={direction};nodesep={_GAP / 72};ranksep={0.22 if is_tree else 0.45};"
    if len(shape.nodes) + len(shape.links) > 2 * _QUICK_ABOVE:
        settings += "nslimit=1;mclimit=0.1;splines=line;"
    drawn = _graphviz(shape, settings, _clusters(shape.groups), "dot")
    return _placement(shape, drawn, [(_box(drawn[f"cluster{n}"]["bb"]),) for n in range(len(shape.groups))])


def _clusters(groups: Sequence[Group]) -> str:
    """Each plate goes inside the smallest that holds it. An empty table keeps room for its label."""
    order = sorted(range(len(groups)), key=lambda number: len(groups[number].members))
    pending: list[tuple[int, str]] = []
    for number in order:
        members, label_width = groups[number]
        inner = [entry for entry in pending if groups[entry[0]].members[0] in members]
        cell = f'<td width="{label_width}" height="{_LABEL_HEIGHT - 8}"></td>'
        room = f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'
        content = "".join(text for _, text in inner) + "".join(f"n{member};" for member in members)
        cluster = f"subgraph cluster{number}{{label={room};labelloc=b;labeljust=r;margin={_PLATE_MARGIN};{content}}}"
        pending = [*(entry for entry in pending if entry not in inner), (number, cluster)]
    return "".join(text for _, text in pending)


def _graphviz(shape: Shape, settings: str, extra: str, program: str) -> dict[str, Any]:
    """Every node, cluster and edge by its name."""
    from pygraphviz import AGraph

    nodes = "".join(
        f"n{number}[width={size.width / 72},height={size.height / 72},shape={'circle' if size.round else 'box'}];"
        for number, size in enumerate(shape.nodes)
    )
    links = "".join(
        f"n{link.source}->n{link.target}[id=e{number}{_attributes(link)}];" for number, link in enumerate(shape.links)
    )
    text = f'digraph{{{settings}node[label="",fixedsize=true];edge[arrowsize=0.8];{nodes}{extra}{links}}}'
    drawn = msgspec.json.decode(AGraph(string=text).draw(format="json0", prog=program))
    return {each["name"]: each for each in drawn.get("objects", ())} | {e["id"]: e for e in drawn.get("edges", ())}


def _attributes(link: Link) -> str:
    heads = ",dir=both" if link.both_ways else "" if link.has_heads else ",dir=none"
    return heads + (",constraint=false" if link.both_ways or not link.sets_layers else "")


def _point(text: str) -> Point:
    x, y = text.split(",")[-2:]
    return float(x), -float(y)


def _box(text: str) -> Box:
    left, bottom, right, top = map(float, text.split(","))
    return Box(left, -top, right, -bottom)


def _route(text: str) -> Route:
    words = text.split()
    points = tuple(_point(word) for word in words if word[0] not in "se")
    return Route(points, tuple((points[0 if w[0] == "s" else -1], _point(w)) for w in words if w[0] in "se"))


def _centres(shape: Shape, drawn: dict[str, Any]) -> tuple[Point, ...]:
    return tuple(_point(drawn[f"n{number}"]["pos"]) for number in range(len(shape.nodes)))


def _around(centre: Point, size: Size) -> Box:
    x, y = centre
    return Box(x - size.width / 2, y - size.height / 2, x + size.width / 2, y + size.height / 2)


def _hull(boxes: Sequence[Box], margin: float) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes or [Box(0, 0, 0, 0)], strict=True)
    return Box(min(lefts) - margin, min(tops) - margin, max(rights) + margin, max(bottoms) + margin)


def _placement(shape: Shape, drawn: dict[str, Any], boxes: Sequence[tuple[Box, ...]]) -> Placement:
    centres = _centres(shape, drawn)
    routes = tuple(_route(drawn[f"e{number}"]["pos"]) for number in range(len(shape.links)))
    everything = [
        *map(_around, centres, shape.nodes),
        *(box for group in boxes for box in group),
        *(Box(x, y, x, y) for route in routes for x, y in route.points),
    ]
    return Placement(_hull(everything, 6), centres, routes, tuple(boxes))


def _overlapping(shape: Shape) -> Placement:
    """Graphviz would put a shared node in one plate only, so here each set of plates gets a column of its own."""
    plates = [
        tuple(n for n, group in enumerate(shape.groups) if node in group.members) for node in range(len(shape.nodes))
    ]
    columns = _column_order(list(dict.fromkeys(filter(None, plates))), len(shape.groups))
    depth = len(shape.groups) * (_PLATE_MARGIN + _LABEL_HEIGHT)
    ranked = _centres(shape, _graphviz(shape, f"ranksep={(depth + 8) / 72};", "", "dot"))
    levels = [y for (_, y), held in zip(ranked, plates, strict=True) if held]
    # A node outside every plate is centred if it is above or below them all, and stands aside otherwise.
    cells: dict[tuple[tuple[int, ...] | None, float], list[int]] = {}
    for node in sorted(range(len(plates)), key=ranked.__getitem__):
        y = ranked[node][1]
        cells.setdefault((plates[node] if min(levels) <= y <= max(levels) else None, y), []).append(node)

    def span(nodes: list[int]) -> float:
        return sum(shape.nodes[node].width + _GAP for node in nodes) - _GAP

    middles: dict[tuple[int, ...] | None, float] = {}
    right = 0.0
    for column in (*columns, ()):
        middles[None] = (right - _GAP) / 2
        widths = [span(nodes) for (held, _), nodes in cells.items() if held == column]
        widest = max([0, *widths, *(shape.groups[number].label_width / 2 for number in column)])
        middles[column] = right + widest / 2
        right += widest + _GAP + 8 * len(shape.groups)
    pins = ""
    for (held, y), nodes in cells.items():
        x = middles[held] - span(nodes) / 2
        for node in nodes:
            pins += f'n{node}[pos="{x + shape.nodes[node].width / 2},{-y}"];'
            x += shape.nodes[node].width + _GAP
    drawn = _graphviz(shape, "splines=true;", pins, "nop2")
    return _placement(shape, drawn, _plate_boxes(shape, _centres(shape, drawn), plates, columns))


def _runs(columns: Sequence[tuple[int, ...]], plate: int) -> list[list[tuple[int, ...]]]:
    return [list(run) for held, run in groupby(columns, key=lambda column: plate in column) if held]


def _column_order(columns: list[tuple[int, ...]], plates: int) -> Sequence[tuple[int, ...]]:
    """The order, among the first few hundred, that leaves the plates in the fewest pieces."""
    orders = islice(permutations(sorted(columns)), 720)
    return min(orders, key=lambda order: sum(len(_runs(order, plate)) for plate in range(plates)))


def _plate_boxes(
    shape: Shape, centres: Sequence[Point], plates: Sequence[tuple[int, ...]], columns: Sequence[tuple[int, ...]]
) -> list[tuple[Box, ...]]:
    """Larger plates get wider margins, so that no two borders or labels coincide."""
    by_size = sorted(range(len(shape.groups)), key=lambda number: len(shape.groups[number].members))
    boxes = []
    for number, group in enumerate(shape.groups):
        turn = by_size.index(number)
        pieces = []
        for run in _runs(columns, number):
            held = [_around(centres[node], shape.nodes[node]) for node in group.members if plates[node] in run]
            left, top, right, bottom = _hull(held, 10 + 6 * turn)
            extra = max(0, group.label_width + 12 - (right - left)) / 2
            pieces.append(Box(left - extra, top, right + extra, bottom + (turn + 1) * _LABEL_HEIGHT))
        boxes.append(tuple(pieces))
    return boxes
