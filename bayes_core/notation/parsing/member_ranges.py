"""Writes `U[1:3]` out as `U1, U2, U3`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from bayes_core.errors import NotationError
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Compare, Expr, Name, rewrite, walk
from bayes_core.model.names import member_name
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import require_few_parts
from bayes_core.notation.syntax import Apply, Syntax


class MemberRange(Expr, frozen=True):
    """`U[low:high]`, both ends included."""

    name: str
    low: Expr
    high: Expr

    def children(self) -> tuple[Expr, ...]:
        return (self.low, self.high)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return MemberRange(self.name, *children)

    def __str__(self) -> str:
        return f"{self.name}[{spell(self.low)}:{spell(self.high)}]"


def with_ranges_listed(expression: Expr, constant: Callable[[Expr], Scalar], observed: Collection[str] = ()) -> Expr:
    """As in books, `u[1:3]` is the data of U, if U is among the `observed` and u is not."""

    def members(node: MemberRange) -> list[Expr]:
        low, high = constant(node.low), constant(node.high)
        if low % 1 or high % 1 or low < 0 or high < low - 1:
            raise NotationError("spellings.member_range", text=spell(node))
        require_few_parts(int(high - low))
        capital = node.name.capitalize()
        name = capital if capital in observed and node.name not in observed else node.name
        return [Name(member_name(name, [at])) for at in range(int(low), int(high) + 1)]

    def listed(items: Sequence[Expr]) -> Iterator[Expr]:
        for item in items:
            match item:
                case Compare((MemberRange() as first, value), ("=",)):
                    named = members(first)
                    values = value.items if isinstance(value, Syntax) else [value] * len(named)
                    if len(values) != len(named):
                        raise NotationError("spellings.range_values", text=spell(first), count=len(named))
                    yield from (Compare(pair, ("=",)) for pair in zip(named, values, strict=True))
                case _:
                    yield from members(item) if isinstance(item, MemberRange) else [item]

    def rule(node: Expr) -> Expr:
        match node:
            case Apply("sum" | "mean" | "min" | "max", (MemberRange() as run,), ()) if len(one := members(run)) == 1:
                return one[0]
        if isinstance(node, Apply):
            return Apply(node.function, tuple(listed(node.arguments)), tuple(listed(node.given)))
        return Syntax("{}", tuple(listed(node.items))) if isinstance(node, Syntax) and node.shape == "{}" else node

    has_range = any(isinstance(node, MemberRange) for node in walk(expression))
    return rewrite(expression, rule) if has_range else expression
