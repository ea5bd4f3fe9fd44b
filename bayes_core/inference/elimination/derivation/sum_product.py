"""Chooses the method for one sum over the network, and carries it through to the distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.elimination.derivation.bayes_table import bayes_table
from bayes_core.inference.elimination.derivation.cliques import (
    partition_function,
    uses_cliques,
    weights_of,
    whole_product,
)
from bayes_core.inference.elimination.derivation.eliminating import eliminate
from bayes_core.inference.elimination.derivation.joint import JointQuery, cells_in, impossible
from bayes_core.inference.elimination.derivation.product import (
    ConditionalTable,
    Product,
    product_of,
    relevant_to,
    run_of,
)
from bayes_core.inference.elimination.derivation.steps import (
    ByRules,
    Decomposed,
    Enumerated,
    Gathered,
    Lookup,
    Normalised,
)
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.factor import Factor, Scope
from bayes_core.inference.elimination.planner import large_count
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.structs import replace

_SMALL_VARIABLES = 4
_SMALL_FACTORS = 10
_SMALL_TERMS = 8
_SMALL_ROWS = 36


class SumProduct(Struct, frozen=True):
    """`values` is the joint over the kept variables, or the posterior where the joint is normalised.

    `main` is the step whose formula states the answer when there are no numbers.
    """

    steps: Sequence[Step]
    main: Step
    values: Factor | None
    totals: Factor | None = None


def work_out(tables: ModelTables, options: Options, joint: JointQuery, *, numeric: bool) -> SumProduct:
    relevant = relevant_to(tables, joint)
    if numeric:
        require_few(tables.cells_of(joint.kept))
    if uses_cliques(tables, options):
        return _by_cliques(tables, options, joint, numeric=numeric)
    named = {*joint.kept, *joint.fixed}
    hidden = [name for name in relevant if name not in named]
    if is_small(tables, options, joint, relevant, hidden):
        worked = _enumerated(product_of(tables, joint, relevant, numeric=numeric), options, by_rules=True)
    elif not wants_elimination(options, hidden):
        if options.method == "table" and hidden and joint.normalised:
            raise NoAnswerError("elimination.table_with_hidden", names=hidden[:5])
        worked = _enumerated(product_of(tables, joint, relevant, numeric=numeric), options)
    else:
        worked = _eliminated(tables, options, joint, relevant, numeric=numeric)
    if options.method is None and not options.order and (lookup := _lookup(tables, joint)):
        return SumProduct([lookup], lookup, worked.values, worked.totals)
    return worked


def is_small(tables: ModelTables, options: Options, joint: JointQuery, relevant: Scope, hidden: Sequence[str]) -> bool:
    """Whether a first course would write out every term. A graph with no tables is there to show elimination."""
    if options.method or options.order or len(relevant) + len(joint.events) > _SMALL_FACTORS:
        return False
    if not hidden:
        return True
    if tables.cells_of(hidden) > _SMALL_TERMS or tables.cells_of(joint.kept) > _SMALL_ROWS:
        return False
    if not all(variable.law for variable in tables.model.variables.values()):
        return len(tables.graph.parents) < _SMALL_VARIABLES
    return len(hidden) == 1 or len(relevant) <= _SMALL_VARIABLES


def wants_elimination(options: Options, hidden: Sequence[str]) -> bool:
    is_asked = options.method in ("elimination", "clique tree")
    if options.order and options.method and not is_asked:
        raise NoAnswerError("elimination.order_and_method", method=options.method)
    return is_asked or bool(options.order) or (options.method is None and bool(hidden))


def require_few(rows: int, key: str = "elimination.long_answer") -> None:
    if rows > limits.LISTED_ROWS:
        raise LimitError(key, count=large_count(rows), limit=f"{limits.LISTED_ROWS:,}")


def _eliminated(
    tables: ModelTables, options: Options, joint: JointQuery, relevant: Scope, *, numeric: bool
) -> SumProduct:
    elimination = eliminate(tables, joint, relevant, options.order, numeric=numeric)
    step, run = elimination.step, elimination.run
    gathered = Gathered(step.product, step.left, run.joint if run else None)
    closing = _normalised(gathered) if joint.normalised else gathered
    steps = [Decomposed(step.product), step, closing, *([elimination.cost] if elimination.cost else [])]
    return _worked(steps, step, closing)


def _by_cliques(tables: ModelTables, options: Options, joint: JointQuery, *, numeric: bool) -> SumProduct:
    product = whole_product(tables, joint, numeric=numeric)
    steps, read = weights_of(tables, options, product)
    weights, totals = read.weights, None
    if weights and joint.normalised:
        totals = _summed(weights, joint.columns)
        if not any(cells_in(totals.table)):
            raise impossible(joint)
    elif weights and tables.model.markov:
        totals = _summed(weights, ())
        if joint.conditions or not totals.table.item():
            totals = Factor((), np.array(partition_function(tables), dtype=object))
    values = divided(weights, totals) if weights and totals else weights
    steps.append(replace(read, totals=totals, values=values))
    return SumProduct(steps, Decomposed(product), values, totals)


def _enumerated(product: Product, options: Options, *, by_rules: bool = False) -> SumProduct:
    joint = product.joint
    is_table = joint.normalised and product.numeric and not product.hidden and options.method != "enumeration"
    opening = Decomposed(product, is_table)
    steps: list[Step] = [opening]
    values = None
    if product.numeric:
        require_few(math.prod(product.sizes.values()), "elimination.long_enumeration")
        terms = run_of(product.plan(product.parts, (*joint.kept, *product.hidden)), product.parts).joint
        values = _summed(terms, joint.kept)
        steps += [Enumerated(product, terms, values)] if product.hidden else []
    gathered = Gathered(product, () if product.hidden else product.parts, values)
    if by_rules and not is_table:
        rules = ByRules(product, values, _normalised(gathered) if joint.normalised else gathered)
        return _worked([rules], rules, rules.closing)
    if not joint.normalised:
        return _worked([*steps, gathered], opening, gathered)
    normalised = _normalised(gathered)
    return _worked([*steps, *(bayes_table(normalised) if is_table else [normalised])], opening, normalised)


def _worked(steps: Sequence[Step], main: Step, closing: Gathered | Normalised) -> SumProduct:
    if isinstance(closing, Gathered):
        return SumProduct(steps, main, closing.values)
    return SumProduct(steps, main, closing.posterior, closing.totals)


def _summed(factor: Factor, first: Scope) -> Factor:
    """Over all but its first variables."""
    shape = factor.table.shape[: len(first)]
    sums = [reals.total(cells_in(row)) for row in factor.table.reshape(math.prod(shape), -1)]
    return Factor(first, np.array(sums, dtype=object).reshape(shape))


def divided(above: Factor, below: Factor) -> Factor:
    """Zero over zero is zero."""
    divisors = np.broadcast_to(below.aligned(above.scope), above.table.shape)
    cells: list[Real] = list(map(reals.ratio, cells_in(above.table), cells_in(divisors)))
    return Factor(above.scope, np.array(cells, dtype=object).reshape(above.table.shape))


def _normalised(gathered: Gathered) -> Normalised:
    joint = gathered.product.joint
    if gathered.values is None:
        return Normalised(gathered, None, None)
    totals = _summed(gathered.values, joint.columns)
    if not any(cells_in(totals.table)):
        raise impossible(joint)
    return Normalised(gathered, totals, divided(gathered.values, totals))


def _lookup(tables: ModelTables, joint: JointQuery) -> Lookup | None:
    if joint.events:
        return None
    if joint.normalised:
        subject, given = joint.asked, {*joint.columns, *joint.fixed}
    else:
        subject, given = (*joint.kept, *joint.fixed), set()
    if len(subject) != 1:
        return None
    graph, name = tables.graph, subject[0]
    if given.issuperset(graph.parents[name]) and given.isdisjoint(graph.descendants([name])):
        return Lookup(joint, ConditionalTable(name, graph.parents[name]))
    return None
