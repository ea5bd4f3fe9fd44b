"""From a conditioned model to the unknowns that need a grid, and the factors of their joint density with the data."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial, reduce
from itertools import count
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.distributions import FAMILIES
from bayes_core.distributions.special import log_gamma
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError, at
from bayes_core.inference.collapse.factors import (
    DensityFactor,
    KernelForm,
    constant_factor,
    law_factor,
)
from bayes_core.inference.collapse.groups import CollapsedGroup, GroupObservation, collapsed
from bayes_core.inference.collapse.symbolic import literal
from bayes_core.inference.log_density import ConditionalDensity, by_position, position_key, scope_of
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.expressions import Expr, Name, Vector, names_in, substitute
from bayes_core.model.laws import expressions_of, family_is
from bayes_core.model.model import Distribution, Interval, Kernel, Mixture, Model, States, Variable
from bayes_core.model.names import member_name
from bayes_core.model.series import Series
from bayes_core.model.symbolic import ONE, minus, plus, times
from bayes_core.model.unroll import map_law, unrolled
from bayes_core.structs import replace

_VALUE = "observed value"


class ReducedModel(Struct, frozen=True, eq=False):
    """In `model`, each unknown is one number. `shares` gives a Dirichlet's members in the unknowns that replace it.

    `sticks` gives, for each of those that is not a member itself, the member whose share of the rest it is.
    """

    model: Model
    scope: Mapping[str, Any]
    unknowns: tuple[str, ...]
    groups: Mapping[str, CollapsedGroup]
    shares: Mapping[str, Expr]
    sticks: Mapping[str, str]

    @property
    def observed(self) -> tuple[str, ...]:
        """Those whose likelihood is not part of a group's factors."""
        absorbed = {name for group in self.groups.values() for name in group.observed}
        return tuple(name for name in self.model.data if name not in absorbed)

    def _is_unknown(self, name: str) -> bool:
        return name in self.unknowns or (name in self.model.members and name not in self.scope)

    def factors(self, name: str) -> list[DensityFactor]:
        """One variable's. A prior that is truncated by constants, or is a kernel, is left unnormalised."""
        variable, model = self.model.variables[name], self.model
        law, named = variable.law, names_in(*expressions_of(variable.law))
        if name in model.data and not any(self._is_unknown(each) for each in named):
            if (logarithm := float(np.sum(ConditionalDensity(model, variable).log(self.scope)))) == -np.inf:
                raise ImpossibleEvidenceError("quadrature.impossible_data", name=name)
            return [constant_factor(logarithm)]
        if isinstance(law, Kernel):
            return [DensityFactor(KernelForm(), (law.expression,), self.scope)]
        if not isinstance(law, Distribution | Mixture):
            raise NoAnswerError("quadrature.no_distribution", name=name, place=variable.place)
        if name not in model.data:
            return [law_factor(Name(name), law, self.scope, variable.domain if is_renormalised(variable) else None)]
        if isinstance(law, Distribution) and law.family == "Multinomial":
            return _multinomial(law, self.scope[name], self.scope)
        scope, rows = _rows(variable, self.scope)
        domain = variable.domain if ConditionalDensity(model, variable).is_truncated else None
        return [law_factor(Name(_VALUE), law, scope, domain, rows)]


def _multinomial(law: Distribution, counts: Series, scope: Mapping[str, Any]) -> list[DensityFactor]:
    shares = law.arguments[-1][1]
    assert isinstance(shares, Vector)
    ways = log_gamma(counts.floats.sum() + 1) - log_gamma(counts.floats + 1).sum()
    pairs = zip(shares.items, counts.floats, strict=True)
    powers = (DensityFactor(KernelForm(), (share,), scope, k) for share, k in pairs if k)
    return [constant_factor(float(ways)), *powers]


def _rows(variable: Variable, scope: Mapping[str, Any]) -> tuple[dict[str, Any], int]:
    """A scope with the data, and the plate's index, as columns."""
    by_place = family_is(variable, "Categorical") and isinstance(variable.domain, States)
    data = scope[position_key(variable.name) if by_place else variable.name]
    values = (data.floats if isinstance(data, Series) else np.array([float(data)]))[:, None] + by_place
    indices = {plate.index: np.arange(1.0, len(values) + 1)[:, None] for plate in variable.plates}
    return {**scope, **indices, _VALUE: values}, len(values)


def reduced(conditioned: ConditionedModel) -> ReducedModel:
    whole = uncollapsed(conditioned, with_indexed_unknowns=False)
    groups = _groups(whole.model, list(whole.unknowns), whole.scope)
    return replace(whole, unknowns=tuple(name for name in whole.unknowns if name not in groups), groups=groups)


def uncollapsed(conditioned: ConditionedModel, *, with_indexed_unknowns: bool) -> ReducedModel:
    """No group is integrated out. `with_indexed_unknowns`, the law of a plate of data may still name `a[group[i]]`."""
    model = _with_single_unknowns(conditioned.model, with_indexed_unknowns)
    unknowns = [
        each for name in conditioned.unknowns for each in model.members.get(name, (name,)) if each in model.variables
    ]
    model, unknowns, shares, sticks = _with_sticks(model, unknowns, conditioned.reserved)
    return ReducedModel(model, scope_of(model), tuple(unknowns), {}, shares, sticks)


def _with_single_unknowns(model: Model, with_indexed_unknowns: bool) -> Model:
    """Writes out every plate but those of data that depend on no plate of unknowns, which may be very long."""
    hidden = {name for name, variable in model.variables.items() if variable.plates and name not in model.data}
    long = {
        name: variable.plates
        for name, variable in model.variables.items()
        if name in model.data
        and len(variable.plates) == 1
        and (with_indexed_unknowns or hidden.isdisjoint(names_in(*expressions_of(variable.law))))
    }

    def with_plates(model: Model, *, kept: bool) -> Model:
        variables = {
            name: replace(variable, plates=long[name] if kept else ()) if name in long else variable
            for name, variable in model.variables.items()
        }
        return replace(model, variables=variables)

    model = with_plates(unrolled(with_plates(model, kept=False)), kept=True)
    if not any(isinstance(variable.domain, States) for variable in model.variables.values()):
        return model
    variables = {
        name: replace(variable, law=map_law(variable.law, lambda each: by_position(each, model)))
        for name, variable in model.variables.items()
    }
    return replace(model, variables=variables)


def _with_sticks(
    model: Model, unknowns: list[str], reserved: tuple[str, ...]
) -> tuple[Model, list[str], dict[str, Expr], dict[str, str]]:
    """A Dirichlet becomes independent Betas: each member takes its share of what the ones before it left."""
    variables: dict[str, Variable] = {}
    shares: dict[str, Expr] = {}
    sticks: dict[str, str] = {}
    names: list[str] = []
    taken = {*reserved, *model.variables, *model.constants}
    letter = next((each for each in "vuw" if each not in taken), "stick")
    unused = (each for each in (member_name(letter, [k]) for k in count(1)) if each not in taken)
    for name, variable in model.variables.items():
        law = map_law(variable.law, partial(substitute, values=shares)) if shares else variable.law
        if name not in unknowns or not (isinstance(law, Distribution) and law.family == "Dirichlet"):
            variables[name] = replace(variable, law=law) if shares else variable
            if name in unknowns:
                names.append(name)
            continue
        listed = law.arguments[0][1]
        series = model.constants.get(listed.name) if isinstance(listed, Name) else None
        weights = tuple(map(literal, series.floats)) if isinstance(series, Series) else listed.children()
        rest: Expr = ONE
        members: list[Expr] = []
        for place, weight in enumerate(weights[:-1], 1):
            stick = member_name(name, [place]) if place == 1 else next(unused)
            if place > 1:
                sticks[stick] = member_name(name, [place])
            beta = Distribution("Beta", (("alpha", weight), ("beta", reduce(plus, weights[place:]))))
            variables[stick] = Variable(stick, variable.place, variable.parents, None, beta)
            names.append(stick)
            members.append(times(rest, Name(stick)))
            rest = times(rest, minus(ONE, Name(stick)))
        members.append(rest)
        shares |= {member_name(name, [place]): each for place, each in enumerate(members, 1)}
        shares[name] = Vector(tuple(members))
    return replace(model, variables=variables), names, shares, sticks


def _groups(model: Model, unknowns: list[str], scope: Mapping[str, Any]) -> dict[str, CollapsedGroup]:
    """Groups under a shared prior are always integrated out; other unknowns only if there are too many."""
    known = dict.fromkeys(unknowns)
    above = {
        name: [each for each in names_in(*expressions_of(v.law)) if each in known]
        for name, v in model.variables.items()
    }
    below: dict[str, list[Variable]] = {name: [] for name in unknowns}
    for name, parents in above.items():
        for parent in parents if name in known or name in model.data else ():
            below[parent].append(model.variables[name])
    groups: dict[str, CollapsedGroup] = {}
    absorbed: set[str] = set()
    for name in sorted(unknowns, key=lambda name: (not above[name], len(below[name]))):
        variable, children = model.variables[name], below[name]
        is_tied = any(len(above[child.name]) > 1 for child in children) and len(unknowns) > limits.CONTINUOUS_UNKNOWNS
        is_plain = all(is_untruncated(each) for each in (variable, *children))
        is_free = all(child.name in model.data and child.name not in absorbed for child in children)
        if (above[name] or is_tied) and is_plain and is_free and isinstance(variable.law, Distribution):
            laws = [(child.law, child) for child in children if isinstance(child.law, Distribution)]
            observations = [
                GroupObservation(child.name, Name(_VALUE), law, *_rows(child, scope)) for law, child in laws
            ]
            with at(variable.place):
                group = collapsed(name, variable.law, observations, known, scope)
            if group is not None:
                groups[name] = group
                absorbed.update(child.name for child in children)
    return {name: groups[name] for name in unknowns if name in groups}


def is_renormalised(variable: Variable) -> bool:
    """Whether a range cuts off a share of its law that depends on other variables, and so is no constant."""
    return bool(variable.parents) and variable.domain is not None and not isinstance(variable.law, Kernel)


def is_untruncated(variable: Variable) -> bool:
    law, domain = variable.law, variable.domain
    if not isinstance(law, Distribution):
        return False
    family = FAMILIES[law.family]
    if isinstance(domain, Interval) and not family.discrete:
        return bool(domain.low <= family.widest[0] and domain.high >= family.widest[1])
    return domain is None or law.family == "Bernoulli"
