"""Reads `<->` beside tables. The arrows are then the causal diagram, and the tables are the observed distribution."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.errors import ModelError
from bayes_core.model.expressions import names_in
from bayes_core.model.graph import Graph, search
from bayes_core.model.model import Model, Table
from bayes_core.notation.syntax import ArrowLine, target_name
from bayes_core.structs import replace


def with_diagram(model: Model, arrows: Sequence[ArrowLine]) -> Model:
    """A table may be given more than the parents: whatever a hidden cause ties its variable to."""
    if not model.confounded or not any(each.law for each in model.variables.values()):
        return model
    place = next(each.place for each in arrows if each.bidirected)
    if not all(isinstance(each.law, Table) and not each.plates for each in model.variables.values()):
        raise ModelError("undirected.confounded_laws", place=place)
    drawn = {(names_in(each.source)[0], target_name(each)) for each in arrows if not each.bidirected}
    variables = {
        name: replace(each, law=None, parents=tuple(parent for parent in each.parents if (parent, name) in drawn))
        for name, each in model.variables.items()
    }
    diagram = replace(model, variables=variables)
    observed = replace(model, confounded=(), diagram=diagram)
    tables, graph = Graph.of(observed), Graph.of(diagram)
    for name, variable in model.variables.items():
        if undrawn := [parent for parent in variable.parents if (parent, name) not in drawn]:
            tied = _tied_to(name, graph, set(tables.ancestors([name]))) if drawn else set()
            if other := next((parent for parent in undrawn if parent not in tied), None):
                raise ModelError("undirected.undrawn_arrow", name=name, parent=other, place=variable.place)
    return observed


def _tied_to(name: str, graph: Graph, earlier: set[str]) -> set[str]:
    """The earlier variables that `<->` joins to this one, and their parents."""

    def partners(node: str) -> list[str]:
        return [each for cause in graph.parents[node] for each in graph.hidden.get(cause, ()) if each in earlier]

    district = search([name], partners)
    return {*district, *(parent for each in district for parent in graph.parents[each])}
