"""The instances of a first course's laws that bear on some probabilities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Literal, NamedTuple

from msgspec import Struct

from bayes_core.inference.facts.steps import LawName
from bayes_core.inference.facts.system import FactSystem
from bayes_core.model.expressions import Binary, Expr, Is, Logic, Name, Negate, Not, Number
from bayes_core.model.facts import probabilities_in, probability_of, sides_of
from bayes_core.model.questions import Asked
from bayes_core.model.scope import states_of, variables_in
from bayes_core.model.spelling import spell

_MOST_PAIRS = 40
_FEW = 3
Connective = Literal["and", "or"]


class _Event(Struct, frozen=True, eq=False):
    """One object for each spelling, whatever the order of its operands."""

    text: str
    expression: Expr
    outcomes: int
    names: frozenset[str]
    operands: tuple[_Event, ...] = ()
    connective: Connective | None = None


class EventProbability(NamedTuple):
    event: _Event
    given: _Event | None = None

    @property
    def asked(self) -> Asked:
        return probability_of(self.event.expression, self.given.expression if self.given else None)


# A multiple of a product of probabilities.
Monomial = tuple[Fraction | int, tuple[EventProbability, ...]]


class LawInstance(NamedTuple):
    """The sum of `left` equals the sum of `right`. One that `is_one_way` gives only its first probability."""

    name: LawName
    left: tuple[Monomial, ...]
    right: tuple[Monomial, ...]
    is_one_way: bool = False


class Laws:
    """`given` has the probabilities that the author states outright."""

    def __init__(self, system: FactSystem, targets: Iterable[Asked]) -> None:
        self._system, self._space = system, system.space
        self._events: dict[str, _Event] = {}
        self._opposites: dict[_Event, _Event] = {}
        self._found: dict[LawInstance, None] = {}
        self.given: dict[EventProbability, Fraction] = {}
        facts = system.facts
        self._groups = [
            {each.name for each in relation.events if isinstance(each, Name)}
            for relation in facts.relations
            if relation.kind == "independent"
        ]
        typed = probabilities_in(*targets, *(side for fact in facts.equations for side in (fact.left, fact.right)))
        self.named = list(map(self.quantity, typed))
        for fact in facts.equations:
            if isinstance(fact.left, Asked) and isinstance(fact.right, Number):
                self.given[self.quantity(fact.left)] = fact.right.value
            elif (left := self._polynomial(fact.left)) and (right := self._polynomial(fact.right)):
                self._found[LawInstance("equation", left, right)] = None
        self._gather()

    def __iter__(self) -> Iterator[LawInstance]:
        return iter(self._found)

    def quantity(self, probability: Asked) -> EventProbability:
        event, given = sides_of(probability)
        assert event is not None
        return EventProbability(self._event(event), self._event(given) if given else None)

    def _event(self, node: Expr) -> _Event:
        if isinstance(node, Logic):
            return self._joined(node.operator, map(self._event, node.operands))
        if isinstance(node, Not):
            return self._not(self._event(node.operand))
        if (text := spell(node)) not in self._events:
            names = frozenset(variables_in(self._space.model, node))
            self._events[text] = _Event(text, node, self._space.where(node), names)
        return self._events[text]

    def _not(self, event: _Event) -> _Event:
        if event not in self._opposites:
            match event.expression:
                case Is(Name(name), (own,)) if len(states := states_of(self._space.model, name)) == 2:
                    opposite = self._event(Is(Name(name), tuple(each for each in states if each != own)))
                case _:
                    outcomes = self._space.everything ^ event.outcomes
                    opposite = _Event(f"({event.text})¬", Not(event.expression), outcomes, event.names)
                    self._events[opposite.text] = opposite
            self._opposites |= {event: opposite, opposite: event}
        return self._opposites[event]

    def _joined(self, connective: Connective, events: Iterable[_Event]) -> _Event:
        flat = {part for each in events for part in (each.operands if each.connective == connective else (each,))}
        parts = tuple(sorted(flat, key=lambda each: (sorted(each.names), each.text)))
        if len(parts) == 1:
            return parts[0]
        if (text := f"({f' {connective} '.join(each.text for each in parts)})") not in self._events:
            node = Logic(connective, tuple(each.expression for each in parts))
            names = frozenset().union(*(each.names for each in parts))
            self._events[text] = _Event(text, node, self._space.where(node), names, parts, connective)
        return self._events[text]

    def _polynomial(self, node: Expr) -> tuple[Monomial, ...]:
        """Nothing, where the expression is not a polynomial in probabilities."""
        match node:
            case Number(value):
                return ((value, ()),)
            case Asked():
                return ((1, (self.quantity(node),)),)
            case Negate(operand):
                return tuple((-multiple, factors) for multiple, factors in self._polynomial(operand))
            case Binary("/", left, Number(value)) if value:
                return self._polynomial(Binary("*", Number(1 / value), left))
            case Binary("+" | "-" | "*" as sign, left, right):
                first, second = self._polynomial(left), self._polynomial(Negate(right) if sign == "-" else right)
                if sign == "*":
                    return tuple((a * b, one + other) for (a, one), (b, other) in product(first, second))
                return first + second if first and second else ()
        return ()

    def _add(self, name: LawName, left: EventProbability, *right: Monomial) -> None:
        self._found[LawInstance(name, ((1, (left,)),), right)] = None

    def _gather(self) -> None:
        model, pairs = self._space.model, list[tuple[_Event, _Event]]()
        typed = list(self._events.values())
        partitions = [
            list(map(self._event, relation.events))
            for relation in self._system.facts.relations
            if relation.kind == "partition"
        ]
        simple = [each for each in typed if isinstance(each.expression, Is)]
        for name in self._space.names:
            if len(states := states_of(model, name)) > 2:
                partitions.append([self._event(Is(Name(name), (state,))) for state in states])
        pairs += ((event, given) for event, given in self.named if given)
        for each in typed:
            if 0 < len(each.operands) <= _FEW and each.connective:
                pairs += ((one, self._joined(each.connective, set(each.operands) - {one})) for one in each.operands)
        if len(self._space.names) <= _FEW:
            pairs += ((one, other) for one, other in combinations(simple, 2) if one.names != other.names)
        distinct = {frozenset((*pair, *map(self._not, pair))): pair for pair in pairs}
        for pair in list(distinct.values())[:_MOST_PAIRS]:
            for one, other in product(*((each, self._not(each)) for each in pair)):
                self._about_pair(one, other)
                self._about_pair(other, one)
        for parts in partitions:
            self._found[
                LawInstance("partition", tuple((1, (EventProbability(each),)) for each in parts), ((1, ()),))
            ] = None
            for event in typed:
                if not any(event.names & part.names for part in parts):
                    self._total(event, parts)
        for event, given in self.named:
            if given:
                self._about_operands(event, given)
        for event in list(self._events.values()):
            self._about_operands(event)
        for event in list(self._events.values()):
            self._about_event(event)
        self._same_events()

    def _about_pair(self, event: _Event, given: _Event) -> None:
        conditional, both = EventProbability(event, given), EventProbability(self._joined("and", (event, given)))
        either, only = (
            EventProbability(self._joined(*each))
            for each in (("or", (event, given)), ("and", (event, self._not(given))))
        )
        self._add("disjoint_parts", either, (1, (EventProbability(given),)), (1, (only,)))
        if self._are_independent((event, given)):
            self._add("independence", conditional, (1, (EventProbability(event),)))
        self._add("multiplication", both, (1, (EventProbability(given), conditional)))
        self._add("complement", conditional, (1, ()), (-1, (EventProbability(self._not(event), given),)))
        above = ((1, (EventProbability(event), EventProbability(given, event))),)
        self._found[LawInstance("bayes", ((1, (conditional, EventProbability(given))),), above, is_one_way=True)] = None
        self._total(event, sorted((given, self._not(given)), key=lambda each: each.outcomes & -each.outcomes))

    def _total(self, event: _Event, parts: Sequence[_Event]) -> None:
        self._add(
            "total",
            EventProbability(event),
            *((1, (EventProbability(self._joined("and", (event, each))),)) for each in parts),
        )
        self._add(
            "total",
            EventProbability(event),
            *((1, (EventProbability(each), EventProbability(event, each))) for each in parts),
        )

    def _about_operands(self, event: _Event, given: _Event | None = None) -> None:
        parts, whole = event.operands, EventProbability(event, given)
        if not parts:
            return
        opposite = self._joined("or" if event.connective == "and" else "and", map(self._not, parts))
        if event.connective == "or":
            if not any(a.outcomes & b.outcomes & self._system.possible for a, b in combinations(parts, 2)):
                self._add("disjoint", whole, *((1, (EventProbability(each, given),)) for each in parts))
            elif len(parts) <= _FEW:
                groups = (each for size in range(len(parts)) for each in combinations(parts, size + 1))
                terms = (
                    ((-1) ** (len(each) + 1), (EventProbability(self._joined("and", each), given),)) for each in groups
                )
                self._add("addition", whole, *terms)
        self._add("de_morgan", whole, (1, ()), (-1, (EventProbability(opposite, given),)))

    def _about_event(self, event: _Event) -> None:
        whole = EventProbability(event)
        if event.connective == "and" and self._are_independent(event.operands):
            self._add("independence", whole, (1, tuple(map(EventProbability, event.operands))))
        if event.connective == "and" and event.outcomes and not event.outcomes & self._system.possible:
            self._add("disjoint", whole, (0, ()))
        if not event.operands or event in self._opposites:
            self._add("complement", whole, (1, ()), (-1, (EventProbability(self._not(event)),)))
        if isinstance(node := event.expression, Is) and len(node.states) > 1:
            states = (self._event(Is(node.variable, (state,))) for state in node.states)
            self._add("disjoint", whole, *((1, (EventProbability(each),)) for each in states))

    def _same_events(self) -> None:
        first: dict[int, _Event] = {}
        for event in self._events.values():
            if (other := first.setdefault(event.outcomes, event)) is not event:
                is_negated = any(isinstance(each.expression, Not) for each in (event, other))
                self._add(
                    "de_morgan" if is_negated else "same_event",
                    EventProbability(event),
                    (1, (EventProbability(other),)),
                )

    def _are_independent(self, events: Sequence[_Event]) -> bool:
        names = [name for each in events for name in each.names]
        return len(set(names)) == len(names) and any(group.issuperset(names) for group in self._groups)
