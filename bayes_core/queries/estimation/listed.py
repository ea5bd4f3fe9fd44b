"""The MLE of parameters with listed values. Every other unknown is averaged over, by its own law."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from bayes_core.answers.answer import state_as_result
from bayes_core.distributions import density_of
from bayes_core.distributions.finite import TIE
from bayes_core.errors import NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Steps
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name, Number, State
from bayes_core.model.graph import Graph
from bayes_core.model.model import Distribution, Integers, Kernel, Model, States, Table, Variable
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.queries.estimation.steps import Estimated, LikelihoodsCompared
from bayes_core.queries.subqueries import SolverFor, joint_masses, subquery
from bayes_core.structs import replace

_MOST_ROWS = 8


def listed_steps(model: Model, options: Options, names: Sequence[str], given: q.Terms, solver_for: SolverFor) -> Steps:
    """Under a uniform prior, the posterior ranks the values as the likelihood does."""
    uniform = {name: _uniform(model, model.variables[name]) for name in names}
    model = replace(model, variables={**model.variables, **uniform})
    if others := [name for name in model.without_prior if name not in (*names, *(term.name for term in given.fixed))]:
        raise NoAnswerError("estimation.mixed", name=names[0], other=others[0])
    model = replace(model, without_prior=())
    below = Graph.of(model).descendants(names)
    known = tuple(
        term for term in given.fixed if term.name in model.variables and not model.variables[term.name].parents
    )
    data = q.Terms(tuple(term for term in given.items if term not in known))
    if not data.events and not any(term.name in below or term.name not in model.variables for term in data.fixed):
        raise NoAnswerError("estimation.no_data", name=names[0])
    if given.free or (found := joint_masses(Engine(model, options), given, names)) is None:
        raise NoAnswerError("estimation.needs_numbers")
    rows, solve = found.value, solver_for(model, options)
    best = np.flatnonzero(rows.log_weights >= rows.log_weights.max() - TIE).tolist()
    near = range(len(rows)) if len(rows) <= _MOST_ROWS else range(max(best[0] - 2, 0), min(best[0] + 3, len(rows)))
    shown, workings = {}, {}
    for row in near:
        values = tuple(rows.values_at(row)[name] for name in names)
        workings[row], likelihood = subquery(
            solve, q.Probability(data, q.Terms((*map(q.Fixed, names, values), *known)))
        )
        if not isinstance(likelihood, Real):
            raise NoAnswerError("estimation.needs_numbers")
        shown[row] = values, likelihood
    estimates = dict(zip(names, map(_as_answer, shown[best[0]][0]), strict=True))
    compared = LikelihoodsCompared(tuple(names), data, len(rows), shown, tuple(best), workings[best[0]])
    return compared, Estimated(estimates, len(names) == 1, {name: Name(name) for name in names})


def _as_answer(value: Expr) -> Fraction | str:
    if isinstance(value, State):
        return state_as_result(value)
    return value.value if isinstance(value, Number) else spell(value)


def _uniform(model: Model, variable: Variable) -> Variable:
    domain = variable.domain
    if variable.parents or variable.plates:
        raise NoAnswerError("estimation.not_a_parameter", name=variable.name)
    if isinstance(domain, States):
        return replace(variable, law=Table(np.full(len(domain.states), Fraction(1, len(domain.states)), object)))
    if domain is None and isinstance(variable.law, Distribution):
        low, high = density_of(variable.law, model.constants).support
        domain = Integers(int(low), int(high)) if math.isfinite(high) else None
    if not isinstance(domain, Integers):
        raise NoAnswerError("estimation.whole", name=variable.name)
    return replace(variable, domain=domain, law=Kernel(ONE))
