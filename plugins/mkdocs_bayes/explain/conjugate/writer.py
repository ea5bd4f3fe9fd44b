"""The lines of a derivation that are the same for every family, around the formulas that a family supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from bayes_core.distributions import FAMILIES
from bayes_core.model.expressions import Index, Name
from bayes_core.model.model import Kernel
from bayes_core.records.conjugate import FamilyMember, Prediction, Sample, SymbolicValue, Update
from bayes_core.structs import replace
from mkdocs_bayes.document import Inline, Line, Math, say
from mkdocs_bayes.explain.conjugate.substitution import SubstitutingTypesetter, ValueTypesetter, times
from mkdocs_bayes.explain.equations import Side, distributed_as, equal, equation, proportional
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context

_U = TypeVar("_U", bound=Update)
THEREFORE = r"\therefore\ "


class WeightedMean(NamedTuple):
    weight: SymbolicValue
    mean: SymbolicValue


def label_of(sample: Sample, printer: SubstitutingTypesetter) -> str:
    """A sample as it stands inside p(…)."""
    datum, name = sample.datum.expression, sample.names[0]
    if isinstance(datum, Index):
        return symbol(datum.name)
    if sample.family == "Categorical":
        return ", ".join(map(symbol, sample.names)) if len(sample.names) < 4 else rf"{symbol(name)}, \ldots"
    return symbol(name) if datum == Name(name) else f"{symbol(name)}{{=}}{printer(sample.datum)}"


class ConjugateWriter(ABC, Generic[_U]):
    """A likelihood is a coefficient times a kernel, and so is the prior; the evidence integrates the kernels' product.

    A formula is TeX, and an empty one is 1. Those that take a printer are also written with the numbers put in.
    """

    limits = r"_{0}^{\infty}"
    weights_key = "conjugate.weighted_counts"

    def __init__(self, update: _U, context: Context) -> None:
        self.update, self.tex, self.printer = update, context.tex, SubstitutingTypesetter(context.tex)
        self.subject = SymbolicValue.symbol(update.subject)
        self.theta = self.printer(self.subject)
        self.unknowns = [self.theta]
        self.data = [label_of(sample, self.printer) for sample in update.samples]
        self._kernels: dict[FamilyMember, list[str]] = {}

    @property
    @abstractmethod
    def method(self) -> Inline:
        """Why this model has a closed form."""

    @abstractmethod
    def constant(self, member: FamilyMember, printer: SubstitutingTypesetter) -> str: ...

    @abstractmethod
    def kernel(self, member: FamilyMember) -> list[str]: ...

    @abstractmethod
    def observation(self, sample: Sample) -> list[str]:
        """The kernel of one observation."""

    @abstractmethod
    def gathered(self, statistics: Any) -> list[str]:
        """The kernel of a whole sample."""

    @abstractmethod
    def integral(self, member: FamilyMember, printer: SubstitutingTypesetter) -> str:
        """The integral of the member's kernel."""

    @property
    @abstractmethod
    def integral_reason(self) -> Inline: ...

    def coefficient(self, sample: Sample, printer: SubstitutingTypesetter) -> str:
        """What one observation's probability has apart from its kernel."""
        return ""

    def simplified(self) -> list[Side]:
        """Further lines of the evidence."""
        return []

    def weighted_means(self) -> tuple[WeightedMean, WeightedMean] | None:
        """The prior's and the data's, where the posterior mean is their weighted average."""
        return None

    @property
    def averaged(self) -> str:
        """What `weighted_means` are the means of."""
        return self.unknowns[0]

    def completed_square(self) -> list[Line]:
        """The algebra that the evidence and the posterior both rest on, if they need any."""
        return []

    @cached_property
    def letters(self) -> list[str]:
        """Two parameters and a variable of integration, for the general rules that reasons quote."""
        return [symbol(self.update.symbols.index(*wanted)) for wanted in ("au", "bv", "tz")]

    def _kernel_of(self, member: FamilyMember) -> list[str]:
        """Set once, since the evidence repeats the prior's and the posterior's."""
        if member not in self._kernels:
            self._kernels[member] = self.kernel(member)
        return self._kernels[member]

    def other_numbers(self) -> list[Line]:
        """The values of symbols that only the wording has."""
        return []

    def p(self, subject: Sequence[str], given: Sequence[str] = ()) -> str:
        return self.tex.conditional("p", subject, given)

    def given_data(self, subject: str, *more: str) -> str:
        conditions = ", ".join([*more, *self.data])
        return rf"{subject} \mid {conditions}" if conditions else subject

    def integrated(self, *factors: str) -> list[str]:
        pieces = times(*factors)
        pieces[0] = rf"\int{self.limits} {pieces[0]}"
        pieces[-1] += rf"\,\mathrm{{d}}{self.theta}"
        return pieces

    def follows(self, subject: str, member: FamilyMember) -> Math:
        return Math(rf"{subject} \sim {self.printer.law(member)[0]}")

    def summed_statistics(self) -> list[SymbolicValue]:
        return [sum(rest, first) for first, *rest in zip(*self.update.statistics, strict=True)]

    def prior(self) -> list[Line]:
        update, left = self.update, self.p([self.theta])
        kernel, law = self._kernel_of(update.prior), update.variable.law
        typed = self.printer.expression(law.expression) if isinstance(law, Kernel) else "1"
        lines, reason = [], None
        if update.subject != Name(update.variable.name):
            own = symbol(update.variable.name)
            lines = equation(self.p([own]), proportional(typed))
            reason = say("conjugate.change_of_variable", rule=Math(rf"{left} = {self.p([own])}/(2{own})"))
        elif isinstance(law, Kernel) and update.proper:
            lines = equation(left, proportional(typed))
        if not self.has_constant:
            return lines + equation(left, proportional(times(*kernel), reason))
        return lines + equation(
            left, equal(times(self.constant(update.prior, self.printer), *kernel), self.prior_reason)
        )

    @property
    def has_constant(self) -> bool:
        return self.update.proper

    @property
    def prior_reason(self) -> Inline:
        return self.follows(self.theta, self.update.prior)

    def law_of(self, sample: Sample) -> Math:
        """The sample's own law, in the symbols of the derivation."""
        arguments = {"low": SymbolicValue.plain(0), **sample.known}
        for argument, unknown, exponent in sample.links:
            power = SymbolicValue.symbol(Name(unknown))
            power = power.squared() if abs(exponent) == 2 else power
            arguments[argument] = sample.factor * power if exponent > 0 else sample.factor / power
        ordered = {name: arguments[name] for name in FAMILIES[sample.family].keywords() if name in arguments}
        subject = self.printer(sample.datum) if sample.datum.varies else symbol(sample.names[0])
        return self.follows(rf"{subject} \mid {', '.join(self.unknowns)}", FamilyMember(sample.family, ordered, tuple))

    def each(self, sample: Sample, *factors: str) -> list[str]:
        """The product over a sample."""
        if sample.index is None:
            return times(*factors)
        first, *rest = times(*factors)
        return [rf"\prod_{{{symbol(sample.index)}}} {first}", *rest]

    def sample_coefficient(self, sample: Sample, printer: SubstitutingTypesetter) -> str:
        one = self.coefficient(sample, printer)
        return rf"\left({self.each(sample, one)[0]}\right)" if one and sample.index else one

    def sample_likelihood(self, sample: Sample, statistics: Any) -> list[Side]:
        """The product over the observations, then the same in the sample's statistics."""
        one = self.each(sample, self.coefficient(sample, self.printer), *self.observation(sample))
        sides = [equal(one, self.law_of(sample))]
        if sample.index is not None:
            sides.append(equal(times(self.sample_coefficient(sample, self.printer), *self.gathered(statistics))))
        return sides

    def likelihood(self) -> list[Line]:
        lines, update = [], self.update
        for label, sample, statistics in zip(self.data, update.samples, update.statistics, strict=True):
            lines += equation(self.p([label], self.unknowns), *self.sample_likelihood(sample, statistics))
        if len(self.data) > 1:
            factors = times(*(self.p([label], self.unknowns) for label in self.data))
            reason = say("conjugate.independent", unknown=Math(self.theta))
            lines += equation(self.p(self.data, self.unknowns), equal(factors, reason))
        return lines

    def integration(
        self, samples: Sequence[Sample], kernels: Sequence[str], current: FamilyMember, integrand: FamilyMember
    ) -> list[Side]:
        coefficients = [self.sample_coefficient(sample, self.printer) for sample in samples]
        constant = self.constant(current, self.printer)
        outside = [each for each in (*coefficients, constant) if each]
        inside = self.integrated(*self._kernel_of(integrand))
        reason = say("conjugate.constants_out" if outside else "conjugate.exponents_add", unknown=Math(self.theta))
        # Without brackets, a product sign would take in the prior that follows it.
        kernels = [rf"\left({each}\right)" if each.startswith(r"\prod") else each for each in kernels]
        return [
            equal(self.integrated(*coefficients, *kernels, constant, *self._kernel_of(current))),
            equal([*times(*outside), rf"{{}}\cdot {inside[0]}", *inside[1:]] if outside else inside, reason),
            equal(times(*outside, self.integral(integrand, self.printer)), self.integral_reason),
        ]

    def evidence_definition(self) -> Side:
        return equal(self.integrated(self.p(self.data, self.unknowns), self.p(self.unknowns)))

    def evidence(self) -> list[Side]:
        update = self.update
        kernels = [piece for statistics in update.statistics for piece in self.gathered(statistics)]
        sides = self.integration(update.samples, kernels, update.prior, update.posterior)
        return [self.evidence_definition(), *sides, *self.simplified()]

    def evidence_with_numbers(self) -> tuple[list[str], SubstitutingTypesetter]:
        update, printer = self.update, ValueTypesetter(self.tex, self.update.symbols.values)
        coefficients = (self.sample_coefficient(sample, printer) for sample in update.samples)
        return times(
            *coefficients, self.constant(update.prior, printer), self.integral(update.posterior, printer)
        ), printer

    def posterior_kernel(self) -> list[Side]:
        reason = say("conjugate.constants_dropped", unknown=Math(", ".join(self.unknowns)))
        return [proportional(times(*self._kernel_of(self.update.posterior)), reason)]

    def posterior(self) -> list[Line]:
        product = times(self.p(self.data, self.unknowns), self.p(self.unknowns))
        sides = [proportional(product, say("conjugate.bayes")), *self.posterior_kernel()]
        return equation(self.p(self.unknowns, self.data), *sides) + [
            line for each in self.results() for line in self.conclusion(*each)
        ]

    def results(self) -> list[tuple[str, FamilyMember]]:
        """What the posterior says, and of what."""
        return [(self.given_data(self.theta), self.update.posterior)]

    def conclusion(self, subject: str, member: FamilyMember) -> list[Line]:
        return equation(THEREFORE + subject, distributed_as(self.printer.law(member)))

    def filled_law(self, member: FamilyMember, printer: SubstitutingTypesetter) -> list[str]:
        return printer.law(member)

    def prediction_definition(self, new: str) -> Side:
        return equal(self.integrated(self.p([new], self.unknowns), self.p(self.unknowns, self.data)))

    def prediction(self, step: Prediction) -> list[Side]:
        sample = step.sample
        first, *rest = self.integration([sample], self.observation(sample), step.current, step.integrand)
        definition = self.prediction_definition(symbol(sample.names[0]))
        return [definition, replace(first, reason=self.law_of(sample)), *rest, *self.predicted(step)]

    def predicted(self, step: Prediction) -> list[Side]:
        """Further lines of a prediction, down to the usual form of its distribution."""
        return []
