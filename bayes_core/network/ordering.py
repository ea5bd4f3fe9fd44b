"""Chooses an elimination order greedily, on the graph that joins the variables of each factor."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import prod

from bayes_core.network.factor import Scope

Neighbours = dict[str, set[str]]


def neighbours_of(scopes: Iterable[Scope], names: Iterable[str]) -> Neighbours:
    """Each variable is its own neighbour: the set is the scope of the product that would eliminate it."""
    neighbours = {name: {name} for name in names}
    for scope in scopes:
        for name in scope:
            neighbours[name].update(scope)
    return neighbours


def remove(neighbours: Neighbours, name: str) -> None:
    others = neighbours.pop(name)
    others.remove(name)
    for other in others:
        neighbours[other] |= others
        neighbours[other].remove(name)


def by_weight(neighbours: Neighbours, sizes: Mapping[str, int], names: Sequence[str]) -> tuple[list[str], int]:
    """Always removes the variable whose product is smallest. Gives the order and the cells of all products."""
    size = sizes.__getitem__
    weights = {name: prod(map(size, neighbours[name])) for name in names}
    heap = [(weight, name) for name, weight in weights.items()]
    heapify(heap)
    order, cells = [], 0
    while weights:
        weight, name = heappop(heap)
        if weights.get(name) != weight:
            continue
        del weights[name]
        order.append(name)
        cells += weight
        others = neighbours.pop(name)
        others.remove(name)
        for other in others:
            near = neighbours[other]
            near.remove(name)
            added = others - near
            near |= added
            if other in weights:
                weights[other] = weight = weights[other] // sizes[name] * prod(map(size, added))
                heappush(heap, (weight, other))
    return order, cells
