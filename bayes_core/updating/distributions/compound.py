"""Distributions made from others: counts whose chance is a Beta, and mixtures."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np

from bayes_core import limits, reals
from bayes_core.errors import LimitError
from bayes_core.evaluation import Scalar
from bayes_core.rounding import Real, to_log
from bayes_core.updating.distributions.base import COUNT, ONE, POSITIVE, ZERO, Density, Parameter, scalar
from bayes_core.updating.distributions.bounded import Uniform
from bayes_core.updating.distributions.counts import Counts, Listed
from bayes_core.updating.distributions.positive import Pareto
from bayes_core.updating.distributions.special import (
    Floats,
    floats,
    is_affordable,
    is_whole,
    log_gamma,
    log_rising,
    rising,
)


def log_beta_ratio(a: Floats, b: Floats, successes: Floats, failures: Floats) -> Floats:
    """ln B(a + successes, b + failures) - ln B(a, b)."""
    return log_rising(a, successes) + log_rising(b, failures) - log_rising(a + b, successes + failures)


def exact_beta_ratio(a: Scalar, b: Scalar, successes: Scalar, failures: Scalar) -> Fraction | None:
    if not (is_whole(successes, failures) and is_affordable(successes + failures, a, b)):
        return None
    return rising(a, successes) * rising(b, failures) / rising(a + b, successes + failures)


def log_multisets(kinds: Floats, size: Floats) -> Floats:
    """ln(Γ(kinds + size)/(Γ(kinds) size!)), with the two largest terms taken together."""
    by_kinds = log_rising(kinds, size) - log_gamma(size + 1)
    if not np.any(size > 1e4):
        return by_kinds
    return np.where(kinds > size, by_kinds, log_rising(size + 1, kinds - 1) - log_gamma(kinds))


def exact_multisets(kinds: Scalar, size: Scalar) -> Fraction | None:
    if is_affordable(kinds - 1, size) and kinds < size:
        return Fraction(math.comb(int(kinds + size) - 1, int(kinds) - 1))
    return rising(kinds, size) / math.factorial(int(size)) if is_affordable(size, kinds) else None


@dataclass(frozen=True)
class BetaBinomial(Listed):
    n: Parameter
    alpha: Parameter
    beta: Parameter
    rules = (COUNT, POSITIVE, POSITIVE)

    @property
    def support(self) -> tuple[Parameter, Parameter]:
        return ZERO, self.n

    @property
    def modes(self) -> tuple[Scalar, ...]:
        a, b = self.alpha, self.beta
        if a + b > 2:
            return self._modes_at((self.n + 1) * (a - 1) / (a + b - 2))
        return () if a == b == 1 and self.n else tuple(dict.fromkeys((ZERO,) * (a <= b) + (self.n,) * (a >= b)))

    def _log_density(self, x: Floats) -> Floats:
        n, a, b = floats(self.n), floats(self.alpha), floats(self.beta)
        return log_multisets(a, x) + log_multisets(b, n - x) - log_multisets(a + b, n)

    def _mean(self) -> Parameter:
        return self.n * self.alpha / (self.alpha + self.beta)

    def _variance(self) -> Parameter:
        size = self.alpha + self.beta
        return self._mean() * self.beta * (size + self.n) / (size * (size + 1))

    def _exact_density(self, x: Fraction) -> Scalar | None:
        pairs = ((self.alpha, x), (self.beta, self.n - x), (self.alpha + self.beta, self.n))
        successes, failures, every = (exact_multisets(*pair) for pair in pairs)
        return successes * failures / every if successes and failures and every else None

    def _exact_cdf(self, x: Fraction) -> Parameter:
        if self.alpha == self.beta == 1:
            return (x + 1) / (self.n + 1)
        if not is_affordable(self.n, self.alpha, self.beta):
            return None
        ratio = ONE
        for k in range(int(x), 0, -1):
            ratio = 1 + ratio * (self.n - k + 1) * (self.alpha + k - 1) / (k * (self.beta + self.n - k))
        return ratio * self._exact_density(ZERO)  # type: ignore[operator]


@dataclass(frozen=True)
class BetaNegativeBinomial(Counts):
    """The failures before the r-th success, counted from the start of the support."""

    r: Parameter
    alpha: Parameter
    beta: Parameter
    rules = (POSITIVE, POSITIVE, POSITIVE)

    @property
    def moment_bound(self) -> Parameter:
        return self.alpha

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return self._modes_at(self.support[0] + (self.r - 1) * (self.beta - 1) / (self.alpha + 1))

    def _log_density(self, x: Floats) -> Floats:
        r, a, b, failures = floats(self.r), floats(self.alpha), floats(self.beta), x - int(self.support[0])
        near = log_beta_ratio(a, b, r, failures)
        far = log_rising(a, r) + log_rising(b, a) - log_rising(b + failures, a + r)
        return log_multisets(r, failures) + np.where(failures > a + r, far, near)

    def _tails_at(self, x: float) -> tuple[float, float]:
        """At most k failures come before the r-th success just when r + k trials have at least r successes."""
        r, a, b, failures = float(self.r), float(self.alpha), float(self.beta), x - int(self.support[0])
        if not math.isfinite(x):
            return 1.0, 0.0
        if is_whole(self.r) and r <= limits.STATES:
            upper = np.exp(BetaBinomial(r + failures, a, b).log_density(np.arange(r))).sum()
            if upper < 0.5 or failures > limits.STATES:
                return 1 - upper, upper
        if failures > limits.STATES:
            raise LimitError(f"this tail of {self.family} has more than {limits.STATES:,} values to add up")
        lower = np.exp(self.log_density(np.arange(int(self.support[0]), x + 1))).sum()
        if lower > 1 - 1e-9:
            raise LimitError(f"this tail of {self.family} is too small to compute, since r is not a whole number")
        return lower, 1 - lower

    def _cdf(self, x: Floats) -> Floats:
        return np.vectorize(self._tails_at, otypes=[float, float])(x)[0]

    def _sf(self, x: Floats) -> Floats:
        return np.vectorize(self._tails_at, otypes=[float, float])(x)[1]

    def _mean(self) -> Parameter:
        return self.support[0] + self.r * self.beta / (self.alpha - 1)

    def _variance(self) -> Parameter:
        r, a, b = self.r, self.alpha, self.beta
        return r * b * (r + a - 1) * (a + b - 1) / ((a - 2) * (a - 1) ** 2)

    def _exact_density(self, x: Fraction) -> Scalar | None:
        failures = x - self.support[0]
        ways, ratio = exact_multisets(self.r, failures), exact_beta_ratio(self.alpha, self.beta, self.r, failures)
        return ways * ratio if ways and ratio else None

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        if not is_whole(self.r):
            return None
        upper = BetaBinomial(self.r + x - self.support[0], self.alpha, self.beta)._exact_cdf(self.r - 1)
        return None if upper is None else 1 - upper


class BetaGeometric(BetaNegativeBinomial):
    """The trials up to and including the first success."""

    def __init__(self, alpha: Parameter, beta: Parameter) -> None:
        super().__init__(ONE, alpha, beta)

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return ("alpha", self.alpha), ("beta", self.beta)

    @property
    def support(self) -> tuple[Parameter, Parameter]:
        return ONE, math.inf


@dataclass(frozen=True)
class Mixed(Density):
    """A mixture of distributions that are all discrete or all continuous. The weights sum to 1."""

    weights: tuple[Real, ...]
    parts: tuple[Density, ...]

    @property
    def family(self) -> str:
        return "Mixture"

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return ("weights", self.weights), ("components", tuple(part.named for part in self.parts))

    @property
    def discrete(self) -> bool:
        return self.parts[0].discrete

    @property
    def support(self) -> tuple[Parameter, Parameter]:
        lows, highs = zip(*(part.support for part in self.parts), strict=True)
        if any(isinstance(end, np.ndarray) for end in lows + highs):
            return reduce(np.minimum, map(floats, lows)), reduce(np.maximum, map(floats, highs))
        return min(lows), max(highs)

    @property
    def moment_bound(self) -> Scalar:
        return min(part.moment_bound for part in self.parts)

    def peak(self) -> None:
        return None

    def landmarks(self) -> tuple[float, ...]:
        levels = np.array([1e-4, 0.025, 0.25, 0.5, 0.75, 0.975, 1 - 1e-4])
        points = [x for part in self.parts for x in (*part.quantiles(levels), *part.support, *part.modes)]
        return tuple(sorted({float(x) for x in points if math.isfinite(x)}))

    def check_parameters(self) -> None:
        for part in self.parts:
            part.check_parameters()

    def density_at(self, point: Real) -> Real:
        return self._blended(part.density_at(point) for part in self.parts)

    def _tail_at(self, x: Scalar, *, upper: bool) -> Real:
        if x >= self.support[1] or x < self.support[0]:
            return super()._tail_at(x, upper=upper)
        return self._blended(part._tail_at(x, upper=upper) for part in self.parts)

    def _blended(self, values: Iterable[Real]) -> Real:
        return reals.total(map(reals.product, self.weights, values))

    @property
    def _weighted(self) -> list[tuple[Scalar, Density]]:
        return list(zip(map(scalar, self.weights), self.parts, strict=True))

    def _log_density(self, x: Floats) -> Floats:
        pairs = zip(self.weights, self.parts, strict=True)
        return reduce(np.logaddexp, (to_log(weight) + part.log_density(x) for weight, part in pairs))

    def _cdf(self, x: Floats) -> Floats:
        return sum(float(weight) * part.cdfs(x) for weight, part in self._weighted)

    def _sf(self, x: Floats) -> Floats:
        return sum(float(weight) * part.survivals(x) for weight, part in self._weighted)

    def _mean(self) -> Parameter:
        return sum(weight * part._mean() for weight, part in self._weighted)

    def _variance(self) -> Parameter:
        mean = self._mean()
        return sum(weight * (part._variance() + (part._mean() - mean) ** 2) for weight, part in self._weighted)

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        value = self.cdf(x)
        return value if isinstance(value, Fraction) else None


class UniformPareto(Mixed):
    """Uniform up to an end that is Pareto: level as far as the minimum, and falling from there."""

    def __init__(self, shape: Scalar, minimum: Scalar) -> None:
        super().__init__((shape / (shape + 1), 1 / (shape + 1)), (Uniform(ZERO, minimum), Pareto(shape, minimum)))

    @property
    def family(self) -> str:
        return "UniformPareto"

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return self.parts[1].parameters

    # Both parts hold the point where they meet, and it must count once.
    def density_at(self, point: Real) -> Real:
        return max(reals.product(weight, part.density_at(point)) for weight, part in self._weighted)

    def _log_density(self, x: Floats) -> Floats:
        return np.maximum(*(math.log(weight) + part.log_density(x) for weight, part in self._weighted))
