"""The line `learn: MLE`, `learn: Dirichlet(1)` or `learn: EM(3)`."""

from __future__ import annotations

from bayes_core.errors import NotationError, Place
from bayes_core.model.expressions import Expr, Name
from bayes_core.notation.parsing.parser import parse_list
from bayes_core.notation.syntax import Apply, Statement


class LearnLine(Statement, frozen=True, kw_only=True):
    """`method` is "mle", "dirichlet" or "em"; the last two have an `argument`."""

    method: str
    argument: Expr | None = None


def read_learn_line(text: str, place: Place) -> LearnLine:
    match parse_list(text):
        case (Name(word),) if word.lower() == "mle":
            return LearnLine(place=place, method="mle")
        case (Apply(word, (argument,), ()),) if word.lower() in ("dirichlet", "dir", "em"):
            return LearnLine(place=place, method="em" if word.lower() == "em" else "dirichlet", argument=argument)
    raise NotationError("learning.method", text=text)
