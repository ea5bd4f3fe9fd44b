"""Words arithmetic on answers: each question's working, then the numbers put in."""

from __future__ import annotations

from bayes_core.model.expressions import Expr
from bayes_core.model.questions import Asked
from bayes_core.model.spelling import ATOM, PRODUCT, SUM
from bayes_core.records.queries import Combination, Operand
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Math, Step, say
from mkdocs_bayes.explain.equations import equal, formula, numeral, substituted
from mkdocs_bayes.explain.headline import headline
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all


@explain.register
def _operand(step: Operand, context: Context) -> Working:
    if step.opposite and step.opposite.value is not None and step.value is not None:
        tex, other = context.tex.alike(step.opposite.value, step.value), step.opposite.value
        line = formula(
            tex.query(step.query),
            equal(["1", f"{{}}- {tex.query(step.opposite.query)}"]),
            substituted(tex, f"1 - {tex.number(other)}", other),
            numeral(tex, step.value),
        )
        return Working(steps=[Step(say("rules.complement_title"), [line])])
    working = explain_all(step.steps, replace(context, query=step.query))
    body: list[Block] = [*working.steps, *(working.result or headline(step.query, step.value, context.tex))]
    folded = Details(say("block.operand", question=Math(context.tex.query(step.query))), body)
    graph = working.graph if context.first_time(("operand graph", context.query)) else ()
    # With no number to combine, the formulas of the parts are the answer.
    formulas = working.result if step.value is None else ()
    return Working(graph=graph, steps=[folded], result=formulas, remarks=working.remarks)


class _WithValues(Typesetter):
    """Writes each question's answer where the question stands."""

    def __init__(self, step: Combination, context: Context) -> None:
        self.values = {operand.query: operand.value for operand in step.operands if operand.value is not None}
        super().__init__(context.model, context.tex.alike(*self.values.values()).options)

    def spelled(self, node: Expr) -> tuple[str, int]:
        if not isinstance(node, Asked):
            return super().spelled(node)
        text = self.number(self.values[node.query])
        return text, SUM if text.startswith("-") else PRODUCT if "\\" in text else ATOM


@explain.register
def _combination(step: Combination, context: Context) -> Working:
    if step.formula is not None:
        left = context.tex.expression(step.expression)
        return Working(result=[formula(left, equal(context.tex.summands(step.formula)))])
    if step.value is None:
        return Working()
    tex = _WithValues(step, context)
    combined = formula(
        "",
        equal(context.tex.summands(step.expression)),
        substituted(tex, tex.summands(step.expression), *tex.values.values()),
        numeral(tex, step.value),
    )
    return Working(steps=[Step(say("block.combine"), [combined])])
