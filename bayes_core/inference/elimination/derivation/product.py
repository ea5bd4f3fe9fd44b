"""The product decomposition for one question: its factors, and the variables that are summed out of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Literal

from msgspec import Struct

from bayes_core.errors import NoAnswerError
from bayes_core.inference.elimination.derivation.joint import JointQuery, Row, cell_at, truth_table
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.executor import Run, execute, has_short_fractions
from bayes_core.inference.elimination.factor import Factor, Scope, Table
from bayes_core.inference.elimination.planner import Plan, make_plan
from bayes_core.messages import Message
from bayes_core.model import model
from bayes_core.model.expressions import Expr, State, names_in
from bayes_core.model.model import Potential
from bayes_core.model.undirected import potentials_of
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

# A product of more factors than this is not written out, nor is each stage of its elimination.
DETAILED_FACTORS = 16


class ConditionalTable(Struct, frozen=True):
    name: str
    parents: Sequence[str]


class CliqueFactor(Struct, frozen=True):
    """A table on a clique tree: of one clique, or of a sender and a receiver. `variables` include observed ones."""

    kind: Literal["potential", "message", "belief", "weight"]
    cliques: tuple[int, ...]
    variables: Scope


class LabelledFactor(Struct, frozen=True, eq=False):
    """A factor: a variable's table, a potential, the indicator of a condition, or the new factor with this number.

    `table` is None in a derivation in symbols, and where it is too large to be shown.
    """

    source: ConditionalTable | Potential | CliqueFactor | Expr | int
    scope: Scope
    table: Table | None = None
    is_likelihood: bool = False

    def at(self, row: Row) -> Real:
        assert self.table is not None
        return cell_at(Factor(self.scope, self.table), row)


def product_at(parts: Iterable[LabelledFactor], row: Row) -> Real:
    return reduce(reals.product, [part.at(row) for part in parts] or [Fraction(1)])


class Product(Struct, frozen=True, eq=False):
    """`variables` have their tables among the `parts`, in topological order; `dropped` ones are barren."""

    joint: JointQuery
    variables: Scope
    hidden: Scope
    dropped: Scope
    parts: Sequence[LabelledFactor]
    sizes: Mapping[str, int]
    states: Mapping[str, tuple[State, ...]]
    yes_no: Collection[str]
    numeric: bool

    @property
    def detailed(self) -> bool:
        return len(self.parts) <= DETAILED_FACTORS

    def plan(self, parts: Sequence[LabelledFactor], kept: Scope, order: Sequence[str] = ()) -> Plan:
        present = {name for part in parts for name in part.scope}
        sizes = {name: size for name, size in self.sizes.items() if name in present}
        maximised = self.joint.asked if self.joint.maximised and not kept else ()
        return make_plan([part.scope for part in parts], sizes, kept, maximised=maximised, order=order)


def run_of(plan: Plan, parts: Sequence[LabelledFactor]) -> Run:
    tables = [part.table for part in parts if part.table is not None]
    factors = list(map(Factor, plan.scopes, tables))
    if any(isinstance(part.source, Potential | CliqueFactor) for part in parts):
        return execute(plan, factors, in_logs=not has_short_fractions(plan, tables))
    return execute(plan, factors, in_logs=any(part.is_likelihood for part in parts))


def relevant_to(tables: ModelTables, joint: JointQuery) -> Scope:
    """The question's variables and their ancestors. The others are barren, but no variable of a Markov network is."""
    graph = tables.graph
    if tables.model.markov:
        return tuple(graph.parents)
    return graph.in_order(graph.ancestors(name for name in joint.names if name in graph.parents))


def require_numbers(what: str | Message, tables: ModelTables, joint: JointQuery, *expressions: Expr) -> None:
    if is_numeric(tables, joint) and not tables.has_symbols(*expressions):
        return
    if tables.model.markov and not tables.numeric:
        raise NoAnswerError("undirected.needs_numbers", what=what)
    # In topological order, so the first is the one to blame.
    lacking = [name for name in relevant_to(tables, joint) if name not in tables.numeric]
    name = next((name for name in lacking if name not in tables.graph.hidden), None)
    if name is None:
        raise NoAnswerError("elimination.in_symbols", what=what)
    raise NoAnswerError("elimination.no_table", what=what, name=name)


def is_numeric(tables: ModelTables, joint: JointQuery) -> bool:
    in_symbols = tables.has_symbols(*joint.fixed.values(), *joint.events)
    return not in_symbols and all(name in tables.numeric for name in joint.names if name in tables.graph.parents)


def product_of(tables: ModelTables, joint: JointQuery, variables: Scope, *, numeric: bool) -> Product:
    graph, fixed = tables.graph, joint.fixed
    observed = tables.positions(joint.labels) if numeric else {}
    parts = _markov_factors(tables, joint, observed, numeric=numeric) if tables.model.markov else []
    for name in () if tables.model.markov else variables:
        source = ConditionalTable(name, graph.parents[name])
        if numeric and name in tables.network.nodes:
            parts.append(LabelledFactor(source, *tables.network.factor(name, observed)))
        elif numeric:
            from bayes_core.inference.elimination.derivation.likelihood import likelihood_of

            parts.append(LabelledFactor(source, *likelihood_of(tables, name, fixed), is_likelihood=True))
        else:
            parts.append(LabelledFactor(source, tuple(each for each in (*source.parents, name) if each not in fixed)))
    for event in joint.events:
        if numeric:
            parts.append(LabelledFactor(event, *truth_table(tables, event, fixed)))
        else:
            parts.append(LabelledFactor(event, graph.in_order(name for name in names_in(event) if name not in fixed)))
    sizes = {name: tables.size(name) for name in variables if name not in fixed}
    named, included = {*joint.asked, *joint.columns}, set(variables)
    hidden = tuple(name for name in sizes if name not in named)
    dropped = tuple(name for name in graph.parents if name not in included)
    return Product(joint, variables, hidden, dropped, parts, sizes, tables.states, tables.yes_no, numeric)


def _markov_factors(tables: ModelTables, joint: JointQuery, observed: Row, *, numeric: bool) -> list[LabelledFactor]:
    """The potentials, and the table of any derived quantity that is asked about."""
    found: list[tuple[Potential | ConditionalTable, Scope, Table | None]] = [
        (each, each.variables, each.table.cells if each.table else None) for each in potentials_of(tables.model)
    ]
    for name, variable in tables.model.variables.items():
        if variable.parents:
            cells = variable.law.cells if isinstance(variable.law, model.Table) else None
            found.append((ConditionalTable(name, variable.parents), (*variable.parents, name), cells))
    return [
        LabelledFactor(source, *Factor(scope, cells).at(observed))
        if numeric and cells is not None
        else LabelledFactor(source, tuple(name for name in scope if name not in joint.fixed))
        for source, scope, cells in found
    ]
