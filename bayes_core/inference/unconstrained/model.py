"""The joint density of a conditioned model, over a vector in which every unknown ranges over the whole line."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.errors import at
from bayes_core.inference.collapse.reduced import uncollapsed
from bayes_core.inference.joint_density.building import transform_of
from bayes_core.inference.joint_density.density import LogDensity, LogTerm, Values, zero_if_undefined
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.inference.unconstrained.factors import VectorFactor, vector_factors
from bayes_core.model.expressions import names_in
from bayes_core.model.laws import expressions_of
from bayes_core.structs import replace


class UnconstrainedModel:
    """Each member of a plate is an unknown of its own, and a Dirichlet is its sticks (`reduced.shares`).

    Arrays of values or of positions have a last index for the unknowns, in the order of `names`.
    """

    def __init__(self, conditioned: ConditionedModel) -> None:
        model = conditioned.model
        present = {name: each for name, each in model.variables.items() if name not in conditioned.future}
        self.conditioned = conditioned
        self.reduced = uncollapsed(
            replace(conditioned, model=replace(model, variables=present)), with_indexed_unknowns=True
        )
        self.names = self.reduced.unknowns
        self.places = {name: place for place, name in enumerate(self.names)}

    @cached_property
    def transforms(self) -> tuple[Transform, ...]:
        found: dict[str, Transform] = {}
        for name in self.names:
            variable = self.reduced.model.variables[name]
            above = [found[each] for each in names_in(*expressions_of(variable.law)) if each in found]
            with at(variable.place), np.errstate(all="ignore"):
                found[name] = transform_of(variable, self.reduced.scope, above)
        return tuple(found.values())

    def factors_of(self, names: Iterable[str]) -> list[VectorFactor]:
        model, factors = self.reduced.model, []
        for name in names:
            with at(model.variables[name].place):
                factors += self.reduced.factors(name)
        return vector_factors(factors, self.places, model)

    @cached_property
    def priors(self) -> list[VectorFactor]:
        """A kernel, or a prior that is truncated by constants, is left unnormalised."""
        return self.factors_of(self.names)

    @cached_property
    def likelihoods(self) -> list[VectorFactor]:
        return self.factors_of(self.reduced.observed)

    @np.errstate(all="ignore")
    def values(self, positions: Floats) -> Floats:
        columns = np.moveaxis(positions, -1, 0)
        pairs = zip(self.transforms, columns, strict=True)
        return np.stack([each.value(np.clip(column, *each.bounds)) for each, column in pairs], axis=-1)

    def centred(self, values: Floats) -> Floats:
        """The unknowns' own values, which here they are already."""
        return values

    @np.errstate(all="ignore")
    def positions(self, values: Floats) -> Floats:
        pairs = zip(self.transforms, np.moveaxis(values, -1, 0), strict=True)
        return np.stack([each.position(column) for each, column in pairs], axis=-1)

    @np.errstate(all="ignore")
    def log_density(self, values: Floats, *, priors: bool = True) -> Floats:
        """In the named coordinates. Without the priors it is the log-likelihood."""
        columns = np.ascontiguousarray(values.reshape(-1, len(self.names)).T)
        total = np.zeros(columns.shape[1])
        for factor in (*(self.priors if priors else ()), *self.likelihoods):
            total += factor.log_density(columns)
        return zero_if_undefined(total).reshape(values.shape[:-1])

    @np.errstate(all="ignore")
    def log_jacobian(self, values: Floats) -> Floats:
        pairs = zip(self.transforms, np.moveaxis(values, -1, 0), strict=True)
        return np.asarray(sum(each.log_jacobian(column) for each, column in pairs))

    def density(self, *, jacobian: bool = True, priors: bool = True) -> LogDensity:
        """Its `log_prob` takes positions. Without the Jacobian, its mode is that of the named coordinates."""

        def log_density(named: Values) -> Floats:
            values = np.stack([named[name] for name in self.names], axis=-1)
            logs = self.log_density(values, priors=priors)
            # A LogDensity adds the Jacobian itself.
            return logs if jacobian else logs - self.log_jacobian(values)

        cost = len(self.names) + sum(factor.cost for factor in self.likelihoods)
        return LogDensity(self.transforms, (LogTerm(self.names, log_density, cost),))
