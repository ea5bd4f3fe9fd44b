"""`a[group]`: gives a plate one member for each value of a column, of numbers or of words."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeVar

import numpy as np

from bayes_core import limits
from bayes_core.errors import ModelError, NotationError, at, did_you_mean
from bayes_core.model.expressions import Compare, Expr, Index, Name, Number, State, names_in, number, rewrite
from bayes_core.model.groups import look_like_positions
from bayes_core.model.model import Plate
from bayes_core.model.names import family_name, family_of, member_name
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.notation.data import row_filter
from bayes_core.notation.data.columns import FileColumn
from bayes_core.notation.data.data_syntax import Loaded, declared_in, plain_assignments
from bayes_core.notation.models.list_formulas import formulas_of, lists_in, may_hold_by_row
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.resolving import values
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Assignment, DomainLine, LabelLine, LawLine, QuestionLine, Statement, target_name
from bayes_core.structs import replace

_Line = TypeVar("_Line", bound=Statement)


def with_groups(statements: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    random, assigned = declared_in(statements), plain_assignments(statements)
    fixed = {name: line for name, line in assigned.items() if name not in random}
    groups: dict[str, list[str]] = {}
    for node in _nodes(statements):
        if (
            (group := _group_in(node)) in fixed
            and isinstance(node, Index)
            and (node.name in random or node.name not in fixed)
        ):
            groups.setdefault(node.name, []).append(group)
    indexing = {group for each in groups.values() for group in each}
    words = _word_lists(fixed, indexing, statements, {*random, *assigned})
    statements = [_with_codes(each, fixed, words) for each in statements]
    if not groups:
        return statements
    members = {name for name in assigned if family_name(name) in random}
    constants = {name: line for name, line in plain_assignments(statements).items() if name not in random | members}
    values.define_constants(constants, names)
    typed = statements
    for base, by in groups.items():
        if lists := [name for name in dict.fromkeys(by) if isinstance(names.constants.get(name), Series)]:
            statements = _with_plate(base, lists, statements, names)
    _pass_on_levels(statements, names)
    columns = {name for name in indexing if isinstance(names.constants.get(name), Series)}
    for line in typed if names.typed.levels else ():
        if not (isinstance(line, LawLine | Assignment | DomainLine) and target_name(line) in names.typed.levels):
            _refuse_computed_members(line, names.typed.levels, columns)
    return [with_members(each, names.typed.levels) for each in statements]


def _pass_on_levels(statements: Sequence[Statement], names: Vocabulary) -> None:
    """`r = 2 * a` has a member for each of a's, and calls them by the same labels."""
    levels, pending = names.typed.levels, [each for each in statements if may_hold_by_row(each, names)]
    while ready := [(line, base) for line in pending for base in lists_in(formulas_of(line), levels, names)]:
        for line, base in ready:
            if levels.setdefault(target_name(line), levels[base]) != levels[base]:
                raise ModelError(
                    "model.lengths_differ", names=[own for each, own in ready if each is line], place=line.place
                )
        pending = [each for each in pending if target_name(each) not in levels]


def _refuse_computed_members(line: Statement, levels: Mapping[str, tuple[str, ...]], columns: Collection[str]) -> None:
    """`a[k]` and `a[1:2]` would count positions, where `a[1]` is the group that is labelled 1."""
    for node in line.nodes:
        is_computed = isinstance(node, Index | MemberRange) and look_like_positions(levels.get(node.name, ()))
        if is_computed and _group_in(node) not in columns:
            raise NotationError("combined.computed_group", text=spell(node), place=line.place)


def _nodes(statements: Sequence[Statement]) -> Iterator[Expr]:
    return (node for line in statements for node in line.nodes)


def _group_in(node: Expr) -> str:
    """`group` in `a[group]`, `a[group[i]]` or `a[group_i]`."""
    match node:
        case Index(_, (Name(name),)) if name[-2:-1] == "_" and name[-1] in "ijknt":
            return name[:-2]
        case Index(_, (Name(name) | Index(name, (Name(),)),)):
            return name
    return ""


def _coded(cells: Sequence[str], levels: Sequence[str], source: str | None) -> Series:
    codes = {label: code for code, label in enumerate(levels, 1)}
    listed = [codes[cell] for cell in cells]
    exact = tuple(map(Fraction, listed)) if len(listed) <= limits.EXACT_ROWS else None
    return Series(np.array(listed, dtype=np.float64), exact, tuple(cells), source)


def _levels(series: Series) -> tuple[str, ...]:
    """The labels of a coded list, in the order of their codes."""
    assert series.labels
    return tuple(series.labels[at] for at in np.unique(series.floats, return_index=True)[1])


def _word_lists(
    fixed: Mapping[str, Assignment], indexing: set[str], statements: Sequence[Statement], known: set[str]
) -> dict[str, Series]:
    """The lists of words that pick members or are compared with a word. Their codes follow the alphabet."""
    compared = {
        node.operands[0].name
        for node in _nodes(statements)
        if isinstance(node, Compare)
        and isinstance(node.operands[0], Name | Index)
        and isinstance(node.operands[1], Name)
    }
    found: dict[str, Series] = {}
    for name, line in fixed.items():
        if name not in indexing | compared and not _is_loaded_words(line):
            continue
        with at(line.place):
            column = values.column_of(line)
            if column is not None and row_filter.has_words(column):
                row_filter.refuse_missing(column)
                found[name] = _coded(column.cells, _sorted_words(column.cells, name), column.file)
            elif len(line.values) > 1 and all(
                isinstance(each, Name) and each.name not in known for each in line.values
            ):
                cells = [spell(each).strip('"') for each in line.values]
                found[name] = _coded(cells, _sorted_words(cells, name), None)
    return found


def _is_loaded_words(line: Assignment) -> bool:
    column = line.values[0].items if isinstance(line.values[0], Loaded) else None
    return isinstance(column, FileColumn) and row_filter.has_words(row_filter.as_numbers(column))


def _sorted_words(cells: Sequence[str], name: str) -> list[str]:
    levels, seen = sorted(set(cells), key=lambda each: (each.casefold(), each)), dict[str, str]()
    for label in levels:
        if len(label) > 1 and (other := seen.setdefault(label.casefold(), label)) != label:
            raise ModelError("groups.two_spellings", name=name, first=other, second=label)
    return levels


def _with_codes(line: Statement, fixed: Mapping[str, Assignment], words: Mapping[str, Series]) -> Statement:
    """A word has a code only as an index or in a comparison. Anywhere else it would be taken for a number."""
    if isinstance(line, Assignment) and fixed.get(name := target_name(line)) is line:
        if name in words:
            return replace(line, values=(Loaded(words[name]),))
        if isinstance(value := line.values[0], Loaded) and isinstance(value.items, FileColumn):
            return replace(line, values=(Loaded(row_filter.as_numbers(value.items)),))
    if not words or isinstance(line, LabelLine):
        return line

    def coded(node: Expr) -> Expr:
        match node:
            case Index() if _group_in(node) in words:
                return node
            case Compare((Name(name) | Index(name) as column, word), ("=" | "!=",)) if name in words:
                levels = _levels(words[name])
                label = row_filter.label_of(word, levels, name)
                return node.with_children((column, State(label, Fraction(levels.index(label) + 1))))
            case Name(name) | Index(name) if name in words:
                raise NotationError("groups.words_as_numbers", name=name, word=_levels(words[name])[0])
        return node.with_children(tuple(map(coded, node.children())))

    with at(line.place):
        return line.mapped(coded)


def _with_plate(
    base: str, groups: Sequence[str], statements: Sequence[Statement], names: Vocabulary
) -> list[Statement]:
    own = [
        each for each in statements if isinstance(each, LawLine | Assignment | DomainLine) and target_name(each) == base
    ]
    if not own:
        return list(statements)
    lists = {name: series for name in groups if isinstance(series := names.constants[name], Series)}
    stated = next((each for each in own if each.loops), None)
    with at((stated or own[0]).place):
        levels = _shared_levels(lists, base, is_stated=stated is not None)
        if stated:
            _require_members(base, stated.loops[0], lists, levels, names)
    if levels and levels != tuple(map(str, range(1, len(levels) + 1))):
        names.typed.levels[base] = levels
        for name in lists:
            statements = _recoded(name, base, levels, statements, names)
    if stated:
        return list(statements)
    plated = _on_one_plate(base, statements, names)
    return [
        _on_plate(each, groups, len(levels), names)
        if isinstance(each, LawLine | Assignment | DomainLine) and target_name(each) in plated and not each.loops
        else each
        for each in statements
    ]


def _on_one_plate(base: str, statements: Sequence[Statement], names: Vocabulary) -> set[str]:
    """With `a[j] = μ + τ * z[j]`, z has the members that a has."""
    plated, pending = {base}, [base]
    while pending:
        name = pending.pop()
        for line in statements:
            if isinstance(line, LawLine | Assignment) and isinstance(own := line.target, Index) and own.name == name:
                alike = {each.name for each in line.nodes if isinstance(each, Index) and each.indices == own.indices}
                pending += alike - plated - set(names.constants)
                plated.update(pending)
    if base in names.typed.levels:
        names.typed.levels |= dict.fromkeys(plated, names.typed.levels[base])
    return plated


def _shared_levels(lists: Mapping[str, Series], base: str, *, is_stated: bool) -> tuple[str, ...]:
    """The values of all the columns that pick from one plate, as home and away teams do."""
    if all(series.labels for series in lists.values()):
        return tuple(_sorted_words([label for each in lists.values() for label in _levels(each)], base))
    if any(series.labels for series in lists.values()):
        raise ModelError("groups.words_and_numbers", name=base, names=list(lists))
    if is_stated:
        return ()
    found = np.unique(np.concatenate([series.floats for series in lists.values()]))
    if (wrong := found[(found % 1 != 0) | (found < 0)]).size:
        raise ModelError("groups.not_whole", name=next(iter(lists)), value=f"{wrong[0]:g}")
    return tuple(str(int(each)) for each in found)


def _require_members(
    base: str, loop: Plate, lists: Mapping[str, Series], levels: Sequence[str], names: Vocabulary
) -> None:
    if not all(name in names.constants for name in names_in(loop.low, loop.high)):
        return
    low, high = (int(Resolver(names).constant(end)) for end in (loop.low, loop.high))
    if levels and (low, high) != (1, len(levels)):
        raise ModelError(
            "groups.level_count", name=base, group=next(iter(lists)), count=len(levels), low=low, high=high
        )
    for name, series in lists.items():
        if (wrong := series.floats[(series.floats < low) | (series.floats > high) | (series.floats % 1 != 0)]).size:
            raise ModelError("groups.no_member", name=base, group=name, value=f"{wrong[0]:g}", low=low, high=high)


def _recoded(
    name: str, base: str, levels: Sequence[str], statements: Sequence[Statement], names: Vocabulary
) -> list[Statement]:
    """Numbers keep their own list, as they may also be used as numbers: the codes go in a primed one."""
    series = names.constants[name]
    assert isinstance(series, Series)
    if series.labels:
        if _levels(series) != tuple(levels):
            if any(isinstance(each, Compare) and name in names_in(each) for each in _nodes(statements)):
                raise ModelError("groups.words_and_numbers", name=base, names=[name])
            names.constants[name] = _coded(series.labels, levels, series.source)
        return list(statements)
    coded = name + "'"
    names.used.add(name)
    codes = _coded([str(int(each)) for each in series.floats], levels, series.source)
    names.constants[coded] = codes
    names.typed.codes[coded] = name

    def renamed(node: Expr) -> Expr:
        if isinstance(node, Index) and node.name == base and _group_in(node) == name:
            (index,) = node.indices
            assert isinstance(index, Name | Index)
            inner = replace(index, name=coded) if index.name == name else Index(coded, (Name(index.name[-1]),))
            return Index(base, (Name(coded) if inner == Name(coded) else inner,))
        return node

    return [each.mapped(partial(rewrite, rule=renamed)) for each in statements]


def _on_plate(
    line: LawLine | Assignment | DomainLine, groups: Sequence[str], size: int, names: Vocabulary
) -> Statement:
    """`a[g] ~ …` is `a[j] ~ … for j in 1..K`, whether g is the column or a letter of its own."""
    typed = names_in(line.target)
    own = typed[1] if len(typed) > 1 else ""
    is_letter = bool(own) and own not in names.constants
    taken = {*line.mentioned, *names.constants}
    letter = own if is_letter else next((each for each in "jklmg" if each not in taken), "j'")
    columns = {*groups, *(each + "'" for each in groups)}

    def with_letter(node: Expr) -> Expr:
        return Index(node.name, (Name(letter),)) if isinstance(node, Index) and _group_in(node) in columns else node

    line = replace(line.mapped(partial(rewrite, rule=with_letter)), target=Index(typed[0], (Name(letter),)))
    return replace(line, loops=(Plate(letter, number(1), number(size)),))


def with_members(line: _Line, levels: Mapping[str, tuple[str, ...]]) -> _Line:
    with at(line.place):
        indices = None if isinstance(line, QuestionLine) and not line.loops else {loop.index for loop in line.loops}
        if levels and indices is None:
            _refuse_computed_members(line, levels, ())
        return line.mapped(lambda each: _by_level(each, levels, indices)) if levels else line


def _by_level(expression: Expr, levels: Mapping[str, tuple[str, ...]], indices: set[str] | None = None) -> Expr:
    """`a[west]` and `a[2001]` as the members that they name.

    In a question, where there are no `indices`, any word in the brackets has to be a level.
    """

    def rule(node: Expr) -> Expr:
        word: Expr
        match node:
            case Index(base, (Name() as word,)) if base in levels:
                if indices is not None and (word.name in indices or spell(word).strip('"') not in levels[base]):
                    return node
            case Name(name) if (family := family_of(name)) and family[0] in levels and levels[family[0]][0].isdigit():
                base, word = family[0], Number(Fraction(family[1][0]))
            case _:
                return node
        if (typed := spell(word).strip('"')) not in levels[base]:
            raise NotationError("groups.no_level", name=base, value=typed, hint=did_you_mean(typed, levels[base]))
        return Name(member_name(base, [levels[base].index(typed) + 1]))

    return rewrite(expression, rule) if levels else expression
