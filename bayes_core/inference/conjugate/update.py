"""What a conjugate family must say, and what follows from that for every family."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions import Normal, StudentT, built_from, density_of
from bayes_core.errors import LimitError, NoAnswerError, at
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Sample, numbers_of, samples_of, scope_for
from bayes_core.inference.conjugate.symbol_table import SymbolDefinition, SymbolTable, is_short
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue
from bayes_core.inference.posterior import Derivation, JointDensity, Outcome
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.spelling import spell
from bayes_core.numerics.rounding import Real, from_log
from bayes_core.structs import replace

_LEAST, _MOST = Fraction(1, 10**300), 10**300


class FamilyMember(Struct, frozen=True, eq=False, dict=True):
    """One member of a family of distributions. `make` builds it from the values of the parameters."""

    family: str
    parameters: Mapping[str, SymbolicValue]
    make: Callable[..., Any]

    @classmethod
    def of(cls, kind: Any, /, **parameters: SymbolicValue) -> FamilyMember:
        return cls(kind.__name__, parameters, kind)

    @classmethod
    def normal(cls, mean: SymbolicValue, variance: SymbolicValue) -> FamilyMember:
        return cls("Normal", {"mean": mean, "var": variance}, lambda *values: Normal(*values, "var"))  # type: ignore[call-arg]

    @classmethod
    def student(cls, df: SymbolicValue, loc: SymbolicValue, square: SymbolicValue) -> FamilyMember:
        parameters = {"df": df, "loc": loc, "scale": square.root()}
        return cls("StudentT", parameters, lambda *values: StudentT(*values, square.value))  # type: ignore[call-arg]

    def __getitem__(self, name: str) -> SymbolicValue:
        return self.parameters[name]

    @property
    def is_known(self) -> bool:
        return all(each.is_known for each in self.parameters.values())

    @cached_property
    def density(self) -> Any:
        """None where a parameter holds symbols."""
        if not self.is_known:
            return None
        values = [each.outcome for each in self.parameters.values()]
        if not all(isinstance(each, tuple) or each == 0 or _LEAST < abs(each) < _MOST for each in values):
            raise LimitError("conjugate.extreme_parameters", family=self.family)
        return self.make(*values)

    @property
    def named(self) -> NamedDistribution:
        return NamedDistribution(self.family, tuple((name, each.outcome) for name, each in self.parameters.items()))


class Prediction(Step, frozen=True, eq=False):
    """A new observation's likelihood integrated against the `current` prior or posterior, as `integrand`'s kernel."""

    update: Update
    symbols: SymbolTable
    sample: Sample
    current: FamilyMember
    integrand: FamilyMember
    result: FamilyMember


class Update(ABC):
    """A prior of one conjugate family and the samples that update it.

    `match` builds one.
    A prior that is not `proper` still has the parameters of its kernel, such as Gamma(0, 0) for 1/θ.
    """

    proper = True
    unknown_count = 1
    # What must be positive for the posterior to exist, where symbols leave that open.
    conditions: tuple[SymbolicValue, ...] = ()

    prior: FamilyMember
    posterior: FamilyMember
    samples: tuple[Sample, ...]
    # What each sample adds to the prior's parameters: its sufficient statistics.
    statistics: Sequence[Any]
    summaries: tuple[SymbolDefinition, ...]

    def __init__(self, unknowns: Sequence[Variable], terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> None:
        self.unknowns, self.symbols = tuple(unknowns), symbols
        self.variable = unknowns[0]
        self.subject: Expr = Name(self.variable.name)
        self.links = terms[0].links if terms else ()
        self.terms = [term for term in terms if term.variable.name in symbols.model.data]

    @classmethod
    def match(cls, unknowns: Sequence[Variable], terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> Self | None:
        """None unless the model is exactly of the family.

        With no data, `terms` has any variable to be predicted: that tells which family is meant.
        """
        if len(unknowns) != cls.unknown_count:
            return None
        update = cls(unknowns, terms, symbols)
        if not all(map(update.accepts, terms)):
            return None
        with at(update.variable.place):
            if (prior := update.read_prior()) is None:
                return None
            update._check_priors()
        update.prior = prior
        if (samples := update.gather(update.terms, symbols)) is None:
            return None
        update.samples, update.statistics = samples, [update.summarise(sample) for sample in samples]
        update.summaries = tuple(symbols.definitions)
        update.posterior = update.after(prior, update.statistics, symbols) if samples else prior
        return update

    @abstractmethod
    def accepts(self, term: LikelihoodTerm) -> bool:
        """Whether this likelihood is conjugate to the family."""

    @abstractmethod
    def read_prior(self) -> FamilyMember | None: ...

    @abstractmethod
    def summarise(self, sample: Sample) -> Any: ...

    @abstractmethod
    def after(self, current: FamilyMember, statistics: Sequence[Any], symbols: SymbolTable) -> FamilyMember: ...

    @abstractmethod
    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember: ...

    def typical(self) -> Mapping[str, Any]:
        """A value of each unknown at which the posterior density is neither 0 nor infinite."""
        return {self.variable.name: self.posterior.density.mean()}

    def exact_evidence(self) -> Fraction | None:
        return None

    def symbolic_evidence(self) -> Expr | None:
        return None

    def gather(self, terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> tuple[Sample, ...] | None:
        return samples_of(terms, symbols)

    def marginal(self, quantity: Expr) -> Derivation[FamilyMember] | None:
        if quantity != self.subject:
            return None
        return Derivation(self.posterior)

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        return None

    def joint(self, first: str, second: str) -> JointDensity | None:
        return None

    def _check_priors(self) -> None:
        for variable in self.unknowns:
            law = variable.law
            if isinstance(law, Distribution) and not any(self.symbols.is_symbolic(each) for _, each in law.arguments):
                with at(variable.place):
                    built_from(law, self.symbols.model.constants)

    def stated(self, *families: str) -> Distribution | None:
        """The prior, if it is of one of these families and depends on nothing random."""
        law = self.variable.law
        return law if isinstance(law, Distribution) and law.family in families and not self.variable.parents else None

    def require_proper(self, *positive: SymbolicValue) -> None:
        if not self.proper and not self.conditions:
            self.conditions = tuple(each for each in positive if not each.is_number)
        if any(each.is_number and each.value <= 0 for each in positive):
            raise NoAnswerError(
                "conjugate.improper_posterior",
                subject=spell(self.subject),
                name=self.variable.name,
                place=self.variable.place,
            )

    def log_likelihood(self, point: Mapping[str, Any]) -> float:
        model, logs = self.symbols.model, []
        for variable, law, _, _ in self.terms:
            density = density_of(law, scope_for(variable, model, point))
            logs.append(float(np.sum(density.log_density(numbers_of(model.data[variable.name], model)))))
        return math.fsum(logs)

    def log_density(self, current: FamilyMember, point: Mapping[str, Any]) -> float:
        return float(current.density.log_density(point[self.variable.name]))

    @cached_property
    def is_known(self) -> bool:
        values = (each for sample in self.samples for each in (sample.datum, *sample.known.values()))
        return self.prior.is_known and self.posterior.is_known and all(each.is_known for each in values)

    @cached_property
    def evidence(self) -> Outcome:
        if not self.is_known:
            return self.symbolic_evidence()
        return self.exact_evidence() or self.approximate_evidence()

    def approximate_evidence(self) -> Real:
        """p(D) = p(D | θ) p(θ) / p(θ | D) at any θ. At a typical one each of the three keeps its digits."""
        point = self.typical()
        return from_log(
            self.log_likelihood(point) + self.log_density(self.prior, point) - self.log_density(self.posterior, point)
        )

    def predict(self, term: LikelihoodTerm) -> Prediction | None:
        if not self.accepts(term):
            return None
        symbols = self.symbols.continued()
        current = self.shortened(symbols) if self.samples else self.prior
        if (samples := self.gather([term], symbols)) is None:
            return None
        (sample,) = samples
        result = self.predictive(current, sample)
        return Prediction(self, symbols, sample, current, self.integrand(current, sample), result)

    def predicted(self, prediction: Prediction, quantity: Expr) -> Derivation[FamilyMember] | None:
        """The distribution of a quantity in the predicted variable."""
        if quantity != Name(prediction.sample.names[0]):
            return None
        return Derivation(prediction.result, (prediction,))

    def integrand(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        return self.after(current, [self.summarise(sample)], sample.symbols)

    def shortened(self, symbols: SymbolTable) -> FamilyMember:
        """The posterior with a name for each parameter, if any is long: α′ for α + X."""

        def primed(name: str) -> str:
            before = self.prior[name].expression
            return (before.name if isinstance(before, Name) else _USUAL.get(name, "a")) + "'"

        plain, own = replace(symbols, tag=""), self.posterior.parameters
        is_long = not all(map(is_short, own.values()))
        parameters = {name: plain.define(each, primed(name), even_if_short=is_long) for name, each in own.items()}
        return replace(self.posterior, parameters=parameters)


_USUAL = {"alpha": "α", "shape": "α", "beta": "β", "rate": "β", "scale": "β", "minimum": "m"}
