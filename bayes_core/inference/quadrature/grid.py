"""Integrates over several unknowns, one inside another, on lines that follow the modes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.density import LogDensity, Values, zero_if_undefined
from bayes_core.inference.joint_density.modes import LocalMode
from bayes_core.inference.joint_density.zeros import scanned_zeros
from bayes_core.inference.quadrature import rule
from bayes_core.inference.quadrature.adaptive import CORE, AdaptiveIntegral, ErrorBudget, Indices, LineLayout, Sums
from bayes_core.model.expressions import names_in

_LINES_AT_ONCE = 2_000
_POINTS_AT_ONCE = 16_384
MOST_KINKS = 200
# In scales from the centre of a line.
_SCAN = 2 * np.sinh(np.linspace(-6, 6, 97))
_LADDER = 10.0 ** np.arange(3, -14, -1)
# What the bookkeeping of one point costs, in rows of data.
_OVERHEAD = 12


class Weights(Struct, frozen=True):
    """The logs of `count` weights, a column for each, from the values of `names`. One grid serves them all."""

    count: int
    logs: Callable[[Values], Floats]
    names: tuple[str, ...]


@dataclass(slots=True)
class WorkLimit:
    """The work that is left, which the grids of one answer share."""

    left: int = limits.QUADRATURE_WORK


class WorkLimitError(LimitError):
    """A grid has spent its WorkLimit."""


class _Outer(NamedTuple):
    """For each line: the outer unknowns' values, their z-scores by mode, and the log of the terms that they settle."""

    values: Values
    scores: Floats
    known: Floats

    def where(self, lines: Indices | slice) -> _Outer:
        return _Outer({name: each[lines] for name, each in self.values.items()}, self.scores[lines], self.known[lines])


def usual_order(density: LogDensity) -> tuple[str, ...]:
    """Scales go outside locations, so that each inner line can take its own width in a funnel."""
    return tuple(
        transform.name for transform in sorted(density.transforms, key=lambda transform: transform.scale == "plain")
    )


class NestedGrid:
    """`order` names the unknowns from the outermost in. `points` counts those that have been used."""

    def __init__(
        self,
        density: LogDensity,
        modes: Sequence[LocalMode],
        order: Sequence[str],
        tolerance: float,
        parts: Weights | None = None,
        work_limit: WorkLimit | None = None,
    ) -> None:
        places = [density.names.index(name) for name in order]
        self.transforms = [density.transforms[place] for place in places]
        self.points = 0
        self._work_limit = work_limit or WorkLimit()
        self._density, self._tolerance, self._parts = density, tolerance, parts
        self._centres = np.array([mode.centre[places] for mode in modes])
        frames = np.linalg.qr(np.array([mode.frame[places].T for mode in modes])).R.mT
        self._frames = frames * np.sign(np.diagonal(frames, axis1=1, axis2=2))[:, None]
        self._log_masses = np.array([mode.log_mass for mode in modes])
        self._start = _Outer({}, np.zeros((1, len(modes), 0)), np.zeros(1))

        def level(names: Sequence[str]) -> int:
            return max((order.index(name) for name in names if name in order), default=0)

        levels = range(len(order))
        # Inside the last unknown that the weights depend on, one integral serves them all.
        self._weighed = level(parts.names) if parts and parts.count > 3 else len(order) - 1
        self._widths = [parts.count if parts and each <= self._weighed else 1 for each in levels]
        self._terms = [[term for term in density.terms if level(term.names) == each] for each in levels]
        self._breakpoints = [
            [edge for edge in density.breakpoints if level(names_in(edge.gap)) == each] for each in levels
        ]
        self._bounds_inner_lines = [
            any(order[each] in names_in(edge.gap) for inner in self._breakpoints[each + 1 :] for edge in inner)
            for each in levels
        ]

    def total(self, floors: Floats | None = None) -> Sums:
        """A part that is below its floor is accurate only relative to that."""
        budget = separate_budgets(1, self._widths[0])
        return self._sums(0, self._start, budget if floors is None else budget._replace(largest=floors[None]))

    def first_line(self) -> LineLayout:
        return self._layout(0, self._start)[0]

    def across(self, positions: Floats, floors: Floats) -> Sums:
        """The integral over all but the first unknown at each of its positions, accurate down to that one's floor."""
        line, expected = np.zeros(len(positions), dtype=np.intp), self._expected(0, self._start)
        budget = separate_budgets(len(line), 1)._replace(largest=floors[:, None])
        log_values, errors = self._log_values(0, self._start, expected, line, positions, budget)
        return Sums(log_values, np.full(log_values.shape, -np.inf) if errors is None else errors)

    def _sums(self, level: int, outer: _Outer, budget: ErrorBudget) -> Sums:
        step = _LINES_AT_ONCE // self._widths[level] // (1 if level == len(self.transforms) - 1 else 4) + 1
        if len(outer.known) > step:
            pieces = (slice(start, start + step) for start in range(0, len(outer.known), step))
            sums = [
                self._sums(
                    level, outer.where(each), ErrorBudget(budget.group[each], budget.weight[each], budget.largest)
                )
                for each in pieces
            ]
            return Sums(*(np.concatenate(each) for each in zip(*sums, strict=True)))
        layout, expected = self._layout(level, outer)

        def integrand(line: Indices, positions: Floats, budget: ErrorBudget) -> tuple[Floats, Floats | None]:
            return self._log_values(level, outer, expected, np.repeat(line, rule.POINTS), positions.ravel(), budget)

        return AdaptiveIntegral(integrand, layout, budget, self._tolerance).sums

    def _log_values(
        self, level: int, outer: _Outer, expected: Floats, line: Indices, positions: Floats, budget: ErrorBudget
    ) -> tuple[Floats, Floats | None]:
        if level == len(self.transforms) - 1:
            return self._innermost(outer, line, positions), None
        inner = self._descended(level, outer, expected, line, positions)
        log_values, errors = np.full((2, len(line), self._widths[level + 1]), -np.inf)
        if len(alive := np.flatnonzero(inner.known > -np.inf)):
            is_weighed = level == self._weighed
            budget = (
                separate_budgets(len(alive), 1)
                if is_weighed
                else ErrorBudget(budget.group[alive], budget.weight[alive], budget.largest)
            )
            log_values[alive], errors[alive] = self._sums(level + 1, inner.where(alive), budget)
        if self._parts and level == self._weighed:
            weights = self._parts.logs(inner.values)
            self._spend(3 * weights.size)
            return zero_if_undefined(log_values + weights), zero_if_undefined(errors + weights)
        return log_values, errors

    def _descended(self, level: int, outer: _Outer, expected: Floats, line: Indices, positions: Floats) -> _Outer:
        values, known = self._placed(level, outer, line, positions)
        score = (positions[:, None] - expected[line]) / self._frames[:, level, level]
        return _Outer(values, np.concatenate([outer.scores[line], score[..., None]], axis=2), known)

    def _innermost(self, outer: _Outer, line: Indices, positions: Floats) -> Floats:
        self.points += len(line)
        log_values = np.empty((len(line), self._widths[-1]))
        for start in range(0, len(line), _POINTS_AT_ONCE):
            piece = slice(start, start + _POINTS_AT_ONCE)
            values, known = self._placed(len(self.transforms) - 1, outer, line[piece], positions[piece])
            weights = self._parts.logs(values) if self._parts and self._weighed == len(self.transforms) - 1 else None
            log_values[piece] = known[:, None] if weights is None else zero_if_undefined(known[:, None] + weights)
        return log_values

    def _placed(self, level: int, outer: _Outer, line: Indices, positions: Floats) -> tuple[Values, Floats]:
        transform, terms = self.transforms[level], self._terms[level]
        self._spend(len(line) * (_OVERHEAD + 3 * self._widths[level] + sum(term.cost for term in terms)))
        values = {name: each[line] for name, each in outer.values.items()}
        values[transform.name] = transform.value(positions)
        known = outer.known[line] + transform.log_jacobian(values[transform.name])
        for term in terms:
            known += term.log_density(values)
        return values, zero_if_undefined(known)

    def _spend(self, work: int) -> None:
        self._work_limit.left -= work
        if self._work_limit.left < 0:
            raise WorkLimitError("quadrature.work_limit", names=self._density.names)

    def _expected(self, level: int, outer: _Outer) -> Floats:
        """Where each mode's normal curve puts the centre of each line."""
        # A log scale is linear in an unbounded unknown only near the mode.
        bounded = self.transforms[level].scale != "plain"
        most = np.array(
            [12 if bounded and transform.scale == "plain" else np.inf for transform in self.transforms[:level]]
        )
        shift = (np.clip(outer.scores, -most, most) * self._frames[:, level, :level]).sum(axis=2)
        return np.asarray(np.clip(self._centres[:, level] + shift, *self.transforms[level].bounds))

    def _layout(self, level: int, outer: _Outer) -> tuple[LineLayout, Floats]:
        transform, expected, scales = (
            self.transforms[level],
            self._expected(level, outer),
            self._frames[:, level, level],
        )
        weights = self._log_masses - np.log1p((outer.scores**2).sum(axis=2)) * 10
        main, rows = weights.argmax(axis=1), np.arange(len(expected))
        centre, scale = expected[rows, main], scales[main]
        marks = transform.position(self._density.landmarks.get(transform.name, np.empty(0)))
        breaks = [np.broadcast_to(marks, (len(rows), len(marks)))]
        if len(scales) > 1:
            apart_from_main = (np.abs(expected - centre[:, None]) > 2 * scales) | (4 * scales < scale[:, None])
            breaks += [np.where(apart_from_main, expected + side * CORE * scales, np.nan) for side in (-1, 0, 1)]
        elif level > 0 and (level == len(self.transforms) - 1 or transform.scale == "plain"):
            centre, scale, _ = self._recentred(level, outer, expected)
        if 0 < level == len(self.transforms) - 1:
            centre, scale = self._searched(outer, centre, scale, lost=centre == expected[rows, main])
        scale = np.maximum(scale, 1e-15 * np.abs(centre) + 1e-150)
        crossings, is_solved = self._crossings(level, outer, centre, scale)
        return LineLayout(
            centre,
            scale,
            np.concatenate(breaks + crossings, axis=1),
            transform.bounds,
            transform.resolution,
            has_all_boundaries=is_solved and not self._bounds_inner_lines[level],
        ), expected

    def _recentred(self, level: int, outer: _Outer, expected: Floats) -> tuple[Floats, Floats, Floats]:
        """Moves each line to the parabola through three of its points, where a second parabola bears that out.

        Gives the line's centre and scale, and a rough log of its integral.
        """
        centre, scale = expected[:, 0], np.full(len(expected), self._frames[0, level, level])
        line, bounds = np.repeat(np.arange(len(centre)), 3), self.transforms[level].bounds

        def parabola(centre: Floats, scale: Floats) -> tuple[Floats, Floats, Floats]:
            positions = np.clip(centre[:, None] + scale[:, None] * [-1, 0, 1], *bounds).ravel()
            if level == len(self.transforms) - 1:
                log_values = self._placed(level, outer, line, positions)[1]
            else:
                inner = self._descended(level, outer, expected, line, positions)
                log_values = self._recentred(level + 1, inner, self._expected(level + 1, inner))[2]
            left, middle, right = log_values.reshape(-1, 3).T
            bend = 2 * middle - left - right
            return np.clip(centre + scale * (right - left) / (2 * bend), *bounds), scale / np.sqrt(bend), middle

        moved, width, before = parabola(centre, scale)
        better, check, after = parabola(moved, width)
        sound = (
            (after > before - 0.5) & (np.abs(np.log(check / width)) < math.log(2)) & (np.abs(better - moved) < check)
        )
        centre, scale = np.where(sound, better, centre), np.where(sound, check, scale)
        return centre, scale, np.where(sound, after, before) + np.log(scale)

    def _searched(self, outer: _Outer, centre: Floats, scale: Floats, lost: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Far from the modes their shape is no guide. There a line takes the best of a few centres, at any scale."""
        level = len(self.transforms) - 1
        if not len(far := np.flatnonzero(lost & (np.abs(outer.scores).max(axis=2).min(axis=1) > 3 * CORE))):
            return centre, scale
        there, count = outer.where(far), len(far)
        usual = np.broadcast_to(self._centres[0, level], (count, 1))
        breakpoints, _ = self._crossings(level, there, usual[:, 0], np.full(count, np.inf))
        anchors = np.concatenate([centre[far, None], usual, *(each[:, :1] for each in breakpoints)], axis=1)
        offsets = scale[far, None] * np.concatenate([_LADDER, -_LADDER])
        positions = np.clip(np.nan_to_num(anchors[..., None] + offsets[:, None]), *self.transforms[level].bounds)
        log_values = self._placed(level, there, np.repeat(np.arange(count), positions[0].size), positions.ravel())[1]
        log_values = np.where(np.isnan(anchors)[..., None], -np.inf, log_values.reshape(positions.shape))
        masses = log_values + np.log(np.abs(offsets))[:, None]
        # The anchor nearest to the best point: from afar, a wide step may land by chance on a narrow mode.
        best = positions.reshape(count, -1)[np.arange(count), masses.reshape(count, -1).argmax(axis=1)]
        anchor = anchors[np.arange(count), np.nanargmin(np.abs(anchors - best[:, None]), axis=1)]
        found = np.isfinite(masses).any(axis=(1, 2)) & (best != anchor)
        centre, scale = centre.copy(), scale.copy()
        centre[far[found]], scale[far[found]] = anchor[found], np.abs(best - anchor)[found]
        return centre, scale

    def _crossings(self, level: int, outer: _Outer, centre: Floats, scale: Floats) -> tuple[list[Floats], bool]:
        """Where the breakpoints cross each line, and whether all are boundaries that were solved for exactly."""
        transform, found, solved = self.transforms[level], [], []
        for edge in self._breakpoints[level]:
            if transform.name not in names_in(edge.gap):
                continue
            scope = {**edge.columns, **outer.values}
            roots = algebra.roots(edge.gap, transform.name, np.zeros(len(centre)), scope)
            solved.append(edge.is_boundary and roots is not None)
            if roots is None and np.isfinite(scale).all() and not any(map(np.ndim, edge.columns.values())):
                knots = transform.value(np.clip(centre[:, None] + scale[:, None] * _SCAN, *transform.bounds))
                roots = list(scanned_zeros(edge.gap, transform.name, np.sort(knots, axis=1), scope).T)
            for root in roots or ():
                positions = np.atleast_2d(transform.position(root)).T
                positions = np.where(np.isfinite(positions), positions, np.nan)
                if positions.shape[1] > 2 and edge.is_boundary:
                    positions = np.stack([np.fmin.reduce(positions, axis=1), np.fmax.reduce(positions, axis=1)], axis=1)
                elif not edge.is_boundary:
                    distances = np.abs(positions - centre[:, None]) / scale[:, None]
                    positions = np.where(distances < 3 * CORE, positions, np.nan)
                    positions = np.take_along_axis(positions, np.argsort(distances, axis=1)[:, :MOST_KINKS], axis=1)
                found.append(positions)
        return found, bool(solved) and all(solved)


def separate_budgets(lines: int, parts: int) -> ErrorBudget:
    """An error budget in which each line must be accurate by itself."""
    return ErrorBudget(np.arange(lines), np.zeros(lines), np.full((lines, parts), -np.inf))
