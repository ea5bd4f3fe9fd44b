"""`P(D, E)` asks for one cell if D and E are yes/no variables, but some books mean the table. So both are given."""

from __future__ import annotations

from itertools import product

from bayes_core.answers.answer import Step, conclusion_of
from bayes_core.errors import BayesError
from bayes_core.inference.posterior import Steps
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name, State
from bayes_core.model.model import Model, States
from bayes_core.numerics.rounding import Real
from bayes_core.queries.subqueries import Solve
from bayes_core.structs import replace

_MOST_NAMES = 3
_MOST_VARIABLES = 12


class WholeTable(Step, frozen=True, eq=False):
    """`asked` is the row that the question asks for."""

    names: tuple[str, ...]
    rows: tuple[tuple[tuple[State, ...], Real], ...]
    asked: int


def whole_table(typed: Expr, query: q.Query, model: Model, solve: Solve) -> Steps:
    """Nothing unless the variables were typed bare, and each cell has a number."""
    if not isinstance(query, q.Probability) or len(model.variables) > _MOST_VARIABLES or query.given.free:
        return ()
    names = tuple(term.name for term in query.subject.fixed if term.name not in model.data)
    if not 1 < len(names) == len(query.subject.items) <= _MOST_NAMES:
        return ()
    domains = [model.variables[name].domain for name in names if name in model.variables]
    states = [each.states for each in domains if isinstance(each, States) and each.yes_no]
    if len(states) < len(names) or typed.children()[: len(names)] != tuple(map(Name, names)):
        return ()
    rows = []
    for setting in product(*states):
        try:
            value = conclusion_of(solve(replace(query, subject=q.Terms(tuple(map(q.Fixed, names, setting))))))
        except BayesError:
            return ()
        if not isinstance(value, Real):
            return ()
        rows.append((setting, value))
    asked = next(at for at, (setting, _) in enumerate(rows) if all(state.number for state in setting))
    return (WholeTable(names, tuple(rows), asked),)
