"""The methods, in the order in which they are tried. Each takes a problem, or declines it with a reason."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property
from importlib import import_module
from typing import Literal

from msgspec import Struct

from bayes_core.errors import NoAnswerError, NotationError
from bayes_core.inference.conditioning import mixture_labels, values_of
from bayes_core.inference.posterior import ConditionedModel, Context, Declined, Posterior, Request, Steps
from bayes_core.inference.steps import PosteriorDerivation
from bayes_core.messages import Message
from bayes_core.model.expressions import names_in
from bayes_core.model.laws import expressions_of, is_discrete
from bayes_core.model.model import Model
from bayes_core.model.questions import Repeated
from bayes_core.model.scope import members_of, symbols_in
from bayes_core.structs import replace


class Method(Struct, frozen=True):
    """A package of `bayes_core.inference` with a function `plan`, imported when it is first tried.

    A method that `takes` a "question" gets a Request. Any other gets one independent component of the posterior.
    A closed form may lack a quantity, which is then computed by the first method that is not one.
    `asked_as` are the values of `method:` that choose it. One that is "approximate" is taken in no other way.
    One that `sums_labels` also takes discrete unknowns that `mixture_labels` finds, before they would be listed.
    One that `repeats` has a function `plan_each(model, query, context)` too, for a question that ends in `for`. That
    gives steps that end in RepeatedAnswers, or None.
    """

    package: str
    takes: Literal["question", "discrete", "continuous"]
    precision: Literal["exact", "bounded error", "Monte Carlo error", "approximate"] = "exact"
    is_closed_form: bool = False
    asked_as: tuple[str, ...] = ()
    repeats: bool = False
    sums_labels: bool = False
    is_for_long_normal_chains: bool = False

    @property
    def samples(self) -> bool:
        return self.precision == "Monte Carlo error"

    def may_take(self, model: Model) -> bool:
        """Known without importing it."""
        return not self.is_for_long_normal_chains or (model.rolled is not None and not model.rolled.chain.states)

    def plan(self, problem: Request | ConditionedModel, context: Context) -> Posterior | Declined:
        found: Posterior | Declined = import_module(f"bayes_core.inference.{self.package}").plan(problem, context)
        return found


METHODS = (
    Method("facts", "question", asked_as=("tree", "table")),
    Method("gaussian.rolled", "question", repeats=True, is_for_long_normal_chains=True),
    Method("chain", "question", repeats=True),
    Method("elimination", "question", asked_as=("elimination", "clique tree", "enumeration", "table")),
    Method("stated", "discrete", is_closed_form=True),
    Method("conjugate", "continuous", is_closed_form=True),
    Method("gaussian", "continuous", is_closed_form=True, asked_as=("gaussian",), repeats=True),
    Method("enumeration", "discrete", asked_as=("enumeration", "table")),
    Method("quadrature", "continuous", "bounded error", asked_as=("quadrature",), sums_labels=True),
    Method("importance", "continuous", "Monte Carlo error", asked_as=("importance",)),
    Method("nuts", "continuous", "Monte Carlo error", asked_as=("nuts",)),
    Method("laplace", "continuous", "approximate", asked_as=("laplace",)),
)


class Component(Struct, frozen=True, eq=False, dict=True):
    """An independent part of a posterior. `reasons` say why the methods before this one declined."""

    conditioned: ConditionedModel
    posterior: Posterior
    method: Method
    reasons: tuple[Message, ...] = ()

    @cached_property
    def derived(self) -> PosteriorDerivation:
        # An exact method needs no excuse.
        return PosteriorDerivation(
            self.conditioned, self.posterior.steps, () if self.method.precision == "exact" else self.reasons
        )


class Registry:
    """Chooses a method for each problem of one block, and keeps its posterior for the block's other questions."""

    def __init__(self, context: Context, reserved: tuple[str, ...], *, may_sample: bool = True) -> None:
        self.context, self.reserved, self._may_sample = context, reserved, may_sample
        self._asked = context.options.method
        self._plans: dict[Hashable, Component | Declined] = {}

    def for_question(self, request: Request) -> Posterior | None:
        """None leaves the question to be conditioned, and split into components."""
        for method in METHODS:
            if (
                method.takes == "question"
                and self._asked in (None, *method.asked_as)
                and method.may_take(request.model)
            ):
                found = method.plan(request, self.context)
                if not isinstance(found, Declined):
                    return found
                if self._asked and sum(self._asked in each.asked_as for each in METHODS) == 1:
                    raise NotationError("inference.method_declines", method=self._asked, reason=found.reason)
        return None

    def for_each(self, model: Model, query: Repeated) -> Steps | None:
        """None leaves the questions to be answered one by one."""
        for method in METHODS:
            if method.repeats and self._asked in (None, *method.asked_as) and method.may_take(model):
                plan_each = import_module(f"bayes_core.inference.{method.package}").plan_each
                steps: Steps | None = plan_each(model, query, self.context)
                if steps:
                    return steps
        return None

    def simplest(self, conditioned: ConditionedModel) -> Component:
        summing = [each for each in METHODS if each.sums_labels and self._asked in (None, *each.asked_as)]
        return self._required(
            conditioned, [*(summing if mixture_labels(conditioned) else ()), *self._candidates(conditioned)]
        )

    def closed(self, conditioned: ConditionedModel, besides: Collection[Method] = ()) -> Component | None:
        methods = (each for each in self._candidates(conditioned) if each.is_closed_form and each not in besides)
        found = self._first(conditioned, methods)
        return found if isinstance(found, Component) else None

    def general(self, conditioned: ConditionedModel) -> Component:
        methods = [each for each in self._candidates(conditioned) if not each.is_closed_form]
        return self._required(conditioned, methods or self._candidates(conditioned))

    def after(self, part: Component) -> Component | None:
        """The next method that takes the problem, for a question that this one has no way to."""
        others = (
            each for each in self._candidates(part.conditioned) if each != part.method and not each.is_closed_form
        )
        found = self._first(part.conditioned, others)
        return found if isinstance(found, Component) else None

    def require_fit(self, conditioned: ConditionedModel, whole: Model) -> None:
        """Refuses a `method:` for the other kind of unknown."""
        kinds = {each.takes for each in METHODS if self._asked in each.asked_as}
        discrete = _discrete_unknowns(conditioned)
        if "discrete" in kinds and conditioned.unknowns and not discrete:
            raise NotationError("inference.method_lists", method=self._asked, name=conditioned.unknowns[0])
        has_continuous = not all(is_discrete(each) or each.name in whole.data for each in whole.variables.values())
        if "continuous" in kinds and discrete and not has_continuous:
            raise NotationError("inference.method_integrates", method=self._asked, name=discrete[0])

    def _candidates(self, conditioned: ConditionedModel) -> list[Method]:
        """Discrete unknowns are listed first, and each of their values leaves a problem in the continuous ones."""
        kind = "continuous" if conditioned.unknowns and not _discrete_unknowns(conditioned) else "discrete"
        # The prior of one unknown, which a plot shows beside its posterior, is never worth sampling.
        is_prior = not conditioned.observed and len(conditioned.unknowns) == 1
        may_sample = self._may_sample and not (is_prior and not members_of(conditioned.model, conditioned.unknowns[0]))
        methods = [each for each in METHODS if each.takes == kind and (may_sample or not each.samples)]
        asked = [each for each in methods if self._asked in each.asked_as]
        return asked or [each for each in methods if each.precision != "approximate"]

    def _required(self, conditioned: ConditionedModel, methods: Iterable[Method]) -> Component:
        found = self._first(conditioned, methods)
        if isinstance(found, Component):
            return found
        if any(each.is_closed_form and self._asked in each.asked_as for each in self._candidates(conditioned)):
            raise NotationError("inference.method_declines", method=self._asked, reason=found[-1])
        # The last method is the most general, so its reason is the one that stands in the way.
        is_unsampled = not self._may_sample and found[-1].key == "quadrature.too_many_unknowns"
        raise NoAnswerError(found[-1], hint=Message("draws.beside_discrete") if is_unsampled else None)

    def _first(self, conditioned: ConditionedModel, methods: Iterable[Method]) -> Component | list[Message]:
        reasons: list[Message] = []
        identity = _identity(conditioned)
        attempts: list[tuple[Method, Callable[[], Posterior | Declined] | None]] = [(each, None) for each in methods]
        while attempts:
            method, slowly = attempts.pop(0)
            if (key := (method, slowly, identity)) not in self._plans:
                found = slowly() if slowly else self._plan(method, conditioned, tuple(reasons))
                excuses = () if slowly else tuple(reasons)
                self._plans[key] = (
                    found if isinstance(found, Declined) else Component(conditioned, found, method, excuses)
                )
            if isinstance(planned := self._plans[key], Component):
                return planned
            if planned.slowly:
                attempts.insert(1, (method, planned.slowly))
            reasons.append(planned.reason)
        return reasons

    def _plan(
        self, method: Method, conditioned: ConditionedModel, reasons: tuple[Message, ...]
    ) -> Posterior | Declined:
        if not method.is_closed_form and (symbols := symbols_in(conditioned.model)):
            slots = {"names": symbols, "count": len(symbols), "name": symbols[0]}
            if self._asked in method.asked_as:
                return Declined(Message("inference.method_needs_numbers", method=self._asked, **slots))
            return Declined(Message("inference.needs_numbers", **slots))
        return method.plan(replace(conditioned, reserved=self.reserved), replace(self.context, reasons=reasons))


def _discrete_unknowns(conditioned: ConditionedModel) -> list[str]:
    return [name for name in conditioned.unknowns if is_discrete(conditioned.model.variables[name])]


def _identity(conditioned: ConditionedModel) -> Hashable:
    """Everything that a posterior depends on. The constants include the parameters that a question has fixed."""
    model = conditioned.model
    used = names_in(*(each for variable in model.variables.values() for each in expressions_of(variable.law)))
    constants = tuple((name, model.constants[name]) for name in used if name in model.constants)
    data = tuple(values_of(conditioned).items())
    return tuple(model.variables.values()), constants, data, conditioned.unknowns, conditioned.events
