"""The model that an MLE is taken in: each parameter is flat, over all the values that the likelihood allows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from bayes_core.distributions import FAMILIES
from bayes_core.distributions.constraints import Constraint
from bayes_core.errors import ModelError
from bayes_core.model.affine import straight
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Call, Expr, Index, Name, Vector, names_in, rewrite, walk
from bayes_core.model.laws import distributions_of, families_of, is_discrete, is_vector
from bayes_core.model.model import Distribution, Interval, Kernel, Model, Variable
from bayes_core.model.monomials import power_in
from bayes_core.structs import replace

_Ends = tuple[float, float]


def is_parameter(variable: Variable) -> bool:
    """Whether nothing lies above it. The parents of a kernel only share its prior."""
    return not variable.parents or isinstance(variable.law, Kernel)


def without_priors(model: Model, names: Iterable[str]) -> Model:
    """A Dirichlet keeps its law, which says how many parts it has."""
    variables = dict(model.variables)
    for name in names:
        variable = model.variables[name]
        if is_parameter(variable) and not (is_discrete(variable) or is_vector(variable) or name in model.data):
            flat = Distribution("Flat", ())
            variables[name] = replace(variable, parents=(), law=flat, domain=_range(model, variable))
    return replace(model, variables=variables, without_prior=())


def uses_of(model: Model, name: str) -> Iterator[tuple[Variable, Expr, Constraint]]:
    for child in model.variables.values():
        for law in distributions_of(child.law) if name in child.parents else ():
            for key, argument in law.arguments:
                for item in argument.items if isinstance(argument, Vector) else (argument,):
                    if name in names_in(item):
                        plain = rewrite(item, lambda n: Name(name) if isinstance(n, Index) and n.name == name else n)
                        yield child, plain, FAMILIES[law.family].keywords()[key].constraint


def _range(model: Model, variable: Variable) -> Interval:
    """Where the likelihood does not say which values are meant, the prior's family does."""
    found = [ends for use in uses_of(model, variable.name) if (ends := _ends(model, variable.name, *use))]
    is_plain = any(argument == Name(variable.name) for _, argument, _ in uses_of(model, variable.name))
    if not (is_plain or (-math.inf, math.inf) in found) and (families := families_of(variable)):
        found.append((min(float(each.widest[0]) for each in families), max(float(each.widest[1]) for each in families)))
    if isinstance(variable.domain, Interval):
        found.append((float(variable.domain.low), float(variable.domain.high)))
    low, high = max((each[0] for each in found), default=-math.inf), min((each[1] for each in found), default=math.inf)
    return Interval(*(Fraction(f"{end:.15g}") if math.isfinite(end) else end for end in (low, high)))


def _ends(model: Model, name: str, child: Variable, argument: Expr, constraint: Constraint) -> _Ends | None:
    low, high = -math.inf if constraint.holds(-1.0) else 0.0, math.inf if constraint.holds(2.0) else 1.0
    line = straight(argument, name)
    if line and (low, high) == (-math.inf, math.inf):
        return low, high
    if line and len(child.plates) < 2:
        rows = {plate.index: np.array(plate.span, np.float64) for plate in child.plates if plate.span}
        try:
            offset, slope = np.broadcast_arrays(
                *(np.array(evaluate(e, {**model.constants, **rows}), np.float64) for e in line)
            )
        except ModelError:
            pass
        else:
            offset, slope = offset[slope != 0], slope[slope != 0]
            ends = np.sort([(low - offset) / slope, (high - offset) / slope], axis=0)
            return float(ends[0].max(initial=-math.inf)) + 0.0, float(ends[1].min(initial=math.inf))
    is_rooted = any(node in (Call("sqrt", Name(name)), Call("log", Name(name))) for node in walk(argument))
    return (0.0, math.inf) if is_rooted or (low == 0 and power_in(argument, [name])) else None
