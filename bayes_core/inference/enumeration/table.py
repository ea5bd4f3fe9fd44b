"""Bayes' rule over discrete unknowns, row by row. A row that leaves continuous unknowns has a posterior of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from bayes_core import limits
from bayes_core.answers.answer import Step
from bayes_core.distributions import Density, density_of
from bayes_core.distributions.finite import log_total
from bayes_core.distributions.regions import region_of, whole_ends
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import ImpossibleEvidenceError, LimitError, NoAnswerError
from bayes_core.inference.conditioning import conditioned_on, values_of, with_constant
from bayes_core.inference.enumeration.cases import in_row, require_few_marginals
from bayes_core.inference.enumeration.segments import segmented
from bayes_core.inference.log_density import ConditionalDensity, require_in_range
from bayes_core.inference.posterior import ConditionedModel, ImproperPriorError, Posterior
from bayes_core.inference.rows import Column, Rows
from bayes_core.messages import Message
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Expr, Name, all_of, names_in, number
from bayes_core.model.graph import Graph
from bayes_core.model.laws import distributions_of, is_discrete
from bayes_core.model.model import Cases, Distribution, Integers, Kernel, Mixture, States, Variable
from bayes_core.model.spelling import spell
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, from_log, to_log
from bayes_core.structs import replace

_MOST_EXACT_ROWS = 2_000
# Fractions are given up once all the rows together would hold this many bits.
_MOST_EXACT_BITS = 250_000
# An endless prior is summed until a row weighs this little beside the heaviest, as logarithms.
_DEEP, _SHALLOW = -740.0, -45.0
_SELDOM = 1e-20


class BayesTable(Step, frozen=True, eq=False):
    """`prior` and `posterior` have the same rows. `cases` has each row's own posterior, if continuous unknowns remain.

    `is_split` is false where a hypothesis itself depends on a continuous unknown, so that only the product is known.
    """

    conditioned: ConditionedModel
    events: tuple[Expr, ...]
    prior: Rows
    log_likelihoods: Floats
    likelihoods: Sequence[Fraction] | None
    posterior: Rows
    evidence: Real
    cases: Sequence[Posterior | None] = ()
    continuous: tuple[str, ...] = ()
    is_split: bool = True

    def likelihood_at(self, row: int) -> Real:
        if self.likelihoods is not None:
            return self.likelihoods[row]
        logarithm = float(self.log_likelihoods[row])
        return Fraction(0) if logarithm == -math.inf else from_log(logarithm)

    def factors_at(self, row: int) -> list[tuple[Fraction, int]]:
        """The row's likelihood as fractions and their powers, if it is no more than that."""
        model, scope = self.conditioned.model, self.prior.scope(row)
        if self.continuous or self.events or self.likelihood_at(row) == 0:
            return []
        found: list[tuple[Fraction, int]] = []
        for name in model.data:
            for factor, count in ConditionalDensity(model, model.variables[name]).factors(scope):
                if factor is None or len(found) > 20:
                    return []
                found.append((factor, count))
        return found

    def law_at(self, name: str, row: int) -> Density | None:
        """The distribution of one observed number in one row, if it has a name."""
        factor = ConditionalDensity(self.conditioned.model, self.conditioned.model.variables[name])
        return density_of(factor.law, self.prior.scope(row)) if isinstance(factor.law, Distribution) else None

    def condensed(self) -> BayesTable:
        """An outcome that is only known to lie in a range is summed out, so that the range is the datum."""
        variables = self.conditioned.model.variables
        parents = {
            parent for name in variables if name not in self.conditioned.future for parent in variables[name].parents
        }
        kept = [name for name in self.prior.names if name in parents or not variables[name].parents]
        if self.continuous or not self.events or not self.is_split or len(kept) == len(self.prior.names):
            return self
        prior, posterior = self.prior.marginal(kept), self.posterior.marginal(kept)
        logs, exact = posterior.log_weights + to_log(self.evidence) - prior.log_weights, None
        if prior.exact and posterior.exact and isinstance(self.evidence, Fraction):
            exact = [after * self.evidence / before for before, after in zip(prior.exact, posterior.exact, strict=True)]
        return replace(self, prior=prior, posterior=posterior, log_likelihoods=logs, likelihoods=exact)

    def product_at(self, row: int) -> Real:
        return reals.product(self.prior.weight_at(row), self.likelihood_at(row))


def bayes_table(
    conditioned: ConditionedModel, events: Sequence[Expr], solve: Callable[[ConditionedModel], Posterior]
) -> BayesTable:
    """`events` are conditions on the discrete unknowns. `solve` finds the posterior that one row leaves."""
    builder = _Builder(conditioned, tuple(events), solve)
    depth = _SHALLOW if builder.continuous else _DEEP
    reach, table = 1, None
    while True:
        try:
            table = builder.table(reach)
        except ImpossibleEvidenceError:
            if not builder.is_endless or reach > 1000:
                raise
        except LimitError:
            if table is None or _edge_weight(table) > _SHALLOW:
                raise
            return table
        if table is not None and _edge_weight(table) < depth:
            return table
        reach *= 2


def _edge_weight(table: BayesTable) -> float:
    """Rows at the edge that the data rule out say nothing of those beyond, so the prior there must be small too."""
    edge = table.posterior.edge()
    weight = log_total(table.posterior.log_weights[edge])
    return weight if weight > -math.inf else log_total(table.prior.log_weights[edge])


class _Builder:
    def __init__(
        self, conditioned: ConditionedModel, events: tuple[Expr, ...], solve: Callable[[ConditionedModel], Posterior]
    ) -> None:
        self.conditioned, self.model, self.events, self.solve = conditioned, conditioned.model, events, solve
        variables = self.model.variables
        self.continuous = tuple(name for name in conditioned.unknowns if not is_discrete(variables[name]))
        self.loose = set(self.continuous)
        for name, variable in variables.items():
            if any(parent in self.continuous for parent in variable.parents):
                self.loose.add(name)
        self.listed = [variables[name] for name in conditioned.unknowns if name not in self.continuous]
        self.priors = [ConditionalDensity(self.model, each) for each in self.listed if each.name not in self.loose]
        self.likelihoods = [
            ConditionalDensity(self.model, variables[name]) for name in conditioned.observed if name not in self.loose
        ]
        for name, variable in variables.items():
            if isinstance(variable.law, Kernel) and name not in conditioned.future:
                tied = {name, *variable.parents, *variable.law.joint}
                if tied & self.loose and any(each.name in tied for each in self.listed):
                    raise NoAnswerError("enumeration.tied", name=name)
        self.is_endless = False
        self.grids = 0
        self.solved: dict[tuple[Expr, ...], tuple[Posterior | None, Real]] = {}

    def table(self, reach: int) -> BayesTable:
        prior = self._prior(reach)
        allowed = prior.where(all_of(self.events)) if self.events else np.ones(len(prior), dtype=np.bool_)
        logs = np.where(allowed, 0.0, -np.inf)
        for factor in self.likelihoods:
            logs = logs + prior.log_factor(factor)
        cases = self._cases(prior, logs) if self.continuous else []
        if cases:
            logs = logs + np.array([to_log(evidence) for _, evidence in cases])
        log_evidence = log_total(prior.log_weights + logs)
        if log_evidence == -math.inf:
            raise self._impossible()
        posterior, evidence = prior.weighted(logs - log_evidence), from_log(log_evidence)
        likelihoods = _fractions(prior, self.likelihoods, logs, [each for _, each in cases]) if prior.exact else None
        table = BayesTable(self.conditioned, self.events, prior, logs, likelihoods, posterior, evidence)
        if likelihoods is not None and prior.exact is not None:
            products = [weight * likelihood for weight, likelihood in zip(prior.exact, likelihoods, strict=True)]
            whole = sum(products, Fraction(0))
            table = replace(
                table, posterior=replace(posterior, exact=[each / whole for each in products]), evidence=whole
            )
        is_split = not any(each.name in self.loose or set(each.parents) & set(self.model.data) for each in self.listed)
        return replace(
            table, cases=[posterior for posterior, _ in cases], continuous=self.continuous, is_split=is_split
        )

    def _prior(self, reach: int) -> Rows:
        rows = Rows.single(self.model)
        densities = {factor.variable.name: factor for factor in self.priors}
        for variable in self.listed:
            rows = rows.crossed(self._column(variable, rows, reach))
            if variable.name in densities:
                rows = rows.weighted(rows.log_factor(densities[variable.name]))
                rows = rows.only(rows.log_weights > -np.inf)
                if not len(rows):
                    raise ImpossibleEvidenceError("enumeration.no_weight", name=variable.name)
        exact = None if self.is_endless else _fractions(rows, self.priors, rows.log_weights, ())
        if any(isinstance(factor.law, Kernel) for factor in self.priors):
            # A column that has no factor here repeats each row, and must not count towards the total.
            copies = math.prod(len(column.numbers) for column in rows.columns if column.name in self.loose)
            rows = rows.weighted(np.asarray(math.log(copies) - log_total(rows.log_weights)))
            whole = sum(exact or (), Fraction(0)) / copies
            exact = exact and [each / whole for each in exact]
        return replace(rows, exact=exact)

    def _column(self, variable: Variable, rows: Rows, reach: int) -> Column:
        name, domain = variable.name, variable.domain
        if variable.plates or ConditionalDensity(self.model, variable).is_vector:
            raise NoAnswerError("enumeration.unknown_counts", name=name)
        if isinstance(domain, States):
            return Column.of_states(name, domain.states)
        if isinstance(domain, Integers):
            return Column.of_integers(name, domain.low, domain.high)
        low, high, usual = self._range(variable, rows)
        if domain is not None:
            low, high = max(low, float(domain.low)), min(high, float(domain.high))
        for event in self.events:
            region = region_of(event, self.model.variables, self.model.constants)
            if high == math.inf and region and region.quantity == Name(name) and region.stretches:
                high = max(float(whole_ends(region.stretches[-1])[1]), low)
        if high < math.inf:
            return Column.of_integers(name, math.ceil(low), math.floor(high))
        usual = self._seldom_passed(name) if usual is None else usual
        self.is_endless = True
        return Column.of_integers(name, math.ceil(low), int(max(usual, low) + 1) * reach, endless=True)

    def _seldom_passed(self, name: str) -> float:
        """For a count that hangs on a continuous unknown, by what the data that are not below it predict."""
        graph = Graph.of(self.model)
        data = {
            each: value for each, value in values_of(self.conditioned).items() if name not in graph.ancestors([each])
        }
        predicted = self.solve(conditioned_on(self.model, data, [name])).marginal(Name(name))
        assert predicted is not None
        usual = 16.0
        while predicted.value.survival(usual) > _SELDOM:
            usual *= 1.5
            if usual > limits.AVERAGED_POSTERIORS:
                raise LimitError("enumeration.long_tail", name=name, limit=f"{limits.AVERAGED_POSTERIORS:,}")
        return usual

    def _range(self, variable: Variable, rows: Rows) -> tuple[float, float, float | None]:
        """The least and greatest values in any row, and a value that the prior seldom passes."""
        law, scope = variable.law, rows.scope()
        if isinstance(law, Cases):
            ranges = [self._range(replace(variable, law=each), rows) for each in law.components]
            usuals = [each[2] for each in ranges if each[2] is not None]
            usual = max(usuals) if len(usuals) == len(ranges) else None
            return min(each[0] for each in ranges), max(each[1] for each in ranges), usual
        assert isinstance(law, Distribution | Mixture)
        if variable.name not in self.loose:
            density = density_of(ConditionalDensity(self.model, variable).distribution, scope)
            low, high = (np.asarray(end, dtype=np.float64) for end in density.support)
            usual = 16.0
            while usual < limits.HYPOTHESES and np.max(density.survivals(usual)) > _SELDOM:
                usual *= 1.5
            return float(low.min()), float(high.max()), usual
        trials = [part.get("n") for part in distributions_of(law)]
        known = [each for each in trials if each is not None and all(name in scope for name in names_in(each))]
        if len(known) < len(trials):
            return 0, math.inf, None
        return 0, max(float(np.asarray(evaluate(each, scope), np.float64).max()) for each in known), None

    def _cases(self, rows: Rows, logs: Floats) -> list[tuple[Posterior | None, Real]]:
        if (count := int((logs > -np.inf).sum())) > limits.AVERAGED_POSTERIORS:
            slots = {"count": f"{count:,}", "limit": f"{limits.AVERAGED_POSTERIORS:,}"}
            raise LimitError(Message("enumeration.many_cases", names=rows.names, continuous=self.continuous, **slots))
        if count:
            # One row shows what each will cost, so that too many are refused at once.
            typical, evidence = self._case(rows.values_at(int(np.flatnonzero(logs > -np.inf)[count // 2])))
            self._require_few_grids(typical.grids * count if typical else 0)
            self._require_quantiles(rows, np.flatnonzero(logs > -np.inf).tolist())
            is_exact = isinstance(evidence, Fraction) and evidence.denominator.bit_length() * count <= _MOST_EXACT_BITS
            if typical and not is_exact and (found := self._all_at_once(rows, logs)):
                return found
        nothing = (None, Fraction(0))
        return [self._case(rows.values_at(row)) if logs[row] > -np.inf else nothing for row in range(len(rows))]

    def _require_quantiles(self, rows: Rows, allowed: Sequence[int]) -> None:
        quantity = self.conditioned.quantiles_of
        if quantity is not None and self._has_all(quantity):
            solved = ((self._case(values)[0], values) for values in map(rows.values_at, allowed))
            cases = ((posterior, in_row(quantity, values)) for posterior, values in solved if posterior)
            require_few_marginals(self.model, cases, len(allowed))

    def _has_all(self, quantity: Expr) -> bool:
        """Whether it is a continuous quantity of this table alone."""
        names = set(names_in(quantity)) - self.model.constants.keys()
        return names <= self.model.variables.keys() and bool(names & self.loose)

    def _all_at_once(self, rows: Rows, logs: Floats) -> list[tuple[Posterior | None, Real]] | None:
        from bayes_core.inference.enumeration.change_points import segmented_posteriors

        def solved(row: int) -> Posterior:
            posterior, _ = self._case(rows.values_at(row))
            assert posterior is not None
            return posterior

        if (found := segmented_posteriors(self.conditioned, self.continuous, rows, solved)) is None:
            return None
        pairs = zip(found, logs > -np.inf, strict=True)
        return [(each, each.total) if is_allowed else (None, Fraction(0)) for each, is_allowed in pairs]

    def _case(self, values: dict[str, Expr]) -> tuple[Posterior | None, Real]:
        key = tuple(values.values())
        if key not in self.solved:
            model, data = self.model, values_of(self.conditioned) | values
            for name in self.model.variables:
                if name in data and name not in self.loose:
                    model = with_constant(model, name, data.pop(name))
            try:
                # A future variable that hung on the discrete unknowns alone has no parents now.
                model, observed = segmented(model, data)
                posterior = self.solve(conditioned_on(model, observed, model.variables, self.continuous))
                evidence = posterior.evidence().value
                assert isinstance(evidence, Real)
                self.solved[key] = (posterior, evidence) if evidence else (None, Fraction(0))
                self.grids += posterior.grids
                self._require_few_grids(self.grids)
            except ImproperPriorError as error:
                error.within("context.weighed", names=list(values))
                raise
            except ImpossibleEvidenceError:
                self.solved[key] = (None, Fraction(0))
        return self.solved[key]

    def _require_few_grids(self, grids: int) -> None:
        if grids > limits.GRIDS:
            raise LimitError("quadrature.too_many_grids", names=self.continuous)

    def _impossible(self) -> ImpossibleEvidenceError:
        require_in_range(self.model)
        given = [*(Message("enumeration.the_data", name=name) for name in self.model.data), *map(spell, self.events)]
        if names := [each.name for each in self.listed]:
            return ImpossibleEvidenceError("enumeration.no_hypothesis", names=names, given=given)
        return ImpossibleEvidenceError("enumeration.cannot_occur", given=given)


def _fractions(
    rows: Rows, densities: Sequence[ConditionalDensity], logs: Floats, factors: Sequence[Real]
) -> list[Fraction] | None:
    """Each row's product of these chances and its factor, if all are fractions of a bearable size."""
    if len(rows) > _MOST_EXACT_ROWS:
        return None
    if all(factor.law == Kernel(number(1)) for factor in densities) and not factors:
        return [Fraction(int(alive)) for alive in (logs > -np.inf)]
    found, common = [], 1
    for row in range(len(rows)):
        value: Real | None = Fraction(0)
        if logs[row] > -np.inf:
            scope, value = rows.scope(row), factors[row] if factors else Fraction(1)
            for factor in densities:
                part = factor.exact(scope)
                value = value * part if part is not None and isinstance(value, Fraction) else None
        if not isinstance(value, Fraction):
            return None
        common = math.lcm(common, value.denominator)
        if common.bit_length() * max(len(rows), 20) > _MOST_EXACT_BITS:
            return None
        found.append(value)
    return found
