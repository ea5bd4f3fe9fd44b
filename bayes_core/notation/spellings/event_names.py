"""Names that stand for something about another name: a state alone, `A'` and `Ā`, `+a`, and `x̄`."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from bayes_core.model.expressions import Compare, Expr, Logic, Name, Negate, Not, names_in, rewrite
from bayes_core.notation.data.data_syntax import DataLine
from bayes_core.notation.parsing.statements import variable_in
from bayes_core.notation.resolving.states import TRUTHS
from bayes_core.notation.spellings.marked_tables import is_own_table
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    FileNode,
    LabelLine,
    LawLine,
    MemberDatum,
    NamesLine,
    Statement,
    Syntax,
    TableLine,
)
from bayes_core.structs import replace

_Statement = TypeVar("_Statement", bound=Statement)
_MARKED = re.compile("(.+?)(?:'|[\u0304\u0305](.*))")
_TRUE = Name("true", "true")


class EventNames(Struct, frozen=True):
    """`anywhere` has what a name stands for in any place, and `as_event` what it stands for where an event is due."""

    anywhere: Mapping[str, Expr]
    as_event: Mapping[str, Expr]
    capitals: Mapping[str, str]

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> EventNames:
        tables: dict[str, list[TableLine]] = {}
        declared: set[str] = set()
        for line in statements:
            if isinstance(line, TableLine):
                tables.setdefault(names_in(line.target)[0], []).append(line)
            elif isinstance(line, Assignment | DomainLine | LawLine | ArrowLine | FileNode):
                declared.update(names_in(line.target, *line.declares()))
            elif isinstance(line, NamesLine) and line.key == "symbols":
                declared.update(names_in(*line.names))
        mentioned = {name for line in statements for name in line.mentioned}
        with_law = {names_in(each.target)[0] for each in statements if isinstance(each, LawLine | FileNode)}
        with_law |= tables.keys()
        states = [each for line in statements for each in _states_of(line)]
        counts = Counter(state.name for _, state in states)
        as_event: dict[str, Expr] = {
            state.name: Compare((variable, state), ("=",))
            for variable, state in states
            if counts[state.name] == 1
            and state.name not in declared
            and not (state.name in tables and variable.name in with_law)
        }
        not_events = {variable.name for variable, _ in states} | {
            names_in(line.target)[0]
            for line in statements
            if isinstance(line, Assignment | LawLine) and _is_numeric(line)
        }
        if any(isinstance(line, DataLine) for line in statements):
            # These can only be columns, which are not read yet.
            not_events |= mentioned - declared - with_law
        not_events |= {names_in(line.whole.target)[0] for line in statements if isinstance(line, MemberDatum)}
        anywhere: dict[str, Expr] = {}
        for name in mentioned - declared - counts.keys():
            marked = _MARKED.fullmatch(unicodedata.normalize("NFD", name)) if not name.isalnum() or name > "z" else None
            base = unicodedata.normalize("NFC", marked[1] + (marked[2] or "")) if marked else ""
            if base not in mentioned or (
                base in tables and is_own_table(tables.get(name, []), tables[base], statements)
            ):
                continue
            if base not in not_events:
                anywhere[name] = Not(Name(base))
            elif not name.endswith("'") and name not in tables:
                anywhere[name] = Apply("mean", (Name(base),))
        capitals = {
            name: name.capitalize()
            for name, lines in tables.items()
            if name.islower() and name not in declared and name.capitalize() not in with_law
            if name.capitalize() not in not_events
            if name.capitalize() in mentioned or any(_is_signed(name, line) for line in lines)
        }
        return cls(anywhere, as_event, capitals)

    def settled(self, statement: _Statement) -> _Statement:
        if isinstance(statement, DomainLine):
            return _with_signed_states(statement)
        if isinstance(statement, FileNode) or not (self.anywhere or self.as_event or self.capitals):
            return statement
        rule = self._capital if isinstance(statement, LabelLine | NamesLine | ArrowLine) else self._node
        statement = statement.mapped(lambda each: rewrite(each, rule))
        if isinstance(statement, LawLine):
            return replace(statement, stated=tuple(map(self._event, statement.stated)))
        if isinstance(statement, TableLine):
            subject = self._event(statement.subject)
            target = variable_in(subject) or statement.target
            if isinstance(target, Name) and target.name in self.capitals:
                target = Name(self.capitals[target.name])
                is_list = isinstance(subject, Name) and len(statement.values) > 1 and not statement.conditions
                subject = target if is_list else _in_capitals(subject, target)
            conditions = tuple(map(self._event, statement.conditions))
            return replace(statement, target=target, subject=subject, conditions=conditions)
        return statement

    def _capital(self, node: Expr) -> Expr:
        return Name(self.capitals[node.name]) if isinstance(node, Name) and node.name in self.capitals else node

    def _node(self, node: Expr) -> Expr:
        match node:
            case Name(name):
                return self.anywhere.get(name, node)
            case Compare((Name() as variable, value), ("=",)):
                return node.with_children((self._capital(variable), value))
            case Apply(function, arguments, given):
                is_of_events = function.lower() in ("p", "pr", "bf", "odds", "do", "mpe")
                arguments = tuple(map(self._event, arguments)) if is_of_events else tuple(map(self._capital, arguments))
                return Apply(function, arguments, tuple(map(self._event, given)))
            case Logic():
                return node.with_children(tuple(map(self._event, node.operands)))
        return node

    def _event(self, node: Expr) -> Expr:
        if isinstance(node, Not):
            return Not(self._event(node.operand))
        return self.as_event.get(node.name, node) if isinstance(node, Name) else node


def _states_of(line: Statement) -> Iterator[tuple[Name, Name]]:
    if isinstance(line, DomainLine) and isinstance(line.target, Name) and isinstance(line.domain, Syntax):
        items = _with_signed_states(line).domain.children() if line.domain.shape == "{}" else ()
        yield from ((line.target, each) for each in items if isinstance(each, Name) and each.name.lower() not in TRUTHS)
    elif isinstance(line, FileNode) and isinstance(line.target, Name) and not line.states.yes_no:
        yield from ((line.target, Name(label, label)) for label in line.states.labels)


def _with_signed_states(line: _Statement) -> _Statement:
    """`R in {+r, -r}` declares a yes/no variable."""
    match line:
        case DomainLine(domain=Syntax("{}", (Name(first), Negate(Name(second)) | Not(Name(second))))) if (
            first == second
        ):
            return replace(line, domain=Syntax("{}", (_TRUE, Name("false", "false"))))
    return line


def _is_numeric(line: Assignment | LawLine) -> bool:
    return isinstance(line, LawLine) or not isinstance(line.values[0], Logic | Not | Compare | Name)


def _is_signed(name: str, line: TableLine) -> bool:
    return re.search(rf"\( *[-+−]{re.escape(name)}\b", line.place.text) is not None


def _in_capitals(subject: Expr, variable: Name) -> Expr:
    if isinstance(subject, Name):
        return Compare((variable, _TRUE), ("=",))
    return subject.with_children((variable, *subject.children()[1:]))
