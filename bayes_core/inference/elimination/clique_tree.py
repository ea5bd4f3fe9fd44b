"""A plan of elimination seen as a clique tree: each product is a clique, and each new factor a message."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from bayes_core.inference.elimination.factor import Scope
from bayes_core.inference.elimination.planner import Plan
from bayes_core.model.graph import search


class CliqueTree(Struct, frozen=True):
    """Cliques go by their positions. `homes` has the clique of each factor that the plan was given."""

    cliques: tuple[Scope, ...]
    links: tuple[tuple[int, int], ...]
    homes: tuple[int, ...]

    def separator(self, one: int, other: int) -> Scope:
        return tuple(name for name in self.cliques[one] if name in self.cliques[other])

    def neighbours(self, clique: int) -> list[int]:
        return sorted(one + other - clique for one, other in self.links if clique in (one, other))

    def holding(self, names: Sequence[str]) -> int | None:
        """The smallest clique that has all of these, and the last of those that tie."""
        holders = [at for at, clique in enumerate(self.cliques) if set(names).issubset(clique)]
        return min(reversed(holders), key=lambda at: len(self.cliques[at]), default=None)

    def outward_from(self, root: int) -> list[tuple[int, int]]:
        """Each link as its sender and receiver, those nearest the root first."""
        return [(before, at) for at, before in search([root], self.neighbours).items() if before is not None]


def clique_tree(plan: Plan) -> CliqueTree:
    """A product that lies within an earlier one is no maximal clique, and is merged into that one."""
    rank = {name: position for position, name in enumerate(plan.sizes)}
    products = [((step.variable, *step.scope), step.inputs) for step in plan.steps]
    if plan.kept or not products:
        products.append((plan.kept, plan.left))
    first = plan.first_new
    cliques: list[Scope] = []
    links: list[tuple[int, int]] = []
    made_in: list[int] = []
    homes: dict[int, int] = {}
    for variables, inputs in products:
        messages = [number for number in inputs if number >= first]
        whole = next((number for number in messages if len(plan.scopes[number]) == len(variables)), None)
        own = len(cliques) if whole is None else made_in[whole - first]
        if whole is None:
            cliques.append(tuple(sorted(variables, key=rank.__getitem__)))
        made_in.append(own)
        links += [(made_in[number - first], own) for number in messages if number != whole]
        homes |= {number: own for number in inputs if number < first}
    if not plan.kept:
        # Unconnected parts are joined by empty separators.
        links += pairwise(made_in[number - first] for number in plan.left if number >= first)
    return CliqueTree(tuple(cliques), tuple(links), tuple(homes.get(number, made_in[-1]) for number in range(first)))
