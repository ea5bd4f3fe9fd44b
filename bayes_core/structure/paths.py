"""d-separation. A search over every arrow decides it; listing paths only illustrates it."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from bayes_core.model.graph import Graph, route_to, search

Arrow = Literal["->", "<-", "<->"]
# A node, and whether the walk came into it along an arrow's head.
Arrival = tuple[str, bool]

MOST_PATHS = 10
# How many nodes and arrows the listing may visit before it settles for the paths that it has.
_LISTING_EFFORT = 150_000


class Junction(Struct, frozen=True):
    """An inner node of a path. `given` is the node itself if it is given, or else a collider's given descendant."""

    node: str
    kind: Literal["chain", "fork", "collider"]
    given: str | None

    @property
    def is_open(self) -> bool:
        return (self.kind == "collider") == (self.given is not None)


class Path(Struct, frozen=True):
    nodes: tuple[str, ...]
    arrows: tuple[Arrow, ...]
    junctions: tuple[Junction, ...]

    @property
    def is_open(self) -> bool:
        return all(junction.is_open for junction in self.junctions)


class Paths(Struct, frozen=True):
    """The shortest paths, with an open one among them if there is any. `complete` says that there are no others."""

    listed: tuple[Path, ...]
    complete: bool


def connected(graph: Graph, starts: Iterable[str], given: Collection[str]) -> set[str]:
    """The nodes that an open path joins to any of the starts."""
    return {node for node, _ in _open_walks(graph, starts, given)}


def separated(graph: Graph, left: Iterable[str], right: Iterable[str], given: Collection[str]) -> bool:
    return connected(graph, left, given).isdisjoint(right)


def paths_between(graph: Graph, left: Sequence[str], right: Sequence[str], given: Collection[str]) -> Paths:
    """A path that passes another of the left or right nodes is left out, as it holds a shorter one."""
    routes, complete = _shortest_routes(graph, left, frozenset(right))
    paths = _judged_all(graph, routes, given)
    if not complete and not any(path.is_open for path in paths):
        walks, ends = _open_walks(graph, left, given), set(right)
        # The shortest open walk never comes to a node twice.
        if end := next((arrival for arrival in walks if arrival[0] in ends), None):
            route = [node for node, _ in route_to(end, walks)]
            paths = [*paths[: MOST_PATHS - 1], *_judged_all(graph, [route], given)]
    return Paths(tuple(paths), complete)


def under(graph: Graph, paths: Paths, given: Collection[str]) -> Paths:
    """The same paths, judged with other nodes given."""
    witnesses = _given_descendants(graph, given)
    listed = (_path(path.nodes, path.arrows, witnesses) for path in paths.listed)
    return Paths(tuple(listed), paths.complete)


def open_steps(graph: Graph, given: Collection[str]) -> Callable[[Arrival], Iterator[Arrival]]:
    """Where an open path can go next."""
    blocking, opening = set(given), graph.ancestors(given)

    def following(arrival: Arrival) -> Iterator[Arrival]:
        node, by_head = arrival
        if node in opening if by_head else node not in blocking:
            yield from ((parent, False) for parent in graph.parents[node])
        if node not in blocking:
            yield from ((child, True) for child in graph.children[node])

    return following


def _open_walks(graph: Graph, starts: Iterable[str], given: Collection[str]) -> dict[Arrival, Arrival | None]:
    return search(((start, False) for start in starts), open_steps(graph, given))


def _shortest_routes(graph: Graph, starts: Sequence[str], ends: frozenset[str]) -> tuple[list[list[str]], bool]:
    """Lawler's method: each route found splits the rest by where they first leave it."""
    neighbours = {name: graph.neighbours(name) for name in graph.parents}
    # A route's prefix is fixed, and the next node is one of its `choices`.
    pending: list[tuple[int, int, list[str], int, list[str]]] = []
    effort = 0

    def add(prefix: list[str], choices: list[str]) -> None:
        nonlocal effort
        excluded = {*prefix, *starts}
        reached = search(
            choices, lambda name: () if name in ends else [each for each in neighbours[name] if each not in excluded]
        )
        effort += len(excluded) + sum(len(neighbours[name]) + 1 for name in reached)
        if (end := next((name for name in reached if name in ends), None)) is not None:
            route = prefix + route_to(end, reached)
            heapq.heappush(pending, (len(route), effort, route, len(prefix), choices))

    routes: list[list[str]] = []
    complete = True
    add([], list(starts))
    while pending and len(routes) < MOST_PATHS:
        _, _, route, fixed, choices = heapq.heappop(pending)
        routes.append(route)
        passed = {*route[:fixed], *starts}
        for position in range(fixed, len(route)):
            if position > fixed:
                choices = [each for each in neighbours[route[position - 1]] if each not in passed]
            passed.add(route[position])
            if others := [each for each in choices if each != route[position]]:
                if effort > _LISTING_EFFORT:
                    complete = False
                    break
                add(route[:position], others)
    return routes, complete and not pending


def _given_descendants(graph: Graph, given: Collection[str]) -> dict[str, str]:
    """For each node that has one, the nearest given node among itself and its descendants."""
    witnesses: dict[str, str] = {}
    for name, child in search(given, graph.parents.__getitem__).items():
        witnesses[name] = name if child is None else witnesses[child]
    return witnesses


def _judged_all(graph: Graph, routes: Iterable[Sequence[str]], given: Collection[str]) -> list[Path]:
    witnesses = _given_descendants(graph, given)
    paths = []
    for route in routes:
        arrows: list[Arrow] = [
            "<->" if after in graph.hidden else "->" if before in graph.parents[after] else "<-"
            for before, after in pairwise(route)
            if before not in graph.hidden
        ]
        paths.append(_path([name for name in route if name not in graph.hidden], arrows, witnesses))
    return paths


def _path(nodes: Sequence[str], arrows: Sequence[Arrow], witnesses: Mapping[str, str]) -> Path:
    junctions = []
    for node, (before, after) in zip(nodes[1:-1], pairwise(arrows), strict=True):
        heads, witness = before.endswith(">") + after.startswith("<"), witnesses.get(node)
        if heads == 2:
            junctions.append(Junction(node, "collider", witness))
        else:
            junctions.append(Junction(node, "chain" if heads else "fork", node if witness == node else None))
    return Path(tuple(nodes), tuple(arrows), tuple(junctions))
