"""Unknowns that belong to one observation each: labels that are summed out, and members that are solved apart."""

from __future__ import annotations

from bayes_core.records.quadrature import LabelAveraged, LabelsSummed, MembersSeparate
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.equations import equal, formula
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.quadrature.posterior import kernel
from mkdocs_bayes.explain.queries.writing import given_of
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain


@explain.register
def _summed(step: LabelsSummed, context: Context) -> Working:
    others = [each.name for each in step.priors]
    given, informed = f.listed_names(others, context.tex), {name: data for name, data in step.labels.items() if data}
    name, observed = next(iter(informed.items()))
    label, data = symbol(name), f.listed_names(observed, context.tex)
    given += f.held_fixed([*step.labels, *observed], context)
    summands = [
        rf"\sum_{{{label}}} {context.tex.conditional('P', [label], given)}",
        r"\," + f.density(data, [label, *given], context),
    ]
    marginals = [f.density(f.listed_names(each, context.tex), given, context) for each in informed.values()]
    labels = names(f.gathered(list(step.labels), context))
    body: list[Block] = [
        Paragraph(say("gaussian.labels", labels=labels, given=Math(", ".join(given)), first=Math(label))),
        formula(f.density(data, given, context), equal(summands)),
        Paragraph(say("quadrature.left", before=len(step.labels) + len(others), after=len(others))),
        formula(kernel(others, context), equal(f.product_of(step.priors, step.observed, context.tex, *marginals))),
    ]
    return Working(steps=[Step(say("gaussian.labels_title"), body, focus=tuple(step.labels)[:12])])


@explain.register
def _averaged(step: LabelAveraged, context: Context) -> Working:
    tex, data = context.tex, given_of(context)
    if not context.first_time((step, *data)):
        return Working()
    label, given = symbol(step.name), f.listed_names(step.given, context.tex)
    inner = tex.conditional("P", [label], [*f.listed_names(step.observed, context.tex), *given])
    asked = tex.conditional("P", [label], data)
    rows: list[list[Inline]] = [
        [Math(tex.assignment(step.name, state)), Math(tex.number(mass))]
        for state, mass in zip(step.states, step.masses, strict=True)
    ]
    body: list[Block] = [
        Paragraph(say("gaussian.label_averaged", name=Math(label), given=Math(", ".join(given)))),
        formula(asked, equal(f.integral(step.given, context.tex, inner, r"\," + f.density(given, data, context)))),
        Table([Math(label), Math(asked)], rows),
    ]
    return Working(steps=[Step(say("quadrature.marginal_title", quantity=Math(label)), body, focus=(step.name,))])


@explain.register
def _separate(step: MembersSeparate, context: Context) -> Working:
    return Working(steps=[Paragraph(say("gaussian.separate", names=names(step.names)))])
