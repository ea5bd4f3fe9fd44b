"""The steps that end an intervention's derivation."""

from __future__ import annotations

from bayes_core.answers.answer import Conclusion, Result, Step, conclusion_of
from bayes_core.causal.identification import Criterion
from bayes_core.causal.intervention import Intervention
from bayes_core.inference.elimination.derivation.steps import (
    EveryMarginal,
    InSymbols,
    MapAssignment,
    ProbabilityTable,
)
from bayes_core.model.graph import search
from bayes_core.model.model import Model
from bayes_core.model.questions import Terms
from bayes_core.structs import replace
from bayes_core.structure.product import Family, GraphProduct

_Tabled = ProbabilityTable | EveryMarginal | MapAssignment


def stands_alone(step: Step) -> bool:
    """Whether a conclusion holds values and none of the cut model's probabilities, so that it can be stated with do."""
    if isinstance(step, InSymbols):
        return step.value is not None
    return isinstance(step, _Tabled)


def with_do(step: Step, given: Terms) -> Step:
    if not isinstance(step, _Tabled):
        return step
    return replace(step, query_context=replace(step.query_context, given=given))


class NoCriterion(Step, frozen=True):
    """Neither the back-door nor the front-door criterion holds. That does not show that no formula exists.

    Unless that `is_answer`, the cut graph gives one all the same, through the unobserved variables.
    """

    is_answer: bool


class SummedInSymbols(Step, frozen=True):
    """The truncated factorization summed down to the question's variables, and for a divisor to its evidence."""

    intervention: Intervention
    product: GraphProduct
    divisor: GraphProduct | None

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        """The summed variables, if the sum is the adjustment formula: P(y | x, z) weighted by P(z)."""
        step, summed = self.intervention, self.product.summed
        if self.divisor or len(step.asked) != 1 or len(self.product.families) != len(summed) + 1:
            return ()
        is_adjustment = set(step.graph.parents[step.asked[0]]) == {*step.causes, *summed}
        unusable = {*step.graph.descendants(step.causes), *step.graph.hidden, *step.model.unobserved}
        return summed if is_adjustment and unusable.isdisjoint(summed) else ()

    def cancelled(self) -> tuple[GraphProduct, GraphProduct] | None:
        """The product and its divisor without the factors, or whole sums, that both have. None if there are none."""
        if self.divisor is None:
            return None
        above, below = _separate_sums(self.product), _separate_sums(self.divisor)
        common = [each for each in above if each in below]
        families = {family for each in common for family in each.families}
        summed = {name for each in common for name in each.summed}

        def without(product: GraphProduct) -> GraphProduct:
            kept = tuple(family for family in product.families if family not in families)
            return GraphProduct(kept, tuple(name for name in product.summed if name not in summed))

        return (without(self.product), without(self.divisor)) if common else None


def _separate_sums(product: GraphProduct) -> list[GraphProduct]:
    """The product in parts that share no summed variable."""
    names = {family: {family.name, *family.parents}.intersection(product.summed) for family in product.families}
    holders: dict[str, list[Family]] = {}
    for family, own in names.items():
        for name in own:
            holders.setdefault(name, []).append(family)
    parts: list[GraphProduct] = []
    seen: set[Family] = set()
    for family in (each for each in product.families if each not in seen):
        joined = search([family], lambda each: [other for name in names[each] for other in holders[name]])
        seen.update(joined)
        summed = {name for each in joined for name in names[each]}
        parts.append(GraphProduct(tuple(sorted(joined, key=lambda each: each.name)), tuple(sorted(summed))))
    return parts


class OnCutGraph(Step, frozen=True):
    """An ordinary derivation, in the model after the intervention. It needs the tables of the `unobserved`."""

    intervention: Intervention
    model: Model
    steps: tuple[Step, ...]
    unobserved: tuple[str, ...]


class Effect(Conclusion, frozen=True):
    """`doing` ends the derivation of the answer. In symbols there is a `formula` instead, if one uses nothing hidden.

    `seeing` ends that of the same question without `do`, where there is one and it is not `impossible_to_see`.
    """

    intervention: Intervention
    doing: Step | None = None
    seeing: Step | None = None
    impossible_to_see: bool = False
    formula: Criterion | SummedInSymbols | None = None

    @property
    def result(self) -> Result:
        return None if self.doing is None else conclusion_of([self.doing])
