"""A distribution over a finite list of values or named states."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import numpy as np

from bayes_core import limits
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import State
from bayes_core.numerics.rounding import Real, from_log, rounded, to_log

# Sums of floats that are this close are taken to be equal.
TIE = 1e-11


class UnsettledError(NoAnswerError):
    """The last terms of an endless sum still count."""

    def __init__(self) -> None:
        super().__init__("distributions.unsettled")

    def copy(self) -> UnsettledError:
        return UnsettledError()


def log_total(logs: Floats) -> float:
    top = float(logs.max(initial=-math.inf))
    return top if math.isinf(top) else top + math.log(float(np.exp(logs - top).sum()))


def probability_from_log(logarithm: float) -> Real:
    return Fraction(0) if logarithm == -math.inf else from_log(min(logarithm, 0.0))


@dataclass(frozen=True, eq=False)
class Finite(Univariate):
    """`positions` rise, and `value_at` gives one of them exactly. `exact` has the masses where they are fractions.

    A variable with a list of `states` has them here, one for each position; `declared` is the author's order of them.
    `endless` marks the first part of a distribution that goes on, with too little mass beyond to change a digit.
    For a function of such a variable, `at_cut` has the log masses that come from the last values summed over.
    """

    positions: Floats
    log_masses: Floats
    value_at: Callable[[int], Scalar]
    exact: Sequence[Fraction] | None = None
    states: Sequence[State] = ()
    declared: Sequence[int] = ()
    endless: bool = False
    at_cut: Floats | None = None
    why_no_moments: NoAnswerError | None = None

    @classmethod
    def of_states(cls, states: Sequence[State], masses: Sequence[Real]) -> Finite:
        numbers = [state.number for state in states if state.number is not None]
        numbers = numbers if len(numbers) == len(states) else list(map(Fraction, range(len(states))))
        order = sorted(range(len(states)), key=numbers.__getitem__)
        exact = [mass for k in order if isinstance(mass := masses[k], Fraction)]
        return cls(
            np.array([numbers[k] for k in order], dtype=np.float64),
            np.array([to_log(masses[k]) for k in order]),
            lambda position: numbers[order[position]],
            exact if len(exact) == len(order) else None,
            [states[k] for k in order],
            np.argsort(order).tolist(),
        )

    @classmethod
    def tabulated(cls, distribution: Univariate, tail: float, most_exact: int = 0) -> Finite:
        """A distribution over whole numbers, less at most `tail` at each end where it is long."""
        if isinstance(distribution, Finite):
            return distribution
        low, high = distribution.support
        whole = not tail or float(high) - float(low) < 2000
        if not whole:
            low, high = distribution.quantile(tail), distribution.quantile(1 - tail)
        first, count = int(low), int(high) - int(low) + 1
        if count > limits.STATES:
            raise LimitError("distributions.long_list", limit=f"{limits.STATES:,}")
        positions = np.arange(count, dtype=np.float64) + first
        masses = [
            distribution.density_at(Fraction(first + k)) for k in range(count if whole and count <= most_exact else 0)
        ]
        exact = [mass for mass in masses if isinstance(mass, Fraction)]
        logs = distribution.log_density(positions)
        return cls(
            positions, logs, lambda k: Fraction(first + k), exact if len(exact) == count else None, endless=not whole
        )

    @property
    def discrete(self) -> bool:
        return True

    @property
    def fractional_values(self) -> Sequence[Scalar]:
        return list(map(self.value_at, range(len(self.positions)))) if (self.positions % 1).any() else ()

    @property
    def numeric(self) -> bool:
        return not self.states or self.states[0].number is not None

    @cached_property
    def masses(self) -> Floats:
        return np.exp(self.log_masses)

    @property
    def order(self) -> Sequence[int]:
        return self.declared or range(len(self.positions))

    def mass_at(self, position: int) -> Real:
        return probability_from_log(float(self.log_masses[position])) if self.exact is None else self.exact[position]

    def label_at(self, position: int) -> str:
        if self.states:
            return self.states[position].label
        value = self.value_at(position)
        if isinstance(value, Fraction) and value.denominator == 1:
            return str(value.numerator)
        decimal = rounded(value, 10)
        return str(decimal if decimal.exact or isinstance(value, float) else value)

    def by_label(self) -> dict[str, Real]:
        return {self.label_at(position): self.mass_at(position) for position in self.order}

    def mass_of(self, start: int, stop: int) -> Real:
        if self.exact is not None:
            return sum(self.exact[start:stop], Fraction(0))
        return probability_from_log(log_total(self.log_masses[start:stop]))

    @property
    def support(self) -> tuple[Real, Real]:
        return self.value_at(0), self.value_at(len(self.positions) - 1)

    def log_density(self, points: Floats) -> Floats:
        nearest = np.minimum(np.searchsorted(self.positions, points), len(self.positions) - 1)
        return np.where(self.positions[nearest] == points, self.log_masses[nearest], -np.inf)

    def density_at(self, point: Real) -> Real:
        return self.mass_of(int(np.searchsorted(self.positions, float(point))), self._after(point))

    def _after(self, point: Real) -> int:
        return int(np.searchsorted(self.positions, float(point), side="right"))

    def cdf(self, point: Real) -> Real:
        return self.mass_of(0, self._after(point))

    def survival(self, point: Real) -> Real:
        return self.mass_of(self._after(point), len(self.positions))

    def quantile(self, level: Real) -> Real:
        self._need_numbers()
        if self.exact is not None:
            position = bisect_left(list(accumulate(self.exact)), level)
        elif level <= 0.5:
            position = int(np.searchsorted(np.cumsum(self.masses), float(level) * (1 - TIE)))
        else:
            beyond = np.searchsorted(np.cumsum(self.masses[::-1]), float(1 - level) * (1 + TIE), side="right")
            position = len(self.positions) - 1 - int(beyond)
        return self.value_at(position)

    def mean(self) -> Real:
        return self._moment(Fraction(0), 1)

    def variance(self) -> Real:
        mean = self.mean()
        return self._moment(mean if isinstance(mean, Fraction) else float(mean), 2)

    def _moment(self, centre: Scalar, power: int) -> Scalar:
        self._need_numbers()
        if self.why_no_moments:
            raise self.why_no_moments.copy()
        if self.exact is not None:
            terms = ((self.value_at(k) - centre) ** power * mass for k, mass in enumerate(self.exact) if mass)
            return sum(terms, Fraction(0))
        with np.errstate(over="ignore", invalid="ignore"):
            powers = (self.positions - float(centre)) ** power
            parts = powers * self.masses
        size = float(np.abs(parts).sum())
        if not math.isfinite(size) or (self.endless and self._last_term(powers) > TIE * size):
            raise UnsettledError
        value = float(parts.sum())
        # What is left of terms that cancel is rounding, not a digit of the answer.
        return 0.0 if abs(value) < 1e-13 * size else value

    def _last_term(self, powers: Floats) -> float:
        if self.at_cut is not None:
            return float((np.abs(powers) * np.exp(self.at_cut)).max())
        ends = [0, -1] if self.positions[0] < 0 else [-1]
        return float((np.abs(powers[ends]) * self.masses[ends]).max())

    def _need_numbers(self) -> None:
        if not self.numeric:
            raise NoAnswerError("distributions.not_numbers", states=[state.label for state in self.states[:4]])
