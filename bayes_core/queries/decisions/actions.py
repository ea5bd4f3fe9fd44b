"""A model with a decision, as the models without one that its actions leave."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from bayes_core.errors import NoAnswerError
from bayes_core.inference.conditioning import settled, with_constant
from bayes_core.model import questions as q
from bayes_core.model.expressions import Binary, Expr, Is, Logic, Name, Number, State, names_in, number, substitute
from bayes_core.model.graph import Graph
from bayes_core.model.model import Integers, Model, States
from bayes_core.model.scope import variables_in
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE, ZERO, plus, times
from bayes_core.options import Options
from bayes_core.queries.decisions.steps import Action, ChanceQuestion
from bayes_core.queries.subqueries import Solve, SolverFor
from bayes_core.structs import replace


def as_expression(action: Action) -> Expr:
    return action if isinstance(action, State) else Number(Fraction(str(action)))


def at_action(node: Expr, name: str, action: Action) -> Expr:
    """The expression with the action put in, and without the terms that only other actions have."""
    if _is_for_other_actions(node, name, action):
        return ZERO
    if isinstance(node, Name | Is) and names_in(node) == (name,):
        value = as_expression(action)
        return settled(node, name, value) if isinstance(value, State) else substitute(node, {name: value})
    changed = node.with_children(tuple(at_action(child, name, action) for child in node.children()))
    match changed:
        case Binary() if isinstance(node, Binary) and node.written:
            return replace(changed, written=at_action(node.written, name, action))
        case Binary("+" | "*" as sign, left, right):
            return (plus if sign == "+" else times)(left, right)
        case Binary("-", left, right) if right == ZERO:
            return left
        case Logic(connective, operands):
            deciding, idle = (ZERO, ONE) if connective == "and" else (ONE, ZERO)
            rest = tuple(each for each in operands if each != idle) or (idle,)
            return deciding if deciding in rest else rest[0] if len(rest) == 1 else Logic(connective, rest)
    return changed


def _is_for_other_actions(node: Expr, name: str, action: Action) -> bool:
    """Whether this is a cell of a table of utilities in another action's row, as nearly all of its cells are."""
    match node:
        case Binary("*", Number(), Logic("and", tests)) if isinstance(action, State):
            for test in tests:
                if isinstance(test, Is) and isinstance(test.variable, Name) and test.variable.name == name:
                    return action not in test.states
    return False


class DecisionProblem:
    """`affected` are the variables below the decision. `chance` is the model without them and without it."""

    def __init__(self, model: Model, options: Options, solver_for: SolverFor) -> None:
        assert model.decision is not None
        self.model, self.options, self.name, self._solver_for = model, options, model.decision, solver_for
        self.domain = model.variables[self.name].domain
        below = Graph.of(model).descendants([self.name])
        self.affected = set(below) - {self.name}
        self.chance = replace(
            model,
            variables={name: each for name, each in model.variables.items() if name not in below},
            data={name: each for name, each in model.data.items() if name not in below},
            decision=None,
        )
        self._solvers: dict[Action | None, tuple[Model, Solve]] = {}

    @property
    def actions(self) -> Sequence[Action] | None:
        """None for a continuous range."""
        if isinstance(self.domain, Integers):
            return list(map(Fraction, range(self.domain.low, self.domain.high + 1)))
        return self.domain.states if isinstance(self.domain, States) else None

    def action_of(self, value: Expr | Series) -> Action:
        if isinstance(value, State):
            return value
        if not isinstance(value, Number):
            raise NoAnswerError("decisions.needs_numbers")
        return value.value

    def named_in(self, terms: q.Terms) -> tuple[str, ...]:
        named = (*terms.free, *(term.name for term in terms.fixed))
        return variables_in(self.model, *map(Name, named), *terms.events)

    def ask(self, query: q.Query, action: Action | None = None) -> ChanceQuestion:
        if action not in self._solvers:
            model = self.chance if action is None else self._under(action)
            self._solvers[action] = model, self._solver_for(model, self.options)
        model, solve = self._solvers[action]
        if action is not None and isinstance(query, q.Conditional):
            query = self._query_under(query, action)
        return ChanceQuestion(model, query, solve(query), action)

    def _under(self, action: Action) -> Model:
        derived = {name: at_action(each, self.name, action) for name, each in self.model.derived.items()}
        return replace(with_constant(self.model, self.name, as_expression(action)), derived=derived, decision=None)

    def _query_under(self, query: q.Conditional, action: Action) -> q.Conditional:
        def under(terms: q.Terms) -> q.Terms:
            items = (
                q.Event(at_action(term.condition, self.name, action)) if isinstance(term, q.Event) else term
                for term in terms.items
            )
            return q.Terms(tuple(items))

        query = replace(query, given=under(query.given))
        if isinstance(query, q.Summary):
            return replace(query, quantity=at_action(query.quantity, self.name, action))
        return replace(query, subject=under(query.subject)) if isinstance(query, q.Probability) else query


def label_of(action: Action) -> str:
    return spell(action if isinstance(action, State) else number(Fraction(action)))
