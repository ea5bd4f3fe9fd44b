"""Where a distribution is highest: its modes, and its highest-density region."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.answers.answer import Span
from bayes_core.distributions import Density, MixtureDistribution
from bayes_core.distributions.finite import TIE, Finite
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.numerics import reals
from bayes_core.numerics.roots import bracket, falling_root
from bayes_core.numerics.rounding import Real, from_log

# Log densities that are this close are level.
_LEVEL = 1e-7
# Falls in log density that are above the noise of a numerical marginal, and distances in interquartile ranges.
_CUTS = (2e-5, 2e-4)
_BLUNT = 5e-3
_NEGLIGIBLE = 1e-6
_OFFSETS = np.geomspace(1e-7, 10, 400)
_SPLITS = np.arange(65)
_BETWEEN_LANDMARKS = np.linspace(0, 1, 49)[:-1]
_Pieces = list[tuple[float, float]]


class HighestRegion(Struct, frozen=True):
    """The density is at least `height` throughout. Masses may make `coverage` more than was asked for."""

    spans: tuple[Span, ...]
    height: Real
    coverage: Real
    unique: bool = True


def modes(distribution: Univariate) -> tuple[Real | str, ...]:
    """Every highest point; none where the top is level."""
    is_mixture = isinstance(distribution, MixtureDistribution)
    if isinstance(distribution, Density) and not is_mixture:
        return distribution.modes
    if distribution.is_drawn and (peak := distribution.peak()) is not None:
        return (peak,)
    if not distribution.discrete:
        if (peak := distribution.peak()) is not None:
            found: tuple[Real, ...] = (peak,)
        else:
            # A mixture's modes lie among its parts' landmarks, and each of its own quantiles would take a search.
            found = _Profile(distribution, () if is_mixture else _levels(1e-6)).modes()
        return () if any(_is_level(distribution, float(point)) for point in found) else found
    finite = Finite.tabulated(distribution, 1e-6)
    tops = np.flatnonzero(finite.log_masses >= finite.log_masses.max() - TIE).tolist()
    if len(tops) == len(finite.positions) > 2:
        return ()
    return tuple(finite.value_at(top) if finite.numeric else finite.label_at(top) for top in tops)


def _is_level(distribution: Univariate, point: float) -> bool:
    """Whether a highest point lies on a level stretch, even one whose computed heights are noisy.

    Lower the cut tenfold: the stretch above it widens 3 times at a smooth peak, 10 times at a corner, and here hardly.
    """
    width = float(distribution.quantile(0.75)) - float(distribution.quantile(0.25))
    offsets = width * _OFFSETS
    heights = distribution.log_density(np.concatenate((point - offsets, point + offsets))).reshape(2, -1)
    if not math.isfinite(top := heights[:, 0].max()):
        return False
    narrow, wide = (
        np.append(0, offsets)[np.cumprod(heights >= top - fall, axis=1).sum(axis=1)].sum() for fall in _CUTS
    )
    return bool(narrow > 0.8 * wide and narrow > 1e-4 * width)


def highest_region(distribution: Univariate, level: Fraction) -> HighestRegion:
    tail = float(1 - level) * 1e-4
    if distribution.discrete:
        return _highest_masses(Finite.tabulated(distribution, tail, most_exact=60), level)
    if own := distribution.shortest_interval(level):
        return HighestRegion((Span(*own[:2]),), own[2], level)
    low, high = distribution.support
    if (peak := distribution.peak()) in (low, high):
        edge = distribution.quantile(level if peak == low else 1 - level)
        return HighestRegion(
            (Span(low, edge) if peak == low else Span(edge, high),), distribution.density_at(edge), level
        )
    return _Profile(distribution, _levels(tail)).region(level)


def _highest_masses(finite: Finite, level: Fraction) -> HighestRegion:
    middle = float(finite.quantile(Fraction(1, 2)))
    # Equal masses are taken from the middle outwards, so that a level stretch gives one piece.
    order = np.lexsort((np.abs(finite.positions - middle), -np.round(finite.log_masses, 10)))
    count = min(int(np.searchsorted(np.cumsum(finite.masses[order]), float(level) * (1 - TIE))) + 1, len(order))
    chosen = np.sort(order[:count])
    runs = [(int(run[0]), int(run[-1])) for run in np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)]
    last = int(order[count - 1])
    return HighestRegion(
        tuple(Span(finite.value_at(first), finite.value_at(final)) for first, final in runs),
        finite.mass_at(last),
        reals.total(finite.mass_of(first, final + 1) for first, final in runs),
        unique=count == len(order) or bool(finite.log_masses[last] - finite.log_masses[order[count]] > TIE),
    )


def _ranks(values: NDArray[np.generic]) -> NDArray[np.int64]:
    """Floats as whole numbers in the same order; it is its own inverse. Splitting these finds 1e-90 as fast as 0.5."""
    bits = values.view(np.int64)
    return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)


def _levels(tail: float) -> tuple[float, ...]:
    lower = (tail, math.sqrt(tail) / 4, 0.05)
    return *lower, 0.5, *(1 - level for level in lower)


class _Profile:
    """A density sampled between its landmarks, quartiles and quantiles at `levels`, and at each turning point."""

    def __init__(self, distribution: Univariate, levels: tuple[float, ...]) -> None:
        self.distribution = distribution
        quantiles = [float(distribution.quantile(level)) for level in (0.25, 0.75, *levels)]
        self.width = quantiles[1] - quantiles[0]
        self.ends = {float(end): end for end in distribution.support if math.isfinite(end)}
        marks = np.unique([*quantiles, *distribution.landmarks(), *self.ends])
        marks = marks[(marks >= float(distribution.support[0])) & (marks <= float(distribution.support[1]))]
        points = np.unique(np.append(marks[:-1, None] + np.diff(marks)[:, None] * _BETWEEN_LANDMARKS, marks[-1]))
        heights = distribution.log_density(points)
        self.points = np.unique(np.append(points, self._turning_points(points, heights)))
        self.heights = distribution.log_density(self.points)

    def _turning_points(self, points: Floats, heights: Floats) -> Floats:
        # Rounding keeps the noise on a plateau from passing for hundreds of peaks.
        with np.errstate(invalid="ignore", over="ignore"):
            slopes = np.nan_to_num(np.sign(np.round(np.diff(heights), 10)))
        turns = np.flatnonzero((slopes[:-1] != slopes[1:]) & (slopes[:-1] != 0))
        left, right, signs, rows = points[turns], points[turns + 2], slopes[turns, None], np.arange(len(turns))
        for _ in range(6 * bool(len(turns))):
            grid = np.linspace(left, right, len(_SPLITS), axis=1)
            best = (signs * self.distribution.log_density(grid.ravel()).reshape(grid.shape)).argmax(axis=1)
            left, right = grid[rows, np.maximum(best - 1, 0)], grid[rows, np.minimum(best + 1, len(_SPLITS) - 1)]
        return (left + right) / 2

    def _real(self, point: float) -> Real:
        """An end of the support is exact, and a point that differs from 0 only by rounding is 0."""
        return self.ends.get(point, 0.0 if abs(point) < 1e-7 * self.width and 0 not in self.ends else point)

    def modes(self) -> tuple[Real, ...]:
        # Where two parts of a mixture meet, the one point that both hold is no peak.
        heights = self.heights
        if isinstance(self.distribution, MixtureDistribution):
            sides = (self.distribution.log_density(self.points + step * self.width) for step in (-1e-12, 1e-12))
            heights = np.where(np.isposinf(heights), heights, np.minimum(heights, np.maximum(*sides) + _LEVEL / 2))
        tops = np.flatnonzero(heights >= heights.max() - _LEVEL)
        runs = np.split(tops, np.flatnonzero(np.diff(tops) > 1) + 1)
        return tuple(self._real(self._centred(float(self.points[run[heights[run].argmax()]]))) for run in runs)

    def _centred(self, top: float) -> float:
        """On a peak as blunt as that of exp(-x⁴), rounding picks the highest point. The middle of the top is surer."""
        height = float(self.heights.max()) - _LEVEL
        for low, high in self._above(height) if math.isfinite(height) else []:
            if low < top < high and high - low > _BLUNT * self.width and not {low, high} & self.ends.keys():
                return 0.0 if abs(low + high) < _BLUNT * (high - low) else (low + high) / 2
        return top

    def _above(self, height: float) -> _Pieces:
        inside = self.heights >= height
        cells = np.flatnonzero(inside[:-1] != inside[1:])
        left, right, rows = _ranks(self.points[cells]), _ranks(self.points[cells + 1]), np.arange(len(cells))
        # The last few bits of a float are never shown.
        while (stride := right // 64 - left // 64).max(initial=0) > 64:
            grid = left[:, None] + stride[:, None] * _SPLITS
            grid[:, -1] = right
            heights = self.distribution.log_density(_ranks(grid).view(np.float64).ravel()).reshape(grid.shape)
            crossed = (heights >= height) != inside[cells, None]
            crossed[:, 0], crossed[:, -1] = False, True
            first = crossed.argmax(axis=1)
            left, right = grid[rows, first - 1], grid[rows, first]
        crossings = _ranks(np.where(inside[cells], right, left)).view(np.float64)
        edges = np.concatenate((self.points[:1][inside[:1]], crossings, self.points[-1:][inside[-1:]])).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))

    def _mass(self, pieces: _Pieces) -> float:
        return sum(float(self.distribution.cdf(high)) - float(self.distribution.cdf(low)) for low, high in pieces)

    def _without_noise(self, pieces: _Pieces) -> _Pieces:
        """Rounding in a numerical density leaves pieces that hold no probability to speak of."""
        if len(pieces) < 2:
            return pieces
        masses = [self._mass([piece]) for piece in pieces]
        least = _NEGLIGIBLE * max(masses)
        return [piece for piece, mass in zip(pieces, masses, strict=True) if mass >= least]

    def region(self, level: Fraction) -> HighestRegion:
        def surplus(height: float) -> float:
            return self._mass(self._above(height)) - float(level)

        height = falling_root(surplus, *self._bracket(surplus, float(level)), _LEVEL / 100)
        pieces = self._above(height)
        unique = abs(self._mass(pieces) - float(level)) < 1e-7
        if not unique:
            inner, outer = (self._without_noise(self._above(height + step)) for step in (_LEVEL, -_LEVEL))
            least, most = self._mass(inner), self._mass(outer)
            if not least <= level <= most or least == most:
                raise NoAnswerError("distributions.too_sharp")
            pieces = _grown(inner, outer, (float(level) - least) / (most - least))
        spans = tuple(Span(self._real(low), self._real(high)) for low, high in self._without_noise(pieces))
        return HighestRegion(spans, from_log(height), level, unique)

    def _bracket(self, surplus: Callable[[float], float], level: float) -> tuple[float, float]:
        """Heights on either side of the one that the samples suggest."""
        heights = np.minimum(self.heights[:-1], self.heights[1:])
        order = np.argsort(-heights)
        order = order[np.isfinite(heights[order])]
        masses = np.cumsum(np.exp(heights[order] + np.log(np.diff(self.points)[order])))
        guess = float(heights[order[np.searchsorted(masses, level * masses[-1])]])
        return bracket(lambda height: surplus(height) <= 0, guess, 0.1, guess - 2e4, guess + 2e4)


def _grown(inner: _Pieces, outer: _Pieces, share: float) -> _Pieces:
    """The inner pieces, with this share of the level stretch that lies between them and the outer ones."""
    pieces = []
    for low, high in outer:
        cores = [core for core in inner if low <= core[0] and core[1] <= high] or [((low + high) / 2,) * 2]
        borders = [low, *((left[1] + right[0]) / 2 for left, right in pairwise(cores)), high]
        for (start, stop), (before, after) in zip(cores, pairwise(borders), strict=True):
            pieces.append((start - share * (start - before), stop + share * (after - stop)))
    return pieces
