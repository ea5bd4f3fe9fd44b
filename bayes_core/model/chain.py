"""Recognises a chain: one finite variable that moves by the same table at each step, and what each step emits."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from bayes_core.model.affine import straight
from bayes_core.model.expressions import Name, names_in, substitute
from bayes_core.model.laws import is_vector
from bayes_core.model.model import Chain, Distribution, Mixture, Model, States, Table, Variable
from bayes_core.model.names import family_of
from bayes_core.model.unroll import map_law
from bayes_core.structs import replace


class StillRolledError(Exception):
    """No pass along a rolled chain answers the question."""


def chain_of(model: Model, *, is_finite: bool = True) -> Chain | None:
    """The chain that the whole model is. One that is not finite has no `states`."""
    if model.rolled:
        return model.rolled.chain
    if model.confounded or sum(map(len, model.members.values())) != len(model.variables):
        return None
    chain = next(filter(None, (markov_chain(model, name, is_finite=is_finite) for name in model.members)), None)
    if chain is None:
        return None
    emitted, variables = {}, dict(chain.first_step.variables)
    for name, members in model.members.items():
        if name == chain.name:
            continue
        steps = _steps(members)
        if steps is None or steps[0] not in chain.steps or steps[-1] not in chain.steps:
            return None
        shared = _shared(model, members, list(map(chain.member, steps)), chain.member(chain.steps[0]))
        if shared is None:
            return None
        emitted[name], variables[name] = steps, replace(shared, name=name)
    return replace(chain, emitted=emitted, first_step=replace(chain.first_step, variables=variables))


def markov_chain(model: Model, name: str, *, is_finite: bool = True) -> Chain | None:
    """The members of this name, if they are a chain. Whatever depends on them is left out."""
    if model.rolled:
        return model.rolled.chain if model.rolled.chain.name == name else None
    members = model.members.get(name, ())
    if len(members) < 2 or (steps := _steps(members)) is None or members[0] not in model.variables:
        return None
    first, second = model.variables[members[0]], _shared(model, members[1:], members[:-1], members[0])
    if (
        second is None
        or first.parents
        or isinstance(first.domain, States) != is_finite
        or second.domain != first.domain
    ):
        return None
    first_step = Model({first.name: first, second.name: second}, constants=model.constants, symbols=model.symbols)
    return Chain(name, steps, first.domain.states if isinstance(first.domain, States) else (), {}, first_step)


def is_linear_gaussian(chain: Chain) -> bool:
    """Whether it emits one variable, and each law is Normal in numbers, with a mean linear in its parent."""

    def is_plain(variable: Variable) -> bool:
        law = variable.law
        if not isinstance(law, Distribution) or law.family != "Normal" or variable.domain:
            return False
        (_, mean), (_, spread) = law.arguments
        line = straight(mean, variable.parents[0]) if variable.parents else (mean,)
        return line is not None and all(name in chain.first_step.constants for name in names_in(*line, spread))

    return len(chain.emitted) == 1 and all(map(is_plain, chain.first_step.variables.values()))


def _steps(members: Sequence[str]) -> range | None:
    indices = [family[1][0] for member in members if (family := family_of(member))]
    steps = range(indices[0], indices[-1] + 1) if indices else None
    return steps if steps and indices == list(steps) else None


def _shared(model: Model, members: Sequence[str], parents: Sequence[str], parent: str) -> Variable | None:
    """The first member as a child of `parent`, if each member depends on its own parent alone and in the same way."""
    first = None
    for member, own in zip(members, parents, strict=True):
        variable = model.variables.get(member)
        if variable is None or variable.parents != (own,) or is_vector(variable):
            return None
        law = map_law(variable.law, partial(substitute, values={own: Name(parent)}))
        first = first or replace(variable, parents=(parent,), law=law)
        if isinstance(law, Table) and isinstance(first.law, Table):
            is_same = not law.symbolic and np.array_equal(law.cells, first.law.cells)
        else:
            is_same = isinstance(law, Distribution | Mixture) and law == first.law
        if not is_same or variable.domain != first.domain:
            return None
    return first
