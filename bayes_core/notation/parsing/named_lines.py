"""The lines that give a function of the author's own: `U(A, W) = 100, 0, 20, 70` and `L(θ, a) = (θ - a)^2`."""

from __future__ import annotations

from typing import get_args

from bayes_core.model.expressions import Compare, Expr, Name, Not, Number, names_in
from bayes_core.model.questions import Statistic
from bayes_core.notation.syntax import Apply, Assignment, Row, Statement

_QUESTIONS = {"p", "pr", "prob", "mean", "bf", "map", "marginals", *(each.lower() for each in get_args(Statistic))}


class NamedTableLine(Statement, frozen=True, kw_only=True):
    """A whole table, some of its rows, or one cell."""

    name: str
    arguments: tuple[Expr, ...]
    values: tuple[Expr, ...]
    rows: tuple[Row, ...]


class FormulaLine(Assignment, frozen=True, kw_only=True):
    """A derived quantity that lists the variables of its formula."""

    parameters: tuple[str, ...]


def is_named_function(subject: Apply) -> bool:
    """`E(X) = 3` is a check with the wrong sign, and defines nothing."""
    has_states = all(isinstance(each, Name | Number | Not | Compare) for each in subject.arguments)
    return bool(subject.arguments) and has_states and not subject.given and subject.function.lower() not in _QUESTIONS


def parameters_of(subject: Apply, values: tuple[Expr, ...]) -> tuple[str, ...]:
    """Empty unless the line is a formula in the names between its brackets."""
    listed = tuple(each.name for each in subject.arguments if isinstance(each, Name))
    is_formula = len(values) == 1 and len(listed) == len(subject.arguments) and set(listed) & set(names_in(*values))
    return listed if is_formula else ()
