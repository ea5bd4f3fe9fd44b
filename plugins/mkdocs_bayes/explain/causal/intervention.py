"""An intervention: the cut graph beside the original, the truncated factorization, and the working on the cut graph."""

from __future__ import annotations

from collections.abc import Iterable

from bayes_core.model.expressions import Number, State
from bayes_core.model.questions import Do, Fixed, Free, Summary, Term, Terms
from bayes_core.records.causal import AddedByHand, Intervention, OnCutGraph, SummedInSymbols
from bayes_core.records.structure import GraphProduct, term_names
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Formula, Math, Paragraph, Row, Step, say
from mkdocs_bayes.explain.elimination.formulas import added, arithmetic
from mkdocs_bayes.explain.elimination.opening import shorthand_note
from mkdocs_bayes.explain.equations import equal, equation, formula
from mkdocs_bayes.explain.graph import Marks, graph_figure
from mkdocs_bayes.explain.listing import ends_of, hidden_causes, names, quotient
from mkdocs_bayes.explain.structure.formulas import Factors
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all
from mkdocs_bayes.figures import Edge, NodeRole

_AFTER = "P_{m}"


class _AfterIntervention(Typesetter):
    """Gives the cut model's probabilities a letter of their own, so that no line passes for one of the original."""

    def __init__(self, step: OnCutGraph, context: Context) -> None:
        super().__init__(step.model, context.options)
        self.causes = step.intervention.causes

    def before_law(self, given: Terms) -> list[str]:
        """A law has no letter to mark, so it keeps the `do`."""
        items = (
            Do(each) if isinstance(each, Free | Fixed) and each.name in self.causes else each for each in given.items
        )
        return self.terms(Terms(tuple(items)))

    def conditional(self, function: str, subject: Iterable[str], given: Iterable[str] = ()) -> str:
        # A new factor's name needs no mark, as it is defined in place.
        if function in ("P", "p", "E") or function.startswith(r"\mathrm"):
            function = self.density if function == "p" else function
            function += "^{m}" if "_" in function else "_{m}"
        return super().conditional(function, subject, given)


def _values(terms: Iterable[Term], context: Context) -> dict[str, str]:
    return {term.name: context.tex.term(term) for term in terms if isinstance(term, Fixed)}


def _actions(step: Intervention, context: Context) -> list[str]:
    return context.tex.terms(Terms(tuple(term for term in step.query.given.items if term not in step.evidence.items)))


@explain.register
def _intervention(step: Intervention, context: Context) -> Working:
    context = replace(context, model=step.model)
    is_new = context.first_time(("cut graph", step.causes, step.asked, step.observed))
    graph = [_before_and_after(step, context)] if is_new else []
    others = [symbol(name) for name in step.model.variables if name not in step.causes]
    if not others or not context.first_time(("truncated", step.query.given.actions)):
        return Working(graph=graph)
    factors = Factors(context, _values(step.query.given.actions, context), has_densities=True)
    letter = factors.letter(name for name in step.model.variables if name not in step.causes)
    left = context.tex.conditional(letter, ends_of(others, 4), _actions(step, context))
    body: list[Block] = []
    if context.first_time(("what is cut", step.causes)):
        has_arrows = any(step.graph.parents[name] for name in step.causes)
        body.append(
            Paragraph(say("causality.cut" if has_arrows else "causality.nothing_cut", cause=names(step.causes)))
        )
        body += hidden_causes({name: step.graph.hidden[name] for name in step.truncated.summed})
    body.append(formula(left, equal(factors.pieces(step.truncated))))
    lit = tuple((parent, name) for name in step.causes for parent in step.model.variables[name].parents)
    cut = Step(say("causality.cut_title"), body, focus=step.causes, path=lit)
    return Working(graph=graph, steps=[*shorthand_note(step.causes, context), cut])


def _before_and_after(step: Intervention, context: Context) -> Row:
    model, causes = step.model, step.causes
    roles: dict[str, NodeRole] = dict.fromkeys(step.observed, "evidence")
    if len(step.asked) < len(model.variables) - len(causes) or len(step.asked) == 1:
        roles |= dict.fromkeys(step.asked, "query")
    cut = [Edge(parent, name, "cut") for name in causes for parent in model.variables[name].parents]
    cut += [Edge(*pair, "cut", bidirected=True) for pair in model.confounded if not set(causes).isdisjoint(pair)]
    focus = [*causes, *step.asked[:5], *(edge.source for edge in cut), *roles]
    before = Marks(roles | dict.fromkeys(causes, "evidence"), focus=focus)
    after = Marks(roles | dict.fromkeys(causes, "intervened"), edges=cut, focus=focus)
    original = [graph_figure(context, before, say("causality.before"))] if context.first_time("original graph") else []
    return Row([*original, graph_figure(context, after, say("causality.after"))])


def summed_formulas(step: SummedInSymbols, context: Context, *, in_full: bool = False) -> list[Formula]:
    """`in_full` starts each sum from the whole truncated factorization."""
    cut, tex = step.intervention, context.tex
    subject, evidence, actions = (cut.subject or Terms()).items, cut.evidence.items, _actions(cut, context)

    def summed(terms: tuple[Term, ...], product: GraphProduct) -> Formula:
        factors = Factors(context, _values((*cut.query.given.actions, *terms), context))
        whole = cut.summed_to(term_names(Terms(terms))) if in_full else product
        lines = [equal(factors.pieces(each)) for each in dict.fromkeys((whole, product))]
        return formula(tex.conditional("P", tex.terms(Terms(terms)), actions), *lines)

    above = summed(subject + evidence, step.product)
    if step.divisor is None:
        return [above]
    below = summed(evidence, step.divisor)
    ratio = formula(tex.query(cut.query), equal(quotient(above.lines[0].left, below.lines[0].left)))
    if (cancelled := step.cancelled()) is None:
        return [ratio, above, below]
    factors = Factors(context, _values((*cut.query.given.actions, *subject, *evidence), context))
    top, bottom = map(factors.pieces, cancelled)
    if cancelled[1].families:
        # Brackets end the sum above, and keep the whole product below under the slash.
        top = [r"\Big[" + top[0], *top[1:], r"\Big]\,/\,", r"\Big[" + bottom[0], *bottom[1:], r"\Big]"]
    answer = formula(tex.query(cut.query), equal(top, say("causality.cancel") if in_full else None))
    return [ratio, above, below, answer] if in_full else [answer]


@explain.register
def _summed(step: SummedInSymbols, context: Context) -> Working:
    cut = step.intervention
    if step.divisor is None and step.product == cut.truncated:
        return Working()
    body: list[Block] = [Paragraph(say("causality.summed"))] if context.first_time("summing the truncated") else []
    body += summed_formulas(step, replace(context, model=cut.model), in_full=True)
    if step.adjusted_for and context.first_time(("the adjustment formula", step.adjusted_for)):
        body.append(Paragraph(say("causality.is_adjustment", names=names(step.adjusted_for))))
    return Working(steps=[Step(say("causality.summed_title"), body)])


@explain.register
def _added_by_hand(step: AddedByHand, context: Context) -> Working:
    cut, product, tex = step.formula.intervention, step.formula.product, context.tex
    context = replace(context, model=cut.model)
    formulas: list[Block] = []
    for each in step.sums:
        values = _values(each.values, context)
        actions = tex.terms(Terms(tuple(Do(term) for term in each.values if term.name in cut.causes)))
        left = tex.conditional("P", [values[name] for name in cut.asked], actions)
        terms = [
            list(map(Factors(context, _values(term.values, context)).factor, product.families)) for term in each.terms
        ]
        numbers = arithmetic(tex, [term.entries for term in each.terms], each.value)
        formulas.append(formula(left, equal(added(terms)), *numbers))
    if others := formulas[2:]:
        formulas[2:] = [Details(say("causality.other_cases", count=len(others)), others)]
    return Working(steps=[*_summed(step.formula, context).steps, Step(say("causality.numbers_title"), formulas)])


@explain.register
def _on_cut_graph(step: OnCutGraph, context: Context) -> Working:
    cut, tex = step.intervention, _AfterIntervention(step, context)
    # The cut graph has been drawn already, beside the original.
    options = replace(context.options, show=tuple(part for part in context.options.show if part != "graph"))
    working = explain_all(step.steps, replace(context, model=step.model, options=options, tex=tex, query=cut.as_seen))
    body: list[Block] = []
    if context.first_time("the cut model's letter"):
        body.append(Paragraph(say("causality.cut_model", p=Math(_AFTER))))
    actions = cut.query.given.actions
    certain = [each for each in actions if isinstance(each, Fixed) and isinstance(each.value, State | Number)]
    if drawn := term_names(Terms(tuple(each for each in actions if each not in certain))):
        body.append(Paragraph(say("causality.drawn_at_random", names=names(drawn))))
    lines = equation(context.tex.query(cut.query), equal(tex.query(cut.as_seen)))
    for each in certain[:4]:
        lines += equation(tex.conditional("P", [tex.term(each)]), equal("1"))
    remarks = list(working.remarks)
    if hidden := [name for name in step.unobserved if name in step.model.variables and step.model.variables[name].law]:
        remarks.insert(0, Paragraph(say("causality.uses_unobserved", names=names(hidden))))
    return replace(
        working,
        graph=(),
        # A statistic has a plain headline, which states the question with its `do`.
        result=() if isinstance(cut.query, Summary) else working.result,
        steps=[Step(say("causality.cut_model_title"), [*body, Formula(lines)]), *working.steps],
        remarks=remarks,
    )
