"""From the factors of a model to a LogDensity: each unknown's range, the breakpoints, and where to seek modes."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from bayes_core.distributions import FAMILIES, density_of
from bayes_core.distributions.real_line import Symmetric
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import ImpossibleEvidenceError, ModelError, at
from bayes_core.inference.collapse.factors import DensityFactor, KernelForm, LawForm
from bayes_core.inference.collapse.symbolic import literal
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.density import Breakpoint, LogDensity, Values
from bayes_core.inference.joint_density.modes import find_modes
from bayes_core.inference.joint_density.ranges import range_of
from bayes_core.inference.joint_density.terms import FactorBatch, batches, design
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.model.expressions import Binary, Expr, Negate, names_in, rewrite
from bayes_core.model.laws import distributions_of
from bayes_core.model.model import Distribution, Interval, Mixture, Variable
from bayes_core.model.symbolic import ZERO
from bayes_core.structs import replace

_LEVELS = np.array([0.5, 0.02, 0.98])
_MOST_FITS = 400
_MOST_CUTS = 6
_MOST_SUMMANDS = 64
# In standard deviations.
_SUMMAND_WIDTH = 4
_FIT_WORK = 4_000_000


def folded(expression: Expr, scope: Mapping[str, Any], unknowns: Collection[str]) -> Expr:
    """With a number for each named constant."""

    def rule(node: Expr) -> Expr:
        names = names_in(node)
        is_constant = (
            names and all(name not in unknowns for name in names) and np.ndim(algebra.floats(node, scope)) == 0
        )
        return literal(float(algebra.floats(node, scope))) if is_constant else node

    return rewrite(expression, rule)


def transform_of(variable: Variable, scope: Mapping[str, Any], earlier: Sequence[Transform]) -> Transform:
    """The values that its prior and its declared range allow, for any values of the earlier unknowns."""
    ranges = {transform.name: (transform.low, transform.high) for transform in earlier}

    def bound(law: Distribution, side: int) -> float:
        family = FAMILIES[law.family]
        widest, end = float(family.widest[side]), law.get(family.end_arguments[side] or "")
        if end is None:
            return widest
        return (max, min)[side](widest, range_of(folded(end, scope, list(ranges)), ranges)[side])

    lows, highs = ([bound(law, side) for law in distributions_of(variable.law)] for side in (0, 1))
    low, high = min(lows, default=-math.inf), max(highs, default=math.inf)
    if isinstance(variable.domain, Interval):
        low, high = max(low, float(variable.domain.low)), min(high, float(variable.domain.high))
    if not low < high:
        raise ModelError("quadrature.empty_range", name=variable.name, place=variable.place)
    return Transform(variable.name, float(low), float(high))


def typical(variable: Variable, transform: Transform, scope: Mapping[str, Any]) -> Floats:
    """Quantiles of each part of its prior, the first being a median. The scope has a value for each parent."""
    parts = (density_of(law, scope) for law in distributions_of(variable.law))
    found = np.concatenate([np.empty(0), *(np.ravel(part.quantiles(_LEVELS)) for part in parts if part.proper)])
    return np.append(found[(found > transform.low) & (found < transform.high)], transform.value(np.zeros(1)))


def extended(
    base: LogDensity, variables: Sequence[Variable], factors: Sequence[DensityFactor], scope: Mapping[str, Any]
) -> LogDensity:
    """The density with more unknowns and more factors."""
    transforms, guesses, landmarks = list(base.transforms), dict(base.guesses), dict(base.landmarks)
    for variable in variables:
        with at(variable.place):
            transforms.append(transform_of(variable, scope, transforms))
            middles = {**scope, **{name: each[:1] for name, each in guesses.items()}}
            guesses[variable.name] = typical(variable, transforms[-1], middles)
        if isinstance(variable.law, Mixture):
            # A narrow component in the tail of a wide one may make no mode.
            landmarks[variable.name] = guesses[variable.name][:-1]
    batched = batches(factors, [transform.name for transform in transforms])
    breakpoints = (*base.breakpoints, *(edge for batch in batched for edge in _breakpoints(batch)))
    terms = (*base.terms, *(batch.term() for batch in batched))
    starts = (*base.starts, *(start for batch in batched for start in _fits(batch)))
    for near_mode in (each for batch in batched for each in _summand_modes(batch, transforms, guesses)):
        starts += ({name: each[:1] for name, each in near_mode.items()},)
        landmarks |= {name: np.append(landmarks.get(name, []), each) for name, each in near_mode.items()}
    for batch in batched:
        for name in batch.names:
            guesses[name] = np.append(guesses[name], _sizes(batch))
    for name in guesses:
        guesses[name] = np.append(guesses[name], _between_breakpoints(name, breakpoints, list(guesses)))
    return LogDensity(tuple(transforms), terms, breakpoints, guesses, starts, landmarks)


def _summand_modes(batch: FactorBatch, transforms: Sequence[Transform], guesses: Values) -> Iterator[Values]:
    """A kernel that is a sum is a mixture. A narrow summand is found only by looking for its own mode."""
    summands = _summands(batch.arguments[0]) if isinstance(batch.form, KernelForm) else []
    for summand in summands if len(summands) > 1 else ():
        if own := tuple(each for each in transforms if each.name in names_in(summand)):
            term = replace(batch, arguments=(summand,), names=tuple(each.name for each in own)).term()
            alone = LogDensity(own, (term,), guesses=guesses)
            for mode in find_modes(alone)[:1]:
                if mode.settled:
                    yield alone.values(mode.centre + _SUMMAND_WIDTH * (mode.nearby - mode.centre))


def _summands(kernel: Expr) -> list[Expr]:
    """With products multiplied out, and without signs."""
    match kernel:
        case Binary("+" | "-", left, right):
            return _summands(left) + _summands(right)
        case Binary("*", left, right):
            return [Binary("*", a, b) for a, b in islice(product(_summands(left), _summands(right)), _MOST_SUMMANDS)]
        case Binary("/", above, below):
            return [Binary("/", each, below) for each in _summands(above)]
        case Negate(operand):
            return _summands(operand)
    return [kernel]


def _between_breakpoints(name: str, breakpoints: Sequence[Breakpoint], unknowns: Sequence[str]) -> Floats:
    """All the mass may lie in a window, such as 1 < T < 2, that no quantile of the prior falls into."""
    own = (edge for edge in breakpoints if [each for each in names_in(edge.gap) if each in unknowns] == [name])
    found = (np.ravel(root) for edge in own for root in algebra.roots(edge.gap, name, np.zeros(1), edge.columns) or ())
    cuts = np.unique(np.concatenate([np.empty(0), *found]))
    cuts = cuts[np.isfinite(cuts)]
    return (cuts[1:] + cuts[:-1]) / 2 if len(cuts) <= _MOST_CUTS else np.empty(0)


def _parts(batch: FactorBatch) -> Iterator[tuple[str, dict[str, Expr]]]:
    """The family and the arguments of each distribution in the batch's law."""
    if isinstance(batch.form, LawForm):
        for law in distributions_of(batch.form.law):
            numbered = ((name, names_in(value)) for name, value in law.arguments)
            yield law.family, {name: batch.arguments[int(places[0]) + 1] for name, places in numbered}


def _breakpoints(batch: FactorBatch) -> Iterator[Breakpoint]:
    value = batch.arguments[0]
    parts = list(_parts(batch))
    found = [(kink, False) for argument in batch.arguments for kink in algebra.kinks(argument)]
    for family, arguments in parts:
        is_whole = len(parts) == 1
        declared = FAMILIES[family]
        low, high = declared.end_arguments
        if low:
            found.append((Binary("-", value, arguments[low]), is_whole))
        if high and (low or not declared.discrete):
            found.append((Binary("-", arguments[high], value), is_whole))
        if declared.corner_argument:
            found.append((Binary("-", value, arguments[declared.corner_argument]), False))
        if not is_whole and not declared.discrete and declared.widest == (0, math.inf):
            found.append((value, False))
    for gap, is_boundary in found:
        if any(name in batch.names for name in names_in(gap)):
            yield Breakpoint(gap, batch.columns, is_boundary)


def tightened(density: LogDensity) -> LogDensity:
    """Boundaries in one unknown become the ends of its range: data from Uniform(0, θ) put θ above their maximum."""
    transforms, breakpoints = {transform.name: transform for transform in density.transforms}, []
    for edge in density.breakpoints:
        name, *others = (each for each in names_in(edge.gap) if each in transforms)
        is_simple = edge.is_boundary and not others and not any(algebra.divisors(edge.gap))
        found = algebra.roots(edge.gap, name, np.zeros(1), edge.columns) if is_simple else None
        if found is None or len(found) > 1 or not np.isfinite(found[0]).all():
            breakpoints.append(edge)
            continue
        rising = np.broadcast_to(
            algebra.derivative(edge.gap, name, {**edge.columns, name: found[0]}) > 0, found[0].shape
        )
        transform = transforms[name]
        low, high = found[0][rising].max(initial=transform.low), found[0][~rising].min(initial=transform.high)
        if not low < high:
            raise ImpossibleEvidenceError("quadrature.impossible_everywhere", name=name)
        transforms[name] = Transform(name, float(low) + 0.0, float(high) + 0.0)
    return replace(density, transforms=tuple(transforms.values()), breakpoints=tuple(breakpoints))


def _sizes(batch: FactorBatch) -> Floats:
    """The level and spread of the data, near which a location, a scale or a rate is likely to lie."""
    value = batch.arguments[0]
    if not isinstance(batch.form, LawForm) or any(name in batch.names for name in names_in(value)):
        return np.empty(0)
    data = algebra.floats(value, batch.columns)
    sizes = np.array([data.min(), data.mean(), data.max(), data.std(), data.var(), 1 / data.mean(), 2 * data.max()])
    return np.asarray(sizes[np.isfinite(sizes)])


def _fits(batch: FactorBatch) -> Iterator[Values]:
    """Least squares, and where tails are heavy, exact fits to a few rows: each outlier can have a mode of its own."""
    parts = list(_parts(batch))
    for family, arguments in parts:
        centre = arguments.get("mean", arguments.get("loc", ZERO))
        if not issubclass(FAMILIES[family], Symmetric):
            continue
        if not (fitted := design(batch, batch.arguments[0], centre)) or not fitted[0]:
            continue
        coefficients, matrix, response = fitted
        sizes = np.abs(matrix).max(axis=0) + 1e-300
        solutions = np.linalg.lstsq(matrix / sizes, response, rcond=1e-14)[0][None]
        if family != "Normal" or len(parts) > 1:
            subsets = _subsets(len(response), len(coefficients))
            exact = np.linalg.pinv(matrix[subsets] / sizes) @ response[subsets, None]
            solutions = np.concatenate([solutions, exact[..., 0]])
        start: dict[str, Floats] = {}
        for coefficient, goals in zip(coefficients, (solutions / sizes).T, strict=True):
            name, *others = (each for each in names_in(coefficient) if each in batch.names)
            if not others and (found := algebra.roots(coefficient, name, goals, batch.columns)):
                start[name] = found[0]
        if start:
            yield start


def _subsets(rows: int, size: int) -> Any:
    most = max(min(_MOST_FITS, _FIT_WORK // rows), 5)
    if math.comb(rows, size) <= most:
        return np.array(list(islice(combinations(range(rows), size), most)), dtype=np.intp).reshape(-1, size)
    if size == 1:
        return np.linspace(0, rows - 1, most).round().astype(np.intp)[:, None]
    return np.random.default_rng(0).integers(rows, size=(most, size))
