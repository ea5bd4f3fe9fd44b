"""From a Gaussian posterior to the distribution of one linear combination, or of the variance."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.answers.answer import NamedDistribution
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Binary, Name
from bayes_core.records.gaussian import CombinationDistributed, LinearCovariance, ProductMean, VarianceRead
from mkdocs_bayes.document import Block, Formula, Math, Paragraph, Step, say
from mkdocs_bayes.explain.equations import distributed_as, equal, formula, numeral, substituted
from mkdocs_bayes.explain.gaussian.regression import inverse_gamma, shape_and_scale, variance_symbol
from mkdocs_bayes.explain.listing import ends_of
from mkdocs_bayes.explain.matrices import COVARIANCE, C, M, T, W, vector_of
from mkdocs_bayes.explain.queries.writing import called, law_pieces, numbers_in, of, operand, with_given
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_TERMS = 8


def added(value: Scalar, tex: Typesetter) -> str:
    """A constant term with its sign, unless it is 0."""
    return f" + {tex.number(value)}" if value > 0 else f" - {tex.number(-value)}" if value else ""


def conclusion(subject: str, named: NamedDistribution, context: Context) -> Formula:
    is_exact = context.tex.writes_exactly(*numbers_in(named))
    return formula(with_given(subject, context), distributed_as(law_pieces(context.tex, named), is_exact=is_exact))


def _sum(terms: list[tuple[Scalar, str]], tex: Typesetter) -> list[str]:
    pieces = []
    for place, (multiple, name) in enumerate(terms):
        size = "" if abs(multiple) == 1 and name else tex.number(max(multiple, -multiple)) + r"\," * bool(name)
        pieces.append((("{}- " if multiple < 0 else "{}+ ") if place else "-" * (multiple < 0)) + size + name)
    return ends_of(pieces, _MOST_TERMS, r"{}+ \cdots")


def _combined(step: CombinationDistributed, subject: str, context: Context) -> list[Block]:
    tex, noises = context.tex, step.combination.noises
    letter = symbol(tex.unused("ε", "η", "e"))
    unknowns = [(multiple, tex.name(name)) for name, _, multiple in step.combination.terms if name]
    offset = sum((multiple for name, _, multiple in step.combination.terms if name is None), Fraction(0))
    terms = [
        *unknowns,
        *[(offset, "")] * bool(offset),
        *((x.multiple, f"{letter}_{{{symbol(x.name)}}}") for x in noises),
    ]
    blocks: list[Block] = []
    if noises:
        blocks.append(Paragraph(say("gaussian.noise", noise=Math(letter))))
    pieces = _sum(terms, tex)
    if " ".join(pieces).replace("{}", "") != subject:
        blocks.append(formula(subject, substituted(tex, pieces, *(multiple for multiple, _ in terms))))
    shares = [
        r"{}+ " * bool(place or unknowns)
        + ("" if abs(each.multiple) == 1 else rf"{operand(tex, each.multiple, is_base=True)}^{{2}} \cdot ")
        + tex.number(each.variance)
        for place, each in enumerate(noises)
    ]
    shares, numbers = (
        ends_of(shares, _MOST_TERMS, r"{}+ \cdots"),
        [x for each in noises for x in (each.multiple, each.variance)],
    )
    mean, variance = of(context, "E", subject), of(context, "Var", subject)
    if not unknowns and not step.variance:
        return [
            *blocks,
            Paragraph(say("gaussian.only_noise")),
            formula(mean, numeral(tex, step.mean)),
            formula(variance, substituted(tex, shares, *numbers), numeral(tex, step.inner + step.noise)),
        ]
    if step.is_in_chain:
        vector = Math(f"{W} = {vector_of(step.names, context.tex)}")
        blocks.append(Paragraph(say("gaussian.smoothed_moments", w=vector, m=Math(M), covariance=Math(COVARIANCE))))
    key = "gaussian.student_combination" if step.variance else "gaussian.combination"
    blocks.append(Paragraph(say(key, c=Math(C), w=Math(W))))
    shift = added(offset, tex)
    spread, total = [f"{C}{T}{COVARIANCE}{C}", *shares], step.inner + step.noise
    if step.variance:
        a, b = shape_and_scale(tex)
        spread = [rf"\frac{{{b}}}{{{a}}}({spread[0]}", *spread[1:]]
        spread[-1] += ")"
        mean, variance = r"\text{loc}", r"\text{scale}^{2}"
        total *= step.variance.scale / step.variance.shape
    sides = [substituted(tex, spread, *numbers)]
    if noises and not step.variance:
        sides.append(substituted(tex, f"{tex.number(step.inner)} + {tex.number(step.noise)}", step.inner, step.noise))
    return [
        *blocks,
        formula(mean, substituted(tex, f"{C}{T}{M}{shift}", offset), numeral(tex, step.mean)),
        formula(variance, *sides, numeral(tex, total)),
    ]


@explain.register
def _distributed(step: CombinationDistributed, context: Context) -> Working:
    if not context.first_time(step):
        return Working()
    subject = called(context, step.quantity)
    if isinstance(step.quantity, Name) and not step.combination.noises:
        body: list[Block] = [Paragraph(say("gaussian.member", name=Math(subject), w=Math(W)))]
    else:
        body = _combined(step, subject, context)
    title = say("beliefs.distribution", name=Math(subject))
    return Working(steps=[Step(title, [*body, conclusion(subject, step.named, context)])])


@explain.register
def _variance(step: VarianceRead, context: Context) -> Working:
    if step.power == 1 or not context.first_time(step):
        return Working()
    tex, subject = context.tex, called(context, step.quantity)
    shared = variance_symbol(step.variance, tex)
    relation = Math(f"{subject} = ({shared})^{{{step.power}}}")
    body: list[Block] = [
        Paragraph(say("gaussian.power", relation=relation)),
        formula(with_given(shared, context), inverse_gamma(step.variance, tex)),
    ]
    return Working(steps=[Step(say("beliefs.distribution", name=Math(subject)), body)])


@explain.register
def _covariance(step: LinearCovariance, context: Context) -> Working:
    tex, (first, second) = context.tex, step.sides
    multiples = {each.name: each.multiple for each in second.combination.noises}
    shared = [(x.multiple, multiples[x.name], x.variance) for x in first.combination.noises if x.name in multiples]
    products = [r" \cdot ".join(operand(tex, number) for number in each) for each in shared]
    numbers = [number for each in shared for number in each]
    body: list[Block] = []
    general, filled = products, products
    if all(any(name for name, _, _ in each.combination.terms) for each in step.sides):
        if first.is_in_chain:
            vector = Math(f"{W} = {vector_of(first.names, context.tex)}")
            body.append(Paragraph(say("gaussian.smoothed_moments", w=vector, m=Math(M), covariance=Math(COVARIANCE))))
        body.append(Paragraph(say("gaussian.bilinear", first=Math(f"{C}_{{1}}"), second=Math(f"{C}_{{2}}"), w=Math(W))))
        general, filled = [f"{C}_{{1}}{T}{COVARIANCE}{C}_{{2}}", *products], [tex.number(step.inner), *products]
    if shared or not general:
        body.append(Paragraph(say("gaussian.shared_noise" if shared else "gaussian.nothing_shared")))

    def total(terms: list[str]) -> list[str]:
        pieces = ends_of([r"{}+ " * bool(at) + each for at, each in enumerate(terms)], _MOST_TERMS, r"{}+ \cdots")
        if first.variance:
            a, b = shape_and_scale(tex)
            pieces = [rf"\frac{{{b}}}{{{a} - 1}}({pieces[0]}", *pieces[1:]]
            pieces[-1] += ")"
        return pieces

    sides = [substituted(tex, total(general), *numbers)] if general else []
    if general != filled and (shared or first.variance):
        sides.append(substituted(tex, total(filled), step.inner, *numbers))
    body.append(formula(of(context, "Cov", first.quantity, second.quantity), *sides, numeral(tex, step.value)))
    return Working(steps=[Step(say("gaussian.covariance_title"), body)])


@explain.register
def _product(step: ProductMean, context: Context) -> Working:
    tex, (first, second) = context.tex, step.sides
    general = [of(context, "E", first), r"\," + of(context, "E", second), "{}+ " + of(context, "Cov", first, second)]
    a, b, covariance = (operand(tex, each) for each in (*step.means, step.covariance))
    numbers = substituted(tex, [rf"{a} \cdot {b}", f"{{}}+ {covariance}"], *step.means, step.covariance)
    line = formula(of(context, "E", Binary("*", first, second)), equal(general), numbers, numeral(tex, step.value))
    return Working(steps=[Step(say("quadrature.mean_title"), [line])])
