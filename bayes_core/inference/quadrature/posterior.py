"""The posterior on a grid, and the answer to each kind of question about it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial, reduce

import numpy as np

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.distributions import density_of
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.regions import Segment, region_of, shares
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.collapse.reduced import ReducedModel, is_untruncated
from bayes_core.inference.collapse.symbolic import literal, name_for
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.building import transform_of
from bayes_core.inference.joint_density.density import Values
from bayes_core.inference.joint_density.ranges import settled_by_range, settled_in_each_case
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.posterior import ConditionedModel, Derivation, JointDensity, Outcome, Posterior
from bayes_core.inference.quadrature import derivation, plotting
from bayes_core.inference.quadrature.conditionals import Conditionals
from bayes_core.inference.quadrature.derived import along, narrowed, support_of
from bayes_core.inference.quadrature.existence import is_identity, prior_log_total, require_defined, require_mean
from bayes_core.inference.quadrature.grid import Weights, WorkLimit
from bayes_core.inference.quadrature.integrator import Integral, Integrator, average, imprecise
from bayes_core.inference.quadrature.interpolant import MarginalInterpolant
from bayes_core.inference.quadrature.marginalization import (
    marginal_of_mixture,
    marginal_of_quantity,
    marginal_of_unknown,
)
from bayes_core.inference.quadrature.marginals import ContinuousMarginal, CountMarginal, quietly
from bayes_core.inference.quadrature.mixture import AveragedMarginal, has_mass_beyond_floats
from bayes_core.inference.quadrature.steps import Integrated, Marginalised, NumericalEvidence
from bayes_core.messages import Message
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Expr,
    Logic,
    Name,
    Not,
    names_in,
    replaced,
    rewrite,
    walk,
)
from bayes_core.model.laws import expressions_of, family_is, is_discrete
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE, minus, plus, squared
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, from_log
from bayes_core.structs import replace


class QuadraturePosterior(Posterior):
    def __init__(self, conditioned: ConditionedModel, reduced: ReducedModel, integrator: Integrator) -> None:
        self._conditioned, self._reduced, self._integrator = conditioned, reduced, integrator
        self._conditionals = Conditionals(self._reduced, self._integrator)
        self._marginals: dict[Expr, Derivation[Univariate]] = {}
        self._means: dict[Expr, Real] = {}

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return derivation.steps_of(self._conditioned, self._reduced, self._integrator)

    @property
    def grids(self) -> int:
        return 1 << 2 * (min(len(self._conditioned.unknowns), limits.CONTINUOUS_UNKNOWNS) - 1)

    @quietly
    def evidence(self) -> Derivation[Outcome]:
        total = float(self._integrator.whole.logs[0])
        prior = prior_log_total(self._reduced, self._integrator.digits)
        value = from_log(total - (prior or 0))
        prior_total = None if prior is None else from_log(prior)
        return Derivation(
            value,
            (
                NumericalEvidence(
                    self._reduced.unknowns, self._conditioned.observed, from_log(total), prior_total, value
                ),
            ),
        )

    @quietly
    def expectation(self, quantity: Expr) -> Derivation[Outcome]:
        plain = self._conditionals.plain(quantity)
        value = self._mean(plain, Message("quadrature.mean_of", quantity=spell(quantity)))
        inner = self._conditionals.averaged(plain)
        unknowns = (*self._reduced.unknowns, *(each.name for each in self._conditionals.needed(inner)))
        if inner == plain:
            return Derivation(value, (Integrated("mean", quantity, None, self._as_typed(unknowns), value),))
        return Derivation(value, (Integrated("mean", quantity, inner, unknowns, value),))

    def _as_typed(self, unknowns: Sequence[str]) -> tuple[str, ...]:
        """An integral over a Dirichlet's sticks is the same integral over its members."""
        return tuple(self._reduced.sticks.get(name, name) for name in unknowns)

    def _mean(self, quantity: Expr, what: Message) -> Real:
        group = self._reduced.groups.get(quantity.name) if isinstance(quantity, Name) else None
        is_share = group is not None and group.pair == "beta"
        # A group that is measured directly, with a known error, has no more variance than that error.
        is_measured = group is not None and group.statistics[2:3] == (ONE,) and not names_in(group.statistics[3])
        if (law := self._conditionals.as_normal(quantity)) and not is_measured:
            # Noise that is centred on 0 still has no mean if its standard deviation has none.
            require_mean(Call("sqrt", law.arguments[1][1]), self._integrator, what)
        quantity = self._conditionals.averaged(quantity)
        if not names_in(quantity):
            return float(algebra.floats(quantity, {}))
        if quantity not in self._means:
            integrator, quantity_there = self._holding(quantity)
            require_defined(quantity_there, integrator, what)
            if not is_share:
                require_mean(quantity_there, integrator, what)
            sign, size = average(integrator, quantity_there, self._integration(quantity_there, integrator), what)
            self._means[quantity] = reals.product(sign * 1.0, from_log(size))
        return self._means[quantity]

    def _integration(self, quantity: Expr, integrator: Integrator) -> Callable[[Weights, float], Integral]:
        """A function of one unknown can use the inner integrals that its marginal has already done."""
        name, *others = names_in(quantity)
        kinks = tuple(algebra.kinks(quantity))

        def integrate(parts: Weights, fineness: float) -> Integral:
            is_alone = integrator is self._integrator and not others and not kinks and fineness == 1
            # In three unknowns a marginal costs several times as much as a mean.
            if is_alone and (len(integrator.density.transforms) < 3 or self._is_interpolated(name)):
                marginal = self.marginal(Name(name)).value
                assert isinstance(marginal, ContinuousMarginal)
                return marginal.interpolant.weighted(parts)
            return integrator.integral(parts, kinks, fineness)

        return integrate

    def _is_interpolated(self, name: str) -> bool:
        found = self._marginals.get(Name(name))
        return found is not None and isinstance(found.value, ContinuousMarginal) and found.value.is_interpolated

    def _holding(self, expression: Expr) -> tuple[Integrator, Expr]:
        """An integrator over every variable that the expression needs, and the expression in those variables."""
        conditionals = self._conditionals
        if len(conditionals.needed(expression)) > 1:
            for node in walk(expression):
                rest = replaced(expression, {node: Name(name_for(node))})
                if not conditionals.named_in(rest) and (law := conditionals.as_normal(node)):
                    return conditionals.with_variables(conditionals.summed(node, law)), rest
        return conditionals.with_variables(conditionals.needed(expression)), expression

    @quietly
    def _moment(self, quantity: Expr, what: str, order: int) -> Real:
        moment = Message("quadrature.mean_of" if order == 1 else "quadrature.variance_of", quantity=what)
        mean = self._mean(quantity, moment)
        if order == 1:
            return mean
        centre, conditionals = literal(float(mean)), self._conditionals
        squares = squared(minus(quantity, centre))
        if law := conditionals.as_normal(quantity):
            squares = plus(law.arguments[1][1], squared(minus(law.arguments[0][1], centre)))
        elif (
            isinstance(quantity, Name)
            and conditionals.named_in(quantity)
            and (moments := conditionals.moments(quantity.name))
        ):
            squares = plus(moments[1], squared(minus(moments[0], centre)))
        return self._mean(squares, moment)

    @quietly
    def probability(self, event: Expr) -> Derivation[Outcome]:
        plain = rewrite(self._conditionals.plain(event), _by_arguments)
        what = Message("quadrature.probability_of", event=spell(event))
        region = region_of(plain, names_in(plain), {})
        unknowns = self._as_typed(self._reduced.unknowns)
        if region and (law := self._conditionals.as_normal(region.quantity)):
            value = self._normal_probability(law, region.stretches, what)
            return Derivation(value, (Integrated("probability", event, None, unknowns, value, region.quantity),))
        if region and isinstance(region.quantity, Name):
            marginal = self.marginal(region.quantity)
            value = reals.total(each.value for each in shares(marginal.value, region.stretches))
            return Derivation(
                value, (*marginal.steps, Integrated("probability", event, None, (region.quantity.name,), value))
            )
        if len(names := names_in(plain)) == 1 and self._conditionals.states_of(names[0]):
            return self._by_states(event, names[0])
        unknowns += tuple(each.name for each in self._conditionals.needed(plain))
        integrator, there = self._holding(rewrite(plain, _as_gaps) if self._conditionals.named_in(plain) else plain)
        require_defined(there, integrator, spell(event))
        value = self._probability(there, integrator, what)
        return Derivation(value, (Integrated("probability", event, None, unknowns, value),))

    def _by_states(self, event: Expr, name: str) -> Derivation[Outcome]:
        marginal, scope = self.marginal(Name(name)), self._reduced.model.constants
        finite = Finite.tabulated(marginal.value, 0)
        holds = (at for at, state in enumerate(finite.states) if evaluate_scalar(event, {**scope, name: state}))
        value = reals.total(map(finite.mass_at, holds))
        return Derivation(value, (*marginal.steps, Integrated("probability", event, None, (name,), value)))

    def _normal_probability(self, law: Distribution, intervals: Sequence[Segment], what: Message) -> Real:
        """Given the grid the quantity is normal, so its probability there is known and needs no axis."""
        integrator = self._integrator

        def logs(values: Values) -> Floats:
            normal, size = density_of(law, values), len(next(iter(values.values())))
            masses = (normal.log_mass_between(float(each.low), float(each.high)) for each in intervals)
            return np.stack([np.zeros(size), reduce(np.logaddexp, masses, np.full(size, -np.inf))], axis=1)

        found = integrator.integral(Weights(2, logs, self._reduced.unknowns))
        logarithm = min(float(found.logs[1] - found.logs[0]), 0)
        integrator.require(found.error if logarithm > -math.inf else math.inf, what)
        return from_log(logarithm)

    def _probability(self, event: Expr, integrator: Integrator, what: Message) -> Real:
        if (verdict := _certainty(event, integrator)) is not None:
            return Fraction(verdict)
        found = integrator.within(event)
        if found.logs[0] == -math.inf:
            raise NoAnswerError("quadrature.event_not_found", what=what)
        integrator.require(found.error, what)
        return from_log(min(float(found.logs[0] - self._integrator.whole.logs[0]), 0))

    @quietly
    def marginal(self, quantity: Expr) -> Derivation[Univariate]:
        if quantity not in self._marginals:
            self._marginals[quantity] = self._marginal(quantity, self._conditionals.plain(quantity))
        return self._marginals[quantity]

    def _marginal(self, quantity: Expr, plain: Expr) -> Derivation[Univariate]:
        what, conditionals, base, unknowns = (
            spell(quantity),
            self._conditionals,
            self._integrator,
            self._reduced.unknowns,
        )
        moment = partial(self._moment, plain, what)
        name = plain.name if isinstance(plain, Name) else None
        if name is not None and conditionals.named_in(plain):
            variable = conditionals.variable(name)
            step = derivation.averaged_law(quantity, variable, self._reduced, conditionals)
            if (mixture := self._mixture(variable, moment)) is not None:
                return Derivation(mixture, (step,))
        integrator, there = self._holding(plain)
        if isinstance(there, Name):
            integrator = conditionals.within_resolution(integrator, conditionals.needed(there))
            transform = integrator.density.transforms[integrator.density.names.index(there.name)]
            interpolate = partial(marginal_of_unknown, integrator, transform, base.whole, what)
        else:
            require_defined(there, integrator, what)
            transform = Transform(name_for(there), *support_of(there, integrator))
            interpolate = partial(marginal_of_quantity, along(there, transform, integrator), transform, base, what)
        marginal = ContinuousMarginal(what, integrator, moment, transform, interpolate)
        if name is not None and conditionals.named_in(plain):
            return Derivation(marginal, (step,))
        if name is not None:
            others = tuple(each for each in self._as_typed(unknowns) if each != name)
            return Derivation(marginal, (Marginalised(quantity, others, "unknown"),) if others else ())
        others = (*self._as_typed(unknowns), *(each.name for each in conditionals.needed(plain)))
        return Derivation(marginal, (Marginalised(quantity, others, "derived"),))

    def _mixture(self, variable: Variable, moment: Callable[[int], Real]) -> Univariate | None:
        """Counts, and smooth laws that would be costly as an axis, are averaged over the grid at each value."""
        conditionals, name = self._conditionals, variable.name
        is_crowded = len(self._reduced.unknowns) == limits.CONTINUOUS_UNKNOWNS
        if is_crowded and (normal := conditionals.as_normal(Name(name))):
            variable = replace(variable, law=normal)
        families = ("Beta", "Gamma", *(("Normal", "StudentT", "LogNormal", "Exponential") if is_crowded else ()))
        is_smooth = family_is(variable, *families) and is_untruncated(variable)
        if not is_smooth and not is_discrete(variable):
            return None
        integrator = conditionals.with_variables(conditionals.needed(*expressions_of(variable.law)))
        conditionals.check(variable, integrator)
        if not is_smooth:
            ends = conditionals.ends(variable, integrator)
            integrator, variable = narrowed(integrator, variable)
            count, states = CountMarginal(name, integrator, moment, variable, ends), conditionals.states_of(name)
            return Finite.of_states(states, count.masses(range(1, len(states) + 1))) if states else count
        transform = transform_of(variable, {}, integrator.density.transforms)

        def interpolate() -> MarginalInterpolant:
            if not is_crowded and has_mass_beyond_floats(integrator, variable, transform):
                raise imprecise(Message("quadrature.distribution_of", quantity=name), integrator.digits)
            if is_crowded:
                return marginal_of_mixture(*narrowed(integrator, variable), transform, WorkLimit())
            # Where the groups' variance may be near 0 the law is too narrow to average, and needs its own dimension.
            with suppress(LimitError):
                return marginal_of_mixture(integrator, variable, transform, WorkLimit(limits.QUADRATURE_WORK // 30))
            return marginal_of_unknown(
                conditionals.with_variables(conditionals.needed(Name(name))), transform, self._integrator.whole, name
            )

        return AveragedMarginal(name, integrator, moment, transform, interpolate, variable)

    @quietly
    def joint(self, first: str, second: str) -> JointDensity | None:
        return plotting.joint(self._integrator, first, second)

    @quietly
    def spread(self, names: Sequence[str], level: Fraction) -> list[tuple[float, ...]] | None:
        if not all(name in self._reduced.groups for name in names):
            return super().spread(names, level)
        variables = [self._conditionals.variable(name) for name in names]
        levels = ((1 - level) / 2, Fraction(1, 2), (1 + level) / 2)
        return plotting.quantiles(self._integrator, variables, tuple(map(float, levels))) or [
            tuple(float(self.marginal(Name(name)).value.quantile(each)) for each in levels) for name in names
        ]


def _by_arguments(node: Expr) -> Expr:
    """exp(a) < exp(b) as a < b, since far out both sides round to the same float."""
    match node:
        case Compare((Call("exp" | "logistic" as function, left), Call(other, right)), signs) if function == other:
            return Compare((left, right), signs)
    return node


def _as_gaps(node: Expr) -> Expr:
    """θ1 > θ2 as θ1 - θ2 > 0, which may be about one normal variable."""
    if isinstance(node, Compare) and len(node.operands) == 2 and all(map(names_in, node.operands)):
        return Compare((Binary("-", *node.operands), literal(0)), node.operators)
    return node


def _certainty(event: Expr, integrator: Integrator) -> bool | None:
    """Whether the event holds with probability 1 or 0, where the ranges alone say so."""
    if isinstance(event, Not):
        return None if (inner := _certainty(event.operand, integrator)) is None else not inner
    verdicts: list[bool | None] = [None]
    if isinstance(event, Logic):
        verdicts = [_certainty(each, integrator) for each in event.operands]
    elif isinstance(event, Compare):
        verdicts = []
        for left, sign, right in zip(event.operands, event.operators, event.operands[1:], strict=False):
            verdict = settled_by_range(left, sign, right, integrator.density.ranges)
            if verdict is None:
                verdict = settled_in_each_case(left, sign, right, integrator.density.ranges)
            if verdict is None and sign in ("=", "!=") and not any(algebra.kinks(Binary("-", left, right))):
                are_equal = is_identity(left, right, integrator)
                verdict = None if are_equal is None else are_equal == (sign == "=")
            verdicts.append(verdict)
    decisive = isinstance(event, Logic) and event.operator == "or"
    return decisive if decisive in verdicts else None if None in verdicts else not decisive
