"""The density of one number, interpolated once and then read as often as a plot or a search needs."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.density import zero_if_undefined
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.quadrature import rule
from bayes_core.inference.quadrature.adaptive import (
    AdaptiveIntegral,
    ErrorBudget,
    Indices,
    LineLayout,
    Sums,
    beyond_bounds,
)
from bayes_core.inference.quadrature.grid import Weights, separate_budgets
from bayes_core.inference.quadrature.integrator import Integral
from bayes_core.numerics.roots import falling_root
from bayes_core.structs import replace

# A tail is read from the interpolant if it is this many times the mass left out. Else it is integrated afresh.
_MARGIN = 1e5
_LEAST_SHARE = 1e-11
_DEEPEST = 40.0
_SLACK = 3.0
_ROUGH_POWER = 0.1
_LOG_ZERO = -1e300


class MarginalInterpolant:
    """`across` gives the log of the unnormalised density at positions, down to their floors, and of its error."""

    def __init__(
        self,
        transform: Transform,
        across: Callable[[Floats, Floats], Sums],
        layout: LineLayout,
        tolerance: float,
        log_total: float,
    ) -> None:
        self.transform, self._across, self._layout, self._tolerance = transform, across, layout, tolerance
        self._known: dict[float, tuple[float, ...]] = {}
        left_out = max(_LEAST_SHARE, min(tolerance * 3e-3, 1e-9))
        self._far_tail, self._log_total = left_out * _MARGIN, log_total
        integral = self._integrated(layout, np.array([log_total]), depth=math.log(left_out))
        self._log_total = float(integral.sums.mass[0, 0])
        panels = integral.kept[0].where(np.argsort(integral.kept[0].start))
        self._knots = np.append(panels.start, panels.end[-1])
        log_values = panels.log_values[:, 0] - self._log_total
        self._tops = np.maximum(log_values.max(axis=1), _LOG_ZERO)
        relative = log_values - self._tops[:, None]
        self._series = np.where(np.isfinite(relative), relative, -_DEEPEST) @ rule.TO_SERIES.T
        tails = [beyond_bounds(layout, panels.where(np.array([-side])), side) for side in (0, 1)]
        self._ends = [float(end) for end in self._positions(self._knots[[0, -1]])]
        self._rates = [float(tail.rate[0, 0]) for tail in tails]
        self._log_at_ends = self._within(self._knots[[0, -1]]).tolist()
        outer = [
            math.exp(at_end) / rate if rate > 0 else 0.0
            for at_end, rate in zip(self._log_at_ends, self._rates, strict=True)
        ]
        masses = np.exp(panels.mass[:, 0] - self._log_total)
        # The mass below each knot, and above it.
        self._sums = np.cumsum([outer[0], *masses]), np.cumsum([outer[1], *masses[::-1]])[::-1]
        errors = np.exp(np.logaddexp(panels.error, panels.inherited)[:, 0] - self._log_total)
        errors += masses * np.minimum(np.nan_to_num(rule.interpolation_error(log_values), nan=1) / 100, 1)
        self.whole = replace(
            found := Integral.of(integral.sums, len(self._known)), error=max(found.error, errors.sum())
        )
        self._errors = np.cumsum(errors), np.cumsum(errors[::-1])[::-1]

    def exactly(self, positions: Floats, floors: Floats | float = -math.inf) -> Sums:
        """The integrals themselves, each accurate down to its floor. One is done again only for a lower floor."""
        wanted, floors = positions.tolist(), np.broadcast_to(floors, positions.shape)
        known = np.array([self._known.get(each, (-math.inf, 0, math.inf)) for each in wanted])
        if (new := known[:, 2] > np.maximum(floors, known[:, 0]) + _SLACK).any():
            known[new] = np.column_stack([*self._across(positions[new], floors[new]), floors[new]])
            self._known.update(zip(wanted, map(tuple, known.tolist()), strict=True))
        return Sums(known[:, :1], known[:, 1:2])

    def _integrated(
        self, layout: LineLayout, sizes: Floats, parts: Weights | None = None, depth: float | None = None
    ) -> AdaptiveIntegral:
        """`sizes` are logs that the integrals are expected to reach."""
        spare = 0 if depth is None else min(depth - math.log(self._tolerance), 0)

        def integrand(line: Indices, positions: Floats, budget: ErrorBudget) -> tuple[Floats, Floats]:
            weights = (
                parts.logs({self.transform.name: self.transform.value(positions.ravel())}) if parts else np.zeros(1)
            )
            floors = np.fmin.reduce(budget.largest - budget.weight[:, None] - weights, axis=1) + spare - _SLACK
            mass, error = self.exactly(positions.ravel(), np.where(np.isnan(floors), -np.inf, floors))
            return zero_if_undefined(mass + weights), zero_if_undefined(error + weights)

        return AdaptiveIntegral(
            integrand,
            layout,
            separate_budgets(1, len(sizes))._replace(largest=sizes[None] - 2),
            self._tolerance,
            depth=depth,
        )

    def weighted(self, parts: Weights) -> Integral:
        """On the panels of the interpolant, whose inner integrals are known, and on more if the weights need them."""
        nearby = self._layout.centre + self._layout.scale * [-1, 0.1, 1]
        sizes = self._log_total + np.median(parts.logs({self.transform.name: self.transform.value(nearby)}), axis=0)
        return Integral.of(self._integrated(self._layout, zero_if_undefined(sizes), parts).sums, len(self._known))

    def _positions(self, t: Floats) -> Floats:
        return np.asarray(self._layout.position(np.zeros(1, dtype=np.intp), t)[0])

    def _parameter(self, positions: Floats) -> Floats:
        return np.asarray(self._layout.parameter(positions[None])[0])

    def _log_values(self, t: Floats) -> Floats:
        panel = np.clip(np.searchsorted(self._knots, t) - 1, 0, len(self._tops) - 1)
        start, end = self._knots[panel], self._knots[panel + 1]
        inside = np.clip(2 * (t - start) / (end - start) - 1, -1, 1)
        return np.asarray(
            self._tops[panel] + np.minimum(legendre.legval(inside, self._series[panel].T, tensor=False), 3)
        )

    def _within(self, t: Floats) -> Floats:
        log_values = self._log_values(t) - np.log(2 * self._layout.scale * np.cosh(t))
        return np.where(log_values > _LOG_ZERO / 2, log_values, -np.inf)

    @cached_property
    def _log_at_centre(self) -> float:
        t = np.zeros(1)
        return float((self._within(t) - self.transform.log_jacobian(self.transform.value(self._positions(t))))[0])

    def log_density(self, values: Floats) -> Floats:
        """Past the last panel, the density goes on as the power that it had there."""
        transform = self.transform
        positions = transform.position(values)
        logs = self._within(self._parameter(positions)) - transform.log_jacobian(values)
        for side, end in enumerate(self._ends):
            beyond = (positions > end) if side else (positions < end)
            is_finite = math.isfinite(transform.high if side else transform.low)
            power = np.nan_to_num(self._rates[side] + (-1 if is_finite else transform.scale == "log"), nan=np.inf)
            at_end = self._log_at_ends[side] - transform.log_jacobian(transform.value(np.array([end])))
            # Near an end that is not 0, the power is read from values that rounding has moved.
            noise = 1e-4 + 100 * float(transform.resolution(np.array([end]))[0])
            # Far below the bulk the values are rough, and a slight rise among them is no sign of a pole.
            is_level = abs(power) < noise or (-_ROUGH_POWER < power < 0 and at_end < self._log_at_centre - _SLACK)
            falls = 0 if is_level else (power if self._rates[side] > 0 else np.inf) * np.abs(positions - end)
            logs = np.where(beyond, at_end - falls, logs)
        return np.where(np.isnan(logs), -np.inf, logs)

    def log_density_at(self, value: float) -> tuple[float, float]:
        """With its relative error."""
        values = np.array([value])
        mass, error = (float(each[0, 0]) for each in self.exactly(self.transform.position(values)))
        relative = math.exp(min(error - mass, 0)) if error > -math.inf else 0.0
        return mass - self._log_total - float(self.transform.log_jacobian(values)[0]), relative

    def _is_at_bound(self, side: int) -> bool:
        return math.isclose(self._ends[side], self.transform.bounds[side], rel_tol=1e-9)

    def _panel(self, t: float) -> int:
        return min(max(int(np.searchsorted(self._knots, t)) - 1, 0), len(self._tops) - 1)

    def _uncertainty(self, t: float, side: int) -> float:
        """The relative error of the interpolated mass from one end to the end of this panel."""
        panel = self._panel(t)
        return float(self._errors[side][panel] / self._sums[side][panel + 1 - side])

    def _interpolated_tail(self, t: float, side: int) -> float:
        panel = self._panel(t)
        knot = self._knots[panel + side]
        log_values = np.exp(self._log_values(knot + (t - knot) * (rule.NODES + 1) / 2))
        return float(self._sums[side][panel + side] + abs(t - knot) / 2 * (log_values @ rule.WEIGHTS))

    def log_tail(self, position: float, side: int) -> tuple[float, float]:
        """The log of the mass below a position, or on side 1 above it, with its relative error."""
        low, high = self.transform.bounds
        if not low < position < high and (position > low) == side:
            rate = self._rates[side]
            return (
                self._log_at_ends[side] - rate * abs(position - self._ends[side]) - math.log(rate)
                if rate > 0
                else -math.inf
            ), 0.0
        t = float(np.clip(self._parameter(np.array([position]))[0], self._knots[0], self._knots[-1]))
        if (mass := self._interpolated_tail(t, side)) > self._far_tail:
            return math.log(min(mass, 1)), self._uncertainty(t, side)
        step = float(self._layout.scale[0]) * math.cosh(t) / 100
        here, there = self.exactly(position + np.array([0, step if side else -step])).mass[:, 0]
        scale = step / float(np.clip(np.nan_to_num(here - there, nan=1), 0.01, 1e6))
        bounds = (position, high) if side else (low, position)
        layout = replace(self._layout, centre=np.array([position]), scale=np.array([scale]), bounds=bounds)
        found = Integral.of(
            self._integrated(replace(layout, open_ends=(not side, bool(side))), np.array([-np.inf])).sums, 0
        )
        return float(found.logs[0]) - self._log_total, found.error

    def position_of(self, share: float, side: int, *, roughly: bool = False) -> tuple[float, float]:
        """The position whose tail on this side is the share, with that tail's relative error."""
        sign, sums = (1, self._sums[1]) if side else (-1, self._sums[0])
        if share <= sums[-side] and self._rates[side] > 0 and (roughly or self._is_at_bound(side)):
            return self._ends[side] + sign * math.log(sums[-side] / share) / self._rates[side], 0.0
        if share >= self._far_tail or roughly:
            panel = int(np.clip(np.searchsorted(-sign * sums, -sign * share) - 1, 0, len(self._tops) - 1))
            low, high = self._knots[panel : panel + 2].tolist()
            t = falling_root(lambda t: sign * (self._interpolated_tail(t, side) / share - 1), low, high, 1e-15)
            return float(self._positions(np.array([t]))[0]), self._uncertainty(t, side)
        position, error = self.position_of(self._far_tail, side)[0], math.inf
        for _ in range(40):
            tail, error = self.log_tail(position, side)
            if abs(gap := tail - math.log(share)) < 1e-9:
                return position, error
            log_prob = float(self.exactly(np.array([position])).mass[0, 0]) - self._log_total
            position += sign * gap * math.exp(min(tail - log_prob, 700))
        return position, math.inf

    def knots(self) -> Floats:
        return self.transform.value(self._positions(self._knots))
