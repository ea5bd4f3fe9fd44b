"""What a figure shows, apart from how it is drawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from mkdocs_bayes.document import Inline

Floats = NDArray[np.float64]
# Each "series" takes the next colour and dash of a fixed cycle.
Role = Literal["prior", "likelihood", "posterior", "series"]


class Axis(Struct, frozen=True):
    label: Inline
    low: float
    high: float


class Curve(Struct, frozen=True):
    """Sampled by the renderer over the whole axis, and closely within `focus`. It may be infinite at a point."""

    height: Callable[[Floats], Floats]
    focus: tuple[float, float]
    label: Inline
    role: Role
    shaded: tuple[tuple[float, float], ...] = ()
    shaded_label: Inline | None = None
    # For a curve whose height is scaled to the axis: the same curve for another axis.
    rescaled: Callable[[Axis], Curve | None] | None = None


class Columns(Struct, frozen=True):
    """Masses at numbers. Those within `shaded` stand out."""

    positions: Floats
    heights: Floats
    label: Inline
    role: Role
    shaded: tuple[tuple[float, float], ...] = ()
    shaded_label: Inline | None = None


class Polyline(Struct, frozen=True):
    """Values at whole numbers, joined by straight lines. Its plot must have a `y`."""

    positions: Floats
    heights: Floats
    label: Inline | None
    role: Role


class Band(Struct, frozen=True):
    """The area between two lines. Like a Trend and a Scatter, it needs a plot that has a `y`."""

    x: Floats
    low: Floats
    high: Floats
    label: Inline
    is_faint: bool = False


class Trend(Struct, frozen=True):
    x: Floats
    y: Floats
    label: Inline
    is_observed: bool = False


class Scatter(Struct, frozen=True):
    x: Floats
    y: Floats
    label: Inline


class Rule(Struct, frozen=True):
    """A vertical line at one value."""

    position: float
    label: Inline


class Contours(Struct, frozen=True):
    """`x`, `y` and `density` are grids of one shape; `levels` rise."""

    x: Floats
    y: Floats
    density: Floats
    levels: tuple[float, ...]
    label: Inline


@dataclass(frozen=True, slots=True)
class Plot:
    """With no `y`, the renderer fits the heights. In `drawn`, it may keep what every language will need."""

    x: Axis
    marks: Sequence[Curve | Columns | Polyline | Rule | Contours | Band | Trend | Scatter]
    y: Axis | None = None
    drawn: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)


class Bar(Struct, frozen=True):
    label: Inline
    probability: float
    text: Inline
    stressed: bool = False


class Bars(Struct, frozen=True):
    """Probabilities of named states, on a scale from 0 to 1."""

    bars: Sequence[Bar]


class Estimate(Struct, frozen=True):
    label: Inline
    low: float
    centre: float
    high: float
    observed: float | None = None


class Intervals(Struct, frozen=True):
    """An interval for each group, beside the value observed in that group alone."""

    x: Axis
    estimates: Sequence[Estimate]
    label: Inline
    observed_label: Inline | None = None
    rule: Rule | None = None


NodeRole = Literal[
    "plain",
    "query",
    "evidence",
    "hidden",
    "intervened",
    "unobserved",
    "marked",
    "constant",
    "factor",
    "clique",
    "separator",
    "decision",
    "utility",
]


class Node(Struct, frozen=True):
    """`name` is what edges, plates and steps call it. A node is drawn as `symbol[index]`, with `label` and `note`.

    `text` is drawn in place of the symbol, and `drawn_as` is the name that the symbol shows, if that is another.
    Where every node has a `cell`, a column and a row, the diagram is that grid.
    """

    name: str
    role: NodeRole = "plain"
    label: Inline | None = None
    index: str = ""
    note: Inline | None = None
    bars: Sequence[Bar] = ()
    text: Inline | None = None
    cell: tuple[int, int] | None = None
    drawn_as: str = ""


class Edge(Struct, frozen=True):
    source: str
    target: str
    style: Literal["plain", "cut", "open", "blocked", "added"] = "plain"
    bidirected: bool = False
    undirected: bool = False
    sets_layers: bool = True


class Frame(Struct, frozen=True):
    """A plate around these nodes. Plates nest or overlap by the nodes that they share."""

    label: str
    nodes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Diagram:
    """The legend names each role and style in use; `legend` rewords any of them."""

    nodes: Sequence[Node]
    edges: Sequence[Edge]
    plates: Sequence[Frame] = ()
    legend: tuple[tuple[str, Inline], ...] = ()
    # Otherwise each edge that was not added runs from one layer to a later one.
    by_springs: bool = False
    # The renderer's placements by shape, which the build of another language will need again.
    placed: dict[Any, Any] = field(default_factory=dict, repr=False, compare=False)


LeafRole = Literal["plain", "evidence", "query"]


class Branch(Struct, frozen=True):
    """`name` is what a step calls it. The root's own have depth 1, and only a leaf has a `product`."""

    name: str
    depth: int
    label: Inline
    probability: Inline
    product: Inline | None = None
    is_marked: bool = False
    role: LeafRole = "plain"


class TreeDiagram(Struct, frozen=True):
    """Branches are in depth-first order. `legend` words "path", for those that are marked, and the leaves' roles."""

    branches: Sequence[Branch]
    legend: tuple[tuple[str, Inline], ...] = ()


Drawing = TreeDiagram | Plot | Bars | Intervals | Diagram
