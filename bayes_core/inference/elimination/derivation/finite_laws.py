"""Writes a finite distribution out as a table: noisy-OR through Bernoulli, a die, a small Binomial."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.distributions import FAMILIES, Binomial, build
from bayes_core.distributions.base import scalar
from bayes_core.errors import LimitError, ModelError
from bayes_core.inference.elimination.derivation.tabulation import Axes, Tabulated, shape_of, tabulate, together
from bayes_core.inference.log_density import log_density
from bayes_core.model.evaluation import Scalar, Scope
from bayes_core.model.expressions import Binary, Call, Expr, Name, Negate, Number, State, Vector, names_in, walk
from bayes_core.model.laws import families_of, require_one_numbering
from bayes_core.model.log_evaluation import SMALLEST, log_of
from bayes_core.model.model import Distribution, Integers, Interval, Kernel, Mixture, States, Table, Variable
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import map_law
from bayes_core.numerics.rounding import from_log

# These bound the digits of the Fractions that stand for tiny cells: of one, and of a table.
_LEAST_LOG = -1e5
_LEAST_TOTAL_LOG = -1e8

Masses = Mapping[Fraction | int, Scalar]


def is_finite(variable: Variable) -> bool:
    """Whether the variable's law can be written out as a table."""
    if isinstance(variable.law, Distribution | Mixture):
        return all(family.is_finite() and not family.is_vector for family in families_of(variable))
    if isinstance(variable.law, Kernel):
        # With parents it is a factor of a joint prior, not a conditional distribution.
        return isinstance(variable.domain, States | Integers) and not variable.parents
    return isinstance(variable.law, Table)


def declared_states(variable: Variable) -> tuple[State, ...] | None:
    match variable.domain:
        case States(states):
            return states
        case Integers(low, high):
            require_small(variable.name, high - low + 1)
            return _whole_states(range(low, high + 1))
    return None


def written_out(variable: Variable, parents: Axes, constants: Scope) -> tuple[tuple[State, ...], NDArray[Any]]:
    """The states of a variable whose law is finite and has no symbols, and the cells of its table."""
    states, law = declared_states(variable), variable.law
    if isinstance(law, Kernel) and states:
        return states, _from_kernel(variable.name, law, {**parents, variable.name: states}, constants)
    assert isinstance(law, Distribution | Mixture)
    mixture = law if isinstance(law, Mixture) else Mixture((Fraction(1),), (law,))
    rows = together([_rows(variable.name, each, states, parents, constants) for each in mixture.components])
    masses = [_mixed(mixture.weights, row) for row in rows.values]
    if isinstance(variable.domain, Interval):
        masses = [_truncated(variable.name, row, variable.domain) for row in masses]
    states = states or _whole_states(sorted({int(value) for row in masses for value in row}))
    require_small(variable.name, math.prod(shape_of(parents)) * len(states))
    keys = _keys(states)
    known = set(keys)
    for row in masses:
        if (stray := next((value for value, mass in row.items() if mass and value not in known), None)) is not None:
            raise ModelError("distributions.stray_value", name=variable.name, value=stray)
    cells = Tabulated(rows.codes, [[row.get(key, Fraction(0)) for key in keys] for row in masses])
    if all(isinstance(mass, Fraction) for row in masses for mass in row.values()):
        return states, cells.cells(shape_of(parents))
    # A float has lost what is tiny, and the complement of what is near 1.
    require_one_numbering(variable)
    scope: dict[str, Any] = {}
    outline = map_law(law, lambda argument: _in_arrays(argument, parents, constants, scope))
    assert isinstance(outline, Distribution | Mixture)
    is_listed = any(family.takes_list() for family in families_of(variable))
    values = np.array(range(1, len(keys) + 1) if is_listed else keys, dtype=np.float64)
    logs = log_density(outline, values, {**constants, **{name: each[..., None] for name, each in scope.items()}})
    return states, _from_logs(variable.name, np.broadcast_to(logs, (*shape_of(parents), len(keys))))


def _truncated(name: str, masses: Masses, domain: Interval) -> Masses:
    """Floats are only cut here: they are scaled in logarithms."""
    kept = {value: mass for value, mass in masses.items() if domain.low <= value <= domain.high}
    if not isinstance(total := sum(kept.values(), Fraction(0)), Fraction):
        return kept
    if not total:
        raise ModelError("combined.nothing_in_range", name=name)
    return {value: mass / total for value, mass in kept.items()}


def _in_arrays(node: Expr, axes: Axes, constants: Scope, scope: dict[str, Any]) -> Expr:
    """The same arithmetic on arrays over the axes, which are added to the scope."""
    if isinstance(node, Binary | Call | Negate | Vector):
        return node.with_children(tuple(_in_arrays(each, axes, constants, scope) for each in node.children()))
    if not any(name in axes for name in names_in(node)):
        return node
    scope[f"({spell(node)})"] = tabulate(node, axes, constants).cells(shape_of(axes)).astype(np.float64)
    return Name(f"({spell(node)})")


def _from_logs(name: str, logs: NDArray[np.float64]) -> NDArray[Any]:
    """Rows that sum to 1: floats, or Fractions if a cell is too small for a float."""
    if not np.isfinite(logs.max(axis=-1)).all():
        raise ModelError("distributions.bad_weights", name=name)
    logs = logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True)
    tiny = logs[(logs < math.log(SMALLEST)) & (logs > -np.inf)]
    if not len(tiny):
        return np.asarray(np.exp(logs))
    if tiny.min() < _LEAST_LOG or tiny.sum() < _LEAST_TOTAL_LOG:
        raise LimitError("evaluation.tiny_cells", name=name)
    return np.array([Fraction(from_log(each)) for each in logs.ravel().tolist()], dtype=object).reshape(logs.shape)


def _keys(states: Sequence[State]) -> list[Fraction | int]:
    """States that are words count 1, 2, …"""
    return [position if state.number is None else state.number for position, state in enumerate(states, 1)]


def _whole_states(values: Sequence[int]) -> tuple[State, ...]:
    return tuple(State(str(value), Fraction(value)) for value in values)


def require_small(name: str, cells: int) -> None:
    if cells > limits.TYPED_TABLE_CELLS:
        raise LimitError(
            "distributions.large_table", name=name, cells=f"{cells:,}", limit=f"{limits.TYPED_TABLE_CELLS:,}"
        )


def _mixed(weights: Sequence[Fraction], rows: Sequence[Masses]) -> Masses:
    if len(rows) == 1:
        return rows[0]
    values = dict.fromkeys(value for row in rows for value in row)
    return {
        value: sum((weight * row.get(value, 0) for weight, row in zip(weights, rows, strict=True)), Fraction(0))
        for value in values
    }


def _from_kernel(name: str, law: Kernel, axes: Axes, constants: Scope) -> NDArray[Any]:
    if any(isinstance(node, Call) and node.function in ("exp", "logistic") for node in walk(law.expression)):
        scope: dict[str, Any] = {}
        outline = _in_arrays(law.expression, axes, constants, scope)
        return _from_logs(name, np.broadcast_to(log_of(outline, {**constants, **scope}), shape_of(axes)))
    weights = tabulate(law.expression, axes, constants).cells(shape_of(axes))
    totals = weights.sum(axis=-1, keepdims=True)
    if (weights < 0).any() or (totals == 0).any():
        raise ModelError("distributions.bad_weights", name=name)
    return np.asarray(weights / totals)


def _rows(name: str, law: Distribution, states: Sequence[State] | None, parents: Axes, constants: Scope) -> Tabulated:
    expressions = [item for _, value in law.arguments for item in _items(value, constants)]
    arguments = together([tabulate(expression, parents, constants) for expression in expressions])
    names, is_listed = [key for key, _ in law.arguments], FAMILIES[law.family].takes_list()
    if is_listed and states and len(states) != len(expressions):
        raise ModelError("distributions.count_of_states", name=name, states=len(states), count=len(expressions))
    rows, cells = [], 0
    for each in arguments.values:
        try:
            density = build(law.family, dict(zip(names, [each] if is_listed else each, strict=True)))
        except ModelError as error:
            error.within("distributions.of_variable", name=name)
            raise
        low, high = map(int, density.support)
        if isinstance(density, Binomial) and high > limits.TABULATED_TRIALS:
            raise LimitError(
                "distributions.many_trials", name=name, count=f"{high:,}", limit=f"{limits.TABULATED_TRIALS:,}"
            )
        require_small(name, cells := cells + high - low + 1)
        masses = [scalar(density.density_at(Fraction(k))) for k in range(low, high + 1)]
        if is_listed:
            # The probabilities may have been typed rounded, and belong to the states in their order.
            total = sum(masses)
            masses = [mass / total for mass in masses]
        rows.append(dict(zip(_keys(states) if is_listed and states else range(low, high + 1), masses, strict=True)))
    return Tabulated(arguments.codes, rows)


def _items(argument: Expr, constants: Scope) -> Sequence[Expr]:
    if isinstance(argument, Name) and isinstance(series := constants.get(argument.name), Series):
        return [Number(series.item(position)) for position in range(len(series))]
    return argument.items if isinstance(argument, Vector) else [argument]
