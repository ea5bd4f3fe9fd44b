"""The expected utility of each action, and the best of them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bayes_core import limits
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import ImpossibleEvidenceError, LimitError, NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.model import questions as q
from bayes_core.model.evaluation import Scalar, evaluate_scalar
from bayes_core.model.expressions import Expr, Is, Name, Number, State, Vector, names_in, substitute, walk
from bayes_core.model.laws import families_of
from bayes_core.model.model import Integers, Interval, States, Variable
from bayes_core.model.scope import random_names, symbols_in, variables_in
from bayes_core.model.symbolic import ZERO, times
from bayes_core.model.unroll import needs_unrolling
from bayes_core.notation.resolving.functions import total
from bayes_core.numerics import reals
from bayes_core.numerics.estimates import MonteCarloEstimate
from bayes_core.numerics.rounding import Real
from bayes_core.queries.decisions.actions import DecisionProblem, at_action, at_each, label_of
from bayes_core.queries.decisions.integration import UNCERTAIN, UtilityIntegral
from bayes_core.queries.decisions.search import LEVEL, plotted_range, searched, smooth_maximum
from bayes_core.queries.decisions.steps import Action, ChanceQuestion, ExpectedUtilities, WeightedOutcomes
from bayes_core.queries.subqueries import posterior_of
from bayes_core.structs import replace

# Up to this many actions, each has a working of its own.
FEW_ACTIONS = 12
_MOST_SUMMED = 20_000
_MOST_OUTCOMES = 2_048


class OutcomeTable(NamedTuple):
    working: ChanceQuestion | None
    outcomes: list[tuple[Expr, ...]]
    probabilities: list[Real]


def _count_of(variable: Variable) -> int | None:
    """Of its values, if they are finite. A family's are not counted until they are listed."""
    if variable.plates or any(family.is_vector for family in families_of(variable)):
        return None
    if isinstance(variable.domain, States):
        return None if any(", " in label for label in variable.domain.labels) else len(variable.domain.states)
    if isinstance(variable.domain, Integers):
        return variable.domain.high - variable.domain.low + 1
    families = families_of(variable)
    return 1 if families and all(family.is_finite() for family in families) else None


class ExpectedUtilityFinder:
    """Lives for one block, so that `max`, `argmax` and `VPI` share their comparisons."""

    def __init__(self, problem: DecisionProblem) -> None:
        self.problem, self._engine = problem, Engine(problem.chance, problem.options)
        self._compared: dict[tuple[q.Summary, bool], ExpectedUtilities] = {}
        self._utilities_of: dict[q.Summary, Expr] = {}

    def outcomes(self, names: Sequence[str], given: q.Terms, action: Action | None = None) -> OutcomeTable | None:
        """The joint distribution of variables with few values."""
        variables = self.problem.model.variables
        if not names:
            self._require_possible(given, action)
            return OutcomeTable(None, [()], [Fraction(1)])
        counts = [_count_of(variables[name]) if name in variables else None for name in names]
        if not all(counts) or math.prod(filter(None, counts)) > _MOST_OUTCOMES:
            return None
        working = self.problem.ask(q.Probability(q.Terms(tuple(map(q.Free, names))), given), action)
        table = working.result
        if not isinstance(table, Mapping) or "interval" in table or len(table) > _MOST_OUTCOMES:
            return None
        probabilities = [each for each in table.values() if isinstance(each, Real)]
        if len(probabilities) < len(table):
            return None

        def value(name: str, label: str) -> Expr:
            domain = variables[name].domain
            return domain.called[label] if isinstance(domain, States) else Number(Fraction(label))

        return OutcomeTable(working, [tuple(map(value, names, key.split(", "))) for key in table], probabilities)

    def _require_possible(self, given: q.Terms, action: Action | None) -> None:
        """For a utility that the evidence settles, so that no posterior is asked for which would refuse it."""
        problem, seen = self.problem, q.Terms(tuple(each for each in given.fixed if isinstance(each.value, State)))
        if not seen or given.actions:
            return
        acted = action if problem.affected.intersection(problem.named_in(seen)) else None
        if problem.ask(q.Probability(seen, q.Terms()), acted).result == 0:
            raise ImpossibleEvidenceError("conditioning.zero_probability", event=[each.name for each in seen.fixed])

    def best(self, query: q.Summary, *, is_maximum: bool) -> ExpectedUtilities:
        problem = self.problem
        if seen := [name for name in problem.named_in(query.given) if name in (*problem.affected, problem.name)]:
            raise NoAnswerError("decisions.after_deciding", seen=seen[0], name=problem.name)
        if (query, is_maximum) not in self._compared:
            self._compared[query, is_maximum] = self._best(query, 1 if is_maximum else -1)
        return self._compared[query, is_maximum]

    def _best(self, query: q.Summary, sign: int) -> ExpectedUtilities:
        problem = self.problem
        if (actions := problem.actions) is not None:
            found = self.of(query, actions)
            found = replace(found, best=self._optimal(found, sign), is_maximum=sign > 0)
            return self._confirmed(found, found.best[0])
        if not (integrated := self._integral(query)):
            return self._best_one_by_one(query, sign)
        assert isinstance(problem.domain, Interval)
        quantity, integral = integrated
        tried, values, best, plateau = searched(integral, float(problem.domain.low), float(problem.domain.high), sign)
        plotted = plotted_range(integral, problem.domain, float(tried[best[0]]))
        found = ExpectedUtilities(query, tried.tolist(), values.tolist(), integrated=quantity, best=best)
        found = replace(found, is_maximum=sign > 0, is_range=True, plateau=plateau, plotted=plotted)
        # The working is that of the action as a page writes it.
        shown = np.array([float(f"{tried[best[0]]:.{problem.options.digits}g}")])
        lone = self._confirmed(replace(found, actions=shown.tolist(), values=integral(shown).tolist()), 0, values)
        return replace(found, workings=tuple((best[0], working) for _, working in lone.workings))

    def _best_one_by_one(self, query: q.Summary, sign: int) -> ExpectedUtilities:
        """Over a finite range, where each action that is tried is a question of its own."""
        problem, tried = self.problem, dict[float, tuple[ChanceQuestion, Real]]()
        assert isinstance(problem.domain, Interval)
        low, high = float(problem.domain.low), float(problem.domain.high)

        def score(action: float) -> float:
            if action not in tried:
                tried[action] = self._separately(query, action)
            if isinstance(tried[action][1], MonteCarloEstimate):
                raise NoAnswerError("decisions.sampled_range", name=problem.name)
            return sign * float(tried[action][1])

        if not math.isfinite(high - low):
            raise NoAnswerError("decisions.endless_range", name=problem.name)
        if (best := smooth_maximum(score, low, high, problem.options.digits)) is None:
            raise NoAnswerError("decisions.unsettled", name=problem.name)
        actions = sorted(tried)
        values, at = [float(tried[action][1]) for action in actions], actions.index(best)
        found = ExpectedUtilities(query, actions, values, ((at, tried[best][0]),), best=(at,))
        return replace(found, is_maximum=sign > 0, is_range=True)

    def _confirmed(self, found: ExpectedUtilities, at: int, others: Floats | None = None) -> ExpectedUtilities:
        """One action again by the posterior's own method, which refuses an expectation that does not exist."""
        if found.integrated is None or not random_names(self.problem.model, found.integrated):
            return found
        working, value = self._separately(found.query, found.actions[at])
        sizes = np.abs(np.array(found.values) if others is None else others)
        allowed = 2e-4 * abs(float(value)) + 1e-7 * float(np.quantile(sizes[np.isfinite(sizes)], 0.25))
        if abs(float(value) - float(found.values[at])) > allowed:
            raise NoAnswerError("decisions.unsettled", name=self.problem.name)
        return replace(found, workings=((at, working),))

    def _optimal(self, found: ExpectedUtilities, sign: int) -> tuple[int, ...]:
        """With those that the precision of the numbers cannot tell from the best."""
        values = found.values
        top = (max if sign > 0 else min)(values)
        is_numerical = found.integrated is None and not found.sums
        share = 10.0 ** -(self.problem.options.digits + 2) if is_numerical else LEVEL

        def is_tied(value: Real) -> bool:
            gap = reals.difference(top, value)
            if isinstance(gap, MonteCarloEstimate):
                return abs(float(gap)) <= 3 * float(gap.error)
            return gap == 0 or (not isinstance(gap, Fraction) and abs(float(gap)) <= share * abs(float(top)))

        tied = [at for at, value in enumerate(values) if is_tied(value)]
        return tuple(sorted(tied, key=lambda at: isinstance(top, MonteCarloEstimate) and values[at] is not top))

    def listed(self, query: q.Summary, actions: Sequence[Action]) -> ExpectedUtilities:
        return self._confirmed(self.of(query, actions), len(actions) // 2)

    def of(self, query: q.Summary, actions: Sequence[Action]) -> ExpectedUtilities:
        name = self.problem.name
        if found := self.summed(query, actions):
            return found
        numbers = [action.number if isinstance(action, State) else action for action in actions]
        if len(actions) > FEW_ACTIONS and None not in numbers and (integral := self._integral(query)):
            if (most := limits.UTILITY_VALUES // integral[1].cost) < len(actions):
                raise LimitError("decisions.many_actions", count=f"{len(actions):,}", name=name, limit=f"{most:,}")
            values = integral[1](np.array(numbers, np.float64))
            if not (is_finite := np.isfinite(values)).all():
                raise NoAnswerError("decisions.not_finite", name=name, value=label_of(actions[int(is_finite.argmin())]))
            return ExpectedUtilities(query, actions, values.tolist(), integrated=integral[0])
        if len(actions) > limits.LISTED_ANSWERS:
            count = f"{len(actions):,}"
            raise LimitError("decisions.many_actions", count=count, name=name, limit=limits.LISTED_ANSWERS)
        workings, separate = zip(*(self._separately(query, action) for action in actions), strict=True)
        return ExpectedUtilities(query, actions, separate, tuple(enumerate(workings)))

    def utility(self, query: q.Summary) -> Expr:
        """Written out, with the given values put in."""
        if query not in self._utilities_of:
            self._utilities_of[query] = self._written_out(query)
        return self._utilities_of[query]

    def _written_out(self, query: q.Summary) -> Expr:
        utility = substitute(query.quantity, self.problem.model.derived)
        for term in query.given.fixed:
            if isinstance(term.value, State | Number) and term.name in names_in(utility):
                utility = at_action(
                    utility, term.name, term.value if isinstance(term.value, State) else term.value.value
                )
        return utility

    def _is_affected(self, query: q.Summary) -> bool:
        problem = self.problem
        named = (*variables_in(problem.model, self.utility(query)), *problem.named_in(query.given))
        return bool(problem.affected.intersection(named))

    def _separately(self, query: q.Summary, action: Action) -> tuple[ChanceQuestion, Real]:
        problem = self.problem
        utility = at_action(self.utility(query), problem.name, action)
        if symbols_in(problem.model) or any(name in problem.model.symbols for name in names_in(utility)):
            raise NoAnswerError("decisions.needs_numbers")
        if not random_names(problem.model, utility):
            return ChanceQuestion(problem.chance, query, ()), evaluate_scalar(utility, problem.model.constants)
        working = problem.ask(replace(query, quantity=utility), action if self._is_affected(query) else None)
        if not isinstance(value := working.result, Real):
            raise NoAnswerError("decisions.needs_numbers")
        return working, value

    def summed(self, query: q.Summary, actions: Sequence[Action]) -> ExpectedUtilities | None:
        """As the sum of probability times utility, where the utility's chance variables have few values."""
        problem, model, utility = self.problem, self.problem.model, self.utility(query)
        names = tuple(name for name in random_names(model, utility) if name != problem.name)
        is_affected = self._is_affected(query)
        if len(actions) > (limits.LISTED_ANSWERS if is_affected else _MOST_SUMMED) or query.given.free:
            return None
        if any(name in model.symbols for name in names_in(utility)):
            return None
        sums, workings, table, by_action = [], [], None, None
        for at, action in enumerate(actions):
            if table is None or is_affected:
                table = self.outcomes(names, query.given, action if is_affected else None)
                if table is None or len(actions) * len(table.outcomes) > _MOST_SUMMED:
                    return None
                workings += [(at, table.working)] if table.working else []
            by_action = at_each(utility, problem.name, set(actions)) if by_action is None else by_action
            possible = [row for row, probability in enumerate(table.probabilities) if probability]
            outcomes = [table.outcomes[row] for row in possible]
            utilities = self._utilities(by_action.get(action, ZERO), names, outcomes)
            sums.append(WeightedOutcomes(outcomes, [table.probabilities[row] for row in possible], utilities))
        values = [reals.weighted_total(each.probabilities, each.utilities) for each in sums]
        return ExpectedUtilities(query, actions, values, tuple(workings), names, sums)

    def _utilities(self, utility: Expr, names: Sequence[str], outcomes: Sequence[tuple[Expr, ...]]) -> list[Scalar]:
        """A long table is first cut down to each outcome's own cells."""
        tested = {node.variable for node in walk(utility) if isinstance(node, Is)} if outcomes[FEW_ACTIONS:] else ()
        places = [at for at, name in enumerate(names) if Name(name) in tested and isinstance(outcomes[0][at], State)]
        parts: dict[tuple[object, ...], Expr] = {(): utility}
        for at in places:
            states = {state for outcome in outcomes if isinstance(state := outcome[at], State)}
            pieces = {key: at_each(part, names[at], states) for key, part in parts.items()}
            parts = {(*key, state): part for key, own in pieces.items() for state, part in own.items()}
        return [self._utility_at(parts.get(tuple(each[at] for at in places), ZERO), names, each) for each in outcomes]

    def _utility_at(self, utility: Expr, names: Sequence[str], outcome: Sequence[Expr]) -> Scalar:
        values = (each if isinstance(each, State) else evaluate_scalar(each, {}) for each in outcome)
        return evaluate_scalar(utility, {**self.problem.model.constants, **dict(zip(names, values, strict=True))})

    def _integral(self, query: q.Summary) -> tuple[Expr, UtilityIntegral] | None:
        """Where the utility is uncertain through one quantity, whose distribution no action changes."""
        problem, utility = self.problem, self.utility(query)
        if query.given.free or any(name in problem.model.symbols for name in names_in(utility)):
            raise NoAnswerError("decisions.needs_numbers")
        if self._is_affected(query) or query.given.actions or needs_unrolling(problem.chance, query):
            return None
        names, parts = random_names(problem.chance, utility), dict[Expr, None]()
        if not names:
            self._require_possible(query.given, None)
        domains = [problem.model.variables[name].domain for name in variables_in(problem.chance, utility)]
        has_words = any(isinstance(each, States) and each.states[0].number is None for each in domains)
        if (has_words or len(names) > 1) and (table := self.outcomes(names, query.given)):
            return Vector(tuple(map(Name, names))), self._as_sum(utility, names, table)

        def abstracted(node: Expr) -> Expr:
            is_part = isinstance(node, Name) if len(names) == 1 else problem.name not in names_in(node)
            if is_part and random_names(problem.chance, node):
                parts[node] = None
                return Name(UNCERTAIN)
            return node.with_children(tuple(map(abstracted, node.children())))

        shape, distribution = abstracted(utility), None
        if len(parts) > 1 or (parts and (distribution := self._distribution(query, *parts)) is None):
            return None
        return next(iter(parts), Number(Fraction(0))), UtilityIntegral(
            shape, problem.name, distribution, problem.model.constants
        )

    def _as_sum(self, utility: Expr, names: Sequence[str], table: OutcomeTable) -> UtilityIntegral:
        """Over a table of outcomes, the expectation is itself an expression in the action."""
        terms = []
        for outcome, probability in zip(table.outcomes, table.probabilities, strict=True):
            own = utility
            for name, value in zip(names, outcome, strict=True):
                own = at_action(own, name, value if isinstance(value, State) else evaluate_scalar(value, {}))
            terms.append(times(Number(Fraction(probability)), own))
        return UtilityIntegral(total(terms), self.problem.name, None, self.problem.model.constants)

    def _distribution(self, query: q.Summary, quantity: Expr) -> Univariate | None:
        posterior, (resolved,) = posterior_of(self._engine, query.given, [quantity])
        if posterior.is_symbolic(resolved):
            raise NoAnswerError("decisions.needs_numbers")
        if any(posterior.parts[k].method.precision == "Monte Carlo error" for k in posterior.parts_of(resolved)):
            return None
        return posterior.marginal(resolved).value
