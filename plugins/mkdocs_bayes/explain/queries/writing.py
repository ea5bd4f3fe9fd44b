"""The pieces of mathematics that this topic's lines are made of."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, Literal

from bayes_core.answers.answer import NamedDistribution, Span
from bayes_core.answers.digits import placing_digits
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Model
from bayes_core.model.scope import derived_name, variables_in
from bayes_core.model.spelling import OR, SUM
from bayes_core.numerics.rounding import Real, resolving_digits
from bayes_core.records.queries import USUAL_LEVEL, ConditionedModel
from bayes_core.structs import replace
from mkdocs_bayes.document import Inline, Math, Step
from mkdocs_bayes.explain.equations import Side, formula, numeral, result_of, with_error
from mkdocs_bayes.explain.listing import joined
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working

NOTHING = "—"
MOST_TERMS = 6


def given_of(context: Context) -> list[str]:
    return context.tex.terms(context.query.given) if isinstance(context.query, q.Conditional) else []


def with_given(subject: str, context: Context) -> str:
    """`θ | y`, as it stands before `~`."""
    query = context.query
    given = ", ".join(context.tex.before_law(query.given)) if isinstance(query, q.Conditional) else ""
    return subject + (rf" \mid {given}" if given else "")


def called(context: Context, quantity: Expr, least: int = OR) -> str:
    """A derived quantity goes by the author's name for it."""
    return context.tex.expression(derived_name(context.model, quantity), least)


def of(context: Context, function: str, *subject: Expr | str, also: Sequence[str] = ()) -> str:
    """`P(subject | …)`, under whatever the question holds given."""
    least = OR if function in ("P", "p") else SUM
    shown = (each if isinstance(each, str) else called(context, each, least) for each in subject)
    name = function if len(function) == 1 else rf"\mathrm{{{function}}}"
    return context.tex.conditional(name, shown, [*also, *given_of(context)])


def asked_level(query: q.Query) -> Fraction:
    """The level of the intervals that stand beside an answer: the question's own, if it asks for an interval."""
    is_interval = isinstance(query, q.Summary) and query.statistic in ("CI", "HDI")
    return query.level if isinstance(query, q.Summary) and is_interval and query.level else USUAL_LEVEL


def interval_kind(model: Model, quantity: Expr) -> Literal["credible", "prediction", "plain"]:
    """An interval is called credible only for a parameter, which is a variable that others depend on."""
    parents = {parent for variable in model.variables.values() for parent in variable.parents}
    variables = [model.variables[name] for name in variables_in(model, quantity)]
    if any(each.parents and each.name not in parents for each in variables):
        return "prediction"
    return "credible" if any(each.name in parents for each in variables) else "plain"


def terms_of(conditioned: ConditionedModel) -> q.Terms:
    return q.Terms(tuple(q.Fixed(name, datum.value) for name, datum in conditioned.model.data.items()))


def operand(tex: Typesetter, value: Real, *, is_base: bool = False) -> str:
    """A number that can stand after a sign, or as the base of a power."""
    written = tex.number(value)
    is_plain = re.fullmatch(r"[0-9.]+" if is_base else r"[0-9.]+|\\frac\{\d+\}\{\d+\}", written)
    return written if is_plain else tex.bracket(written)


def over(above: str, below: str) -> str:
    """A quotient, with no fraction within a fraction."""
    if r"\frac" not in above + below:
        return rf"\frac{{{above}}}{{{below}}}"
    return rf"{above} \div " + (f"({below})" if r"\times" in below else below)


def is_short(value: Real) -> bool:
    return isinstance(value, Fraction) and value.denominator < 1000


def value_of(tex: Typesetter, value: Real, reason: Inline | None = None) -> Side:
    """What a step comes to. A short fraction stays one, unless the author writes decimals."""
    is_fraction = is_short(value) and not tex.options.style.has_decimals
    return replace(result_of(tex, value)[0], reason=reason) if is_fraction else numeral(tex, value, reason)


def worked(title: Inline, left: str, *sides: Side) -> Working:
    """A step that is one chain."""
    return Working(steps=[Step(title, [formula(left, *sides)])])


def resolving(tex: Typesetter, spans: Iterable[Span | None]) -> Typesetter:
    """With more digits, where the usual ones could not tell the ends of a narrow interval apart."""
    return tex.with_digits(max((resolving_digits(*span) for span in spans if span), default=0))


def placing(tex: Typesetter, mean: Real | None, sd: Real | None, interval: Span | None) -> Typesetter:
    """With the digits that place a distribution to within a tenth of its spread."""
    is_plain = type(mean) in (float, Fraction)
    return resolving(tex.with_digits(placing_digits(mean, sd) if is_plain and mean and sd else 0), [interval])


def cell(tex: Typesetter, value: Real | Span | None) -> Inline:
    if isinstance(value, Span):
        return Math(f"[{tex.decimal(value.low)[0]},\\, {tex.decimal(value.high)[0]}]")
    return NOTHING if value is None else Math(with_error(tex, value))


def _mixed(named: NamedDistribution) -> list[tuple[Real, NamedDistribution]]:
    parameters: dict[str, Any] = dict(named.parameters)
    return list(zip(parameters["weights"], parameters["components"], strict=True))


def law_pieces(tex: Typesetter, named: NamedDistribution) -> list[str]:
    if named.family != "Mixture":
        return [tex.distribution(named)]
    return joined("+", (rf"{tex.number(weight)}\,{tex.distribution(part)}" for weight, part in _mixed(named)))


def numbers_in(named: NamedDistribution) -> list[Real]:
    if named.family == "Mixture":
        return [number for weight, part in _mixed(named) for number in (weight, *numbers_in(part))]
    values = (each for _, value in named.parameters for each in (value if isinstance(value, tuple) else (value,)))
    return [each for each in values if isinstance(each, Real)]
