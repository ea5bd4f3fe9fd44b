"""Every marginal at once: from the beliefs of a small clique tree, or from one elimination and a pass back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from bayes_core.answers.answer import Step
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from bayes_core.inference.elimination.derivation.cliques import MarginalsRead, PotentialProduct, TreeOutline, small_tree
from bayes_core.inference.elimination.derivation.joint import JointQuery, cells_in, conditions_of, impossible, joint_of
from bayes_core.inference.elimination.derivation.max_product import require_values
from bayes_core.inference.elimination.derivation.messages import Calibration, FactorProduct, calibrated, multiplied
from bayes_core.inference.elimination.derivation.probability import query_context_of
from bayes_core.inference.elimination.derivation.product import (
    CliqueFactor,
    Product,
    product_of,
    relevant_to,
    require_numbers,
    run_of,
)
from bayes_core.inference.elimination.derivation.steps import EveryMarginal, NetworkDerivation, PassedBack
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.network import Network
from bayes_core.inference.elimination.planner import Plan
from bayes_core.model.questions import Marginals
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.structs import replace


def marginals_steps(tables: ModelTables, options: Options, query: Marginals) -> tuple[Step, ...]:
    require_values("marginals", query.given)
    names = query.names
    evidence = joint_of(tables, (), (), conditions_of(tables, query.given))
    joint = replace(
        evidence, asked=tuple(name for name in names if name not in evidence.fixed), normalised=bool(query.given)
    )
    require_numbers("marginals", tables, joint)
    product = product_of(tables, joint, relevant_to(tables, joint), numeric=True)
    steps: list[Step] = [PotentialProduct(product)] if tables.model.markov else []
    # The marginals need not share a clique, as the variables of one joint question must.
    unasked = replace(product, joint=replace(joint, asked=()))
    if triangulation := small_tree(tables, unasked, options):
        calibration = calibrated(triangulation, len(triangulation.tree.cliques) - 1, both_ways=True)
        read = _from_beliefs(calibration, joint)
        steps, found = [*steps, triangulation, calibration, read], read.marginals
    else:
        found, plan = _from_one_run(tables, options, product)
        steps += [*([] if tables.model.markov else [PassedBack(product)]), TreeOutline(product, plan)]
    marginals = {
        name: [Fraction(state == joint.fixed[name]) for state in tables.states[name]]
        if name in joint.fixed
        else found[name]
        for name in names
    }
    query_context = query_context_of(tables, joint.asked, query.given)
    return NetworkDerivation(query_context, steps), EveryMarginal(query_context, marginals)


def _from_beliefs(calibration: Calibration, joint: JointQuery) -> MarginalsRead:
    product = calibration.product

    def summed_to(*names: str) -> FactorProduct:
        belief = calibration.beliefs[calibration.tree.holding(names) or 0]
        return multiplied(product, [belief.output], CliqueFactor("weight", (), names))

    total = summed_to().output.at({})
    if not total:
        raise _without_weight(joint)
    sums = {name: summed_to(name) for name in joint.asked}
    marginals = {
        name: [reals.ratio(each.output.at({name: state}), total) for state in range(product.sizes[name])]
        for name, each in sums.items()
    }
    return MarginalsRead(product, sums, total, marginals)


def _from_one_run(
    tables: ModelTables, options: Options, product: Product
) -> tuple[Mapping[str, Sequence[Real]], Plan | None]:
    joint, plan = product.joint, None
    if joint.events or options.order or tables.model.markov or any(part.is_likelihood for part in product.parts):
        run = run_of(plan := product.plan(product.parts, (), options.order), product.parts)
        if run.is_zero:
            raise _without_weight(joint)
        found = run.marginals()
    else:
        found = Network(tables.network.nodes[name] for name in product.variables).marginal_tables(joint.labels)
    return {name: cells_in(found[name]) for name in joint.asked}, plan


def _without_weight(joint: JointQuery) -> NoAnswerError | ImpossibleEvidenceError:
    return impossible(joint) if joint.conditions else NoAnswerError("undirected.zero_total")
