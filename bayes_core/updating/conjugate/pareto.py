"""A Pareto prior on the upper end of uniform data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayes_core.model import Interval
from bayes_core.updating.belief import NoClosedFormError
from bayes_core.updating.conjugate.amounts import Amount
from bayes_core.updating.conjugate.powers import require_range, shape_of
from bayes_core.updating.conjugate.samples import Link, Reading, Sample
from bayes_core.updating.conjugate.sheet import Sheet
from bayes_core.updating.conjugate.update import Member, Update
from bayes_core.updating.distributions import Pareto
from bayes_core.updating.distributions.bounded import exact_power
from bayes_core.updating.distributions.mixtures import UniformPareto


class Reach(NamedTuple):
    size: Amount
    largest: Amount


class ParetoUpdate(Update):
    def accepts(self, reading: Reading) -> bool:
        is_plain = reading.links == (Link("high", self.variable.name, 1),) and "factor" not in reading.known
        return reading.law.family == "Uniform" and is_plain and reading.known["low"] == Amount.plain(0).expression

    def read_prior(self) -> Member:
        sheet, domain = self.sheet, self.variable.domain or Interval(Fraction(0), math.inf)
        if law := self.stated("Pareto"):
            shape, minimum = sheet.given(law.arguments[0][1], "α", "a"), sheet.given(law.arguments[1][1], "m", "b")
            require_range(self.variable, minimum.value if minimum.is_number else 0)
            return Member.of(Pareto, shape=shape, minimum=minimum)
        kernel = shape_of(self.variable, sheet.model)
        is_half_line = isinstance(domain, Interval) and isinstance(domain.low, Fraction) and domain.high == math.inf
        if kernel.rest or kernel.decays or not is_half_line or domain.low < 0:  # type: ignore[union-attr]
            raise NoClosedFormError
        shape, minimum = Amount.plain(-kernel.power - 1), Amount.plain(domain.low)  # type: ignore[union-attr, arg-type]
        self.proper = min(shape.value, minimum.value) > 0
        if self.proper:
            shape, minimum = sheet.given(shape.expression, "α", "a"), sheet.given(minimum.expression, "m", "b")
        return Member.of(Pareto, shape=shape, minimum=minimum)

    def summarise(self, sample: Sample) -> Reach:
        return Reach(sample.size, sample.largest(sample.datum, "M", "L"))

    def after(self, belief: Member, statistics: Sequence[Reach], sheet: Sheet) -> Member:
        ((size, largest),) = statistics
        shape, minimum = belief["shape"] + size, largest
        if belief["minimum"].form != 0:
            minimum = belief["minimum"].or_larger(largest)
        self.require_proper(shape, minimum)
        return Member.of(Pareto, shape=shape, minimum=minimum)

    def predictive(self, belief: Member, sample: Sample) -> Member:
        return Member.of(UniformPareto, **belief.parameters)

    def typical(self) -> Mapping[str, Any]:
        return {self.variable.name: self.posterior["minimum"].value}

    def exact_evidence(self) -> Fraction | None:
        shape, minimum = (each.value for each in self.prior.parameters.values())
        new_shape, new_minimum = (each.value for each in self.posterior.parameters.values())
        before, added = exact_power(minimum / new_minimum, shape), exact_power(new_minimum, new_shape - shape)
        return shape / new_shape * before / added if before and added else None
