"""A plate of unknowns that share nothing: each has a posterior of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.distributions.univariate import Univariate
from bayes_core.inference.conjugate.posterior import ConjugatePosterior
from bayes_core.inference.conjugate.update import Update
from bayes_core.inference.independent import IndependentProduct
from bayes_core.inference.posterior import ConditionedModel, Declined, Derivation, Outcome, Posterior
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, names_in
from bayes_core.model.model import Model, Variable
from bayes_core.model.scope import symbols_in
from bayes_core.model.unroll import size_of, unrolled
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace


class ParallelUpdates(Step, frozen=True, eq=False):
    """Updates that all go as the first does."""

    name: str
    updates: Sequence[Update]


class GroupEvidences(Step, frozen=True, eq=False):
    observed: tuple[str, ...]
    factors: Sequence[Real]
    value: Real


class IndependentGroups(Posterior):
    """`positions` says which of the `posteriors` each variable of the unrolled model belongs to."""

    def __init__(
        self, conditioned: ConditionedModel, model: Model, posteriors: Sequence[Posterior], positions: Mapping[str, int]
    ) -> None:
        self.name, self.observed = conditioned.unknowns[0], conditioned.observed
        self.posteriors, self.positions = posteriors, positions
        self.across = IndependentProduct(model, self, self._groups_of, self.marginal)

    @classmethod
    def match(
        cls, conditioned: ConditionedModel, solve: Callable[[ConditionedModel], Posterior | Declined]
    ) -> IndependentGroups | Declined:
        """`solve` gives the posterior of one member of the plate, which is the only unknown."""
        (plate,) = conditioned.unknowns
        sizes = [size_of(variable.plates) for variable in conditioned.model.variables.values()]
        if symbols := symbols_in(conditioned.model):
            return Declined(Message("conjugate.symbols_in_plate", name=plate, symbols=list(symbols)))
        if sum(filter(None, sizes)) > limits.UNROLLED_VARIABLES:
            return Declined(Message("conjugate.large_plate", name=plate))
        model = unrolled(conditioned.model)
        groups: dict[str, list[Variable]] = {name: [model.variables[name]] for name in model.members[plate]}
        for variable in model.variables.values():
            if len(variable.parents) == 1 and variable.parents[0] in groups:
                groups[variable.parents[0]].append(variable)
            elif variable.name in model.data:
                return Declined(Message("conjugate.shared_observation", name=variable.name, plate=plate))
        posteriors: list[Posterior] = []
        positions: dict[str, int] = {}
        reserved = (*conditioned.reserved, *list(groups)[:2])
        for position, (name, group) in enumerate(groups.items()):
            variables = {variable.name: variable for variable in group}
            data = {each: model.data[each] for each in variables if each in model.data}
            future = tuple(each for each in variables if each != name and each not in data)
            found = solve(ConditionedModel(replace(model, variables=variables, data=data), (name,), future, reserved))
            if isinstance(found, Declined):
                return found
            if isinstance(found, ConjugatePosterior) and found.weights:
                return Declined(Message("conjugate.mixture_in_plate", name=plate))
            posteriors.append(found)
            positions |= dict.fromkeys(variables, position)
        return cls(conditioned, model, posteriors, positions)

    @property
    def steps(self) -> tuple[Step, ...]:
        updates = [each.update for each in self.posteriors if isinstance(each, ConjugatePosterior)]
        return (ParallelUpdates(self.name, updates),) if updates else ()

    def evidence(self) -> Derivation[Outcome]:
        values: list[Any] = [each.evidence().value for each in self.posteriors]
        is_long = (
            sum(each.denominator.bit_length() for each in values if isinstance(each, Fraction)) > limits.EXACT_BITS
        )
        start: Real = 1.0 if is_long else Fraction(1)
        value = reduce(reals.product, values, start)
        return Derivation(value, (GroupEvidences(self.observed, values, value),))

    def _groups_of(self, expression: Expr) -> set[int]:
        return {self.positions[name] for name in names_in(expression) if name in self.positions}

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        groups = self._groups_of(quantity)
        return self.posteriors[groups.pop()].marginal(quantity) if len(groups) == 1 else None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        if len(self._groups_of(event)) < 2:
            return None
        return self.across.probability(event)
