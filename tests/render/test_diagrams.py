import math
import random
from itertools import combinations

import pytest

from mkdocs_bayes import figures as f
from mkdocs_bayes.document import Math
from mkdocs_bayes.render.diagram_layout import lay_out_diagram
from mkdocs_bayes.render.graph_layout import PHONE_WIDTH
from mkdocs_bayes.render.lettering import spans_of, symbol_spans
from render.samples import CROSSED, NESTED, WIDE, catalogues


def random_diagram(seed):
    chance = random.Random(seed)
    names = [chance.choice(["X", "긴이름", "LongerName"]) + str(n) for n in range(chance.randint(2, 9))]
    edges = [
        f.Edge(*pair, bidirected=chance.random() < 0.1) for pair in combinations(names, 2) if chance.random() < 0.3
    ]
    members = [chance.sample(names, chance.randint(1, len(names))) for _ in range(chance.randint(0, 3))]
    return f.Diagram([f.Node(name) for name in names], edges, [f.Frame("i = 1, …, N", tuple(m)) for m in members])


@pytest.mark.parametrize("diagram", [CROSSED, NESTED, WIDE, *map(random_diagram, range(60))])
def test_plates_hold_just_their_nodes_and_arrows_join_theirs(diagram):
    layout = lay_out_diagram(diagram, catalogues())
    _, centres, routes, boxes = layout.placement
    places = {
        node.name: (x, y, face.width / 2, face.height / 2)
        for node, (x, y), face in zip(diagram.nodes, centres, layout.faces, strict=True)
    }
    for (x, y, w, h), (other_x, other_y, other_w, other_h) in combinations(places.values(), 2):
        assert abs(x - other_x) > w + other_w or abs(y - other_y) > h + other_h

    for plate, pieces in zip(diagram.plates, boxes, strict=True):
        for name, (x, y, w, h) in places.items():
            within = any(b.left < x - w and x + w < b.right and b.top < y - h and y + h < b.bottom for b in pieces)
            touches = any(b.left < x + w and x - w < b.right and b.top < y + h and y - h < b.bottom for b in pieces)
            assert within == touches == (name in plate.nodes)

    def gap(point, name):
        x, y, w, h = places[name]
        return math.hypot(max(abs(point[0] - x) - w, 0), max(abs(point[1] - y) - h, 0))

    for edge, route in zip(diagram.edges, routes, strict=True):
        tips = [tip for _, tip in route.heads]
        assert len(tips) == 1 + edge.bidirected
        assert min(gap(tip, edge.target) for tip in tips) < 4
        assert min(gap(point, edge.source) for point in (route.points[0], *tips)) < 4


def test_two_crossed_plates_are_one_box_each():
    assert [len(pieces) for pieces in lay_out_diagram(CROSSED, catalogues()).placement.boxes] == [1, 1]


def test_a_wide_fan_is_turned_to_fit_a_phone():
    assert lay_out_diagram(WIDE, catalogues()).placement.width < PHONE_WIDTH


@pytest.mark.parametrize(
    ("name", "index", "expected"),
    [
        ("θ1", "", ["𝜃", "1"]),
        ("y", "i,j", ["𝑦", "𝑖,𝑗"]),
        ("X'", "", ["𝑋", "′"]),
        ("W", "", ["𝑊"]),
        ("x_new", "", ["𝑥", "new"]),
    ],
)
def test_a_letter_is_set_as_mathematics(name, index, expected):
    assert [span.text for span in symbol_spans(name, index)] == expected


@pytest.mark.parametrize("name", ["Rain", "비", "<5", "7", "R_LEFT_ARM"])
def test_a_word_is_not(name):
    assert symbol_spans(name, "") is None


def test_a_formula_in_a_node_keeps_its_meaning():
    spans = spans_of((Math(r"x_1^2 = \frac{1}{3}"),))
    assert [(span.text, span.level) for span in spans] == [("𝑥", 0), ("1", -1), ("2", 1), (" = 1/3", 0)]
