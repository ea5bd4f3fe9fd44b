"""Finds the separator and the header row of a text table, from its first rows and the name of one column."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from bayes_core.errors import FileError, Place, did_you_mean
from bayes_core.notation.data.cells import is_number
from bayes_core.notation.parsing.lines import fold

_SEPARATORS = "\t;,|"
_FIRST_ROWS = 100
_FIRST_CHARACTERS = 1_000_000
_NAMED_CHARACTERS = 100_000
NumberedRow = tuple[int, list[str]]


class HeaderRow(Struct, frozen=True):
    """R writes no header over its row names. `names` then starts with an empty one."""

    separator: str
    line: int
    names: Sequence[str]
    has_row_names: bool = False


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    def position_of(self, name: str) -> int | None:
        wanted = header_key(name)
        return next((position for position, cell in enumerate(self.cells) if header_key(cell) == wanted), None)


@lru_cache(256)
def header_key(name: str) -> str:
    return " ".join(fold(unicodedata.normalize("NFC", name)).split()).casefold()


def numbered_rows(text: str, separator: str) -> Iterator[NumberedRow]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader)


def header_naming(text: str, file: str, names: Sequence[str]) -> HeaderRow:
    """Of the rows that have one of these names, the one that has most of them."""
    start = header_key(text[:_NAMED_CHARACTERS])
    present = [name for name in names if re.search(rf"(?<!\w){re.escape(header_key(name))}(?!\w)", start)]
    if len(names) == 1 or not present:
        return find_header(text, file, names[0] if names else "")
    wanted = set(map(header_key, names))
    found: list[HeaderRow] = []
    for name in present:
        if not any(header_key(name) in map(header_key, each.names) for each in found):
            try:
                found.append(find_header(text, file, name))
            except FileError:
                if name == present[-1] and not found:
                    raise
    return max(found, key=lambda header: len(wanted.intersection(map(header_key, header.names))))


def find_header(text: str, file: str, name: str) -> HeaderRow:
    """The separator is the one that gives the most headers. Spaces separate only where nothing else does."""
    start = text[:_FIRST_CHARACTERS]
    if len(start) < len(text):
        start = start[: max(start.rfind("\n"), start.rfind("\r"))]
    tables = [_FirstRows(start, separator, file) for separator in _SEPARATORS]
    if (spaced := _FirstRows(start, " ", file)).is_regular and not any(each.is_regular for each in tables):
        tables.append(spaced)
    if found := list(filter(None, (each.header(name) for each in tables))):
        return max(found, key=lambda header: (sum(map(bool, header.names)), len(header.names)))
    widest = max((row for each in tables for row in each.rows), key=lambda row: row.filled, default=_Row(1, []))
    hint = did_you_mean(name, filter(None, widest.cells))
    raise FileError("data.no_column", file=file, name=name, hint=hint)


class _FirstRows:
    """The first rows that are not empty, as one separator splits them."""

    def __init__(self, text: str, separator: str, file: str) -> None:
        self.text, self.separator, self.file = text, separator, file
        rows = islice(numbered_rows(text, separator), _FIRST_ROWS + 2)
        self.rows = [row for line, cells in rows if (row := _Row(line, list(map(str.strip, cells)))).filled]

    @property
    def is_regular(self) -> bool:
        """Whether the last few rows have the same number of cells, and several."""
        widths = {row.filled for row in self.rows[1:][-3:]}
        return len(widths) == 1 and min(widths) > 1

    def header(self, name: str) -> HeaderRow | None:
        """The first row that names the column, unless it is a title or an observation."""
        naming = [(at, position) for at, row in enumerate(self.rows) if (position := row.position_of(name)) is not None]
        if not naming:
            return None
        # A word over a number is not an observation, wherever it stands.
        over_numbers = [] if is_number(name) else [at for at, position in naming if self._is_over_number(at, position)]
        if over_numbers:
            at = over_numbers[0]
        elif len(naming) > 1 and self._is_title(*naming[0], *naming[1]):
            at = naming[1][0]
        elif self._is_observation(*naming[0], name):
            return None
        else:
            at = naming[0][0]
        line, cells = self.rows[at]
        has_row_names = self._has_row_names(at)
        return HeaderRow(self.separator, line, ["", *cells] if has_row_names else cells, has_row_names)

    def _is_over_number(self, at: int, position: int) -> bool:
        return at + 1 < len(self.rows) and is_number(self.rows[at + 1].cell(position + self._has_row_names(at)))

    def _is_title(self, at: int, position: int, later_at: int, later_position: int) -> bool:
        """Whether a cell alone in its row repeats the header of a later row."""
        row, later = self.rows[at], self.rows[later_at]
        is_repeated = row.cell(position) == later.cell(later_position)
        if row.filled > 1 or any(map(is_number, later.cells)):
            return False
        if position == later_position:
            return is_repeated and later_at == at + 1 and later.line > row.line + 1
        if self._has_row_names(at):
            if is_repeated:
                place = Place(self.file, later.line)
                raise FileError("data.two_header_rows", first=row.line, second=later.line, place=place)
            return False
        return True

    def _is_observation(self, at: int, position: int, name: str) -> bool:
        """Whether the row continues a table that starts above it."""
        row, above = self.rows[at], self.rows[at - 1]
        if at == 0 or above.line < row.line - 1 or above.filled < row.filled or above.cells[0].endswith(":"):
            return False
        recurs = any(header_key(later.cell(position)) == header_key(name) for later in self.rows[at + 1 :])
        return row.filled > 1 or is_number(name) or recurs

    def _has_row_names(self, at: int) -> bool:
        """Whether every row has one cell more than the header, and a first cell of its own."""
        header, body = self.rows[at], self.rows[at + 1 :]
        if not body or not all(len(row.cells) == len(header.cells) + 1 and row.cells[0] for row in body):
            return False
        if len({row.cells[0] for row in body}) < len(body) or not any(row.cells[-1] for row in body):
            return False
        # A decimal comma in each row would add a cell too, as would a space between thousands.
        may_split_numbers = self.separator == "," or (self.separator == " " and header.filled == 1)
        first_lines = list(islice(io.StringIO(self.text, newline=""), body[-1].line))
        lines = [first_lines[row.line - 1].strip() for row in body]
        return not may_split_numbers or not all(
            re.search(rf"\d{self.separator}\d", line) and not line.startswith('"') for line in lines
        )
