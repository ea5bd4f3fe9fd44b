"""Assembles a variable's table from the lines that give its cells, rows and columns."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, product

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, Place, at
from bayes_core.messages import Message
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Compare, Expr, Index, Name, Not, Number, State, names_in, number
from bayes_core.model.model import States, Table
from bayes_core.model.names import family_name
from bayes_core.model.spelling import spell
from bayes_core.notation.distributions.unknown_cells import can_sum_to_one
from bayes_core.notation.models.layers import require_same_states
from bayes_core.notation.parsing.statements import variable_in
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import state_of
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import (
    Assignment,
    DomainLine,
    FileNode,
    LabelLine,
    QuestionLine,
    Row,
    Statement,
    TableLine,
    target_name,
)
from bayes_core.numerics.rounding import TypedFraction, rounded

SUM_TOLERANCE = Fraction(1, 10**6)
Cell = Fraction | float | Expr
ParentStates = tuple[State, ...]


def read_table(child: str, lines: Sequence[TableLine | FileNode], names: Vocabulary) -> tuple[tuple[str, ...], Table]:
    """The parents and the table. Rows that the top layer leaves out come from a used model with the same parents."""
    layers = [list(group) for _, group in groupby(sorted(lines, key=lambda line: -line.layer), lambda line: line.layer)]
    top = layers[0][0]
    parents = _parents(top, names)
    table = _TableBuilder(child, parents, names, top.place)
    if isinstance(top, FileNode):
        require_same_states(top, (child, *parents), names.restated)
        return parents, top.table
    rows: dict[ParentStates, list[Cell]] = {}
    for layer in layers:
        if layer[0] is top or set(_parents(layer[0], names)) == set(parents):
            require_same_states(layer[0], (child, *parents), names.restated)
            rows = table.rows_of(layer) | rows
        if len(rows) == table.row_count:
            break
    return parents, table.completed(rows)


def typed_cells(line: TableLine, names: Vocabulary) -> Iterator[tuple[Place, dict[str, State], State, Cell]]:
    """Each cell that one line gives, with the states of the parents and of the child."""
    parents = _parents(line, names)
    table = _TableBuilder(_variable(line.target, names), parents, names, line.place)
    table.layer = line.layer
    for place, setting, cells in table.entries(line, parents):
        yield from ((place, setting, state, cell) for state, cell in cells.items())


def _parents(line: TableLine | FileNode, names: Vocabulary) -> tuple[str, ...]:
    if isinstance(line, FileNode):
        return line.parents
    with at(line.place):
        parents = tuple(_variable(term, names) for term in line.conditions)
        for parent in parents:
            if parents.count(parent) > 1:
                raise NotationError("tables.parent_twice", name=parent)
        return parents


def _variable(term: Expr, names: Vocabulary) -> str:
    node = variable_in(term)
    if not isinstance(node, Name):
        raise NotationError("model.no_plate", text=spell(term))
    name = node.name if node.name in names.domains else names.long_for(node.name)
    if name is None:
        if names.knows(node.name):
            raise NotationError("tables.not_a_parent", name=node.name)
        raise names.unknown(node.name, node.written)
    return name


class _TableBuilder:
    def __init__(self, child: str, parents: tuple[str, ...], names: Vocabulary, place: Place) -> None:
        self.child, self.parents, self.names, self.place = child, parents, names, place
        self.layer = 0
        with at(place):
            self.own = self.states(child)
            self.row_count = math.prod(len(self.states(parent).states) for parent in parents)

    def states(self, name: str) -> States:
        domain = self.names.domains[name]
        if not isinstance(domain, States):
            raise ModelError("tables.no_states", name=name, child=self.child)
        return domain

    def rows_of(self, lines: Sequence[TableLine | FileNode]) -> dict[ParentStates, list[Cell]]:
        if self.row_count * len(self.own.states) > limits.TYPED_TABLE_CELLS:
            raise LimitError(
                "tables.many_cells", name=self.child, limit=f"{limits.TYPED_TABLE_CELLS:,}", place=self.place
            )
        typed: dict[ParentStates, dict[State, Cell]] = {}
        places: dict[ParentStates, Place] = {}
        for line in lines:
            if isinstance(line, FileNode):
                return self._file_rows(line)
            self.layer = line.layer
            with at(line.place):
                if set(parents := _parents(line, self.names)) != set(self.parents):
                    raise ModelError(
                        "tables.parents_differ",
                        name=self.child,
                        parents=list(parents),
                        line=lines[0].place.line,
                        others=list(self.parents),
                    )
                for place, setting, cells in self.entries(line, parents):
                    row = tuple(setting[parent] for parent in self.parents)
                    if typed.setdefault(row, {}).keys() & cells.keys():
                        raise ModelError(
                            "tables.row_twice",
                            row=self._notation(row),
                            line=places[row].line,
                            hint=Message("tables.fills_every_row") if len(line.values) > 1 else None,
                            place=place,
                        )
                    typed[row] |= cells
                    places[row] = place
        rows = {}
        for row, cells in typed.items():
            with at(places[row]):
                rows[row] = self._normalized_row(row, cells)
        return rows

    def _file_rows(self, node: FileNode) -> dict[ParentStates, list[Cell]]:
        cells = np.moveaxis(
            node.table.cells, [node.parents.index(each) for each in self.parents], range(len(self.parents))
        )
        return dict(zip(self._parent_states(self.parents), cells.reshape(self.row_count, -1).tolist(), strict=True))

    def _parent_states(self, parents: Sequence[str]) -> Iterator[ParentStates]:
        return product(*(self.states(parent).states for parent in parents))

    def _notation(self, row: ParentStates, state: State | None = None) -> str:
        given = ", ".join(f"{parent}={each.label}" for parent, each in zip(self.parents, row, strict=True))
        return f"P({self.child}{f'={state.label}' if state else ''}{f' | {given}' if given else ''})"

    def _state(self, name: str, term: Expr) -> State | None:
        """The state in `¬A`, `a` or `A = state`; None for a bare name."""
        match term:
            case Compare((_, value), _):
                return self._labelled(name, value)
            case Not():
                return self._truth(name, holds=False)
        return None if names_in(term) == (name,) else self._truth(name, holds=True)

    def _labelled(self, name: str, label: Expr) -> State:
        if isinstance(label, Not | Compare):
            if _variable(label, self.names) != name:
                raise NotationError("tables.misplaced_state", text=spell(label), name=name)
            return self._state(name, label) or self._truth(name, holds=True)
        return state_of(name, self.states(name), label)

    def _truth(self, name: str, *, holds: bool) -> State:
        states = self.states(name)
        if not states.yes_no:
            raise NotationError("tables.name_alone", name=name, state=states.labels[0])
        return states.truth(holds)

    def entries(
        self, line: TableLine, parents: tuple[str, ...]
    ) -> Iterator[tuple[Place, dict[str, State], dict[State, Cell]]]:
        subject = self._state(self.child, line.subject)
        stated = {parent: self._state(parent, term) for parent, term in zip(parents, line.conditions, strict=True)}
        fixed = {parent: state for parent, state in stated.items() if state}
        bare = [parent for parent in parents if parent not in fixed]
        is_column = len(line.values) > 1 and bare and (subject or self.own.yes_no)
        if line.rows:
            for row in line.rows:
                with at(row.place):
                    yield self._labelled_entry(row, subject, fixed, bare)
        elif not is_column:
            if len(line.values) > 1 and not all(self.states(parent).yes_no for parent in bare):
                raise NotationError("tables.needs_labels", name=self.child)
            setting = fixed | {parent: self._truth(parent, holds=True) for parent in bare}
            yield line.place, setting, self._cells(subject, line.values)
        elif fixed and not subject:
            raise NotationError("tables.row_or_column", name=self.child, parents=list(bare), first=bare[0])
        else:
            count = math.prod(len(self.states(parent).states) for parent in bare)
            if len(line.values) != count:
                raise ModelError(
                    "tables.column_length", name=self.child, count=count, found=len(line.values), parents=list(bare)
                )
            for parent in bare:
                self._require_clear_order(parent, line.values)
            for states, value in zip(self._parent_states(bare), line.values, strict=True):
                yield line.place, fixed | dict(zip(bare, states, strict=True)), self._cells(subject, (value,))

    def _labelled_entry(
        self, row: Row, subject: State | None, fixed: dict[str, State], bare: list[str]
    ) -> tuple[Place, dict[str, State], dict[State, Cell]]:
        if not bare and len(row.labels) == 1 and subject is None:
            return row.place, fixed, self._cells(self._labelled(self.child, row.labels[0]), row.values)
        if len(row.labels) != len(bare):
            raise ModelError("tables.label_count", count=len(bare), parents=list(bare), found=len(row.labels))
        labels = row.labels
        if all(isinstance(label, Compare) for label in labels):
            by_name = {_variable(label, self.names): label for label in labels}
            labels = tuple(by_name[parent] for parent in bare) if by_name.keys() == set(bare) else labels
        setting = {parent: self._labelled(parent, label) for parent, label in zip(bare, labels, strict=True)}
        return row.place, fixed | setting, self._cells(subject, row.values)

    def _cells(self, subject: State | None, values: tuple[Expr, ...]) -> dict[State, Cell]:
        states = self.own.states
        if len(values) == 1 and (subject or self.own.yes_no):
            return {subject or self.own.truth(True): self._cell(values[0])}
        if subject:
            raise ModelError("tables.one_number", name=self.child, state=subject.label, found=len(values))
        if values == (Number(Fraction(1, len(states))),):
            return dict.fromkeys(states, Fraction(1, len(states)))
        if len(values) != len(states):
            hint = Message("tables.other_states", name=self.child) if self.own.yes_no else None
            if len(values) == 1:
                hint = Message("tables.one_state", name=self.child, state=states[-1].label, text=spell(values[0]))
            raise ModelError("tables.row_length", name=self.child, count=len(states), found=len(values), hint=hint)
        self._require_clear_order(self.child, values)
        return dict(zip(states, map(self._cell, values), strict=True))

    def _require_clear_order(self, name: str, values: Sequence[Expr]) -> None:
        """Books list 0 before 1, and a yes/no variable lists true first."""
        written = (name, *(base for base, members in self.names.members.items() if name in members))
        if len(set(values)) > 1 and any((each, self.layer) in self.names.zero_one for each in written):
            raise NotationError("readings.zero_one_order", name=written[-1])

    def _cell(self, node: Expr) -> Cell:
        resolver = Resolver(self.names)
        resolved = node if isinstance(node, Number) else resolver.expression(node)
        if not resolver.is_constant(resolved):
            return resolved
        value = evaluate_scalar(resolved, self.names.constants)
        if not 0 <= value <= 1:
            hint = Message("tables.percent", text=spell(node)) if 1 < value <= 100 else None
            raise ModelError("tables.not_a_probability", text=spell(node), hint=hint)
        if isinstance(node, Number) and (terms := re.fullmatch("([0-9]+)/([0-9]+)", node.written)):
            return TypedFraction(*map(int, terms.groups()))
        return value

    def _normalized_row(self, row: ParentStates, cells: dict[State, Cell]) -> list[Cell]:
        missing = [state for state in self.own.states if state not in cells]
        if missing and len(self.own.states) == 2:
            (known,) = cells.values()
            cells = cells | {missing[0]: _complement(known)}
        elif missing:
            raise ModelError("tables.missing_cell", cell=self._notation(row, missing[0]))
        ordered = [cells[state] for state in self.own.states]
        numbers = [cell for cell in ordered if not isinstance(cell, Expr)]
        if len(numbers) < len(ordered):
            if not missing and not can_sum_to_one(ordered, self.names):
                raise ModelError("readings.unknown_row_sum", row=self._notation(row))
            return ordered
        if missing and isinstance(numbers[0], Fraction):
            return ordered
        total = sum(numbers, Fraction(0))
        if isinstance(total, Fraction) and total == 1:
            return ordered
        if not -SUM_TOLERANCE <= total - 1 <= SUM_TOLERANCE:
            hint = Message("tables.fractions") if 0.989 < total < 1.011 else None
            raise ModelError("tables.row_sum", row=self._notation(row), total=rounded(total, 7), hint=hint)
        return [cell / total for cell in numbers]

    def completed(self, rows: dict[ParentStates, list[Cell]]) -> Table:
        for row in self._parent_states(self.parents):
            if row not in rows:
                raise ModelError("tables.missing_row", row=self._notation(row), place=self.place)
        flat = [cell for row in self._parent_states(self.parents) for cell in rows[row]]
        symbolic = any(isinstance(cell, Expr) for cell in flat)
        is_exact = symbolic or all(isinstance(cell, Fraction) for cell in flat)
        shape = [len(self.states(name).states) for name in (*self.parents, self.child)]
        return Table(np.array(flat, dtype=object if is_exact else np.float64).reshape(shape), symbolic)


def _complement(cell: Cell) -> Cell:
    if isinstance(cell, TypedFraction):
        count, total = cell.terms
        return TypedFraction(total - count, total)
    return Binary("-", number(1), cell) if isinstance(cell, Expr) else 1 - cell


def written_as_zero_one(statements: Sequence[Statement]) -> set[tuple[str, int]]:
    listed = {name for line in statements if isinstance(line, DomainLine | FileNode) for name in names_in(line.target)}
    found = set()
    only_asks_if_true = True
    for line in statements:
        for variable, value in _values_given(line):
            if isinstance(variable, Name | Index) and isinstance(value, Number) and value.written in ("0", "1"):
                only_asks_if_true &= isinstance(line, QuestionLine) and value.written == "1"
                spellings = {variable.name, (family_name(variable.name) or variable.name)}
                found |= {(name, line.layer) for name in spellings if listed.isdisjoint(spellings)}
    events = _given_as_events(statements) if only_asks_if_true else set()
    return {(name, layer) for name, layer in found if name not in events}


def _given_as_events(statements: Sequence[Statement]) -> set[str]:
    """`P(C) = 0.2` and `P(B | C) = 0.6, 0.3` speak of events, so a question's `C = 1` only says that C happens."""
    verdicts: dict[str, bool] = {}
    for line in (each for each in statements if isinstance(each, TableLine)):
        name = target_name(line)
        is_column = any(isinstance(term, Name | Index) for term in line.conditions)
        is_event = line.subject == line.target and not line.rows and (is_column or len(line.values) == 1)
        verdicts[name] = verdicts.get(name, True) and is_event
    return {name for name, is_event in verdicts.items() if is_event}


def _values_given(line: Statement) -> Iterator[tuple[Expr, Expr]]:
    if isinstance(line, Assignment):
        yield line.target, line.values[0]
    if isinstance(line, TableLine):
        bare: list[Expr] = [term for term in line.conditions if isinstance(term, Name | Index)]
        yield from (pair for row in line.rows for pair in zip(bare or [line.subject], row.labels, strict=False))
    if isinstance(line, TableLine | QuestionLine | LabelLine):
        for node in line.nodes:
            if isinstance(node, Compare) and node.operators in (("=",), ("!=",)):
                yield node.operands[0], node.operands[1]
