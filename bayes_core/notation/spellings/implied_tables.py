"""Tables that books give in short: by weights, by a formula, or with no line of states."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeGuard

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.errors import BayesError, ModelError, at
from bayes_core.model.evaluation import evaluate, evaluate_scalar
from bayes_core.model.expressions import Binary, Compare, Expr, Name, Number, State, names_in, rewrite, substitute, walk
from bayes_core.model.model import Integers, Interval, Model, States
from bayes_core.model.symbolic import ONE, minus, plus, times
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.files import Origin
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import is_truth, listed_states, read_domain
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    DomainLine,
    KernelLine,
    LawLine,
    QuestionLine,
    Statement,
    Syntax,
    TableLine,
    target_name,
)
from bayes_core.structs import replace

_NODES = 300


def with_implied_tables(statements: Sequence[Statement]) -> list[Statement]:
    listed = {each.target for each in statements if isinstance(each, DomainLine)}
    listed |= {target for each in statements if not isinstance(each, TableLine) for target in each.declares()}
    constants = list(_normalising_constants(statements))
    plain = (_in_its_variable(_without_parameters(each, statements), statements) for each in statements)
    plain = (_by_value(_plain(each), statements) for each in plain)
    return [*_implied_states(statements, listed, constants), *constants, *plain]


def _without_parameters(line: Statement, statements: Sequence[Statement]) -> Statement:
    """In `P(H | θ) = θ`, the number θ is an argument of the one cell, and heads no rows."""
    if not (isinstance(line, TableLine) and line.conditions and len(line.values) == 1):
        return line
    if not (used := {Name(name) for name in names_in(*line.values)}.intersection(line.conditions)):
        return line
    numbers = used & {each.target for each in statements if _is_about_a_number(each)}
    return replace(line, conditions=tuple(each for each in line.conditions if each not in numbers))


def _is_about_a_number(line: Statement) -> TypeGuard[DomainLine | KernelLine | LawLine]:
    if isinstance(line, LawLine):
        return not (isinstance(law := line.rivals[0], Apply) and family_named(law.function) == "Bernoulli")
    if isinstance(line, DomainLine):
        return not names_in(line.domain) and len(line.domain.children()) > 0
    return isinstance(line, KernelLine)


def _by_value(line: Statement, statements: Sequence[Statement]) -> Statement:
    """A mass function with an unknown in it, over a few values, is a Categorical."""
    if not (isinstance(line, KernelLine) and line.is_normalised and line.joint == (line.target,)):
        return line
    name, formula = target_name(line), line.expression
    fixed = {target_name(each) for each in statements if isinstance(each, Assignment)}
    fixed -= {each for other in statements for each in names_in(*other.declares())}
    states = _listed_states(line.target, statements) if set(names_in(formula)) - {name, "e", *fixed} else ()
    if not states or any(each.number is None for each in states):
        return line
    with at(line.place):
        require_few_parts(len(states) * len(line.nodes))
        cells = tuple(
            rewrite(substitute(formula, {name: Number(each.number or Fraction(0))}), _tidied) for each in states
        )
    is_trial = [each.number for each in states] == [0, 1] and cells[0] == minus(ONE, cells[1])
    law = Apply("Bernoulli", cells[1:]) if is_trial else Apply("Categorical", cells)
    return LawLine(place=line.place, loops=line.loops, layer=line.layer, target=line.target, stated=(), rivals=(law,))


def _table_for(line: KernelLine, cells: tuple[Expr, ...]) -> TableLine:
    place, loops, layer, own = line.place, line.loops, line.layer, line.target
    return TableLine(
        place=place, loops=loops, layer=layer, target=own, subject=own, conditions=(), values=cells, rows=()
    )


def _tidied(node: Expr) -> Expr:
    match node:
        case Binary("^", base, Number(power)) if power in (0, 1):
            return base if power else ONE
        case Binary("*", left, right):
            return times(left, right)
        case Binary("+" | "-" as sign, left, right):
            return (plus if sign == "+" else minus)(left, right)
    return node


def _in_its_variable(line: Statement, statements: Sequence[Statement]) -> Statement:
    """`P(X = x) = x/10` is `P(X) = X/10`, where no other line has x."""
    match line:
        case TableLine(
            subject=Compare((Name() as own, Name(value)), _), conditions=(), values=(formula,), loops=()
        ) if value in names_in(formula):
            others = (each for each in statements if each is not line and not isinstance(each, QuestionLine))
            if not any(value in each.mentioned for each in others):
                return replace(line, subject=own, values=(substitute(formula, {value: own}),))
    return line


def _plain(line: Statement) -> Statement:
    place, loops, layer = line.place, line.loops, line.layer
    match line:
        case KernelLine(target=target, joint=(_,), expression=Syntax("[]", items)):
            with at(place):
                weights = [Fraction(evaluate_scalar(each, {})) for each in items]
                if min(weights) < 0 or not (total := sum(weights)):
                    raise ModelError("distributions.bad_weights", name=names_in(target)[0])
            return _table_for(line, tuple(Number(each / total) for each in weights))
        case TableLine(subject=Name(name) as target, conditions=(), values=(formula,)) if name in names_in(formula):
            return KernelLine(
                place=place,
                loops=loops,
                layer=layer,
                target=target,
                joint=(target,),
                expression=formula,
                is_normalised=True,
            )
    return line


def _normalising_constants(statements: Sequence[Statement]) -> Iterator[Assignment]:
    """In `P(X) = 1/4, a, 2a`, the sum of 1 fixes `a`, if it is linear in `a` and nothing else defines it."""
    tables: dict[Expr, list[TableLine]] = {}
    for line in statements:
        if isinstance(line, TableLine) and not line.conditions and not line.loops:
            tables.setdefault(line.target, []).append(line)
    for lines in tables.values():
        cells, first = [value for each in lines for value in each.values], lines[0]
        if len(cells) < 2 or len(unknown := names_in(*cells)) != 1 or len(name := unknown[0]) > 1:
            continue
        if len(cells) < len(_listed_states(first.target, statements)):
            continue
        others = (each for each in statements if each not in lines and not isinstance(each, QuestionLine))
        is_linear = all(_is_linear(node) for each in cells for node in walk(each))
        if not is_linear or any(name in each.mentioned for each in others):
            continue
        with at(first.place):
            low, high = (sum(Fraction(evaluate_scalar(each, {name: Fraction(x)})) for each in cells) for x in (0, 1))
        if low != high:
            value = Number(Fraction(1 - low) / (high - low))
            yield Assignment(place=first.place, layer=first.layer, target=Name(name), values=(value,), origin=Origin())


def _listed_states(variable: Expr, statements: Sequence[Statement]) -> tuple[State, ...]:
    """The states that a line of plain numbers or words lists."""
    for line in (each for each in reversed(statements) if isinstance(each, DomainLine) and each.target == variable):
        with suppress(BayesError):
            match read_domain(line.domain, lambda end: evaluate_scalar(end, {})):
                case States(states):
                    return states
                case Integers() as integers:
                    return listed_states(integers).states
    return ()


def _is_linear(node: Expr) -> bool:
    match node:
        case Binary("*", left, right):
            return not (names_in(left) and names_in(right))
        case Binary(sign, _, right):
            return sign in "+-" or (sign == "/" and not names_in(right))
    return isinstance(node, Name | Number)


def _implied_states(
    statements: Sequence[Statement], listed: set[Expr], constants: Sequence[Assignment]
) -> Iterator[DomainLine]:
    """`P(S = 1) = 0.6` and `P(S = -1) = 0.4` add up to 1, so they name every state of S."""
    rows: dict[tuple[Expr, tuple[Expr, ...]], list[tuple[Expr, Fraction, TableLine]]] = {}
    found = {target_name(each): each.values[0] for each in constants}
    for line in statements:
        match line:
            case TableLine(subject=Compare((Name(), Name() | Number() as state), _), values=(cell,)) if isinstance(
                cell, Number
            ) or found.keys() & names_in(cell):
                with at(line.place):
                    value = Fraction(evaluate_scalar(substitute(cell, found), {}))
                rows.setdefault((line.target, line.conditions), []).append((state, value, line))
    for (target, _), cells in rows.items():
        states, first = tuple(state for state, _, _ in cells), cells[0][2]
        is_whole = len(set(states)) == len(states) > 1 and sum(value for _, value, _ in cells) == 1
        if is_whole and target not in listed and not all(is_truth(state, names_in(target)[0]) for state in states):
            listed.add(target)
            yield DomainLine(place=first.place, layer=first.layer, target=target, domain=Syntax("{}", states))


def require_normalised(statements: Sequence[Statement], model: Model, names: Vocabulary) -> None:
    for line in (each for each in statements if isinstance(each, KernelLine) and each.is_normalised):
        own = names_in(*line.joint)
        variable = model.variables.get(target_name(line))
        if variable is None or variable.place != line.place or model.symbols:
            continue
        with at(line.place):
            formula = Resolver(names).expression(line.expression)
            if not set(names_in(formula)) <= {*own, *model.constants}:
                continue
            total, tolerance = _total(formula, own, model)
            if not abs(total - 1) < tolerance:
                raise ModelError("spellings.not_normalised", name=", ".join(own), total=f"{total:.4g}")


def _total(formula: Expr, own: Sequence[str], model: Model) -> tuple[float, float]:
    """With its tolerance, which is wide on a grid, since a joint density may jump at a diagonal."""

    def at_points(*points: object) -> Floats:
        values = {name: np.asarray(each, dtype=np.float64) for name, each in zip(own, points, strict=True)}
        return np.asarray(evaluate(formula, {**model.constants, **values}), np.float64)

    domains = [model.variables[name].domain for name in own]
    if len(own) == 1 and isinstance(ends := domains[0], Interval):
        from scipy.integrate import quad

        total = quad(lambda x: at_points([x]).item(), float(ends.low), float(ends.high), limit=200, full_output=1)[0]
        return float(total), 1e-4
    points, weights = zip(*(_nodes(name, model) for name in own), strict=True)
    require_few_parts(math.prod(map(len, points)) // _NODES)
    total = (at_points(*np.ix_(*points)) * math.prod(np.ix_(*weights))).sum()
    return float(total), 0.02 if any(isinstance(each, Interval) for each in domains) else 1e-4


def _nodes(name: str, model: Model) -> tuple[Floats, Floats]:
    match model.variables[name].domain:
        case States(states):
            return np.array([state.number for state in states], np.float64), np.ones(len(states))
        case Integers(low, high):
            return np.arange(low, high + 1.0), np.ones(high - low + 1)
        case Interval(low, high):
            # The tangent brings an endless range within finite ends.
            start, end = math.atan(low), math.atan(high)
            roots, weights = np.polynomial.legendre.leggauss(_NODES)
            angles = start + (end - start) * (roots + 1) / 2
            return np.tan(angles), weights * (end - start) / 2 / np.cos(angles) ** 2
    raise ModelError("spellings.density_without_range", name=name)
