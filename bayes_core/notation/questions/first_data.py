"""On a long chain, reads `y[1:500]` as one term rather than as 500."""

from __future__ import annotations

from bayes_core.model.expressions import Expr, rewrite
from bayes_core.model.model import Model
from bayes_core.model.series import Series
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply
from bayes_core.structs import replace


class FirstData(Expr, frozen=True):
    name: str
    series: Series


def with_first_data(node: Expr, model: Model, names: Vocabulary) -> Expr:
    """Takes each run of data after a bar whole, if it starts with the first datum."""

    def whole(term: Expr) -> Expr:
        if not isinstance(term, MemberRange) or (datum := model.data.get(term.name)) is None:
            return term
        low, high = map(Resolver(names).constant, term.children())
        span = names.plates[term.name][0].span
        if not (
            span
            and isinstance(datum.value, Series)
            and low == span[0]
            and high % 1 == 0
            and int(high) in span[: len(datum.value)]
        ):
            return term
        return FirstData(term.name, datum.value.first(int(high - low) + 1))

    return rewrite(
        node, lambda each: replace(each, given=tuple(map(whole, each.given))) if isinstance(each, Apply) else each
    )
