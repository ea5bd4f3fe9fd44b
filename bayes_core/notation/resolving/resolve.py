"""Turns a parsed expression into one whose every name is known, with derived quantities written out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from msgspec import Struct

from bayes_core.errors import NotationError, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.evaluation import FUNCTIONS, Scalar, evaluate_scalar
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Comparison,
    Expr,
    Index,
    Infinity,
    Is,
    Logic,
    Name,
    Negate,
    Not,
    Number,
    State,
    Vector,
    names_in,
    number,
    substitute,
    walk,
)
from bayes_core.model.groups import is_picked
from bayes_core.model.model import Integers, Plate, States
from bayes_core.model.names import family_of, member_name
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import at_indices, positions, require_few_parts, size_of
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.parsing.member_ranges import with_ranges_listed
from bayes_core.notation.parsing.parser import require_shallow
from bayes_core.notation.parsing.statements import PROBABILITY
from bayes_core.notation.resolving.applications import applied
from bayes_core.notation.resolving.functions import (
    AGGREGATES,
    COMBINATIONS,
    is_aggregate,
    is_over_rows,
    of_unknowns,
    total,
    written_as,
)
from bayes_core.notation.resolving.known_lists import POSITION, KnownLists, as_number
from bayes_core.notation.resolving.selection import ByCase, require_one_case, selected
from bayes_core.notation.resolving.states import find_state, listed_states, read_domain, state_of
from bayes_core.notation.resolving.vocabulary import Definition, Vocabulary, within
from bayes_core.notation.syntax import INTERVAL_SHAPES, Apply, Syntax

_KNOWN = (*FUNCTIONS, *AGGREGATES, "C")
_INFINITY = ("inf", "infinity")


class Resolver(Struct, frozen=True):
    """`indices` are those of the statement's plates. `ask` reads a question that stands inside arithmetic."""

    names: Vocabulary
    indices: Sequence[str] = ()
    ask: Callable[[Apply], Expr] | None = None

    def expression(self, node: Expr) -> Expr:
        resolved = self._resolved(node)
        if self.names.definitions:
            require_shallow(resolved)
        return resolved

    def is_constant(self, resolved: Expr) -> bool:
        return all(name in self.names.constants for name in names_in(resolved))

    def constant(self, node: Expr) -> Scalar:
        resolved = self.expression(node)
        if not self.is_constant(resolved):
            name = next(name for name in names_in(resolved) if name not in self.names.constants)
            raise NotationError("names.not_constant", name=name)
        return evaluate_scalar(resolved, self.names.constants)

    def condition(self, node: Expr) -> Expr:
        resolved = self.expression(node)
        if isinstance(resolved, Is | Compare | Not | Logic):
            return resolved
        if (states := self._states(resolved)) and states.yes_no:
            return Is(resolved, (states.truth(True),))
        if self._is_bare(resolved):
            return Is(resolved, (State("true", Fraction(1)),))
        key = "names.which_value_or_distribution" if isinstance(node, Binary | Call) else "names.which_value"
        hint = Message(key, text=spell(node), value=states.labels[0] if states else 1)
        raise NotationError("names.not_a_condition", text=spell(node), hint=hint)

    def cases(self, node: ByCase) -> list[Expr]:
        conditions = list(map(self.condition, node.conditions))
        require_one_case(conditions, self.names)
        return conditions

    def _is_complement(self, base: Expr, mark: str) -> bool:
        """`A^c` is a power only if c is a name, and A is no event."""
        states = self._states(base)
        is_event = isinstance(base, Logic) or (states is not None and states.yes_no)
        return not self.names.knows(mark) or (is_event and mark not in self.names.constants)

    def _is_pair(self, node: Expr) -> bool:
        """`XY` for the product of two variables, with no brackets to hold the two together."""
        if not (isinstance(node, Name) and len(node.name) == 2 and node.name.isupper()) or node.is_bracketed:
            return False
        return all(map(self.names.owner, node.name)) and not self._stands_for_something(node)

    def _states(self, node: Expr) -> States | None:
        return self.names.states(node)

    def _is_bare(self, node: Expr) -> bool:
        """A variable of arrows alone, which may take any state."""
        owner = self.names.owner(node.name) if isinstance(node, Name | Index) else None
        return self.names.arrows_alone and owner is not None and self.names.domains[owner] is None

    def _resolved(self, node: Expr) -> Expr:
        match node:
            case Number() | Infinity() | State():
                return node
            case Name():
                return self._name(node)
            case Index():
                return self._index(node)
            case Not(part) | Call("factorial", part) | Binary("/" | "^", _, Negate(part) | part) if self._is_pair(part):
                raise NotationError(
                    "spellings.half_of_pair", name=spell(part), first=spell(part)[0], second=spell(part)[1]
                )
            case Binary("^", Name(name) as base, exponent) if self._is_pair(base):
                first, second = map(Name, name)
                is_complement = exponent in (Name("c"), Name("C")) and self._is_complement(second, spell(exponent))
                return self._resolved(Not(base) if is_complement else Binary("*", first, Binary("^", second, exponent)))
            case Binary("^", base, Name("c" | "C" as mark)) if self._is_complement(base, mark):
                return self._opposite(self.condition(base))
            case Binary("^", Name("e"), exponent) if not self._stands_for_something(Name("e")):
                return Call("exp", self._resolved(exponent))
            case Binary() | Negate() | Call() | Vector():
                return node.with_children(tuple(map(self._resolved, node.children())))
            case Not(operand):
                return self._opposite(self.condition(operand))
            case Logic(_, operands):
                conditions = tuple(map(self.condition, operands))
                return conditions[0] if len(conditions) == 1 else node.with_children(conditions)
            case Compare((left, right), ("=",)):
                return self._equality(left, right)
            case Compare((left, right), ("!=",)):
                return self._opposite(self._equality(left, right))
            case Compare():
                return node.with_children(tuple(map(self._resolved, node.children())))
            case Syntax("in", (subject, options)):
                return self._membership(subject, options)
            case Apply():
                return self._applied(node)
            case ByCase(_, values):
                return selected(self.cases(node), list(map(self._resolved, values)))
        raise NotationError("names.misplaced_list")

    def _name(self, node: Name) -> Expr:
        names, name = self.names, node.name
        if name in self.indices or name in names.symbols:
            return Name(name)
        if self._is_many(name):
            raise NotationError("names.many_values", name=name)
        if name in names.constants:
            names.used.add(name)
            return Name(name)
        if name in names.definitions:
            return names.definitions[name].expression
        if names.owner(name):
            return Name(name)
        for depth in (1, 2):
            if (family := family_of(name, depth)) and (member := self._member(*family)):
                return member
        if names.knows(name + "²"):
            return Call("sqrt", self._name(Name(name + "²")))
        if capital := names.long_for(name):
            return Name(capital)
        if name.lower() in _INFINITY:
            return Infinity()
        if len(name) == 2 and name.isupper() and all(map(names.owner, name)):
            first, second = map(Name, name)
            is_event = all((states := self._states(each)) and states.yes_no for each in (first, second))
            return self._resolved(Logic("and", (first, second)) if is_event else Binary("*", first, second))
        raise names.unknown(name, node.written)

    def _is_many(self, name: str) -> bool:
        names = self.names
        definition = names.definitions.get(name)
        is_list = isinstance(names.constants.get(name), Series) or bool(definition and definition.plates)
        return is_list or name in names.plates or name in names.members or name in names.vectors

    def _member(self, base: str, position: tuple[int, ...]) -> Expr | None:
        indices = tuple(map(number, position))
        if isinstance(self.names.constants.get(base), Series) and len(position) == 1:
            self.names.used.add(base)
            return as_number(evaluate_scalar(Index(base, indices), self.names.constants))
        if (definition := self.names.definitions.get(base)) and within(position, definition.plates):
            return self._instance(definition, indices)
        return None

    def _instance(self, definition: Definition, indices: tuple[Expr, ...]) -> Expr:
        values = {plate.index: index for plate, index in zip(definition.plates, indices, strict=True)}
        return at_indices(substitute(definition.expression, values), {}, self.names.constants)

    def _index(self, node: Index) -> Expr:
        names, indices = self.names, tuple(map(self._resolved, node.indices))
        if isinstance(series := names.constants.get(node.name), Series) and series and len(indices) == 1:
            names.used.add(node.name)
            if (states := self._states(indices[0])) and not _counts_from_one(states):
                return _by_position(Index(node.name, indices), states, series)
            return at_indices(Index(node.name, indices), {}, names.constants)
        if isinstance(folded := at_indices(Index(node.name, indices), {}, names.constants), Name):
            return self._name(folded)
        if (definition := names.definitions.get(node.name)) and len(definition.plates) == len(indices):
            return self._instance(definition, indices)
        is_plain = all(isinstance(index, Name) and index.name in self.indices for index in indices)
        is_plain |= node.name in names.plates and is_picked(Index(node.name, indices), names.constants)
        if node.name in names.symbols or (is_plain and (node.name in names.plates or node.name in names.vectors)):
            return Index(node.name, indices)
        if names.knows(node.name + "²"):
            return Call("sqrt", self._index(Index(node.name + "²", node.indices)))
        if self._is_many(node.name):
            if len(indices) == 1 and (states := self._states(indices[0])) and (places := _whole_numbers(states)):
                members = [self._index(Index(node.name, (number(at),))) for at in places]
                tests = [Is(indices[0], (state,)) for state in states.states]
                return written_as(selected(tests, members), Index(node.name, indices))
            raise NotationError("names.bad_index", text=spell(node))
        if names.knows(node.name):
            raise NotationError("names.no_index", name=node.name)
        raise names.unknown(node.name)

    def _opposite(self, condition: Expr) -> Expr:
        match condition:
            case Is(variable, (state,)) if (states := self._states(variable)) and len(states.states) == 2:
                return Is(variable, tuple(other for other in states.states if other != state))
            case Is(variable, (State("true"),)) if self._is_bare(variable):
                return Is(variable, (State("false", Fraction(0)),))
            case Compare(operands, ("=",)):
                return Compare(operands, ("!=",))
        return Not(condition)

    def _equality(self, left: Expr, right: Expr) -> Expr:
        for variable, value in ((left, right), (right, left)):
            if isinstance(variable, Name | Index) and (states := self._states(variable)):
                return self._in_state(self._resolved(variable), states, value)
            if self._is_bare(variable) and isinstance(value, Name | Number) and not self._is_bare(value):
                state = State(spell(value), value.value if isinstance(value, Number) else None)
                return Is(self._resolved(variable), (state,))
        return Compare((self._resolved(left), self._resolved(right)), ("=",))

    def _in_state(self, variable: Expr, states: States, value: Expr) -> Expr:
        name = names_in(variable)[0]
        is_label = isinstance(value, Number) or (isinstance(value, Name) and not self._stands_for_something(value))
        if isinstance(value, Name) and self.names.owner(value.name) and spell(value) not in states.called:
            if value.name != name.lower() and (state := find_state(name, states, value)):
                raise NotationError("names.variable_or_state", text=spell(value), state=state.label, name=name)
        elif is_label or find_state(name, states, value):
            return Is(variable, (state_of(name, states, value),))
        other = self._resolved(value)
        if self.is_constant(other):
            return Is(variable, (state_of(name, states, as_number(evaluate_scalar(other, self.names.constants))),))
        theirs = self._states(other)
        if theirs is None or all(state.number is not None for state in states.states + theirs.states):
            return Compare((variable, other), ("=",))
        pairs = [(mine, their) for mine in states.states for their in theirs.states if mine.label == their.label]
        if not pairs:
            raise NotationError("names.no_common_state", first=spell(variable), second=spell(other))
        return Logic("or", tuple(Logic("and", (Is(variable, (a,)), Is(other, (b,)))) for a, b in pairs), written="=")

    def _stands_for_something(self, node: Name) -> bool:
        return self.names.knows(node.name) or node.name in self.indices or self.names.owner(node.name) is not None

    def _membership(self, subject: Expr, options: Expr) -> Expr:
        match options:
            case Syntax("{}", (Syntax("..") as span,)):
                return self._membership(subject, span)
            case Syntax("{}", items) if Syntax("...") in items:
                listed = read_domain(options, self.constant)
                listed = listed_states(listed) if isinstance(listed, Integers) else listed
                assert isinstance(listed, States)
                require_few_parts(len(listed.states))
                numbers = (Number(each.number, each.label) for each in listed.states if each.number is not None)
                return self._membership(subject, Syntax("{}", tuple(numbers)))
            case Syntax("{}", items) if items:
                tests = tuple(dict.fromkeys(self._equality(subject, item) for item in items))
                if all(isinstance(test, Is) for test in tests):
                    states = tuple(test.states[0] for test in tests if isinstance(test, Is))
                    return Is(self._resolved(subject), states)
                return tests[0] if len(tests) == 1 else Logic("or", tests, written="in")
            case Syntax(shape, (low, high)) if shape in (*INTERVAL_SHAPES, ".."):
                signs: tuple[Comparison, ...] = ("<" if shape[0] == "(" else "<=", "<" if shape[1] == ")" else "<=")
                return Compare(tuple(map(self._resolved, (low, subject, high))), signs)
        raise NotationError("names.not_a_set")

    def _applied(self, node: Apply) -> Expr:
        function = node.function
        if own := applied(node, self.names, self._resolved):
            return own
        if function in COMBINATIONS and len(node.arguments) == 2 and not node.given:
            return Call("choose", Vector(tuple(map(self._resolved, node.arguments))))
        if is_aggregate(node) and not (self.ask and self._asks(node)):
            return self._aggregate(node)
        if self.ask:
            return self.ask(node)
        if function in (*PROBABILITY, "E", "Var", "SD") or node.given:
            raise NotationError("names.nested_question", text=spell(node))
        if self.names.knows(function):
            raise NotationError("names.not_a_function", name=function)
        if family_named(function) and function.lower() not in FUNCTIONS:
            raise NotationError("names.misplaced_distribution", family=function)
        raise NotationError("names.unknown_function", name=function, hint=did_you_mean(function, _KNOWN))

    def _asks(self, node: Apply) -> bool:
        """Among questions, `mean(θ)` is one, and `mean(y)` of a list of numbers is not."""
        may_ask = node.function in ("mean", "sd") or len(node.arguments) == 2
        return may_ask and not isinstance(known_lists(self.names).aggregated(node), Number)

    def _aggregate(self, node: Apply) -> Expr:
        if isinstance(known := known_lists(self.names).aggregated(node), Number):
            return known
        typed, items = list[Expr](), list[Expr]()
        # `count(y)` is the length of y, and `count(A, B)` is how many of the two hold.
        read = self.condition if node.function == "count" and len(node.arguments) > 1 else self._resolved
        if not isinstance(listed := with_ranges_listed(node, self.constant), Apply):
            return self._resolved(listed)
        for argument in listed.children():
            members = self._members(argument) or (self._by_member(argument) if is_over_rows(node) else [])
            items += map(read, members or (argument,))
            typed.append(argument if members else items[-1])
            # `sum(x[i])` and `mean(X)` would be their own argument, which is never what is meant.
            is_number = isinstance(argument, Name) and argument.name in self.names.constants
            if node.function != "count" and node.arguments == (argument,) and not (members or is_number):
                raise NotationError("spellings.over_one_value", function=node.function)
        return of_unknowns(node, typed, items)

    def _by_member(self, formula: Expr) -> list[Expr]:
        """`X > 2` for each member of a plate that has no data."""
        nodes = list(walk(formula))
        plates = {each.name: found for each in nodes if isinstance(each, Name) and (found := self._members(each))}
        is_plain = not any(isinstance(each, Apply | Syntax) for each in nodes) and not plates.keys() & self.names.lists
        if not is_plain or len({len(each) for each in plates.values()}) != 1:
            return []
        return [substitute(formula, dict(zip(plates, row, strict=True))) for row in zip(*plates.values(), strict=True)]

    def _members(self, node: Expr) -> list[Expr]:
        names, name = self.names, node.name if isinstance(node, Name) else ""
        if name in names.members:
            return list(map(Name, names.members[name]))
        series, definition = names.constants.get(name), names.definitions.get(name)
        plates = definition.plates if definition else names.plates.get(name, ())
        if size := len(series) if isinstance(series, Series) else names.vectors.get(name):
            plates = (*plates, Plate("", number(1), number(size)))
        require_few_parts(size_of(plates) or 0)
        return [Name(member_name(name, at.values())) for at in positions(plates)] if plates else []


def _counts_from_one(states: States) -> bool:
    return [state.number for state in states.states] == list(range(1, len(states.states) + 1))


def _whole_numbers(states: States) -> list[int]:
    """Nothing, unless each state is one."""
    found = [int(each.number) for each in states.states if each.number is not None and each.number % 1 == 0]
    return found if len(found) == len(states.states) and min(found) >= 0 else []


def _by_position(node: Index, states: States, series: Series) -> Expr:
    """`m[S]` is the first of m for the first state of S. States that are places in the list pick by their number."""
    numbers = [state.number for state in states.states]
    if all(each is not None and each % 1 == 0 and 1 <= each <= len(series) for each in numbers):
        return node
    if len(series) != len(numbers):
        raise NotationError("spellings.list_by_state", text=spell(node), found=len(series), count=len(numbers))
    if states.yes_no:
        raise NotationError("spellings.list_by_yes_no", text=spell(node), name=spell(node.indices[0]))
    values = (Number(series.item(at)) for at in range(len(series)))
    tests = (Is(node.indices[0], (state,)) for state in states.states)
    return written_as(total([Binary("*", *pair) for pair in zip(values, tests, strict=True)]), node)


def known_lists(names: Vocabulary) -> KnownLists:
    return KnownLists(names, Resolver(names, (POSITION,)).expression)
