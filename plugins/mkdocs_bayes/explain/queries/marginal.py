"""The summary table and the plot of one quantity."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from bayes_core.answers.answer import Span
from bayes_core.distributions.finite import Finite, log_total
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.model import questions as q
from bayes_core.model.expressions import Compare, Name, Number
from bayes_core.numerics.rounding import Real, rounded
from bayes_core.records.queries import USUAL_LEVEL, MarginalView, SummaryStatistics, if_any
from mkdocs_bayes.document import Block, Figure, Inline, Math, Paragraph, Phrase, Table, listed, say
from mkdocs_bayes.explain.equations import in_line, result_of
from mkdocs_bayes.explain.listing import GAP
from mkdocs_bayes.explain.queries.framing import distributed
from mkdocs_bayes.explain.queries.plotting import Range, axis_for, bulk, is_drawable, mark_of, overlay, support_of
from mkdocs_bayes.explain.queries.row_choice import chosen_rows, last_that_matters
from mkdocs_bayes.explain.queries.writing import (
    NOTHING,
    asked_level,
    cell,
    interval_kind,
    is_short,
    of,
    placing,
    resolving,
)
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import Axis, Bar, Bars, Columns, Curve, Plot, Role, Rule

_MOST_BARS = 20
_LONG = 200
_INTERVAL_LABELS = {
    "credible": ("plots.ci", "plots.hdi"),
    "prediction": ("plots.prediction_interval", "plots.plain_hdi"),
    "plain": ("statistics.usual_range", "plots.plain_hdi"),
}


def kind_of(view: MarginalView, topic: str = "plots") -> Phrase:
    return say("laplace.name") if view.is_approximate else say(f"{topic}." + view.kind.replace(" ", "_"))


def name_of(view: MarginalView, tex: Typesetter) -> Inline:
    return tex.label(view.shown.name) if isinstance(view.shown, Name) else Math(tex.expression(view.shown))


@explain.register
def _marginal_view(step: MarginalView, context: Context) -> Working:
    is_new = context.first_time(("marginal", step.key))
    is_newly_shaded = bool(step.shaded) and context.first_time(("shaded", step.key, step.shaded))
    result, summary, plot = list[Block](), list[Block](), list[Block]()
    if step.is_answer and step.distribution is not None:
        result = _stated(step, step.distribution, context)
    is_summed_up = (
        step.marked is None and "answer" in context.options.parts and context.first_time(("summary", step.key))
    )
    if is_summed_up and is_drawable(step.distribution) and not _is_yes_no(step.distribution):
        summary = summary_of(step, step.distribution, context)
    if step.is_answer and step.distribution and not result and step.distribution.named is None:
        result, summary = summary or summary_of(step, step.distribution, context), []
    if "plot" in context.options.parts:
        plot = _ingredients(step, context)
        if (is_new or is_newly_shaded) and step.distribution is not None:
            distribution = step.distribution
            plot += if_any(lambda: _figures(step, distribution, context, in_full=is_new)) or []
    return Working(result=result, summary=summary, plot=plot)


def _is_yes_no(distribution: Univariate) -> bool:
    if isinstance(distribution, Finite):
        return len(distribution.positions) <= 2
    return distribution.discrete and support_of([distribution]) == (0, 1)


def state_label(step: MarginalView, finite: Finite, position: int, tex: Typesetter) -> Inline:
    label = finite.label_at(position)
    return tex.state_label(step.shown.name, label) if isinstance(step.shown, Name) else label


def _stated(step: MarginalView, distribution: Univariate, context: Context) -> list[Block]:
    """A distribution with finitely many values is stated as a table of them."""
    low, high = support_of([distribution])
    if not distribution.discrete or not isinstance(step.shown, Name) or (distribution.named and high - low >= 100_000):
        return []
    tex, finite = context.tex, Finite.tabulated(distribution, 1e-4, most_exact=200)
    order, best = finite.order, int(finite.log_masses.argmax())
    logs, count = finite.log_masses[list(order)], None
    if finite.endless:
        count = int(last_that_matters(np.arange(len(logs), dtype=float), logs, tex.options.digits)) + 1
    shown = chosen_rows(logs, count=count)
    masses = iter(_masses(tex, [finite.mass_at(order[k]) for k in shown if k is not None]))
    rows = [[GAP, GAP] if k is None else [state_label(step, finite, order[k], tex), next(masses)] for k in shown]
    stressed = tuple(
        at for at, k in enumerate(shown) if k is not None and finite.masses[order[k]] > finite.masses[best] - 1e-12
    )
    table = Table(
        [name_of(step, tex), Math(of(context, "P", step.shown))],
        rows,
        stressed=stressed if len(stressed) < len(rows) else (),
    )
    return [distributed(context, step.shown.name, distribution.named), table] if distribution.named else [table]


def _masses(tex: Typesetter, masses: Sequence[Real]) -> list[Math]:
    """One column in one style: each fraction beside its decimal, or decimals alone."""
    start = 0 if all(map(is_short, masses)) or tex.options.numbers == "fractions" else -1
    return [Math(in_line("", *result_of(tex, mass)[start:])) for mass in masses]


def summary_of(step: MarginalView, distribution: Univariate, context: Context) -> list[Block]:
    tex, level = context.tex, asked_level(context.query)
    columns = [(kind_of(step, "statistics"), SummaryStatistics.of(distribution, level))]
    if step.prior is not None:
        columns.insert(0, (say("statistics.prior"), SummaryStatistics.of_prior(step.prior, level)))
    found = [(each, placing(tex, each.mean, each.sd, each.interval)) for _, each in columns]
    rows: list[list[Inline]] = [
        [say("statistics.mean"), *(cell(fine, each.mean) for each, fine in found)],
        [say("statistics.mode"), *(_modes(fine, each.modes) for each, fine in found)],
        [say("statistics.sd"), *(cell(tex, each.sd) for each, _ in found)],
        [_interval_heading(step, context.query), *(cell(fine, each.interval) for each, fine in found)],
    ]
    lacks = any(None in (each.mean, each.modes, each.sd, each.interval) for each, _ in found)
    table = Table([name_of(step, tex), *(heading for heading, _ in columns)], rows)
    return [table, *([Paragraph(say("statistics.missing"))] if lacks else [])]


def statistics_table(
    tex: Typesetter,
    heading: Inline,
    labelled: Sequence[tuple[Inline, Univariate | None]],
    level: Fraction = USUAL_LEVEL,
) -> Table:
    """Several distributions, with a row for each."""
    rows: list[list[Inline]] = []
    for label, distribution in labelled:
        statistics = None if distribution is None else SummaryStatistics.of(distribution, level, with_modes=False)
        mean, sd, interval = (statistics.mean, statistics.sd, statistics.interval) if statistics else (None, None, None)
        fine = placing(tex, mean, sd, interval)
        rows.append([label, cell(fine, mean), cell(tex, sd), cell(fine, interval)])
    return Table(
        [
            heading,
            say("statistics.mean"),
            say("statistics.sd"),
            say("statistics.usual_range", level=percent_text(level)),
        ],
        rows,
    )


def percent_text(level: Fraction) -> str:
    return f"{rounded(level * 100, 8)}%"


def _interval_heading(view: MarginalView, query: q.Query) -> Phrase:
    key = "statistics.usual_interval" if view.kind in ("prior", "posterior") else "statistics.usual_range"
    # Beside a highest-density interval, its name must tell the two apart.
    is_beside_hdi = isinstance(query, q.Summary) and query.statistic == "HDI"
    return say("statistics.equal_tailed" if is_beside_hdi else key, level=percent_text(asked_level(query)))


def _modes(tex: Typesetter, modes: Sequence[Real | str] | None) -> Inline:
    if modes is None:
        return NOTHING
    if not 0 < len(modes) <= 3:
        return say("statistics.no_single_mode")
    shown = [each if isinstance(each, str) else cell(tex, each) for each in modes]
    return shown[0] if len(shown) == 1 else listed(shown)


def _ingredients(step: MarginalView, context: Context) -> list[Block]:
    parts = step.ingredients
    if not 1 < len(parts) <= 6 or not context.first_time(("ingredients", frozenset(part.key for part in parts))):
        return []
    drawn = [(name_of(part, context.tex), part.distribution) for part in parts if is_drawable(part.distribution)]
    if len(drawn) < len(parts) or len({each.discrete for _, each in drawn}) > 1:
        return []
    names = listed(name for name, _ in drawn)
    return [Figure(overlay(names, drawn), say("plots.side_by_side", kind=kind_of(parts[0]), names=names))]


def _figures(step: MarginalView, distribution: Univariate, context: Context, *, in_full: bool) -> list[Block]:
    """A later question shades its own range, and leaves out the prior and the likelihood."""
    tex, name, kind = context.tex, name_of(step, context.tex), kind_of(step)
    if _is_yes_no(distribution) or not is_drawable(distribution):
        return [_bars(step, Finite.tabulated(distribution, 0, most_exact=2), tex)] if in_full else []
    # An approximation is drawn over the true distribution, which takes the prior's place.
    prior = step.true_distribution if step.is_approximate else step.prior if in_full else None
    focus, behind = bulk(distribution), say("laplace.true" if step.is_approximate else "plots.prior")
    prior_focus = None if prior is None else if_any(lambda: bulk(prior))
    shaded = [(float(low), float(high)) for low, high in step.shaded]
    support = support_of([distribution, *([prior] if prior else [])])
    beside = [(end, end) for span in shaded for end in span if support[0] < end < support[1]]
    beside += [(float(step.marked),) * 2] if step.marked is not None else []
    has_likelihood = in_full and not distribution.discrete and step.has_likelihood and not step.is_approximate
    likely = _likely_range(step, focus, support) if has_likelihood else None
    # A prior over a long list of values is mostly a tail, which is not worth the room.
    is_long = isinstance(prior, Finite) and len(prior.positions) > _LONG
    beside += [each for each in (likely, None if is_long else prior_focus) if each]
    axis = axis_for(name, [focus], beside, support, whole=distribution.discrete)
    marks: list[Curve | Columns] = [mark_of(prior, prior_focus, axis, behind, "prior")] if prior and prior_focus else []
    if likely and (curve := _likelihood(step, likely, axis)):
        marks.append(curve)
    role: Role = "prior" if step.kind == "prior" else "posterior"
    marks.append(mark_of(distribution, focus, axis, kind, role, shaded, _shaded_label(context) if shaded else None))
    digits = resolving(tex, [Span(*focus)]).options.digits - 1 or 1
    low, high = (str(rounded(Fraction(end), digits)) for end in focus)
    description = say("plots.description", kind=kind, name=name, low=low, high=high)
    is_beyond = bool(shaded) and not marks[-1].shaded
    rules = []
    if step.marked is not None and axis.low <= step.marked <= axis.high:
        weighed = Compare((step.shown, Number(step.marked)), ("=",))
        rules.append(Rule(float(step.marked), Math(tex.term(q.Event(weighed)))))
    return (
        [Figure(Plot(axis, [*marks, *rules]), description, say("plots.beyond") if is_beyond else None)]
        if in_full or not is_beyond
        else []
    )


def _shaded_label(context: Context) -> Inline:
    query, tex = context.query, context.tex
    if isinstance(query, q.Summary) and query.level:
        equal_tailed, highest = _INTERVAL_LABELS[interval_kind(context.model, query.quantity)]
        return say(highest if query.statistic == "HDI" else equal_tailed, level=Math(tex.percent(query.level)))
    return Math(", ".join(tex.terms(query.subject)) if isinstance(query, q.Probability) else tex.query(query))


def _bars(step: MarginalView, finite: Finite, tex: Typesetter) -> Figure:
    likeliest = np.argsort(-finite.log_masses, kind="stable")[:_MOST_BARS].tolist()
    tops = [k for k in finite.order if k in likeliest and finite.masses[k] >= finite.masses.max() * (1 - 1e-11)]
    stressed = tops if len(tops) < len(likeliest) else []
    bars = [
        Bar(state_label(step, finite, k, tex), float(finite.masses[k]), cell(tex, finite.mass_at(k)), k in stressed)
        for k in finite.order
        if k in likeliest
    ]
    key, states = (
        "plots.bars" if len(tops) == 1 else "plots.tied_bars",
        listed(state_label(step, finite, k, tex) for k in tops),
    )
    return Figure(Bars(bars), say(key, kind=kind_of(step), name=name_of(step, tex), state=states))


def _likely_range(step: MarginalView, focus: Range, support: Range) -> Range | None:
    """Where, within sight of the posterior, the likelihood is not small beside its top."""
    reach = 8 * (focus[1] - focus[0])
    points = np.linspace(max(focus[0] - reach, support[0]), min(focus[1] + reach, support[1]), 202)[1:-1]
    logs = step.log_likelihood(points)
    high = points[logs >= logs.max() - 4]
    return (float(high[0]), float(high[-1])) if math.isfinite(logs.max()) else None


def _likelihood(step: MarginalView, likely: Range, axis: Axis) -> Curve | None:
    """Scaled to an area of 1 over the axis, so that it can stand beside the densities."""
    stride = (axis.high - axis.low) / 400
    logs = step.log_likelihood(axis.low + stride * np.arange(0.5, 400))
    scale = log_total(logs) + math.log(stride)
    if not math.isfinite(scale):
        return None
    focus = (max(likely[0], axis.low), min(likely[1], axis.high))

    def height(points: Floats) -> Floats:
        return np.exp(step.log_likelihood(points) - scale)

    focus = focus if focus[0] < focus[1] else (axis.low, axis.high)
    return Curve(height, focus, say("plots.likelihood"), "likelihood", rescaled=partial(_likelihood, step, likely))
