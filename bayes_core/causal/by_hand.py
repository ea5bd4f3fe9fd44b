"""Adds up a short truncated factorization from the entries of the tables, as one would by hand."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.causal.effect import SummedInSymbols
from bayes_core.causal.intervention import Intervention
from bayes_core.inference.elimination.derivation.joint import Row, cell_at, rows_of
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.model.expressions import State
from bayes_core.model.questions import Fixed
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

_MOST_FACTORS = 4
_MOST_TERMS = 4
_MOST_SUMS = 6


class SumTerm(Struct, frozen=True):
    values: tuple[Fixed, ...]
    entries: tuple[Real, ...]


class Sum(Struct, frozen=True):
    """The sum at one value of every variable that is asked about or set."""

    values: tuple[Fixed, ...]
    terms: tuple[SumTerm, ...]

    @property
    def value(self) -> Real:
        return reals.total(reduce(reals.product, term.entries) for term in self.terms)


class AddedByHand(Step, frozen=True):
    formula: SummedInSymbols
    sums: tuple[Sum, ...]


def added_by_hand(step: Intervention, tables: ModelTables) -> AddedByHand | None:
    """None where there is evidence to divide by, a table has no numbers, or the sums are too long to follow."""
    subject, given, network = step.subject, step.as_seen.given, tables.network
    if subject is None or subject.events or step.evidence.items or len(step.relevant) > _MOST_FACTORS:
        return None
    labels = {term.name: term.value.label for term in (*subject.fixed, *given.fixed) if isinstance(term.value, State)}
    free = (*given.free, *subject.free)
    if len(labels) < len(subject.fixed + given.fixed) or not network.nodes.keys() >= {*step.relevant, *step.causes}:
        return None
    product = step.marginal(step.asked)
    if tables.cells_of(product.summed) > _MOST_TERMS or tables.cells_of(free) > _MOST_SUMS:
        return None

    def rows(names: Sequence[str], start: Row) -> list[Row]:
        return [{**start, **row} for row in rows_of(tuple(names), [tables.size(name) for name in names])]

    def values(row: Row) -> tuple[Fixed, ...]:
        return tuple(Fixed(name, tables.states[name][at]) for name, at in row.items())

    def term(row: Row) -> SumTerm:
        return SumTerm(values(row), tuple(cell_at(network.factor(each.name, {}), row) for each in product.families))

    sums = (
        Sum(values(row), tuple(map(term, rows(product.summed, row)))) for row in rows(free, network.observed(labels))
    )
    return AddedByHand(SummedInSymbols(step, product, None), tuple(sums))
