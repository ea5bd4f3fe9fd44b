"""What is believed after a Bayes table."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Literal

import numpy as np

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.distributions import density_of
from bayes_core.distributions.mixtures import MixtureDistribution, settled_average
from bayes_core.distributions.regions import region_of, shares
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.conditioning import conditioned_on, values_of
from bayes_core.inference.enumeration.cases import in_row, require_few_marginals
from bayes_core.inference.enumeration.table import BayesTable, bayes_table
from bayes_core.inference.log_density import ConditionalDensity
from bayes_core.inference.posterior import ConditionedModel, Derivation, Outcome, Posterior
from bayes_core.inference.rows import Rows
from bayes_core.inference.steps import MOST_TERMS_KEPT, Averaged, Totalled, rows_added
from bayes_core.model.expressions import Expr, Name, all_of, conjuncts
from bayes_core.model.laws import families_of, is_discrete
from bayes_core.model.model import Cases, Distribution, Mixture, Variable
from bayes_core.model.scope import variables_in
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, to_log
from bayes_core.structs import replace

_NEGLIGIBLE = 1e-15


class EnumerationPosterior(Posterior):
    def __init__(
        self, conditioned: ConditionedModel, events: Sequence[Expr], solve: Callable[[ConditionedModel], Posterior]
    ) -> None:
        self.conditioned, self.events, self.solve = conditioned, events, solve
        self.table = bayes_table(conditioned, events, solve)
        self._wider: dict[tuple[str, ...], BayesTable] = {(): self.table}

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self.table.condensed(),)

    def evidence(self) -> Derivation[Outcome]:
        return Derivation(self.table.evidence, (Totalled(),) if self.table.prior.columns else ())

    def _beyond(self, expression: Expr) -> tuple[str, ...]:
        return tuple(
            name for name in variables_in(self.conditioned.model, expression) if name not in self.table.prior.names
        )

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if not self._beyond(quantity):
            return Derivation(self.table.posterior.distribution(quantity))
        found: Univariate | None
        if self.table.continuous:
            found = self._mixture_of_cases(quantity)
        elif (variable := self._unlisted(quantity)) is not None:
            found = self._mixture_of_laws(variable)
        else:
            rows = self._rows_for(quantity)
            found = None if rows is None else rows.distribution(quantity)
        step = Averaged("distribution", quantity, self.table.prior.names)
        return None if found is None else Derivation(found, (step,))

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        if not self._beyond(event):
            return rows_added(self.table.posterior, event)
        if self.table.continuous:
            return self._probability_by_cases(event)
        model = self.conditioned.model
        region = region_of(event, model.variables, model.constants)
        if region and self._unlisted(region.quantity):
            return None
        if (rows := self._rows_for(event)) is None:
            return self._with_region(event)
        if len(self.table.posterior) > MOST_TERMS_KEPT:
            value = rows.probability(event)
            return Derivation(value, (Averaged("P", event, self.table.prior.names, value=value),))
        return self._averaged("P", event, [_within(rows, self.table.posterior, row, event) for row in self._live()])

    def _probability_by_cases(self, event: Expr) -> Derivation[Outcome] | None:
        """A long table in floats is summed from its heaviest row down, until the rest could change no digit."""
        rows, cases = self.table.posterior, self._cases(event)
        if len(self._live()) <= MOST_TERMS_KEPT or rows.exact is not None or rows.edge().any():
            return self._by_cases("P", event, [posterior.probability(own) for _, posterior, own in cases])
        total: Real = Fraction(0)
        for weight, posterior, own in sorted(cases, key=lambda case: -to_log(case[0])):
            if to_log(weight) + math.log(len(rows) / _NEGLIGIBLE) < to_log(total):
                break
            if (found := posterior.probability(own)) is None or not isinstance(found.value, Real):
                return None
            total = reals.total((total, reals.product(weight, found.value)))
        return Derivation(total, (Averaged("P", event, self.table.prior.names, value=total),))

    def require_quantiles(self, quantity: Expr) -> None:
        if self.table.cases and self._beyond(quantity):
            cases = ((posterior, own) for _, posterior, own in self._cases(quantity))
            require_few_marginals(self.conditioned.model, cases, len(self._live()))

    def _with_region(self, event: Expr) -> Derivation[Outcome] | None:
        """`A and T > 1`: a condition on the rows, and a range of one continuous variable that depends on them."""
        model, rows = self.conditioned.model, self.table.posterior
        terms = conjuncts(event)
        listed, others = ([each for each in terms if bool(self._beyond(each)) == wanted] for wanted in (False, True))
        region = region_of(all_of(others), model.variables, model.constants) if listed and others else None
        variable = self._unlisted(region.quantity) if region else None
        if not (region and variable and {*rows.names, *model.data} >= set(variable.parents)):
            return None
        if len(rows) > limits.BLENDED_LAWS:
            return None
        law, holds = ConditionalDensity(model, variable).distribution, rows.where(all_of(listed))

        def within(row: int) -> Real:
            return reals.total(share.value for share in shares(density_of(law, rows.scope(row)), region.stretches))

        return self._averaged("P", event, [within(row) if holds[row] else Fraction(0) for row in self._live()])

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        if not (self._beyond(quantity) and self.table.continuous):
            return None
        return self._by_cases(
            "E", quantity, [posterior.expectation(own) for _, posterior, own in self._cases(quantity)]
        )

    def joint_masses(self, names: Sequence[str]) -> Rows | None:
        rows = self._rows_for(*map(Name, names))
        return None if rows is None else rows.marginal(names)

    def _rows_for(self, *expressions: Expr) -> Rows | None:
        """The posterior, with a column for each future variable that these expressions need, if those are discrete."""
        names = tuple(dict.fromkeys(name for expression in expressions for name in self._beyond(expression)))
        if names not in self._wider:
            model = self.conditioned.model
            wider = conditioned_on(model, values_of(self.conditioned), (), [*self.conditioned.unknowns, *names])
            if not all(
                is_discrete(model.variables[name]) for name in wider.unknowns if name not in self.table.continuous
            ):
                return None
            self._wider[names] = bayes_table(wider, self.events, self.solve)
        return self._wider[names].posterior

    def _by_cases(
        self, kind: Literal["P", "E"], asked: Expr, cases: Sequence[Derivation[Outcome] | None]
    ) -> Derivation[Outcome] | None:
        values = [each.value for each in cases if each]
        return self._averaged(kind, asked, values) if len(values) == len(cases) else None

    def _live(self) -> list[int]:
        return np.flatnonzero(self.table.posterior.log_weights > -np.inf).tolist()

    def _averaged(self, kind: Literal["P", "E"], asked: Expr, outcomes: Sequence[Outcome]) -> Derivation[Outcome]:
        weights = list(map(self.table.posterior.weight_at, self._live()))
        values = [each for each in outcomes if isinstance(each, Real)]
        value = settled_average(weights, values, _cut(self.table.posterior))
        return Derivation(value, (Averaged(kind, asked, self.table.prior.names, weights, values, value),))

    def _cases(self, expression: Expr) -> Iterator[tuple[Real, Posterior, Expr]]:
        """Each row's weight and posterior, and the expression as it stands in that row."""
        for row in self._live():
            own, posterior = in_row(expression, self.table.posterior.values_at(row)), self.table.cases[row]
            assert posterior is not None
            yield self.table.posterior.weight_at(row), posterior, own

    def _mixture_of_cases(self, quantity: Expr) -> Univariate | None:
        weights, parts = [], []
        for weight, posterior, own in self._cases(quantity):
            if not variables_in(self.conditioned.model, own):
                raise NoAnswerError("inference.no_density", quantity=spell(quantity))
            if (found := posterior.marginal(own)) is None:
                return None
            weights.append(weight)
            parts.append(found.value)
        if any(part.discrete != parts[0].discrete for part in parts):
            return None
        return parts[0] if len(parts) == 1 else MixtureDistribution(weights, parts, _cut(self.table.posterior))

    def _unlisted(self, quantity: Expr) -> Variable | None:
        """The future variable that the quantity is, if its values are too many for a column."""
        variable = self.conditioned.model.variables.get(quantity.name) if isinstance(quantity, Name) else None
        if (
            variable is None
            or variable.plates
            or variable.domain
            or not isinstance(variable.law, Distribution | Mixture | Cases)
        ):
            return None
        is_finite = any(family.is_finite() for family in families_of(variable))
        return None if is_finite and len(self.table.posterior) <= 200 else variable

    def _mixture_of_laws(self, variable: Variable) -> Univariate | None:
        rows = self._rows_for(
            *map(Name, (each for each in variable.parents if each not in self.conditioned.model.data))
        )
        if rows is None:
            return None
        rows = rows.only(rows.log_weights > -np.inf)
        if len(rows) > limits.BLENDED_LAWS:
            count, limit = f"{len(rows):,}", f"{limits.BLENDED_LAWS:,}"
            raise LimitError("inference.many_components", name=variable.name, count=count, limit=limit)
        law = ConditionalDensity(self.conditioned.model, variable).distribution
        parts = [density_of(law, rows.scope(row)) for row in range(len(rows))]
        return MixtureDistribution(list(map(rows.weight_at, range(len(rows)))), parts, _cut(rows))


def _cut(rows: Rows) -> list[int]:
    """Which of the rows that have weight stand where an endless column was cut off."""
    return np.flatnonzero(rows.edge()[rows.log_weights > -np.inf]).tolist()


def _within(wider: Rows, rows: Rows, row: int, event: Expr) -> Real:
    """The probability of an event within one row of a narrower table."""
    kept = np.ones(len(wider), dtype=np.bool_)
    for name, positions in zip(rows.names, rows.positions, strict=True):
        kept &= wider.positions[wider.names.index(name)] == positions[row]
    part, weight = wider.only(kept), rows.weight_at(row)
    exact = [each / weight for each in part.exact] if part.exact is not None and isinstance(weight, Fraction) else None
    return replace(part, log_weights=part.log_weights - rows.log_weights[row], exact=exact).probability(event)
