"""Sums and products over a graph, in pieces that fit a phone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, field

from bayes_core.model.laws import is_discrete
from bayes_core.model.model import Plate
from bayes_core.records.structure import Family, GraphProduct
from mkdocs_bayes.explain.listing import ends_of, over
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context

_MOST_FACTORS = 24


class Factors(Struct, frozen=True):
    """Writes factors. `values` has the TeX of the variables that a question fixes."""

    context: Context
    values: Mapping[str, str] = field(default_factory=dict)
    has_densities: bool = False

    def letter(self, subject: Iterable[str]) -> str:
        """With `has_densities`, `p` where a continuous variable is among these."""
        variables = (self.context.model.variables.get(name) for name in subject)
        is_density = self.has_densities and any(each and each.law and not is_discrete(each) for each in variables)
        return "p" if is_density else "P"

    def plates(self, name: str) -> tuple[Plate, ...]:
        variable = self.context.model.variables.get(name)
        return variable.plates if variable else ()

    def variable(self, name: str, inside: Iterable[Plate] = ()) -> str:
        """One member within the plates that the product is inside, and all members along the others."""
        if not (plates := self.plates(name)):
            return self.values.get(name) or symbol(name)
        expression = self.context.tex.expression
        indices = (
            symbol(plate.index) if plate in inside else f"{expression(plate.low)}{{:}}{expression(plate.high)}"
            for plate in plates
        )
        return self.values.get(name) or symbol(name, ",".join(indices))

    def probability(self, subject: Sequence[str], given: Iterable[str] = (), inside: Sequence[Plate] = ()) -> str:
        sides = ([self.variable(name, inside) for name in side] for side in (subject, given))
        return self.context.tex.conditional(self.letter(subject), *(ends_of(side, 8) for side in sides))

    def factor(self, family: Family) -> str:
        return self.probability([family.name], family.parents, self.plates(family.name))

    def pieces(self, product: GraphProduct) -> list[str]:
        sums = over(r"\sum", [self.variable(name) for name in product.summed])
        uses = Counter(plate for family in product.families for plate in self.plates(family.name))
        # The plate that holds more factors goes outside.
        rank = {plate: position for position, (plate, _) in enumerate(uses.most_common())}
        nested = [(sorted(self.plates(each.name), key=rank.__getitem__), each) for each in product.families]
        return sums + (self._nested(nested) or ["1"])

    def _nested(self, families: Sequence[tuple[list[Plate], Family]]) -> list[str]:
        pieces = ends_of([self.factor(family) for plates, family in families if not plates], _MOST_FACTORS, r"\cdots")
        outer = list(dict.fromkeys(plates[0] for plates, _ in families if plates))
        for plate in outer:
            inner = self._nested([(plates[1:], each) for plates, each in families if plates[:1] == [plate]])
            low, high = map(self.context.tex.expression, (plate.low, plate.high))
            inner[0] = rf"\prod_{{{symbol(plate.index)}={low}}}^{{{high}}} {inner[0]}"
            if plate != outer[-1]:
                # Without brackets, the next product would read as part of this one.
                inner[0] = r"\Big[" + inner[0]
                inner[-1] += r"\Big]"
            pieces += inner
        return pieces
