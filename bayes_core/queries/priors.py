"""One answer under each of several priors, with the evidence for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from bayes_core.answers.answer import conclusion_of
from bayes_core.distributions import FAMILIES
from bayes_core.errors import BayesError, ImpossibleEvidenceError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import ComparedPrior, Concluded, Impossible, PriorComparison
from bayes_core.inference.summaries import if_any
from bayes_core.model import questions as q
from bayes_core.model.expressions import Number, State, number
from bayes_core.model.model import Distribution, Kernel, Mixture, Model, PointMass, Rivals, States, Variable
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace


def under_each_prior(model: Model, name: str) -> list[Model]:
    variable = model.variables[name]
    assert isinstance(variable.law, Rivals)
    return [replace(model, variables={**model.variables, name: _with(variable, each)}) for each in variable.law.priors]


def _with(variable: Variable, prior: Distribution | Mixture | PointMass) -> Variable:
    if not isinstance(prior, PointMass):
        return replace(variable, law=prior)
    only = States((State(spell(prior.value), prior.value.value),))
    return replace(variable, domain=only, law=Kernel(number(1)))


def _prior_of(variable: Variable) -> Distribution | Mixture | PointMass:
    if isinstance(variable.law, Distribution | Mixture):
        return variable.law
    assert isinstance(variable.domain, States)
    (only,) = variable.domain.states
    return PointMass(Number(only.number or Fraction(0), only.label))


def comparison_steps(
    name: str, engines: Sequence[Engine], query: q.Conditional, answer: Callable[[Engine, q.Conditional], Steps]
) -> Steps:
    rivals: list[ComparedPrior] = []
    refusals: list[BayesError] = []
    for engine in engines:
        prior = _prior_of(engine.model.variables[name])
        try:
            steps, evidence = answer(engine, query), _evidence(engine, query)
        except ImpossibleEvidenceError as error:
            steps, evidence = (Impossible(), Concluded(None if query.given else Fraction(0))), Fraction(0)
            refusals.append(error)
        except BayesError as error:
            error.within("context.rival", name=name, prior=_spelled(prior))
            raise
        first = rivals[0].evidence if rivals else None
        factor = reals.ratio(evidence, first) if evidence is not None and first else None
        rivals.append(ComparedPrior(prior, steps, evidence, Fraction(1) if evidence and not rivals else factor))
    if len(refusals) == len(rivals):
        raise refusals[0]
    labels = [_spelled(rival.prior) for rival in rivals]
    results = {label: conclusion_of(rival.steps) for label, rival in zip(labels, rivals, strict=True)}
    last = rivals[0].steps[-1]
    return PriorComparison(name, tuple(rivals)), Concluded(results, isinstance(last, Concluded) and last.is_density)


def _spelled(prior: Distribution | Mixture | PointMass) -> str:
    if isinstance(prior, PointMass):
        return spell(prior.value)
    if isinstance(prior, Mixture):
        return " + ".join(
            f"{weight} * {_spelled(part)}" for weight, part in zip(prior.weights, prior.components, strict=True)
        )
    keywords = [each.name for argument in FAMILIES[prior.family].signature for each in argument.alternatives]
    return (
        f"{prior.family}({', '.join(f'{name}=' * (name in keywords) + spell(each) for name, each in prior.arguments)})"
    )


def _evidence(engine: Engine, query: q.Conditional) -> Real | None:
    condition = engine.condition(query.given)
    value = if_any(lambda: engine.posterior(condition, ()).evidence().value) if condition.is_informed else None
    return value if isinstance(value, Real) else None
