"""A density whose modes have been found, and its integrals: each to the digits asked for, or refused."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import NoAnswerError
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.density import Breakpoint, LogDensity, LogTerm, Values, zero_if_undefined
from bayes_core.inference.joint_density.modes import LocalMode, distant_mass, rounding_noise
from bayes_core.inference.joint_density.ranges import range_of
from bayes_core.inference.quadrature.adaptive import Sums
from bayes_core.inference.quadrature.grid import MOST_KINKS, NestedGrid, Weights, WorkLimit, usual_order
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, names_in
from bayes_core.structs import replace

# By the number of unknowns. Finer grids cost little in one or two.
_TOLERANCES = (1e-11, 1e-9, 3e-7, 1e-6)
# Past this cost of a point, finer grids do cost much.
_COSTLY = 5_000
_FINEST = 1e-14
# A term of more rows keeps its values at so many sets of points, where points × rows are so many.
_FEW_ROWS, _MOST_KEPT, _WORTH_KEEPING = 10, 32, 5_000
# About the points that a marginal of the easiest density needs.
_LEAST_POINTS = (600, 20_000, 300_000, 1_000_000)
# Past these digits, each of three or more axes needs points in proportion.
_CHEAP_DIGITS = 6
# A grid that has taken so many times the least work, and the usual limit too, is given up.
_MOST_EXCESS = 4


class Integral(Struct, frozen=True):
    """The logs of an integral's parts, their largest relative error, and how many points it took."""

    logs: Floats
    error: float
    points: int

    @classmethod
    def of(cls, sums: Sums, points: int) -> Integral:
        shares = np.exp(sums.error[0] - sums.mass[0])
        return cls(sums.mass[0], float(shares[~np.isneginf(sums.error[0])].max(initial=0)), points)


def imprecise(what: Message, digits: int) -> NoAnswerError:
    return NoAnswerError("quadrature.imprecise", what=what, digits=digits)


def least_work(density: LogDensity, digits: int = 0) -> int:
    size = len(density.transforms)
    growth = max(digits / _CHEAP_DIGITS, 1) ** size if size > 2 else 1
    return int(_LEAST_POINTS[size - 1] * growth) * density.cost


def kinked_work(density: LogDensity) -> int:
    """Each kink ends a panel. One in several unknowns, as in a median regression, also makes the outer lines rough."""
    shared = (edge for edge in density.breakpoints if len(set(names_in(edge.gap)) & set(density.names)) > 1)
    kinks = sum(max(map(np.size, edge.columns.values()), default=1) for edge in shared if not edge.is_boundary)
    return least_work(density) * min(kinks, MOST_KINKS)


def excess_work(density: LogDensity, digits: int) -> Message | None:
    """Why a grid over this density would pass the limit of work, if it would."""
    size = len(density.transforms)
    if size > len(_TOLERANCES):
        return Message("quadrature.too_many_quantities", count=size, names=density.names)
    if least_work(density) > limits.QUADRATURE_WORK:
        return Message("quadrature.too_many_rows", rows=f"{density.cost:,}", count=size)
    if least_work(density, digits) > limits.QUADRATURE_WORK:
        return Message("quadrature.too_many_digits", rows=f"{density.cost:,}", count=size, digits=digits)
    return None


def _remembering(term: LogTerm) -> LogTerm:
    """Grids that differ only in their weights begin on the same points, so a costly term keeps its latest values."""
    kept: dict[bytes, Floats] = {}

    def log_density(values: Values) -> Floats:
        if len(values[term.names[0]]) * term.cost < _WORTH_KEEPING:
            return term.log_density(values)
        key = hashlib.sha256(b"".join(values[name].tobytes() for name in term.names)).digest()
        kept[key] = kept.pop(key) if key in kept else term.log_density(values)
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]
        return kept[key]

    return replace(term, log_density=log_density)


class Integrator:
    def __init__(self, density: LogDensity, modes: Sequence[LocalMode], digits: int) -> None:
        far = distant_mass(density, modes[0])
        landmarks = {
            transform.name: np.append(density.landmarks.get(transform.name, []), transform.value(far[transform.name]))
            for transform in density.transforms
        }
        terms = tuple(_remembering(term) if term.names and term.cost > _FEW_ROWS else term for term in density.terms)
        self.density, self.modes, self.digits = replace(density, terms=terms, landmarks=landmarks), tuple(modes), digits
        self._least = max(30 * rounding_noise(density, modes[0]), _FINEST)
        usual = _TOLERANCES[max(len(density.transforms) - 1, 2 if density.cost > _COSTLY else 0)]
        # The errors of nested lines add up, in three unknowns to some 50 times the tolerance.
        asked = (0.3 if len(density.transforms) > 2 else 1) * 10.0 ** -(digits + 2)
        self.tolerance = max(min(usual, asked), self._least)
        self.allowed = 0.2 * 10.0**-digits

    @cached_property
    def whole(self) -> Integral:
        return self.integral()

    def near_mode(self) -> dict[str, Floats]:
        return self.density.values(self.modes[0].nearby)

    def grid(
        self,
        first: Sequence[str],
        density: LogDensity | None = None,
        parts: Weights | None = None,
        work_limit: WorkLimit | None = None,
    ) -> NestedGrid:
        order = sorted(usual_order(self.density), key=lambda name: name not in first)
        return NestedGrid(
            density or self.density, self.modes, order, self.tolerance, parts, work_limit or self.work_limit()
        )

    def work_limit(self) -> WorkLimit:
        return WorkLimit(max(limits.QUADRATURE_WORK, _MOST_EXCESS * least_work(self.density, self.digits)))

    def integral(self, parts: Weights | None = None, kinks: Sequence[Expr] = (), fineness: float = 1) -> Integral:
        """The weights have a kink or a jump where any of `kinks` is 0."""
        density = replace(self.density, breakpoints=(*self.density.breakpoints, *map(Breakpoint, kinks)))
        tolerance = max(self.tolerance * fineness, self._least)
        grid = NestedGrid(density, self.modes, usual_order(density), tolerance, parts, self.work_limit())
        weights = np.median(parts.logs(self.near_mode()), axis=0) if parts else np.zeros(1)
        expected = self.modes[0].log_mass + weights - 3 if self.modes[0].settled else weights - np.inf
        return Integral.of(grid.total(zero_if_undefined(expected)), grid.points)

    def within(self, event: Expr) -> Integral:
        """The integral over an event. Its boundary is found on each line, and panels end there."""

        def holds(values: Mapping[str, Floats]) -> Floats:
            return np.where(algebra.floats(event, values) != 0, 0.0, -np.inf)

        names, order = names_in(event), usual_order(self.density)
        breakpoints = (
            Breakpoint(gap, is_boundary=True) for gap in (*algebra.kinks(event), *algebra.zeros_of_divisors(event))
        )
        density = replace(self.density, breakpoints=(*self.density.breakpoints, *breakpoints))
        if order[-1] in names:
            grid = self.grid((), density, Weights(1, lambda values: holds(values)[:, None], names))
        else:
            grid = self.grid((), replace(density, terms=(*density.terms, LogTerm(names, holds))))
        return Integral.of(grid.total(), grid.points)

    def require(self, error: float, what: Message) -> None:
        if not error <= self.allowed:
            raise imprecise(what, self.digits)


Integrate = Callable[[Weights, float], Integral]


def average(integrator: Integrator, quantity: Expr, integrate: Integrate, what: Message) -> tuple[float, float]:
    """The sign and the log size of a mean that is known to exist. `integrate` takes the weights and a fineness."""
    low, high = range_of(quantity, integrator.density.ranges)
    if low >= 0 or high <= 0:
        found = integrate(_weights(lambda values: [algebra.log_size(quantity, values)], 1, quantity), 1)
        integrator.require(found.error, what)
        return 1 if low >= 0 else -1, float(found.logs[1] - found.logs[0])
    nearby = algebra.floats(quantity, integrator.near_mode())
    nearby = nearby[np.isfinite(nearby)] if np.isfinite(nearby).any() else np.zeros(1)
    centre, unit = float(nearby[0]), 2 * float(np.ptp(nearby)) or 1.0

    def halves(values: Mapping[str, Floats]) -> list[Floats]:
        """z = (e^a - e^-a) / 2 for a = asinh z: two weights that are positive and smooth."""
        angle = np.arcsinh((algebra.floats(quantity, values) - centre) / unit)
        return [angle, -angle]

    for fineness in (1, 1e-3 if len(integrator.density.transforms) < 3 else 0.05):
        found = integrate(_weights(halves, 2, quantity), fineness)
        above, below = np.exp(found.logs[1:] - found.logs[0]).tolist()
        mean, uncertainty = centre + unit * (above - below) / 2, unit * (above + below) * (found.error + _FINEST)
        if mean and uncertainty <= 2 * integrator.allowed * abs(mean):
            return math.copysign(1, mean), math.log(abs(mean))
        if abs(mean) <= uncertainty / 10 and found.error < integrator.allowed / 10:
            # Zero has no significant digits. This is zero to many more digits of its spread than are shown.
            return 1, -math.inf
    raise imprecise(what, integrator.digits)


def _weights(logs: Callable[[Mapping[str, Floats]], list[Floats]], count: int, quantity: Expr) -> Weights:
    """After the weight 1, so that a mean and its normalising constant come from one grid."""
    return Weights(
        count + 1, lambda values: np.stack(np.broadcast_arrays(0.0, *logs(values)), axis=1), names_in(quantity)
    )
