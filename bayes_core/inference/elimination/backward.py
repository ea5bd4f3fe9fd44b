"""All marginals from one pass backward through a finished elimination.

Each new factor gets an outer factor: the product of all that it does not hold, summed down to its scope and divided
by the total. The two multiply to the posterior of that scope, so what underflows here is below any float anyway.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

import numpy as np

from bayes_core.inference.elimination.arithmetic import Semiring
from bayes_core.inference.elimination.contraction import contract
from bayes_core.inference.elimination.factor import Factor, Scope, Table
from bayes_core.inference.elimination.planner import Plan

_RECENT_POSTERIORS = 16
_FEW_INPUTS = 3


def marginals_of(plan: Plan, numbers: Semiring, factors: Sequence[Factor], posterior: Factor) -> dict[str, Table]:
    first, outer, marginals = plan.first_new, {}, {}
    for number in plan.left:
        if number >= first:
            outer[number] = _divided(numbers, [posterior], factors[number])
    for number, (variable, _, inputs, scope, cells, joined) in zip(
        range(len(factors) - 1, first - 1, -1), reversed(plan.steps), strict=True
    ):
        operands = [*[factors[each] for each in inputs], outer.pop(number)]
        children = [each for each in inputs if each >= first]
        if joined:
            # The product is small, and several marginals are read from it.
            whole = (variable, *joined, *scope)
            table = numbers.sum_product(operands, whole)
            for child in children:
                outer[child] = _divided(numbers, [Factor(whole, table)], factors[child])
            axes = tuple(range(len(whole)))
            for axis in range(len(joined) + 1):
                marginals[whole[axis]] = numbers.plus.reduce(table, axes[:axis] + axes[axis + 1 :])
            continue
        if children:
            if len(children) > 1:
                children.sort(key=lambda each: (-factors[each].table.size, factors[each].scope))
            operands = _pass_on(numbers, factors, inputs, operands, children, cells, outer)
            cells = operands[0].table.size
        if plan.sizes[variable] == 1:
            marginals[variable] = np.array([numbers.one])
        else:
            marginals[variable] = contract(numbers, operands, (variable,), cells)
    return marginals


def _divided(numbers: Semiring, posterior: Sequence[Factor], factor: Factor) -> Factor:
    """The outer factor of one whose variables are all in this posterior."""
    return Factor(factor.scope, numbers.divide(numbers.sum_product(posterior, factor.scope), factor.table))


def _pass_on(
    numbers: Semiring,
    factors: Sequence[Factor],
    inputs: Sequence[int],
    operands: list[Factor],
    children: Sequence[int],
    cells: int,
    outer: dict[int, Factor],
) -> list[Factor]:
    """Finds the children's outer factors, largest first. Gives factors of the smallest child's posterior."""
    known: dict[Scope, list[Factor]] = {}
    for number in children:
        scope, table = child = factors[number]
        if known and (len(inputs) > _FEW_INPUTS or table.size * 4 < cells) and (source := _holding(known, scope)):
            # Dividing keeps the work linear in the number of children, where leaving each one out would not.
            posterior = contract(numbers, source, scope, source[0].table.size)
            outer[number] = Factor(scope, numbers.divide(posterior, table))
            known[scope] = [Factor(scope, posterior)]
            continue
        others = operands.copy()
        del others[inputs.index(number)]
        present = {name for factor in others for name in factor.scope}
        held = scope if present.issuperset(scope) else tuple([name for name in scope if name in present])
        outer[number] = Factor(held, contract(numbers, others, held, cells))
        known[scope] = [child, outer[number]]
    return known[scope]


def _holding(known: dict[Scope, list[Factor]], scope: Scope) -> list[Factor] | None:
    wanted = set(scope)
    return next((known[each] for each in islice(reversed(known), _RECENT_POSTERIORS) if wanted.issubset(each)), None)
