"""A table of summaries, with the pictures of a regression: intervals, the fitted curve and a predictive check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bayes_core.model.expressions import Expr, Name
from bayes_core.model.names import family_of
from bayes_core.model.regression import FittedCurve
from bayes_core.model.scope import members_of
from bayes_core.records.queries import PosteriorDerivation, PredictiveCheck, RegressionView, Summarised, SummaryRow
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Figure, Inline, Math, Table, listed, say
from mkdocs_bayes.explain.queries.framing import working_of
from mkdocs_bayes.explain.queries.marginal import percent_text
from mkdocs_bayes.explain.queries.plotting import padded
from mkdocs_bayes.explain.queries.writing import cell, resolving
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all
from mkdocs_bayes.figures import Axis, Band, Estimate, Floats, Intervals, Plot, Rule, Scatter, Trend

_MOST_ROWS = 20
_MOST_POINTS = 500
_MOST_AXES = 3
_LEAST_WIDTH = 0.03


@explain.register
def _summarised(step: Summarised, context: Context) -> Working:
    first = step.asked[0]
    shared = (each for asked in step.asked for each in asked.steps if isinstance(each, PosteriorDerivation))
    derived = explain_all(dict.fromkeys(shared), replace(context, query=first.query))
    steps = list(derived.steps)
    examples = [
        Details(Math(context.tex.query(asked.query)), body)
        for asked in step.asked[: len(step.asked) // len(step.rows)]
        if (body := working_of(asked.steps, asked.query, context))
    ]
    steps += [Details(say("regression.first_row"), examples)] if examples else []
    plot = [*derived.plot, *_figures(step, context)] if "plot" in context.options.parts else []
    return Working(
        steps=steps, result=_tables(step, context), remarks=derived.remarks, plot=plot, notices=derived.notices
    )


def _label(subject: Expr, context: Context) -> Inline:
    return context.tex.label(subject.name) if isinstance(subject, Name) else Math(context.tex.expression(subject))


def _tables(step: Summarised, context: Context) -> list[Block]:
    tex, query, rows = context.tex, step.query, list[list[Inline]]()
    for row in step.rows.values():
        fine = resolving(tex, [row.interval])
        rows.append([_label(row.subject, context), cell(fine, row.mean), cell(tex, row.sd), cell(fine, row.interval)])
    heading: Inline = say("regression.quantity")
    caption = None
    if isinstance(query, FittedCurve):
        heading = tex.label(query.predictor)
        caption = say("regression.curve_table", name=_label(query.quantities[0], context), predictor=heading)
    interval = say("plots.ci", level=percent_text(step.view.level))
    header = [heading, say("statistics.mean"), say("statistics.sd"), interval]
    if isinstance(query, FittedCurve):
        header, *rows = ([*each[:2], each[3]] for each in (header, *rows))
    if len(rows) <= _MOST_ROWS:
        return [Table(header, rows, caption)]
    shown, rest = rows[: _MOST_ROWS // 2], rows[_MOST_ROWS // 2 :]
    return [Table(header, shown), Details(say("regression.more_rows", count=len(rest)), [Table(header, rest)])]


def _figures(step: Summarised, context: Context) -> Iterator[Figure]:
    view, query = step.view, step.query
    if isinstance(query, FittedCurve):
        yield from _curve(view, query.formula, query.predictor, _label(query.quantities[0], context), context)
        return
    yield from _intervals(step, context)
    if not query.quantities:
        if curve := view.own_curve():
            yield from _curve(view, *curve, None, context)
        if context.first_time(("check", view.given, view.level)):
            yield from (_check(each, view, context) for each in view.checks())


def _intervals(step: Summarised, context: Context) -> Iterator[Figure]:
    """The members of each plate have a figure of their own, and the other quantities share one or a few."""
    view, level = step.view, percent_text(step.view.level)
    groups: dict[str, list[SummaryRow]] = {}
    for row in step.rows.values():
        family = family_of(row.subject.name) if isinstance(row.subject, Name) else None
        groups.setdefault(family[0] if family and family[0] in view.model.variables else "", []).append(row)
    alike = [("", rows) for rows in _of_one_scale(groups.pop("", []))]
    for name, rows in (*alike, *groups.items()):
        is_pooled = bool(name and view.model.variables[name].parents)
        alone = dict(zip(map(Name, members_of(view.model, name)), view.alone(name), strict=False)) if is_pooled else {}
        estimates = [
            Estimate(_label(subject, context), float(span.low), float(mean), float(span.high), alone.get(subject))  # type: ignore[call-overload]
            for subject, mean, _, span in rows
        ]
        observed = [each.observed for each in estimates if each.observed is not None]
        values = [*observed, *(end for each in estimates for end in (each.low, each.high))]
        axis = Axis(context.tex.label(name) if name else say("regression.value"), *padded(min(values), max(values)))
        label = say("regression.mean_and_interval", level=level)
        drawing = Intervals(
            axis, estimates, label, say("plots.alone") if observed else None, None if name else Rule(0, "0")
        )
        names = context.tex.label(name) if name else listed(each.label for each in estimates[:_MOST_ROWS])
        yield Figure(drawing, say("regression.intervals", names=names), say("plots.shrinkage") if observed else None)


def _of_one_scale(rows: Sequence[SummaryRow]) -> list[list[SummaryRow]]:
    """Beside a far larger intercept, a slope's interval would be a dot. Such quantities get axes of their own."""
    figures: list[list[SummaryRow]] = []
    for row in rows:
        own = next((each for each in figures if _share_an_axis([*each, row])), None)
        if own is None and len(figures) < _MOST_AXES:
            figures.append([row])
        else:
            (own or figures[-1]).append(row)
    return figures


def _share_an_axis(rows: Sequence[SummaryRow]) -> bool:
    spans = [(float(row.interval.low), float(row.interval.high)) for row in rows]
    whole = max(high for _, high in spans) - min(low for low, _ in spans)
    return min(high - low for low, high in spans) >= _LEAST_WIDTH * whole


def _curve(
    view: RegressionView, formula: Expr, predictor: str, name: Inline | None, context: Context
) -> Iterator[Figure]:
    is_new = context.first_time(("curve", formula, view.given))
    if not (is_new or name) or not (bands := view.curve(formula, predictor)):
        return
    tex, level, (low, median, high) = context.tex, percent_text(view.level), bands.credible
    marks: list[Band | Trend | Scatter] = []
    heights = [low, high]
    if bands.prediction is not None:
        lowest, highest = bands.prediction
        marks.append(Band(bands.x, lowest, highest, say("plots.prediction_interval", level=level), is_faint=True))
        heights += [lowest, highest]
    marks.append(Band(bands.x, low, high, say("plots.ci", level=level)))
    kind = "posterior" if view.is_informed else "prior"
    marks.append(Trend(bands.x, median, say(f"regression.{kind}_median")))
    caption = None
    if bands.points:
        x, y = bands.points
        kept = np.random.default_rng(0).permutation(len(x))[:_MOST_POINTS]
        marks.append(Scatter(x[kept], y[kept], say("regression.data")))
        heights.append(y[kept])
        if len(kept) < len(x):
            caption = say("regression.some_points", shown=len(kept), total=len(x))
    vertical = name or tex.label(bands.observed or "")
    plot = Plot(_axis(tex.label(predictor), [bands.x]), marks, _axis(vertical, heights))
    yield Figure(plot, say("regression.curve", name=vertical, predictor=tex.label(predictor)), caption)


def _axis(label: Inline, values: Sequence[Floats]) -> Axis:
    return Axis(label, *padded(min(float(each.min()) for each in values), max(float(each.max()) for each in values)))


def _check(check: PredictiveCheck, view: RegressionView, context: Context) -> Figure:
    x, (low, _, high), observed = check.x, check.replicated, check.observed
    if check.is_discrete:
        x = np.repeat(x, 2)[1:]
        low, high, observed = (np.repeat(each, 2)[:-1] for each in (low, high, observed))
    name, kind = context.tex.label(check.name), "posterior" if view.is_informed else "prior"
    marks: list[Band | Trend] = [
        Band(x, low, high, say("regression.replicated", level=percent_text(view.level))),
        Trend(x, observed, say("regression.data"), is_observed=True),
    ]
    plot = Plot(_axis(name, [x]), marks, Axis(say("regression.share"), 0, 1.02))
    return Figure(plot, say("regression.check", name=name), say(f"regression.{kind}_check", count=check.rows))
