"""One group's parameter, integrated out against its own data: Normal–Normal, Beta–binomial or Gamma–Poisson."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from bayes_core.distributions import density_of
from bayes_core.distributions.special import LOG_2PI, log_rising
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.collapse.factors import (
    DensityFactor,
    FunctionForm,
    KernelForm,
    constant_factor,
    law_factor,
)
from bayes_core.inference.collapse.symbolic import literal, normal, normal_variance, shape_and_rate
from bayes_core.model.affine import straight
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Call, Expr, Name, Number, names_in, number, substitute
from bayes_core.model.model import Distribution
from bayes_core.model.symbolic import ONE, ZERO, minus, over, plus, squared, times

HALF = Number(Fraction(1, 2))
Pair = Literal["normal", "beta", "gamma"]
PAIRS: Mapping[str, Pair] = {"Normal": "normal", "Beta": "beta", "Gamma": "gamma", "Exponential": "gamma"}


class GroupObservation(NamedTuple):
    """A variable with data. Arrays in `scope` are columns with so many rows."""

    name: str
    value: Expr
    law: Distribution
    scope: Mapping[str, Any]
    rows: int

    def column(self, expression: Expr) -> Floats:
        return np.broadcast_to(np.asarray(evaluate(expression, self.scope), dtype=np.float64), (self.rows, 1))


class CollapsedGroup(Struct, frozen=True):
    """`factors` replace the parameter's prior and its data's likelihood. For `statistics`, see `statistics_of`."""

    name: str
    pair: Pair
    prior: Distribution
    statistics: tuple[Expr, ...]
    observed: tuple[str, ...]
    size: int
    factors: tuple[DensityFactor, ...]

    @property
    def conditional(self) -> Distribution:
        return conditional_law(self.prior, self.statistics)


def statistics_of(name: str, pair: Pair, value: Expr, law: Distribution) -> tuple[Expr, ...] | None:
    """What one observation tells of the parameter, if its law is conjugate to it.

    Beta: successes and failures. Gamma: a count, which is 1/2 for a precision, and an exposure.
    Normal: y, a, b and v, where y ~ N(a + b · name, v).
    """
    own, arguments = Name(name), [each for _, each in law.arguments]
    found: tuple[Expr, ...] | None = None
    match pair, law.family:
        case "beta", "Bernoulli" | "Binomial" if arguments[-1] == own:
            found = value, minus(law.get("n") or ONE, value)
        case "beta", "Geometric" if arguments[-1] == own:
            found = ONE, minus(value, ONE)
        case "beta", "NegativeBinomial" if arguments[-1] == own:
            found = arguments[0], value
        case "gamma", "Poisson" | "Exponential" if (rate := law.get("rate")) and (line := straight(rate, name)):
            if line[0] == ZERO:
                found = (value, line[1]) if law.family == "Poisson" else (ONE, times(line[1], value))
        case "gamma", "Normal" if (precision := law.get("precision")) and (line := straight(precision, name)):
            if line[0] == ZERO and not names_in(line[1]):
                found = HALF, over(times(line[1], squared(minus(value, arguments[0]))), number(2))
        case "normal", "Normal" if line := straight(arguments[0], name):
            found = value, *line, normal_variance(law)
    return found if found and name not in names_in(*found) else None


def conditional_law(prior: Distribution, statistics: Sequence[Expr]) -> Distribution:
    """The parameter's posterior, given the unknowns above it."""
    first, second = prior.arguments[0][1], prior.arguments[-1][1]
    if prior.family == "Beta":
        return Distribution("Beta", (("alpha", plus(first, statistics[0])), ("beta", plus(second, statistics[1]))))
    if prior.family != "Normal":
        shape, rate = shape_and_rate(prior)
        return Distribution("Gamma", (("shape", plus(shape, statistics[0])), ("rate", plus(rate, statistics[1]))))
    (value, offset, derivative, noise), spread = statistics, normal_variance(prior)
    total = normal_variance(marginal_normal(prior, statistics))
    weighted = plus(times(noise, first), times(times(derivative, spread), minus(value, offset)))
    return normal(over(weighted, total), over(times(noise, spread), total))


def marginal_normal(prior: Distribution, statistics: Sequence[Expr]) -> Distribution:
    _, offset, derivative, noise = statistics
    mean = plus(offset, times(derivative, prior.arguments[0][1]))
    return normal(mean, plus(noise, times(squared(derivative), normal_variance(prior))))


def collapsed(
    name: str,
    prior: Distribution,
    observations: Sequence[GroupObservation],
    unknowns: Collection[str],
    scope: Mapping[str, Any],
) -> CollapsedGroup | None:
    """None unless the prior is conjugate to every observation."""
    if (pair := PAIRS.get(prior.family)) is None:
        return None
    found = [statistics_of(name, pair, each.value, each.law) for each in observations]
    told = [each for each in found if each is not None]
    if not told or len(told) < len(found):
        return None
    if pair == "normal":
        return _normal_group(name, prior, observations, told, unknowns, scope)
    if any(each in unknowns for statistics in told for each in names_in(*statistics)):
        is_single = pair == "gamma" and len(observations) == 1 and observations[0].rows == 1
        return _single_gamma_group(name, prior, observations[0], scope) if is_single else None
    first, second = (sum(float(o.column(s[k]).sum()) for o, s in zip(observations, told, strict=True)) for k in (0, 1))
    statistics = literal(first), literal(second)
    # What does not involve the parameter is the likelihood at any one value, less the part that does.
    at, kernel = (0.5, -(first + second) * math.log(2)) if pair == "beta" else (1.0, -second)
    likelihoods = (density_of(o.law, {**o.scope, name: at}).log_density(o.column(o.value)) for o in observations)
    log_likelihood = sum(float(each.sum()) for each in likelihoods)
    if log_likelihood == -math.inf:
        raise ImpossibleEvidenceError("quadrature.impossible_group", name=name)
    factors = [constant_factor(log_likelihood - kernel)]
    if pair == "beta":
        a, b = (each for _, each in prior.arguments)
        terms = ((a, statistics[0], 1), (b, statistics[1], 1), (plus(a, b), plus(*statistics), -1))
        factors += [
            DensityFactor(FunctionForm(log_rising), (start, length), scope, power) for start, length, power in terms
        ]
    else:
        factors.append(DensityFactor(FunctionForm(_gamma_marginal), (*shape_and_rate(prior), *statistics), scope))
    return CollapsedGroup(
        name,
        pair,
        prior,
        statistics,
        tuple(o.name for o in observations),
        sum(o.rows for o in observations),
        tuple(factors),
    )


def _single_gamma_group(
    name: str, prior: Distribution, observation: GroupObservation, scope: Mapping[str, Any]
) -> CollapsedGroup | None:
    """One observation whose law has other unknowns too. A precision of its own makes it Student t."""
    law, number_seen = observation.law, float(observation.column(observation.value)[0, 0])
    value, (shape, rate) = literal(number_seen), shape_and_rate(prior)
    statistics = statistics_of(name, "gamma", value, law)
    multiple = substitute(law.arguments[-1][1], {name: ONE})
    if statistics is None or (law.family != "Normal" and number_seen < 0) or len(observation.scope) > len(scope) + 1:
        return None
    if law.family == "Normal":
        scale = Call("sqrt", over(rate, times(shape, multiple)))
        student = Distribution(
            "StudentT", (("df", times(number(2), shape)), ("loc", law.arguments[0][1]), ("scale", scale))
        )
        factors = [law_factor(value, student, scope)]
    else:
        count = number_seen if law.family == "Poisson" else 1
        factors = [DensityFactor(FunctionForm(_gamma_marginal), (shape, rate, *statistics), scope)]
        factors += [DensityFactor(KernelForm(), (multiple,), scope, count)] * bool(count)
        factors.append(constant_factor(-math.lgamma(count + 1)))
    return CollapsedGroup(name, "gamma", prior, statistics, (observation.name,), 1, tuple(factors))


def _gamma_marginal(shape: Any, rate: Any, count: Any, exposure: Any) -> Any:
    return log_rising(shape, count) - count * np.log(rate + exposure) - shape * np.log1p(exposure / rate)


def scatter(variance: Any, count: Any, squares: Any) -> Any:
    """So many normal densities with one variance, given the sum of their squared deviations."""
    return -(count * (LOG_2PI + np.log(variance)) + squares / variance) / 2


def _normal_group(
    name: str,
    prior: Distribution,
    observations: Sequence[GroupObservation],
    told: Sequence[tuple[Expr, ...]],
    unknowns: Collection[str],
    scope: Mapping[str, Any],
) -> CollapsedGroup | None:
    """The data come down to their weighted mean, if they share a line, and a variance up to known multiples."""
    _, offset, derivative, noise = told[0]
    is_known = not any(each in unknowns for statistics in told for each in names_in(statistics[3]))
    shared = slice(1, 3 if is_known else 4)
    varies = any(each not in scope and each not in unknowns for each in names_in(*told[0][shared]))
    if varies or any(statistics[shared] != told[0][shared] for statistics in told):
        return None
    values = np.concatenate([each.column(each.value) for each in observations])
    multiples = np.concatenate([o.column(s[3] if is_known else ONE) for o, s in zip(observations, told, strict=True)])
    if not (multiples > 0).all():
        return None
    weight = float((1 / multiples).sum())
    mean = float((values / multiples).sum() / weight)
    unit = ONE if is_known else noise
    statistics = literal(mean), offset, derivative, literal(1 / weight) if is_known else over(noise, literal(weight))
    factors = [law_factor(statistics[0], marginal_normal(prior, statistics), scope)]
    if len(values) > 1:
        squares = literal(((values - mean) ** 2 / multiples).sum())
        factors.append(DensityFactor(FunctionForm(scatter), (unit, literal(len(values) - 1), squares), scope))
        factors.append(constant_factor(-(np.log(multiples).sum() + math.log(weight)) / 2))
    return CollapsedGroup(
        name, "normal", prior, statistics, tuple(o.name for o in observations), len(values), tuple(factors)
    )
