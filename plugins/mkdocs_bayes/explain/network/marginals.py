"""Every marginal, as bars inside the diagram's nodes and as a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bayes_core.network.queries.steps import EveryMarginal, PassedBack
from bayes_core.rounding import Real
from mkdocs_bayes.document import Formula, Inline, Joined, Line, Math, Paragraph, Step, Table, listed, say
from mkdocs_bayes.explain.graph import MOST_NODES, graph_figure, question_marks, shown_nodes
from mkdocs_bayes.explain.network.answers import bar
from mkdocs_bayes.explain.network.opening import remarks_on
from mkdocs_bayes.explain.network.writer import Writer, cast_in, free_letter
from mkdocs_bayes.explain.typeset import symbol
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_STATES = 6


@explain.register
def _passed_back(step: PassedBack, context: Context) -> Working:
    writer = Writer(context.tex, step.product)
    letter, conditions = symbol(free_letter(context.tex, "vwq").upper()), writer.conditions()
    sums = rf"\sum_{{\setminus {letter}}}"
    sentences = (say("marginals.each", name=Math(letter), sum=Math(sums)), *remarks_on(writer, context))
    pieces = [sums, *writer.factors(step.product.parts)]
    formula = Formula([Line(writer.probability([letter], conditions), r"\propto" if conditions else "=", pieces)])
    body = [Paragraph(Joined(sentences)), formula, Paragraph(say("marginals.pass_back"))]
    return Working(steps=[Step(say("marginals.title"), body)])


def _likeliest(masses: Sequence[Real]) -> list[int]:
    return sorted(sorted(range(len(masses)), key=lambda at: -float(masses[at]))[:_MOST_STATES])


@explain.register
def _every_marginal(step: EveryMarginal, context: Context) -> Working:
    context, cast = cast_in(context, step.cast), step.cast
    tex, marks = context.tex, question_marks(context, cast.asked, cast.given)
    if len(cast.asked) > MOST_NODES:
        # Too many to draw: those around the evidence are the ones that it has moved.
        marks = replace(marks, focus=[term.name for term in cast.given.fixed][: MOST_NODES // 3])
    bars = {}
    for name in (name for name in shown_nodes(cast.model, marks) if name in cast.asked):
        masses, states = step.marginals[name], cast.states[name]
        bars[name] = [bar(tex, tex.state_label(name, states[at].label), masses[at]) for at in _likeliest(masses)]
    notes: list[Inline] = []
    if any(len(cast.states[name]) > _MOST_STATES for name in bars):
        notes.append(say("marginals.some_states", count=_MOST_STATES))
    figure = graph_figure(context, replace(marks, bars=bars), notes[0] if notes else None)
    if len(bars) < len(cast.asked):
        notes.append(say("marginals.some_variables", shown=len(bars), count=len(cast.asked)))
    rows = [
        [tex.label(name), listed(Joined((each.label, each.text), ":\u00a0") for each in own)]
        for name, own in bars.items()
    ]
    caption = Joined(tuple(notes), " · ") if notes else None
    return Working(
        graph=[figure], result=[Table([say("network.variable"), say("marginals.distribution")], rows, caption)]
    )
