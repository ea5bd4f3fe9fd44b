"""What a sum over the network is to give, and the product of tables that it runs over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product

import numpy as np
from msgspec import Struct, field

from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.derivation.tabulation import shape_of, tabulate
from bayes_core.inference.elimination.factor import Factor, Scope, Table
from bayes_core.inference.elimination.network import impossible_evidence
from bayes_core.model.expressions import Compare, Expr, Is, Logic, Name, Not, Number, State, equality, names_in
from bayes_core.model.questions import Event, Fixed, Free, Term, Terms
from bayes_core.model.spelling import spell
from bayes_core.numerics.rounding import Real

# The position of each variable's state.
Row = Mapping[str, int]


class JointQuery(Struct, frozen=True):
    """P(columns, asked, fixed, events). Where `normalised`, it is on the way to P(asked | all the rest).

    `featured` has those states of the asked variables that the question is about: their row is worked first.
    """

    asked: Scope
    columns: Scope
    fixed: Mapping[str, Expr]
    events: tuple[Expr, ...]
    normalised: bool = False
    maximised: bool = False
    featured: Row = field(default_factory=dict)

    @property
    def kept(self) -> Scope:
        return () if self.maximised else (*self.columns, *self.asked)

    @property
    def conditions(self) -> tuple[Term, ...]:
        return (*map(Fixed, self.fixed, self.fixed.values()), *map(Event, self.events))

    @property
    def given(self) -> Terms:
        return Terms((*map(Free, self.columns), *self.conditions))

    @property
    def names(self) -> Scope:
        """With the constants and symbols of the events."""
        return (*self.asked, *self.columns, *self.fixed, *names_in(*self.events))

    @property
    def labels(self) -> dict[str, str]:
        """The evidence, as a Network takes it."""
        return {name: value.label for name, value in self.fixed.items() if isinstance(value, State)}


def conditions_of(tables: ModelTables, *sides: Terms) -> list[Expr]:
    """All that the sides state, as conditions that hold together."""
    pending: list[Expr] = []
    for term in (term for side in sides for term in side.items):
        if isinstance(term, Event):
            pending.append(term.condition)
        elif isinstance(term, Fixed):
            if not isinstance(term.value, Expr):
                raise NoAnswerError("elimination.list_of_counts", name=term.name)
            pending.append(equality(term.name, term.value))
    conditions = []
    pending.reverse()
    while pending:
        condition = pending.pop()
        if isinstance(condition, Logic) and condition.operator == "and":
            pending += reversed(condition.operands)
        else:
            conditions.append(_by_states(tables, condition))
    return list(dict.fromkeys(conditions))


def _by_states(tables: ModelTables, condition: Expr) -> Expr:
    match condition:
        case Compare((Name(name), Number(value)), ("=",)):
            states = [state for state in tables.states.get(name, ()) if state.number == value]
        case Not(Is(Name(name), excluded)):
            states = [state for state in tables.states.get(name, ()) if state not in excluded]
        case _:
            return condition
    return Is(Name(name), tuple(states)) if states else condition


def joint_of(
    tables: ModelTables,
    asked: Iterable[str],
    columns: Sequence[str],
    conditions: Sequence[Expr],
    *,
    normalised: bool = False,
) -> JointQuery:
    """A condition that gives a variable one value is put into the tables, unless that variable is still needed."""
    asked = tuple(dict.fromkeys(name for name in asked if name not in columns))
    needed = {*asked, *columns}
    fixed: dict[str, Expr] = {}
    events = []
    for condition in conditions:
        assigned = _assignment(tables, condition)
        if assigned and assigned[0] not in needed and assigned[0] not in fixed:
            fixed[assigned[0]] = assigned[1]
        else:
            events.append(condition)
    return JointQuery(asked, tuple(dict.fromkeys(columns)), fixed, tuple(events), normalised)


def _assignment(tables: ModelTables, condition: Expr) -> tuple[str, Expr] | None:
    variables = tables.model.variables
    match condition:
        case Is(Name(name), (state,)):
            return name, state
        case Compare((Name(name), value), ("=",)) if name in variables:
            is_one_value = not any(each in variables for each in names_in(value))
            if is_one_value and (name not in tables.states or tables.has_symbols(value)):
                return name, value
    return None


def truth_table(tables: ModelTables, condition: Expr, fixed: Mapping[str, Expr]) -> Factor:
    """1 where the condition holds and 0 elsewhere, over those of its variables that are not fixed."""
    names = tables.graph.in_order(names_in(condition))
    axes = {name: (value,) if isinstance(value := fixed.get(name), State) else tables.states[name] for name in names}
    indicator = condition if isinstance(condition, Is) else Not(Not(condition))
    cells = tabulate(indicator, axes, tables.model.constants).cells(shape_of(axes))
    scope = tuple(name for name in names if name not in fixed)
    return Factor(scope, cells.reshape([len(axes[name]) for name in scope]))


def rows_of(scope: Scope, shape: Sequence[int]) -> Iterator[dict[str, int]]:
    """In the order of a table's cells."""
    return (dict(zip(scope, states, strict=True)) for states in product(*map(range, shape)))


def real(cell: Real) -> Real:
    """The engine never underflows, so a float that is zero is exactly zero."""
    return cell if cell else Fraction(0)


def cell_at(factor: Factor, row: Row) -> Real:
    return real(factor.table.item(*[row[name] for name in factor.scope]))


def cells_in(table: Table) -> list[Real]:
    return [real(cell) for cell in np.ravel(table).tolist()]


def cells_within(factor: Factor, row: Row) -> list[Real]:
    """Those that agree with a row of some of the factor's variables."""
    return cells_in(factor.table[tuple(row.get(name, slice(None)) for name in factor.scope)])


def impossible(joint: JointQuery) -> ImpossibleEvidenceError:
    said = [spell(each) for each in (*map(equality, joint.fixed, joint.fixed.values()), *joint.events)]
    return impossible_evidence(said)
