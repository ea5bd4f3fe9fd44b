"""The Normal part's posterior and integral, at any values of the other unknowns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

import numpy as np

from bayes_core.distributions.special import LOG_2PI
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import NoAnswerError
from bayes_core.inference.linear_gaussian.factorization import Indices, SparseQR, SparseRow, TriangularFactor
from bayes_core.inference.linear_gaussian.system import CONSTANT, LinearEquation, LinearSystem
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Expr

# Relative to its column, an entry this small is what rounding left of zero.
_ROUNDING = 4e-15
_LEAST_PIVOT = 1e-22
_CELLS_AT_ONCE = 2**18


def _column(value: Any, rows: int) -> Floats:
    return np.broadcast_to(np.asarray(value, float), rows)


def _stacked(equations: Sequence[LinearEquation]) -> tuple[Indices, Floats, Floats]:
    """The columns, multiples and variances of equations that have the same factors."""
    single = [each for each in equations if each.rows == 1 and not any(np.ndim(t.multiple) for t in each.terms)]
    single = [each for each in single if not np.ndim(each.variance)]
    width, done = len(equations[0].terms), set(single)
    columns = [np.array([[term.column for term in each.terms] for each in single], np.intp).reshape(-1, width)]
    multiples = [np.array([[term.multiple for term in each.terms] for each in single], float).reshape(-1, width)]
    variances = [np.array([each.variance for each in single], float)]
    for each in equations:
        if each not in done:
            columns.append(np.stack([np.broadcast_to(term.column, each.rows) for term in each.terms]).T)
            multiples.append(np.stack([_column(term.multiple, each.rows) for term in each.terms]).T)
            variances.append(_column(each.variance, each.rows))
    return np.concatenate(columns), np.concatenate(multiples), np.concatenate(variances)


def _compressed(columns: Indices, multiples: Floats) -> Iterator[tuple[Indices, Floats]]:
    """Rows with the same sums of squares. Those in the same unknowns come down to a triangle, however many they are."""
    varying = columns[:, (columns != columns[0]).any(axis=0)]
    order = np.lexsort(varying.T) if varying.size else np.arange(len(columns))
    starts = np.flatnonzero(np.append(True, (np.diff(varying[order], axis=0) != 0).any(axis=1)))
    heights = np.diff(starts, append=len(order))
    for height in np.unique(heights).tolist():
        rows = order[starts[heights == height, None] + np.arange(height)]
        blocks = multiples[rows]
        if height > 1:
            blocks = np.asarray(np.linalg.qr(blocks, mode="r"))
            blocks[np.abs(blocks) < _ROUNDING * np.hypot.reduce(blocks, axis=1, keepdims=True)] = 0
        yield columns[rows[:, 0]].repeat(blocks.shape[1], axis=0), blocks.reshape(-1, columns.shape[1])


class LeastSquares:
    def __init__(self, system: LinearSystem) -> None:
        self.system, self.size = system, len(system.columns)
        alike: dict[tuple[Expr, tuple[Expr, ...]], list[LinearEquation]] = defaultdict(list)
        for each in system.equations:
            alike[each.spread, tuple(term.factor for term in each.terms)].append(each)
        self.spreads = list(dict.fromkeys(spread for spread, _ in alike))
        self._factors = list(dict.fromkeys(factor for _, factors in alike for factor in factors))
        self._counts, self._log_variances = np.zeros(len(self.spreads)), 0.0
        weights: list[int] = []
        # The row, the column, the factor and the multiple of each term that is not 0.
        terms = []
        for (spread, factors), equations in alike.items():
            columns, multiples, variances = _stacked(equations)
            weight, places = self.spreads.index(spread), np.array([self._factors.index(each) for each in factors])
            self._counts[weight] += len(variances)
            self._log_variances += float(np.log(variances).sum())
            multiples /= np.sqrt(variances)[:, None]
            for own, values in _compressed(np.where(columns == CONSTANT, self.size, columns), multiples):
                row, term = np.nonzero(values)
                terms.append((row + len(weights), own[row, term], places[term], values[row, term]))
                weights += [weight] * len(own)
        self._cells, self._rows = self._sparse(weights, *map(np.concatenate, zip(*terms, strict=True)))
        self._qr = SparseQR(self._rows, self.size, len(self._cells), len(self.spreads))
        if system.flat:
            self._require_identified()

    def _sparse(
        self, weights: Sequence[int], rows: Indices, columns: Indices, factors: Indices, multiples: Floats
    ) -> tuple[Floats, list[SparseRow]]:
        """Each cell as a sum of multiples of the factors, and the rows that name the cells."""
        places, of_terms = np.unique(rows * (self.size + 1) + columns, return_inverse=True)
        cells = np.zeros((len(places) + 1, len(self._factors)))
        np.add.at(cells, (of_terms + 1, factors), multiples)
        rows, columns = np.divmod(places, self.size + 1)
        named, widths = zip(columns.tolist(), count(1)), np.bincount(rows, minlength=len(weights)).tolist()
        return cells, [(weight, dict(islice(named, width))) for weight, width in zip(weights, widths, strict=True)]

    @property
    def remainder(self) -> ConditionedModel:
        return self.system.remainder

    @property
    def count(self) -> int:
        """Of the equations' rows."""
        return int(self._counts.sum())

    @property
    def work(self) -> int:
        return self._qr.work

    @property
    def cells(self) -> int:
        return self._qr.cells

    def _require_identified(self) -> None:
        """A flat prior leaves it to the data to pin each unknown down. That does not depend on the spreads."""
        cells = self._cells @ np.sqrt(np.arange(2.0, len(self._factors) + 2))[:, None]
        factor, sizes = self._qr.factor(cells, np.ones((len(self.spreads), 1))), np.zeros(self.size + 1)
        for _, row in self._rows:
            sizes[list(row)] += cells[list(row.values()), 0] ** 2
        for name, column in self.system.columns.items():
            if not factor.precision(column)[0] > _LEAST_PIVOT * sizes[column]:
                raise NoAnswerError("gaussian.unidentified", name=name)

    def _evaluated(self, expressions: Sequence[Expr], values: Mapping[str, Floats]) -> Floats:
        scope, count = {**self.system.scope, **values}, max(map(len, values.values()), default=1)
        return np.array([_column(evaluate(each, scope), count) for each in expressions])

    def factor(self, values: Mapping[str, Any]) -> TriangularFactor:
        """`values` has an array for each of the other unknowns."""
        cells = self._cells @ self._evaluated(self._factors, values)
        return self._qr.factor(cells, 1 / self._evaluated(self.spreads, values))

    def log_constant(self, factor: TriangularFactor) -> Floats:
        """The log integral, without the sum of squares and the spreads."""
        return -((self.count - self.size) * LOG_2PI + self._log_variances + factor.log_determinant) / 2

    def log_integral(self, values: Mapping[str, Floats]) -> Floats:
        """Of the product of the equations' densities, over the Normal part."""
        total = -self._counts @ np.log(self._evaluated(self.spreads, values)) / 2
        step = max(_CELLS_AT_ONCE // self.cells, 16)
        for start in range(0, len(total), step):
            factor = self.factor({name: each[start : start + step] for name, each in values.items()})
            total[start : start + step] += self.log_constant(factor) - factor.squares / 2
        return np.asarray(total)

    def is_perfect_fit(self, factor: TriangularFactor) -> bool:
        """Whether the sum of squares is only what rounding left of zero."""
        constants = [row[self.size] for _, row in self._rows if self.size in row]
        return bool(factor.squares[0] <= 1e-26 * (self._cells[constants] ** 2).sum())
