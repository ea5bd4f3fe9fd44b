"""What every distribution of one number offers: over arrays in floats, and at one point exactly where it can."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bayes_core.distributions.constraints import (
    Parameter,
    shown,
)
from bayes_core.distributions.family import (
    ONE,
    ZERO,
    Arithmetic,
    ParametricFamily,
)
from bayes_core.distributions.special import Floats, anywhere, floats
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.model.evaluation import Scalar
from bayes_core.numerics.roots import first_whole
from bayes_core.numerics.rounding import Real, from_log
from bayes_core.structs import replace

_HALF = Fraction(1, 2)
_SMALLEST_TAIL = 1e-280
# Past this, floats cannot tell one whole number's cumulative probability from the next.
_LARGEST_COUNTED = 1e12


def scalar(value: Real) -> Scalar:
    return value if isinstance(value, Fraction) else float(value)


class Density(ParametricFamily, Univariate):
    """A density, or where `discrete` a mass function on whole numbers.

    Over arrays, the log density is -inf outside the support, and NaN where a parameter breaks its constraint.
    """

    # Whether its tails are quick for many sets of parameters at once.
    broadcasts: ClassVar[bool] = True

    @property
    def has_formula(self) -> bool:
        return True

    @property
    def support(self) -> tuple[Parameter, Parameter]:
        if self.end_arguments == (None, None):
            return self.widest
        values = dict(self.parameters)
        low, high = (
            values[end] if end else widest for end, widest in zip(self.end_arguments, self.widest, strict=True)
        )
        return low, high

    @property
    def moment_bound(self) -> Scalar:
        """Moments exist below this order."""
        return getattr(self, self.tail_argument) if self.tail_argument else math.inf

    def mean(self) -> Scalar:
        self._require_moment(1, "distributions.no_mean")
        return self._mean()

    def variance(self) -> Scalar:
        self._require_moment(2, "distributions.no_variance")
        return self._variance()

    def _require_moment(self, order: int, key: str) -> None:
        if not self.proper:
            raise NoAnswerError("distributions.improper", family=self.family)
        if self.moment_bound <= order:
            raise NoAnswerError(key, family=self.family)

    def peak(self) -> Real | None:
        return self.modes[0] if len(self.modes) == 1 else None

    @property
    def modes(self) -> tuple[Scalar, ...]:
        """Each highest point, or end with an infinite density. There is none where all values are equally likely."""
        raise NotImplementedError

    def log_density(self, x: Scalar | Floats) -> Floats:
        x = floats(x)
        with np.errstate(all="ignore"):
            low, high = self._ends
            inside = (x >= low) & (x <= high) & ((x % 1 == 0) if self.discrete else np.isfinite(x))
            return self._where_valid(np.where(inside, self._log_density(x), -np.inf))

    def cdfs(self, x: Scalar | Floats) -> Floats:
        """P(X <= x)."""
        return self._tail(self._cdf, floats(x), 0.0)

    def survivals(self, x: Scalar | Floats) -> Floats:
        """P(X > x)."""
        return self._tail(self._sf, floats(x), 1.0)

    def log_cdfs(self, x: Scalar | Floats) -> Floats:
        return self._log_tail(floats(x), upper=False)

    def log_survivals(self, x: Scalar | Floats) -> Floats:
        return self._log_tail(floats(x), upper=True)

    def log_mass_between(self, low: Scalar | Floats, high: Scalar | Floats) -> Floats:
        """ln P(low <= X <= high), also where that is too small for a float. An end may be infinite."""
        low, high = floats(low), floats(high)
        if self.discrete:
            low, high = np.ceil(low), np.floor(high)
        before = low - 1 if self.discrete else low
        with np.errstate(all="ignore"):
            # Subtract within the nearer tail, where the digits are.
            below = self.log_cdfs(before)
            is_upper = below > -math.log(2)
            larger, smaller = self.log_cdfs(high), below
            if anywhere(is_upper):
                larger = np.where(is_upper, self.log_survivals(before), larger)
                smaller = np.where(is_upper, self.log_survivals(high), smaller)
            result = np.where(larger == -np.inf, -np.inf, larger + np.log(-np.expm1(smaller - larger)))
            if anywhere(is_narrow := larger - smaller < 1e-6):
                # The two tails cancel, and the density is all but linear in between: two nodes integrate it.
                inset = 0 if self.discrete else (high - low) * (0.5 - 12**-0.5)
                pair = np.logaddexp(self.log_density(low + inset), self.log_density(high - inset))
                result = np.where(is_narrow, pair + np.log(np.maximum(high - before, 0) / 2), result)
            return result[()]

    def quantiles(self, p: Scalar | Floats) -> Floats:
        """The least x with P(X <= x) >= p."""
        with np.errstate(all="ignore"):
            return self._quantile(floats(p))

    def upper_quantiles(self, p: Scalar | Floats) -> Floats:
        """The least x with P(X > x) <= p."""
        with np.errstate(all="ignore"):
            return self._upper_quantile(floats(p))

    def density_at(self, point: Real) -> Real:
        x = scalar(point)
        low, high = self.support
        if not low <= x <= high or (self.discrete and x % 1 != 0):
            return ZERO
        exact = self._exact_density(x) if isinstance(x, Fraction) else None
        return exact if isinstance(exact, Fraction) else from_log(float(self.log_density(x)))

    def cdf(self, point: Real) -> Real:
        return self._tail_at(scalar(point), upper=False)

    def survival(self, point: Real) -> Real:
        return self._tail_at(scalar(point), upper=True)

    def quantile(self, level: Real) -> Scalar:
        """The quantile, as a fraction where it is a simple one."""
        x = float(self.quantiles(level) if level <= _HALF else self.upper_quantiles(1 - level))
        if not math.isfinite(x):
            raise LimitError("distributions.large_quantile", level=shown(level), family=self.family)
        if self.discrete and abs(x) < _LARGEST_COUNTED:
            # Rounding can put the level on the wrong side of a step that it meets exactly.
            return next((k for k in (Fraction(x) - 1, Fraction(x)) if self.cdf(k) >= level), Fraction(x))
        simple = Fraction(x).limit_denominator(10**5)
        is_near = isinstance(level, Fraction) and abs(float(simple) - x) <= 1e-13 * abs(x)
        return simple if is_near and self._exact_cdf(simple) == level else x

    def _tail_at(self, x: Scalar, *, upper: bool) -> Real:
        low, high = self.support
        if x >= high or x < low or (x == low and not self.discrete):
            return ONE if (x >= high) != upper else ZERO
        if self.discrete:
            x = Fraction(math.floor(x))
        exact = self._exact_cdf(x) if isinstance(x, Fraction) else None
        if isinstance(exact, Fraction):
            return 1 - exact if upper else exact
        tail = float(self.survivals(x) if upper else self.cdfs(x))
        if tail > _SMALLEST_TAIL:
            return tail
        if (logarithm := float(self._log_tail(floats(x), upper=upper))) == -math.inf:
            raise LimitError("distributions.small_tail", family=self.family)
        return from_log(logarithm)

    def _log_tail(self, x: Floats, *, upper: bool) -> Floats:
        x = np.floor(x) if self.discrete else x
        tail = self.survivals(x) if upper else self.cdfs(x)
        low, high = self._ends
        is_far = np.asarray((tail <= _SMALLEST_TAIL) & (x < high) & ((x >= low) if self.discrete else (x > low)))
        with np.errstate(all="ignore"):
            logs = np.array(np.log(tail))
            if is_far.any():

                def selected(values: Floats) -> Floats:
                    return np.broadcast_to(values, is_far.shape)[is_far]

                logs[is_far] = self._with_arrays(selected)._log_far_tail(selected(x), upper=upper)
        return logs[()]

    def _with_arrays(self, change: Callable[[Floats], Floats]) -> Self:
        """With each parameter that is an array changed."""
        arrays = {name: change(value) for name, value in self.field_values.items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays) if arrays else self  # type: ignore[type-var]

    def _tail(self, function: Callable[[Floats], Floats], x: Floats, at_start: float) -> Floats:
        with np.errstate(all="ignore"):
            low, high = self._ends
            if self._is_single and not isinstance(x, np.ndarray) and low < x < high:
                return np.float64(function(np.floor(x) if self.discrete else x))
            inner = function(np.clip(np.floor(x) if self.discrete else x, low, high))
            before = x < low if self.discrete else x <= low
            return self._where_valid(np.where(x >= high, 1 - at_start, np.where(before, at_start, inner)))

    @cached_property
    def _ends(self) -> tuple[Floats, ...]:
        return tuple(map(floats, self.support))

    @cached_property
    def _is_single(self) -> bool:
        return not any(isinstance(value, np.ndarray) for _, value in self.parameters)

    def _where_valid(self, result: Floats) -> Floats:
        if self._is_single:
            return result[()]
        for (_, value), (_, holds) in zip(self.parameters, self.rules, strict=False):
            if isinstance(value, np.ndarray) and not (valid := holds(value)).all():
                result = np.where(valid, result, np.nan)
        return result[()]

    def _log_density(self, x: Floats) -> Floats:
        raise NotImplementedError

    def _cdf(self, x: Floats) -> Floats:
        raise NotImplementedError

    def _sf(self, x: Floats) -> Floats:
        raise NotImplementedError

    def _quantile(self, p: Floats) -> Floats:
        return np.vectorize(lambda level: self._sought(level, upper=False), otypes=[float])(p)[()]

    def _upper_quantile(self, p: Floats) -> Floats:
        return np.vectorize(lambda level: self._sought(level, upper=True), otypes=[float])(p)[()]

    def _sought(self, level: float, *, upper: bool) -> float:
        """A quantile among whole numbers."""
        low, high = map(float, self.support)
        guess = math.floor(self._mean()) if self.moment_bound > 2 else low
        return first_whole(lambda k: self.survivals(k) <= level if upper else self.cdfs(k) >= level, guess, low, high)

    def _mean(self) -> Scalar:
        return self._evaluated(self.formulas.mean)

    def _variance(self) -> Scalar:
        return self._evaluated(self.formulas.variance)

    def _evaluated(self, formula: Arithmetic | None) -> Scalar:
        """In fractions throughout, so that no square on the way leaves the range of floats."""
        assert formula is not None
        keywords, parameters = self.keywords(), self.parameters
        value: Fraction = formula(*(keywords[name].convert(Fraction(each)) for name, each in parameters))
        return value if all(isinstance(each, Fraction) for _, each in parameters) else float(floats(value))

    def _exact_density(self, x: Fraction) -> Scalar | None:
        """Anything but a Fraction is taken for "not known exactly"."""
        return None

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        """Anything but a Fraction is taken for "not known exactly"."""
        return None

    def _log_far_tail(self, x: Floats, *, upper: bool) -> Floats:
        """The logarithm of a tail that is too small for a float."""
        tail = self.survivals(x) if upper else self.cdfs(x)
        return np.where(tail < 1e-305, -np.inf, np.log(tail))
