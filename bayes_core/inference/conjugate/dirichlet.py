"""A Dirichlet prior on the probabilities of several categories, with categorical or multinomial data."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bayes_core import distributions as d
from bayes_core.answers.answer import Step
from bayes_core.distributions.building import vector_of
from bayes_core.distributions.compound import exact_multisets, log_multisets
from bayes_core.distributions.constraints import COUNT, check_rule
from bayes_core.distributions.finite import Finite
from bayes_core.distributions.special import is_affordable, log_rising, rising
from bayes_core.distributions.vectors import check_counts
from bayes_core.errors import ModelError, at
from bayes_core.inference.conjugate.forms import Form
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Link, Sample
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue, named
from bayes_core.inference.conjugate.update import FamilyMember, Prediction, Update
from bayes_core.inference.posterior import Derivation, JointDensity, Outcome
from bayes_core.model.affine import linear
from bayes_core.model.expressions import Binary, Compare, Expr, Name, State, Vector, names_in
from bayes_core.model.model import States, Variable
from bayes_core.model.names import family_of, member_name
from bayes_core.model.scope import owner
from bayes_core.model.series import Series
from bayes_core.numerics.rounding import Real, from_log

_GRID = 61


class Aggregated(Step, frozen=True, eq=False):
    """A sum of parts of a Dirichlet is Beta; of a Dirichlet-multinomial's counts, beta-binomial."""

    update: DirichletUpdate
    quantity: Expr
    result: FamilyMember


class DirichletComparison(Step, frozen=True, eq=False):
    """One sum of parts against another: the first one's share of the two is Beta, and must pass `threshold`."""

    update: DirichletUpdate
    event: Expr
    sides: tuple[Sequence[Expr], Sequence[Expr]]
    share: FamilyMember
    threshold: Fraction
    value: Real


class DirichletUpdate(Update):
    """A SymbolicValue that stands for a vector has a name for its form, and an array for its value."""

    def accepts(self, term: LikelihoodTerm) -> bool:
        variable, family = term.variable, term.law.family
        is_plain = term.links == (Link("p", self.variable.name, 1),) and "factor" not in term.known
        return is_plain and (family == "Categorical" or (family == "Multinomial" and not variable.plates))

    def read_prior(self) -> FamilyMember | None:
        law, symbols = self.stated("Dirichlet"), self.symbols
        if law is None or self.variable.domain is not None:
            return None
        typed = law.arguments[0][1]
        items = (
            map(symbols.value_of, typed.items)
            if isinstance(typed, Vector)
            else vector_of(typed, symbols.model.constants)
        )
        name = typed.name if isinstance(typed, Name) else symbols.fresh("α", "a")
        alpha = symbols.put(name, np.array(list(items), dtype=object))
        self.size = len(alpha.value)
        return FamilyMember.of(d.Dirichlet, alpha=alpha)

    def gather(self, terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> tuple[Sample, ...] | None:
        """Each Multinomial is a sample, and all Categorical draws together are one, given by its counts."""
        draws = [term.variable for term in terms if term.law.family == "Categorical"]
        data = [symbols.model.data[each.name] for each in draws if each.name in symbols.model.data]
        if not all(isinstance(datum.value, State | Series) for datum in data):
            return None
        samples = [self._multinomial_sample(term, symbols) for term in terms if term.law.family == "Multinomial"]
        if draws:
            counts = sum(self._counted(variable) for variable in draws) if draws[0].name in symbols.model.data else None
            name = symbols.fresh("n", "c", "m")
            datum = SymbolicValue.symbol(Name(name)) if counts is None else symbols.put(name, counts)
            index = symbols.index("i", "j") if len(draws) > 1 or draws[0].plates else None
            names = tuple(variable.name for variable in draws)
            samples.append(Sample(names, "Categorical", self.links, {}, datum, index, None, symbols))
        return tuple(samples)

    def _multinomial_sample(self, term: LikelihoodTerm, symbols: SymbolTable) -> Sample:
        name, trials = term.variable.name, symbols.given(term.known["n"], "n", "m", "N")
        datum = symbols.model.data.get(name)
        if trials.is_number:
            with at(term.variable.place):
                check_rule("the n of Multinomial", trials.value, COUNT)
        if datum and isinstance(datum.value, Series):
            with at(datum.place):
                floats = datum.value.floats
                check_counts(name, floats, trials.value if trials.is_number else floats.sum(), self.size)
            counts = symbols.put(name, np.array(list(map(datum.value.item, range(self.size))), dtype=object))
        elif datum and not symbols.is_symbolic(datum.value):  # type: ignore[arg-type]
            raise ModelError("conjugate.counts_needed", name=name, size=self.size, place=datum.place)
        else:
            counts = named(name, self._members(name))
        return Sample((name,), "Multinomial", self.links, {"n": trials}, counts, None, None, symbols)

    def _members(self, name: str) -> Any:
        return np.array([Form.of(Name(member_name(name, [k + 1]))) for k in range(self.size)], dtype=object)

    def states_of(self, variable: Variable) -> tuple[State, ...]:
        if not isinstance(variable.domain, States):
            return tuple(State(str(k), Fraction(k)) for k in range(1, self.size + 1))
        if (count := len(variable.domain.states)) != self.size:
            raise ModelError(
                "conjugate.states_and_parts",
                name=variable.name,
                count=count,
                vector=self.variable.name,
                size=self.size,
                place=variable.place,
            )
        return variable.domain.states

    def _counted(self, variable: Variable) -> Any:
        states = self.states_of(variable)
        value: Any = self.symbols.model.data[variable.name].value
        if isinstance(value, State):
            counts = [int(state == value) for state in states]
        elif value.labels:
            by_label = Counter(value.labels)
            counts = [by_label[state.label] for state in states]
        else:
            numbers = (k if state.number is None else state.number for k, state in enumerate(states, 1))
            counts = [int(np.count_nonzero(value.floats == float(each))) for each in numbers]
        if isinstance(value, Series) and sum(counts) != len(value):
            raise ModelError(
                "conjugate.unknown_category",
                name=variable.name,
                size=self.size,
                states=[state.label for state in states[:12]],
                place=self.symbols.model.data[variable.name].place,
            )
        return np.array(list(map(Fraction, counts)), dtype=object)

    def summarise(self, sample: Sample) -> SymbolicValue:
        return sample.datum

    def after(self, current: FamilyMember, statistics: Sequence[SymbolicValue], symbols: SymbolTable) -> FamilyMember:
        return FamilyMember.of(d.Dirichlet, alpha=sum(statistics, current["alpha"]))

    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        alpha = current["alpha"]
        if sample.family == "Categorical":
            states = self.states_of(self.symbols.model.variables[str(owner(self.symbols.model, sample.names[0]))])
            shares = SymbolicValue(alpha.form, alpha.value / np.full(self.size, alpha.value.sum()))
            return FamilyMember("Categorical", {"p": shares}, lambda masses: Finite.of_states(states, masses))
        return FamilyMember("DirichletMultinomial", {"n": sample.known["n"], "alpha": alpha}, lambda *_: None)

    def exact_evidence(self) -> Fraction | None:
        """Each sample in turn, under the posterior that those before it leave."""
        alpha, result = self.prior["alpha"].value, Fraction(1)
        for sample in self.samples:
            counts = sample.datum.value
            pairs = [*zip(alpha, counts, strict=True), (alpha.sum(), counts.sum())]
            if sample.family == "Multinomial":
                terms = [exact_multisets(*pair) for pair in pairs]
            else:
                terms = [rising(*pair) for pair in pairs] if is_affordable(counts.sum(), alpha.sum()) else [None]
            if not all(terms):
                return None
            result, alpha = result * math.prod(terms[:-1]) / terms[-1], alpha + counts  # type: ignore[arg-type]
        return result

    def approximate_evidence(self) -> Real:
        alpha, logarithm = self.prior["alpha"].value.astype(np.float64), 0.0
        for sample in self.samples:
            counts = sample.datum.value.astype(np.float64)
            term = log_multisets if sample.family == "Multinomial" else log_rising
            logarithm, alpha = logarithm + term(alpha, counts).sum() - term(alpha.sum(), counts.sum()), alpha + counts
        return from_log(float(logarithm))

    def positions(self, quantity: Expr, vector: str) -> dict[int, Any] | None:
        """The multiple of each part in a quantity that is a sum of multiples of parts, and nothing else."""
        model = self.symbols.model
        members = {name: family_of(name) for name in names_in(quantity) if name not in model.constants}
        if not all(each and each[0] == vector and 1 <= each[1][0] <= self.size for each in members.values()):
            return None
        found = linear(quantity, members, model.constants)
        if found.offset or not all(isinstance(part, Name) for part, _ in found.terms):
            return None
        return {members[part.name][1][0] - 1: multiple for part, multiple in found.terms}  # type: ignore[attr-defined, index]

    def aggregated(self, quantity: Expr, vector: str, current: FamilyMember) -> dict[str, SymbolicValue] | None:
        multiples, alpha = self.positions(quantity, vector), current["alpha"].value
        if multiples is None or set(multiples.values()) != {1} or len(multiples) == self.size:
            return None
        inside = alpha[list(multiples)].sum()
        return {
            "alpha": SymbolicValue(inside, inside),
            "beta": SymbolicValue(alpha.sum() - inside, alpha.sum() - inside),
        }

    def marginal(self, quantity: Expr) -> Derivation[FamilyMember] | None:
        if quantity == self.subject:
            return Derivation(self.posterior)
        if (parameters := self.aggregated(quantity, self.variable.name, self.posterior)) is None:
            return None
        result = FamilyMember.of(d.Beta, **parameters)
        return Derivation(result, (Aggregated(self, quantity, result),))

    def predicted(self, prediction: Prediction, quantity: Expr) -> Derivation[FamilyMember] | None:
        name = prediction.sample.names[0]
        if prediction.sample.family == "Categorical" or quantity == Name(name):
            return super().predicted(prediction, quantity)
        if (parameters := self.aggregated(quantity, name, prediction.current)) is None:
            return None
        result = FamilyMember.of(d.BetaBinomial, n=prediction.result["n"], **parameters)
        return Derivation(result, (prediction, Aggregated(self, quantity, result)))

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        """θ1 > θ2, and any other comparison of a multiple of one sum of parts with a multiple of another."""
        if not (isinstance(event, Compare) and len(event.operators) == 1 and event.operators[0][0] in "<>"):
            return None
        larger, smaller = event.operands[:: 1 if event.operators[0][0] == ">" else -1]
        if (multiples := self.positions(Binary("-", larger, smaller), self.variable.name)) is None:
            return None
        sizes = sorted(set(multiples.values()))
        if len(sizes) != 2 or not sizes[0] < 0 < sizes[1] or not all(isinstance(size, Fraction) for size in sizes):
            return None
        groups = [[k for k, multiple in multiples.items() if multiple == size] for size in sizes[::-1]]
        first, second = (self.posterior["alpha"].value[group].sum() for group in groups)
        share = FamilyMember.of(d.Beta, alpha=SymbolicValue(first, first), beta=SymbolicValue(second, second))
        if not share.is_known:
            return None
        threshold = sizes[0] / (sizes[0] - sizes[1])
        sides = [[Name(member_name(self.variable.name, [k + 1])) for k in group] for group in groups]
        step = DirichletComparison(
            self, event, (sides[0], sides[1]), share, threshold, share.density.survival(threshold)
        )
        return Derivation(step.value, (step,))

    def joint(self, first: str, second: str) -> JointDensity | None:
        """The second part's share of what the first leaves is Beta too, and independent of it."""
        across, down = (self.positions(Name(name), self.variable.name) for name in (first, second))
        if not (across and down and self.posterior.is_known) or self.size < 3:
            return None
        (one,), (other,), alpha = across, down, self.posterior.density.alpha
        part, share = self.posterior.density.marginal(one), d.Beta(alpha[other], sum(alpha) - alpha[one] - alpha[other])
        levels = 1 / (1 + np.exp(-np.linspace(-7, 7, _GRID)))
        x, rest = np.meshgrid(part.quantiles(levels), share.quantiles(levels))
        return JointDensity(x, rest * (1 - x), np.exp(part.log_density(x) + share.log_density(rest)) / (1 - x))
