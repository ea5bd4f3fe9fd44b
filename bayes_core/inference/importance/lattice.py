"""Points that cover the unit cube more evenly than random ones: a Korobov lattice, shifted at random.

The multiplier is that of Hickernell, Hong, L'Ecuyer and Lemieux (2000), whose lattice stays good as it is doubled.
"""

from __future__ import annotations

import numpy as np

from bayes_core.distributions.univariate import Floats

_MULTIPLIER = 17_797
_BITS = 17
_SHIFTS = 2**30


def lattice_points(start: int, stop: int, dimensions: int) -> Floats:
    """A row for each point. The first 2^m are the lattice of that size."""
    bits = np.arange(_BITS)
    radical_inverses = (np.arange(start, stop)[:, None] >> bits & 1) @ 0.5 ** (bits + 1)
    generator = [pow(_MULTIPLIER, power, 2**_BITS) for power in range(dimensions)]
    return np.asarray(np.outer(radical_inverses, generator) % 1)


def shifted(points: Floats, *seeds: int) -> Floats:
    """All by one random vector, modulo 1, which makes each uniform. None lands on 0, which has no finite quantile."""
    shift = (np.random.default_rng(seeds).integers(_SHIFTS, size=points.shape[1]) + 0.5) / _SHIFTS
    return np.asarray((points + shift) % 1)
