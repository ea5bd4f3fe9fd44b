"""Answers side by side: under rival priors, as the data arrive, and for each member of a list."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.answers.answer import NamedDistribution, Step, conclusion_of
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Univariate
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr
from bayes_core.model.model import Distribution, Mixture, PointMass
from bayes_core.numerics.rounding import Real
from bayes_core.records.queries import (
    GroupsView,
    JointView,
    Listed,
    MarginalView,
    PosteriorDerivation,
    PriorComparison,
    SequentialUpdate,
    if_any,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Figure, Inline, Joined, Math, Paragraph, Table, listed, say
from mkdocs_bayes.explain.headline import in_prose
from mkdocs_bayes.explain.queries.framing import working_of
from mkdocs_bayes.explain.queries.marginal import kind_of, name_of, state_label, statistics_table
from mkdocs_bayes.explain.queries.plotting import is_drawable, overlay
from mkdocs_bayes.explain.queries.writing import NOTHING, asked_level, cell, law_pieces
from mkdocs_bayes.explain.statement import prior_pieces
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all

_MOST_CURVES = 6
_MOST_WORKED = 4
Labelled = Sequence[tuple[Inline, Univariate | None]]


def _view_in(steps: Sequence[Step]) -> MarginalView | None:
    return next((step for step in steps if isinstance(step, MarginalView)), None)


def _overlaid(
    view: MarginalView, labelled: Labelled, description: str, context: Context, main: slice = slice(None)
) -> list[Figure]:
    drawn = [(label, each) for label, each in labelled if is_drawable(each)]
    if (
        "plot" not in context.options.parts
        or not 1 < len(drawn) <= 2 * _MOST_CURVES
        or len({each.discrete for _, each in drawn}) > 1
    ):
        return []
    name = name_of(view, context.tex)
    plot = if_any(lambda: overlay(name, drawn, main))
    return [Figure(plot, say(description, kind=kind_of(view), name=name))] if plot else []


def _answer(query: q.Query, steps: Sequence[Step], tex: Typesetter) -> Inline | None:
    """The answer as one cell; None for a distribution that has no short form."""
    result, view = conclusion_of(steps), _view_in(steps)
    if isinstance(result, NamedDistribution):
        return Math("".join(law_pieces(tex, result)))
    if isinstance(result, Expr):
        return Math(tex.expression(result))
    if view and view.is_answer and is_drawable(view.distribution):
        if named := view.distribution.named:
            return Math("".join(law_pieces(tex, named)))
        if not view.distribution.discrete:
            return None
    if isinstance(result, list) and isinstance(result[0], Real | str):
        return listed(cell(tex, each) if isinstance(each, Real) else str(each) for each in result[:_MOST_CURVES])
    return result if isinstance(result, str) else NOTHING if result is None else in_prose(query, result, tex)


def _answers(
    heading: Sequence[Inline], rows: Sequence[tuple[Inline, q.Query, Sequence[Step]]], tex: Typesetter
) -> Table:
    cells = [answer for _, query, steps in rows if (answer := _answer(query, steps, tex)) is not None]
    if len(cells) == len(rows):
        return Table(heading, [[label, each] for (label, _, _), each in zip(rows, cells, strict=True)])
    views = ((label, _view_in(steps)) for label, _, steps in rows)
    return statistics_table(tex, heading[0], [(label, view.distribution if view else None) for label, view in views])


def _prior(prior: Distribution | Mixture | PointMass, tex: Typesetter) -> Math:
    return Math("".join(prior_pieces(prior, tex)))


def _captioned(blocks: Sequence[Block], caption: Inline) -> list[Block]:
    return [replace(each, caption=caption) if isinstance(each, Table | Figure) else each for each in blocks]


@explain.register
def _prior_comparison(step: PriorComparison, context: Context) -> Working:
    tex, query, heading = context.tex, context.query, say("statistics.prior")
    labels = [_prior(rival.prior, tex) for rival in step.rivals]
    steps: list[Block] = []
    for label, rival in zip(labels, step.rivals, strict=True):
        if body := working_of(rival.steps, query, context):
            steps.append(Details(Math(rf"{symbol(step.name)} \sim {label.tex}"), body))
    if steps and context.first_time("each prior"):
        steps.insert(0, Paragraph(say("comparisons.each_prior")))
    rows = [(label, query, rival.steps) for label, rival in zip(labels, step.rivals, strict=True)]
    result, summary, plot = _answers([heading, Math(tex.query(query))], rows, tex), list[Block](), list[Block]()
    views = [view for rival in step.rivals if (view := _view_in(rival.steps))]
    if len(views) == len(labels) and context.first_time(("rivals", views[0].key)):
        labelled = [(label, view.distribution) for label, view in zip(labels, views, strict=True)]
        if len(result.header) == 2 and all(is_drawable(each) for _, each in labelled):
            summary.append(statistics_table(tex, heading, labelled, asked_level(query)))
        priors = [(label, view.prior) for label, view in zip(labels, views, strict=True)]
        plot = [
            replace(figure, caption=caption)
            for each, key, caption in (
                (priors, "plots.rival_priors", say("comparisons.priors")),
                (labelled, "plots.rivals", say("comparisons.under_each", kind=kind_of(views[0]))),
            )
            for figure in _overlaid(views[0], each, key, context)
        ]
    for label, rival in zip(labels, step.rivals, strict=True):
        update = explain_all((each for each in rival.steps if isinstance(each, SequentialUpdate)), context)
        summary += _captioned(update.summary, label)
        plot += _captioned(update.plot, label)
    evidences = tuple(rival.evidence for rival in step.rivals)
    if any(evidences) and context.first_time(("evidences", evidences)):
        body_rows = [
            [label, cell(tex, each.evidence), cell(tex, each.factor)]
            for label, each in zip(labels, step.rivals, strict=True)
        ]
        summary += [
            Table([heading, say("comparisons.evidence"), say("comparisons.factor")], body_rows),
            Paragraph(say("comparisons.improper" if None in evidences else "comparisons.factors")),
        ]
    return Working(steps=steps, result=[result], summary=summary, plot=plot)


@explain.register
def _sequential_update(step: SequentialUpdate, context: Context) -> Working:
    if not context.first_time(step):
        return Working()
    tex, view, heading = context.tex, step.view, say("comparisons.observations")
    stages = [(f"{count:,}", each) for count, each in step.stages]
    finite, caption = view.distribution, say("comparisons.progress", name=name_of(view, tex))
    if isinstance(finite, Finite) and not finite.numeric:
        header = [heading, *(state_label(view, finite, k, tex) for k in finite.order)]
        rows = [
            [label, *(cell(tex, each.mass_at(k)) for k in finite.order)]
            for label, each in stages
            if isinstance(each, Finite)
        ]
        return Working(summary=[Table(header, rows, caption)])
    table = replace(statistics_table(tex, heading, stages, asked_level(context.query)), caption=caption)
    notes = [Paragraph(say("comparisons.not_yet"))] if any(each is None for _, each in stages) else []
    brief = Typesetter(tex.model, replace(tex.options, numbers="decimals"))
    curves = [
        (
            Joined(
                (
                    say("comparisons.after", count=count),
                    *([Math("".join(law_pieces(brief, each.named)))] if each and each.named else []),
                ),
                ": ",
            ),
            each,
        )
        for count, each in step.stages
    ]
    if plot := _overlaid(view, curves, "plots.progress", context, slice(-2, None)):
        # Its last curve is the posterior, which then needs no plot of its own.
        context.shown.add(("marginal", view.key))
    return Working(summary=[table, *notes], plot=plot)


@explain.register
def _listed(step: Listed, context: Context) -> Working:
    tex = context.tex
    shared = [
        each for side_question in step.answers for each in side_question.steps if isinstance(each, PosteriorDerivation)
    ]
    first, *others = (side_question.query.given for side_question in step.answers)
    # Members of a plate share their data, though the question may name it in another way.
    by_state = isinstance(context.query, q.Conditional | q.BestAction) and any(
        each != first for each in others or [context.query.given]
    )
    steps = [] if by_state else list(explain_all(shared, context).steps)
    worked = step.answers if len(step.answers) <= _MOST_WORKED else step.answers[:1]
    for side_question in worked:
        if body := working_of(side_question.steps, side_question.query, context):
            asked = Math(tex.query(side_question.query))
            steps.append(Details(asked if worked is step.answers else say("comparisons.example", question=asked), body))
    rows = [
        (Math(tex.query(side_question.query)), side_question.query, side_question.steps)
        for side_question in step.answers
    ]
    result = _answers([say("comparisons.question"), say("comparisons.answer")], rows, tex)
    pictures = [
        each
        for side_question in step.answers
        for each in side_question.steps
        if isinstance(each, GroupsView | JointView)
    ]
    views = [(side_question, view) for side_question in step.answers if (view := _view_in(side_question.steps))]
    plot = list(explain_all(pictures, context).plot)
    if by_state and views:
        labelled = [
            (Math(", ".join(tex.terms(side_question.query.given))), view.distribution) for side_question, view in views
        ]
        plot = list(_overlaid(views[0][1], labelled, "plots.by_state", context))
    elif not pictures and len(views) <= _MOST_CURVES:
        plot = [
            each
            for side_question, view in views
            for each in explain(view, replace(context, query=side_question.query)).plot
        ]
    is_joint = isinstance(context.query, q.Probability) and len(context.query.subject.free) > 1 and not by_state
    are_tied = len({part for _, each in views for part in each.key[1:]}) == 1
    remarks = [Paragraph(say("comparisons.not_joint"))] if is_joint and are_tied else []
    return Working(steps=steps, result=[result], remarks=remarks, plot=plot)
