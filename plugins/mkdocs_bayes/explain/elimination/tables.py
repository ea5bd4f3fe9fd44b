"""The model's tables, labelled. A table that a plate repeats is shown once, and a large network's are cut short."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from bayes_core.errors import LimitError
from bayes_core.model.expressions import Expr, State
from bayes_core.model.model import Model, States, Table
from bayes_core.numerics.rounding import Real, is_readable
from bayes_core.records.elimination import ModelTables, factor, is_prior_and_data
from bayes_core.records.elimination import Row as StateRow
from bayes_core.structs import replace
from mkdocs_bayes import document
from mkdocs_bayes.document import Block, Details, Inline, Joined, Math, Row, Translations, say
from mkdocs_bayes.explain.elimination.writer import table_of
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context

_MOST_OPEN_TABLES = 8
_MOST_OPEN_CELLS = 160
_MOST_CELLS = 400
_MOST_COLUMNS = 6


def model_tables(context: Context) -> list[Block]:
    model, tex = context.model, context.tex
    states, cells = _cells(model)
    groups = _groups(model, cells)
    tables: list[Block] = []
    count = 0
    for name, copies in groups.items():
        if count > _MOST_CELLS:
            break
        table = _table(tex, states, name, cells[name])
        count += sum(len(row) - table.row_headers for row in table.rows)
        tables.append(replace(table, caption=_caption(tex, name, copies, table.caption)))
    if len(groups) <= _MOST_OPEN_TABLES and count <= _MOST_OPEN_CELLS:
        return [Row(tables)]
    key = "network.tables" if len(tables) == len(groups) else "network.first_tables"
    return [Details(say(key, shown=len(tables), count=len(groups)), [Row(tables)])]


def _cells(model: Model) -> tuple[Mapping[str, Sequence[State]], dict[str, factor.Table]]:
    """Typed tables, and in a network also those that a distribution gives."""
    laws = {name: variable.law for name, variable in model.variables.items()}
    typed = {name: law.cells for name, law in laws.items() if isinstance(law, Table)}
    domains = {name: variable.domain for name, variable in model.variables.items()}
    declared = {name: domain.states for name, domain in domains.items() if isinstance(domain, States)}
    if (
        len(typed) < len(laws)
        and not is_prior_and_data(model)
        and not any(each.plates for each in model.variables.values())
    ):
        # A table too large to list is no reason to withhold the answer.
        with suppress(LimitError):
            tables = ModelTables(model)
            found = {name: node.table for name, node in tables.network.nodes.items()} | typed
            return {**declared, **tables.states}, {name: found[name] for name in laws if name in found}
    return declared, typed


def _groups(model: Model, cells: Mapping[str, factor.Table]) -> dict[str, list[str]]:
    """Each table, with the next members of its plate that repeat it."""
    families = {member: base for base, members in model.members.items() for member in members}
    groups: dict[str, list[str]] = {}
    latest: dict[tuple[str, ...], str] = {}
    for name, table in cells.items():
        pattern = tuple(families.get(each, each) for each in (name, *model.variables[name].parents))
        if (first := latest.get(pattern)) and np.array_equal(cells[first], table):
            groups[first].append(name)
        else:
            groups[name], latest[pattern] = [], name
    return groups


def _table(tex: Typesetter, states: Mapping[str, Sequence[State]], name: str, cells: factor.Table) -> document.Table:
    parents = tex.model.variables[name].parents

    def cell(*positions: int) -> Inline:
        value = cells.item(*positions)
        return Math(tex.expression(value) if isinstance(value, Expr) else _as_written(tex, value))

    def across(row: StateRow) -> list[Inline]:
        return [cell(*row.values(), at) for at in range(len(states[name]))]

    if len(states[name]) > _MOST_COLUMNS:
        return table_of(tex, states, (*parents, name), [say("network.probability")], lambda row: [cell(*row.values())])
    header: list[Inline] = [tex.state_label(name, state.label) for state in states[name]]
    if name == "+":
        header = ["+", "−"]
    elif parents:
        # Beside the columns of the parents, a bare state would not say whose it is.
        header = [Joined((Math(tex.name(name)), each), " = ") for each in header]
    return table_of(tex, states, parents, header, across)


def _as_written(tex: Typesetter, value: Real) -> str:
    """A file's 0.1 is shown as 0.1, not padded as a rounded float would be."""
    if isinstance(value, float) and is_readable(short := Fraction(repr(value))) and tex.decimal(short)[1]:
        value = short
    return tex.number(value)


def _caption(tex: Typesetter, name: str, copies: Sequence[str], cut: Inline | None) -> Inline:
    parents = tex.model.variables[name].parents
    parts: list[Inline] = [Math(tex.conditional("P", [symbol(name)], map(symbol, parents)))]
    if labels := tex.model.labels.get(name):
        parts.append(Translations(labels))
    if copies:
        parts.append(say("network.same_table", names=names(copies)))
    return Joined((*parts, cut) if cut else tuple(parts), " · ")
