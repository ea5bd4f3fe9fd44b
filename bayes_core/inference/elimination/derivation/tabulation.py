"""The exact value of an expression at every joint state of some finite variables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.errors import LimitError
from bayes_core.model.evaluation import Scalar, Scope, compared, compared_sides, evaluate_scalar
from bayes_core.model.expressions import Compare, Expr, Index, Is, Logic, Name, State, names_in
from bayes_core.model.spelling import spell

Axes = Mapping[str, tuple[State, ...]]


class Tabulated(Struct, frozen=True, eq=False):
    """Each cell of `codes` points into `values`, so that work is done once for each distinct value."""

    codes: NDArray[np.intp]
    values: Sequence[Any]

    def cells(self, shape: tuple[int, ...]) -> NDArray[Any]:
        """With a further axis if each value is a row."""
        values = np.array(self.values, dtype=object)
        return np.asarray(values[np.broadcast_to(self.codes, shape)], dtype=object)


def shape_of(axes: Axes) -> tuple[int, ...]:
    return tuple(map(len, axes.values()))


def tabulate(expression: Expr, axes: Axes, constants: Scope) -> Tabulated:
    if (cells := math.prod(shape_of(axes))) > limits.TYPED_TABLE_CELLS:
        count, limit = f"{cells:,}", f"{limits.TYPED_TABLE_CELLS:,}"
        raise LimitError("elimination.many_cases", expression=spell(expression), count=count, limit=limit)
    return _Tabulator(axes, constants).table(expression)


def together(parts: Sequence[Tabulated]) -> Tabulated:
    """The tuple of the parts' values, for each combination that occurs."""
    joined = Tabulated(np.zeros((), dtype=np.intp), [()])
    for part in parts:
        width = len(part.values)
        paired = np.asarray(joined.codes * width + part.codes)
        pairs, codes = np.unique(paired, return_inverse=True)
        values = [(*joined.values[pair // width], part.values[pair % width]) for pair in pairs.tolist()]
        joined = Tabulated(codes.reshape(paired.shape), values)
    return joined


def _distinct(codes: NDArray[np.intp], values: Sequence[Scalar]) -> Tabulated:
    positions: dict[Scalar, int] = {}
    merged = np.array([positions.setdefault(value, len(positions)) for value in values], dtype=np.intp)
    return Tabulated(merged[codes], list(positions))


class _Tabulator(Struct, frozen=True):
    axes: Axes
    constants: Scope

    def table(self, node: Expr) -> Tabulated:
        if isinstance(node, Is | Index) or not node.children() or self._compares_labels(node):
            return self._state_by_state(node)
        if isinstance(node, Compare):
            sides = compared_sides(node.operands)
            joined = together(list(map(self.table, sides)))
            truths = [Fraction(bool(compared(each, sides, node.operators, node))) for each in joined.values]
            return _distinct(joined.codes, truths)
        parts = [self.table(child) for child in node.children()]
        if isinstance(node, Logic):
            # Two at a time, or n conditions would make 2^n combinations.
            return reduce(partial(self._applied, node.with_children(node.operands[:2])), parts)
        return self._applied(node, *parts)

    def _applied(self, node: Expr, *parts: Tabulated) -> Tabulated:
        keys = [str(position) for position in range(len(parts))]
        outline = node.with_children(tuple(map(Name, keys, map(self._quoted, node.children()))))
        joined = together(parts)
        values = [evaluate_scalar(outline, dict(zip(keys, each, strict=True))) for each in joined.values]
        return _distinct(joined.codes, values)

    def _quoted(self, node: Expr) -> str:
        """How an error names a part that has been replaced by its value."""
        return f"({spell(node)})" if node.children() else spell(node)

    def _compares_labels(self, node: Expr) -> bool:
        """`Guess = Prize`, where the states are words."""
        if not isinstance(node, Compare) or node.operators not in (("=",), ("!=",)):
            return False
        sides = [self.axes.get(side.name) if isinstance(side, Name) else None for side in node.operands]
        return all(states and any(state.number is None for state in states) for states in sides)

    def _state_by_state(self, node: Expr) -> Tabulated:
        mentioned = names_in(node)
        own = {name: states for name, states in self.axes.items() if name in mentioned}
        values: list[Scalar] = []
        for states in product(*own.values()):
            if isinstance(node, Compare):
                values.append(Fraction((states[0].label == states[-1].label) == (node.operators[0] == "=")))
            else:
                values.append(evaluate_scalar(node, {**self.constants, **dict(zip(own, states, strict=True))}))
        shape = [len(own[name]) if name in own else 1 for name in self.axes]
        return _distinct(np.arange(len(values)).reshape(shape), values)
