"""Where a plot's marks fall, in a unit square with y upward. Nothing here knows of SVG."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Literal

import numpy as np
from msgspec import Struct

from mkdocs_bayes.document import Inline, say
from mkdocs_bayes.figures import Band, Columns, Contours, Curve, Floats, Plot, Polyline, Rule, Scatter, Trend
from mkdocs_bayes.render.ticks import ROOM, Tick, spread, ticks, ticks_under

SERIES = 8
_HEADROOM = 1.08
_AXIS_POINTS = 65
_FOCUS_POINTS = 97
_TAIL_STEPS = (0.02, 0.05, 0.1, 0.2, 0.4, 1, 4)
_MOST_COLUMNS = 110
_MOST_LABELLED = 40
_BINS = 240
_BARELY_VISIBLE = 0.03

Points = tuple[Floats, Floats]


class Trace(Struct, frozen=True):
    """`style` is a role, or "series-3". A line is open; every other kind is made of closed outlines."""

    kind: Literal["line", "wash", "shade", "columns", "faint-columns", "contour", "rule", "band", "dots"]
    style: str
    outlines: Sequence[Points]
    label: Inline | None = None


class PlotLayout(Struct, frozen=True):
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    traces: Sequence[Trace]


class _Scale(Struct, frozen=True):
    low: float
    high: float

    def __call__(self, values: Floats) -> Floats:
        return (values - self.low) / (self.high - self.low)


def lay_out_plot(plot: Plot) -> PlotLayout:
    columns = [mark for mark in plot.marks if isinstance(mark, Columns) and len(mark.positions)]
    x, pitch = _x_scale(plot, columns)
    heights = [mark for mark in plot.marks if isinstance(mark, Curve | Columns)]
    samples = [_points(mark, x) for mark in heights]
    peaks = [_peak(mark, x, *points) for mark, points in zip(heights, samples, strict=True)]
    y = _Scale(*spread(plot.y.low, plot.y.high)) if plot.y else _Scale(0, _top(heights, peaks))

    traces: list[Trace] = []
    series, slots = count(), count()
    for mark, (xs, ys), peak in zip(heights, samples, peaks, strict=True):
        style = f"series-{next(series) % SERIES}" if mark.role == "series" else mark.role
        times = _magnification(peak / y.high) if mark.role == "prior" and not plot.y else 1
        label = say("reader.magnified", label=mark.label, times=times) if times > 1 else mark.label
        points = (xs, y(ys * times).clip(-0.1, 1.5))
        if isinstance(mark, Curve):
            traces += _curve(mark, style, label, points, x)
        elif len(xs):
            traces += _columns(mark, style, label, points, x, pitch, (next(slots), len(columns)))
    polylines = [mark for mark in plot.marks if isinstance(mark, Polyline)]
    for polyline in polylines:
        style = f"series-{next(series) % SERIES}" if polyline.role == "series" else polyline.role
        kept = _extremes(polyline.heights)
        traces.append(Trace("line", style, [(x(polyline.positions[kept]), y(polyline.heights[kept]))], polyline.label))
    traces += (_paired(mark, x, y) for mark in plot.marks if isinstance(mark, Band | Trend | Scatter))
    for contours in (mark for mark in plot.marks if isinstance(mark, Contours)):
        traces += _contours(contours, x, y)
    for number, rule in enumerate(mark for mark in plot.marks if isinstance(mark, Rule)):
        if x.low <= rule.position <= x.high:
            line = (x(np.full(2, rule.position)), np.array([0.0, 1.0]))
            traces.append(Trace("rule", f"rule-{number % 3}", [line], rule.label))

    x_ticks = ticks(x.low, x.high, 11, room=ROOM, whole=True) if polylines else _x_ticks(columns, x)
    return PlotLayout(x_ticks, ticks(y.low, y.high, 6), traces)


def _paired(mark: Band | Trend | Scatter, x: _Scale, y: _Scale) -> Trace:
    if isinstance(mark, Band):
        outline = x(np.concatenate([mark.x, mark.x[::-1]])), y(np.concatenate([mark.low, mark.high[::-1]]))
        return Trace("band" if mark.is_faint else "shade", "posterior", [outline], mark.label)
    if isinstance(mark, Trend):
        return Trace("line", "data" if mark.is_observed else "posterior", [(x(mark.x), y(mark.y))], mark.label)
    # A dot is a line of no length with round ends, which stays round however the plot is stretched.
    dots = [(np.full(2, across), np.full(2, up)) for across, up in zip(x(mark.x), y(mark.y), strict=True)]
    return Trace("dots", "data", dots, mark.label)


def _extremes(heights: Floats) -> list[int]:
    """Of points too many to tell apart, the lowest and the highest in each narrow bin."""
    bins = np.array_split(np.arange(len(heights)), min(len(heights), _BINS // 2))
    found = (each[pick(heights[each])] for each in bins for pick in (np.argmin, np.argmax))
    return sorted({0, len(heights) - 1, *found})


def _x_ticks(columns: Sequence[Columns], x: _Scale) -> Sequence[Tick]:
    whole = bool(columns) and all(np.array_equal(mark.positions, np.round(mark.positions)) for mark in columns)
    usual = ticks(x.low, x.high, 11 if whole else 7, room=ROOM, whole=whole)
    positions = sorted({float(at) for mark in columns for at in _visible(mark, x)[0].tolist()})
    return ticks_under(positions, x.low, x.high, usual) if 0 < len(positions) <= _MOST_LABELLED else usual


def fitted_height(plot: Plot) -> float:
    """The top of the y axis that a plot gets when it names none."""
    x, _ = _x_scale(plot, [mark for mark in plot.marks if isinstance(mark, Columns) and len(mark.positions)])
    heights = [mark for mark in plot.marks if isinstance(mark, Curve | Columns)]
    return _top(heights, [_peak(mark, x, *_points(mark, x)) for mark in heights])


def _top(marks: Sequence[Curve | Columns], peaks: Sequence[float]) -> float:
    """The line of a prior that would dwarf the rest runs off the top."""
    kept = (
        peak
        for mark, peak in zip(marks, peaks, strict=True)
        if mark.role != "prior" or (isinstance(mark, Columns) and len(mark.positions) <= _MOST_COLUMNS)
    )
    top, rest = max(peaks, default=0), max(kept, default=0)
    return _HEADROOM * (rest if 0 < rest < top / 3 else top) or 1


def _points(mark: Curve | Columns, x: _Scale) -> Points:
    return _sampled(mark, x) if isinstance(mark, Curve) else _visible(mark, x)


def _x_scale(plot: Plot, columns: Sequence[Columns]) -> tuple[_Scale, float]:
    """The axis, with room for the outermost columns, and the distance from one column to the next."""
    low, high = spread(plot.x.low, plot.x.high)
    if not columns:
        return _Scale(low, high), 0
    positions = np.unique(np.concatenate([mark.positions for mark in columns]))
    shown = positions[(positions >= low) & (positions <= high)]
    if not len(shown):
        return _Scale(low, high), 0
    pitch = float(np.diff(positions).min()) if len(positions) > 1 else max(1, (high - low) / 4)
    return _Scale(min(low, float(shown[0]) - pitch / 2), max(high, float(shown[-1]) + pitch / 2)), pitch


def _magnification(share: float) -> int:
    """A prior that would lie on the axis is raised by a power of ten, which the legend states."""
    return 10 ** math.ceil(math.log10(_BARELY_VISIBLE / share)) if 1e-9 < share < _BARELY_VISIBLE else 1


def _focus(curve: Curve, x: _Scale) -> tuple[float, float]:
    low, high = max(curve.focus[0], x.low), min(curve.focus[1], x.high)
    return (low, high) if low < high else (x.low, x.high)


def _sampled(curve: Curve, x: _Scale) -> Points:
    """Even steps, closer in the focus, and closer again where the height jumps."""

    def heights(at: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = np.asarray(curve.height(at), dtype=float)
        return np.where(np.isnan(values), 0.0, values)

    low, high = _focus(curve, x)
    wide = np.linspace(x.low, x.high, _AXIS_POINTS)
    # Densities have their poles at 0 and 1.
    landmarks = [at for at in (0, 1, *(end for part in curve.shaded for end in part)) if x.low < at < x.high]
    beyond = [(high - low) * step for step in _TAIL_STEPS]
    tails = [at for gap in beyond for at in (low - gap, high + gap) if x.low < at < x.high]
    xs = np.concatenate([wide[(wide < low) | (wide > high)], np.linspace(low, high, _FOCUS_POINTS), tails + landmarks])
    xs.sort()
    xs = xs[np.concatenate([[True], xs[1:] != xs[:-1]])]
    ys = heights(xs)
    for _ in range(2):
        peak = _peak(curve, x, xs, ys)
        capped = np.minimum(ys, 1.5 * peak)
        steep = np.abs(capped[1:] - capped[:-1]) > 0.1 * peak
        if not steep.any():
            break
        # A steep flank may hide the summit in the step beside it.
        jumps = np.flatnonzero(np.convolve(steep, [1, 1, 1])[1:-1])
        extra = np.linspace(xs[jumps], xs[jumps + 1], 7)[1:-1].ravel()
        xs, order = np.unique(np.concatenate([xs, extra]), return_index=True)
        ys = np.concatenate([ys, heights(extra)])[order]
    return xs, ys


def _peak(mark: Curve | Columns, x: _Scale, xs: Floats, ys: Floats) -> float:
    """The height that the plot must hold. A curve runs off the top close to where it is infinite."""
    poles = np.isinf(ys)
    if isinstance(mark, Curve) and poles.any():
        low, high = _focus(mark, x)
        ys = ys[np.abs(xs[:, None] - xs[poles]).min(axis=1) > (high - low) / 100]
    return float(ys.max(initial=0))


def _visible(columns: Columns, x: _Scale) -> Points:
    order = np.argsort(columns.positions)
    order = order[(columns.positions[order] >= x.low) & (columns.positions[order] <= x.high)]
    return columns.positions[order], columns.heights[order]


def _under(xs: Floats, ys: Floats) -> Points:
    return np.concatenate([xs[:1], xs, xs[-1:]]), np.concatenate([[0.0], ys, [0.0]])


def _curve(mark: Curve | Columns, style: str, label: Inline, points: Points, x: _Scale) -> Iterator[Trace]:
    xs, ys = points
    if mark.role == "posterior" and not mark.shaded:
        yield Trace("wash", style, [_under(x(xs), ys)])
    yield Trace("line", style, [(x(xs), ys)], label)
    if mark.shaded:
        parts = [(xs >= low) & (xs <= high) for low, high in mark.shaded]
        yield Trace("shade", style, [_under(x(xs[p]), ys[p]) for p in parts if p.any()], mark.shaded_label)


def _columns(
    mark: Columns, style: str, label: Inline, points: Points, x: _Scale, pitch: float, place: tuple[int, int]
) -> Iterator[Trace]:
    """`place` is this mark's turn among those that stand side by side, and their number."""
    xs, ys = points
    slot, slots = place
    if len(xs) * slots > _MOST_COLUMNS and len(xs) > _MOST_COLUMNS / 4:
        yield from _curve(mark, style, label, _skyline(mark, xs, ys, x), x)
        return
    width = min(max(0.8 * pitch / (x.high - x.low), 0.006 * slots), 0.09 * slots) / slots
    lefts = x(xs) + (slot - slots / 2) * width

    def outlines(chosen: Sequence[int]) -> list[Points]:
        return [_under(np.array([lefts[i], lefts[i] + width]), np.full(2, ys[i])) for i in chosen if ys[i] > 0]

    shaded = [any(low <= at <= high for low, high in mark.shaded) for at in xs.tolist()]
    rest = outlines([index for index, within in enumerate(shaded) if not within])
    yield Trace("faint-columns" if mark.shaded else "columns", style, rest, label)
    if mark.shaded:
        yield Trace("columns", style, outlines(np.flatnonzero(shaded).tolist()), mark.shaded_label)


def _skyline(mark: Columns, xs: Floats, ys: Floats, x: _Scale) -> Points:
    """Columns too many to tell apart: the tallest in each narrow bin, and those at the edges of the shading."""
    bins = (x(xs) * _BINS).astype(int)
    by_height = np.lexsort((ys, bins))
    tallest = by_height[np.flatnonzero(np.diff(bins[by_height], append=-1))]
    edges = [(np.searchsorted(xs, low), np.searchsorted(xs, high, "right") - 1) for low, high in mark.shaded]
    before_peak = int(ys.argmax()) - 1
    kept = np.unique(np.clip([0, len(xs) - 1, before_peak, *tallest, *np.ravel(edges)], 0, len(xs) - 1)).astype(int)
    return _under(xs[kept], ys[kept])


def _contours(mark: Contours, x: _Scale, y: _Scale) -> Iterator[Trace]:
    from contourpy import FillType, contour_generator

    generator = contour_generator(x(mark.x), y(mark.y), mark.density, fill_type=FillType.OuterOffset)
    for number, level in enumerate(mark.levels):
        polygons, offsets = generator.filled(level, np.inf)[:2]
        rings = [
            np.clip(ring, -1, 2)
            for polygon, starts in zip(polygons, offsets, strict=True)
            for ring in np.split(np.asarray(polygon), np.asarray(starts)[1:-1])
        ]
        yield Trace("contour", "posterior", [(r[:, 0], r[:, 1]) for r in rings], None if number else mark.label)
