"""The distributions of single numbers that grids give. Nothing is integrated until it is asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import BayesError
from bayes_core.inference.joint_density.density import Values
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.log_density import log_density
from bayes_core.inference.quadrature.adaptive import Sums
from bayes_core.inference.quadrature.conditionals import density_given
from bayes_core.inference.quadrature.grid import Weights, WorkLimit
from bayes_core.inference.quadrature.integrator import Integrator
from bayes_core.inference.quadrature.interpolant import MarginalInterpolant
from bayes_core.messages import Message
from bayes_core.model.expressions import names_in
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution, Mixture, Variable
from bayes_core.numerics.roots import first_whole
from bayes_core.numerics.rounding import Real, from_log

# Rows of the weights that one grid takes, by the number of unknowns that they depend on.
_WEIGHTS_AT_ONCE = (256, 68, 8, 2)


# Infinite logs and overflow far from the mass are expected, and judged where they matter.
quietly = np.errstate(all="ignore")


@dataclass(frozen=True, eq=False)
class _Marginal(Univariate):
    """`moment` gives the mean for order 1, and the variance for order 2."""

    what: str
    integrator: Integrator
    moment: Callable[[int], Real]

    def mean(self) -> Real:
        return self.moment(1)

    def variance(self) -> Real:
        return self.moment(2)

    def cdf(self, point: Real) -> Real:
        return self._tail(float(point), 0)

    def survival(self, point: Real) -> Real:
        return self._tail(float(point), 1)

    def _tail(self, point: float, side: int) -> Real:
        raise NotImplementedError


def _exactly(end: float) -> Real:
    return Fraction(repr(end)) if math.isfinite(end) else end


@dataclass(frozen=True, eq=False)
class ContinuousMarginal(_Marginal):
    transform: Transform
    interpolate: Callable[[], MarginalInterpolant]
    # A refusal is kept too, so that a table and a plot do not each spend the whole limit of work on it.
    _attempts: list[MarginalInterpolant | BayesError] = field(default_factory=list, init=False)

    @property
    def is_interpolated(self) -> bool:
        return any(isinstance(each, MarginalInterpolant) for each in self._attempts)

    @property
    @quietly
    def interpolant(self) -> MarginalInterpolant:
        if not self._attempts:
            try:
                self._attempts.append(self.interpolate())
            except BayesError as error:
                self._attempts.append(error)
        if isinstance(found := self._attempts[0], BayesError):
            raise found.copy()
        return found

    @property
    def support(self) -> tuple[Real, Real]:
        return _exactly(self.transform.low), _exactly(self.transform.high)

    @quietly
    def log_density(self, points: Floats) -> Floats:
        return self.interpolant.log_density(np.ravel(points)).reshape(np.shape(points))

    @quietly
    def density_at(self, point: Real) -> Real:
        if not self.transform.low < point < self.transform.high:
            return super().density_at(point)
        logarithm, error = self.interpolant.log_density_at(float(point))
        self.integrator.require(error, Message("quadrature.density_at", point=f"{float(point):g}", quantity=self.what))
        return from_log(logarithm)

    @quietly
    def _tail(self, point: float, side: int) -> Real:
        if not self.transform.low < point < self.transform.high:
            return Fraction((point <= self.transform.low) == side)
        logarithm, error = self.interpolant.log_tail(float(self.transform.position(np.array([point]))[0]), side)
        self.integrator.require(error, Message("quadrature.tail_at", point=f"{point:g}", quantity=self.what))
        return from_log(logarithm)

    @quietly
    def quantile(self, level: Real) -> Real:
        side = int(level > 0.5)
        # An author's level is a fraction. A float only says where a plot or a search should start.
        roughly = isinstance(level, float)
        position, error = self.interpolant.position_of(float(1 - level if side else level), side, roughly=roughly)
        self.integrator.require(
            0 if roughly else error, Message("quadrature.quantile_of", level=f"{float(level):g}", quantity=self.what)
        )
        value = float(self.transform.value(np.array([position]))[0])
        if self.transform.low < 0 < self.transform.high and 1e-3 < level < 0.999:
            density = math.exp(self.log_density(np.array([value]))[0])
            # What differs from 0 by less than the grid can tell has no digits to show.
            return 0.0 if abs(value) * density < self.integrator.tolerance else value
        return value

    @quietly
    def peak(self) -> Real | None:
        """Judged within the grid's tolerance: a flat start, or a maximum at 0, must not come out as 5e-8."""
        knots, slack = self.interpolant.knots(), 30 * self.integrator.tolerance + 2e-5
        ends = [end for end in (self.transform.low, self.transform.high) if math.isfinite(end)]
        points = np.unique([*np.linspace(knots[:-1], knots[1:], 24).ravel(), *ends])
        log_values = self.log_density(points)
        log_values = np.minimum(np.maximum(log_values, np.median(log_values) - 5), 1e300)
        top = int(log_values.argmax())
        sides = log_values[top::-1], log_values[top:]
        if any((side > np.minimum.accumulate(side) + slack).any() for side in sides):
            return None
        level = points[log_values >= log_values[top] - slack]
        width = float(self.quantile(0.75)) - float(self.quantile(0.25))
        if np.ptp(level) > 0.05 * width:
            return None
        for _ in range(7):
            points = np.linspace(points[max(top - 1, 0)], points[min(top + 1, len(points) - 1)], 33)
            top = int(self.log_density(points).argmax())
        simple = (*map(_exactly, ends), *([0.0] if self.transform.low < 0 < self.transform.high else []))
        for point in simple:
            gap, fall = (
                abs(points[top] - point),
                -np.diff(self.log_density(np.array([points[top], point], dtype=float)))[0],
            )
            # Beside an end the density may fall to 0, but at a pole inside the range the fall is interpolation error.
            if gap == 0 or (
                gap < width * math.sqrt(self.integrator.tolerance) and not (float(point) in ends and fall > slack)
            ):
                return point
        return float(points[top])

    @quietly
    def landmarks(self) -> tuple[float, ...]:
        is_plain = len(self.integrator.modes) == 1 and not any(map(len, self.integrator.density.landmarks.values()))
        return () if is_plain and not self.integrator.density.breakpoints else tuple(self.interpolant.knots().tolist())


def log_tails(variable: Variable, side: int, points: Floats, values: Values) -> Floats:
    """Of the variable's law given the values: below the points, or on side 1 above them."""
    law = density_given(variable, values)
    return np.asarray(law.log_survivals(points) if side else law.log_cdfs(points))


def averaged(
    integrator: Integrator,
    variable: Variable,
    logs: Callable[[Floats, Values], Floats],
    points: Floats,
    floors: Floats,
    work_limit: WorkLimit,
) -> Sums:
    """For each point, the log of the posterior mean of a weight, and of its error, accurate down to its floor.

    `logs` takes the points as a column, and the values that the variable's law names.
    """
    names, total = names_in(*expressions_of(variable.law)), integrator.whole.logs[0]
    step = _WEIGHTS_AT_ONCE[max(len(names) - 1, 0)]
    found = []
    for start in range(0, len(points), step):
        column = points[start : start + step, None]
        parts = Weights(len(column), lambda values, column=column: logs(column, values).T, names)  # type: ignore[misc]
        found.append(
            integrator.grid(names, parts=parts, work_limit=work_limit).total(floors[start : start + step] + total)
        )
    return Sums(*(np.concatenate(each, axis=1).T - total for each in zip(*found, strict=True)))


@dataclass(frozen=True, eq=False)
class CountMarginal(_Marginal):
    """A future count, whose law given the unknowns is averaged over their posterior."""

    variable: Variable
    ends: tuple[float, float]

    @cached_property
    def _known(self) -> dict[tuple[int, float], tuple[float, float]]:
        return {}

    @property
    def discrete(self) -> bool:
        return True

    @property
    def support(self) -> tuple[Real, Real]:
        return _exactly(self.ends[0]), _exactly(self.ends[1])

    @quietly
    def _read(self, points: list[float], kind: int, least: float = -math.inf) -> Floats:
        """Lower tails for kind 0, upper tails for 1 and masses for 2, in logs. Those above `least` are accurate."""

        def logs(column: Floats, values: Values) -> Floats:
            law = self.variable.law
            assert isinstance(law, Distribution | Mixture)
            found = log_density(law, column, values) if kind == 2 else log_tails(self.variable, kind, column, values)
            return np.broadcast_to(found, (len(column), len(next(iter(values.values())))))

        if new := [point for point in dict.fromkeys(points) if (kind, point) not in self._known]:
            mass, error = (
                each[:, 0].tolist()
                for each in averaged(
                    self.integrator, self.variable, logs, np.array(new), np.full(len(new), -np.inf), WorkLimit()
                )
            )
            self._known.update({(kind, point): (mass[k], error[k]) for k, point in enumerate(new)})
        mass, error = np.array([self._known[kind, point] for point in points]).reshape(-1, 2).T
        shares = np.exp(error - np.maximum(mass, least))[error > -np.inf]
        self.integrator.require(float(shares.max(initial=0)), Message("quadrature.distribution_of", quantity=self.what))
        return np.asarray(np.minimum(mass, 0))

    def log_density(self, points: Floats) -> Floats:
        possible = (points >= self.ends[0]) & (points <= self.ends[1]) & (points % 1 == 0)
        logs = np.full(points.shape, -np.inf)
        logs[possible] = self._read(points[possible].tolist(), 2, least=-25)
        return logs

    def density_at(self, point: Real) -> Real:
        if point % 1 or not self.ends[0] <= point <= self.ends[1]:
            return Fraction(0)
        return self.masses([point])[0]

    def masses(self, points: Iterable[Real | int]) -> list[Real]:
        return list(map(from_log, self._read(list(map(float, points)), 2).tolist()))

    def _tail(self, point: float, side: int) -> Real:
        if not self.ends[0] <= point < self.ends[1]:
            return Fraction((point < self.ends[0]) == side)
        logarithm = float(self._read([float(math.floor(point))], side)[0])
        what = Message("quadrature.tail_at", point=f"{point:g}", quantity=self.what)
        self.integrator.require(math.inf if logarithm == -math.inf else 0, what)
        return from_log(logarithm)

    @quietly
    def quantile(self, level: Real) -> Real:
        side, share = int(level > 0.5), math.log(min(level, 1 - level))

        quantity = Message("quadrature.quantile_of", level=f"{float(level):g}", quantity=self.what)

        def reached(point: float) -> bool:
            self.integrator.require(math.inf if abs(point) > 2**53 else 0, quantity)
            logarithm = self._read([point], side, least=share)[0]
            return bool(logarithm <= share + 1e-9 if side else logarithm >= share - 1e-9)

        likeliest = {name: each[0] for name, each in self.integrator.near_mode().items()}
        guess = float(density_given(self.variable, likeliest).quantiles(float(level)))
        return Fraction(first_whole(reached, guess, *self.ends))
