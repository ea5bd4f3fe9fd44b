"""Seeded random graphs and networks, with answers by brute force."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations, product

import networkx as nx


def subsets(items):
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


@dataclass
class RandomGraph:
    """`dag` has a node of its own for each pair in `confounded`."""

    names: list
    arrows: list
    confounded: list

    @classmethod
    def drawn(cls, random, size, density, confounding=0.0):
        names = [f"V{number}" for number in random.sample(range(size), size)]
        arrows = [pair for pair in combinations(names, 2) if random.random() < density]
        return cls(names, arrows, [pair for pair in combinations(names, 2) if random.random() < confounding])

    @property
    def dag(self):
        graph = nx.DiGraph(self.arrows)
        graph.add_nodes_from(self.names)
        graph.add_edges_from((pair, end) for pair in self.confounded for end in pair)
        return graph

    @property
    def text(self):
        lines = [f"{name} in {{a, b}}" for name in self.names]
        lines += [f"{a} -> {b}" for a, b in self.arrows] + [f"{a} <-> {b}" for a, b in self.confounded]
        return "\n".join(lines) + "\n"


def without_arrows_from(dag, names):
    cut = dag.copy()
    cut.remove_edges_from(list(dag.out_edges(list(names))))
    return cut


def meets_back_door(dag, cause, effect, chosen):
    return not nx.descendants(dag, cause) & set(chosen) and nx.is_d_separator(
        without_arrows_from(dag, [cause]), cause, effect, set(chosen)
    )


def meets_front_door(dag, cause, effect, chosen):
    return (
        not nx.has_path(dag.subgraph(set(dag) - set(chosen)), cause, effect)
        and nx.is_d_separator(without_arrows_from(dag, [cause]), cause, set(chosen), set())
        and nx.is_d_separator(without_arrows_from(dag, chosen), set(chosen), effect, {cause})
    )


class RandomNetwork:
    """States are 0, 1, … With `zeros`, some cells are 0."""

    def __init__(self, random, names, arrows, zeros=0.0):
        self.names = names
        self.states = {name: range(random.choice([2, 2, 2, 3])) for name in names}
        self.parents = {name: [a for a, b in arrows if b == name] for name in names}
        self.rows = {}
        for name in names:
            for row in product(*(self.states[parent] for parent in self.parents[name])):
                weights = [0 if random.random() < zeros else random.randint(1, 5) for _ in self.states[name]]
                weights[0] += not any(weights)
                self.rows[name, row] = [Fraction(weight, sum(weights)) for weight in weights]

    @property
    def text(self):
        lines = [f"{name} in {{{', '.join(map(str, states))}}}" for name, states in self.states.items()]
        for (name, row), cells in self.rows.items():
            given = ", ".join(f"{parent}={state}" for parent, state in zip(self.parents[name], row, strict=True))
            lines.append(f"P({name}{' | ' * bool(given)}{given}) = {', '.join(map(str, cells))}")
        return "\n".join(lines) + "\n"

    def worlds(self, do):
        """The truncated factorization, at every joint state."""
        choices = ([do[name]] if name in do else self.states[name] for name in self.names)
        for states in product(*choices):
            world = dict(zip(self.names, states, strict=True))
            rows = ((name, tuple(world[parent] for parent in self.parents[name])) for name in self.names)
            yield world, math.prod(self.rows[name, row][world[name]] for name, row in rows if name not in do)

    def probability(self, holds, do, given=lambda world: True):
        """None if the evidence is impossible."""
        worlds = [(world, weight) for world, weight in self.worlds(do) if given(world)]
        total = sum(weight for _, weight in worlds)
        return sum(weight for world, weight in worlds if holds(world)) / total if total else None
