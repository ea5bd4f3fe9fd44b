"""Which tables an elimination needs."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping

import numpy as np

from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.elimination.node import Node
from bayes_core.model.graph import Graph


def connected(graph: Graph, name: str, observed: Collection[str]) -> Collection[str]:
    """The nodes whose tables are joined to a variable once barren nodes are dropped and the evidence is put in.

    The product of the other tables is a constant, which normalising removes unless it is zero.
    """
    relevant = graph.ancestors([name, *observed])
    if not observed:
        return relevant
    found, waiting = {name}, [name]
    for owner in waiting:
        for parent in graph.parents[owner]:
            if parent not in found and parent not in observed:
                found.add(parent)
                waiting.append(parent)
        if owner not in observed:
            for child in graph.children[owner]:
                if child in relevant and child not in found:
                    found.add(child)
                    waiting.append(child)
    return found


def downstream(nodes: dict[str, Node], observed: Collection[str]) -> dict[str, None]:
    """Barren nodes with at most one parent that is not observed, and only such nodes below them; children first.

    The marginal of each is its parent's times its table, with no elimination.
    """
    found: dict[str, None] = {}
    needed: set[str] = set()
    for name, node in reversed(nodes.items()):
        parents = node.parents
        if name in needed or name in observed or (len(parents) > 1 and len(set(parents).difference(observed)) > 1):
            needed.update(parents)
        else:
            found[name] = None
    return found


def constraints(nodes: Mapping[str, Node], observed: Mapping[str, int], used: Container[str]) -> dict[str, Factor]:
    """Factors whose sum is zero just when that constant is: impossible evidence is an error even if d-separated.

    Only zeros matter. A table without any is cut to its first row, and its parents are not followed.
    """
    factors = {}
    waiting = [name for name in observed if name not in used and nodes[name].has_zeros]
    while waiting:
        node = nodes[waiting.pop()]
        if node.name in factors:
            continue
        factor = node.factor.at(observed)
        if node.has_zeros and (factor is node.factor or np.count_nonzero(factor.table) < factor.table.size):
            factors[node.name] = factor
            waiting += factor.scope
        elif node.name not in observed:
            factors[node.name] = factor.at(dict.fromkeys(node.parents, 0))
    return factors
