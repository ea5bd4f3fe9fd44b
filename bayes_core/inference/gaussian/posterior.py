"""A posterior that is multivariate Normal, or multivariate t once a shared variance is integrated out."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from bayes_core.answers.answer import Step
from bayes_core.distributions import Density, Normal, StudentT, build
from bayes_core.distributions.transformed import GammaPower
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.contours import elliptical
from bayes_core.inference.gaussian import steps as s
from bayes_core.inference.gaussian.chain import KalmanFilter, NormalMoments
from bayes_core.inference.gaussian.variance import SharedVariance, power_of
from bayes_core.inference.linear_gaussian.combinations import CombinationReader, LinearCombination, factors_of
from bayes_core.inference.linear_gaussian.factorization import TriangularFactor
from bayes_core.inference.linear_gaussian.least_squares import LeastSquares
from bayes_core.inference.linear_gaussian.matrices import Matrix, cross_products, design_of, is_exact, swept
from bayes_core.inference.linear_gaussian.system import LinearSystem
from bayes_core.inference.posterior import Derivation, JointDensity, Outcome, Posterior
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Binary, Expr, Name
from bayes_core.model.symbolic import ONE
from bayes_core.numerics.reals import square_root
from bayes_core.numerics.rounding import from_log

_MOST_MATRIX_COLUMNS = 4
_MOST_LISTED = 12
_LONGEST_DENOMINATOR = 10_000
# Beside its standard deviation, a mean this small is what rounding left of zero.
_ROUNDING = 1e-13


class GaussianPosterior(Posterior):
    def __init__(
        self, system: LinearSystem, variance: SharedVariance | None = None, chain: KalmanFilter | None = None
    ) -> None:
        self._system, self._chain, self._combinations = system, chain, CombinationReader(system)
        self._has_data = bool(system.conditioned.observed)
        self._marginals: dict[Expr, Derivation[Univariate] | None] = {}
        if system.flat:
            # An improper posterior is refused here, whatever is asked.
            self._solver  # noqa: B018
        self._variance = self._updated(variance) if variance else None

    @cached_property
    def _solver(self) -> LeastSquares:
        return LeastSquares(self._system)

    @cached_property
    def _factor(self) -> TriangularFactor:
        return self._solver.factor({name: np.ones(1) for name in self._system.others})

    @cached_property
    def _exact(self) -> Matrix | None:
        system = self._system
        if not is_exact(system):
            return None
        return swept(cross_products(system, observed=True) + cross_products(system, observed=False))

    def _updated(self, prior: SharedVariance) -> s.VarianceUpdate:
        degrees = self._solver.count - self._solver.size
        if self._exact is not None:
            squares = self._exact[-1, -1]
        else:
            squares = 0.0 if self._solver.is_perfect_fit(self._factor) else float(self._factor.squares[0])
        shape, scale = prior.shape + Fraction(degrees, 2), prior.scale + squares / 2
        if shape <= 0 or scale <= 0:
            key = "gaussian.few_rows" if shape <= 0 else "gaussian.perfect_fit"
            raise NoAnswerError(key, name=prior.variable.name, count=self._solver.size)
        return s.VarianceUpdate(prior, degrees, squares, shape, scale)

    def _moments(self, multiples: dict[int, Scalar]) -> NormalMoments:
        if not multiples:
            return NormalMoments(Fraction(0), Fraction(0))
        if (exact := self._exact) is not None:
            pairs = ((a * b, exact[i, j]) for i, a in multiples.items() for j, b in multiples.items())
            mean = sum(each * exact[-1, column] for column, each in multiples.items())
            return NormalMoments(mean, sum(weight * covariance for weight, covariance in pairs))
        mean, variance = (float(each[0]) for each in self._factor.moments({k: float(x) for k, x in multiples.items()}))
        unit = float(self._factor.squares[0]) / self._solver.count if self._system.others else 1
        return NormalMoments(0.0 if abs(mean) < _ROUNDING * math.sqrt(variance * unit) else mean, variance)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        if self._chain or not self._has_data:
            return (self._chain,) if self._chain else ()
        system, size, matrices = self._system, len(self._system.columns), None
        if size <= _MOST_MATRIX_COLUMNS:
            prior = cross_products(system, observed=False)
            precision = (prior + cross_products(system, observed=True))[:-1, :-1]
            covariance = np.array([[self._covariance(i, j) for j in range(size)] for i in range(size)])
            matrices = s.NormalMatrices(swept(prior)[-1, :-1], prior[:-1, :-1], precision, covariance)
        moments = tuple(self._moments({column: Fraction(1)}) for column in range(min(size, _MOST_LISTED)))
        return (s.SquareCompleted(design_of(system), matrices, moments, self._variance),)

    def _covariance(self, first: int, second: int) -> Scalar:
        if self._exact is not None:
            return Fraction(self._exact[first, second])
        a, b = (math.sqrt(self._moments({column: 1.0}).variance) for column in (first, second))
        correlation = 1.0 if first == second else float(self._moments({first: 1 / a, second: 1 / b}).variance) / 2 - 1
        return 0.0 if abs(correlation) < _ROUNDING else correlation * a * b

    def evidence(self) -> Derivation[Outcome]:
        if not self._has_data:
            return Derivation(Fraction(1))
        if self._chain:
            logarithm = self._chain.log_evidence
        elif (update := self._variance) is None:
            logarithm = float(self._solver.log_integral({})[0])
        else:
            logarithm = float(self._solver.log_constant(self._factor)[0])
            logarithm += _log_gamma_integral(update.shape, update.scale)
            logarithm -= _log_gamma_integral(update.prior.shape, update.prior.scale)
        value = from_log(logarithm)
        return Derivation(
            value, (s.GaussianEvidence(self._system.conditioned.observed, self._chain, self._variance, value),)
        )

    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        if quantity not in self._marginals:
            self._marginals[quantity] = (
                self._of_state(quantity) or self._of_variance(quantity) or self._of_sum(quantity)
            )
        return self._marginals[quantity]

    def _of_state(self, quantity: Expr) -> Derivation[Univariate] | None:
        if not (self._chain and isinstance(quantity, Name) and quantity.name in self._system.columns):
            return None
        place = self._system.columns[quantity.name]
        density = self._density(*self._chain.moments_at(place))
        assert density.named is not None
        return Derivation(density, (s.StateRead(self._chain, place, density.named),))

    def _of_variance(self, quantity: Expr) -> Derivation[Univariate] | None:
        """The precision is gamma, and the variance and the standard deviation are powers of it."""
        system, update = self._system, self._variance
        if update is None or (found := self._combinations.read(quantity)) is None or found.is_random:
            return None
        factor, multiple = system.reader(system.scope).split(quantity)
        if multiple != 1 or not (own := power_of(factor, update.prior.variable.name)):
            return None
        power = own / update.prior.power
        if abs(power) != 1:
            return Derivation(
                GammaPower(update.shape, update.scale, -power), (s.VarianceRead(quantity, update, power),)
            )
        family, last = ("InverseGamma", "scale") if power == 1 else ("Gamma", "rate")
        density = build(family, {"shape": update.shape, last: update.scale})
        return Derivation(density, (s.VarianceRead(quantity, update, power),))

    def _read(self, quantity: Expr) -> LinearCombination | None:
        found = self._combinations.read(quantity)
        spread = self._variance.prior.expression if self._variance else ONE
        is_plain = found and not found.has_factors and all(each.spread == spread for each in found.noises)
        return found if is_plain else None

    def _parts(self, combination: LinearCombination) -> tuple[Scalar, Scalar, Scalar]:
        """The mean, the variance from the unknowns, and the variance from noise."""
        columns = self._system.columns
        mean, inner = self._moments({columns[name]: each for name, _, each in combination.terms if name})
        mean += sum(each for name, _, each in combination.terms if name is None)
        return mean, inner, sum((each.multiple**2 * each.variance for each in combination.noises), Fraction(0))

    def _of_sum(self, quantity: Expr) -> Derivation[Univariate] | None:
        if (combination := self._read(quantity)) is None or not combination.is_random:
            return None
        mean, inner, noise = self._parts(combination)
        density, names = self._density(mean, inner + noise), tuple(self._system.columns)
        assert density.named is not None
        step = s.CombinationDistributed(
            quantity, combination, names, mean, inner, noise, self._variance, density.named, bool(self._chain)
        )
        return Derivation(density, (step,))

    def _density(self, mean: Scalar, variance: Scalar) -> Density:
        if (update := self._variance) is None:
            return Normal(_if_short(mean), _if_short(variance), "var")
        squared_scale = _if_short(variance * update.scale / update.shape)
        return StudentT(2 * update.shape, _if_short(mean), square_root(squared_scale), squared_scale)

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        """Of a product of two linear combinations. Their covariance is a quarter of Var(X + Y) - Var(X - Y)."""
        if (sides := factors_of(quantity)) is None:
            return None
        first, second = map(self._of_sum, sides)
        both = [self._read(Binary(sign, *sides)) for sign in ("+", "-")]
        if first is None or second is None or both[0] is None or both[1] is None:
            return None
        # This refuses a t distribution whose variance does not exist.
        first.value.variance()
        unit = self._variance.scale / (self._variance.shape - 1) if self._variance else 1
        plus, minus = self._parts(both[0]), self._parts(both[1])
        inner, noise = (plus[1] - minus[1]) / 4, (plus[2] - minus[2]) / 4
        means, covariance = ((plus[0] + minus[0]) / 2, (plus[0] - minus[0]) / 2), unit * (inner + noise)
        (one,), (other,) = first.steps, (first if sides[0] == sides[1] else second).steps
        assert isinstance(one, s.CombinationDistributed)
        assert isinstance(other, s.CombinationDistributed)
        step = s.ProductMean(sides, means, covariance, means[0] * means[1] + covariance)
        return Derivation(step.value, (one, other, s.LinearCovariance((one, other), inner, covariance), step))

    def draws(self, count: int, generator: np.random.Generator) -> dict[str, Floats] | None:
        scores, others = generator.standard_normal((len(self._system.columns), count)), {}
        if update := self._variance:
            variances = float(update.scale) / generator.standard_gamma(float(update.shape), count)
            scores *= np.sqrt(variances)
            others[update.prior.variable.name] = variances ** float(1 / update.prior.power)
        return others | dict(zip(self._system.columns, self._factor.solved(scores), strict=True))

    def joint(self, first: str, second: str) -> JointDensity | None:
        pair = [self._read(each) for each in (Name(first), Name(second), Binary("+", Name(first), Name(second)))]
        parts = [self._parts(each) for each in pair if each and each.is_random]
        if len(parts) < 3:
            return None
        update = self._variance
        unit = float(update.scale / update.shape) if update else 1.0
        a, b, total = (unit * float(inner + noise) for _, inner, noise in parts)
        centre, df = (float(parts[0][0]), float(parts[1][0])), float(2 * update.shape) if update else math.inf
        return elliptical(centre, (a, b), (total - a - b) / 2, df)


def _if_short(value: Scalar) -> Scalar:
    """A long fraction tells a reader less than its decimal."""
    return float(value) if isinstance(value, Fraction) and value.denominator > _LONGEST_DENOMINATOR else value


def _log_gamma_integral(shape: Scalar, scale: Scalar) -> float:
    return math.lgamma(shape) - float(shape) * math.log(scale)
