"""A small problem as a first course works it: by counting, or by the multiplication rule and total probability."""

from __future__ import annotations

import math
from fractions import Fraction

from bayes_core.model.expressions import Expr
from bayes_core.model.questions import Free, Terms
from bayes_core.numerics.rounding import Real
from bayes_core.records.elimination import (
    ByRules,
    Counted,
    Factor,
    Normalised,
    Outcomes,
    Product,
    Row,
    cell_at,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Joined, Line, Math, Paragraph, Step, Table, listed, say
from mkdocs_bayes.explain.elimination.formulas import arithmetic
from mkdocs_bayes.explain.elimination.opening import indicator_note, remarks_on
from mkdocs_bayes.explain.elimination.totals import dividing, worked_rows
from mkdocs_bayes.explain.elimination.writer import MOST_ROWS, ProductWriter, state_cells, sums_over
from mkdocs_bayes.explain.equations import equal, equation, formula, numeral, on_one_line
from mkdocs_bayes.explain.listing import names, quotient, width
from mkdocs_bayes.explain.numerals import fraction
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

# Bayes' fraction is worth the whole width of a phone.
_WIDEST_FRACTION = 34


def in_symbols(writer: ProductWriter, part: Terms | None = None) -> list[str]:
    """The sum of products; for a conditional probability, Bayes' fraction. `part` fixes asked variables."""
    product, joint = writer.product, writer.joint
    fixed = {term.name: term.value for term in (part.fixed if part else ()) if isinstance(term.value, Expr)}
    at_part = ProductWriter(writer.tex, replace(product, joint=replace(joint, fixed={**joint.fixed, **fixed})))
    above = at_part.summed(sums_over(product.hidden), product.parts)
    if not joint.normalised:
        return above
    below = writer.summed(sums_over((*joint.asked, *product.hidden)), product.parts)
    top, bottom = "".join(above), "".join(below)
    if max(width(top), width(bottom)) <= _WIDEST_FRACTION:
        return [rf"\frac{{{top}}}{{{bottom}}}"]
    # Brackets end the sums, which would otherwise run on over the slash.
    above = [f"[{above[0]}", *above[1:]]
    return [*above[:-1], above[-1] + "]", rf"\,/\,[{below[0]}", *below[1:], "]"]


@explain.register
def _by_rules(step: ByRules, context: Context) -> Working:
    product, closing = step.product, step.closing
    writer, joint = ProductWriter(context.tex, product), product.joint
    steps: list[Block] = []
    if joint.normalised:
        text = Joined(tuple(remarks_on(writer, say("rules.conditional"), with_dropped=False)))
        definition = formula(writer.question(), equal(quotient(writer.together(), writer.evidence())))
        steps.append(Step(say("rules.conditional_title"), [Paragraph(text), definition], focus=joint.asked))
    steps.append(_joint_probability(writer, step.values, context))
    if isinstance(closing, Normalised):
        body: list[Block] = [Paragraph(say("rules.divide", evidence=Math(writer.evidence()), names=names(joint.asked)))]
        if step.values is None or closing.totals is None or closing.posterior is None:
            body.append(formula(writer.question(), equal(in_symbols(writer))))
        else:
            body += dividing(writer, step.values, closing.totals, closing.posterior, with_alpha=False)
        steps.append(Step(say("rules.divide_title"), body, focus=joint.asked))
    return Working(steps=steps)


def _joint_probability(writer: ProductWriter, values: Factor | None, context: Context) -> Step:
    product = writer.product
    sentences: list[Inline] = [say("rules.total", names=names(product.hidden))] if product.hidden else []
    sentences += [say("rules.multiply"), *indicator_note(writer, context)]
    lines = equation(writer.together(), equal(writer.summed(sums_over(product.hidden), product.parts)))
    for row in worked_rows(writer, values) if values else ():
        assert values is not None
        numbers = arithmetic(writer.tex, _terms(writer, product, row), cell_at(values, row))
        lines += equation(writer.together(row), *numbers) if row else equation("", equal(""), *numbers)[1:]
    title = say("rules.total_title" if product.hidden else "rules.multiply_title")
    return Step(title, [Paragraph(Joined(tuple(sentences))), Formula(lines)], focus=product.hidden or product.variables)


def _terms(writer: ProductWriter, product: Product, row: Row) -> list[list[Real]]:
    """The entries of the tables, for each case in which the conditions hold."""
    tables, indicators = product.parts[: len(product.variables)], product.parts[len(product.variables) :]
    cases = ({**row, **case} for case in writer.rows(product.hidden))
    return [[part.at(case) for part in tables] for case in cases if all(each.at(case) for each in indicators)]


@explain.register
def _counted(step: Counted, context: Context) -> Working:
    tex, query, states = context.tex, step.query, step.states
    sizes = [len(states[name]) for name in step.variables]
    total = r" \times ".join(map(str, sizes)) + f" = {math.prod(sizes)}" * (len(sizes) > 1)
    subject = names(step.variables) if len(sizes) == 1 else Joined(("(", names(step.variables), ")"), "")

    def with_list(sentence: Inline, outcomes: Outcomes) -> Paragraph:
        cells = (
            state_cells(tex, states, step.variables, dict(zip(step.variables, key, strict=True)))
            for key in outcomes.listed
        )
        shown = listed(
            each[0] if len(each) == 1 else Joined(("(", Joined(tuple(each), ",\u00a0"), ")"), "") for each in cells
        )
        return Paragraph(say("rules.namely", sentence=sentence, outcomes=shown) if outcomes.listed else sentence)

    possible: list[Block] = [Paragraph(say("rules.equally_likely", names=subject, total=Math(total)))]
    if query.given:
        condition = listed(map(Math, tex.terms(query.given)))
        possible.append(with_list(say("rules.possible", condition=condition, count=step.possible.count), step.possible))
    favourable: list[Block]
    if query.subject.free:
        favourable = _counts_by_state(tex, step)
    else:
        event = listed(map(Math, tex.terms(query.subject)))
        favourable = [
            with_list(say("rules.favourable", event=event, count=step.favourable.count), step.favourable),
            Formula(_share(tex, tex.query(query), step.favourable.count, step.possible.count)),
        ]
    return Working(
        steps=[
            Step(say("rules.possible_title"), possible, focus=step.variables),
            Step(say("rules.favourable_title"), favourable),
        ]
    )


def _share(tex: Typesetter, left: str, count: int, total: int) -> list[Line]:
    value = Fraction(count, total)
    lowest = numeral(tex, value) if tex.options.numbers == "decimals" else equal(fraction(value))
    return equation(left, *on_one_line(equal(rf"\frac{{{count}}}{{{total}}}"), lowest))


def _counts_by_state(tex: Typesetter, step: Counted) -> list[Block]:
    free, subject = tuple(dict.fromkeys(step.query.subject.free)), step.query.subject
    keys = sorted(sorted(filter(step.counts.get, step.counts), key=lambda key: -step.counts[key])[:MOST_ROWS])
    blocks: list[Block] = [Paragraph(say("rules.by_state", names=names(free), count=step.possible.count))]
    if not keys:
        return blocks
    rows = [
        [*state_cells(tex, step.states, free, dict(zip(free, key, strict=True))), f"{step.counts[key]:,}"]
        for key in keys
    ]
    count = sum(map(bool, step.counts.values()))
    caption = say("network.likeliest_rows", shown=len(keys), count=count) if len(keys) < count else None
    best = max(keys, key=step.counts.__getitem__)
    values = [tex.assignment(name, step.states[name][at]) for name, at in zip(free, best, strict=True)]
    stated = tex.terms(Terms(tuple(each for each in subject.items if not isinstance(each, Free))))
    left = tex.conditional("P", [*values, *stated], tex.terms(step.query.given))
    table = Table([*map(tex.label, free), say("rules.outcomes")], rows, caption, len(free))
    return [*blocks, table, Formula(_share(tex, left, step.counts[best], step.possible.count))]
