"""The symbols of one derivation: the author's own where there are any, and others that clash with none of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, Literal

from msgspec import Struct, field

from bayes_core.inference.conjugate.forms import Form
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue, named
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Binary, Expr, Index, Name, Negate, names_in, walk
from bayes_core.model.model import Model
from bayes_core.model.names import family_of, member_name, split_name
from bayes_core.model.series import Series
from bayes_core.structs import replace

_ARITHMETIC = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__"}


class SymbolDefinition(Struct, frozen=True):
    """`symbol` is `formula`; or its sum, mean or largest value over the observations, `size` in number."""

    symbol: SymbolicValue
    formula: SymbolicValue
    over: Literal["sum", "mean", "max", "count", None] = None
    index: str = ""
    size: SymbolicValue | None = None


class SymbolTable(Struct):
    """`tag` follows each new symbol, so that θ1 and θ2 do not share an α.

    `values` has what each symbol stands for, and `definitions` how those were reached that were not given.
    `shared` has the arguments that a prediction writes with the same symbol as the data did.
    A `general` table takes no short cut for a special prior: it must serve for every part of a mixture.
    """

    model: Model
    taken: set[str]
    tag: str = ""
    general: bool = False
    values: dict[str, Any] = field(default_factory=dict)
    definitions: list[SymbolDefinition] = field(default_factory=list)
    shared: dict[tuple[str, Expr], SymbolicValue] = field(default_factory=dict)

    @classmethod
    def of(cls, conditioned: ConditionedModel, *, general: bool = False) -> SymbolTable:
        model = conditioned.model
        taken = {*model.variables, *model.constants, *model.derived, *model.symbols, *conditioned.reserved}
        base, indices, _ = split_name(conditioned.unknowns[0])
        has_sibling = any(name != conditioned.unknowns[0] and name.startswith(base.partition("_")[0]) for name in taken)
        tag = ",".join(indices) or "".join(base.partition("_")[1:])
        return cls(model, taken | {name.rstrip("²") for name in taken}, tag if has_sibling else "", general)

    def continued(self) -> SymbolTable:
        """For further working that may use these symbols, and leaves this table as it is."""
        return replace(self, taken=set(self.taken), values=dict(self.values), shared=dict(self.shared), definitions=[])

    def fresh(self, *wanted: str) -> str:
        name = next(filter(self._is_free, _candidates(list(map(self._tagged, wanted)))))
        self.taken.add(name.rstrip("²"))
        return name

    def index(self, *wanted: str) -> str:
        """An index is bound by its sum, so it needs no tag and can be used again."""
        return next(each for each in _candidates(wanted) if each not in self.taken)

    def _is_free(self, name: str) -> bool:
        """Where m is a list, m1 is its first value."""
        base = (family_of(name.rstrip("²")) or ("",))[0]
        variable = self.model.variables.get(base)
        is_member = isinstance(self.model.constants.get(base), Series) or bool(variable and variable.plates)
        return name.rstrip("²") not in self.taken and not is_member

    def _tagged(self, name: str) -> str:
        base, indices, marks = split_name(name)
        if not self.tag:
            return name
        if self.tag[0].isdigit():
            return base + ",".join((*indices, self.tag)) + marks
        return (base + self.tag[1:] if "_" in base else base + self.tag) + ",".join(indices) + marks

    def is_symbolic(self, expression: Expr) -> bool:
        return any(name in self.model.symbols or name in self.model.variables for name in names_in(expression))

    def value_of(self, expression: Expr) -> Any:
        """A number, or a Form if the author left symbols in it."""
        if not self.is_symbolic(expression):
            return evaluate(expression, self.model.constants)
        match expression:
            case Negate(operand):
                return -self.value_of(operand)
            case Binary(sign, left, right) if sign in _ARITHMETIC:
                sides = [SymbolicValue(Form.of(side), self.value_of(side)) for side in (left, right)]
                return getattr(sides[0], _ARITHMETIC[sign])(sides[1]).value
        return Form.of(expression)

    def given(self, expression: Expr, *wanted: str) -> SymbolicValue:
        """An argument of the author's: by its own name if it has one, else by a new one."""
        value = self.value_of(expression)
        if isinstance(value, Form):
            return SymbolicValue(value, value)
        is_named = isinstance(expression, Name) and not self.general
        return self.put(expression.name if is_named else self.fresh(*wanted), value)  # type: ignore[attr-defined]

    def put(self, name: str, value: Any) -> SymbolicValue:
        self.values[name] = value
        return named(name, value)

    def define(self, formula: SymbolicValue, *wanted: str, even_if_short: bool = False) -> SymbolicValue:
        """A name for a formula, unless it is hardly longer than a name."""
        if is_short(formula) and not (even_if_short and formula.expression.children()):
            return formula
        symbol = self.put(self.fresh(*wanted), formula.value)
        self.definitions.append(SymbolDefinition(symbol, formula))
        return symbol


def _candidates(names: Sequence[str]) -> Iterator[str]:
    yield from names
    yield from (member_name(name, [k]) for k in count(1) for name in (names[0], f"{names[0][0]}_{'x' * k}"))


def is_short(formula: SymbolicValue) -> bool:
    return sum(isinstance(node, Name | Index) for node in walk(formula.expression)) <= 1
