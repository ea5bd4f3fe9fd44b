"""Special functions that keep their digits at large arguments and in far tails.

SciPy is imported only where it is needed: that takes longer than solving a hundred coin problems.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count, islice
from typing import Any

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.model.evaluation import Scalar

# A float or an array of them; NumPy's own types cannot say "the same shape as was given".
Floats = Any

LOG_2PI = math.log(2 * math.pi)
# Past this, a plain difference of log-gammas loses more than 1e-10.
_LARGE = 3e4
_STIRLING_FROM = 30.0
_MOST_TERMS = 200_000


def scipy_special() -> Any:
    import scipy.special

    return scipy.special


def floats(value: Any) -> Floats:
    try:
        return value if isinstance(value, np.ndarray) else np.float64(value)
    except OverflowError:
        raise LimitError("distributions.large_number") from None


def anywhere(condition: Any) -> bool:
    """np.any, which is slow on the single values that most callers have."""
    return bool(condition.any() if isinstance(condition, np.ndarray) else condition)


def log_gamma(x: Floats) -> Floats:
    if isinstance(x, np.ndarray) or not 0 < x < 1e300:
        return scipy_special().gammaln(x)
    return math.lgamma(x)


def times_log(factor: Floats, logarithm: Floats) -> Floats:
    """factor × logarithm, where 0 × log 0 is 0."""
    if isinstance(factor, np.ndarray):
        return np.where(factor == 0, 0.0, factor * logarithm)
    return factor * logarithm if factor else np.zeros_like(logarithm)


def _stirling_error(x: Floats) -> Floats:
    """ln Γ(x + 1) less Stirling's formula for it, for large x."""
    square = 1 / (x * x)
    return (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / x


def log_rising(start: Floats, length: Floats) -> Floats:
    """ln Γ(start + length) - ln Γ(start), also where `start` is so large that the two would cancel."""
    end = start + length
    with np.errstate(all="ignore"):
        plain = log_gamma(end) - log_gamma(start)
        if not anywhere(start > _LARGE):
            return plain
        stirling = (start - 0.5) * np.log1p(length / start) + length * (np.log(end) - 1)
        stirling += _stirling_error(end) - _stirling_error(start)
        return np.where(np.minimum(start, end) > _STIRLING_FROM, stirling, plain)[()]


def log_beta(a: Floats, b: Floats) -> Floats:
    small, large = np.minimum(a, b), np.maximum(a, b)
    return log_gamma(small) - log_rising(large, small)


def log_poisson_term(k: Floats, mean: Floats) -> Floats:
    """ln(mean^k e^-mean / Γ(k + 1)) for any k > -1, by Loader's saddle-point form where k is large."""
    plain = times_log(k, np.log(mean)) - mean - log_gamma(k + 1)
    if not anywhere(k > _LARGE):
        return plain
    excess = (mean - k) / k
    log_ratio = np.where(excess > -0.5, np.log1p(excess), np.log(mean) - np.log(k))
    saddle = k * (log_ratio - excess) - (LOG_2PI + np.log(k)) / 2 - _stirling_error(k)
    return np.where(k > _STIRLING_FROM, saddle, plain)[()]


def log_binomial_term(k: Floats, m: Floats, p: Floats) -> Floats:
    """ln(p^k (1 - p)^m (k + m)!/(k! m!)) for any k, m >= 0."""
    n = k + m
    coefficient = log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(m + 1)
    plain = coefficient + times_log(k, np.log(p)) + times_log(m, np.log1p(-p))
    if not anywhere(n > _LARGE):
        return plain
    saddle = log_poisson_term(k, n * p) + log_poisson_term(m, n * (1 - p)) - log_poisson_term(n, n)
    return np.where(n > _LARGE, saddle, plain)[()]


def log_beta_density(x: Floats, a: Floats, b: Floats) -> Floats:
    plain = times_log(a - 1, np.log(x)) + times_log(b - 1, np.log1p(-x)) - log_beta(a, b)
    large = np.minimum(a, b) > _LARGE
    if not anywhere(large):
        return plain
    return np.where(large, np.log(a + b - 1) + log_binomial_term(a - 1, b - 1, x), plain)[()]


def upper_beta(a: Floats, b: Floats, x: Floats) -> Floats:
    """betaincc is ten times as slow as betainc, and is needed only where 1 - x would lose the digits of x."""
    found, is_small = scipy_special().betainc(b, a, 1 - x), x <= 1e-3
    if not anywhere(is_small):
        return found
    found = np.array(found)
    a, b, x, is_small = np.broadcast_arrays(a, b, x, is_small)
    found[is_small] = scipy_special().betaincc(a[is_small], b[is_small], x[is_small])
    return found[()]


def _continued_fraction(first: Floats, terms: Iterator[tuple[Floats, Floats]]) -> Floats:
    """first + a1/(b1 + a2/(b2 + …)), by Lentz's method. In a far tail no partial denominator is 0."""
    value, upper, lower, is_open = first, first, 0.0, True
    for a, b in islice(terms, _MOST_TERMS):
        lower, upper = 1 / (b + a * lower), b + a / upper
        value = value * upper * lower
        if not anywhere(is_open := is_open & (np.abs(upper * lower - 1) >= 1e-15)):
            return value
    raise NoAnswerError("distributions.imprecise_tail")


# SciPy has no logarithms of the incomplete beta and gamma functions: these take over where its values underflow.


def log_lower_beta(a: Floats, b: Floats, log_x: Floats, log_rest: Floats) -> Floats:
    """ln I_x(a, b) from ln x and ln(1 - x), for x well below the mean (DLMF 8.17.22)."""
    x = np.exp(log_x)

    def terms() -> Iterator[tuple[Floats, Floats]]:
        for m in count():
            yield -(a + m) / (a + 2 * m) * (a + b + m) / (a + 2 * m + 1) * x, 1.0
            yield (m + 1) / (a + 2 * m + 1) * (b - m - 1) / (a + 2 * m + 2) * x, 1.0

    return a * log_x + b * log_rest - log_beta(a, b) - np.log(a * _continued_fraction(1.0, terms()))


def log_lower_gamma(a: Floats, x: Floats) -> Floats:
    """ln P(a, x), for x well below a (DLMF 8.9.1)."""

    def terms() -> Iterator[tuple[Floats, Floats]]:
        for m in count():
            yield -(a + m) * x, a + 2 * m + 1
            yield (m + 1) * x, a + 2 * m + 2

    return log_poisson_term(a, x) + np.log(a / _continued_fraction(a, terms()))


def log_upper_gamma(a: Floats, x: Floats) -> Floats:
    """ln Q(a, x), for x well above a (Legendre's fraction)."""
    terms = ((m * (a - m), x + 2 * m + 1 - a) for m in count(1))
    return np.where(x < np.inf, log_poisson_term(a, x) + np.log(a / _continued_fraction(x + 1 - a, terms)), -np.inf)


def log_whole_beta_quantile(a: int, b: int, p: float) -> float:
    """ln x where I_x(a, b) = p, for 0 < p <= 1/2. Importing SciPy for this would add a tenth to a course's build.

    With whole parameters, I_x(a, b) is the chance of at least a successes in a + b - 1 trials. Its logarithm is concave
    in ln x, so Newton's method rises to the root from the bound that x^a times the binomial coefficient gives.
    """
    log_target = math.log(p) - math.log(math.comb(a + b - 1, a))
    log_x, step = log_target / a, math.inf
    while abs(step) > 1e-10 * abs(log_x):
        rest = -math.expm1(log_x)
        odds, tail_over_first = math.exp(log_x) / rest, 1.0
        for failures in range(1, b):
            tail_over_first = 1 + tail_over_first * odds * failures / (a + b - failures)
        shortfall = log_target - a * log_x - (b - 1) * math.log(rest) - math.log(tail_over_first)
        log_x += (step := shortfall * tail_over_first / a)
    return log_x


def is_whole(*values: object) -> bool:
    return all(isinstance(value, (int, Fraction)) and value.denominator == 1 for value in values)


def is_affordable(length: Scalar | int, *bases: object) -> bool:
    """Whether a product of `length` factors like these is rational, and small enough to be worked out exactly."""
    if not is_whole(length) or not all(isinstance(base, (int, Fraction)) for base in bases):
        return False
    sizes = (base.numerator.bit_length() + base.denominator.bit_length() for base in bases)  # type: ignore[attr-defined]
    return abs(int(length)) * (sum(sizes) + int(length).bit_length()) <= limits.EXACT_BITS


def rising(start: Scalar | int, length: Scalar | int) -> Fraction:
    """start (start + 1) … with `length` factors, which `is_affordable` has allowed."""
    top, bottom = Fraction(start).as_integer_ratio()
    return Fraction(math.prod(range(top, top + int(length) * bottom, bottom)), bottom ** int(length))
