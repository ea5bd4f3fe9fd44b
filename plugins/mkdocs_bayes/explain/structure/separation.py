"""d-separation, path by path, and the Markov blanket."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bayes_core.records.structure import MarkovBlanket, Verdict
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Line, Math, Paragraph, Table, say
from mkdocs_bayes.explain.equations import equal, formula
from mkdocs_bayes.explain.graph import Marks, graph_figure
from mkdocs_bayes.explain.listing import ends_of, names, set_pieces
from mkdocs_bayes.explain.structure.paths import path_edges, path_nodes, path_steps, rules
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import NodeRole


@explain.register
def _verdict(step: Verdict, context: Context) -> Working:
    paths = step.paths
    roles: dict[str, NodeRole] = dict.fromkeys((*step.left, *step.right), "query")
    roles |= dict.fromkeys(step.given, "evidence")
    focus = [*step.left, *step.right, *path_nodes(paths), *step.given]
    figure = graph_figure(replace(context, model=step.model), Marks(roles, edges=path_edges(paths), focus=focus))
    sides = {"left": names(step.left), "right": names(step.right)}
    if not paths.listed:
        steps: list[Block] = [Paragraph(say("separation.no_path", **sides))]
    else:
        count = len(paths.listed)
        key = "separation.paths" if paths.complete else "separation.some_paths"
        steps = [*rules(context), Paragraph(say(key, count=count, **sides)), *path_steps(paths)]
    remarks = []
    if not step.separated and context.first_time("what d-connection implies"):
        remarks.append(Paragraph(say("separation.caution")))
    line = separation_line((step.left, step.right, step.given), "d", holds=step.separated)
    verdict = say("separation.separated") if step.separated else say("separation.connected")
    return Working(graph=[figure], steps=steps, result=[line, Paragraph(verdict)], remarks=remarks)


def separation_line(sides: Iterable[Sequence[str]], subscript: str, *, holds: bool) -> Formula:
    """The sign has a subscript: it speaks of the graph, and its negation is no claim of dependence."""
    left, right, given = (", ".join(ends_of([*map(symbol, side)], 8)) for side in sides)
    sign = ("" if holds else r"\not") + rf"\perp_{{{subscript}}}"
    return Formula([Line(left, sign, [right, *([rf"{{}}\mid {given}"] if given else [])])])


@explain.register
def _blanket(step: MarkovBlanket, context: Context) -> Working:
    members, name = step.result, Math(symbol(step.name))
    roles: dict[str, NodeRole] = dict.fromkeys(members, "marked")
    marks = Marks({step.name: "query", **roles}, legend=(("marked", say("separation.blanket")),))
    groups = (
        (say("separation.parents"), step.parents),
        (say("separation.children"), step.children),
        (say("separation.other_parents"), step.other_parents),
        *([(say("separation.confounded"), step.confounded)] if step.confounded else []),
    )
    rows = [[title, names(group) if group else say("separation.nobody")] for title, group in groups]
    steps: list[Block] = [Table([say("separation.relation"), say("separation.variables")], rows)]
    if context.first_time("why a blanket"):
        steps.insert(0, Paragraph(say("separation.blanket_reason")))
    if step.confounded:
        steps.append(Paragraph(say("separation.confounded_reason")))
    meaning = say("separation.shielded", name=name) if members else say("separation.alone", name=name)
    pieces = set_pieces(members)
    return Working(
        graph=[graph_figure(replace(context, model=step.model), marks)],
        steps=steps,
        result=[formula(context.tex.query(context.query), equal(pieces)), Paragraph(meaning)],
        inline=[Math("".join(pieces))],
    )
