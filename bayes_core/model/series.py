"""A list of data or of constants."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray


class Series(Struct, frozen=True, eq=False):
    """`exact` is None for a very long column. States keep their `labels`; one with no number counts 1, 2, …"""

    floats: NDArray[np.float64]
    exact: tuple[Fraction, ...] | None = None
    labels: tuple[str, ...] | None = None
    source: str | None = None

    @classmethod
    def of(cls, values: Sequence[Fraction], labels: Sequence[str] | None = None, source: str | None = None) -> Series:
        floats = np.array([float(value) for value in values], dtype=np.float64)
        return cls(floats, tuple(values), None if labels is None else tuple(labels), source)

    def __len__(self) -> int:
        return len(self.floats)

    def item(self, position: int) -> Fraction:
        """The value at a position that counts from 0."""
        return Fraction(repr(float(self.floats[position]))) if self.exact is None else self.exact[position]

    def first(self, count: int) -> Series:
        exact = None if self.exact is None else self.exact[:count]
        return Series(self.floats[:count], exact, self.labels and self.labels[:count], self.source)
