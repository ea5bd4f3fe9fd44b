"""Which line counts: a line replaces its counterpart in a used model, and none may be given twice in one block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from bayes_core.errors import NotationError
from bayes_core.messages import Message
from bayes_core.model.expressions import Name, names_in
from bayes_core.notation.syntax import Assignment, NamesLine, Statement, target_name

_Statement = TypeVar("_Statement", bound=Statement)


def given_twice(what: Message, first: Statement, second: Statement) -> NotationError:
    if first.place == second.place:
        return NotationError("notation.repeated_by_line", what=what, place=second.place)
    return NotationError("notation.given_twice", what=what, line=first.place.line, place=second.place)


def refuse_data_of_definitions(lines: Sequence[Assignment]) -> None:
    """`y = 1, 3` beside `y[i] = a * x[i]`, or `S = 4` beside `S = X + Y`."""
    numbers = {(each.target, each.layer): each for each in lines if not each.used}
    for line in (each for each in lines if each.used):
        name = target_name(line)
        if data := numbers.get((Name(name), line.layer)):
            first, second = sorted((line, data), key=lambda each: each.place.line)
            error = given_twice(Message("notation.value_of", name=name), first, second)
            error.mend = Message("combined.observed_definition", name=name)
            raise error


def require_same_states(line: Statement, among: Iterable[str], restated: Mapping[str, Statement]) -> None:
    """The numbers of a used line follow the states that it was written for."""
    for name in among:
        if name in restated and restated[name].layer > line.layer:
            raise NotationError("notation.states_changed", name=name, place=restated[name].place)


def latest(statements: Iterable[_Statement], key: Callable[[_Statement], str], what: str) -> dict[str, _Statement]:
    """The topmost statement for each key. `what` is the message that names a repeated one."""
    chosen: dict[str, _Statement] = {}
    for statement in sorted(statements, key=lambda each: each.layer):
        name = key(statement)
        if name in chosen and chosen[name].layer == statement.layer:
            raise given_twice(Message(what, name=name), chosen[name], statement)
        chosen[name] = statement
    return chosen


def symbols_and_rest(statements: Sequence[Statement]) -> tuple[dict[str, Statement], list[Statement]]:
    """The names that stay symbolic, and the statements still in force: a value and a symbol replace each other."""
    symbols: dict[str, Statement] = {}
    for line in statements:
        if isinstance(line, NamesLine) and line.key == "symbols":
            symbols |= dict.fromkeys(names_in(*line.names), line)
    rest = []
    for statement in statements:
        targets = (statement.target,) if isinstance(statement, Assignment) else statement.declares()
        name = next((name for target in targets if (name := names_in(target)[0]) in symbols), None) if symbols else None
        if name is not None and statement.layer > symbols[name].layer:
            del symbols[name]
        elif name is not None and (statement.layer == symbols[name].layer or not isinstance(statement, Assignment)):
            raise NotationError("notation.symbol_defined", name=name, place=statement.place)
        if name not in symbols:
            rest.append(statement)
    return symbols, rest
