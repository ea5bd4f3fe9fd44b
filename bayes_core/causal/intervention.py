"""What `do` does to a model: it cuts the arrows into a variable, and gives that variable its value."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from fractions import Fraction

import numpy as np

from bayes_core.answers.answer import Step
from bayes_core.errors import ModelError, NoAnswerError
from bayes_core.inference.elimination.derivation.finite_laws import is_finite
from bayes_core.model.expressions import Number, State, names_in
from bayes_core.model.graph import Graph
from bayes_core.model.model import Distribution, Kernel, Model, States, Table, Variable
from bayes_core.model.questions import (
    Conditional,
    Do,
    Fixed,
    Free,
    Marginals,
    MostProbable,
    Probability,
    Summary,
    Terms,
)
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import unrolled, unrolled_query
from bayes_core.structs import replace
from bayes_core.structure.naming import nodes_named, term_names
from bayes_core.structure.product import GraphProduct, families_of


class Intervention(Step, frozen=True, eq=False):
    """`model` and `query` have their plates written out, and `cut` is the graph after the intervention.

    `asked` and `observed` are the variables before the bar, and those after it that are seen and not set.
    """

    model: Model
    query: Conditional
    graph: Graph
    cut: Graph
    causes: tuple[str, ...]
    asked: tuple[str, ...]
    observed: tuple[str, ...]

    @property
    def evidence(self) -> Terms:
        return Terms(tuple(term for term in self.query.given.items if not isinstance(term, Do)))

    @property
    def subject(self) -> Terms | None:
        """What stands before the bar, if the question is a probability of variables other than those that are set."""
        query = self.query
        if not isinstance(query, Probability) or not {*self.asked, *self.observed}.isdisjoint(self.causes):
            return None
        named = (*term_names(query.subject), *term_names(query.given))
        return query.subject if all(name in self.model.variables for name in named) else None

    @property
    def as_seen(self) -> Conditional:
        """The same question, with each value seen and not set."""
        terms = (term.setting if isinstance(term, Do) else term for term in self.query.given.items)
        return replace(self.query, given=Terms(tuple(terms)))

    @property
    def relevant(self) -> tuple[str, ...]:
        """The variables whose own distributions bear on the answer."""
        return self._upstream((*self.asked, *self.observed))

    @property
    def truncated(self) -> GraphProduct:
        return self.summed_to(self.model.variables)

    def summed_to(self, names: Iterable[str]) -> GraphProduct:
        """The whole truncated factorization, summed over every other variable."""
        return self._summed(self._upstream(self.graph.parents), set(names))

    def marginal(self, names: Iterable[str]) -> GraphProduct:
        """The same without the barren factors, which sum to 1."""
        kept = dict.fromkeys(names)
        return self._summed(self._upstream(kept), kept)

    def _summed(self, factors: tuple[str, ...], kept: Container[str]) -> GraphProduct:
        return GraphProduct(families_of(self.graph, factors), tuple(name for name in factors if name not in kept))

    def _upstream(self, names: Iterable[str]) -> tuple[str, ...]:
        return self.cut.in_order(set(self.cut.ancestors(names)).difference(self.causes))


def variables_in(model: Model, terms: Terms) -> tuple[str, ...]:
    return _variables(model, (*term_names(terms), *names_in(*terms.events)))


def _variables(model: Model, names: Iterable[str]) -> tuple[str, ...]:
    written_out = (
        each for name in names for each in (names_in(model.derived[name]) if name in model.derived else [name])
    )
    return tuple(name for name in nodes_named(model, written_out) if name in model.variables)


def intervention(model: Model, query: Conditional) -> Intervention:
    query, model = unrolled_query(model, query), unrolled(model)
    causes = tuple(action.name for action in query.given.actions)
    if any(each.plates for each in model.variables.values()):
        raise NoAnswerError("causal.open_plate")
    for name in causes:
        if name not in model.variables:
            raise NoAnswerError("causal.not_a_node", name=name)
    match query:
        case Probability(subject):
            asked = variables_in(model, subject)
        case Summary(_, quantity):
            asked = _variables(model, names_in(quantity))
        case Marginals(names) | MostProbable(names):
            asked = _variables(model, names or [name for name in model.variables if name not in causes])
        case _:
            raise NoAnswerError("causal.bayes_factor")
    graph = Graph.of(model)
    for variable in model.variables.values():
        if isinstance(variable.law, Kernel) and variable.parents:
            raise NoAnswerError("causal.no_direction", name=variable.name, other=variable.parents[0])
    cut = graph.without_arrows_into(causes)
    return Intervention(model, query, graph, cut, causes, asked, variables_in(model, query.given))


def cut_model(step: Intervention, states: Mapping[str, tuple[State, ...]]) -> Model:
    """The model after the intervention. A cause with no value given is drawn at random, as in an experiment."""
    model = step.model
    variables = {
        action.name: _set(model.variables[action.name], action, states.get(action.name))
        for action in step.query.given.actions
    }
    confounded = tuple(pair for pair in model.confounded if variables.keys().isdisjoint(pair))
    return replace(model, variables={**model.variables, **variables}, confounded=confounded)


def _set(variable: Variable, action: Fixed | Free, states: tuple[State, ...] | None) -> Variable:
    if variable.law and not is_finite(variable):
        # A given variable with no parents is a constant, so its law has only to allow the value.
        return replace(variable, parents=(), domain=None, law=Distribution("Flat", ()))
    value = action.value if isinstance(action, Fixed) else None
    if isinstance(value, Number):
        if states and all(each.number != value.value for each in states):
            raise ModelError("causal.not_a_state", name=variable.name, first=states[0].label, last=states[-1].label)
        if variable.law and not isinstance(variable.domain, States):
            return replace(variable, parents=(), law=Distribution("DiscreteUniform", (("low", value), ("high", value))))
        states = states or (State(spell(value), value.value),)
        value = next(each for each in states if each.number == value.value)
    if states is None:
        return replace(variable, parents=(), law=None)
    chances = [Fraction(each == value) if isinstance(value, State) else Fraction(1, len(states)) for each in states]
    domain = variable.domain if isinstance(variable.domain, States) else States(states)
    return replace(variable, parents=(), domain=domain, law=Table(np.array(chances, dtype=object)))
