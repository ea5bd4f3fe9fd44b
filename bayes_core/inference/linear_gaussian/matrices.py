"""The matrices that a derivation shows. They hold fractions where the model's numbers are exact and few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.inference.linear_gaussian.system import LinearEquation, LinearSystem
from bayes_core.model.expressions import Expr
from bayes_core.model.symbolic import ONE
from bayes_core.numerics.rounding import Real
from bayes_core.numerics.sweep import sweep

Matrix = NDArray[Any]

_MOST_EXACT_COLUMNS = 8
_MOST_EXACT_ROWS = 100
_MOST_SHOWN_COLUMNS = 8
_SHOWN_ROWS = 5


class DesignRow(Struct, frozen=True):
    """response = Σ multiples × unknowns + noise, whose variance is `variance` × `spread`."""

    multiples: tuple[Real, ...]
    response: Real
    variance: Real
    spread: Expr


class Design(Struct, frozen=True):
    """`rows` are the first of `count`. There are none if the matrix is too wide, or depends on other unknowns."""

    names: tuple[str, ...]
    observed: tuple[str, ...]
    count: int
    rows: tuple[DesignRow, ...]
    flat: tuple[str, ...]
    has_prior: bool


def is_exact(system: LinearSystem) -> bool:
    is_small = len(system.columns) <= _MOST_EXACT_COLUMNS and len(system.equations) <= _MOST_EXACT_ROWS
    return is_small and all(each.is_exact for each in system.equations)


def _dense(equation: LinearEquation, size: int, *, exact: bool) -> Matrix:
    """A column for each unknown, and last the constant term."""
    rows = np.full((equation.rows, size + 1), Fraction(0) if exact else 0.0)
    for term in equation.terms:
        rows[np.arange(equation.rows), term.column] += term.multiple if exact else np.asarray(term.multiple, float)
    return rows


def _rows(equations: Sequence[LinearEquation], size: int) -> Iterator[DesignRow]:
    for each in equations:
        dense = _dense(each, size, exact=each.is_exact)[: _SHOWN_ROWS + 1].tolist()
        for row, variance in zip(dense, np.broadcast_to(each.variance, each.rows)[: len(dense)].tolist(), strict=True):
            *multiples, constant = (Fraction(repr(x)) if isinstance(x, float) else x for x in row)
            yield DesignRow(tuple(multiples), -constant, variance, each.spread)


def design_of(system: LinearSystem) -> Design:
    observed, size = [each for each in system.equations if each.is_observed], len(system.columns)
    count = sum(each.rows for each in observed)
    is_shown = size <= _MOST_SHOWN_COLUMNS and all(term.factor == ONE for each in observed for term in each.terms)
    rows = islice(_rows(observed, size), count if count <= _SHOWN_ROWS + 1 else _SHOWN_ROWS) if is_shown else ()
    names = tuple(dict.fromkeys(each.name for each in observed))
    has_prior = len(observed) < len(system.equations)
    return Design(tuple(system.columns), names, count, tuple(rows), system.flat, has_prior)


def cross_products(system: LinearSystem, *, observed: bool) -> Matrix:
    """Σ row rowᵀ / variance, over the data's rows or the priors'. The spreads are left out."""
    size, exact = len(system.columns), is_exact(system)
    total = np.full((size + 1, size + 1), Fraction(0) if exact else 0.0)
    for each in system.equations:
        if each.is_observed == observed:
            rows = _dense(each, size, exact=exact)
            total += rows.T / (each.variance if exact else np.asarray(each.variance, float)) @ rows
    return total


def swept(matrix: Matrix) -> Matrix:
    """The sweep operator, on all but the last column of [[Λ, -h], [-hᵀ, c]]. It gives [[Λ⁻¹, -m], [mᵀ, c - hᵀm]].

    A column that depends on those before it gets zeros, which makes Λ⁻¹ a generalised inverse.
    """
    found = matrix.copy()
    for k in range(len(found) - 1):
        pivot = found[k, k]
        if pivot <= (0 if isinstance(pivot, Fraction) else 1e-13 * matrix[k, k]):
            found[k] = found[:, k] = 0 * pivot
        else:
            sweep(found, k)
    return found
