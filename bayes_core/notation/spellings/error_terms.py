"""Reads `y = α + β x + ε` with a Normal ε as y's own Normal distribution, so that y can have data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from bayes_core.model.expressions import Binary, Compare, Expr, Index, Name, names_in, walk
from bayes_core.model.names import family_name
from bayes_core.model.symbolic import ZERO, minus, plus
from bayes_core.notation.data.data_syntax import DataLine, Loaded, given_names, with_numbers
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.syntax import Apply, Assignment, LawLine, Statement
from bayes_core.structs import replace

_SAYS_ERROR = re.compile(r"(?:[εϵe]|eps|epsilon|err|error|noise|residual|오차|잡음)(?:_.*)?")
_SAYS_PARAMETER = re.compile(r"(?:[αβγμθabc]|alpha|beta|gamma|mu|theta|intercept|절편)(?:_\d+)?")


def with_error_terms_as_laws(statements: Sequence[Statement], asked: Sequence[Statement]) -> list[Statement]:
    """Only where a definition would not do, and nothing else speaks of the error term."""
    lines = list(statements)
    laws = {_base(each.target): each for each in lines if isinstance(each, LawLine)}
    for line in statements:
        if not isinstance(line, Assignment) or len(line.values) != 1 or laws.keys().isdisjoint(line.used):
            continue
        for mean, term in _likely_errors(line, statements):
            law = laws.get(_base(term))
            if not law or not (normal := _shifted(law, mean, term)):
                continue
            others = (other for other in (*statements, *asked) if other is not line and other is not law)
            if _is_mentioned(term, (mean, *(each for other in others for each in other.expressions))):
                continue
            if _needs_law(line, statements, asked) or (
                _SAYS_ERROR.fullmatch(_base(term)) and _has_rows(line, statements)
            ):
                own = LawLine(
                    place=line.place,
                    loops=line.loops,
                    layer=line.layer,
                    target=line.target,
                    stated=(),
                    rivals=(normal,),
                )
                lines = [own if each is line else each for each in lines if each is not law]
            break
    return lines


def _likely_errors(line: Assignment, statements: Sequence[Statement]) -> Iterator[tuple[Expr, Expr]]:
    """The mean and the error, the likeliest first: a term with an error's name or the line's subscript, or the last.

    An intercept is one draw for all rows, so it is not taken for the error of each.
    """
    formula, subscript = line.values[0], _subscript(line.target)
    splits = [(mean, term) for mean, term in _splits(formula) if term is not formula and _subscript(term) == subscript]
    yield from (split for split in splits if _SAYS_ERROR.fullmatch(_base(split[1])))
    for mean, term in splits:
        if subscript or (
            formula == Binary("+", mean, term)
            and not (_SAYS_PARAMETER.fullmatch(_base(term)) and _has_rows(line, statements))
        ):
            yield mean, term


def _splits(formula: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each name that is added, from the right, after the sum without it."""
    match formula:
        case Name() | Index():
            yield ZERO, formula
        case Binary("+", left, right):
            yield from ((plus(left, rest), term) for rest, term in _splits(right))
            yield from ((plus(rest, right), term) for rest, term in _splits(left))
        case Binary("-", left, right):
            yield from ((minus(rest, right), term) for rest, term in _splits(left))


def _has_rows(line: Assignment, statements: Sequence[Statement]) -> bool:
    used = {line.target, *walk(with_numbers(line.values[0], statements, set()))}
    return any(
        isinstance(each, DataLine)
        or (
            isinstance(each, Assignment)
            and each.target in used
            and (len(each.values) > 1 or isinstance(each.values[0], Apply | Loaded))
        )
        for each in statements
    )


def _is_mentioned(term: Expr, expressions: Iterable[Expr]) -> bool:
    return any(_base(term) in (name, _plate_of(Name(name))) for name in names_in(*expressions))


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
