"""What surrounds the working: shared derivations, side questions, and the statement of the result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

from bayes_core.answers.answer import NamedDistribution, Span, Step
from bayes_core.messages import Message
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.groups import shown_name
from bayes_core.model.model import Model
from bayes_core.numerics.rounding import Real
from bayes_core.records.queries import (
    Concluded,
    GroupsView,
    Impossible,
    JointView,
    MarginalView,
    Narrowed,
    PosteriorDerivation,
    Restated,
    SequentialUpdate,
    SingleValue,
    Subquery,
    Totalled,
    TurnedNumerical,
    Unrelated,
    WrittenOut,
)
from bayes_core.structs import replace
from mkdocs_bayes import document
from mkdocs_bayes.document import Block, Formula, Inline, Joined, Math, Paragraph, listed, say
from mkdocs_bayes.explain.equations import distributed_as, equal, formula, result_of
from mkdocs_bayes.explain.headline import headline
from mkdocs_bayes.explain.queries.writing import law_pieces, numbers_in, of, resolving, value_of, with_given
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, answered, explain, explain_all, unfinished


def without_views(steps: Iterable[Step]) -> list[Step]:
    """The steps of another question, without its result or its pictures."""
    return [
        step
        for step in steps
        if not isinstance(step, MarginalView | JointView | GroupsView | SequentialUpdate | Concluded)
    ]


def working_of(steps: Iterable[Step], query: q.Query, context: Context) -> Sequence[Block]:
    return explain_all(without_views(steps), replace(context, query=query)).steps


def distributed(context: Context, name: str, named: NamedDistribution, reason: Inline | None = None) -> Formula:
    """θ | X ∼ Beta(3, 1)"""
    left = with_given(context.tex.name(name), context)
    is_exact = context.options.method != "laplace" and context.tex.writes_exactly(*numbers_in(named))
    return formula(left, distributed_as(law_pieces(context.tex, named), reason, is_exact=is_exact))


def _by_group(reason: Message, model: Model) -> Message:
    """With a[west] for the member a2."""

    def renamed(slot: object) -> object:
        if isinstance(slot, list | tuple):
            return list(map(renamed, slot))
        return shown_name(model, slot) if isinstance(slot, str) else slot

    return Message(reason.key, **{name: renamed(slot) for name, slot in reason.slots.items()})


def _and_then(first: Inline, rest: Inline) -> Inline:
    return say("beliefs.reasons", first=first, rest=rest)


@explain.register
def _derived(step: PosteriorDerivation, context: Context) -> Working:
    is_new = context.first_time(step)
    working = explain_all((each for each in step.steps if is_new or unfinished(each) in context.shown), context)
    if step.reasons and working.steps and context.first_time(step.reasons):
        reasons = [_by_group(each, context.model) for each in step.reasons]
        first: Inline = Joined((reasons[0],))
        why = Paragraph(say("beliefs.why", reasons=reduce(_and_then, reasons[1:], first)))
        return replace(working, steps=[why, *working.steps])
    return working


@explain.register
def _subquery(step: Subquery, context: Context) -> Working:
    working = explain_all(without_views(step.steps), replace(context, query=step.query))
    is_whole = context.outermost is not None and answered(context.outermost) in context.shown
    return Working(steps=working.steps, result=working.result if is_whole else ())


@explain.register
def _written_out(step: WrittenOut, context: Context) -> Working:
    tex = Typesetter(step.model, context.options)
    return explain_all(step.steps, replace(context, model=step.model, tex=tex, query=step.query))


@explain.register
def _unrelated(step: Unrelated, context: Context) -> Working:
    # Another part of the same question may depend on these data.
    if context.is_inner and isinstance(context.outermost, q.Arithmetic | q.Composite):
        return Working()
    return Working(
        remarks=[Paragraph(say("beliefs.unrelated", names=listed(Math(symbol(each)) for each in step.names[:6])))]
    )


@explain.register
def _narrowed(step: Narrowed, context: Context) -> Working:
    event = Math(context.tex.expression(step.event))
    if step.indicator:
        return Working(steps=[Paragraph(say("beliefs.indicated", event=event, name=Math(symbol(step.indicator))))])
    return Working(steps=[Paragraph(say("beliefs.narrowed", event=event))])


@explain.register
def _single_value(step: SingleValue, context: Context) -> Working:
    tex, remarks = context.tex, list[Block]()
    remarks.append(Paragraph(say("beliefs.single_value", name=Math(symbol(step.name)))))
    if step.density is not None:
        line = formula(of(context, "p", tex.assignment(step.name, step.value)), value_of(tex, step.density))
        remarks += [Paragraph(say("beliefs.density_there")), line]
    return Working(remarks=remarks)


@explain.register
def _impossible(step: Impossible, context: Context) -> Working:
    return Working(steps=[Paragraph(say("beliefs.impossible"))])


@explain.register
def _totalled(step: Totalled, context: Context) -> Working:
    return Working(steps=[Paragraph(say("beliefs.totalled"))])


@explain.register
def _turned_numerical(step: TurnedNumerical, context: Context) -> Working:
    if not context.first_time(step):
        return Working()
    return Working(steps=[Paragraph(say("beliefs.turned_numerical", asked=Math(context.tex.expression(step.asked))))])


@explain.register
def _restated(step: Restated, context: Context) -> Working:
    if not context.first_time(("restated", step.variable.name, step.distribution)):
        return Working()
    line = distributed(context, step.variable.name, step.distribution, say("beliefs.nothing_unknown"))
    return Working(steps=[document.Step(say("beliefs.distribution", name=Math(symbol(step.variable.name))), [line])])


@explain.register
def _concluded(step: Concluded, context: Context) -> Working:
    value, query, tex = step.value, context.query, context.tex
    remarks = [Paragraph(say("beliefs.is_density"))] if step.is_density else []
    if isinstance(value, NamedDistribution) and isinstance(query, q.Probability):
        if not tex.writes_exactly(*numbers_in(value)):
            remarks.append(Paragraph(say("beliefs.rounded")))
        line = distributed(context, query.subject.free[0], value)
        return Working(result=[line], remarks=remarks, inline=[Math("".join(law_pieces(tex, value)))])
    left = tex.query(query)
    if step.is_density and isinstance(query, q.Probability):
        left = of(context, "p", *tex.terms(query.subject))
        if isinstance(value, Real):
            return Working(result=[formula(left, *result_of(tex, value))], remarks=remarks)
    if isinstance(value, Expr):
        line = formula(left, equal(tex.summands(value)))
        return Working(result=[line], remarks=remarks, inline=[Math(tex.expression(value))])
    if isinstance(value, list) and (spans := [each for each in value if isinstance(each, Span)]):
        return Working(result=headline(query, value, resolving(tex, spans)))
    if isinstance(query, q.Summary) and isinstance(value, str | list):
        name = query.quantity.name if isinstance(query.quantity, Name) else ""
        items: list[Inline] = [
            Math(tex.number(each)) if isinstance(each, Real) else tex.state_label(name, str(each))
            for each in ([value] if isinstance(value, str) else value[:12])
        ]
        modes = listed([*items, *(["…"] if isinstance(value, list) and len(value) > 12 else [])])
        return Working(result=[Paragraph(Joined((Math(tex.query(query)), modes), ": "))], inline=[modes])
    return Working(remarks=remarks)
