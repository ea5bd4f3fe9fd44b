"""Variable elimination as a textbook shows it: the order, a stage for each variable, and the cost."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from bayes_core.errors import NoAnswerError
from bayes_core.inference.elimination.derivation.joint import JointQuery
from bayes_core.inference.elimination.derivation.product import (
    ConditionalTable,
    LabelledFactor,
    Product,
    product_of,
    run_of,
)
from bayes_core.inference.elimination.derivation.steps import Cost, Eliminated, Stage, Work
from bayes_core.inference.elimination.derivation.tables import TEACHING_VARIABLES, ModelTables
from bayes_core.inference.elimination.executor import Run
from bayes_core.inference.elimination.factor import Scope
from bayes_core.inference.elimination.planner import Plan
from bayes_core.model.graph import Graph

_KEPT_CELLS = 4096
# The textbook's order is easier to follow, so it may cost a little more than the planner's.
_TOLERATED_WORK = 1.25


class EliminationResult(Struct, frozen=True):
    step: Eliminated
    cost: Cost | None
    run: Run | None


def eliminate(
    tables: ModelTables, joint: JointQuery, relevant: Scope, order: Sequence[str], *, numeric: bool
) -> EliminationResult:
    graph = tables.graph
    variables = tuple(graph.parents) if _shows_barren(tables, joint, numeric=numeric) else relevant
    product = product_of(tables, joint, variables, numeric=numeric)
    listed = _listed(product, order)
    opening = _opening(graph, set(variables).difference(relevant), listed)
    summing_to_one = _summing_to_one(graph, opening, relevant)
    own_tables = dict(zip(variables, product.parts, strict=False))
    parts = [
        part
        for part in product.parts
        if not (isinstance(part.source, ConditionalTable) and part.source.name in summing_to_one)
    ]
    plan = product.plan(parts, joint.kept, opening)
    source: Literal["author", "completed", "reverse", "planned"] = "planned"
    if listed:
        source = "author" if len(listed) == len(plan.steps) + len(summing_to_one) else "completed"
    elif product.detailed and _is_nearly_as_good(reverse := product.plan(parts, joint.kept, variables[::-1]), plan):
        plan, source = reverse, "reverse"
    run = run_of(plan, parts) if numeric else None

    planned = {step.variable: step for step in plan.steps}
    stages: list[Stage] = []
    for name in _sequence(opening, plan, summing_to_one):
        if name in summing_to_one:
            own = own_tables[name]
            scope = graph.in_order(each for each in own.scope if each != name)
            stages.append(Stage(name, "barren", [own], LabelledFactor(len(stages) + 1, scope), 0))
            continue
        step = planned[name]
        table = run.factor(len(parts)).table if run and product.detailed and step.cells <= _KEPT_CELLS else None
        parts.append(LabelledFactor(len(stages) + 1, step.scope, table))
        inputs = [parts[number] for number in step.inputs]
        stages.append(Stage(name, "max" if step.maximise else "sum", inputs, parts[-1], step.cells))
    left = [parts[number] for number in plan.left]
    cost = _cost(product, plan, stages) if len(plan.steps) > 1 or (plan.steps and listed) else None
    return EliminationResult(Eliminated(product, source, stages, left), cost, run)


def _shows_barren(tables: ModelTables, joint: JointQuery, *, numeric: bool) -> bool:
    """In a small network a barren variable gets its stage, to show why its factor is 1."""
    names = tables.graph.parents
    if len(names) > TEACHING_VARIABLES:
        return False
    return len(tables.network.nodes) == len(names) if numeric else all(map(tables.can_be_summed, names))


def _listed(product: Product, order: Sequence[str]) -> list[str]:
    """A block has one order for all its questions, so each takes the variables that it has to eliminate."""
    joint = product.joint
    maximised, hidden = set(joint.asked if joint.maximised else ()), set(product.hidden)
    listed = [name for name in dict.fromkeys(order) if name in hidden or name in maximised]
    for earlier, later in pairwise(listed):
        if earlier in maximised and later in hidden:
            raise NoAnswerError("elimination.max_before_sum", earlier=earlier, later=later)
    return listed


def _opening(graph: Graph, barren: Collection[str], listed: Sequence[str]) -> list[str]:
    """The barren variables that need not wait for a listed one, children first; then the listed ones."""
    waiting = graph.ancestors(listed) if barren else ()
    return [*(name for name in reversed(list(graph.parents)) if name in barren and name not in waiting), *listed]


def _summing_to_one(graph: Graph, order: Sequence[str], relevant: Scope) -> set[str]:
    """Those barren variables that, at their turn, are in no factor but their own untouched table."""
    needed = set(relevant)
    found: set[str] = set()
    gone: set[str] = set()
    for name in order:
        if name not in needed and found.issuperset(graph.children[name]) and gone.isdisjoint(graph.parents[name]):
            found.add(name)
        gone.add(name)
    return found


def _sequence(opening: Sequence[str], plan: Plan, summing_to_one: Collection[str]) -> list[str]:
    """The plan's order, with each variable that it never saw back in its place."""
    planned = [step.variable for step in plan.steps]
    maximised = {step.variable for step in plan.steps if step.maximise}
    summed_first = [name for name in opening if name in summing_to_one or name not in maximised]
    return list(dict.fromkeys((*summed_first, *planned)))


def _is_nearly_as_good(plan: Plan, best: Plan) -> bool:
    work, least = (each.multiplications + each.additions for each in (plan, best))
    return plan.largest_product <= best.largest_product and work <= _TOLERATED_WORK * least


def _cost(product: Product, plan: Plan, stages: Sequence[Stage]) -> Cost:
    terms = math.prod(product.sizes.values())
    enumeration = Work(terms, terms * (len(product.parts) - 1), terms - plan.cells_of(plan.kept))
    outputs = [stage.output for stage in stages if stage.kind != "barren"]
    largest = max(outputs, key=lambda part: plan.cells_of(part.scope))
    return Cost(
        product,
        Work(plan.largest_product, plan.multiplications, plan.additions),
        enumeration,
        largest,
        plan.largest_factor,
        assumed=any(name not in product.states for name in product.sizes),
    )
