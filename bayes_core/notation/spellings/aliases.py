"""Spellings that only the whole block settles: `σ²` as a name, `x_i` and `μ_z` as members, a network file's names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from bayes_core.model.expressions import Binary, Expr, Index, Name, Number, names_in, rewrite
from bayes_core.model.names import canonical
from bayes_core.notation.syntax import Assignment, FileNode, LawLine, NamesLine, Statement, target_name

_Statement = TypeVar("_Statement", bound=Statement)


class Aliases(Struct, frozen=True):
    squares: frozenset[str]
    in_file: Mapping[str, str]
    picks: frozenset[str]

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> Aliases:
        targets: list[Expr] = []
        for statement in statements:
            targets += (statement.target,) if isinstance(statement, Assignment) else statement.declares()
        squares = {name for target in targets if (name := names_in(target)[0]).endswith("²")}
        for line in statements:
            if isinstance(line, NamesLine):
                squares.update(names_in(name)[0] + "²" for name in line.names if _squared(name))
        nodes = [target_name(each) for each in statements if isinstance(each, FileNode)]
        in_file = {canonical(name): name for name in nodes} | {name: name for name in nodes}
        return cls(frozenset(squares), in_file, _picks(statements, targets))

    def settled(self, statement: _Statement) -> _Statement:
        if isinstance(statement, FileNode) or not (self.squares or self.in_file or self.picks or statement.loops):
            return statement
        indices = [loop.index for loop in statement.loops]
        return statement.mapped(lambda expression: rewrite(expression, lambda node: self._node(node, indices)))

    def _node(self, node: Expr, indices: Sequence[str]) -> Expr:
        if (base := _squared(node)) and base.name + "²" in self.squares:
            return Index(base.name + "²", base.indices) if isinstance(base, Index) else Name(base.name + "²")
        if not isinstance(node, Name):
            return node
        if name := self.in_file.get(node.written) or self.in_file.get(node.name):
            return Name(name, node.written)
        head, _, tail = node.name.rpartition("_")
        return Index(head, (Name(tail),)) if (head and tail in indices) or node.name in self.picks else node


def _picks(statements: Sequence[Statement], targets: Sequence[Expr]) -> frozenset[str]:
    """Each `μ_z` that is no name itself, where μ is a list and z a random variable."""
    lists = {each.target for each in statements if isinstance(each, Assignment) and len(each.values) > 1}
    if not lists:
        return frozenset()
    drawn = {target for each in statements for target in each.declares()}
    used = names_in(*(law for each in statements if isinstance(each, LawLine) for law in each.rivals))
    parts = (name.rpartition("_") for name in used if Name(name) not in targets)
    return frozenset(f"{head}_{tail}" for head, _, tail in parts if Name(head) in lists and Name(tail) in drawn)


def _squared(node: Expr) -> Name | Index | None:
    match node:
        case Binary("^", Name() | Index() as base, Number(value)) if value == 2:
            return base
    return None
