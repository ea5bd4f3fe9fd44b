"""Expectation maximisation. Each E step is an elimination in which the case is one more variable, and is kept."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError
from bayes_core.inference.elimination.arithmetic import Logarithms
from bayes_core.inference.elimination.executor import execute
from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.elimination.planner import make_plan
from bayes_core.learning.counting import (
    Cells,
    Expectation,
    Learning,
    Round,
    TrainingCases,
    normalised,
    table_axes,
    with_tables,
)
from bayes_core.model.model import Model, Table

# It begins a comment, so no variable has this name.
_CASE = "#"
# An elimination's step, and each table of a round, take as long as so many cells do.
_CELLS_PER_STEP = 2_000


def by_em(model: Model, cases: TrainingCases, count: int) -> tuple[Model, Learning]:
    """A variable with no table starts from equal probabilities."""
    step = _Expectations(model, cases, count)
    tables = {
        name: variable.law.cells.astype(float)
        if isinstance(variable.law, Table)
        else normalised(np.zeros(tuple(step.families[name].values())))
        for name, variable in model.variables.items()
    }
    counts, log_likelihood, posteriors = step.given(tables)
    start, rounds = Round({}, tables, log_likelihood), []
    hidden = tuple(name for name in model.variables if name not in cases.states)
    is_simple = len(hidden) == 1 and step.unknown == set(hidden)
    expectation = Expectation(step.cases, hidden[0], posteriors[hidden]) if is_simple else None
    for _ in range(count):
        tables = {name: normalised(each) for name, each in counts.items()}
        following, log_likelihood, _ = step.given(tables)
        rounds.append(Round(counts, tables, log_likelihood))
        counts = following
    return with_tables(model, tables), Learning(
        cases, rounds[-1].counts, Fraction(0), hidden, start, rounds, expectation
    )


def _distinct(cases: TrainingCases) -> TrainingCases:
    weights = np.ones(len(cases)) if cases.weights is None else cases.weights.astype(float)
    rows, which = np.unique(np.column_stack(list(cases.states.values())), axis=0, return_inverse=True)
    totals = np.bincount(which.ravel(), weights)
    return TrainingCases(dict(zip(cases.states, rows[totals > 0].T, strict=True)), totals[totals > 0])


class _Expectations:
    """`unknown` are the variables that are hidden, or missing in some case."""

    def __init__(self, model: Model, cases: TrainingCases, rounds: int) -> None:
        self.cases = cases = _distinct(cases)
        self.families = {name: table_axes(model, name) for name in model.variables}
        self.unknown = {name for name in model.variables if name not in cases.states or (cases.states[name] < 0).any()}
        self.open = {
            name: tuple(each for each in family if each in self.unknown) for name, family in self.families.items()
        }
        sizes = {name: family[name] for name, family in self.families.items() if name in self.unknown}
        partly = [name for name in cases.states if name in self.unknown]
        self.indicators = [
            ((cases.states[name][:, None] == np.arange(sizes[name])) | (cases.states[name][:, None] < 0)).astype(float)
            for name in partly
        ]
        scopes = [*((_CASE, *each) for each in self.open.values()), *((_CASE, name) for name in partly)]
        sizes[_CASE] = len(cases)
        self.plans = {each: make_plan(scopes, sizes, (_CASE, *each)) for each in dict.fromkeys(self.open.values())}
        work = sum((plan.product_cells + _CELLS_PER_STEP) * len(scopes) for plan in self.plans.values())
        if work * (rounds + 1) > limits.PRODUCT_CELLS:
            raise LimitError("learning.much_work", rounds=rounds, count=f"{len(cases):,}")

    def _by_case(self, name: str, table: Cells) -> tuple[Cells, tuple[Cells, ...]]:
        """A view of the table with its observed axes first, and each case's position along those."""
        family = list(self.families[name])
        seen = [at for at, each in enumerate(family) if each not in self.unknown]
        moved = np.moveaxis(table, seen, range(len(seen)))[None]
        return moved, (np.zeros(len(self.cases), dtype=int), *(self.cases.states[family[at]] for at in seen))

    def given(self, tables: Mapping[str, Cells]) -> tuple[dict[str, Cells], float, dict[tuple[str, ...], Cells]]:
        """The expected counts, the log-likelihood, and in each case the posterior of each family's unknowns."""
        factors = [moved[index] for moved, index in (self._by_case(name, tables[name]) for name in self.families)]
        posteriors, logs, weights = {}, Logarithms(), self.cases.weights
        assert weights is not None
        for unknowns, plan in self.plans.items():
            joint = logs.encode(execute(plan, list(map(Factor, plan.scopes, (*factors, *self.indicators)))).joint.table)
            totals = logs.sum(joint, tuple(range(1, joint.ndim)))
            if not np.isfinite(totals).all():
                raise ModelError("learning.impossible_start")
            posteriors[unknowns] = np.exp(joint.T - totals).T
        counts = {name: np.zeros_like(table) for name, table in tables.items()}
        for name, table in counts.items():
            np.add.at(*self._by_case(name, table), (posteriors[self.open[name]].T * weights).T)
        return counts, float(totals @ weights), posteriors
