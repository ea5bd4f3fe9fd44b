"""Variable elimination: the sums pushed inward, each new factor, and the work that it saves."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from bayes_core.records.elimination import Cost, Eliminated, Stage
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Inline, Joined, Math, Paragraph, Piece, Step, Table, say
from mkdocs_bayes.explain.elimination.formulas import added, arithmetic, in_one_piece
from mkdocs_bayes.explain.elimination.writer import (
    MOST_ROWS,
    ProductWriter,
    maximum_over,
    number_cell,
    sums_over,
    table_of,
)
from mkdocs_bayes.explain.equations import Side, equal, flagged, formula
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_SPELLED_TERMS = 3
_LISTED_STAGES = 12


def _sign(stage: Stage) -> list[str]:
    return (maximum_over if stage.kind == "max" else sums_over)([stage.variable])


def _mark(stage: Stage) -> str:
    return f"factor-{stage.output.source}"


def nested(writer: ProductWriter, step: Eliminated, done: int = 0, lit: Stage | None = None) -> list[str | Piece]:
    """The expression after so many stages, with each factor as far out as it can stand.

    The sum of the `lit` stage is underlined while it is to come, and its factor once it is done.
    """

    def underlined(tex: str) -> Piece:
        return Piece(tex, underlined=True, mark=_mark(lit) if lit else None)

    pieces: list[str | Piece] = [*writer.scale()]
    for stage in (None, *reversed(step.stages[done:])):
        signs, parts = (_sign(stage), stage.inputs) if stage else ([], step.left)
        present = [part for part in parts if not isinstance(part.source, int) or part.source <= done]
        if lit and stage is lit:
            pieces += map(underlined, in_one_piece(writer.summed(signs, present)))
        elif lit and lit.output in present:
            # It is the newest factor, and so the last of its group.
            pieces += [*writer.summed(signs, present[:-1]), r"\,", underlined(writer.factor(lit.output))]
        else:
            pieces += writer.summed(signs, present)
    if lit and lit.kind == "barren" and lit.output.source == done:
        pieces += [r"\,", underlined(writer.factor(lit.output))]
    return pieces


def _order(step: Eliminated) -> Inline:
    order = names([stage.variable for stage in step.stages])
    match step.order:
        case "author":
            return say("elimination.order_given", names=order)
        case "completed":
            return say("elimination.order_completed", names=order)
        case "reverse":
            return say("elimination.order_reverse", names=order)
    return say("elimination.order_planned", names=order)


@explain.register
def _eliminated(step: Eliminated, context: Context) -> Working:
    writer = ProductWriter(context.tex, step.product)
    if not step.stages:
        return Working()
    if not step.product.detailed:
        return Working(steps=[_overview(writer, step)])
    steps: list[Block] = []
    if len(step.stages) > 1 or len(step.left) > 1:
        text = say("elimination.push_max" if step.product.joint.maximised else "elimination.push")
        sentences = Joined((_order(step), text)) if len(step.stages) > 1 else text
        pushed = formula(writer.left_side(), equal(nested(writer, step)))
        title = say("elimination.push_max_title" if step.product.joint.maximised else "elimination.push_title")
        steps.append(Step(title, [Paragraph(sentences), pushed]))
    steps += [_stage(writer, step, done, context) for done in range(len(step.stages))]
    return Working(steps=steps)


def _stage(writer: ProductWriter, step: Eliminated, done: int, context: Context) -> Step:
    stage = step.stages[done]
    name, output = names([stage.variable]), stage.output
    before, after = (equal(nested(writer, step, count, stage)) for count in (done, done + 1))
    body: list[Block] = [formula(writer.left_side(), before, after)]
    definition = equal(writer.summed(_sign(stage), stage.inputs))
    if stage.kind == "barren":
        factor = Math(writer.factor(output))
        key = "elimination.barren" if context.first_time("barren") else "elimination.barren_again"
        body += [
            Paragraph(say(key, name=name, factor=factor)),
            formula(writer.factor(output), definition, equal(["1"])),
        ]
    else:
        if context.first_time(("stage", stage.kind)):
            key = "elimination.maximise" if stage.kind == "max" else "elimination.sum"
            body.append(Paragraph(say(key, name=name, factor=Math(writer.name(output)))))
        if output.table is None or any(part.table is None for part in stage.inputs):
            body.append(formula(writer.factor(output), definition))
        else:
            body += _numbers(writer, stage)
    title = say("elimination.max_title" if stage.kind == "max" else "elimination.sum_title", name=name)
    return Step(title, body, focus=(stage.variable, _mark(stage)))


def _numbers(writer: ProductWriter, stage: Stage) -> list[Block]:
    """One row worked out, and then the table of all of them."""
    tex, output, is_max = writer.tex, stage.output, stage.kind == "max"
    row = writer.example(output)
    cases = [{**row, **own} for own in writer.rows((stage.variable,))]
    lines: list[Side] = []
    if len(cases) <= _MOST_SPELLED_TERMS:
        lines.append(equal(added([writer.factors(stage.inputs, case) for case in cases], maximum=is_max)))
    else:
        lines.append(equal(writer.summed(_sign(stage), stage.inputs, row)))
    lines += arithmetic(
        tex, [[part.at(case) for part in stage.inputs] for case in cases], output.at(row), maximum=is_max
    )
    blocks: list[Block] = [formula(writer.factor(output, row), *lines)]
    if output.scope:
        header = [Math(writer.name(output))]
        tex = tex.alike(*map(output.at, islice(writer.rows(output.scope), MOST_ROWS)))
        table = table_of(tex, writer.states, output.scope, header, lambda each: [number_cell(tex, output.at(each))])
        blocks.append(replace(table, mark=_mark(stage)))
    return blocks


def _overview(writer: ProductWriter, step: Eliminated) -> Step:
    """Of many stages: the first, the largest and the last."""
    stages = step.stages
    shown = list(range(len(stages)))
    if len(stages) > _LISTED_STAGES:
        largest = sorted(shown, key=lambda at: -stages[at].cells)[:4]
        shown = sorted({*shown[:4], *largest, *shown[-4:]})
    rows: list[Sequence[Inline]] = []
    for previous, at in zip([-1, *shown], shown, strict=False):
        stage = stages[at]
        if at > previous + 1:
            rows.append(["⋮", "", "", ""])
        counts = (_count(writer.tex, count) for count in (len(stage.inputs), stage.cells))
        rows.append([Math(writer.name(stage.output)), names([stage.variable]), *counts])
    header = [
        say("elimination.new_factor"),
        say("network.variable"),
        say("elimination.inputs"),
        say("elimination.cells"),
    ]
    caption = say("elimination.some_stages", count=len(stages)) if len(shown) < len(stages) else None
    key = "elimination.overview_max" if step.product.joint.maximised else "elimination.overview"
    order = say("elimination.order_small") if step.order == "planned" else _order(step)
    body: list[Block] = [Paragraph(Joined((say(key), order))), Table(header, rows, caption, row_headers=2)]
    return Step(say("elimination.overview_title"), body)


def _count(tex: Typesetter, count: int) -> Inline:
    if count < 10**15:
        return f"{count:,}"
    shown, exact = tex.decimal(count)
    return Math(flagged(shown, is_exact=exact))


@explain.register
def _cost(step: Cost, context: Context) -> Working:
    tex, writer = context.tex, ProductWriter(context.tex, step.product)
    methods = (step.elimination, step.enumeration)
    additions = say("elimination.comparisons" if step.product.joint.maximised else "elimination.additions")
    rows = [
        [say("elimination.largest_table"), *(_count(tex, work.largest_table) for work in methods)],
        [say("elimination.multiplications"), *(_count(tex, work.multiplications) for work in methods)],
        [additions, *(_count(tex, work.additions) for work in methods)],
    ]
    footer = [say("elimination.operations"), *(_count(tex, work.operations) for work in methods)]
    sentences = [say("elimination.assumed")] if step.assumed else []
    sentences.append(say("elimination.cost"))
    if step.largest.scope:
        cells = _count(tex, step.largest_cells)
        factor = writer.factor(step.largest) if step.product.detailed else writer.name(step.largest)
        sentences.append(say("elimination.largest", factor=Math(factor), count=cells))
    table = Table(
        [say("elimination.work"), say("elimination.elimination"), say("elimination.enumeration")], rows, footer=footer
    )
    return Working(steps=[Step(say("elimination.cost_title"), [Paragraph(Joined(tuple(sentences))), table])])
