"""A plate of unknowns that share nothing: each has a posterior of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

from bayes_core import limits, reals
from bayes_core.answer import Step
from bayes_core.expressions import Expr, names_in
from bayes_core.model import Variable
from bayes_core.notation.unroll import size_of, unrolled
from bayes_core.rounding import Real
from bayes_core.updating.belief import Belief, NoClosedFormError, Outcome, Setting, Worked
from bayes_core.updating.conjugate.posterior import Conjugate
from bayes_core.updating.conjugate.update import Update
from bayes_core.updating.independent import Independent
from bayes_core.updating.setting import symbols_in
from bayes_core.updating.univariate import Univariate


@dataclass(frozen=True, eq=False)
class Alongside(Step):
    """Updates that all go as the first does."""

    name: str
    updates: Sequence[Update]


@dataclass(frozen=True, eq=False)
class EvidencesMultiplied(Step):
    observed: tuple[str, ...]
    factors: Sequence[Real]
    value: Real


class Groups(Belief):
    """`solve` gives the belief about one member."""

    def __init__(self, setting: Setting, solve: Callable[[Setting], Belief]) -> None:
        sizes = [size_of(variable.plates) for variable in setting.model.variables.values()]
        if (
            len(setting.unknowns) != 1
            or symbols_in(setting.model)
            or sum(filter(None, sizes)) > limits.UNROLLED_VARIABLES
        ):
            raise NoClosedFormError
        self.name, model = setting.unknowns[0], unrolled(setting.model)
        groups: dict[str, list[Variable]] = {name: [model.variables[name]] for name in model.members[self.name]}
        for variable in model.variables.values():
            if len(variable.parents) == 1 and variable.parents[0] in groups:
                groups[variable.parents[0]].append(variable)
            elif variable.name in model.data:
                raise NoClosedFormError
        self.observed = setting.observed
        self.beliefs: list[Belief] = []
        self.positions: dict[str, int] = {}
        reserved = (*setting.reserved, *list(groups)[:2])
        for position, (name, group) in enumerate(groups.items()):
            variables = {variable.name: variable for variable in group}
            data = {each: model.data[each] for each in variables if each in model.data}
            future = tuple(each for each in variables if each != name and each not in data)
            self.beliefs.append(
                solve(Setting(replace(model, variables=variables, data=data), (name,), future, reserved))
            )
            self.positions |= dict.fromkeys(variables, position)
        if any(isinstance(belief, Conjugate) and belief.weights for belief in self.beliefs):
            raise NoClosedFormError
        self.across = Independent(model, self, self._groups_of, self.marginal)

    @property
    def steps(self) -> tuple[Step, ...]:
        updates = [belief.update for belief in self.beliefs if isinstance(belief, Conjugate)]
        return (Alongside(self.name, updates),) if updates else ()

    def evidence(self) -> Worked[Outcome]:
        values: list[Any] = [belief.evidence().value for belief in self.beliefs]
        is_long = (
            sum(each.denominator.bit_length() for each in values if isinstance(each, Fraction)) > limits.EXACT_BITS
        )
        start: Real = 1.0 if is_long else Fraction(1)
        value = reduce(reals.product, values, start)
        return Worked(value, (EvidencesMultiplied(self.observed, values, value),))

    def _groups_of(self, expression: Expr) -> set[int]:
        return {self.positions[name] for name in names_in(expression) if name in self.positions}

    def _belief_about(self, expression: Expr) -> Belief:
        if len(groups := self._groups_of(expression)) != 1:
            raise NoClosedFormError
        return self.beliefs[groups.pop()]

    def marginal(self, quantity: Expr) -> Worked[Univariate]:
        return self._belief_about(quantity).marginal(quantity)

    def probability(self, event: Expr) -> Worked[Outcome]:
        if len(self._groups_of(event)) < 2:
            raise NoClosedFormError
        return self.across.probability(event)
