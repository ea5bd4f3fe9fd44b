"""Tells the kinds of statement apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from bayes_core import limits
from bayes_core.errors import NotationError, at
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Expr,
    Index,
    Name,
    Negate,
    Not,
    names_in,
    number,
    walk,
)
from bayes_core.model.names import canonical
from bayes_core.model.questions import Check
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.files import Origin
from bayes_core.notation.models.undirected import as_edge, edges_as_arrows, without_partition_function
from bayes_core.notation.parsing.function_priors import is_function, kernel_lines, link_lines, prior_lines
from bayes_core.notation.parsing.lines import Line, masked
from bayes_core.notation.parsing.named_lines import FormulaLine, NamedTableLine, is_named_function, parameters_of
from bayes_core.notation.parsing.number_lists import (
    refuse_ambiguous_commas,
    refuse_ambiguous_numbers,
    refuse_ambiguous_sets,
)
from bayes_core.notation.parsing.parser import parse_list, parse_statement, require_shallow
from bayes_core.notation.spellings.set_differences import is_set_difference
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    FactLine,
    KernelLine,
    LawLine,
    QuestionLine,
    Row,
    Statement,
    SummaryLine,
    Syntax,
    TableLine,
    declared_name,
)
from bayes_core.structs import replace

PROBABILITY = ("P", "p", "Pr")


def read_statements(line: Line, origin: Origin) -> list[Statement]:
    with at(line.place):
        edges = edges_as_arrows(line.text)
        tree = parse_statement(edges or line.text)
        refuse_ambiguous_sets(masked(line.text))
        found = list(islice(_classify(str(tree.data), tree.children, line, origin), limits.STATEMENTS + 1))
        return list(map(as_edge, found)) if edges else found


def _classify(kind: str, parts: list[Any], line: Line, origin: Origin) -> Iterator[Statement]:
    left, place = parts[0], line.place
    if kind == "separation":
        yield _question(
            Syntax("⊥", tuple(Syntax("{}", _members(side)) for side in parts[:3])), parts[3], parts[4], line
        )
        return
    if kind == "question":
        yield _question(_single(left), parts[1], parts[2], line)
        return
    loops = parts[-1]
    if kind == "assignment" and (product := without_partition_function(left, parts[2])):
        yield from _kernels(left[0], product, line, loops)
        return
    if kind == "assignment" and not loops and _is_joint_formula(left, parts[2]):
        yield from _kernels(left[0], parts[2][0], replace(line, is_normalised=True), loops)
        return
    if kind in ("assignment", "kernel") and (fact := _fact(left, parts[-2], line, is_proportional=kind == "kernel")):
        yield replace(fact, loops=loops)
        return
    if kind in ("domain", "law") and len(left) > 1:
        require_few_parts(
            len(left) * sum(1 for each in (parts[2] if kind == "law" else parts[1:2]) for _ in walk(each))
        )
    if kind == "arrows":
        if middle := next((side for side in parts[2:-3:2] if len(side) > 1), None):
            listed = ", ".join(map(spell, middle))
            raise NotationError("notation.list_between_arrows", names=listed)
        sides = [_members(side) for side in parts[0:-1:2]]
        for sources, arrow, targets in zip(sides, parts[1:-1:2], sides[1:], strict=False):
            for pair in ((_target(source), _target(target)) for source in sources for target in targets):
                source, target = reversed(pair) if arrow in ("<-", "←") else pair
                bidirected = arrow in ("<->", "↔")
                yield ArrowLine(place=place, loops=loops, source=source, target=target, bidirected=bidirected)
    elif kind == "domain":
        yield from (DomainLine(place=place, loops=loops, target=_target(each), domain=parts[1]) for each in left)
    elif kind == "law" and any(map(is_function, left)):
        for each in left:
            law = LawLine(place=place, loops=loops, target=each, stated=parts[1], rivals=parts[2])
            yield from prior_lines(each, law, origin) if is_function(each) else [replace(law, target=_target(each))]
    elif kind == "law":
        yield from (
            LawLine(place=place, loops=loops, target=_target(each), stated=parts[1], rivals=parts[2]) for each in left
        )
    elif kind == "assignment" and not loops and (summary := _summary(left, parts[2], line)):
        yield summary
    elif kind == "kernel":
        yield from _kernels(_single(left), parts[1][0] if len(parts[1]) == 1 else Syntax("[]", parts[1]), line, loops)
    elif isinstance(subject := _single(left), Apply) and is_named_function(subject) and not loops:
        yield _named_function(subject, parts[2], line, origin)
    elif isinstance(subject, Call):
        yield from link_lines(subject, parts[2], place, loops, origin)
    elif isinstance(subject, Apply):
        yield _table(subject, parts[2], line, loops)
    else:
        values = _unwrapped(parts[2])
        _refuse_ambiguous_numbers(values, masked(line.text).partition("=")[2])
        yield Assignment(place=place, loops=loops, target=_target(subject), values=values, origin=origin)


def _summary(left: tuple[Expr, ...], values: tuple[Expr, ...], line: Line) -> SummaryLine | None:
    match left, values:
        case (Apply("count" | "sum" | "mean" | "sd" | "var" as statistic, (Name() as sample,), ()),), (value,):
            return SummaryLine(place=line.place, statistic=statistic, sample=sample, value=value)
    return None


def _single(items: tuple[Expr, ...]) -> Expr:
    if len(items) > 1:
        raise NotationError("notation.starts_with_list")
    return items[0]


def _members(side: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """`A, B` and `{A, B}` are the same list."""
    sets = (each.items if isinstance(each, Syntax) and each.shape == "{}" else (each,) for each in side)
    return tuple(member for members in sets for member in members)


def _unwrapped(values: tuple[Expr, ...]) -> tuple[Expr, ...]:
    first = values[0]
    is_bracketed = len(values) == 1 and isinstance(first, Syntax) and first.shape in ("[]", "()")
    return first.children() if is_bracketed and first.children() else values


def _target(node: Expr) -> Expr:
    if (name := declared_name(node)) is None:
        raise NotationError("notation.needs_name", text=spell(node))
    return name


def _question(asked: Expr, loops: Any, check: tuple[Any, ...], line: Line) -> QuestionLine:
    if not check:
        return QuestionLine(place=line.place, loops=loops, text=line.text, asked=asked, check=None)
    sign, expected = check
    start = masked(line.text).rindex(sign)
    wanted = expected[0] if len(expected) == 1 else Syntax("[]", expected)
    checked = Check(sign == "==", wanted, line.text[start + len(sign) :].strip())
    return QuestionLine(place=line.place, loops=loops, text=line.text[:start].strip(), asked=asked, check=checked)


def _kernels(subject: Expr, expression: Expr, line: Line, loops: Any) -> Iterator[Statement]:
    require_shallow(expression)
    if not isinstance(subject, Apply) or subject.function not in PROBABILITY or subject.given or not subject.arguments:
        raise NotationError("notation.kernel")
    if any(map(is_function, subject.arguments)):
        yield from kernel_lines(subject.arguments, expression, line.place, loops)
        return
    joint = tuple(map(_target, subject.arguments))
    named = names_in(expression)
    with_formula = next((each for each in reversed(joint) if names_in(each)[0].removesuffix("²") in named), joint[-1])
    for target in joint:
        factor = expression if target is with_formula else number(1)
        is_whole = line.is_normalised and target is with_formula
        yield KernelLine(
            place=line.place, loops=loops, target=target, joint=joint, expression=factor, is_normalised=is_whole
        )


def _is_joint_formula(left: tuple[Expr, ...], values: tuple[Expr, ...]) -> bool:
    """`P(X, Y) = (X + Y)/21`"""
    match left, values:
        case (Apply(function, (_, _, *_) as joint, ()),), (formula,) if function in PROBABILITY:
            is_own = all(isinstance(each, Name) for each in joint) and any(each in joint for each in walk(formula))
            return is_own and not any(map(_is_probability, walk(formula)))
    return False


def variable_in(term: Expr) -> Expr | None:
    """The variable of `A`, `¬A` or `A = state`."""
    match term:
        case Name() | Index():
            return term
        case Not(Name() | Index() as variable) | Compare((Name() | Index() as variable, _), ("=",)):
            return variable
    return None


def _fact(left: tuple[Expr, ...], right: tuple[Expr, ...], line: Line, *, is_proportional: bool) -> FactLine | None:
    """A line about probabilities that is no row of one variable's table, and no formula for a prior."""
    subject, values = left[0], () if line.rows else _unwrapped(right)
    if len(left) > 1 or not any(map(_is_probability, walk(subject))):
        return None
    terms = subject.children()
    if is_proportional:
        is_fact = isinstance(subject, Apply) and len(subject.arguments) > 1 and len(values) != 1
    elif isinstance(subject, Apply) and not any(_is_probability(node) for each in values for node in walk(each)):
        is_row = len(subject.arguments) < 2 and all(map(variable_in, terms))
        is_fact = not is_row and not any(
            isinstance(term, Binary | Negate | Apply) and not is_set_difference(term) for term in terms
        )
    else:
        is_fact = True
    if not is_fact:
        return None
    _refuse_ambiguous_numbers(values, re.split("=|∝|propto", masked(line.text))[-1])
    rows = tuple(map(_row, line.rows))
    return FactLine(place=line.place, subject=subject, values=values, rows=rows, is_proportional=is_proportional)


def _is_probability(node: Expr) -> bool:
    return isinstance(node, Apply) and node.function in PROBABILITY


def _table(subject: Apply, values: tuple[Expr, ...], line: Line, loops: Any) -> TableLine:
    terms = subject.arguments + subject.given
    if formula := next((term for term in terms if isinstance(term, Binary | Negate)), None):
        raise NotationError("notation.table_term", text=spell(formula))
    if subject.function not in PROBABILITY or len(subject.arguments) != 1 or not all(map(variable_in, terms)):
        raise NotationError("notation.table_subject", function=subject.function)
    target = variable_in(subject.arguments[0])
    assert target is not None
    values = () if line.rows else _unwrapped(values)
    _refuse_ambiguous_numbers(values, masked(line.text).rpartition("=")[2])
    return TableLine(
        place=line.place,
        loops=loops,
        target=target,
        subject=subject.arguments[0],
        conditions=subject.given,
        values=values,
        rows=tuple(map(_row, line.rows)),
    )


def _named_function(subject: Apply, values: tuple[Expr, ...], line: Line, origin: Origin) -> Statement:
    name, place = canonical(subject.function), line.place
    values = () if line.rows else _unwrapped(values)
    if parameters := parameters_of(subject, values):
        return FormulaLine(place=place, target=Name(name), values=values, origin=origin, parameters=parameters)
    _refuse_ambiguous_numbers(values, masked(line.text).rpartition("=")[2])
    rows = tuple(map(_row, line.rows))
    return NamedTableLine(place=place, name=name, arguments=subject.arguments, values=values, rows=rows)


def _row(line: Line) -> Row:
    colon = masked(line.text).index(":")
    with at(line.place):
        values = _unwrapped(parse_list(line.text[colon + 1 :]))
        if not names_in(*values):
            refuse_ambiguous_commas(masked(line.text)[colon + 1 :])
        return Row(line.place, parse_list(line.text[:colon]), values)


def _refuse_ambiguous_numbers(values: tuple[Expr, ...], text: str) -> None:
    if not names_in(*values):
        refuse_ambiguous_numbers(text)
