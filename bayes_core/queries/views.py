"""What a summary table or a plot shows beside an answer. None of it is computed until a page asks for it."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.answers.answer import Span, Step
from bayes_core.distributions import FAMILIES, density_of
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import BayesError
from bayes_core.inference.conditioning import conditioned_on
from bayes_core.inference.factorized import FactorizedPosterior
from bayes_core.inference.log_density import ConditionalDensity, scope_of
from bayes_core.inference.posterior import JointDensity
from bayes_core.inference.summaries import if_any
from bayes_core.model.affine import linear
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Compare, Expr, Is, Logic, Name, Not
from bayes_core.model.laws import is_bounded, is_discrete, is_weight
from bayes_core.model.model import Distribution, Mixture, Model, Variable
from bayes_core.model.scope import members_of, random_names, variables_in
from bayes_core.model.series import Series
from bayes_core.model.unroll import at_indices

Kind = Literal["distribution", "prior", "posterior", "prior predictive", "posterior predictive"]
# A likelihood of more values than this lies on top of the posterior anyway.
_MOST_VALUES_DRAWN = 2_000


class MarginalView(Step, frozen=True, eq=False, dict=True):
    """One quantity, which the author calls `shown`. `is_answer` where the question asks for the distribution itself."""

    posterior: FactorizedPosterior
    shown: Expr
    quantity: Expr
    shaded: tuple[Span, ...] = ()
    is_answer: bool = False
    marked: Fraction | None = None

    @cached_property
    def width(self) -> float | None:
        """Of a continuous distribution, the distance between its quartiles."""
        if (found := self.distribution) is None or found.discrete:
            return None
        return if_any(lambda: float(found.quantile(0.75)) - float(found.quantile(0.25)))

    @cached_property
    def key(self) -> tuple[Hashable, ...]:
        """The quantity, and the parts of the posterior that it depends on."""
        return self.quantity, *(self.posterior.parts[k] for k in sorted(self.posterior.parts_of(self.quantity)))

    @cached_property
    def kind(self) -> Kind:
        posterior, names = self.posterior, variables_in(self.posterior.model, self.quantity)
        used = [posterior.parts[k].conditioned for k in posterior.parts_of(self.quantity)]
        is_informed = bool(posterior.events) or any(conditioned.observed for conditioned in used)
        parents = {parent for variable in posterior.model.variables.values() for parent in variable.parents}
        if any(name in posterior.conditioned.future and name not in parents for name in names):
            return "posterior predictive" if is_informed else "prior predictive"
        return "posterior" if is_informed else "prior" if parents & set(names) else "distribution"

    @cached_property
    def distribution(self) -> Univariate | None:
        if self.posterior.is_symbolic(self.quantity) or isinstance(self.quantity, Compare | Is | Logic | Not):
            return None
        return if_any(lambda: self.posterior.marginal(self.quantity).value)

    @property
    def is_approximate(self) -> bool:
        return any(part.method.precision == "approximate" for part in self.posterior.parts if part in self.key)

    @cached_property
    def true_distribution(self) -> Univariate | None:
        part = self.posterior.part_with(self.quantity)
        return part.posterior.true_marginal(self.quantity) if part else None

    @cached_property
    def prior(self) -> Univariate | None:
        """Where it is proper, and can be had without integrating over several unknowns."""
        model, methods = self.posterior.model, self.posterior.methods
        if self.kind != "posterior" or not isinstance(self.quantity, Name):
            return None
        variable = model.variables[variables_in(model, self.quantity)[0]]
        is_plain = not (variable.parents or variable.domain or is_weight(variable) or is_discrete(variable))
        if is_plain and isinstance(variable.law, Distribution | Mixture) and not members_of(model, variable.name):
            return density_of(variable.law, model.constants)
        conditioned = conditioned_on(model, {}, [variable.name])
        unknowns = [model.variables[name] for name in conditioned.unknowns]
        if any(is_weight(each) and not is_bounded(each) for each in unknowns):
            return None
        try:
            is_cheap = conditioned.unknowns == (variable.name,) or all(map(is_discrete, unknowns))
            part = methods.simplest(conditioned) if is_cheap else methods.closed(conditioned)
            found = part and part.posterior.marginal(self.quantity)
            return found.value if found else None
        except BayesError:
            return None

    @cached_property
    def _factors(self) -> list[ConditionalDensity]:
        part = self.posterior.part_with(self.quantity)
        if part is None or not isinstance(self.quantity, Name) or part.conditioned.unknowns != (self.quantity.name,):
            return []
        model = part.conditioned.model
        sizes = (len(each.value) for each in model.data.values() if isinstance(each.value, Series))
        is_simple = all(len(each.plates) <= 1 for each in model.variables.values())
        if not is_simple or sum(sizes) > _MOST_VALUES_DRAWN:
            return []
        return [ConditionalDensity(model, model.variables[name]) for name in model.data]

    @property
    def has_likelihood(self) -> bool:
        return bool(self._factors)

    def log_likelihood(self, points: Floats) -> Floats:
        """Only where the quantity is the one unknown."""
        assert isinstance(self.quantity, Name)
        scope = self._known | {self.quantity.name: points}
        logs = sum((factor.log(scope) for factor in self._factors), np.zeros(points.shape))
        return np.where(logs < np.inf, logs, -np.inf)

    @cached_property
    def _known(self) -> dict[str, Any]:
        part = self.posterior.part_with(self.quantity)
        assert part is not None
        return scope_of(part.conditioned.model)

    @property
    def ingredients(self) -> list[MarginalView]:
        """For a quantity that compares independent unknowns, each of those."""
        names = random_names(self.posterior.model, self.quantity)
        if len(names) < 2 or len(self.posterior.parts_of(self.quantity)) != len(names):
            return []
        return [MarginalView(self.posterior, Name(name), Name(name)) for name in names]


class JointView(Step, frozen=True, eq=False, dict=True):
    """Two unknowns together."""

    posterior: FactorizedPosterior
    first: str
    second: str

    @property
    def key(self) -> Hashable:
        return frozenset((self.first, self.second)), self.posterior.part_with(Name(self.first))

    @cached_property
    def density(self) -> JointDensity | None:
        return if_any(lambda: self.posterior.joint(self.first, self.second))


class MemberInterval(Struct, frozen=True):
    """`alone` is what this group's own data suggest."""

    name: str
    low: float
    median: float
    high: float
    alone: float | None


class GroupsView(Step, frozen=True, eq=False, dict=True):
    """The members of a plate or a vector, side by side. `is_answer` where the question asks for them as a whole."""

    posterior: FactorizedPosterior
    name: str
    is_answer: bool = False

    @property
    def marginals(self) -> dict[str, Univariate]:
        return {name: self.posterior.marginal(Name(name)).value for name in members_of(self.posterior.model, self.name)}

    @property
    def key(self) -> Hashable:
        return self.name, self.posterior.part_with(Name(self.name))

    def intervals(self, level: Fraction) -> list[MemberInterval]:
        return if_any(lambda: self._intervals(level)) or []

    def _intervals(self, level: Fraction) -> list[MemberInterval]:
        model, found = self.posterior.model, []
        names = members_of(model, self.name)
        if len(names) > limits.LISTED_ANSWERS:
            return []
        for k, (name, (low, median, high)) in enumerate(
            zip(names, self.posterior.spread(names, level), strict=True), 1
        ):
            alone = next((_alone(model, model.variables[each], name, k) for each in self._witnesses), None)
            found.append(MemberInterval(name, low, median, high, alone))
        return found

    @cached_property
    def _witnesses(self) -> list[str]:
        model = self.posterior.model
        plates = model.variables[self.name].plates
        observed = (model.variables[name] for name in model.data)
        return [each.name for each in observed if self.name in each.parents and plates and each.plates == plates]


def _alone(model: Model, witness: Variable, member: str, k: int) -> float | None:
    """The value of a member at which its one datum is the mean."""
    law, data = witness.law, model.data[witness.name].value
    if not isinstance(law, Distribution) or not isinstance(data, Series):
        return None
    if (mean_argument := FAMILIES[law.family].mean_argument) is None:
        return None
    arguments = {name: at_indices(each, {witness.plates[0].index: k}, model.constants) for name, each in law.arguments}
    mean, trials = arguments[mean_argument], arguments.get("n")
    form = linear(mean, random_names(model, mean), model.constants)
    if [part for part, _ in form.terms] != [Name(member)] or (trials and random_names(model, trials)):
        return None
    count = evaluate_scalar(trials, model.constants) if trials else 1
    return float((data.item(k - 1) / count - form.offset) / form.terms[0][1]) if count else None


class SequentialUpdate(Step, frozen=True, eq=False):
    """The belief after the first so many observations. It is None while those leave it improper."""

    view: MarginalView
    stages: tuple[tuple[int, Univariate | None], ...]


def _lacks_quantiles(posterior: FactorizedPosterior, quantity: Expr) -> bool:
    """Then it cannot be plotted."""
    try:
        posterior.require_quantiles(quantity)
    except BayesError:
        return True
    return False


def views_of(posterior: FactorizedPosterior, view: MarginalView, *, has_density: bool = False) -> tuple[Step, ...]:
    """The quantity's own, and those of the group or the pair that it belongs to.

    On a grid, one member's density costs far more than its whole group's intervals, so it is shown only if the
    answer `has_density` already.
    """
    model, part = posterior.model, posterior.part_with(view.quantity)
    if not has_density and not isinstance(view.quantity, Name) and _lacks_quantiles(posterior, view.quantity):
        return ()
    if (
        part is None
        or part.method.takes == "discrete"
        or not part.conditioned.observed
        or posterior.is_symbolic(view.quantity)
    ):
        return (view,)
    names, unknowns = variables_in(model, view.quantity), part.conditioned.unknowns
    lists = [name for name in unknowns if model.variables[name].plates or members_of(model, name)]
    groups = [GroupsView(posterior, name) for name in names if name in lists and not model.variables[name].plates[1:]]
    pair = [JointView(posterior, *unknowns)] if len(unknowns) == 2 and not lists and set(names) <= set(unknowns) else []
    is_costly = bool(groups) and part.method.precision == "bounded error" and not has_density
    return (*groups,) if is_costly else (view, *groups, *pair)
