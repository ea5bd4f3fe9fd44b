"""From the posterior on its grid to a mean, a probability or the distribution of one quantity."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.laws import is_discrete
from bayes_core.model.scope import owner
from bayes_core.model.spelling import OR, PRODUCT, SUM
from bayes_core.records.quadrature import Integrated, Marginalised
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Math, Paragraph, Step, say
from mkdocs_bayes.explain.equations import equal, formula, numeral
from mkdocs_bayes.explain.listing import over
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.queries.writing import given_of
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain


def _over_values(unknowns: Sequence[str], event: str, posterior: str, context: Context) -> list[str]:
    """A count that is predicted has a sum, and no integral."""
    variables = context.model.variables
    counts = [name for name in unknowns if (own := owner(context.model, name)) and is_discrete(variables[own])]
    terms = [rf"\mathbf{{1}}[{event}]", r"\," + posterior]
    others = [name for name in unknowns if name not in counts]
    return [*over(r"\sum", list(map(symbol, counts))), *(f.integral(others, context.tex, *terms) if others else terms)]


@explain.register
def _averaged(step: Integrated, context: Context) -> Working:
    tex, given, unknowns = context.tex, given_of(context), f.listed_names(step.unknowns, context.tex)
    is_event = step.normal is not None or step.kind == "probability"
    subject = tex.expression(step.subject, OR if is_event else SUM)
    posterior = f.density(unknowns, given, context)
    opening: list[Block] = []
    left = tex.conditional("P" if is_event else "E", [subject], given)
    value = numeral(tex.with_digits(context.digits), step.value)
    if not context.first_time(("integral", left, step.value)):
        return Working(steps=[formula(left, replace(value, reason=say("events.above")))])
    if step.normal is not None:
        quantity = tex.expression(step.normal)
        opening = [Paragraph(say("quadrature.normal_given", quantity=Math(quantity), given=Math(", ".join(unknowns))))]
        inside = tex.conditional("P", [subject], [*unknowns, *given])
        pieces = f.integral(step.unknowns, context.tex, inside, r"\," + posterior)
        sides = [equal(pieces)]
    elif step.kind == "probability":
        pieces, reason = _over_values(step.unknowns, subject, posterior, context), say("quadrature.indicator")
        sides = [equal(pieces, reason if context.first_time("quadrature.indicator") else None)]
    elif step.inner is None:
        weight = tex.expression(step.subject, PRODUCT)
        sides = [equal(f.integral(step.unknowns, tex, weight, r"\," + posterior))]
    else:
        inner, is_exact = f.shortened(step.inner, tex)
        conditional = tex.conditional("E", [subject], [*unknowns, *given])
        sides = [
            equal(
                f.integral(step.unknowns, context.tex, conditional, r"\," + posterior),
                say("quadrature.total_mean"),
            ),
            equal(
                f.integral(step.unknowns, context.tex, tex.expression(inner, PRODUCT), r"\," + posterior),
                is_exact=is_exact,
            ),
        ]
    title = say("quadrature.probability_title") if step.kind == "probability" else say("quadrature.mean_title")
    return Working(steps=[Step(title, [*opening, formula(left, *sides, value)])])


@explain.register
def _marginalised(step: Marginalised, context: Context) -> Working:
    tex, given = context.tex, given_of(context)
    if not context.first_time((step, *given)):
        return Working()
    subject, others = tex.expression(step.quantity), f.listed_names(step.others, context.tex)
    own, posterior = f.density([subject], given, context), r"\," + f.density(others, given, context)
    body: list[Block]
    if step.kind == "unknown":
        body = [formula(own, equal(f.integral(step.others, tex, f.density([subject, *others], given, context))))]
    elif step.kind == "derived":
        cut = context.tex.unused("c", "t", "u")
        pieces = f.integral(step.others, context.tex, rf"\mathbf{{1}}[{subject} \le {cut}]", posterior)
        below = tex.conditional("P", [rf"{subject} \le {cut}"], given)
        body = [Paragraph(say("quadrature.derived", quantity=Math(subject))), formula(below, equal(pieces))]
    else:
        conditional = f.density([subject], [*others, *given] if step.kind == "group" else others, context)
        sides = [equal(f.integral(step.others, tex, conditional, posterior))]
        if step.law is not None:
            law, is_exact = f.shortened_law(step.law, tex)
            sides.append(equal(f.integral(step.others, tex, f.law_at(subject, law, tex), posterior), is_exact=is_exact))
        body = [
            Paragraph(say("quadrature.mixed", quantity=Math(subject), given=Math(", ".join(others)))),
            formula(own, *sides),
        ]
    return Working(steps=[Step(say("quadrature.marginal_title", quantity=Math(subject)), body)])
