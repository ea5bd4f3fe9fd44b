"""Writes plates out as one variable for each index."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import cast

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError, at
from bayes_core.model import questions as q
from bayes_core.model.evaluation import Scalar, evaluate_scalar
from bayes_core.model.expressions import Expr, Index, Name, Number, names_in, number, rewrite
from bayes_core.model.groups import is_solved_by_member, picked_by
from bayes_core.model.model import (
    Cases,
    Datum,
    Distribution,
    Domain,
    Kernel,
    Law,
    Mixture,
    Model,
    Plate,
    PointMass,
    Rivals,
    States,
    Variable,
)
from bayes_core.model.names import family_name, member_name
from bayes_core.model.order import topological_order
from bayes_core.model.questions import Do, Fixed, Free, Term, Terms
from bayes_core.model.series import Series
from bayes_core.structs import replace


def indexed(name: str, indices: tuple[Expr, ...]) -> Expr:
    """`θ[1]` is the name θ1; `θ[i]` waits for its index."""
    if not all(isinstance(index, Number) for index in indices):
        return Index(name, indices)
    values = [cast(Number, index).value for index in indices]
    if any(value < 0 or value.denominator != 1 for value in values):
        raise NotationError("model.bad_index", name=name, indices=list(map(str, values)))
    return Name(member_name(name, map(int, values)))


def at_indices(expression: Expr, values: Mapping[str, int], constants: Mapping[str, Scalar | Series]) -> Expr:
    """Puts these values for plate indices, and turns what then has a known index into a name or a number."""

    def fold(node: Expr) -> Expr:
        if isinstance(node, Name) and node.name in values:
            return number(values[node.name])
        if not isinstance(node, Index) or not all(name in constants for name in names_in(*node.indices)):
            return node
        if isinstance(constants.get(node.name), Series):
            return Number(Fraction(evaluate_scalar(node, constants)))
        indices = [evaluate_scalar(each, constants) for each in node.indices]
        if math.inf in map(abs, indices):
            raise NotationError("model.infinite_index", name=node.name)
        return indexed(node.name, tuple(Number(Fraction(each)) for each in indices))

    return rewrite(expression, fold)


def size_of(plates: Sequence[Plate]) -> int | None:
    if not plates:
        return 1
    spans = [plate.span for plate in plates]
    return None if None in spans else math.prod(len(span or ()) for span in spans)


def positions(plates: Sequence[Plate]) -> Iterator[dict[str, int]]:
    """Every value of the indices of numeric plates, the last one fastest."""
    for position in product(*(plate.span or () for plate in plates)):
        yield {plate.index: value for plate, value in zip(plates, position, strict=True)}


def require_unrollable(count: int) -> None:
    if count > limits.UNROLLED_VARIABLES:
        raise LimitError("model.many_variables", count=f"{count:,}", limit=f"{limits.UNROLLED_VARIABLES:,}")


def require_few_parts(count: int) -> None:
    if count > limits.UNROLLED_PARTS:
        raise LimitError("model.many_parts", limit=f"{limits.UNROLLED_PARTS:,}")


def item_of(series: Series, position: int, domain: Domain | None) -> Expr:
    """One datum of a long list, without reading the others."""
    if isinstance(domain, States) and series.labels:
        return domain.called[series.labels[position]]
    return Number(series.item(position))


def items_of(series: Series, domain: Domain | None) -> list[Expr]:
    if isinstance(domain, States) and series.labels:
        by_label = {state.label: state for state in domain.states}
        return [by_label[label] for label in series.labels]
    return [Number(series.item(position)) for position in range(len(series))]


def _members(variable: Variable) -> tuple[str, ...]:
    return tuple(member_name(variable.name, position.values()) for position in positions(variable.plates))


def _is_unrollable(variable: Variable) -> bool:
    return bool(variable.plates) and size_of(variable.plates) is not None


def map_law(law: Law | None, change: Callable[[Expr], Expr]) -> Law | None:
    def of_distribution(each: Distribution) -> Distribution:
        return Distribution(each.family, tuple((name, change(value)) for name, value in each.arguments))

    def of_prior(each: Distribution | Mixture) -> Distribution | Mixture:
        if isinstance(each, Distribution):
            return of_distribution(each)
        return Mixture(each.weights, tuple(map(of_distribution, each.components)))

    match law:
        case Distribution() | Mixture():
            return of_prior(law)
        case Rivals(priors):
            return Rivals(tuple(each if isinstance(each, PointMass) else of_prior(each) for each in priors))
        case Cases(conditions, components):
            pairs = [(change(case), of_distribution(part)) for case, part in zip(conditions, components, strict=True)]
            left = [(case, part) for case, part in pairs if names_in(case) or evaluate_scalar(case, {})]
            return left[0][1] if len(left) == 1 else Cases(*map(tuple, zip(*left, strict=True)))
        case Kernel(expression):
            return replace(law, expression=change(expression))
    return law


def unrolled(model: Model) -> Model:
    """The same model with every numeric plate written out. Symbolic plates stay."""
    plated = [variable for variable in model.variables.values() if _is_unrollable(variable)]
    if not plated:
        return model
    with at(plated[0].place):
        require_unrollable(sum(size_of(variable.plates) or 0 for variable in plated))
        arrows = ({*each.plates, *model.variables[name].plates} for each in plated for name in each.parents)
        require_few_parts(sum(size_of(list(plates)) or 0 for plates in arrows))
    members = {variable.name: _members(variable) for variable in plated}
    variables = [each for variable in model.variables.values() for each in _copies(variable, model)]
    data = {name: datum for name, datum in model.data.items() if name not in members}
    labels = dict(model.labels)
    for variable in plated:
        if (datum := model.data.get(variable.name)) and isinstance(datum.value, Series):
            values = items_of(datum.value, variable.domain)
            data |= {
                name: Datum(value, datum.place) for name, value in zip(members[variable.name], values, strict=True)
            }
        for key, texts in model.labels.items():
            if key.partition("=")[0] == variable.name:
                labels = {name + key[len(variable.name) :]: texts for name in members[variable.name]} | labels
    return replace(
        model,
        variables=topological_order({variable.name: variable for variable in variables}),
        data=data,
        members={**model.members, **members},
        unobserved=tuple(each for name in model.unobserved for each in members.get(name, (name,))),
        labels=labels,
    )


def _copies(variable: Variable, model: Model) -> Iterator[Variable]:
    plates = variable.plates if _is_unrollable(variable) else ()
    for position in positions(plates):
        parents: list[str] = []
        picked = [at_indices(each, position, model.constants) for each in picked_by(model, variable)] if plates else []
        for parent in map(model.variables.__getitem__, variable.parents):
            if not _is_unrollable(parent):
                parents.append(parent.name)
                continue
            if members := [name for name in names_in(*picked) if family_name(name) == parent.name]:
                parents += members
                continue
            choices = ([position[each.index]] if each in plates else each.span or () for each in parent.plates)
            parents += (member_name(parent.name, indices) for indices in product(*choices))
        yield replace(
            variable,
            name=member_name(variable.name, position.values()),
            parents=tuple(parents),
            law=map_law(variable.law, partial(at_indices, values=position, constants=model.constants)),
            plates=() if plates else variable.plates,
        )


def unrolled_terms(model: Model, terms: Terms) -> Terms:
    """One side of a question about `model`, as a question about `unrolled(model)`."""
    return Terms(tuple(each for term in terms.items for each in _unrolled_term(model, term)))


def unrolled_query(model: Model, query: q.Conditional) -> q.Conditional:
    query = replace(query, given=unrolled_terms(model, query.given))
    match query:
        case q.Probability():
            return replace(query, subject=unrolled_terms(model, query.subject))
        case q.BayesFactor():
            return replace(query, hypothesis=unrolled_terms(model, query.hypothesis))
        case q.Marginals(names) | q.MostProbable(names):
            return replace(query, names=unrolled_terms(model, Terms(tuple(map(Free, names)))).free)
    return query


def needs_unrolling(model: Model, query: q.Query) -> bool:
    """Whether the question gives a value to one member of a plate, or its groups are solved member by member."""
    if not isinstance(query, q.Conditional):
        return False
    return is_solved_by_member(model) or any(term.name not in model.variables for term in q.fixed_in(query))


def _unrolled_term(model: Model, term: Term) -> Sequence[Term]:
    if isinstance(term, Do):
        return [Do(each) for each in _unrolled_term(model, term.setting) if isinstance(each, Fixed | Free)]
    variable = model.variables.get(term.name) if isinstance(term, Fixed | Free) else None
    if variable is None or not _is_unrollable(variable):
        return [term]
    if isinstance(term, Fixed) and isinstance(term.value, Series):
        return list(map(Fixed, _members(variable), items_of(term.value, variable.domain)))
    return list(map(Free, _members(variable)))
