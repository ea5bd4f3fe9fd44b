"""Reads the columns of a table as spreadsheets save it."""

from __future__ import annotations

import csv
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import FileError, LimitError, NotationError, Place, at, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.expressions import Compare, Name, Number, names_in
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.notation.data.cells import number_in
from bayes_core.notation.data.header_row import HeaderRow, NumberedRow, header_key, header_naming, numbered_rows
from bayes_core.notation.files import decode_with_encoding, naming_encoding, read_bytes
from bayes_core.notation.syntax import Apply
from bayes_core.structs import replace

_Item = TypeVar("_Item")
_ROWS_AT_ONCE = 500


class FileColumn(Struct, frozen=True, eq=False, dict=True):
    """`rows` has each cell's line in the file. `decimal` is the decimal sign, where the author has said which."""

    file: str
    header: str
    cells: Sequence[str]
    rows: Sequence[int]
    separator: str
    decimal: str | None
    encoding: str

    def __len__(self) -> int:
        return len(self.cells)

    def each(self, read: Callable[[str], _Item]) -> list[_Item]:
        """Reads each different cell once, and gives an error the first row that has it."""
        found: dict[str, _Item] = {}
        for cell, row in zip(self.cells, self.rows, strict=True):
            if cell not in found:
                with at(Place(self.file, row)), naming_encoding(self.file, self.encoding):
                    found[cell] = read(cell)
        return list(map(found.__getitem__, self.cells))

    def numbers(self) -> Series:
        floats = self.plain_floats
        if floats is None:
            sign = self.decimal or self._decimal_sign()
            floats = np.array([self._number(position, sign) for position in range(len(self))])
        exact = tuple(Fraction(repr(each)) for each in floats.tolist()) if len(self) <= limits.EXACT_ROWS else None
        return Series(floats, exact, source=self.file)

    @cached_property
    def plain_floats(self) -> np.typing.NDArray[np.float64] | None:
        """The usual case, in one pass. Between semicolons, a point may be a thousands sign."""
        joined = "".join(self.cells)
        if "_" in joined or ("." in joined and (self.decimal == "," or (self.separator == ";" and not self.decimal))):
            return None
        try:
            floats = np.fromiter(map(float, self.cells), np.float64, len(self))
        except ValueError:
            return None
        return floats if (np.abs(floats) < 1e300).all() else None

    def _decimal_sign(self) -> str:
        """The first cell that can be read in only one way settles it for the column."""
        unclear = None
        for position, cell in enumerate(self.cells):
            if "," in cell or "." in cell:
                point, comma = number_in(cell, "."), number_in(cell, ",")
                if (point is None) != (comma is None):
                    return "," if point is None else "."
                if point is not None and unclear is None and ("," in cell or self.separator == ";"):
                    unclear = position
        if unclear is None:
            return "."
        cell = self.cells[unclear]
        raise FileError(
            "data.unclear_decimal_sign",
            cell=cell,
            name=self.header,
            point=f"{number_in(cell, '.'):g}",
            comma=f"{number_in(cell, ','):g}",
            place=Place(self.file, self.rows[unclear]),
        )

    def _number(self, position: int, sign: str) -> float:
        cell, row = self.cells[position], self.rows[position]
        value = number_in(cell, sign)
        if value is None or not abs(value) < 1e300:
            hint = Message("data.other_decimal_sign", sign=sign) if re.fullmatch(r"[-\d.,]+\d", cell) else None
            place = Place(self.file, row)
            raise FileError("data.not_a_number", row=row, cell=cell[:40], name=self.header, hint=hint, place=place)
        return value


class DataFile(Struct, frozen=True, eq=False):
    """A text table whose header row is known. `file` is its path as errors show it."""

    file: str
    text: str
    encoding: str
    header: HeaderRow

    @classmethod
    def read(cls, path: Path, file: str, *names: str) -> DataFile:
        """Some of the `names` are those of columns: they tell the header row from a title."""
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise FileError("data.workbook", file=file)
        text, encoding = decode_with_encoding(read_bytes(path))
        with _parsing(file), naming_encoding(file, encoding):
            header = header_naming(text, file, names)
        may_be_long = len(text) > limits.PLATE_LENGTH * len(header.names)
        if may_be_long and _line_count(text) - header.line > limits.PLATE_LENGTH:
            raise LimitError("data.too_many_rows", file=file, limit=f"{limits.PLATE_LENGTH:,}")
        return cls(file, text, encoding, header)

    def position(self, name: str) -> int:
        names = self.header.names
        alike = [position for position, each in enumerate(names) if header_key(each) == header_key(name)]
        same = [position for position in alike if names[position] == name] or alike
        if not same:
            with naming_encoding(self.file, self.encoding):
                raise FileError(
                    "data.no_column", file=self.file, name=name, hint=did_you_mean(name, filter(None, names))
                )
        if len(same) > 1:
            raise FileError(
                "data.repeated_header", count=len(same), name=name, place=Place(self.file, self.header.line)
            )
        return same[0]

    def rows(self) -> Iterator[NumberedRow]:
        """Each row under the header that is not empty, with its line."""
        header, width = self.header, len(self.header.names)
        with _parsing(self.file):
            for line, row in numbered_rows(self.text, header.separator):
                if line <= header.line or not (row and (row[0].strip() or "".join(row).strip())):
                    continue
                if len(row) != width and ("".join(row[width:]).strip() if len(row) > width else header.has_row_names):
                    key = "data.extra_cells" if len(row) > width else "data.missing_cells"
                    raise FileError(key, row=line, cells=len(row), width=width, place=Place(self.file, line))
                yield line, row

    def column(self, name: str, decimal: str | None = None) -> FileColumn:
        """Refuses an empty cell."""
        (column,) = self.columns([name])
        if "" in column.cells:
            line = column.rows[column.cells.index("")]
            raise FileError("data.empty_cell", row=line, name=name, place=Place(self.file, line))
        return replace(column, decimal=decimal)

    def columns(self, names: Sequence[str]) -> list[FileColumn]:
        """Reads them in one pass. Refuses a row that sums up the others."""
        from bayes_core.notation.data.summary_rows import summary_among, summary_at_ends

        positions = [self.position(name) for name in names]
        alone = positions[0] if len(positions) == 1 else None
        cells: list[list[str]] = [[] for _ in names]
        lines = array("i")
        ends: list[NumberedRow] = []
        unlabelled = 0
        rows = self.rows()
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            numbers, typed = zip(*batch, strict=True)
            by_column = [each[1:] for each in zip_longest(self.header.names, *typed, fillvalue="")]
            self._refuse_summary(summary_among(batch, by_column, alone))
            for own, position in zip(cells, positions, strict=True):
                own += map(str.strip, by_column[position])
            lines.extend(numbers)
            unlabelled += list(map(str.strip, by_column[0])).count("")
            ends = [(ends or batch)[0], batch[-1]]
        if not lines:
            raise FileError("data.no_values", name=names[0], place=Place(self.file, self.header.line))
        self._refuse_summary(summary_at_ends(ends, self.rows, alone))
        line, last = ends[-1]
        if len(lines) > 1 and unlabelled == 1 and not last[0].strip() and 0 not in positions:
            raise FileError("data.unlabelled_row", row=line, place=Place(self.file, line))
        return [
            FileColumn(self.file, name, own, lines, self.header.separator, None, self.encoding)
            for name, own in zip(names, cells, strict=True)
        ]

    def _refuse_summary(self, found: tuple[int, str] | None) -> None:
        if found:
            line, label = found
            raise FileError("data.summary_row", row=line, label=label, place=Place(self.file, line))


def _line_count(text: str) -> int:
    return (text.count("\n") or text.count("\r")) + (text[-1] not in "\r\n")


@contextmanager
def _parsing(file: str) -> Iterator[None]:
    try:
        yield
    except csv.Error:
        raise FileError("data.not_a_table", file=file) from None


def column_arguments(call: Apply) -> tuple[str, str, str | None]:
    """The file, the header and any decimal sign in `column(…)`."""
    match call.arguments:
        case (Name() as file, Name() | Number() as header):
            return spell(file), spell(header), None
        case (Name() as file, Name() | Number() as header, Compare((Name("decimal"), Name("." | "," as sign)), _)):
            return spell(file), spell(header), sign
        case (_, _, *rest) if any(names_in(each)[:1] == ("where",) for each in rest):
            raise NotationError("model.column_arguments", hint=Message("rows.where_line"))
    raise NotationError("model.column_arguments")


def read_column(path: Path, file: str, header: str, decimal: str | None = None) -> FileColumn:
    return DataFile.read(path, file, header).column(header, decimal)
