"""The conjugate levels that were integrated out before the grid was laid."""

from __future__ import annotations

from collections.abc import Mapping

from bayes_core.model.expressions import Name, names_in
from bayes_core.model.scope import variables_in
from bayes_core.model.spelling import ATOM
from bayes_core.records.quadrature import HALF, GroupLevel, IntegratedOut, marginal_normal, shape_and_rate
from mkdocs_bayes.document import Block, Inline, Joined, Math, Paragraph, Step, say
from mkdocs_bayes.explain.equations import Side, equal, formula, proportional
from mkdocs_bayes.explain.quadrature import formulas as f
from mkdocs_bayes.explain.quadrature.posterior import kernel
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_LEVELS = 2


def _closed_form(level: GroupLevel, data: str, context: Context) -> Side:
    tex = context.tex
    conditional, _ = f.shortened_law(level.conditional, tex)
    first, second = (each for _, each in conditional.arguments)
    if level.pair == "beta":
        above, below = (
            ", ".join(tex.expression(each) for _, each in law.arguments) for law in (conditional, level.prior)
        )
        return proportional(
            [rf"\frac{{\mathrm{{B}}({above})}}{{\mathrm{{B}}({below})}}"],
            say("quadrature.beta_integral"),
        )
    if level.pair == "gamma":
        shape, rate = shape_and_rate(level.prior)
        gammas = rf"\frac{{\Gamma({tex.expression(first)})}}{{\Gamma({tex.expression(shape)})}}"
        powers = (
            rf"{tex.expression(base, ATOM)}^{{{tex.expression(power)}}}"
            for base, power in ((rate, shape), (second, first))
        )
        pieces = [gammas, r"\,\frac{{{}}}{{{}}}".format(*powers)]
        count, exposure = level.statistics
        # The likelihood has a power of the exposure too, which is no constant if it holds an unknown.
        if count != HALF and any(name not in context.model.data for name in variables_in(context.model, exposure)):
            pieces.append(rf"\,{tex.expression(exposure, ATOM)}^{{{tex.expression(count)}}}")
        return proportional(pieces, say("quadrature.gamma_integral"))
    law, is_exact = f.shortened_law(marginal_normal(level.prior, level.statistics), tex)
    if level.size == 1:
        return equal(f.law_at(data, law, tex), say("quadrature.variances_add"), is_exact=is_exact)
    mean, mean_is_exact = f.shortened(level.statistics[0], tex)
    reason = say("quadrature.group_mean", mean=Math(tex.expression(mean)), rest=Math("r"))
    return equal([f.law_at(tex.expression(mean), law, tex), r"\,r"], reason, is_exact=is_exact and mean_is_exact)


def _level(level: GroupLevel, held: Mapping[str, str], given: list[str], context: Context) -> list[Block]:
    """`held` has each name that the groups are conditioned on, as it stands after a bar."""
    tex = context.tex
    member, data = tex.expression(level.member), tex.expression(level.data)
    above = [held[name] for name in names_in(*(each for _, each in level.prior.arguments)) if name in held]
    beside = [held[name] for name in names_in(*level.statistics) if name in held]
    pieces = [
        rf"\int {f.density([data], [member, *beside], context)}",
        r"\," + f.density([member], above, context),
        rf"\,\mathrm{{d}}{member}",
    ]
    conditional, is_exact = f.shortened_law(level.conditional, tex)
    opening: Inline = say("quadrature.conjugate_level", member=Math(member), given=Math(", ".join(given)))
    if isinstance(level.data, Name) and level.data.name not in context.model.variables:
        opening = Joined((opening, say("quadrature.group_data", data=Math(data))))
    blocks: list[Block] = [
        Paragraph(opening),
        formula(f.density([data], given, context), equal(pieces), _closed_form(level, data, context)),
        Paragraph(say("quadrature.conditional", member=Math(member))),
        formula(
            f.density([member], [*given, data], context), equal(f.law_at(member, conditional, tex), is_exact=is_exact)
        ),
    ]
    if level.plate is None and len(level.members) > 1:
        blocks.append(Paragraph(say("quadrature.likewise", count=len(level.members) - 1)))
    return blocks


@explain.register
def _integrated_out(step: IntegratedOut, context: Context) -> Working:
    tex = context.tex
    focus = tuple(name for level in step.levels for name in ((level.plate.name,) if level.plate else level.members))
    data = names_in(*(each for level in step.levels for each in level.all_data))
    fixed = {each.name: tex.term(each) for each in f.fixed_above([*focus, *data], context)}
    held = {name: tex.name(name) for name in step.given} | fixed
    given = [*f.listed_names(step.given, tex), *fixed.values()]
    body = [block for level in step.levels[:_MOST_LEVELS] for block in _level(level, held, given, context)]
    if hidden := sum(len(level.members) for level in step.levels[_MOST_LEVELS:]):
        body.append(Paragraph(say("quadrature.likewise_unknowns", count=hidden)))
    marginals = [
        (f.product_signs(level.plate.plates, tex) if level.plate else "")
        + f.density([tex.expression(data)], given, context)
        for level in step.levels
        for data in level.all_data
    ]
    count = sum(len(level.members) for level in step.levels)
    body += [
        Paragraph(say("quadrature.left", before=count + len(step.given), after=len(step.given))),
        formula(kernel(step.given, context), equal(f.product_of(step.priors, step.observed, tex, *marginals))),
    ]
    are_groups = all(len(level.members) > 1 for level in step.levels)
    members = Math(", ".join(f.listed_names(focus, context.tex)))
    title = say("quadrature.collapse_title") if are_groups else say("quadrature.integrate_out", names=members)
    return Working(steps=[Step(title, body, focus=focus)])
