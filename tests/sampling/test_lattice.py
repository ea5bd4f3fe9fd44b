"""The points from which importance sampling draws."""

import numpy as np
import pytest

from bayes_core import limits
from bayes_core.inference.importance.lattice import lattice_points, shifted

DIMENSIONS = limits.IMPORTANCE_UNKNOWNS + 1


@pytest.mark.parametrize("count", [128, 4096])
def test_each_doubling_puts_one_point_in_every_slice_of_every_axis(count):
    points = np.vstack([lattice_points(0, count // 2, DIMENSIONS), lattice_points(count // 2, count, DIMENSIONS)])
    slices = np.sort(np.floor(shifted(points, 1) * count), axis=0)
    assert (np.arange(count) == slices.T).all()


def test_shifts_integrate_without_bias_and_better_than_random_points():
    points = lattice_points(0, 4096, DIMENSIONS)
    values = np.array([(0.9 + 0.2 * shifted(points, seed)).prod(axis=1) for seed in range(64)])
    spread = values.mean(axis=1).std()
    assert abs(values.mean() - 1) < 3 * spread / 8
    assert spread < values.std() / 64 / 2
