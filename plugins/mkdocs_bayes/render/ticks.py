"""Round numbers along an axis, few enough for their labels to stand apart on a phone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

# The characters of tick labels, with their gaps, that fit under a plot on a phone.
ROOM = 40


class Tick(NamedTuple):
    """`at` runs from 0 to 1 along the axis. A power of ten is written "2×10^−7"."""

    at: float
    label: str


def spread(low: float, high: float) -> tuple[float, float]:
    """The range, widened if floats cannot tell enough points apart within it."""
    if high - low > max(abs(low), abs(high)) * 1e-13:
        return low, high
    margin = abs(low) * 1e-6 or 1.0
    return low - margin, high + margin


@lru_cache(maxsize=64)
def ticks(low: float, high: float, most: int, *, room: float = math.inf, whole: bool = False) -> Sequence[Tick]:
    """At most `most` multiples of 1, 2 or 5 times a power of ten; with `whole`, of no less than 1."""
    start, end = Decimal(repr(float(low))), Decimal(repr(float(high)))
    finest = (high - low) / most
    power = math.floor(math.log10(finest))
    steps = (Decimal(digit).scaleb(each) for each in count(max(power, 0) if whole else power) for digit in (1, 2, 5))
    while True:
        step = next(steps)
        multiples = range(math.ceil(start / step), math.floor(end / step) + 1)
        if len(multiples) > most:
            continue
        values = [step * multiple for multiple in multiples]
        labels = _labels(values, step)
        if len(values) < 2 or (max(map(len, labels)) + 1.5) * (high - low) / float(step) <= room:
            return [Tick(float((v - start) / (end - start)), label) for v, label in zip(values, labels, strict=True)]


def ticks_under(positions: Sequence[float], low: float, high: float, usual: Sequence[Tick]) -> Sequence[Tick]:
    """Ticks under columns at these ascending positions: under each if there is room, or else under some."""
    places = [(position - low) / (high - low) for position in positions]
    each = list(map(Tick, places, _column_labels(positions)))
    kept = each[:1]
    for tick in each[1:]:
        if (tick.at - kept[-1].at) * ROOM >= (len(tick.label) + len(kept[-1].label)) / 2 + 1:
            kept.append(tick)
    usual_fit = len(usual) > 1 and all(any(abs(tick.at - at) < 1e-9 for at in places) for tick in usual)
    return usual if usual_fit and len(kept) < len(each) else kept


def _column_labels(positions: Sequence[float]) -> list[str]:
    """Simple fractions that have no short decimal, or else decimals to a hundredth of the gap between columns."""
    fractions = [Fraction(position).limit_denominator(24) for position in positions]
    are_fractions = all(math.isclose(one, other) for one, other in zip(fractions, positions, strict=True))
    if are_fractions and any(1000 % each.denominator for each in fractions):
        return [str(each).replace("-", "−") for each in fractions]
    gap = min((after - before for before, after in pairwise(positions)), default=abs(positions[0]) or 1)
    unit = Decimal(1).scaleb(min(math.floor(math.log10(gap)) - 2, 0))
    values = [(round(Decimal(position) / unit) * unit).normalize() for position in positions]
    return [_labels([value], Decimal(1).scaleb(int(value.as_tuple().exponent)))[0] for value in values]


def _labels(values: list[Decimal], step: Decimal) -> list[str]:
    power = max((value.adjusted() for value in values if value), default=0)
    if -5 < power < 7:
        places = max(0, -step.adjusted())
        labels = [f"{value:.{places}f}" if value else "0" for value in values]
    else:
        labels = [f"{value.scaleb(-power).normalize():f}×10^{power}" if value else "0" for value in values]
    return [label.replace("-", "−") for label in labels]
