"""Every marginal, as bars inside the diagram's nodes and as a table."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.numerics.rounding import Real
from bayes_core.records.elimination import EveryMarginal, PassedBack
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Inline, Joined, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.elimination.answers import bar, by_state
from mkdocs_bayes.explain.elimination.opening import general_product, indicator_note, marks_of, remarks_on
from mkdocs_bayes.explain.elimination.writer import ProductWriter, free_letter, in_query_context
from mkdocs_bayes.explain.equations import equal, formula, proportional
from mkdocs_bayes.explain.graph import graph_figure, shown_nodes
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_STATES = 6
_MOST_LISTED = 60


@explain.register
def _passed_back(step: PassedBack, context: Context) -> Working:
    writer = ProductWriter(context.tex, step.product)
    letter, conditions = symbol(free_letter(context.tex, "xqz").upper()), writer.conditions()
    sums = rf"\sum_{{\setminus {letter}}}"
    sentences, factors = remarks_on(writer), writer.factors(step.product.parts)
    if not step.product.detailed:
        sentence, factors = general_product(writer)
        sentences.append(sentence)
    sentences += [say("marginals.each", name=Math(letter), sum=Math(sums)), *indicator_note(writer, context)]
    pieces = [sums, *factors]
    marginal = formula(writer.probability([letter], conditions), (proportional if conditions else equal)(pieces))
    body: list[Block] = [Paragraph(Joined(tuple(sentences))), marginal, Paragraph(say("marginals.pass_back"))]
    return Working(steps=[Step(say("marginals.title"), body)])


def _likeliest(masses: Sequence[Real]) -> list[int]:
    return sorted(sorted(range(len(masses)), key=lambda at: -float(masses[at]))[:_MOST_STATES])


@explain.register
def _every_marginal(step: EveryMarginal, context: Context) -> Working:
    context, query_context = in_query_context(context, step.query_context), step.query_context
    tex, marks = context.tex, marks_of(query_context, context)
    asked = set(query_context.asked)
    drawn = [name for name in shown_nodes(query_context.model, marks) if name in asked]
    bars = {}
    for name in query_context.asked if len(asked) <= _MOST_LISTED else drawn:
        masses, states = step.marginals[name], query_context.states[name]
        bars[name] = [bar(tex, tex.state_label(name, states[at].label), masses[at]) for at in _likeliest(masses)]
    notes: list[Inline] = []
    if any(len(query_context.states[name]) > _MOST_STATES for name in bars):
        notes.append(say("marginals.some_states", count=_MOST_STATES))
    figure = graph_figure(context, replace(marks, bars=bars), notes[0] if notes else None)
    if len(bars) < len(asked):
        notes.append(say("marginals.some_variables", shown=len(bars), count=len(asked)))
    rows = [[tex.label(name), by_state((each.label, each.text) for each in own)] for name, own in bars.items()]
    caption = Joined(tuple(notes), " · ") if notes else None
    table = Table([say("network.variable"), say("marginals.distribution")], rows, caption)
    return Working(graph=[figure], result=[table] if rows else [Paragraph(say("marginals.all_observed"))])
