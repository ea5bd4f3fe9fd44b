"""Sums and products over a graph, and lists of its nodes, in pieces that fit a phone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bayes_core.model import Plate
from bayes_core.network.structure.product import Family, Product
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, listed, say
from mkdocs_bayes.explain.typeset import symbol
from mkdocs_bayes.explain.working import Context

_MOST_FACTORS = 24
_MOST_NAMES = 12


def ends_of(items: Sequence[str], most: int, gap: str = r"\ldots") -> list[str]:
    return list(items) if len(items) <= most else [*items[: max(1, most - 3)], gap, items[-1]]


def names(chosen: Sequence[str]) -> Inline:
    """For prose, where a line may break between them."""
    shown = listed(Math(symbol(name)) for name in chosen[:_MOST_NAMES])
    return shown if len(chosen) <= _MOST_NAMES else say("graph.more", names=shown, count=len(chosen) - _MOST_NAMES)


def set_pieces(chosen: Sequence[str]) -> list[str]:
    if not chosen:
        return [r"\varnothing"]
    *first, last = ends_of([symbol(name) for name in chosen], 2 * _MOST_NAMES)
    pieces = [*(f"{each},\\," for each in first), last + r"\}"]
    return [r"\{" + pieces[0], *pieces[1:]]


def sum_over(variables: Sequence[str]) -> list[str]:
    """Takes TeX. Nothing is summed over no variables."""
    return [rf"\sum_{{{','.join(ends_of(variables, 6))}}}"] if variables else []


def hidden_causes(hidden: Mapping[str, tuple[str, str]]) -> list[Block]:
    """Says what the names that stand for `<->` are."""
    pairs = [
        Math(rf"{symbol(cause)}\ ({symbol(one)} \leftrightarrow {symbol(other)})")
        for cause, (one, other) in list(hidden.items())[:_MOST_NAMES]
    ]
    more = ["…"] * (len(hidden) > len(pairs))
    return [Paragraph(say("factorize.hidden_names", names=listed((*pairs, *more))))] if pairs else []


@dataclass(frozen=True, slots=True)
class Factors:
    """Writes factors. `values` has the TeX of the variables that a question fixes."""

    context: Context
    values: Mapping[str, str] = field(default_factory=dict)

    def plates(self, name: str) -> tuple[Plate, ...]:
        variable = self.context.model.variables.get(name)
        return variable.plates if variable else ()

    def variable(self, name: str, inside: Iterable[Plate] = ()) -> str:
        """One member within the plates that the product is inside, and all members along the others."""
        expression = self.context.tex.expression
        indices = (
            symbol(plate.index) if plate in inside else f"{expression(plate.low)}{{:}}{expression(plate.high)}"
            for plate in self.plates(name)
        )
        return self.values.get(name) or symbol(name, ",".join(indices))

    def probability(self, subject: Iterable[str], given: Iterable[str] = (), inside: Sequence[Plate] = ()) -> str:
        sides = ([self.variable(name, inside) for name in side] for side in (subject, given))
        return self.context.tex.conditional("P", *(ends_of(side, 8) for side in sides))

    def factor(self, family: Family) -> str:
        return self.probability([family.name], family.parents, self.plates(family.name))

    def pieces(self, product: Product, write: Callable[[Family], str] | None = None) -> list[str]:
        sums = sum_over([self.variable(name) for name in product.summed])
        uses = Counter(plate for family in product.families for plate in self.plates(family.name))
        # The plate that holds more factors goes outside.
        rank = {plate: position for position, (plate, _) in enumerate(uses.most_common())}
        nested = [(sorted(self.plates(each.name), key=rank.__getitem__), each) for each in product.families]
        return sums + (self._nested(nested, write or self.factor) or ["1"])

    def _nested(self, families: Sequence[tuple[list[Plate], Family]], write: Callable[[Family], str]) -> list[str]:
        pieces = ends_of([write(family) for plates, family in families if not plates], _MOST_FACTORS, r"\cdots")
        outer = list(dict.fromkeys(plates[0] for plates, _ in families if plates))
        for plate in outer:
            inner = self._nested([(plates[1:], each) for plates, each in families if plates[:1] == [plate]], write)
            low, high = map(self.context.tex.expression, (plate.low, plate.high))
            inner[0] = rf"\prod_{{{symbol(plate.index)}={low}}}^{{{high}}} {inner[0]}"
            if plate != outer[-1]:
                # Without brackets, the next product would read as part of this one.
                inner[0] = r"\Big[" + inner[0]
                inner[-1] += r"\Big]"
            pieces += inner
        return pieces
