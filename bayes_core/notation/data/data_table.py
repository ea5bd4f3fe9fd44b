"""`data:`, `where:` and `missing:`: turns the columns that a block names into lists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from bayes_core.errors import FileError, NotationError, at, did_you_mean
from bayes_core.model.expressions import Expr, Logic, Name, names_in, rewrite, walk
from bayes_core.model.names import canonical
from bayes_core.model.spelling import spell
from bayes_core.notation.data import row_filter
from bayes_core.notation.data.columns import DataFile, FileColumn, column_arguments
from bayes_core.notation.data.data_syntax import DataLine, Loaded, RowsKept, declared_in, given_names, with_numbers
from bayes_core.notation.data.header_row import header_key
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    LabelLine,
    LawLine,
    NamesLine,
    Statement,
    TableLine,
    target_name,
)
from bayes_core.structs import replace


class _Source(Struct):
    """One file, with the header and decimal sign of each column that is wanted from it."""

    table: DataFile
    wanted: list[tuple[str, str | None]] = field(default_factory=list)
    columns: dict[tuple[str, str | None], FileColumn] = field(default_factory=dict)


def with_columns(statements: Sequence[Statement], asked: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    """Every column is read here if the block has one of the three lines, since their rows must stay in step."""
    found = sorted((each for each in statements if isinstance(each, DataLine)), key=lambda each: each.layer)
    lines = {line.key: line for line in found}
    rest = [each for each in statements if not isinstance(each, DataLine)]
    if not lines:
        return rest
    sources: dict[Path, _Source] = {}
    if data := lines.get("data"):
        with at(data.place):
            rest += _column_lines(data, rest, asked, sources)
    calls: dict[tuple[int, Expr], tuple[_Source, tuple[str, str | None]]] = {}
    for position, line in enumerate(rest):
        for call in _column_calls(line):
            assert isinstance(line, Assignment)
            with at(line.place):
                file, header, decimal = column_arguments(call)
                path = line.origin.files.locate(line.origin.folder, file)
                if path not in sources:
                    sources[path] = _Source(DataFile.read(path, line.origin.beside(file).file, header))
                sources[path].table.position(header)
            sources[path].wanted.append((header, decimal))
            calls[position, call] = sources[path], (header, decimal)
    if not sources:
        raise NotationError("rows.no_file", key=found[0].key, place=found[0].place)
    _read_rows(list(sources.values()), lines, rest, names)
    loaded = {key: Loaded(source.columns[column]) for key, (source, column) in calls.items()}

    def with_lists(position: int, line: Statement) -> Statement:
        return line.mapped(lambda each: rewrite(each, lambda node: loaded.get((position, node), node)))

    return [with_lists(position, line) if any(_column_calls(line)) else line for position, line in enumerate(rest)]


def _column_calls(line: Statement) -> Iterator[Apply]:
    nodes = walk(*line.values) if isinstance(line, Assignment) else ()
    return (node for node in nodes if isinstance(node, Apply) and node.function == "column")


def _column_lines(
    data: DataLine, statements: Sequence[Statement], asked: Sequence[Statement], sources: dict[Path, _Source]
) -> list[Statement]:
    """`name = column(file, header)` for each column that the block names and does not define."""
    candidates = _undefined_names(statements, asked)
    path, table = open_data(data, candidates.values())
    sources[path] = _Source(table)
    headers = headers_for(candidates, table)
    for name in given_names(asked) & set(candidates) - set(headers):
        if _is_leaf(name, statements):
            hint = did_you_mean(name, filter(None, table.header.names))
            raise FileError("data.no_column", file=table.file, name=candidates[name], hint=hint)
    return column_assignments(data, headers)


def open_data(data: DataLine, names: Iterable[str]) -> tuple[Path, DataFile]:
    """Some of the `names` are those of columns."""
    path = data.origin.files.locate(data.origin.folder, data.file)
    return path, DataFile.read(path, data.origin.beside(data.file).file, *names)


def headers_for(names: Iterable[str], table: DataFile) -> dict[str, str]:
    headers = {name: header for name in names if (header := header_for(name, table.header.names))}
    if not headers:
        raise FileError("rows.nothing_named", file=table.file, names=list(filter(None, table.header.names))[:12])
    return headers


def column_assignments(data: DataLine, headers: Mapping[str, str]) -> list[Statement]:
    file = Name(data.file, data.file)
    calls = {name: Apply("column", (file, Name(header, header))) for name, header in headers.items()}
    return [
        Assignment(place=data.place, layer=data.layer, target=Name(name), values=(call,), origin=data.origin)
        for name, call in calls.items()
    ]


def _is_leaf(name: str, statements: Sequence[Statement]) -> bool:
    """A variable that no other line uses."""
    naming = [each for each in statements if not isinstance(each, LabelLine) and name in each.mentioned]
    return len(naming) == 1 and isinstance(naming[0], LawLine) and names_in(naming[0].target)[0] == name


def header_for(name: str, headers: Sequence[str]) -> str | None:
    """Case matters in a name of one letter: N and n are often both in use."""
    same = [each for each in headers if name in (each, canonical(each))]
    alike = [each for each in headers if len(name) > 1 and header_key(canonical(each)) == header_key(name)]
    return next(iter(same or alike), None)


def _undefined_names(statements: Sequence[Statement], asked: Sequence[Statement]) -> dict[str, str]:
    """The names that a column may stand for, each as it was typed. Observed variables come first."""
    laws = [each for each in statements if isinstance(each, LawLine)]
    defined = {target_name(each) for each in statements if isinstance(each, Assignment)}
    defined.update(loop.index for each in statements for loop in each.loops)
    defined.update(
        name
        for each in statements
        if isinstance(each, NamesLine) and each.key == "symbols"
        for name in names_in(*each.names)
    )
    random = declared_in(statements)
    given = given_names(asked)
    formulas = [value for each in statements if isinstance(each, Assignment) for value in each.values]
    parents = names_in(*formulas, *(rival for law in laws for rival in law.rivals))
    # An unknown with a prior of its own is defined by it, whatever the file's headers are.
    observed = [name for law in laws if (name := target_name(law)) in given or name not in parents]
    # What a chain emits by a table, as in `P(U_t | R_t)`, is observed too.
    tables = [each for each in statements if isinstance(each, TableLine)]
    conditions = names_in(*(each for line in tables for each in line.conditions))
    emitted = (target_name(each) for each in tables if each.loops or "_" in target_name(each))
    observed += [name for name in emitted if name not in conditions]
    defined |= random - set(observed)
    found = {name: name for name in observed}
    for node in (node for line in (*statements, *asked) for node in line.nodes):
        for name in names_in(node)[:1] if hasattr(node, "name") else ():
            found[name] = getattr(node, "written", "") or found.get(name, name)
    for name in list(found):
        head, _, index = name.rpartition("_")
        base = head if head and len(index) == 1 else name.replace("\u0304", "").replace("ȳ", "y")
        found.setdefault(base, base)
    return {name: typed for name, typed in found.items() if name not in defined}


def _read_rows(
    sources: Sequence[_Source], lines: Mapping[str, DataLine], statements: Sequence[Statement], names: Vocabulary
) -> None:
    where, drops = lines.get("where"), "missing" in lines
    is_applied = False
    for source in sources:
        table = source.table
        condition, tested = None, dict[str, str]()
        if where:
            condition, tested = _condition_on(table, where, statements, names)
        with at(next(iter(lines.values())).place):
            headers = list(dict.fromkeys([*(header for header, _ in source.wanted), *tested.values()]))
            columns = dict(zip(headers, table.columns(headers), strict=True))
        total = len(columns[headers[0]])
        passed, is_known = np.ones(total, dtype=np.bool_), np.ones(total, dtype=np.bool_)
        if where and condition and tested:
            is_applied = True
            for header in tested.values():
                if not drops:
                    row_filter.refuse_missing(columns[header])
                is_known &= ~row_filter.missing_in(columns[header])
            with at(where.place):
                if is_known.any():
                    known = {name: row_filter.only(columns[header], is_known) for name, header in tested.items()}
                    passed[is_known] = row_filter.holds(condition, known)
        kept = passed & is_known
        for header, _ in source.wanted if drops else ():
            kept &= ~row_filter.missing_in(columns[header])
        if not kept.any():
            raise FileError("rows.none_kept", file=table.file, count=total, place=(where or lines["missing"]).place)
        for header, decimal in source.wanted:
            source.columns[header, decimal] = column = replace(row_filter.only(columns[header], kept), decimal=decimal)
            row_filter.refuse_missing(column)
        text = where.text if where and tested else ""
        names.typed.rows.append(
            RowsKept(
                table.file,
                total,
                int((~passed).sum()),
                int((passed & ~kept).sum()),
                text,
                tuple(filter(None, table.header.names)),
            )
        )
    if where and not is_applied:
        table, name = sources[0].table, next(iter(names_in(*where.conditions)), where.text)
        hint = did_you_mean(name, filter(None, table.header.names))
        raise FileError("data.no_column", file=table.file, name=name, hint=hint, place=where.place)
    _require_same_rows(sources, lines)


def _condition_on(
    table: DataFile, where: DataLine, statements: Sequence[Statement], names: Vocabulary
) -> tuple[Expr, dict[str, str]]:
    """The condition with the block's constants put in, and the header of each column in it."""
    condition = with_numbers(Logic("and", where.conditions), statements, names.used)
    headers = {name: header_for(name, table.header.names) for name in names_in(condition)}
    for line in statements:
        for call in _column_calls(line):
            if isinstance(line, Assignment) and (name := spell(line.target)) in headers and line.values == (call,):
                with suppress(FileError):
                    headers[name] = table.header.names[table.position(column_arguments(call)[1])]
    return condition, {name: header for name, header in headers.items() if header}


def _require_same_rows(sources: Sequence[_Source], lines: Mapping[str, DataLine]) -> None:
    """Two files of equal length may be paired row by row, and dropping rows of each would pair the wrong ones."""
    if "missing" not in lines and "where" not in lines:
        return
    seen: dict[int, _Source] = {}
    for source in sources:
        rows = next(iter(source.columns.values())).rows
        other = seen.setdefault(len(rows), source)
        theirs = next(iter(other.columns.values())).rows
        shift = source.table.header.line - other.table.header.line
        if "missing" in lines and any(mine - their != shift for mine, their in zip(rows, theirs, strict=True)):
            raise FileError(
                "rows.out_of_step", first=other.table.file, second=source.table.file, place=lines["missing"].place
            )
