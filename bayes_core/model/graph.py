"""A model's arrows, and the walks over them. Nothing here recurses, so a graph may be of any depth."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import TypeVar

from bayes_core.model.model import Model

Node = TypeVar("Node", bound=Hashable)


def search(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> dict[Node, Node | None]:
    """Breadth-first search: each reachable node, nearest first, with its predecessor."""
    reached: dict[Node, Node | None] = dict.fromkeys(starts)
    pending = deque(reached)
    while pending:
        here = pending.popleft()
        for there in following(here):
            if there not in reached:
                reached[there] = here
                pending.append(there)
    return reached


def route_to(end: Node, reached: Mapping[Node, Node | None]) -> list[Node]:
    """The path that `search` found to a node."""
    route = [end]
    while (before := reached[route[-1]]) is not None:
        route.append(before)
    return route[::-1]


class Graph:
    """A directed acyclic graph, in topological order. Each `<->` is a node of its own, named in `hidden`."""

    def __init__(self, parents: Mapping[str, Sequence[str]], hidden: Mapping[str, tuple[str, str]] = {}) -> None:
        self.parents = parents
        self.hidden = hidden
        self.children: dict[str, list[str]] = {name: [] for name in parents}
        for name, its_parents in parents.items():
            for parent in its_parents:
                self.children[parent].append(name)

    @classmethod
    def of(cls, model: Model) -> Graph:
        if not model.confounded:
            return cls({name: list(variable.parents) for name, variable in model.variables.items()})
        taken = (model.variables, model.members, model.constants, model.derived, model.symbols)
        names = (f"U{number or ''}" for number in count(0 if len(model.confounded) == 1 else 1))
        unused = (name for name in names if not any(name in each for each in taken))
        hidden = dict(zip(unused, model.confounded, strict=False))
        parents: dict[str, list[str]] = {name: [] for name in hidden}
        parents |= {name: list(variable.parents) for name, variable in model.variables.items()}
        for cause, pair in hidden.items():
            for name in pair:
                parents[name].append(cause)
        return cls(parents, hidden)

    def in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        wanted = set(names)
        return tuple(name for name in self.parents if name in wanted)

    def neighbours(self, name: str) -> list[str]:
        return [*self.parents[name], *self.children[name]]

    def ancestors(self, names: Iterable[str]) -> Collection[str]:
        """With the nodes themselves."""
        return search(names, self.parents.__getitem__).keys()

    def descendants(self, names: Iterable[str]) -> Collection[str]:
        """With the nodes themselves."""
        return search(names, self.children.__getitem__).keys()

    def without_arrows_into(self, names: Iterable[str]) -> Graph:
        return Graph({**self.parents, **dict.fromkeys(names, ())}, self.hidden)

    def without_arrows_from(self, names: Iterable[str]) -> Graph:
        cut = set(names)
        parents = {name: [each for each in its if each not in cut] for name, its in self.parents.items()}
        return Graph(parents, self.hidden)

    def part_around(self, focus: Sequence[str], most_nodes: int, most_edges: int) -> list[str]:
        """As much as fits of the focus, then the paths within it, then its nearest ancestors, then its children."""
        candidates: Iterable[str] = self.parents
        if focus:
            relevant = self.ancestors(focus)
            reached = search(focus[:1], lambda name: [each for each in self.neighbours(name) if each in relevant])
            routes = (name for end in focus[:most_nodes] if end in reached for name in route_to(end, reached))
            children = (child for name in focus for child in self.children[name])
            rest = self.parents if len(self.parents) <= most_nodes else ()
            candidates = chain(focus, routes, reached, relevant, children, rest)
        elif len(self.parents) > most_nodes:
            most_children = max(self.parents, key=lambda name: len(self.children[name]))
            candidates = chain(search([most_children], self.neighbours), self.parents)
        kept: set[str] = set()
        edges = 0
        for name in (each for each in candidates if each not in self.hidden and each not in kept):
            edges += sum(not kept.isdisjoint(self.hidden.get(each, (each,))) for each in self.neighbours(name))
            if len(kept) == most_nodes or edges > most_edges:
                break
            kept.add(name)
        return list(self.in_order(kept))
