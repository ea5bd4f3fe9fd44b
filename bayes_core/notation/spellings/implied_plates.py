"""Gives a `for` to lines such as `Y_i ~ …` and `P(R_t | R_{t-1}) = …`, where a list or a question fixes its range."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from bayes_core.model.expressions import Binary, Expr, Index, Name, Number, names_in, number, walk
from bayes_core.model.model import Plate
from bayes_core.model.names import family_of, member_name
from bayes_core.notation.data.data_syntax import Loaded
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    KernelLine,
    LawLine,
    MemberDatum,
    QuestionLine,
    Statement,
    TableLine,
    target_name,
)
from bayes_core.structs import replace

_INDEX_LETTERS = frozenset("ijkmnst")
_Repeatable = LawLine | TableLine | KernelLine | DomainLine | Assignment | ArrowLine


def with_implied_loops(statements: Sequence[Statement]) -> list[Statement]:
    unlooped = [each for each in statements if isinstance(each, _Repeatable) and not each.loops]
    indexed = [each for each in unlooped if any(_subscripts(each.target))]
    picked = {name for each in statements for name in _picked(each)} if indexed else set()
    if all(target_name(each) in picked for each in indexed):
        return list(statements)
    unlooped = [each for each in unlooped if target_name(each) not in picked]
    declared = {target.name for each in statements for target in _targets(each) if isinstance(target, Name)}
    asked = names_in(*(each.asked for each in statements if isinstance(each, QuestionLine) and not each.loops))
    uses = {id(line): [use for use in _subscripts(*line.expressions) if use[1] not in declared] for line in unlooped}
    members = list(members_named(statements))
    drawn = {
        base for each in unlooped if isinstance(each, LawLine | TableLine) for base, _, _ in _subscripts(each.target)
    }
    lagged = [each for each in unlooped if any(offset for _, _, offset in uses[id(each)])]
    # A chain of tables keeps its lists whole, and is made to run on when it is built.
    if len(lagged) == 1 and isinstance(lagged[0], TableLine) and len(lagged[0].conditions) == 1:
        drawn = set()
    top = {each.target: each.layer for each in statements if isinstance(each, Assignment)}
    current = [each for each in statements if not isinstance(each, Assignment) or each.layer >= top[each.target]]
    if len(listed := [own for each in current for own in _by_member(each, drawn, members)]) > len(current):
        return with_implied_loops(listed)
    lists = {target_name(each) for each in statements if isinstance(each, Assignment) and _is_list(each)}
    loops: dict[int, Statement] = {}
    for letter in {letter for found in uses.values() for _, letter, _ in found}:
        bases = {base for found in uses.values() for base, own, _ in found if own == letter}
        named = [(base, position) for base, position in members if base in bases or base.capitalize() in bases]
        if not (named or bases & lists) or any(f"{base}_{letter}" in asked for base in bases):
            continue
        for line in unlooped:
            own = [(base, offset) for base, each, offset in uses[id(line)] if each == letter]
            target = next(_subscripts(line.target), None)
            if target and target[1] == letter and own and not _is_one_value(line):
                plate = _plate(letter, (target[0], target[2]), own, named, sorted(bases & lists), statements)
                loops[id(line)] = _repeated(line, plate, target[0])
    return [loops.get(id(each), each) for each in statements]


def _by_member(line: Statement, drawn: Collection[str], members: Sequence[tuple[str, int]]) -> list[Statement]:
    """Data that stop before a member that is asked about are those of the first members."""
    if not (isinstance(line, Assignment) and isinstance(line.target, Name) and line.target.name in drawn):
        return [line]
    name, count = line.target.name, len(line.values)
    if count == 1 or all(at <= count for base, at in members if base == name):
        return [line]
    datum = partial(MemberDatum, place=line.place, layer=line.layer, origin=line.origin, whole=line)
    return [datum(target=Name(member_name(name, [at])), values=(value,)) for at, value in enumerate(line.values, 1)]


def _picked(line: Statement) -> Iterator[str]:
    """A plate that a column picks from, as in `a[group]`, has a member for each of that column's values."""
    if isinstance(line, LawLine | Assignment):
        own = {*(letter for _, letter, _ in _subscripts(line.target)), *(loop.index for loop in line.loops)}
        for node in line.nodes:
            match node:
                case Index(name, (Name(index) | Index(index),)) if index not in own:
                    yield name


def _targets(line: Statement) -> tuple[Expr, ...]:
    return (line.target,) if isinstance(line, Assignment) else line.declares()


def _is_list(line: Assignment) -> bool:
    """Several values, a file's column, or a formula that may be in either."""
    if not isinstance(line.target, Name):
        return False
    return len(line.values) > 1 or isinstance(line.values[0], Apply | Binary | Loaded)


def _is_one_value(line: Statement) -> bool:
    return isinstance(line, Assignment) and not any(_subscripts(*line.values))


def _subscripts(*expressions: Expr) -> Iterator[tuple[str, str, int]]:
    """The name, the letter and the offset in each `Y_i`, `Y[i]` and `R[t-1]`."""
    for node in walk(*expressions):
        match node:
            case Name(name) if (parts := name.rpartition("_"))[0] and parts[2] in _INDEX_LETTERS:
                yield parts[0], parts[2], 0
            case Index(name, (Name(letter),)):
                yield name, letter, 0
            case Index(name, (Binary("+" | "-" as sign, Name(letter), Number(offset)),)):
                yield name, letter, int(offset if sign == "+" else -offset)


def members_named(statements: Sequence[Statement]) -> Iterator[tuple[str, int]]:
    """Each member that some line names by its number."""
    for line in statements:
        ends = {loop.index: loop.span[-1] for loop in line.loops if loop.span}
        nodes = list(line.nodes)
        if isinstance(line, QuestionLine):
            yield from ((base, ends[at] + offset) for base, at, offset in _subscripts(line.asked) if at in ends)
        for node in nodes:
            match node:
                case Name(name) if family := family_of(name):
                    yield family[0], family[1][0]
                case Apply("stationary", (Name(base),)):
                    yield base, 1
                case MemberRange(base, _, Number(high)):
                    yield base, int(high)


def _plate(
    letter: str,
    target: tuple[str, int],
    own: Sequence[tuple[str, int]],
    named: Sequence[tuple[str, int]],
    lists: Sequence[str],
    statements: Sequence[Statement],
) -> Plate:
    """It starts after the members that have lines of their own, and ends with a list or with the last one named."""
    base, offset = target
    defined = (family_of(target_name(each)) for each in statements if isinstance(each, LawLine | TableLine))
    starts = [family[1][0] for family in defined if family and family[0] == base]
    looks_back = offset - min(each for _, each in own)
    asked = [at for name, at in named if name.lower() == base.lower()]
    first = max(starts) + 1 if starts else min([1, *asked]) + looks_back
    ends: Mapping[str, Expr] = {name: Apply("count", (Name(name),)) for name in lists}
    furthest = number(max([first, *(at for _, at in named)]))
    last: Expr = Apply("max", (*ends.values(), furthest)) if ends else furthest
    last, ahead = next(((ends[name], max(by, 0)) for name, by in (target, *own) if name in ends), (last, offset))
    return Plate(letter, number(first - offset), Binary("-", last, number(ahead)) if ahead else last)


def _repeated(line: _Repeatable, plate: Plate, base: str) -> Statement:
    """States hold for every member, also for one that has a line of its own."""
    return replace(line, target=Name(base)) if isinstance(line, DomainLine) else replace(line, loops=(plate,))
