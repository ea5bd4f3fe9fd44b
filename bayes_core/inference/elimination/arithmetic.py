"""The three kinds of number that an elimination runs on: fractions, floats, and logarithms where floats underflow."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from string import ascii_letters
from typing import Any

import numpy as np

from bayes_core.inference.elimination.factor import Factor, Scope, Table
from bayes_core.numerics.rounding import from_log, to_log

# No product in floats may fall below this, which leaves room to divide by it and add up the quotients.
SMALLEST_FLOAT = 1e-290
_TIE = 1e-12
_EINSUM_OPERANDS = 63
_CELLS_WORTH_A_CALL = 4000


class Semiring:
    """Exact arithmetic on Fractions. The other kinds override what differs."""

    times: np.ufunc = np.multiply
    plus: np.ufunc = np.add
    zero: Any = Fraction(0)
    one: Any = Fraction(1)
    has_fast_sums = False

    def encode(self, table: Table) -> Table:
        return table

    def decode(self, table: Table) -> Table:
        return table

    def sum(self, table: Table, axes: tuple[int, ...] | None) -> Table:
        return np.asarray(self.plus.reduce(table, axes))

    def divide(self, above: Table, below: Table) -> Table:
        """Zero over zero is zero."""
        return np.asarray(above / np.where(below == 0, self.one, below))

    def lowest_tie(self, best: Any) -> Any:
        """The least value that counts as equal to the best."""
        return best

    def product(self, factors: Sequence[Factor], scope: Scope) -> Table:
        if not factors:
            return np.asarray(self.one)
        table = factors[0].aligned(scope)
        for factor in factors[1:]:
            table = self.times(table, factor.aligned(scope), order="C")
        return np.asarray(table)

    def sum_product(self, factors: Sequence[Factor], scope: Scope) -> Table:
        """The product, summed over the variables that are not in the scope."""
        others = _others(factors, scope)
        return self.sum(self.product(factors, others + scope), tuple(range(len(others))))

    def max_product(self, factors: Sequence[Factor], scope: Scope) -> Table:
        others = _others(factors, scope)
        return np.asarray(np.maximum.reduce(self.product(factors, others + scope), tuple(range(len(others)))))

    def matrix_product(self, left: Table, right: Table, maximise: bool) -> Table:
        """Of two stacks of matrices, with maxima in place of the sums if asked."""
        lengths = (*left.shape[:2], right.shape[2])
        # NumPy is fast only along a long last axis.
        axes = sorted(range(3), key=lengths.__getitem__)
        moved = [0, *[axis + 1 for axis in axes]]
        left = np.ascontiguousarray(left.transpose(2, 0, 1)[:, :, :, None].transpose(moved))
        right = np.ascontiguousarray(right.transpose(1, 0, 2)[:, :, None].transpose(moved))
        combine = np.maximum if maximise else self.plus
        if math.prod(lengths) < _CELLS_WORTH_A_CALL:
            table = combine.reduce(self.times(left, right))
        else:
            table = self.times(left[0], right[0])
            term = np.empty_like(table)
            for position in range(1, len(left)):
                combine(table, self.times(left[position], right[position], out=term), out=table)
        return np.asarray(table.transpose([axes.index(axis) for axis in range(3)]))


class Floats(Semiring):
    zero = 0.0
    one = 1.0
    has_fast_sums = True

    def encode(self, table: Table) -> Table:
        return table.astype(float, copy=False)

    def divide(self, above: Table, below: Table) -> Table:
        # A cell is 0 or at least SMALLEST_FLOAT, so this changes no other.
        return np.asarray(above / (below + 1e-307))

    def lowest_tie(self, best: Any) -> Any:
        return best * (1 - _TIE)

    def sum_product(self, factors: Sequence[Factor], scope: Scope) -> Table:
        if not 0 < len(factors) <= _EINSUM_OPERANDS:
            return super().sum_product(factors, scope)
        letters: dict[str, str] = defaultdict(iter(ascii_letters).__next__)
        tables, subscripts = [], ""
        for names, table in factors:
            tables.append(table)
            for name in names:
                subscripts += letters[name]
            subscripts += ","
        subscripts = subscripts[:-1] + "->"
        for name in scope:
            subscripts += letters[name]
        return np.asarray(np.einsum(subscripts, *tables))

    def matrix_product(self, left: Table, right: Table, maximise: bool) -> Table:
        return super().matrix_product(left, right, maximise) if maximise else np.asarray(left @ right)


class Logarithms(Semiring):
    times = np.add
    plus = np.logaddexp
    zero = -math.inf
    one = 0.0

    def encode(self, table: Table) -> Table:
        if table.dtype == object:
            return np.array([to_log(cell) for cell in table.flat]).reshape(table.shape)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(table))

    def decode(self, table: Table) -> Table:
        """Floats, with a Decimal for each cell that is out of their range."""
        return np.array([from_log(cell) for cell in table.ravel().tolist()]).reshape(table.shape)

    def divide(self, above: Table, below: Table) -> Table:
        return np.asarray(above - np.where(below == self.zero, 0.0, below))

    def lowest_tie(self, best: Any) -> Any:
        return best - _TIE * max(1.0, -best / 100)


def _others(factors: Sequence[Factor], scope: Scope) -> Scope:
    return tuple({name: None for factor in factors for name in factor.scope if name not in scope})


def floor_of(table: Table) -> float:
    """The least cell that is not zero; 0.0 if that is a Fraction too small for a float."""
    return float(np.minimum.reduce(table, None, where=table != 0, initial=1))
