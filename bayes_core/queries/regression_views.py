"""The pictures of a regression: its curve over the data, replicated data, and each group's estimate on its own."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.distributions import FAMILIES
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import BayesError
from bayes_core.inference.engine import Engine
from bayes_core.model import questions as q
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Expr, Index, Name, rewrite, walk
from bayes_core.model.laws import expressions_of, family_is
from bayes_core.model.model import Distribution, Model, Variable
from bayes_core.model.regression import lists_in, only_predictor
from bayes_core.model.scope import members_of, random_names
from bayes_core.model.series import Series
from bayes_core.queries.simulation import Simulation

_T = TypeVar("_T")
_CURVE_POINTS = 41
_REPLICATES = 200
_CHECKED_ROWS = 500
_CHECK_POINTS = 60
_MOST_GROUPED_ROWS = 20_000
_SEARCH_POINTS = 33


class CurveBands(Struct, frozen=True, eq=False):
    """`credible` has the interval's ends and the median between them. `prediction` has the ends for a new value."""

    x: Floats
    credible: Floats
    prediction: Floats | None
    observed: str | None
    points: tuple[Floats, Floats] | None


class PredictiveCheck(Struct, frozen=True, eq=False):
    """The share of the data at or below each `x`, beside the ends and the median of that share in replicated data."""

    name: str
    rows: int
    x: Floats
    observed: Floats
    replicated: Floats
    is_discrete: bool


def mean_of(variable: Variable) -> Expr | None:
    """The argument that is its law's mean, or its probability of success."""
    law = variable.law
    if not isinstance(law, Distribution) or (variable.domain is not None and law.family != "Bernoulli"):
        return None
    return law.get("p" if law.family == "Bernoulli" else FAMILIES[law.family].mean_argument or "")


def _if_drawable(compute: Callable[[], _T]) -> _T | None:
    """A draw far in a prior's tail can make an argument invalid, which is no fault of the answer."""
    try:
        with np.errstate(all="ignore"):
            return compute()
    except BayesError:
        return None


def _same_index(formula: Expr) -> Expr:
    return rewrite(formula, lambda node: Index(node.name, (Name("#"),)) if isinstance(node, Index) else node)


class RegressionView(Step, frozen=True, eq=False, dict=True):
    """Nothing is computed until a page asks for it, and what cannot be drawn is left out."""

    engine: Engine
    given: q.Terms
    level: Fraction

    @property
    def model(self) -> Model:
        return self.engine.model

    @property
    def is_informed(self) -> bool:
        return any(term.name in self.model.data for term in self.given.fixed)

    @cached_property
    def _simulation(self) -> Simulation | None:
        return (
            None if self.given.actions or self.given.free else _if_drawable(lambda: Simulation(self.engine, self.given))
        )

    @cached_property
    def observed(self) -> dict[str, tuple[Variable, Series]]:
        data = {name: datum.value for name, datum in self.model.data.items()}
        variables = (self.model.variables[name] for name in data)
        return {
            each.name: (each, series)
            for each in variables
            if len(each.plates) == 1 and each.parents and isinstance(series := data[each.name], Series)
        }

    def _quantiles(self, draws: Floats) -> Floats:
        return np.quantile(draws, [float(1 - self.level) / 2, 0.5, float(1 + self.level) / 2], axis=0)

    def own_curve(self) -> tuple[Expr, str] | None:
        """The mean of the data and its predictor, in a regression on one."""
        means = [mean_of(variable) for variable, _ in self.observed.values()]
        predictor = only_predictor(self.model, means[0]) if len(means) == 1 and means[0] else None
        return (means[0], predictor) if predictor and means[0] and random_names(self.model, means[0]) else None

    def curve(self, formula: Expr, predictor: str) -> CurveBands | None:
        simulation = self._simulation
        return _if_drawable(lambda: self._curve(simulation, formula, predictor)) if simulation else None

    def _curve(self, simulation: Simulation, formula: Expr, predictor: str) -> CurveBands | None:
        series = self.model.constants[predictor]
        assert isinstance(series, Series)
        x = np.linspace(series.floats.min(), series.floats.max(), _CURVE_POINTS)
        fixed = {predictor: x[None]}
        credible = self._quantiles(simulation.evaluated(formula, np.zeros(1, dtype=np.intp), fixed))
        if x[0] == x[-1] or not np.isfinite(credible).all():
            return None
        for name, (variable, data) in self.observed.items():
            if (mean := mean_of(variable)) is None or _same_index(mean) != _same_index(formula):
                continue
            assert isinstance(variable.law, Distribution)
            y, prediction = data.floats, None
            if family_is(variable, "Binomial", "Bernoulli"):
                trials = variable.law.get("n")
                if trials and random_names(self.model, trials):
                    continue
                with np.errstate(invalid="ignore"):
                    y = y / simulation.evaluated(trials, np.arange(len(y)), {}).ravel() if trials else y
            elif {each for argument in expressions_of(variable.law) for each in lists_in(argument)} == {predictor}:
                prediction = self._quantiles(simulation.predicted(variable, fixed))[::2]
            shown = np.isfinite(y)
            return CurveBands(x, credible, prediction, name, (series.floats[shown], y[shown]))
        return CurveBands(x, credible, None, None, None)

    def checks(self) -> list[PredictiveCheck]:
        """Data of two values have only their share to check, which any model with an intercept gets right."""
        whole = (each for name, each in self.observed.items() if name not in self.model.summarised)
        asked = [each for each in whole if len(np.unique(each[1].floats)) > 2]
        found = (_if_drawable(partial(self._check, *each)) for each in asked[:2])
        return [each for each in found if each]

    def _check(self, variable: Variable, data: Series) -> PredictiveCheck | None:
        if self._simulation is None:
            return None
        rows = np.sort(np.random.default_rng(0).permutation(len(data))[:_CHECKED_ROWS])
        own, replicated = np.sort(data.floats[rows]), np.sort(self._simulation.replicated(variable, rows, _REPLICATES))
        if np.isnan(replicated).any():
            return None
        width = own[-1] - own[0]
        low, high = np.clip(np.quantile(replicated, [0.01, 0.99]), own[0] - 3 * width, own[-1] + 3 * width)
        x = np.linspace(min(low, own[0]), max(high, own[-1]), _CHECK_POINTS)
        is_discrete = bool((replicated % 1 == 0).all())
        x = np.unique(np.rint(x)) if is_discrete else x
        shares = np.stack([np.searchsorted(each, x, side="right") for each in replicated]) / len(rows)
        observed = np.searchsorted(own, x, side="right") / len(rows)
        return PredictiveCheck(variable.name, len(rows), x, observed, self._quantiles(shares), is_discrete)

    def alone(self, name: str) -> list[float | None]:
        """For each member of a plate, the value that best fits its own rows, with other unknowns at their medians."""
        users = [
            (variable, data, nodes[0])
            for variable, data in self.observed.values()
            if len(nodes := _uses(variable, name)) == 1 and len(data) <= _MOST_GROUPED_ROWS
        ]
        simulation = self._simulation if len(users) == 1 and self.is_informed else None
        return (simulation and _if_drawable(lambda: self._alone(simulation, *users[0]))) or []

    def _alone(self, simulation: Simulation, variable: Variable, data: Series, use: Index) -> list[float | None]:
        model, rows = self.model, np.arange(len(data))
        scope: Scope = {**model.constants, variable.plates[0].index: (rows + 1).astype(np.float64)}
        groups = np.asarray(evaluate(use.indices[0], scope), dtype=np.intp) - 1
        fixed: dict[str, Floats] = {}
        for node in walk(*expressions_of(variable.law)):
            if isinstance(node, Name | Index) and random_names(model, node)[:1] == (node.name,):
                fixed[node.name] = np.median(simulation.evaluated(node, rows, {}, _REPLICATES), axis=0, keepdims=True)
        draws = simulation.values(use.name)
        size, centre, step = (
            len(members_of(model, use.name)),
            np.median(draws, axis=0),
            40 * draws.std() / _SEARCH_POINTS,
        )
        offsets = np.arange(_SEARCH_POINTS)[:, None] - _SEARCH_POINTS // 2
        is_found = np.bincount(groups, minlength=size) > 0
        for stage in range(3):
            candidates = centre + step * offsets
            law = simulation.law_of(variable, rows, 1, fixed | {use.name: candidates[:, groups]})
            logs = np.nan_to_num(law.log_density(data.floats), nan=-np.inf, neginf=-1e200)
            totals = np.stack([np.bincount(groups, each, size) for each in logs])
            best = totals.argmax(axis=0)
            if not stage:
                # A group of successes only has no best value: its likelihood rises all the way.
                is_found &= totals.max(axis=0) > np.maximum(totals[0], totals[-1]) + 1e-6
            centre, step = candidates[best, np.arange(size)], 2 * step / (_SEARCH_POINTS - 1)
        return [float(value) if found else None for value, found in zip(centre, is_found, strict=True)]


def _uses(variable: Variable, name: str) -> list[Index]:
    nodes = walk(*expressions_of(variable.law))
    return list(dict.fromkeys(node for node in nodes if isinstance(node, Index) and node.name == name))
