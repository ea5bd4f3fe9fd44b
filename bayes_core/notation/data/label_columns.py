"""Columns of states, each held as its few different labels and a code for each row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.errors import Place
from bayes_core.notation.data.columns import DataFile, FileColumn
from bayes_core.notation.data.summary_rows import summary_among, summary_at_ends

_WORD = 8
_LONGEST_CELL = 4 * _WORD
_MOST_LABELS = 32
# So many bytes are worked on at once, and stay in the processor's cache.
_BLOCK = 2**18
_MASKS = np.array([256**count - 1 for count in range(_WORD + 1)], dtype=np.uint64)
_PLAIN_CELL = re.compile(r' *(?:"([^"\r]+)"|([^"\r]*[^"\s]) *)\r?')

# Some columns, and the same eight bytes of each of their cells.
_Keys = tuple[slice | NDArray[np.intp], NDArray[np.uint64]]


class LabelColumn(Struct, frozen=True, eq=False):
    """`places` has where each label first stands."""

    labels: Sequence[str]
    codes: NDArray[np.integer[Any]]
    places: Sequence[Place]

    @classmethod
    def of(cls, cells: Sequence[str], place: Place) -> LabelColumn:
        numbers = {label: code for code, label in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells))
        return cls(list(numbers), codes, [place] * len(numbers))

    @classmethod
    def in_file(cls, column: FileColumn) -> LabelColumn:
        own = cls.of(column.cells, Place(column.file, 0))
        firsts = np.unique(own.codes, return_index=True)[1].tolist()
        return cls(own.labels, own.codes, [Place(column.file, column.rows[at]) for at in firsts])


def label_columns(table: DataFile, headers: Sequence[str]) -> list[LabelColumn]:
    positions = [table.position(header) for header in headers]
    if len(set(positions)) == len(table.header.names) and (columns := _plain_columns(table)):
        return [columns[position] for position in positions]
    return list(map(LabelColumn.in_file, table.columns(headers)))


def _plain_columns(table: DataFile) -> list[LabelColumn] | None:
    """The usual case, without making a string of each cell: equal rows of short cells that hold no separator."""
    header, data = table.header, table.text.encode()
    above = re.match(rb"(?:[^\r\n]*\r?\n){%d}" % header.line, data)
    if not above or header.has_row_names:
        return None
    coder, start, stop = _Coder(len(header.names), ord(header.separator)), above.end(), len(data)
    while data[stop - 1 : stop].isspace():
        stop -= 1
    while start < stop:
        end = found if (found := data.find(b"\n", start + _BLOCK, stop)) >= 0 else stop
        if not coder.take(data[start:end]):
            return None
        start = end + 1
    if not coder.blocks:
        return None
    columns = []
    for firsts, codes in zip(coder.firsts, np.concatenate(coder.blocks, axis=1), strict=True):
        cells = [_PLAIN_CELL.fullmatch(cell.decode()) for cell in firsts]
        labels = [(cell[1] or cell[2]).strip() for cell in cells if cell]
        if len(labels) < len(cells) or summary_among([(0, labels)], [labels], None):
            return None
        columns.append(LabelColumn(labels, codes, [Place(table.file, header.line + 1 + at) for at in firsts.values()]))
    rows = [(0, [column.labels[column.codes[at]] for column in columns]) for at in (0, -1)]
    return None if summary_at_ends(rows, table.rows, None) else columns


class _Coder:
    """Numbers the cells of each column, block by block. `firsts` has each different cell, with its first row."""

    def __init__(self, width: int, separator: int) -> None:
        self.width, self.separator = width, separator
        self.firsts: list[dict[bytes, int]] = [{} for _ in range(width)]
        self.blocks: list[NDArray[np.int8]] = []
        # Cells are compared as a few numbers of eight bytes. No text in UTF-8 gives the number that fills this.
        self._known = np.full((_MOST_LABELS, _LONGEST_CELL // _WORD, width, 1), _MASKS[-1])

    def take(self, lines: bytes) -> bool:
        """False if the rows are uneven, or their cells long or seldom alike."""
        padded, width = lines + b"\n" + bytes(_LONGEST_CELL), self.width
        text = np.frombuffer(padded, np.uint8)
        is_break = text == ord("\n")
        ends = np.flatnonzero(is_break | (text == self.separator))
        if len(ends) != np.count_nonzero(is_break) * width or not is_break[ends[width - 1 :: width]].all():
            return False
        starts = np.append(0, ends[:-1] + 1).reshape(-1, width).T.copy()
        lengths = ends.reshape(-1, width).T - starts
        longest = lengths.max(axis=1)
        if longest.max() >= _LONGEST_CELL or b"\0" in lines:
            return False
        # The eight bytes from each position on.
        words = np.ndarray((len(text) - _WORD,), "<u8", padded, strides=(1,))
        keys: list[_Keys] = []
        for at in range(0, longest.max() + 1, _WORD):
            # In the other columns, the word before this one holds the end of every cell.
            columns = np.flatnonzero(longest >= at) if at else slice(None)
            keys.append((columns, words[at:][starts[columns]] & _MASKS.take(lengths[columns] - at, mode="clip")))
        while (codes := self._codes(keys)).min() < 0:
            for column in np.flatnonzero(codes.min(axis=1) < 0).tolist():
                row, firsts = int(codes[column].argmin()), self.firsts[column]
                if len(firsts) == _MOST_LABELS:
                    return False
                cell = padded[starts[column, row] :][: lengths[column, row]]
                self._known[len(firsts), :, column, 0] = np.frombuffer(cell.ljust(_LONGEST_CELL, b"\0"), "<u8")
                firsts[cell] = row + sum(block.shape[1] for block in self.blocks)
        self.blocks.append(codes)
        return True

    def _codes(self, keys: Sequence[_Keys]) -> NDArray[np.int8]:
        """-1 for a cell that has not been seen in its column."""
        codes = np.full(keys[0][1].shape, -1, dtype=np.int8)
        for code, known in enumerate(self._known[: max(map(len, self.firsts))]):
            is_same = keys[0][1] == known[0]
            for (columns, key), word in zip(keys[1:], known[1:], strict=False):
                is_same[columns] &= key == word[columns]
            codes += is_same * np.int8(code + 1)
        return codes
