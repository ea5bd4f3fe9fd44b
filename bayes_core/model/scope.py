"""Finds the variables that an expression names, and the members of a plate or a vector."""

from __future__ import annotations

from collections.abc import Iterable

from bayes_core.model import questions as q
from bayes_core.model.expressions import (
    Expr,
    Name,
    State,
    Vector,
    names_in,
    substitute,
)
from bayes_core.model.laws import distributions_of, expressions_of, is_vector
from bayes_core.model.model import Model, States
from bayes_core.model.names import family_name, family_of, member_name
from bayes_core.model.series import Series
from bayes_core.model.unroll import positions, size_of


def owner(model: Model, name: str) -> str | None:
    """The variable that a name is, or is a member of."""
    if name in model.variables:
        return name
    families = (family_of(name, depth) for depth in (1, 2))
    return next((family[0] for family in families if family and family[0] in model.variables), None)


def variables_in(model: Model, *expressions: Expr) -> tuple[str, ...]:
    return tuple({found: None for name in names_in(*expressions) if (found := owner(model, name))})


def random_names(model: Model, *expressions: Expr) -> tuple[str, ...]:
    """The names in these expressions that are variables or their members."""
    return tuple(name for name in names_in(*expressions) if owner(model, name))


def derived_name(model: Model, quantity: Expr) -> Expr:
    """The author's name for a quantity that has been written out, if it has one."""
    if isinstance(quantity, Name):
        return quantity
    return next((Name(name) for name, definition in model.derived.items() if definition == quantity), quantity)


def symbols_in(model: Model) -> tuple[str, ...]:
    """The symbols that the variables' laws, plates and data use."""
    if not model.symbols:
        return ()
    used = [datum.value for datum in model.data.values() if isinstance(datum.value, Expr)]
    for variable in model.variables.values():
        used += [*expressions_of(variable.law), *(plate.high for plate in variable.plates)]
    return tuple(name for name in names_in(*used) if name in model.symbols)


def members_of(model: Model, name: str) -> tuple[str, ...]:
    """θ1, θ2, … for a variable on a plate or a vector; nothing for any other name."""
    if (variable := model.variables.get(name)) is None:
        return model.members.get(name, ())
    if variable.plates:
        return tuple(member_name(name, position.values()) for position in positions(variable.plates))
    if not is_vector(variable):
        return ()
    match distributions_of(variable.law)[0].arguments[-1][1]:
        case Vector(items):
            size = len(items)
        case Name(listed):
            series = model.constants.get(listed)
            size = len(series if isinstance(series, Series) else members_of(model, listed))
    return tuple(member_name(name, [k]) for k in range(1, size + 1))


def listed_under(model: Model, name: str) -> tuple[str, ...]:
    """The members of a plate or a vector, or of a formula that is defined for each index."""
    if name in model.variables or name in model.members or name in model.derived:
        return members_of(model, name)
    return tuple(each for each in model.derived if family_name(each) == name)


def variables_named(model: Model, query: q.Conditional) -> tuple[str, ...]:
    """Those on either side of the bar, with derived quantities written out."""
    terms = (term.setting if isinstance(term, q.Do) else term for term in q.terms_of(query))
    named = [term.condition if isinstance(term, q.Event) else Name(term.name) for term in terms]
    if isinstance(query, q.Summary):
        named.append(query.quantity)
    elif isinstance(query, q.Marginals | q.MostProbable):
        named += map(Name, query.names or model.variables)
    names = names_in(*(substitute(each, model.derived) for each in named))
    return variables_in(model, *(Name(each) for name in names for each in model.members.get(name, (name,))))


def finite_domain(model: Model, name: str) -> States:
    domain = model.variables[name].domain
    assert isinstance(domain, States)
    return domain


def states_of(model: Model, name: str) -> tuple[State, ...]:
    return finite_domain(model, name).states


def parent_names(model: Model) -> set[str]:
    """The variables on which some other depends."""
    return {parent for variable in model.variables.values() for parent in variable.parents}


def scalar_count(model: Model, names: Iterable[str]) -> int:
    """These variables, with a plate counting for all its members."""
    return sum(size_of(model.variables[name].plates) or 1 for name in names)
