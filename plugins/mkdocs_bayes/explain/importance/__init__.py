"""Words a run of importance sampling: the proposal, the weights, and the checks on them."""

from __future__ import annotations

from bayes_core.records.draws import HIGHEST_PARETO_K
from bayes_core.records.importance import FEWEST_WEIGHTED, ImportanceRun
from mkdocs_bayes.document import Block, Formula, Inline, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.draws.averages import SamplerSymbols
from mkdocs_bayes.explain.equations import equal, equation
from mkdocs_bayes.explain.working import Context, Working, explain


@explain.register
def _run(step: ImportanceRun, context: Context) -> Working:
    letters = SamplerSymbols(context.tex)
    proposal: list[Block] = [Paragraph(say("importance.proposal", q=Math(letters.proposal), df=step.df))]
    if step.rounds:
        proposal.append(Paragraph(say("importance.matched", rounds=step.rounds)))
    if step.slices:
        proposal.append(Paragraph(say("importance.sliced", slices=step.slices)))
    if step.is_transformed:
        proposal.append(Paragraph(say("importance.transformed")))
    ratio, weight = (f"{each}_{{{letters.index}}}" for each in (letters.ratio, letters.weight))
    lines = equation(ratio, equal(rf"\frac{{{letters.kernel}({letters.draw})}}{{{letters.proposal}({letters.draw})}}"))
    total = rf"{letters.ratio}_1 + \cdots + {letters.ratio}_{{{letters.count}}}"
    lines += equation(weight, equal(rf"\frac{{{ratio}}}{{{total}}}", say("importance.normalised")))
    count = Math(f"{letters.count} = {step.count:,}".replace(",", "{,}"))
    weighing: list[Block] = [Paragraph(say("importance.points", count=count, q=Math(letters.proposal))), Formula(lines)]
    rows: list[list[Inline]] = [
        [say("draws.effective"), f"{step.effective:,}", f"≥ {FEWEST_WEIGHTED:,}"],
        [say("importance.pareto_k"), Math(f"{max(step.pareto_k, -9.99):.2f}"), f"≤ {HIGHEST_PARETO_K}"],
    ]
    checks: list[Block] = [
        Table([say("draws.diagnostic"), say("draws.value"), say("draws.required")], rows),
        Paragraph(say("importance.checks", effective=Math(rf"1/\sum_{{{letters.index}}} {weight}^{{2}}"))),
        Paragraph(say("importance.error", batches=step.batches)),
    ]
    return Working(
        steps=[
            Step(say("importance.proposal_title"), proposal),
            Step(say("importance.weights_title"), weighing),
            Step(say("importance.checks_title"), checks),
        ]
    )
