"""Reads what follows `=`: constants, derived quantities and data."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, at
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Expr, Index, Name, Number, State, names_in, walk
from bayes_core.model.model import Domain, Integers, Interval, States
from bayes_core.model.names import canonical, family_of
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.data.columns import FileColumn, column_arguments, read_column
from bayes_core.notation.data.data_syntax import Loaded
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.resolving.functions import written_as
from bayes_core.notation.resolving.known_lists import LARGEST, as_number, is_constant, series_of
from bayes_core.notation.resolving.resolve import Resolver, known_lists
from bayes_core.notation.resolving.selection import ByCase
from bayes_core.notation.resolving.states import find_state, state_of, with_coin_sides
from bayes_core.notation.resolving.vocabulary import Definition, Vocabulary
from bayes_core.notation.syntax import Apply, Assignment, target_name
from bayes_core.structs import replace

Listed = Sequence[Expr] | FileColumn | Series


def in_dependency_order(assignments: Mapping[str, Assignment]) -> list[str]:
    def needs(line: Assignment) -> list[str]:
        mentioned = () if _is_column(line) else (*line.used, *_ranges_in(line.nodes))
        bases = (family[0] for name in mentioned if name not in assignments and (family := family_of(name)))
        squares = (name + "²" for name in mentioned if name not in assignments)
        return [name for name in (*mentioned, *bases, *squares) if name in assignments]

    try:
        return list(TopologicalSorter({name: needs(line) for name, line in assignments.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise ModelError("model.circular", name=cycle[0], place=assignments[cycle[0]].place) from None


def define_constants(assignments: Mapping[str, Assignment], names: Vocabulary) -> None:
    """Takes those assignments that need nothing but numbers and other constants."""
    lengths: list[int] = []
    for name in in_dependency_order(assignments):
        line = assignments[name]
        if name in names.constants or line.loops:
            continue
        with at(line.place):
            if _is_column(line) or all(is_constant(each, names) for each in _needed(line.values, names)):
                listed = listed_values(line, names)
                names.constants[name] = _finite(line.values[0], names) if listed is None else numbers(listed, names)
                lengths += [] if listed is None else [len(listed)]
                require_few_parts(sum(each for each in lengths if each <= limits.EXACT_ROWS))
                if len(lengths) > limits.LISTS or sum(lengths) > limits.PLATE_LENGTH:
                    raise LimitError("model.many_lists", lists=limits.LISTS, limit=f"{limits.PLATE_LENGTH:,}")


def _needed(values: Sequence[Expr], names: Vocabulary) -> tuple[str, ...]:
    formulas = [known_lists(names).aggregated(each) for each in values]
    return (*names_in(*formulas), *_ranges_in(walk(*formulas)))


def _ranges_in(nodes: Iterable[Expr]) -> list[str]:
    return [node.name for node in nodes if isinstance(node, MemberRange)]


def define_derived(assignments: Mapping[str, Assignment], names: Vocabulary) -> None:
    for name in in_dependency_order(assignments):
        line = assignments[name]
        if name in names.constants:
            continue
        with at(line.place):
            resolver = Resolver(names, [loop.index for loop in line.loops])
            if len(line.values) > 1:
                _refuse_list(name, line, names)
            indices = line.target.indices if isinstance(line.target, Index) else ()
            plates = [loop for index in indices for loop in line.loops if Name(loop.index) == index]
            if len(plates) != len(indices):
                raise NotationError("model.no_plate", text=spell(line.target))
            if isinstance(value := line.values[0], Name) and not names.knows(value.name):
                _refuse_mistyped_variable(name, names)
            if isinstance(value, ByCase):
                typed = map(resolver.expression, value.values)
                names.cases[name] = list(zip(resolver.cases(value), typed, strict=True))
            formula = resolver.expression(value)
            formula = written_as(formula, line.target) if isinstance(value, ByCase) else formula
            names.definitions[name] = Definition(name, tuple(plates), formula)


def _refuse_list(name: str, line: Assignment, names: Vocabulary) -> None:
    _refuse_mistyped_variable(name, names)
    numbers(line.values, names)


def _refuse_mistyped_variable(name: str, names: Vocabulary) -> None:
    if other_case := next((each for each in (*names.domains, *names.members) if each.lower() == name.lower()), None):
        raise NotationError("model.not_random_near", name=name, variable=other_case)


def _is_column(line: Assignment) -> bool:
    return len(line.values) == 1 and isinstance(line.values[0], Apply) and line.values[0].function == "column"


def listed_values(line: Assignment, names: Vocabulary) -> Listed | None:
    """The list that a line gives, or None for a single value."""
    value = line.values[0]
    if len(line.values) > 1:
        return line.values
    if isinstance(value, Loaded):
        return value.items
    if is_standardized(value):
        return _standardized(value, line, names)
    return column_of(line) or known_lists(names).by_row(value)


def column_of(line: Assignment) -> FileColumn | None:
    value, origin = line.values[0], line.origin
    if isinstance(value, Loaded) and isinstance(value.items, FileColumn):
        return value.items
    if not (isinstance(value, Apply) and _is_column(line)):
        return None
    file, header, decimal = column_arguments(value)
    return read_column(origin.files.locate(origin.folder, file), origin.beside(file).file, header, decimal)


def is_standardized(node: Expr) -> bool:
    return isinstance(node, Apply) and node.function in ("standardize", "standardise") and len(node.children()) == 1


def _standardized(call: Expr, line: Assignment, names: Vocabulary) -> Series:
    (formula,) = call.children()
    listed = listed_values(replace(line, values=(formula,)), names)
    if listed is None or not np.ptp(floats := numbers(listed, names).floats):
        raise ModelError("rows.standardize", text=spell(formula))
    mean, deviation = float(floats.mean()), float(floats.std(ddof=1))
    if isinstance(listed, FileColumn):
        formula = Name(listed.header)
    names.typed.standardized[target_name(line)] = formula, mean, deviation
    return Series((floats - mean) / deviation)


def _finite(node: Expr, names: Vocabulary) -> Scalar:
    value = node.value if isinstance(node, Number) else Resolver(names).constant(node)
    if not -LARGEST < value < LARGEST:
        raise LimitError("model.too_large", text=spell(node)[:40])
    return value


def numbers(listed: Listed, names: Vocabulary) -> Series:
    if isinstance(listed, FileColumn):
        return listed.numbers()
    return listed if isinstance(listed, Series) else series_of([_finite(item, names) for item in listed])


def one_value(name: str, domain: Domain | None, node: Expr, names: Vocabulary) -> Expr:
    """The value in `X = 2`: a State, a Number, or an expression in symbols."""
    if isinstance(domain, States) and (isinstance(node, Number) or find_state(name, domain, node)):
        return state_of(name, domain, node)
    if isinstance(node, Name) and not names.knows(node.name):
        if isinstance(domain, States):
            return state_of(name, domain, node)
        if names.arrows_alone and not names.owner(node.name):
            return Name(node.name) if node.name == name.lower() else State(spell(node))
    resolver = Resolver(names)
    resolved = resolver.expression(node)
    if random := [each for each in names_in(resolved) if names.owner(each)]:
        raise NotationError("model.random_datum", name=name, other=random[0])
    if not resolver.is_constant(resolved):
        return resolved
    value = node if isinstance(node, Number) else as_number(_finite(node, names))
    if isinstance(domain, States):
        return state_of(name, domain, value)
    _require_in_range(name, domain, np.array([float(_finite(value, names))]))
    return value


def many_values(name: str, domain: Domain | None, listed: Listed, names: Vocabulary) -> Series:
    if not isinstance(domain, States):
        series = numbers(listed, names)
        _require_in_range(name, domain, series.floats)
        return series
    states: Sequence[State]
    if isinstance(listed, FileColumn):
        states = listed.each(lambda cell: state_of(name, domain, label_in(cell)))
    else:
        items = [Number(listed.item(at)) for at in range(len(listed))] if isinstance(listed, Series) else listed
        values = [one_value(name, domain, item, names) for item in with_coin_sides(domain, items)]
        states = [value for value in values if isinstance(value, State)]
        if len(states) < len(values):
            raise NotationError("model.symbolic_data", name=name)
    codes = {
        state.label: Fraction(at) if state.number is None else state.number for at, state in enumerate(domain.states, 1)
    }
    labels = tuple(state.label for state in states)
    floats = {label: float(code) for label, code in codes.items()}
    exact = tuple(map(codes.__getitem__, labels)) if len(labels) <= limits.EXACT_ROWS else None
    return Series(np.array([floats[label] for label in labels]), exact, labels, getattr(listed, "file", None))


def label_in(cell: str) -> Expr:
    try:
        value = float(cell)
    except ValueError:
        return Name(canonical(cell), cell)
    return Number(Fraction(repr(value)), cell) if math.isfinite(value) else Name(cell, cell)


def _require_in_range(name: str, domain: Domain | None, values: np.typing.NDArray[np.float64]) -> None:
    if isinstance(domain, Integers | Interval):
        outside = (values < float(max(domain.low, -LARGEST))) | (values > float(min(domain.high, LARGEST)))
        if isinstance(domain, Integers):
            outside |= values % 1 != 0
        if outside.any():
            raise ModelError("model.outside_range", value=f"{values[outside][0]:g}", name=name)
