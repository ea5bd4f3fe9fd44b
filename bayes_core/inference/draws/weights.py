"""Weighted draws in independent batches, whose spread gives each estimate its Monte Carlo error."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core.distributions.univariate import Floats
from bayes_core.numerics.estimates import estimate

HIGHEST_PARETO_K = 0.7
# With fewer draws in an event or outside it, the spread between batches says too little of its error.
_FEW_HITS = 20
# Below this share of an estimate, an error is lost in the rounding of floats.
_LEAST_ERROR = 1e-11


class WeightedDraws(Struct, frozen=True, eq=False, dict=True):
    """`values` has a row for each draw, batch after batch, and a column for each unknown. `weights` sum to 1.

    Weights whose `pareto_k` is above 1/2 have no variance, and their batches agree better than they should.
    """

    values: Floats
    weights: Floats
    batches: int
    pareto_k: float = 0

    @cached_property
    def effective(self) -> float:
        """As many equal weights would be as even as these."""
        return float(1 / (self.weights @ self.weights))

    def deviations(self, terms: Floats) -> Floats:
        """How far each batch moves the weighted average of these terms."""
        parts = (self.weights * (terms - self.weights @ terms)).reshape(self.batches, -1).sum(axis=1)
        return np.asarray(parts * math.sqrt(self.batches / (self.batches - 1)))

    def estimate(self, value: float, deviations: Floats, further: float = 0) -> float:
        """`further` is an error that does not show between batches."""
        widening = max(self.pareto_k / (1 - self.pareto_k), 1)
        sources: dict[Hashable, float] = {
            (self, batch): widening * each for batch, each in enumerate(deviations.tolist())
        }
        found: float = estimate(float(value), {**sources, object(): math.hypot(further, _LEAST_ERROR * value)})
        return found

    def average(self, terms: Floats, further: float = 0) -> float:
        return self.estimate(float(self.weights @ terms), self.deviations(terms), further)

    def probability(self, shares: Floats) -> float:
        """The average of probabilities or of 0s and 1s. It is never 0, which would claim too much."""
        value = min(max(float(self.weights @ shares), 1e-300), 1.0)
        rare = self.weights * (shares if value < 0.5 else 1 - shares)
        hits = rare.sum() ** 2 / (rare @ rare) if rare @ rare else 0
        further = max(1 / self.effective, float(rare.sum()) / math.sqrt(hits + 1)) if hits < _FEW_HITS else 0
        if np.isin(shares, (0, 1)).all():
            # Evenly spread batches can all count the same draws, and still be wrong by the weight of one.
            further = max(further, 1 / self.effective)
        return self.estimate(value, self.deviations(shares), further)

    def jackknife(self, statistic: Callable[[Floats], Floats]) -> Floats:
        """The deviations of statistics of the weights, from leaving out each batch. The last index is the batch."""
        batch = np.arange(len(self.weights)) // (len(self.weights) // self.batches)
        kept = (self.weights * (batch != each) for each in range(self.batches))
        found = np.stack([statistic(each / each.sum()) for each in kept], axis=-1)
        return np.asarray((found.mean(axis=-1, keepdims=True) - found) * math.sqrt(1 - 1 / self.batches))


def pareto_k(sizes: Floats) -> float:
    """The shape of a generalised Pareto distribution that is fitted to the largest (Zhang and Stephens, 2009).

    Their mean is finite if k < 1, and can be estimated in practice if k < 0.7 (Vehtari and others, 2024).
    """
    count = int(min(len(sizes) / 5, 3 * math.sqrt(len(sizes))))
    largest = np.sort(sizes)[-count - 1 :]
    excess = largest[largest > largest[0]] - largest[0]
    if len(excess) < count / 4:
        return -math.inf
    nodes = 30 + math.isqrt(len(excess))
    rates = 1 / excess[-1] + (1 - np.sqrt(nodes / np.arange(0.5, nodes))) / (3 * excess[len(excess) // 4])
    shapes = np.log1p(-rates[:, None] * excess).mean(axis=1)
    profile = len(excess) * (np.log(-rates / shapes) - shapes - 1)
    shares = np.exp(profile - profile.max())
    return float(np.log1p(-(shares @ rates) / shares.sum() * excess).mean())
