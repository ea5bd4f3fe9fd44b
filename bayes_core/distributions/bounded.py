"""Continuous distributions on an interval."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bayes_core.distributions.base import Density
from bayes_core.distributions.constraints import (
    FINITE,
    POSITIVE,
    Parameter,
    shown,
)
from bayes_core.distributions.family import (
    ONE,
    ZERO,
    Argument,
    Formulas,
    declared,
)
from bayes_core.distributions.special import (
    Floats,
    anywhere,
    floats,
    is_affordable,
    is_whole,
    log_beta_density,
    log_lower_beta,
    log_whole_beta_quantile,
    rising,
    scipy_special,
    upper_beta,
)
from bayes_core.errors import ModelError
from bayes_core.model.evaluation import Scalar
from bayes_core.numerics.reals import exact_root

# Up to these sizes, a Beta's quantiles are found from binomial sums.
_MOST_TRIALS, _MOST_LEVELS = 500, 8


def exact_power(base: Scalar, exponent: Scalar) -> Fraction | None:
    if not (isinstance(base, Fraction) and isinstance(exponent, Fraction)) or (base == 0 and exponent < 0):
        return None
    root = base if is_whole(exponent) or base in (0, 1) else exact_root(base, exponent.denominator)
    if root is None or not (root in (0, 1) or is_affordable(exponent.numerator, root)):
        return None
    return root**exponent.numerator


def exact_incomplete_beta(a: Scalar, b: Scalar, x: Scalar) -> Fraction | None:
    """I_x(a, b), which is a finite sum where a or b is whole."""
    if isinstance(a, Fraction) and isinstance(x, Fraction) and a == b and x * 2 == 1:
        return x
    if is_whole(a) and (not is_whole(b) or a < b):
        rest = exact_incomplete_beta(b, a, 1 - x)
        return None if rest is None else 1 - rest
    if not is_affordable(b, a, x) or (power := exact_power(x, a)) is None:
        return None
    (top, bottom), (rest_top, rest_bottom) = a.as_integer_ratio(), (1 - x).as_integer_ratio()
    numerator = denominator = 1
    for j in range(int(b) - 1, 0, -1):
        denominator *= bottom * rest_bottom * j
        numerator = denominator + numerator * (top + (j - 1) * bottom) * rest_top
    return power * Fraction(numerator, denominator)


def exact_beta_function(a: Scalar, b: Scalar) -> Fraction | None:
    for whole, other in sorted(((a, b), (b, a))):
        if is_affordable(whole, other):
            return math.factorial(int(whole) - 1) / rising(other, whole)
    return None


def _summed_quantile(a: int, b: int, p: float, *, upper: bool) -> float:
    """Of a Beta, from the nearer tail. The upper tail of X is the lower one of 1 - X."""
    tail = min(p, 1 - p)
    if upper == (p <= 0.5):
        return -math.expm1(log_whole_beta_quantile(b, a, tail))
    return math.exp(log_whole_beta_quantile(a, b, tail))


@declared
@dataclass(frozen=True)
class Uniform(Density):
    low: Parameter
    high: Parameter

    spellings = ("Unif",)
    exact_spellings = ("U",)
    signature = (Argument("low", "a", FINITE), Argument("high", "b", FINITE))
    end_arguments = ("low", "high")
    formulas = Formulas(mean=lambda a, b: (a + b) / 2, variance=lambda a, b: (b - a) ** 2 / 12)

    @property
    def modes(self) -> tuple[Scalar, ...]:
        return ()

    def check_parameters(self) -> None:
        super().check_parameters()
        if anywhere(self.low >= self.high):
            low, high = (shown(end) if np.ndim(end) == 0 else "…" for end in self.support)
            raise ModelError("distributions.empty", family=self.family, low=low, high=high)

    @property
    def _width(self) -> Floats:
        return floats(self.high) - floats(self.low)

    def _log_density(self, x: Floats) -> Floats:
        width = self._width
        return np.where(width > 0, -np.log(width), -np.inf)

    def _cdf(self, x: Floats) -> Floats:
        return (x - floats(self.low)) / self._width

    def _sf(self, x: Floats) -> Floats:
        return (floats(self.high) - x) / self._width

    def _quantile(self, p: Floats) -> Floats:
        return floats(self.low) + p * self._width

    def _upper_quantile(self, p: Floats) -> Floats:
        return floats(self.high) - p * self._width

    def _exact_density(self, x: Fraction) -> Parameter:
        return 1 / (self.high - self.low)

    def _exact_cdf(self, x: Fraction) -> Parameter:
        return (x - self.low) / (self.high - self.low)


@declared
@dataclass(frozen=True)
class Beta(Density):
    alpha: Parameter
    beta: Parameter

    signature = (Argument("alpha", "a", POSITIVE), Argument("beta", "b", POSITIVE))
    widest = (ZERO, ONE)
    formulas = Formulas(
        mean=lambda a, b: a / (a + b),
        variance=lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
        mode=lambda a, b: (a - 1) / (a + b - 2),
    )

    @property
    def modes(self) -> tuple[Scalar, ...]:
        a, b = self.alpha, self.beta
        if a < 1 or b < 1:
            return tuple(end for end, power in ((ZERO, a), (ONE, b)) if power < 1)
        return () if a == b == 1 else ((a - 1) / (a + b - 2),)

    def _log_density(self, x: Floats) -> Floats:
        return log_beta_density(x, floats(self.alpha), floats(self.beta))

    def _cdf(self, x: Floats) -> Floats:
        return scipy_special().betainc(floats(self.alpha), floats(self.beta), x)

    def _sf(self, x: Floats) -> Floats:
        return upper_beta(floats(self.alpha), floats(self.beta), x)

    def _quantile(self, p: Floats) -> Floats:
        summed = self._summed_quantiles(p, upper=False)
        return scipy_special().betaincinv(floats(self.alpha), floats(self.beta), p) if summed is None else summed

    def _upper_quantile(self, p: Floats) -> Floats:
        summed = self._summed_quantiles(p, upper=True)
        return scipy_special().betainccinv(floats(self.alpha), floats(self.beta), p) if summed is None else summed

    def _summed_quantiles(self, p: Floats, *, upper: bool) -> Floats | None:
        if not is_whole(self.alpha, self.beta) or p.size > _MOST_LEVELS:
            return None
        a, b, levels = self.alpha.numerator, self.beta.numerator, p.ravel().tolist()
        if a + b > _MOST_TRIALS or not all(0 < level < 1 for level in levels):
            return None
        return np.array([_summed_quantile(a, b, level, upper=upper) for level in levels]).reshape(p.shape)[()]

    def _exact_density(self, x: Fraction) -> Scalar | None:
        left, right = exact_power(x, self.alpha - 1), exact_power(1 - x, self.beta - 1)
        if left is None or right is None:
            return None
        if left * right == 0:
            return ZERO
        normaliser = exact_beta_function(self.alpha, self.beta)
        return None if normaliser is None else left * right / normaliser

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        return exact_incomplete_beta(self.alpha, self.beta, x) if 0 < x < 1 else None

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        a, b, logs = floats(self.alpha), floats(self.beta), (np.log(x), np.log1p(-x))
        return log_lower_beta(b, a, logs[1], logs[0]) if upper else log_lower_beta(a, b, *logs)
