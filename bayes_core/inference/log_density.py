"""The probability that one variable's law gives to a value: for many rows at once, or exactly for one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from bayes_core import limits
from bayes_core.distributions import FAMILIES, Density, Dirichlet, Multinomial, built_from, check_data, density_of
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError, ModelError, NoAnswerError, at
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Binary, Call, Expr, Is, Name, Number, State, Vector, names_in, rewrite
from bayes_core.model.laws import (
    distributions_of,
    expressions_of,
    family_is,
    has_states,
    is_vector,
    require_one_numbering,
)
from bayes_core.model.log_evaluation import SMALLEST, log_and_complement, log_of
from bayes_core.model.model import (
    Cases,
    Distribution,
    Domain,
    Integers,
    Interval,
    Kernel,
    Mixture,
    Model,
    States,
    Table,
    Variable,
)
from bayes_core.model.series import Series
from bayes_core.model.unroll import map_law
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, to_log
from bayes_core.structs import replace

_CELLS_AT_ONCE = 2**20
_MOST_EXACT_BITS = 12_000
_FIXED = "fixed argument"
# The powers of p and of 1 - p in each mass function, from the value and the family's first argument.
_SUCCESSES_AND_FAILURES: Mapping[str, Callable[[Any, Any], tuple[Any, Any]]] = {
    "Bernoulli": lambda x, _: (x, 1 - x),
    "Binomial": lambda x, n: (x, n - x),
    "Geometric": lambda x, _: (1, x - 1),
    "NegativeBinomial": lambda x, r: (r, x),
}


def position_key(name: str) -> str:
    """Beside its number, a variable with States has its position among them in a scope, under this key."""
    return f"position of {name}"


def by_position(expression: Expr, model: Model) -> Expr:
    """Tests states by position, which arrays can hold even where the states are words."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, Is) and isinstance(node.variable, Name) and node.variable.name in model.variables:
            domain = model.variables[node.variable.name].domain
            if isinstance(domain, States):
                states = tuple(State(state.label, Fraction(domain.states.index(state))) for state in node.states)
                return Is(Name(position_key(node.variable.name)), states)
        return node

    return rewrite(expression, rule)


def entries(variable: Variable, value: Expr | Series) -> dict[str, Any]:
    """What a scope holds for a variable at one value."""
    if isinstance(value, State) and isinstance(variable.domain, States):
        own = value if value.number is None else value.number
        return {variable.name: own, position_key(variable.name): Fraction(variable.domain.states.index(value))}
    if isinstance(value, Series) and variable.plates and value.labels and isinstance(variable.domain, States):
        positions = {label: Fraction(position) for position, label in enumerate(variable.domain.labels)}
        return {
            variable.name: value,
            position_key(variable.name): Series.of([positions[each] for each in value.labels]),
        }
    return {variable.name: value if isinstance(value, Series) else evaluate(value, {})}


def scope_of(model: Model) -> dict[str, Any]:
    """The constants and the data."""
    scope: dict[str, Any] = dict(model.constants)
    for name, datum in model.data.items():
        scope |= entries(model.variables[name], datum.value)
    return scope


def is_possible(model: Model, variable: Variable, value: Expr | Series) -> bool:
    """Whether a variable without parents can have this value, as far as numbers tell."""
    if not isinstance(value, Number | State | Series):
        return True
    if any(name in model.symbols for name in names_in(*expressions_of(variable.law))):
        return True
    probability = ConditionalDensity(model, variable).log({**model.constants, **entries(variable, value)})
    return bool(np.all(probability > -np.inf))


def require_in_range(model: Model) -> None:
    """Refuses data that their family cannot give, whatever the unknowns are."""
    for name, datum in model.data.items():
        variable, value = model.variables[name], datum.value
        is_numeric = isinstance(value, Number | Series) and not isinstance(variable.domain, States)
        if is_numeric and isinstance(variable.law, Distribution):
            known: dict[str, Any] = dict(model.constants)
            if isinstance(value, Series) and len(variable.plates) == 1 and (span := variable.plates[0].span):
                known[variable.plates[0].index] = np.arange(span.start, span.stop, dtype=np.float64)
            with at(datum.place):
                check_data(
                    name, variable.law, known, value.floats if isinstance(value, Series) else evaluate(value, {})
                )


@np.errstate(all="ignore")
def log_density(law: Distribution | Mixture, value: Any, scope: Scope, domain: Domain | None = None) -> Floats:
    """The log of a law's density or mass, for every method. With `domain`, the law is truncated to it.

    The value and what the scope holds may be arrays. Where they make an argument invalid, the result is NaN.
    """
    value = np.asarray(value, dtype=np.float64)
    if isinstance(law, Distribution):
        logs = _log_family(law, value, scope)
    elif density_of(law, scope).discrete:
        parts = zip(law.weights, law.components, strict=True)
        logs = reduce(np.logaddexp, (to_log(each) + _log_family(part, value, scope) for each, part in parts if each))
    else:
        logs = density_of(law, scope).log_density(value)
    if (
        domain is not None
        and not FAMILIES[distributions_of(law)[0].family].is_vector
        and (whole := density_of(law, scope)).proper
    ):
        logs = logs - _log_kept(whole, domain)
    return np.asarray(logs)


def _log_family(law: Distribution, value: Floats, scope: Scope) -> Any:
    """A probability or a rate that is a formula enters through its logarithm, since the float may be 0 or 1."""
    if law.family == "Gamma" and isinstance(typed := law.arguments[0][1], Binary | Call):
        shape = np.asarray(evaluate(typed, scope), dtype=np.float64)
        if (is_tiny := (shape >= 0) & (shape < SMALLEST)).any() and (
            power := np.asarray(log_of(typed, scope))
        ).min() > -np.inf:
            # Near a shape of 0, the density is proportional to it.
            fixed = replace(law, arguments=(("shape", Name(_FIXED)), law.arguments[1]))
            logs = built_from(fixed, {**scope, _FIXED: np.where(is_tiny, SMALLEST, shape)}).log_density(value)
            return logs + np.where(is_tiny, power - math.log(SMALLEST), 0)
    name, formula = law.arguments[-1] if law.arguments else ("", None)
    if not isinstance(formula, Binary | Call | Vector):
        return built_from(law, scope).log_density(value)

    def log_density_at(argument: Any) -> Any:
        fixed = replace(law, arguments=(*law.arguments[:-1], (name, Name(_FIXED))))
        return built_from(fixed, {**scope, _FIXED: argument}).log_density(value)

    if law.family in _SUCCESSES_AND_FAILURES:
        log_p, log_q = log_and_complement(formula, scope)
        if not np.ndim(log_p) and np.isnan(log_p + log_q):
            return built_from(law, scope).log_density(value)
        size = np.asarray(evaluate(law.arguments[0][1], scope), dtype=np.float64) if len(law.arguments) > 1 else 1.0
        successes, failures = _SUCCESSES_AND_FAILURES[law.family](value, size)
        coefficient = log_density_at(Fraction(1, 2)) + (successes + failures) * math.log(2)
        logs = coefficient + _log_power(log_p, successes) + _log_power(log_q, failures)
        return np.where(coefficient == -np.inf, -np.inf, logs) if np.isinf(coefficient).any() else logs
    logs = built_from(law, scope).log_density(value)
    if law.family in ("Poisson", "Exponential") and name == "rate":
        rate = np.asarray(evaluate(formula, scope), dtype=np.float64)
        if (is_tiny := (rate >= 0) & (rate < SMALLEST)).any():
            power = _log_power(log_of(formula, scope) - math.log(SMALLEST), value if law.family == "Poisson" else 1)
            return np.where(is_tiny, log_density_at(SMALLEST) + power, logs)
    if law.family == "Categorical" and not np.all(logs > math.log(SMALLEST)):
        for place, share in enumerate(formula.children(), 1):
            logs = np.where((value == place) & ~(logs > math.log(SMALLEST)), log_and_complement(share, scope)[0], logs)
    return logs


def _log_power(log_base: Any, exponent: Any) -> Any:
    """0^0 is 1."""
    return (
        exponent * log_base
        if np.isfinite(log_base).all()
        else np.where((exponent == 0) & (log_base == -np.inf), 0, exponent * log_base)
    )


def _log_kept(law: Density, domain: Domain) -> Any:
    """The log of the mass that lies within a variable's declared values."""
    if isinstance(domain, States):
        numbers = (state.number for state in domain.states if state.number is not None)
        return reduce(np.logaddexp, map(law.log_density, numbers), -np.inf)
    return law.log_mass_between(float(domain.low), float(domain.high))


class ConditionalDensity:
    """One variable's factor in the joint distribution. A scope holds its value, its parents' and the constants."""

    def __init__(self, model: Model, variable: Variable) -> None:
        require_one_numbering(variable)
        self.variable = variable
        self.law = law = variable.law
        if isinstance(law, Distribution | Mixture):
            parts = tuple(
                replace(part, arguments=tuple((key, by_position(node, model)) for key, node in part.arguments))
                for part in distributions_of(law)
            )
            self.law = replace(law, components=parts) if isinstance(law, Mixture) else parts[0]
        elif isinstance(law, Kernel | Cases):
            self.law = map_law(law, lambda node: by_position(node, model))
        self.index = variable.plates[0].index if variable.plates else None
        self.is_alike = self.index not in names_in(*expressions_of(law))
        self.is_vector = is_vector(variable)
        self.is_truncated = variable.domain is not None and not has_states(variable)
        if len(variable.plates) > 1 or (self.is_vector and variable.plates):
            raise NoAnswerError("evaluation.plates", name=variable.name)

    @property
    def distribution(self) -> Distribution | Mixture | Cases:
        assert isinstance(self.law, Distribution | Mixture | Cases)
        return self.law

    def _value(self, scope: Scope) -> Any:
        if family_is(self.variable, "Categorical") and position_key(self.variable.name) in scope:
            found: Any = scope[position_key(self.variable.name)]
            return Series.of([found.item(k) + 1 for k in range(len(found))]) if isinstance(found, Series) else found + 1
        return scope[self.variable.name]

    def log(self, scope: Mapping[str, Any]) -> Floats:
        """Arrays in the scope have an entry for each row, and so has the result."""
        value = self._value(scope)
        if not isinstance(value, Series) or self.is_vector:
            return self._log(scope, value.floats if isinstance(value, Series) else value)
        values, counts = (
            np.unique(value.floats, return_counts=True) if self.is_alike else (value.floats, np.ones(len(value)))
        )
        rows = max((each.size for each in scope.values() if isinstance(each, np.ndarray)), default=1)
        if rows * len(values) > limits.LIKELIHOOD_CELLS:
            raise LimitError(
                "evaluation.too_many_cells", rows=f"{rows:,}", count=f"{len(values):,}", name=self.variable.name
            )
        columns = {name: each[:, None] if isinstance(each, np.ndarray) else each for name, each in scope.items()}
        total, stride = np.zeros(rows), max(_CELLS_AT_ONCE // rows, 1)
        for start in range(0, len(values), stride):
            chunk = slice(start, start + stride)
            indices = {str(self.index): np.arange(start + 1.0, min(start + stride, len(values)) + 1)}
            total += (self._log(columns | indices, values[chunk]) * counts[chunk]).sum(axis=-1)
        return total

    def _log(self, scope: Scope, value: Any) -> Floats:
        law, domain = self.law, self.variable.domain
        with np.errstate(all="ignore"):
            if isinstance(law, Table):
                return np.asarray(np.log(law.cells.astype(np.float64)[self._cell(scope)]))
            if isinstance(law, Distribution | Mixture):
                logs = log_density(law, value, scope, domain if self.is_truncated else None)
            elif isinstance(law, Cases):
                parts = [
                    log_density(each, value, scope, domain if self.is_truncated else None) for each in law.components
                ]
                logs = np.select([np.asarray(evaluate(case, scope)) != 0 for case in law.conditions], parts)
            else:
                assert isinstance(law, Kernel)
                logs = np.asarray(log_of(law.expression, scope))
        if isinstance(domain, Interval | Integers):
            points = np.asarray(value, dtype=np.float64)
            inside = (points >= float(domain.low)) & (points <= float(domain.high))
            return np.where(inside & ((points % 1 == 0) | isinstance(domain, Interval)), logs, -np.inf)
        return logs

    def _cell(self, scope: Scope) -> tuple[Any, ...]:
        names = (*self.variable.parents, self.variable.name)
        return tuple(np.asarray(scope[position_key(name)], dtype=np.float64).astype(np.intp) for name in names)

    def factors(self, scope: Mapping[str, Any]) -> Iterator[tuple[Fraction | None, int]]:
        """For one row that has weight: each datum's factor where it is a fraction, and how often it occurs."""
        value = self._value(scope)
        if not isinstance(value, Series) or self.is_vector:
            yield self._exact(scope, value), 1
        elif value.exact is None:
            yield None, len(value)
        elif self.is_alike:
            yield from ((self._exact(scope, each), count) for each, count in Counter(value.exact).items())
        else:
            for k, each in enumerate(value.exact, 1):
                yield self._exact({**scope, str(self.index): Fraction(k)}, each), 1

    def exact(self, scope: Mapping[str, Any]) -> Fraction | None:
        """None unless the row's whole factor is a fraction of a bearable size."""
        result = Fraction(1)
        for one, count in self.factors(scope):
            if one is None or result.denominator.bit_length() + one.denominator.bit_length() * count > _MOST_EXACT_BITS:
                return None
            result *= one**count
        return result

    def _exact(self, scope: Scope, value: Any) -> Fraction | None:
        law = self.law
        found: Any = None
        if isinstance(law, Table):
            found = law.cells[self._cell(scope)]
        elif isinstance(law, Kernel):
            found = evaluate(law.expression, scope)
        elif isinstance(law, Distribution | Mixture | Cases):
            built = built_from(law, scope) if isinstance(law, Distribution) else density_of(law, scope)
            if isinstance(built, Dirichlet):
                return None
            found = built.exact_mass(value.floats) if isinstance(built, Multinomial) else built.density_at(value)
            if self.is_truncated and isinstance(built, Density) and isinstance(found, Fraction):
                kept = self._exactly_kept(built)
                return found / kept if isinstance(kept, Fraction) else None
        return found if isinstance(found, Fraction) else None

    def _exactly_kept(self, law: Density) -> Real:
        domain = self.variable.domain
        if isinstance(domain, States):
            return reals.total(law.density_at(state.number) for state in domain.states if state.number is not None)
        assert domain is not None
        low, high = (Fraction(end) if isinstance(end, int) else end for end in (domain.low, domain.high))
        return reals.difference(law.cdf(high), law.cdf(low - law.discrete))

    def explain_fault(self, scope: Scope) -> ModelError:
        """For a row whose factor is undefined: the error that its own numbers give, if they give one."""
        try:
            self.log(scope)
        except ModelError as error:
            return error
        return ModelError("evaluation.bad_weight", name=self.variable.name)
