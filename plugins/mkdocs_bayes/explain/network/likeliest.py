"""MAP: the trace back through the maximised factors, the likeliest states, and their ties."""

from __future__ import annotations

from bayes_core.network.queries.steps import Choice, Likeliest, TracedBack
from mkdocs_bayes.document import (
    Block,
    Details,
    Formula,
    Inline,
    Joined,
    Line,
    Math,
    Paragraph,
    Step,
    Table,
    listed,
    say,
)
from mkdocs_bayes.explain.network.answers import labels, setting
from mkdocs_bayes.explain.network.formulas import division, equation, named, run_on, with_ends
from mkdocs_bayes.explain.network.writer import BEST, Writer, cast_in, number_cell
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_IN_A_LINE = 12
_MOST_TIES = 4
_MOST_LISTED = 60


def _choice(writer: Writer, choice: Choice) -> list[Inline]:
    tex, name = writer.tex, choice.stage.variable
    states = [tex.state_label(name, state.label) for state in writer.states[name]]
    others = {each: state for each, state in choice.row.items() if each != name}
    compared = listed(
        Joined((state, number_cell(tex, value)), ":\u00a0")
        for state, value in zip(states, choice.products, strict=True)
    )
    factors = writer.in_sentence(choice.stage.inputs, others)
    return [named([name]), factors, compared, states[choice.row[name]]]


@explain.register
def _traced_back(step: TracedBack, context: Context) -> Working:
    tex, writer = context.tex, Writer(context.tex, step.product)
    body: list[Block] = [Paragraph(say("likeliest.trace"))]
    if step.choices:
        header = [say("network.variable"), say("network.product"), say("likeliest.compared"), say("likeliest.chosen")]
        body.append(Table(header, [_choice(writer, choice) for choice in step.choices]))
    lines = [Line(BEST, tex.relation(step.best), [tex.number(step.best)])]
    if step.product.joint.normalised:
        body.append(Paragraph(say("likeliest.divide", best=Math(BEST), evidence=Math(writer.evidence()))))
        quotient = run_on(division(tex, step.best, step.evidence, step.probability))
        lines = equation(f"{BEST}/{writer.evidence()}", quotient)
    return Working(steps=[Step(say("likeliest.trace_title"), [*body, Formula(lines)])])


@explain.register
def _likeliest(step: Likeliest, context: Context) -> Working:
    cast, tex = step.cast, cast_in(context, step.cast).tex
    names, best = cast.asked, step.best[0]
    chance = tex.conditional(
        "P",
        with_ends([tex.assignment(name, cast.states[name][at]) for name, at in zip(names, best, strict=True)], 6),
        tex.terms(cast.given),
    )
    probability = Formula(
        equation(chance, run_on([Line("", sign, [form]) for sign, form in tex.equals(step.probability)]))
    )
    asked = Math(tex.query(context.query))
    summary: list[Block] = []
    result: list[Block]
    if len(names) <= _MOST_IN_A_LINE:
        result = [Paragraph(Joined((asked, setting(tex, cast, names, best)), ": ")), probability]
    else:
        shown = names[:_MOST_LISTED]
        rows = [
            [tex.label(name), state]
            for name, state in zip(shown, labels(tex, cast, shown, best[: len(shown)]), strict=True)
        ]
        caption = (
            say("likeliest.first_variables", shown=len(shown), count=len(names)) if len(shown) < len(names) else None
        )
        result = [Paragraph(Joined((asked, say("likeliest.many", count=len(names))), ": ")), probability]
        summary = [
            Details(say("likeliest.states"), [Table([say("network.variable"), say("likeliest.state")], rows, caption)])
        ]
    return Working(result=result, remarks=_ties(tex, step), summary=summary)


def _ties(tex: Typesetter, step: Likeliest) -> list[Block]:
    """Each by where it differs from the answer."""
    best, *others = step.best
    if not others:
        return []
    changes = []
    for other in others[:_MOST_TIES]:
        places = [at for at in range(len(best)) if best[at] != other[at]][:_MOST_IN_A_LINE]
        changes.append(
            setting(tex, step.cast, tuple(step.cast.asked[at] for at in places), tuple(other[at] for at in places))
        )
    listing = Joined((*changes, *["…"] * (len(others) > _MOST_TIES)), "; ")
    key = "likeliest.many_ties" if step.more else "likeliest.ties"
    return [Paragraph(say(key, count=len(others), changes=listing))]
