"""The sweep operator, on a matrix of floats or of fractions."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def sweep(matrix: NDArray[Any], k: int) -> None:
    """In place. A column not yet swept then holds its regression on the swept ones, and its residual covariances."""
    pivot = matrix[k, k]
    row, column = matrix[k] / pivot, matrix[:, k].copy()
    matrix -= np.outer(column, row)
    matrix[k], matrix[:, k], matrix[k, k] = row, -column / pivot, 1 / pivot
