"""Joint draws of a model's variables given the data, from which pictures are made. No printed number uses them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.distributions import Density, density_of
from bayes_core.distributions.inversion import drawn_at
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import NoAnswerError
from bayes_core.inference.engine import Engine
from bayes_core.inference.log_density import scope_of
from bayes_core.inference.registry import Component
from bayes_core.model import questions as q
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Expr, Index, Name, rewrite
from bayes_core.model.laws import is_discrete, is_vector
from bayes_core.model.model import Distribution, Interval, Variable
from bayes_core.model.scope import members_of, variables_in
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.structs import replace

_COUNT = 8_000
_COUNT_BY_BISECTION = 2_000
_SEED = 0
# A plot shows a large count no more closely than this.
_PRECISION = 1e-3
Positions = NDArray[np.intp]


class Simulation:
    """Each array has a row for each draw, and a column for each member of a plate or each row of data."""

    def __init__(self, engine: Engine, given: q.Terms) -> None:
        condition = engine.condition(given)
        self.model, self.is_informed = condition.model, condition.is_informed
        self._engine, self._generator = engine, np.random.default_rng(_SEED)
        self._known = scope_of(self.model)
        self._drawn: dict[str, Floats] = {}
        for part in engine.posterior(condition, []).parts if self.is_informed else ():
            found = self._of_part(part)
            for name in part.conditioned.unknowns:
                own = members_of(self.model, name) or (name,)
                self._drawn[name] = np.stack([found[each] for each in own], axis=1)

    def _of_part(self, part: Component) -> Mapping[str, Floats]:
        unknowns = part.conditioned.unknowns
        found = part.posterior.draws(_COUNT, self._generator)
        if found is None and len(unknowns) == 1 and not members_of(self.model, unknowns[0]):
            marginal = part.posterior.marginal(Name(unknowns[0]))
            found = {unknowns[0]: marginal.value.quantiles(self._levels(1)[:, 0])} if marginal else None
        if found is None:
            sampler = Engine(self._engine.model, replace(self._engine.options, method="importance"))
            found = sampler.methods.simplest(part.conditioned).posterior.draws(_COUNT, self._generator)
        if found is None:
            raise NoAnswerError("summaries.no_draws", name=unknowns[0])
        return found

    def _levels(self, columns: int, count: int = _COUNT) -> Floats:
        """Evenly spread probabilities, in a random order down each column."""
        levels = np.broadcast_to((np.arange(count)[:, None] + 0.5) / count, (count, columns))
        return self._generator.permuted(levels, axis=0)

    def values(self, name: str) -> Floats:
        """Of an unknown. One that the data say nothing about is drawn from its own law."""
        if name not in self._drawn:
            variable = self.model.variables[name]
            size = len(members_of(self.model, name)) or 1
            self._drawn[name] = self.drawn_from(variable, np.arange(size), self._levels(size))
        return self._drawn[name]

    def bound(
        self, formula: Expr, rows: Positions, count: int, fixed: Mapping[str, Floats]
    ) -> tuple[Expr, dict[str, Any]]:
        """The formula in plain names, and their values in these rows. `fixed` has other values for some names."""
        scope = dict(self._known)

        def plain(node: Expr) -> Expr:
            if isinstance(node, Index):
                index = node.indices[0]
                at = rows if isinstance(index, Name) and index.name not in scope else self._positions(index, scope)
                scope[spell(node)] = self._read(node.name, at, count, fixed)
                return Name(spell(node))
            if isinstance(node, Name) and node.name not in self._known:
                for owner in variables_in(self.model, node):
                    member = (members_of(self.model, owner) or (owner,)).index(node.name)
                    scope[node.name] = fixed.get(node.name, self.values(owner)[:count, member, None])
            return node

        return rewrite(formula, plain), scope

    def _positions(self, index: Expr, scope: Mapping[str, Any]) -> Positions:
        return np.asarray(evaluate(index, scope), dtype=np.intp).ravel() - 1

    def _read(self, name: str, at: Positions, count: int, fixed: Mapping[str, Floats]) -> Floats:
        if name in fixed:
            return fixed[name]
        series = self._known.get(name)
        return series.floats[None, at] if isinstance(series, Series) else self.values(name)[:count, at]

    def evaluated(self, formula: Expr, rows: Positions, fixed: Mapping[str, Floats], count: int = _COUNT) -> Floats:
        return np.asarray(evaluate(*self.bound(formula, rows, count, fixed)), dtype=np.float64)

    def law_of(self, variable: Variable, rows: Positions, count: int, fixed: Mapping[str, Floats]) -> Density:
        law = variable.law
        if (
            not isinstance(law, Distribution)
            or is_vector(variable)
            or law.family == "Categorical"
            or variable.plates[1:]
        ):
            raise NoAnswerError("summaries.no_draws", name=variable.name)
        scope = {key: self.evaluated(each, rows, fixed, count) for key, each in law.arguments}
        return density_of(replace(law, arguments=tuple((key, Name(key)) for key in scope)), scope)

    def drawn_from(
        self, variable: Variable, rows: Positions, levels: Floats, fixed: Mapping[str, Floats] | None = None
    ) -> Floats:
        law, domain = self.law_of(variable, rows, len(levels), fixed or {}), variable.domain
        if not law.proper or (domain is not None and law.discrete):
            raise NoAnswerError("summaries.no_draws", name=variable.name)
        if isinstance(domain, Interval):
            low, high = law.cdfs(float(domain.low)), law.cdfs(float(domain.high))
            levels = low + levels * (high - low)
        return drawn_at(law, levels, _PRECISION)

    def replicated(self, variable: Variable, rows: Positions, count: int) -> Floats:
        """New data for these rows, once for each of so many draws."""
        return self.drawn_from(variable, rows, self._generator.random((count, len(rows))))

    def predicted(self, variable: Variable, fixed: Mapping[str, Floats]) -> Floats:
        """A new observation at each of the fixed values. Each draw keeps its noise, so that a band is smooth."""
        levels = self._levels(1, _COUNT_BY_BISECTION if is_discrete(variable) else _COUNT)
        return self.drawn_from(variable, np.zeros(1, dtype=np.intp), levels, fixed)
