"""Numbers as TeX: as fractions where the author writes fractions, and as decimals where they write decimals."""

from __future__ import annotations

import re
from copy import copy
from fractions import Fraction
from typing import Self

from bayes_core.numerics.rounding import Real, TypedFraction, is_readable, rounded
from bayes_core.options import Numbers, Options
from bayes_core.structs import replace

_SHORT = 10_000
_LARGE = 10
UNSIGNED_DECIMAL = re.compile("[0-9.]+")


def fraction(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    above, below = value.terms if type(value) is TypedFraction else value.as_integer_ratio()
    return f"{'-' if value.numerator < 0 else ''}\\frac{{{abs(above)}}}{{{below}}}"


class Numerals:
    options: Options

    def _with_options(self, options: Options) -> Self:
        other = copy(self)
        other.options = options
        return other

    def with_digits(self, digits: int) -> Self:
        """With at least so many significant digits."""
        if digits <= self.options.digits:
            return self
        return self._with_options(replace(self.options, digits=digits))

    def decimal(self, value: Real | int, digits: int = 0) -> tuple[str, bool]:
        """The number as a decimal of at least so many digits, and whether that is exact."""
        number = rounded(value, max(digits, self.options.digits))
        mantissa = number.mantissa.replace("inf", r"\infty")
        if number.exponent is None:
            return mantissa, number.exact
        power = f"10^{{{number.exponent}}}"
        return (power if mantissa == "1" else rf"{mantissa}\times {power}"), number.exact

    def written(self, value: Real | int, digits: int = 0) -> tuple[str, bool]:
        """The number as the working shows it, and whether that is exact."""
        numbers = self.options.numbers
        if numbers == "decimals" or not isinstance(value, Fraction) or not is_readable(value):
            return self.decimal(value, digits)
        if numbers == "fractions" or type(value) is TypedFraction or value.denominator == 1:
            return fraction(value), True
        decimal, exact = self.decimal(value, digits)
        style, (above, below) = self.options.style, value.as_integer_ratio()
        # A mean such as 865/33 is read for its size.
        is_needed = not exact and (style.has_fractions or (not style.has_decimals and abs(above) < _LARGE * below))
        is_wanted = is_needed or (style.has_fractions and not style.has_decimals)
        return (fraction(value), True) if is_wanted and below < 1000 else (decimal, exact)

    def alike(self, *values: Real | int) -> Self:
        """For numbers that stand together: all as fractions, if one would be and all can be, or else as decimals."""
        if self.options.numbers != "auto":
            return self
        are_short = all(isinstance(each, (Fraction, int)) and each.denominator < _SHORT for each in values)
        has_fraction = are_short and any(r"\frac" in self.written(each)[0] for each in values)
        return self.with_numbers("fractions" if has_fraction else "decimals")

    def with_numbers(self, numbers: Numbers) -> Self:
        """In this style, unless the block has chosen one."""
        if self.options.numbers != "auto":
            return self
        return self._with_options(replace(self.options, numbers=numbers))

    def number(self, value: Real | int, digits: int = 0) -> str:
        return self.written(value, digits)[0]

    def writes_exactly(self, *shown: Real | int) -> bool:
        """Whether `number` writes each of these without rounding it."""
        return all(self.written(value)[1] for value in shown)

    def percent(self, level: Fraction) -> str:
        return rf"{rounded(level * 100, 8)}\%"
