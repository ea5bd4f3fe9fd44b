"""What a question asks about and holds given, laid out along a chain's steps."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.model import questions as q
from bayes_core.model.expressions import Number, State, names_in
from bayes_core.model.model import Chain
from bayes_core.model.series import Series


class Observations(Struct, frozen=True, eq=False, dict=True):
    """For each variable, its value at every step of the chain: a number, the position of a state, or NaN."""

    chain: Chain
    values: Mapping[str, NDArray[np.float64]]

    @classmethod
    def of(cls, chain: Chain, terms: Iterable[q.Term]) -> Observations | None:
        """None unless each term gives members of the chain their values, and no member is given two."""
        values: dict[str, NDArray[np.float64]] = {}
        for term in terms:
            if not isinstance(term, q.Fixed) or (found := _run(chain, term)) is None:
                return None
            name, step, run = found
            if name not in values:
                values[name] = np.full(len(chain.steps), np.nan)
            place = values[name][step - chain.steps[0] :][: len(run)]
            if not np.isnan(place).all():
                return None
            place[:] = run
        return cls(chain, {name: values[name] for name in (chain.name, *chain.emitted) if name in values})

    @cached_property
    def key(self) -> Hashable:
        return tuple((name, each.tobytes()) for name, each in self.values.items())

    @cached_property
    def steps(self) -> list[int]:
        """Those at which anything is observed."""
        seen = np.zeros(len(self.chain.steps), dtype=bool)
        for each in self.values.values():
            seen |= ~np.isnan(each)
        return [*(np.flatnonzero(seen) + self.chain.steps[0]).tolist()]

    @property
    def last(self) -> int:
        """The step before the chain's first, if nothing is observed."""
        return self.steps[-1] if self.steps else self.chain.steps[0] - 1

    def between(self, low: int, high: int) -> Observations:
        steps = np.arange(self.chain.steps.start, self.chain.steps.stop)
        kept = {name: np.where((steps >= low) & (steps <= high), each, np.nan) for name, each in self.values.items()}
        return Observations(self.chain, {name: each for name, each in kept.items() if not np.isnan(each).all()})

    def until(self, step: int) -> Observations:
        return self.between(self.chain.steps[0], step)

    def at(self, step: int) -> dict[str, State | Number]:
        found: dict[str, State | Number] = {}
        for name, each in self.values.items():
            if not np.isnan(value := each.item(step - self.chain.steps[0])):
                states = self.chain.states_of(name)
                found[name] = states[int(value)] if states else Number(Fraction(repr(value)))
        return found


def member_asked(chain: Chain, subject: q.Terms) -> tuple[str, int] | None:
    """The one member that the subject is about."""
    if len(subject.items) != 1 or isinstance(term := subject.items[0], q.Do):
        return None
    if not isinstance(term, q.Event):
        return chain.located(term.name)
    names = [name for name in names_in(term.condition) if name not in chain.first_step.constants]
    return chain.located(names[0]) if len(names) == 1 else None


def _run(chain: Chain, term: q.Fixed) -> tuple[str, int, list[float] | NDArray[np.float64]] | None:
    """A variable, a step, and its values from that step on."""
    value = term.value
    if isinstance(value, Series):
        if not (steps := chain.steps_of(term.name)):
            return None
        positions = {state.label: float(at) for at, state in enumerate(chain.states_of(term.name))}
        return term.name, steps[0], [positions[each] for each in value.labels or ()] if positions else value.floats
    if (located := chain.located(term.name)) is None:
        return None
    states = chain.states_of(located[0])
    if isinstance(value, State) and value in states:
        return *located, [float(states.index(value))]
    return (*located, [float(value.value)]) if isinstance(value, Number) and not states else None
