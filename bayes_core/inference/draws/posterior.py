"""Answers every question from one set of weighted draws."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from bayes_core.distributions import FAMILIES, Density, density_of
from bayes_core.distributions.regions import region_of, shares
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import ModelError, NoAnswerError
from bayes_core.inference.collapse.reduced import is_renormalised
from bayes_core.inference.draws.checks import CheckedModel
from bayes_core.inference.draws.marginals import DrawnDensity, DrawnMasses, DrawnQuantity
from bayes_core.inference.draws.quantities import DrawnQuantities
from bayes_core.inference.draws.smoothing import joint_density
from bayes_core.inference.draws.steps import AverageWeight, DrawAverage, DrawnMarginal, SampledKernel
from bayes_core.inference.draws.weights import HIGHEST_PARETO_K, WeightedDraws, pareto_k
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.ranges import may_have_masses
from bayes_core.inference.posterior import Derivation, JointDensity, Outcome, Posterior, Steps
from bayes_core.messages import Message
from bayes_core.model.affine import linear
from bayes_core.model.expressions import Compare, Expr, Is, Logic, Name, Not, names_in, number, rewrite
from bayes_core.model.laws import distributions_of, family_is
from bayes_core.model.model import Distribution, Interval, Kernel, Mixture
from bayes_core.model.scope import owner
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, from_log

# Unless one draw has this share of a sum, no few draws decide it, whatever shape their tail seems to have.
_NOTABLE_SHARE = 0.005
_HEAVY_K = 0.3


def _without_condition(node: Expr) -> Expr:
    """A condition has two values, whatever it is about."""
    return number(0) if isinstance(node, Compare | Is | Logic | Not) else node


class DrawsPosterior(Posterior):
    """`total` is the integral of prior × likelihood, if the method gives it. `method_steps` say how it drew."""

    def __init__(
        self,
        checked: CheckedModel,
        draws: WeightedDraws,
        method_steps: Steps,
        *,
        is_centred: bool,
        total: Real | None = None,
    ) -> None:
        self._checked, self._draws, self._method_steps, self._total = checked, draws, method_steps, total
        self._non_centred = {} if is_centred else checked.model.groups
        self._is_weighted = bool(np.ptp(draws.weights))
        self._quantities = DrawnQuantities(checked.model, draws.values, self._levels)
        self._far = DrawnQuantities(
            checked.model, checked.tails.values, lambda _: np.full(len(checked.tails.values), 0.9)
        )
        self._marginals: dict[Expr, Derivation[Univariate]] = {}

    def _levels(self, name: str) -> Floats:
        """Seeded by the name, so that an answer does not depend on what was asked before it."""
        return np.random.default_rng(zlib.crc32(name.encode())).random(len(self._draws.weights))

    @property
    def steps(self) -> Steps:
        conditioned = self._checked.model.conditioned
        typed = conditioned.model.variables
        groups = dict.fromkeys(owner(conditioned.model, name) or name for name in self._non_centred)
        unknowns, observed, non_centred = (
            tuple(typed[name] for name in names) for names in (conditioned.unknowns, conditioned.observed, groups)
        )
        return SampledKernel(unknowns, observed, len(self._checked.model.names), non_centred), *self._method_steps

    def evidence(self) -> Derivation[Outcome]:
        if self._total is None:
            raise NoAnswerError("draws.no_evidence")
        log_prior = self._log_prior_total()
        value = reals.ratio(self._total, from_log(log_prior))
        observed = self._checked.model.conditioned.observed
        return Derivation(value, (AverageWeight(observed, value, from_log(log_prior) if log_prior else None),))

    def _log_prior_total(self) -> float:
        """A flat prior on a range, and a law that is cut to one, are left unnormalised in the density."""
        reduced, total = self._checked.model.reduced, 0.0
        for variable in map(reduced.model.variables.__getitem__, reduced.unknowns):
            law, domain = variable.law, variable.domain
            if isinstance(law, Kernel):
                raise NoAnswerError("draws.kernel_evidence", name=variable.name)
            if (
                isinstance(domain, Interval)
                and isinstance(law, Distribution | Mixture)
                and not is_renormalised(variable)
            ):
                low, high, prior = float(domain.low), float(domain.high), density_of(law, reduced.scope)
                total += math.log(high - low) if family_is(variable, "Flat") else prior.log_mass_between(low, high)
        return float(total)

    def _future(self, quantity: Expr) -> tuple[str, ...]:
        return tuple(name for name in names_in(quantity) if self._quantities.future(name))

    def _law(self, quantity: Expr) -> Density | None:
        return self._quantities.law(quantity.name) if isinstance(quantity, Name) else None

    def _points(self, quantity: Expr) -> Floats:
        """The quantity at each draw. One without weight may have overflowed, and takes the heaviest draw's value."""
        points, weights = self._quantities.of(quantity), self._draws.weights
        for side in (quantity, *algebra.kinks(quantity)):
            if (wrong := np.isnan(self._quantities.of(side)) & (weights > 0)).any():
                draw, names = int((weights * wrong).argmax()), self._quantities.random_names(side)
                example = [f"{name} = {self._quantities.of(Name(name))[draw]:.3g}" for name in names]
                raise ModelError("quadrature.undefined", what=spell(quantity), example=example)
        return np.where(weights > 0, points, points[weights.argmax()])

    def expectation(self, quantity: Expr) -> Derivation[Outcome]:
        value, is_conditional = self._moment(quantity, 1), self._conditional_means(quantity) is not None
        step = DrawAverage("E", quantity, value, self._is_weighted, self._future(quantity), is_conditional)
        return Derivation(value, (step,))

    def _conditional_means(self, quantity: Expr) -> Floats | None:
        """A future variable's mean at each draw varies less than the variable does."""
        law = self._law(quantity)
        if law is None or law.formulas.mean is None or law.tail_argument:
            return None
        arguments = (law.keywords()[name].convert(np.asarray(each, np.float64)) for name, each in law.parameters)
        means = law.formulas.mean(*arguments)
        return np.broadcast_to(means, self._draws.weights.shape) if np.isfinite(means).all() else None

    @np.errstate(all="ignore")
    def _moment(self, quantity: Expr, order: int) -> Real:
        what = Message("quadrature.mean_of" if order == 1 else "quadrature.variance_of", quantity=spell(quantity))
        weights, terms = self._draws.weights, self._conditional_means(quantity) if order == 1 else None
        terms = self._points(quantity) if terms is None else terms
        if order == 2:
            terms = (terms - weights @ terms) ** 2
        if not all(map(math.isfinite, self._quantities.range_of(quantity))):
            self._require_moment(self._quantities.plain(quantity), order, what)
            sizes = weights * np.abs(terms - np.median(terms))
            k = pareto_k(sizes) if np.isfinite(sizes).all() else math.inf
            if not k <= HIGHEST_PARETO_K and not sizes.max() < _NOTABLE_SHARE * sizes.sum():
                raise NoAnswerError("draws.heavy_tail", what=what, k=f"{k:.2f}".replace("inf", "∞").replace("nan", "∞"))
            if k > _HEAVY_K:
                # A Pareto tail holds this much beyond its largest draw, and no batch shows it.
                bounded_k = min(k, HIGHEST_PARETO_K)
                return self._draws.average(terms, sizes.max() * bounded_k / (1 - bounded_k))
        return self._draws.average(terms)

    def _require_moment(self, plain: Expr, order: int, what: Message) -> None:
        for name in self._future(plain):
            variable = self._quantities.future(name)
            for law in distributions_of(variable.law if variable else None):
                shape = law.get(FAMILIES[law.family].tail_argument or "")
                is_heavy = "Cauchy" in law.family or (shape and self._quantities.range_of(shape)[0] <= order)
                if is_heavy and Name(name) in dict(linear(plain, names_in(plain), {}).terms):
                    raise NoAnswerError("draws.heavy_law", what=what, name=name, family=law.family)
        for divisor in algebra.divisors(plain):
            low, high = self._quantities.range_of(divisor)
            signs = np.append(self._far.of(divisor), self._quantities.of(divisor)) if low < 0 < high else np.zeros(1)
            if (signs < 0).any() and (signs > 0).any():
                raise NoAnswerError("quadrature.possible_pole", what=what, divisor=spell(divisor))
        log_terms = order * algebra.log_size(plain, self._far.scope_for(plain))
        if limit := self._checked.tails.divergence(log_terms):
            raise NoAnswerError("quadrature.infinite_mean", what=what, limit=limit)
        # An average of terms without a variance falls short by many times the error that its batches show.
        if limit := self._checked.tails.divergence(2 * log_terms):
            raise NoAnswerError("draws.no_standard_error", what=what, limit=limit)

    def probability(self, event: Expr) -> Derivation[Outcome]:
        plain, future = self._quantities.plain(event), self._future(event)
        region = region_of(plain, self._quantities.random_names(plain), self._checked.model.reduced.scope)
        is_conditional = bool(region and self._law(region.quantity))
        if region and (is_conditional or not (future or may_have_masses(region.quantity))):
            parts = shares(self.marginal(region.quantity).value, region.stretches)
            value = reals.total(each.value for each in parts)
        else:
            value = self._draws.probability(self._points(event))
        return Derivation(value, (DrawAverage("P", event, value, self._is_weighted, future, is_conditional),))

    def marginal(self, quantity: Expr) -> Derivation[Univariate]:
        if quantity not in self._marginals:
            points = self._points(quantity)
            names = self._quantities.random_names(rewrite(self._quantities.plain(quantity), _without_condition))
            drawn = DrawnQuantity(
                spell(quantity), self._draws, points, partial(self._moment, quantity), self._law(quantity)
            )
            support = self._quantities.range_of(quantity)
            found: Univariate
            if all(map(self._quantities.is_discrete, names)):
                found = DrawnMasses.of(drawn, endless=points.min() > support[0] or points.max() < support[1])
            elif np.ptp(drawn.quantiles(np.array([0.16, 0.84]))) > 0:
                found = DrawnDensity(drawn, support)
            else:
                raise NoAnswerError("inference.no_density", quantity=spell(quantity))
            is_conditional = isinstance(found, DrawnMasses) and found.quantity.law is not None
            step = DrawnMarginal(quantity, self._is_weighted, self._future(quantity), found.discrete, is_conditional)
            self._marginals[quantity] = Derivation(found, (step,))
        return self._marginals[quantity]

    def spread(self, names: Sequence[str], level: Fraction) -> list[tuple[float, ...]]:
        levels = np.array([float(1 - level) / 2, 0.5, float(1 + level) / 2])
        return [tuple(self.marginal(Name(name)).value.quantiles(levels).tolist()) for name in names]

    def draws(self, count: int, generator: np.random.Generator) -> dict[str, Floats]:
        chosen = generator.choice(len(self._draws.weights), count, p=self._draws.weights)
        return dict(zip(self._checked.model.names, self._draws.values[chosen].T, strict=True))

    def joint(self, first: str, second: str) -> JointDensity:
        points = self._points(Name(first)), self._points(Name(second))
        return JointDensity(*joint_density(*points, self._draws.weights, self._draws.effective))
