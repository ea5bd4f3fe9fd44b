"""How a derivation opens: the diagram, the sum over the full joint, and the product decomposition."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.expressions import names_in
from bayes_core.model.graph import Graph, search
from bayes_core.model.model import States
from bayes_core.model.questions import Marginals, Terms
from bayes_core.records.elimination import (
    Calibration,
    Decomposed,
    Eliminated,
    Lookup,
    MarginalsRead,
    NetworkDerivation,
    Product,
    QueryContext,
    Quotient,
    TreeOutline,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Inline, Joined, Math, Paragraph, Step, listed, say
from mkdocs_bayes.explain.elimination.formulas import division
from mkdocs_bayes.explain.elimination.writer import (
    BEST,
    EVIDENCE,
    JointWriter,
    ProductWriter,
    free_letter,
    in_query_context,
    maximum_over,
    sums_over,
)
from mkdocs_bayes.explain.equations import Side, equal, formula
from mkdocs_bayes.explain.graph import MOST_NODES, Marks, graph_figure, question_marks
from mkdocs_bayes.explain.listing import hidden_causes, names, over, quotient
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import letter_for
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all
from mkdocs_bayes.figures import NodeRole

_MOST_OPEN_STAGES = 6
_MOST_OPEN_MESSAGES = 4
_MOST_DROPPED = 6


@explain.register
def _derivation(step: NetworkDerivation, context: Context) -> Working:
    context, show = in_query_context(context, step.query_context), context.options.show
    is_first = context.first_time("network derivation")
    has_own_figure = isinstance(context.query, Marginals) and isinstance(step.steps[-1], MarginalsRead | TreeOutline)
    is_drawn = ("graph" in show or "exercise" in show) and not has_own_figure
    graph = [graph_figure(context, marks_of(step.query_context, context))] if is_drawn else []
    shorthand = shorthand_note(
        (*(term.name for term in step.query_context.given.fixed), *step.query_context.asked), context
    )
    body = [*hidden_causes(step.query_context.causes), *explain_all(step.steps, context).steps]
    if "exercise" in show or (is_first and not _is_long(step, context)):
        return Working(graph=graph, steps=[*shorthand, *body])
    if is_first or "steps" not in show:
        return Working(graph=graph, steps=[*shorthand, Details(say("network.working"), body)])
    # A later question keeps its diagram beside its steps, which light it up.
    return Working(steps=[*shorthand, Details(say("network.working"), [*graph, *body])])


def marks_of(query_context: QueryContext, context: Context) -> Marks:
    marks = question_marks(context, query_context.asked, query_context.given)
    # A variable that is only named in a condition is not observed: it is still summed over.
    stated = {*query_context.asked, *query_context.given.free, *(term.name for term in query_context.given.fixed)}
    roles: dict[str, NodeRole] = {
        name: "marked" for name in names_in(*query_context.given.events) if name not in stated
    }
    marks = replace(marks, roles={**marks.roles, **roles}, legend=(("marked", say("network.in_condition")),))
    if len(query_context.asked) <= MOST_NODES:
        return marks
    # Too many to draw: those around the evidence are the ones that it has moved.
    observed = [term.name for term in query_context.given.fixed][: MOST_NODES // 3]
    return replace(marks, focus=list(search(observed, Graph.of(query_context.model).neighbours)))


def _is_long(step: NetworkDerivation, context: Context) -> bool:
    """An author who asks for a clique tree wants to see it."""
    messages = sum(len(each.inward) + len(each.outward) for each in step.steps if isinstance(each, Calibration))
    if messages > _MOST_OPEN_MESSAGES and context.options.method != "clique tree":
        return True
    stages = sum(len(each.stages) for each in step.steps if isinstance(each, Eliminated) and each.product.detailed)
    return stages > _MOST_OPEN_STAGES


def shorthand_note(preferred: Sequence[str], context: Context) -> list[Block]:
    """Says once in a block what j and ¬j stand for, with one of the preferred variables as its example."""
    tex, variables = context.tex, context.model.variables
    name = next((name for name in (*preferred, *variables) if tex.shorthand(name)), None)
    if name is None or not context.first_time("shorthand"):
        return []
    states = variables[name].domain
    assert isinstance(states, States)
    true, false = states.truth(True), states.truth(False)
    sentence = say(
        "network.shorthand",
        short=Math(tex.assignment(name, true)),
        true=Math(f"{symbol(name)}={tex.state(true)}"),
        negated=Math(tex.assignment(name, false)),
        false=Math(f"{symbol(name)}={tex.state(false)}"),
    )
    return [Paragraph(sentence)]


@explain.register
def _lookup(step: Lookup, context: Context) -> Working:
    writer, name = JointWriter(context.tex, step.joint, {}, spelled=True), names([step.table.name])
    if len(step.joint.given.items) <= len(step.table.parents) or not step.joint.normalised:
        body: list[Block] = [Paragraph(say("network.lookup", table=Math(writer.table(step.table)), name=name))]
    else:
        reason = say("network.markov" if step.table.parents else "network.markov_root", name=name)
        body = [Paragraph(reason), formula(writer.question(), equal([writer.table(step.table)]))]
    return Working(steps=[Step(say("network.lookup_title"), body, focus=(step.table.name,))])


def _sums(product: Product) -> list[str]:
    joint = product.joint
    return [*maximum_over(joint.asked if joint.maximised else ()), *sums_over(product.hidden)]


def decomposition(writer: ProductWriter) -> list[str]:
    return [*writer.scale(), *writer.summed(_sums(writer.product), writer.product.parts)]


def remarks_on(writer: ProductWriter, *opening: Inline, with_dropped: bool = True) -> list[Inline]:
    """What the formulas abbreviate, then the opening sentences, then what the formulas leave out."""
    product = writer.product
    sentences: list[Inline] = []
    if writer.abbreviates:
        terms = listed(map(Math, writer.terms))
        sentences.append(
            say("network.evidence", letter=Math(EVIDENCE), count=len(writer.joint.conditions), terms=terms)
        )
    sentences += opening
    if with_dropped and (count := len(product.dropped)):
        key = "network.dropped" if count <= _MOST_DROPPED else "network.many_dropped"
        sentences.append(say(key, names=names(product.dropped), count=count))
    return sentences


def indicator_note(writer: ProductWriter, context: Context) -> list[Inline]:
    is_needed = writer.joint.events and context.first_time("indicator")
    return [say("network.indicator", sign=Math(r"\mathbf{1}[\,\cdot\,]"))] if is_needed else []


def _first_lines(writer: ProductWriter, context: Context) -> tuple[list[Inline], list[Side]]:
    """From the question to the joint probability that it rests on."""
    joint = writer.joint
    if joint.maximised:
        key = "likeliest.aim_given" if joint.normalised else "likeliest.aim"
        sentence = say(key, best=Math(BEST), evidence=Math(writer.evidence()))
        return [sentence], [equal([*maximum_over(joint.asked), writer.together()])]
    if not joint.normalised:
        return [], []
    above, below = writer.together(), writer.evidence()
    sentences: list[Inline] = [say("network.conditional", alpha=Math(writer.alpha))]
    return (sentences if context.first_time("conditional") else []), [
        equal(quotient(above, below)),
        equal([*writer.scale(), above]),
    ]


@explain.register
def _decomposed(step: Decomposed, context: Context) -> Working:
    product = step.product
    writer, joint = ProductWriter(context.tex, product), product.joint
    if not product.detailed:
        return Working(steps=[_in_outline(writer, context)])
    if step.for_a_table:
        return Working(steps=[_plain_rule(writer, context)])
    opening, lines = _first_lines(writer, context)
    sentences = remarks_on(writer, *opening)
    key = "network.decompose" if context.first_time("decompose") else "network.decompose_again"
    order = say(key, names=names(product.variables))
    if not product.hidden:
        title = say("network.rule_title" if joint.normalised and not joint.maximised else "network.decompose_title")
        shown = formula(writer.left_side(), *lines, equal(decomposition(writer)))
        return Working(
            steps=[
                Step(
                    title,
                    [Paragraph(Joined((*sentences, order, *indicator_note(writer, context)))), shown],
                    focus=joint.asked,
                )
            ]
        )
    sentences.append(say("network.sum_out", names=names(product.hidden), count=len(product.hidden)))
    sentences += indicator_note(writer, context)
    full = [
        writer.probability(writer.variables(product.variables)),
        *writer.factors(product.parts[len(product.variables) :]),
    ]
    lines.append(equal([*writer.scale(), *_sums(product), *full]))
    summed: list[Block] = [Paragraph(Joined(tuple(sentences))), formula(writer.left_side(), *lines)]
    factored: list[Block] = [Paragraph(order), formula(writer.left_side(), equal(decomposition(writer)))]
    return Working(
        steps=[
            Step(say("network.sum_title"), summed, focus=product.hidden),
            Step(say("network.decompose_title"), factored),
        ]
    )


def _plain_rule(writer: ProductWriter, context: Context) -> Step:
    """A Bayes table needs neither α nor an order."""
    factors, below = writer.factors(writer.product.parts), writer.evidence()
    stacked = quotient("".join(factors), below)
    lines = [equal(quotient(writer.together(), below)), equal(stacked if len(stacked) == 1 else [*factors, stacked[1]])]
    remarks = remarks_on(writer, say("network.rule"), with_dropped=False)
    sentences = Joined((*remarks, *indicator_note(writer, context)))
    body: list[Block] = [Paragraph(sentences), formula(writer.left_side(), *lines)]
    return Step(say("network.rule_title"), body, focus=writer.joint.asked)


def general_product(writer: ProductWriter) -> tuple[Inline, list[str]]:
    """A product that is too long to write out, with the sentence that explains it."""
    each, product = symbol(free_letter(writer.tex, "vwy").upper()), writer.product
    parents = rf"\mathrm{{pa}}({each})"
    sentence = say("network.general_product", count=len(product.variables), name=Math(each), parents=Math(parents))
    tables = rf"\prod_{{{each}}} {writer.probability([each], [parents])}"
    return sentence, [*writer.factors(product.parts[len(product.variables) :]), tables]


def _in_outline(writer: ProductWriter, context: Context) -> Step:
    """Sets of variables go by one letter each."""
    product, joint = writer.product, writer.joint
    sentences = remarks_on(writer)
    signs = writer.scale()
    if joint.maximised:
        asked = r"\mathbf{Q}"
        sentences.append(say("likeliest.aim_outline", letter=Math(asked), count=len(joint.asked), best=Math(BEST)))
        signs += over(r"\max", [asked])
    elif joint.normalised:
        sentences.append(say("network.alpha", alpha=Math(f"{writer.alpha} = 1/{writer.evidence()}")))
    if product.hidden:
        hidden = r"\mathbf{H}"
        sentences.append(say("network.hidden_set", letter=Math(hidden), count=len(product.hidden)))
        signs += over(r"\sum", [hidden])
    sentence, factors = general_product(writer)
    sentences += [sentence, *indicator_note(writer, context)]
    shown = formula(writer.left_side(), equal([*signs, *factors]))
    return Step(say("network.decompose_title"), [Paragraph(Joined(tuple(sentences))), shown])


@explain.register
def _quotient(step: Quotient, context: Context) -> Working:
    tex = context.tex
    subject, given = tex.terms(step.subject), tex.terms(step.given)
    left = tex.conditional(letter_for(tex.model, step.subject), subject, given)
    if step.values:
        return Working(steps=[Step(say("network.divide_title"), [formula(left, *division(tex, *step.values))])])
    both = Terms((*step.subject.items, *step.given.items))
    pieces = quotient(*(tex.conditional(letter_for(tex.model, each), tex.terms(each)) for each in (both, step.given)))
    body: list[Block] = [Paragraph(say("network.quotient")), formula(left, equal(pieces))]
    return Working(steps=[Step(say("network.quotient_title"), body)])
