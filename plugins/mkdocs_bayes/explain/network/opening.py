"""How a derivation opens: the diagram, the sum over the full joint, and the product decomposition."""

from __future__ import annotations

from bayes_core.network.queries.product import Product
from bayes_core.network.queries.steps import Cast, Decomposed, Derivation, Eliminated, Lookup, PassedBack, Quotient
from mkdocs_bayes.document import Block, Details, Formula, Inline, Joined, Line, Math, Paragraph, Step, say
from mkdocs_bayes.explain.graph import graph_figure, question_marks
from mkdocs_bayes.explain.network.formulas import division, equal, equation, named, over, quotient
from mkdocs_bayes.explain.network.writer import BEST, MOST_FACTORS, JointWriter, Writer, cast_in
from mkdocs_bayes.explain.typeset import symbol
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all

_MOST_OPEN_STAGES = 6


@explain.register
def _derivation(step: Derivation, context: Context) -> Working:
    context, show = cast_in(context, step.cast), context.options.show
    is_first = context.first_time("network derivation")
    has_own_figure = any(isinstance(each, PassedBack) for each in step.steps)
    graph: list[Block] = []
    if "graph" in show or "exercise" in show:
        graph = (
            [] if has_own_figure else [graph_figure(context, question_marks(context, step.cast.asked, step.cast.given))]
        )
    shorthand = _shorthand(step.cast, context)
    body = [*_hidden_causes(step.cast), *explain_all(step.steps, context).steps]
    if (is_first and not _is_long(step)) or "exercise" in show:
        return Working(graph=graph if is_first else (), steps=[*shorthand, *body])
    if is_first:
        return Working(graph=graph, steps=[*shorthand, Details(say("network.working"), body)])
    # A later question keeps its diagram beside its steps, which light it up.
    folded = [*shorthand, Details(say("network.working"), [*graph, *body])]
    return Working(graph=() if "steps" in show else graph, steps=folded)


def _is_long(step: Derivation) -> bool:
    stages = sum(len(each.stages) for each in step.steps if isinstance(each, Eliminated) and each.detailed)
    return stages > _MOST_OPEN_STAGES


def _shorthand(cast: Cast, context: Context) -> list[Block]:
    tex = context.tex
    names = (*(term.name for term in cast.given.fixed), *cast.asked, *cast.model.variables)
    name = next((name for name in names if tex.shorthand(name)), None)
    if name is None or not context.first_time("shorthand"):
        return []
    true, false = sorted(cast.states[name], key=lambda state: not state.number)
    sentence = say(
        "network.shorthand",
        short=Math(tex.assignment(name, true)),
        true=Math(f"{symbol(name)}={tex.state(true)}"),
        negated=Math(tex.assignment(name, false)),
        false=Math(f"{symbol(name)}={tex.state(false)}"),
    )
    return [Paragraph(sentence)]


def _hidden_causes(cast: Cast) -> list[Block]:
    sentences = [
        say("network.hidden_cause", cause=named([cause]), pair=named(pair)) for cause, pair in cast.causes.items()
    ]
    return [Paragraph(Joined(tuple(sentences)))] if sentences else []


@explain.register
def _lookup(step: Lookup, context: Context) -> Working:
    writer, name = JointWriter(context.tex, step.joint, {}), named([step.table.name])
    if len(step.joint.given.items) <= len(step.table.parents) or not step.joint.normalised:
        body: list[Block] = [Paragraph(say("network.lookup", table=Math(writer.table(step.table)), name=name))]
    else:
        reason = say("network.markov" if step.table.parents else "network.markov_root", name=name)
        body = [Paragraph(reason), Formula(equation(writer.question(), equal([writer.table(step.table)])))]
    return Working(steps=[Step(say("network.lookup_title"), body, focus=(step.table.name,))])


def _sums(product: Product) -> list[str]:
    joint = product.joint
    return [*over(r"\max", joint.asked if joint.maximised else ()), *over(r"\sum", product.hidden)]


def decomposition(writer: Writer) -> list[str]:
    return [*writer.scale(), *writer.summed(_sums(writer.product), writer.product.parts)]


def remarks_on(writer: Writer, context: Context) -> list[Inline]:
    product = writer.product
    sentences: list[Inline] = []
    if product.dropped:
        count = len(product.dropped)
        sentences.append(say("network.dropped", names=named(product.dropped), count=count))
    if product.joint.events and context.first_time("indicator"):
        sentences.append(say("network.indicator", sign=Math(r"\mathbf{1}[\,\cdot\,]")))
    return sentences


def _first_lines(writer: Writer, context: Context) -> tuple[list[Inline], list[Line]]:
    """From the question to the joint probability that it rests on."""
    joint = writer.joint
    if joint.maximised:
        key = "likeliest.aim_given" if joint.normalised else "likeliest.aim"
        sentence = say(key, best=Math(BEST), evidence=Math(writer.evidence()))
        return [sentence], [equal([*over(r"\max", joint.asked), writer.together()])]
    if not joint.normalised:
        return [], []
    above, below = writer.together(), writer.evidence()
    sentences: list[Inline] = [say("network.conditional", alpha=Math(writer.alpha))]
    return sentences * context.first_time("conditional"), [
        equal(quotient(above, below)),
        equal([*writer.scale(), above]),
    ]


@explain.register
def _decomposed(step: Decomposed, context: Context) -> Working:
    product = step.product
    writer, joint = Writer(context.tex, product), product.joint
    sentences, lines = _first_lines(writer, context)
    sentences += remarks_on(writer, context)
    key = "network.decompose" if context.first_time("decompose") else "network.decompose_again"
    order = say(key, names=named(product.variables))
    if not product.hidden:
        title = say("network.rule_title" if joint.normalised and not joint.maximised else "network.decompose_title")
        formula = Formula(equation(writer.left_side(), *lines, equal(decomposition(writer))))
        return Working(steps=[Step(title, [Paragraph(Joined((*sentences, order))), formula], focus=joint.asked)])
    sentences.append(say("network.sum_out", names=named(product.hidden), count=len(product.hidden)))
    full = [
        writer.probability(writer.variables(product.variables)),
        *writer.factors(product.parts[len(product.variables) :]),
    ]
    lines.append(equal([*writer.scale(), *_sums(product), *full]))
    summed = [Paragraph(Joined(tuple(sentences))), Formula(equation(writer.left_side(), *lines))]
    factored = [Paragraph(order), Formula(equation(writer.left_side(), equal(decomposition(writer))))]
    return Working(
        steps=[
            Step(say("network.sum_title"), summed, focus=product.hidden[:MOST_FACTORS]),
            Step(say("network.decompose_title"), factored),
        ]
    )


@explain.register
def _quotient(step: Quotient, context: Context) -> Working:
    tex = context.tex
    subject, given = tex.terms(step.subject), tex.terms(step.given)
    left = tex.conditional("P", subject, given)
    if step.values:
        return Working(
            steps=[Step(say("network.divide_title"), [Formula(equation(left, *division(tex, *step.values)))])]
        )
    pieces = quotient(tex.conditional("P", [*subject, *given]), tex.conditional("P", given))
    body = [Paragraph(say("network.quotient")), Formula(equation(left, equal(pieces)))]
    return Working(steps=[Step(say("network.quotient_title"), body)])
