"""The chain rule beside the product decomposition, the count of parameters, and a plate's product."""

from __future__ import annotations

from bayes_core.model.questions import Probability
from bayes_core.model.series import Series
from bayes_core.model.spelling import PRODUCT
from bayes_core.records.structure import Count, Factorization, PlateProduct, term_names
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Line, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.equations import decimal, equal, equation, flagged, formula, in_line, proportional
from mkdocs_bayes.explain.graph import graph_figure, model_figure, question_marks
from mkdocs_bayes.explain.listing import ends_of, hidden_causes, names
from mkdocs_bayes.explain.structure.formulas import Factors
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_ROWS = 20


@explain.register
def _factorization(step: Factorization, context: Context) -> Working:
    factors, model = Factors(context), context.model
    order = [factors.variable(name) for name in model.variables]
    joint = context.tex.conditional("P", ends_of(order, 6), map(symbol, step.symbols))
    decomposition = equal(factors.pieces(step.product))
    has_plates = any(variable.plates for variable in model.variables.values())
    reasons: list[Block] = [Paragraph(say("factorize.hidden" if step.hidden else "factorize.parents"))]
    if has_plates:
        reasons.append(Paragraph(say("factorize.plates")))
    steps = [
        Step(say("factorize.chain_title"), [Paragraph(say("factorize.chain")), _chain_rule(step, joint, factors)]),
        Step(say("factorize.product_title"), [*reasons, *hidden_causes(step.hidden), formula(joint, decomposition)]),
    ]
    result: list[Block] = [formula(joint, decomposition)]
    remarks: list[Inline] = []
    if step.counts:
        steps.append(Step(say("factorize.count_title"), [Paragraph(say("factorize.count")), _counts(step, factors)]))
        # The steps end with the count, so the product is repeated only where they are not shown.
        result = [*(result if "steps" not in context.options.show else []), Paragraph(_saving(step, context))]
        if len(step.assumed_binary) == len(order):
            remarks.append(say("factorize.all_binary"))
        elif step.assumed_binary:
            remarks.append(say("factorize.some_binary", names=names(step.assumed_binary)))
        if has_plates or model.members:
            remarks.append(say("factorize.unshared"))
    elif step.hidden:
        remarks.append(say("factorize.hidden_uncounted"))
    else:
        remarks.append(say("factorize.uncounted", names=names(step.uncounted)))
    return Working(
        graph=[model_figure(context)] if context.first_time("plain graph") else [],
        steps=steps,
        result=result,
        remarks=[Paragraph(remark) for remark in remarks],
        inline=[] if step.result is not None else [Math(" ".join(map(str, decomposition.pieces)))],
    )


def _chain_rule(step: Factorization, joint: str, factors: Factors) -> Formula:
    order = [factors.variable(name) for name in factors.context.model.variables]
    symbols = [symbol(name) for name in step.symbols]

    def link(position: int) -> str:
        before = order[:position] if position <= 3 else [order[0], r"\ldots", order[position - 1]]
        return factors.context.tex.conditional("P", [order[position]], [*before, *symbols])

    return formula(joint, equal(ends_of([link(position) for position in range(len(order))], 10, r"\cdots")))


def _whole(count: int, context: Context) -> str:
    """A count too long to write out is rounded, and says so."""
    tex, exact = context.tex.decimal(count)
    return flagged(tex, is_exact=exact)


def _lengths(count: Count, context: Context) -> list[str]:
    """The number of members along each of its plates."""
    lengths = []
    for plate in count.plates:
        low, high = (context.tex.expression(bound, PRODUCT) for bound in (plate.low, plate.high))
        lengths.append(str(len(plate.span)) if plate.span else high if low == "1" else f"({high} - {low} + 1)")
    return lengths


def _in_symbols(count: Count, context: Context) -> str:
    return r" \cdot ".join(([str(count.each)] if count.each != 1 else []) + _lengths(count, context))


def _total(step: Factorization, context: Context) -> str:
    if step.result is not None:
        return _whole(step.result, context)
    known = sum(count.total or 0 for count in step.counts)
    unknown = [_in_symbols(count, context) for count in step.counts if count.total is None]
    return " + ".join(([str(known)] if known else []) + unknown)


def _joint_total(step: Factorization, context: Context) -> str:
    if step.joint_parameters is not None:
        return str(step.joint_parameters)
    exponents = {base: ([str(power)] if power else []) for base, power in step.joint_cells}
    for count in step.counts:
        if count.members is None:
            exponents[count.states].append(r" \cdot ".join(_lengths(count, context)))
    powers = (str(base) if terms == ["1"] else f"{base}^{{{' + '.join(terms)}}}" for base, terms in exponents.items())
    return r" \cdot ".join(powers) + " - 1"


def _saving(step: Factorization, context: Context) -> Inline:
    return say("factorize.saving", product=Math(_total(step, context)), joint=Math(_joint_total(step, context)))


def _counts(step: Factorization, factors: Factors) -> Table:
    context = factors.context
    rows: list[list[Inline]] = []
    for count, family in zip(step.counts[:_MOST_ROWS], step.product.families, strict=False):
        rows.append([Math(factors.factor(family)), Math(_arithmetic(count, context))])
    if (left_out := len(step.counts) - len(rows)) > 0:
        rows.append([say("factorize.more", count=left_out), "…"])
    header: list[Inline] = [say("factorize.factor"), say("factorize.product_title")]
    footer: list[Inline] = [say("factorize.total"), Math(_total(step, context))]
    if not left_out and step.chain_counts:
        for row, chained in zip(rows, step.chain_counts, strict=True):
            row.append(Math(str(chained)))
        header.append(say("factorize.chain_title"))
        footer.append(Math(_joint_total(step, context)))
    return Table(header, rows, say("factorize.caption"), footer=footer)


def _arithmetic(count: Count, context: Context) -> str:
    total = _in_symbols(count, context) if count.total is None else _whole(count.total, context)
    terms = [str(count.states - 1), *map(str, count.parent_states), *_lengths(count, context)]
    if not 1 < len(terms) <= 5:
        return total
    product = r" \cdot ".join(terms)
    return product if count.total is None else in_line(product, decimal(context.tex, count.total))


@explain.register
def _plate_product(step: PlateProduct, context: Context) -> Working:
    query = context.query
    assert isinstance(query, Probability)
    fixed = (*query.subject.fixed, *query.given.fixed)
    values = {
        term.name: context.tex.term(term)
        for term in fixed
        if not isinstance(term.value, Series) and not Factors(context).plates(term.name)
    }
    factors = Factors(context, values)
    asked, given = term_names(query.subject), term_names(query.given)
    pieces = factors.pieces(step.product)
    (product,) = equation(factors.probability(asked, given), (equal if step.normalised else proportional)(pieces))
    reason = say("factorize.plate_product") if step.normalised else say("factorize.plate_bayes")
    marks = question_marks(context, asked, query.given, others="plain")
    return Working(
        graph=[graph_figure(context, marks)],
        steps=[Paragraph(reason), *_written_out(step, asked, given, factors, product)],
        result=[Formula([product])],
        inline=[Math(" ".join(pieces if step.normalised else [product.relation, *pieces]))],
    )


def _written_out(step: PlateProduct, asked: list[str], given: list[str], factors: Factors, line: Line) -> list[Block]:
    """For one variable on one plate, the first and last factors show what the product sign stands for."""
    if len(step.product.families) != 1 or not step.normalised or len(plates := factors.plates(asked[0])) != 1:
        return []
    family, plate, tex = step.product.families[0], plates[0], factors.context.tex
    if plate.span is not None and len(plate.span) < 3:
        return []
    ends = []
    for bound in (plate.low, plate.high):
        members = (name for name in (family.name, *family.parents) if factors.plates(name) == plates)
        at_bound = {name: symbol(name, tex.expression(bound)) for name in members}
        ends.append(replace(factors, values={**factors.values, **at_bound}))
    subject = [ends[0].variable(family.name), r"\ldots", ends[1].variable(family.name)]
    joint = tex.conditional("P", subject, map(factors.variable, given))
    product = [ends[0].factor(family), r"\cdots", ends[1].factor(family)]
    return [formula(line.left, equal(joint), equal(product, say("factorize.independent")))]
