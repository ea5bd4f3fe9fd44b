"""A Beta prior on a probability, with data that count successes and failures."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayes_core import distributions as d
from bayes_core.answers.answer import Step
from bayes_core.distributions.bounded import exact_beta_function
from bayes_core.distributions.compound import exact_beta_ratio, exact_multisets
from bayes_core.distributions.regions import Segment, SegmentProbability, shares
from bayes_core.inference.conjugate.powers import covers, is_on, shape_of
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Link, Sample
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue
from bayes_core.inference.conjugate.update import FamilyMember, Update
from bayes_core.inference.posterior import Derivation, Outcome
from bayes_core.model.expressions import Compare, Expr, names_in
from bayes_core.numerics.rounding import Real

_ONE = SymbolicValue.plain(1)


class BetaStatistics(NamedTuple):
    successes: SymbolicValue
    failures: SymbolicValue


class IntervalRatio(Step, frozen=True, eq=False):
    """The posterior probability of an interval, as the ratio of two integrals. With symbols there is no `share`."""

    update: BetaUpdate
    event: Expr
    low: Expr
    high: Expr
    share: SegmentProbability | None

    @property
    def value(self) -> Real | None:
        return self.share.value if self.share else None


def beta_statistics(family: str, datum: SymbolicValue, known: Mapping[str, SymbolicValue]) -> BetaStatistics:
    """Of one observation; or of a whole sample, given its totals and its size as "one"."""
    one = known.get("one", _ONE)
    if family == "Geometric":
        return BetaStatistics(one, datum - one)
    return (
        BetaStatistics(known["r"], datum)
        if family == "NegativeBinomial"
        else BetaStatistics(datum, known.get("n", one) - datum)
    )


def is_one_count(samples: Sequence[Sample]) -> bool:
    return len(samples) == 1 and samples[0].family == "Binomial" and samples[0].index is None


class BetaUpdate(Update):
    def accepts(self, term: LikelihoodTerm) -> bool:
        is_counted = term.law.family in ("Bernoulli", "Binomial", "Geometric", "NegativeBinomial")
        return is_counted and term.links == (Link("p", self.variable.name, 1),) and "factor" not in term.known

    def read_prior(self) -> FamilyMember | None:
        if not covers(self.variable, 0, 1):
            return None
        symbols = self.symbols
        if law := self.stated("Beta", "Uniform"):
            typed = [argument for _, argument in law.arguments]
            if law.family == "Uniform":
                if list(map(symbols.value_of, typed)) != [0, 1]:
                    return None
                typed = [_ONE.expression] * 2
        else:
            shape = shape_of(self.variable, symbols.model)
            if shape is None or shape.decays or not (self.variable.domain is None or is_on(self.variable, 0, 1)):
                return None
            alpha, beta = SymbolicValue.plain(shape.power + 1), SymbolicValue.plain(shape.rest + 1)
            self.proper = min(alpha.value, beta.value) > 0 and self.variable.domain is not None
            if not self.proper:
                return FamilyMember.of(d.Beta, alpha=alpha, beta=beta)
            typed = [alpha.expression, beta.expression]
        if typed == [_ONE.expression] * 2 and not symbols.general:
            return FamilyMember.of(d.Beta, alpha=_ONE, beta=_ONE)
        return FamilyMember.of(d.Beta, alpha=symbols.given(typed[0], "α", "a"), beta=symbols.given(typed[1], "β", "b"))

    @property
    def is_uniform(self) -> bool:
        return self.prior["alpha"].form == self.prior["beta"].form == 1

    def summarise(self, sample: Sample) -> BetaStatistics:
        totals = {name: sample.total(each, name.upper(), "M") for name, each in sample.known.items()}
        if not totals:
            totals["one"] = sample.size
        return beta_statistics(sample.family, sample.total(sample.datum, "s", "k"), totals)

    def after(self, current: FamilyMember, statistics: Sequence[BetaStatistics], symbols: SymbolTable) -> FamilyMember:
        alpha = sum((each.successes for each in statistics), current["alpha"])
        beta = sum((each.failures for each in statistics), current["beta"])
        self.require_proper(alpha, beta)
        return FamilyMember.of(d.Beta, alpha=alpha, beta=beta)

    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        if sample.family == "Bernoulli":
            return FamilyMember.of(d.Bernoulli, p=current["alpha"] / (current["alpha"] + current["beta"]))
        kinds = {"Binomial": d.BetaBinomial, "Geometric": d.BetaGeometric, "NegativeBinomial": d.BetaNegativeBinomial}
        return FamilyMember.of(kinds[sample.family], **sample.known, **current.parameters)

    def typical(self) -> Mapping[str, Any]:
        return {self.variable.name: min(float(self.posterior.density.mean()), math.nextafter(1, 0))}

    def exact_evidence(self) -> Fraction | None:
        first = self.samples[0]
        if len(self.samples) == 1 and first.index is None:
            found = self.predictive(self.prior, first).density.density_at(first.datum.value)
            return found if isinstance(found, Fraction) else None
        prior, posterior = ([each.value for each in side.parameters.values()] for side in (self.prior, self.posterior))
        above, below = exact_beta_function(*posterior), exact_beta_function(*prior)
        gains = (after - before for before, after in zip(prior, posterior, strict=True))
        factors: list[Any] = [above / below if above and below else exact_beta_ratio(*prior, *gains)]
        for sample in self.samples:
            if sample.known and factors[0]:
                rows = sample.rows(*beta_statistics(sample.family, sample.datum, sample.known))
                extra = sample.family == "Binomial"
                factors += (
                    [exact_multisets(successes + extra, failures) for successes, failures in rows] if rows else [None]
                )
        return Fraction(math.prod(factors)) if all(factors) else None

    @property
    def has_even_counts(self) -> bool:
        """Bayes' own case: under a uniform prior, one binomial count is as likely as any other."""
        return self.is_uniform and is_one_count(self.samples)

    def symbolic_evidence(self) -> Expr | None:
        return (1 / (self.samples[0].known["n"] + 1)).outcome if self.has_even_counts else None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        if (bounds := self._bounds(event)) is None:
            return None
        ends = [self.symbols.value_of(each) for each in bounds]
        for side, (end, limit) in enumerate(zip(ends, (0, 1), strict=True)):
            if isinstance(end, Fraction | float) and not 0 <= end <= 1:
                if (end > 1) != limit:
                    return None
                bounds[side], ends[side] = SymbolicValue.plain(limit).expression, Fraction(limit)
        share = None
        if all(isinstance(end, Fraction | float) for end in ends):
            if ends[0] >= ends[1] or ends == [0, 1]:
                return None
            if self.posterior.is_known:
                (share,) = shares(self.posterior.density, [Segment(ends[0], ends[1], True, True)])
        step = IntervalRatio(self, event, bounds[0], bounds[1], share)
        return Derivation(step.value, (step,))

    def _bounds(self, event: Expr) -> list[Expr] | None:
        """The ends of `a < θ < b`, either of which may be left out."""
        if not (isinstance(event, Compare) and self.samples):
            return None
        signs = {sign[0] for sign in event.operators}
        operands = event.operands[:: -1 if signs == {">"} else 1]
        if signs not in ({"<"}, {">"}) or operands.count(self.subject) != 1:
            return None
        position = operands.index(self.subject)
        lower, upper = operands[:position], operands[position + 1 :]
        model = self.symbols.model
        is_fixed = all(name in model.constants or name in model.symbols for name in names_in(*lower, *upper))
        if len(lower) > 1 or len(upper) > 1 or not is_fixed:
            return None
        return [*(lower or [SymbolicValue.plain(0).expression]), *(upper or [_ONE.expression])]
