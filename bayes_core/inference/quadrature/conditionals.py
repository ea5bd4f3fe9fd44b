"""Variables that are not on the grid, groups and future values, through their laws given what is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from bayes_core.distributions import Density
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.collapse.factors import DensityFactor, FunctionForm, law_factor, law_form
from bayes_core.inference.collapse.reduced import ReducedModel, is_untruncated
from bayes_core.inference.collapse.symbolic import mean_and_variance, name_for, normal, normal_variance
from bayes_core.inference.joint_density.algebra import floats, log_size
from bayes_core.inference.joint_density.building import extended, folded, typical
from bayes_core.inference.joint_density.density import LogDensity, Values
from bayes_core.inference.joint_density.modes import LocalMode
from bayes_core.inference.joint_density.tails import divergence
from bayes_core.inference.joint_density.validity import allowed_values, check_arguments
from bayes_core.inference.quadrature.integrator import Integrator, excess_work
from bayes_core.model.affine import straight
from bayes_core.model.expressions import Expr, Name, Number, State, names_in, substitute
from bayes_core.model.laws import (
    distributions_of,
    expressions_of,
    family_is,
    has_states,
    is_discrete,
    require_one_numbering,
)
from bayes_core.model.model import Distribution, Mixture, States, Variable
from bayes_core.model.symbolic import ZERO, minus, plus, squared, times
from bayes_core.model.unroll import map_law
from bayes_core.structs import replace


class Conditionals:
    def __init__(self, reduced: ReducedModel, integrator: Integrator) -> None:
        self._reduced, self._integrator = reduced, integrator
        self._deeper: dict[tuple[Variable, ...], Integrator] = {(): integrator}

    @cached_property
    def _order(self) -> dict[str, int]:
        model, gridded = self._reduced.model, self._reduced.unknowns
        return {name: k for k, name in enumerate(model.variables) if name not in model.data and name not in gridded}

    def plain(self, expression: Expr) -> Expr:
        """In random variables and numbers alone."""
        reduced = self._reduced
        return folded(substitute(expression, reduced.shares), reduced.scope, {*reduced.unknowns, *self._order})

    def named_in(self, *expressions: Expr) -> list[str]:
        """Parents first."""
        return sorted((name for name in names_in(*expressions) if name in self._order), key=self._order.__getitem__)

    def variable(self, name: str) -> Variable:
        variable, group = self._reduced.model.variables[name], self._reduced.groups.get(name)
        law = map_law(group.conditional if group else variable.law, self.plain)
        if not isinstance(law, Distribution | Mixture):
            raise NoAnswerError("quadrature.unnamed_future", name=name, place=variable.place)
        return replace(variable, law=law)

    def states_of(self, name: str) -> tuple[State, ...]:
        """Those of a Categorical off the grid, whose law counts them 1, 2, …"""
        variable = self._reduced.model.variables[name] if name in self._order else None
        if variable is None or not (family_is(variable, "Categorical") and isinstance(variable.domain, States)):
            return ()
        require_one_numbering(variable)
        return variable.domain.states

    def moments(self, name: str) -> tuple[Expr, Expr] | None:
        """Its mean and variance given its parents."""
        variable = self.variable(name)
        if (states := self.states_of(name)) and isinstance(variable.law, Distribution):
            return _moments_of_states(states, variable.law.arguments[0][1].children())
        if not (isinstance(variable.law, Distribution) and is_untruncated(variable)):
            return None
        found = mean_and_variance(variable.law)
        return None if found and family_is(variable, "StudentT") and not self._has_mean_spread(found[1]) else found

    def _has_mean_spread(self, variance: Expr) -> bool:
        """Noise that is centred on 0 has no mean if its standard deviation has none."""
        density, mode = self._integrator.density, self._integrator.modes[0]
        if not names_in(variance) or self.named_in(variance):
            return not names_in(variance)
        return divergence(density, mode, lambda values: log_size(variance, values) / 2) is None

    def averaged(self, quantity: Expr) -> Expr:
        """A quantity with the same mean, with each variable that it is a straight line in replaced by its own mean."""
        while names := self.named_in(quantity):
            self._check(names)
            if straight(quantity, names[-1]) is None or (moments := self.moments(names[-1])) is None:
                break
            quantity = substitute(quantity, {names[-1]: moments[0]})
        return quantity

    def as_normal(self, quantity: Expr) -> Distribution | None:
        """The quantity's law given the grid, if it is a sum of normal variables."""
        mean, variance = quantity, ZERO
        while names := self.named_in(mean):
            variable, line = self.variable(names[-1]), straight(mean, names[-1])
            law = variable.law
            if not (line and isinstance(law, Distribution) and law.family == "Normal" and is_untruncated(variable)):
                return None
            self._check(names)
            mean = plus(line[0], times(line[1], law.arguments[0][1]))
            variance = plus(variance, times(squared(line[1]), normal_variance(law)))  # type: ignore[assignment]
        return None if variance == ZERO or self.named_in(variance) else normal(mean, variance)

    def _check(self, names: Sequence[str]) -> None:
        for variable in (self.variable(name) for name in names if name not in self._reduced.groups):
            if not self.named_in(*expressions_of(variable.law)):
                self.check(variable, self._integrator)

    def check(self, variable: Variable, integrator: Integrator) -> None:
        check_arguments([variable], self._reduced, allowed_values(integrator.density))

    def ends(self, count: Variable, integrator: Integrator) -> tuple[float, float]:
        if count.domain is not None and not has_states(count):
            raise NoAnswerError("quadrature.truncated_count", name=count.name)
        low, high = density_given(count, integrator.near_mode()).support
        return float(np.min(low)), float(np.max(high))

    def needed(self, *expressions: Expr) -> tuple[Variable, ...]:
        """The variables that these name, and those between them and the grid."""
        found: dict[str, Variable] = {}
        pending = self.named_in(*expressions)
        while pending:
            if (name := pending.pop()) not in found:
                found[name] = self.variable(name)
                pending += self.named_in(*expressions_of(found[name].law))
        for name, variable in found.items():
            if is_discrete(variable):
                raise NoAnswerError("quadrature.count_alone", name=name)
        return tuple(found[name] for name in sorted(found, key=self._order.__getitem__))

    def summed(self, quantity: Expr, law: Distribution) -> tuple[Variable, ...]:
        """A sum of normal variables as one normal variable."""
        return (Variable(name_for(quantity), next(iter(self._reduced.model.variables.values())).place, law=law),)

    def within_resolution(self, integrator: Integrator, variables: Sequence[Variable]) -> Integrator:
        """Leaves out where a normal variable is narrower than floats resolve: one point there would look like a mode.

        This is for marginals alone, whose total is checked, so that a loss that matters is refused.
        """
        factors = [
            DensityFactor(FunctionForm(_resolved), (Name(each.name), normal_variance(each.law)))
            for each in variables
            if isinstance(each.law, Distribution) and each.law.family == "Normal"
        ]
        if not factors:
            return integrator
        return Integrator(extended(integrator.density, (), factors, {}), integrator.modes, integrator.digits)

    def with_variables(self, variables: tuple[Variable, ...]) -> Integrator:
        """The posterior of the unknowns and these variables together."""
        if variables not in self._deeper:
            base, factors = self._integrator, []
            for variable in variables:
                assert isinstance(variable.law, Distribution | Mixture)
                factors.append(law_factor(Name(variable.name), variable.law, {}, variable.domain))
            density = extended(base.density, variables, factors, {})
            if reason := excess_work(density, base.digits):
                raise LimitError(reason)
            check_arguments(variables, self._reduced, allowed_values(density))
            modes = base.modes
            for size, variable in enumerate(variables, len(base.density.transforms) + 1):
                so_far = replace(density, transforms=density.transforms[:size])
                parts = [replace(variable, law=part) for part in distributions_of(variable.law)]
                modes = tuple(_extended_mode(mode, part, so_far) for mode in modes for part in parts)
            self._deeper[variables] = Integrator(density, modes, base.digits)
        return self._deeper[variables]


def _moments_of_states(states: Sequence[State], shares: Sequence[Expr]) -> tuple[Expr, Expr]:
    if states[0].number is None:
        raise NoAnswerError("distributions.not_numbers", states=[state.label for state in states[:4]])
    values = [Number(state.number) for state in states if state.number is not None]
    mean = reduce(plus, map(times, values, shares))
    return mean, reduce(plus, map(times, (squared(minus(each, mean)) for each in values), shares))


def _resolved(value: Floats, variance: Floats) -> Floats:
    return np.where(variance < (1e-13 * value) ** 2, -np.inf, 0.0)


def _extended_mode(mode: LocalMode, variable: Variable, density: LogDensity) -> LocalMode:
    """The mode in one more variable, from its quantiles. An ascent would go to where its variance is 0."""
    transform, size = density.transforms[-1], len(mode.centre)
    above = replace(density, transforms=density.transforms[:-1]).values(mode.nearby)
    guesses = [
        np.clip(
            transform.position(typical(variable, transform, {name: each[k] for name, each in above.items()})),
            *transform.bounds,
        )
        for k in range(2 * size + 1)
    ]
    middles, width = np.array([each[0] for each in guesses]), float(np.ptp(guesses[0][:3])) / 4 or 1.0
    shift = (middles[1 : size + 1] - middles[size + 1 :]) / 2
    frame = np.block([[mode.frame, np.zeros((size, 1))], [shift, width]])
    return LocalMode(np.append(mode.centre, middles[0]), frame, mode.log_prob - math.log(2.5 * width), mode.settled)


def density_given(variable: Variable, values: Values) -> Density:
    assert isinstance(variable.law, Distribution | Mixture)
    form, arguments = law_form(variable.law)
    return form.density(*(floats(each, values)[()] for each in arguments))
