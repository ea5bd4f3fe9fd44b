"""The factors of a joint density, as functions of expressions, so that like factors can be computed together."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Protocol

import numpy as np
from msgspec import Struct, field

from bayes_core.distributions import Density, density_of
from bayes_core.inference.collapse.symbolic import literal
from bayes_core.inference.log_density import log_density
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Expr, Name, Vector, substitute
from bayes_core.model.log_evaluation import log_of
from bayes_core.model.model import Distribution, Domain, Mixture
from bayes_core.model.unroll import map_law


class FactorForm(Protocol):
    """The log of a factor, as a function of its arguments. Factors with equal forms can be computed together."""

    def log(self, arguments: Sequence[Expr], scope: Scope) -> Any: ...


class DensityFactor(Struct, frozen=True, eq=False):
    """The product of the factor ^ `power` over the rows that `scope` has, each array being a column."""

    form: FactorForm
    arguments: tuple[Expr, ...]
    scope: Scope = field(default_factory=dict)
    power: float = 1
    rows: int = 1


class FunctionForm(Struct, frozen=True):
    """`function` gives the log from the arguments as floats or arrays."""

    function: Callable[..., Any]

    def log(self, arguments: Sequence[Expr], scope: Scope) -> Any:
        return self.function(*(np.asarray(evaluate(each, scope), dtype=np.float64)[()] for each in arguments))


class KernelForm(Struct, frozen=True):
    """The factor is its one argument."""

    def log(self, arguments: Sequence[Expr], scope: Scope) -> Any:
        return log_of(arguments[0], scope)


class LawForm(Struct, frozen=True):
    """Takes a value and then the law's arguments, which the law calls "0", "1", … With `domain`, it is truncated."""

    law: Distribution | Mixture
    domain: Domain | None = None

    def density(self, *arguments: Any) -> Density:
        return density_of(self.law, {str(place): each for place, each in enumerate(arguments)})

    def filled(self, arguments: Sequence[Expr]) -> Distribution | Mixture:
        return _filled(self.law, tuple(arguments[1:]))

    def log(self, arguments: Sequence[Expr], scope: Scope) -> Any:
        return log_density(self.filled(arguments), evaluate(arguments[0], scope), scope, self.domain)


@lru_cache(maxsize=256)
def _filled(template: Distribution | Mixture, arguments: tuple[Expr, ...]) -> Distribution | Mixture:
    law = map_law(template, partial(substitute, values={str(place): each for place, each in enumerate(arguments)}))
    assert isinstance(law, Distribution | Mixture)
    return law


def law_form(law: Distribution | Mixture, domain: Domain | None = None) -> tuple[LawForm, tuple[Expr, ...]]:
    arguments: list[Expr] = []

    def numbered(argument: Expr) -> Expr:
        if isinstance(argument, Vector):
            return Vector(tuple(map(numbered, argument.items)))
        arguments.append(argument)
        return Name(str(len(arguments) - 1))

    template = map_law(law, numbered)
    assert isinstance(template, Distribution | Mixture)
    return LawForm(template, domain), tuple(arguments)


def law_factor(
    value: Expr, law: Distribution | Mixture, scope: Mapping[str, Any], domain: Domain | None = None, rows: int = 1
) -> DensityFactor:
    form, own = law_form(law, domain)
    return DensityFactor(form, (value, *own), scope, rows=rows)


def constant_factor(logarithm: float) -> DensityFactor:
    return DensityFactor(FunctionForm(np.positive), (literal(logarithm),))
