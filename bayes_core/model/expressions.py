"""Expressions: what authors type as arguments and events, and what derivations show in symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

Operator = Literal["+", "-", "*", "/", "^"]
Comparison = Literal["<", "<=", ">", ">=", "=", "!="]


class Expr:
    __slots__ = ()

    def children(self) -> tuple[Expr, ...]:
        return ()

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return self


@dataclass(frozen=True, slots=True)
class Number(Expr):
    value: Fraction
    written: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Infinity(Expr):
    pass


@dataclass(frozen=True, slots=True)
class Name(Expr):
    """A variable, constant or symbol, in the one spelling that `bayes_core.model.names` gives it."""

    name: str
    written: str = field(default="", compare=False)
    # Tells (XY)^2 from XY^2, where XY is a product.
    is_bracketed: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class State(Expr):
    """A state of a finite variable. `number` is its value in arithmetic: 1 for true, 6 for a die's 6."""

    label: str
    number: Fraction | None = None


@dataclass(frozen=True, slots=True)
class Index(Expr):
    """`y[i]`. With whole numbers for indices it is a Name instead."""

    name: str
    indices: tuple[Expr, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.indices

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Index(self.name, children)


@dataclass(frozen=True, slots=True)
class Negate(Expr):
    operand: Expr

    def children(self) -> tuple[Expr, ...]:
        return (self.operand,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Negate(children[0])


@dataclass(frozen=True, slots=True)
class Binary(Expr):
    """`written` is the short form that the author typed for it, such as `min(a, b)`. A new operand drops it."""

    operator: Operator
    left: Expr
    right: Expr
    written: Expr | None = field(default=None, compare=False, kw_only=True)

    def children(self) -> tuple[Expr, ...]:
        return (self.left, self.right)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return self if self.written and children == self.children() else Binary(self.operator, *children)


@dataclass(frozen=True, slots=True)
class Call(Expr):
    """exp, log, sqrt, abs, logistic, logit or factorial; or, of a Vector of two, choose or mod."""

    function: str
    argument: Expr

    def children(self) -> tuple[Expr, ...]:
        return self.argument.items if isinstance(self.argument, Vector) else (self.argument,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Call(self.function, Vector(children) if isinstance(self.argument, Vector) else children[0])


@dataclass(frozen=True, slots=True)
class Vector(Expr):
    """The listed parameters of a Dirichlet, Categorical or Multinomial."""

    items: tuple[Expr, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.items

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Vector(children)


@dataclass(frozen=True, slots=True)
class Compare(Expr):
    """A chain such as `0.5 < θ <= 0.8`, with one more operand than operators."""

    operands: tuple[Expr, ...]
    operators: tuple[Comparison, ...]

    def children(self) -> tuple[Expr, ...]:
        return self.operands

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Compare(children, self.operators)


@dataclass(frozen=True, slots=True)
class Is(Expr):
    """A finite variable (a Name or an Index) is in one of these states."""

    variable: Expr
    states: tuple[State, ...]

    def children(self) -> tuple[Expr, ...]:
        return (self.variable,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Is(children[0], self.states)


@dataclass(frozen=True, slots=True)
class Not(Expr):
    operand: Expr

    def children(self) -> tuple[Expr, ...]:
        return (self.operand,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Not(children[0])


@dataclass(frozen=True, slots=True)
class Logic(Expr):
    """`written` marks an `or` that the author typed in short: as `X in {1, 2}`, or as `A = B` of named states."""

    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]
    written: Literal["in", "="] | None = field(default=None, compare=False, kw_only=True)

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
        pending.extend(reversed(node.children()))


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
