"""Sparse weighted least squares by multifrontal QR without square roots, for many sets of weights at once.

The order of elimination is planned once. A chain or a hierarchy then costs time linear in its size.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.linear_gaussian.ordering import Front, MinimumDegreeOrder

Indices = NDArray[np.intp]
# A row's weight, and its cell in each column, as places in the stores of weights and of cells. Cell 0 holds zero.
SparseRow = tuple[int, dict[int, int]]


class _Fronts(NamedTuple):
    """Dense blocks of one shape that share no row. The first `pivots` columns of each are eliminated.

    What is left of a block is stored from `first_cell` and `first_weight` on, as a triangle if it `is_reduced`.
    """

    columns: Indices
    cells: Indices
    weights: Indices
    pivots: int
    is_reduced: bool
    first_cell: int
    first_weight: int


class _Pivots(NamedTuple):
    """For each front: its first column + Σ multiples × its other columns has mean 0 and this precision."""

    columns: Indices
    multiples: Floats
    precisions: Floats


def _eliminated(block: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Regresses the other columns on the first. The axes are fronts, rows, columns and sets of weights.

    The heaviest row is subtracted first, which keeps light rows accurate however far apart the weights are.
    """
    first, rest = block[:, :, :1], block[:, :, 1:]
    weighted = weights[:, :, None] * first
    masses = weighted * first
    precision = masses.sum(axis=1, keepdims=True)
    is_heaviest = (masses.argmax(axis=1, keepdims=True) == np.arange(block.shape[1])[:, None, None]) & (masses > 0)
    multiples = (np.divide(1, first, out=np.zeros(first.shape), where=is_heaviest) * rest).sum(axis=1, keepdims=True)
    rest = (rest - first * multiples) * ~is_heaviest
    correction = (weighted / np.where(precision > 0, precision, 1) * rest).sum(axis=1, keepdims=True)
    rest -= first * correction
    return (multiples + correction)[:, 0], precision[:, 0, 0], rest


class TriangularFactor(Struct, frozen=True, eq=False, dict=True):
    """`squares` is the least weighted sum of squares. Each array ends with an axis for the sets of weights."""

    pivots: Sequence[_Pivots]
    squares: Floats
    constant: int

    @property
    def log_determinant(self) -> Floats:
        return np.asarray(sum(np.log(each.precisions).sum(axis=0) for each in self.pivots))

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        return {
            column: (order, front)
            for order, each in enumerate(self.pivots)
            for front, column in enumerate(each.columns[:, 0].tolist())
        }

    def precision(self, column: int) -> Floats:
        """Of one unknown, given those that are eliminated after it."""
        order, front = self._places[column]
        return np.asarray(self.pivots[order].precisions[front])

    def solved(self, scores: Floats) -> Floats:
        """The unknowns by back substitution. Standard normal `scores`, a row for each, make them a posterior draw."""
        values = np.ones((self.constant + 1, scores.shape[1]))
        for each in reversed(self.pivots):
            own, others = each.columns[:, 0], each.columns[:, 1:]
            values[own] = scores[own] / np.sqrt(each.precisions) - (each.multiples * values[others]).sum(axis=1)
        return values[:-1]

    def moments(self, multiples: Mapping[int, Any]) -> tuple[Floats, Floats]:
        """The mean and variance of Σ multiple × unknown, by forward substitution."""
        left = dict(multiples)
        variance = np.zeros(self.squares.shape)
        pending = sorted((self._places[column], column) for column in left)
        left[self.constant] = np.zeros(self.squares.shape)
        while pending:
            (order, front), column = heapq.heappop(pending)
            pivot, own = self.pivots[order], left.pop(column)
            variance += own * own / pivot.precisions[front]
            for other, multiple in zip(pivot.columns[front, 1:].tolist(), pivot.multiples[front], strict=True):
                if other not in left:
                    heapq.heappush(pending, (self._places[other], other))
                left[other] = left.get(other, 0) - own * multiple
        return left[self.constant], variance


class SparseQR:
    """Minimises Σ weight × (row · (unknowns, 1))². The unknowns are columns 0 to `size` - 1, and `size` is the 1."""

    def __init__(self, rows: Sequence[SparseRow], size: int, cells: int, weights: int) -> None:
        self._size, self._cells, self._weights = size, cells, weights
        order = MinimumDegreeOrder([row for _, row in rows], size)
        self.work = order.work
        self._fronts: list[_Fronts] = []
        groups = {place: [row] for place, row in enumerate(rows)}
        for fronts in order.rounds:
            alike = defaultdict(list)
            for front in fronts:
                alike[len(front.columns), front.height].append(front)
            for each in alike.values():
                self._record(each, groups)

    def _record(self, fronts: Sequence[Front], groups: dict[int, list[SparseRow]]) -> None:
        """Fronts of one shape. The rows that they leave are added to the `groups`."""
        cells, weights = [], []
        for front in fronts:
            rows = [row for group, start, stop in front.sources for row in groups[group][start:stop]]
            cells.append([[row.get(column, 0) for column in front.columns] for _, row in rows])
            weights.append([weight for weight, _ in rows])
            for group, _, stop in front.sources:
                if stop == len(groups[group]):
                    del groups[group]
        columns, pivots, _, height, is_reduced, _ = fronts[0]
        self._fronts.append(
            _Fronts(
                np.array([front.columns for front in fronts]),
                np.array(cells, dtype=np.intp).reshape(len(fronts), height, len(columns)),
                np.array(weights, dtype=np.intp),
                pivots,
                is_reduced,
                self._cells,
                self._weights,
            )
        )
        kept = len(columns) - pivots
        for front in fronts:
            left = groups[front.group] = []
            for row in range(kept - 1 if is_reduced else height):
                skipped = row if is_reduced else 0
                places = range(self._cells + skipped, self._cells + kept)
                left.append((self._weights, dict(zip(front.columns[pivots + skipped :], places, strict=True))))
                self._cells, self._weights = self._cells + kept, self._weights + 1

    @property
    def cells(self) -> int:
        """How many numbers one set of weights needs at a time."""
        return self._cells + max(each.cells.size for each in self._fronts)

    def factor(self, first_cells: Floats, first_weights: Floats) -> TriangularFactor:
        """From the cells and the weights that the rows name, with a column for each set."""
        count = first_weights.shape[1]
        cells, weights = np.zeros((self._cells, count)), np.zeros((self._weights, count))
        cells[: len(first_cells)], weights[: len(first_weights)] = first_cells, first_weights
        found, squares = [], np.zeros(count)
        for fronts in self._fronts:
            block, own = cells[fronts.cells], weights[fronts.weights]
            if not block.shape[1]:
                block, own = np.zeros((len(block), 1, block.shape[2], count)), np.zeros((len(block), 1, count))
            for pivot in range(fronts.pivots):
                multiples, precisions, block = _eliminated(block, own)
                found.append(_Pivots(fronts.columns[:, pivot:], multiples, precisions))
            if fronts.is_reduced:
                kept = block.shape[2]
                triangle, diagonal = (
                    np.zeros((len(block), kept - 1, kept, count)),
                    np.zeros((len(block), kept - 1, count)),
                )
                for row in range(kept - 1):
                    triangle[:, row, row] = 1
                    triangle[:, row, row + 1 :], diagonal[:, row], block = _eliminated(block, own)
                squares += (own * block[:, :, 0] ** 2).sum(axis=(0, 1))
                block, own = triangle, diagonal
            cells[fronts.first_cell :][: block.size // count] = block.reshape(-1, count)
            weights[fronts.first_weight :][: own.size // count] = own.reshape(-1, count)
        return TriangularFactor(found, squares, self._size)
