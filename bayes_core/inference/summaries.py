"""Reads statistics from the distribution of one quantity."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import Result, Span, Step
from bayes_core.distributions import FAMILIES, Density
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.formulas import formula_of
from bayes_core.distributions.hdi import highest_region, modes
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.posterior import Derivation, Outcome
from bayes_core.inference.steps import Concluded, HighestDensity, Mode, Moment, Order, Quantiles, RootTaken
from bayes_core.model.expressions import Call, Expr
from bayes_core.model.questions import Summary
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

USUAL_LEVEL = Fraction(95, 100)
_T = TypeVar("_T")


def read_off(query: Summary, distribution: Univariate) -> tuple[Step, ...]:
    """The steps from the distribution of the asked quantity to the answer."""
    quantity, level = query.quantity, query.level or Fraction(1, 2)
    match query.statistic:
        case "E" | "Var" | "SD":
            return concluded(query, moment("E" if query.statistic == "E" else "Var", quantity, distribution))
        case "mode":
            return _mode(quantity, distribution)
        case "median" | "quantile":
            point = distribution.quantile(level)
            return Quantiles(quantity, (level,), (point,), distribution.discrete, named=distribution.named), Concluded(
                point
            )
        case "CI":
            span, coverage = central(distribution, level), None
            if distribution.discrete:
                inside = reals.difference(distribution.cdf(span.high), distribution.cdf(span.low))
                coverage = reals.total((inside, distribution.density_at(span.low)))
            levels = ((1 - level) / 2, (1 + level) / 2)
            return Quantiles(quantity, levels, span, distribution.discrete, coverage), Concluded([span])
    region = highest_region(distribution, level)
    return HighestDensity(quantity, region, distribution.discrete, Span(*distribution.support)), Concluded(
        list(region.spans)
    )


def moment(order: Order, quantity: Expr, distribution: Univariate) -> Derivation[Real]:
    value, named = distribution.mean() if order == "E" else distribution.variance(), distribution.named
    return Derivation(value, (Moment(order, quantity, value, distribution, named, formula_of(named, order)),))


def concluded(query: Summary, found: Derivation[Outcome]) -> tuple[Step, ...]:
    """Ends with a mean or a variance, or with the root of a variance."""
    value = found.value
    if query.statistic != "SD":
        return (*found.steps, Concluded(value))
    root = value if value is None else Call("sqrt", value) if isinstance(value, Expr) else reals.square_root(value)
    return (*found.steps, RootTaken(value, root), Concluded(root))


def central(distribution: Univariate, level: Fraction) -> Span:
    tail = (1 - level) / 2
    return Span(distribution.quantile(tail), distribution.quantile(1 - tail))


def _mode(quantity: Expr, distribution: Univariate) -> tuple[Step, ...]:
    found = modes(distribution)
    if not found:
        raise NoAnswerError("distributions.level_top", quantity=spell(quantity))
    inside = len(found) == 1 and found[0] not in distribution.support
    formula = formula_of(distribution.named, "mode") if inside else None
    unbounded = not distribution.discrete and bool(
        np.isposinf(distribution.log_density(np.array(found, np.float64))).any()
    )
    peak = Mode(quantity, found, distribution.discrete, unbounded, distribution.named, formula)
    return peak, Concluded(found[0] if len(found) == 1 else list(found))


class SummaryStatistics(Struct, frozen=True):
    """What a summary table holds. None is what does not exist, or cannot be had to the digits shown."""

    mean: Real | None
    modes: tuple[Real | str, ...] | None
    sd: Real | None
    interval: Span | None

    @classmethod
    def of(
        cls, distribution: Univariate, level: Fraction = USUAL_LEVEL, *, with_modes: bool = True
    ) -> SummaryStatistics:
        variance = if_any(distribution.variance)
        return cls(
            if_any(distribution.mean),
            if_any(lambda: modes(distribution)) if with_modes else None,
            None if variance is None else reals.square_root(variance),
            if_any(lambda: central(distribution, level)),
        )

    @classmethod
    def of_prior(cls, prior: Univariate, level: Fraction) -> SummaryStatistics:
        """Many blocks share a prior. Only exact ones are remembered, since 0.5 equals 1/2 but is written otherwise."""
        is_exact = (
            isinstance(prior, Density)
            and prior.family in FAMILIES
            and all(type(each) in (Fraction, str) for each in prior.field_values.values())
        )
        return (_remembered if is_exact else cls.of)(prior, level)


_remembered = lru_cache(maxsize=64)(SummaryStatistics.of)


def if_any(compute: Callable[[], _T]) -> _T | None:
    """For what is shown beside an answer, and must not stand in its way."""
    try:
        return compute()
    except (NoAnswerError, LimitError):
        return None


def described(distribution: Univariate) -> Result:
    """A distribution as an answer: its states where they are finite, else its name, else its main figures."""
    low, high = distribution.support
    if isinstance(distribution, Finite):
        masses = distribution.by_label()
        return {label: mass for label, mass in masses.items() if not distribution.endless or mass > 1e-15}
    if distribution.discrete and float(high) - float(low) < 100_000:
        return Finite.tabulated(distribution, 0, most_exact=200).by_label()
    if distribution.named is not None:
        return distribution.named
    figures = SummaryStatistics.of(distribution, with_modes=False)
    return {"mean": figures.mean, "sd": figures.sd, "interval": figures.interval}
