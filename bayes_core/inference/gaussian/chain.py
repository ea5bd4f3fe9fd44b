"""The Kalman filter and the Rauch–Tung–Striebel smoother, for a chain of single numbers."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.distributions.special import LOG_2PI
from bayes_core.inference.linear_gaussian.system import CONSTANT, LinearEquation, LinearSystem
from bayes_core.model.evaluation import Scalar

_MOST_EXACT_BITS = 64


class NormalMoments(NamedTuple):
    mean: Scalar
    variance: Scalar


class LinearLaw(NamedTuple):
    """N(slope × parent + intercept, variance)."""

    slope: Scalar
    intercept: Scalar
    variance: Scalar

    def applied(self, parent: NormalMoments) -> NormalMoments:
        return NormalMoments(self.slope * parent.mean + self.intercept, self.slope**2 * parent.variance + self.variance)


_Observation = tuple[str, Scalar, LinearLaw]
# A state's name and law, and the name, value and law of any observation of it.
KalmanStep = tuple[str, LinearLaw, _Observation | None]


class KalmanUpdate(Struct, frozen=True):
    """One observation of a state. `expected` is its distribution before it is seen."""

    name: str
    value: Scalar
    law: LinearLaw
    expected: NormalMoments
    gain: Scalar
    after: NormalMoments


class KalmanStage(Struct, frozen=True):
    name: str
    transition: LinearLaw
    predicted: NormalMoments
    update: KalmanUpdate | None

    @property
    def filtered(self) -> NormalMoments:
        return self.update.after if self.update else self.predicted


class KalmanFilter(Step, frozen=True, eq=False, dict=True):
    stages: tuple[KalmanStage, ...]

    @cached_property
    def smoothed(self) -> list[tuple[Scalar, NormalMoments]]:
        """For each state, the smoother's gain and the moments given all the data."""
        found = [(Fraction(0) * self.stages[-1].filtered.mean, self.stages[-1].filtered)]
        for stage, following in zip(self.stages[-2::-1], self.stages[:0:-1], strict=True):
            own, ahead, later = stage.filtered, following.predicted, found[-1][1]
            gain = own.variance * following.transition.slope / ahead.variance
            # The same as P + J² (later - ahead), without a difference that would cancel.
            variance = own.variance * following.transition.variance / ahead.variance + gain**2 * later.variance
            found.append((gain, _short(NormalMoments(own.mean + gain * (later.mean - ahead.mean), variance))))
        return found[::-1]

    def moments_at(self, place: int) -> NormalMoments:
        """Given all the data."""
        return self.stages[-1].filtered if place == len(self.stages) - 1 else self.smoothed[place][1]

    @property
    def log_evidence(self) -> float:
        updates = (stage.update for stage in self.stages if stage.update)
        gaps = ((each.value - each.expected.mean, each.expected.variance) for each in updates)
        return -sum(LOG_2PI + math.log(variance) + float(gap**2 / variance) for gap, variance in gaps) / 2


def _short(moments: NormalMoments) -> NormalMoments:
    """Fractions grow with each step, so long ones become floats."""
    is_short = all(isinstance(x, Fraction) and x.denominator.bit_length() <= _MOST_EXACT_BITS for x in moments)
    return moments if is_short else NormalMoments(*map(float, moments))


def _multiples(equation: LinearEquation) -> dict[int, Scalar]:
    return {term.column: term.multiple for term in equation.terms if term.multiple}


def kalman_filter(system: LinearSystem) -> KalmanFilter | None:
    """None unless each unknown depends on the one before it alone, and has at most one observation of its own."""
    equations, variables = system.equations, system.model.variables
    if len(system.columns) < 2 or system.flat or any(variables[each.name].plates for each in equations):
        return None
    seen: dict[int, LinearEquation] = {}
    for each in equations:
        if each.is_observed:
            states = _multiples(each).keys() - {CONSTANT}
            if len(states) != 1 or seen.setdefault(states.pop(), each) is not each:
                return None
    steps: list[KalmanStep] = []
    for column, each in enumerate(each for each in equations if not each.is_observed):
        multiples = _multiples(each)
        intercept = multiples.pop(CONSTANT, Fraction(0))
        if multiples.keys() != {column, max(column - 1, 0)}:
            return None
        transition = LinearLaw(multiples.get(column - 1, Fraction(0)), intercept, each.variance)
        steps.append((each.name, transition, _observation(seen[column], column, system) if column in seen else None))
    return filtered(steps) if seen else None


def _observation(equation: LinearEquation, column: int, system: LinearSystem) -> _Observation:
    multiples, value = _multiples(equation), system.scope[equation.name]
    assert isinstance(value, Fraction | float)
    return equation.name, value, LinearLaw(multiples[column], multiples.get(CONSTANT, 0) + value, equation.variance)


def filtered(steps: Iterable[KalmanStep]) -> KalmanFilter:
    stages, moments = [], NormalMoments(Fraction(0), Fraction(0))
    for name, transition, seen in steps:
        predicted = _short(transition.applied(moments))
        stages.append(KalmanStage(name, transition, predicted, seen and _updated(predicted, *seen)))
        moments = stages[-1].filtered
    return KalmanFilter(tuple(stages))


def _updated(prior: NormalMoments, name: str, value: Scalar, law: LinearLaw) -> KalmanUpdate:
    expected = law.applied(prior)
    gain = law.slope * prior.variance / expected.variance
    after = NormalMoments(
        prior.mean + gain * (value - expected.mean), prior.variance * law.variance / expected.variance
    )
    return KalmanUpdate(name, value, law, expected, gain, _short(after))
