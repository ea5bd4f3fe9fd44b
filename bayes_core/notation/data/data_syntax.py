"""The statements and values that a table of data brings, and what the page needs to state them as typed."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, field

from bayes_core.model.expressions import Expr, Index, Name, names_in, substitute
from bayes_core.model.series import Series
from bayes_core.notation.data.columns import FileColumn
from bayes_core.notation.files import Origin
from bayes_core.notation.syntax import Apply, Assignment, Statement


class DataLine(Statement, frozen=True, kw_only=True):
    """`data:`, `where:` or `missing:`. Only `where:` has conditions."""

    key: str
    text: str
    origin: Origin
    conditions: tuple[Expr, ...] = ()

    @property
    def file(self) -> str:
        return self.text.strip('"“”')


class Loaded(Expr, frozen=True, eq=False):
    """A list that has already been read."""

    items: FileColumn | Series

    def __str__(self) -> str:
        return "(…)"


class RowsKept(Struct, frozen=True):
    """Of a file's `total` rows, `where:` left out `filtered`, and `missing: drop` a further `incomplete`."""

    file: str
    total: int
    filtered: int = 0
    incomplete: int = 0
    condition: str = ""
    headers: tuple[str, ...] = ()

    @property
    def kept(self) -> int:
        return self.total - self.filtered - self.incomplete


class TypedLine(Statement, frozen=True, kw_only=True):
    """A line as it was typed, beside the plain lines that stand for it. `names` are those that they define."""

    names: tuple[str, ...]


class LinkLine(TypedLine, frozen=True, kw_only=True):
    """`logit(p) = …`. The definition of p holds the inverse."""

    function: str


class FunctionPrior(TypedLine, frozen=True, kw_only=True):
    """`subjects ~ law`, or `P(subjects) ∝ law`. `jacobian` is the size of the functions' derivative.

    Where no family fits the variable itself, `auxiliary` is the variable that holds the function's value.
    """

    subjects: tuple[Expr, ...]
    variables: tuple[Name | Index, ...]
    law: Expr
    jacobian: Expr
    is_kernel: bool = False
    auxiliary: str = ""


class JointNormal(TypedLine, frozen=True, kw_only=True):
    mean: tuple[Expr, ...]
    covariance: tuple[tuple[Expr, ...], ...]


class AsTyped(Struct):
    """`standardized` has, for each standardized list, its formula, mean and standard deviation.

    `levels` has the labels of each plate that a column picks from. `codes` maps a list of positions to its column.
    """

    rows: list[RowsKept] = field(default_factory=list)
    restated: list[TypedLine] = field(default_factory=list)
    standardized: dict[str, tuple[Expr, float, float]] = field(default_factory=dict)
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)


def plain_assignments(statements: Sequence[Statement]) -> dict[str, Assignment]:
    """The topmost `name = …` for each name."""
    lines = sorted((each for each in statements if isinstance(each, Assignment)), key=lambda each: each.layer)
    return {line.target.name: line for line in lines if isinstance(line.target, Name)}


def declared_in(statements: Sequence[Statement]) -> set[str]:
    return {names_in(target)[0] for each in statements for target in each.declares()}


def given_names(asked: Sequence[Statement]) -> set[str]:
    """The names that stand alone after the bar of some question."""
    calls = (node for line in asked for node in line.nodes if isinstance(node, Apply))
    return {each.name for node in calls for each in node.given if isinstance(each, Name)}


def with_numbers(node: Expr, statements: Sequence[Statement], used: set[str]) -> Expr:
    """The expression with each name that stands for one formula replaced by it. Those names join `used`."""
    random = declared_in(statements)
    formulas = {
        name: line.values[0]
        for name, line in plain_assignments(statements).items()
        if len(line.values) == 1 and name not in random and not isinstance(line.values[0], Apply | Loaded)
    }
    while found := {name: formulas.pop(name) for name in names_in(node) if name in formulas}:
        used.update(found)
        node = substitute(node, found)
    return node
