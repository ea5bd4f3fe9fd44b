"""The answer of an intervention, with seeing set beside doing."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.answers.answer import conclusion_of
from bayes_core.numerics.rounding import Real
from bayes_core.records.causal import Criterion, Effect, SummedInSymbols, stands_alone
from bayes_core.records.elimination import ProbabilityTable
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Math, Paragraph, Table, listed, say
from mkdocs_bayes.explain.causal.identification import as_ratio, derivation, identity_of
from mkdocs_bayes.explain.causal.intervention import summed_formulas
from mkdocs_bayes.explain.elimination.answers import labels, result_cell
from mkdocs_bayes.explain.equations import equal, equation
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_ROWS = 16


@explain.register
def _effect(step: Effect, context: Context) -> Working:
    context = replace(context, model=step.intervention.model, query=step.intervention.query)
    if step.doing is None:
        return _in_symbols(step.formula, context)
    answer = explain(step.doing, context) if stands_alone(step.doing) else Working()
    if step.impossible_to_see:
        conditions = listed(map(Math, context.tex.terms(step.intervention.as_seen.given)))
        return replace(answer, summary=[Paragraph(say("causality.impossible_to_see", conditions=conditions))])
    return replace(answer, summary=_comparison(step, context) or answer.summary)


def _in_symbols(step: Criterion | SummedInSymbols | None, context: Context) -> Working:
    if step is None:
        return Working(result=[Paragraph(say("causality.no_criterion"))], inline=[say("causality.no_criterion")])
    if isinstance(step, SummedInSymbols):
        lines = [each.lines[0] for each in summed_formulas(step, context)]
    else:
        above = identity_of(step, context)
        below = replace(above, subject=context.tex.terms(step.joined))
        sides = [above, below] if step.joined else [above]
        lines = as_ratio(step, context) if step.joined else []
        lines += [line for side in sides for line in equation(side.left, equal(derivation(step, side)[-1].pieces))]
    inline = [Math(" ".join(map(str, lines[0].pieces)))] if len(lines) == 1 else []
    return Working(result=[Formula([line]) for line in lines], inline=inline)


def _comparison(step: Effect, context: Context) -> list[Block]:
    tex, doing, seeing = context.tex, step.doing, step.seeing
    if doing is None or seeing is None:
        return []
    seen, done = conclusion_of([seeing]), conclusion_of([doing])
    asked = [Math(tex.query(query)) for query in (step.intervention.as_seen, context.query)]
    ways = [say("causality.seeing"), say("causality.doing")]
    if isinstance(seen, Real) and isinstance(done, Real):
        pairs: list[tuple[Real | None, Real | None]] = [(seen, done)]
        rows: list[list[Inline]] = [
            [way, result_cell(tex, value), question]
            for way, question, value in zip(ways, asked, (seen, done), strict=True)
        ]
        # The numbers come before the questions, which may run off a phone's screen.
        header: list[Inline] = [say("causality.way"), say("causality.answer"), say("causality.question")]
        table = Table(header, rows, say("causality.seeing_and_doing"), stressed=(1,))
    elif (
        isinstance(doing, ProbabilityTable)
        and isinstance(seeing, ProbabilityTable)
        and doing.query_context.states == seeing.query_context.states
    ):
        keys = [(column, row) for column, values in doing.values.items() for row in values or ()]
        if len(keys) > _MOST_ROWS:
            return []
        names = (*doing.columns, *doing.free)
        pairs = [((seeing.values[column] or {}).get(row), (doing.values[column] or {})[row]) for column, row in keys]
        rows = [
            [
                *labels(tex, doing.query_context, names, column + row),
                *(say("causality.never_occurs") if value is None else result_cell(tex, value) for value in pair),
            ]
            for (column, row), pair in zip(keys, pairs, strict=True)
        ]
        table = Table([*map(tex.label, names), *ways], rows, say("causality.seeing_and_doing"), len(names))
    else:
        return []
    # Floats cannot tell equal answers from near ones.
    if not all(isinstance(value, Fraction) for pair in pairs for value in pair):
        return [table]
    key = "causality.same" if all(one == other for one, other in pairs) else "causality.differ"
    return [table, *([Paragraph(say(key))] if context.first_time(key) else [])]
