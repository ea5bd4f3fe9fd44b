"""The relatives of a variable, and the moral graph."""

from __future__ import annotations

from bayes_core.records.structure import MoralGraph, RelativesFound
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.equations import equal, formula
from mkdocs_bayes.explain.graph import Marks, graph_figure, model_figure, undirected_figure
from mkdocs_bayes.explain.listing import edge_list, set_pieces
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import Edge, NodeRole

_MOST_ROWS = 20


@explain.register
def _relatives(step: RelativesFound, context: Context) -> Working:
    name, is_upward = Math(symbol(step.name)), step.relation in ("parents", "ancestors")
    roles: dict[str, NodeRole] = {step.name: "query", **dict.fromkeys(step.found, "marked")}
    marks = Marks(roles, legend=(("marked", say(f"relatives.{step.relation}")),))
    arrows = tuple(pair if is_upward else (pair[1], pair[0]) for pair in list(step.found.items())[:_MOST_ROWS])
    meaning = [Paragraph(say(f"relatives.{step.relation}_meaning", name=name))]
    pieces = set_pieces(step.result)
    return Working(
        graph=[graph_figure(replace(context, model=step.model), marks)],
        steps=[Step(say("relatives.follow_title"), meaning, focus=tuple(step.found)[:_MOST_ROWS], path=arrows)],
        result=[formula(context.tex.query(context.query), equal(pieces))],
        inline=[Math("".join(pieces))],
    )


@explain.register
def _moral_graph(step: MoralGraph, context: Context) -> Working:
    context, added = replace(context, model=step.model), list(step.added)
    variables = step.model.variables
    edges = [Edge(parent, name, undirected=True) for name, each in variables.items() for parent in each.parents]
    edges += [Edge(*pair, "added", undirected=True) for pair in added]
    marks = Marks(focus=[name for pair in added for name in pair], legend=(("added", say("relatives.moral_edge")),))
    body: list[Block] = [Paragraph(say("relatives.moralise"))]
    if added:
        rows: list[list[Inline]] = [[edge_list([pair]), Math(symbol(step.added[pair]))] for pair in added[:_MOST_ROWS]]
        caption = say("network.first_rows", shown=len(rows), count=len(added)) if len(rows) < len(added) else None
        body.append(Table([say("relatives.moral_edge"), say("relatives.common_child")], rows, caption))
    body.append(undirected_figure(context, list(variables), edges, marks, say("relatives.moral_graph")))
    listing = edge_list([(one, other) for one, other in step.result])
    return Working(
        graph=[model_figure(context)] if "steps" in context.options.parts else body[-1:],
        steps=[Step(say("relatives.moralise_title"), body, path=tuple(added[:_MOST_ROWS]))],
        result=[Paragraph(say("relatives.added", edges=listing) if added else say("relatives.none_added"))],
        inline=[listing if added else say("separation.nobody")],
    )
