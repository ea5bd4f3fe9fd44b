"""Reads `y = α + β x + ε` with a Normal ε as y's own Normal distribution, so that y can have data."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.model.expressions import Binary, Compare, Expr, Index, Name, names_in
from bayes_core.model.names import family_name
from bayes_core.model.symbolic import ZERO
from bayes_core.notation.data.data_syntax import given_names
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.syntax import Apply, Assignment, LawLine, Statement
from bayes_core.structs import replace


def with_error_terms_as_laws(statements: Sequence[Statement], asked: Sequence[Statement]) -> list[Statement]:
    """Only where a definition would not do, and nothing else speaks of the error term."""
    lines = list(statements)
    laws = {_base(each.target): each for each in lines if isinstance(each, LawLine)}
    for line in statements:
        match line:
            case Assignment(values=(Binary("+", mean, Name() | Index() as term),)) if _base(term) in laws:
                law = laws[_base(term)]
            case _:
                continue
        if not (normal := _shifted(law, mean, term)) or _subscript(term) != _subscript(line.target):
            continue
        others = [each for each in (*statements, *asked) if each is not line and each is not law]
        mentioned = map(Name, names_in(mean, *(each for other in others for each in other.expressions)))
        is_mentioned = any(_base(term) in (each.name, _plate_of(each)) for each in mentioned)
        if _needs_law(line, statements, asked) and not is_mentioned:
            own = LawLine(
                place=line.place, loops=line.loops, layer=line.layer, target=line.target, stated=(), rivals=(normal,)
            )
            lines = [own if each is line else each for each in lines if each is not law]
    return lines


def _base(node: Expr) -> str:
    return names_in(node)[0]


def _plate_of(node: Name) -> str:
    return family_name(node.name) or node.name


def _subscript(node: Expr) -> object:
    return node.indices if isinstance(node, Index) else _base(node).partition("_")[2]


def _shifted(law: LawLine, mean: Expr, term: Expr) -> Apply | None:
    call = law.rivals[0]
    if len(law.rivals) > 1 or law.target != term or not isinstance(call, Apply) or not call.arguments:
        return None
    centre, *spread = call.arguments
    if family_named(call.function) != "Normal" or isinstance(centre, Compare):
        return None
    return replace(call, arguments=(mean if centre == ZERO else Binary("+", mean, centre), *spread))


def _needs_law(line: Assignment, statements: Sequence[Statement], asked: Sequence[Statement]) -> bool:
    """Whether the name is observed, or follows from its own earlier members."""
    name = _base(line.target)
    own = {name, name.partition("_")[0]}
    data = (each for each in statements if isinstance(each, Assignment) and not names_in(*each.values))
    calls = (node for each in asked for node in each.nodes if isinstance(node, Apply))
    equations = (
        term for call in calls for term in call.given if isinstance(term, Compare) and term.operators == ("=",)
    )
    observed = {*given_names(asked), *(_base(each.target) for each in data)}
    observed.update(_plate_of(left) for term in equations if isinstance(left := term.operands[0], Name))
    return bool(own & observed) or name in names_in(*line.values)
