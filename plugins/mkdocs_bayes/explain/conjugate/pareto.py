"""The formulas of a Pareto prior on the upper end of uniform data."""

from __future__ import annotations

from bayes_core.spelling import ATOM, PRODUCT
from bayes_core.updating.conjugate.amounts import Amount
from bayes_core.updating.conjugate.pareto import ParetoUpdate, Reach
from bayes_core.updating.conjugate.samples import Sample
from bayes_core.updating.conjugate.update import Member
from mkdocs_bayes.document import Inline, Math, say
from mkdocs_bayes.explain.conjugate.pen import Pen, over, times
from mkdocs_bayes.explain.conjugate.writer import Writer


class ParetoWriter(Writer[ParetoUpdate]):
    @property
    def method(self) -> Inline:
        return say("conjugate.method_pareto", indicator=Math(r"\mathbf{1}[\,\cdot\,]"))

    def gathered(self, statistics: Reach) -> list[str]:
        size, largest = statistics
        step = "" if largest.form == 0 else rf"\mathbf{{1}}[{self.theta} \ge {self.pen(largest)}]"
        return [self.pen.raised(self.theta, -size), step]

    def observation(self, sample: Sample) -> list[str]:
        return self.gathered(Reach(Amount.plain(1), sample.datum))

    def kernel(self, member: Member) -> list[str]:
        return self.gathered(Reach(member["shape"] + 1, member["minimum"]))

    def constant(self, member: Member, pen: Pen) -> str:
        shape, minimum = member.parameters.values()
        return "".join(times(pen(shape, PRODUCT), pen.raised(pen(minimum, ATOM), shape)))

    def integral(self, member: Member, pen: Pen) -> str:
        return over("1", self.constant(member, pen))

    @property
    def integral_reason(self) -> Inline:
        a, b, t = self.letters
        return Math(rf"\int_{{{b}}}^{{\infty}} {t}^{{-{a} - 1}}\,\mathrm{{d}}{t} = 1/({a}\,{b}^{{{a}}})")
