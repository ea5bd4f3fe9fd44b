"""A model as a network: the states and the table of each variable that has them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import partial

import numpy as np

from bayes_core import limits
from bayes_core.errors import at
from bayes_core.inference.elimination import factor
from bayes_core.inference.elimination.arithmetic import SMALLEST_FLOAT
from bayes_core.inference.elimination.derivation.finite_laws import (
    declared_states,
    is_finite,
    require_small,
    written_out,
)
from bayes_core.inference.elimination.derivation.tabulation import shape_of, tabulate
from bayes_core.inference.elimination.network import Network, Node
from bayes_core.model.expressions import Expr, Name, State, names_in, substitute
from bayes_core.model.graph import Graph
from bayes_core.model.laws import expressions_of, is_yes_no
from bayes_core.model.model import Model, States, Table, Variable
from bayes_core.model.unroll import map_law
from bayes_core.numerics.rounding import is_readable, rounded
from bayes_core.structs import replace

TEACHING_VARIABLES = 12
_TEACHING_CELLS = 600
# A variance has twice the digits of a probability, and must still be a number that can be written.
_EXACT_BITS = limits.NUMBER_DIGITS * math.log2(10) / 2
_STATES_WHEN_UNKNOWN = 2


class ModelTables:
    """`network` has each variable whose table, and whose ancestors' tables, are all numbers.

    `numeric` has those too whose laws and ancestors' laws have numbers, but which are no tables: a Normal child.
    `graph` has every variable, and for each `<->` the hidden cause that it stands for.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.states: dict[str, tuple[State, ...]] = {}
        self._written: dict[Hashable, tuple[tuple[State, ...], factor.Table]] = {}
        nodes: dict[str, Node] = {}
        potentials = model.markov.potentials if model.markov else ()
        self.numeric = {name for each in potentials if each.table for name in each.variables}
        for name, variable in model.variables.items():
            if variable.law and self.numeric.issuperset(variable.parents) and not self.is_symbolic(name):
                self.numeric.add(name)
            with at(variable.place):
                if (variable.law is None or is_finite(variable)) and (states := declared_states(variable)):
                    self.states[name] = states
                cells = self._cells(variable) if all(parent in nodes for parent in variable.parents) else None
            if cells is not None:
                nodes[name] = Node(name, tuple(state.label for state in self.states[name]), variable.parents, cells)
        self.network = Network(_in_fitting_numbers(list(nodes.values()), model))
        self.yes_no = frozenset(name for name, variable in model.variables.items() if is_yes_no(variable))
        self.graph = Graph.of(model)

    def size(self, name: str) -> int:
        return len(self.states[name]) if name in self.states else _STATES_WHEN_UNKNOWN

    def cells_of(self, names: Iterable[str]) -> int:
        return math.prod(map(self.size, names))

    def can_be_summed(self, name: str) -> bool:
        variable = self.model.variables.get(name)
        if variable is None or variable.law is None:
            return True
        return is_finite(variable) and (name in self.states or name not in self.numeric)

    def positions(self, labels: Mapping[str, str]) -> dict[str, int]:
        return self.network.observed({name: label for name, label in labels.items() if name in self.network.nodes}) | {
            name: [state.label for state in self.states[name]].index(label)
            for name, label in labels.items()
            if name not in self.network.nodes and name in self.states
        }

    def has_symbols(self, *expressions: Expr) -> bool:
        known = (self.model.variables, self.model.constants)
        return any(all(name not in names for names in known) for name in names_in(*expressions))

    def is_symbolic(self, name: str) -> bool:
        variable = self.model.variables[name]
        if isinstance(variable.law, Table):
            return variable.law.symbolic
        return self.has_symbols(*expressions_of(variable.law))

    def with_derived(self, names: Iterable[str]) -> ModelTables:
        """Each derived quantity among the names becomes a variable that its arguments determine."""
        model = self.model
        added = {name: self._determined(name) for name in names if name in model.derived}
        if not added:
            return self
        derived = {name: expression for name, expression in model.derived.items() if name not in added}
        return ModelTables(replace(model, variables={**model.variables, **added}, derived=derived))

    def _determined(self, name: str) -> Variable:
        expression = self.model.derived[name]
        parents = self.graph.in_order(names_in(expression))
        place = next(iter(self.model.variables.values())).place
        if self.has_symbols(expression) or any(parent not in self.states for parent in parents):
            return Variable(name, place, parents)
        axes = {parent: self.states[parent] for parent in parents}
        table = tabulate(expression, axes, self.model.constants)
        values = sorted(table.values)
        require_small(name, math.prod(shape_of(axes)) * len(values))
        rows = [[Fraction(value == each) for each in values] for value in table.values]
        states = tuple(map(state_of, values))
        return Variable(name, place, parents, States(states), Table(replace(table, values=rows).cells(shape_of(axes))))

    def _cells(self, variable: Variable) -> factor.Table | None:
        if not is_finite(variable) or self.is_symbolic(variable.name):
            return None
        if isinstance(variable.law, Table):
            return variable.law.cells
        parents = {parent: self.states[parent] for parent in variable.parents}
        # The members of a plate mostly have one table, and differ only in the names of their parents.
        by_position = {parent: Name(f"({position})") for position, parent in enumerate(parents)}
        key = map_law(variable.law, partial(substitute, values=by_position)), variable.domain, *parents.values()
        if key not in self._written:
            states, cells = written_out(variable, parents, self.model.constants)
            is_exact = all(isinstance(cell, Fraction) for cell in cells.flat)
            self._written[key] = states, cells if is_exact else cells.astype(float)
        self.states[variable.name], cells = self._written[key]
        return cells


def state_of(value: Fraction | float) -> State:
    """A computed number as a state."""
    decimal = rounded(value, limits.DIGITS)
    return State(str(value if isinstance(value, Fraction) and not decimal.exact else decimal), Fraction(value))


def _in_fitting_numbers(nodes: list[Node], model: Model) -> list[Node]:
    """Fractions for a network that a reader could work by hand, and floats where fractions would grow too long."""
    if len(nodes) <= TEACHING_VARIABLES and sum(node.table.size for node in nodes) <= _TEACHING_CELLS:
        nodes = [_as_written(node) if isinstance(model.variables[node.name].law, Table) else node for node in nodes]
    exact = (node.table for node in nodes if node.table.dtype.hasobject)
    if sum(max(cell.denominator.bit_length() for cell in table.flat) for table in exact) <= _EXACT_BITS:
        return nodes
    return [replace(node, table=node.table.astype(float)) if node.floor > SMALLEST_FLOAT else node for node in nodes]


def _as_written(node: Node) -> Node:
    """The decimals that a file holds, if they are short and each row of them sums to 1."""
    if node.table.dtype.hasobject:
        return node
    cells = [Fraction(repr(cell)) for cell in node.table.ravel().tolist()]
    table = np.array(cells, dtype=object).reshape(node.table.shape)
    return replace(node, table=table) if all(map(is_readable, cells)) and np.all(table.sum(axis=-1) == 1) else node
