"""Whether two sets of variables are d-separated, and the Markov blanket of one."""

from __future__ import annotations

from bayes_core.answers.answer import Conclusion
from bayes_core.model.graph import Graph, search
from bayes_core.model.model import Model
from bayes_core.model.questions import Blanket, Separation
from bayes_core.structure.naming import model_naming, nodes_named, one_node, require_distinct
from bayes_core.structure.paths import Paths, paths_between, separated


class Verdict(Conclusion, frozen=True):
    model: Model
    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...]
    paths: Paths
    separated: bool

    @property
    def result(self) -> bool:
        return self.separated


class MarkovBlanket(Conclusion, frozen=True):
    """`confounded` are the further members that `<->` brings in. A variable may be in more than one group."""

    model: Model
    name: str
    parents: tuple[str, ...]
    children: tuple[str, ...]
    other_parents: tuple[str, ...]
    confounded: tuple[str, ...]

    @property
    def result(self) -> list[str]:
        return sorted({*self.parents, *self.children, *self.other_parents, *self.confounded})


def separation(model: Model, query: Separation) -> Verdict:
    model = model_naming(model, (*query.left, *query.right, *query.given))
    left, right, given = (nodes_named(model, side) for side in (query.left, query.right, query.given))
    require_distinct(left, right, given)
    graph = Graph.of(model)
    paths = paths_between(graph, left, right, given)
    return Verdict(model, left, right, given, paths, separated(graph, left, right, given))


def blanket(model: Model, query: Blanket) -> MarkovBlanket:
    model = model_naming(model, [query.name])
    name, graph = one_node(model, query.name), Graph.of(model)
    children = graph.children[name]

    def parents_of(names: list[str]) -> set[str]:
        return {parent for each in names for parent in model.variables[each].parents} - {name}

    def partners(node: str) -> list[str]:
        return [each for parent in graph.parents[node] for each in graph.hidden.get(parent, ())]

    # Given everything else, a path is open only if all its inner nodes are colliders.
    district = list(search([name, *children], partners))
    parents, other_parents = parents_of([name]), parents_of(children)
    confounded = {*district, *parents_of(district)} - {name, *parents, *children, *other_parents}
    return MarkovBlanket(model, name, *map(graph.in_order, (parents, children, other_parents, confounded)))
