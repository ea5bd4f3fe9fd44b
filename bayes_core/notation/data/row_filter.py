"""Reads several columns of one table, and keeps the rows that `where:` and `missing:` ask for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bayes_core.errors import FileError, NotationError, Place, did_you_mean
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Compare, Expr, Logic, Name, Not, names_in
from bayes_core.model.names import canonical
from bayes_core.model.spelling import spell
from bayes_core.notation.data.cells import is_number
from bayes_core.notation.data.columns import FileColumn
from bayes_core.notation.syntax import Syntax
from bayes_core.structs import replace

Mask = NDArray[np.bool_]
MISSING = frozenset(("", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "#N/A", "<NA>", "NULL", "null", ".", "?"))
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0", "참": "1", "거짓": "0", "예": "1", "아니오": "0"}


def missing_in(column: FileColumn) -> Mask:
    if column.plain_floats is not None:
        return np.zeros(len(column), dtype=np.bool_)
    return np.array([cell in MISSING for cell in column.cells])


def refuse_missing(column: FileColumn) -> None:
    if (missing := missing_in(column)).any():
        row = column.rows[int(missing.argmax())]
        raise FileError(
            "rows.missing", row=row, name=column.header, count=int(missing.sum()), place=Place(column.file, row)
        )


def only(column: FileColumn, kept: Mask) -> FileColumn:
    if kept.all():
        return column
    flags = kept.tolist()
    return replace(column, cells=list(compress(column.cells, flags)), rows=list(compress(column.rows, flags)))


def as_numbers(column: FileColumn) -> FileColumn:
    """A column of TRUE and FALSE, or of yes and no, counts as 1 and 0."""
    if all(cell.lower() in _TRUTHS for cell in column.cells):
        return replace(column, cells=[_TRUTHS[cell.lower()] for cell in column.cells])
    return column


def has_words(column: FileColumn) -> bool:
    """Most of its cells are not numbers. A slip in a column of numbers does not make it one of words."""
    sample = column.cells[:: len(column) // 200 + 1]
    return 2 * sum(map(is_number, sample)) <= len(sample)


def label_of(word: Expr, labels: Sequence[str], column: str) -> str:
    typed = spell(word).strip('"')
    alike = [label for label in labels if label == typed] or [
        label for label in labels if canonical(label) == canonical(typed)
    ]
    if len(alike) != 1:
        raise NotationError("rows.no_such_value", value=typed, name=column, hint=did_you_mean(typed, labels))
    return alike[0]


def holds(condition: Expr, columns: Mapping[str, FileColumn]) -> Mask:
    """For each row, whether a condition of `where:` is true. No cell of these columns is missing."""
    match condition:
        case Logic(connective, operands):
            parts = [holds(each, columns) for each in operands]
            return np.asarray(np.all(parts, axis=0) if connective == "and" else np.any(parts, axis=0))
        case Not(operand):
            return ~holds(operand, columns)
        case Syntax("in", (subject, Syntax("{}", items))) if items:
            return holds(Logic("or", tuple(Compare((subject, each), ("=",)) for each in items)), columns)
        case Syntax("in", (subject, Syntax(".." | "[]" | "()" | "(]" | "[)" as shape, (low, high)))):
            between = Compare(
                (low, subject, high), ("<" if shape[0] == "(" else "<=", "<" if shape[1] == ")" else "<=")
            )
            return holds(between, columns)
        case Compare((Name(name), word), ("=" | "!=" as sign,)) if name in columns and has_words(columns[name]):
            cells = columns[name].cells
            if isinstance(word, Name) or as_numbers(columns[name]) is columns[name]:
                labels = sorted(set(cells))
                is_truth = spell(word).lower() in _TRUTHS and all(each.lower() in _TRUTHS for each in labels)
                if is_truth:
                    cells, word = as_numbers(columns[name]).cells, Name(_TRUTHS[spell(word).lower()])
                    labels = ["0", "1"]
                return np.asarray((np.array(cells) == label_of(word, labels, name)) == (sign == "="))
    return _numeric(condition, columns)


def _numeric(condition: Expr, columns: Mapping[str, FileColumn]) -> Mask:
    named = names_in(condition)
    if unknown := [name for name in named if name not in columns]:
        file = next(iter(columns.values())).file
        raise FileError("data.no_column", file=file, name=unknown[0])
    scope = {name: as_numbers(columns[name]).numbers().floats for name in named}
    values = np.asarray(evaluate(condition, scope), dtype=np.float64)
    if not named or not np.isin(values, (0, 1)).all():
        raise NotationError("rows.not_a_condition", text=spell(condition))
    return np.asarray(values == 1)
