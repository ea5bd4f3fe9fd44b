"""From a product of tables to its clique tree, by way of the moral graph and its fill-in edges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.inference.elimination.clique_tree import CliqueTree, clique_tree
from bayes_core.inference.elimination.derivation.product import ConditionalTable, LabelledFactor, Product
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.factor import Scope
from bayes_core.inference.elimination.planner import make_plan
from bayes_core.model.expressions import Expr, names_in
from bayes_core.model.model import Potential
from bayes_core.model.undirected import Pair, completed, moral_edges, neighbours_in


class Removal(Struct, frozen=True):
    """One variable leaves the graph. `clique` is it and its neighbours, whom the `fill` edges join."""

    variable: str
    clique: Scope
    fill: tuple[Pair, ...]


class Triangulation(Step, frozen=True, eq=False):
    """`edges` are the model's own and `moral` those between parents. `asked` join the variables of a question."""

    product: Product
    edges: tuple[Pair, ...]
    moral: Mapping[Pair, str]
    asked: tuple[Pair, ...]
    removals: tuple[Removal, ...]
    tree: CliqueTree


def triangulated(tables: ModelTables, product: Product, order: Sequence[str]) -> Triangulation:
    """Observed variables stay in the graph, so that the tree is the model's whatever the evidence."""
    variables, kept, markov = product.variables, product.joint.kept, tables.model.markov
    sizes = {name: tables.size(name) for name in variables}
    parents = {name: tables.graph.parents[name] for name in variables}
    edges = (*(markov.edges if markov else ()), *((parent, name) for name in variables for parent in parents[name]))
    scopes = [_whole_scope(part, variables) for part in product.parts]
    # An edge with no potential is an edge all the same.
    scopes += markov.edges if markov else ()
    plan = make_plan(scopes, sizes, order=order)
    if clique_tree(plan).holding(kept) is None:
        scopes.append(kept)
        plan = make_plan(scopes, sizes, order=order)
    moral = moral_edges(parents)
    neighbours = neighbours_in(variables, (*edges, *moral))
    asked = tuple(pair for scope in scopes for pair in completed(neighbours, scope))
    removals = []
    for step in plan.steps:
        fill = tuple(pair for pair in combinations(step.scope, 2) if completed(neighbours, pair))
        clique = tuple(name for name in variables if name == step.variable or name in step.scope)
        removals.append(Removal(step.variable, clique, fill))
    return Triangulation(product, edges, moral, asked, tuple(removals), clique_tree(plan))


def _whole_scope(part: LabelledFactor, variables: Scope) -> Scope:
    match part.source:
        case ConditionalTable(name, parents):
            return (*parents, name)
        case Potential(_, own):
            return own
        case Expr() as condition:
            return tuple(name for name in names_in(condition) if name in variables)
    return part.scope
