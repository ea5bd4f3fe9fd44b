"""A posterior of which one part is removed in closed form, and the remainder is on a grid."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property

from bayes_core.answers.answer import Step
from bayes_core.distributions.univariate import Univariate
from bayes_core.inference.posterior import ConditionedModel, Derivation, JointDensity, Outcome, Posterior
from bayes_core.inference.quadrature.posterior import QuadraturePosterior
from bayes_core.inference.quadrature.steps import Gridded, NumericalEvidence, Unnormalised
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Variable
from bayes_core.model.scope import variables_in
from bayes_core.structs import replace


class RemainderPosterior(Posterior):
    """Answers what concerns the remainder alone. `rest` is its posterior."""

    def __init__(self, whole: ConditionedModel, remainder: ConditionedModel, rest: QuadraturePosterior) -> None:
        self._whole, self._remainder, self._rest = whole, remainder, rest

    @abstractmethod
    def _removal(self, priors: tuple[Variable, ...], observed: tuple[Variable, ...]) -> Step:
        """How the part was removed, leaving these variables."""

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        whole, (own, *later) = self._whole, self._rest.steps
        assert isinstance(own, Unnormalised)
        unknowns, observed = (
            tuple(whole.model.variables[x] for x in each) for each in (whole.unknowns, whole.observed)
        )
        gridded = (replace(each, observed=whole.observed) if isinstance(each, Gridded) else each for each in later)
        return Unnormalised(unknowns, observed, has_groups=True), self._removal(own.unknowns, own.observed), *gridded

    @property
    def grids(self) -> int:
        return self._rest.grids

    def evidence(self) -> Derivation[Outcome]:
        found = self._rest.evidence()
        (step,) = found.steps
        assert isinstance(step, NumericalEvidence)
        return Derivation(found.value, (replace(step, observed=self._whole.observed),))

    def _is_on_grid(self, expression: Expr) -> bool:
        return all(name in self._remainder.model.variables for name in variables_in(self._whole.model, expression))

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        return self._rest.marginal(quantity) if self._is_on_grid(quantity) else None

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        return self._rest.expectation(quantity) if self._is_on_grid(quantity) else None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        return self._rest.probability(event) if self._is_on_grid(event) else None

    def joint(self, first: str, second: str) -> JointDensity | None:
        return self._rest.joint(first, second)
