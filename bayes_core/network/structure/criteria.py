"""The sets that meet the back-door and front-door criteria.

`strata` are variables that a question conditions on already. None of them descends from a cause.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from bayes_core.graph import Graph, search
from bayes_core.network.structure.paths import connected, separated


def back_door_sets(
    graph: Graph,
    causes: Sequence[str],
    effects: Sequence[str],
    unobserved: Collection[str],
    strata: Collection[str] = (),
) -> Iterator[tuple[str, ...]]:
    """Every minimal set, with polynomial delay.

    With the arrows out of the causes removed, they are the minimal separators of the moral graph of the ancestors.
    """
    back = graph.without_arrows_from(causes)
    ancestors = back.ancestors((*causes, *effects, *strata))
    names = [name for name in graph.parents if name in ancestors and name not in strata]
    bits = {name: 1 << position for position, name in enumerate(names)}

    def mask(chosen: Iterable[str]) -> int:
        return sum(bits.get(name, 0) for name in set(chosen))

    adjacent = dict.fromkeys(bits.values(), 0)
    for name in ancestors:
        family = mask((name, *back.parents[name]))
        for bit in _each(family):
            adjacent[bit] |= family
    usable = mask(names) & ~mask((*graph.descendants(causes), *effects, *unobserved, *graph.hidden))
    for separator in _minimal_separators(adjacent, usable, mask(causes), mask(effects)):
        yield tuple(names[bit.bit_length() - 1] for bit in _each(separator))


def _each(mask: int) -> Iterator[int]:
    while mask:
        bit = mask & -mask
        yield bit
        mask ^= bit


def _minimal_separators(adjacent: dict[int, int], usable: int, near: int, far: int) -> Iterator[int]:
    """Kloks and Kratsch: start next to `near`, and push each separator's nodes one at a time toward `far`."""

    def border(start: int, walls: int) -> int:
        """The start, what it reaches without crossing a wall, and the walls that it meets."""
        reached = frontier = start
        while frontier:
            found = 0
            for bit in _each(frontier):
                found |= adjacent[bit]
            frontier = found & ~reached & ~walls
            reached |= found
        return reached

    beside_near = border(near, usable)
    if beside_near & far:
        return
    beside_far = border(far, usable)
    walls = beside_near & usable
    first = border(far, walls) & walls
    seen, pending = {first}, deque([first])
    yield first
    while pending:
        separator = pending.popleft()
        for bit in _each(separator & ~beside_far):
            walls = (separator | border(bit, usable)) & usable
            if (pushed := border(far, walls) & walls) not in seen:
                seen.add(pushed)
                pending.append(pushed)
                yield pushed


def front_door_set(
    graph: Graph,
    causes: Sequence[str],
    effects: Sequence[str],
    unobserved: Collection[str],
    strata: Collection[str] = (),
) -> tuple[str, ...] | None:
    """A set that meets the criterion, with no variable to spare, if any set does."""
    given = (*causes, *strata)
    confounded = connected(graph.without_arrows_from(causes), causes, strata)
    barred = {*confounded, *graph.ancestors(given), *effects, *unobserved, *graph.hidden}

    def leaking(mediators: Collection[str]) -> set[str]:
        return connected(graph.without_arrows_from(mediators), effects, given).intersection(mediators)

    def upstream(mediators: Collection[str]) -> Collection[str]:
        """What reaches an effect along arrows, with no mediator or cause on the way."""
        stops = {*mediators, *causes}
        return search(effects, lambda name: () if name in stops else graph.parents[name]).keys()

    def intercepts(mediators: Collection[str]) -> bool:
        return set(causes).isdisjoint(upstream(mediators))

    # Dropping a variable only opens paths, so what is left contains every set that could do.
    largest = set(graph.ancestors(effects)) - barred
    while open_to_effect := leaking(largest):
        largest -= open_to_effect
    if not intercepts(largest):
        return None
    nearest = largest.intersection(upstream(largest))
    chosen = nearest.intersection(graph.descendants(causes))
    if not separated(graph.without_arrows_from(chosen), chosen, effects, given):
        chosen = nearest
    downstream = search(causes, lambda name: () if name in chosen else graph.children[name])
    for name in graph.in_order(chosen.difference(downstream)):
        if not leaking(chosen - {name}) and intercepts(chosen - {name}):
            chosen = chosen - {name}
    return graph.in_order(chosen)
