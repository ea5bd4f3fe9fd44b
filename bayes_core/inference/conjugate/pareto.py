"""A Pareto prior on the upper end of uniform data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayes_core.distributions import Pareto
from bayes_core.distributions.bounded import exact_power
from bayes_core.distributions.mixtures import UniformPareto
from bayes_core.inference.conjugate.powers import covers, shape_of
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Link, Sample
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue
from bayes_core.inference.conjugate.update import FamilyMember, Update
from bayes_core.model.model import Interval


class ParetoStatistics(NamedTuple):
    size: SymbolicValue
    largest: SymbolicValue


class ParetoUpdate(Update):
    def accepts(self, term: LikelihoodTerm) -> bool:
        is_plain = term.links == (Link("high", self.variable.name, 1),) and "factor" not in term.known
        return term.law.family == "Uniform" and is_plain and term.known["low"] == SymbolicValue.plain(0).expression

    def read_prior(self) -> FamilyMember | None:
        symbols, domain = self.symbols, self.variable.domain or Interval(Fraction(0), math.inf)
        if law := self.stated("Pareto"):
            shape, minimum = symbols.given(law.arguments[0][1], "α", "a"), symbols.given(law.arguments[1][1], "m", "b")
            if not covers(self.variable, minimum.value if minimum.is_number else 0):
                return None
            return FamilyMember.of(Pareto, shape=shape, minimum=minimum)
        kernel = shape_of(self.variable, symbols.model)
        is_half_line = isinstance(domain, Interval) and isinstance(domain.low, Fraction) and domain.high == math.inf
        if kernel is None or kernel.rest or kernel.decays or not is_half_line or domain.low < 0:  # type: ignore[union-attr]
            return None
        shape, minimum = SymbolicValue.plain(-kernel.power - 1), SymbolicValue.plain(domain.low)  # type: ignore[union-attr]
        self.proper = min(shape.value, minimum.value) > 0
        if self.proper:
            shape, minimum = symbols.given(shape.expression, "α", "a"), symbols.given(minimum.expression, "m", "b")
        return FamilyMember.of(Pareto, shape=shape, minimum=minimum)

    def summarise(self, sample: Sample) -> ParetoStatistics:
        return ParetoStatistics(sample.size, sample.largest(sample.datum, "M", "L"))

    def after(
        self, current: FamilyMember, statistics: Sequence[ParetoStatistics], symbols: SymbolTable
    ) -> FamilyMember:
        ((size, largest),) = statistics
        shape, minimum = current["shape"] + size, largest
        if current["minimum"].form != 0:
            minimum = current["minimum"].or_larger(largest)
        self.require_proper(shape, minimum)
        return FamilyMember.of(Pareto, shape=shape, minimum=minimum)

    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        return FamilyMember.of(UniformPareto, **current.parameters)

    def typical(self) -> Mapping[str, Any]:
        return {self.variable.name: self.posterior["minimum"].value}

    def exact_evidence(self) -> Fraction | None:
        shape, minimum = (each.value for each in self.prior.parameters.values())
        new_shape, new_minimum = (each.value for each in self.posterior.parameters.values())
        before, added = exact_power(minimum / new_minimum, shape), exact_power(new_minimum, new_shape - shape)
        return shape / new_shape * before / added if before and added else None
