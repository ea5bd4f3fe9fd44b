"""Reads `vary`: a control for the reader, and the values that it runs over."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError, Place, at
from bayes_core.model.expressions import Expr, Name, Number, number
from bayes_core.model.spelling import spell
from bayes_core.notation.parsing.lines import OptionLine, masked
from bayes_core.notation.parsing.number_lists import refuse_ambiguous_commas
from bayes_core.notation.parsing.parser import parse_list
from bayes_core.notation.parsing.settings import parse_one
from bayes_core.notation.syntax import Syntax

_MOST_CONTROLS = 2


class VariedName(Struct, frozen=True):
    """`initial` is the position in `values` of the value that the block itself gives, or else 0."""

    place: Place
    target: Expr
    values: tuple[Expr, ...]
    initial: int = 0

    @property
    def name(self) -> str:
        return self.target.name if isinstance(self.target, Name) else spell(self.target).replace("^2", "²")


def read_controls(lines: Sequence[OptionLine]) -> list[VariedName]:
    controls: list[VariedName] = []
    for line in lines:
        with at(line.place):
            control = VariedName(line.place, parse_one(line.target), _values(line.value))
            if any(other.target == control.target for other in controls):
                raise NotationError("notation.varied_twice", name=line.target)
            controls.append(control)
            if len(controls) > _MOST_CONTROLS:
                raise NotationError("notation.many_controls", limit=_MOST_CONTROLS)
            _require_few(math.prod(len(each.values) for each in controls))
    return controls


def _require_few(frames: int) -> None:
    if frames > limits.FRAMES:
        raise LimitError("notation.many_frames", count=f"{frames:,}", limit=limits.FRAMES)


def _values(text: str) -> tuple[Expr, ...]:
    refuse_ambiguous_commas(masked(text))
    values: list[Expr] = []
    for item in parse_list(text):
        match item:
            case Syntax("..", (Number(low), Number(high))) if low.denominator == high.denominator == 1:
                _require_few(int(high - low) + 1)
                values += map(number, range(int(low), int(high) + 1))
            case Name() | Number():
                values.append(item)
            case _:
                raise NotationError("notation.vary_values")
    if len(set(values)) != len(values) or len(values) < 2:
        raise NotationError("notation.vary_one_value")
    return tuple(values)
