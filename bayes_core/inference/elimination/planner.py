"""A plan of variable elimination. It needs no tables, so its cost is known before any is multiplied."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from math import log10, prod
from typing import NamedTuple

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import LimitError
from bayes_core.inference.elimination import ordering
from bayes_core.inference.elimination.factor import Scope
from bayes_core.messages import Message

_JOINED_CELLS = 320
# Up to here the whole product is quicker to make than a plan is.
_UNPLANNED_CELLS = 1200


class Elimination(NamedTuple):
    """Multiplies the factors numbered `inputs`, a product of `cells` cells, and takes `variable` out of it.

    The `joined` variables go with it.
    """

    variable: str
    maximise: bool
    inputs: Sequence[int]
    scope: Scope
    cells: int
    joined: Scope = ()


class Plan(Struct):
    """Factors are numbered: first those given, then one for each step. `left` make the final product over `kept`."""

    sizes: Mapping[str, int]
    scopes: Sequence[Scope]
    steps: Sequence[Elimination]
    left: Sequence[int]
    kept: Scope

    @property
    def first_new(self) -> int:
        """The number of the factor that the first step makes."""
        return len(self.scopes) - len(self.steps)

    def cells_of(self, scope: Scope) -> int:
        return prod(map(self.sizes.__getitem__, scope))

    @property
    def largest_product(self) -> int:
        return max([self.cells_of(self.kept), *(step.cells for step in self.steps)])

    @property
    def largest_factor(self) -> int:
        """The cells of the largest factor that a step leaves."""
        return max((self.cells_of(step.scope) for step in self.steps), default=0)

    @property
    def product_cells(self) -> int:
        return self.cells_of(self.kept) + sum([step.cells for step in self.steps])

    @property
    def multiplications(self) -> int:
        last = self.cells_of(self.kept) * max(len(self.left) - 1, 0)
        return last + sum(step.cells * (len(step.inputs) - 1) for step in self.steps)

    @property
    def additions(self) -> int:
        """In a step that maximises they are comparisons."""
        return sum(step.cells - self.cells_of(step.scope) for step in self.steps)

    def check_size(self) -> None:
        work = self.product_cells
        if work <= limits.FACTOR_CELLS:
            return
        stored = self.cells_of(self.kept) + sum(self.cells_of(step.scope) for step in self.steps)
        for key, cells, limit in (
            ("elimination.large_factors", stored, limits.FACTOR_CELLS),
            ("elimination.large_products", work, limits.PRODUCT_CELLS),
        ):
            if cells > limit:
                widest = max([self.kept, *(step.scope for step in self.steps)], key=self.cells_of)
                raise LimitError(key, count=large_count(cells), limit=f"{limit:,}", width=len(widest))


def large_count(cells: int) -> str | Message:
    return f"{cells:,}" if cells < 10**15 else Message("elimination.about", power=round(log10(cells)))


def make_plan(
    scopes: Sequence[Scope],
    sizes: Mapping[str, int],
    kept: Sequence[str] = (),
    *,
    maximised: Sequence[str] = (),
    order: Sequence[str] = (),
    passes: int = 1,
    is_shown: bool = True,
) -> Plan:
    """Sums out every variable of `sizes` that is neither kept nor maximised, then maximises.

    Within each of the two phases, the variables in `order` go first, and the others follow in a good order.
    Each variable must be in some scope. New scopes list their variables in the order of `sizes`.
    The more `passes` will be made over each product, the longer a good order is worth searching for.
    A plan that is not shown joins a small sum to the next, as a call costs more than a few hundred cells do.
    """
    later = {*kept, *maximised}
    summed = [name for name in sizes if name not in later]
    # The executor drops a variable of one state from every table, so it cannot be read from a joined product.
    joins = not is_shown and 1 not in sizes.values()
    if joins and summed and not maximised and (cells := prod(sizes.values())) <= _UNPLANNED_CELLS:
        only = Elimination(summed[0], False, range(len(scopes)), tuple(kept), cells, tuple(summed[1:]))
        return Plan(sizes, [*scopes, only.scope], [only], [len(scopes)], only.scope)
    neighbours = ordering.neighbours_of(scopes, sizes)
    removals: list[ordering.Removal] = []
    for names in (summed, maximised):
        if order and (first := _among(order, names)):
            removals += _feasible(ordering.as_given(neighbours, sizes, first))
            names = [name for name in names if name in neighbours]
        if names:
            found = ordering.good_order(neighbours, sizes, names, passes, is_shown)
            removals += _feasible(found)
            neighbours = found.left
    return _following(removals, len(summed), scopes, sizes, tuple(kept), _JOINED_CELLS if joins else 0)


def _among(order: Sequence[str], names: Sequence[str]) -> list[str]:
    members = set(names)
    return [name for name in dict.fromkeys(order) if name in members]


def _feasible(order: ordering.Order) -> list[ordering.Removal]:
    name, others, cells = order.removals[-1]
    if cells > ordering.HOPELESS_CELLS:
        count, limit = large_count(cells), f"{limits.PRODUCT_CELLS:,}"
        raise LimitError("elimination.hopeless", name=name, width=len(others) + 1, count=count, limit=limit)
    return order.removals


def _following(
    removals: Sequence[ordering.Removal],
    sums: int,
    given: Sequence[Scope],
    sizes: Mapping[str, int],
    kept: Scope,
    joined_cells: int,
) -> Plan:
    """Bucket elimination: a factor waits for the first of its variables to be eliminated."""
    last = len(removals)
    turns = dict.fromkeys(kept, last)
    for position, removal in enumerate(removals):
        turns[removal[0]] = position
    rank = dict(zip(sizes, count())).__getitem__

    def first_turn(names: Iterable[str]) -> int:
        first = last
        for name in names:
            if (turn := turns[name]) < first:
                first = turn
        return first

    buckets: list[list[int]] = [[] for _ in range(last + 1)]
    for number, scope in enumerate(given):
        buckets[first_turn(scope)].append(number)
    scopes, steps = list(given), []
    # The variables that are joined to each step, and how many joint states they have.
    joined: list[Scope] = [()] * last
    states = [1] * last
    for position, (name, others, cells) in enumerate(removals):
        later = first_turn(others)
        if (
            later < sums
            and removals[later][2] * (more := states[later] * states[position] * sizes[name]) <= joined_cells
        ):
            buckets[later] += buckets[position]
            joined[later] += (*joined[position], name)
            states[later] = more
            continue
        buckets[later].append(len(scopes))
        scopes.append(tuple(sorted(others, key=rank) if len(others) > 1 else others))
        cells *= states[position]
        steps.append(Elimination(name, position >= sums, buckets[position], scopes[-1], cells, joined[position]))
    return Plan(sizes, scopes, steps, buckets[last], kept)
