"""Quantities and events that span independent parts of a posterior, as in an A/B test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Literal

from bayes_core.answers.answer import Step
from bayes_core.distributions import Density
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.rescaled import Rescaled
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.convolution import Convolution, Convolved
from bayes_core.inference.posterior import Derivation, Outcome, Posterior
from bayes_core.inference.probability_greater import Bound, probability_greater
from bayes_core.inference.rows import Rows
from bayes_core.inference.steps import Multiplied, ProbabilityGreater, Squared, rows_added
from bayes_core.inference.summaries import moment
from bayes_core.inference.undefined_mean import why_undefined
from bayes_core.model.affine import Affine, linear
from bayes_core.model.expressions import Binary, Compare, Expr, Logic, Name, Number, all_of
from bayes_core.model.model import Model
from bayes_core.model.scope import random_names
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

_LEFT_OUT = 1e-15


@dataclass(frozen=True, eq=False)
class IndependentProduct(Posterior):
    """`whole` answers for one part at a time. `parts_of` numbers the parts that an expression depends on."""

    model: Model
    whole: Posterior
    parts_of: Callable[[Expr], set[int]]
    closed_marginal: Callable[[Expr], Derivation[Univariate] | None]

    @property
    def steps(self) -> tuple[Step, ...]:
        return ()

    def evidence(self) -> Derivation[Outcome]:
        return self.whole.evidence()

    def are_apart(self, expressions: Sequence[Expr]) -> bool:
        parts = [self.parts_of(each) for each in expressions]
        return sum(map(len, parts)) == len(set().union(*parts))

    def _marginals(self, expression: Expr) -> Derivation[dict[str, Univariate]] | None:
        names = random_names(self.model, expression)
        if not self.are_apart(list(map(Name, names))):
            return None
        found = {name: each for name in names if (each := self.closed_marginal(Name(name)))}
        steps = tuple(step for each in found.values() for step in each.steps)
        values = {name: each.value for name, each in found.items()}
        return Derivation(values, steps) if len(found) == len(names) else None

    def _rows(self, marginals: dict[str, Univariate]) -> Rows | None:
        if not all(each.discrete for each in marginals.values()):
            return None
        return Rows.independent(
            self.model, {name: Finite.tabulated(each, _LEFT_OUT, 70) for name, each in marginals.items()}
        )

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if (found := self._marginals(quantity)) is None:
            return None
        marginals = found.value
        form = linear(quantity, marginals, self.model.constants)
        if len(form.terms) == 1 and isinstance(part := form.terms[0][0], Name) and not marginals[part.name].discrete:
            return Derivation(Rescaled(marginals[part.name], form.terms[0][1], form.offset), found.steps)
        rows = self._rows(marginals)
        if rows is None:
            return None
        finite = rows.distribution(quantity)
        if finite.endless:
            finite = replace(finite, why_no_moments=why_undefined(self.model, quantity, marginals))
        return Derivation(finite, found.steps)

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        match quantity:
            case Binary("^", base, Number(2)) if found := self.closed_marginal(base):
                mean, variance = moment("E", base, found.value), moment("Var", base, found.value)
                value = reals.total((variance.value, reals.product(mean.value, mean.value)))
                squared = Squared(quantity, base, mean.value, variance.value, value)
                return Derivation(value, (*found.steps, *mean.steps, *variance.steps, squared))
            case Binary("*", left, right) if self.are_apart((left, right)):
                return _multiplied("E", quantity, (left, right), self.whole.expectation)
        return None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        conditions = _conjuncts(event)
        groups: dict[frozenset[int], list[Expr]] = {}
        for condition in conditions:
            groups.setdefault(frozenset(self.parts_of(condition)), []).append(condition)
        factors = tuple(map(all_of, groups.values()))
        if len(factors) > 1 and self.are_apart(factors):
            return _multiplied("P", event, factors, self.whole.probability)
        if (marginals := self._marginals(event)) is None:
            return None
        found: Derivation[Real] | None
        if (rows := self._rows(marginals.value)) is None:
            found = self._greater(event, conditions, marginals.value)
        else:
            found = rows_added(rows, event)
            if rows.edge().any() and found.value < _LEFT_OUT * 1e7:
                raise NoAnswerError("inference.too_unlikely", event=spell(event))
        return found and Derivation(found.value, (*marginals.steps, *found.steps))

    def _greater(
        self, event: Expr, conditions: Sequence[Expr], marginals: dict[str, Univariate]
    ) -> Derivation[Real] | None:
        """Each condition must compare one and the same continuous quantity with a different other one."""
        named = [random_names(self.model, each) for each in conditions]
        leaders = [name for name in named[0] if all(name in names for names in named)]
        if not leaders or any(len(names) != 2 for names in named) or len(marginals) != len(conditions) + 1:
            return None
        leader, first = Name(leaders[0]), marginals[leaders[0]]
        bounds = [found for each in conditions if (found := self._bound(each, leader.name, marginals))]
        is_continuous = not any(each.discrete for each in marginals.values())
        if not (is_continuous and isinstance(first, Density) and first.has_formula) or len(bounds) < len(conditions):
            return None
        if (value := probability_greater(first, [bound for _, bound in bounds])) is None:
            return None
        others = tuple((name, bound.is_below, _line(leader, bound)) for name, bound in bounds)
        return Derivation(value, (ProbabilityGreater(event, leader, others, value),))

    def _bound(self, condition: Expr, leader: str, marginals: dict[str, Univariate]) -> tuple[Expr, Bound] | None:
        if not isinstance(condition, Compare) or condition.operators[0] in ("=", "!="):
            return None
        left, right = condition.operands if condition.operators[0] in (">", ">=") else condition.operands[::-1]
        gap = linear(Binary("-", left, right), marginals, self.model.constants)
        multiples = {part.name: multiple for part, multiple in gap.terms if isinstance(part, Name)}
        if len(gap.terms) != 2 or len(multiples) != 2:
            return None
        own = multiples.pop(leader)
        ((other, multiple),) = multiples.items()
        if not isinstance(density := marginals[other], Density) or not density.has_formula:
            return None
        return Name(other), Bound(density, -own / multiple, -gap.offset / multiple, is_below=multiple < 0)


def _multiplied(
    kind: Literal["P", "E"], asked: Expr, factors: tuple[Expr, ...], ask: Callable[[Expr], Derivation[Outcome] | None]
) -> Derivation[Outcome] | None:
    if (parts := numbers_of(list(map(ask, factors)))) is None:
        return None
    value = reduce(reals.product, parts.value)
    return Derivation(value, (*parts.steps, Multiplied(kind, asked, factors, parts.value, value)))


def _line(leader: Expr, bound: Bound) -> Expr:
    scaled = leader if bound.slope == 1 else Binary("*", Number(Fraction(bound.slope)), leader)
    shift = Number(abs(Fraction(bound.shift)))
    return Binary("+" if bound.shift > 0 else "-", scaled, shift) if bound.shift else scaled


def _conjuncts(event: Expr) -> list[Expr]:
    if isinstance(event, Logic) and event.operator == "and":
        return [each for operand in event.operands for each in _conjuncts(operand)]
    if isinstance(event, Compare):
        return [Compare(pair, (sign,)) for pair, sign in zip(pairwise(event.operands), event.operators, strict=True)]
    return [event]


def numbers_of(found: Sequence[Derivation[Outcome] | None]) -> Derivation[tuple[Real, ...]] | None:
    """None unless each is a number."""
    values = tuple(each.value for each in found if each and isinstance(each.value, Real))
    steps = tuple(step for each in found if each for step in each.steps)
    return Derivation(values, steps) if len(values) == len(found) else None


@dataclass(frozen=True, eq=False)
class IndependentSum(IndependentProduct):
    """A sum of two continuous quantities, from parts that have too many unknowns to share a grid."""

    digits: int

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        form = linear(quantity, random_names(self.model, quantity), self.model.constants)
        by_part: dict[frozenset[int], Affine] = {}
        for term in form.terms:
            own = frozenset(self.parts_of(term[0]))
            by_part[own] = by_part.get(own, Affine()).plus(Affine((term,)))
        if len(by_part) != 2 or any(len(own) != 1 for own in by_part):
            return None
        first, second = by_part.values()
        sides, parts, steps = (first, replace(second, offset=form.offset)), list[Univariate](), list[Step]()
        for side in sides:
            piece, multiple = side.terms[0] if len(side.terms) == 1 else (Affine(side.terms).written(), Fraction(1))
            if (found := self.closed_marginal(piece)) is None or found.value.discrete:
                return None
            parts.append(Rescaled(found.value, multiple, side.offset))
            steps += found.steps
        total = Convolution(spell(quantity), *parts)
        step = Convolved(quantity, (sides[0].written(), sides[1].written()))
        return Derivation(total, (*steps, step)) if total.holds(self.digits) else None

    def expectation(self, quantity: Expr) -> None:
        return None

    def probability(self, event: Expr) -> None:
        return None
