"""What is taken for a closed form and what is not; exact answers, answers in symbols, and refusals."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats

from bayes_core import solve
from bayes_core.errors import ImpossibleEvidenceError, LimitError, ModelError, NoAnswerError
from bayes_core.inference.conditioning import conditioned_on
from bayes_core.inference.conjugate import plan
from bayes_core.inference.posterior import Declined
from bayes_core.model.expressions import Call, Name, number
from bayes_core.model.model import Datum, Plate
from bayes_core.model.series import Series
from bayes_core.notation.reader import read_problem
from bayes_core.numerics.rounding import to_log
from bayes_core.structs import replace
from support import answer, refusal


def lines(text):
    return text.replace("; ", "\n")


def posterior_of(model):
    return plan(conditioned_on(model, {name: datum.value for name, datum in model.data.items()}, []), None)


@pytest.mark.parametrize(
    "text",
    [
        "θ in (0.5, 1); θ ~ Beta(2, 2); y ~ Bin(5, θ); y = 2",
        "θ ~ Uniform(0, 0.9); y ~ Bin(5, θ); y = 2",
        "θ ~ Beta(2, 2); y ~ Bin(5, θ/2); y = 2",
        "θ ~ Beta(2, 2); y ~ Bin(5, θ^2); y = 2",
        "θ ~ Beta(2, 2); y ~ Bin(5, 1 - θ); y = 2",
        "θ ~ Beta(2, 2); y ~ Poisson(θ); y = 2",
        "θ ~ Beta(2, 2); y in 1..5; y ~ Bin(5, θ); y = 2",
        "θ ~ Gamma(2, 2); y ~ Poisson(θ + 1); y = 2",
        "θ ~ Gamma(2, 2); y ~ Poisson(θ * θ); y = 2",
        "θ ~ Gamma(2, 2); y ~ Exponential(scale=θ); y = 2",
        "θ ~ Gamma(2, 2); y in (1, ∞); y ~ Exponential(θ); y = 2",
        "θ ~ Gamma(2, 2); y ~ Normal(0, var=θ); y = 2",
        "θ ~ Gamma(2, 2); y ~ Poisson(θ); z ~ Poisson(1/θ); y = 2; z = 1",
        "θ ~ InverseGamma(2, 2); y ~ Normal(0, sd=θ); y = 2",
        "θ in (1, ∞); P(θ) ∝ 1/θ; y ~ Poisson(θ); y = 2",
        "θ in (0, ∞); P(θ) ∝ exp(-θ^2); y ~ Poisson(θ); y = 2",
        "θ in (0, ∞); P(θ) ∝ 1/(1 + θ); y ~ Poisson(θ); y = 2",
        "θ in (0, ∞); θ ~ Flat(); y ~ Normal(θ, 1); y = 2",
        "θ ~ N(0, 1); y in (0, ∞); y ~ Normal(θ, 1); y = 2",
        "θ ~ N(0, 1); y ~ Normal(2 * θ, 1); y = 2",
        "θ ~ Gamma(2, 2); y ~ Normal(θ, θ); y = 2",
        "θ ~ Pareto(2, 1); y ~ Uniform(1, θ); y = 2",
        "θ in (1, 9); θ ~ Pareto(2, 1); y ~ Uniform(0, θ); y = 2",
        "σ² ~ InverseGamma(2, 1); μ ~ N(0, 1); y ~ Normal(μ, σ²); y = 1, 2",
        "σ² ~ InverseGamma(2, 1); μ ~ Normal(0, sd=σ²); y ~ Normal(μ, σ²); y = 1, 2",
        "θ ~ 0.5 * Beta(2, 2) + 0.5 * Uniform(0, 0.5); y ~ Bin(5, θ); y = 2",
    ],
)
def test_what_is_not_exactly_a_family_is_declined(text):
    assert isinstance(posterior_of(read_problem(lines(text)).model), Declined)


@pytest.mark.parametrize(
    ("text", "english", "korean"),
    [
        ("θ ~ Beta(2, 2); y ~ Poisson(θ); y = 2", "prior of θ and the likelihood of y", "θ의 사전 분포와 y의"),
        ("θ ~ Gamma(2, 2); y ~ Poisson(θ + 1); y = 2", "the likelihood of y", "y의"),
        ("a ~ N(0, 1); b ~ N(0, 1); c ~ N(0, 1); y ~ N(a + b + c, 1); y = 2", "a, b, c together", "a, b, c를"),
    ],
)
def test_a_refusal_gives_its_reason_in_both_languages(text, english, korean):
    reason = posterior_of(read_problem(lines(text)).model).reason
    assert english in reason.text("en")
    assert korean in reason.text("ko")


def test_a_quantity_outside_the_family_has_no_marginal():
    posterior = posterior_of(read_problem(lines("θ ~ Beta(2, 2); y ~ Bin(5, θ); y = 2")).model)
    assert posterior.marginal(Call("log", Name("θ"))) is None


@pytest.mark.parametrize(
    "text",
    [
        "θ ~ Uniform(0, 1); X ~ Bin(493472, θ); X = 241945; P(X) == 1/493473",
        "θ ~ Beta(1/2, 1/2); X ~ Bin(2, θ); X = 1; P(X) == 1/4",
        "θ ~ Beta(1, 1); X ~ Bin(4, θ); Y ~ Bin(5, θ); X = 1; Y = 2; P(θ | X, Y) == Beta(4, 7); P(X, Y) == 1/21",
        "θ ~ Beta(1, 1); y ~ Bernoulli(θ); g ~ Geometric(θ); y = 1, 0; g = 3; P(y, g) == 1/60",
        "θ ~ Beta(1, 1); y ~ Bernoulli(θ); y = 1, 1, 0; P(θ | y1, y2) == Beta(3, 1); P(y3 | y1, y2) == 1/4",
        "θ ~ Gamma(1, 1); y ~ Poisson(θ); y = 2; P(y) == 1/8",
        "θ ~ Exponential(scale=2); y ~ Exponential(θ); y = 1.2, 0.4; P(y) == 1000/9261",
        "μ ~ Flat(); s = 1, 2, 3; y[i] ~ Normal(μ, s[i]) for i in 1..3; y = 9, 11, 13; Var(μ | y) == 36/49",
        "μ ~ N(0, 1); y ~ Normal(μ, 1); z ~ Normal(μ, precision=2); y = 1; z = 3; E(μ | y, z) == 7/4",
        "P(σ) ∝ 1/σ; σ in (0, ∞); μ ~ Flat(); y ~ Normal(μ, σ); y = 1, 2, 3, 6; Var(μ | y) == 7/2",
        "σ² ~ InverseGamma(3, 2); μ ~ Normal(0, var=σ²/4); y ~ Normal(μ, σ²); Var(μ) == 1/4; Var(y) == 5/4",
        "θ ~ Pareto(2, 3); y ~ Uniform(0, θ); y = 1, 4.5; z ~ Uniform(0, θ); P(y) == 8/729; P(z > 4.5 | y) == 1/5",
        "c in {7, 0}; θ ~ Dirichlet(1, 2); c ~ Categorical(θ); E(c) == 7/3",
        "θ[j] ~ Beta(1, 1) for j in 1..2; y[j] ~ Bin(2, θ[j]) for j in 1..2; y = 0, 2; E(θ2 | y) == 3/4; P(y) == 1/9",
        "θ in (0, 1); P(θ) ∝ θ^2; E(θ) == 3/4",
        "symbols: n, a, b; θ ~ Beta(a, b); X ~ Bin(n, θ); P(θ | X) == Beta(a + X, b + n - X)",
        "symbols: n; θ ~ Uniform(0, 1); X ~ Bin(n, θ); Z ~ Bernoulli(θ); P(Z | X = n) == (n + 1)/(n + 2)",
        "symbols: a, b; θ ~ Gamma(a, b); y ~ Poisson(θ); y = 1, 2; P(θ | y) == Gamma(a + 3, b + 2)",
        "symbols: s; μ ~ N(0, 1); y ~ Normal(μ, s); y = 1, 3; E(μ | y) == 4/(2 + s^2)",
    ],
)
def test_exact_answers(text):
    assert len(solve(lines(text))) == text.count("==")


@pytest.mark.parametrize(
    ("text", "kind", "line", "words"),
    [
        ("θ ~ Uniform(0, 1); X ~ Bin(2, θ); X = 5; P(θ | X)", ImpossibleEvidenceError, 3, "5 successes in 2 trials"),
        ("θ ~ Uniform(0, 1); X ~ Bin(5, θ); X = 2.5; P(θ | X)", ImpossibleEvidenceError, 3, "whole numbers"),
        ("θ ~ Gamma(1, 1); X ~ Poisson(θ); X = 2, -1; P(θ | X)", ImpossibleEvidenceError, 3, "X[2] = -1"),
        ("θ ~ Gamma(1, 1); X ~ Poisson(0 * θ); X = 2; P(θ | X)", ImpossibleEvidenceError, 3, "rate is 0"),
        ("θ ~ Beta(1, 1); X ~ Geometric(θ); X = 0; P(θ | X)", ImpossibleEvidenceError, 3, "below 1"),
        ("θ ~ Dirichlet(1, 1); X ~ Multinomial(5, θ); X = 2, 2; P(θ | X)", ImpossibleEvidenceError, 3, "add up to 4"),
        ("θ ~ Beta(0, 1); X ~ Bin(2, θ); X = 1; P(θ | X)", ModelError, 1, "must be positive"),
        ("θ ~ Beta(1, 1); X ~ Bin(2.5, θ); X = 1; P(θ | X)", ModelError, 2, "whole number"),
        ("θ ~ Gamma(1, 1); X ~ Poisson(-2 * θ); X = 1; P(θ | X)", ModelError, 2, "not -2"),
        ("θ in (0, 1); P(θ) ∝ 1/θ; X ~ Bin(5, θ); X = 0; P(θ | X)", NoAnswerError, 2, "improper"),
        ("μ ~ Flat(); P(σ) ∝ 1/σ; y ~ Normal(μ, σ); y = 3, 3; P(μ | y)", NoAnswerError, 2, "improper"),
        ("θ ~ Flat(); y ~ Uniform(0, θ); y = 3; P(θ | y)", NoAnswerError, 1, "improper"),
        ("θ ~ Flat(); y ~ Normal(θ, 1); y = 3; P(y)", NoAnswerError, 4, "improper"),
        ("θ ~ Beta(1, 1); X ~ Bin(10^400, θ); X = 3; P(θ | X)", LimitError, 4, "too large"),
    ],
)
def test_refusals_name_their_line(text, kind, line, words):
    error = refusal(lines(text))
    assert isinstance(error, kind)
    assert error.place.line == line
    assert words in error.cause


def with_data(text, values):
    model = read_problem(lines(text + "; y = 1, 1")).model
    y = replace(model.variables["y"], plates=(Plate("i", number(1), number(len(values))),))
    return replace(model, variables={**model.variables, "y": y}, data={"y": Datum(Series(values), y.place)})


def test_a_long_sample_far_from_zero_keeps_its_spread():
    noise = np.random.default_rng(1).normal(size=200_000)
    belief = posterior_of(with_data("μ ~ Flat(); σ² in (0, ∞); P(σ²) ∝ 1/σ²; y ~ Normal(μ, σ²)", 1e9 + noise))
    assert belief.marginal(Name("σ²")).value.mean() == pytest.approx(noise.var(ddof=3), rel=1e-7)


def test_a_long_sample_of_counts_stays_exact_and_its_evidence_keeps_its_digits():
    counts = np.random.default_rng(2).poisson(3, 200_000).astype(float)
    belief, total = posterior_of(with_data("θ ~ Gamma(2, 1); y ~ Poisson(θ)", counts)), int(counts.sum())
    assert belief.marginal(Name("θ")).value.mean() == F(total + 2, 200_001)
    by_total = stats.nbinom.logpmf(total, 2, 1 / 200_001)
    given_total = stats.poisson.logpmf(counts, 3).sum() - stats.poisson.logpmf(total, 600_000)
    assert to_log(belief.evidence().value) == pytest.approx(by_total + given_total, abs=1e-6)


def test_a_mixture_is_reweighed_when_every_evidence_underflows():
    text = "μ ~ 0.5 * N(0, 1) + 0.5 * N(1, 1); y ~ Normal(μ, 1); y = 400; E(μ | y)"
    assert answer(lines(text)).value == pytest.approx(200.5)
