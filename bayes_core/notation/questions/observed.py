"""Inside a question's `or`, `not` and arithmetic, a name that has data means its data."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec import Struct

from bayes_core.errors import NotationError
from bayes_core.model.expressions import Binary, Call, Compare, Expr, Logic, Name, Negate, Not, Number, State, names_in
from bayes_core.model.names import family_name
from bayes_core.model.spelling import spell
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import QuestionLine


class ObservedValues(Struct, frozen=True):
    """`datum` gives a name's one observation, if it has one. The question itself gives values to those in `fixed`."""

    names: Vocabulary
    datum: Callable[[str], Expr | None]
    fixed: Collection[str] = ()
    asked: Sequence[QuestionLine] = ()

    def in_event(self, node: Expr) -> Expr:
        match node:
            case Name(name) if (value := self.datum(name)) is not None:
                return Compare((node, _typed(value)), ("=",))
            case Not(Name(name) as variable) if self._is_false(variable):
                if {name, family_name(name)}.isdisjoint(_bare_names(*(line.asked for line in self.asked))):
                    return node
                raise NotationError(
                    "readings.not_of_false", name=spell(variable), value=spell(self.datum(name) or node)
                )
            case Not() | Logic():
                return node.with_children(tuple(map(self.in_event, node.children())))
        return self.in_quantity(node)

    def in_quantity(self, node: Expr) -> Expr:
        """`X > 1` and `X^2` have no other unknown, so they are about the variable, as `X = 1` and `E(X)` are."""
        if isinstance(node, Not | Logic):
            return self.in_event(node)
        changed = self.in_arithmetic(node)
        is_random = any(self._is_unknown(name) or name in self.names.definitions for name in names_in(changed))
        return changed if is_random and not self._tests_a_state(node) else node

    def in_arithmetic(self, node: Expr) -> Expr:
        match node:
            case Name(name) if name not in self.fixed and (value := self.datum(name)) is not None:
                return _typed(value)
            case Not() | Logic():
                return self.in_event(node)
            case Compare():
                changed = node.with_children(tuple(map(self.in_arithmetic, node.operands)))
                return changed if any(map(self._is_unknown, names_in(changed))) else node
            case Binary() | Negate() | Call():
                return node.with_children(tuple(map(self.in_arithmetic, node.children())))
        return node

    def _is_unknown(self, name: str) -> bool:
        if definition := self.names.definitions.get(name) or self.names.definitions.get(family_name(name)):
            used = (each for each in names_in(definition.expression) if each != definition.name)
            return any(self._is_unknown(each) and self.datum(each) is None for each in used)
        is_given = name in self.fixed and self.datum(name) is not None
        return self.names.owner(name) is not None and not is_given

    def _is_false(self, variable: Name) -> bool:
        states = self.names.states(variable)
        return states is not None and states.yes_no and self.datum(variable.name) == states.truth(False)

    def _tests_a_state(self, node: Expr) -> bool:
        """In `G = A`, A is a state of G even where a variable has that name."""
        if not isinstance(node, Compare) or (states := self.names.states(node.operands[0])) is None:
            return False
        return spell(node.operands[-1]) in states.called


def _bare_names(*nodes: Expr) -> Iterator[str]:
    """The names that have neither ¬ nor a value beside them."""
    for node in nodes:
        match node:
            case Name(name):
                yield name
            case Not(Name()) | Compare((Name(), _), ("=" | "!=",)):
                continue
            case _:
                yield from _bare_names(*node.children())


def _typed(value: Expr) -> Expr:
    """A datum as the author would type it."""
    if not isinstance(value, State):
        return value
    return Name(value.label, value.label) if value.number is None else Number(value.number)
