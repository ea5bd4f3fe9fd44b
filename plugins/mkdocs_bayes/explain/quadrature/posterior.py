"""Prior × likelihood, and the grid that normalises it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from bayes_core.model.model import Kernel, Variable
from bayes_core.records.quadrature import Gridded, NumericalEvidence, Transform, Unnormalised
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Formula, Inline, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.equations import equal, equation, flagged, formula, numeral, proportional
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_MODES = 4
_LEAST_ERROR = 1e-10


def kernel(unknowns: Sequence[str], context: Context) -> str:
    letter = context.tex.unused(*(each for each in "fgh" if each != context.tex.density))
    return f"{letter}({', '.join(f.listed_names(f.gathered(unknowns, context), context.tex))})"


def product_step(
    priors: Sequence[Variable],
    observed: Sequence[Variable],
    context: Context,
    opening: Inline | None = None,
    closing: Inline | None = None,
) -> Step:
    tex = context.tex
    unknowns, data = (f.gathered([each.name for each in side], context) for side in (priors, observed))
    fixed = f.held_fixed([each.name for each in (*priors, *observed)], context)
    own = f.density(f.listed_names(unknowns, context.tex), [*f.listed_names(data, context.tex), *fixed], context)
    priors, observed = ([f.at_fixed_values(each, context) for each in side] for side in (priors, observed))
    product = f.product_of(priors, observed, tex)
    sides = []
    if data:
        factors = [
            f.density(f.listed_names(unknowns, context.tex), fixed, context),
            f.density(f.listed_names(data, context.tex), [*f.listed_names(unknowns, context.tex), *fixed], context),
        ]
        sides.append(proportional([factors[0], r"\," + factors[1]], say("quadrature.bayes")))
    # Under a joint prior one variable holds the whole weight, and its partners' factor of 1 is no flat prior.
    alone = (each for each in priors if not (isinstance(each.law, Kernel) and len(each.law.joint) > 1))
    flat = say("quadrature.flat") if data and any(map(f.is_constant, alone)) else None
    cuts = [f.indicator(each, tex) for each in priors if f.has_bare_range(each)]
    sides.append(proportional([*product, *(r"{}\times " + each for each in cuts)], flat))
    body: list[Block] = [*([Paragraph(opening)] if opening else []), formula(own, *sides)]
    variables = (*priors, *observed)
    if any(map(f.is_cut, variables)):
        body.append(Paragraph(say("quadrature.renormalised")))
    if ranged := [each.name for each in priors if f.has_bare_range(each)]:
        body.append(Paragraph(say("quadrature.ranges", names=names(ranged))))
    if closing:
        body.append(Paragraph(closing))
    title = say("quadrature.product_title") if data else say("quadrature.prior_title")
    return Step(title, body, focus=tuple(each.name for each in priors))


@explain.register
def _unnormalised(step: Unnormalised, context: Context) -> Working:
    opening = say("quadrature.asked") if context.options.method == "quadrature" else say("quadrature.no_closed_form")
    closing = say("quadrature.call_it", f=Math(kernel([each.name for each in step.unknowns], context)))
    return Working(
        steps=[product_step(step.unknowns, step.observed, context, opening, None if step.has_groups else closing)]
    )


def _scale(transform: Transform, name: str, tex: Typesetter) -> str:
    """The coordinate in which the grid is laid."""

    def gap(end: float) -> str:
        return tex.number(Fraction(repr(abs(end))))

    above = (
        name
        if transform.low == 0
        else f"{name} {'-' if transform.low > 0 else '+'} {gap(transform.low)}"
        if transform.low > -math.inf
        else ""
    )
    below = (
        f"{'-' if transform.high < 0 else ''}{gap(transform.high) if transform.high else ''} - {name}"
        if transform.high < math.inf
        else ""
    )
    if above and below:
        return rf"\log\frac{{{above}}}{{{below}}}"
    distance = above or below
    return name if not distance else rf"\log {name}" if distance == name else rf"\log({distance})"


def _roughly(centre: float, tex: Typesetter) -> Math:
    """A centre is where the search stopped, which is near a peak and not on it."""
    digits = len(str(int(abs(centre)))) if 10 <= abs(centre) < 10**6 else 2
    rough = Typesetter(tex.model, replace(tex.options, digits=digits))
    return Math(flagged(rough.decimal(float(centre))[0], is_exact=False))


def _table(step: Gridded, tex: Typesetter) -> Table:
    modes, rows = step.modes[:_MOST_MODES], []
    for place, transform in enumerate(step.transforms):
        name = tex.name(transform.name)
        meaning = f" = {tex.expression(step.meanings[transform.name])}" if transform.name in step.meanings else ""
        centres = (_roughly(mode[place], tex) for mode in modes)
        rows.append(
            [
                Math(name + meaning),
                Math(f.interval(transform.low, transform.high, tex)),
                Math(_scale(transform, name, tex)),
                *centres,
            ]
        )
    centres_header: list[Inline] = [say("quadrature.centre")] if len(modes) == 1 else []
    centres_header += [say("quadrature.numbered_centre", number=k + 1) for k in range(len(modes)) if len(modes) > 1]
    return Table([say("quadrature.unknown"), say("quadrature.range"), say("quadrature.scale"), *centres_header], rows)


@explain.register
def _gridded(step: Gridded, context: Context) -> Working:
    tex, unknowns = context.tex, step.integrated
    own, total = kernel(step.shown, context), context.tex.unused("Z", "C", "K")
    letter = own.partition("(")[0]
    modes = say("quadrature.one_peak") if len(step.modes) == 1 else say("quadrature.peaks", count=len(step.modes))
    given = [
        *f.listed_names(f.gathered(step.observed, context), context.tex),
        *f.held_fixed([*step.shown, *step.observed], context),
    ]
    posterior = f.density(f.listed_names(f.gathered(step.shown, context), context.tex), given, context)
    index, weight = tex.unused("k", "m", "l"), tex.unused("w", "v", "u")
    height, share = f"{letter}_{{{index}}}", f"{weight}_{{{index}}}"
    reason = say("quadrature.weights", f=Math(height), w=Math(share))
    rule = equal(rf"\sum_{{{index}}} {share}\,{height}", reason, is_exact=False)
    sums = equation(total, equal(f.integral(unknowns, tex, own)), rule, numeral(tex, step.total))
    sums += equation(posterior, equal(rf"{own}\,/\,{total}"))
    bound = Math(f"10^{{{math.ceil(math.log10(max(step.error, _LEAST_ERROR)))}}}")
    laid: list[Block] = [Paragraph(modes), _table(step, tex)]
    if any(transform.scale != "plain" for transform in step.transforms):
        laid.append(Paragraph(say("quadrature.scales")))
    laid.append(Paragraph(say("quadrature.accuracy", points=step.points, bound=bound)))
    body: list[Block] = [Formula(sums), Details(say("quadrature.grid_details"), laid)]
    return Working(steps=[Step(say("quadrature.sum_title"), body, focus=unknowns)])


@explain.register
def _evidence(step: NumericalEvidence, context: Context) -> Working:
    tex, total = context.tex, context.tex.unused("Z", "C", "K")
    unknowns, data = (
        f.listed_names(step.unknowns, context.tex),
        f.listed_names(f.gathered(step.observed, context), context.tex),
    )
    fixed = f.held_fixed([*step.unknowns, *step.observed], context)
    integrand = f.density(unknowns, fixed, context), r"\," + f.density(data, [*unknowns, *fixed], context)
    sides = [equal(f.integral(step.unknowns, tex, *integrand))]
    if step.prior_total is None:
        sides.append(equal(total))
    else:
        quotient = rf"\frac{{{tex.number(step.total)}}}{{{tex.number(step.prior_total)}}}"
        sides.append(equal(quotient, say("quadrature.prior_total", total=Math(total)), is_exact=False))
    evidence = formula(f.density(data, fixed, context), *sides, numeral(tex, step.value))
    return Working(steps=[Step(say("quadrature.evidence_title"), [evidence])])
