"""`adjust(X -> Y)`: the back-door paths, and the minimal sets that block them all."""

from __future__ import annotations

from itertools import islice

from bayes_core import limits
from bayes_core.answers.answer import Conclusion
from bayes_core.errors import LimitError
from bayes_core.model.graph import Graph
from bayes_core.model.model import Model
from bayes_core.model.questions import Adjust
from bayes_core.structure.criteria import back_door_sets, front_door_set
from bayes_core.structure.naming import model_naming, one_node, require_distinct
from bayes_core.structure.paths import Paths, paths_between, under


class AdjustmentSets(Conclusion, frozen=True):
    """`sets` has the smallest first. `paths` are judged with nothing given, and `adjusted` with the first set given.

    `mediators` meet the front-door criterion; they are looked for only when there is no set.
    """

    model: Model
    causes: tuple[str, ...]
    effect: str
    has_effect: bool
    paths: Paths
    adjusted: Paths
    sets: tuple[tuple[str, ...], ...]
    mediators: tuple[str, ...]

    @property
    def result(self) -> list[list[str]]:
        return sorted(sorted(each) for each in self.sets)


def adjustment_sets(model: Model, query: Adjust) -> AdjustmentSets:
    model = model_naming(model, (*query.causes, query.effect))
    causes, effect = tuple(one_node(model, name) for name in query.causes), one_node(model, query.effect)
    require_distinct(causes, [effect])
    graph = Graph.of(model)
    found = islice(back_door_sets(graph, causes, [effect], model.unobserved), limits.ADJUSTMENT_SETS + 1)
    sets = sorted(found, key=lambda each: (len(each), sorted(each)))
    if len(sets) > limits.ADJUSTMENT_SETS:
        raise LimitError("structure.too_many_sets", limit=limits.ADJUSTMENT_SETS, treatment=causes, outcome=effect)
    paths = paths_between(graph.without_arrows_from(causes), causes, [effect], ())
    adjusted = under(graph, paths, sets[0] if sets else ())
    has_effect = effect in graph.descendants(causes)
    mediators = front_door_set(graph, causes, [effect], model.unobserved) if has_effect and not sets else None
    return AdjustmentSets(model, causes, effect, has_effect, paths, adjusted, tuple(sets), mediators or ())
