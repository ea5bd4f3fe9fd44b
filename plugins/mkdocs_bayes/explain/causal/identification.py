"""An intervention worked out from observed variables: the criterion that allows it, and the formula with numbers."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.questions import Terms
from bayes_core.records.causal import Case, Conditions, Criterion, Evaluated, NeverSeen, NoCriterion, Summand, sum_of
from bayes_core.records.structure import term_names
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Formula, Joined, Line, Math, Paragraph, Step, listed, say
from mkdocs_bayes.explain.elimination.formulas import added, arithmetic, division
from mkdocs_bayes.explain.equations import Side, equal, equation, formula
from mkdocs_bayes.explain.listing import names, quotient
from mkdocs_bayes.explain.structure.criteria import Identity, doing, front_door_conditions, path_lines
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_SUMMANDS = 8
_MOST_CASES = 8


def identity_of(step: Criterion, context: Context) -> Identity:
    tex, intervention = context.tex, step.intervention
    subject = [*tex.terms(step.subject), *tex.terms(step.joined)]
    settings = tex.terms(Terms(intervention.query.given.actions))
    return Identity(context, subject, settings, tex.terms(step.strata), intervention.causes, step.through)


def derivation(step: Criterion, identity: Identity) -> list[Side]:
    if step.kind == "unaffected":
        return identity.unaffected()
    return identity.back_door() if step.kind == "back door" else identity.front_door()


def as_ratio(step: Criterion, context: Context) -> list[Line]:
    """The answer as the formula for the subject and the joined evidence, over that for the evidence."""
    identity = identity_of(step, context)
    below = replace(identity, subject=context.tex.terms(step.joined))
    return equation(context.tex.query(step.intervention.query), equal(quotient(identity.left, below.left)))


@explain.register
def _criterion(step: Criterion, context: Context) -> Working:
    causes, identity = step.intervention.causes, identity_of(step, context)
    ends = {"cause": names(causes), "effect": names(step.effects)}
    body: list[Block] = []
    if step.joined:
        body += [Paragraph(say("causality.joined")), Formula(as_ratio(step, context))]
    if context.first_time((step.kind, causes, step.effects, step.through, tuple(term_names(step.strata)))):
        if step.strata and step.kind != "unaffected":
            body.append(Paragraph(say("causality.strata", names=names(term_names(step.strata)))))
        if step.kind == "unaffected":
            body.append(Paragraph(say("causality.unaffected", cause=ends["cause"])))
        elif step.kind == "front door":
            body += [
                Paragraph(say("causality.no_back_door")),
                *front_door_conditions(causes, step.through, step.effects),
            ]
        elif step.through:
            body += [Paragraph(say("causality.back_set", names=names(step.through), **ends)), *path_lines(step.paths)]
        else:
            body += [Paragraph(say("causality.back_empty", **ends)), *path_lines(step.paths)]
        sides = derivation(step, identity)
    else:
        sides = [replace(derivation(step, identity)[-1], reason=say("causality.as_before"))]
    titles = {
        "unaffected": say("causality.unaffected_title"),
        "back door": say("causality.back_title"),
        "front door": say("causality.front_title"),
    }
    return Working(steps=[Step(titles[step.kind], [*body, formula(identity.left, *sides)], focus=step.through)])


@explain.register
def _no_criterion(step: NoCriterion, context: Context) -> Working:
    sentences = ([say("causality.no_criterion")] if not step.is_answer else []) + [say("causality.other_ways")]
    return Working(remarks=[Paragraph(Joined(tuple(sentences)))])


@explain.register
def _never_seen(step: NeverSeen, context: Context) -> Working:
    conditions = listed(map(Math, context.tex.terms(step.conditions)))
    return Working(steps=[Paragraph(say("causality.never_seen", conditions=conditions))])


@explain.register
def _evaluated(step: Evaluated, context: Context) -> Working:
    cases = [_case(step.criterion, case, context) for case in step.cases[:_MOST_CASES]]
    body: list[Block] = [
        *([Paragraph(say("causality.observed_numbers"))] if context.first_time("observed") else []),
        *cases[0],
    ]
    if others := cases[1:]:
        summary = say("causality.other_cases", count=len(others))
        body.append(Details(summary, [block for case in others for block in case]))
    return Working(steps=[Step(say("causality.numbers_title"), body)])


def _case(step: Criterion, case: Case, context: Context) -> list[Block]:
    tex = context.tex

    def written(terms: Conditions) -> list[str]:
        return tex.terms(Terms(terms))

    settings = written(case.causes)
    above = Identity(context, written((*case.subject, *case.joined)), settings, written(case.strata), (), ())
    blocks = _sums(step, above, case.summands)
    if case.joined:
        blocks += _sums(step, replace(above, subject=written(case.joined)), case.divisor)
        left = above.p(written(case.subject), doing(settings), written(case.joined))
        blocks.append(formula(left, *division(tex, sum_of(case.summands), sum_of(case.divisor), case.value)))
    return blocks


def _sums(step: Criterion, identity: Identity, summands: Sequence[Summand]) -> list[Block]:
    tex, y, x = identity.context.tex, identity.subject, identity.settings

    def at(summand: Summand) -> list[str]:
        return tex.terms(Terms(summand.values))

    def averaged(held: Sequence[str], terms: Sequence[Summand]) -> Formula:
        factors = [(identity.p(y, held, at(each)), identity.p(at(each))) for each in terms]
        return _sum(identity.p(y, doing(held)), factors, terms, identity.context)

    if step.kind == "unaffected":
        return [_sum(identity.left, [(identity.p(y), "")], summands, identity.context)]
    if step.kind == "back door":
        return [averaged(x, summands)]
    factors = [(identity.p(y, doing(at(each))), identity.p(at(each), x)) for each in summands]
    inner = [averaged(at(each), each.inner) for each in summands[:_MOST_SUMMANDS]]
    return [*inner, _sum(identity.left, factors, summands, identity.context)]


def _sum(left: str, factors: Sequence[tuple[str, str]], summands: Sequence[Summand], context: Context) -> Formula:
    # With nothing to adjust for, the one summand has the weight 1.
    kept = 2 if summands[0].values else 1
    numbers = arithmetic(context.tex, [(each.chance, each.weight)[:kept] for each in summands], sum_of(summands))
    return formula(left, equal(added([each[:kept] for each in factors])), *numbers)
