"""Tells the kinds of statement apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from bayes_core.errors import NotationError, at
from bayes_core.expressions import Binary, Compare, Expr, Index, Name, Not, Number, names_in, number
from bayes_core.files import Origin
from bayes_core.notation.lines import Line, masked
from bayes_core.notation.parser import parse_list, parse_statement, require_shallow
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    Form,
    KernelLine,
    LawLine,
    QuestionLine,
    Row,
    Statement,
    TableLine,
)
from bayes_core.questions import Check
from bayes_core.spelling import spell

PROBABILITY = ("P", "p", "Pr")
_CHECK = re.compile(r"(?:==|≈|~=)(?=(?:[^()]|\([^()|]*\))*$)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![\d.]|,\d)")
_COMMA_PAIR = re.compile(r"(?<![\d.,/])\d+,\d+(?![\d./]|,\d)")
_SPACED_SIGN = re.compile(r"[\d.]+%? +[-+][\d.]+")


def read_statements(line: Line, origin: Origin) -> list[Statement]:
    with at(line.place):
        tree = parse_statement(line.text)
        return list(_classify(str(tree.data), tree.children, line, origin))


def _classify(kind: str, parts: list[Any], line: Line, origin: Origin) -> Iterator[Statement]:
    left, place = parts[0], line.place
    if kind == "separation":
        yield _question(Form("⊥", tuple(Form("{}", side) for side in parts[:3])), parts[3], line)
        return
    if kind == "question":
        yield _question(_single(left), parts[1], line)
        return
    loops = parts[-1]
    if kind == "arrows":
        for sources, arrow, targets in zip(parts[0:-1:2], parts[1:-1:2], parts[2:-1:2], strict=False):
            for pair in ((_target(source), _target(target)) for source in sources for target in targets):
                source, target = reversed(pair) if arrow in ("<-", "←") else pair
                bidirected = arrow in ("<->", "↔")
                yield ArrowLine(place=place, loops=loops, source=source, target=target, bidirected=bidirected)
    elif kind == "domain":
        yield from (DomainLine(place=place, loops=loops, target=_target(each), domain=parts[1]) for each in left)
    elif kind == "law":
        yield from (
            LawLine(place=place, loops=loops, target=_target(each), stated=parts[1], rivals=parts[2]) for each in left
        )
    elif kind == "kernel":
        yield from _kernels(_single(left), parts[1], line, loops)
    elif isinstance(subject := _single(left), Apply):
        yield _table(subject, parts[2], line, loops)
    else:
        values = _unwrapped(parts[2])
        _refuse_ambiguous_numbers(values, masked(line.text).partition("=")[2])
        yield Assignment(place=place, loops=loops, target=_target(subject), values=values, origin=origin)


def _single(items: tuple[Expr, ...]) -> Expr:
    if len(items) > 1:
        raise NotationError("a list cannot start this statement", hint="Write one statement a line.")
    return items[0]


def _unwrapped(values: tuple[Expr, ...]) -> tuple[Expr, ...]:
    first = values[0]
    is_bracketed = len(values) == 1 and isinstance(first, Form) and first.shape in ("[]", "()")
    return first.children() if is_bracketed and first.children() else values


def _target(node: Expr) -> Expr:
    """A name that is being declared. `σ²` can be one."""
    match node:
        case Name() | Index():
            return node
        case Binary("^", Name(name), Number(value)) if value == 2:
            return Name(name + "²")
        case Binary("^", Index(name, indices), Number(value)) if value == 2:
            return Index(name + "²", indices)
    raise NotationError(
        f"a name is needed where {spell(node)} stands", hint='A name with other signs in it goes in quotes: "x-ray".'
    )


def _question(asked: Expr, check: tuple[Any, ...], line: Line) -> QuestionLine:
    if not check:
        return QuestionLine(place=line.place, text=line.text, asked=asked, check=None)
    sign, expected = check
    found = _CHECK.search(masked(line.text))
    start, end = found.span() if found else (line.text.rindex(sign), line.text.rindex(sign) + len(sign))
    wanted = expected[0] if len(expected) == 1 else Form("[]", expected)
    checked = Check(sign == "==", wanted, line.text[end:].strip())
    return QuestionLine(place=line.place, text=line.text[:start].strip(), asked=asked, check=checked)


def _kernels(subject: Expr, expression: Expr, line: Line, loops: Any) -> Iterator[Statement]:
    require_shallow(expression)
    if not isinstance(subject, Apply) or subject.function not in PROBABILITY or subject.given or not subject.arguments:
        raise NotationError(
            "∝ gives a prior, with no bar in it", hint="Write P(N) ∝ 1/N, or for two at once P(α, β) ∝ 1/(α + β)."
        )
    joint = tuple(map(_target, subject.arguments))
    named = names_in(expression)
    holder = next((each for each in reversed(joint) if names_in(each)[0].removesuffix("²") in named), joint[-1])
    for target in joint:
        factor = expression if target is holder else number(1)
        yield KernelLine(place=line.place, loops=loops, target=target, joint=joint, expression=factor)


def variable_in(term: Expr) -> Expr | None:
    """The variable of `A`, `¬A` or `A = state`."""
    match term:
        case Name() | Index():
            return term
        case Not(Name() | Index() as variable) | Compare((Name() | Index() as variable, _), ("=",)):
            return variable
    return None


def _table(subject: Apply, values: tuple[Expr, ...], line: Line, loops: Any) -> TableLine:
    terms = subject.arguments + subject.given
    if subject.function not in PROBABILITY or len(subject.arguments) != 1 or not all(map(variable_in, terms)):
        raise NotationError(
            f"= after {subject.function}(…) gives a table, which is for one variable and its parents",
            hint="To check an answer, write == or ≈. To give a table, write as in P(A | B, ¬E) = 0.94.",
        )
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


def _row(line: Line) -> Row:
    colon = masked(line.text).index(":")
    with at(line.place):
        return Row(line.place, parse_list(line.text[:colon]), _unwrapped(parse_list(line.text[colon + 1 :])))


def _refuse_ambiguous_numbers(values: tuple[Expr, ...], text: str) -> None:
    if names_in(*(value for value in values if not isinstance(value, Number))):
        return
    if match := _THOUSANDS.search(text):
        raise NotationError(
            f"{match[0]} could be one number or a list",
            hint=f"Write {match[0].replace(',', '')} for one number, or {match[0].replace(',', ', ')} for a list.",
        )
    pairs = _COMMA_PAIR.findall(text)
    if len(pairs) > 1 or (pairs and re.fullmatch(r"0,\d\d+|\d+,0\d+", pairs[0])):
        raise NotationError(
            f"{pairs[0]} could be a decimal or two numbers",
            hint=f"Write {pairs[0].replace(',', '.')} for a decimal, or {pairs[0].replace(',', ', ')} for two numbers.",
        )
    if match := _SPACED_SIGN.search(text):
        first, second = match[0].split()
        raise NotationError(
            f"{match[0]} could be two numbers or one sum",
            hint=f"Write {first}, {second} for two numbers, or {first} {second[0]} {second[1:]} for their result.",
        )
