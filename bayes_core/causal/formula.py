"""Puts numbers into a back-door or front-door formula. Every one of them is a probability of observed variables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from msgspec import Struct

from bayes_core.answers.answer import Step, conclusion_of
from bayes_core.causal.identification import Criterion
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.elimination.derivation.steps import Key, ProbabilityTable, QueryContext
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.model.expressions import Expr
from bayes_core.model.questions import Conditional, Do, Fixed, Free, Probability, Term, Terms
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

# A longer sum is no longer something to follow by hand, and elimination gives the same number sooner.
_MOST_TERMS = 128

Ask = Callable[[Conditional], tuple[Step, ...]]
Conditions = tuple[Term, ...]


class Summand(Struct, frozen=True):
    """`chance` at these `values`, times their `weight`. For a front door the chance is itself a sum, `inner`."""

    values: tuple[Fixed, ...]
    weight: Real
    chance: Real
    inner: tuple[Summand, ...] = ()


def sum_of(summands: Sequence[Summand]) -> Real:
    return reals.total(reals.product(each.chance, each.weight) for each in summands)


class Case(Struct, frozen=True):
    """The formula with a value for every variable. `divisor` is the formula for the joined evidence alone."""

    subject: Conditions
    joined: Conditions
    causes: tuple[Fixed, ...]
    strata: Conditions
    summands: tuple[Summand, ...]
    divisor: tuple[Summand, ...]

    @property
    def value(self) -> Real:
        return reals.ratio(sum_of(self.summands), sum_of(self.divisor)) if self.joined else sum_of(self.summands)


class Evaluated(Step, frozen=True):
    criterion: Criterion
    cases: tuple[Case, ...]
    outcome: ProbabilityTable


class NeverSeen(Step, frozen=True):
    """Positivity fails: the formula needs a probability given these conditions, which never occur."""

    conditions: Terms


class _NeverSeenError(Exception):
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions


def evaluated(
    criterion: Criterion, tables: ModelTables, ask: Ask, most_terms: int = _MOST_TERMS
) -> Evaluated | NeverSeen | None:
    """None where there are no numbers, or too many terms, or the evidence itself is impossible."""
    step = criterion.intervention
    free, columns = criterion.subject.free, step.as_seen.given.free
    needed = (*step.causes, *step.asked, *step.observed, *criterion.through)
    fixed = (*criterion.subject.fixed, *step.as_seen.given.fixed)
    if not all(name in tables.network.nodes for name in needed):
        return None
    settings = (term.value for term in fixed if isinstance(term.value, Expr))
    if tables.has_symbols(*criterion.subject.events, *step.evidence.events, *settings):
        return None
    inner = step.causes if criterion.kind == "front door" else ()
    if math.prod(len(tables.states[name]) for name in (*free, *columns, *criterion.through, *inner)) > most_terms:
        return None
    formula = _Formula(criterion, tables, ask)
    cases: list[Case] = []
    values: dict[Key, dict[Key, Real]] = {}
    try:
        for (column, given), (row, asked) in product(formula.settings(columns), formula.settings(free)):
            if (case := formula.case((*given, *asked))) is None:
                return None
            cases.append(case)
            values.setdefault(column, {})[row] = case.value
    except _NeverSeenError as error:
        return NeverSeen(Terms(error.conditions))
    query_context = QueryContext(step.model, tables.states, step.asked, step.query.given, {})
    return Evaluated(criterion, tuple(cases), ProbabilityTable(query_context, free, columns, values))


class _Formula:
    def __init__(self, criterion: Criterion, tables: ModelTables, ask: Ask) -> None:
        self.criterion = criterion
        self.tables, self.ask = tables, ask
        self.known: dict[tuple[Conditions, Conditions], Real] = {}

    def settings(self, names: Sequence[str]) -> Iterator[tuple[Key, tuple[Fixed, ...]]]:
        for choice in product(*(enumerate(self.tables.states[name]) for name in names)):
            yield tuple(position for position, _ in choice), tuple(map(Fixed, names, (state for _, state in choice)))

    def case(self, values: Sequence[Fixed]) -> Case | None:
        criterion, chosen = self.criterion, {term.name: term for term in values}

        def filled(terms: Sequence[Term]) -> Conditions:
            return tuple(chosen[term.name] if isinstance(term, Free) else term for term in terms)

        actions = (term.setting for term in criterion.intervention.query.given.items if isinstance(term, Do))
        causes = tuple(action if isinstance(action, Fixed) else chosen[action.name] for action in actions)
        subject, joined, strata = (
            filled(each.items) for each in (criterion.subject, criterion.joined, criterion.strata)
        )
        if self.probability(strata, ()) == 0:
            return None
        summands = self.front_door if criterion.kind == "front door" else self.back_door
        divisor = summands(joined, causes, strata) if joined else ()
        if joined and sum_of(divisor) == 0:
            return None
        return Case(subject, joined, causes, strata, summands((*subject, *joined), causes, strata), divisor)

    def back_door(self, subject: Conditions, causes: Conditions, strata: Conditions) -> tuple[Summand, ...]:
        held = () if self.criterion.kind == "unaffected" else causes
        return self.averaged(subject, held, self.criterion.through, strata)

    def front_door(self, subject: Conditions, causes: Conditions, strata: Conditions) -> tuple[Summand, ...]:
        def summand(mediators: tuple[Fixed, ...], weight: Real) -> Summand:
            inner = self.averaged(subject, mediators, self.criterion.intervention.causes, strata)
            return Summand(mediators, weight, sum_of(inner), inner)

        return self.weighted(self.criterion.through, (*causes, *strata), summand)

    def averaged(
        self, subject: Conditions, held: Conditions, names: Sequence[str], strata: Conditions
    ) -> tuple[Summand, ...]:
        def summand(values: tuple[Fixed, ...], weight: Real) -> Summand:
            return Summand(values, weight, self.probability(subject, (*held, *values, *strata)))

        return self.weighted(names, strata, summand)

    def weighted(
        self, names: Sequence[str], given: Conditions, summand: Callable[[tuple[Fixed, ...], Real], Summand]
    ) -> tuple[Summand, ...]:
        """Values of no weight add nothing, so nothing need be known about them."""
        weights = ((values, self.probability(values, given)) for _, values in self.settings(names))
        return tuple(summand(values, weight) for values, weight in weights if weight != 0)

    def probability(self, subject: Conditions, given: Conditions) -> Real:
        if not subject:
            return Fraction(1)
        if (subject, given) not in self.known:
            try:
                result = conclusion_of(self.ask(Probability(Terms(subject), Terms(given))))
            except ImpossibleEvidenceError:
                raise _NeverSeenError(given) from None
            assert isinstance(result, Real)
            self.known[subject, given] = result
        return self.known[subject, given]
