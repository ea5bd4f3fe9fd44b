"""The relatives of a variable in a directed graph, and the graph's moral edges."""

from __future__ import annotations

from collections.abc import Mapping

from bayes_core.answers.answer import Conclusion
from bayes_core.errors import NoAnswerError
from bayes_core.model.graph import Graph, search
from bayes_core.model.model import Model
from bayes_core.model.questions import Relation, Relatives
from bayes_core.model.undirected import Pair, moral_edges
from bayes_core.model.unroll import unrolled
from bayes_core.structure.naming import model_naming, one_node


class RelativesFound(Conclusion, frozen=True):
    """`found` has each relative, nearest first, with the variable through which it was reached."""

    model: Model
    relation: Relation
    name: str
    found: Mapping[str, str]

    @property
    def result(self) -> list[str]:
        return sorted(self.found)


class MoralGraph(Conclusion, frozen=True):
    """`added` has each new edge with a child of both its ends."""

    model: Model
    added: Mapping[Pair, str]

    @property
    def result(self) -> list[list[str]]:
        return sorted(sorted(pair) for pair in self.added)


def relatives(model: Model, query: Relatives) -> RelativesFound:
    """A variable is not its own ancestor or descendant, and the cause behind `<->` is no variable."""
    model = model_naming(model, [query.name])
    name, graph = one_node(model, query.name), Graph({each.name: each.parents for each in model.variables.values()})
    following = graph.parents if query.relation in ("parents", "ancestors") else graph.children
    found = {each: before for each, before in search([name], following.__getitem__).items() if before is not None}
    if query.relation in ("parents", "children"):
        found = {each: before for each, before in found.items() if before == name}
    return RelativesFound(model, query.relation, name, found)


def moral_graph(model: Model) -> MoralGraph:
    if model.confounded:
        raise NoAnswerError("undirected.moral_with_hidden")
    # The members of a plate are parents of a common child too.
    model = unrolled(model)
    if plated := next((each for each in model.variables.values() if each.plates), None):
        raise NoAnswerError("elimination.open_plate", name=plated.name)
    return MoralGraph(model, moral_edges({name: each.parents for name, each in model.variables.items()}))
