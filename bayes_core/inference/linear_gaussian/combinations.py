"""A quantity as a linear combination of the Normal part, plus the noise of the future variables that it names."""

from __future__ import annotations

import heapq
from functools import cached_property, partial

from msgspec import Struct

from bayes_core.inference.collapse.symbolic import normal_variance
from bayes_core.inference.linear_gaussian.system import LinearSystem, is_normal
from bayes_core.inference.linear_gaussian.terms import LinearTerms, NonlinearError, TermReader
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Binary, Expr, Name, Number, names_in
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.names import family_of
from bayes_core.model.scope import owner
from bayes_core.model.symbolic import ONE, times
from bayes_core.model.unroll import at_indices, map_law
from bayes_core.structs import replace


class Noise(Struct, frozen=True):
    """`multiple` × `factor` times one variable's deviation from its mean, which has `variance` × `spread`."""

    name: str
    factor: Expr
    multiple: Scalar
    spread: Expr
    variance: Scalar


class LinearCombination(Struct, frozen=True):
    """`terms` has a member's name (None in the constant term), a factor in the other unknowns, and their multiple."""

    terms: tuple[tuple[str | None, Expr, Scalar], ...]
    noises: tuple[Noise, ...]

    @property
    def is_random(self) -> bool:
        return bool(self.noises) or any(name for name, _, _ in self.terms)

    @property
    def has_factors(self) -> bool:
        return any(factor != ONE for _, factor, _ in self.terms) or any(each.factor != ONE for each in self.noises)


class CombinationReader:
    """With no data, the unknowns are written as noise too."""

    def __init__(self, system: LinearSystem) -> None:
        self._system, self._model = system, system.model
        conditioned = system.conditioned
        self._expanded = {*conditioned.future, *(() if conditioned.observed else system.normal)}
        self._reader = TermReader(self._is_linear, lambda name: system.kind(name) is False, system.scope)

    def _is_linear(self, name: str) -> bool:
        return self._system.kind(name) is True or owner(self._model, name) in self._expanded

    @cached_property
    def _order(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._model.variables)}

    def _member(self, name: str) -> Variable | None:
        """A variable, or one member of a plate as a variable of its own."""
        variable = self._model.variables[owner(self._model, name) or name]
        if not variable.plates:
            return variable
        if name == variable.name or (family := family_of(name, len(variable.plates))) is None:
            return None
        indices = {plate.index: each for plate, each in zip(variable.plates, family[1], strict=True)}
        law = map_law(variable.law, partial(at_indices, values=indices, constants=self._system.scope))
        return replace(variable, law=law)

    def read(self, quantity: Expr) -> LinearCombination | None:
        """None unless the quantity is Normal given the other unknowns."""
        try:
            return self._read(quantity)
        except NonlinearError:
            return None

    def _read(self, quantity: Expr) -> LinearCombination:
        found: dict[str | None, dict[Expr, Scalar]] = {}
        # Children come first, so that each variable is written out once.
        pending: list[tuple[int, str]] = []

        def add(terms: LinearTerms, factor: Expr, multiple: Scalar) -> None:
            for (node, own), each in terms.items():
                name = node.name if isinstance(node, Name) else None
                whole = name and owner(self._model, name)
                is_expanded = whole in self._expanded
                if hasattr(each, "shape") or not (node is None or is_expanded or name in self._system.columns):
                    raise NonlinearError(quantity)
                if name and whole and is_expanded and name not in found:
                    heapq.heappush(pending, (-self._order[whole], name))
                multiples, both = found.setdefault(name, {}), times(factor, own)
                multiples[both] = multiples.get(both, 0) + multiple * each

        add(self._reader.terms(quantity), ONE, 1)
        noises = []
        while pending:
            name = heapq.heappop(pending)[1]
            variable, (first, *more) = self._member(name), found.pop(name).items()
            if more or variable is None or not is_normal(variable):
                raise NonlinearError(quantity)
            assert isinstance(variable.law, Distribution)
            variance = normal_variance(variable.law)
            if any(map(self._is_linear, names_in(variance))):
                raise NonlinearError(quantity)
            if first[1]:
                noises.append(Noise(name, *first, *self._reader.split(variance)))
                add(self._reader.terms(variable.law.arguments[0][1]), *first)
        terms = ((name, factor, each) for name, own in found.items() for factor, each in own.items() if each)
        return LinearCombination(tuple(terms), tuple(reversed(noises)))


def factors_of(quantity: Expr) -> tuple[Expr, Expr] | None:
    """The two sides of a product or a square."""
    match quantity:
        case Binary("*", left, right):
            return left, right
        case Binary("^", base, Number(2)):
            return base, base
    return None
