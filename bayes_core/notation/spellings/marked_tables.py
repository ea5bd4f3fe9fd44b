"""Tells whether a table of `A'` or `Ā` is that of a second variable, or only the other column of A's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from zlib import crc32

from bayes_core.errors import BayesError
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Expr, names_in
from bayes_core.notation.data.data_syntax import with_numbers
from bayes_core.notation.syntax import Apply, Statement, TableLine, target_name

_Cells = dict[Hashable, Fraction | float | None]


def is_own_table(lines: Sequence[TableLine], unmarked: Sequence[TableLine], statements: Sequence[Statement]) -> bool:
    if not lines or sum(len(line.values) + len(line.rows) for line in lines) < 1 << len(lines[0].conditions):
        return False
    own, other = _cells(lines, statements), _cells(unmarked, statements)
    rest = {row: None if value is None else 1 - value for row, value in own.items()}
    if own.keys() <= other.keys():
        is_rest = all(_adds_to_one(value, other[row]) for row, value in own.items())
    else:
        # The two tables spell their rows differently.
        is_rest = _parents(lines) == _parents(unmarked) and Counter(rest.values()) == Counter(other.values())
    if not is_rest or None in own.values():
        return True
    # Two fair coins have the same numbers as one coin and its other side. Only two are named together.
    pair = {target_name(lines[0]), target_name(unmarked[0])}
    return Counter(own.values()) == Counter(other.values()) and any(pair <= each for each in _together(statements))


def _adds_to_one(first: Fraction | float | None, second: Fraction | float | None) -> bool:
    """Exactly, or once rounded, as 1/3 and 0.667 do."""
    if first is None or second is None:
        return first is second
    return first + second == 1 or any(first == round(1 - second, places) for places in range(2, 7))


def _together(statements: Sequence[Statement]) -> Iterator[set[str]]:
    """The names of each line, or of each P(…) where a line has those."""
    for line in statements:
        calls = [set(names_in(node)) for node in line.nodes if isinstance(node, Apply)]
        yield from calls or [set(line.mentioned)]


def _parents(lines: Sequence[TableLine]) -> set[str]:
    return {name.rstrip("'") for line in lines for name in names_in(*line.conditions)}


def _cells(lines: Sequence[TableLine], statements: Sequence[Statement]) -> _Cells:
    rows = ((line.conditions, row.labels, row.values) for line in lines for row in line.rows)
    listed = ((line.conditions, (), line.values) for line in lines)
    return {
        (conditions, labels, position): _value(cell, statements)
        for conditions, labels, cells in (*listed, *rows)
        for position, cell in enumerate(cells)
    }


def _value(cell: Expr, statements: Sequence[Statement]) -> Fraction | float | None:
    """With an arbitrary number for each unknown, so that 1 - θ is seen to be the rest of θ."""
    formula = with_numbers(cell, statements, set()) if names_in(cell) else cell
    try:
        return evaluate_scalar(formula, {name: Fraction(crc32(name.encode()), 2**33) for name in names_in(formula)})
    except BayesError:
        return None
