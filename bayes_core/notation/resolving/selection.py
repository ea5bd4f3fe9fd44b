"""A value or a law for each case of some finite variables, and the one formula that it comes to."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from bayes_core.errors import ModelError, NotationError
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Expr, Index, Name, Vector, names_in, rewrite, walk
from bayes_core.model.model import Cases, Distribution, Integers, States
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.resolving.functions import total
from bayes_core.notation.resolving.states import listed_states
from bayes_core.notation.resolving.vocabulary import Vocabulary


class ByCase(Expr, frozen=True):
    """Each value holds under the condition at its position."""

    conditions: tuple[Expr, ...]
    values: tuple[Expr, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.conditions + self.values

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return ByCase(children[: len(self.conditions)], children[len(self.conditions) :])

    def __str__(self) -> str:
        return ", ".join(map(spell, self.values))


def selected(conditions: Sequence[Expr], values: Sequence[Expr]) -> Expr:
    if all(value == values[0] for value in values):
        return values[0]
    if all(isinstance(value, Vector) for value in values):
        columns = zip(*(value.children() for value in values), strict=True)
        return Vector(tuple(selected(conditions, column) for column in columns))
    return total([Binary("*", *pair) for pair in zip(values, conditions, strict=True)])


def merged_law(conditions: Sequence[Expr], laws: Sequence[Distribution]) -> Distribution | Cases:
    """Members of one family become one law whose arguments select, which every method can take."""
    shapes = {
        (law.family, tuple((key, isinstance(each, Vector) and len(each.items)) for key, each in law.arguments))
        for law in laws
    }
    if len(shapes) > 1:
        return Cases(tuple(conditions), tuple(laws))
    keys = [key for key, _ in laws[0].arguments]
    columns = ([dict(law.arguments)[key] for law in laws] for key in keys)
    return Distribution(laws[0].family, tuple(zip(keys, (selected(conditions, each) for each in columns), strict=True)))


def require_one_case(conditions: Sequence[Expr], names: Vocabulary) -> None:
    """Each setting of the variables after the bar must meet just one of the conditions."""

    def as_name(node: Expr) -> Expr:
        return Name(spell(node)) if isinstance(node, Index) and names.owner(node.name) else node

    domains: dict[str, States] = {}
    for node in walk(*conditions):
        if isinstance(node, Name | Index) and (owner := names.owner(node.name)):
            domain = names.domains[owner]
            domain = listed_states(domain) if isinstance(domain, Integers) else domain
            if not isinstance(domain, States):
                raise NotationError("spellings.case_without_states", name=node.name)
            domains[names_in(as_name(node))[0]] = domain
    require_few_parts(math.prod(len(each.states) for each in domains.values()) * len(conditions))
    tests = [rewrite(condition, as_name) for condition in conditions]
    for states in product(*(each.states for each in domains.values())):
        setting = dict(zip(domains, states, strict=True))
        if (count := sum(evaluate_scalar(test, {**names.constants, **setting}) != 0 for test in tests)) != 1:
            case = [f"{name}={state.label}" for name, state in setting.items()]
            raise ModelError("spellings.case_twice" if count else "spellings.case_missing", case=case)
