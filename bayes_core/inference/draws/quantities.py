"""The value of any quantity at each draw. A future variable is drawn from its law, once for each draw."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bayes_core.distributions import Density, density_of
from bayes_core.distributions.inversion import drawn_at
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import NoAnswerError
from bayes_core.inference.collapse.reduced import is_untruncated
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.building import folded, transform_of
from bayes_core.inference.joint_density.ranges import range_of
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.model.expressions import Expr, names_in, substitute
from bayes_core.model.laws import distributions_of, expressions_of, families_of, is_discrete
from bayes_core.model.model import Distribution, Integers, Interval, Mixture, Variable
from bayes_core.model.names import family_of
from bayes_core.model.scope import owner
from bayes_core.model.unroll import at_indices, map_law
from bayes_core.structs import replace


class DrawnQuantities:
    """`values` has a row for each draw. `levels` gives, for a name, the level of its quantile at each draw."""

    def __init__(self, model: UnconstrainedModel, values: Floats, levels: Callable[[str], Floats]) -> None:
        self._model, self._levels, self._size = model, levels, len(values)
        self._scope: dict[str, Any] = {**model.reduced.scope, **dict(zip(model.names, values.T, strict=True))}

    def plain(self, quantity: Expr) -> Expr:
        """In the unknowns that were drawn, and in future variables."""
        return substitute(quantity, self._model.reduced.shares)

    def future(self, name: str) -> Variable | None:
        """A future variable, or one member of a plate of them."""
        typed = self._model.conditioned.model
        if (whole := owner(typed, name)) not in self._model.conditioned.future:
            return None
        variable, member = typed.variables[whole], family_of(name, len(typed.variables[whole].plates) or 1)
        indices = dict(zip((each.index for each in variable.plates), member[1] if member else (), strict=False))
        law = map_law(variable.law, lambda each: self.plain(at_indices(each, indices, typed.constants)))
        return replace(variable, name=name, law=law, plates=())

    def scope_for(self, *expressions: Expr) -> dict[str, Any]:
        for name in names_in(*expressions):
            if name not in self._scope and (variable := self.future(name)):
                self._scope[name] = self._drawn(variable)
        return self._scope

    def of(self, quantity: Expr) -> Floats:
        plain = self.plain(quantity)
        return np.broadcast_to(algebra.without_overflow(plain, self.scope_for(plain)), self._size)

    def law(self, name: str) -> Density | None:
        """A future variable's, with an array for each argument that depends on the draw."""
        variable = self.future(name)
        if variable is None or not isinstance(variable.law, Distribution) or not is_untruncated(variable):
            return None
        scope = self.scope_for(*expressions_of(variable.law))
        varies = any(isinstance(scope.get(each), np.ndarray) for each in names_in(*expressions_of(variable.law)))
        return density_of(variable.law, scope) if varies else None

    @np.errstate(all="ignore")
    def _drawn(self, variable: Variable) -> Floats:
        law, domain, levels = variable.law, variable.domain, self._levels(variable.name)
        families = families_of(variable)
        if not families or any(each.takes_list() or not each.proper for each in families):
            raise NoAnswerError("draws.cannot_draw", name=variable.name)
        parts = [density_of(each, self.scope_for(*expressions_of(law))) for each in distributions_of(law)]
        if isinstance(domain, Interval | Integers) and len(parts) == 1:
            below, upto = parts[0].cdfs(float(domain.low) - parts[0].discrete), parts[0].cdfs(float(domain.high))
            levels = below + levels * (upto - below)
        elif domain is not None and not is_untruncated(variable):
            raise NoAnswerError("draws.cannot_draw", name=variable.name)
        drawn = [drawn_at(each, levels) for each in parts]
        if not isinstance(law, Mixture):
            return drawn[0]
        chosen = np.searchsorted(np.cumsum(list(map(float, law.weights)))[:-1], self._levels(f"{variable.name} part"))
        return np.asarray(np.choose(chosen, drawn))

    def is_discrete(self, name: str) -> bool:
        return (variable := self.future(name)) is not None and is_discrete(variable)

    def _transform(self, name: str) -> Transform:
        if (variable := self.future(name)) is None:
            return self._model.transforms[self._model.places[name]]
        return transform_of(variable, self._model.reduced.scope, self._transforms(*expressions_of(variable.law)))

    def _transforms(self, *expressions: Expr) -> list[Transform]:
        return [self._transform(name) for name in self.random_names(*expressions)]

    def random_names(self, *expressions: Expr) -> list[str]:
        return [name for name in names_in(*expressions) if name in self._model.places or self.future(name)]

    @np.errstate(all="ignore")
    def range_of(self, quantity: Expr) -> tuple[float, float]:
        """Holds every value that the model allows it."""
        plain = self.plain(quantity)
        ranges = {each.name: (each.low, each.high) for each in self._transforms(plain)}
        low, high = range_of(folded(plain, self._model.reduced.scope, ranges), ranges)
        return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high
