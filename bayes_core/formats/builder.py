"""What the readers of all formats share: variables and tables as a file gives them, checked and made a Network."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice, product, repeat
from math import prod
from typing import NamedTuple

import numpy as np

from bayes_core import limits
from bayes_core.errors import BayesError, FileError, LimitError, Place, did_you_mean
from bayes_core.inference.elimination.factor import Table
from bayes_core.inference.elimination.network import CycleError, Network, Node
from bayes_core.messages import Message

# Other tools round what they save: 0.333 0.333 0.333.
_ROW_TOLERANCE = 0.005 + 1e-9
_ROUNDING_NOISE = 1e-14
_QUOTED = 80

Labels = tuple[str, ...]


class TableHead(NamedTuple):
    """The head of a table."""

    child: str
    parents: tuple[str, ...]
    shape: tuple[int, ...]
    rows: int
    width: int
    line: int


class _AddedTable(NamedTuple):
    family: TableHead
    line_of_row: Callable[[int], int]
    first_parent_fastest: bool


class NetworkBuilder:
    """A reader declares every variable, and then adds each table's cells as text."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.states: dict[str, Labels] = {}
        self._lines: dict[str, int] = {}
        self._tables: dict[str, _AddedTable] = {}
        self._cells: list[str] = []
        self._state_count = 0

    def error(
        self, line: int, cause: Message, hint: Message | None = None, kind: type[BayesError] = FileError
    ) -> BayesError:
        found = re.match(rf"(?:.*+\n){{{line - 1}}}+(.*)", self.text)
        return kind(cause, hint=hint, place=Place(self.file, line, found[1].strip() if found else ""))

    def unsupported(self, line: int, name: str, kind: str) -> BayesError:
        return self.error(line, Message("formats.unsupported", name=name, kind=kind))

    def declare(self, name: str, states: Sequence[str], line: int) -> None:
        if not name:
            raise self.error(line, Message("formats.unnamed_variable"))
        if name in self.states:
            raise self.error(line, Message("formats.declared_twice", name=name, line=self._lines[name]))
        self._state_count += len(states)
        if self._state_count > limits.STATES:
            raise self.error(
                line, Message("formats.too_many_states", name=name, limit=f"{limits.STATES:,}"), kind=LimitError
            )
        if not states or "" in states:
            raise self.error(line, Message("formats.unnamed_state" if states else "formats.no_states", name=name))
        if len(set(states)) < len(states):
            raise self.error(line, Message("formats.repeated_state", name=name, state=_repeated(states)))
        self.states[name] = tuple(states)
        self._lines[name] = line
        self.check_count(len(self.states), line)

    def check_count(self, blocks: int, line: int) -> None:
        if blocks > limits.NETWORK_NODES:
            raise self.error(
                line, Message("formats.too_many_variables", limit=f"{limits.NETWORK_NODES:,}"), kind=LimitError
            )

    def family(self, child: str, parents: Sequence[str], line: int) -> TableHead:
        """Checks the head of a table, and its size before anything is made for it."""
        if len(parents) > limits.PARENTS:
            raise self.error(
                line, Message("formats.too_many_parents", name=child, limit=limits.PARENTS), kind=LimitError
            )
        try:
            shape = tuple([len(self.states[name]) for name in (*parents, child)])
        except KeyError as error:
            name = error.args[0][:_QUOTED]
            raise self.error(line, Message("formats.undeclared", name=name), did_you_mean(name, self.states)) from None
        if child in self._tables:
            first = self._tables[child].family.line
            raise self.error(line, Message("formats.two_tables", name=child, line=first))
        if len(set(parents)) < len(parents):
            raise self.error(line, Message("formats.repeated_parent", name=child, parent=_repeated(parents)))
        cells = prod(shape)
        if len(self._cells) + cells > limits.NETWORK_CELLS:
            cause = Message("formats.too_many_cells", name=child, cells=f"{cells:,}", limit=f"{limits.NETWORK_CELLS:,}")
            raise self.error(line, cause, kind=LimitError)
        return TableHead(child, tuple(parents), shape, cells // shape[-1], shape[-1], line)

    def add_list(self, family: TableHead, text: str, line: int, *, child_slowest: bool = False) -> None:
        """All cells in one text that starts on `line`. The last parent changes fastest among the parents."""
        rows, width = family.rows, family.width
        cells = text.split(None, rows * width)
        if len(cells) != rows * width:
            raise self.error(line, _wrong_count(_row_name(family, ()), rows * width, len(cells)))
        if child_slowest and rows > 1:
            cells = [cell for row in range(rows) for cell in cells[row::rows]]

        def line_of_row(row: int) -> int:
            first = next(islice(re.finditer(r"\S+", text), row if child_slowest else row * width, None))
            return line + text.count("\n", 0, first.start())

        self.add_cells(family, cells, line_of_row)

    def add_rows(
        self,
        family: TableHead,
        labels: Sequence[Labels | None],
        rows: Sequence[Sequence[str]],
        line_of: Callable[[int], int],
    ) -> None:
        """Rows in any order, each labelled with its parents' states. One labelled None stands for all others."""
        numbers = dict(zip(labels, count()))
        default = numbers.get(None, -1)
        order = list(map(numbers.get, self._row_labels(family), repeat(default)))
        if -1 in order or len({*order, default} - {-1}) < len(rows) or set(map(len, rows)) != {family.width}:
            raise self._bad_row(family, labels, rows, line_of)
        self.add_cells(family, chain.from_iterable(map(rows.__getitem__, order)), lambda row: line_of(order[row]))

    def add_cells(
        self,
        family: TableHead,
        cells: Iterable[str],
        line_of_row: Callable[[int], int],
        first_parent_fastest: bool = False,
    ) -> None:
        self._tables[family.child] = _AddedTable(family, line_of_row, first_parent_fastest)
        self._cells += cells

    def network(self) -> Network:
        if not self.states:
            raise self.error(1, Message("formats.no_variable"))
        for name, line in self._lines.items():
            if name not in self._tables:
                raise self.error(line, Message("formats.no_table", name=name))
        families = [table.family for table in self._tables.values()]
        values, start, nodes = self._normalised(families), 0, {}
        starts = []
        for (child, parents, shape, rows, width, _), _, first_parent_fastest in self._tables.values():
            starts.append(start)
            cells = values[start : (start := start + rows * width)]
            if first_parent_fastest and len(parents) > 1:
                table = cells.reshape(rows, width).reshape(shape, order="F")
            else:
                table = cells.reshape(shape)
            nodes[child] = Node(child, self.states[child], parents, table)
        # Two calls here save two for each node later.
        least, floors = (np.minimum.reduceat(each, starts).tolist() for each in (values, values + (values == 0)))
        for node, cell, floor in zip(nodes.values(), least, floors, strict=True):
            node.has_zeros, node.floor = cell == 0, floor
        try:
            return Network(map(nodes.__getitem__, self.states))
        except CycleError as error:
            raise self.error(self._tables[error.names[0]].family.line, error.message, error.mend) from None

    def _normalised(self, families: Sequence[TableHead]) -> Table:
        """The cells of all tables at once: NumPy calls for each table would take longer than the reading."""
        widths = np.array([each.width for each in families]).repeat([each.rows for each in families])
        ends = widths.cumsum()
        try:
            values = np.array(self._cells, float)
        except ValueError:
            values = np.array(list(map(_number_or_nan, self._cells)))
        if not (values.min() >= 0 and values.max() <= 1 + _ROW_TOLERANCE):
            cell = int(np.argmin((values >= 0) & (values <= 1 + _ROW_TOLERANCE)))
            row = int(ends.searchsorted(cell, "right"))
            raise self._row_error(row, "formats.not_a_probability", self._cells[cell][:_QUOTED])
        sums = np.add.reduceat(values, ends - widths)
        misses = abs(sums - 1)
        if misses.max() > _ROW_TOLERANCE:
            row = int(np.argmax(misses > _ROW_TOLERANCE))
            raise self._row_error(row, "formats.row_sum", f"{sums[row]:.6g}")
        # A row that is right keeps its very digits.
        sums[misses < _ROUNDING_NOISE] = 1
        values /= sums.repeat(widths)
        values += 0.0  # No -0.
        return values

    def _row_labels(self, family: TableHead) -> Iterator[Labels]:
        return product(*map(self.states.__getitem__, family.parents))

    def _row_error(self, row: int, key: str, value: str) -> BayesError:
        """`row` counts through all tables."""
        for family, line_of_row, first_parent_fastest in self._tables.values():
            if row < family.rows:
                states = np.unravel_index(row, family.shape[:-1], "F" if first_parent_fastest else "C")
                labels = tuple(self.states[name][state] for name, state in zip(family.parents, states, strict=True))
                return self.error(line_of_row(row), Message(key, row=_row_name(family, labels), value=value))
            row -= family.rows
        raise IndexError(row)

    def _bad_row(
        self,
        family: TableHead,
        labels: Sequence[Labels | None],
        rows: Sequence[Sequence[str]],
        line_of: Callable[[int], int],
    ) -> BayesError:
        known = {parent: set(self.states[parent]) for parent in family.parents}
        seen: set[Labels | None] = set()
        for number, (key, cells) in enumerate(zip(labels, rows, strict=True)):
            if fault := self._fault(family, key, len(cells), known, seen):
                return self.error(line_of(number), *fault)
            seen.add(key)
        missing = next(key for key in self._row_labels(family) if key not in seen)
        return self.error(family.line, Message("formats.missing_row", row=_row_name(family, missing)))

    def _fault(
        self, family: TableHead, key: Labels | None, cells: int, known: Mapping[str, set[str]], seen: set[Labels | None]
    ) -> tuple[Message, Message | None] | None:
        if key is not None:
            if len(key) != len(family.parents):
                entry = "formats.row_labels" if family.parents else "formats.labels_without_parents"
                return Message(entry, name=family.child, parents=family.parents), None
            for parent, label in zip(family.parents, key, strict=True):
                if label not in known[parent]:
                    return unknown_state(parent, label, self.states[parent])
        if key in seen:
            return Message("formats.repeated_row", row=_row_name(family, key)), None
        if cells != family.width:
            return _wrong_count(_row_name(family, key), family.width, cells), None
        return None


def unknown_state(name: str, label: str, states: Labels) -> tuple[Message, Message | None]:
    """A cause and its hint."""
    return Message("formats.unknown_state", name=name, state=label[:_QUOTED]), did_you_mean(label[:_QUOTED], states)


def _row_name(family: TableHead, labels: Labels | None) -> Message:
    if labels is None:
        return Message("formats.default_row", name=family.child)
    states = [f"{parent} = {label}" for parent, label in zip(family.parents, labels, strict=False)]
    return Message("formats.row" if states else "formats.table", name=family.child, states=states)


def _wrong_count(row: Message, needed: int, found: int) -> Message:
    key = "formats.too_many_numbers" if found > needed else "formats.too_few_numbers"
    return Message(key, row=row, needed=needed, found=found)


def _repeated(names: Sequence[str]) -> str:
    return Counter(names).most_common(1)[0][0]


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
