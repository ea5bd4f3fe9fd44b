"""A Gamma prior on a rate or a precision, or an inverse Gamma on a mean lifetime or a variance.

Either way the likelihood is a multiple of w^count e^(-weight w), where w is the unknown or its inverse.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from bayes_core import distributions as d
from bayes_core.answers.answer import Step
from bayes_core.distributions.bounded import exact_power
from bayes_core.distributions.special import is_affordable, rising
from bayes_core.distributions.transformed import GammaPower
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.conjugate.powers import UNIT, covers, is_on, shape_of
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Link, Sample
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue
from bayes_core.inference.conjugate.update import FamilyMember, Update
from bayes_core.inference.posterior import Derivation
from bayes_core.model.expressions import Binary, Expr, number
from bayes_core.model.monomials import power_in


class GammaStatistics(NamedTuple):
    count: SymbolicValue  # type: ignore[assignment]
    weight: SymbolicValue


def gamma_statistics(sample: Sample) -> GammaStatistics:
    """What one observation adds."""
    if sample.family == "Poisson":
        return GammaStatistics(sample.datum, sample.factor)
    if sample.family == "Exponential":
        return GammaStatistics(SymbolicValue.plain(1), sample.factor * sample.datum)
    return GammaStatistics(
        SymbolicValue.plain(Fraction(1, 2)), (sample.datum - sample.known["mean"]).squared() / sample.factor / 2
    )


class ScaleUpdate(Update):
    """Reads the prior of an unknown whose power `exponent` is w: 1 for a rate, -1 for a variance, -2 for an SD."""

    exponent: Fraction | int

    def scale_member(self, shape: SymbolicValue, weight: SymbolicValue) -> FamilyMember:
        if self.exponent == 1:
            return FamilyMember.of(d.Gamma, shape=shape, rate=weight)
        return FamilyMember.of(d.InverseGamma, shape=shape, scale=weight)

    def read_scale_prior(self) -> FamilyMember | None:
        if not covers(self.variable, 0):
            return None
        symbols = self.symbols
        if self.exponent == -2:
            self.subject = Binary("^", self.subject, number(2))
        if law := self.stated(*{1: ("Gamma", "Exponential"), -1: ("InverseGamma",)}.get(int(self.exponent), ())):
            (parameter, typed), shape = law.arguments[-1], law.get("shape")
            if self.exponent == 1 and parameter == "scale":
                typed = Binary("/", UNIT, typed)
            first = symbols.given(shape or UNIT, "α", "a") if shape or symbols.general else SymbolicValue.plain(1)
            return self.scale_member(first, symbols.given(typed, "β", "b"))
        kernel = shape_of(self.variable, symbols.model)
        is_positive = is_on(self.variable, 0)
        if kernel is None or kernel.rest or any(k != self.exponent or rate < 0 for k, rate in kernel.decays):
            return None
        if not (is_positive or self.variable.domain is None):
            return None
        first = SymbolicValue.plain((kernel.power + 1) / self.exponent)
        second = SymbolicValue.plain(sum(rate for _, rate in kernel.decays))
        self.proper = is_positive and min(first.value, second.value) > 0
        if self.proper:
            first, second = symbols.given(first.expression, "α", "a"), symbols.given(second.expression, "β", "b")
        return self.scale_member(first, second)

    def scale_marginal(self, current: FamilyMember, quantity: Expr) -> Derivation[FamilyMember] | None:
        """Any power of the unknown, such as σ from σ²."""
        power = power_in(quantity, [self.variable.name])
        if power is None or power.factor != UNIT:
            return None
        shape, weight = current.parameters.values()
        of_weight = power.exponent / self.exponent
        if of_weight == (1 if self.exponent == 1 else -1):
            return Derivation(current)
        if abs(of_weight) == 1:
            kind, second = (d.Gamma, "rate") if of_weight == 1 else (d.InverseGamma, "scale")
            result = FamilyMember.of(kind, shape=shape, **{second: weight})
        else:
            result = FamilyMember.of(GammaPower, shape=shape, rate=weight, power=SymbolicValue.plain(of_weight))
        return Derivation(result, (Transformed(self, quantity, Fraction(of_weight), current, result),))

    def subject_value(self, point: Mapping[str, Any]) -> Any:
        value = point[self.variable.name]
        return value * value if self.exponent == -2 else value

    def typical_scale(self, current: FamilyMember) -> float:
        shape, weight = (each.value for each in current.parameters.values())
        return math.pow(shape / weight, 1 / self.exponent)


class Transformed(Step, frozen=True, eq=False):
    """The distribution of another power of the unknown than the one that was derived: w to this `power`."""

    update: ScaleUpdate
    quantity: Expr
    power: Fraction
    current: FamilyMember
    result: FamilyMember


def _exponent(link: Link) -> Fraction | int:
    return -link.exponent if link.argument == "var" else link.exponent


class GammaUpdate(ScaleUpdate):
    def accepts(self, term: LikelihoodTerm) -> bool:
        if len(term.links) != 1 or len(self.links) != 1 or _exponent(term.links[0]) != _exponent(self.links[0]):
            return False
        if term.law.family == "Normal":
            return term.links[0].argument == "var" and _exponent(self.links[0]) in (1, -1, -2)
        return term.law.family in ("Poisson", "Exponential") and _exponent(self.links[0]) in (1, -1)

    def read_prior(self) -> FamilyMember | None:
        self.exponent = _exponent(self.links[0]) if self.links else -1 if self.stated("InverseGamma") else 1
        return self.read_scale_prior()

    def summarise(self, sample: Sample) -> GammaStatistics:
        count, weight = gamma_statistics(sample)
        if sample.family == "Normal":
            return GammaStatistics(sample.size / 2, sample.total(weight * 2, "S", "Q") / 2)
        if sample.family == "Exponential":
            return GammaStatistics(sample.size, sample.total(weight, "s", "T"))
        if count.is_known and weight.is_known and np.any((weight.value == 0) & (count.value > 0)):
            name = sample.names[0]
            raise ImpossibleEvidenceError(
                "conjugate.count_at_zero_rate", name=name, place=self.symbols.model.data[name].place
            )
        return GammaStatistics(sample.total(count, "s", "k"), sample.total(weight, "T", "E"))

    def after(self, current: FamilyMember, statistics: Sequence[GammaStatistics], symbols: SymbolTable) -> FamilyMember:
        shape, weight = current.parameters.values()
        shape, weight = (
            sum((each.count for each in statistics), shape),
            sum((each.weight for each in statistics), weight),
        )
        self.require_proper(shape, weight)
        return self.scale_member(shape, weight)

    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        shape, weight = current.parameters.values()
        if sample.family == "Poisson":
            return FamilyMember.of(d.NegativeBinomial, r=shape, p=weight / (weight + sample.factor))
        if sample.family == "Exponential":
            return FamilyMember.of(d.Lomax, shape=shape, scale=weight / sample.factor)
        return FamilyMember.student(shape * 2, sample.known["mean"], sample.factor * weight / shape)

    def marginal(self, quantity: Expr) -> Derivation[FamilyMember] | None:
        return self.scale_marginal(self.posterior, quantity)

    def typical(self) -> Mapping[str, Any]:
        return {self.variable.name: self.typical_scale(self.posterior)}

    def log_density(self, current: FamilyMember, point: Mapping[str, Any]) -> float:
        return float(current.density.log_density(self.subject_value(point)))

    def exact_evidence(self) -> Fraction | None:
        (shape, weight), (new_shape, new_weight) = (
            [each.value for each in side.parameters.values()] for side in (self.prior, self.posterior)
        )
        count, shrunk = new_shape - shape, exact_power(weight / new_weight, shape)
        if shrunk is None or not is_affordable(count, shape, new_weight):
            return None
        result = rising(shape, count) * shrunk / new_weight**count
        for sample in self.samples:
            rows = sample.rows(gamma_statistics(sample).count, sample.factor)
            if sample.family == "Normal" or rows is None or not is_affordable(count, *{each for _, each in rows}):
                return None
            result *= math.prod(factor**events / math.factorial(int(events)) for events, factor in rows)
        return Fraction(result)
