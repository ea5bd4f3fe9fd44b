"""Questions that are asked on the way to another, and what those have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from bayes_core import limits
from bayes_core.answers.answer import conclusion_of
from bayes_core.errors import ImpossibleEvidenceError, LimitError, NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.factorized import FactorizedPosterior
from bayes_core.inference.posterior import Derivation, Outcome, Steps
from bayes_core.inference.rows import Rows
from bayes_core.inference.steps import Composed, Concluded, Listed, Subquery
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.laws import is_discrete
from bayes_core.model.model import Model
from bayes_core.model.scope import variables_in
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options

# Answers a question on the same model, by whichever method applies to it.
Ask = Callable[[q.Conditional], Steps]
Solve = Callable[[q.Query], Steps]
SolverFor = Callable[[Model, Options], Solve]


def require_few(count: int) -> None:
    if count > limits.LISTED_ANSWERS:
        raise LimitError("queries.many_questions", count=f"{count:,}", limit=f"{limits.LISTED_ANSWERS:,}")


def listed(answers: Mapping[str, Subquery]) -> Steps:
    results = {label: conclusion_of(each.steps) for label, each in answers.items()}
    return Listed(tuple(answers), tuple(answers.values())), Concluded(results)


def each_of(ask: Ask, queries: Mapping[str, q.Conditional]) -> Steps:
    require_few(len(queries))
    return listed({label: Subquery(query, ask(query)) for label, query in queries.items()})


def subquery(ask: Ask, query: q.Conditional) -> tuple[Subquery, Outcome]:
    steps = ask(query)
    value = conclusion_of(steps)
    return Subquery(query, steps), value if isinstance(value, Real | Expr) else None


def composed(
    ask: Ask,
    rule: Literal["conditional", "product", "factor"],
    one: q.Probability,
    other: q.Probability,
    is_density: bool = False,
) -> Steps:
    """The product of two probabilities, or else their quotient."""
    first, above = subquery(ask, one)
    if rule == "product" and above == 0:
        return first, Concluded(Fraction(0))
    second, below = subquery(ask, other)
    if rule != "product" and below == 0:
        stated = [*(term.name for term in other.subject.fixed), *map(spell, other.subject.events)]
        raise ImpossibleEvidenceError("conditioning.zero_probability", event=stated)
    value = None
    if isinstance(above, Real) and isinstance(below, Real):
        value = reals.product(above, below) if rule == "product" else reals.ratio(above, below)
    last = first.steps[-1]
    is_density |= rule == "product" and isinstance(last, Concluded) and last.is_density
    return first, second, Composed(rule, (one, other), (above, below), value), Concluded(value, is_density)


def posterior_of(
    engine: Engine, given: q.Terms, typed: Sequence[Expr], *, for_quantiles: bool = False
) -> tuple[FactorizedPosterior, list[Expr]]:
    """The posterior that these quantities need, and the quantities as it knows them."""
    condition = engine.condition(given)
    quantities = list(map(condition.resolved, typed))
    for own, quantity in zip(typed, quantities, strict=True):
        names = variables_in(condition.model, quantity)
        if not names or any(name in condition.data for name in names):
            raise NoAnswerError("queries.not_uncertain", quantity=spell(own))
    return engine.posterior(condition, quantities, quantiles_of=quantities[0] if for_quantiles else None), quantities


def joint_masses(engine: Engine, given: q.Terms, names: Sequence[str]) -> Derivation[Rows] | None:
    """The joint distribution of these variables, if all are discrete."""
    posterior, _ = posterior_of(engine, given, list(map(Name, names)))
    variables = posterior.model.variables
    if not all(name in variables and is_discrete(variables[name]) for name in names):
        return None
    part = posterior.general(*map(Name, names))
    rows = part.posterior.joint_masses(names)
    return None if rows is None else Derivation(rows, (part.derived,))


def has_costly_marginals(posterior: FactorizedPosterior, quantity: Expr) -> bool:
    """Whether each density is a numerical integral of its own, as is that of a quantity over several components."""
    part = posterior.part_with(quantity)
    return not posterior.is_symbolic(quantity) and (part is None or part.method.precision == "bounded error")
