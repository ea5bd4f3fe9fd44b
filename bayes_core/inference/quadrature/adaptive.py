"""Integrates along many lines at once, splitting and adding panels on each until its error is small enough.

Everything is a logarithm, so a mass of 1e-500 keeps its digits. Each line has several integrands, its `parts`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.quadrature import rule

Indices = NDArray[np.intp]

# The first two panels of a line reach this many scales from its centre.
CORE = 7.0
_CORE_STEP = math.asinh(CORE / 2)
_FIRST_WIDENING = 0.8
_MOST_SPLITS = 400
_MOST_LENIENCE = 5.0
_ROUNDING = 4e-15
# Lines share the error allowed, so each takes this part of it.
_LOG_SHARE = math.log(0.05)
# A tail that still rises is followed unless it is this far below what matters.
_NEGLIGIBLE = 60.0
# The relative accuracy of an interpolated line in its tails.
_TAIL_ACCURACY = math.log(2e-6)


class Sums(NamedTuple):
    """The logs of integrals and of their errors, a row for each line and a column for each part."""

    mass: Floats
    error: Floats


class ErrorBudget(NamedTuple):
    """How much each line matters: its log weight in its group's total, and the largest term known of each total."""

    group: Indices
    weight: Floats
    largest: Floats


class LineLayout(Struct, frozen=True):
    """A line runs through centre + 2 · scale · sinh(t). Panels end at its `breaks`, which NaN pads.

    At an open end of `bounds`, the integral goes on past the last float. `resolution` is the rounding in positions.
    With `has_all_boundaries`, an integrand that is 0 past the last break stays 0.
    """

    centre: Floats
    scale: Floats
    breaks: Floats
    bounds: tuple[float, float]
    resolution: Callable[[Floats], Floats]
    open_ends: tuple[bool, bool] = (True, True)
    has_all_boundaries: bool = False

    def position(self, line: Indices, t: Floats) -> Floats:
        return self.centre[line, None] + 2 * self.scale[line, None] * np.sinh(t)

    def parameter(self, positions: Floats) -> Floats:
        return np.arcsinh((positions - self.centre[:, None]) / (2 * self.scale[:, None]))


class Panels(NamedTuple):
    """`log_values` are log integrands in t, by panel, part and node. The integrand's own error is `inherited`."""

    line: Indices
    start: Floats
    end: Floats
    log_values: Floats
    mass: Floats
    error: Floats
    inherited: Floats

    def where(self, chosen: NDArray[np.bool_] | Indices) -> Panels:
        return Panels(self.line[chosen], *(field[chosen] for field in self[1:]))

    def joined(self, *others: Panels) -> Panels:
        return Panels(*(np.concatenate(fields) for fields in zip(self, *others, strict=True)))


# Given lines and a row of positions on each, gives log values and their log errors (None if exact) by point and part.
Integrand = Callable[[Indices, Floats, ErrorBudget], tuple[Floats, Floats | None]]


class AdaptiveIntegral:
    """With `depth`, the panels are kept, and interpolate the integrand down to that log share of its mass."""

    def __init__(
        self,
        integrand: Integrand,
        layout: LineLayout,
        budget: ErrorBudget,
        tolerance: float,
        *,
        depth: float | None = None,
    ) -> None:
        self._integrand, self.layout, self._budget = integrand, layout, budget
        self._log_tolerance, self._depth = math.log(tolerance), depth
        self._largest = budget.largest
        self._limits = layout.parameter(np.array([layout.bounds]))
        self._breaks = layout.parameter(layout.breaks)
        shape = (len(layout.centre), budget.largest.shape[1])
        self.sums = Sums(np.full(shape, -np.inf), np.full(shape, -np.inf))
        self.kept: list[Panels] = []
        self._run()

    def _run(self) -> None:
        core = np.broadcast_to([-_CORE_STEP, 0, _CORE_STEP], (len(self._limits), 3))
        knots = np.concatenate([core, self._breaks], axis=1)
        knots = np.sort(np.clip(knots, self._limits[:, :1], self._limits[:, 1:]), axis=1)
        self._ends = np.stack([knots[:, 0], np.nanmax(knots, axis=1)], axis=1)
        self._splits = np.zeros(len(knots), dtype=np.intp)
        line, place = np.nonzero(knots[:, 1:] > knots[:, :-1])
        panels = self._measured(line, knots[line, place], knots[line, place + 1])
        while True:
            total = self._totals(panels.line, panels.mass)
            allowed = self._allowed(total)
            split = self._to_split(panels, total, allowed)
            parents = panels.where(split)
            middle = (parents.start + parents.end) / 2
            pieces = [(parents.line, parents.start, middle), (parents.line, middle, parents.end)]
            left_out = allowed if self._depth is None else np.minimum(allowed, total + self._depth)
            pieces += [self._widened(panels, side, total, left_out) for side in (0, 1)]
            line, start, end = (np.concatenate(each) for each in zip(*pieces, strict=True))
            busy = np.zeros(len(knots), dtype=bool)
            busy[line] = True
            if not (going := busy[panels.line]).all():
                self._finish(panels.where(~going))
            if not len(line):
                return
            panels = panels.where(going & ~split).joined(self._measured(line, start, end))

    def _measured(self, line: Indices, start: Floats, end: Floats) -> Panels:
        half = (end - start)[:, None] / 2
        t = start[:, None] + half * (rule.NODES + 1)
        log_jacobian = np.log(2 * self.layout.scale[line, None] * np.cosh(t))
        log_half = np.log(half)
        weight = log_jacobian + (log_half + self._budget.weight[line, None]) + np.log(rule.WEIGHTS)
        budget = ErrorBudget(np.repeat(self._budget.group[line], rule.POINTS), weight.ravel(), self._largest)
        log_values, errors = self._integrand(line, self.layout.position(line, t), budget)
        log_values = _by_panel(log_values) + log_jacobian[:, None]
        top = np.maximum(log_values.max(axis=2), -1e300)
        mass, error = rule.integral_and_error(np.exp(log_values - top[..., None]))
        inherited = np.full(mass.shape, -np.inf)
        if errors is not None:
            inherited = np.logaddexp.reduce(_by_panel(errors) + (log_jacobian + np.log(rule.WEIGHTS))[:, None], axis=2)
        top += log_half
        return Panels(line, start, end, log_values, top + np.log(mass), top + np.log(error), inherited + log_half)

    def _totals(self, line: Indices, terms: Floats) -> Floats:
        totals = np.full(self.sums.mass.shape, -np.inf)
        for part in range(terms.shape[1]):
            np.logaddexp.at(totals[:, part], line, terms[:, part])
        return totals

    def _allowed(self, total: Floats) -> Floats:
        group, weight, known = self._budget
        terms = np.maximum(total, self.sums.mass) + weight[:, None]
        self._largest = known.copy()
        for part in range(terms.shape[1]):
            np.maximum.at(self._largest[:, part], group, terms[:, part])
        wanted = np.maximum(total, self._largest[group] - weight[:, None] + _LOG_SHARE) + self._log_tolerance
        return np.asarray(np.fmax(wanted, total + np.log(_ROUNDING * np.abs(total))))

    def _to_split(self, panels: Panels, total: Floats, allowed: Floats) -> NDArray[np.bool_]:
        # A line that is slow to settle gets a looser tolerance. Its error is still counted in full.
        error, limit = panels.error, (allowed + np.minimum(self._splits // 8, _MOST_LENIENCE)[:, None])[panels.line]
        noise = np.log(
            self.layout.resolution(self.layout.position(panels.line, np.stack([panels.start, panels.end], 1)))
        )
        noise = noise.max(axis=1) - 3
        split = ((error > limit) & (error > panels.mass + noise[:, None])).any(axis=1)
        # A line may seem not to matter only because its mode lies between two points.
        unresolved = ~split & (error[:, 0] >= total[panels.line, 0] - 3)
        if unresolved.any():
            split[unresolved] = (
                error[unresolved, 0] + _hidden_rise(panels.log_values[unresolved, 0]) > limit[unresolved, 0]
            )
        if self._depth is not None:
            share = panels.mass[:, 0] - total[panels.line, 0]
            misfit = np.log(rule.interpolation_error(panels.log_values[:, 0]) / 10)
            wanted = np.clip(self._log_tolerance - share, None, _TAIL_ACCURACY)
            close = misfit < np.maximum(np.maximum(wanted, self._log_tolerance), self._depth - share)
            split |= (
                ~close
                & ~(misfit < np.maximum(noise, panels.inherited[:, 0] - panels.mass[:, 0]))
                & (share > self._depth)
            )
        layout, line = self.layout, panels.line
        finest = 1e-13 * (1 + np.abs(panels.start) + np.abs(layout.centre[line]) / layout.scale[line] / 100)
        split &= (panels.end - panels.start > finest) & (self._splits[line] < _MOST_SPLITS)
        np.add.at(self._splits, line[split], 1)
        return np.asarray(split)

    def _widened(self, panels: Panels, side: int, total: Floats, allowed: Floats) -> tuple[Indices, Floats, Floats]:
        """One more panel at this end of each line whose tail may still hold mass."""
        edge = panels.end if side else panels.start
        outer = np.flatnonzero((edge == self._ends[panels.line, side]) & (edge != self._limits[panels.line, side]))
        line, edge = panels.line[outer], edge[outer]
        last, before = (panels.log_values[outer, :, node] for node in ((-1, -2) if side else (0, 1)))
        step = (panels.end - panels.start)[outer, None] * (rule.NODES[1] - rule.NODES[0]) / 2
        fall = (before - last) / step
        beyond = last - np.log(np.clip(fall, 1e-2, 10))
        # However low it starts: far in a funnel, a line rises from a log density of -1e20 to its mode.
        rounding = _ROUNDING * np.abs(last)
        highest = (last > total[line] - 10 - rounding) & ((rounding < 1e-3) | (last - before > 10 * rounding))
        rising = (fall <= 0) & (highest | (last > allowed[line] - _NEGLIGIBLE))
        # An integrand that is 0 at the edge shows no rate of fall, and an event may hold again further out.
        is_blind = np.isneginf(last[:, 0])
        if self.layout.has_all_boundaries:
            is_at_break = ((2 * side - 1) * (self._breaks[line] - edge[:, None]) >= 0).any(axis=1)
            is_blind &= is_at_break | np.isneginf(total[line, 0])
        wider = ((beyond > allowed[line] - 3) | rising).any(axis=1) | is_blind
        line, edge = line[wider], edge[wider]
        stride = np.where(is_blind[wider], 4 * np.abs(edge), np.abs(edge) - _CORE_STEP) + _FIRST_WIDENING
        further = edge + (2 * side - 1) * np.maximum(stride, _FIRST_WIDENING)
        self._ends[line, side] = further = np.clip(further, self._limits[line, 0], self._limits[line, 1])
        return (line, edge, further) if side else (line, further, edge)

    def _finish(self, panels: Panels) -> None:
        line, mass, error = panels.line, panels.mass, np.logaddexp(panels.error, panels.inherited)
        for side in (0, 1):
            outer = (panels.end if side else panels.start) == self._limits[panels.line, side]
            if self.layout.open_ends[side] and outer.any():
                tail = beyond_bounds(self.layout, panels.where(outer), side)
                line = np.concatenate([line, panels.line[outer]])
                mass, error = np.concatenate([mass, tail.mass]), np.concatenate([error, tail.error])
        np.maximum(self.sums.mass, self._totals(line, mass), out=self.sums.mass)
        np.maximum(self.sums.error, self._totals(line, error), out=self.sums.error)
        if self._depth is not None:
            self.kept.append(panels)


class TailMass(NamedTuple):
    mass: Floats
    error: Floats
    rate: Floats


def beyond_bounds(layout: LineLayout, panels: Panels, side: int) -> TailMass:
    """The mass past the last float. A density that goes as a power at an end falls at a steady rate on the line."""
    nodes = [-1, -4, -6] if side else [0, 3, 5]
    t = panels.start[:, None] + (panels.end - panels.start)[:, None] / 2 * (rule.NODES[nodes] + 1)
    log_values = panels.log_values[..., nodes] - np.log(2 * layout.scale[panels.line, None] * np.cosh(t))[:, None]
    positions = layout.position(panels.line, t)
    rates = np.diff(log_values) / np.abs(np.diff(positions))[:, None]
    rate, gap = rates[..., 0], np.abs(layout.bounds[side] - positions[:, :1])
    falls = np.isfinite(rates).all(axis=2) & (rate > 0)
    mass = np.where(falls, log_values[..., 0] - rate * gap - np.log(rate), -np.inf)
    uncertainty = mass + np.log(np.abs(rates[..., 1] / rate - 1))
    return TailMass(
        mass, np.where(falls, uncertainty, log_values[..., 0] + math.log(1 + abs(layout.bounds[side]))), rate
    )


def _by_panel(values: Floats) -> Floats:
    return values.reshape(-1, rule.POINTS, values.shape[1]).transpose(0, 2, 1)


def _hidden_rise(log_values: Floats) -> Floats:
    """How far a smooth mode could rise above the highest point of each panel."""
    rows, best = np.arange(len(log_values)), log_values.argmax(axis=1)
    padded = np.pad(log_values, ((0, 0), (2, 2)), constant_values=np.nan)
    drop = log_values[rows, best] - np.fmax(padded[rows, best], padded[rows, best + 4])
    return np.asarray(drop / 2 - 10 * _ROUNDING * np.abs(log_values[rows, best]))
