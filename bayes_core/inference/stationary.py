"""The distribution that a Markov chain's table leaves unchanged."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from bayes_core.answers.answer import Conclusion, Result
from bayes_core.errors import NoAnswerError
from bayes_core.inference.elimination import factor
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.model.chain import markov_chain
from bayes_core.model.model import Chain, Model, Table
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

_MOST_EXACT_STATES = 30


class StationaryDistribution(Conclusion, frozen=True, eq=False):
    """With a `period` above 1 the chain goes round in cycles, and need not approach this distribution."""

    chain: Chain
    transition: factor.Table
    masses: Sequence[Real]
    period: int

    @property
    def result(self) -> Result:
        return {state.label: mass for state, mass in zip(self.chain.states, self.masses, strict=True)}


def stationary_distribution(model: Model, name: str) -> StationaryDistribution:
    chain = markov_chain(model, name)
    node = chain and ModelTables(_with_any_start(chain)).network.nodes.get(chain.member(chain.steps[1]))
    if not (chain and node):
        raise NoAnswerError("repeated.no_chain", name=name)
    moves = np.asarray(node.table != 0)
    closed, *others = _closed_classes(moves)
    if others:
        first, second = (chain.states[each[0]].label for each in (closed, others[0]))
        raise NoAnswerError("chain.not_unique", name=name, first=first, second=second)
    table = node.table if len(closed) <= _MOST_EXACT_STATES else node.table.astype(float)
    masses = table[0] * 0
    masses[list(closed)] = _by_state_reduction(table[np.ix_(closed, closed)])
    return StationaryDistribution(chain, node.table, masses.tolist(), _period(moves[np.ix_(closed, closed)]))


def _with_any_start(chain: Chain) -> Model:
    """Where the chain starts does not matter, and need not be known."""
    model, first, size = chain.first_step, chain.variable(chain.name), len(chain.states)
    start = replace(first, law=Table(np.full(size, Fraction(1, size))))
    return replace(model, variables={**model.variables, first.name: start})


def _closed_classes(moves: NDArray[np.bool_]) -> list[tuple[int, ...]]:
    """The sets of states that reach one another and nothing else."""
    reaches = moves | np.eye(len(moves), dtype=bool)
    for state in range(len(moves)):
        reaches |= reaches[:, state, None] & reaches[state]
    recurrent = (row for state, row in enumerate(reaches) if reaches[row, state].all())
    return sorted({tuple(np.flatnonzero(row).tolist()) for row in recurrent})


def _by_state_reduction(table: factor.Table) -> factor.Table:
    """The Grassmann–Taksar–Heyman algorithm. It never subtracts, so it is exact in fractions and stable in floats."""
    for last in range(len(table) - 1, 0, -1):
        table[:last, last] /= table[last, :last].sum()
        table[:last, :last] += np.outer(table[:last, last], table[last, :last])
    weights = table[0] * 0 + 1
    for state in range(1, len(table)):
        weights[state] = weights[:state] @ table[:state, state]
    return np.asarray(weights / weights.sum())


def _period(moves: NDArray[np.bool_]) -> int:
    """The greatest common divisor of the lengths of the cycles, from a breadth-first search."""
    depths, order, period = {0: 0}, [0], 0
    for state in order:
        for target in np.flatnonzero(moves[state]).tolist():
            if target not in depths:
                depths[target] = depths[state] + 1
                order.append(target)
            period = math.gcd(period, depths[state] + 1 - depths[target])
    return period
