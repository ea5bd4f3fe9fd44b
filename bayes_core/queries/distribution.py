"""P(X | …) where X has no value: the distribution of one variable, or the joint distribution of several."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from bayes_core.errors import NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import Concluded, JointDistribution
from bayes_core.inference.summaries import described
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name, State, number
from bayes_core.model.groups import shown_name
from bayes_core.model.laws import family_is, is_discrete
from bayes_core.model.model import Integers, Model, States
from bayes_core.model.scope import members_of
from bayes_core.model.spelling import spell
from bayes_core.queries.subqueries import Ask, each_of, has_costly_marginals, joint_masses, posterior_of, require_few
from bayes_core.queries.views import GroupsView, JointView, MarginalView, views_of
from bayes_core.structs import replace


def distribution_steps(engine: Engine, ask: Ask, query: q.Probability) -> Steps:
    model, free, given = engine.model, query.subject.free, query.given
    fixed = {term.name: term.value for term in given.fixed}
    if len(free) < len(query.subject.items) or any(isinstance(fixed.get(name), State) for name in free):
        return _cell_by_cell(model, ask, query)
    if len(free) > 1:
        return _joint(engine, ask, query)
    return (*engine.condition(given).narrowings, *_distribution(engine, ask, query))


def _cell_by_cell(model: Model, ask: Ask, query: q.Probability) -> Steps:
    """P(H, Y=1 | X) is P(H=h, Y=1 | X) for each state h."""
    names, domains = query.subject.free, list[Sequence[Expr]]()
    for name in names:
        variable = model.variables.get(name)
        match None if variable is None or variable.plates else variable.domain:
            case States(states):
                domains.append(states)
            case Integers(low, high):
                require_few(high - low + 1)
                domains.append(list(map(number, range(low, high + 1))))
            case _:
                raise NoAnswerError("queries.no_value_beside_values", name=name)
    require_few(math.prod(map(len, domains)))
    queries: dict[str, q.Conditional] = {}
    for values in product(*domains):
        fixed = dict(zip(names, map(q.Fixed, names, values), strict=True))
        terms = tuple(fixed[term.name] if isinstance(term, q.Free) else term for term in query.subject.items)
        queries[", ".join(map(spell, values))] = replace(query, subject=q.Terms(terms))
    return each_of(ask, queries)


def _distribution(engine: Engine, ask: Ask, query: q.Probability) -> Steps:
    (name,) = query.subject.free
    posterior, (quantity,) = posterior_of(engine, query.given, [Name(name)])
    first, members = posterior.steps_for(quantity), members_of(engine.model, name)
    part, variable = posterior.part_with(quantity), engine.model.variables.get(name)
    is_vector = (
        variable is not None and family_is(variable, "Dirichlet") and part is not None and part.method.is_closed_form
    )
    if posterior.is_symbolic(quantity) or is_vector:
        named = posterior.named(name)
        pictures: Steps = () if posterior.is_symbolic(quantity) else (GroupsView(posterior, name, is_answer=True),)
        return (*first, *named.steps, *pictures, Concluded(named.value))
    if members and has_costly_marginals(posterior, quantity):
        # Each member's density would be an integral of its own; its mean and the plot of intervals are not.
        return each_of(
            ask, {shown_name(engine.model, each): q.Summary("E", Name(each), query.given) for each in members}
        )
    if members:
        return each_of(
            ask, {shown_name(engine.model, each): replace(query, subject=q.Terms((q.Free(each),))) for each in members}
        )
    found = posterior.marginal(quantity)
    pictures = views_of(posterior, MarginalView(posterior, Name(name), quantity, is_answer=True), has_density=True)
    return (*first, *found.steps, *pictures, Concluded(described(found.value)))


def _joint(engine: Engine, ask: Ask, query: q.Probability) -> Steps:
    names = query.subject.free
    posterior, quantities = posterior_of(engine, query.given, list(map(Name, names)))
    if found := joint_masses(engine, query.given, names):
        steps, rows = found.steps, found.value
        labels = (", ".join(map(spell, rows.values_at(row).values())) for row in range(len(rows)))
        return (
            *steps,
            JointDistribution(rows),
            Concluded({label: rows.weight_at(row) for row, label in enumerate(labels)}),
        )
    own = {shown_name(engine.model, name): replace(query, subject=q.Terms((q.Free(name),))) for name in names}
    each = each_of(ask, own)
    variables = posterior.model.variables
    is_plain = all(
        name in variables and not is_discrete(variables[name]) and not members_of(posterior.model, name)
        for name in names
    )
    pair = (
        [JointView(posterior, *names)]
        if len(names) == 2 and is_plain and not any(map(posterior.is_symbolic, quantities))
        else []
    )
    return (each[0], *pair, each[1])
