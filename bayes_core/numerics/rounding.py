"""The kinds of number that an answer can be, and the one place where they are rounded."""

from __future__ import annotations

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from decimal import Rounded as WasRounded
from fractions import Fraction
from functools import cache, lru_cache
from typing import Self

from msgspec import Struct

from bayes_core import limits
from bayes_core.numerics.estimates import MonteCarloEstimate

# A Fraction is exact. A Decimal is an approximation too small or too large for a float.
Real = Fraction | float | Decimal

_FLOAT_LOG_RANGE = 700
_FLOAT_DIGITS = 15
_SMALLEST_PLAIN_EXPONENT = -5
_LARGEST_PLAIN_EXPONENT = 8
_READABLE_DENOMINATOR = 10**10


class TypedFraction(Fraction):
    """Keeps its terms as they were typed, since 81/87 may be two counts. Arithmetic gives a plain Fraction."""

    __slots__ = ("terms",)
    terms: tuple[int, int]

    def __new__(cls, numerator: int, denominator: int) -> Self:
        made = super().__new__(cls, numerator, denominator)
        made.terms = numerator, denominator
        return made


@cache
def wide_context(digits: int = 17) -> Context:
    """Shared, so its flags say nothing."""
    return Context(prec=digits, rounding=ROUND_HALF_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)


def from_log(logarithm: float) -> float | Decimal:
    """exp(logarithm), with its digits kept where a float would underflow or overflow."""
    if abs(logarithm) < _FLOAT_LOG_RANGE or math.isinf(logarithm):
        return math.exp(logarithm)
    return wide_context().exp(Decimal(logarithm))


def to_log(value: Real) -> float:
    if value == 0:
        return -math.inf
    if isinstance(value, Fraction):
        return math.log(value.numerator) - math.log(value.denominator)
    return float(wide_context().ln(value)) if isinstance(value, Decimal) else math.log(value)


def to_decimal(value: Real | int, digits: int = 17) -> Decimal:
    if isinstance(value, Fraction):
        return wide_context(digits).divide(value.numerator, value.denominator)
    return wide_context(digits).plus(Decimal(value))


def approximate(value: Real) -> float | Decimal:
    """A float, unless the value is out of a float's range."""
    if isinstance(value, float) or value == 0 or abs(to_log(-value if value < 0 else value)) < _FLOAT_LOG_RANGE:
        return float(value)
    return to_decimal(value)


def is_readable(value: Fraction) -> bool:
    """Whether the fraction is short enough to be worth a reader's time."""
    above, below = value.as_integer_ratio()
    return below <= _READABLE_DENOMINATOR and abs(above) <= 100 * _READABLE_DENOMINATOR


class Rounded(Struct, frozen=True):
    """`mantissa` × 10^`exponent`; `exact` says whether it may follow an equals sign."""

    mantissa: str
    exponent: int | None
    exact: bool

    def __str__(self) -> str:
        return self.mantissa if self.exponent is None else f"{self.mantissa}e{self.exponent}"


def rounded(value: Real | int, digits: int) -> Rounded:
    """Rounds to significant digits. A decimal that ends within two more digits is kept whole."""
    if isinstance(value, MonteCarloEstimate):
        return _supported(to_decimal(value), value.last_place, digits)
    if not isinstance(value, (float, Decimal)):
        return _rounded_ratio(*value.as_integer_ratio(), digits)
    if isinstance(value, float) and math.isinf(value):
        return Rounded("inf" if value > 0 else "-inf", None, exact=True)
    return _approximated(value, digits) if value else Rounded("0", None, exact=False)


def _supported(value: Decimal, last_place: int, digits: int) -> Rounded:
    """Without the digits beyond `last_place`."""
    if kept := value.quantize(Decimal((0, (1,), max(last_place, value.adjusted() - 16))), context=wide_context(20)):
        return _approximated(value if kept.adjusted() - last_place >= digits else kept, min(digits, _length(kept)))
    return Rounded(f"{0:.{-last_place}f}" if _SMALLEST_PLAIN_EXPONENT <= last_place < 0 else "0", None, exact=False)


def _length(number: Decimal) -> int:
    return len(number.as_tuple().digits)


def shown_error(value: object) -> Fraction | None:
    """For a number that comes from draws, its standard error to one digit."""
    return Fraction(to_decimal(value.error, 1)) if isinstance(value, MonteCarloEstimate) else None


@lru_cache(maxsize=1024)
def _rounded_ratio(numerator: int, denominator: int, digits: int) -> Rounded:
    """Cached, since a derivation writes each of its numbers several times."""
    if denominator == 1 and abs(numerator) < 10**15:
        return Rounded(str(numerator), None, exact=True)
    context = wide_context(digits + 2).copy()
    context.clear_flags()
    longer = context.divide(numerator, denominator)
    if context.flags[WasRounded]:
        return _approximated(wide_context(digits).divide(numerator, denominator), digits)
    return _written(context.normalize(longer), exact=True)


def _approximated(value: float | Decimal, digits: int) -> Rounded:
    # A float's last digits are noise, which must not decide a tie: 0.2835 is stored as 0.28349999….
    context = wide_context(digits)
    short = context.plus(wide_context(_FLOAT_DIGITS).plus(Decimal(value)) if isinstance(value, float) else value)
    if digits <= short.adjusted() <= _LARGEST_PLAIN_EXPONENT:
        # Zeros that only hold a place would pass for digits, and digits not asked for may not be known.
        return _written(short, exact=False, scientific=True)
    padded = short.quantize(Decimal((0, (1,), short.adjusted() - digits + 1)), context=context)
    return _written(padded, exact=False)


def _written(number: Decimal, *, exact: bool, scientific: bool = False) -> Rounded:
    exponent = number.adjusted()
    if not scientific and _SMALLEST_PLAIN_EXPONENT <= exponent <= _LARGEST_PLAIN_EXPONENT:
        return Rounded(f"{number:f}", None, exact)
    return Rounded(f"{number:e}".partition("e")[0], exponent, exact)


def resolving_digits(low: Real, high: Real) -> int:
    """The significant digits that tell the ends of an interval apart."""
    size, width = max(abs(float(low)), abs(float(high))), float(high) - float(low)
    return min(math.floor(math.log10(size / width)) + 2, limits.DIGITS) if 0 < width < math.inf else 0
