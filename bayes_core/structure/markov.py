"""What the edges of a Markov network answer: separation, a blanket, and the product of potentials."""

from __future__ import annotations

from bayes_core.answers.answer import Conclusion, Step
from bayes_core.errors import NoAnswerError
from bayes_core.model import questions as q
from bayes_core.model.graph import route_to, search
from bayes_core.model.model import MarkovNetwork, Model, Potential
from bayes_core.model.undirected import neighbours_in, potentials_of
from bayes_core.structure.naming import nodes_named, one_node, require_distinct


class GraphSeparation(Conclusion, frozen=True):
    """`reached` are the variables that `left` comes to without passing a given one; `route` goes on to `right`."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...]
    reached: tuple[str, ...]
    route: tuple[str, ...]

    @property
    def result(self) -> bool:
        return not self.route


class Neighbourhood(Conclusion, frozen=True):
    name: str
    neighbours: tuple[str, ...]

    @property
    def result(self) -> list[str]:
        return sorted(self.neighbours)


class GibbsProduct(Conclusion, frozen=True):
    potentials: tuple[Potential, ...]

    @property
    def result(self) -> None:
        return None


def markov_step(model: Model, network: MarkovNetwork, query: q.Structural | q.Probability) -> Step:
    neighbours = neighbours_in(model.variables, network.edges)
    match query:
        case q.Factorize():
            return GibbsProduct(potentials_of(model))
        case q.Blanket():
            name = one_node(model, query.name)
            return Neighbourhood(name, tuple(neighbours[name]))
        case q.Separation():
            left, right, given = (nodes_named(model, side) for side in (query.left, query.right, query.given))
            require_distinct(left, right, given)
            removed = set(given)
            reached = search(left, lambda name: [each for each in neighbours[name] if each not in removed])
            end = next((name for name in reached if name in right), None)
            return GraphSeparation(left, right, given, tuple(reached), tuple(route_to(end, reached)) if end else ())
    what = query.relation if isinstance(query, q.Relatives) else type(query).__name__.lower()
    raise NoAnswerError("undirected.needs_arrows", what=what)
