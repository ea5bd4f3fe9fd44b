"""`summary(…)` and the fitted curve: tables of statistics, each of which is asked as a question of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from bayes_core.answers.answer import Conclusion, Result, Span, conclusion_of
from bayes_core.errors import NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import Subquery
from bayes_core.model import questions as q
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Call, Expr, Index, Name, Number, rewrite
from bayes_core.model.groups import shown_name
from bayes_core.model.model import Model, States
from bayes_core.model.regression import FittedCurve, SummaryTable
from bayes_core.model.scope import listed_under, parent_names
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.numerics.estimates import MonteCarloEstimate
from bayes_core.numerics.rounding import Real
from bayes_core.queries.regression_views import RegressionView
from bayes_core.queries.subqueries import Solve, require_few
from bayes_core.structs import replace

_CURVE_LEVEL = Fraction(95, 100)


class SummaryRow(NamedTuple):
    """`subject` is the quantity, or on a curve, which has no `sd`, the predictor's value."""

    subject: Expr
    mean: Real
    sd: Real | None
    interval: Span


class Summarised(Conclusion, frozen=True, eq=False):
    """`asked` has the questions that the rows answer."""

    query: SummaryTable | FittedCurve
    rows: Mapping[str, SummaryRow]
    asked: tuple[Subquery, ...]
    view: RegressionView

    @property
    def result(self) -> Result:
        return {
            label: {"mean": row.mean, **({} if row.sd is None else {"sd": row.sd}), **row.interval._asdict()}
            for label, row in self.rows.items()
        }


def regression_steps(engine: Engine, solve: Solve, query: SummaryTable | FittedCurve) -> Steps:
    model = engine.model
    if isinstance(query, SummaryTable):
        level, subjects = query.level, {each: each for each in _quantities(model, query)}
    else:
        level, subjects = _CURVE_LEVEL, {x: _at(query, x) for x in _marks(model.constants[query.predictor])}
    require_few(len(subjects))
    rows, asked = {}, list[Subquery]()

    def answer(question: q.Summary) -> Result:
        asked.append(Subquery(question, solve(question)))
        return conclusion_of(asked[-1].steps)

    for subject, quantity in subjects.items():
        mean = answer(q.Summary("E", quantity, query.given))
        sd = answer(q.Summary("SD", quantity, query.given)) if isinstance(query, SummaryTable) else None
        interval = _interval(
            answer, q.Summary("CI", quantity, query.given, level), is_drawn=isinstance(mean, MonteCarloEstimate)
        )
        if not (isinstance(mean, Real) and isinstance(sd, Real | None) and interval):
            raise NoAnswerError("summaries.not_one_number", quantity=spell(quantity))
        label = shown_name(model, subject.name) if isinstance(subject, Name) else spell(subject)
        rows[label] = SummaryRow(subject, mean, sd, interval)
    return (Summarised(query, rows, tuple(asked), RegressionView(engine, query.given, level)),)


def _interval(answer: Callable[[q.Summary], Result], query: q.Summary, *, is_drawn: bool) -> Span | None:
    """A rising link carries the ends of an interval over, and its argument is easier to integrate."""
    link = query.quantity
    if isinstance(link, Call) and link.function in ("logistic", "exp") and not is_drawn:
        inner = _interval(answer, replace(query, quantity=link.argument), is_drawn=False)
        ends = (evaluate_scalar(Call(link.function, Name("end")), {"end": float(end)}) for end in inner or ())
        return inner and Span(*ends)
    match answer(query):
        case [Span() as interval]:
            return interval
    return None


def _quantities(model: Model, query: SummaryTable) -> list[Expr]:
    """`*` is each unknown that is a number and that something depends on, those on plates last."""
    typed = query.quantities
    if not typed:
        parents = parent_names(model) or set(model.variables)
        known = {*model.data, *(term.name for term in query.given.fixed)}
        unknowns = [
            each
            for each in model.variables.values()
            if each.name in parents - known and not (isinstance(each.domain, States) and _has_words(each.domain))
        ]
        unknowns.sort(key=lambda each: (bool(each.plates), each.place.line))
        typed = tuple(Name(dict(query.originals).get(each.name, each.name)) for each in unknowns)
    if not typed:
        raise NoAnswerError("queries.all_observed")
    members = ((listed_under(model, each.name) if isinstance(each, Name) else (), each) for each in typed)
    return [quantity for names, whole in members for quantity in (map(Name, names) if names else [whole])]


def _has_words(states: States) -> bool:
    return any(state.number is None for state in states.states)


def _marks(predictor: object) -> list[Expr]:
    """Round values near the two ends and the middle of a predictor's range."""
    assert isinstance(predictor, Series)
    low, high = float(predictor.floats.min()), float(predictor.floats.max())
    unit = Fraction(10) ** math.floor(math.log10((high - low) / 4 or 1))
    first, last = math.ceil(Fraction(repr(low)) / unit), math.floor(Fraction(repr(high)) / unit)
    return [
        Number(each * unit, f"{float(each * unit):.12g}") for each in dict.fromkeys((first, (first + last) // 2, last))
    ]


def _at(query: FittedCurve, value: Expr) -> Expr:
    return rewrite(query.formula, lambda node: value if isinstance(node, Index) else node)
