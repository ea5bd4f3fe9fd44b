"""A formula over lists holds row by row: `μ = α + β * x` is `μ[i] = α + β * x[i] for i in 1..N`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeGuard

from bayes_core.distributions import FAMILIES, ParametricFamily
from bayes_core.errors import ModelError
from bayes_core.model.expressions import Compare, Expr, Index, Name, names_in, number
from bayes_core.model.model import Plate
from bayes_core.model.series import Series
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.resolving.functions import is_aggregate, is_over_rows
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, Assignment, LawLine, Statement, target_name
from bayes_core.structs import replace


def row_by_row(statements: Sequence[Statement], names: Vocabulary, data: Mapping[str, int]) -> list[Statement]:
    """`data` has the length of each list of data. The bounds of the statements' own plates are settled."""
    lines = list(statements)
    whole = {
        target_name(each)
        for each in lines
        if isinstance(each, LawLine) and (family := _family(each)) and family.is_vector
    }
    lengths = {name: len(each) for name, each in names.constants.items() if isinstance(each, Series)}
    lengths |= {name: length for name, length in data.items() if name not in whole}
    plates: dict[int, Plate] = {}
    for line in lines:
        is_plated = isinstance(line, LawLine | Assignment) and isinstance(line.target, Index) and len(line.loops) == 1
        if is_plated and (span := line.loops[0].span) and span.start == 1:
            lengths.setdefault(line.mentioned[0], len(span))
    if not lengths:
        return lines
    taken = {name for each in lines for name in each.mentioned}
    pending = [at for at, line in enumerate(lines) if may_hold_by_row(line, names)]
    while ready := [at for at in pending if any(lists_in(formulas_of(lines[at]), lengths, names))]:
        targets = {lines[at].mentioned[0] for at in ready}
        for at in [at for at in ready if not targets & set(names_in(*formulas_of(lines[at])))] or ready:
            line = lines[at]
            assert isinstance(line, LawLine | Assignment)
            name = target_name(line)
            listed = list(dict.fromkeys([*lists_in(formulas_of(line), lengths, names), *[name] * (name in data)]))
            if len({lengths[each] for each in listed}) > 1:
                raise ModelError("model.lengths_differ", names=listed, place=line.place)
            length = lengths[name] = lengths[listed[0]]
            if length not in plates:
                letter = next((each for each in "ikmnt" if each not in taken and not names.knows(each)), "i'")
                plates[length] = Plate(letter, number(1), number(length))
                taken.add(letter)
            index = (Name(plates[length].index),)
            indexed = line.mapped(partial(_changed, lengths=lengths, names=names, member=partial(Index, indices=index)))
            lines[at] = replace(indexed, loops=(plates[length],))
            pending.remove(at)
    return lines


def _family(line: LawLine) -> type[ParametricFamily] | None:
    law = line.rivals[0]
    name = family_named(law.function) if isinstance(law, Apply) else None
    return FAMILIES[name] if name else None


def may_hold_by_row(line: Statement, names: Vocabulary) -> TypeGuard[LawLine | Assignment]:
    if line.loops or not (isinstance(line, LawLine | Assignment) and isinstance(line.target, Name)):
        return False
    if isinstance(line, LawLine):
        return not ((family := _family(line)) and family.takes_list())
    return len(line.values) == 1 and not names.knows(line.target.name)


def formulas_of(line: Statement) -> tuple[Expr, ...]:
    return line.rivals if isinstance(line, LawLine) else line.values if isinstance(line, Assignment) else ()


def _takes_whole_lists(node: Expr, names: Vocabulary) -> bool:
    """`mean(x)` does; `max(x, 0)`, `Normal(x, 1)` and the product `β(x - 1)` do not."""
    if is_aggregate(node):
        return is_over_rows(node)
    return isinstance(node, Apply) and not family_named(node.function) and not names.knows(node.function)


def lists_in(nodes: Sequence[Expr], lengths: Collection[str], names: Vocabulary) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Name) and node.name in lengths:
            yield node.name
        elif not _takes_whole_lists(node, names):
            yield from lists_in(_operands(node), lengths, names)


def _operands(node: Expr) -> tuple[Expr, ...]:
    if isinstance(node, Apply) and family_named(node.function):
        return tuple(each.children()[1] if _is_keyword(each) else each for each in node.children())
    return node.children()


def _is_keyword(node: Expr) -> bool:
    return isinstance(node, Compare) and node.operators == ("=",) and isinstance(node.children()[0], Name)


def _changed(node: Expr, lengths: Mapping[str, int], names: Vocabulary, member: Callable[[str], Expr]) -> Expr:
    if isinstance(node, Name):
        return member(node.name) if node.name in lengths else node
    if _takes_whole_lists(node, names):
        return node
    is_law = isinstance(node, Apply) and family_named(node.function)
    return node.with_children(
        tuple(
            each.with_children((each.children()[0], _changed(each.children()[1], lengths, names, member)))
            if is_law and _is_keyword(each)
            else _changed(each, lengths, names, member)
            for each in node.children()
        )
    )
