"""Expressions: what authors type as arguments and events, and what derivations show in symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct

Operator = Literal["+", "-", "*", "/", "^"]
Comparison = Literal["<", "<=", ">", ">=", "=", "!="]


class Expr(Struct, frozen=True):
    """Two expressions that differ only in how they were `written` are equal."""

    def children(self) -> tuple[Expr, ...]:
        return ()

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return self


class Number(Expr, frozen=True):
    value: Fraction
    written: str = ""

    def __eq__(self, other: object) -> bool:
        return type(other) is Number and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)


class Infinity(Expr, frozen=True):
    pass


class Name(Expr, frozen=True):
    """A variable, constant or symbol, in the one spelling that `bayes_core.model.names` gives it."""

    name: str
    written: str = ""

    def __eq__(self, other: object) -> bool:
        return type(other) is Name and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    # Tells (XY)^2 from XY^2, where XY is a product.
    is_bracketed: bool = False


class State(Expr, frozen=True):
    """A state of a finite variable. `number` is its value in arithmetic: 1 for true, 6 for a die's 6."""

    label: str
    number: Fraction | None = None

    def __hash__(self) -> int:
        # A Fraction's hash is slow, and each row of a table is found by its states.
        return hash(self.label)


class Index(Expr, frozen=True):
    """`y[i]`. With whole numbers for indices it is a Name instead."""

    name: str
    indices: tuple[Expr, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.indices

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Index(self.name, children)


class Negate(Expr, frozen=True):
    operand: Expr

    def children(self) -> tuple[Expr, ...]:
        return (self.operand,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Negate(children[0])


class Binary(Expr, frozen=True):
    """`written` is the short form that the author typed for it, such as `min(a, b)`. A new operand drops it."""

    operator: Operator
    left: Expr
    right: Expr
    written: Expr | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Binary and (self.operator, self.left, self.right) == (
            other.operator,
            other.left,
            other.right,
        )

    def __hash__(self) -> int:
        return hash((self.operator, self.left, self.right))

    def children(self) -> tuple[Expr, ...]:
        return (self.left, self.right)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return self if self.written and children == self.children() else Binary(self.operator, *children)


class Call(Expr, frozen=True):
    """exp, log, sqrt, abs, logistic, logit or factorial; or, of a Vector of two, choose or mod."""

    function: str
    argument: Expr

    def children(self) -> tuple[Expr, ...]:
        return self.argument.items if isinstance(self.argument, Vector) else (self.argument,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Call(self.function, Vector(children) if isinstance(self.argument, Vector) else children[0])


class Vector(Expr, frozen=True):
    """The listed parameters of a Dirichlet, Categorical or Multinomial."""

    items: tuple[Expr, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.items

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Vector(children)


class Compare(Expr, frozen=True):
    """A chain such as `0.5 < θ <= 0.8`, with one more operand than operators."""

    operands: tuple[Expr, ...]
    operators: tuple[Comparison, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.operands

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Compare(children, self.operators)


class Is(Expr, frozen=True):
    """A finite variable (a Name or an Index) is in one of these states."""

    variable: Expr
    states: tuple[State, ...]

    def children(self) -> tuple[Expr, ...]:
        return (self.variable,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Is(children[0], self.states)


class Not(Expr, frozen=True):
    operand: Expr

    def children(self) -> tuple[Expr, ...]:
        return (self.operand,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Not(children[0])


class Logic(Expr, frozen=True):
    """`written` marks an `or` that the author typed in short: as `X in {1, 2}`, or as `A = B` of named states."""

    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]
    written: Literal["in", "="] | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Logic and (self.operator, self.operands) == (other.operator, other.operands)

    def __hash__(self) -> int:
        return hash((self.operator, self.operands))

    def children(self) -> tuple[Expr, ...]:
        return self.operands

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Logic(self.operator, children, written=self.written)


def number(value: Fraction | int) -> Number:
    return Number(Fraction(value))


def equality(name: str, value: Expr) -> Expr:
    """The event that a variable has this state or value."""
    return Is(Name(name), (value,)) if isinstance(value, State) else Compare((Name(name), value), ("=",))


def walk(*expressions: Expr) -> Iterator[Expr]:
    pending = list(reversed(expressions))
    while pending:
        node = pending.pop()
        yield node
        pending += node.children()[::-1]


def names_in(*expressions: Expr) -> tuple[str, ...]:
    """Each name once, in the order of reading; `y[i]` gives `y` and `i`."""
    if len(expressions) == 1 and type(expressions[0]) is Name:
        return (expressions[0].name,)
    return tuple({node.name: None for node in walk(*expressions) if isinstance(node, (Name, Index))})


def rewrite(expression: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """Applies the rule to every node, leaves first."""
    if children := expression.children():
        expression = expression.with_children(tuple(rewrite(child, rule) for child in children))
    return rule(expression)


def substitute(expression: Expr, values: Mapping[str, Expr]) -> Expr:
    return rewrite(expression, lambda node: values.get(node.name, node) if isinstance(node, Name) else node)


def replaced(expression: Expr, parts: Mapping[Expr, Expr]) -> Expr:
    return rewrite(expression, lambda node: parts.get(node, node))


def all_of(conditions: Sequence[Expr]) -> Expr:
    return conditions[0] if len(conditions) == 1 else Logic("and", tuple(conditions))


def conjuncts(event: Expr | None) -> tuple[Expr, ...]:
    if isinstance(event, Logic) and event.operator == "and":
        return event.operands
    return () if event is None else (event,)
