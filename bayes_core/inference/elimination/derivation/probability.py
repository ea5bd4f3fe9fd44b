"""P(… | …): a probability, a distribution, or a column of either for each state after the bar."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from bayes_core.answers.answer import Step
from bayes_core.inference.elimination.derivation.cliques import uses_cliques
from bayes_core.inference.elimination.derivation.counting import counted
from bayes_core.inference.elimination.derivation.joint import (
    JointQuery,
    cell_at,
    cells_in,
    conditions_of,
    impossible,
    joint_of,
    rows_of,
    truth_table,
)
from bayes_core.inference.elimination.derivation.product import is_numeric
from bayes_core.inference.elimination.derivation.steps import (
    Key,
    NetworkDerivation,
    ProbabilityTable,
    QueryContext,
    Quotient,
    Selected,
)
from bayes_core.inference.elimination.derivation.sum_product import SumProduct, divided, require_few, work_out
from bayes_core.inference.elimination.derivation.symbolic import in_symbols
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.factor import Factor, Scope
from bayes_core.model.expressions import Expr, names_in
from bayes_core.model.questions import Probability, Terms
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.structs import replace

# Two dice. An event on more joint states than this is not read from their table.
_ROWS_TO_ADD = 36
_NEARLY_CERTAIN = 0.999


def query_context_of(tables: ModelTables, asked: Sequence[str], given: Terms) -> QueryContext:
    names = tuple(dict.fromkeys(name for name in asked if name in tables.model.variables))
    return QueryContext(tables.model, tables.states, names, given, tables.graph.hidden)


def probability_steps(tables: ModelTables, options: Options, query: Probability) -> tuple[Step, ...]:
    subject, given = query.subject, query.given
    wanted, evidence = conditions_of(tables, subject), conditions_of(tables, given)
    query_context = query_context_of(tables, (*subject.free, *names_in(*wanted)), given)
    both = joint_of(tables, subject.free, given.free, list(dict.fromkeys((*wanted, *evidence))))
    numeric = is_numeric(tables, both)
    if numeric:
        require_few(tables.cells_of((*subject.free, *given.free)))
    if numeric and not (options.method or options.order) and (counts := counted(tables, query)):
        rows: dict[Key, Real] = {key: Fraction(count, counts.possible.count) for key, count in counts.counts.items()}
        free = tuple(dict.fromkeys(subject.free))
        return NetworkDerivation(query_context, [counts]), ProbabilityTable(query_context, free, (), {(): rows})
    listed = set(subject.free)
    further = [name for name in query_context.asked if name not in listed]
    has_few_rows = len(further) <= 1 or tables.cells_of(further) <= _ROWS_TO_ADD
    has_few_rows &= all(map(tables.can_be_summed, further))
    whole = joint_of(tables, query_context.asked, given.free, evidence, normalised=bool(given))
    # A belief holds every state, so the whole distribution comes at no more cost than one of its rows.
    is_read_from_rows = numeric and has_few_rows and (both.events or uses_cliques(tables, options))
    if not given and not is_read_from_rows:
        whole, wanted = both, []
    elif numeric and not (has_few_rows and whole.asked):
        return _by_quotient(tables, options, query, query_context, both)
    if numeric:
        whole = replace(whole, featured=tables.positions(joint_of(tables, (), (), wanted).labels))
    worked = work_out(tables, options, whole, numeric=numeric)
    if worked.values is None:
        conclusion = in_symbols(tables, both, worked.main, query if wanted else None, evidence)
        return NetworkDerivation(query_context, worked.steps), conclusion
    return _read_off(tables, query, query_context, whole, worked, wanted)


def _read_off(
    tables: ModelTables,
    query: Probability,
    query_context: QueryContext,
    joint: JointQuery,
    worked: SumProduct,
    wanted: Sequence[Expr],
) -> tuple[Step, ...]:
    assert worked.values is not None
    truths = [truth_table(tables, condition, {}) for condition in wanted]
    free, columns = query.subject.free, query.given.free
    outcome = ProbabilityTable(query_context, free, columns, gathered(tables, worked, free, columns, truths))
    if free or columns:
        return NetworkDerivation(query_context, worked.steps), outcome
    if not wanted:
        return NetworkDerivation(query_context, worked.steps), _with_its_complement(
            tables, outcome, joint, cell_at(worked.values, {})
        )
    whole = ProbabilityTable(query_context, joint.asked, (), gathered(tables, worked, joint.asked, (), []))
    rows = [row for row in rows_of(joint.asked, worked.values.table.shape) if all(cell_at(t, row) for t in truths)]
    chosen = [tuple(row.values()) for row in rows]
    steps = list(worked.steps)
    if len(rows) != 1:
        masses = [cell_at(worked.values, row) for row in rows]
        steps.append(Selected(joint, query.subject, masses, reals.total(masses)))
    return NetworkDerivation(query_context, steps), ProbabilityTable(
        query_context, (), (), outcome.values, whole, chosen
    )


def _with_its_complement(
    tables: ModelTables, outcome: ProbabilityTable, joint: JointQuery, value: Real
) -> ProbabilityTable:
    """One state of a variable that has two gives the other away, unless the subtraction would lose its digits."""
    query_context = outcome.query_context
    if (
        joint.events
        or len(query_context.asked) != 1
        or query_context.asked[0] not in tables.states
        or tables.size(name := query_context.asked[0]) != 2
    ):
        return outcome
    if not isinstance(value, Fraction) and value > _NEARLY_CERTAIN:
        return outcome
    own = tables.positions(joint.labels)[name]
    rows: dict[Key, Real] = {(at,): value if at == own else reals.difference(Fraction(1), value) for at in range(2)}
    return replace(outcome, whole=ProbabilityTable(query_context, query_context.asked, (), {(): rows}), chosen=[(own,)])


def gathered(
    tables: ModelTables, worked: SumProduct, free: Scope, columns: Scope, truths: Sequence[Factor]
) -> dict[Key, dict[Key, Real] | None]:
    """Adds the rows in which every condition holds, by the states of the columns and of the free variables."""
    assert worked.values is not None
    found: dict[Key, dict[Key, Real] | None] = {}
    for row in rows_of(columns, [tables.size(name) for name in columns]):
        keys = product(*(range(tables.size(name)) for name in free))
        is_possible = worked.totals is None or cell_at(worked.totals, row)
        found[tuple(row.values())] = dict.fromkeys(keys, Fraction(0)) if is_possible else None
    scope, table = worked.values
    for row, mass in zip(rows_of(scope, table.shape), cells_in(table), strict=True):
        column = found[tuple(row[name] for name in columns)]
        if column is not None and all(cell_at(truth, row) for truth in truths):
            key = tuple(row[name] for name in free)
            column[key] = reals.total((column[key], mass)) if column[key] else mass
    return found


def _by_quotient(
    tables: ModelTables, options: Options, query: Probability, query_context: QueryContext, both: JointQuery
) -> tuple[Step, ...]:
    subject, given = query.subject, query.given
    evidence = joint_of(tables, (), given.free, conditions_of(tables, given))
    above, below = (work_out(tables, options, joint, numeric=True) for joint in (both, evidence))
    assert above.values is not None
    assert below.values is not None
    if not any(cells_in(below.values.table)):
        raise impossible(evidence)
    quotient = divided(above.values, below.values)
    steps = [Quotient(subject, given), *above.steps, *below.steps]
    if not quotient.scope:
        steps.append(
            Quotient(subject, given, (cell_at(above.values, {}), cell_at(below.values, {}), cell_at(quotient, {})))
        )
    values = gathered(tables, SumProduct(steps, steps[0], quotient, below.values), subject.free, given.free, [])
    return NetworkDerivation(query_context, steps), ProbabilityTable(query_context, subject.free, given.free, values)
