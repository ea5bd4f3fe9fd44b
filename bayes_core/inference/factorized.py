"""The posterior of a whole question: its independent parts, each asked by the simplest method that can answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from bayes_core import limits
from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions.formulas import filled, formula_of
from bayes_core.distributions.regions import region_of, shares
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.conditioning import conditioned_on, independent_parts, values_of
from bayes_core.inference.independent import IndependentProduct, IndependentSum, numbers_of
from bayes_core.inference.posterior import (
    ConditionedModel,
    Derivation,
    JointDensity,
    Outcome,
    Posterior,
)
from bayes_core.inference.propriety import require_proper
from bayes_core.inference.registry import Component, Registry
from bayes_core.inference.steps import Area, Combined, EvidencesMultiplied, Moment, Order, TurnedNumerical, Unrelated
from bayes_core.inference.summaries import moment
from bayes_core.model.affine import Affine, linear, multiplied_out, tidied
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Expr, Name, names_in
from bayes_core.model.graph import Graph
from bayes_core.model.laws import is_discrete
from bayes_core.model.scope import members_of, random_names, symbols_in, variables_in
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.structs import replace

_T = TypeVar("_T")


class FactorizedPosterior(Posterior):
    """Each primitive that a question needs is answered, or refused with a reason."""

    def __init__(self, conditioned: ConditionedModel, methods: Registry) -> None:
        self.conditioned, self.model, self.events, self.methods = (
            conditioned,
            conditioned.model,
            conditioned.events,
            methods,
        )
        linked = [variables_in(self.model, event) for event in self.events]
        self.parts = [methods.simplest(self._with_events(part)) for part in independent_parts(conditioned, linked)]
        self._independent = IndependentProduct(self.model, self, self.parts_of, self._closed_marginal)
        self._sums = IndependentSum(
            self.model, self, self.parts_of, self._closed_marginal, methods.context.options.digits
        )
        self._graph = Graph.of(self.model)
        self._parts_by_names: dict[tuple[str, ...], set[int]] = {}
        self._marginals: dict[Expr, Derivation[Univariate]] = {}

    def _with_events(self, part: ConditionedModel) -> ConditionedModel:
        own = (event for event in self.events if variables_in(self.model, event)[0] in part.unknowns)
        return replace(part, events=tuple(own), quantiles_of=self.conditioned.quantiles_of)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(part.derived for part in self.parts)

    @property
    def grids(self) -> int:
        return sum(part.posterior.grids for part in self.parts)

    def parts_of(self, *expressions: Expr) -> set[int]:
        names = variables_in(self.model, *expressions)
        if names not in self._parts_by_names:
            above = set(self._graph.ancestors(names))
            used = {k for k, part in enumerate(self.parts) if not above.isdisjoint(part.conditioned.unknowns)}
            self._parts_by_names[names] = used
        return self._parts_by_names[names].copy()

    def steps_for(self, *expressions: Expr) -> tuple[Step, ...]:
        """The way to those parts that these expressions depend on."""
        used = self.parts_of(*expressions)
        idle = tuple(name for k, part in enumerate(self.parts) if k not in used for name in part.conditioned.observed)
        return (*(self.parts[k].derived for k in sorted(used)), *([Unrelated(idle)] if idle and used else []))

    def part_with(self, *expressions: Expr) -> Component | None:
        names = variables_in(self.model, *expressions)
        return next(
            (part for part in self.parts if all(name in part.conditioned.model.variables for name in names)), None
        )

    def general(self, *expressions: Expr) -> Component:
        """The parts that these expressions depend on, as one table or one integral."""
        return self.methods.general(self._joined(*expressions))

    def _joined(self, *expressions: Expr) -> ConditionedModel:
        used = [self.parts[k].conditioned for k in sorted(self.parts_of(*expressions))]
        data = {name: value for part in used for name, value in values_of(part).items()}
        names = variables_in(self.model, *expressions)
        # A count that is asked about beside something else is summed over, since a grid has no axis for it.
        counts = [
            name
            for name in names
            if len(names) > 1 and self._is_discrete(name) and not self.model.variables[name].plates
        ]
        conditioned = conditioned_on(
            self.model, data, (), [*(name for part in used for name in part.unknowns), *counts]
        )
        return self._with_events(conditioned)

    def _answered(
        self, asked: Expr, ask: Callable[[Posterior], Derivation[_T] | None], *, is_picture: bool = False
    ) -> Derivation[_T]:
        """From the component's own method, or from independence, or else by a more general method."""
        part = self.part_with(asked)
        # Draws give a joint answer its error, which a product of their marginals would lose.
        is_drawn = any(self.parts[k].method.samples for k in self.parts_of(asked))
        if found := (part and ask(part.posterior)) or (None if is_drawn else ask(self._independent)):
            return found
        if part is None or part.method.is_closed_form:
            closed = self.methods.closed(self._joined(asked), [part.method] if part else [])
            if closed and (found := ask(closed.posterior)):
                return Derivation(found.value, (closed.derived, *found.steps))
            if part is None and not is_drawn and self._is_crowded(asked) and (found := ask(self._sums)):
                return found
            part = self.general(asked)
            if found := ask(part.posterior):
                first = TurnedNumerical(asked) if part.method.precision == "bounded error" else part.derived
                return Derivation(found.value, (first, *found.steps))
        # A grid that has removed some unknowns in closed form answers only some questions about those.
        is_partial = part.method.precision == "bounded error" and not is_picture
        if is_partial and (later := self.methods.after(part)) and (found := ask(later.posterior)):
            return Derivation(found.value, (later.derived, *found.steps))
        raise NoAnswerError("inference.no_method", quantity=spell(asked))

    def _is_crowded(self, asked: Expr) -> bool:
        """Whether the parts that it depends on have too many unknowns for one grid."""
        unknowns = (name for k in self.parts_of(asked) for name in self.parts[k].conditioned.unknowns)
        return sum(len(members_of(self.model, name)) or 1 for name in unknowns) > limits.CONTINUOUS_UNKNOWNS

    def evidence(self) -> Derivation[Outcome]:
        informed = [part for part in self.parts if part.conditioned.observed or part.conditioned.events]
        for part in informed:
            require_proper(part.conditioned, self.methods)
        found = [part.posterior.evidence() for part in informed]
        if len(found) == 1:
            return found[0]
        value: Outcome = Fraction(1)
        for each in found:
            value = (
                reals.product(value, each.value) if isinstance(value, Real) and isinstance(each.value, Real) else None
            )
        if not isinstance(value, Real):
            raise NoAnswerError("inference.evidences_need_numbers")
        parts = tuple(
            (part.conditioned, each.value)
            for part, each in zip(informed, found, strict=True)
            if isinstance(each.value, Real)
        )
        return Derivation(value, (EvidencesMultiplied(parts, value),) if parts else ())

    def _closed_marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        part = self.part_with(quantity)
        return part.posterior.marginal(quantity) if part else None

    def marginal(self, quantity: Expr) -> Derivation[Univariate]:
        if quantity not in self._marginals:
            if not linear(quantity, random_names(self.model, quantity), self.model.constants).terms:
                raise NoAnswerError("inference.constant", quantity=spell(quantity))
            self._marginals[quantity] = self._answered(quantity, lambda posterior: posterior.marginal(quantity))
        return self._marginals[quantity]

    def require_quantiles(self, quantity: Expr) -> None:
        if part := self.part_with(quantity):
            part.posterior.require_quantiles(quantity)

    def named(self, name: str) -> Derivation[NamedDistribution]:
        return self._answered(Name(name), lambda posterior: posterior.named(name))

    def joint(self, first: str, second: str) -> JointDensity:
        both = Binary("+", Name(first), Name(second))
        return self._answered(
            both, lambda posterior: _without_steps(posterior.joint(first, second)), is_picture=True
        ).value

    def spread(self, names: Sequence[str], level: Fraction) -> list[tuple[float, ...]]:
        return self._answered(Name(names[0]), lambda posterior: _without_steps(posterior.spread(names, level))).value

    def is_symbolic(self, expression: Expr) -> bool:
        parts = (self.parts[k].conditioned.model for k in self.parts_of(expression))
        return any(name in self.model.symbols for name in names_in(expression)) or any(map(symbols_in, parts))

    def probability(self, event: Expr) -> Derivation[Outcome]:
        random = random_names(self.model, event)
        if not random:
            return Derivation(evaluate_scalar(event, self.model.constants))
        if self.is_symbolic(event):
            return self._in_symbols(event, random)

        def ask(posterior: Posterior) -> Derivation[Outcome] | None:
            if own := posterior.probability(event):
                return own
            region = region_of(event, random, self.model.constants)
            if region is None or (found := posterior.marginal(region.quantity)) is None:
                return None
            parts = shares(found.value, region.stretches)
            value = reals.total(share.value for share in parts)
            return Derivation(value, (*found.steps, Area(event, region.quantity, found.value.discrete, parts, value)))

        return self._answered(event, ask)

    def _in_symbols(self, event: Expr, random: Sequence[str]) -> Derivation[Outcome]:
        if (part := self.part_with(event)) and (found := part.posterior.probability(event)):
            return found
        if len(random) > 1:
            raise NoAnswerError("inference.not_in_symbols", event=spell(event))
        return Derivation(None, (Area(event, Name(random[0]), self._is_discrete(random[0]), (), None),))

    def _is_discrete(self, name: str) -> bool:
        return is_discrete(self.model.variables[variables_in(self.model, Name(name))[0]])

    def expectation(self, quantity: Expr) -> Derivation[Outcome]:
        return self.moment("E", quantity)

    def moment(self, order: Order, quantity: Expr) -> Derivation[Outcome]:
        if self.is_symbolic(quantity):
            return self._moment_in_symbols(order, quantity)
        form, part = (
            linear(quantity, random_names(self.model, quantity), self.model.constants),
            self.part_with(quantity),
        )
        if not form.terms:
            return Derivation(form.offset if order == "E" else Fraction(0))
        is_exact = part is None or part.method.is_closed_form
        if is_exact and order == "E":
            form = multiplied_out(form, random_names(self.model, quantity), self.model.constants)
        pieces = [piece for piece, _ in form.terms]
        if is_exact and pieces != [quantity] and (order == "E" or self._independent.are_apart(pieces)):
            parts = numbers_of([self.moment(order, piece) for piece in pieces])
            assert parts is not None
            return _combined(order, quantity, form, parts)

        def ask(posterior: Posterior) -> Derivation[Outcome] | None:
            if order == "E" and (found := posterior.expectation(quantity)):
                return Derivation(found.value, found.steps or (Moment(order, quantity, found.value),))
            if (distribution := posterior.marginal(quantity)) is None:
                return None
            read = moment(order, quantity, distribution.value)
            return Derivation(read.value, (*distribution.steps, *read.steps))

        return self._answered(quantity, ask)

    def _moment_in_symbols(self, order: Order, quantity: Expr) -> Derivation[Outcome]:
        if order == "E" and (part := self.part_with(quantity)) and (mean := part.posterior.expectation(quantity)):
            return mean
        found = self.named(quantity.name) if isinstance(quantity, Name) else None
        if found is None or (formula := formula_of(found.value, order)) is None:
            raise NoAnswerError("inference.no_formula", quantity=spell(quantity))
        value = tidied(filled(formula, found.value))
        return Derivation(value, (*found.steps, Moment(order, quantity, value, None, found.value, formula)))


def _combined(order: Order, quantity: Expr, form: Affine, parts: Derivation[tuple[Real, ...]]) -> Derivation[Outcome]:
    multiples = (multiple if order == "E" else multiple**2 for _, multiple in form.terms)
    value = reals.total((*map(reals.product, multiples, parts.value), form.offset if order == "E" else Fraction(0)))
    return Derivation(value, (*parts.steps, Combined(order, quantity, form, parts.value, value)))


def _without_steps(value: _T | None) -> Derivation[_T] | None:
    return None if value is None else Derivation(value)
