"""From prior × likelihood to draws, and from the draws to a mean, a probability or a distribution."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.questions import Fixed, Terms
from bayes_core.model.scope import derived_name
from bayes_core.records.draws import AverageWeight, DrawAverage, DrawnMarginal, SampledKernel, standardised
from mkdocs_bayes.document import Block, Formula, Math, Paragraph, Step, say
from mkdocs_bayes.explain.equations import Side, distributed_as, equal, equation, formula, numeral
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.quadrature.posterior import product_step
from mkdocs_bayes.explain.queries.writing import called, of
from mkdocs_bayes.explain.typeset import Typesetter, letter_for
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_GROUPS = 3


class SamplerSymbols:
    """What the formulas of a sampler call things, clear of the author's names."""

    def __init__(self, tex: Typesetter) -> None:
        self.vector = {"θ": r"\theta", "φ": r"\varphi", "ψ": r"\psi"}.get(each := tex.unused("θ", "φ", "ψ"), each)
        self.kernel = tex.unused(*(each for each in "fgh" if each != tex.density))
        self.proposal, self.weight, self.ratio = tex.unused("q", "Q"), tex.unused("w", "v", "W"), tex.unused("r", "R")
        self.index, self.count = tex.unused("s", "m", "l"), tex.unused("S", "M", "L")
        self.draw = self.at_draw(self.vector)

    def at_draw(self, name: str) -> str:
        return f"{name}^{{({self.index})}}"

    def average(self, *, is_weighted: bool) -> str:
        total = rf"\sum_{{{self.index}=1}}^{{{self.count}}} "
        return rf"{total}{self.weight}_{{{self.index}}}\," if is_weighted else rf"\frac{{1}}{{{self.count}}}{total}"


@explain.register
def _kernel(step: SampledKernel, context: Context) -> Working:
    letters = SamplerSymbols(context.tex)
    kernel, vector = Math(f"{letters.kernel}({letters.vector})"), Math(letters.vector)
    closing = say("draws.call_it", f=kernel, vector=vector, count=step.count)
    steps = [product_step(step.unknowns, step.observed, context, closing=closing)]
    if step.non_centred:
        body = [
            Paragraph(say("draws.funnel")),
            *(_standardised(each, context) for each in step.non_centred[:_MOST_GROUPS]),
        ]
        if rest := [each.name for each in step.non_centred[_MOST_GROUPS:]]:
            body.append(Paragraph(say("draws.likewise", names=names(rest))))
        steps.append(Step(say("draws.non_centred_title"), body, focus=tuple(each.name for each in step.non_centred)))
    return Working(steps=steps, remarks=[Paragraph(say("draws.plus_minus"))])


def _standardised(variable: Variable, context: Context) -> Block:
    tex, law = context.tex, variable.law
    assert isinstance(law, Distribution)
    standard, value = standardised(law, Name(letter := tex.unused("z", "u", "e")))
    own = f.indexed(variable, context.tex)
    below = own[own.index("_") :] if "_" in own else f"_{{{own}}}"
    written = _Subscripted(tex, letter, below)
    lines = equation(own, equal(written.summands(value)))
    return Formula(lines + equation(letter + below, distributed_as(tex.distribution(standard))))


class _Subscripted(Typesetter):
    """Gives one letter a subscript."""

    def __init__(self, tex: Typesetter, letter: str, below: str) -> None:
        super().__init__(tex.model, tex.options)
        self.letter, self.below = letter, below

    def leaf(self, node: Expr) -> str:
        return self.letter + self.below if node == Name(self.letter) else super().leaf(node)


def _future(future: Sequence[str]) -> list[Block]:
    return [Paragraph(say("draws.future", names=names(future)))] if future else []


def _averaged(term: str, reason: str, step: DrawAverage | DrawnMarginal, context: Context) -> Side:
    sign = SamplerSymbols(context.tex).average(is_weighted=step.is_weighted)
    return equal([sign, term], say(reason) if context.first_time(reason) else None, is_exact=False)


def _share(event: str, step: DrawAverage | DrawnMarginal, context: Context) -> Side:
    letters = SamplerSymbols(context.tex)
    if step.is_conditional:
        return _averaged(context.tex.conditional("P", [event], [letters.draw]), "draws.conditional", step, context)
    return _averaged(letters.at_draw(rf"\mathbf{{1}}[{event}]"), "draws.indicator", step, context)


@explain.register
def _average(step: DrawAverage, context: Context) -> Working:
    tex, letters, subject = context.tex, SamplerSymbols(context.tex), called(context, step.subject)
    if step.kind == "P":
        average = _share(subject, step, context)
    elif step.is_conditional:
        average = _averaged(tex.conditional("E", [subject], [letters.draw]), "draws.conditional", step, context)
    else:
        is_plain = isinstance(derived_name(context.model, step.subject), Name) and "^" not in subject
        term = letters.at_draw(subject if is_plain else tex.bracket(subject))
        average = _averaged(term, "draws.at_draw", step, context)
    line = formula(of(context, step.kind, step.subject), average, numeral(tex, step.value))
    title = say("draws.probability_title" if step.kind == "P" else "draws.mean_title")
    return Working(steps=[Step(title, [*_future(() if step.is_conditional else step.future), line])])


@explain.register
def _marginal(step: DrawnMarginal, context: Context) -> Working:
    tex, subject = context.tex, called(context, step.quantity)
    if not context.first_time((step, of(context, "P", subject))):
        return Working()
    cut = tex.unused("c", "t", "u")
    event = f"{subject} = {cut}" if step.discrete else rf"{subject} \le {cut}"
    line = formula(of(context, "P", event), _share(event, step, context))
    smoothed = [] if step.discrete or not context.first_time("draws.smoothed") else [Paragraph(say("draws.smoothed"))]
    body = [*_future(() if step.is_conditional else step.future), line, *smoothed]
    return Working(steps=[Step(say("quadrature.marginal_title", quantity=Math(subject)), body)])


@explain.register
def _evidence(step: AverageWeight, context: Context) -> Working:
    tex, letters = context.tex, SamplerSymbols(context.tex)
    data = Terms(tuple(Fixed(name, Name(name)) for name in step.observed))
    scale = "" if step.prior_total is None else rf"\frac{{1}}{{{tex.number(step.prior_total)}}}"
    integral = rf"{scale}\int {letters.kernel}({letters.vector})\,\mathrm{{d}}{letters.vector}"
    mean = f"{scale}{letters.average(is_weighted=False)}{letters.ratio}_{{{letters.index}}}"
    line = formula(
        tex.conditional(
            letter_for(context.model, data), f.listed_names(f.gathered(step.observed, context), context.tex)
        ),
        equal(integral, say("draws.prior_total") if scale else None, is_exact=not scale),
        equal(mean, say("draws.mean_ratio"), is_exact=False),
        numeral(tex, step.value),
    )
    return Working(steps=[Step(say("quadrature.evidence_title"), [line])])
