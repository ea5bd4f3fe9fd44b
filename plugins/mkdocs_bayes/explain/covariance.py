"""Words Cov and Corr: each expectation's working, then the numbers put in."""

from __future__ import annotations

from bayes_core.model import questions as q
from bayes_core.model.expressions import Binary, Expr
from bayes_core.records.covariance import CovarianceComposed
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Math, Step, say
from mkdocs_bayes.explain.equations import equal, formula, numeral, substituted
from mkdocs_bayes.explain.queries.framing import without_views
from mkdocs_bayes.explain.queries.writing import operand, over
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all


@explain.register
def _covariance(step: CovarianceComposed, context: Context) -> Working:
    tex, query = context.tex, step.query
    steps, remarks = list[Block](), list[Block]()
    if step.direct:
        working = explain_all(without_views(step.direct.steps), replace(context, query=step.direct.query))
        steps, remarks = list(working.steps), list(working.remarks)
    for part in step.parts:
        working = explain_all(without_views(part.steps), replace(context, query=part.query))
        if working.steps:
            steps.append(Details(say("block.operand", question=Math(tex.query(part.query))), working.steps))
        remarks += [each for each in working.remarks if each not in remarks]

    def of(statistic: q.Statistic, quantity: Expr) -> str:
        return tex.query(q.Summary(statistic, quantity, query.given))

    first, second = step.factors
    reason = say("estimation.covariance_rule" if step.factors == query.quantities else "estimation.shifted")
    numbers = [tex.number(step.product), rf"{{}}- {operand(tex, step.means[0])} \times {operand(tex, step.means[1])}"]
    covariance = tex.query(replace(query, function="Cov"))
    chain = formula(
        covariance,
        equal([of("E", Binary("*", first, second)), f"{{}}- {of('E', first)}", rf"\,{of('E', second)}"], reason),
        substituted(tex, numbers, step.product, *step.means),
        numeral(tex, step.covariance),
    )
    if not step.direct:
        steps.append(Step(say("estimation.covariance"), [chain]))
    if step.correlation is not None:
        spreads = r"\,".join(of("SD", each) for each in query.quantities)
        below = r" \times ".join(map(tex.number, step.deviations))
        chain = formula(
            tex.query(query),
            equal(over(covariance, spreads)),
            substituted(tex, over(tex.number(step.covariance), below), step.covariance, *step.deviations),
            numeral(tex, step.correlation),
        )
        steps.append(Step(say("estimation.correlation"), [chain]))
    return Working(steps=steps, remarks=remarks)
