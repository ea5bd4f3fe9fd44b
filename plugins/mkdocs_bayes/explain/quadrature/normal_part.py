"""The Normal, linear part that was integrated out before the grid was laid, and questions about it."""

from __future__ import annotations

from bayes_core.records.quadrature import NormalMean, NormalMixed, NormalPartIntegrated
from mkdocs_bayes.document import Block, Inline, Joined, Math, Paragraph, Step, say
from mkdocs_bayes.explain.equations import distributed_as, equal, formula, numeral
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.matrices import DATA_PRECISION, PRECISION, D, M, T, W, X, Y, model_blocks
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.quadrature.posterior import kernel
from mkdocs_bayes.explain.queries.writing import called, given_of
from mkdocs_bayes.explain.working import Context, Working, explain


@explain.register
def _integrated_out(step: NormalPartIntegrated, context: Context) -> Working:
    design, others = step.design, [each.name for each in step.priors]
    given, data = f.listed_names(others, context.tex), f.listed_names(f.gathered(design.observed, context), context.tex)
    given += f.held_fixed([*design.names, *design.observed], context)
    slots, pull = {"given": Math(", ".join(given)), "w": Math(W)}, f"{X}{T}{D}^{{-1}}{Y}"
    if design.has_prior:
        opening: Inline = say("gaussian.given_prior", mean=Math(f"{M}_0"), precision=Math(f"{PRECISION}_0"), **slots)
        if design.flat:
            opening = Joined((opening, say("gaussian.partly_flat", names=names(design.flat))))
        precision, pull = f"{PRECISION}_0 + {DATA_PRECISION}", f"({PRECISION}_0{M}_0 + {pull})"
    else:
        opening, precision = say("gaussian.given_flat", **slots), DATA_PRECISION
    marginal = f.density([Y], given, context)
    inside = [
        rf"\int {f.density([Y], [W, *given], context)}",
        r"\," + f.density([W], given, context),
        rf"\,\mathrm{{d}}{W}",
    ]
    at_mean = [
        f.density([Y], [f"{W}{{=}}{M}", *given], context),
        r"\," + f.density([f"{W}{{=}}{M}"], given, context),
        rf"\,\lvert {PRECISION}/2\pi\rvert^{{-1/2}}",
    ]
    body: list[Block] = [
        Paragraph(opening),
        formula(rf"{W} \mid {', '.join(given)}, {Y}", distributed_as(rf"\mathrm{{N}}({M}, {PRECISION}^{{-1}})")),
        formula(PRECISION, equal(precision)),
        formula(M, equal(f"{PRECISION}^{{-1}}{pull}")),
        formula(marginal, equal(inside), equal(at_mean, say("gaussian.gaussian_integral"))),
        Paragraph(say("quadrature.left", before=len(design.names) + len(others), after=len(others))),
        formula(kernel(others, context), equal(f.product_of(step.priors, step.observed, context.tex, marginal))),
    ]
    return Working(
        steps=[
            Step(
                say("gaussian.model_title"),
                model_blocks(design, data, context, given=given),
                focus=design.observed[:12],
            ),
            Step(say("quadrature.integrate_out", names=Math(W)), body, focus=step.normal[:12]),
        ]
    )


@explain.register
def _mixed(step: NormalMixed, context: Context) -> Working:
    if not context.first_time((step, *given_of(context))):
        return Working()
    subject, data, others = called(context, step.quantity), given_of(context), f.listed_names(step.given, context.tex)
    pieces = f.integral(
        step.given,
        context.tex,
        f.density([subject], [*others, *data], context),
        r"\," + f.density(others, data, context),
    )
    key = "gaussian.mixed_future" if step.is_future else "gaussian.mixed"
    body: list[Block] = [
        Paragraph(say(key, quantity=Math(subject), given=Math(", ".join(others)), w=Math(W))),
        formula(f.density([subject], data, context), equal(pieces)),
    ]
    return Working(steps=[Step(say("quadrature.marginal_title", quantity=Math(subject)), body)])


@explain.register
def _averaged(step: NormalMean, context: Context) -> Working:
    tex, data, others = context.tex, given_of(context), f.listed_names(step.given, context.tex)
    subject = called(context, step.quantity)
    pieces = f.integral(
        step.given,
        context.tex,
        tex.conditional("E", [subject], [*others, *data]),
        r"\," + f.density(others, data, context),
    )
    line = formula(
        tex.conditional("E", [subject], data),
        equal(pieces, say("quadrature.total_mean")),
        numeral(tex.with_digits(context.digits), step.value),
    )
    inner = say("gaussian.inner_mean", given=Math(", ".join(others)), w=Math(W))
    opening = [Paragraph(inner)] if context.first_time(inner) else []
    return Working(steps=[Step(say("quadrature.mean_title"), [*opening, line])])
