"""A weighted average of distributions: a mixture prior, or a posterior averaged over a discrete unknown."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from bayes_core import limits
from bayes_core.answers.answer import NamedDistribution
from bayes_core.distributions.base import Density
from bayes_core.distributions.bounded import Uniform
from bayes_core.distributions.constraints import Parameter
from bayes_core.distributions.family import ZERO
from bayes_core.distributions.finite import TIE, UnsettledError, log_total
from bayes_core.distributions.positive import Pareto
from bayes_core.distributions.special import Floats, floats
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError
from bayes_core.model.evaluation import Scalar
from bayes_core.numerics import reals
from bayes_core.numerics.roots import bracket, falling_root, first_whole
from bayes_core.numerics.rounding import Real, to_log
from bayes_core.structs import replace

_LARGEST = 1e307
_MOST_MARKED_PARTS = 12
_MARKED_LEVELS = np.array([1e-6, 0.025, 0.25, 0.5, 0.75, 0.975, 1 - 1e-6])


def require_few_numerical(parts: int) -> None:
    """Of the parts that have no formula, in an average whose quantiles are sought."""
    if parts > limits.BLENDED_GRIDS:
        raise LimitError("distributions.many_numeric_parts", count=f"{parts:,}", limit=limits.BLENDED_GRIDS)


def settled_average(weights: Sequence[Real], values: Iterable[Real], cut: Sequence[int]) -> Real:
    """Refuses an endless average whose terms at the `cut` still count."""
    terms = list(map(reals.product, weights, values))
    if cut:
        sizes = np.array([to_log(max(term, -term)) for term in terms])
        if sizes[cut].max() > sizes.max() + math.log(TIE):
            raise UnsettledError
    return reals.total(terms)


@dataclass(frozen=True, eq=False)
class MixtureDistribution(Density):
    """The parts are all discrete or all continuous, and the weights sum to 1.

    `cut` numbers the parts at which an endless list of them was cut off. `is_listed` lets an answer name each part.
    """

    weights: Sequence[Real]
    parts: Sequence[Univariate]
    cut: Sequence[int] = ()
    is_listed: bool = False

    broadcasts = False

    @property
    def family(self) -> str:
        return "Mixture"

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return ("weights", tuple(self.weights)), ("components", tuple(part.named for part in self.parts))

    @property
    def named(self) -> NamedDistribution | None:
        return super().named if self.is_listed and all(part.named for part in self.parts) else None

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self.parts[0].discrete

    @property
    def fractional_values(self) -> Sequence[Scalar]:
        return sorted({value for part in self.parts for value in part.fractional_values})

    @cached_property
    def _densities(self) -> list[Density]:
        return [part for part in self.parts if isinstance(part, Density)]

    @cached_property
    def _numerical_parts(self) -> int:
        return sum(not part.has_formula for part in self.parts)

    @property
    def has_formula(self) -> bool:
        return not self._numerical_parts

    @cached_property
    def _is_single(self) -> bool:
        return all(part._is_single for part in self._densities)

    @cached_property
    def support(self) -> tuple[Parameter, Parameter]:
        lows, highs = zip(*(part.support for part in self.parts), strict=True)
        if self._is_single:
            return min(lows), max(highs)
        return reduce(np.minimum, map(floats, lows)), reduce(np.maximum, map(floats, highs))

    @cached_property
    def _log_weights(self) -> Floats:
        return np.array([to_log(weight) for weight in self.weights])

    @cached_property
    def _stacked(self) -> Density | None:
        """All the parts at once, with arrays for parameters, where they are of one family."""
        first = self.parts[0]
        if not (isinstance(first, Density) and first.broadcasts and self._is_single):
            return None
        if any(type(part) is not type(first) for part in self.parts):
            return None
        arrays = {}
        for name in first.field_values:
            values = [getattr(part, name) for part in self.parts]
            if all(isinstance(value, Real) for value in values):
                arrays[name] = np.array(values, dtype=np.float64)
            elif any(value != values[0] for value in values):
                return None
        return replace(first, **arrays) if arrays else None  # type: ignore[type-var]

    def _of_parts(self, method: str, x: Floats) -> Floats:
        """What a method gives for each part, along a new last axis."""
        if self._stacked is not None:
            return getattr(self._stacked, method)(np.asarray(x)[..., None])
        # A sum over a few parts is far quicker where each part's values lie together in memory.
        return np.moveaxis(np.stack(np.broadcast_arrays(*(getattr(part, method)(x) for part in self.parts))), 0, -1)

    def _log_average(self, method: str, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            terms = self._of_parts(method, x) + self._log_weights
            top = np.nan_to_num(terms.max(axis=-1), posinf=0, neginf=0)
            return np.log(np.exp(terms - top[..., None]).sum(axis=-1)) + top

    def log_density(self, x: Scalar | Floats) -> Floats:
        return self._log_average("log_density", floats(x))

    def _log_tail(self, x: Floats, *, upper: bool) -> Floats:
        return np.minimum(self._log_average("log_survivals" if upper else "log_cdfs", x), 0)

    def _cdf(self, x: Floats) -> Floats:
        return self._float_tail(x, upper=False)

    def _sf(self, x: Floats) -> Floats:
        return self._float_tail(x, upper=True)

    def _float_tail(self, x: Floats, *, upper: bool) -> Floats:
        return self._of_parts("survivals" if upper else "cdfs", x) @ np.exp(self._log_weights)

    def _tail_at(self, x: Scalar, *, upper: bool) -> Real:
        if not self.support[0] <= x < self.support[1]:
            return super()._tail_at(x, upper=upper)
        # A point that is a float comes from a search, which needs speed and no fractions.
        if (
            self._stacked is not None
            and isinstance(x, float)
            and (tail := float(self._float_tail(x, upper=upper))) > 1e-280
        ):
            return tail
        return reals.weighted_total(self.weights, (part.survival(x) if upper else part.cdf(x) for part in self.parts))

    def _exact_cdf(self, x: Fraction) -> Scalar | None:
        value = self.cdf(x) if self.has_formula else None
        return value if isinstance(value, Fraction) else None

    def density_at(self, point: Real) -> Real:
        return reals.weighted_total(self.weights, (part.density_at(point) for part in self.parts))

    def check_parameters(self) -> None:
        for part in self._densities:
            part.check_parameters()

    def mean(self) -> Parameter:
        return settled_average(self.weights, (part.mean() for part in self.parts), self.cut)

    def variance(self) -> Parameter:
        mean = self.mean()
        gaps = (reals.difference(part.mean(), mean) for part in self.parts)
        pairs = zip(self.parts, gaps, strict=True)
        return settled_average(
            self.weights, (reals.total((part.variance(), reals.product(gap, gap))) for part, gap in pairs), self.cut
        )

    def quantile(self, level: Real) -> Scalar:
        if self.has_formula and not self.discrete:
            return super().quantile(level)
        # A level that is a float only frames a plot or a search.
        found = self._sought(float(min(level, 1 - level)), upper=level > 0.5, roughly=isinstance(level, float))
        return Fraction(found) if self.discrete else found

    def _sought(self, level: float, *, upper: bool, roughly: bool = True) -> float:
        require_few_numerical(self._numerical_parts)
        first, last = map(float, self.support)
        if not 0 < level < 1:
            return last if (level > 0) != upper else first

        def shortfall(x: float) -> float:
            """Positive below the quantile."""
            gap = math.log(max(float(self.survivals(x) if upper else self.cdfs(x)), 1e-320) / level)
            return gap if upper else -gap

        heaviest = self.parts[int(self._log_weights.argmax())]
        near = np.array([level / 2, (1 + level) / 2])
        low, high = np.sort(np.clip(heaviest.quantiles(1 - near if upper else near), -_LARGEST, _LARGEST)).tolist()
        width = max(high - low, 1e-300)
        if self.discrete:
            found = first_whole(lambda k: shortfall(k) <= TIE, (low + high) // 2, first, last)
        else:
            ends = max(first, -_LARGEST), min(last, _LARGEST)
            low, high = bracket(lambda x: shortfall(x) <= 0, high if upper else low, width, *ends)
            found = falling_root(shortfall, low, high, 0, 1e-3 if roughly and not self.has_formula else 1e-12)
        if self.has_formula and (between := self._between_parts(found, level, upper=upper)) is not None:
            found = between
        # What differs from 0 only by rounding is 0.
        return 0.0 if first < 0 < last and abs(found) < 1e-11 * width and abs(shortfall(0.0)) < 1e-12 else found

    def _between_parts(self, near: float, level: float, *, upper: bool) -> float | None:
        """Where whole parts make up the level, as at the median of two distant halves, the cdf is level in floats.

        The quantile is then the point where the lower parts' right tail equals the higher parts' left tail.
        """
        is_lower = self._of_parts("cdfs", floats(near)) > 0.5
        weight = np.exp(self._log_weights[is_lower != upper]).sum()
        if is_lower.all() or not is_lower.any() or abs(weight / level - 1) > 1e-13:
            return None

        def excess(x: float) -> float:
            right, left = (
                self._of_parts(each, floats(x)) + self._log_weights for each in ("log_survivals", "log_cdfs")
            )
            lower, higher = log_total(right[is_lower]), log_total(left[~is_lower])
            return -1.0 if lower == -math.inf else min(lower - higher, 1e3)

        first, last = map(float, self.support)
        if self.discrete:
            return first_whole(lambda k: excess(k) <= TIE, near, first, last)
        return falling_root(excess, *bracket(lambda x: excess(x) <= 0, near, abs(near) * 1e-3 or 1e-3, first, last), 0)

    def peak(self) -> None:
        return None

    def landmarks(self) -> tuple[float, ...]:
        return self._landmarks

    @cached_property
    def _landmarks(self) -> tuple[float, ...]:
        heaviest = np.argsort(-self._log_weights, kind="stable")[:_MOST_MARKED_PARTS]
        heavy = [self.parts[k] for k in heaviest if self._log_weights[k] > math.log(1e-6)]
        points: list[Real] = []
        for part in self.parts if self.is_listed else heavy:
            points += [*part.quantiles(_MARKED_LEVELS), *part.support]
            if part.has_formula and (peak := part.peak()) is not None:
                points.append(peak)
        return tuple(sorted({float(x) for x in points if math.isfinite(x)}))


class UniformPareto(MixtureDistribution):
    """Uniform up to an end that is Pareto: level as far as the minimum, and falling from there."""

    def __init__(self, shape: Scalar, minimum: Scalar) -> None:
        parts = Uniform(ZERO, minimum), Pareto(shape, minimum)
        super().__init__((shape / (shape + 1), 1 / (shape + 1)), parts, is_listed=True)

    @property
    def family(self) -> str:
        return "UniformPareto"

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return self._densities[1].parameters

    # Both parts hold the point where they meet, and it must count once.
    def density_at(self, point: Real) -> Real:
        return max(map(reals.product, self.weights, (part.density_at(point) for part in self.parts)))

    def log_density(self, x: Scalar | Floats) -> Floats:
        pairs = zip(self._log_weights, self._densities, strict=True)
        return np.maximum(*(weight + part.log_density(x) for weight, part in pairs))
