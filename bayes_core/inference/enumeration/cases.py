"""A quantity in each row of a Bayes table whose rows leave continuous unknowns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from bayes_core import limits
from bayes_core.distributions.mixtures import require_few_numerical
from bayes_core.inference.conditioning import settled
from bayes_core.inference.posterior import Posterior
from bayes_core.model.expressions import Expr, State, substitute
from bayes_core.model.model import Model
from bayes_core.model.scope import variables_in


def in_row(expression: Expr, values: Mapping[str, Expr]) -> Expr:
    for name, value in values.items():
        is_state = isinstance(value, State)
        expression = settled(expression, name, value) if is_state else substitute(expression, {name: value})
    return expression


def require_few_marginals(model: Model, cases: Iterable[tuple[Posterior, Expr]], count: int) -> None:
    """Refuses quantiles of an average of too many numerical marginals. It reads no more `cases` than it must."""
    for seen, (posterior, own) in enumerate(cases if count > limits.BLENDED_GRIDS else (), 1):
        found = variables_in(model, own) and posterior.marginal(own)
        if not found or found.value.has_formula:
            return
        if seen > limits.BLENDED_GRIDS:
            require_few_numerical(count)
