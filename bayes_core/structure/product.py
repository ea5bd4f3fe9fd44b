"""The joint distribution as a product over the graph: `factorize`, and the product of a plate."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from bayes_core import limits
from bayes_core.answers.answer import Conclusion
from bayes_core.errors import LimitError
from bayes_core.model.expressions import names_in
from bayes_core.model.graph import Graph
from bayes_core.model.model import Distribution, Integers, Model, Plate, States, Variable
from bayes_core.model.questions import Probability, Query
from bayes_core.model.unroll import size_of
from bayes_core.structure.naming import is_directed, term_names


class Family(Struct, frozen=True):
    """One factor: a node given its parents, and any symbols of its distribution that are shown."""

    name: str
    parents: tuple[str, ...]


class GraphProduct(Struct, frozen=True):
    """A product of factors, summed over some of their variables."""

    families: tuple[Family, ...]
    summed: tuple[str, ...] = ()


class Count(Struct, frozen=True):
    """The free entries of a variable's table: a row for each joint state of the parents, less one entry a row."""

    name: str
    states: int
    parent_states: tuple[int, ...]
    plates: tuple[Plate, ...]

    @property
    def each(self) -> int:
        return (self.states - 1) * math.prod(self.parent_states)

    @property
    def members(self) -> int | None:
        return size_of(self.plates)

    @property
    def total(self) -> int | None:
        members = self.members
        return None if members is None else self.each * members


class Factorization(Conclusion, frozen=True, dict=True):
    """There are no `counts` if a cause is `hidden`, or a variable is `uncounted` for want of a finite table."""

    product: GraphProduct
    symbols: tuple[str, ...]
    hidden: Mapping[str, tuple[str, str]]
    uncounted: tuple[str, ...]
    assumed_binary: tuple[str, ...]
    counts: tuple[Count, ...]

    @cached_property
    def result(self) -> int | None:
        totals = [count.total for count in self.counts]
        return None if not totals or None in totals else sum(total or 0 for total in totals)

    @cached_property
    def joint_cells(self) -> list[tuple[int, int]]:
        """The size of the full joint table, as bases and exponents, where the plates have known lengths."""
        exponents: Counter[int] = Counter()
        for count in self.counts:
            exponents[count.states] += count.members or 0
        return sorted(exponents.items())

    @cached_property
    def joint_parameters(self) -> int | None:
        """None where it is too long to be worth writing out."""
        if self.result is None or sum(power * math.log10(base) for base, power in self.joint_cells) >= 15:
            return None
        return int(math.prod(base**power for base, power in self.joint_cells)) - 1

    @property
    def chain_counts(self) -> list[int]:
        """What each factor of the chain rule needs, in a small model with no plates. They sum to the joint's count."""
        if self.joint_parameters is None or any(count.plates for count in self.counts):
            return []
        sizes = [count.states for count in self.counts]
        return [(size - 1) * math.prod(sizes[:position]) for position, size in enumerate(sizes)]


class PlateProduct(Conclusion, frozen=True):
    """Unless `normalised`, the answer is only proportional to the product."""

    product: GraphProduct
    normalised: bool

    @property
    def result(self) -> None:
        return None


def families_of(graph: Graph, names: Iterable[str]) -> tuple[Family, ...]:
    return tuple(Family(name, tuple(graph.parents[name])) for name in graph.in_order(names))


def factorization(model: Model) -> Factorization:
    graph = Graph.of(model)
    families = _with_symbols(model, families_of(graph, graph.parents), model.symbols)
    symbols = tuple(name for name in model.symbols if any(name in family.parents for family in families))
    variables = model.variables.values()
    sizes = {each.name: size for each in variables if (size := _size(each, model))}
    uncounted = tuple(name for name in model.variables if name not in sizes)
    counts = () if uncounted or graph.hidden else tuple(_count(each, sizes) for each in variables)
    assumed = tuple(each.name for each in variables if each.domain is None and each.law is None)
    return Factorization(GraphProduct(families, tuple(graph.hidden)), symbols, graph.hidden, uncounted, assumed, counts)


def _size(variable: Variable, model: Model) -> int | None:
    if any(not set(model.variables[parent].plates) <= set(variable.plates) for parent in variable.parents):
        return None
    match variable.domain:
        case States(states):
            return len(states)
        case Integers(low, high):
            return high - low + 1
    return 2 if variable.domain is None and variable.law is None else None


def _count(variable: Variable, sizes: Mapping[str, int]) -> Count:
    parent_states = tuple(sizes[parent] for parent in variable.parents)
    if sum(map(math.log10, parent_states)) > limits.NUMBER_DIGITS:
        raise LimitError("structure.count_too_large", name=variable.name, limit=f"{limits.NUMBER_DIGITS:,}")
    return Count(variable.name, sizes[variable.name], parent_states, variable.plates)


def _with_symbols(model: Model, families: Iterable[Family], shown: Collection[str]) -> tuple[Family, ...]:
    def conditions(family: Family) -> tuple[str, ...]:
        law = model.variables[family.name].law if family.name in model.variables else None
        named = names_in(*(value for _, value in law.arguments)) if isinstance(law, Distribution) else ()
        kept = [name for name in named if name in family.parents or name in shown]
        return tuple(dict.fromkeys((*kept, *family.parents)))

    return tuple(Family(family.name, conditions(family)) for family in families)


def is_plate_product(model: Model, query: Query) -> bool:
    """Whether the question is about whole plates with no values, so that its answer is a product in symbols."""
    if not isinstance(query, Probability) or not any(each.plates for each in model.variables.values()):
        return False
    asked, given = term_names(query.subject), term_names(query.given)
    if len(asked) + len(given) != len(query.subject.items) + len(query.given.items) or not is_directed(model):
        return False
    if not all(name in model.variables for name in asked) or not all(
        name in model.variables or name in model.symbols for name in given
    ):
        return False
    variables = model.variables.values()
    if any(plate.span is None for each in variables for plate in each.plates) and not any(v.law for v in variables):
        return True
    if query.subject.fixed or not any(model.variables[name].plates for name in asked):
        return False
    step = plate_product(model, query)
    return step.normalised and not step.product.summed


def plate_product(model: Model, query: Probability) -> PlateProduct:
    graph = Graph.of(model)
    asked, conditions = set(term_names(query.subject)), set(term_names(query.given))
    given = conditions.intersection(model.variables)
    unknown = set(graph.without_arrows_into(given).ancestors(asked)) - given
    factors = unknown
    if not (normalised := given.isdisjoint(graph.descendants(unknown))):
        relevant = graph.ancestors((*graph.in_order(asked), *graph.in_order(given)))
        unknown = set(relevant) - given
        # A factor with no unknown in it is part of the constant.
        factors = {name for name in relevant if not unknown.isdisjoint((name, *graph.parents[name]))}
    families = _with_symbols(model, families_of(graph, factors), conditions - given)
    return PlateProduct(GraphProduct(families, graph.in_order(unknown - asked)), normalised)
