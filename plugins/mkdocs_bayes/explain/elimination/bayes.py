"""Bayes' rule with nothing hidden: as a table, as odds, and as natural frequencies."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice

from bayes_core.numerics.rounding import Real
from bayes_core.records.elimination import (
    Frequencies,
    LabelledFactor,
    NetworkBayesTable,
    Odds,
    Row,
    cell_at,
    product_at,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Joined, Math, Paragraph, Step, Table, listed, say
from mkdocs_bayes.explain.elimination.formulas import arithmetic, division
from mkdocs_bayes.explain.elimination.writer import MOST_ROWS, JointWriter, ProductWriter, number_cell, table_of
from mkdocs_bayes.explain.equations import equal, equation, flagged, formula, on_one_line
from mkdocs_bayes.explain.listing import quotient
from mkdocs_bayes.explain.working import Context, Working, explain


@explain.register
def _bayes_table(step: NetworkBayesTable, context: Context) -> Working:
    tex, gathered = context.tex, step.normalised.gathered
    writer, joint = ProductWriter(tex, gathered.product), gathered.product.joint
    values, totals, posterior = gathered.values, step.normalised.totals, step.normalised.posterior
    assert values is not None and totals is not None and posterior is not None  # noqa: PT018

    listed_rows = list(islice(writer.rows(values.scope), MOST_ROWS))
    entries = (product_at(parts, row) for row in listed_rows for parts in (step.prior, step.likelihood))
    tex = tex.alike(*entries, *(cell_at(each, row) for row in listed_rows for each in (values, totals, posterior)))

    def cells(row: Row) -> list[Inline]:
        numbers = (product_at(step.prior, row), product_at(step.likelihood, row), cell_at(values, row))
        last = number_cell(tex, cell_at(posterior, row)) if cell_at(totals, row) else "—"
        return [*(number_cell(tex, each) for each in numbers), last]

    prior, likelihood = writer.in_sentence(step.prior), writer.in_sentence(step.likelihood)
    if step.is_true_prior:
        asked = writer.variables(joint.asked)
        named_likelihood = writer.probability(writer.given(), asked)
        text = say("bayes_rule.table", prior=prior, likelihood=Math(named_likelihood))
        header = [say("bayes_rule.prior"), say("bayes_rule.likelihood")]
    else:
        text = say("bayes_rule.table_of_factors", own=prior, others=likelihood)
        header = [say("bayes_rule.own"), say("bayes_rule.others")]
    closing = say(
        "bayes_rule.divide_columns" if joint.columns else "bayes_rule.divide", evidence=Math(writer.evidence())
    )
    body: list[Block] = [Paragraph(Joined((text, closing)))]
    example = writer.example(LabelledFactor(0, *values))
    if step.is_true_prior and len(step.likelihood) > 1:
        numbers = arithmetic(
            context.tex, [[part.at(example) for part in step.likelihood]], product_at(step.likelihood, example)
        )
        left = writer.probability(writer.given(example), writer.variables(joint.asked, example))
        body.append(formula(left, equal(writer.factors(step.likelihood, example)), *on_one_line(*numbers)))
    table = table_of(
        tex, writer.states, values.scope, [*header, say("network.product"), say("bayes_rule.posterior")], cells
    )
    if not joint.columns:
        gap = [""] * (len(values.scope) + 1)
        table = replace(table, footer=[say("network.total"), *gap, number_cell(tex, cell_at(totals, {})), Math("1")])
    if joint.featured:
        rows = islice(writer.rows(values.scope), len(table.rows))
        table = replace(
            table, stressed=tuple(at for at, row in enumerate(rows) if joint.featured.items() <= row.items())
        )
    divided = division(tex, *(cell_at(factor, example) for factor in (values, totals, posterior)))
    body += [table, formula(writer.question(example), *on_one_line(*divided))]
    return Working(steps=[Step(say("bayes_rule.table_title"), body, focus=joint.asked)])


@explain.register
def _odds(step: Odds, context: Context) -> Working:
    tex, writer = context.tex, JointWriter(context.tex, step.joint, {})
    sides = [tex.assignment(step.joint.asked[0], state) for state in step.states]
    given = writer.given()

    prior = "".join(quotient(*(writer.probability([side]) for side in sides)))
    likelihood = "".join(quotient(*(writer.probability(given, [side]) for side in sides)))
    posterior = "".join(quotient(*(writer.probability([side], given) for side in sides)))
    lines = [
        *equation(prior, *on_one_line(*division(tex, *step.priors, step.prior_odds))),
        *equation(likelihood, *on_one_line(*division(tex, *step.likelihoods, step.ratio))),
        *equation(posterior, *on_one_line(*arithmetic(tex, [[step.prior_odds, step.ratio]], step.posterior_odds))),
    ]
    return Working(steps=[Step(say("bayes_rule.odds_title"), [Paragraph(say("bayes_rule.odds")), Formula(lines)])])


def _cases(count: Real) -> Inline:
    is_whole = isinstance(count, Fraction) and count.denominator == 1
    return f"{int(count):,}" if is_whole else Joined((Math(flagged("", is_exact=False)), f"{round(count):,}"))


@explain.register
def _frequencies(step: Frequencies, context: Context) -> Working:
    tex, name = context.tex, step.joint.asked[0]
    if not context.first_time(("frequencies", name)):
        return Working()
    evidence = listed(map(Math, JointWriter(tex, step.joint, {}).given()))
    rows = [
        [tex.state_label(name, state.label), _cases(cases), _cases(showing)]
        for state, cases, showing in zip(step.states, step.cases, step.showing, strict=True)
    ]
    header = [tex.label(name), say("bayes_rule.cases"), say("bayes_rule.showing", evidence=evidence)]
    table = Table(header, rows, footer=[say("network.total"), f"{step.population:,}", _cases(step.all_showing)])
    text = say(
        "bayes_rule.frequencies",
        population=step.population,
        evidence=evidence,
        showing=_cases(step.all_showing),
        true=_cases(step.showing[0]),
        state=Math(tex.assignment(name, step.states[0])),
    )
    return Working(steps=[Step(say("bayes_rule.frequencies_title"), [Paragraph(text), table])])
