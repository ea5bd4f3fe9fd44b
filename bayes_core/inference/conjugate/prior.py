"""The distribution before any data: the prior as it was stated, and what it predicts where it is conjugate."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions import Density, density_of
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import NoAnswerError, at
from bayes_core.inference.conjugate.posterior import ConjugatePosterior, future_term
from bayes_core.inference.conjugate.powers import covers
from bayes_core.inference.posterior import (
    ConditionedModel,
    Derivation,
    JointDensity,
    Outcome,
    Posterior,
)
from bayes_core.model.expressions import Expr, Name, names_in
from bayes_core.model.laws import expressions_of, family_is
from bayes_core.model.model import Distribution, Mixture
from bayes_core.model.scope import owner, symbols_in
from bayes_core.structs import replace


class Prior(Posterior):
    def __init__(self, conditioned: ConditionedModel) -> None:
        self.conditioned = conditioned
        self.variable = conditioned.model.variables[conditioned.unknowns[0]]
        self.density: Density | None = None
        self._matches: dict[str | None, ConjugatePosterior | None] = {}

    @classmethod
    def match(cls, conditioned: ConditionedModel) -> Prior | None:
        """The prior of one unknown, if it is a distribution on all of its support or the kernel of a known family."""
        prior, model = cls(conditioned), conditioned.model
        variable, law = prior.variable, prior.variable.law
        if not isinstance(law, Distribution | Mixture) or family_is(variable, "Flat", "Dirichlet"):
            if (conjugate := prior._conjugate(Name(variable.name))) is None:
                return None
            if not conjugate.update.proper:
                raise NoAnswerError("conjugate.improper_prior", name=variable.name)
            return prior
        if not set(names_in(*expressions_of(law))).isdisjoint(symbols_in(model)):
            return prior if variable.domain is None else None
        with at(variable.place):
            prior.density = density_of(law, model.constants)
        return prior if covers(variable, *prior.density.support) else None

    @property
    def steps(self) -> tuple[Step, ...]:
        return ()

    def evidence(self) -> Derivation[Outcome]:
        return Derivation(Fraction(1))

    def _conjugate(self, quantity: Expr) -> ConjugatePosterior | None:
        """The likelihood of a variable to be predicted tells which family the prior is to be read as."""
        conditioned, model = self.conditioned, self.conditioned.model
        name = next((each for each in names_in(quantity) if owner(model, each) in conditioned.future), None)
        if name not in self._matches:
            terms = []
            if name is not None:
                variable = model.variables[str(owner(model, name))]
                between = tuple(parent for parent in variable.parents if parent in conditioned.future)
                future = tuple(each for each in conditioned.future if each not in between)
                conditioned = replace(conditioned, unknowns=conditioned.unknowns + between, future=future)
                if (term := future_term(conditioned, name if variable.plates else variable.name)) is None:
                    return None
                terms = [term]
            self._matches[name] = ConjugatePosterior.match(conditioned, terms)
        return self._matches[name]

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if self.density is not None and quantity == Name(self.variable.name):
            return Derivation(self.density)
        conjugate = self._conjugate(quantity)
        return conjugate.marginal(quantity) if conjugate else None

    def named(self, name: str) -> Derivation[NamedDistribution] | None:
        law = self.variable.law
        if name == self.variable.name and isinstance(law, Distribution) and law.family not in ("Dirichlet", "Flat"):
            return Derivation(NamedDistribution(law.family, law.arguments))
        conjugate = self._conjugate(Name(name))
        return conjugate.named(name) if conjugate else None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        if names_in(event) == (self.variable.name,):
            return None
        conjugate = self._conjugate(event)
        return conjugate.probability(event) if conjugate else None

    def joint(self, first: str, second: str) -> JointDensity | None:
        conjugate = self._conjugate(Name(self.variable.name))
        return conjugate.joint(first, second) if conjugate else None
