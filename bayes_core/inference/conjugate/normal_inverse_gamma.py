"""Normal data whose mean and spread are both unknown: the Normal-inverse-Gamma prior, and its flat limits."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayes_core.answers.answer import Step
from bayes_core.distributions import Normal
from bayes_core.distributions.constraints import POSITIVE, check_rule
from bayes_core.inference.conjugate.gamma import ScaleUpdate
from bayes_core.inference.conjugate.normal_mean import mean_symbols
from bayes_core.inference.conjugate.powers import Shape, covers, shape_of, variance_power
from bayes_core.inference.conjugate.samples import LikelihoodTerm, Link, Sample
from bayes_core.inference.conjugate.symbol_table import SymbolTable
from bayes_core.inference.conjugate.symbolic_value import SymbolicValue
from bayes_core.inference.conjugate.update import FamilyMember
from bayes_core.inference.posterior import Derivation, JointDensity
from bayes_core.model.expressions import Expr, Name, names_in
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.monomials import raised

_GRID = 61


class NormalStatistics(NamedTuple):
    size: SymbolicValue
    mean: SymbolicValue
    squares: SymbolicValue


class MeanMarginal(Step, frozen=True, eq=False):
    """The variance integrated out, which leaves Student's t."""

    update: NormalInverseGammaUpdate
    result: FamilyMember


def _joint(mean: SymbolicValue, kappa: SymbolicValue, shape: SymbolicValue, weight: SymbolicValue) -> FamilyMember:
    """The mean is Normal with 1/kappa of the variance. A flat prior on it has a kappa of 0."""
    return FamilyMember(
        "NormalInverseGamma", {"mean": mean, "kappa": kappa, "shape": shape, "scale": weight}, lambda *_: None
    )


class NormalInverseGammaUpdate(ScaleUpdate):
    """`variable` is the unknown spread, and `centre` the unknown mean."""

    unknown_count = 2

    def __init__(self, unknowns: Sequence[Variable], terms: Sequence[LikelihoodTerm], symbols: SymbolTable) -> None:
        links = terms[0].links if terms else ()
        spread = next((link for link in links if link.argument == "var"), Link("var", "", 0))
        unknowns = sorted(unknowns, key=lambda variable: variable.name != spread.unknown)
        self.centre, self.exponent = unknowns[-1], -spread.exponent
        super().__init__(unknowns, terms, symbols)

    def accepts(self, term: LikelihoodTerm) -> bool:
        links = (Link("mean", self.centre.name, 1), Link("var", self.variable.name, -self.exponent))
        return term.law.family == "Normal" and term.links == links and not term.known and self.exponent in (1, -1, -2)

    def read_prior(self) -> FamilyMember | None:
        if not (self.links and covers(self.centre, -math.inf)):
            return None
        law, symbols = self.centre.law, self.symbols
        if isinstance(law, Distribution) and law.family == "Normal":
            (_, mean), (parameter, spread) = law.arguments
            power = variance_power(parameter, spread, [self.variable.name])
            if power is None or power.exponent != -self.exponent or self.variable.name in names_in(mean):
                return None
            centre = symbols.given(mean, "μ0", "m0")
            kappa = symbols.given(raised(power.factor, -1), "κ0", "k0")
            if kappa.is_number:
                check_rule(f"the variance of {self.centre.name}", kappa.value, POSITIVE)
            scale = self.read_scale_prior()
            return scale and _joint(centre, kappa, *scale.parameters.values())
        if shape_of(self.centre, symbols.model) != Shape() or (scale := self.read_scale_prior()) is None:
            return None
        self.proper = False
        return _joint(SymbolicValue.plain(0), SymbolicValue.plain(0), *scale.parameters.values())

    @property
    def is_flat(self) -> bool:
        return self.prior["kappa"].form == 0

    def summarise(self, sample: Sample) -> NormalStatistics:
        size, mean = sample.size, sample.mean(sample.datum, *mean_symbols(sample))
        if sample.index is None:
            return NormalStatistics(size, mean, SymbolicValue.plain(0))
        return NormalStatistics(size, mean, sample.total((sample.datum - mean).squared(), "S", "Q"))

    def after(
        self, current: FamilyMember, statistics: Sequence[NormalStatistics], symbols: SymbolTable
    ) -> FamilyMember:
        ((size, mean, squares),) = statistics
        centre, kappa, shape, weight = current.parameters.values()
        if self.is_flat:
            new_kappa, new_centre, shape, weight = size, mean, shape + (size - 1) / 2, weight + squares / 2
        else:
            new_kappa = symbols.define(kappa + size, "κ1", "k1")
            new_centre = symbols.define((kappa * centre + size * mean) / new_kappa, "μ1", "m1")
            shape, weight = (
                shape + size / 2,
                weight + squares / 2 + kappa * size * (mean - centre).squared() / new_kappa / 2,
            )
        self.require_proper(shape, weight)
        return _joint(new_centre, new_kappa, symbols.define(shape, "α1", "a1"), symbols.define(weight, "β1", "b1"))

    def scale_of(self, current: FamilyMember) -> FamilyMember:
        return self.scale_member(current["shape"], current["scale"])

    def mean_of(self, current: FamilyMember) -> FamilyMember:
        return FamilyMember.student(
            current["shape"] * 2, current["mean"], current["scale"] / (current["kappa"] * current["shape"])
        )

    def marginal(self, quantity: Expr) -> Derivation[FamilyMember] | None:
        if quantity != Name(self.centre.name):
            return self.scale_marginal(self.scale_of(self.posterior), quantity)
        result = self.mean_of(self.posterior)
        return Derivation(result, (MeanMarginal(self, result),))

    def predictive(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        mean, kappa, shape, weight = current.parameters.values()
        return FamilyMember.student(shape * 2, mean, weight * (kappa + 1) / (kappa * shape))

    def shortened(self, symbols: SymbolTable) -> FamilyMember:
        return self.posterior

    def integrand(self, current: FamilyMember, sample: Sample) -> FamilyMember:
        return current

    def typical(self) -> Mapping[str, Any]:
        spread = self.typical_scale(self.scale_of(self.posterior))
        return {self.centre.name: self.posterior["mean"].value, self.variable.name: spread}

    def _log_mean_given_spread(self, current: FamilyMember, point: Mapping[str, Any]) -> Any:
        precision = float(current["kappa"].value) * point[self.variable.name] ** float(self.exponent)
        return Normal(current["mean"].value, precision, "precision").log_density(point[self.centre.name])

    def log_density(self, current: FamilyMember, point: Mapping[str, Any]) -> float:
        spread = self.scale_of(current).density.log_density(self.subject_value(point))
        return float(spread + self._log_mean_given_spread(current, point))

    def joint(self, first: str, second: str) -> JointDensity | None:
        scale = self.marginal(Name(self.variable.name))
        if scale is None or not self.posterior.is_known:
            return None
        centre, spread = self.mean_of(self.posterior).density, scale.value.density
        # Heavy tails would leave the peak between two lines of an even grid.
        levels = 1 / (1 + np.exp(-np.linspace(-9, 9, _GRID)))
        means, spreads = np.meshgrid(centre.quantiles(levels), spread.quantiles(levels))
        point = {self.centre.name: means, self.variable.name: spreads}
        if {first, second} != set(point):
            return None
        logs = spread.log_density(spreads) + self._log_mean_given_spread(self.posterior, point)
        return JointDensity(point[first], point[second], np.exp(logs))
