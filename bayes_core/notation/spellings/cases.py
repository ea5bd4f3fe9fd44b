"""Joins the lines that give a variable's law case by case, and reads a defined event that is a parent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from bayes_core.distributions import FAMILIES
from bayes_core.errors import NotationError, at
from bayes_core.model.expressions import Compare, Expr, Index, Logic, Name, Not, Number, names_in, number, substitute
from bayes_core.model.spelling import spell
from bayes_core.notation.distributions.laws import components_of, is_point
from bayes_core.notation.files import Origin
from bayes_core.notation.parsing.statements import variable_in
from bayes_core.notation.resolving.selection import ByCase
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    DomainLine,
    KernelLine,
    LawLine,
    Statement,
    Syntax,
    TableLine,
    target_name,
)
from bayes_core.structs import replace


def with_cases_joined(statements: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    statements = _without_placeholders(statements)
    groups: dict[tuple[Expr, int], list[LawLine]] = {}
    for line in statements:
        if isinstance(line, LawLine) and line.stated:
            groups.setdefault((line.target, line.layer), []).append(line)
    cases = {key: lines for key, lines in groups.items() if any(any(map(_is_setting, each.stated)) for each in lines)}
    tables = (each for each in statements if isinstance(each, TableLine))
    parents = {variable_in(term) for each in tables for term in each.conditions}
    parents |= {variable_in(term) for lines in cases.values() for each in lines for term in each.stated}
    variables = {target for each in statements if not isinstance(each, DomainLine) for target in each.declares()}
    joined: list[Statement] = []
    for line in statements:
        with at(line.place):
            if isinstance(line, LawLine) and line.stated and (lines := cases.get((line.target, line.layer))):
                joined += _joined(lines, statements, names) if line is lines[0] else ()
            elif isinstance(line, LawLine) and len(line.rivals) == 1 and isinstance(line.rivals[0], Number):
                joined += _point_mass(line)
            elif isinstance(line, Assignment) and line.target in parents - variables and _is_event(line):
                names.defined_events.add(target_name(line))
                joined.append(_law(line, line.target, Apply("Bernoulli", line.values)))
            else:
                joined.append(line)
    return joined


def _without_placeholders(statements: Sequence[Statement]) -> list[Statement]:
    """`Y | X = x ~ Geometric(x)` is `Y | X ~ Geometric(X)`, where x is no state and has no value."""
    defining = (each for each in statements if isinstance(each, DomainLine | Assignment | LawLine | TableLine))
    taken = {name for each in defining for name in names_in(each.target, getattr(each, "domain", each.target))}

    def plain(line: LawLine) -> LawLine:
        stated, values = list(line.stated), dict[str, Expr]()
        for position, term in enumerate(stated):
            match term:
                case Compare((Name() | Index() as variable, Name(name)), ("=",)) if name not in taken:
                    if name in names_in(*line.rivals):
                        stated[position] = values[name] = variable
        return replace(line, stated=tuple(stated), rivals=tuple(substitute(each, values) for each in line.rivals))

    return [
        plain(each) if isinstance(each, LawLine) and any(map(_is_setting, each.stated)) else each for each in statements
    ]


def _is_setting(term: Expr) -> bool:
    return isinstance(term, Compare | Not | Logic | Syntax)


def _is_event(line: Assignment) -> bool:
    return len(line.values) == 1 and _is_setting(line.values[0])


def _law(line: Statement, target: Expr, law: Expr) -> LawLine:
    return LawLine(place=line.place, loops=line.loops, layer=line.layer, target=target, stated=(), rivals=(law,))


def _point_mass(line: LawLine) -> Iterator[Statement]:
    place, loops, layer, target = line.place, line.loops, line.layer, line.target
    yield DomainLine(place=place, loops=loops, layer=layer, target=target, domain=Syntax("{}", line.rivals))
    yield KernelLine(place=place, loops=loops, layer=layer, target=target, joint=(target,), expression=number(1))


def _joined(lines: Sequence[LawLine], statements: Sequence[Statement], names: Vocabulary) -> Iterator[Statement]:
    first, name = lines[0], names_in(lines[0].target)[0]
    if other := next((each for each in lines if len(each.rivals) > 1 or each.loops != first.loops), None):
        raise NotationError("spellings.unlike_cases", name=name, place=other.place)
    # A bare name is a case only if another line gives it a value. Otherwise it is a parameter, as in `y | θ, M=1`.
    split = {variable_in(term) for each in lines for term in each.stated if _is_setting(term)}
    conditions = tuple(
        Logic("and", tuple(term for term in each.stated if _is_setting(term) or term in split)) for each in lines
    )
    if other := next((each for each, case in zip(lines, conditions, strict=True) if not case.operands), None):
        raise NotationError("spellings.unlike_cases", name=name, place=other.place)
    values = [each.rivals[0] for each in lines]
    families = [FAMILIES[components_of(each)[0].family] for each in lines if not is_point(each.rivals[0])]
    if families and all(family.discrete for family in families):
        values = [Apply("DiscreteUniform", (each, each)) if _is_whole(each) else each for each in values]
    if not any(map(is_point, values)):
        if len({family.discrete for family in families}) > 1 or any(family.is_vector for family in families):
            raise NotationError("spellings.mass_and_density", name=name)
        yield _law(first, first.target, ByCase(conditions, tuple(values)))
        return
    # A point mass has no density. Each other case gets an unknown of its own, and the variable picks among them.
    if any(isinstance(each, Assignment) and target_name(each) == name for each in statements):
        raise NotationError("spellings.mass_and_density", name=name)
    for position, line in enumerate(lines):
        if not is_point(values[position]):
            own = f"{name}_{_word_for(conditions[position])}"
            names.case_unknowns.add(own)
            target = replace(first.target, name=own) if isinstance(first.target, Index) else Name(own)
            yield _law(line, target, values[position])
            values[position] = target
    value = ByCase(conditions, tuple(values))
    yield Assignment(
        place=first.place, loops=first.loops, layer=first.layer, target=first.target, values=(value,), origin=Origin()
    )


def _is_whole(node: Expr) -> bool:
    return isinstance(node, Number) and node.value.denominator == 1


def _word_for(condition: Logic) -> str:
    """`bent` for the case `H = bent`, and `H1` for `H = 1`."""
    words = (
        spell(term.operands[1]) if isinstance(term, Compare) and isinstance(term.operands[1], Name) else spell(term)
        for term in condition.operands
    )
    return re.sub(r"[\W_]", "", "".join(words).replace("¬", "not"))
