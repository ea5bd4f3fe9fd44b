"""Chooses an elimination order greedily, on the graph that joins the variables of each factor."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import inf, prod
from random import Random
from typing import NamedTuple

Neighbours = dict[str, set[str]]
# A variable, the others in the product that eliminates it, and the cells of that product.
Removal = tuple[str, set[str], int]

# No better order would bring such a product within the limits, and planning on would be slow.
HOPELESS_CELLS = 2**48
# A search by fill takes as long, for each variable, as the executor takes over so many cells.
_CELLS_PER_SEARCH = 15_000
# Choosing the smallest product takes longer than a product of so many cells does.
_CELLS_PER_CHOICE = 512
_MOST_SEARCHES = 12
_MOST_SEARCHED_VARIABLES = 4500


class Order(NamedTuple):
    """It stops short after a hopeless product."""

    removals: list[Removal]
    cells: float
    left: Neighbours


def neighbours_of(scopes: Iterable[Sequence[str]], names: Iterable[str]) -> Neighbours:
    neighbours: Neighbours = {name: set() for name in names}
    for scope in scopes:
        if len(scope) > 1:
            for name in scope:
                neighbours[name].update(scope)
    for name, near in neighbours.items():
        near.discard(name)
    return neighbours


def as_given(neighbours: Neighbours, sizes: Mapping[str, int], names: Iterable[str]) -> Order:
    removals = []
    for name in names:
        others = neighbours[name]
        removals.append((name, others, sizes[name] * prod(map(sizes.__getitem__, others))))
        if removals[-1][2] > HOPELESS_CELLS:
            break
        _remove(name, neighbours)
    return Order(removals, sum(cells for _, _, cells in removals), neighbours)


def good_order(
    neighbours: Neighbours, sizes: Mapping[str, int], names: Sequence[str], passes: int, is_shown: bool
) -> Order:
    """The quickest heuristic, then better ones for as long as they are likely to save more than they cost."""
    search_cost = _CELLS_PER_SEARCH * len(neighbours)
    best = (_by_weight if is_shown else _small_first)(_copy(neighbours), sizes, names)
    for search in range(min(_MOST_SEARCHES, 1 + _MOST_SEARCHED_VARIABLES // len(neighbours))):
        if best.cells * passes < search_cost * 2**search:
            break
        # Seeded, so that every build finds the same order.
        weights = sizes if search % 2 == 0 else dict.fromkeys(sizes, 2)
        found = _by_fill(_copy(neighbours), sizes, names, weights, Random(search) if search > 1 else None, best.cells)
        best = found or best
    return best


def _copy(neighbours: Neighbours) -> Neighbours:
    return dict(zip(neighbours, map(set.copy, neighbours.values()), strict=True))


def _small_first(neighbours: Neighbours, sizes: Mapping[str, int], names: Sequence[str]) -> Order:
    """One sweep, fewest neighbours first, removes each variable whose product is small. The rest go by weight."""
    removals, total, rest = [], 0, []
    for name in sorted(names, key=lambda name: len(neighbours[name])):
        others, cells = neighbours[name], sizes[name]
        for other in others:
            cells *= sizes[other]
        if cells > _CELLS_PER_CHOICE:
            rest.append(name)
            continue
        _remove(name, neighbours)
        removals.append((name, others, cells))
        total += cells
    if not rest:
        return Order(removals, total, neighbours)
    later = _by_weight(neighbours, sizes, rest)
    return Order(removals + later.removals, total + later.cells, neighbours)


def _remove(name: str, neighbours: Neighbours) -> None:
    """Its neighbours become each other's."""
    others = neighbours.pop(name)
    for other in others:
        near = neighbours[other]
        near.remove(name)
        if len(others) > 1:
            near |= others
            near.remove(other)


def _by_weight(neighbours: Neighbours, sizes: Mapping[str, int], names: Sequence[str]) -> Order:
    """Always removes the variable whose product is smallest."""
    size = sizes.__getitem__
    weights = {name: prod(map(size, neighbours[name]), start=sizes[name]) for name in names}
    heap = list(zip(weights.values(), weights, strict=True))
    heapify(heap)
    removals, cells = [], 0
    while weights:
        weight, name = heappop(heap)
        if weights.get(name) != weight:
            continue
        del weights[name]
        others = neighbours.pop(name)
        removals.append((name, others, weight))
        cells += weight
        if weight > HOPELESS_CELLS:
            break
        for other in others:
            near = neighbours[other]
            near.remove(name)
            growth = 1
            for added in others:
                if added not in near and added != other:
                    near.add(added)
                    growth *= sizes[added]
            if other in weights:
                weights[other] = weight = weights[other] // sizes[name] * growth
                heappush(heap, (weight, other))
    return Order(removals, cells, neighbours)


def _by_fill(
    neighbours: Neighbours,
    sizes: Mapping[str, int],
    names: Sequence[str],
    weights: Mapping[str, int],
    noise: Random | None,
    to_beat: float = inf,
) -> Order | None:
    """Always removes the variable that adds the least new edges; an edge weighs the product of its ends' weights."""
    weight = weights.__getitem__
    around = {name: sum(map(weight, near)) for name, near in neighbours.items()}
    fill = dict.fromkeys(neighbours, 0)
    for name in names:
        near = neighbours[name]
        for other in near:
            fill[name] += weights[other] * (around[name] - weights[other] - sum(map(weight, near & neighbours[other])))
        fill[name] //= 2
    bias = {name: 1 + noise.random() / 2 if noise else 1 for name in names}
    heap = [(fill[name] * bias[name], around[name], name) for name in names]
    heapify(heap)
    removals, cells = [], 0
    while bias:
        score, _, name = heappop(heap)
        if name not in bias or score != fill[name] * bias[name]:
            continue
        del bias[name]
        others = neighbours.pop(name)
        product = prod(map(sizes.__getitem__, others), start=sizes[name])
        removals.append((name, others, product))
        cells += product
        if cells >= min(to_beat, HOPELESS_CELLS):
            return None
        changed = _join(others, neighbours, weights, around, fill) if fill[name] else others
        joined = around[name] + weights[name]
        for other in others:
            fill[other] -= weights[name] * (around[other] + weights[other] - joined)
            around[other] -= weights[name]
            neighbours[other].remove(name)
        for other in changed:
            if other in bias:
                heappush(heap, (fill[other] * bias[other], around[other], other))
    return Order(removals, cells, neighbours)


def _join(
    names: set[str], neighbours: Neighbours, weights: Mapping[str, int], around: dict[str, int], fill: dict[str, int]
) -> set[str]:
    """Adds the missing edges among the names, and gives the variables whose fill that changes."""
    changed = set(names)
    for first in names:
        for second in names - neighbours[first]:
            if second == first:
                continue
            common = neighbours[first] & neighbours[second]
            shared, edge = sum(map(weights.__getitem__, common)), weights[first] * weights[second]
            for name in common:
                fill[name] -= edge
            changed |= common
            for one, other in ((first, second), (second, first)):
                fill[one] += weights[other] * (around[one] - shared)
                around[one] += weights[other]
                neighbours[one].add(other)
    return changed
