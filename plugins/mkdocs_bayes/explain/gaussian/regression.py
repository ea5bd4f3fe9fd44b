"""From the design matrix to the posterior, by completing the square."""

from __future__ import annotations

from bayes_core.answers.answer import NamedDistribution
from bayes_core.numerics.reals import square_root
from bayes_core.records.gaussian import GaussianEvidence, SquareCompleted, VarianceUpdate
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, Step, Table, say
from mkdocs_bayes.explain.equations import Side, distributed_as, equal, formula, numeral, proportional, substituted
from mkdocs_bayes.explain.listing import GAP, names
from mkdocs_bayes.explain.matrices import (
    COVARIANCE,
    DATA_PRECISION,
    PRECISION,
    D,
    M,
    T,
    W,
    X,
    Y,
    matrix,
    model_blocks,
    spread_of,
)
from mkdocs_bayes.explain.quadrature.formulas import gathered, listed_names
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_M0, _L0 = f"{M}_0", f"{PRECISION}_0"


def variance_symbol(update: VarianceUpdate | None, tex: Typesetter) -> str:
    return spread_of(update.prior.expression, tex) if update else ""


def shape_and_scale(tex: Typesetter, index: str = "n") -> tuple[str, str]:
    """Letters for an inverse gamma's parameters that are not the author's."""
    model = tex.model
    taken = {
        name[0]
        for each in (model.variables, model.constants, model.derived)
        for name in each
        if name[1:] in ("0", "_n")
    }
    pair = next((each for each in ("ab", "αβ", "gh") if taken.isdisjoint(each)), "AB")
    return symbol(pair[0], index), symbol(pair[1], index)


def inverse_gamma(update: VarianceUpdate, tex: Typesetter) -> Side:
    named = NamedDistribution("InverseGamma", (("shape", update.shape), ("scale", update.scale)))
    return distributed_as(tex.distribution(named), is_exact=tex.writes_exactly(update.shape, update.scale))


def _square(gap: str, weight: str) -> str:
    return f"({gap}){T}{weight}({gap})"


def _prior(step: SquareCompleted, context: Context, shared: str) -> list[Block]:
    design, tex = step.design, context.tex
    if not design.has_prior:
        return [Paragraph(say("gaussian.flat", w=Math(W)))]
    precision = Math(f"{_L0}/{shared}" if "^{-" not in shared and shared else f"{shared.replace('^{-1}', '')}{_L0}")
    blocks: list[Block] = [Paragraph(say("gaussian.prior", w=Math(W), mean=Math(_M0), precision=precision))]
    if design.flat:
        blocks.append(Paragraph(say("gaussian.partly_flat", names=names(design.flat))))
    if step.matrices:
        blocks.append(formula(_M0, matrix(step.matrices.prior_mean, tex)))
        blocks.append(formula(_L0, matrix(step.matrices.prior_precision, tex)))
    return blocks


def _completed(step: SquareCompleted, context: Context, shared: str) -> list[Block]:
    tex, has_prior = context.tex, step.design.has_prior
    own, rest = f"Q({W})", f"Q({M})"
    squares = [_square(f"{Y} - {X}{W}", f"{D}^{{-1}}")] + ["{}+ " + _square(f"{W} - {_M0}", _L0)] * has_prior
    pull = f"{X}{T}{D}^{{-1}}{Y}"
    pull = f"({_L0}{_M0} + {pull})" if has_prior else pull
    given = [*([shared] if shared else []), Y]
    exponent = rf"\exp\left(-\frac{{{own}}}{{2{shared}}}\right)"
    precision, mean, covariance = [equal(f"{_L0} + " * has_prior + DATA_PRECISION)], [equal(COVARIANCE + pull)], []
    if step.matrices:
        precision.append(matrix(step.matrices.precision, tex))
        covariance.append(matrix(step.matrices.covariance, tex))
    return [
        Paragraph(say("gaussian.exponents_add")),
        formula(tex.conditional("p", [W], given), proportional(exponent, say("quadrature.bayes"))),
        formula(
            own,
            equal(squares),
            equal([_square(f"{W} - {M}", PRECISION), "{}+ " + rest], say("gaussian.completed", w=Math(W))),
        ),
        Paragraph(say("gaussian.matching", w=Math(W))),
        formula(PRECISION, *precision),
        formula(COVARIANCE, equal(f"{PRECISION}^{{-1}}"), *covariance),
        formula(M, *mean),
        *([] if has_prior else [Paragraph(say("gaussian.least_squares", m=Math(M)))]),
    ]


def _variance(step: SquareCompleted, update: VarianceUpdate, context: Context) -> Step:
    tex, prior = context.tex, update.prior
    shared, (a, b), (a0, b0) = variance_symbol(update, tex), shape_and_scale(tex), shape_and_scale(tex, "0")
    density = rf"({shared})^{{-{a0}-1}}\,e^{{-{b0}/{shared}}}"
    values = Math(rf"{a0} = {tex.number(prior.shape)},\ {b0} = {tex.number(prior.scale)}")
    count, flat = step.design.count, step.design.count - update.degrees
    rows = rf"\frac{{{count} - {flat}}}{{2}}" if flat else rf"\frac{{{count}}}{{2}}"
    reason = say("gaussian.rows_less_flat" if flat else "gaussian.rows")
    half = rf"{tex.number(prior.scale)} + \frac{{{tex.number(update.squares)}}}{{2}}"
    body: list[Block] = [
        Paragraph(say("gaussian.variance_prior", v=Math(shared), density=Math(density), values=values, w=Math(W))),
        formula(a, equal(f"{a0} + {rows}", reason), numeral(tex, update.shape)),
        formula(
            b,
            equal(rf"{b0} + \frac{{Q({M})}}{{2}}"),
            substituted(tex, half, prior.scale, update.squares),
            numeral(tex, update.scale),
        ),
        formula(rf"{shared} \mid {Y}", inverse_gamma(update, tex)),
    ]
    return Step(say("gaussian.variance_title"), body, focus=(prior.variable.name,))


def _posterior(step: SquareCompleted, context: Context) -> Step:
    tex, update = context.tex, step.variance
    if update:
        a, b = shape_and_scale(tex)
        law = rf"t_{{2{a}}}\left({M}, \frac{{{b}}}{{{a}}}{COVARIANCE}\right)"
        opening = say("gaussian.student", v=Math(variance_symbol(update, tex)))
    else:
        law, opening = rf"\mathrm{{N}}({M}, {COVARIANCE})", say("gaussian.normal")
    unit = update.scale / update.shape if update else 1
    rows: list[list[Inline]] = [
        [tex.label(name), Math(tex.number(mean)), Math(tex.number(square_root(unit * variance)))]
        for name, (mean, variance) in zip(step.design.names, step.moments, strict=False)
    ]
    if len(rows) < len(step.design.names):
        rows.append([GAP] * 3)
    header: list[Inline] = [say("quadrature.unknown"), Math(M), say("gaussian.scale" if update else "gaussian.sd")]
    body: list[Block] = [Paragraph(opening), formula(rf"{W} \mid {Y}", distributed_as(law)), Table(header, rows)]
    return Step(say("gaussian.posterior_title"), body, focus=step.design.names[: len(step.moments)])


@explain.register
def _square_completed(step: SquareCompleted, context: Context) -> Working:
    shared = variance_symbol(step.variance, context.tex)
    data = listed_names(gathered(step.design.observed, context), context.tex)
    opening = [*model_blocks(step.design, data, context, shared), *_prior(step, context, shared)]
    steps = [
        Step(say("gaussian.model_title"), opening, focus=step.design.observed[:12]),
        Step(say("gaussian.square_title"), _completed(step, context, shared)),
        *([_variance(step, step.variance, context)] if step.variance else []),
        _posterior(step, context),
    ]
    return Working(steps=steps)


@explain.register
def _evidence(step: GaussianEvidence, context: Context) -> Working:
    tex, spread = context.tex, rf"{D} + {X}{_L0}^{{-1}}{X}{T}"
    if step.chain:
        opening = say("gaussian.chain_evidence")
        sides = []
        updates = [stage.update for stage in step.chain.stages if stage.update]
        if len(updates) <= 4:
            pieces = [
                r"\," * bool(k)
                + rf"\mathrm{{N}}({tex.number(each.value)} \mid {tex.number(each.expected.mean)}, "
                + rf"\text{{var}}\ {tex.number(each.expected.variance)})"
                for k, each in enumerate(updates)
            ]
            sides.append(substituted(tex, pieces, *(x for each in updates for x in (each.value, *each.expected))))
    elif step.variance:
        a0, b0 = shape_and_scale(tex, "0")
        opening = say("gaussian.student_evidence", y=Math(Y))
        sides = [equal([rf"t_{{2{a0}}}({Y} \mid {X}{_M0},", rf"\,\frac{{{b0}}}{{{a0}}}({spread}))"])]
    else:
        opening = say("gaussian.evidence", y=Math(Y))
        sides = [equal([rf"\mathrm{{N}}({Y} \mid {X}{_M0},", rf"\,{spread})"])]
    line = formula(
        tex.conditional("p", listed_names(gathered(step.observed, context), context.tex)),
        *sides,
        numeral(tex, step.value),
    )
    return Working(steps=[Step(say("quadrature.evidence_title"), [Paragraph(opening), line])])
