"""Dice, coins and cards: where every outcome is equally likely, a probability is one count over another."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.answers.answer import Step
from bayes_core.inference.elimination.derivation.joint import conditions_of, impossible, joint_of, truth_table
from bayes_core.inference.elimination.derivation.steps import Key
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.factor import Factor, Scope
from bayes_core.model.expressions import Expr, Number, State, names_in
from bayes_core.model.model import Distribution, Model
from bayes_core.model.questions import Conditional, Probability

_MOST_CELLS = 250_000
_MOST_VALUES = 1000
_MOST_LISTED = 16


class Outcomes(Struct, frozen=True):
    """`listed` has them all, or none where they are many."""

    count: int
    listed: Sequence[Key]


class Counted(Step, frozen=True):
    """The joint states of `variables` are equally likely. The `possible` ones meet the condition.

    The `favourable` ones are in the event too. `counts` divides them by the states of the question's free variables.
    """

    query: Probability
    variables: Scope
    states: Mapping[str, Sequence[State]]
    possible: Outcomes
    favourable: Outcomes
    counts: dict[Key, int]


def is_one_draw(model: Model, query: Conditional) -> bool:
    """Whether this asks for the probability of an event about one die or one card."""
    match list(model.variables.values()):
        case [variable] if isinstance(query, Probability) and not query.subject.free and not variable.plates:
            match variable.law:
                case Distribution("DiscreteUniform", ((_, Number(low)), (_, Number(high)))):
                    return high - low < _MOST_VALUES
    return False


def counted(tables: ModelTables, query: Probability) -> Counted | None:
    """None unless the question rests on independent variables, each with equally likely states."""
    wanted, evidence = conditions_of(tables, query.subject), conditions_of(tables, query.given)
    free, graph, nodes = tuple(dict.fromkeys(query.subject.free)), tables.graph, tables.network.nodes
    if query.given.free or tables.model.markov or tables.has_symbols(*wanted, *evidence):
        return None
    named = (name for name in (*free, *names_in(*wanted, *evidence)) if name in graph.parents)
    names = graph.in_order(graph.ancestors(named))
    roots = tuple(name for name in names if not graph.parents[name])
    if not all(name in nodes for name in names) or tables.cells_of(names) > _MOST_CELLS:
        return None
    # A quantity such as a sum is asked about as a variable that the others determine.
    determined = tuple(name for name in names if name not in roots)
    if not all(name in free and set(nodes[name].table.flat) <= {0, 1} for name in determined):
        return None
    if any(set(nodes[name].table.flat) != {Fraction(1, tables.size(name))} for name in roots):
        return None
    if tables.cells_of(roots) < 3 or not (wanted or evidence or determined):
        return None
    scope = (*roots, *determined)
    shape = [tables.size(name) for name in scope]

    def meeting(conditions: Sequence[Expr]) -> NDArray[np.bool_]:
        factors = [truth_table(tables, each, {}) for each in conditions]
        factors += [Factor((*graph.parents[name], name), nodes[name].table) for name in determined]
        found = np.ones(shape, dtype=bool)
        for factor in factors:
            found &= factor.aligned(scope).astype(bool)
        return found

    def outcomes(cells: NDArray[np.bool_]) -> Outcomes:
        count = int(cells.sum())
        keys = np.argwhere(cells).tolist() if count <= _MOST_LISTED else []
        return Outcomes(count, [tuple(key[: len(roots)]) for key in keys])

    possible, favourable = meeting(evidence), meeting([*evidence, *wanted])
    if not possible.any():
        raise impossible(joint_of(tables, (), (), evidence))
    sizes = [tables.size(name) for name in free]
    by_state = np.moveaxis(favourable, [scope.index(name) for name in free], range(len(free)))
    counts = by_state.reshape(math.prod(sizes), -1).sum(axis=1).tolist()
    keyed = dict(zip(np.ndindex(*sizes), counts, strict=True))
    return Counted(query, roots, tables.states, outcomes(possible), outcomes(favourable), keyed)
