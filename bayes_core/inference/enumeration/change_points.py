"""Weighs every position of a change point at once, where each segment's parameter has a conjugate prior."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from bayes_core.distributions import Density, Normal, density_of
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.inference.collapse.groups import PAIRS, conditional_law, statistics_of
from bayes_core.inference.collapse.reduced import is_untruncated
from bayes_core.inference.collapse.symbolic import normal, normal_variance
from bayes_core.inference.conditioning import switched
from bayes_core.inference.enumeration.segments import segment_conditions
from bayes_core.inference.log_density import log_density
from bayes_core.inference.posterior import ConditionedModel, Derivation, Outcome, Posterior, Steps
from bayes_core.inference.rows import Rows
from bayes_core.model.affine import linear
from bayes_core.model.evaluation import Scalar, evaluate
from bayes_core.model.expressions import Expr, Name, names_in, number
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.series import Series
from bayes_core.model.symbolic import ONE, minus, over, plus, squared, times
from bayes_core.model.unroll import map_law
from bayes_core.numerics.rounding import Real, from_log

_MOST_CONDITIONS = 7
_CELLS_AT_ONCE = 2**20
_VALUE, _SUMS = Name("observed value"), (Name("first sum"), Name("second sum"))


class SegmentedPosterior(Posterior):
    """Of one row. What the segments' sums do not give is asked of the posterior that `solve` finds for the row."""

    def __init__(self, segments: _Segments, row: int, total: Real, solve: Callable[[int], Posterior]) -> None:
        self._segments, self._row, self.total, self._solve = segments, row, total, partial(solve, row)

    @property
    def steps(self) -> Steps:
        return self._solve().steps

    def evidence(self) -> Derivation[Outcome]:
        return Derivation(self.total)

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        density = self._segments.density(self._row, quantity)
        return self._solve().marginal(quantity) if density is None else Derivation(density)

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        mean = self._segments.mean(self._row, quantity)
        return self._solve().expectation(quantity) if mean is None else Derivation(mean)

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        return self._solve().probability(event)


def _posterior_law(prior: Distribution) -> Distribution:
    if prior.family != "Normal":
        return conditional_law(prior, _SUMS)
    variance = over(ONE, plus(over(ONE, normal_variance(prior)), _SUMS[1]))
    return normal(times(variance, plus(over(prior.arguments[0][1], normal_variance(prior)), _SUMS[0])), variance)


def _addends(name: str, prior: Distribution, law: Distribution) -> tuple[Expr, ...] | None:
    """What one observation adds to each of the two sums."""
    found = statistics_of(name, PAIRS[prior.family], _VALUE, law)
    if found is None or prior.family != "Normal":
        return found
    value, offset, slope, variance = found
    return over(times(slope, minus(value, offset)), variance), over(squared(slope), variance)


class _Segments:
    """The `rows` differ only in which of the observations each of the `conditions` holds for."""

    def __init__(
        self, rows: Rows, observed: Variable, data: Series, conditions: Sequence[Expr], priors: dict[str, Distribution]
    ) -> None:
        self._rows, self._law, self._conditions, self._priors = rows, observed.law, conditions, priors
        self._data, self._constants = data.floats, rows.model.constants
        self._scope = {**self._constants, observed.plates[0].index: np.arange(1.0, len(data) + 1)}
        self._laws = {name: _posterior_law(prior) for name, prior in priors.items()}
        self._sums = np.zeros((len(priors), 2, len(rows)))

    def _law_in(self, row: int, name: str) -> Density:
        sums = self._sums[list(self._laws).index(name), :, row].tolist()
        return density_of(self._laws[name], {**self._constants, _SUMS[0].name: sums[0], _SUMS[1].name: sums[1]})

    def _as_sum(self, row: int, quantity: Expr) -> tuple[Scalar, list[tuple[Scalar, Density]]] | None:
        """Of a sum of multiples of the parameters: its constant, and each multiple with its parameter's posterior."""
        if not all(name in self._laws or name in self._constants for name in names_in(quantity)):
            return None
        form = linear(quantity, self._laws, self._constants)
        addends = [(each, self._law_in(row, part.name)) for part, each in form.terms if isinstance(part, Name)]
        return (form.offset, addends) if 0 < len(addends) == len(form.terms) else None

    def mean(self, row: int, quantity: Expr) -> float | None:
        if (found := self._as_sum(row, quantity)) is None:
            return None
        return float(found[0]) + sum(float(multiple) * float(law.mean()) for multiple, law in found[1])

    def density(self, row: int, quantity: Expr) -> Density | None:
        """Of a parameter, or of a sum of Normal ones."""
        if isinstance(quantity, Name) and quantity.name in self._laws:
            return self._law_in(row, quantity.name)
        found, mean = self._as_sum(row, quantity), self.mean(row, quantity)
        if found is None or mean is None or not all(isinstance(law, Normal) for _, law in found[1]):
            return None
        return Normal(mean, sum(float(multiple) ** 2 * float(law.variance()) for multiple, law in found[1]), "var")

    def likeliest_means(self, logs: Floats) -> dict[str, float]:
        """Each parameter's mean in the likeliest row that gives it data, where the three densities keep most digits."""
        rows = np.where(self._sums.any(axis=1), logs, -np.inf).argmax(axis=1).tolist()
        return {name: float(self._law_in(row, name).mean()) for name, row in zip(self._laws, rows, strict=True)}

    def _terms(self, point: Mapping[str, float], pattern: int) -> Floats | None:
        """Where the conditions that hold are the bits of `pattern`: each observation's addends and log density."""
        known = {each: number(pattern >> bit & 1) for bit, each in enumerate(self._conditions)}
        law = map_law(self._law, partial(switched, known=known))
        assert isinstance(law, Distribution)
        names = [name for name in names_in(*expressions_of(law)) if name not in self._scope]
        if len(names) > 1 or not self._priors.keys() >= set(names):
            return None
        terms = np.zeros((len(self._data), 2 * len(self._priors) + 1))
        for name in names:
            if (addends := _addends(name, self._priors[name], law)) is None:
                return None
            for column, addend in enumerate(addends, 2 * list(self._priors).index(name)):
                terms[:, column] = evaluate(addend, {**self._scope, _VALUE.name: self._data})
        terms[:, -1] = log_density(law, self._data, {**self._scope, **point})
        return terms if np.isfinite(terms).all() else None

    def log_evidences(self, point: Mapping[str, float]) -> Floats | None:
        """p(D) = p(D | θ) p(θ) / p(θ | D) at any point θ."""
        totals, terms = np.zeros((len(self._rows), 2 * len(self._priors) + 1)), cache(partial(self._terms, point))
        step, columns = _CELLS_AT_ONCE // len(self._data) + 1, self._rows.scope()
        for start in range(0, len(totals), step):
            own = totals[start : start + step]
            scope = self._scope | {name: columns[name][start : start + step, None] for name in self._rows.names}
            patterns = np.zeros((len(own), len(self._data)), np.uint8)
            for bit, condition in enumerate(self._conditions):
                patterns |= np.asarray(evaluate(condition, scope), np.uint8) << bit
            for pattern in np.flatnonzero(np.bincount(patterns.ravel())).tolist():
                if (found := terms(pattern)) is None:
                    return None
                own += (patterns == pattern).astype(float) @ found
        self._sums, logs = totals[:, :-1].T.reshape(self._sums.shape), totals[:, -1]
        for (name, law), sums in zip(self._laws.items(), self._sums, strict=True):
            scope = {**self._constants, **dict(zip(names_in(*_SUMS), sums, strict=True))}
            logs = logs + log_density(self._priors[name], point[name], scope) - log_density(law, point[name], scope)
        return logs if np.isfinite(logs).all() else None


def segmented_posteriors(
    conditioned: ConditionedModel, continuous: Sequence[str], rows: Rows, solve: Callable[[int], Posterior]
) -> list[SegmentedPosterior] | None:
    """One for each row. None unless the continuous unknowns are the independent parameters of one plate's segments."""
    model = conditioned.model
    below = [model.variables[name] for name in (*conditioned.unknowns, *conditioned.observed)]
    observed, *others = [each for each in below if not set(each.parents).isdisjoint(continuous)] or [below[0]]
    priors = {
        each.name: each.law
        for each in map(model.variables.__getitem__, continuous)
        if isinstance(each.law, Distribution) and each.law.family in PAIRS
        if is_untruncated(each) and not each.parents and not each.plates
    }
    data = model.data[observed.name].value if observed.name in model.data else None
    is_plain = len(observed.plates) == 1 and is_untruncated(observed) and all(each.numeric for each in rows.columns)
    if others or len(priors) < len(continuous) or not is_plain or not isinstance(data, Series):
        return None
    if not 0 < len(conditions := segment_conditions(model, observed, rows.names)) <= _MOST_CONDITIONS:
        return None
    segments = _Segments(rows, observed, data, conditions, priors)
    logs = segments.log_evidences({name: float(density_of(priors[name], model.constants).mean()) for name in priors})
    if logs is not None:
        logs = segments.log_evidences(segments.likeliest_means(logs))
    if logs is None:
        return None
    return [SegmentedPosterior(segments, row, from_log(each), solve) for row, each in enumerate(logs.tolist())]
