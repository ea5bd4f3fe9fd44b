"""The order in which a sparse QR eliminates its unknowns, and its work, from the pattern of the rows alone."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bayes_core import limits
from bayes_core.errors import LimitError


class Front(NamedTuple):
    """A dense block of `height` rows, of which the first `pivots` columns are eliminated.

    Each of its `sources` is a group of rows, with the start and the stop of those taken from it. A row of the matrix
    is a group by itself, and so are the rows that a front leaves: a triangle if it `is_reduced`.
    """

    columns: list[int]
    pivots: int
    sources: list[tuple[int, int, int]]
    height: int
    is_reduced: bool
    group: int


class MinimumDegreeOrder:
    """The fronts of one of its `rounds` share no row. The unknowns are columns 0 to `size` - 1, and `size` is the 1."""

    def __init__(self, rows: Sequence[Collection[int]], size: int) -> None:
        self.rounds: list[list[Front]] = []
        self.work = 0
        self._size, self._rows = size, len(rows)
        self._near = {column: {column, size} for column in range(size + 1)}
        for tied in set(map(tuple, rows)):
            for column in tied:
                self._near[column].update(tied)
        del self._near[size]
        self._require_affordable(self._work_ahead(self._fewest()))
        # A column is in the first so many rows of each of these groups.
        self._holding: list[list[tuple[int, int]]] = [[] for _ in range(size + 1)]
        for group, row in enumerate(rows):
            for column in row:
                self._holding[column].append((group, 1))
        self._heights, self._taken = [1] * len(rows), [0] * len(rows)
        # What is dense goes in one last front, and so do the rows that hold only a residual.
        while self._near and 2 * (fewest := self._fewest()) <= len(self._near):
            self._require_affordable(self._work_ahead(fewest))
            self.rounds.append(self._round(fewest))
        everything = list(enumerate(self._heights))
        self.rounds.append([self._front([*self._near, size], len(self._near), everything, is_last=True)])

    def _fewest(self) -> int:
        return min(map(len, self._near.values()), default=0)

    def _work_ahead(self, fewest: int) -> int:
        """Rows in excess of the unknowns go only when a front is reduced, and later fronts are hardly narrower."""
        return max(self._rows - len(self._near), 0) * fewest * (fewest // 2)

    def _require_affordable(self, work_ahead: int) -> None:
        if self.work + work_ahead > limits.NORMAL_WORK:
            raise LimitError("gaussian.too_dense", count=f"{self._size:,}")

    def _round(self, fewest: int) -> list[Front]:
        """Eliminates unknowns that have few neighbours and share no row."""
        near = self._near
        blocked, fronts = set[int](), []
        sparse = [column for column, others in near.items() if len(others) <= fewest + fewest // 2]
        for column in sorted(sparse, key=lambda column: len(near[column])):
            if column not in blocked:
                others = near.pop(column) - {column}
                blocked |= others
                for other in others - {self._size}:
                    near[other] |= others
                    near[other].remove(column)
                fronts.append(self._front([column, *sorted(others)], 1, self._holding[column], is_last=False))
        return fronts

    def _front(self, columns: list[int], pivots: int, holding: Sequence[tuple[int, int]], is_last: bool) -> Front:
        taken, group, width = self._taken, len(self._taken), len(columns)
        sources = [(each, taken[each], stop) for each, stop in holding if stop > taken[each]]
        height = 0
        for each, start, stop in sources:
            taken[each], height = stop, height + stop - start
        is_reduced = is_last or height > width - pivots
        self.work += height * width * (width // 2 if is_reduced else 1)
        self._require_affordable(0)
        left = width - pivots - 1 if is_reduced else height
        for place, column in enumerate(columns[pivots:-1], 1):
            self._holding[column].append((group, place if is_reduced else left))
        self._rows += left - height
        self._heights.append(left)
        taken.append(0)
        return Front(columns, pivots, sources, height, is_reduced, group)
