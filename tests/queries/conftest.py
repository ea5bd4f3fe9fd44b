"""Seeded random networks, typed as an author would type them, with a brute-force oracle."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest


class RandomNetwork:
    """Variable Vi has the states 0, 1, …; some rows hold zeros, and small weights make ties likely."""

    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.names = [f"V{at}" for at in range(1, chance.randint(3, 6) + 1)]
        self.sizes = {name: chance.choice((2, 2, 3)) for name in self.names}
        self.parents, self.rows = {}, {}
        for at, name in enumerate(self.names):
            self.parents[name] = chance.sample(self.names[:at], chance.randint(at == 1, min(at, 2)))
            self.rows[name] = {key: self._row(name) for key in self.keys(self.parents[name])}
        self.joint = [(world, self._chance_of(world)) for world in self.worlds(self.names)]

    def _row(self, name):
        weights = [self.random.choice((0, 1, 1, 2, 3, 4, 7)) for _ in range(self.sizes[name])]
        weights[self.random.randrange(len(weights))] += 1
        return [Fraction(weight, sum(weights)) for weight in weights]

    def _chance_of(self, world):
        return math.prod(
            self.rows[name][tuple(world[each] for each in self.parents[name])][world[name]] for name in world
        )

    def keys(self, names):
        return list(product(*(range(self.sizes[name]) for name in names)))

    def worlds(self, names):
        return [dict(zip(names, key, strict=True)) for key in self.keys(names)]

    def mass(self, *tests, **states):
        return sum(
            (
                mass
                for world, mass in self.joint
                if states.items() <= world.items() and all(test(world) for test in tests)
            ),
            Fraction(0),
        )

    def text(self, *lines, shuffle=None):
        mixed = (lambda items: shuffle.sample(items, len(items))) if shuffle else list
        statements = []
        for name in self.names:
            statements.append(f"{name} in {{{', '.join(map(str, range(self.sizes[name])))}}}")
            parents, rows = mixed(self.parents[name]), []
            for world in mixed(self.worlds(parents)):
                cells = ", ".join(map(str, self.rows[name][tuple(world[each] for each in self.parents[name])]))
                rows.append(f"\n  {', '.join(map(str, world.values()))}: {cells}" if parents else f" {cells}")
            statements.append(f"P({name}{' | ' * bool(parents)}{', '.join(parents)}) =" + "".join(rows))
        return "\n".join([*mixed(statements), *lines])

    def some(self, low, high):
        return self.random.sample(self.names, self.random.randint(low, high))

    def condition(self):
        """Its text, and the same as a function of a world."""
        (a, b), k = self.some(2, 2), self.random.randrange(2)
        return self.random.choice(
            [
                *[(f"{a} = {k}", lambda world: world[a] == k)] * 4,
                (f"{a} != {k}", lambda world: world[a] != k),
                (f"{a} in {{0, 1}}", lambda world: world[a] < 2),
                (f"({a} = {k} or {b} = 1)", lambda world: world[a] == k or world[b] == 1),
                (f"not ({a} = 0 and {b} = {k})", lambda world: not (world[a] == 0 and world[b] == k)),
                (f"{a} + 2 * {b} > 1", lambda world: world[a] + 2 * world[b] > 1),
            ]
        )

    def conditions(self, low, high):
        drawn = dict(self.condition() for _ in range(self.random.randint(low, high)))
        # The notation refuses two values for one variable on one side of the bar.
        kept = {text.split()[0]: text for text in drawn}.values()
        return list(kept), [drawn[text] for text in kept]

    def option(self):
        order = ", ".join(self.some(1, len(self.names)))
        return self.random.choice(["", "", "method: enumeration", "method: elimination", f"order: {order}"])

    def question(self, function, subject, given):
        return f"{function}({', '.join(subject)}{' | ' * bool(given)}{', '.join(given)})"


@pytest.fixture
def random_network():
    return RandomNetwork


@pytest.fixture
def alarm():
    return """
P(B) = 0.001
P(E) = 0.002
P(A | B, E) = 0.95, 0.94, 0.29, 0.001
P(J | A) = 0.9, 0.05
P(M | A) = 0.7, 0.01
"""
