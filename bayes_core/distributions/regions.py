"""Reads an event as a set of values of one quantity, and finds its probability from that quantity's distribution."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from bayes_core.distributions.univariate import Univariate
from bayes_core.model.affine import Affine, linear
from bayes_core.model.evaluation import Scalar, Scope, evaluate_scalar
from bayes_core.model.expressions import (
    Call,
    Compare,
    Comparison,
    Expr,
    Infinity,
    Is,
    Logic,
    Name,
    Negate,
    Not,
    Number,
    number,
    rewrite,
    walk,
)
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real

_MOST_ABSOLUTE_VALUES = 3
_MOST_MASSES_ADDED = 12
_CUT = "#"
_ENDLESS = (Infinity(), Negate(Infinity()))


class Segment(NamedTuple):
    low: Scalar
    high: Scalar
    has_low: bool
    has_high: bool

    def holds(self, point: Scalar) -> bool:
        is_end = (point == self.low and self.has_low) or (point == self.high and self.has_high)
        return is_end or self.low < point < self.high

    def closed(self) -> tuple[float, float]:
        """Ends that belong to it, as near to its own as floats allow."""
        low, high = float(self.low), float(self.high)
        return (
            low if self.has_low or math.isinf(low) else math.nextafter(low, math.inf),
            high if self.has_high or math.isinf(high) else math.nextafter(high, -math.inf),
        )


class Region(Struct, frozen=True):
    """The values of `quantity` at which an event holds, in rising order."""

    quantity: Expr
    stretches: tuple[Segment, ...]


class SegmentProbability(Struct, frozen=True):
    """The probability of one stretch, read from `parts`: masses, or values of the cdf or the survival function."""

    stretch: Segment
    reading: Literal["all", "masses", "below", "above", "cdf", "survival", "narrow"]
    parts: tuple[Real, ...]
    value: Real


def region_of(event: Expr, random: Collection[str], constants: Scope) -> Region | None:
    """None unless every comparison in the event is a bound on one and the same quantity."""
    bounds = _Bounds(random, constants)
    on_line = bounds.rewritten(_without_absolute_values(event))
    if on_line is None or bounds.direction is None:
        return None

    def holds(point: Scalar) -> bool:
        return bool(evaluate_scalar(on_line, {_CUT: point}))

    cuts: list[Scalar] = [-math.inf, *sorted(bounds.cuts), math.inf]
    stretches: list[Segment] = []
    for low, high in pairwise(cuts):
        found = [Segment(low, low, True, True)] if low != -math.inf and holds(Fraction(low)) else []
        if holds(_between(low, high)):
            found.append(Segment(low, high, False, False))
        for stretch in found:
            if stretches and stretches[-1].high == stretch.low and (stretches[-1].has_high or stretch.has_low):
                stretches[-1] = stretches[-1]._replace(high=stretch.high, has_high=stretch.has_high)
            else:
                stretches.append(stretch)
    return Region(bounds.direction.written(), tuple(stretches))


def _between(low: Scalar, high: Scalar) -> Fraction:
    if low == -math.inf:
        return Fraction(0) if high == math.inf else Fraction(high) - 1
    return Fraction(low) + 1 if high == math.inf else (Fraction(low) + Fraction(high)) / 2


def _without_absolute_values(event: Expr) -> Expr:
    """|x| < c holds when x ≥ 0 and x < c, or when x < 0 and -x < c."""
    calls = [node for node in walk(event) if isinstance(node, Call) and node.function == "abs"]
    if not calls or len(calls) > _MOST_ABSOLUTE_VALUES:
        return event
    call = calls[-1]
    positive = Compare((call.argument, number(0)), (">=",))

    def case(condition: Expr, value: Expr) -> Expr:
        return Logic("and", (condition, _without_absolute_values(rewrite(event, lambda n: value if n == call else n))))

    return Logic("or", (case(positive, call.argument), case(Not(positive), Negate(call.argument))))


class _Bounds:
    """Rewrites comparisons as bounds on one direction, which the first of them sets."""

    def __init__(self, random: Collection[str], constants: Scope) -> None:
        self.random, self.constants = random, constants
        self.direction: Affine | None = None
        self.cuts: set[Scalar] = set()

    def rewritten(self, event: Expr) -> Expr | None:
        parts: list[Expr | None]
        match event:
            case Not() | Logic():
                parts = [self.rewritten(child) for child in event.children()]
                shape: Expr = event
            case Compare(operands, signs):
                parts = [self._bound(*pair, sign) for pair, sign in zip(pairwise(operands), signs, strict=True)]
                shape = Logic("and", ())
            case Is(variable, states) if all(state.number is not None for state in states):
                parts = [self._bound(variable, state, "=") for state in states]
                shape = Logic("or", ())
            case _:
                return None
        found = tuple(part for part in parts if part is not None)
        return shape.with_children(found) if len(found) == len(parts) else None

    def _bound(self, left: Expr, right: Expr, sign: Comparison) -> Expr | None:
        if left in _ENDLESS or right in _ENDLESS:
            return Compare(tuple(side if side in _ENDLESS else number(0) for side in (left, right)), (sign,))
        gap = linear(left, self.random, self.constants).minus(linear(right, self.random, self.constants))
        if not gap.terms:
            return Compare((Number(Fraction(gap.offset)), number(0)), (sign,))
        if self.direction is None:
            self.direction = Affine(gap.terms).scaled(1 / gap.terms[0][1])
        multiple = dict(gap.terms).get(self.direction.terms[0][0])
        if multiple is None or gap.minus(self.direction.scaled(multiple)).terms:
            return None
        cut = -gap.offset / multiple
        self.cuts.add(cut)
        sides = (Name(_CUT), Number(Fraction(cut)))
        return Compare(sides if multiple > 0 else sides[::-1], (sign,))


def shares(distribution: Univariate, stretches: Sequence[Segment]) -> tuple[SegmentProbability, ...]:
    """The probability of each stretch that meets the support."""
    if values := distribution.fractional_values:
        inside = (each for each in values if any(stretch.holds(each) for stretch in stretches))
        masses = ((each, distribution.density_at(each)) for each in inside)
        return tuple(SegmentProbability(Segment(at, at, True, True), "masses", (mass,), mass) for at, mass in masses)
    first, last = (end if isinstance(end, Fraction) else float(end) for end in distribution.support)
    found = []
    for stretch in stretches:
        low, high = whole_ends(stretch) if distribution.discrete else (stretch.low, stretch.high)
        low, high = max(low, first), min(high, last)
        if low < high or (low == high and distribution.discrete):
            found.append(_share(distribution, Segment(low, high, True, True), low == first, high == last))
    return tuple(found)


def whole_ends(stretch: Segment) -> tuple[Scalar, Scalar]:
    low, high = stretch.low, stretch.high
    if low != -math.inf:
        low = Fraction(math.ceil(low) if stretch.has_low else math.floor(low) + 1)
    if high != math.inf:
        high = Fraction(math.floor(high) if stretch.has_high else math.ceil(high) - 1)
    return low, high


def _share(distribution: Univariate, stretch: Segment, from_start: bool, to_end: bool) -> SegmentProbability:
    low, high = stretch.low, stretch.high
    if from_start and to_end:
        return SegmentProbability(stretch, "all", (), Fraction(1))
    if distribution.discrete and high - low < _MOST_MASSES_ADDED:
        masses = tuple(distribution.density_at(Fraction(k)) for k in range(int(low), int(high) + 1))
        return SegmentProbability(stretch, "masses", masses, reals.total(masses))
    before = low - 1 if distribution.discrete else low
    if from_start:
        return SegmentProbability(stretch, "below", (), distribution.cdf(high))
    if to_end:
        return SegmentProbability(stretch, "above", (), distribution.survival(before))
    # Subtract within the nearer tail, where the digits are.
    below = distribution.cdf(before)
    lower = below <= 0.5
    parts = (distribution.cdf(high), below) if lower else (distribution.survival(before), distribution.survival(high))
    value = reals.difference(*parts)
    if not isinstance(value, Fraction) and not distribution.discrete and value <= reals.product(parts[0], 1e-6):
        # The two agree in nearly all their digits, so the density is all but straight in between.
        width = Fraction(high) - Fraction(low)
        nodes = (Fraction(low) + width * Fraction(0.5 + side * 12**-0.5) for side in (-1, 1))
        return SegmentProbability(
            stretch, "narrow", (), reals.product(reals.total(map(distribution.density_at, nodes)), width / 2)
        )
    return SegmentProbability(stretch, "cdf" if lower else "survival", parts, value)
