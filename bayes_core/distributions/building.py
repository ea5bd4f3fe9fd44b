"""From a law as the author wrote it to a distribution with numbers."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.distributions.base import Density
from bayes_core.distributions.constraints import (
    Parameter,
)
from bayes_core.distributions.family import (
    FAMILIES,
    ParametricFamily,
    build,
)
from bayes_core.distributions.mixtures import MixtureDistribution
from bayes_core.distributions.special import Floats
from bayes_core.distributions.vectors import Dirichlet, Multinomial
from bayes_core.errors import ModelError
from bayes_core.model.evaluation import Scope, as_decimal, evaluate
from bayes_core.model.expressions import Expr, Name, Vector, names_in
from bayes_core.model.model import Cases, Distribution, Mixture
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell


def vector_of(expression: Expr, scope: Scope) -> tuple[Parameter, ...]:
    """The listed argument of a Dirichlet, Categorical or Multinomial."""
    if isinstance(expression, Vector):
        return tuple(evaluate(item, scope) for item in expression.items)
    if isinstance(expression, Name) and isinstance(series := scope.get(expression.name), Series):
        return tuple(map(series.item, range(len(series))))
    raise ModelError("distributions.not_a_list", text=spell(expression))


def _argument(family: type[ParametricFamily], name: str, expression: Expr, scope: Scope) -> Parameter:
    if family.keywords()[name].is_list:
        return vector_of(expression, scope)
    return (as_decimal if name in family.end_arguments else evaluate)(expression, scope)


def built_from(law: Distribution, scope: Scope) -> Density | Dirichlet | Multinomial:
    family = FAMILIES[law.family]
    arguments = {name: _argument(family, name, each, scope) for name, each in law.arguments}
    built: Density | Dirichlet | Multinomial = build(law.family, arguments)
    return built


def density_of(law: Distribution | Mixture | Cases, scope: Scope) -> Density:
    """The distribution of one number that a law states, with its arguments evaluated in this scope."""
    if isinstance(law, Cases):
        law = next(part for case, part in zip(law.conditions, law.components, strict=True) if evaluate(case, scope))
    if isinstance(law, Mixture):
        kept = [(weight, part) for weight, part in zip(law.weights, law.components, strict=True) if weight]
        parts = tuple(density_of(part, scope) for _, part in kept)
        if not all(part.proper and part.discrete == parts[0].discrete for part in parts):
            raise ModelError("distributions.unlike_parts")
        return MixtureDistribution([weight for weight, _ in kept], parts, is_listed=True)
    built = built_from(law, scope)
    if not isinstance(built, Density):
        raise ModelError("distributions.gives_list", family=law.family)
    return built


def check_data(name: str, law: Distribution, known: Scope, values: Fraction | Floats) -> None:
    """Refuses data that the law cannot produce, whatever values its unknown parameters have."""
    family = FAMILIES[law.family]
    fixed = {
        parameter: _argument(family, parameter, value, known)
        for parameter, value in law.arguments
        if not family.keywords()[parameter].is_list and all(each in known for each in names_in(value))
    }
    family.check_values(name, values, fixed)
