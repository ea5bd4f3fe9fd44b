"""MAP: the likeliest joint states, by max-product and its trace back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice

from bayes_core.answers.answer import Step
from bayes_core.errors import NoAnswerError
from bayes_core.inference.elimination.derivation.cliques import PotentialProduct, TreeOutline, partition_function
from bayes_core.inference.elimination.derivation.eliminating import eliminate
from bayes_core.inference.elimination.derivation.joint import (
    JointQuery,
    Row,
    cell_at,
    conditions_of,
    impossible,
    joint_of,
    real,
)
from bayes_core.inference.elimination.derivation.probability import query_context_of
from bayes_core.inference.elimination.derivation.product import (
    is_numeric,
    product_at,
    product_of,
    relevant_to,
    require_numbers,
    run_of,
)
from bayes_core.inference.elimination.derivation.steps import (
    Choice,
    Decomposed,
    Eliminated,
    MapAssignment,
    NetworkDerivation,
    QueryContext,
    TracedBack,
)
from bayes_core.inference.elimination.derivation.sum_product import is_small, wants_elimination, work_out
from bayes_core.inference.elimination.derivation.symbolic import in_symbols
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.executor import execute
from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.elimination.planner import make_plan
from bayes_core.model.questions import MostProbable, Terms
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.structs import replace

_MOST_TIES = 32
_MOST_COMPARED = 32
_MOST_BY_HAND = 4
_MOST_HYPOTHESES = 12


def require_values(what: str, given: Terms) -> None:
    if given.free:
        name = given.free[0]
        raise NoAnswerError("elimination.needs_state", what=what, name=name, example=name.lower())


def most_probable_steps(tables: ModelTables, options: Options, query: MostProbable) -> tuple[Step, ...]:
    require_values("MAP", query.given)
    conditions = conditions_of(tables, query.given)
    evidence = joint_of(tables, (), (), conditions)
    names = query.names
    joint = replace(joint_of(tables, names, (), conditions, normalised=bool(conditions)), maximised=True)
    query_context, numeric = query_context_of(tables, names, query.given), is_numeric(tables, joint)
    if tables.model.markov:
        return _in_markov_network(tables, options, query_context, joint, evidence)
    if numeric and (_is_compared_by_hand(tables, options, joint) or not wants_elimination(options, joint.asked)):
        return _from_the_table(tables, options, query_context, joint)
    elimination = eliminate(tables, joint, relevant_to(tables, joint), options.order, numeric=numeric)
    step, run = elimination.step, elimination.run
    opening: list[Step] = [Decomposed(step.product), step]
    cost = [elimination.cost] if elimination.cost else []
    if run is None:
        return NetworkDerivation(query_context, [*opening, *cost]), in_symbols(tables, joint, step, None, conditions)
    if run.is_zero:
        raise impossible(joint)
    total = _probability_of(tables, evidence)
    conclusion = _likeliest(query_context, run.likeliest(), reals.ratio(run.total, total))
    row = dict(zip(query_context.asked, conclusion.best[0], strict=True))
    trace = TracedBack(step.product, _choices(step, row), run.total, total, conclusion.probability)
    return NetworkDerivation(query_context, [*opening, trace, *cost]), conclusion


def _is_compared_by_hand(tables: ModelTables, options: Options, joint: JointQuery) -> bool:
    """Whether a first course would work out every candidate's probability, and take the greatest."""
    most = _MOST_HYPOTHESES if joint.normalised and len(joint.asked) == 1 else _MOST_BY_HAND
    if tables.cells_of(joint.asked) > most:
        return False
    relevant, named = relevant_to(tables, joint), {*joint.kept, *joint.fixed}
    return is_small(tables, options, joint, relevant, [name for name in relevant if name not in named])


def _in_markov_network(
    tables: ModelTables, options: Options, query_context: QueryContext, joint: JointQuery, evidence: JointQuery
) -> tuple[Step, ...]:
    require_numbers("MAP", tables, joint)
    if tables.cells_of(joint.asked) <= _MOST_COMPARED:
        return _from_the_table(tables, options, query_context, joint)
    product = product_of(tables, joint, relevant_to(tables, joint), numeric=True)
    run = run_of(product.plan(product.parts, (), options.order), product.parts)
    if run.is_zero:
        partition_function(tables)
        raise impossible(joint)
    best = _likeliest(query_context, run.likeliest(), reals.ratio(run.total, _probability_of(tables, evidence)))
    return NetworkDerivation(query_context, [PotentialProduct(product), TreeOutline(product, run.plan)]), best


def _probability_of(tables: ModelTables, evidence: JointQuery) -> Real:
    product = product_of(tables, evidence, relevant_to(tables, evidence), numeric=True)
    return real(run_of(product.plan(product.parts, ()), product.parts).total)


def _likeliest(query_context: QueryContext, rows: Iterable[Row], probability: Real) -> MapAssignment:
    """Ties are sorted by the variables' names, so that the order of the statements does not pick among them."""
    names = sorted(query_context.asked)
    found = sorted(islice(rows, _MOST_TIES + 1), key=lambda row: [row[name] for name in names])
    best = [tuple(row[name] for name in query_context.asked) for row in found[:_MOST_TIES]]
    return MapAssignment(query_context, best, len(found) > _MOST_TIES, probability)


def _choices(step: Eliminated, row: Row) -> Sequence[Choice]:
    stages = [stage for stage in reversed(step.stages) if stage.kind == "max"]
    if any(part.table is None for stage in stages for part in stage.inputs):
        return ()
    choices = []
    for stage in stages:
        states = range(step.product.sizes[stage.variable])
        choices.append(Choice(stage, row, [product_at(stage.inputs, {**row, stage.variable: k}) for k in states]))
    return choices


def _from_the_table(
    tables: ModelTables, options: Options, query_context: QueryContext, joint: JointQuery
) -> tuple[Step, ...]:
    worked = work_out(tables, options, replace(joint, maximised=False), numeric=True)
    assert worked.values is not None
    scope, table = worked.values
    sizes = dict(zip(scope, table.shape, strict=True))
    cells = table if all(isinstance(cell, Fraction) for cell in table.flat) else table.astype(float)
    run = execute(make_plan([scope], sizes, maximised=scope), [Factor(scope, cells)])
    rows = list(islice(run.likeliest(), _MOST_TIES + 1))
    return NetworkDerivation(query_context, worked.steps), _likeliest(
        query_context, rows, cell_at(worked.values, rows[0])
    )
