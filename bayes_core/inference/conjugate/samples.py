"""Gathers the variables that depend on the unknowns into samples: one for each family and way of depending."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from bayes_core.distributions import check_data, density_of
from bayes_core.distributions.constraints import NOT_NEGATIVE, POSITIVE, check_rule
from bayes_core.errors import at
from bayes_core.inference.conjugate.forms import Form
from bayes_core.inference.conjugate.powers import UNIT, covers, variance_power
from bayes_core.inference.conjugate.symbol_table import SymbolDefinition, SymbolTable
from bayes_core.inference.conjugate.symbolic_value import MOST_EXACT, SymbolicValue, mean_of, sum_of
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Binary, Expr, Index, Name, Number, names_in
from bayes_core.model.model import Datum, Distribution, Model, Variable
from bayes_core.model.monomials import Power, power_in
from bayes_core.model.names import family_name, family_of
from bayes_core.model.series import Series
from bayes_core.model.unroll import size_of

_LETTERS: Mapping[str, tuple[str, ...]] = {
    "n": ("n", "m", "N"),
    "r": ("r", "k"),
    "factor": ("t", "e"),
    "mean": ("μ", "m"),
    "sd": ("σ", "s"),
    "var": ("σ²", "s²"),
    "precision": ("λ", "w"),
}


class Link(NamedTuple):
    """This argument of a law is a multiple of that power of the unknown. A Normal's spread counts as its "var"."""

    argument: str
    unknown: str
    exponent: Fraction | int


class LikelihoodTerm(NamedTuple):
    """One variable's law. The multiple of its link, if it has one, is among the `known` arguments as "factor"."""

    variable: Variable
    law: Distribution
    links: tuple[Link, ...]
    known: Mapping[str, Expr]


class Sample(Struct, frozen=True, eq=False, dict=True):
    """Independent observations. A single one has no `index`. `names` are the author's variables."""

    names: tuple[str, ...]
    family: str
    links: tuple[Link, ...]
    known: Mapping[str, SymbolicValue]
    datum: SymbolicValue
    index: str | None
    count: Any
    symbols: SymbolTable

    @property
    def factor(self) -> SymbolicValue:
        return self.known.get("factor", SymbolicValue.plain(1))

    @property
    def variance(self) -> SymbolicValue:
        return variance_among(self.known)

    @cached_property
    def size(self) -> SymbolicValue:
        if self.index is None:
            return SymbolicValue.plain(1)
        if isinstance(self.count, Form):
            return SymbolicValue(self.count, self.count)
        symbol = self.symbols.put(self.symbols.fresh("n", "N", "m"), self.count)
        self.symbols.definitions.append(SymbolDefinition(symbol, self.datum, "count"))
        return symbol

    def total(self, each: SymbolicValue, *wanted: str) -> SymbolicValue:
        """The sum of something over the observations, under a new name where it needs one."""
        if self.index is None or not each.varies:
            return self.size * each
        return self._statistic("sum", each, wanted, sum_of)

    def mean(self, each: SymbolicValue, *wanted: str) -> SymbolicValue:
        if self.index is None:
            return each
        return self._statistic("mean", each, wanted, mean_of, self.size)

    def largest(self, each: SymbolicValue, *wanted: str) -> SymbolicValue:
        if self.index is None:
            return each
        if not each.is_known:
            each = each.bare
        return self._statistic("max", each, wanted, lambda values: Fraction(str(values.max())))

    def _statistic(
        self,
        over: Any,
        each: SymbolicValue,
        wanted: Sequence[str],
        read: Callable[[Any], Any],
        size: SymbolicValue | None = None,
    ) -> SymbolicValue:
        name = self.symbols.fresh(*wanted)
        value = read(each.value) if isinstance(each.value, np.ndarray) else Form.of(Name(name))
        symbol = self.symbols.put(name, value)
        self.symbols.definitions.append(SymbolDefinition(symbol, each, over, str(self.index), size))
        return symbol

    def rows(self, *values: SymbolicValue) -> list[tuple[Any, ...]] | None:
        """These values for each observation, if all are fractions."""
        if not isinstance(self.count, Fraction) or self.count > MOST_EXACT:
            return None
        columns = [np.broadcast_to(np.asarray(each.value, dtype=object), int(self.count)) for each in values]
        rows = list(zip(*columns, strict=True))
        return rows if all(isinstance(cell, Fraction) for row in rows for cell in row) else None


def variance_among(spreads: Mapping[str, SymbolicValue]) -> SymbolicValue:
    if "sd" in spreads:
        return spreads["sd"].squared()
    return spreads["var"] if "var" in spreads else 1 / spreads["precision"]


def spread_of(parameter: str, spread: Expr) -> tuple[str, Expr]:
    """A variance typed as 10² is an SD of 10."""
    if (
        parameter == "var"
        and isinstance(spread, Binary)
        and spread.operator == "^"
        and spread.right == Number(Fraction(2))
    ):
        return "sd", spread.left
    return parameter, spread


def likelihood_term(variable: Variable, unknowns: Sequence[str], model: Model) -> LikelihoodTerm | None:
    """None for a law that names another random variable, is truncated, or is not a power of an unknown."""
    law = variable.law
    if not isinstance(law, Distribution) or not all(parent in unknowns for parent in variable.parents):
        return None
    if law.family not in ("Bernoulli", "Categorical") and not covers(
        variable, -math.inf if law.family == "Normal" else 0
    ):
        return None
    indices = [plate.index for plate in variable.plates]
    links: list[Link] = []
    known: dict[str, Expr] = {}
    for name, argument in law.arguments:
        names = names_in(argument)
        if len(indices) > 1 and any(each in indices for each in names):
            return None
        if not all(each in unknowns or each in indices or _is_given(each, model) for each in names):
            return None
        if not any(each in unknowns for each in names):
            known.update([spread_of(name, argument)])
            continue
        if (linked := _linked(law.family, name, argument, unknowns)) is None:
            return None
        name, power = linked
        links.append(Link(name, power.unknown, power.exponent))
        if power.factor != UNIT:
            known["factor"] = power.factor
    return LikelihoodTerm(variable, law, tuple(links), known)


def _is_given(name: str, model: Model) -> bool:
    member = family_of(name)
    return name in model.constants or name in model.symbols or bool(member and member[0] in model.constants)


def _linked(family: str, name: str, argument: Expr, unknowns: Sequence[str]) -> tuple[str, Power] | None:
    is_spread = family == "Normal" and name != "mean"
    power = variance_power(name, argument, unknowns) if is_spread else power_in(argument, unknowns)
    if power is None:
        return None
    if is_spread:
        return "var", power
    return ("rate", power.raised(-1)) if (family, name) == ("Exponential", "scale") else (name, power)


def scope_for(variable: Variable, model: Model, point: Mapping[str, Any]) -> dict[str, Any]:
    """The constants, with the unknowns at this point, and every index of a plate at once."""
    scope = {**model.constants, **point}
    if len(variable.plates) == 1 and (span := variable.plates[0].span):
        scope[variable.plates[0].index] = np.arange(span.start, span.stop, dtype=np.float64)
    return scope


def numbers_of(datum: Datum, model: Model) -> Any:
    return datum.value.floats if isinstance(datum.value, Series) else evaluate(datum.value, model.constants)


def check(term: LikelihoodTerm, symbols: SymbolTable) -> None:
    """Refuses arguments and data that no value of the unknowns could make right."""
    variable, law, model = term.variable, term.law, symbols.model
    scope = scope_for(variable, model, {})
    if not any(map(symbols.is_symbolic, term.known.values())):
        with at(variable.place):
            if factor := term.known.get("factor"):
                rule = NOT_NEGATIVE if law.family == "Poisson" else POSITIVE
                check_rule(f"what multiplies {term.links[0].unknown} here", evaluate(factor, scope), rule)
            density_of(law, scope | {link.unknown: Fraction(1, 2) for link in term.links}).check_parameters()
    datum = model.data.get(variable.name)
    if datum and (isinstance(datum.value, Series) or not symbols.is_symbolic(datum.value)):
        with at(datum.place):
            check_data(variable.name, law, scope, numbers_of(datum, model))


def samples_of(terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> tuple[Sample, ...] | None:
    groups: dict[tuple[Any, ...], list[LikelihoodTerm]] = {}
    for term in terms:
        check(term, symbols)
        groups.setdefault((term.law.family, term.links), []).append(term)
    builders = [_SampleBuilder(group, symbols) for group in groups.values()]
    return tuple(each.sample() for each in builders) if all(each.is_possible for each in builders) else None


def _as_variance(term: LikelihoodTerm) -> LikelihoodTerm:
    known = dict(term.known)
    if "sd" in known:
        known["var"] = Binary("^", known.pop("sd"), Number(Fraction(2)))
    if "precision" in known:
        known["var"] = Binary("/", UNIT, known.pop("precision"))
    return term._replace(known=known)


class _SampleBuilder:
    """Lays the arguments and data of like variables end to end."""

    def __init__(self, terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> None:
        if len({tuple(name for name in term.known if name != "factor") for term in terms}) > 1:
            terms = list(map(_as_variance, terms))
        self.terms, self.symbols = terms, symbols
        self.variables = [term.variable for term in terms]
        self.sizes = [size_of(variable.plates) for variable in self.variables]
        plates = self.variables[0].plates
        self.is_alone = len(terms) == 1
        self.has_symbolic_size = self.sizes == [None] and len(plates) == 1
        self.count = (
            symbols.value_of(plates[0].high) if self.has_symbolic_size else Fraction(sum(map(_whole, self.sizes)))
        )
        self.is_exact = isinstance(self.count, Fraction) and self.count <= MOST_EXACT
        own = plates[0].index if plates and plates[0].index.isalpha() else "i"
        self.index = symbols.index(own, "j", "l") if plates or not self.is_alone else None

    @property
    def is_possible(self) -> bool:
        """A symbol can stand for what all observations share, or be one entry of a short column of values."""
        if None in self.sizes and not self.has_symbolic_size:
            return False
        data = self._typed_data()
        if self.index is None:
            return not isinstance(data[0], Series)
        columns = [] if self._has_symbolic_data(data) else [data]
        if not isinstance(self.count, Form):
            columns += [typed for typed in self._typed_arguments().values() if not self._is_shared(typed)]
        return not any(
            isinstance(typed, Expr) and self.symbols.is_symbolic(typed) and (variable.plates or not self.is_exact)
            for column in columns
            for typed, variable in zip(column, self.variables, strict=True)
        )

    def _typed_arguments(self) -> dict[str, Sequence[Expr]]:
        names = dict.fromkeys(name for term in self.terms for name in term.known if name != "low")
        return {name: [term.known.get(name, UNIT) for term in self.terms] for name in names}

    def _typed_data(self) -> Sequence[Expr | Series]:
        data = [self.symbols.model.data.get(variable.name) for variable in self.variables]
        return [datum.value if datum else Name(self.variables[0].name) for datum in data]

    def _is_shared(self, typed: Sequence[Expr]) -> bool:
        indices = {plate.index for variable in self.variables for plate in variable.plates}
        return all(each == typed[0] for each in typed) and not indices.intersection(names_in(typed[0]))

    def _has_symbolic_data(self, typed: Sequence[Expr | Series]) -> bool:
        return self.is_alone and isinstance(typed[0], Expr) and self.symbols.is_symbolic(typed[0])

    def sample(self) -> Sample:
        first = self.terms[0]
        known = {name: self._argument(name, typed) for name, typed in self._typed_arguments().items()}
        names = tuple(variable.name for variable in self.variables)
        return Sample(names, first.law.family, first.links, known, self._datum(), self.index, self.count, self.symbols)

    def _argument(self, name: str, typed: Sequence[Expr]) -> SymbolicValue:
        letters = (
            ("c", "w") if name == "factor" and self.terms[0].law.family == "Normal" else _LETTERS.get(name, ("a",))
        )
        if self._is_shared(typed):
            value = self.symbols.shared.get((name, typed[0])) or self.symbols.given(typed[0], *letters)
            if name not in ("n", "r", "factor"):
                self.symbols.shared[name, typed[0]] = value
            return value
        if isinstance(self.count, Form):
            return SymbolicValue.symbol(typed[0])
        values = self._joined(typed)
        is_named = self.is_alone and isinstance(typed[0], Index) and typed[0].indices == (Name(str(self.index)),)
        return self._column(names_in(typed[0])[0] if is_named else self.symbols.fresh(*letters), values)

    def _datum(self) -> SymbolicValue:
        symbols, name = self.symbols, self.variables[0].name
        typed = self._typed_data()
        if self.index is None and isinstance(single := typed[0], Expr):
            return symbols.given(single) if symbols.is_symbolic(single) else symbols.put(name, symbols.value_of(single))
        if self._has_symbolic_data(typed):
            return SymbolicValue.symbol(Index(name, (Name(str(self.index)),)))
        if not self.is_alone:
            families = {family_name(variable.name) for variable in self.variables}
            is_family = len(families) == 1 and "" not in families and not any(each.plates for each in self.variables)
            name = families.pop() if is_family else symbols.fresh("y", "x", "z")
        return self._column(name, self._joined(typed))

    def _column(self, name: str, values: Any) -> SymbolicValue:
        self.symbols.values[name] = values
        return SymbolicValue(Form.of(Index(name, (Name(str(self.index)),))), values)

    def _joined(self, typed: Sequence[Expr | Series]) -> Any:
        parts = map(self._values, typed, self.variables, map(_whole, self.sizes))
        return np.concatenate(list(parts))

    def _values(self, typed: Expr | Series, variable: Variable, size: int) -> Any:
        model = self.symbols.model
        if isinstance(typed, Series):
            return np.array(list(map(typed.item, range(size))), dtype=object) if self.is_exact else typed.floats
        if self.symbols.is_symbolic(typed):
            return np.array([self.symbols.value_of(typed)], dtype=object)
        if not self.is_exact:
            return np.broadcast_to(np.asarray(evaluate(typed, scope_for(variable, model, {})), dtype=np.float64), size)
        index = variable.plates[0].index if variable.plates else ""
        return np.array(
            [evaluate(typed, {**model.constants, index: Fraction(k + 1)}) for k in range(size)], dtype=object
        )


def _whole(size: int | None) -> int:
    return size or 0
