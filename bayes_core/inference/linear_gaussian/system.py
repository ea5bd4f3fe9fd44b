"""Finds the unknowns that are jointly Normal given the rest, and writes each Normal law as a linear equation."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import ModelError, abridged, at
from bayes_core.inference.collapse.reduced import is_untruncated
from bayes_core.inference.collapse.symbolic import normal_variance
from bayes_core.inference.conditioning import without
from bayes_core.inference.linear_gaussian.terms import NonlinearError, TermReader
from bayes_core.inference.log_density import scope_of
from bayes_core.inference.posterior import ConditionedModel, Declined
from bayes_core.messages import Message
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Binary, Expr, Index, Name, names_in, replaced, walk
from bayes_core.model.laws import expressions_of, family_is, is_discrete
from bayes_core.model.model import Distribution, Interval, Kernel, Model, Variable
from bayes_core.model.names import member_name
from bayes_core.model.scope import members_of, owner, scalar_count, symbols_in, variables_in
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE
from bayes_core.model.unroll import at_indices, map_law, positions, size_of
from bayes_core.structs import replace

# The column of the constant term.
CONSTANT = -1
_MOST_SINGLE_ROWS = 60


class LinearTerm(NamedTuple):
    """`column` and `multiple` are numbers, or arrays with one for each row. `factor` is in the other unknowns."""

    column: Any
    factor: Expr
    multiple: Any


class LinearEquation(Struct, frozen=True, eq=False):
    """One variable's mean less its value, in so many rows: Σ terms ~ N(0, variance × spread)."""

    name: str
    rows: int
    terms: tuple[LinearTerm, ...]
    spread: Expr
    variance: Any
    is_observed: bool

    @property
    def is_exact(self) -> bool:
        return all(isinstance(each, Fraction) for each in (self.variance, *(term.multiple for term in self.terms)))


def is_normal(variable: Variable) -> bool:
    return isinstance(variable.law, Distribution) and variable.law.family == "Normal" and is_untruncated(variable)


def _is_flat(variable: Variable) -> bool:
    domain = variable.domain
    is_whole = domain is None or (isinstance(domain, Interval) and domain.low == -np.inf and domain.high == np.inf)
    is_level = isinstance(variable.law, Kernel) or (
        isinstance(variable.law, Distribution) and family_is(variable, "Flat")
    )
    return is_whole and is_level


def _mean_and_variance(variable: Variable) -> tuple[Expr, Expr]:
    assert isinstance(variable.law, Distribution)
    return variable.law.arguments[0][1], normal_variance(variable.law)


class LinearSystem(Struct, frozen=True, eq=False, dict=True):
    """Given the `others`, the `normal` variables are jointly Normal. Each of their members has a column."""

    conditioned: ConditionedModel
    normal: tuple[str, ...]
    others: tuple[str, ...]

    @property
    def model(self) -> Model:
        return self.conditioned.model

    @cached_property
    def columns(self) -> dict[str, int]:
        members = (each for name in self.normal for each in members_of(self.model, name) or (name,))
        return {name: column for column, name in enumerate(members)}

    @cached_property
    def scope(self) -> dict[str, Any]:
        return scope_of(self.model)

    @cached_property
    def flat(self) -> tuple[str, ...]:
        return tuple(name for name in self.normal if not is_normal(self.model.variables[name]))

    @cached_property
    def _kinds(self) -> dict[str, bool]:
        """True for a name that is in the Normal part, and false for any other unknown."""
        kinds = dict.fromkeys(self.others, False) | dict.fromkeys(self.normal, True)
        written_out = ((base, members) for base, members in self.model.members.items() if base not in self.scope)
        for base, members in written_out:
            if found := [kinds[each] for each in members if each in kinds]:
                kinds[base] = any(found)
        return kinds

    def kind(self, name: str) -> bool | None:
        return self._kinds.get(name if name in self._kinds else owner(self.model, name) or "")

    def reader(self, scope: Scope) -> TermReader:
        return TermReader(lambda name: self.kind(name) is True, lambda name: self.kind(name) is False, scope)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """Those whose laws become equations."""
        every = (self.model.variables[name] for name in (*self.normal, *self.conditioned.observed))
        return tuple(
            each
            for each in every
            if is_normal(each) and any(map(self.kind, (each.name, *names_in(*expressions_of(each.law)))))
        )

    @cached_property
    def equations(self) -> tuple[LinearEquation, ...]:
        return tuple(each for variable in self.variables for each in self._equations_of(variable))

    def _equations_of(self, variable: Variable) -> Iterator[LinearEquation]:
        """A short plate is read row by row, which keeps its numbers exact."""
        indices = tuple(Name(plate.index) for plate in variable.plates)
        value = Index(variable.name, indices) if indices else Name(variable.name)
        mean, variance = _mean_and_variance(variable)
        sides, size = (Binary("-", mean, value), variance), size_of(variable.plates) or 0
        with at(variable.place):
            if not indices:
                yield self._equation(variable, *sides, self.scope, 1)
            elif size <= _MOST_SINGLE_ROWS:
                for position in positions(variable.plates):
                    gap, spread = (at_indices(each, position, self.scope) for each in sides)
                    yield self._equation(variable, gap, spread, self.scope, 1)
            else:
                spans = (np.array(plate.span, dtype=np.float64) for plate in variable.plates)
                grids = np.meshgrid(*spans, indexing="ij")
                rows = {plate.index: grid.ravel() for plate, grid in zip(variable.plates, grids, strict=True)}
                yield from self._by_members_of_others(variable, sides, rows)

    def _by_members_of_others(
        self, variable: Variable, sides: tuple[Expr, Expr], rows: Mapping[str, Any]
    ) -> Iterator[LinearEquation]:
        """Rows that pick different members of a plate of scales, as in σ[group[i]], are read apart."""
        nodes = (node for node in walk(*sides) if isinstance(node, Index))
        picked = next((node for node in nodes if self.kind(node.name) is False), None)
        size, scope = len(next(iter(rows.values()))), {**self.scope, **rows}
        if picked is None:
            yield self._equation(variable, *sides, scope, size)
            return
        names, places = _members_picked(picked, scope)
        for place, name in enumerate(names):
            mean, variance = (replaced(side, {picked: Name(name)}) for side in sides)
            own = {index: each[np.broadcast_to(places == place, size)] for index, each in rows.items()}
            yield from self._by_members_of_others(variable, (mean, variance), own)

    def _equation(self, variable: Variable, gap: Expr, variance: Expr, scope: Scope, rows: int) -> LinearEquation:
        reader = self.reader(scope)
        found, (spread, multiple) = reader.terms(gap), reader.split(variance)
        terms = tuple(LinearTerm(self._column(node, scope), factor, each) for (node, factor), each in found.items())
        indices = {plate.index for plate in variable.plates}
        if indices.intersection(names_in(spread, *(term.factor for term in terms))):
            raise NonlinearError(gap)
        assert isinstance(variable.law, Distribution)
        typed_mean, typed_spread = (each for _, each in variable.law.arguments)
        if not all(isinstance(each, Fraction) or np.isfinite(each).all() for each in found.values()):
            raise ModelError("gaussian.undefined_mean", name=variable.name, mean=spell(typed_mean))
        is_positive = np.all(multiple > 0) and np.all(multiple < np.inf)
        if not is_positive or (spread == ONE and rows > 1 and np.any(evaluate(typed_spread, scope) <= 0)):
            raise ModelError("gaussian.bad_spread", name=variable.name, spread=spell(typed_spread))
        return LinearEquation(variable.name, rows, terms, spread, multiple, variable.name in self.model.data)

    def _column(self, node: Expr | None, scope: Scope) -> Any:
        if node is None:
            return CONSTANT
        if isinstance(node, Name):
            names, places = [node.name], 0
        else:
            assert isinstance(node, Index)
            names, places = _members_picked(node, scope)
        if not all(name in self.columns for name in names):
            raise NonlinearError(node)
        return self.columns[names[0]] if len(names) == 1 else np.array([self.columns[name] for name in names])[places]

    @cached_property
    def remainder(self) -> ConditionedModel:
        """The model without the Normal part and its data."""
        return without(self.conditioned, (*self.normal, *(each.name for each in self.variables)))

    def spreads(self) -> list[Variable]:
        """The variables of the equations with their means left out, so that their spreads can be checked."""

        def change(argument: Expr) -> Expr:
            is_picked = any(isinstance(node, Index) and self.kind(node.name) is False for node in walk(argument))
            return ONE if is_picked or any(map(self.kind, names_in(argument))) else argument

        alike = {map_law(each.law, change): each for each in self.variables}
        return [replace(each, law=law) for law, each in alike.items()]


def _members_picked(node: Index, scope: Scope) -> tuple[list[str], Any]:
    """The distinct members that an index picks, and which of them each row has."""
    values = np.broadcast_arrays(*(np.atleast_1d(np.asarray(evaluate(each, scope), float)) for each in node.indices))
    if len(values) == 1:
        distinct, places = np.unique(values[0], return_inverse=True)
    else:
        distinct, places = np.unique(np.stack(values, axis=1), axis=0, return_inverse=True)
    if np.any(distinct % 1 != 0):
        raise NonlinearError(node)
    return [member_name(node.name, row) for row in distinct.reshape(len(distinct), -1).astype(int).tolist()], places


def _candidates(conditioned: ConditionedModel) -> set[str]:
    """Unknowns with a Normal or flat prior that appear only in the means of Normal variables."""
    model = conditioned.model
    unknowns = [model.variables[name] for name in conditioned.unknowns]
    found = {each.name for each in unknowns if is_normal(each) or _is_flat(each)}
    for variable in (*unknowns, *(model.variables[name] for name in conditioned.observed)):
        outside = expressions_of(variable.law)[is_normal(variable) :]
        found -= _owners(model, *outside)
    return found


def _with_weights_moved(conditioned: ConditionedModel) -> ConditionedModel:
    """The weight of P(β, σ) ∝ 1/σ goes to σ, so that β is flat."""
    variables = dict(conditioned.model.variables)
    for name, variable in conditioned.model.variables.items():
        law = variable.law
        if isinstance(law, Kernel) and variable.parents and name not in names_in(law.expression):
            *rest, last = (each for each in variables if each in variable.parents)
            variables[last] = replace(variables[last], law=law, parents=tuple(rest))
            variables[name] = replace(variable, law=Kernel(ONE, law.joint), parents=())
    return replace(conditioned, model=replace(conditioned.model, variables=variables))


def _owners(model: Model, *expressions: Expr) -> set[str]:
    written_out = (each for name in names_in(*expressions) for each in model.members.get(name, ()))
    return {*variables_in(model, *expressions), *written_out}


def _closed(conditioned: ConditionedModel, names: Collection[str]) -> set[str]:
    """Less the parents of any unknown that is not among them."""
    kept = set(names)
    for name in reversed(conditioned.unknowns):
        if name not in kept:
            kept -= _owners(conditioned.model, *expressions_of(conditioned.model.variables[name].law))
    return kept


def linear_system(conditioned: ConditionedModel, most_others: int) -> LinearSystem | Declined:
    """The largest Normal part, if it leaves no more than so many other unknowns."""
    conditioned = _with_weights_moved(conditioned)
    model, names = conditioned.model, _candidates(conditioned)
    if symbols := symbols_in(model):
        return Declined(Message("gaussian.symbols", names=symbols))
    while True:
        names = _closed(conditioned, names)
        others = tuple(name for name in conditioned.unknowns if name not in names)
        left = scalar_count(model, others)
        if not names or left > most_others or any(is_discrete(model.variables[name]) for name in others):
            return Declined(Message("gaussian.not_normal", names=abridged(others)))
        if (count := scalar_count(model, names)) > limits.NORMAL_UNKNOWNS:
            return Declined(Message("gaussian.too_many", count=f"{count:,}", limit=f"{limits.NORMAL_UNKNOWNS:,}"))
        system = LinearSystem(conditioned, tuple(name for name in conditioned.unknowns if name in names), others)
        try:
            system.equations  # noqa: B018
        except NonlinearError as error:
            names = names - culprits if (culprits := _owners(model, error.culprit) & names) else set()
        else:
            return system
