"""What the parser gives: statements, and the forms of expression that do not outlive reading."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any, Self, cast

from msgspec import Struct

from bayes_core.errors import Place
from bayes_core.model.expressions import Binary, Compare, Expr, Index, Name, Number, names_in, walk
from bayes_core.model.model import Plate, States, Table
from bayes_core.model.questions import Check
from bayes_core.model.spelling import spell
from bayes_core.notation.files import Origin
from bayes_core.structs import replace


class Apply(Expr, frozen=True):
    """`function(arguments | given)`: a probability, a distribution or a function of numbers."""

    function: str
    arguments: tuple[Expr, ...]
    given: tuple[Expr, ...] = ()

    def children(self) -> tuple[Expr, ...]:
        return self.arguments + self.given

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Apply(self.function, children[: len(self.arguments)], children[len(self.arguments) :])

    def __str__(self) -> str:
        sides = (", ".join(map(spell, side)) for side in (self.arguments, self.given) if side)
        return f"{self.function}({' | '.join(sides)})"


class Syntax(Expr, frozen=True):
    """Items held by `shape`: brackets such as "{}" or "[)", or one of "..", "in", "->", "*" and "⊥"."""

    shape: str
    items: tuple[Expr, ...] = ()

    def children(self) -> tuple[Expr, ...]:
        return self.items

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return Syntax(self.shape, children)

    def __str__(self) -> str:
        if self.shape[0] in "([{":
            return self.shape[0] + ", ".join(map(spell, self.items)) + self.shape[1]
        return f" {self.shape} ".join(map(spell, self.items)) or self.shape


INTERVAL_SHAPES = ("()", "[]", "(]", "[)")


class Statement(Struct, frozen=True, kw_only=True, dict=True):
    """A line of a used model has a lower `layer` than the lines that may replace it."""

    place: Place
    loops: tuple[Plate, ...] = ()
    layer: int = 0

    def declares(self) -> tuple[Expr, ...]:
        """The random variables that this statement brings in."""
        return ()

    @cached_property
    def expressions(self) -> tuple[Expr, ...]:
        """Those of its loops aside. Each pass over a block looks through them again, so they are kept."""
        return tuple(_expressions_in([getattr(self, name) for name in _content_fields(cast(type, type(self)))]))

    @cached_property
    def nodes(self) -> tuple[Expr, ...]:
        return tuple(walk(*self.expressions))

    @cached_property
    def mentioned(self) -> tuple[str, ...]:
        """Each name once, in the order of reading."""
        return tuple({node.name: None for node in self.nodes if isinstance(node, (Name, Index))})

    def mapped(self, change: Callable[[Expr], Expr]) -> Self:
        """A copy with each of its expressions changed, those of its loops aside."""

        def visit(value: Any) -> Any:
            if isinstance(value, Expr):
                return change(value)
            if isinstance(value, Row):
                return Row(value.place, visit(value.labels), visit(value.values))
            return tuple(map(visit, value)) if type(value) is tuple else value

        return replace(self, **{name: visit(getattr(self, name)) for name in _content_fields(cast(type, type(self)))})


@cache
def _content_fields(kind: type[Statement]) -> list[str]:
    return [name for name in kind.__struct_fields__ if name not in Statement.__struct_fields__]


def _expressions_in(values: Iterable[object]) -> Iterator[Expr]:
    for value in values:
        if isinstance(value, Expr):
            yield value
        elif isinstance(value, Row):
            yield from _expressions_in((value.labels, value.values))
        elif type(value) is tuple:
            yield from _expressions_in(value)


class DeclaringLine(Statement, frozen=True, kw_only=True):
    """A line about one random variable."""

    target: Expr

    def declares(self) -> tuple[Expr, ...]:
        return (self.target,)


class DomainLine(DeclaringLine, frozen=True, kw_only=True):
    domain: Expr


class Row(Struct, frozen=True):
    place: Place
    labels: tuple[Expr, ...]
    values: tuple[Expr, ...]


class TableLine(DeclaringLine, frozen=True, kw_only=True):
    """`P(subject | conditions) = values`, or labelled rows. `target` is the variable in `subject`."""

    subject: Expr
    conditions: tuple[Expr, ...]
    values: tuple[Expr, ...]
    rows: tuple[Row, ...]


class FactLine(Statement, frozen=True, kw_only=True):
    """An equation between probabilities that is no row of one variable's table, or a joint table."""

    subject: Expr
    values: tuple[Expr, ...]
    rows: tuple[Row, ...] = ()
    is_proportional: bool = False


class FileNode(DeclaringLine, frozen=True, kw_only=True):
    """A variable of another tool's network file."""

    states: States
    parents: tuple[str, ...]
    table: Table


class LawLine(DeclaringLine, frozen=True, kw_only=True):
    """`target | stated ~ rival vs rival`."""

    stated: tuple[Expr, ...]
    rivals: tuple[Expr, ...]


class KernelLine(DeclaringLine, frozen=True, kw_only=True):
    """With `is_normalised`, the formula must already sum or integrate to 1."""

    joint: tuple[Expr, ...]
    expression: Expr
    is_normalised: bool = False


class ArrowLine(Statement, frozen=True, kw_only=True):
    source: Expr
    target: Expr
    bidirected: bool

    def declares(self) -> tuple[Expr, ...]:
        return (self.source, self.target)


class Assignment(Statement, frozen=True, kw_only=True):
    """Data, a constant or a derived quantity. `origin` is where a `column(…)` looks for its file."""

    target: Expr
    values: tuple[Expr, ...]
    origin: Origin

    @cached_property
    def used(self) -> tuple[str, ...]:
        """The names in its values."""
        return names_in(*self.values)


class MemberDatum(Assignment, frozen=True, kw_only=True):
    """One value of a list of data that is shorter than its plate. `mean(X)` is still about that list, `whole`."""

    whole: Assignment


class SummaryLine(Statement, frozen=True, kw_only=True):
    """`mean(y) = 5.7`, and likewise count, sum, sd and var."""

    statistic: str
    sample: Name
    value: Expr


class LabelLine(Statement, frozen=True, kw_only=True):
    target: Expr
    translations: tuple[str, ...]


class NamesLine(Statement, frozen=True, kw_only=True):
    """`symbols:`, `unobserved:` or `independent:`."""

    key: str
    names: tuple[Expr, ...]


class QuestionLine(Statement, frozen=True, kw_only=True):
    text: str
    asked: Expr
    check: Check | None


def target_name(line: DeclaringLine | Assignment | ArrowLine) -> str:
    """`y` for a line about `y` or `y[i]`."""
    return names_in(line.target)[0]


def keyword_argument(name: str, value: Expr) -> Compare:
    return Compare((Name(name, name), value), ("=",))


def declared_name(node: Expr) -> Name | Index | None:
    """What may stand on the left of a line as a name, which `σ²` may."""
    match node:
        case Name() | Index():
            return node
        case Binary("^", Name(name), Number(value)) if value == 2:
            return Name(name + "²")
        case Binary("^", Index(name, indices), Number(value)) if value == 2:
            return Index(name + "²", indices)
    return None
