"""Reads lists of states and ranges, and finds the state that an author means."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Expr, Name, Negate, Not, Number, State
from bayes_core.model.model import YES_NO, Domain, Integers, Interval, States
from bayes_core.model.spelling import spell
from bayes_core.notation.syntax import INTERVAL_SHAPES, Syntax
from bayes_core.numerics.rounding import rounded

TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_SHORT_TRUTHS = {"t": 1, "tr": 1, "참": 1, "예": 1, "f": 0, "fa": 0, "거짓": 0, "아니오": 0, "아니요": 0}
# A coin's sides, for a list of Bernoulli trials. Beside H, T is tails.
_SIDES = {"h": 1, "heads": 1, "head": 1, "앞": 1, "앞면": 1, "tails": 0, "tail": 0, "뒤": 0, "뒷면": 0}
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


def states_labelled(labels: Sequence[str]) -> States:
    words = sorted(label.lower() for label in labels)
    if words in (["false", "true"], ["no", "yes"]):
        return States(tuple(State(label, Fraction(TRUTHS[label.lower()])) for label in labels), yes_no=True)
    return States(tuple(State(label, Fraction(label) if _PLAIN_NUMBER.fullmatch(label) else None) for label in labels))


def listed_states(integers: Integers) -> States:
    if integers.high - integers.low >= limits.TYPED_TABLE_CELLS:
        raise LimitError("model.table_states", limit=f"{limits.TYPED_TABLE_CELLS:,}")
    return States(tuple(State(str(value), Fraction(value)) for value in range(integers.low, integers.high + 1)))


def read_domain(node: Expr, constant: Callable[[Expr], Scalar]) -> Domain:
    match node:
        case Syntax("..", (low, high)) | Syntax("{}", (Syntax("..", (low, high)),)):
            return _integers(constant(low), constant(high))
        case Syntax("{}", items) if Syntax("...") in items:
            return _progression(items, constant)
        case Syntax("{}", items) if items:
            return _states(items)
        case Syntax(shape, (low, high)) if shape in INTERVAL_SHAPES:
            interval = Interval(constant(low), constant(high))
            if not interval.low < interval.high:
                raise ModelError("model.empty_interval", low=spell(low), high=spell(high))
            return interval
    raise NotationError("model.not_a_domain")


def counts_within(interval: Interval, brackets: str) -> Domain:
    """For a count, an end is no longer of probability 0: `(0, ∞)` leaves out 0, and `[0, ∞)` does not."""
    low, high = interval.low, interval.high
    if math.isfinite(low):
        low = Fraction(math.floor(low) + 1 if brackets[0] == "(" else math.ceil(low))
    if math.isfinite(high):
        high = Fraction(math.ceil(high) - 1 if brackets[1] == ")" else math.floor(high))
    return Interval(low, high) if high - low >= limits.STATES else _integers(low, high)


def _integers(low: Scalar, high: Scalar) -> Integers:
    if math.inf in (abs(low), abs(high)) or high - low >= limits.STATES:
        raise LimitError("model.range_size", limit=f"{limits.STATES:,}")
    if low % 1 or high % 1:
        raise NotationError("model.fractional_range")
    if low > high:
        raise ModelError("model.empty_range", low=low, high=high)
    return Integers(int(low), int(high))


def _progression(items: tuple[Expr, ...], constant: Callable[[Expr], Scalar]) -> Domain:
    """`{0, 0.01, ..., 1}`. After a single number, the step is 1."""
    gap = items.index(Syntax("..."))
    before, after = ([Fraction(constant(each)) for each in side] for side in (items[:gap], items[gap + 1 :]))
    step = before[1] - before[0] if len(before) > 1 else Fraction(1)
    if not (before and after and step > 0) or (count := (after[-1] - before[0]) / step) % 1 or count < 1:
        raise NotationError("spellings.progression")
    _integers(Fraction(0), count)
    if any(value != before[0] + at * step for at, value in enumerate(before)) or any(
        value != after[-1] - at * step for at, value in enumerate(reversed(after))
    ):
        raise NotationError("spellings.progression")
    if step == 1 and before[0] % 1 == 0:
        return _integers(before[0], after[-1])
    values = [before[0] + at * step for at in range(int(count) + 1)]
    is_decimal = all(rounded(each, 15).exact for each in values[:2]) and "/" not in spell(items[1])
    return States(tuple(State(f"{float(each):.15g}" if is_decimal else str(each), each) for each in values))


def with_coin_sides(domain: States, items: Sequence[Expr]) -> Sequence[Expr]:
    """`H, T, T` as 1, 0, 0. A list of T and F, or of T alone, keeps T for true."""
    words = [spell(each).lower() for each in items]
    if not domain.yes_no or not any(word in _SIDES and word not in domain.called for word in words):
        return items
    sides = _SIDES | {"t": 0}
    return [Number(Fraction(sides[word])) for word in words] if all(word in sides for word in words) else items


def _states(items: tuple[Expr, ...]) -> States:
    seen: set[Expr] = set()
    for item in items:
        if not isinstance(item, Name | Number):
            raise NotationError("model.not_a_state", text=spell(item))
        if item in seen:
            raise ModelError("model.state_twice", state=spell(item))
        seen.add(item)
    named = states_labelled([spell(item) for item in items])
    pairs = zip(named.states, items, strict=True)
    states = tuple(State(state.label, item.value) if isinstance(item, Number) else state for state, item in pairs)
    return States(states, named.yes_no)


def find_state(variable: str, domain: States, node: Expr) -> State | None:
    """By its label or its number, never by its position. A yes/no `J` also takes `j`, `yes`, `T` and the like."""
    if isinstance(node, Number):
        return domain.called.get(node.value)
    if isinstance(node, Not | Negate) and domain.yes_no and (state := find_state(variable, domain, node.operand)):
        return domain.truth(not state.number)
    if not isinstance(node, Name):
        return None
    written = spell(node)
    if found := domain.called.get(written) or domain.called.get(node.name):
        return found
    if not domain.yes_no:
        return None
    truth = (TRUTHS | _SHORT_TRUTHS).get(written.lower())
    if node.name in (variable, variable.lower()):
        if truth == 0:
            raise NotationError("model.false_or_true", text=written, name=variable)
        truth = 1
    return None if truth is None else domain.truth(bool(truth))


def is_truth(node: Expr, variable: str) -> bool:
    return find_state(variable, YES_NO, node) is not None


def state_of(variable: str, domain: States, node: Expr) -> State:
    state = find_state(variable, domain, node)
    if state is None:
        hint = did_you_mean(spell(node), domain.labels)
        if domain.yes_no:
            hint = Message("model.yes_no_states", name=variable)
        raise ModelError("model.unknown_state", text=spell(node), name=variable, hint=hint)
    return state
