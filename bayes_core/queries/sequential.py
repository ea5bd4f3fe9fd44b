"""`after:` the belief as the data arrive."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.answers.answer import Step
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import NoAnswerError, NotationError
from bayes_core.inference.conditioning import Values, conditioned_on, values_of
from bayes_core.inference.factorized import FactorizedPosterior
from bayes_core.inference.steps import Listed
from bayes_core.model.expressions import Name, number
from bayes_core.model.model import Model
from bayes_core.model.scope import variables_in
from bayes_core.model.series import Series
from bayes_core.queries.views import GroupsView, MarginalView, SequentialUpdate
from bayes_core.structs import replace

_MOST_FOLLOWED = 4


def observations_in(model: Model, data: Values) -> int:
    """The length of the longest list among these data."""
    on_plates = (
        len(value) for name, value in data.items() if isinstance(value, Series) and model.variables[name].plates
    )
    written_out = (sum(member in data for member in members) for members in model.members.values())
    return max((*on_plates, *written_out), default=0)


def require_observations(model: Model, counts: tuple[int, ...]) -> None:
    total = observations_in(model, {name: datum.value for name, datum in model.data.items()})
    if not total:
        raise NotationError("queries.after_no_list")
    if max(counts) > total:
        raise NotationError("queries.after_too_many", count=max(counts), total=f"{total:,}")


def followed_in(steps: Sequence[Step]) -> list[MarginalView]:
    """The quantities of an answer that are followed as the data arrive: the first few, each once."""
    found: list[MarginalView] = []
    for step in steps:
        if isinstance(step, MarginalView):
            found.append(step)
        elif isinstance(step, Listed):
            found += (
                each for side_question in step.answers for each in side_question.steps if isinstance(each, MarginalView)
            )
        elif isinstance(step, GroupsView) and step.is_answer:
            found += (MarginalView(step.posterior, Name(name), Name(name)) for name in step.marginals)
    # One quantity under several conditions has no one belief to follow.
    return found[:_MOST_FOLLOWED] if len({each.quantity for each in found}) == len(found) else []


def sequential_update(view: MarginalView, counts: tuple[int, ...]) -> SequentialUpdate | None:
    model = view.posterior.model
    total = observations_in(model, values_of(view.posterior.conditioned))
    if not total or view.distribution is None:
        return None
    stages = [(count, _after(view, count)) for count in sorted(set(counts)) if count < total]
    return SequentialUpdate(view, (*stages, (total, view.distribution)))


def _after(view: MarginalView, count: int) -> Univariate | None:
    whole = view.posterior
    model, data = whole.model, values_of(whole.conditioned)
    for members in model.members.values():
        for name in [member for member in members if member in data][count:]:
            del data[name]
    variables = dict(model.variables)
    for name, value in list(data.items()):
        plates = variables[name].plates
        if not isinstance(value, Series) or not plates or len(value) <= count:
            continue
        if len(plates) > 1 or any(variables[each].plates and each not in data for each in variables[name].parents):
            raise NotationError("queries.after_in_groups", name=name)
        if count:
            data[name] = value.first(count)
            variables[name] = replace(variables[name], plates=(replace(plates[0], high=number(count)),))
        else:
            del data[name]
    model = replace(model, variables=variables)
    conditioned = conditioned_on(model, data, variables_in(model, view.quantity), variables_in(model, *whole.events))
    try:
        return (
            FactorizedPosterior(replace(conditioned, events=whole.events), whole.methods).marginal(view.quantity).value
        )
    except NoAnswerError:
        return None
