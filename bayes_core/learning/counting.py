"""Estimates each row of a table from counts: by maximum likelihood, or as a mean under a Dirichlet prior."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core import limits
from bayes_core.errors import LimitError
from bayes_core.model.model import Model, States, Table
from bayes_core.structs import replace

Cells = NDArray[Any]
_MOST_EXACT_CELLS = 5_000


class TrainingCases(Struct, frozen=True, eq=False):
    """For each observed variable, the position of its state in each case, or -1. A case stands for `weights` rows."""

    states: Mapping[str, NDArray[np.integer[Any]]]
    weights: Cells | None = None

    def __len__(self) -> int:
        return len(next(iter(self.states.values())))

    @property
    def total(self) -> Fraction:
        return Fraction(len(self) if self.weights is None else self.weights.sum())


class Round(Struct, frozen=True, eq=False):
    """One round of EM, and the log-likelihood of the tables that it ends with."""

    counts: Mapping[str, Cells]
    tables: Mapping[str, Cells]
    log_likelihood: float


class Expectation(Struct, frozen=True, eq=False):
    """The first E step: for each distinct case, the posterior of the one hidden variable."""

    cases: TrainingCases
    name: str
    posterior: Cells


class Learning(Struct, frozen=True, eq=False):
    """How a model got its tables. `prior` is added to each of the `counts`, which have the shape of their tables.

    Under EM the counts are the last round's expected ones, and `start` has the tables before the first.
    """

    cases: TrainingCases
    counts: Mapping[str, Cells]
    prior: Fraction = Fraction(0)
    hidden: tuple[str, ...] = ()
    start: Round | None = None
    rounds: Sequence[Round] = ()
    expectation: Expectation | None = None

    @property
    def empty_rows(self) -> list[tuple[str, tuple[int, ...]]]:
        """Each row that has no estimate, by its variable and its parents' states. It holds equal probabilities."""
        if self.prior:
            return []
        found = ((name, np.argwhere(np.asarray(each.sum(axis=-1) == 0))) for name, each in self.counts.items())
        return [(name, tuple(row)) for name, rows in found for row in rows.tolist()]


def table_axes(model: Model, name: str) -> dict[str, int]:
    """A variable's parents and then itself, each with its number of states."""
    domains = {each: model.variables[each].domain for each in (*model.variables[name].parents, name)}
    return {each: len(domain.states) for each, domain in domains.items() if isinstance(domain, States)}


def require_few_cells(model: Model, names: Sequence[str]) -> None:
    cells = {name: math.prod(table_axes(model, name).values()) for name in names}
    if (total := sum(cells.values())) > limits.TYPED_TABLE_CELLS:
        largest = max(cells, key=cells.__getitem__)
        raise LimitError("learning.many_cells", count=f"{total:,}", limit=f"{limits.TYPED_TABLE_CELLS:,}", name=largest)


def by_counting(model: Model, cases: TrainingCases, names: Sequence[str], prior: Fraction) -> tuple[Model, Learning]:
    counts = {name: _counts(cases, table_axes(model, name)) for name in names}
    is_exact = sum(each.size for each in counts.values()) <= _MOST_EXACT_CELLS
    tables = {
        name: normalised(each.astype(object) + prior if is_exact else each.astype(float) + float(prior))
        for name, each in counts.items()
    }
    return with_tables(model, tables), Learning(cases, counts, prior)


def _counts(cases: TrainingCases, family: Mapping[str, int]) -> Cells:
    shape = tuple(family.values())
    cells = np.zeros(len(cases), dtype=np.min_scalar_type(-math.prod(shape) - 1))
    for name, size in family.items():
        cells *= size
        cells += cases.states[name]
    if cases.weights is None:
        return np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    counts = np.zeros(math.prod(shape), dtype=cases.weights.dtype)
    np.add.at(counts, cells, cases.weights)
    return counts.reshape(shape)


def normalised(counts: Cells) -> Cells:
    """Each row over its total. A row of zeros gets equal probabilities."""
    filled = np.where(counts.sum(axis=-1, keepdims=True) == 0, counts + 1, counts)
    return np.asarray(filled / filled.sum(axis=-1, keepdims=True))


def with_tables(model: Model, tables: Mapping[str, Cells]) -> Model:
    learned = {name: replace(model.variables[name], law=Table(cells)) for name, cells in tables.items()}
    return replace(model, variables={**model.variables, **learned})
