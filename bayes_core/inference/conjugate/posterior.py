"""The posterior of one conjugate prior, or of a mixture of them, as the solver asks for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions import Density, MixtureDistribution
from bayes_core.distributions.univariate import Univariate
from bayes_core.inference.conjugate.beta import BetaUpdate
from bayes_core.inference.conjugate.dirichlet import DirichletUpdate
from bayes_core.inference.conjugate.gamma import GammaUpdate
from bayes_core.inference.conjugate.normal_inverse_gamma import NormalInverseGammaUpdate
from bayes_core.inference.conjugate.normal_mean import NormalMeanUpdate
from bayes_core.inference.conjugate.pareto import ParetoUpdate
from bayes_core.inference.conjugate.samples import LikelihoodTerm, likelihood_term
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.update import FamilyMember, Prediction, Update
from bayes_core.inference.posterior import (
    ConditionedModel,
    Derivation,
    JointDensity,
    Outcome,
    Posterior,
)
from bayes_core.model.expressions import Expr, Is, Name, names_in
from bayes_core.model.model import Mixture, Variable
from bayes_core.model.names import family_name, family_of
from bayes_core.model.unroll import at_indices, map_law
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

_T = TypeVar("_T")

FAMILIES: tuple[type[Update], ...] = (
    BetaUpdate,
    GammaUpdate,
    NormalMeanUpdate,
    NormalInverseGammaUpdate,
    DirichletUpdate,
    ParetoUpdate,
)


class Updated(Step, frozen=True, eq=False):
    """From the prior to the posterior."""

    update: Update


class MixtureUpdate(Step, frozen=True, eq=False):
    """Each part of a mixture is updated alone, and its weight is multiplied by its own evidence."""

    parts: tuple[Update, ...]
    before: tuple[Fraction, ...]
    evidences: tuple[Real, ...]
    after: tuple[Real, ...]
    evidence: Real


class ConjugateEvidence(Step, frozen=True, eq=False):
    source: Update | MixtureUpdate


class MixtureMarginal(Step, frozen=True, eq=False):
    """A quantity's distribution under a mixture, from its distribution under each part."""

    quantity: Expr
    given: Update
    weights: tuple[Real, ...]
    parts: tuple[FamilyMember, ...]
    prediction: Prediction | None


class NextTrial(Step, frozen=True, eq=False):
    """The probability that a yes/no variable comes out one way, in symbols."""

    event: Expr
    prediction: Prediction
    value: Expr


def _all_found(results: Iterable[_T | None]) -> list[_T] | None:
    found = []
    for each in results:
        if each is None:
            return None
        found.append(each)
    return found


def update_of(
    conditioned: ConditionedModel, unknowns: Sequence[Variable], terms: Sequence[LikelihoodTerm], *, general: bool
) -> Update | None:
    matches = (family.match(unknowns, terms, SymbolTable.of(conditioned, general=general)) for family in FAMILIES)
    return next(filter(None, matches), None)


def future_term(conditioned: ConditionedModel, name: str) -> LikelihoodTerm | None:
    """The law of a variable that is to be predicted, or of one member of its plate."""
    model, member = conditioned.model, family_of(name)
    if name in conditioned.future:
        variable = model.variables[name]
    elif member and member[0] in conditioned.future and len((variable := model.variables[member[0]]).plates) == 1:
        indices = {variable.plates[0].index: member[1][0]}
        variable = replace(
            variable, name=name, law=map_law(variable.law, lambda each: at_indices(each, indices, model.constants))
        )
        variable = replace(variable, plates=())
    else:
        return None
    if variable.plates:
        return None
    return likelihood_term(variable, conditioned.unknowns, model)


class ConjugatePosterior(Posterior):
    """A mixture has `weights`, and one update for each of its components."""

    def __init__(
        self, conditioned: ConditionedModel, updates: Sequence[Update], weights: tuple[Fraction, ...] = ()
    ) -> None:
        self.conditioned, self.updates, self.weights = conditioned, updates, weights
        self.update = updates[0]
        self._predictions: dict[str, list[Prediction] | None] = {}

    @classmethod
    def match(cls, conditioned: ConditionedModel, terms: Sequence[LikelihoodTerm]) -> ConjugatePosterior | None:
        """With no data, `terms` has what is to be predicted."""
        unknowns = [conditioned.model.variables[name] for name in conditioned.unknowns]
        law = unknowns[0].law
        if not isinstance(law, Mixture) or len(unknowns) != 1:
            update = update_of(conditioned, unknowns, terms, general=False)
            return cls(conditioned, [update]) if update else None
        kept = [(weight, part) for weight, part in zip(law.weights, law.components, strict=True) if weight]
        updates = _all_found(
            update_of(conditioned, [replace(unknowns[0], law=part)], terms, general=True) for _, part in kept
        )
        if updates and all(
            each.proper and each.is_known and isinstance(each.prior.density, Density) for each in updates
        ):
            return cls(conditioned, updates, tuple(weight for weight, _ in kept))
        return None

    @cached_property
    def mixture_update(self) -> MixtureUpdate:
        evidences: Any = tuple(each.evidence if each.samples else Fraction(1) for each in self.updates)
        joint = list(map(reals.product, self.weights, evidences))
        evidence = reals.total(joint)
        after = tuple(reals.ratio(each, evidence) for each in joint)
        return MixtureUpdate(tuple(self.updates), self.weights, evidences, after, evidence)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return (self.mixture_update if self.weights else Updated(self.update),)

    def evidence(self) -> Derivation[Outcome]:
        if self.weights:
            return Derivation(self.mixture_update.evidence, (ConjugateEvidence(self.mixture_update),))
        return Derivation(self.update.evidence, (ConjugateEvidence(self.update),))

    def _predicted(self, name: str) -> list[Prediction] | None:
        if name not in self._predictions:
            term = future_term(self.conditioned, name)
            self._predictions[name] = _all_found(each.predict(term) for each in self.updates) if term else None
        return self._predictions[name]

    def _members(self, quantity: Expr) -> list[Derivation[FamilyMember]] | None:
        """The distribution of a quantity under each part."""
        model = self.conditioned.model
        owners = (name if name in model.variables else family_name(name) for name in names_in(quantity))
        future = next((name for name in owners if name in self.conditioned.future), None)
        if future is None:
            return _all_found(each.marginal(quantity) for each in self.updates)
        name = quantity.name if isinstance(quantity, Name) and model.variables[future].plates else future
        predictions = self._predicted(name)
        return _all_found(each.update.predicted(each, quantity) for each in predictions) if predictions else None

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if (found := self._members(quantity)) is None:
            return None
        densities = tuple(each.value.density for each in found)
        if not all(isinstance(each, Univariate) for each in densities):
            return None
        if not self.weights:
            return Derivation(densities[0], found[0].steps)
        prediction = next((step for step in found[0].steps if isinstance(step, Prediction)), None)
        mixture = MixtureMarginal(
            quantity, self.update, self.mixture_update.after, tuple(each.value for each in found), prediction
        )
        return Derivation(
            MixtureDistribution(mixture.weights, densities, is_listed=True), (mixture,) if prediction else ()
        )

    def named(self, name: str) -> Derivation[NamedDistribution] | None:
        found = None if self.weights else self._members(Name(name))
        return Derivation(found[0].value.named, found[0].steps) if found else None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        if self.weights:
            return None
        match event:
            case Is(Name(name), (state,)) if name in self.conditioned.future and state.number in (0, 1):
                if (predictions := self._predicted(name)) is None:
                    return None
                (prediction,) = predictions
                if prediction.result.family == "Bernoulli" and not prediction.result.is_known:
                    alpha, beta = prediction.current.parameters.values()
                    step = NextTrial(event, prediction, ((alpha if state.number else beta) / (alpha + beta)).outcome)
                    return Derivation(step.value, (prediction, step))
        return self.update.probability(event)

    def joint(self, first: str, second: str) -> JointDensity | None:
        return self.update.joint(first, second)
