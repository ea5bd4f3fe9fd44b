"""A multivariate Normal in place of the posterior."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, reduce
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from bayes_core.answers.answer import Step
from bayes_core.distributions import Normal
from bayes_core.distributions.regions import region_of
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import BayesError, LimitError, NoAnswerError
from bayes_core.inference.conditioning import conditioned_on
from bayes_core.inference.contours import elliptical
from bayes_core.inference.engine import Engine
from bayes_core.inference.factorized import FactorizedPosterior
from bayes_core.inference.laplace.steps import LaplaceEvidence, NormalFitted, ReadFromNormal
from bayes_core.inference.optimum import ConfirmedMaximum
from bayes_core.inference.posterior import Derivation, JointDensity, Outcome, Posterior
from bayes_core.inference.summaries import if_any
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.model.affine import Affine, linear
from bayes_core.model.expressions import Binary, Expr, Name, Number, names_in
from bayes_core.model.graph import Graph
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution, Kernel, Variable
from bayes_core.model.scope import random_names, variables_in
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import plus, times
from bayes_core.numerics.rounding import from_log
from bayes_core.options import Options
from bayes_core.structs import replace

if TYPE_CHECKING:
    from numpy.random import Generator

_T = TypeVar("_T")


class LaplacePosterior(Posterior):
    def __init__(self, model: UnconstrainedModel, top: ConfirmedMaximum, options: Options) -> None:
        self._conditioned, self._places, self._top = model.conditioned, model.places, top
        self._model, self._options = model.conditioned.model, replace(options, method=None)
        self._fitted = NormalFitted(model.conditioned, model.names, top.values, top.covariance)

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self._fitted,)

    def evidence(self) -> Derivation[Outcome]:
        for name in self._conditioned.unknowns:
            if (variable := self._model.variables[name]).domain or isinstance(variable.law, Kernel):
                raise NoAnswerError("estimation.laplace_evidence", name=name)
        count, log_determinant = len(self._places), float(np.linalg.slogdet(self._top.covariance)[1])
        logarithm = self._top.log_density + (count * math.log(2 * math.pi) + log_determinant) / 2
        step = LaplaceEvidence(count, self._top.log_density, log_determinant, logarithm)
        return Derivation(from_log(logarithm), (step,))

    def _line(self, quantity: Expr) -> tuple[float, Floats] | None:
        """The mean and the multiple of each unknown, if the quantity is linear in them."""
        form: Affine = linear(quantity, random_names(self._model, quantity), self._model.constants)
        multiples = np.zeros(len(self._places))
        for part, multiple in form.terms:
            if not (isinstance(part, Name) and part.name in self._places):
                return None
            multiples[self._places[part.name]] = multiple
        return float(form.offset) + float(multiples @ self._top.values), multiples

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if (line := self._line(quantity)) is None:
            return self._under_normal(quantity, lambda posterior: posterior.marginal(quantity))
        normal = Normal(line[0], math.sqrt(line[1] @ self._top.covariance @ line[1]))
        return Derivation(normal, (ReadFromNormal(quantity, normal.named),))

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        if self._line(quantity):
            return None
        if isinstance(quantity, Binary) and quantity.operator == "*":
            left, right = map(self._line, quantity.children())
            if left and right:
                mean = left[0] * right[0] + float(left[1] @ self._top.covariance @ right[1])
                return Derivation(mean, (ReadFromNormal(quantity),))
        return self._under_normal(quantity, lambda posterior: posterior.expectation(quantity))

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        region = region_of(event, random_names(self._model, event), self._model.constants)
        if region and self._line(region.quantity):
            return None
        return self._under_normal(event, lambda posterior: posterior.probability(event))

    def joint(self, first: str, second: str) -> JointDensity | None:
        if not {first, second} <= self._places.keys():
            return None
        a, b, values, covariance = self._places[first], self._places[second], self._top.values, self._top.covariance
        return elliptical((values[a], values[b]), (covariance[a, a], covariance[b, b]), covariance[a, b])

    def draws(self, count: int, generator: Generator) -> dict[str, Floats] | None:
        drawn = generator.multivariate_normal(self._top.values, self._top.covariance, count)
        return dict(zip(self._places, drawn.T, strict=True))

    @cached_property
    def _without_approximation(self) -> FactorizedPosterior | None:
        return if_any(lambda: FactorizedPosterior(self._conditioned, Engine(self._model, self._options).methods))

    def true_marginal(self, quantity: Expr) -> Univariate | None:
        posterior = self._without_approximation
        return if_any(lambda: posterior.marginal(quantity).value) if posterior else None

    def _under_normal(self, asked: Expr, ask: Callable[[FactorizedPosterior], Derivation[_T]]) -> Derivation[_T]:
        """By the other methods, on a model whose unknowns have this Normal for their prior and no data."""
        model = self._model
        future = [
            name for name in self._conditioned.future if name in Graph.of(model).ancestors(variables_in(model, asked))
        ]
        laws = (each for name in future for each in expressions_of(model.variables[name].law))
        names = [name for name in random_names(model, asked, *laws) if name in self._places]
        places = [self._places[name] for name in names]
        means, covariance = self._top.values[places], self._top.covariance[np.ix_(places, places)]
        variables = {}
        for at, name in enumerate(names):
            slopes = np.linalg.solve(covariance[:at, :at], covariance[:at, at])
            terms = (times(_number(slope), Name(other)) for slope, other in zip(slopes, names, strict=False))
            mean = reduce(plus, terms, _number(means[at] - slopes @ means[:at]))
            spread = _number(math.sqrt(covariance[at, at] - slopes @ covariance[:at, at]))
            law, place = (
                Distribution("Normal", (("mean", mean), ("sd", spread))),
                model.variables[variables_in(model, Name(name))[0]].place,
            )
            variables[name] = Variable(name, place, names_in(mean), None, law)
        variables |= {name: model.variables[name] for name in future}
        try:
            if not all(parent in variables for each in variables.values() for parent in each.parents):
                raise NoAnswerError("inference.no_method", quantity=spell(asked))
            normal = replace(model, variables=variables, data={})
            conditioned = conditioned_on(normal, {}, (), names)
            found = ask(FactorizedPosterior(conditioned, Engine(normal, self._options).methods))
        except LimitError:
            raise
        except BayesError:
            raise NoAnswerError("estimation.laplace_range", quantity=spell(asked)) from None
        return Derivation(found.value, (ReadFromNormal(asked),))


def _number(value: float) -> Expr:
    return Number(Fraction(f"{value:.12g}"))
