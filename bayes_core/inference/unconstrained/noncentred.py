"""Groups as location + scale × a standard variable, which takes away the funnel between a scale and its groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayes_core.distributions import FAMILIES
from bayes_core.distributions.real_line import Symmetric
from bayes_core.distributions.univariate import Floats
from bayes_core.inference.collapse.factors import DensityFactor, KernelForm, law_factor
from bayes_core.inference.collapse.reduced import is_untruncated
from bayes_core.inference.joint_density.density import zero_if_undefined
from bayes_core.inference.unconstrained.factors import Places, VectorFactor, vector_factors
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Binary, Call, Expr, Name, names_in
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution
from bayes_core.model.symbolic import ONE, ZERO

# Each level is a step of its own in every evaluation, so a long chain stays centred past its first few links.
_MOST_LEVELS = 4


class StandardisedGroup(NamedTuple):
    """`value` is the unknown in terms of its own standard variable, which has its name there and the law `standard`."""

    standard: Distribution
    value: Expr
    level: int


def standardised(law: Distribution, variable: Expr) -> tuple[Distribution, Expr]:
    """The standard law of a location-scale family, and what has this law if the variable has that one."""
    *shape, (location_name, location), (reading, spread) = law.arguments
    scale = spread if reading in ("sd", "scale") else Call("sqrt", spread)
    offset = Binary("/", variable, scale) if reading == "precision" else Binary("*", scale, variable)
    standard = (*shape, (location_name, ZERO), ("scale" if reading == "scale" else "sd", ONE))
    return Distribution(law.family, standard), offset if location == ZERO else Binary("+", location, offset)


class NonCentredModel(UnconstrainedModel):
    """For each of the `groups`, a value here is that of its standard variable. `centred` gives the unknowns' own."""

    @cached_property
    def groups(self) -> dict[str, StandardisedGroup]:
        found: dict[str, StandardisedGroup] = {}
        for name in self.names:
            variable = self.reduced.model.variables[name]
            law = variable.law
            if not (isinstance(law, Distribution) and is_untruncated(variable)):
                continue
            if not issubclass(FAMILIES[law.family], Symmetric):
                continue
            level = max((found[each].level + 1 for each in names_in(*expressions_of(law)) if each in found), default=0)
            if level < _MOST_LEVELS and any(each in self.places for each in names_in(law.arguments[-1][1])):
                found[name] = StandardisedGroup(*standardised(law, Name(name)), level)
        return found

    @property
    def group_scale(self) -> str | None:
        """An unknown in the scale of the first group."""
        laws = (self.reduced.model.variables[name].law for name in self.groups)
        spreads = (law.arguments[-1][1] for law in laws if isinstance(law, Distribution))
        return next((name for spread in spreads for name in names_in(spread) if name in self.places), None)

    @cached_property
    def priors(self) -> list[VectorFactor]:
        return self.factors_of(name for name in self.names if name not in self.groups)

    @cached_property
    def standard_priors(self) -> list[VectorFactor]:
        factors = (law_factor(Name(name), each.standard, self.reduced.scope) for name, each in self.groups.items())
        return vector_factors(factors, self.places, self.reduced.model)

    @cached_property
    def _links(self) -> list[VectorFactor]:
        """Batches whose two arguments are an unknown and its value, with parents before their children."""
        levels = defaultdict(list)
        for name, group in self.groups.items():
            levels[group.level].append(DensityFactor(KernelForm(), (Name(name), group.value), self.reduced.scope))
        model = self.reduced.model
        return [link for level in sorted(levels) for link in vector_factors(levels[level], self.places, model)]

    def centred_columns(
        self, columns: Any, evaluated: Callable[[Expr, Any], Any], with_rows: Callable[[Any, Places, Any], Any]
    ) -> Any:
        """`columns` has a row for each unknown. The two functions are those of an array library."""
        for link in self._links:
            own, value = link.batch.arguments
            assert isinstance(own, Name)
            columns = with_rows(columns, link.picks[own.name], evaluated(value, link.picked(columns)))
        return columns

    def centred(self, values: Floats) -> Floats:
        columns = values.reshape(-1, len(self.names)).T.copy()
        return np.asarray(self.centred_columns(columns, evaluate, _with_rows).T.reshape(values.shape))

    @np.errstate(all="ignore")
    def log_density(self, values: Floats, *, priors: bool = True) -> Floats:
        total = super().log_density(self.centred(values), priors=priors)
        columns = values.reshape(-1, len(self.names)).T
        standard = (each.log_density(columns).reshape(total.shape) for each in self.standard_priors if priors)
        return zero_if_undefined(total + sum(standard))


def _with_rows(columns: Floats, places: Places, rows: Floats) -> Floats:
    columns[places] = rows
    return columns
