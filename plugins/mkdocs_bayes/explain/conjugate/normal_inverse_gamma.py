"""The formulas of Normal data whose mean and variance are both unknown."""

from __future__ import annotations

from fractions import Fraction

from bayes_core.model.expressions import Name
from bayes_core.records.conjugate import (
    FamilyMember,
    GammaStatistics,
    MeanMarginal,
    NormalInverseGammaUpdate,
    Prediction,
    SymbolicValue,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Formula, Inline, Line, Math, Step, say
from mkdocs_bayes.explain.conjugate.gamma import ScaleWriter
from mkdocs_bayes.explain.conjugate.normal_mean import normal_density, normal_kernel, root_two_pi, squares_split
from mkdocs_bayes.explain.conjugate.numbers import law_lines
from mkdocs_bayes.explain.conjugate.substitution import SubstitutingTypesetter, ValueTypesetter, over, times
from mkdocs_bayes.explain.conjugate.writer import WeightedMean
from mkdocs_bayes.explain.equations import Side, equal, equation, proportional
from mkdocs_bayes.explain.working import Context, Working, explain

_HALF = Fraction(1, 2)


class NormalInverseGammaWriter(ScaleWriter[NormalInverseGammaUpdate]):
    """The methods that it inherits speak of the variance alone."""

    def __init__(self, update: NormalInverseGammaUpdate, context: Context) -> None:
        super().__init__(update, context)
        self.centre = SymbolicValue.symbol(Name(update.centre.name))
        self.mu = self.printer(self.centre)
        self.unknowns = [self.mu, self.theta]
        self.variance = self.subject if self.is_inverse else 1 / self.subject

    @property
    def method(self) -> Inline:
        return say("conjugate.method_normal_both")

    def kernel(self, member: FamilyMember) -> list[str]:
        return super().kernel(self.update.scale_of(member))

    def _normaliser(self, member: FamilyMember, printer: SubstitutingTypesetter) -> tuple[str, str]:
        return super()._normaliser(self.update.scale_of(member), printer)

    @property
    def prior_reason(self) -> Inline:
        return self.follows(self.theta, self.update.scale_of(self.update.prior))

    def weighted_means(self) -> tuple[WeightedMean, WeightedMean]:
        prior, ((size, mean, _),) = self.update.prior, self.update.statistics
        return WeightedMean(prior["kappa"], prior["mean"]), WeightedMean(size, mean)

    def _conditional(self, member: FamilyMember) -> FamilyMember:
        return FamilyMember.normal(member["mean"], self.variance / member["kappa"])

    def _mean_kernel(self, member: FamilyMember) -> str:
        return normal_kernel(self.centre, member["mean"], self.variance / member["kappa"], self.printer)

    def _joint_kernel(self) -> list[str]:
        """The power of the variance that normalises the mean's kernel goes with the variance's own."""
        posterior = self.update.posterior
        lifted = replace(posterior, parameters={**posterior.parameters, "shape": posterior["shape"] + _HALF})
        return [*self.kernel(lifted), self._mean_kernel(posterior)]

    def prior(self) -> list[Line]:
        left = self.p([self.mu], [self.theta])
        if self.update.is_flat:
            return super().prior() + equation(left, proportional("1"))
        law = self._conditional(self.update.prior)
        density = normal_density(self.centre, law["mean"], law["var"], self.printer)
        reason = self.follows(rf"{self.mu} \mid {self.theta}", law)
        return super().prior() + equation(left, equal(times(*density), reason))

    def _two_pi(self, printer: SubstitutingTypesetter) -> str:
        return printer.raised(r"(2\pi)", -self.update.statistics[0].size / 2)

    def likelihood(self) -> list[Line]:
        (sample,), ((size, mean, squares),) = self.update.samples, self.update.statistics
        density = normal_density(sample.datum, self.centre, self.variance, self.printer)
        sides: list[Side] = [equal(self.each(sample, *density), self.law_of(sample))]
        if sample.index:
            kernel = [
                *self.gathered(GammaStatistics(size / 2, squares / 2)),
                normal_kernel(self.centre, mean, self.variance / size, self.printer),
            ]
            sides.append(
                equal(
                    times(self._two_pi(self.printer), *kernel), squares_split(sample, mean, self.centre, self.printer)
                )
            )
        return equation(self.p(self.data, self.unknowns), *sides)

    def _outside(self, printer: SubstitutingTypesetter, below: str) -> list[str]:
        prior = self.update.prior
        return [
            self._two_pi(printer),
            rf"\sqrt{{{over(printer(prior['kappa']), below)}}}",
            self.constant(prior, printer),
        ]

    def _both_integrated(self, *factors: str) -> list[str]:
        *most, last = factors
        first, *rest = most
        inner = rf"\int_{{-\infty}}^{{\infty}} {first}", *rest, rf"{last}\,\mathrm{{d}}{self.mu}"
        return self.integrated(*inner)

    def evidence(self) -> list[Side]:
        printer, posterior = self.printer, self.update.posterior
        joint = self._both_integrated(*self._joint_kernel())
        alone, outside = self.integrated(*self.kernel(posterior)), self._outside(printer, printer(posterior["kappa"]))
        return [
            equal(
                self._both_integrated(
                    self.p(self.data, self.unknowns), self.p([self.mu], [self.theta]), self.p([self.theta])
                ),
            ),
            equal(
                [*times(*self._outside(printer, r"2\pi"), joint[0]), *joint[1:]],
                say("conjugate.complete_square", unknown=Math(self.mu)),
            ),
            equal([*times(*outside, alone[0]), *alone[1:]], self._normal_integral()),
            equal(times(*outside, self.integral(posterior, printer)), self.integral_reason),
        ]

    def _normal_integral(self) -> Inline:
        width = root_two_pi(self._conditional(self.update.posterior)["var"], self.printer)
        return say("conjugate.bell_integral", unknown=Math(self.mu), value=Math(width))

    def evidence_with_numbers(self) -> tuple[list[str], SubstitutingTypesetter]:
        printer, posterior = ValueTypesetter(self.tex, self.update.symbols.values), self.update.posterior
        return times(*self._outside(printer, printer(posterior["kappa"])), self.integral(posterior, printer)), printer

    def posterior_kernel(self) -> list[Side]:
        sides: list[Side] = [
            proportional(
                times(*self._joint_kernel()),
                say("conjugate.constants_dropped", unknown=Math(", ".join(self.unknowns))),
            )
        ]
        law = self._conditional(self.update.posterior)
        density = normal_density(self.centre, law["mean"], law["var"], self.printer)
        reason = say("conjugate.two_factors", mean=Math(self.mu), spread=Math(self.theta))
        return [*sides, proportional(times(*density, *self.kernel(self.update.posterior)), reason)]

    def results(self) -> list[tuple[str, FamilyMember]]:
        posterior = self.update.posterior
        return [
            (self.given_data(self.mu, self.theta), self._conditional(posterior)),
            (self.given_data(self.theta), self.update.scale_of(posterior)),
        ]

    def student_rows(self, x: SymbolicValue, current: FamilyMember, multiple: SymbolicValue) -> list[Side]:
        """Integrates the variance out of a Normal whose own variance is that multiple of it."""
        printer, shape, weight = self.printer, current["shape"], current["scale"]
        gap = (x - current["mean"]).squared() / multiple / 2
        widened = replace(current, parameters={**current.parameters, "shape": shape + _HALF, "scale": weight + gap})
        falling = printer.raised(printer.bracket(printer(weight + gap)), -(shape * 2 + 1) / 2)
        return [
            proportional(self.integrated(*self.kernel(widened))),
            proportional([falling], self.integral_reason),
            proportional(self.student_kernel(shape, gap / weight)),
        ]

    def prediction(self, step: Prediction) -> list[Side]:
        new, current = step.sample.datum, step.current
        multiple = (current["kappa"] + 1) / current["kappa"]
        subject = self.printer(new)
        factors = self.p([subject], [self.theta, *self.data]), self.p([self.theta], self.data)
        reason = self.follows(
            self.given_data(subject, self.theta), FamilyMember.normal(current["mean"], multiple * self.variance)
        )
        first, *rest = self.student_rows(new, current, multiple)
        return [equal(self.integrated(*factors)), replace(first, reason=reason), *rest]


@explain.register
def _mean_marginal(step: MeanMarginal, context: Context) -> Working:
    update = step.update
    if not context.first_time((update, MeanMarginal)):
        return Working()
    writer = NormalInverseGammaWriter(update, context)
    sides = writer.student_rows(writer.centre, update.posterior, 1 / update.posterior["kappa"])
    definition = equal(writer.integrated(writer.p(writer.unknowns, writer.data)))
    lines = equation(writer.p([writer.mu], writer.data), definition, *sides)
    lines += law_lines(writer, writer.given_data(writer.mu), step.result, update.symbols, concludes=True)
    return Working(steps=[Step(say("conjugate.marginal_title", spread=Math(writer.theta)), [Formula(lines)])])
