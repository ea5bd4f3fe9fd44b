"""A Normal or flat prior on a mean, with Normal data whose spread is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from bayes_core.names import canonical, split_name
from bayes_core.rounding import Real, from_log
from bayes_core.updating.belief import NoClosedFormError
from bayes_core.updating.conjugate.amounts import Amount
from bayes_core.updating.conjugate.powers import Shape, require_range, shape_of
from bayes_core.updating.conjugate.samples import Link, Reading, Sample, spread_of, variance_among
from bayes_core.updating.conjugate.sheet import Sheet
from bayes_core.updating.conjugate.update import Member, Update
from bayes_core.updating.distributions import Flat

_SPREAD_LETTERS = {"sd": ("τ0", "s0"), "var": ("τ0²", "s0²"), "precision": ("λ0", "w0")}


class Estimate(NamedTuple):
    """The data's own estimate of the mean, and its variance."""

    mean: Amount
    variance: Amount


def barred(sample: Sample) -> tuple[str, ...]:
    """Names for the mean of a sample: ȳ for y."""
    base = split_name(sample.datum.expression.name).base if sample.index else ""  # type: ignore[attr-defined]
    return tuple(canonical(letter + "\u0304") for letter in (*([base] if len(base) == 1 else []), "y", "x"))


class NormalMeanUpdate(Update):
    def accepts(self, reading: Reading) -> bool:
        is_plain = reading.links == (Link("mean", self.variable.name, 1),) and "factor" not in reading.known
        return reading.law.family == "Normal" and is_plain

    def read_prior(self) -> Member:
        require_range(self.variable, -math.inf)
        if law := self.stated("Normal"):
            reading, typed = spread_of(*law.arguments[1])
            mean = self.sheet.given(law.arguments[0][1], "μ0", "m0")
            if self.sheet.general and reading != "var":
                value = variance_among({reading: Amount(mean.form, self.sheet.value_of(typed))}).value
                return Member.normal(mean, self.sheet.put(self.sheet.fresh(*_SPREAD_LETTERS["var"]), value))
            return Member.normal(mean, variance_among({reading: self.sheet.given(typed, *_SPREAD_LETTERS[reading])}))
        if shape_of(self.variable, self.sheet.model) != Shape():
            raise NoClosedFormError
        self.proper = False
        return Member.of(Flat)

    def summarise(self, sample: Sample) -> Estimate:
        variance = sample.variance
        if not variance.varies:
            return Estimate(sample.mean(sample.datum, *barred(sample)), variance / sample.size)
        precision = sample.total(1 / variance, "w", "W")
        weighted = sample.total(sample.datum / variance, "s", "u")
        return Estimate(sample.sheet.define(weighted / precision, *barred(sample)), 1 / precision)

    def after(self, belief: Member, statistics: Sequence[Estimate], sheet: Sheet) -> Member:
        ((mean, variance),) = statistics
        if not belief.parameters:
            return Member.normal(mean, variance)
        spread = sheet.define(1 / (1 / belief["var"] + 1 / variance), "τ1²", "s1²")
        centre = sheet.define(spread * (belief["mean"] / belief["var"] + mean / variance), "μ1", "m1")
        return Member.normal(centre, spread)

    def predictive(self, belief: Member, sample: Sample) -> Member:
        return Member.normal(belief["mean"], belief["var"] + sample.variance)

    def shortened(self, sheet: Sheet) -> Member:
        return self.posterior

    def integrand(self, belief: Member, sample: Sample) -> Member:
        return belief

    @cached_property
    def peak_likelihood(self) -> Real:
        """The likelihood where the mean is the data's own."""
        return from_log(self.log_likelihood({self.variable.name: self.statistics[0].mean.value}))
