"""Finds every mode of a density, and the shape of the density around each, by damped Newton steps from many starts."""

from __future__ import annotations

import math
from itertools import combinations

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.density import LogDensity

_ROUNDS = 70
_PATIENCE = 22
# Differences over most of a standard deviation see through a kink.
_STEP = 0.7
_MOST_GROWTH = 20.0
_STRIDES = np.array([1 / 256, 1 / 32, 1 / 8, 1 / 3, 1, 2, 4, 16, 64, 1024])
_NEGLIGIBLE = 60.0
# Points × rows that may be spent on choosing starts, and on each round of the ascent.
_COARSE_WORK = 4_000_000
_ROUND_WORK = 1_000_000
_COARSE_POINTS = 5_000
_MOST_STARTS = 120
_DECADES = 10.0 ** np.array([0, 1, 3, -2, 6, -6])


class LocalMode(Struct, frozen=True, eq=False):
    """Nearby, positions are about `centre` + `frame` · z for a standard normal z. If not `settled`, it still rose."""

    centre: Floats
    frame: Floats
    log_prob: float
    settled: bool = True

    @property
    def log_mass(self) -> float:
        return self.log_prob + float(np.linalg.slogdet(self.frame)[1])

    @property
    def nearby(self) -> Floats:
        """The centre, and then a standard deviation from it in each direction."""
        return np.asarray(self.centre + np.concatenate([0 * self.frame[:1], self.frame.T, -self.frame.T]))

    @property
    def spread(self) -> Floats:
        return np.asarray(np.linalg.norm(self.frame, axis=1))


def find_modes(density: LogDensity) -> tuple[LocalMode, ...]:
    """The heaviest first; none if the density was 0 wherever it was tried."""
    return local_modes(density, _starts(density))


def coarse_grid(density: LogDensity) -> Floats:
    """A coarse grid over the guesses and many orders of magnitude, with a last index for the axes."""
    each = max(4, int(min(_COARSE_POINTS, _COARSE_WORK / density.cost) ** (1 / len(density.transforms))))
    lines = []
    for transform in density.transforms:
        usual = np.append(0, np.outer(_DECADES if transform.scale == "plain" else [2, 5, 14], [1, -1]))
        guesses = transform.position(density.guesses.get(transform.name, np.empty(0)))
        guesses = _thinned(np.unique(guesses[np.isfinite(guesses)]), max(each - len(usual), each * 2 // 3))
        lines.append(np.unique(np.clip(np.append(guesses, usual[: each - len(guesses)]), *transform.bounds)))
    return np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)


def _thinned(values: Floats, most: int) -> Floats:
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).round().astype(np.intp)]


def _starts(density: LogDensity) -> Floats:
    """For each value tried of each unknown, the best point that has it."""
    grid, size = coarse_grid(density), len(density.transforms)
    log_probs = density.log_prob(grid)
    found = []
    for index in range(size):
        rows = np.moveaxis(log_probs, index, 0).reshape(log_probs.shape[index], -1)
        points = np.moveaxis(grid, index, 0).reshape(len(rows), -1, size)
        found.append(points[np.arange(len(rows)), rows.argmax(axis=1)])
    best = grid.reshape(-1, size)[log_probs.argmax()]
    for start in density.starts:
        columns = [
            transform.position(start[transform.name]) if transform.name in start else best[index]
            for index, transform in enumerate(density.transforms)
        ]
        found.append(np.stack(np.broadcast_arrays(*columns), axis=1))
    starts: Floats = np.unique(np.concatenate(found), axis=0)
    starts = starts[np.isfinite(starts).all(axis=1)]
    most = min(max(3, _ROUND_WORK // (20 * density.cost)), _MOST_STARTS)
    return starts if len(starts) <= most else starts[np.argsort(-density.log_prob(starts), kind="stable")[:most]]


def local_modes(density: LogDensity, starts: Floats) -> tuple[LocalMode, ...]:
    log_probs = density.log_prob(starts)
    points, log_probs = starts[np.isfinite(log_probs)], log_probs[np.isfinite(log_probs)]
    plain = np.array([transform.scale == "plain" for transform in density.transforms])
    # A small frame keeps each start near its own local maximum.
    frames = np.where(plain, 1e-4 * np.where(points == 0, 1, np.abs(points)), 0.05)[:, None] * np.eye(len(plain))
    settled = np.zeros(len(points), dtype=bool)
    for count in range(_ROUNDS):
        if settled.all():
            break
        moving = ~settled
        moved = _stepped(density, points[moving], frames[moving], log_probs[moving])
        points[moving], frames[moving], log_probs[moving], settled[moving] = moved
        keep = ~_duplicates(points, frames, log_probs)
        if count >= _PATIENCE and settled[log_probs.argmax()]:
            keep &= settled | (log_probs > log_probs.max() - _NEGLIGIBLE)
        points, frames, log_probs, settled = points[keep], frames[keep], log_probs[keep], settled[keep]
    modes = [LocalMode(*fields) for fields in zip(points, frames, log_probs.tolist(), settled.tolist(), strict=True)]
    modes.sort(key=lambda mode: -mode.log_mass)
    heavy = [mode for mode in modes[1:] if mode.log_mass >= modes[0].log_mass - _NEGLIGIBLE]
    return (*modes[:1], *(mode for mode in heavy if not _is_same_mode(density, mode, modes[0])))


def _is_same_mode(density: LogDensity, mode: LocalMode, main: LocalMode) -> bool:
    """An ascent can stall on a kink near the main mode: close to it, as wide, and with no minimum in between."""
    if (np.abs(mode.centre - main.centre) > 2 * main.spread).any() or (mode.spread < main.spread / 5).any():
        return False
    between = density.log_prob(np.linspace(mode.centre, main.centre, 12))
    return bool(between.min() > min(mode.log_prob, main.log_prob) - 0.01)


def _stepped(
    density: LogDensity, points: Floats, frames: Floats, log_probs: Floats
) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
    size, rows = points.shape[1], np.arange(len(points))
    pairs = list(combinations(range(size), 2))
    units = np.eye(size)
    offsets = np.array([*units, *(units[i] + units[j] for i, j in pairs)]) * _STEP
    around = points[:, None] + np.concatenate([offsets, -offsets]) @ frames.mT
    beside = density.log_prob(around)
    rises = beside - log_probs[:, None]
    gradients, hessians = _differences(rises, size, pairs)
    curvatures, directions = np.linalg.eigh(-hessians)
    widths = np.abs(curvatures) ** -0.5
    growth = np.clip(widths, 1 / _MOST_GROWTH**2, _MOST_GROWTH)
    turned = frames @ directions
    step = turned @ ((gradients[:, None] @ directions)[:, 0] * np.minimum(widths, _MOST_GROWTH) ** 2)[..., None]
    ahead = points[:, None] + _STRIDES[:, None] * step.mT
    along = density.log_prob(ahead)
    # The first maximum along the ray, so as not to move to another mode.
    over = (along > log_probs[:, None]) & (np.diff(along, append=-np.inf) <= 0)
    along = np.where(np.arange(len(_STRIDES)) == over.argmax(axis=1)[:, None], along, -np.inf)
    stuck = ~over.any(axis=1, keepdims=True)
    tried = np.concatenate([log_probs[:, None], along, np.where(stuck, beside, -np.inf)], axis=1)
    best = tried.argmax(axis=1)
    moved = np.clip(np.concatenate([points[:, None], ahead, around], axis=1)[rows, best], *density.bounds)
    settled = (tried[rows, best] < log_probs + 0.01) & ((growth > 0.5) & (growth < 2)).all(axis=1)
    # Half-way in the log, near the end: a density with steep sides would make the full change swing for ever.
    growth = np.where((growth > 0.2) & (growth < 5) & ~settled[:, None], growth**0.7, growth)
    return moved, turned * growth[:, None], tried[rows, best], settled


def _differences(rises: Floats, size: int, pairs: list[tuple[int, int]]) -> tuple[Floats, Floats]:
    """The gradient and Hessian in the frame. A side outside the support is taken to mirror the other."""
    ahead, behind = np.split(np.clip(rises, -1e150, 1e150), 2, axis=1)
    open_ahead, open_behind = np.split(np.isfinite(rises), 2, axis=1)
    mirrored = np.where(open_ahead, -np.abs(ahead), np.where(open_behind, -np.abs(behind), -100.0))
    free = open_ahead & open_behind
    sums = np.where(free, ahead + behind, 2 * mirrored)
    hessians = sums[:, :size, None] * np.eye(size)
    for place, (i, j) in enumerate(pairs, size):
        mixed = (sums[:, place] - sums[:, i] - sums[:, j]) / 2
        most = np.sqrt(np.abs(sums[:, i] * sums[:, j])) * 2
        hessians[:, i, j] = hessians[:, j, i] = np.where(
            free[:, [i, j, place]].all(axis=1), np.clip(mixed, -most, most), 0
        )
    return np.where(free, ahead - behind, 0)[:, :size] / (2 * _STEP), hessians / _STEP**2


def _duplicates(points: Floats, frames: Floats, log_probs: Floats) -> NDArray[np.bool_]:
    """Which points have come so near a higher one, in the frames of both, that they will reach the same mode."""
    scales = np.linalg.norm(frames, axis=2, keepdims=True) + 1e-300
    gaps = (points[None] - points[:, None]).mT / scales
    near = np.linalg.norm(np.linalg.pinv(frames / scales, rcond=1e-30) @ gaps, axis=1) < 1
    rank = np.argsort(np.argsort(-log_probs, kind="stable"))
    return np.asarray((near & near.T & (rank[None] < rank[:, None])).any(axis=1))


def rounding_noise(density: LogDensity, mode: LocalMode) -> float:
    """The rounding noise in the log density near a mode, below which no grid can be accurate."""
    offsets = np.linspace(0.3, 0.31, 40)[:, None] * mode.frame.sum(axis=1) * math.sqrt(0.5)
    differences = np.abs(np.diff(density.log_prob(mode.centre + np.stack([offsets, -offsets])), n=6))
    differences = differences[np.isfinite(differences)]
    return float(np.median(differences)) / 20 if len(differences) else 0.0


def distant_mass(density: LogDensity, mode: LocalMode) -> dict[str, Floats]:
    """For each unknown, distant positions where the density has no mode, but is spread widely enough to hold mass."""
    steps = np.sinh(np.linspace(-30, 30, 61 if density.cost < 10_000 else 21))
    lines = mode.centre + steps[:, None] * (np.diag(mode.spread))[:, None]
    inside = (lines == np.clip(lines, *density.bounds)).all(axis=2)
    masses = np.where(inside, density.log_prob(lines), -np.inf) + np.log(np.hypot(1, steps))
    tops = (np.diff(masses, prepend=np.inf) > 0) & (np.diff(masses, append=np.inf) < 0)
    tops &= (masses > mode.log_prob - _NEGLIGIBLE / 2) & (np.abs(steps) > 7)
    return {name: lines[index, tops[index], index] for index, name in enumerate(density.names)}
