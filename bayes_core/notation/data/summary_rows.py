"""Finds a row of a table that holds a total, a mean or the like, and so is not an observation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from bayes_core.notation.data.header_row import NumberedRow
from bayes_core.notation.parsing.lines import fold

# These patterns meet a cell in lower case, without spaces or punctuation.
_ONLY_SUMMARIES = (
    r"(grand|sub)?totals?|sum|mean|median|variance|(std?|standard)dev(iation)?|(std|standard)err(or)?|σ|∑|"
    r"summe|gesamt|mittelwert|moyenne|[총합소누]?계|총합계?|총?평균값?|표준편차|표준오차|분산|중앙값|중위수|최[대댓소솟빈]값|合計|平均"
)
# A rating, a name or a state can be one of these too.
_ALSO_VALUES = (
    r"average|avg|sd|std|sem?|var|min|max|minimum|maximum|count|n|range|mode|iqr|all|overall|summary|"
    r"전체|합|총점|최[대소고저]|최[고저]점|개수|인원|요약|전국"
)
_SUMMARY = re.compile(rf"(?P<certain>{_ONLY_SUMMARIES})|{_ALSO_VALUES}")
_PHRASE = re.compile(
    r"(?!above|below).* (total|sum|mean|average|median|계|요약)|.*(합계|소계|평균)|"
    r"(total|mean|average|평균) ?(score|점수|of .*)"
)
_DETAIL = re.compile(r"(?<=\w)\s*[(\[±].*")
_PUNCTUATION = re.compile(r"[\s._\-()\[\]<>]")
_DIGITS = re.compile(r"[-+0-9.,eE ]*")
_LONGEST_LABEL = 40


def _is_certain(cell: str) -> bool | None:
    """None for a cell that is no label of a summary. What follows a bracket or ± is left out: Mean ± SD."""
    if cell[-1:].isdigit() or len(cell) > _LONGEST_LABEL:
        return None
    text = _DETAIL.sub("", (cell if cell.isascii() else fold(cell)).casefold()).strip(" :*")
    if found := _SUMMARY.fullmatch(_PUNCTUATION.sub("", text)):
        return bool(found["certain"])
    return False if _PHRASE.fullmatch(text) else None


def summary_among(
    rows: Sequence[NumberedRow], columns: Sequence[Sequence[str]], skipped: int | None
) -> tuple[int, str] | None:
    """The line and label of the first row with a word that can only mean a summary.

    `columns` has the same cells by column.
    A column that is read alone is `skipped`: a word in it is a state, or is refused as a value.
    """
    worded = (cells for cells in columns if not _DIGITS.fullmatch("".join(cells)))
    labels = set(filter(_is_certain, set(chain.from_iterable(worded))))
    if not labels:
        return None
    cells = ((line, cell) for line, row in rows for column, cell in enumerate(row) if column != skipped)
    return next(((line, cell.strip()) for line, cell in cells if cell in labels), None)


def summary_at_ends(
    ends: Sequence[NumberedRow], rows: Callable[[], Iterator[NumberedRow]], skipped: int | None
) -> tuple[int, str] | None:
    """A word that can also be a value counts only in the first or last row, and if its column has it once.

    A single letter counts only in the row's first cell: elsewhere N is "no".
    """
    for line, row in ends:
        first = next(column for column, cell in enumerate(row) if cell.strip())
        for column, label in enumerate(map(str.strip, row)):
            is_letter = len(label) == 1 and label.isascii() and column != first
            if column == skipped or is_letter or _is_certain(label) is None:
                continue
            alike = (each for _, each in rows() if column < len(each) and each[column].strip() == label)
            if len(list(islice(alike, 2))) == 1:
                return line, label
    return None
