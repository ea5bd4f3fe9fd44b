"""Reads `U(A, rain)` and `L(θ, 0)`: a named table or formula, at other variables or at states."""

from __future__ import annotations

from collections.abc import Callable

from bayes_core.errors import NotationError
from bayes_core.model.expressions import Compare, Expr, Name, names_in, substitute
from bayes_core.model.model import States
from bayes_core.model.named_table import NamedTable
from bayes_core.model.names import canonical
from bayes_core.model.spelling import spell
from bayes_core.notation.resolving.states import state_of
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply
from bayes_core.structs import replace


def applied(node: Apply, names: Vocabulary, resolve: Callable[[Expr], Expr]) -> Expr | None:
    """None if the author has defined no such function."""
    name = canonical(node.function)
    if name in names.tables:
        return table_at(node, names).expression()
    if name not in names.parameters or name not in names.definitions:
        return None
    parameters = names.parameters[name]
    _require_arguments(node, len(parameters))
    values = dict(zip(parameters, map(resolve, node.arguments), strict=True))
    return substitute(names.definitions[name].expression, values)


def table_at(node: Apply, names: Vocabulary) -> NamedTable:
    """The table over the variables that the brackets name, cut at the states that they give."""
    table = names.tables[canonical(node.function)]
    _require_arguments(node, len(table.variables))
    variables, states, index = [], [], list[slice | int]()
    for argument, own, listed in zip(node.arguments, table.variables, table.states, strict=True):
        domain = names.states(argument)
        if isinstance(argument, Name) and domain and (domain.states == listed or argument.name == own):
            variables.append(argument.name)
            states.append(listed)
            index.append(slice(None))
            continue
        if isinstance(argument, Name) and names.owner(argument.name) and spell(argument) not in States(listed).labels:
            raise NotationError("named_tables.other_states", name=table.name, text=spell(argument), variable=own)
        is_setting = isinstance(argument, Compare) and names_in(argument)[0] == own and argument.operators == ("=",)
        value = argument.children()[1] if is_setting else argument
        index.append(listed.index(state_of(own, names.states(Name(own)) or States(listed), value)))
    if len(set(variables)) < len(variables):
        raise NotationError("named_tables.variable_twice", name=table.name)
    return replace(table, variables=tuple(variables), states=tuple(states), cells=table.cells[(*index, ...)])


def _require_arguments(node: Apply, count: int) -> None:
    if len(node.arguments) != count or node.given:
        raise NotationError("named_tables.arity", name=node.function, count=count, found=len(node.children()))
