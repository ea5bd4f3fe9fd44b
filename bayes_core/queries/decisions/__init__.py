"""Questions on a model with a decision. Each becomes questions on models without one, for any method to answer."""

from __future__ import annotations

from functools import partial

from bayes_core.errors import NoAnswerError
from bayes_core.inference.posterior import Steps
from bayes_core.inference.steps import Concluded
from bayes_core.model import questions as q
from bayes_core.model.model import Model
from bayes_core.model.scope import variables_in, variables_named
from bayes_core.options import Options
from bayes_core.queries.conditional import by_state, states_after_bar
from bayes_core.queries.decisions.actions import DecisionProblem, as_expression, label_of
from bayes_core.queries.decisions.expected import ExpectedUtilityFinder
from bayes_core.queries.decisions.information import information_value
from bayes_core.queries.decisions.steps import ActionChosen
from bayes_core.queries.subqueries import SolverFor, each_of
from bayes_core.structs import replace


def _best_given(query: q.BestAction, given: q.Terms) -> q.BestAction:
    return replace(query, expected=replace(query.expected, given=given))


class DecisionSolver:
    def __init__(self, model: Model, options: Options, solver_for: SolverFor) -> None:
        self._problem = DecisionProblem(model, options, solver_for)
        self._finder = ExpectedUtilityFinder(self._problem)

    def steps(self, query: q.Query) -> Steps:
        if isinstance(query, q.BestAction):
            if columns := states_after_bar(self._problem.chance, query.given):
                return by_state(self.steps, partial(_best_given, query), query.given, columns)
            compared = self._finder.best(query.expected, is_maximum=query.function.endswith("max"))
            return compared, ActionChosen(query, compared)
        if isinstance(query, q.InformationValue):
            return (information_value(query, self._finder),)
        if isinstance(query, q.Conditional):
            return self._conditional(query)
        problem = self._problem
        if isinstance(query, q.Composite) and (own := [t for t in query.given.fixed if t.name == problem.name]):
            rest = q.Terms(tuple(term for term in query.given.items if term not in own))
            return (problem.ask(replace(query, given=rest), problem.action_of(own[0].value)),)
        if problem.affected:
            raise NoAnswerError("decisions.not_chosen", name=problem.name)
        return (problem.ask(query),)

    def _conditional(self, query: q.Conditional) -> Steps:
        problem, name = self._problem, self._problem.name
        # A decision has no parents, so do(A = a) is A = a.
        terms = {term: term.setting if isinstance(term, q.Do) else term for term in query.given.items}
        own = {term: each for term, each in terms.items() if not isinstance(each, q.Event) and each.name == name}
        rest = replace(query, given=q.Terms(tuple(term for term in terms if term not in own)))
        if isinstance(query, q.Probability) and name in (*query.subject.free, *(t.name for t in query.subject.fixed)):
            raise NoAnswerError("decisions.not_random", name=name)
        if not own:
            is_of_all = isinstance(query, q.Marginals | q.MostProbable) and not query.names
            named = set(variables_named(problem.model, query))
            if named & problem.affected or (name in named and not is_of_all):
                raise NoAnswerError("decisions.not_chosen", name=name)
            return (problem.ask(query),)
        (setting,) = own.values()
        is_mean = isinstance(rest, q.Summary) and rest.statistic == "E" and not rest.given.free
        if isinstance(setting, q.Fixed):
            action = problem.action_of(setting.value)
            if not (isinstance(rest, q.Summary) and is_mean and self._is_one_number(rest)):
                return (problem.ask(rest, action),)
            found = self._finder.of(rest, [action])
            return found, Concluded(found.values[0])
        if (actions := problem.actions) is None:
            raise NoAnswerError("decisions.not_chosen", name=name)
        if isinstance(rest, q.Summary) and is_mean and self._is_one_number(rest):
            found = self._finder.listed(rest, actions)
            return found, Concluded(dict(zip(map(label_of, actions), found.values, strict=True)))
        givens = {label_of(each): q.Terms((q.Fixed(name, as_expression(each)), *rest.given.items)) for each in actions}
        return each_of(self.steps, {label: replace(rest, given=given) for label, given in givens.items()})

    def _is_one_number(self, query: q.Summary) -> bool:
        model = self._problem.model
        return not any(model.variables[name].plates for name in variables_in(model, query.quantity))
