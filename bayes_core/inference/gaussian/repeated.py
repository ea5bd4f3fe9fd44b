"""Filtering, prediction or smoothing at every step of a chain, from one pass over it."""

from __future__ import annotations

from bayes_core.answers.answer import conclusion_of
from bayes_core.distributions import Normal
from bayes_core.inference.conditioning import conditioned_on, folded
from bayes_core.inference.gaussian.chain import KalmanFilter, NormalMoments, kalman_filter
from bayes_core.inference.gaussian.steps import StatesRead
from bayes_core.inference.linear_gaussian.system import linear_system
from bayes_core.inference.posterior import Context, Declined, Steps
from bayes_core.inference.steps import RepeatedAnswers
from bayes_core.inference.summaries import described, read_off
from bayes_core.model import questions as q
from bayes_core.model.expressions import Name, Number
from bayes_core.model.model import Model

MOST_STEPS_AHEAD = 100


def _state_and_data(query: q.Query) -> tuple[str, dict[str, Number]] | None:
    """What a question asks about, if that is one variable given numbers alone."""
    match query:
        case q.Summary(_, Name(name), given) | q.Probability(q.Terms((q.Free(name),)), given):
            data = {term.name: term.value for term in given.fixed if isinstance(term.value, Number)}
            return (name, data) if len(data) == len(given.items) else None
    return None


def _chain_of(model: Model, name: str, given: dict[str, Number]) -> KalmanFilter | None:
    if not all(each in model.variables for each in (name, *given)) or name in given:
        return None
    model, data = folded(model, given)
    system = linear_system(conditioned_on(model, data, [name], [name]), most_others=0)
    return None if isinstance(system, Declined) else kalman_filter(system)


def plan_each(model: Model, query: q.Repeated, context: Context) -> Steps | None:
    values = query.values
    if not query.slides or len(values) < 2:
        return None
    asked = [own for value in (values[0], values[-1]) if (own := _state_and_data(query.query_at(value)))]
    if len(asked) < 2 or (chain := _chain_of(model, *asked[1])) is None:
        return None
    places = {stage.name: place for place, stage in enumerate(chain.stages)}
    first, last = (places.get(name, -1) for name, _ in asked)
    if first < 0 or last - first != len(values) - 1:
        return None
    (_, early), (_, late) = asked
    seen = {stage.update.name: place for place, stage in enumerate(chain.stages) if stage.update}
    ahead = last - max(seen.values())
    if early == late:
        return over_states(chain, query, first, None)
    if (
        0 <= ahead <= min(first, MOST_STEPS_AHEAD)
        and early == {name: value for name, value in late.items() if seen.get(name, -1) <= first - ahead}
        and len(late) - len(early) == last - first
        # Two runs, such as z[1:t] and z[9:t+9], need not grow one observation at a time.
        and _state_and_data(query.query_at(values[1]))
        == (chain.stages[first + 1].name, {x: late[x] for x in late if seen.get(x, -1) <= first + 1 - ahead})
    ):
        return over_states(chain, query, first, ahead)
    return None


def over_states(chain: KalmanFilter, query: q.Repeated, first: int, ahead: int | None) -> Steps:
    """From the `first` state on: each so many steps `ahead` of its last observation, or with None, smoothed."""
    places, pattern = range(first, first + len(query.values)), query.query_at(query.values[0])
    found = (chain.moments_at(k) if ahead is None else _ahead(chain, k - ahead, k) for k in places)
    densities = (Normal(mean, variance, "var") for mean, variance in found)
    results = [
        conclusion_of(read_off(pattern, each)) if isinstance(pattern, q.Summary) else described(each)
        for each in densities
    ]
    return chain, StatesRead(chain, first, ahead), RepeatedAnswers(query, results)


def _ahead(chain: KalmanFilter, start: int, end: int) -> NormalMoments:
    moments = chain.stages[start].filtered
    for stage in chain.stages[start + 1 : end + 1]:
        moments = stage.transition.applied(moments)
    return moments
