"""What a question holds given, turned into a posterior."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from bayes_core.distributions.regions import region_of
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from bayes_core.inference.conditioning import Values, conditioned_on, folded, settled
from bayes_core.inference.factorized import FactorizedPosterior
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.inference.joint_density.ranges import may_have_masses
from bayes_core.inference.posterior import ConditionedModel, Context, Posterior, Request
from bayes_core.inference.registry import Registry
from bayes_core.inference.steps import Narrowed
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Expr, Name, State, all_of, names_in, substitute
from bayes_core.model.laws import is_discrete
from bayes_core.model.model import YES_NO, Distribution, Interval, Model, Variable
from bayes_core.model.questions import Conditional, Fixed, Terms
from bayes_core.model.scope import random_names, variables_in
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.options import Options
from bayes_core.structs import replace

_TRIED = 20_000


class Condition(Struct, frozen=True, eq=False):
    """`model` has turned into constants the `known` variables; `data` are the other given values."""

    model: Model
    known: Values
    data: Values
    events: tuple[Expr, ...]
    narrowings: tuple[Narrowed, ...] = ()

    @property
    def is_informed(self) -> bool:
        return bool(self.data or self.events)

    def resolved(self, expression: Expr) -> Expr:
        """The expression with derived quantities written out, and given values put in."""
        expression = substitute(expression, self.model.derived)
        for name, value in {**self.known, **self.data}.items():
            if name in names_in(expression) and isinstance(value, Expr):
                is_state = isinstance(value, State)
                expression = settled(expression, name, value) if is_state else substitute(expression, {name: value})
        return expression


class Engine:
    """Finds the posteriors of one model."""

    def __init__(self, model: Model, options: Options) -> None:
        self.model, self.options = model, options
        self.methods = Registry(Context(options, self._within_row), tuple(model.variables))
        # A Bayes table has no place for a Monte Carlo error.
        self._row_methods = Registry(self.methods.context, tuple(model.variables), may_sample=False)

    def _within_row(self, conditioned: ConditionedModel) -> FactorizedPosterior:
        return FactorizedPosterior(conditioned, self._row_methods)

    def for_question(self, query: Conditional) -> Posterior | None:
        """The posterior of the first method that takes the question as it was typed."""
        return self.methods.for_question(Request(self.model, query))

    def is_continuous(self, event: Expr) -> bool:
        return not all(is_discrete(self.model.variables[name]) for name in variables_in(self.model, event))

    def condition(self, given: Terms) -> Condition:
        model = self.model
        values: dict[str, Expr | Series] = {term.name: term.value for term in given.fixed}
        if parts := [name for name in values if name not in model.variables]:
            raise NoAnswerError("conditioning.part_of_vector", name=parts[0])
        for name in given.free:
            if name in model.variables:
                values[name] = Name(name)
            elif name not in model.symbols:
                raise NoAnswerError("conditioning.no_value", name=name)
        symbols = (name for value in values.values() if isinstance(value, Expr) for name in names_in(value))
        model = replace(model, symbols=tuple(dict.fromkeys((*model.symbols, *symbols))))
        model, data = folded(model, values)
        condition = Condition(model, {name: value for name, value in values.items() if name not in data}, data, ())
        events, indicated, narrowings = [], list[Expr](), []
        for typed in given.events:
            event = condition.resolved(typed)
            if not variables_in(model, event):
                if not evaluate(event, model.constants):
                    raise ImpossibleEvidenceError("conditioning.contradicts", event=spell(typed))
            elif not self.is_continuous(event):
                events.append(event)
            elif self.options.method == "laplace":
                raise NoAnswerError("estimation.laplace_event", event=spell(typed))
            elif truncated := _truncated(model, event):
                model = truncated
                narrowings.append(Narrowed(typed))
            else:
                _require_room(model, [*indicated, event])
                indicated.append(event)
                indicator = _indicator(model, event)
                model = replace(model, variables={**model.variables, indicator.name: indicator})
                data[indicator.name] = YES_NO.truth(True)
                narrowings.append(Narrowed(typed, indicator.name))
        return Condition(model, condition.known, data, tuple(events), tuple(narrowings))

    def posterior(
        self, condition: Condition, wanted: Iterable[Expr], more: Sequence[Fixed] = (), quantiles_of: Expr | None = None
    ) -> FactorizedPosterior:
        """`more` are further data, whose own probability is asked for."""
        model = condition.model
        data = {**condition.data, **{term.name: term.value for term in more}}
        symbols = (name for term in more if isinstance(term.value, Expr) for name in names_in(term.value))
        model = replace(model, symbols=tuple(dict.fromkeys((*model.symbols, *symbols)))) if more else model
        conditioned = conditioned_on(model, data, variables_in(model, *wanted), variables_in(model, *condition.events))
        self.methods.require_fit(conditioned, self.model)
        conditioned = replace(conditioned, events=condition.events, quantiles_of=quantiles_of)
        return FactorizedPosterior(conditioned, self.methods)


def _truncated(model: Model, event: Expr) -> Model | None:
    """Knowing that a parameter lies in a range is the same as cutting its prior down to that range."""
    region = region_of(event, random_names(model, event), model.constants)
    variable = model.variables.get(region.quantity.name) if region and isinstance(region.quantity, Name) else None
    if region is None or variable is None or variable.parents or variable.plates or len(region.stretches) > 1:
        return None
    domain = variable.domain if isinstance(variable.domain, Interval) else Interval(-math.inf, math.inf)
    ranges = [(max(each.low, domain.low), min(each.high, domain.high)) for each in region.stretches]
    if not ranges or ranges[0][0] >= ranges[0][1]:
        raise _without_probability(event)
    return replace(model, variables={**model.variables, variable.name: replace(variable, domain=Interval(*ranges[0]))})


def _require_room(model: Model, events: Sequence[Expr]) -> None:
    """A grid has points on a line such as a = b, which has no probability all the same."""
    for event in (events[-1], all_of(events)):
        region = region_of(event, random_names(model, event), model.constants)
        has_masses = any(is_discrete(model.variables[name]) for name in variables_in(model, event))
        is_points = region and not has_masses and all(each.low == each.high for each in region.stretches)
        if region and is_points and not (may_have_masses(region.quantity) and _holds_somewhere(model, event)):
            raise _without_probability(event)


def _holds_somewhere(model: Model, event: Expr) -> bool:
    """At arbitrary points of any size, as min(T, 1) = 1 does and max(X, Y) = 1 does not."""
    generator = np.random.default_rng(0)
    points = {
        name: generator.standard_normal(_TRIED) * 10 ** generator.uniform(-2, 6, _TRIED)
        for name in random_names(model, event)
    }
    return bool(floats(event, {**model.constants, **points}).any())


def _without_probability(event: Expr) -> ImpossibleEvidenceError:
    return ImpossibleEvidenceError("conditioning.zero_probability", event=spell(event))


def _indicator(model: Model, event: Expr) -> Variable:
    """A variable that is true just where the event holds, so that knowing the event is observing it."""
    name, parents = "I", variables_in(model, event)
    while any(name in names for names in (model.variables, model.constants, model.derived, model.symbols)):
        name += "'"
    return Variable(
        name, model.variables[parents[0]].place, parents, YES_NO, Distribution("Bernoulli", (("p", event),))
    )
