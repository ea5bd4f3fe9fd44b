"""What surrounds a decision's working: its influence diagram, and the questions that each action leaves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction

from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name, Number, State, substitute
from bayes_core.model.graph import Graph
from bayes_core.model.model import Variable
from bayes_core.model.scope import derived_name, variables_in
from bayes_core.records.decisions import Action, ChanceQuestion
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Inline, Math, say
from mkdocs_bayes.explain.graph import Marks, graph_figure
from mkdocs_bayes.explain.headline import headline
from mkdocs_bayes.explain.queries.framing import without_views
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all
from mkdocs_bayes.figures import NodeRole


def decision_of(context: Context) -> str:
    assert context.model.decision is not None
    return context.model.decision


def action_label(context: Context, action: Action) -> Inline:
    if isinstance(action, State):
        return context.tex.state_label(decision_of(context), action.label)
    return Math(_written(context, action))


def _written(context: Context, action: Fraction | float) -> str:
    """A round point of a grid has no trailing zeros, and a listed action has all its digits."""
    if isinstance(action, Fraction):
        return context.tex.expression(Number(action))
    return context.tex.decimal(Fraction(f"{action:.12g}"))[0]


def setting_of(context: Context, action: Action) -> str:
    """A = take, as it stands after a bar."""
    name, tex = decision_of(context), context.tex
    return (
        tex.assignment(name, action) if isinstance(action, State) else f"{symbol(name)}{{=}}{_written(context, action)}"
    )


def utility_name(context: Context, utility: Expr) -> str:
    shown = derived_name(context.model, utility)
    return (
        shown.name
        if isinstance(shown, Name) and shown.name not in context.model.variables
        else context.tex.unused("U", "V", "W")
    )


def influence_diagram(context: Context, utility: Expr, given: q.Terms, seen: Sequence[str] = ()) -> list[Block]:
    """Once for each utility and each set of what is known. An arrow into the decision is what is known by then."""
    model, decision = context.model, decision_of(context)
    name = utility_name(context, utility)
    known = variables_in(model, *map(Name, (*seen, *(term.name for term in given.fixed))), *given.events)
    # Facts have no arrows, and a diagram without them would show the events as independent.
    if model.facts or not context.first_time(("influence", name, frozenset(known))):
        return []
    own = model.variables[decision]
    below = Graph.of(model).descendants([decision])
    parents = variables_in(model, substitute(utility, model.derived))
    variables = {
        **model.variables,
        decision: replace(own, parents=tuple(each for each in known if each not in below)),
        name: Variable(name, own.place, parents),
    }
    roles: dict[str, NodeRole] = {name: "utility", **dict.fromkeys(known, "evidence")}
    marks = Marks(roles, focus=(name, decision, *known, *parents), legend=(("evidence", say("decisions.known")),))
    return [graph_figure(replace(context, model=replace(model, variables=variables)), marks, say("decisions.diagram"))]


class _UnderAction(Typesetter):
    """Writes the action after the bar of every probability and expectation."""

    def __init__(self, step: ChanceQuestion, context: Context) -> None:
        super().__init__(step.model, context.options)
        self.setting = [] if step.action is None else [setting_of(context, step.action)]

    def conditional(self, function: str, subject: Iterable[str], given: Iterable[str] = ()) -> str:
        return super().conditional(function, subject, [*given, *self.setting])


def _within(step: ChanceQuestion, context: Context) -> Context:
    return replace(context, model=step.model, tex=_UnderAction(step, context), query=step.query)


@explain.register
def _chance(step: ChanceQuestion, context: Context) -> Working:
    return explain_all(step.steps, _within(step, context))


def folded(step: ChanceQuestion, context: Context, summary: str | None = None) -> list[Block]:
    """Once in a block, under the question as its summary."""
    inner = _within(step, context)
    if not step.steps or not context.first_time(("chance", step.query, step.action)):
        return []
    working = explain_all(without_views(step.steps), inner)
    body = [*working.steps, *(working.result or headline(step.query, step.result, inner.tex)), *working.remarks]
    return [Details(say("block.operand", question=Math(summary or inner.tex.query(step.query))), body)]
