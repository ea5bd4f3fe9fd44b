"""Sum-product messages on a clique tree. Each is one small plan, run by the executor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.inference.elimination.clique_tree import CliqueTree
from bayes_core.inference.elimination.derivation.product import CliqueFactor, LabelledFactor, Product, run_of
from bayes_core.inference.elimination.derivation.triangulation import Triangulation
from bayes_core.inference.elimination.factor import Scope


class FactorProduct(Struct, frozen=True):
    """`output` is the product of the `inputs`, with the `summed` variables taken out."""

    inputs: Sequence[LabelledFactor]
    summed: Scope
    output: LabelledFactor


class Calibration(Step, frozen=True, eq=False):
    """Messages go by sender and receiver, in the order sent. With no `outward` pass only the root has a belief."""

    product: Product
    tree: CliqueTree
    root: int
    potentials: Sequence[FactorProduct]
    inward: Mapping[tuple[int, int], FactorProduct]
    outward: Mapping[tuple[int, int], FactorProduct]
    beliefs: Mapping[int, FactorProduct]


def calibrated(triangulation: Triangulation, root: int, *, both_ways: bool) -> Calibration:
    product, tree = triangulation.product, triangulation.tree
    potentials = []
    for at, clique in enumerate(tree.cliques):
        own = [part for part, home in zip(product.parts, tree.homes, strict=False) if home == at]
        potentials.append(multiplied(product, own, CliqueFactor("potential", (at,), clique)))
    sent: dict[tuple[int, int], FactorProduct] = {}

    def gathered(clique: int, but: int | None = None) -> list[LabelledFactor]:
        received = (sent[other, clique].output for other in tree.neighbours(clique) if other != but)
        return [potentials[clique].output, *received]

    away = tree.outward_from(root)
    towards = [(receiver, sender) for sender, receiver in reversed(away)]
    outward = away if both_ways else []
    for link in (*towards, *outward):
        sent[link] = multiplied(product, gathered(*link), CliqueFactor("message", link, tree.separator(*link)))
    beliefs = {
        at: multiplied(product, gathered(at), CliqueFactor("belief", (at,), tree.cliques[at]))
        for at in (range(len(tree.cliques)) if both_ways else [root])
    }
    passes = ({link: sent[link] for link in links} for links in (towards, outward))
    return Calibration(product, tree, root, potentials, next(passes), next(passes), beliefs)


def multiplied(product: Product, inputs: Sequence[LabelledFactor], result: CliqueFactor) -> FactorProduct:
    """The result has all of its variables that are not observed, even one that no input has."""
    scope = tuple(name for name in result.variables if name in product.sizes)
    summed = tuple(name for name in product.sizes if name not in scope and any(name in each.scope for each in inputs))
    if not product.numeric:
        return FactorProduct(inputs, summed, LabelledFactor(result, scope))
    ones = np.full([product.sizes[name] for name in scope], Fraction(1), dtype=object)
    parts = [*inputs, LabelledFactor(result, scope, ones)]
    return FactorProduct(inputs, summed, LabelledFactor(result, *run_of(product.plan(parts, scope), parts).joint))
