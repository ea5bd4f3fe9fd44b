"""Viterbi's algorithm: δ on a trellis, its back pointers, and the likeliest path."""

from __future__ import annotations

from itertools import groupby, islice, pairwise

import numpy as np

from bayes_core.numerics.rounding import approximate, rounded
from bayes_core.records.chain import LikeliestPath, Trellis
from mkdocs_bayes.document import Block, Figure, Formula, Inline, Joined, Math, Paragraph, Step, Table, listed, say
from mkdocs_bayes.explain.chain.writer import ChainWriter, message, product_of
from mkdocs_bayes.explain.equations import equal, equation, formula, numeral, result_of, substituted
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import Axis, Diagram, Edge, Node, NodeRole, Plot, Polyline

_MOST_WORKED = 3
_MOST_COLUMNS, _MOST_DRAWN_STATES = 6, 5
_MOST_IN_A_LINE = 12
_MOST_RUNS = 15


@explain.register
def _likeliest(step: LikeliestPath, context: Context) -> Working:
    trellis = step.trellis
    writer = ChainWriter(trellis.passes, context)
    blocks = _recursion(writer, trellis)
    blocks += [_one_step(writer, trellis, at) for at in trellis.steps[:_MOST_WORKED] if writer.worked]
    blocks += [Step(say("chain.trellis_title"), [_table(writer, trellis)]), _traced_back(writer, trellis)]
    remarks = []
    if trellis.ties:
        at, state = trellis.ties[0]
        remarks.append(Paragraph(say("chain.tie", state=Math(writer.state(at, state)))))
    is_short = len(trellis.steps) <= _MOST_IN_A_LINE
    return Working(
        graph=[_figure(writer, trellis)] if len(writer.states) <= _MOST_DRAWN_STATES else [],
        steps=blocks,
        result=_path(writer, trellis) if is_short else _runs(writer, trellis),
        remarks=remarks,
        plot=[] if is_short else [_plot(writer, trellis)],
    )


def _recursion(writer: ChainWriter, trellis: Trellis) -> list[Block]:
    t, first = writer.index, trellis.steps[0]
    now, before, start = (writer.variable(each) for each in (t, f"{t}-1", first))
    seen = [writer.likelihood([f"{writer.letter}_{{{t}}}"], [now]) + r"\,"] if writer.observed.steps else []
    opening = [writer.likelihood(writer.seen_at(first), [start]) + r"\,"] if writer.observed.at(first) else []
    best = [rf"\max_{{{before}}}", writer.probability([now], [before]), r"\," + message("delta", f"{t}-1", before)]
    lines = [
        *equation(message("delta", first, start), equal([*opening, writer.probability([start])])),
        *equation(message("delta", t, now), equal([*seen, *best])),
    ]
    return [Paragraph(say("chain.viterbi", delta=Math(message("delta", t)))), *writer.letters(), Formula(lines)]


def _one_step(writer: ChainWriter, trellis: Trellis, step: int) -> Step:
    tex, passes, delta = writer.tex, writer.passes, trellis.delta(step)
    body: list[Block] = []
    for state in writer.worked:
        numbers = [passes.likelihood(step)[state]] if writer.observed.at(step) else []
        pieces, reason = [tex.number(each) + r" \cdot {}" for each in numbers], None
        if step == trellis.steps[0]:
            numbers.append(passes.predicted(step)[state])
            pieces = [product_of(tex, numbers)]
        else:
            terms = [(writer.transition(source, state), trellis.delta(step - 1)[source]) for source in writer.states]
            products = [product_of(tex, factors) for factors in terms]
            pieces += [rf"\max({products[0]},\,", *(rf"{each},\," for each in products[1:-1]), f"{products[-1]})"]
            numbers += [factor for factors in terms for factor in factors]
            reason = (
                say("chain.comes_from", state=writer.label(trellis.pointers(step, state)[0])) if delta[state] else None
            )
        left = message("delta", step, tex.state(writer.chain.states[state]))
        body.append(formula(left, substituted(tex, pieces, *numbers), numeral(tex, delta[state], reason)))
    focus = tuple(_node_name(writer, step, state) for state in writer.states)
    return Step(say("chain.delta_title", at=Math(f"{writer.index} = {step}")), body, focus)


def _table(writer: ChainWriter, trellis: Trellis) -> Table:
    def cells(step: int) -> list[Inline]:
        delta, is_first = trellis.delta(step), step == trellis.steps[0]
        return [
            cell
            if is_first or not delta[state]
            else Joined((cell, "←", writer.label(trellis.pointers(step, state)[0])))
            for state, cell in enumerate(writer.cells(delta))
        ]

    return writer.by_step(trellis.steps, cells, say("chain.trellis_table", delta=Math(message("delta", writer.index))))


def _traced_back(writer: ChainWriter, trellis: Trellis) -> Step:
    tex, last, state = writer.tex, trellis.steps[-1], trellis.path[-1]
    best = message("delta", last, tex.state(writer.chain.states[state]))
    body: list[Block] = [Paragraph(say("chain.trace", best=Math(best)))]
    if seen := writer.seen_until(last):
        evidence = writer.passes.evidence
        numbers = substituted(
            tex, rf"\frac{{{tex.number(trellis.best)}}}{{{tex.number(evidence)}}}", trellis.best, evidence
        )
        quotient = formula(rf"\frac{{{best}}}{{{writer.likelihood(seen)}}}", numbers, numeral(tex, trellis.probability))
        body += [Paragraph(say("chain.divide")), quotient]
    names = [_node_name(writer, *each) for each in islice(zip(trellis.steps, trellis.path, strict=True), _MOST_COLUMNS)]
    return Step(say("likeliest.trace_title"), body, tuple(names), tuple(pairwise(names)))


def _node_name(writer: ChainWriter, step: int, state: int) -> str:
    return f"{writer.chain.member(step)}={writer.chain.states[state].label}"


def _figure(writer: ChainWriter, trellis: Trellis) -> Figure:
    nodes, edges, steps = [], [], trellis.steps[:_MOST_COLUMNS]
    for column, step in enumerate(steps):
        for state, delta in enumerate(trellis.delta(step)):
            name, is_best = _node_name(writer, step, state), trellis.path[column] == state
            note, member = str(rounded(approximate(delta), 3)), writer.chain.member(step)
            role: NodeRole = "marked" if is_best else "plain"
            nodes.append(Node(name, role, writer.label(state), note=note, cell=(column, state), drawn_as=member))
            if column and delta:
                source = _node_name(writer, step - 1, trellis.pointers(step, state)[0])
                edges.append(Edge(name, source, "open" if is_best else "plain"))
    diagram = Diagram(nodes, edges, legend=(("marked", say("chain.on_path")), ("open", say("chain.followed"))))
    caption: Inline = say("chain.trellis")
    if steps != trellis.steps:
        caption = Joined((caption, say("chain.first_steps", count=len(steps))))
    on_path = zip(steps, trellis.path, strict=False)
    path = listed(Joined((writer.chain.member(step), writer.label(state)), "=") for step, state in on_path)
    return Figure(diagram, say("chain.trellis_description", path=path), caption)


def _path(writer: ChainWriter, trellis: Trellis) -> list[Block]:
    tex, path = writer.tex, list(zip(trellis.steps, trellis.path, strict=True))
    states = listed(Joined((tex.label(writer.chain.member(step)), writer.label(state)), " = ") for step, state in path)
    terms = [writer.state(*each) + ("," if each != path[-1] else "") for each in path]
    left = writer.probability([" ".join(terms)], writer.seen_until(trellis.steps[-1]))
    value = writer.cell(trellis.probability)
    probability = (
        formula(left, *result_of(tex, trellis.probability))
        if len(path) <= _MOST_WORKED
        else Paragraph(say("chain.path_probability", value=value))
    )
    return [Paragraph(Joined((Math(tex.query(writer.context.query)), states), ": ")), probability]


def _runs(writer: ChainWriter, trellis: Trellis) -> list[Block]:
    """A long path, by the stretches over which it stays in one state."""
    runs = [(state, len(list(run))) for state, run in groupby(trellis.path)]
    rows, step = list[list[Inline]](), trellis.steps[0]
    for state, length in runs[:_MOST_RUNS]:
        rows.append([f"{step}–{step + length - 1}" if length > 1 else str(step), writer.label(state)])
        step += length
    caption = say("chain.some_runs", shown=_MOST_RUNS, count=len(runs)) if len(runs) > _MOST_RUNS else None
    table = Table([Math(writer.index), Math(writer.variable(writer.index))], rows, caption)
    return [table, Paragraph(say("chain.path_probability", value=writer.cell(trellis.probability)))]


def _plot(writer: ChainWriter, trellis: Trellis) -> Figure:
    steps, size = np.array(trellis.steps, dtype=np.float64), len(writer.states)
    line = Polyline(steps, np.array(trellis.path, dtype=np.float64) + 1, None, "posterior")
    key = listed(Joined((str(state + 1), writer.label(state)), " = ") for state in writer.shown)
    plot = Plot(
        Axis(Math(writer.index), steps[0], steps[-1]), [line], Axis(Math(writer.variable(writer.index)), 0, size + 1)
    )
    return Figure(plot, say("chain.path_plot"), key)
