"""Turns factors into the terms of a log density: like factors become one array, and equal rows are counted once."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core.distributions.real_line import variance_of
from bayes_core.distributions.univariate import Floats
from bayes_core.inference.collapse.factors import DensityFactor, FactorForm, LawForm
from bayes_core.inference.collapse.groups import scatter
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.inference.joint_density.density import LogTerm, Values
from bayes_core.model.affine import expanded
from bayes_core.model.expressions import Binary, Call, Expr, Name, names_in, walk
from bayes_core.model.model import Distribution
from bayes_core.model.symbolic import ONE

# Arrays of this many cells stay in the processor's cache.
_CELLS_AT_ONCE = 2**15


class FactorBatch(Struct, frozen=True, eq=False):
    """Factors of one shape. Each constant in `arguments` is a name in `columns`: one number, or one for each row."""

    form: FactorForm
    arguments: tuple[Expr, ...]
    columns: Values
    counts: Floats
    names: tuple[str, ...]

    def log_density(self, values: Values) -> Floats:
        size = len(next(iter(values.values())))
        total, step = np.empty(size), max(_CELLS_AT_ONCE // len(self.counts), 1)
        for start in range(0, size, step):
            scope = {**self.columns, **{name: values[name][start : start + step] for name in self.names}}
            logs = np.asarray(self.form.log(self.arguments, scope))
            total[start : start + step] = self.counts @ logs if logs.ndim == 2 else self.counts.sum() * logs
        return total

    def term(self) -> LogTerm:
        return _least_squares(self) or LogTerm(self.names, self.log_density, len(self.counts))


def batches(factors: Iterable[DensityFactor], unknowns: Collection[str]) -> list[FactorBatch]:
    alike: dict[tuple[FactorForm, tuple[Expr, ...]], tuple[FactorForm, tuple[Expr, ...], list[Floats]]] = {}
    for factor in factors:
        constants: dict[Expr, Name] = {}
        shape = tuple(_template(argument, unknowns, constants) for argument in factor.arguments)
        table = np.empty((len(constants) + 1, factor.rows))
        for place, column in enumerate([*(floats(each, factor.scope) for each in constants), np.asarray(factor.power)]):
            table[place, :, None] = column
        alike.setdefault((factor.form, shape), (factor.form, shape, []))[2].append(table)
    return [_batch(form, shape, np.hstack(tables), unknowns) for form, shape, tables in alike.values()]


def _template(node: Expr, unknowns: Collection[str], constants: dict[Expr, Name]) -> Expr:
    """With a column's name for each constant part. Equal parts get one name, so that a / (1 + a) keeps its form."""
    # An exponential stays a formula even of constants, since its float may be 0.
    has_exponential = any(isinstance(each, Call) and each.function == "exp" for each in walk(node))
    if not has_exponential and not any(name in unknowns for name in names_in(node)):
        return constants.setdefault(node, Name(f"column {len(constants)}"))
    # The 1 of 1 / (1 + exp(-x)) stays, so that the logistic function is recognised.
    parts = (
        each if has_exponential and each == ONE else _template(each, unknowns, constants) for each in node.children()
    )
    return node.with_children(tuple(parts))


def _batch(form: FactorForm, shape: tuple[Expr, ...], table: Floats, unknowns: Collection[str]) -> FactorBatch:
    """`table` has a line for each constant, and then one of the powers."""
    *constants, powers = table
    varying = {place: column for place, column in enumerate(constants) if (column != column[0]).any()}
    # Equal rows come together under one key, which sorts far sooner than column after column.
    keys = (math.exp(place / len(table)) * column for place, column in varying.items())
    order = np.argsort(sum(keys, np.zeros(len(powers))))
    is_first = np.arange(len(order)) == 0
    for column in varying.values():
        ordered = column[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    counts, kept = np.add.reduceat(powers[order], np.flatnonzero(is_first)), order[is_first]
    columns = {
        f"column {place}": column[kept, None] if place in varying else column[0]
        for place, column in enumerate(constants)
    }
    return FactorBatch(form, shape, columns, counts, tuple(name for name in names_in(*shape) if name in unknowns))


def separated(node: Expr, columns: Values) -> list[tuple[Expr, Any]] | None:
    """The expression as a sum of products, each of something that all rows share and a column of constants."""

    def leaf(each: Expr) -> tuple[Expr, Any] | None:
        if all(name in columns for name in names_in(each)):
            return ONE, floats(each, columns)
        return None if varies(each) else (each, 1.0)

    def varies(each: Expr) -> bool:
        return any(np.ndim(columns.get(name, 0.0)) for name in names_in(each))

    summands = expanded(node, leaf, 1.0, distribute=True)
    return None if any(map(varies, summands)) else list(summands.items())


def design(batch: FactorBatch, value: Expr, centre: Expr) -> tuple[list[Expr], Floats, Floats] | None:
    """Coefficients, a matrix and a response such that value - centre = response - matrix · coefficients."""
    if (summands := separated(Binary("-", centre, value), batch.columns)) is None:
        return None
    totals: dict[Expr, Floats] = {ONE: np.zeros((len(batch.counts), 1))}
    for shared, column in summands:
        totals[shared] = totals.get(shared, 0 * totals[ONE]) + column
    response = -totals.pop(ONE)[:, 0]
    return list(totals), np.concatenate([np.empty((len(response), 0)), *totals.values()], axis=1), response


def _least_squares(batch: FactorBatch) -> LogTerm | None:
    """Normal data enter only through a small triangular matrix, however many rows they have."""
    form = batch.form
    if not (isinstance(form, LawForm) and isinstance(form.law, Distribution) and form.law.family == "Normal"):
        return None
    if form.domain is not None or len(batch.counts) < 3:
        return None
    reading, (value, centre, spread) = form.law.arguments[1][0], batch.arguments
    spreads, fitted = separated(spread, batch.columns), design(batch, value, centre)
    if fitted is None or spreads is None or len(spreads) > 1 or np.any(spreads[0][1] <= 0):
        return None
    (coefficients, matrix, response), (shared, multiples) = fitted, spreads[0]
    multiples = np.ravel(variance_of(multiples, reading))
    weights = np.sqrt(batch.counts / multiples)
    triangle = np.linalg.qr(np.column_stack([matrix, response]) * weights[:, None], mode="r")
    count, constant = batch.counts.sum(), -(batch.counts * np.log(multiples)).sum() / 2
    rows: Sequence[Floats] = list(triangle)

    def log_density(values: Values) -> Floats:
        scope = {**batch.columns, **values}
        found = [floats(each, scope) for each in coefficients]
        squares = sum(
            (row[-1] - sum(row[k] * found[k] for k in range(first, len(found)))) ** 2 for first, row in enumerate(rows)
        )
        width = floats(shared, scope)
        return np.asarray(scatter(np.where(width > 0, variance_of(width, reading), np.nan), count, squares) + constant)

    return LogTerm(batch.names, log_density, len(rows))
