"""A name that `MLE` asks about needs no prior: the question itself declares it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeGuard

from bayes_core import limits
from bayes_core.distributions import FAMILIES
from bayes_core.errors import BayesError
from bayes_core.messages import Message
from bayes_core.model.expressions import Binary, Expr, Name, Number, names_in, number, walk
from bayes_core.model.graph import search
from bayes_core.model.model import Model
from bayes_core.model.names import family_name
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    DeclaringLine,
    DomainLine,
    FactLine,
    LawLine,
    NamesLine,
    QuestionLine,
    Statement,
    Syntax,
    target_name,
)
from bayes_core.structs import replace


class ParameterLine(DeclaringLine, frozen=True, kw_only=True):
    """An unknown that may have no distribution."""


def declared_by_questions(statements: Sequence[Statement]) -> list[Statement]:
    """The names that `MLE` asks about, also through a definition, if a law uses them and no line gives them one."""
    asked = [
        (line, argument)
        for line in statements
        if isinstance(line, QuestionLine)
        for node in walk(line.asked)
        if _is_mle(node)
        for argument in node.arguments
    ]
    if not asked or any(isinstance(each, FactLine) for each in statements):
        return []
    formulas = {target_name(each): each.values for each in statements if isinstance(each, Assignment)}
    stating = [each for each in statements if not isinstance(each, QuestionLine | DomainLine)]
    used = {name for line in stating for name in line.mentioned}
    taken = {*formulas, *(loop.index for line in statements for loop in line.loops)}
    taken.update(names_in(*(each for line in stating for each in line.declares())))
    taken.update(names_in(*(each for line in statements if isinstance(line, NamesLine) for each in line.names)))
    ranged = set(names_in(*(line.target for line in statements if isinstance(line, DomainLine))))
    found: list[Statement] = []
    for line, argument in asked:
        for name in search(names_in(argument), lambda each: names_in(*formulas.get(each, ()))):
            base = name.removesuffix("²")
            if base in used and not {base, base + "²", (family_name(name) or name)} & taken:
                is_square = base + "²" in ranged or (base not in ranged and _is_only_squared(base, argument, stating))
                found.append(ParameterLine(place=line.place, layer=line.layer, target=Name(base + "²" * is_square)))
                found += _simplex(base, line, statements)
                taken.add(base)
    return found


def _simplex(name: str, line: Statement, statements: Sequence[Statement]) -> list[Statement]:
    """The probabilities of a Multinomial or a Categorical get a Dirichlet, which only says how many there are."""
    for law in (each for each in statements if isinstance(each, LawLine)):
        call, own = law.rivals[0], target_name(law)
        family = FAMILIES.get(family_named(call.function) or "") if isinstance(call, Apply) else None
        if not (family and family.takes_list() and call.children()[-1:] == (Name(name),)):
            continue
        about = [e for e in statements if isinstance(e, Assignment | DomainLine) and target_name(e) == own]
        data = [value for each in about if isinstance(each, Assignment) for value in each.values]
        size = len(data) if family.is_vector else max((int(e.value) for e in data if isinstance(e, Number)), default=0)
        for domain in (each.domain for each in about if isinstance(each, DomainLine)):
            match domain:
                case Syntax("..", (Number(low), Number(high))):
                    size = int(high - low) + 1
                case Syntax("{}", states):
                    size = len(states)
        if 1 < size <= limits.LISTED_ANSWERS:
            ones = Apply("Dirichlet", (number(1),) * size)
            return [LawLine(place=line.place, layer=line.layer, target=Name(name), stated=(), rivals=(ones,))]
    return []


def _is_only_squared(name: str, argument: Expr, statements: Sequence[Statement]) -> bool:
    """With `N(μ, σ²)` and `MLE(σ² | y)`, the parameter is the variance."""
    laws = (each for line in statements if isinstance(line, LawLine) for each in line.rivals)
    nodes = [node for each in (argument, *laws) for node in walk(each)]
    squares = [
        node
        for node in nodes
        if isinstance(node, Binary) and (node.operator, node.left) == ("^", Name(name))
        if isinstance(node.right, Number) and node.right.value == 2
    ]
    return nodes.count(Name(name)) == len(squares)


@contextmanager
def hinting_at_parameters(asked: Sequence[Statement]) -> Iterator[None]:
    """An unknown name may be a constant that was forgotten, so it is estimated only if `MLE` names it."""
    try:
        yield
    except BayesError as error:
        nodes = (node for line in asked for node in line.nodes)
        if any(map(_is_mle, nodes)):
            for each in error.each():
                is_typo = each.mend is not None and each.mend.key == "hints.nearest"
                if each.message.key == "names.unknown" and not is_typo:
                    each.mend = Message("combined.name_in_mle", name=each.message.slots["name"])
        raise


def _is_mle(node: Expr) -> TypeGuard[Apply]:
    return isinstance(node, Apply) and node.function.lower() == "mle"


def with_parameters(model: Model, statements: Sequence[Statement]) -> Model:
    lines = {target_name(line): line for line in statements if isinstance(line, ParameterLine)}
    variables = (model.variables[name] for name in lines if name in model.variables)
    lawless = tuple(each.name for each in variables if each.law is None or each.place == lines[each.name].place)
    return replace(model, without_prior=lawless) if lawless else model
