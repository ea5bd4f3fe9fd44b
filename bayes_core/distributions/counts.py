"""Distributions on whole numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from typing import ClassVar

import numpy as np

from bayes_core import limits
from bayes_core.distributions.base import Density
from bayes_core.distributions.bounded import Beta, exact_incomplete_beta, exact_power
from bayes_core.distributions.constraints import (
    COUNT,
    NOT_NEGATIVE,
    POSITIVE,
    POSITIVE_PROBABILITY,
    PROBABILITY,
    WHOLE,
    Parameter,
    check_simplex,
    shown,
)
from bayes_core.distributions.family import (
    ONE,
    ZERO,
    Argument,
    Formulas,
    Signature,
    declared,
)
from bayes_core.distributions.formulas import choose, exp, factorial
from bayes_core.distributions.positive import Gamma
from bayes_core.distributions.special import (
    Floats,
    anywhere,
    floats,
    is_affordable,
    log_binomial_term,
    log_poisson_term,
    rising,
    scipy_special,
    upper_beta,
)
from bayes_core.errors import LimitError, ModelError
from bayes_core.model.evaluation import Scalar


class Counts(Density):
    discrete = True
    widest: ClassVar[tuple[Parameter, Parameter]] = (ZERO, math.inf)

    def _modes_at(self, turn: Scalar) -> tuple[Scalar, ...]:
        """For masses that rise from k - 1 to k while k < turn, and fall once k > turn."""
        low, high = self.support
        peaks = (math.ceil(turn) - 1, math.floor(turn))
        return tuple(dict.fromkeys(Fraction(min(max(peak, low), high)) for peak in peaks))


@declared
@dataclass(frozen=True)
class Binomial(Counts):
    n: Parameter
    p: Parameter

    spellings: ClassVar[tuple[str, ...]] = ("Bin", "Binom")
    exact_spellings = ("B",)
    abbreviation = "Bin"
    signature: ClassVar[Signature] = (Argument("n", "n", COUNT), Argument("p", "p", PROBABILITY))
    end_arguments: ClassVar[tuple[str | None, str | None]] = (None, "n")
    mean_argument = "p"
    above_support = "distributions.above_trials"
    formulas = Formulas(
        mean=lambda n, p: n * p,
        variance=lambda n, p: n * p * (1 - p),
        mass=lambda k, n, p: choose(n, k) * p**k * (1 - p) ** (n - k),
    )

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return self._modes_at((self.n + 1) * self.p)

    def _log_density(self, x: Floats) -> Floats:
        return log_binomial_term(x, floats(self.n) - x, floats(self.p))

    def _cdf(self, x: Floats) -> Floats:
        return scipy_special().betaincc(x + 1, floats(self.n) - x, floats(self.p))

    def _sf(self, x: Floats) -> Floats:
        return scipy_special().betainc(x + 1, floats(self.n) - x, floats(self.p))

    def _exact_density(self, x: Fraction) -> Parameter:
        if not is_affordable(self.n, self.p):
            return None
        return math.comb(int(self.n), int(x)) * self.p**x * (1 - self.p) ** (self.n - x)

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        return exact_incomplete_beta(self.n - x, x + 1, 1 - self.p)

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        return Beta(x + 1, floats(self.n) - x)._log_far_tail(floats(self.p), upper=not upper)


@declared
@dataclass(frozen=True)
class Bernoulli(Binomial):
    n: Parameter = field(default=ONE, init=False)

    spellings = ("Bern", "Ber", "Binary")
    signature = (Argument("p", "p", PROBABILITY),)
    widest, end_arguments = (ZERO, ONE), (None, None)
    has_states = True
    above_support = Counts.above_support
    formulas = Formulas(mean=lambda p: p, variance=lambda p: p * (1 - p), mass=lambda k, p: p**k * (1 - p) ** (1 - k))

    def _log_density(self, x: Floats) -> Floats:
        return np.log(np.where(x == 1, floats(self.p), 1 - floats(self.p)))


@declared
@dataclass(frozen=True)
class Poisson(Counts):
    rate: Parameter

    spellings = ("Pois", "Po", "Poi")
    signature = (Argument("rate", "λ", NOT_NEGATIVE),)
    mean_argument = "rate"
    formulas = Formulas(
        mean=lambda rate: rate, variance=lambda rate: rate, mass=lambda k, rate: exp(-rate) * (rate**k / factorial(k))
    )

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return self._modes_at(self.rate)

    def _log_density(self, x: Floats) -> Floats:
        return log_poisson_term(x, floats(self.rate))

    def _cdf(self, x: Floats) -> Floats:
        return scipy_special().gammaincc(x + 1, floats(self.rate))

    def _sf(self, x: Floats) -> Floats:
        return scipy_special().gammainc(x + 1, floats(self.rate))

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        return ONE if self.rate == 0 else None

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        return Gamma(x + 1, ONE)._log_far_tail(floats(self.rate), upper=not upper)


@declared
@dataclass(frozen=True)
class NegativeBinomial(Counts):
    """The failures before the r-th success, counted from the start of the support."""

    r: Parameter
    p: Parameter

    spellings = ("NBin", "NegBin")
    signature: ClassVar[Signature] = (Argument("r", "r", POSITIVE), Argument("p", "p", POSITIVE_PROBABILITY))
    formulas = Formulas(
        mean=lambda r, p: r * (1 - p) / p,
        variance=lambda r, p: r * (1 - p) / p**2,
        mass=lambda k, r, p: choose(k + r - 1, k) * p**r * (1 - p) ** k,
    )

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return self._modes_at(self.support[0] + (self.r - 1) * (1 - self.p) / self.p)

    def _failures(self, x: Floats) -> Floats:
        return x - int(self.support[0])

    def _log_density(self, x: Floats) -> Floats:
        r, failures = floats(self.r), self._failures(x)
        return log_binomial_term(r, failures, floats(self.p)) - np.log1p(failures / r)

    def _cdf(self, x: Floats) -> Floats:
        return scipy_special().betainc(floats(self.r), self._failures(x) + 1, floats(self.p))

    def _sf(self, x: Floats) -> Floats:
        return upper_beta(floats(self.r), self._failures(x) + 1, floats(self.p))

    def _exact_density(self, x: Fraction) -> Parameter:
        failures, power = self._failures(x), exact_power(self.p, self.r)
        if power is None or not is_affordable(failures, self.r, self.p):
            return None
        return rising(self.r, failures) / math.factorial(int(failures)) * power * (1 - self.p) ** failures

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        return exact_incomplete_beta(self.r, self._failures(x) + 1, self.p)

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        return Beta(self.r, self._failures(x) + 1)._log_far_tail(floats(self.p), upper=upper)


@declared
@dataclass(frozen=True)
class Geometric(NegativeBinomial):
    """The trials up to and including the first success."""

    r: Parameter = field(default=ONE, init=False)

    signature = (Argument("p", "p", POSITIVE_PROBABILITY),)
    widest = (ONE, math.inf)
    below_support = "distributions.below_first_trial"
    formulas = Formulas(
        mean=lambda p: 1 / p, variance=lambda p: (1 - p) / p**2, mass=lambda k, p: (1 - p) ** (k - 1) * p
    )


@declared
@dataclass(frozen=True)
class DiscreteUniform(Counts):
    low: Parameter
    high: Parameter

    signature = (Argument("low", "a", WHOLE), Argument("high", "b", WHOLE))
    widest, end_arguments = (-math.inf, math.inf), ("low", "high")
    formulas = Formulas(mean=lambda a, b: (a + b) / 2, variance=lambda a, b: ((b - a + 1) ** 2 - 1) / 12)

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return (self.low,) if self.low == self.high else ()

    @property
    def _size(self) -> Floats:
        return floats(self.high) - floats(self.low) + 1

    def check_parameters(self) -> None:
        super().check_parameters()
        if anywhere(self.low > self.high):
            low, high = (shown(end) if np.ndim(end) == 0 else "…" for end in self.support)
            raise ModelError("distributions.empty", family=self.family, low=low, high=high)

    def _log_density(self, x: Floats) -> Floats:
        return -np.log(self._size)

    def _cdf(self, x: Floats) -> Floats:
        return (x - floats(self.low) + 1) / self._size

    def _sf(self, x: Floats) -> Floats:
        return (floats(self.high) - x) / self._size

    def _exact_density(self, x: Fraction) -> Parameter:
        return 1 / (self.high - self.low + 1)

    def _exact_cdf(self, x: Fraction) -> Parameter:
        return (x - self.low + 1) / (self.high - self.low + 1)


class FiniteCounts(Counts):
    """A distribution with finitely many values, whose tails are sums of its masses."""

    broadcasts = False

    def _values(self) -> Floats:
        low, high = np.nanmin(self._ends[0]), np.nanmax(self._ends[1])
        if high - low >= limits.PLATE_LENGTH:
            raise LimitError("distributions.long_sum", family=self.family, limit=f"{limits.PLATE_LENGTH:,}")
        return np.arange(low, high + 1)

    @cached_property
    def _log_masses(self) -> Floats:
        return self.log_density(self._values())

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        masses = np.exp(self._log_masses)
        masses /= masses.sum()
        return np.minimum(masses.cumsum(), 1), np.minimum(np.append(masses[:0:-1].cumsum()[::-1], 0), 1)

    def _position(self, x: Floats) -> Floats:
        return np.nan_to_num(x - float(self.support[0])).astype(np.intp)

    def _cdf(self, x: Floats) -> Floats:
        return self._tails[0][self._position(x)] if self._is_single else np.exp(self._log_sum(x, upper=False))

    def _sf(self, x: Floats) -> Floats:
        return self._tails[1][self._position(x)] if self._is_single else np.exp(self._log_sum(x, upper=True))

    def _log_sum(self, x: Floats, *, upper: bool) -> Floats:
        """A tail for each set of parameters. One value at a time, so that memory does not grow with their number."""
        values = self._values()
        values = values[values > np.nanmin(x)] if upper else values[values <= np.nanmax(x)]
        terms = (np.where((k > x) == upper, self.log_density(k), -np.inf) for k in values)
        return reduce(np.logaddexp, terms, np.full(np.shape(x), -np.inf))

    def _quantile(self, p: Floats) -> Floats:
        return float(self.support[0]) + np.searchsorted(self._tails[0][:-1], p)

    def _upper_quantile(self, p: Floats) -> Floats:
        return float(self.support[0]) + np.searchsorted(-self._tails[1], -p)

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        if not self._is_single:
            return self._log_sum(x, upper=upper)
        logs, at = self._log_masses, self._position(x)
        return np.logaddexp.accumulate(logs[::-1])[::-1][at + 1] if upper else np.logaddexp.accumulate(logs)[at]


@declared
@dataclass(frozen=True)
class Categorical(FiniteCounts):
    """On 1 to K. Each of the K probabilities may be an array."""

    p: tuple[Parameter, ...]

    signature = (Argument("p", "p", PROBABILITY, is_list=True),)
    spellings = ("Cat",)
    widest = (ONE, math.inf)
    has_states = True

    @property
    def support(self) -> tuple[Parameter, Parameter]:
        return ONE, Fraction(len(self.p))

    @property
    def modes(self) -> tuple[Scalar, ...]:
        highest = max(self.p)
        return tuple(Fraction(k) for k, p in enumerate(self.p, 1) if p == highest)

    def check_parameters(self) -> None:
        super().check_parameters()
        check_simplex(self.family, self.p)

    def _log_density(self, x: Floats) -> Floats:
        return np.log(sum(np.where(x == k, floats(p), 0.0) for k, p in enumerate(self.p, 1)))

    def _mean(self) -> Parameter:
        return sum(k * p for k, p in enumerate(self.p, 1))

    def _variance(self) -> Parameter:
        mean = self._mean()
        return sum((k - mean) ** 2 * p for k, p in enumerate(self.p, 1))

    def _exact_density(self, x: Fraction) -> Parameter:
        return self.p[int(x) - 1]

    def _exact_cdf(self, x: Fraction) -> Parameter:
        return sum(self.p[: int(x)])
