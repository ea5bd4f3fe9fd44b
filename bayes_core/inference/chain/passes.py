"""The forward, backward and Viterbi passes. They are one recursion, in the arithmetic of the elimination."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core.inference.chain.tables import ChainTables
from bayes_core.inference.elimination.arithmetic import SMALLEST_FLOAT, Floats, Logarithms, Semiring, floor_of
from bayes_core.inference.elimination.factor import Table
from bayes_core.inference.observations import Observations
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, from_log

_LOGS = Logarithms()
_LEAST_LOG = math.log(SMALLEST_FLOAT)
_KEPT_PASSES = 4


class Sweep(Struct, frozen=True, eq=False):
    """The message before and after each step's likelihood, in fractions or in logarithms.

    Each row of `after` has been divided by its total, which is in `totals`.
    """

    numbers: Semiring
    before: Table
    after: Table
    totals: Table

    def scale(self, count: int) -> Real:
        """The product of the first so many totals."""
        if self.totals.dtype.hasobject:
            return Fraction(math.prod(self.totals[:count]))
        return from_log(float(self.totals[:count].sum()))

    def unscaled_before(self, at: int) -> list[Real]:
        return self._times(self.before[at], at)

    def unscaled_after(self, at: int) -> list[Real]:
        return self._times(self.after[at], at + 1)

    def _times(self, row: Table, count: int) -> list[Real]:
        scale = self.scale(count)
        return [reals.product(cell, scale) for cell in decoded(row).tolist()]


def decoded(table: Table) -> Table:
    if table.dtype.hasobject:
        return table
    return _LOGS.decode(table) if (table[table > -np.inf] < _LEAST_LOG).any() else np.exp(table)


def _recursion(numbers: Semiring, start: Table, matrix: Table, likelihoods: Table, maximise: bool = False) -> Sweep:
    before, after = np.empty_like(likelihoods), np.empty_like(likelihoods)
    totals = np.empty_like(likelihoods[:, 0])
    times, combine = numbers.times, (np.maximum if maximise else numbers.plus).reduce
    over = np.subtract if isinstance(numbers, Logarithms) else np.true_divide
    message = start
    for at, likelihood in enumerate(likelihoods):
        before[at] = message
        product = times(message, likelihood)
        totals[at] = total = combine(product)
        after[at] = message = product if total == numbers.zero else over(product, total)
        message = message @ matrix if numbers.has_fast_sums else combine(times(message[:, None], matrix))
    return Sweep(numbers, before, after, totals)


def sweep(start: Table, matrix: Table, likelihoods: Table, *, maximise: bool = False) -> Sweep:
    """The arguments are all fractions or all logarithms. Sums are tried in floats, and kept if none can underflow."""
    if likelihoods.dtype.hasobject:
        return _recursion(Semiring(), start, matrix, likelihoods, maximise)
    if not maximise:
        peaks = np.nan_to_num(likelihoods.max(axis=1), neginf=0.0)
        scaled = likelihoods - peaks[:, None]
        least = sum(each.min(where=each > -np.inf, initial=0.0) for each in (start, matrix, scaled))
        if least > _LEAST_LOG:
            found = _recursion(Floats(), np.exp(start), np.exp(matrix), np.exp(scaled))
            if least + math.log(floor_of(found.after)) > _LEAST_LOG:
                before, after, totals = map(_LOGS.encode, (found.before, found.after, found.totals))
                return Sweep(_LOGS, before, after, totals + peaks)
    return _recursion(_LOGS, start, matrix, likelihoods, maximise)


class Passes:
    """The passes for one set of observations, over the chain's `steps`. Each is made when it is first needed."""

    def __init__(self, tables: ChainTables, observed: Observations, last: int) -> None:
        self.tables, self.chain, self.observed = tables, tables.chain, observed
        self.steps = range(self.chain.steps[0], last + 1)
        is_exact = tables.is_exact(observed, len(self.steps))
        self.numbers = Semiring() if is_exact else _LOGS
        self.likelihoods = tables.likelihoods(observed, len(self.steps), is_exact=is_exact)
        self.matrix = self.numbers.encode(tables.transition)

    @classmethod
    def of(cls, tables: ChainTables, observed: Observations, step: int) -> Passes:
        """Reaching as far as this step and every observation. The block's latest are kept for its next questions."""
        key = observed.key, max(step, observed.last)
        if key not in tables.passes:
            if len(tables.passes) == _KEPT_PASSES:
                del tables.passes[next(iter(tables.passes))]
            tables.passes[key] = cls(tables, observed, key[1])
        passes: Passes = tables.passes[key]
        return passes

    @cached_property
    def forward(self) -> Sweep:
        return sweep(self.numbers.encode(self.tables.start), self.matrix, self.likelihoods)

    @cached_property
    def backward(self) -> Sweep:
        """From the last step to the first."""
        return sweep(np.full_like(self.matrix[0], self.numbers.one), self.matrix.T, self.likelihoods[::-1])

    @property
    def is_impossible(self) -> bool:
        return bool((self.forward.totals == self.numbers.zero).any())

    @property
    def evidence(self) -> Real:
        return self.forward.scale(len(self.steps))

    @cached_property
    def smoothed(self) -> Table:
        """For each step, the belief given all the observations; not yet decoded."""
        numbers = self.numbers
        product = numbers.times(self.forward.after, self.backward.before[::-1])
        return numbers.divide(product, numbers.sum(product, (1,))[:, None])

    def predicted(self, step: int) -> list[Real]:
        at = step - self.steps[0]
        return [*(decoded(self.forward.before[at]) if at else self.tables.start).tolist()]

    def likelihood(self, step: int) -> list[Real]:
        """As typed, where it is read from tables."""
        at, alone = step - self.steps[0], self.observed.between(step, step)
        if self.numbers is _LOGS and self.tables.is_exact(alone, 1):
            return [*self.tables.likelihoods(alone, at + 1, is_exact=True)[at].tolist()]
        return [*decoded(self.likelihoods[at]).tolist()]

    def normaliser(self, step: int) -> Real:
        """The probability of this step's observations, given the earlier ones."""
        total: Real = decoded(self.forward.totals[step - self.steps[0] :][:1]).item()
        return total

    def filtered(self, step: int) -> list[Real]:
        return [*decoded(self.forward.after[step - self.steps[0]]).tolist()]

    def alpha(self, step: int) -> list[Real]:
        return self.forward.unscaled_after(step - self.steps[0])

    def beta(self, step: int) -> list[Real]:
        if step >= self.observed.last:
            return [Fraction(1)] * len(self.matrix)
        return self.backward.unscaled_before(self.steps[-1] - step)

    def belief(self, step: int) -> list[Real]:
        if step >= self.observed.last:
            return self.filtered(step)
        return [*decoded(self.smoothed[step - self.steps[0]]).tolist()]


class Trellis:
    """Viterbi's algorithm from the step `first` to the last of the passes. Earlier states are summed over."""

    def __init__(self, passes: Passes, first: int) -> None:
        self.passes, self.steps = passes, range(first, passes.steps.stop)
        skipped = first - passes.steps[0]
        start, likelihoods = passes.forward.before[skipped], passes.likelihoods[skipped:]
        self._sweep = sweep(start, passes.matrix, likelihoods, maximise=True)
        # Each step at which another state would have done as well, with that state.
        self.ties: list[tuple[int, int]] = []
        path = [self._chosen(self.steps[-1], self._best(self._sweep.after[-1]))]
        for step in reversed(self.steps[1:]):
            path.append(self._chosen(step - 1, self.pointers(step, path[-1])))
        self.path = path[::-1]

    def _chosen(self, step: int, states: list[int]) -> int:
        self.ties += [(step, state) for state in states[1:]]
        return states[0]

    def _best(self, row: Table) -> list[int]:
        values = row.tolist()
        lowest = self.passes.numbers.lowest_tie(max(values))
        return [state for state, value in enumerate(values) if value >= lowest]

    def pointers(self, step: int, state: int) -> list[int]:
        """The states one step earlier from which the best paths to this one come."""
        earlier = self._sweep.after[step - self.steps[0] - 1]
        return self._best(self.passes.numbers.times(earlier, self.passes.matrix[:, state]))

    def delta(self, step: int) -> list[Real]:
        return self._sweep.unscaled_after(step - self.steps[0])

    @property
    def best(self) -> Real:
        """The joint probability of the path and the observations."""
        return self._sweep.scale(len(self.steps))

    @property
    def probability(self) -> Real:
        return reals.ratio(self.best, self.passes.evidence)
