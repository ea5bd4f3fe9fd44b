"""The arguments and moments of a law, as expressions."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.distributions import FAMILIES
from bayes_core.distributions.formulas import applied
from bayes_core.model.expressions import Expr, Number
from bayes_core.model.model import Distribution
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE, over, squared


def literal(value: float) -> Number:
    return Number(Fraction(repr(float(value))))


def name_for(quantity: Expr) -> str:
    """The name of a quantity that is treated as one variable. No variable of the model has parentheses in its name."""
    return f"({spell(quantity)})"


def normal(mean: Expr, variance: Expr) -> Distribution:
    return Distribution("Normal", (("mean", mean), ("var", variance)))


def normal_variance(law: Distribution) -> Expr:
    reading, spread = law.arguments[-1]
    return squared(spread) if reading == "sd" else spread if reading == "var" else over(ONE, spread)


def shape_and_rate(law: Distribution) -> tuple[Expr, Expr]:
    """Of a Gamma or an Exponential."""
    reading, last = law.arguments[-1]
    return law.get("shape") or ONE, last if reading == "rate" else over(ONE, last)


def mean_and_variance(law: Distribution) -> tuple[Expr, Expr] | None:
    """None unless its family has formulas for them that hold whatever the unknowns are."""
    mean, variance = applied(law.family, "E", law.arguments), applied(law.family, "Var", law.arguments)
    if not (mean and variance):
        return None
    order = law.get(name) if (name := FAMILIES[law.family].tail_argument) else None
    return (mean, variance) if name is None or (isinstance(order, Number) and order.value > 2) else None
