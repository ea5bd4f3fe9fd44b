"""Builds every chain of lines, and is the one place that chooses between `=`, `≈`, `∝` and `∼`.

Say what each side of the chain is, and `equation` puts the signs between them:

    formula(
        "P(A)",
        equal("P(A, B) + P(A, C)", reason),   # in symbols, with its reason
        substituted(tex, f"{tex.number(x)} + {tex.number(y)}", x, y),   # exact only if x and y are written exactly
        *result_of(tex, x + y),   # `= 1/3 ≈ 0.3333`
    )

A side is TeX: one string, or pieces that a line may break between. `equal(…, is_exact=False)` is a method's own
approximation, and `on_one_line` runs short sides together. Add a new method's blocks to tests/lines/blocks.py, and
each of its lines is evaluated and held against the one above.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from bayes_core.numerics.rounding import Real, is_readable, shown_error
from bayes_core.structs import replace
from mkdocs_bayes.document import Formula, Inline, Line, Piece
from mkdocs_bayes.explain.numerals import fraction
from mkdocs_bayes.explain.typeset import Typesetter

Pieces = str | Sequence[str | Piece]
Kind = Literal["equal", "proportional", "distributed"]

# The sign between exact sides, and beside a rounded one.
_SIGNS = {
    "equal": ("=", r"\approx"),
    "proportional": (r"\propto", r"\propto"),
    "distributed": (r"\sim", r"\mathrel{\dot{\sim}}"),
}


class Side(Struct, frozen=True):
    """What follows one sign of a chain. One that `runs_on` stays on the line before it."""

    kind: Kind
    pieces: tuple[str | Piece, ...]
    reason: Inline | None = None
    is_exact: bool = True
    runs_on: bool = False

    @property
    def tex(self) -> str:
        return "".join(each if isinstance(each, str) else each.tex for each in self.pieces)


def _split(pieces: Pieces) -> tuple[str | Piece, ...]:
    return (pieces,) if isinstance(pieces, str) else tuple(pieces)


def equal(pieces: Pieces, reason: Inline | None = None, *, is_exact: bool = True) -> Side:
    return Side("equal", _split(pieces), reason, is_exact)


def proportional(pieces: Pieces, reason: Inline | None = None) -> Side:
    return Side("proportional", _split(pieces), reason)


def distributed_as(pieces: Pieces, reason: Inline | None = None, *, is_exact: bool = True) -> Side:
    return Side("distributed", _split(pieces), reason, is_exact)


def substituted(tex: Typesetter, pieces: Pieces, *numbers: Real | int, reason: Inline | None = None) -> Side:
    """A formula that holds these numbers, as `tex.number` writes them."""
    return equal(pieces, reason, is_exact=tex.writes_exactly(*numbers))


def numeral(tex: Typesetter, value: Real | int, reason: Inline | None = None) -> Side:
    """A number as the working writes it."""
    return substituted(tex, tex.number(value), value, reason=reason)


def decimal(tex: Typesetter, value: Real | int) -> Side:
    written, is_exact = tex.decimal(value)
    return equal(written, is_exact=is_exact)


def with_error(tex: Typesetter, value: Real | int) -> str:
    """A decimal, and beside one that comes from draws, its Monte Carlo error."""
    error = shown_error(value)
    return tex.decimal(value)[0] + (rf" \pm {tex.decimal(error)[0]}" if error else "")


def result_of(tex: Typesetter, value: Real | int) -> list[Side]:
    """An answer: its fraction, if that is worth reading, and then its decimal."""
    if shown_error(value):
        return [equal(with_error(tex, value), is_exact=False)]
    last = decimal(tex, value)
    if isinstance(value, Fraction) and value.denominator != 1 and is_readable(value):
        is_short = value.denominator < 1000 or (not last.is_exact and value.denominator < 10**6)
        # To an author who writes decimals, 83/100 adds nothing to 0.83.
        is_short &= not (last.is_exact and tex.options.style.has_decimals and not tex.options.style.has_fractions)
        if tex.options.numbers == "fractions" or (tex.options.numbers == "auto" and is_short):
            return on_one_line(equal(fraction(value)), last)
    return [last]


def on_one_line(first: Side, *rest: Side) -> list[Side]:
    return [first, *(replace(side, runs_on=True) for side in rest)]


def equation(left: str, *sides: Side) -> list[Line]:
    """A side that repeats the one before it is dropped. With no `left`, the first side opens the chain.

    A side is read against the one before, so once a side has been rounded, none after it is called equal.
    """
    lines: list[Line] = []
    is_rounded, previous = False, None
    for side in sides:
        if side.pieces == previous:
            continue
        is_rounded, previous = is_rounded or not side.is_exact, side.pieces
        sign = _SIGNS[side.kind][is_rounded]
        if not lines:
            lines.append(Line(left, sign if left else "", side.pieces, side.reason))
        elif side.runs_on:
            first, *rest = side.pieces
            lines[-1] = replace(lines[-1], pieces=(*lines[-1].pieces, f"{{}}{sign} {first}", *rest))
        else:
            lines.append(Line("", sign, side.pieces, side.reason))
    return lines


def formula(left: str, *sides: Side) -> Formula:
    return Formula(equation(left, *sides))


def in_line(left: str, *sides: Side) -> str:
    """A chain as TeX for a sentence or a cell. With no `left`, a decimal that stands alone needs no sign."""
    parts = [left] if left else []
    for line in equation(left, *(replace(side, runs_on=False) for side in sides)):
        parts += filter(None, (line.relation, "".join(map(str, line.pieces))))
    return " ".join(parts)


def flagged(written: str, *, is_exact: bool) -> str:
    """A value that stands alone, with `≈` before it if it is rounded."""
    return written if is_exact else f"{_SIGNS['equal'][True]} {written}"
