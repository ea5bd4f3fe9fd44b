"""Lays a closed form out in steps: prior, likelihood, evidence and posterior in symbols, and then with numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any

from bayes_core.answers.digits import location_digits
from bayes_core.model.expressions import Index
from bayes_core.model.questions import Probability
from bayes_core.records.conjugate import (
    BetaUpdate,
    DirichletUpdate,
    FamilyMember,
    GammaUpdate,
    NextTrial,
    NormalInverseGammaUpdate,
    NormalMeanUpdate,
    ParetoUpdate,
    Prediction,
    Update,
    Updated,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Formula, Inline, Joined, Line, Math, Paragraph, Step, listed, say
from mkdocs_bayes.explain.conjugate.beta import BetaWriter
from mkdocs_bayes.explain.conjugate.dirichlet import DirichletWriter
from mkdocs_bayes.explain.conjugate.gamma import GammaWriter
from mkdocs_bayes.explain.conjugate.normal_inverse_gamma import NormalInverseGammaWriter
from mkdocs_bayes.explain.conjugate.normal_mean import NormalMeanWriter
from mkdocs_bayes.explain.conjugate.numbers import defined, definition_lines, evidence_lines, givens, law_lines
from mkdocs_bayes.explain.conjugate.pareto import ParetoWriter
from mkdocs_bayes.explain.conjugate.weighted_mean import weighted_mean
from mkdocs_bayes.explain.conjugate.writer import ConjugateWriter
from mkdocs_bayes.explain.equations import equal, formula
from mkdocs_bayes.explain.listing import ends_of
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, explain, unfinished

_MOST_UNFOLDED_PIECES = 19
_WRITERS: Mapping[type, Callable[[Any, Context], ConjugateWriter[Any]]] = {
    BetaUpdate: BetaWriter,
    GammaUpdate: GammaWriter,
    NormalMeanUpdate: NormalMeanWriter,
    NormalInverseGammaUpdate: NormalInverseGammaWriter,
    DirichletUpdate: DirichletWriter,
    ParetoUpdate: ParetoWriter,
}


def writer_for(update: Update, context: Context) -> ConjugateWriter[Any]:
    return _WRITERS[type(update)](update, context)


def _where(lines: list[Line]) -> list[Block]:
    return [Paragraph(say("conjugate.where")), Formula(lines)] if lines else []


def _about_samples(writer: ConjugateWriter[Any]) -> list[Block]:
    update: Update = writer.update
    sentences: list[Inline] = []
    for sample in update.samples:
        if len(sample.names) > 1 and isinstance(sample.datum.expression, Index):
            names = ends_of(list(map(symbol, sample.names)), 4)
            sentences.append(
                say("conjugate.stands_for", each=Math(writer.printer(sample.datum)), names=Math(", ".join(names)))
            )
    if any(sample.index for sample in update.samples):
        sentences.append(say("conjugate.multiply", unknown=Math(", ".join(writer.unknowns))))
    for each in update.summaries:
        if each.over == "count":
            sentences.append(
                say("conjugate.size", size=Math(writer.printer(each.symbol)), each=Math(writer.printer(each.formula)))
            )
    return [Paragraph(Joined(tuple(sentences)))] if sentences else []


def _evidence(writer: ConjugateWriter[Any]) -> list[Block]:
    left, sides = writer.p(writer.data), writer.evidence()
    whole = formula(left, *sides)
    if sum(len(row.pieces) for row in sides) <= _MOST_UNFOLDED_PIECES:
        return [whole]
    return [formula(left, equal(sides[-1].pieces)), Details(say("conjugate.line_by_line"), [whole])]


def _symbolic_steps(writer: ConjugateWriter[Any]) -> list[Block]:
    """The last is the posterior."""
    update, printer = writer.update, writer.printer
    later = _where(defined(update.symbols.definitions[len(update.summaries) :], printer))
    prior: list[Block] = [Formula(writer.prior())]
    likelihood = [*_about_samples(writer), Formula(writer.likelihood()), *_where(defined(update.summaries, printer))]
    posterior: list[Block] = [Formula(writer.posterior())]
    evidence = []
    if square := writer.completed_square():
        opening = Paragraph(say("conjugate.square", unknown=Math(writer.theta)))
        evidence = [
            Step(say("conjugate.square_title"), [opening, Formula(square), *later]),
            Step(say("conjugate.evidence_title"), _evidence(writer)),
        ]
    elif update.proper:
        evidence = [Step(say("conjugate.evidence_title"), [*_evidence(writer), *later])]
    else:
        prior.append(Paragraph(say("conjugate.improper")))
        posterior += later
        if conditions := [f"{printer.expression(each.outcome)} > 0" for each in update.conditions]:
            posterior.append(Paragraph(say("conjugate.proper_if", conditions=listed(map(Math, conditions)))))
    return [
        Step(say("conjugate.prior_title"), prior),
        Step(say("conjugate.likelihood_title"), likelihood),
        *evidence,
        Step(say("conjugate.posterior_title"), posterior),
    ]


def _kind(update: Update) -> Hashable:
    samples = tuple((sample.family, sample.index is None, *sample.known) for sample in update.samples)
    plain = tuple(isinstance(each.form, Fraction) for each in update.prior.parameters.values())
    return type(update), update.prior.family, plain, update.proper, samples


def in_symbols(writer: ConjugateWriter[Any], context: Context, *, with_posterior: bool = True) -> list[Block]:
    """A derivation that only repeats an earlier one under other names is folded away."""
    steps = _symbolic_steps(writer)[: None if with_posterior else -1]
    if context.first_time(_kind(writer.update)):
        return [Paragraph(writer.method), *steps]
    return [Details(say("conjugate.same_again", unknown=Math(", ".join(writer.unknowns))), steps)]


@explain.register
def _updated(step: Updated, context: Context) -> Working:
    update = step.update
    writer = writer_for(update, context)
    # The numbers that place a narrow posterior need more digits, and so do those that they are worked from.
    if (tex := context.tex.with_digits(_needed_digits(writer))) is not context.tex:
        context = replace(context, tex=tex)
        writer = writer_for(update, context)
    if unfinished(step) in context.shown:
        return Working() if _asks_for_evidence(context) else _finished(step, writer, context)
    with_posterior = not (update.proper and _asks_for_evidence(context))
    if not with_posterior:
        context.shown.add(unfinished(step))
    steps = in_symbols(writer, context, with_posterior=with_posterior)
    # If this very question asks for the evidence, it has been seen.
    context.shown.add((update, context.query))
    stated, lines = givens(update.symbols, context.tex), definition_lines(update.symbols, context.tex)
    if stated or lines or update.is_known:
        if update.proper and update.is_known:
            lines += writer.other_numbers() + evidence_lines(writer, writer.p(writer.data))
        lines += _posterior_lines(writer) if with_posterior else []
        if stated or lines:
            steps.append(Step(say("conjugate.numbers_title"), _formulas(stated, lines)))
    return Working(steps=[*steps, *(_interpreted(writer, context) if with_posterior else ())])


def _interpreted(writer: ConjugateWriter[Any], context: Context) -> list[Block]:
    """Once in a block, and not on the way to another question."""
    return weighted_mean(writer) if not context.is_inner and context.first_time("weighted mean") else []


def _needed_digits(writer: ConjugateWriter[Any]) -> int:
    update = writer.update
    laws = [member for _, member in writer.results()]
    if isinstance(update, NormalInverseGammaUpdate) and update.is_known:
        posterior = update.posterior
        laws.append(
            FamilyMember.normal(posterior["mean"], posterior["scale"] / posterior["shape"] / posterior["kappa"])
        )
    return max(location_digits(law.named) for law in laws)


def _asks_for_evidence(context: Context) -> bool:
    """Whether all that the question holds observed stands before the bar, so that it needs no posterior."""
    query, model = context.query, context.model
    if not isinstance(query, Probability) or len(query.subject.fixed) < len(query.subject.items):
        return False
    is_informed = query.given.events or any(term.name in model.data for term in query.given.fixed)
    return not is_informed and all(term.name in model.data for term in query.subject.fixed)


def _posterior_lines(writer: ConjugateWriter[Any]) -> list[Line]:
    symbols = writer.update.symbols
    return [line for subject, member in writer.results() for line in law_lines(writer, subject, member, symbols)]


def _finished(step: Updated, writer: ConjugateWriter[Any], context: Context) -> Working:
    """The posterior, where an earlier question has had the way as far as the evidence."""
    context.shown.remove(unfinished(step))
    steps = _symbolic_steps(writer)[-1:]
    if step.update.is_known:
        steps.append(Step(say("conjugate.numbers_title"), _formulas(_posterior_lines(writer))))
    return Working(steps=[*steps, *_interpreted(writer, context)])


def _formulas(*groups: list[Line]) -> list[Block]:
    return [Formula(lines) for lines in groups if lines]


def prediction_blocks(step: Prediction, context: Context) -> tuple[list[Block], ConjugateWriter[Any]]:
    """In symbols, as far as the last line of the density."""
    writer = writer_for(step.update, context)
    new, blocks = symbol(step.sample.names[0]), list[Block]()
    if renamed := defined(step.symbols.definitions, writer.printer):
        law = writer.follows(writer.given_data(writer.theta), step.current)
        blocks += [Paragraph(say("conjugate.renamed", law=law)), Formula(renamed)]
    elif not writer.data:
        blocks.append(Formula(writer.prior()))
    return [*blocks, formula(writer.p([new], writer.data), *writer.prediction(step))], writer


@explain.register
def _prediction(step: Prediction, context: Context) -> Working:
    if not context.first_time(step):
        return Working()
    context = replace(context, tex=context.tex.with_digits(location_digits(step.result.named)))
    blocks, writer = prediction_blocks(step, context)
    new = symbol(step.sample.names[0])
    stated = givens(step.symbols, context.tex, step.update.symbols.values if writer.data else ())
    law = law_lines(writer, writer.given_data(new), step.result, step.symbols, concludes=True)
    blocks += _formulas(stated, definition_lines(step.symbols, context.tex) + law)
    title = say("conjugate.predictive_title" if writer.data else "conjugate.prior_predictive_title")
    return Working(steps=[Step(title, blocks)])


@explain.register
def _next_trial(step: NextTrial, context: Context) -> Working:
    tex, writer = context.tex, writer_for(step.prediction.update, context)
    left = tex.conditional("P", [tex.expression(step.event)], writer.data)
    return Working(steps=[formula(left, equal(tex.expression(step.value)))])
