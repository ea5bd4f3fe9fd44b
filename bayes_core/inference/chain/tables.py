"""A chain's numbers: where it starts, how it moves, and how likely each state makes what is observed."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import Struct, field

from bayes_core import limits
from bayes_core.distributions.building import density_of
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, at
from bayes_core.inference.elimination.arithmetic import Logarithms
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.derivation.tabulation import tabulate
from bayes_core.inference.elimination.factor import Table
from bayes_core.inference.log_density import log_density
from bayes_core.inference.observations import Observations
from bayes_core.model.expressions import Expr, Number, State
from bayes_core.model.model import Chain, Distribution, Mixture
from bayes_core.model.scope import symbols_in
from bayes_core.model.unroll import map_law

# Past so many products a pass in fractions is slow, and nobody would read its digits.
_EXACT_PRODUCTS = 2_000
_Law = Distribution | Mixture


class ChainTables(Struct, frozen=True, eq=False):
    """`emissions` has a row for each state and a column for each of `outcomes`; `laws` has a law for each state."""

    chain: Chain
    start: Table
    transition: Table
    emissions: Mapping[str, Table]
    outcomes: Mapping[str, tuple[State, ...]]
    laws: Mapping[str, tuple[_Law, ...]]
    passes: dict[Hashable, Any] = field(default_factory=dict)

    def is_exact(self, observed: Observations, count: int) -> bool:
        """Whether a pass over so many steps is made in fractions."""
        if any(name in self.laws for name in observed.values) or count * self.transition.size > _EXACT_PRODUCTS:
            return False
        tables = [self.start, self.transition, *(self.emissions[name] for name in observed.values)]
        if not all(table.dtype.hasobject for table in tables):
            return False
        bits = sum(max(cell.denominator.bit_length() for cell in table.flat) for table in tables[1:])
        return count * bits <= limits.EXACT_BITS

    def likelihoods(self, observed: Observations, count: int, *, is_exact: bool) -> Table:
        """A row for each of the first steps, and a column for each state: fractions, or else logarithms."""
        size = len(self.start)
        if count * size * size > limits.PRODUCT_CELLS or count * size > limits.CHAIN_CELLS:
            raise LimitError("chain.too_large", steps=f"{count:,}", states=f"{size:,}")
        rows = np.full((count, size), Fraction(1)) if is_exact else np.zeros((count, size))
        for name, values in observed.values.items():
            seen = np.flatnonzero(~np.isnan(values[:count]))
            if is_exact:
                rows[seen] *= self._columns(name, values[seen])
            elif name in self.emissions:
                rows[seen] += self._columns(name, values[seen], in_logs=True)
            else:
                variable, constants = self.chain.variable(name), self.chain.first_step.constants
                logs = [log_density(law, values[seen], constants, variable.domain) for law in self.laws[name]]
                rows[seen] += np.transpose(logs)
        return rows

    def _columns(self, name: str, values: Table, *, in_logs: bool = False) -> Table:
        # A last column of zeros is for a count that no state can give.
        table = np.column_stack([self.emissions[name], self.emissions[name][:, 0] * 0])
        if not self.chain.states_of(name):
            positions = {float(state.number or 0): at for at, state in enumerate(self.outcomes[name])}
            values = np.array([positions.get(each, -1) for each in values.tolist()])
        return np.asarray((Logarithms().encode(table) if in_logs else table).T[values.astype(int)])

    def distributions(self, name: str) -> list[Univariate]:
        """Of a variable at one step, in each state."""
        if name in self.emissions:
            return [Finite.of_states(self.outcomes[name], row) for row in self.emissions[name].tolist()]
        return [density_of(law, self.chain.first_step.constants) for law in self.laws[name]]


def tables_of(chain: Chain) -> ChainTables | None:
    """None unless every law is in numbers."""
    model, first = chain.first_step, chain.member(chain.steps[0])
    if symbols_in(model):
        return None
    tables = ModelTables(model)
    nodes, second = tables.network.nodes, chain.member(chain.steps[1])
    if second not in nodes:
        return None
    size = len(chain.states)
    emissions = {chain.name: np.array([[Fraction(i == j) for j in range(size)] for i in range(size)])}
    emissions |= {name: nodes[name].table for name in chain.emitted if name in nodes}
    outcomes = {name: tables.states[first if name == chain.name else name] for name in emissions}
    laws = {name: _laws(chain, name) for name in chain.emitted if name not in nodes}
    return ChainTables(chain, nodes[first].table, nodes[second].table, emissions, outcomes, laws)


def _laws(chain: Chain, name: str) -> tuple[_Law, ...]:
    variable, constants = chain.variable(name), chain.first_step.constants
    axes = {variable.parents[0]: chain.states}

    def in_state(position: int) -> _Law:
        def value(argument: Expr) -> Expr:
            return Number(Fraction(tabulate(argument, axes, constants).cells((len(chain.states),)).item(position)))

        law = map_law(variable.law, value)
        assert isinstance(law, Distribution | Mixture)
        # Building it refuses an argument that is out of its range.
        density_of(law, constants)
        return law

    with at(variable.place):
        return tuple(map(in_state, range(len(chain.states))))
