"""What a block states about events when its lines do not make a network."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from msgspec import Struct

from bayes_core.errors import Place
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, Is, Logic, Name, State, conjuncts, walk
from bayes_core.model.questions import Asked, Event, Fixed, Probability, Terms


class Fact(Struct, frozen=True):
    """An equation between numbers and probabilities. Each probability is an `Asked`."""

    place: Place
    left: Expr
    right: Expr


class JointTable(Struct, frozen=True):
    """The last variable changes fastest. Counts are as typed, and probabilities sum to 1."""

    place: Place
    names: tuple[str, ...]
    cells: tuple[Fraction, ...]
    has_counts: bool = False


class EventRelation(Struct, frozen=True):
    """Among independent `events`, a Name is a whole variable."""

    place: Place
    kind: Literal["independent", "disjoint", "partition"]
    events: tuple[Expr, ...]


class Facts(Struct, frozen=True):
    """Where all the lines are rows of tables, `mend` says what keeps them from being a network."""

    equations: tuple[Fact, ...] = ()
    tables: tuple[JointTable, ...] = ()
    relations: tuple[EventRelation, ...] = ()
    mend: Message | None = None


def conjunction(*events: Expr | None) -> Expr | None:
    """None is the event that always holds."""
    parts = tuple(dict.fromkeys(part for event in events for part in conjuncts(event)))
    return Logic("and", parts) if len(parts) > 1 else next(iter(parts), None)


def event_of(terms: Terms) -> Expr | None:
    """The values and conditions on one side of a bar, as one event."""
    values = (Is(Name(term.name), (term.value,)) for term in terms.fixed if isinstance(term.value, State))
    return conjunction(*values, *terms.events)


def probability_of(event: Expr | None, given: Expr | None = None) -> Asked:
    return Asked(Probability(_terms(event), _terms(given)))


def sides_of(probability: Asked) -> tuple[Expr | None, Expr | None]:
    """The event, and what is given."""
    assert isinstance(probability.query, Probability)
    return event_of(probability.query.subject), event_of(probability.query.given)


def probabilities_in(*expressions: Expr) -> tuple[Asked, ...]:
    return tuple({node: None for node in walk(*expressions) if isinstance(node, Asked)})


def _terms(event: Expr | None) -> Terms:
    def term(part: Expr) -> Fixed | Event:
        match part:
            case Is(Name(name), (state,)):
                return Fixed(name, state)
        return Event(part)

    return Terms(tuple(map(term, conjuncts(event))))
