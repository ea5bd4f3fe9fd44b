"""Reads a question that ends in `for`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError
from bayes_core.model import questions as q
from bayes_core.model.expressions import Binary, Compare, Expr, Index, Is, Name, Number, State, names_in, rewrite, walk
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import at_indices
from bayes_core.notation.data.groups import with_members
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, QuestionLine, Syntax
from bayes_core.structs import replace


def read_repeated(
    line: QuestionLine, names: Vocabulary, levels: Mapping[str, tuple[str, ...]], read: Callable[[Expr], q.Query]
) -> q.Repeated:
    if len(line.loops) > 1:
        raise NotationError("repeated.one_index")
    (loop,) = line.loops
    if names.knows(loop.index):
        raise NotationError("model.index_taken", index=loop.index)
    if loop.index not in names_in(line.asked):
        raise NotationError("model.unused_index", index=loop.index)
    low, high = (_bound(end, names) for end in (loop.low, loop.high))
    if low > high:
        raise ModelError("model.empty_plate", low=low, high=high)
    if high - low >= limits.CHAIN_STEPS:
        raise LimitError("queries.many_questions", count=f"{high - low + 1:,}", limit=f"{limits.CHAIN_STEPS:,}")

    names.used.update(each.name for each in walk(line.asked) if isinstance(each, Index))

    @cache
    def query_at(value: int) -> q.Query:
        # The index names a group as a typed number does: by its label, and not by its position.
        own = replace(line, loops=(), asked=at_indices(line.asked, {loop.index: value}, names.constants))
        return read(with_members(own, levels).asked)

    # Most mistakes show at an end, and are then reported with the block's others.
    query_at(low), query_at(high)
    pattern = rewrite(with_members(line, levels).asked, partial(_as_pattern, names=names, index=loop.index))
    return q.Repeated(loop.index, range(low, high + 1), pattern, query_at, _slides(line.asked, loop.index))


def _bound(node: Expr, names: Vocabulary) -> int:
    value = Resolver(names).constant(node)
    if not -limits.PLATE_LENGTH <= value <= limits.PLATE_LENGTH:
        raise LimitError("model.plate_length", limit=f"{limits.PLATE_LENGTH:,}")
    if value % 1:
        raise NotationError("model.fractional_bound", text=spell(node))
    return int(value)


def _as_pattern(node: Expr, names: Vocabulary, index: str) -> Expr:
    match node:
        case Compare((Index() as variable, Name(word) as state), ("=",)) if word != index and not names.knows(word):
            return Is(variable, (State(spell(state)),))
    if isinstance(node, Apply):
        return q.Pattern(node.function, node.arguments, node.given)
    if isinstance(node, MemberRange):
        return Index(node.name, (q.Pattern(":", node.children()),))
    if isinstance(node, Syntax):
        return q.Pattern(":" if node.shape == ".." else node.shape, node.items)
    return node


def _slides(asked: Expr, index: str) -> bool:
    """Whether the index stands only as in `X[t + 1]` before the bar, and as in `y[1:t]` after it."""

    def is_shift(node: Expr) -> bool:
        return node == Name(index) or (
            isinstance(node, Binary)
            and node.operator in "+-"
            and node.left == Name(index)
            and isinstance(node.right, Number)
        )

    def grows(term: Expr) -> bool:
        match term:
            case MemberRange(_, low, high):
                return index not in names_in(low) and is_shift(high)
        return False

    if not isinstance(asked, Apply):
        return False
    nodes = list(walk(*asked.arguments))
    shifted = sum(isinstance(node, Index) and len(node.indices) == 1 and is_shift(node.indices[0]) for node in nodes)
    return shifted == nodes.count(Name(index)) <= 1 and all(
        grows(term) for term in asked.given if index in names_in(term)
    )
