"""Checks that a posterior is a distribution, and that a quantity and its mean exist."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from bayes_core import limits
from bayes_core.distributions import density_of
from bayes_core.errors import ImpossibleEvidenceError, ModelError, NoAnswerError, at
from bayes_core.inference.collapse.labels import LabelledModel
from bayes_core.inference.collapse.reduced import ReducedModel
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.building import extended, tightened
from bayes_core.inference.joint_density.density import LogDensity, LogTerm, Values
from bayes_core.inference.joint_density.modes import LocalMode, find_modes
from bayes_core.inference.joint_density.ranges import range_of
from bayes_core.inference.joint_density.tails import Divergence, divergence, rounded_off, sign_change
from bayes_core.inference.joint_density.terms import batches
from bayes_core.inference.joint_density.validity import allowed_values, check_arguments, undefined
from bayes_core.inference.linear_gaussian.least_squares import LeastSquares
from bayes_core.inference.posterior import Declined
from bayes_core.inference.quadrature.grid import WorkLimitError
from bayes_core.inference.quadrature.integrator import Integrator, excess_work, imprecise, kinked_work, least_work
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, names_in
from bayes_core.model.laws import expressions_of, family_is
from bayes_core.model.model import Distribution, Interval, Kernel, Mixture
from bayes_core.model.spelling import spell
from bayes_core.structs import replace

_EMPTY = LogDensity((), ())
# Unknowns that are tied more closely than this cannot be told from ones that the data leave free to trade off.
_LEAST_SINGULAR_VALUE = 1e-10
_MOST_MODES = 60
_MOST_CHECKED = 4
# Points, and their standard deviation in those of the mode.
_TRIED, _SCATTER = 400, 3
# Points × rows that take a few seconds.
_SLOW_WORK = 60_000_000


def _prior(reduced: ReducedModel, names: Sequence[str]) -> LogDensity:
    variables = [reduced.model.variables[name] for name in names]
    return extended(_EMPTY, variables, [each for name in names for each in reduced.factors(name)], reduced.scope)


def posterior_integrator(
    reduced: ReducedModel, digits: int, removed: LeastSquares | LabelledModel | None = None, *, may_be_slow: bool = True
) -> Integrator | Declined | Message:
    """A Message says why it would be slow. The density also has the integral or sum over a part that was `removed`."""
    model = reduced.model
    prior = _prior(reduced, reduced.unknowns)
    check_arguments(
        [model.variables[name] for name in (*reduced.unknowns, *reduced.groups)], reduced, allowed_values(prior)
    )
    factors = [each for group in reduced.groups.values() for each in group.factors]
    for name in reduced.observed:
        with at(model.variables[name].place):
            factors += reduced.factors(name)
    density = extended(prior, (), factors, reduced.scope)
    likelihoods = [model.variables[name] for name in model.data]
    if isinstance(removed, LeastSquares):
        term = LogTerm(density.names, removed.log_integral, removed.work)
        density = replace(density, terms=(*density.terms, term))
        likelihoods += removed.system.spreads()
    elif removed:
        sums = batches([each.factor for each in removed.labels.values()], density.names)
        terms = (*density.terms, *(each.term() for each in sums))
        density = replace(extended(density, (), removed.mixtures(), reduced.scope), terms=terms)
        likelihoods += removed.laws()
    if reason := excess_work(density, digits):
        return Declined(reason)
    if not may_be_slow and (least_work(density) > _SLOW_WORK or kinked_work(density) > limits.QUADRATURE_WORK):
        return Message("draws.slow_grid", count=len(density.names), rows=f"{density.cost:,}")
    values = allowed_values(replace(prior, guesses=density.guesses))
    members = {name: np.full(1, 0.5) for name in reduced.groups}
    check_arguments(likelihoods, replace(reduced, scope={**reduced.scope, **members}), values)
    try:
        return _checked_integrator(tightened(density), digits, has_data=bool(likelihoods))
    except WorkLimitError as error:
        # Sampling may still answer.
        return Declined(error.message)


def _checked_integrator(density: LogDensity, digits: int, *, has_data: bool) -> Integrator:
    names = density.names
    kind = Message("quadrature.posterior" if has_data else "quadrature.prior")
    what = Message("quadrature.kind_of", kind=kind, names=names)
    if not (modes := find_modes(density)):
        raise ImpossibleEvidenceError("quadrature.no_support", names=names)
    if found := divergence(density, modes[0]):
        if not found.is_certain:
            raise NoAnswerError("quadrature.slow_tail", what=what, limit=_towards(found))
        hint = Message("quadrature.proper_prior_or_data" if has_data else "quadrature.proper_prior")
        raise NoAnswerError("quadrature.improper", kind=kind, limit=_towards(found), hint=hint)
    if _is_unidentified(modes[0]):
        raise NoAnswerError("quadrature.unidentified", kind=kind, names=names)
    for mode in modes[:_MOST_CHECKED]:
        if (position := rounded_off(density, mode)) is not None:
            raise NoAnswerError("quadrature.rounded_off", what=what, example=_example(density.values(position), names))
    if len(modes) > _MOST_MODES and len(density.transforms) > 1:
        raise NoAnswerError("quadrature.too_many_modes", what=what)
    integrator = Integrator(density, modes, digits)
    if not modes[0].settled and not integrator.whole.error <= integrator.allowed:
        raise NoAnswerError("quadrature.no_mode", what=what)
    if not math.isfinite(integrator.whole.logs[0]):
        raise imprecise(what, digits)
    integrator.require(integrator.whole.error, what)
    return integrator


def _is_unidentified(mode: LocalMode) -> bool:
    shape = mode.frame / mode.spread[:, None]
    return bool(np.isfinite(shape).all() and np.linalg.svd(shape, compute_uv=False)[-1] < _LEAST_SINGULAR_VALUE)


def _towards(found: Divergence) -> str:
    return f"{found.transform.name} → {found.end:g}".replace("inf", "∞")


def prior_log_total(reduced: ReducedModel, digits: int) -> float | None:
    """The log integral of the priors that are left unnormalised, if any are: kernels and truncated laws."""
    model, logs = reduced.model, []
    loose = [
        name
        for name in reduced.unknowns
        if isinstance(model.variables[name].law, Kernel) or family_is(model.variables[name], "Flat")
    ]
    if loose:
        for name in reversed(reduced.unknowns):
            loose += [each for each in names_in(*expressions_of(model.variables[name].law)) if name in loose]
        prior = _prior(reduced, loose := [name for name in reduced.unknowns if name in loose])
        logs.append(float(_checked_integrator(prior, digits, has_data=False).whole.logs[0]))
    for name in reduced.unknowns:
        law, domain = model.variables[name].law, model.variables[name].domain
        is_cut = isinstance(domain, Interval) and isinstance(law, Distribution | Mixture) and name not in loose
        if is_cut and not any(each in reduced.unknowns for each in names_in(*expressions_of(law))):
            assert isinstance(domain, Interval) and isinstance(law, Distribution | Mixture)  # noqa: PT018
            if kept := float(density_of(law, reduced.scope).log_mass_between(float(domain.low), float(domain.high))):
                logs.append(kept)
    return sum(logs) if logs else None


def require_defined(quantity: Expr, integrator: Integrator, what: Message | str) -> None:
    values = _possible_values(integrator)
    for side in (quantity, *algebra.kinks(quantity)):
        if (wrong := undefined(algebra.without_overflow(side, values), values)).any() and not any(
            algebra.zeros_of_divisors(side)
        ):
            example = _example(values, names_in(side), int(wrong.argmax()))
            raise ModelError("quadrature.undefined", what=what, example=example)


def _example(values: Values, names: Sequence[str], place: int = 0) -> list[str]:
    return [f"{name} = {values[name][place]:.3g}" for name in names]


def _possible_values(integrator: Integrator) -> Values:
    values, near_mode = allowed_values(integrator.density), integrator.near_mode()
    return {name: np.append(near_mode[name], each) for name, each in values.items()}


def is_identity(left: Expr, right: Expr, integrator: Integrator) -> bool | None:
    """Whether smooth sides are equal at arbitrary points, as in θ1 + θ2 + θ3 = 1. None if only at some."""
    mode = integrator.modes[0]
    offsets = _SCATTER * mode.spread * np.random.default_rng(0).standard_normal((_TRIED, len(mode.centre)))
    values = integrator.density.values(mode.centre + offsets)
    share = np.isclose(algebra.floats(left, values), algebra.floats(right, values), rtol=1e-14, atol=0).mean()
    # Far out, a small term may be lost in rounding at a few points.
    return True if share == 1 else False if share < 0.02 else None


def require_mean(quantity: Expr, integrator: Integrator, what: Message) -> None:
    for divisor in algebra.divisors(quantity):
        signs = algebra.floats(divisor, _possible_values(integrator)) if names_in(divisor) else np.ones(1)
        if (signs < 0).any() and (signs > 0).any():
            key = "quadrature.pole" if _has_pole(quantity, divisor, integrator) else "quadrature.possible_pole"
            raise NoAnswerError(key, what=what, divisor=spell(divisor))
    low, high = range_of(quantity, integrator.density.ranges)
    is_bounded = math.isfinite(low) and math.isfinite(high)
    found = (
        None
        if is_bounded
        else divergence(integrator.density, integrator.modes[0], lambda at: algebra.log_size(quantity, at))
    )
    if found:
        key = "quadrature.infinite_mean" if found.is_certain else "quadrature.slow_tail"
        raise NoAnswerError(key, what=what, limit=_towards(found))


def _has_pole(quantity: Expr, divisor: Expr, integrator: Integrator) -> bool:
    """Whether quantity × density grows as 1 / distance at a zero of the divisor. In (exp(x) - 1) / x it would not."""
    density, values = integrator.density, _possible_values(integrator)
    positions = np.stack([each.position(values[each.name]) for each in density.transforms], axis=1)
    logs, signs = density.log_prob(positions), np.sign(algebra.floats(divisor, values))
    above, below = (positions[[np.where(signs == sign, logs, -np.inf).argmax()]] for sign in (1, -1))
    zero = sign_change(lambda at: algebra.floats(divisor, density.values(at)), above, below)
    beside = zero + (above - below) * np.array([[1e-9], [-1e-9], [1e-7], [-1e-7]])
    sizes = density.log_prob(beside) + algebra.log_size(quantity, density.values(beside))
    return bool(sizes[:2].mean() - sizes[2:].mean() > 0.999 * math.log(100))
