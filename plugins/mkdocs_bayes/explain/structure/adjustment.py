"""`adjust`: the back-door paths, the minimal sets that block them, and the formula that a set gives."""

from __future__ import annotations

from bayes_core.records.structure import AdjustmentSets
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Formula, Inline, Line, Math, Paragraph, Step, listed, say
from mkdocs_bayes.explain.equations import formula
from mkdocs_bayes.explain.graph import Marks, graph_figure
from mkdocs_bayes.explain.listing import names, set_pieces
from mkdocs_bayes.explain.structure.criteria import Identity, front_door_conditions, path_lines
from mkdocs_bayes.explain.structure.paths import path_edges, path_nodes, path_steps, rules
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import NodeRole

_SETS_IN_RESULT = 6
_MOST_SETS = 40


@explain.register
def _adjustment(step: AdjustmentSets, context: Context) -> Working:
    context = replace(context, model=step.model)
    chosen = step.sets[0] if step.sets else ()
    roles: dict[str, NodeRole] = dict.fromkeys(chosen, "marked")
    roles |= {**dict.fromkeys(step.causes, "intervened"), step.effect: "query"}
    legend = (
        ("intervened", say("causality.cause")),
        ("query", say("causality.effect")),
        ("marked", say("causality.adjusted_for")),
        ("open", say("causality.open_back_door")),
        ("blocked", say("causality.blocked_back_door")),
    )
    focus = [*step.causes, step.effect, *chosen, *path_nodes(step.paths)]
    marks = Marks(roles, edges=path_edges(step.paths), focus=focus, legend=legend)
    remarks: list[Block] = []
    ends = {"cause": names(step.causes), "effect": Math(symbol(step.effect))}
    if not step.has_effect:
        remarks.append(Paragraph(say("causality.no_effect", **ends)))
    elif step.mediators:
        remarks.append(Paragraph(say("causality.front_instead", mediators=names(step.mediators))))
    elif not step.sets:
        remarks.append(Paragraph(say("causality.no_front_either")))
    return Working(
        graph=[graph_figure(context, marks)],
        steps=[*_paths(step, context), *_formula(step, context)],
        result=_result(step),
        remarks=remarks,
        summary=_further_sets(step),
        inline=[_sets(step.sets) if step.sets else say("separation.nobody")],
    )


def _paths(step: AdjustmentSets, context: Context) -> list[Block]:
    cause, effect, paths = names(step.causes), Math(symbol(step.effect)), step.paths
    blocks: list[Block] = []
    if context.first_time("the back-door criterion"):
        blocks.append(Paragraph(say("causality.criterion", cause=cause)))
    if len(step.causes) > 1:
        blocks.append(Paragraph(say("causality.several_causes")))
    if not paths.listed:
        return [*blocks, Paragraph(say("causality.no_paths", cause=cause, effect=effect))]
    key = "causality.paths" if paths.complete else "causality.paths_shown"
    listing = Paragraph(say(key, count=len(paths.listed), cause=cause, effect=effect))
    return [*blocks, *rules(context), listing, *path_steps(paths)]


def _formula(step: AdjustmentSets, context: Context) -> list[Block]:
    through = step.sets[0] if step.sets else step.mediators
    identity = Identity(context, [symbol(step.effect)], [*map(symbol, step.causes)], (), step.causes, through)
    if step.mediators:
        conditions = front_door_conditions(step.causes, through, [step.effect])
        return [
            Step(
                say("causality.front_title"),
                [*conditions, formula(identity.left, *identity.front_door())],
                focus=through,
            )
        ]
    if not step.sets:
        return []
    blocking = (
        [Paragraph(say("causality.given_set", names=names(through))), *path_lines(step.adjusted)] if through else []
    )
    return [
        Step(say("causality.formula_title"), [*blocking, formula(identity.left, *identity.back_door())], focus=through)
    ]


def _sets(sets: tuple[tuple[str, ...], ...]) -> Inline:
    return listed(Math("".join(set_pieces(sorted(each)))) for each in sets)


def _lines(sets: tuple[tuple[str, ...], ...]) -> Formula:
    return Formula([Line("", "", set_pieces(sorted(each))) for each in sets])


def _result(step: AdjustmentSets) -> list[Block]:
    if not step.sets:
        return [Paragraph(say("causality.no_set"))]
    if step.sets == ((),):
        return [Paragraph(say("causality.empty_set"))]
    count = len(step.sets)
    heading = say("causality.sets", count=count)
    if count > _SETS_IN_RESULT:
        heading = say("causality.smallest_sets", count=count, shown=_SETS_IN_RESULT)
    return [Paragraph(heading), _lines(step.sets[:_SETS_IN_RESULT])]


def _further_sets(step: AdjustmentSets) -> list[Block]:
    further = step.sets[_SETS_IN_RESULT:_MOST_SETS]
    return [Details(say("causality.further_sets", count=len(further)), [_lines(further)])] if further else []
