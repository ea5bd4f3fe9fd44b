"""Which formula, if any, gives an intervention from observed variables alone."""

from __future__ import annotations

from itertools import islice
from typing import Literal

from bayes_core.answers.answer import Step
from bayes_core.causal.intervention import Intervention, variables_in
from bayes_core.model.questions import Fixed, Free, Terms
from bayes_core.structure.criteria import back_door_sets, front_door_set
from bayes_core.structure.naming import term_names
from bayes_core.structure.paths import Paths, paths_between

_SETS_COMPARED = 20


class Criterion(Step, frozen=True):
    """A formula for P(subject, joined | do(causes), strata), by way of the variables in `through`.

    Evidence in `strata` conditions every term. Evidence that the causes may affect cannot: it is `joined` to the
    subject, and the answer is the formula for both over the formula for that evidence alone.
    `paths` are the back-door paths, with the strata and any adjustment set given.
    """

    intervention: Intervention
    kind: Literal["unaffected", "back door", "front door"]
    subject: Terms
    joined: Terms
    strata: Terms
    effects: tuple[str, ...]
    through: tuple[str, ...]
    paths: Paths


def criterion_for(step: Intervention) -> Criterion | None:
    subject, model, graph, causes = step.subject, step.model, step.graph, step.causes
    if subject is None:
        return None
    affected = graph.descendants(causes)
    if not any(name in affected for name in (*step.asked, *step.observed)):
        return Criterion(step, "unaffected", subject, Terms(), step.evidence, step.asked, (), Paths((), True))
    back = graph.without_arrows_from(causes)
    # An event leaves its variables some freedom, so it does not block a path as a value does.
    unaffected = tuple(
        term for term in step.evidence.items if isinstance(term, Fixed | Free) and term.name not in affected
    )
    for strata in dict.fromkeys((Terms(unaffected), Terms())):
        joined = Terms(tuple(term for term in step.evidence.items if term not in strata.items))
        effects, given = tuple(dict.fromkeys((*step.asked, *variables_in(model, joined)))), term_names(strata)
        if not set(effects).isdisjoint(given):
            continue
        if sets := list(islice(back_door_sets(graph, causes, effects, model.unobserved, given), _SETS_COMPARED)):
            chosen = min(sets, key=len)
            paths = paths_between(back, causes, effects, (*given, *chosen))
            return Criterion(step, "back door", subject, joined, strata, effects, chosen, paths)
        if mediators := front_door_set(graph, causes, effects, model.unobserved, given):
            paths = paths_between(back, causes, effects, given)
            return Criterion(step, "front door", subject, joined, strata, effects, mediators, paths)
    return None
