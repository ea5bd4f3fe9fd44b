"""The expected utility of many actions at once, where one uncertain quantity has a known distribution."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.inference.joint_density.algebra import kinks
from bayes_core.inference.joint_density.zeros import scanned_zeros
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Expr, names_in
from bayes_core.numerics.panels import gauss_legendre

UNCERTAIN = "uncertain quantity"
_PANEL_POINTS = 10
_CELLS_AT_ONCE = 2**17


class UtilityIntegral(Struct, frozen=True, eq=False, dict=True):
    """`utility` names the `decision`, UNCERTAIN and constants. With no `distribution`, nothing is uncertain."""

    utility: Expr
    decision: str
    distribution: Univariate | None
    constants: Scope

    @cached_property
    def _masses(self) -> tuple[Floats, Floats] | None:
        if self.distribution is None:
            return np.zeros(1), np.ones(1)
        if not self.distribution.discrete:
            return None
        finite = Finite.tabulated(self.distribution, 1e-15)
        return finite.positions[finite.masses > 0], finite.masses[finite.masses > 0]

    @cached_property
    def landmarks(self) -> Floats:
        """The values with mass; or the edges of panels, at quantiles that reach far into the tails."""
        if self._masses:
            return self._masses[0]
        assert self.distribution is not None
        reach = 30 if self.distribution.has_formula else 18
        edges = self.distribution.quantiles(1 / (1 + np.exp(-np.arange(-reach, reach + 1.0))))
        between = np.linspace(edges[reach - 5], edges[reach + 5], 12)
        edges = np.concatenate([edges, between, self.distribution.landmarks()])
        return np.unique(edges[np.isfinite(edges)])

    @property
    def cost(self) -> int:
        """Values of the utility for each action."""
        return len(self.landmarks) * (1 if self._masses else _PANEL_POINTS)

    @cached_property
    def _gaps(self) -> list[Expr]:
        """The utility has a jump or a corner where one of these is 0."""
        return [gap for gap in dict.fromkeys(kinks(self.utility)) if UNCERTAIN in names_in(gap)]

    def _at(self, expression: Expr, actions: Floats, points: Floats) -> Floats:
        found = evaluate(expression, {**self.constants, self.decision: actions, UNCERTAIN: points})
        return np.broadcast_to(np.asarray(found, np.float64), np.broadcast_shapes(actions.shape, points.shape))

    @np.errstate(all="ignore")
    def __call__(self, actions: Floats) -> Floats:
        step = max(_CELLS_AT_ONCE // self.cost, 1)
        edges = None if self._masses else self._edges(actions)
        found = []
        for start in range(0, len(actions), step):
            rows = slice(start, start + step)
            points, weights = self._masses or self._rule(np.asarray(edges)[rows])
            terms = np.where(weights > 0, self._at(self.utility, actions[rows, None], points) * weights, 0)
            found.append(terms.sum(axis=1) / weights.sum(axis=-1))
        return np.concatenate(found)

    def _edges(self, actions: Floats) -> Floats:
        """For each action, the panels' edges and the points at which its utility is not smooth."""
        edges = np.broadcast_to(self.landmarks, (len(actions), len(self.landmarks)))
        scope = {**self.constants, self.decision: actions}
        zeros = (np.fmax(scanned_zeros(gap, UNCERTAIN, edges, scope), edges[:, :1]) for gap in self._gaps)
        return np.sort(np.concatenate([edges, *zeros], axis=1), axis=1)

    @cached_property
    def _whole_panels(self) -> tuple[Floats, Floats]:
        return self._panels(self.landmarks[:-1], self.landmarks[1:])

    def _panels(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        assert self.distribution is not None
        points, weights = gauss_legendre(low, high, _PANEL_POINTS)
        weights = weights * np.exp(self.distribution.log_density(points.ravel())).reshape(points.shape)
        return points, np.where(np.isfinite(weights), weights, 0)

    def _rule(self, edges: Floats) -> tuple[Floats, Floats]:
        """Gauss-Legendre points and weights. The density is taken anew only on the panels that were cut."""
        low, high, fixed = edges[:, :-1], edges[:, 1:], self.landmarks
        panel = np.minimum(np.searchsorted(fixed, low), len(fixed) - 2)
        is_cut = (low != fixed[panel]) | (high != fixed[panel + 1])
        points, weights = (each[panel] for each in self._whole_panels)
        if is_cut.any():
            points[is_cut], weights[is_cut] = self._panels(low[is_cut], high[is_cut])
        return points.reshape(len(edges), -1), weights.reshape(len(edges), -1)
