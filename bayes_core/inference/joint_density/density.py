"""A density to integrate, with what is known of where it has mass and where it is not smooth."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
from msgspec import Struct, field

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.model.expressions import Expr

Values = Mapping[str, Floats]


class LogTerm(Struct, frozen=True, eq=False):
    """One addend of the log density. `cost` counts the rows of data that it goes through for each point."""

    names: tuple[str, ...]
    log_density: Callable[[Values], Floats]
    cost: int = 1


class Breakpoint(Struct, frozen=True, eq=False):
    """The density has a kink or a jump where `gap` is 0, for each row of the columns. Past a boundary it is 0."""

    gap: Expr
    columns: Values = field(default_factory=dict)
    is_boundary: bool = False


class LogDensity(Struct, frozen=True, eq=False):
    """Modes are sought from each unknown's `guesses` and from `starts`. No grid steps over its `landmarks`."""

    transforms: tuple[Transform, ...]
    terms: tuple[LogTerm, ...]
    breakpoints: tuple[Breakpoint, ...] = ()
    guesses: Values = field(default_factory=dict)
    starts: tuple[Values, ...] = ()
    landmarks: Values = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(transform.name for transform in self.transforms)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {transform.name: (transform.low, transform.high) for transform in self.transforms}

    @property
    def cost(self) -> int:
        return sum(term.cost for term in self.terms)

    @property
    def bounds(self) -> Floats:
        return np.array([transform.bounds for transform in self.transforms]).T

    def values(self, positions: Floats) -> dict[str, Floats]:
        """Positions have a last index for the axes."""
        inside = np.clip(positions.reshape(-1, len(self.transforms)), *self.bounds)
        return {
            transform.name: transform.value(column)
            for transform, column in zip(self.transforms, inside.T.copy(), strict=True)
        }

    def log_density(self, values: Values) -> Floats:
        total = np.zeros(len(values[self.transforms[0].name]))
        for term in self.terms:
            total += term.log_density(values)
        return zero_if_undefined(total)

    def log_prob(self, positions: Floats) -> Floats:
        """The log density of the positions."""
        values = self.values(positions)
        total = self.log_density(values) + sum(
            transform.log_jacobian(values[transform.name]) for transform in self.transforms
        )
        return zero_if_undefined(total).reshape(positions.shape[:-1])


def zero_if_undefined(logs: Floats) -> Floats:
    """Arguments are known to be valid, so what is undefined has overflowed, far from any mass."""
    return np.where(logs < np.inf, logs, -np.inf)
