"""The weight of each state of a question's variables: from a clique tree, or from a Markov network's whole table."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.elimination.clique_tree import clique_tree
from bayes_core.inference.elimination.derivation.joint import JointQuery
from bayes_core.inference.elimination.derivation.messages import FactorProduct, calibrated, multiplied
from bayes_core.inference.elimination.derivation.product import (
    CliqueFactor,
    Product,
    product_of,
    relevant_to,
    run_of,
)
from bayes_core.inference.elimination.derivation.tables import TEACHING_VARIABLES, ModelTables
from bayes_core.inference.elimination.derivation.triangulation import Triangulation, triangulated
from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.elimination.planner import Plan, large_count
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options

_MOST_CLIQUES = 10
# In all the cliques together.
_MOST_CLIQUE_CELLS = 200
# The rows of a table that a reader would add up by hand.
_MOST_JOINT_CELLS = 32


class PotentialProduct(Step, frozen=True):
    """A Markov network as the product of its potentials, over the partition function."""

    product: Product


class WeightTable(Step, frozen=True):
    """The product of the potentials in every state, with no evidence, and its `total`."""

    product: Product
    weights: Factor
    total: Real


class TreeSize(Struct, frozen=True):
    cliques: int
    most_variables: int
    most_cells: int


class TreeOutline(Step, frozen=True, eq=False, dict=True):
    """A tree too large to show. It is planned only if a page asks for its `size`, unless its `plan` was run."""

    product: Product
    plan: Plan | None = None

    @cached_property
    def size(self) -> TreeSize | None:
        try:
            plan = self.plan or self.product.plan(self.product.parts, ())
        except LimitError:
            return None
        cliques = clique_tree(plan).cliques
        return TreeSize(len(cliques), max(map(len, cliques)), max(map(plan.cells_of, cliques)))


class WeightsRead(Step, frozen=True):
    """`weights` over the kept variables, summed from `terms` where those are few, and then divided by `totals`.

    A directed model with nothing given has no totals: its weights are probabilities already.
    """

    product: Product
    terms: FactorProduct | None
    weights: Factor | None
    totals: Factor | None = None
    values: Factor | None = None


class MarginalsRead(Step, frozen=True):
    """Each variable's weights, summed from a belief that holds it. They all have the same `total`."""

    product: Product
    sums: Mapping[str, FactorProduct]
    total: Real
    marginals: Mapping[str, Sequence[Real]]


def uses_cliques(tables: ModelTables, options: Options) -> bool:
    return tables.model.markov is not None or options.method == "clique tree"


def whole_product(tables: ModelTables, joint: JointQuery, *, numeric: bool) -> Product:
    """A small network keeps its barren variables, since its clique tree is to serve every question."""
    names = tuple(tables.graph.parents)
    has_tables = len(tables.network.nodes) == len(names) if numeric else all(map(tables.can_be_summed, names))
    is_whole = len(names) <= TEACHING_VARIABLES and has_tables
    return product_of(tables, joint, names if is_whole else relevant_to(tables, joint), numeric=numeric)


def small_tree(tables: ModelTables, product: Product, options: Options) -> Triangulation | None:
    """None where the working would be too long to follow."""
    if len(product.variables) > TEACHING_VARIABLES or len(product.parts) > 2 * TEACHING_VARIABLES:
        return None
    found = triangulated(tables, product, options.order)
    cells = sum(math.prod(product.sizes.get(name, 1) for name in clique) for clique in found.tree.cliques)
    is_small = len(found.tree.cliques) <= _MOST_CLIQUES and (cells <= _MOST_CLIQUE_CELLS or not product.numeric)
    return found if is_small else None


def weights_of(tables: ModelTables, options: Options, product: Product) -> tuple[list[Step], WeightsRead]:
    kept, is_markov = product.joint.kept, tables.model.markov is not None
    steps: list[Step] = [PotentialProduct(product)] if is_markov else []
    if is_markov and _wants_a_table(tables, options, product):
        source = multiplied(product, product.parts, CliqueFactor("weight", (), product.variables)).output
        steps.append(_weight_table(tables))
    elif triangulation := small_tree(tables, product, options):
        root = max(at for at, clique in enumerate(triangulation.tree.cliques) if set(kept).issubset(clique))
        calibration = calibrated(triangulation, root, both_ways=options.method == "clique tree")
        source = calibration.beliefs[root].output
        steps += [triangulation, calibration]
    else:
        plan = product.plan(product.parts, kept, options.order)
        weights = run_of(plan, product.parts).joint if product.numeric else None
        return [*steps, TreeOutline(product, plan)], WeightsRead(product, None, weights)
    terms = multiplied(product, [source], CliqueFactor("weight", (), kept))
    table = terms.output.table
    return steps, WeightsRead(product, terms, None if table is None else Factor(kept, table))


def _wants_a_table(tables: ModelTables, options: Options, product: Product) -> bool:
    # A derived quantity would need a column of its own.
    if not product.numeric or options.order or any(tables.graph.parents.values()):
        return False
    cells = tables.cells_of(product.variables)
    if options.method in ("enumeration", "table"):
        if cells > limits.LISTED_ROWS:
            raise LimitError("elimination.long_enumeration", count=large_count(cells), limit=f"{limits.LISTED_ROWS:,}")
        return True
    return options.method is None and cells <= _MOST_JOINT_CELLS


def _unconditioned(tables: ModelTables) -> Product:
    return product_of(tables, JointQuery((), (), {}, ()), tuple(tables.graph.parents), numeric=True)


def _weight_table(tables: ModelTables) -> WeightTable:
    product = _unconditioned(tables)
    run = run_of(product.plan(product.parts, product.variables), product.parts)
    return WeightTable(product, run.joint, run.total)


def partition_function(tables: ModelTables) -> Real:
    product = _unconditioned(tables)
    run = run_of(product.plan(product.parts, ()), product.parts)
    if run.is_zero:
        raise NoAnswerError("undirected.zero_total")
    return run.total
