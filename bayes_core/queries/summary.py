"""E, Var, SD, mode, median, quantile, CI and HDI: statistics of one quantity, or of each member of a list."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from bayes_core import limits
from bayes_core.answers.answer import Span, conclusion_of
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Posterior, Steps
from bayes_core.inference.summaries import concluded, read_off
from bayes_core.model import questions as q
from bayes_core.model.expressions import Name, State
from bayes_core.model.groups import shown_name
from bayes_core.model.laws import is_yes_no
from bayes_core.model.model import Model, States
from bayes_core.model.scope import listed_under, random_names
from bayes_core.model.spelling import spell
from bayes_core.queries.subqueries import Ask, each_of, has_costly_marginals, posterior_of
from bayes_core.queries.views import MarginalView, views_of
from bayes_core.structs import replace

_MOMENTS = ("E", "Var", "SD")


def summary_steps(engine: Engine, ask: Ask, query: q.Summary, whole: Posterior | None) -> Steps:
    """`whole` is the posterior of a method that has taken the question as it was typed."""
    if isinstance(query.quantity, Name) and (members := listed_under(engine.model, query.quantity.name)):
        if whole is None and query.statistic not in _MOMENTS and len(members) > limits.TRACED_MEMBERS:
            _require_cheap(engine, query, members)
        return each_of(ask, {shown_name(engine.model, each): replace(query, quantity=Name(each)) for each in members})
    if whole and (found := whole.marginal(query.quantity)):
        return (*found.steps, *read_off(query, _by_name(engine.model, query, found.value)))
    for_quantiles = query.statistic not in (*_MOMENTS, "mode")
    posterior, (quantity,) = posterior_of(engine, query.given, [query.quantity], for_quantiles=for_quantiles)
    if is_moment := query.statistic in _MOMENTS:
        steps = concluded(query, posterior.moment("E" if query.statistic == "E" else "Var", quantity))
    elif posterior.is_symbolic(quantity):
        raise NoAnswerError(
            "queries.statistic_needs_numbers", statistic=query.statistic, quantity=spell(query.quantity)
        )
    else:
        if for_quantiles:
            posterior.require_quantiles(quantity)
        found = posterior.marginal(quantity)
        steps = (*found.steps, *read_off(query, _by_name(engine.model, query, found.value)))
    result = conclusion_of(steps)
    shaded = tuple(each for each in result if isinstance(each, Span)) if isinstance(result, list) else ()
    shown, names = query.quantity, random_names(posterior.model, quantity)
    if query.statistic == "E" and len(names) == 1 and not isinstance(shown, Name):
        # The mean of an unnamed function of θ is a fact about θ.
        shown = quantity = Name(names[0])
    pictures = views_of(posterior, MarginalView(posterior, shown, quantity, shaded), has_density=not is_moment)
    opening = (*engine.condition(query.given).narrowings, *posterior.steps_for(quantity))
    return (*opening, *steps[:-1], *pictures, steps[-1])


def _by_name(model: Model, query: q.Summary, distribution: Univariate) -> Univariate:
    """The mode of a yes/no variable is true or false, not 1 or 0."""
    variable = model.variables.get(query.quantity.name) if isinstance(query.quantity, Name) else None
    if query.statistic != "mode" or variable is None or not is_yes_no(variable):
        return distribution
    assert isinstance(variable.domain, States)
    states = variable.domain.states
    masses = [distribution.density_at(Fraction(bool(state.number))) for state in states]
    return Finite.of_states([State(state.label) for state in states], masses)


def _require_cheap(engine: Engine, query: q.Summary, members: Sequence[str]) -> None:
    posterior, (quantity,) = posterior_of(engine, query.given, [query.quantity])
    if has_costly_marginals(posterior, quantity):
        count, limit = f"{len(members):,}", limits.TRACED_MEMBERS
        raise LimitError("queries.many_members", statistic=query.statistic, count=count, limit=limit, name=members[0])
