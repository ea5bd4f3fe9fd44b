"""Cov and Corr, from expectations and variances."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.answers.answer import Step
from bayes_core.errors import NoAnswerError
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import Concluded, CovarianceFound, Subquery
from bayes_core.inference.summaries import if_any
from bayes_core.model import questions as q
from bayes_core.model.expressions import Binary, Expr, Number
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.estimates import has_error
from bayes_core.numerics.rounding import Real
from bayes_core.queries.subqueries import Solve, subquery
from bayes_core.structs import replace

# A correlation below this is rounding noise.
_NOISE = 1e-10


class CovarianceComposed(Step, frozen=True, eq=False):
    """`product` is the mean of the product of the two `factors`: the quantities, each less a constant if rounded.

    `deviations` and `correlation` are there if the question asks for the correlation.
    `direct` is a method's own working of the covariance, which then stands for the expectations.
    """

    query: q.Covariance
    parts: tuple[Subquery, ...]
    factors: tuple[Expr, Expr]
    means: tuple[Real, Real]
    product: Real
    covariance: Real
    deviations: tuple[Real, ...] = ()
    correlation: Real | None = None
    direct: Subquery | None = None


def covariance_steps(query: q.Covariance, solve: Solve) -> Steps:
    parts: dict[q.Summary, Subquery] = {}

    def number(statistic: q.Statistic, quantity: Expr, *, is_shown: bool = True) -> Real:
        asked = q.Summary(statistic, quantity, query.given)
        part, value = subquery(solve, asked)
        if not isinstance(value, Real):
            raise NoAnswerError("queries.statistic_needs_numbers", statistic=query.function, quantity=spell(quantity))
        if is_shown:
            parts[asked] = part
        return value

    first, second = query.quantities
    means = number("E", first), number("E", second)
    # A shift leaves the covariance as it is, and keeps rounded terms from cancelling.
    shifts = [Fraction(0) if all(isinstance(each, Fraction) for each in means) else _near(mean) for mean in means]
    factors = _shifted(first, shifts[0]), _shifted(second, shifts[1])
    left, right = map(reals.difference, means, shifts)
    product = number("E", Binary("*", *factors))
    value = reals.difference(product, reals.product(left, right))
    is_correlation = query.function == "Corr"
    if isinstance(value, float) and not has_error(value):
        spreads = if_any(lambda: [float(number("SD", each, is_shown=False)) for each in query.quantities])
        value = 0.0 if spreads and abs(value) < _NOISE * spreads[0] * spreads[1] else value
    deviations = tuple(number("SD", each) for each in query.quantities) if is_correlation else ()
    for quantity, deviation in zip(query.quantities, deviations, strict=False):
        if deviation == 0:
            raise NoAnswerError("estimation.no_spread", quantity=spell(quantity))
    correlation = None
    if is_correlation:
        # One root of the product, which may be exact where neither factor's is.
        variances = (number("Var", each, is_shown=False) for each in query.quantities)
        correlation = reals.ratio(value, reals.square_root(reals.product(*variances)))
    direct = None
    if _up_to_covariance(parts[q.Summary("E", Binary("*", *factors), query.given)]):
        direct = _up_to_covariance(subquery(solve, q.Summary("E", Binary("*", first, second), query.given))[0])
    shown = tuple(part for asked, part in parts.items() if not direct or asked.statistic != "E")
    step = CovarianceComposed(query, shown, factors, (left, right), product, value, deviations, correlation, direct)
    return step, Concluded(value if correlation is None else correlation)


def _up_to_covariance(product: Subquery) -> Subquery | None:
    """The mean of a product may rest on the covariance, which cannot then be derived from it."""
    ends = [at + 1 for at, step in enumerate(product.steps) if isinstance(step, CovarianceFound)]
    return replace(product, steps=product.steps[: ends[0]]) if len(ends) == 1 else None


def _near(mean: Real) -> Fraction:
    return Fraction(f"{float(mean):.4g}")


def _shifted(quantity: Expr, shift: Fraction) -> Expr:
    return Binary("-" if shift > 0 else "+", quantity, Number(abs(shift))) if shift else quantity
