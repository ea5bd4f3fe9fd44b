"""Sends a question with a bar to the module that says what it means."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TypeVar

from bayes_core.answers.answer import conclusion_of
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import Concluded, Subquery
from bayes_core.model import questions as q
from bayes_core.model.expressions import State
from bayes_core.model.groups import shown_name
from bayes_core.model.model import Model, States
from bayes_core.queries.bayes_factor import bayes_factor_steps
from bayes_core.queries.distribution import distribution_steps
from bayes_core.queries.most_probable import continuous_map, most_probable_steps
from bayes_core.queries.probability import probability_steps, table_steps
from bayes_core.queries.subqueries import each_of, listed, require_few
from bayes_core.queries.summary import summary_steps
from bayes_core.structs import replace

_Query = TypeVar("_Query", bound=q.Conditional | q.BestAction)


def conditional_steps(engine: Engine, query: q.Conditional) -> Steps:
    ask = partial(conditional_steps, engine)
    if isinstance(query, q.BayesFactor):
        return bayes_factor_steps(engine, ask, query)
    if (top := continuous_map(engine.model, query)) and not states_after_bar(engine.model, query.given):
        from bayes_core.queries.estimation.posterior_mode import map_steps

        return map_steps(engine, ask, top)
    if isinstance(query, q.Marginals | q.MostProbable):
        query = replace(query, names=_names_asked(engine.model, query))
    whole = engine.for_question(query)
    if isinstance(query, q.Probability) and whole and (steps := table_steps(engine, whole, query)):
        return steps
    if columns := states_after_bar(engine.model, query.given):
        return by_state(ask, lambda given: replace(query, given=given), query.given, columns)
    match query:
        case q.Marginals(names, given):
            own = {shown_name(engine.model, name): q.Probability(q.Terms((q.Free(name),)), given) for name in names}
            return (whole and whole.marginals(names)) or each_of(ask, own)
        case q.MostProbable(names):
            return (whole and whole.most_probable(names)) or most_probable_steps(engine, ask, query)
        case q.Summary():
            return summary_steps(engine, ask, query, whole)
    return (distribution_steps if query.subject.free else probability_steps)(engine, ask, query)


def _names_asked(model: Model, query: q.Marginals | q.MostProbable) -> tuple[str, ...]:
    """`*` is every variable that is not given. Among marginals, one that is given at a state is certain of it."""
    if query.names:
        return tuple(each for name in query.names for each in model.members.get(name, (name,)))
    shown = isinstance(query, q.Marginals)
    given = {term.name for term in query.given.fixed if not (shown and isinstance(term.value, State))}
    if names := tuple(name for name in model.variables if name not in given and name not in query.given.free):
        return names
    raise NoAnswerError("queries.all_observed")


def states_after_bar(model: Model, given: q.Terms) -> dict[str, tuple[State, ...]]:
    """A variable after the bar with no value stands for each of its states."""
    variables = (model.variables[name] for name in given.free if name in model.variables)
    return {each.name: each.domain.states for each in variables if not each.plates and isinstance(each.domain, States)}


def by_state(
    ask: Callable[[_Query], Steps],
    under: Callable[[q.Terms], _Query],
    given: q.Terms,
    columns: dict[str, tuple[State, ...]],
) -> Steps:
    """`under` gives the question with other terms after its bar."""
    require_few(math.prod(map(len, columns.values())))
    answers, refusal = {}, None
    for states in product(*columns.values()):
        chosen = dict(zip(columns, states, strict=True))
        items = (
            q.Fixed(t.name, chosen[t.name]) if isinstance(t, q.Free) and t.name in chosen else t for t in given.items
        )
        own = under(q.Terms(tuple(items)))
        try:
            steps = ask(own)
        except ImpossibleEvidenceError as error:
            steps, refusal = (Concluded(None),), error
        answers[", ".join(state.label for state in states)] = Subquery(own, steps)
    if refusal and all(conclusion_of(each.steps) is None for each in answers.values()):
        raise refusal
    return listed(answers)
