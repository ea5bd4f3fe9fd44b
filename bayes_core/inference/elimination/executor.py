"""Runs a plan on tables, and reads posteriors, marginals and likeliest states from the run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.inference.elimination.arithmetic import SMALLEST_FLOAT, Floats, Logarithms, Semiring, floor_of
from bayes_core.inference.elimination.backward import marginals_of
from bayes_core.inference.elimination.contraction import contract
from bayes_core.inference.elimination.factor import Factor, Scope, Table
from bayes_core.inference.elimination.planner import Elimination, Plan
from bayes_core.numerics.rounding import Real

# Past this many cells a run on Fractions would take a second, and nobody would read its digits.
_EXACT_CELLS = 50_000
# Longer fractions count as more cells.
_BITS_PER_CELL = 1000
_FLOAT = np.dtype(float)


def execute(
    plan: Plan, factors: Sequence[Factor], floors: Sequence[float] | None = None, *, in_logs: bool = False
) -> Run:
    """Exact if all tables hold Fractions and the plan and the fractions are small.

    Every cell must lie in [0, 1], unless the run is `in_logs`, which densities need, or `has_short_fractions`.
    `floors` may give for each table a lower bound of its cells that are not zero, to save finding one.
    """
    plan.check_size()
    scopes, kept = plan.scopes[len(factors) :], plan.kept
    if 1 in plan.sizes.values():
        # Axes of length 1 cost nothing, so no limit keeps their number below what NumPy allows.
        scopes, kept = [_wide(plan, scope) for scope in scopes], _wide(plan, kept)
        factors = [Factor(_wide(plan, scope), table.squeeze()) for scope, table in factors]
    if not in_logs:
        others = [table for _, table in factors if table.dtype != _FLOAT]
        if len(others) == len(factors) and all(each.dtype.hasobject for each in others) and _stays_short(plan, others):
            return _run(plan, list(factors), scopes, kept, Semiring())
        bounds = list(floors or [floor_of(table) for _, table in factors])
        floats = _encoded(Floats(), factors) if others else list(factors)
        try:
            return _run(plan, floats, scopes, kept, Floats(), bounds if prod(bounds) < SMALLEST_FLOAT else None)
        except _UnderflowError:
            pass
    return _run(plan, _encoded(Logarithms(), factors), scopes, kept, Logarithms())


def has_short_fractions(plan: Plan, tables: Sequence[Table]) -> bool:
    """Whether a run stays exact on tables whose cells may be above 1, as potentials are."""
    if plan.product_cells > _EXACT_CELLS or not all(isinstance(c, Fraction) for each in tables for c in each.flat):
        return False
    bits = sum(max(cell.numerator for cell in table.flat).bit_length() for table in tables)
    return bits <= limits.EXACT_BITS // 2 and _stays_short(plan, tables)


def _stays_short(plan: Plan, tables: Sequence[Table]) -> bool:
    """The denominator of any cell divides the product of the tables' common denominators."""
    most_bits = min(limits.EXACT_BITS, _BITS_PER_CELL * (_EXACT_CELLS // plan.product_cells))
    for table in tables:
        common = 1
        for denominator in {cell.denominator for cell in table.flat}:
            common = lcm(common, denominator)
            if common.bit_length() > most_bits:
                return False
        most_bits -= common.bit_length() - 1
    return plan.product_cells <= _EXACT_CELLS


class _UnderflowError(Exception):
    """A product of floats might lose cells. Rescaling would not help: two cells of one table can differ as much."""


def _wide(plan: Plan, scope: Scope) -> Scope:
    return tuple([name for name in scope if plan.sizes[name] > 1])


def _encoded(numbers: Semiring, factors: Sequence[Factor]) -> list[Factor]:
    return [Factor(scope, numbers.encode(table)) for scope, table in factors]


def _run(
    plan: Plan,
    factors: list[Factor],
    scopes: Sequence[Scope],
    kept: Scope,
    numbers: Semiring,
    floors: list[float] | None = None,
) -> Run:
    """Adds to the factors one for each step, with these scopes."""
    for (_, maximise, inputs, _, cells, _), scope in zip(plan.steps, scopes, strict=True):
        if floors is not None:
            floors.append(_floor_of_product(inputs, factors, floors))
        factors.append(Factor(scope, contract(numbers, [factors[each] for each in inputs], scope, cells, maximise)))
    if floors is not None:
        _floor_of_product(plan.left, factors, floors)
    left = [factors[number] for number in plan.left]
    product = left[0].aligned(kept) if len(left) == 1 else numbers.sum_product(left, kept)
    return Run(plan, numbers, factors, product, numbers.sum(product, None))


def _floor_of_product(inputs: Sequence[int], factors: Sequence[Factor], floors: Sequence[float]) -> float:
    """Bounds are multiplied, which is cheap; tables are read only when that leaves too little room."""
    floor = 1.0
    for number in inputs:
        floor *= floors[number]
    if floor < SMALLEST_FLOAT:
        floor = 1.0
        for number in inputs:
            table = factors[number].table
            floor *= floor_of(table) if floors[number] else 0.0
        if floor < SMALLEST_FLOAT:
            raise _UnderflowError
    return floor


class Run(Struct):
    """A finished elimination. It holds every factor, so keep what you read from it, not the run."""

    plan: Plan
    _numbers: Semiring
    _factors: Sequence[Factor]
    _product: Table
    _total: Table

    @property
    def exact(self) -> bool:
        return self._total.dtype.hasobject

    @property
    def is_zero(self) -> bool:
        return bool(self._total.item() == self._numbers.zero)

    @property
    def total(self) -> Real:
        """The sum of `joint`: the probability of the evidence, or with the likeliest states if the plan maximises."""
        total: Real = self._numbers.decode(self._total).item()
        return total

    @property
    def joint(self) -> Factor:
        """The final product, over the kept variables."""
        return self._decoded(self.plan.kept, self._product)

    @property
    def posterior(self) -> Factor:
        return self._decoded(self.plan.kept, self._numbers.divide(self._product, self._total))

    def factor(self, number: int) -> Factor:
        """A given or new factor of the plan, at its true values."""
        return self._decoded(self.plan.scopes[number], self._factors[number].table)

    def _decoded(self, scope: Scope, table: Table) -> Factor:
        return Factor(scope, self._numbers.decode(table).reshape([self.plan.sizes[name] for name in scope]))

    def marginals(self) -> dict[str, Table]:
        """The posterior of each eliminated variable, by one pass backward through a plan that only sums."""
        numbers = self._numbers
        posterior = Factor(_wide(self.plan, self.plan.kept), numbers.divide(self._product, self._total))
        found = marginals_of(self.plan, numbers, self._factors, posterior)
        # Rounding could leave a certain state just above 1.
        return {name: numbers.decode(np.minimum(table, numbers.one)) for name, table in found.items()}

    def likeliest(self) -> Iterator[dict[str, int]]:
        """Traces back each best choice of states for the maximised variables. More than one is a tie."""
        steps = [step for step in reversed(self.plan.steps) if step.maximise]
        chosen: dict[str, Any] = {}
        untried: list[list[int]] = []
        while True:
            for step in steps[len(untried) :]:
                untried.append(self._best_states(step, chosen))
                chosen[step.variable] = untried[-1].pop()
            yield dict(chosen)
            while untried and not untried[-1]:
                untried.pop()
            if not untried:
                return
            chosen[steps[len(untried) - 1].variable] = untried[-1].pop()

    def _best_states(self, step: Elimination, chosen: dict[str, Any]) -> list[int]:
        """Last state first."""
        if self.plan.sizes[step.variable] == 1:
            return [0]
        chosen[step.variable] = slice(None)
        row = None
        for number in step.inputs:
            scope, table = self._factors[number]
            part = table[tuple([chosen[name] for name in scope])]
            row = part if row is None else self._numbers.times(row, part)
        assert row is not None
        values = row.tolist()
        lowest = self._numbers.lowest_tie(max(values))
        return [state for state in range(len(values) - 1, -1, -1) if values[state] >= lowest]
