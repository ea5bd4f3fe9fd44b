"""The Kalman filter on a chain that is too long to write out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from bayes_core.distributions import Normal, density_of
from bayes_core.distributions.regions import region_of, shares
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import at
from bayes_core.inference.collapse.symbolic import normal_variance
from bayes_core.inference.gaussian.chain import KalmanFilter, KalmanStep, LinearLaw, filtered
from bayes_core.inference.gaussian.repeated import MOST_STEPS_AHEAD, over_states
from bayes_core.inference.gaussian.steps import GaussianEvidence, StateRead
from bayes_core.inference.observations import Observations, member_asked
from bayes_core.inference.posterior import Context, Declined, Derivation, Outcome, Posterior, Request, Steps
from bayes_core.inference.steps import Area, Concluded
from bayes_core.inference.summaries import described
from bayes_core.messages import Message
from bayes_core.model import questions as q
from bayes_core.model.affine import linear
from bayes_core.model.chain import StillRolledError
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Chain, Distribution, Model, Variable
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import from_log


def _linear_law(variable: Variable, chain: Chain) -> LinearLaw:
    law, constants = variable.law, chain.first_step.constants
    assert isinstance(law, Distribution)
    with at(variable.place):
        # Building it refuses a spread that is out of its range.
        density_of(law, {**constants, **dict.fromkeys(variable.parents, Fraction(0))})
        mean = linear(law.arguments[0][1], variable.parents, constants)
    slope = sum((each for _, each in mean.terms), Fraction(0))
    return LinearLaw(slope, mean.offset, evaluate_scalar(normal_variance(law), constants))


def _steps(observed: Observations, last: int) -> Iterator[KalmanStep]:
    chain, ((name, values),) = observed.chain, observed.values.items()
    variables = (chain.variable(chain.name), chain.first_step.variables[chain.member(chain.steps[1])])
    start, transition, emission = (_linear_law(each, chain) for each in (*variables, chain.variable(name)))
    for step, value in zip(range(chain.steps[0], last + 1), values.tolist(), strict=False):
        seen = None if math.isnan(value) else (chain.member(step, name), value, emission)
        yield chain.member(step), start if step == chain.steps[0] else transition, seen


def _filter(observed: Observations, step: int, context: Context) -> KalmanFilter | None:
    """As far as this step and the last observation. None unless the emitted variable alone is observed."""
    if not observed.values or observed.chain.name in observed.values:
        return None
    last = max(step, observed.last, observed.chain.steps[1])
    if (key := (__name__, observed.key, last)) not in context.kept:
        context.kept[key] = filtered(_steps(observed, last))
    found: KalmanFilter = context.kept[key]
    return found


def _state_asked(chain: Chain, query: q.Query) -> tuple[int, Observations] | None:
    """The step of the one state that a question is about, and what it holds given."""
    match query:
        case q.Summary(_, Name(name)):
            asked = chain.located(name)
        case q.Probability(subject) if not subject.fixed:
            asked = member_asked(chain, subject)
        case _:
            return None
    observed = Observations.of(chain, query.given.items)
    return (asked[1], observed) if asked and observed and asked[0] == chain.name else None


class KalmanPosterior(Posterior):
    """Answers the one question that it was planned for: about the state at `step`, or with None, about the data."""

    def __init__(self, observed: Observations, kalman: KalmanFilter, step: int | None) -> None:
        self._observed, self._kalman, self._step = observed, kalman, step

    @property
    def steps(self) -> Steps:
        return (self._kalman,)

    def evidence(self) -> Derivation[Outcome]:
        value = from_log(self._kalman.log_evidence)
        return Derivation(value, (GaussianEvidence(tuple(self._observed.values), self._kalman, None, value),))

    def marginal(self, quantity: Expr) -> Derivation[Univariate]:
        assert self._step is not None
        place = self._step - self._observed.chain.steps[0]
        density = Normal(*self._kalman.moments_at(place), "var")
        assert density.named is not None
        return Derivation(density, (*self.steps, StateRead(self._kalman, place, density.named)))

    def probability_table(self, subject: q.Terms) -> Steps:
        if self._step is None:
            evidence = self.evidence()
            return *self.steps, *evidence.steps, Concluded(evidence.value, is_density=True)
        chain = self._observed.chain
        state = Name(chain.member(self._step))
        found = self.marginal(state)
        if not subject.events:
            return *found.steps, Concluded(described(found.value))
        region = region_of(subject.events[0], [state.name], chain.first_step.constants)
        if region is None or region.quantity != state:
            raise StillRolledError
        parts = shares(found.value, region.stretches)
        value = reals.total(each.value for each in parts)
        return *found.steps, Area(subject.events[0], state, False, parts, value), Concluded(value)


def plan(request: Request, context: Context) -> Posterior | Declined:
    assert request.model.rolled
    chain, query = request.model.rolled.chain, request.query
    step, observed = _state_asked(chain, query) or (None, None)
    if step is None and isinstance(query, q.Probability) and not query.given:
        observed = Observations.of(chain, query.subject.items)
    if observed and (kalman := _filter(observed, step or 0, context)):
        return KalmanPosterior(observed, kalman, step)
    return Declined(Message("chain.other_question"))


def plan_each(model: Model, query: q.Repeated, context: Context) -> Steps | None:
    """Each state given the same observations, or given those up to a fixed number of steps before it."""
    assert model.rolled
    chain = model.rolled.chain
    pattern, count = query.query_at(query.values[0]), len(query.values)
    if not query.slides or count < 2 or (isinstance(pattern, q.Probability) and pattern.subject.events):
        return None
    start, end = _state_asked(chain, pattern), _state_asked(chain, query.query_at(query.values[-1]))
    if not (start and end) or end[0] - start[0] != count - 1:
        return None
    (first, early), (last, late) = start, end
    ahead = None if early.key == late.key else last - late.last
    if ahead is not None and not (
        0 <= ahead <= min(first - chain.steps[0], MOST_STEPS_AHEAD)
        and late.until(first - ahead).key == early.key
        and len(late.steps) - len(early.steps) == count - 1
    ):
        return None
    found = _filter(late, last, context)
    return over_states(found, query, first - chain.steps[0], ahead) if found else None
