"""Puts a block's document together: the model, then each question with the parts that `show:` asks for."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from bayes_core.answers.answer import Answer
from bayes_core.answers.digits import answer_digits
from bayes_core.errors import NoAnswerError
from bayes_core.model import questions as q
from bayes_core.model.chain import chain_of
from bayes_core.model.expressions import names_in, walk
from bayes_core.model.model import Model, Table
from bayes_core.model.names import family_name
from bayes_core.model.scope import parent_names
from bayes_core.model.unroll import needs_unrolling, unrolled
from bayes_core.options import Part
from bayes_core.records.block import Problem
from bayes_core.structs import replace
from mkdocs_bayes.document import (
    Block,
    Details,
    Document,
    Figure,
    Inline,
    Joined,
    Math,
    Notice,
    Paragraph,
    Row,
    Section,
    Source,
    Translations,
    listed,
    say,
)
from mkdocs_bayes.explain.headline import headline, in_prose
from mkdocs_bayes.explain.source import shown_source
from mkdocs_bayes.explain.statement import statement
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain_all
from mkdocs_bayes.figures import Diagram

_MOST_NAMES = 6


def explain_block(problem: Problem, answers: Sequence[Answer]) -> Document:
    options, parts = problem.options, problem.options.parts
    shown: set[Hashable] = set()
    workings = [_working(problem, answer, shown) for answer in answers]
    has_own_graph = "exercise" not in parts and any(working.graph for working in workings[:1])
    influence = _influence_diagram(workings) if "exercise" in parts and "graph" in parts else None
    if influence:
        workings = [replace(each, graph=[item for item in each.graph if item is not influence]) for each in workings]
    sections = [Section(None, _model(problem, parts, with_graph=not has_own_graph, figure=influence))]
    tex = Typesetter(problem.model, options)
    for answer, working in zip(answers, workings, strict=True):
        sections.append(
            replace(_question(answer, working, parts, tex), stepping_graph=_unshown_graph(problem, working))
        )
    title = Translations(options.title) if options.title else None
    return Document(title, [section for section in sections if section.body])


def _influence_diagram(workings: Sequence[Working]) -> Figure | None:
    """It is part of the problem, and gives nothing of the answer away."""
    figures = (block for working in workings for block in working.graph if isinstance(block, Figure))
    diagrams = ((each, each.drawing) for each in figures if isinstance(each.drawing, Diagram))
    return next((each for each, diagram in diagrams if any(node.role == "utility" for node in diagram.nodes)), None)


def inline_answer(problem: Problem, answer: Answer) -> Inline:
    tex = Typesetter(problem.model, problem.options)
    if (value := in_prose(answer.question.query, answer.result, tex.with_digits(answer_digits(answer)))) is not None:
        return value
    if worded := _working(problem, answer, set()).inline:
        return Joined(tuple(worded))
    raise NoAnswerError("inline.too_long", question=answer.question.text)


def _working(problem: Problem, answer: Answer, shown: set[Hashable]) -> Working:
    query = answer.question.query
    is_unrolled = not problem.model.rolled and needs_unrolling(problem.model, query)
    model = unrolled(problem.model) if is_unrolled else problem.model
    tex = Typesetter(model, problem.options)
    digits = answer_digits(answer)
    working = explain_all(answer.steps, Context(model, problem.options, tex, query, shown, digits=digits))
    notices = [*working.notices, *_on_unused_data(model, query)]
    result = working.result or headline(query, answer.result, tex.with_digits(digits))
    return replace(working, result=result, notices=notices)


def qualifications(problem: Problem, answer: Answer) -> list[Inline]:
    """What a bare value would hide: a tie, a region that is not unique, a formula that was not found, unused data."""
    query = answer.question.query
    is_region = isinstance(query, q.Summary) and query.statistic == "HDI"
    blocks = _on_unused_data(problem.model, query)
    is_empty = answer.result is None or (isinstance(query, q.Adjust) and not any(answer.value))
    if is_empty or is_region or isinstance(query, q.MostProbable | q.BestAction):
        working = _working(problem, answer, set())
        blocks = [*(working.result if is_empty else ()), *working.notices, *working.remarks]
    return [block.text for block in blocks if isinstance(block, Paragraph)]


def _on_unused_data(model: Model, query: q.Query) -> list[Block]:
    left_out = _left_out(model, query)
    names: list[Inline] = [Math(symbol(name)) for name in left_out[:_MOST_NAMES]]
    if len(left_out) > _MOST_NAMES:
        names.append("…")
    return [Paragraph(say("block.left_out", names=listed(names)))] if names else []


def _left_out(model: Model, query: q.Query) -> list[str]:
    """The variables that have data in the block, which the question does not name."""
    if isinstance(query, q.Arithmetic):
        asked = (node.query for node in walk(query.expression) if isinstance(node, q.Asked))
        unused = [_left_out(model, each) for each in asked if isinstance(each, q.Conditional)]
        return [name for name in model.data if unused and all(name in each for each in unused)]
    if isinstance(query, q.Repeated):
        first, last = (set(_left_out(model, query.query_at(query.values[at]))) for at in (0, -1))
        # The members between the ends are named by the questions between them.
        used = {(family_name(name) or name) for name in model.data if name not in first or name not in last}
        return [name for name in model.data if (family_name(name) or name) not in used]
    if isinstance(query, q.BestAction):
        return _left_out(model, query.expected)
    if not isinstance(query, q.Conditional | q.Composite):
        return []
    terms = query.given.items + (query.subject.items if isinstance(query, q.Probability) else ())
    named: set[str] = set()
    for term in (each.setting if isinstance(each, q.Do) else each for each in terms):
        named.update(names_in(term.condition) if isinstance(term, q.Event) else (term.name,))
    return [name for name in model.data if name not in named and (family_name(name) or name) not in named]


def _model(problem: Problem, parts: Sequence[Part], *, with_graph: bool, figure: Figure | None = None) -> list[Block]:
    model = problem.model
    context = Context(model, problem.options, Typesetter(model, problem.options), q.Factorize())
    blocks: list[Block] = [Source(shown_source(problem))] if "source" in parts else []
    if "exercise" in parts:
        # Whatever the solution shows, the reader needs the model to work it out.
        has_bare_arrows = any(variable.law is None for variable in model.variables.values())
        parts = [*parts, "tables", "graph"] if has_bare_arrows else [*parts, "tables"]
    if {"tables", "steps"} & set(parts):
        blocks += _rolled_statement(problem, context.tex) if model.rolled else statement(problem, context.tex)
    if model.facts and {"tables", "steps"} & set(parts):
        from mkdocs_bayes.explain.facts.statement import stated_facts

        blocks += stated_facts(model.facts, context)
    if figure:
        blocks.append(figure)
    elif "graph" in parts and problem.options.wants_tree and not problem.questions:
        from mkdocs_bayes.explain.facts.tree import model_tree

        blocks.append(model_tree(context))
    elif "graph" in parts and with_graph and not model.facts and _is_worth_drawing(problem):
        from mkdocs_bayes.explain.chain_graph import chain_figure
        from mkdocs_bayes.explain.graph import model_figure

        blocks.append(chain_figure(context, chain) if (chain := chain_of(model)) else model_figure(context))
    if model.rolled:
        model = model.rolled.opening
        context = replace(context, model=model, tex=Typesetter(model, problem.options))
    if "graph" in parts and model.markov:
        from mkdocs_bayes.explain.graph import factor_graph

        blocks += factor_graph(context)
    if problem.learning:
        from mkdocs_bayes.explain.learning import learning_blocks

        blocks += learning_blocks(problem.learning, context)
    elif "tables" in parts and any(isinstance(variable.law, Table) for variable in model.variables.values()):
        from mkdocs_bayes.explain.elimination.tables import model_tables

        blocks += model_tables(context)
    if "tables" in parts and model.named_tables:
        from mkdocs_bayes.explain.named_tables import named_tables

        blocks += named_tables(context.tex)
    return blocks


def _rolled_statement(problem: Problem, tex: Typesetter) -> list[Block]:
    """The first steps stand for the rest, and the data follow."""
    model, rolled = problem.model, problem.model.rolled
    assert rolled
    opening = statement(replace(problem, model=rolled.opening), Typesetter(rolled.opening, problem.options))
    data = statement(replace(problem, model=replace(model, variables={}, constants={})), tex)
    rest = Paragraph(say("chain.goes_on", last=rolled.chain.steps[-1]))
    return [rest, *opening, *(block for block in data if block not in opening)]


def _unshown_graph(problem: Problem, working: Working) -> Figure | None:
    """For stepping, where `show:` leaves the graph out: the question's own, or else the model's."""
    if "graph" in problem.options.parts or "steps" not in problem.options.parts:
        return None
    blocks = working.graph or _model(problem, ["graph"], with_graph=True)
    figures = (item for block in blocks for item in (block.items if isinstance(block, Row) else [block]))
    return next((each for each in figures if isinstance(each, Figure)), None)


def _is_worth_drawing(problem: Problem) -> bool:
    """A prior and its data are one arrow, which says nothing that their two lines do not."""
    variables = problem.model.variables.values()
    if (
        problem.model.markov
        or problem.model.confounded
        or not problem.questions
        or not {"steps", "answer", "plot"} & set(problem.options.parts)
    ):
        return True
    inner = parent_names(problem.model)
    with_prior = (variable for variable in variables if variable.name not in problem.model.without_prior)
    is_network = any(variable.law is None or isinstance(variable.law, Table) for variable in with_prior)
    return bool(inner) and (is_network or any(variable.parents and variable.name in inner for variable in variables))


def _question(answer: Answer, working: Working, parts: Sequence[Part], tex: Typesetter) -> Section:
    body: list[Block] = []
    if "graph" in parts:
        body += working.graph
    if "steps" in parts:
        body += working.steps
    if "answer" in parts:
        body += [Notice("result", working.result)] if working.result else []
    body += working.notices
    if "answer" in parts:
        body += [*working.remarks, *working.summary]
    if "plot" in parts:
        body += working.plot
    if "exercise" in parts:
        body = [Details(say("block.solution"), body, kind="solution")]
    heading = Math(tex.query(answer.question.query))
    return Section(heading if {"steps", "exercise"} & set(parts) else None, body)
