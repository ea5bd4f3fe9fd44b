"""From a distribution to its mean, variance, mode, quantiles and credible regions."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.answers.answer import NamedDistribution, Span
from bayes_core.answers.digits import location_digits
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.formulas import letters_of
from bayes_core.model.expressions import Expr, Name, Number, substitute
from bayes_core.model.questions import Summary
from bayes_core.model.scope import derived_name
from bayes_core.numerics.rounding import Real
from bayes_core.records.queries import Combined, HighestDensity, Mode, Moment, Quantiles, RootTaken, Squared
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Line, Math, Paragraph, Phrase, Step, say
from mkdocs_bayes.explain.equations import Side, decimal, equal, equation, formula, in_line, numeral, substituted
from mkdocs_bayes.explain.listing import joined
from mkdocs_bayes.explain.queries.writing import (
    MOST_TERMS,
    called,
    interval_kind,
    numbers_in,
    of,
    operand,
    resolving,
    value_of,
    worked,
)
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_INTERVAL_TITLES = {
    "credible": "statistics.interval",
    "prediction": "statistics.prediction_interval",
    "plain": "statistics.plain_interval",
}


class _Filling(Typesetter):
    """Sets a family's formula with rounded numbers in the place of its letters."""

    def __init__(self, tex: Typesetter, values: dict[str, Real]) -> None:
        super().__init__(tex.model, tex.options)
        self.values = values

    def leaf(self, node: Expr) -> str:
        return operand(self, self.values[node.name]) if isinstance(node, Name) else super().leaf(node)

    def _base(self, node: Expr) -> str:
        base = super()._base(node)
        return self.bracket(base) if base.startswith(r"\frac") else base


def _by_formula(context: Context, named: NamedDistribution, rule: Expr, key: str) -> list[Side]:
    """The family's formula, then the same with this distribution's parameters."""
    tex, model, letters = context.tex, context.model, letters_of(named)
    taken = {*model.variables, *model.constants, *model.symbols, *model.derived}
    mark = ""
    while any(letter + mark in taken for letter in letters.values()):
        mark += "'"
    names = {letter: Name(letter + mark) for letter in letters.values()}
    family = NamedDistribution(named.family, tuple((name, names[letter]) for name, letter in letters.items()))
    first = equal(tex.expression(substitute(rule, names)), say(key, law=Math(tex.distribution(family))))
    numbers = {letters[name]: value for name, value in named.parameters if isinstance(value, Real)}
    if len(numbers) < len(letters) or isinstance(rule, Name):
        return [first]
    tex = tex.alike(*numbers.values())
    return [first, substituted(tex, _Filling(tex, numbers).expression(rule), *numbers_in(named))]


def _by_definition(context: Context, step: Moment) -> list[Side]:
    tex, distribution = context.tex, step.distribution
    quantity = called(context, step.quantity)
    if distribution is None:
        return []
    own = quantity if isinstance(derived_name(context.model, step.quantity), Name) else tex.unused("t", "u", "v")
    at = own if own == quantity else f"{quantity}{{=}}{own}"
    mean = distribution.mean() if step.order == "Var" else Fraction(0)
    term = own if step.order == "E" else f"({own} - {of(context, 'E', step.quantity)})^{{2}}"
    if not distribution.discrete:
        density = of(context, "p", at)
        return [equal([rf"\int {term}", rf"{{}}\cdot {density}\,\mathrm{{d}}{own}"])]
    mass = of(context, "P", at)
    sides = [equal([rf"\sum_{{{own}}} {term}", rf"{{}}\cdot {mass}"])]
    if isinstance(distribution, Finite) and len(live := distribution.masses.nonzero()[0].tolist()) <= MOST_TERMS:
        pairs = [(distribution.value_at(k), distribution.mass_at(k)) for k in live]
        shown = [each for pair in pairs for each in pair] + [mean]
        tex = tex.alike(*shown)
        shape = (
            "{}"
            if step.order == "E"
            else "({} - " + operand(tex, mean).replace("{", "{{").replace("}", "}}") + ")^{{2}}"
        )
        terms = (rf"{shape.format(operand(tex, value))} \times {operand(tex, mass)}" for value, mass in pairs)
        sides.append(substituted(tex, joined("+", terms), *shown))
    return sides


def _title(step: Moment | Combined, context: Context) -> Phrase:
    key = "statistics.mean_title" if step.order == "E" else "statistics.variance_title"
    return say(key, name=Math(called(context, step.quantity)))


@explain.register
def _moment(step: Moment, context: Context) -> Working:
    if step.order == "E":
        context = replace(context, tex=context.tex.with_digits(location_digits(step.named) or context.digits))
    left = of(context, step.order, step.quantity)
    if not context.first_time(("moment", left, step.value)):
        return Working()
    if step.named and step.formula:
        key = "statistics.mean_of" if step.order == "E" else "statistics.variance_of"
        sides = _by_formula(context, step.named, step.formula, key)
    else:
        sides = _by_definition(context, step)
    if isinstance(step.value, Expr):
        sides.append(equal(context.tex.summands(step.value)))
    elif isinstance(step.value, Real):
        sides.append(value_of(context.tex, step.value))
    return worked(_title(step, context), left, *sides) if sides else Working()


@explain.register
def _combined(step: Combined, context: Context) -> Working:
    tex, is_mean = context.tex.alike(*step.parts, step.value), step.order == "E"

    def terms(values: list[str]) -> list[str]:
        pieces: list[str] = []
        for value, (_, multiple) in zip(values, step.form.terms, strict=True):
            factor = (
                operand(tex, max(multiple, -multiple) if is_mean else multiple**2) + r" \times "
                if abs(multiple) != 1
                else ""
            )
            sign = "-" if multiple < 0 and is_mean else "+"
            pieces.append((f"{{}}{sign} " if pieces else sign.strip("+")) + factor + value)
        if is_mean and step.form.offset:
            pieces.append(
                f"{{}}{'+' if step.form.offset > 0 else '-'} {tex.number(max(step.form.offset, -step.form.offset))}"
            )
        return pieces

    constants = [*(each if is_mean else each**2 for _, each in step.form.terms), step.form.offset if is_mean else 0]
    key = "statistics.linear" if is_mean else "statistics.independent" if len(step.parts) > 1 else "statistics.scaled"
    return worked(
        _title(step, context),
        of(context, step.order, step.quantity),
        substituted(
            tex, terms([of(context, step.order, part) for part, _ in step.form.terms]), *constants, reason=say(key)
        ),
        substituted(tex, terms([operand(tex, part) for part in step.parts]), *step.parts, *constants),
        value_of(tex, step.value),
    )


@explain.register
def _squared(step: Squared, context: Context) -> Working:
    tex, left = context.tex.alike(step.variance, step.mean, step.value), of(context, "E", step.square)
    parts = (of(context, "Var", step.base), of(context, "E", step.base) + "^{2}")
    numbers = (tex.number(step.variance), tex.bracket(tex.number(step.mean)) + "^{2}")
    return worked(
        say("statistics.mean_title", name=Math(called(context, step.square))),
        left,
        equal(joined("+", parts), say("statistics.square")),
        substituted(tex, joined("+", numbers), step.variance, step.mean),
        value_of(tex, step.value),
    )


@explain.register
def _root(step: RootTaken, context: Context) -> Working:
    tex, query = context.tex, context.query
    assert isinstance(query, Summary)
    sides = [equal([rf"\sqrt{{{of(context, 'Var', query.quantity)}}}"])]
    if isinstance(step.variance, Real) and isinstance(step.value, Real):
        sides += [
            substituted(tex, rf"\sqrt{{{tex.number(step.variance)}}}", step.variance),
            value_of(tex, step.value),
        ]
    return worked(say("statistics.sd_title"), tex.query(query), *sides)


@explain.register
def _mode(step: Mode, context: Context) -> Working:
    context = replace(context, tex=context.tex.with_digits(location_digits(step.named) or context.digits))
    tex, left, first = context.tex, context.tex.query(context.query), step.values[0]
    if step.named and step.formula:
        sides = _by_formula(context, step.named, step.formula, "statistics.mode_of")
    else:
        own = tex.expression(step.quantity)
        sides = [
            equal(
                [rf"\operatorname*{{arg\,max}}_{{{own}}}\, {of(context, 'P' if step.discrete else 'p', own)}"],
            )
        ]
    if len(step.values) == 1 and isinstance(first, Real):
        sides.append(value_of(tex, first))
    remarks = [Paragraph(say("statistics.tied", count=len(step.values)))] if len(step.values) > 1 else []
    if step.unbounded:
        remarks.append(Paragraph(say("statistics.unbounded")))
    return Working(steps=[Step(say("statistics.mode_title"), [formula(left, *sides)])], remarks=remarks)


@explain.register
def _inverted(step: Quantiles, context: Context) -> Working:
    tex, quantity = context.tex, context.tex.expression(step.quantity)
    points = ("q",) if len(step.levels) == 1 else ("L", "U")
    tex, lines = (
        resolving(
            tex.with_digits(location_digits(step.named) or context.digits), [Span(step.points[0], step.points[-1])]
        ),
        [],
    )
    for point, level, value in zip(points, step.levels, step.points, strict=True):
        point = tex.unused(point)
        below, share = of(context, "P", rf"{quantity} \le {point}"), tex.literal(Number(level))[0]
        lines += [Line(below, r"\ge", [share])] if step.discrete else equation(below, equal(share))
        lines += equation(rf"\therefore {point}", decimal(tex, value))
    if len(points) == 1:
        title, sentence = "statistics.quantile", "statistics.least_point" if step.discrete else "statistics.point"
    else:
        title = _INTERVAL_TITLES[interval_kind(context.model, step.quantity)]
        sentence = "statistics.least_ends" if step.discrete else "statistics.ends"
    body: list[Block] = [Paragraph(say(sentence, share=Math(tex.percent(step.levels[0])))), Formula(lines)]
    return Working(steps=[Step(say(title), body)], remarks=_coverage(context, step.coverage))


def _coverage(context: Context, coverage: Real | None) -> list[Paragraph]:
    if coverage is None or coverage == getattr(context.query, "level", None):
        return []
    return [Paragraph(say("statistics.coverage", value=Math(in_line("P", decimal(context.tex, coverage)))))]


@explain.register
def _highest(step: HighestDensity, context: Context) -> Working:
    tex, region, quantity = context.tex, step.region, context.tex.expression(step.quantity)
    height = tex.unused("c", "h")
    condition = rf"{of(context, 'P' if step.discrete else 'p', quantity)} \ge {height}"
    within = of(context, "P", rf"{quantity} \in \mathrm{{HDI}}")
    name, level_set = r"\mathrm{HDI}", rf"\{{{quantity} : {condition}\}}"
    lines = equation(name, equal(level_set)) if region.unique else [Line(name, r"\subset", [level_set])]
    lines += equation(height, value_of(tex, region.height)) + equation(within, numeral(tex, region.coverage))
    body: list[Block] = [
        Paragraph(say("statistics.highest_masses" if step.discrete else "statistics.highest")),
        Formula(lines),
    ]
    remarks = _coverage(context, region.coverage if step.discrete else None)
    if len(region.spans) > 1:
        remarks.append(Paragraph(say("statistics.pieces", count=len(region.spans))))
    elif not step.discrete and region.unique and any(end in step.support for end in region.spans[0]):
        remarks.append(Paragraph(say("statistics.at_boundary")))
    if not region.unique:
        remarks.append(Paragraph(say("statistics.not_unique")))
    is_credible = interval_kind(context.model, step.quantity) == "credible"
    title = say("statistics.region" if is_credible else "statistics.plain_region")
    return Working(steps=[Step(title, body)], remarks=remarks)
