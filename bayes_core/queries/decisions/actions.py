"""A model with a decision, as the models without one that its actions leave."""

from __future__ import annotations

from collections.abc import Sequence, Set
from fractions import Fraction

from bayes_core.errors import NoAnswerError
from bayes_core.inference.conditioning import settled, with_constant
from bayes_core.model import questions as q
from bayes_core.model.expressions import (
    Binary,
    Expr,
    Is,
    Logic,
    Name,
    Number,
    State,
    conjuncts,
    names_in,
    number,
    substitute,
)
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
    return at_each(node, name, {action}).get(action, ZERO)


def at_each(node: Expr, name: str, actions: Set[Action]) -> dict[Action, Expr]:
    """The expression with each action put in, and without the terms that only other actions have.

    An action that it leaves nothing of may be missing, so that a table of utilities is gone through only once.
    """
    if isinstance(node, Name | Is) and names_in(node) == (name,):
        return {
            each: settled(node, name, each)
            if isinstance(each, State)
            else substitute(node, {name: as_expression(each)})
            for each in actions
        }
    if (row := _row_of(node, name)) and isinstance(next(iter(actions), None), State):
        actions = {each for each in row if each in actions}
    children = [at_each(child, name, actions) for child in node.children()] if actions else []
    if isinstance(node, Binary) and node.operator == "+" and not node.written:
        actions = {each for child in children for each in child}
    return {
        each: _tidied(node.with_children(tuple(child.get(each, ZERO) for child in children)), node, name, each)
        for each in actions
    }


def _tidied(changed: Expr, node: Expr, name: str, action: Action) -> Expr:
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


def _row_of(node: Expr, name: str) -> Sequence[State]:
    """The states of this variable that a cell of a table is for."""
    match node:
        case Binary("*", Number(), Logic("and") | Is() as condition):
            for test in conjuncts(condition):
                if isinstance(test, Is) and isinstance(test.variable, Name) and test.variable.name == name:
                    return test.states
    return ()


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
