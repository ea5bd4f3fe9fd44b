"""The questions that the passes along a chain answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bayes_core.distributions.finite import Finite
from bayes_core.distributions.mixtures import MixtureDistribution
from bayes_core.distributions.regions import region_of, shares
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.chain.passes import Passes, Trellis, decoded
from bayes_core.inference.chain.steps import (
    BeliefsOverTime,
    EmissionMixture,
    ForwardPass,
    LikeliestPath,
    SequenceLikelihood,
    Smoothing,
    StateAverage,
)
from bayes_core.inference.chain.tables import ChainTables
from bayes_core.inference.observations import Observations, member_asked
from bayes_core.inference.posterior import Derivation, Outcome, Posterior, Steps
from bayes_core.inference.steps import Concluded, Impossible, RepeatedAnswers
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Is, Name, State
from bayes_core.model.laws import is_discrete
from bayes_core.model.model import Chain
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

# The marginals of fewer states are left to the clique tree, whose figure has room for them all.
_FEWEST_MARGINALS = 13


@dataclass(frozen=True, eq=False)
class ChainPosterior(Posterior):
    """Holds the steps of the one question that it was planned for."""

    working: Steps
    distribution: Univariate | None = None

    @property
    def steps(self) -> Steps:
        return ()

    def evidence(self) -> Derivation[Outcome]:
        passes = next(each.passes for each in self.working if isinstance(each, ForwardPass))
        return Derivation(passes.evidence, (SequenceLikelihood(passes),))

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        return None if self.distribution is None else Derivation(self.distribution, self.working)

    def probability_table(self, subject: q.Terms) -> Steps:
        return self.working

    def most_probable(self, names: Sequence[str]) -> Steps:
        return self.working

    def marginals(self, names: Sequence[str]) -> Steps:
        return self.working


def posterior_for(tables: ChainTables, query: q.Conditional) -> ChainPosterior | None:
    if (observed := Observations.of(tables.chain, query.given.items)) is None:
        return None
    steps = None
    match query:
        case q.Summary(_, Name(member)):
            return _marginal(tables, observed, member)
        case q.Probability(subject):
            steps = _of_one_step(tables, observed, subject) or (None if query.given else _likelihood(tables, subject))
        case q.MostProbable(names):
            steps = _likeliest(tables, observed, _run_of(tables.chain, names))
        case q.Marginals(names) if len(run := _run_of(tables.chain, names)) >= _FEWEST_MARGINALS:
            passes = _possible(tables, observed, run[-1])
            rows = _beliefs(tables.chain, passes.smoothed, run, None)
            steps = (*_to_beliefs(passes, tables.chain.name, run), BeliefsOverTime(passes, run, rows))
    return ChainPosterior(steps) if steps else None


def _possible(tables: ChainTables, observed: Observations, step: int) -> Passes:
    passes = Passes.of(tables, observed, step)
    if passes.is_impossible:
        first = passes.steps[int((passes.forward.totals == passes.numbers.zero).argmax())]
        raise ImpossibleEvidenceError(
            "chain.impossible", names=[tables.chain.member(first, name) for name in observed.at(first)]
        )
    return passes


def _to_beliefs(passes: Passes, name: str, steps: range) -> Steps:
    forward = ForwardPass(passes, steps[-1], name, steps)
    return (forward, Smoothing(passes, steps)) if steps[0] < passes.observed.last else (forward,)


def _of_one_step(tables: ChainTables, observed: Observations, subject: q.Terms) -> Steps | None:
    chain = tables.chain
    if (asked := member_asked(chain, subject)) is None or asked[0] in observed.at(asked[1]):
        return None
    (name, step), (term,) = asked, subject.items
    if isinstance(term, q.Free):
        columns = tables.emissions[name].T.tolist() if name in tables.emissions else []
        by_outcome = dict(zip((state.label for state in tables.outcomes.get(name, ())), columns, strict=True))
    else:
        by_outcome = {"": terms} if (terms := _in_each_state(tables, name, step, term)) else {}
    if not by_outcome:
        return None
    passes = _possible(tables, observed, step)
    belief = passes.belief(step)
    values = {label: reals.weighted_total(belief, terms) for label, terms in by_outcome.items()}
    is_read_off = name == chain.name and not isinstance(term, q.Event)
    averages = [StateAverage(passes, step, terms, values[label], label or None) for label, terms in by_outcome.items()]
    last = Concluded(values if isinstance(term, q.Free) else values[""])
    return (*_to_beliefs(passes, name, range(step, step + 1)), *([] if is_read_off else averages), last)


def _in_each_state(tables: ChainTables, name: str, step: int, term: q.Term) -> list[Real] | None:
    """The probability or density of one term, given each state of its step."""
    chain = tables.chain
    if isinstance(term, q.Fixed):
        if (alone := Observations.of(chain, [term])) is None:
            return None
        if name in tables.emissions and chain.states_of(name):
            return [*tables.emissions[name][:, chain.states_of(name).index(term.value)].tolist()]
        rows = tables.likelihoods(alone, step - chain.steps[0] + 1, is_exact=tables.is_exact(alone, 1))
        return [*decoded(rows[-1]).tolist()]
    assert isinstance(term, q.Event)
    if isinstance(term.condition, Is) and name in tables.emissions:
        chosen = [state in term.condition.states for state in tables.outcomes[name]]
        return [reals.total(row) for row in tables.emissions[name][:, chosen].tolist()]
    region = region_of(term.condition, [chain.member(step, name)], chain.first_step.constants)
    if region is None or not isinstance(region.quantity, Name) or not _has_distributions(tables, name):
        return None
    return [reals.total(each.value for each in shares(law, region.stretches)) for law in tables.distributions(name)]


def _has_distributions(tables: ChainTables, name: str) -> bool:
    """Whether the variable is a number whose law is not truncated."""
    if name in tables.emissions:
        return all(state.number is not None for state in tables.outcomes[name])
    return tables.chain.variable(name).domain is None


def _marginal(tables: ChainTables, observed: Observations, member: str) -> ChainPosterior | None:
    if (asked := tables.chain.located(member)) is None or asked[0] in observed.at(asked[1]):
        return None
    name, step = asked
    if name not in tables.emissions and not _has_distributions(tables, name):
        return None
    passes = _possible(tables, observed, step)
    belief, working = passes.belief(step), _to_beliefs(passes, name, range(step, step + 1))
    working += () if name == tables.chain.name else (EmissionMixture(passes, name, step),)
    if name in tables.emissions:
        masses = [reals.weighted_total(belief, column) for column in tables.emissions[name].T.tolist()]
        return ChainPosterior(working, Finite.of_states(tables.outcomes[name], masses))
    weights, parts = zip(
        *(each for each in zip(belief, tables.distributions(name), strict=True) if each[0]), strict=True
    )
    return ChainPosterior(working, MixtureDistribution(weights, parts))


def _likelihood(tables: ChainTables, subject: q.Terms) -> Steps | None:
    chain = tables.chain
    if (observed := Observations.of(chain, subject.items)) is None or chain.name in observed.values:
        return None
    passes = Passes.of(tables, observed, observed.last)
    is_density = not all(is_discrete(chain.variable(name)) for name in observed.values)
    if passes.is_impossible:
        return Impossible(), Concluded(Fraction(0), is_density)
    forward = ForwardPass(passes, observed.last, chain.name, range(0))
    return forward, SequenceLikelihood(passes), Concluded(passes.evidence, is_density)


def _run_of(chain: Chain, names: Sequence[str]) -> range:
    """The steps of these states, if they follow one another."""
    if list(names) == [chain.name]:
        return chain.steps[: len(chain.steps) - chain.added]
    first = chain.located(names[0])
    steps = range(first[1], first[1] + len(names)) if first else range(0)
    return steps if list(names) == list(map(chain.member, steps)) else range(0)


def _likeliest(tables: ChainTables, observed: Observations, steps: range) -> Steps | None:
    if len(steps) < 2 or tables.chain.name in observed.values or any(at not in steps for at in observed.steps):
        return None
    return (LikeliestPath(Trellis(_possible(tables, observed, steps[-1]), steps[0])),)


def _beliefs(chain: Chain, table: Any, steps: range, state: int | None) -> list[Any]:
    """At each step, the probability of this state, or else of each."""
    rows = table[steps.start - chain.steps[0] : steps.stop - chain.steps[0]]
    if state is not None:
        return [*decoded(rows[:, state]).tolist()]
    labels = [each.label for each in chain.states]
    return [dict(zip(labels, row, strict=True)) for row in decoded(rows).tolist()]


def over_time(tables: ChainTables, query: q.Repeated) -> Steps | None:
    """The belief at each step: given the same observations, or given those up to that step or the one before."""
    chain, count = tables.chain, len(query.values)
    first, last = (query.query_at(query.values[at]) for at in (0, -1))
    if not (query.slides and isinstance(first, q.Probability) and isinstance(last, q.Probability)):
        return None
    start, end = member_asked(chain, first.subject), member_asked(chain, last.subject)
    early, late = (Observations.of(chain, each.given.items) for each in (first, last))
    if not (start and end and early and late) or start[0] != chain.name or end != (chain.name, start[1] + count - 1):
        return None
    term, steps = first.subject.items[0], range(start[1], end[1] + 1)
    if isinstance(term, q.Event):
        return None
    state = chain.states.index(term.value) if isinstance(term, q.Fixed) and isinstance(term.value, State) else None
    if early.key == late.key:
        passes = _possible(tables, late, steps[-1])
        table = passes.smoothed if steps[0] < late.last else passes.forward.after
        working = _to_beliefs(passes, chain.name, steps)
    elif (lag := steps[0] - early.last) in (0, 1) and steps[-1] - late.last == lag:
        if late.until(early.last).key != early.key:
            return None
        passes = _possible(tables, late, steps[-1])
        table = passes.forward.before if lag else passes.forward.after
        working = (ForwardPass(passes, steps[-1], chain.name, steps),)
    else:
        return None
    return (*working, RepeatedAnswers(query, _beliefs(chain, table, steps, state)))
