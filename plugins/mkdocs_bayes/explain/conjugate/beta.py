"""The formulas of a Beta prior, and an interval's probability as the ratio of two integrals."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_core.distributions.regions import SegmentProbability
from bayes_core.model.questions import Probability
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.records.conjugate import (
    BetaStatistics,
    BetaUpdate,
    FamilyMember,
    IntervalRatio,
    Prediction,
    Sample,
    SymbolicValue,
    beta_statistics,
    is_one_count,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Formula, Inline, Math, Paragraph, Step, say
from mkdocs_bayes.explain.conjugate.substitution import (
    SubstitutingTypesetter,
    ValueTypesetter,
    evaluated,
    factorial,
    over,
    times,
)
from mkdocs_bayes.explain.conjugate.writer import ConjugateWriter, WeightedMean
from mkdocs_bayes.explain.equations import Side, equal, equation, formula, numeral, substituted
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.working import Context, Working, answered, explain


class BetaWriter(ConjugateWriter[BetaUpdate]):
    limits = "_{0}^{1}"

    @property
    def method(self) -> Inline:
        return say("conjugate.method_uniform" if self.update.is_uniform else "conjugate.method_beta")

    @property
    def prior_reason(self) -> Inline:
        return Math(rf"{self.theta} \sim \mathrm{{Uniform}}(0, 1)") if self.update.is_uniform else super().prior_reason

    def constant(self, member: FamilyMember, printer: SubstitutingTypesetter) -> str:
        return "" if member["alpha"].form == member["beta"].form == 1 else over("1", self.integral(member, printer))

    def gathered(self, statistics: BetaStatistics, printer: SubstitutingTypesetter | None = None) -> list[str]:
        printer = printer or self.printer
        powers = (
            printer.raised(self.theta, statistics.successes),
            printer.raised(f"(1 - {self.theta})", statistics.failures),
        )
        # The braces keep a line from breaking inside the bracket.
        return [powers[0] + (powers[1] and f"{{{powers[1]}}}")]

    def kernel(self, member: FamilyMember, printer: SubstitutingTypesetter | None = None) -> list[str]:
        return self.gathered(BetaStatistics(member["alpha"] - 1, member["beta"] - 1), printer)

    def observation(self, sample: Sample) -> list[str]:
        return self.gathered(beta_statistics(sample.family, sample.datum, sample.known))

    def coefficient(self, sample: Sample, printer: SubstitutingTypesetter) -> str:
        if not sample.known:
            return ""
        trials = sample.known["n"] if sample.family == "Binomial" else sample.datum + sample.known["r"] - 1
        return rf"\binom{{{printer(trials)}}}{{{printer(sample.datum)}}}"

    def integral(self, member: FamilyMember, printer: SubstitutingTypesetter) -> str:
        return rf"\mathrm{{B}}({printer(member['alpha'])}, {printer(member['beta'])})"

    @property
    def integral_reason(self) -> Inline:
        a, b, t = self.letters
        formula = rf"\mathrm{{B}}({a}, {b}) = \int_{{0}}^{{1}} {t}^{{{a} - 1}}(1 - {t})^{{{b} - 1}}\,\mathrm{{d}}{t}"
        return say("conjugate.beta_function", formula=Math(formula))

    def weighted_means(self) -> tuple[WeightedMean, WeightedMean] | None:
        (alpha, beta), (successes, failures) = self.update.prior.parameters.values(), self.summed_statistics()
        if (trials := successes + failures).value == 0:
            return None
        weight = alpha + beta
        return WeightedMean(weight, alpha / weight), WeightedMean(trials, successes / trials)

    def simplified(self) -> list[Side]:
        update = self.update
        trials = sum(each.successes + each.failures for each in update.statistics)
        return self._by_gamma(update.samples, trials, update.prior, update.posterior)

    def _by_gamma(
        self, samples: Sequence[Sample], trials: SymbolicValue | int, prior: FamilyMember, posterior: FamilyMember
    ) -> list[Side]:
        """In Gamma functions; under a uniform prior, on to factorials; for one binomial count, down to 1/(n + 1)."""
        printer, (alpha, beta), (new_alpha, new_beta) = (
            self.printer,
            prior.parameters.values(),
            posterior.parameters.values(),
        )
        size, is_uniform = alpha + beta + trials, alpha.form == beta.form == 1
        coefficients = [self.sample_coefficient(sample, printer) for sample in samples]
        factors = list(coefficients)
        if not is_uniform:
            below = rf"\Gamma({printer(alpha)})\,\Gamma({printer(beta)})"
            factors.append(over(rf"\Gamma({printer(alpha + beta)})", below))
        after = over(rf"\Gamma({printer(new_alpha)})\,\Gamma({printer(new_beta)})", rf"\Gamma({printer(size)})")
        a, b, _ = self.letters
        rule = Math(rf"\mathrm{{B}}({a}, {b}) = \Gamma({a})\,\Gamma({b})/\Gamma({a} + {b})")
        sides: list[Side] = [equal(times(*factors, after), say("conjugate.beta_by_gamma", formula=rule))]
        if not is_uniform or any(sample.family == "NegativeBinomial" for sample in samples):
            return sides
        both = rf"{factorial(printer, new_alpha - 1)}\,{factorial(printer, new_beta - 1)}"
        if is_one_count(samples):
            coefficients = [over(factorial(printer, size - 2), both)]
        last = size - 1
        reason = say("conjugate.factorials", formula=Math(rf"\Gamma({a} + 1) = {a}!"), number=Math(a))
        sides.append(equal(times(*coefficients, over(both, factorial(printer, last))), reason))
        if is_one_count(samples):
            sides.append(equal([printer(1 / last)], say("conjugate.even_counts")))
        return sides

    def evidence_with_numbers(self) -> tuple[list[str], SubstitutingTypesetter]:
        if not self.update.has_even_counts:
            return super().evidence_with_numbers()
        printer = SubstitutingTypesetter(self.tex, self.update.symbols.values)
        return [printer(1 / (self.update.samples[0].known["n"] + 1))], printer

    def predicted(self, step: Prediction) -> list[Side]:
        if self.update.is_uniform and not self.data and is_one_count([step.sample]):
            return self._by_gamma([step.sample], step.sample.known["n"], step.current, step.integrand)
        if step.sample.family != "Bernoulli":
            return []
        printer, (alpha, beta), new = self.printer, step.current.parameters.values(), step.sample.datum
        sides = ((alpha, new), (beta, 1 - new))
        factors = (printer.raised(printer.bracket(printer(side / (alpha + beta))), count) for side, count in sides)
        a, b, _ = self.letters
        return [equal(times(*factors), Math(rf"\mathrm{{B}}({a} + 1, {b}) = \mathrm{{B}}({a}, {b})\,{a}/({a} + {b})"))]


@explain.register
def _interval(step: IntervalRatio, context: Context) -> Working:
    update, tex = step.update, context.tex
    writer, printer = BetaWriter(update, context), ValueTypesetter(tex, update.symbols.values)
    low, high = (writer.printer.flat(SymbolicValue.symbol(end)) for end in (step.low, step.high))
    if update.proper and _is_part_of_joint(context):
        return _joint_probability(step, writer, (low, high), context)
    left = tex.conditional("P", [tex.expression(step.event)], writer.data)
    if step.share is not None and not context.first_time((update, step.event)):
        return Working(steps=[formula(left, numeral(tex, step.share.value, say("events.above")))])

    def ratio(integrand: str) -> list[str]:
        inside = rf"{integrand or 1}\,\mathrm{{d}}{writer.theta}"
        return [over(rf"\int_{{{low}}}^{{{high}}} {inside}", rf"\int_{{0}}^{{1}} {inside}")]

    (kernel,) = writer.kernel(update.posterior)
    factors = [writer.sample_coefficient(sample, writer.printer) for sample in update.samples]
    factors = [each for each in (*factors, update.proper and writer.constant(update.prior, writer.printer)) if each]
    sides: list[Side] = [equal(ratio(rf"{writer.p(writer.data, writer.unknowns)}\,{writer.p(writer.unknowns)}"))]
    if factors:
        is_short = update.is_uniform and len(update.samples) == 1 and update.samples[0].index is None
        shared = factors[0] if is_short else symbol(update.symbols.index("C", "K"))
        stated = shared if is_short else f"{shared} = {''.join(times(*factors))}"
        reason = say("conjugate.cancels", coefficient=Math(stated), unknown=Math(writer.theta))
        sides.append(equal(ratio(rf"\cancel{{{shared}}}\,{kernel}"), reason))
    sides.append(equal(ratio(kernel)))
    filled = ratio(writer.kernel(update.posterior, printer)[0])
    sides.append(equal(filled, is_exact=printer.is_exact))
    if step.share is not None:
        sides += _read(step, step.share, printer, (low, high))
    lines = equation(left, *sides)
    return Working(
        steps=[Step(say("conjugate.interval_title"), [Paragraph(say("conjugate.interval")), Formula(lines)])],
        # In symbols there is no value to state, so the ratio itself is the result.
        result=[formula(left, sides[-1])] if step.share is None else [],
    )


def _is_part_of_joint(context: Context) -> bool:
    """Whether the author asks for the interval and the data together."""
    own, whole = context.query, context.outermost
    if not (isinstance(own, Probability) and isinstance(whole, Probability) and own.given):
        return False
    return set(whole.subject.items) == {*own.subject.items, *own.given.items} and not whole.given


def _joint_probability(step: IntervalRatio, writer: BetaWriter, ends: tuple[str, str], context: Context) -> Working:
    assert context.outermost is not None
    update, tex, sign = step.update, context.tex, rf"\int_{{{ends[0]}}}^{{{ends[1]}}}"
    left, differential = tex.query(context.outermost), rf"\,\mathrm{{d}}{writer.theta}"
    outside = [writer.sample_coefficient(sample, writer.printer) for sample in update.samples]
    outside.append(writer.constant(update.prior, writer.printer))
    sides = [
        equal(times(f"{sign} {writer.p(writer.data, writer.unknowns)}", writer.p(writer.unknowns) + differential)),
        equal(times(*outside, f"{sign} {writer.kernel(update.posterior)[0] or 1}{differential}")),
    ]
    in_symbols = [formula(left, sides[-1])]
    if step.share is not None and isinstance(evidence := update.evidence, Real):
        value = reals.product(evidence, step.share.value)
        printer = ValueTypesetter(tex.alike(evidence, step.share.value, value), update.symbols.values)
        between = _between(step, step.share, printer, ends)
        sides.append(replace(between, pieces=tuple(times(writer.p(writer.data), f"({between.tex})"))))
        numbers = rf"{printer.number(evidence)} \times {printer.number(step.share.value)}"
        sides += [substituted(printer, numbers, evidence, step.share.value), numeral(printer, value)]
        in_symbols = []
    context.shown.add(answered(context.outermost))
    body: list[Block] = [Paragraph(say("events.joint_integral")), formula(left, *sides)]
    return Working(steps=[Step(say("events.joint_title"), body)], result=in_symbols)


def _between(
    step: IntervalRatio, share: SegmentProbability, printer: SubstitutingTypesetter, ends: tuple[str, str]
) -> Side:
    letter, law = symbol(step.update.symbols.index("F", "G")), Math(printer.law(step.update.posterior)[0])
    upper = "1" if share.stretch.high == 1 else f"{letter}({ends[1]})"
    lower = "" if share.stretch.low == 0 else f" - {letter}({ends[0]})"
    reason = say("conjugate.cdf", function=Math(letter), law=law)
    return equal(upper + lower, reason, is_exact=printer.is_exact)


def _read(
    step: IntervalRatio, share: SegmentProbability, printer: SubstitutingTypesetter, ends: tuple[str, str]
) -> list[Side]:
    first = _between(step, share, printer, ends)
    printer = printer.alike(*share.parts, share.value) if share.reading == "cdf" else printer
    parts = [" - ".join(map(printer.number, share.parts))] if share.reading == "cdf" else []
    return [first, *evaluated(parts, printer, share.value)]
