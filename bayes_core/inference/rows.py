"""Every combination of some discrete variables, with a weight for each."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.distributions.finite import Finite, log_total, probability_from_log
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.log_density import ConditionalDensity, by_position, position_key, scope_of
from bayes_core.model.evaluation import Scalar, evaluate, evaluate_scalar
from bayes_core.model.expressions import Compare, Expr, Name, Number, State, walk
from bayes_core.model.model import Model
from bayes_core.model.spelling import spell
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

Indices = NDArray[np.intp]
_ROUNDING = 1e-13


class Column(Struct, frozen=True, eq=False, dict=True):
    """The values that one variable can take. An `endless` one has more, which carry too little weight to matter."""

    name: str
    numbers: Floats
    value_at: Callable[[int], Scalar]
    states: Sequence[State] = ()
    endless: bool = False
    is_cut_below: bool = False

    @classmethod
    def of_states(cls, name: str, states: Sequence[State]) -> Column:
        numbers = [Fraction(k) if state.number is None else state.number for k, state in enumerate(states)]
        return cls(name, np.array(numbers, dtype=np.float64), numbers.__getitem__, states)

    @classmethod
    def of_integers(cls, name: str, low: int, high: int, *, endless: bool = False) -> Column:
        check_size(high - low + 1)
        return cls(name, np.arange(low, high + 1, dtype=np.float64), lambda k: Fraction(low + k), endless=endless)

    @classmethod
    def of_finite(cls, name: str, finite: Finite) -> Column:
        if finite.states:
            return cls.of_states(name, [finite.states[position] for position in finite.order])
        # Counts start at 0 or 1, so a list that starts elsewhere has lost its lower tail too.
        is_cut_below = finite.endless and finite.positions[0] not in (0, 1)
        return cls(name, finite.positions, finite.value_at, endless=finite.endless, is_cut_below=is_cut_below)

    @cached_property
    def numeric(self) -> bool:
        return all(state.number is not None for state in self.states)

    def expression_at(self, position: int) -> Expr:
        return self.states[position] if self.states else Number(Fraction(self.value_at(position)))

    def entries(self, positions: Indices | int) -> dict[str, Any]:
        """What a scope holds for these positions. A word is kept as a State, so that using it as a number fails."""
        if isinstance(positions, int):
            own: Any = self.value_at(positions) if self.numeric else self.states[positions]
            return {self.name: own, position_key(self.name): Fraction(positions)}
        own = self.numbers[positions] if self.numeric else next(each for each in self.states if each.number is None)
        return {self.name: own, position_key(self.name): positions.astype(np.float64)}


def check_size(rows: int) -> None:
    if rows > limits.HYPOTHESES:
        raise LimitError("enumeration.many_rows", count=f"{rows:,}", limit=f"{limits.HYPOTHESES:,}")


class Rows(Struct, frozen=True, eq=False, dict=True):
    """`positions` says, for each column, which of its values each row has. The last column changes fastest."""

    model: Model
    columns: tuple[Column, ...]
    positions: tuple[Indices, ...]
    log_weights: Floats
    exact: Sequence[Fraction] | None = None

    @classmethod
    def single(cls, model: Model) -> Rows:
        return cls(model, (), (), np.zeros(1))

    @classmethod
    def independent(cls, model: Model, parts: Mapping[str, Finite]) -> Rows:
        rows, exact = cls.single(model), [Fraction(1)]
        for name, finite in parts.items():
            rows = rows.crossed(Column.of_finite(name, finite))
            rows = rows.weighted(finite.log_masses[np.array(finite.order)][rows.positions[-1]])
            is_exact = finite.exact is not None and len(rows) <= 5_000
            exact = (
                [each * finite.exact[k] for each in exact for k in finite.order] if finite.exact and is_exact else []
            )
        return replace(rows, exact=exact or None)

    def __len__(self) -> int:
        return len(self.log_weights)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def crossed(self, column: Column) -> Rows:
        size = len(column.numbers)
        check_size(len(self) * size)
        positions = (*(np.repeat(each, size) for each in self.positions), np.tile(np.arange(size), len(self)))
        return Rows(self.model, (*self.columns, column), positions, np.repeat(self.log_weights, size))

    def weighted(self, logs: Floats) -> Rows:
        return Rows(self.model, self.columns, self.positions, self.log_weights + logs)

    def only(self, kept: NDArray[np.bool_]) -> Rows:
        exact = None if self.exact is None else [each for each, keep in zip(self.exact, kept, strict=True) if keep]
        return Rows(
            self.model, self.columns, tuple(each[kept] for each in self.positions), self.log_weights[kept], exact
        )

    @cached_property
    def _known(self) -> dict[str, Any]:
        return scope_of(self.model)

    def scope(self, row: int | None = None) -> dict[str, Any]:
        """Arrays for all the rows, or exact values for one."""
        scope = dict(self._known)
        for column, positions in zip(self.columns, self.positions, strict=True):
            scope |= column.entries(positions if row is None else int(positions[row]))
        return scope

    def log_factor(self, density: ConditionalDensity, known: Mapping[str, Any] | None = None) -> Floats:
        """One variable's factor in each row. `known` has the values of variables that are neither columns nor data."""
        known = dict(known or {})
        logs = np.broadcast_to(density.log(self.scope() | known), len(self))
        if (faulty := ~(logs < np.inf)).any():
            row = int(faulty.argmax())
            error = density.explain_fault(self.scope(row) | known)
            if self.columns:
                error.within("context.row", values=self.spelled(row))
            raise error
        return logs

    def spelled(self, row: int) -> list[str]:
        return [f"{name} = {spell(value)}" for name, value in self.values_at(row).items()]

    def values_at(self, row: int) -> dict[str, Expr]:
        pairs = zip(self.columns, self.positions, strict=True)
        return {column.name: column.expression_at(int(positions[row])) for column, positions in pairs}

    def weight_at(self, row: int) -> Real:
        return probability_from_log(float(self.log_weights[row])) if self.exact is None else self.exact[row]

    def edge(self) -> NDArray[np.bool_]:
        """The rows at which an endless column was cut off."""
        at_edge = np.zeros(len(self), dtype=np.bool_)
        for column, positions in zip(self.columns, self.positions, strict=True):
            at_edge |= column.endless & (positions == len(column.numbers) - 1)
            at_edge |= column.is_cut_below & (positions == 0)
        return at_edge

    def _spread(self, expression: Expr, scope: dict[str, Any]) -> Floats:
        return np.broadcast_to(np.asarray(evaluate(expression, scope), dtype=np.float64), len(self))

    def where(self, event: Expr) -> NDArray[np.bool_]:
        """In floats 0.1 + 0.2 > 0.3, so a row that stands at a boundary is judged in fractions."""
        event, scope = by_position(event, self.model), self.scope()
        holds: NDArray[np.bool_] = self._spread(event, scope) != 0
        close = np.zeros(len(self), dtype=np.bool_)
        for node in walk(event):
            if isinstance(node, Compare):
                for left, right in pairwise(self._spread(side, scope) for side in node.operands):
                    with np.errstate(invalid="ignore"):
                        close |= (left != right) & (np.abs(left - right) < 1e-12 * np.maximum(np.abs(left), 1))
        for row in np.flatnonzero(close).tolist():
            holds[row] = bool(evaluate(event, self.scope(row)))
        return holds

    def probability(self, event: Expr) -> Real:
        holds = self.where(event)
        if self.exact is not None:
            return sum((each for each, held in zip(self.exact, holds, strict=True) if held), Fraction(0))
        logarithm, edge = log_total(self.log_weights[holds]), self.edge()
        if edge.any() and (holds[edge].any() or not holds.any()) and logarithm < log_total(self.log_weights[edge]) + 20:
            raise NoAnswerError("enumeration.beyond_the_sum", event=spell(event))
        return (
            Fraction(1)
            if holds[self.log_weights > -np.inf].all() and not edge.any()
            else probability_from_log(logarithm)
        )

    def distribution(self, quantity: Expr) -> Finite:
        endless = bool(self.edge().any())
        if isinstance(quantity, Name) and quantity.name in self.names:
            at = self.names.index(quantity.name)
            column = self.columns[at]
            logs, exact = self._grouped(self.positions[at], len(column.numbers))
            if column.states:
                return Finite.of_states(column.states, exact or list(map(probability_from_log, logs.tolist())))
            return Finite(column.numbers, logs, column.value_at, exact, endless=column.endless)
        rows, quantity = self.only(self.log_weights > -np.inf), by_position(quantity, self.model)
        values = rows._spread(quantity, rows.scope())
        if not (defined := np.isfinite(values)).all():
            raise NoAnswerError(
                "enumeration.undefined", quantity=spell(quantity), values=rows.spelled(int(defined.argmin()))
            )
        values = rows._without_noise(quantity, values)
        order = np.argsort(values, kind="stable")
        ordered = values[order]
        # Values that differ only by rounding are one value.
        is_new = np.append(True, np.diff(ordered) > _ROUNDING * np.abs(ordered[1:]))
        groups = np.empty_like(order)
        groups[order] = np.cumsum(is_new) - 1
        firsts = order[is_new]
        logs, exact = rows._grouped(groups, len(firsts))
        return Finite(
            values[firsts],
            logs,
            lambda k: evaluate_scalar(quantity, rows.scope(int(firsts[k]))),
            exact,
            endless=endless,
            at_cut=rows.only(rows.edge())._grouped(groups[rows.edge()], len(firsts))[0] if endless else None,
        )

    def _without_noise(self, quantity: Expr, values: Floats) -> Floats:
        """Small values that are close may be what is left of terms that cancel, so they are found in fractions."""
        distinct, firsts, places = np.unique(values, return_index=True, return_inverse=True)
        gaps = np.diff(distinct)
        close = np.flatnonzero(
            (gaps > _ROUNDING * np.abs(distinct[1:])) & (gaps < _ROUNDING * np.median(np.abs(values)))
        )
        for k in np.union1d(close, close + 1).tolist():
            distinct[k] = evaluate_scalar(quantity, self.scope(int(firsts[k])))
        return distinct[places]

    def marginal(self, names: Sequence[str]) -> Rows:
        """These columns alone, with the others summed out."""
        kept = [self.names.index(name) for name in names]
        sizes = [len(self.columns[k].numbers) for k in kept]
        cells, groups = np.unique(np.ravel_multi_index([self.positions[k] for k in kept], sizes), return_inverse=True)
        columns = tuple(self.columns[k] for k in kept)
        return Rows(self.model, columns, np.unravel_index(cells, sizes), *self._grouped(groups, len(cells)))

    def _grouped(self, groups: Indices, count: int) -> tuple[Floats, list[Fraction] | None]:
        logs = np.full(count, -math.inf)
        np.logaddexp.at(logs, groups, self.log_weights)
        if self.exact is None:
            return logs, None
        exact = [Fraction(0)] * count
        for group, weight in zip(groups.tolist(), self.exact, strict=True):
            exact[group] += weight
        return logs, exact
