"""Fits the proposal by moment matching, and then weighs independent shifts of a lattice."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from scipy.special import softmax

from bayes_core.distributions.finite import log_total
from bayes_core.inference.draws.checks import CheckedModel, log
from bayes_core.inference.draws.weights import HIGHEST_PARETO_K, WeightedDraws, pareto_k
from bayes_core.inference.importance.lattice import lattice_points, shifted
from bayes_core.inference.importance.proposal import StudentProposal, aligned
from bayes_core.inference.importance.steps import FEWEST_WEIGHTED, ImportanceRun
from bayes_core.inference.joint_density.density import LogDensity
from bayes_core.inference.joint_density.modes import LocalMode
from bayes_core.inference.posterior import Declined
from bayes_core.messages import Message
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, from_log
from bayes_core.structs import replace

# An error from 16 batches is itself good to about a fifth.
_BATCHES = 16
_LIGHT_DF, _HEAVY_DF = 8, 3
_MOST_ROUNDS = 8
_SLICED_ROUNDS = 3
_MOST_SLICED_POINTS, _SLICED_POINTS_PER_UNKNOWN = 2**14, 256
# With this share of effective draws, another round would gain little.
_GOOD_SHARE = 0.85
# Below this, the weights have a variance.
_GOOD_PARETO_K = 0.5
_FEWEST_POINTS, _MOST_POINTS = 2**12, 2**17
# Points are doubled until each unknown's mean is as good as that of so many independent draws, or the work is spent.
_ENOUGH_DRAWS = 100_000
_CHEAP_WORK, _MOST_WORK, _LONG_WORK = 2**21, 2**26, 2**26


class ImportanceSample(Struct, frozen=True, eq=False):
    draws: WeightedDraws
    total: Real
    step: ImportanceRun


@np.errstate(all="ignore")
def sample(checked: CheckedModel, mode: LocalMode) -> ImportanceSample | Declined:
    density = checked.model.density()
    if density.cost * _FEWEST_POINTS > _LONG_WORK:
        log.info(Message("draws.importance_starting", count=len(mode.centre), rows=f"{checked.rows:,}"))
    # On its log scale, a bounded unknown is the likeliest to be skewed.
    apart = np.array([each.scale != "plain" for each in density.transforms], dtype=np.float64)
    if scale := checked.model.group_scale:
        apart[checked.model.places[scale]] = 2
    first = StudentProposal(mode.centre, aligned(mode.frame, apart), _LIGHT_DF, int(np.count_nonzero(apart)))
    fitted, rounds = _adapted(first, density, checked.seed)
    samples = []
    for proposal in _candidates(checked, density, fitted):
        if not isinstance(found := _drawn(checked, density, proposal, rounds), Declined):
            samples.append(found)
            if found.step.pareto_k < _GOOD_PARETO_K:
                break
    return min(samples, key=lambda each: each.step.pareto_k, default=found)


def _candidates(checked: CheckedModel, density: LogDensity, light: StudentProposal) -> Iterator[StudentProposal]:
    """In the order in which they are worth trying."""
    heavy = replace(light, df=_HEAVY_DF)
    if checked.model.groups:
        # A light tail can miss the end of a hierarchy's funnel, with nothing in the weights to show it.
        yield from _sliced(heavy, density, checked.seed)
        yield heavy
    else:
        yield from (light, heavy)
        yield from _sliced(heavy, density, checked.seed)


def _sliced(proposal: StudentProposal, density: LogDensity, seed: int) -> list[StudentProposal]:
    """Empty if no unknown can be a scale of others, or if the slices would take too long to fit."""
    size = len(proposal.centre)
    count = min(2 ** int(math.log2(_MOST_WORK / density.cost / 2 / _SLICED_ROUNDS)), _MOST_SLICED_POINTS)
    if not proposal.apart or size == 1 or count < _SLICED_POINTS_PER_UNKNOWN * size:
        return []
    lattice = lattice_points(0, count, size + 1)
    for number in range(_SLICED_ROUNDS):
        proposal = proposal.matched_in_slices(*proposal.weighed(density, shifted(lattice, seed, _BATCHES, 1 + number)))
    return [proposal] if proposal.slices else []


def _adapted(proposal: StudentProposal, density: LogDensity, seed: int) -> tuple[StudentProposal, int]:
    """The proposal whose weights were the most even, and the rounds that led to it."""
    size = len(proposal.centre)
    count = 2 ** int(np.clip(math.log2(_CHEAP_WORK / density.cost / 8), 8, math.log2(512 * size)))
    lattice, tried = lattice_points(0, count, size + 1), []
    for number in range(_MOST_ROUNDS + 1):
        points, log_weights = proposal.weighed(density, shifted(lattice, seed, _BATCHES + number))
        if np.isneginf(log_weights).all():
            break
        tried.append((1 / (softmax(log_weights) ** 2).sum() / len(points), proposal, number))
        if tried[-1][0] > _GOOD_SHARE / (1, 1.2, 1.5, 2)[min(number, 3)]:
            break
        proposal = proposal.matched(points, log_weights)
    return max(tried, key=lambda each: each[0], default=(0, proposal, 0))[1:]


def _drawn(
    checked: CheckedModel, density: LogDensity, proposal: StudentProposal, rounds: int
) -> ImportanceSample | Declined:
    model, size = checked.model, len(proposal.centre)
    points, log_weights = np.empty((_BATCHES, 0, size)), np.empty((_BATCHES, 0))
    more = 2 ** int(np.clip(math.log2(_CHEAP_WORK / density.cost), math.log2(_FEWEST_POINTS), 15))
    while True:
        # Each point of the lattice serves twice, with its mirror image.
        taken = points.shape[1] // 2
        lattice = lattice_points(taken, taken + more // _BATCHES // 2, size + 1)
        levels = np.stack([shifted(lattice, checked.seed, batch) for batch in range(_BATCHES)])
        new_points, new_weights = proposal.weighed(density, levels)
        points, log_weights = np.hstack([points, new_points]), np.hstack([log_weights, new_weights])
        more = log_weights.size
        if density.cost * more > _LONG_WORK:
            log.info(Message("draws.points_done", points=f"{more:,}"))
        if np.isneginf(log_weights).all():
            return Declined(Message("draws.few_weighted", effective=0, count=f"{more:,}"))
        draws = WeightedDraws(points.reshape(-1, size), softmax(log_weights.ravel()), _BATCHES)
        is_hopeless = draws.effective * _MOST_POINTS / more < FEWEST_WEIGHTED
        is_spent = more >= _MOST_POINTS or 2 * more * density.cost > _MOST_WORK
        if is_spent or is_hopeless or _equivalent_draws(draws) > _ENOUGH_DRAWS:
            break
    if draws.effective < FEWEST_WEIGHTED:
        return Declined(Message("draws.few_weighted", effective=f"{draws.effective:,.0f}", count=f"{more:,}"))
    if (k := pareto_k(draws.weights)) > HIGHEST_PARETO_K:
        return Declined(Message("draws.heavy_weights", k=f"{k:.2f}"))
    values = model.centred(model.values(proposal.positions(draws.values)))
    if k > _GOOD_PARETO_K:
        # Weights that only just pass can still fail for a mean, when it is too late to turn to the next method.
        sizes = draws.weights * np.abs(values - np.median(values, axis=0)).T
        if (worst := max(map(pareto_k, sizes))) > HIGHEST_PARETO_K:
            return Declined(Message("draws.heavy_weights", k=f"{worst:.2f}"))
    is_transformed = any(each.scale != "plain" for each in model.transforms)
    step = ImportanceRun(
        proposal.df, rounds, more, _BATCHES, round(draws.effective), k, is_transformed, len(proposal.slices)
    )
    draws = replace(draws, values=values, pareto_k=k)
    batch_means = draws.weights.reshape(_BATCHES, -1).sum(axis=1) * _BATCHES
    relative = draws.estimate(1.0, (batch_means - 1) / math.sqrt(_BATCHES * (_BATCHES - 1)))
    return ImportanceSample(draws, reals.product(relative, from_log(log_total(log_weights) - math.log(more))), step)


def _equivalent_draws(draws: WeightedDraws) -> float:
    """How many independent draws would give the worst coordinate's mean its error."""
    weights = draws.weights
    return float(
        min(
            weights @ (column - weights @ column) ** 2 / (draws.deviations(column) ** 2).sum()
            for column in draws.values.T
        )
    )
