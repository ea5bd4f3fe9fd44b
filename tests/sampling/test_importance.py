"""Importance sampling against closed forms and the quadrature, and what it refuses."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from bayes_core import BayesError, solve
from bayes_core.answers.report import as_json
from bayes_core.inference.draws.weights import pareto_k

DATA = "x = -2, -1, -0.5, 0.5, 1, 2; z = 1, 0, 1, 0, 1, 0; "
PRIORS = "; ".join(f"{name} ~ Normal(0, 2)" for name in "abcd") + "; "
FLAT = "; ".join(f"{name} ~ Flat()" for name in "abcd") + "; "
COUNTS = DATA + PRIORS + "y = 1, 1, 2, 5, 9, 28; y ~ Poisson(exp(a + b * x + c * z + d * x * z)); "
GROUPS = "y = 4, 5, 7, 3, 4; m ~ Normal(0, 1.5); a[j] ~ Normal(m, τ) for j in 1..5; "
GROUPS += "y[j] ~ Binomial(10, logistic(a[j])) for j in 1..5; "


def answers(text):
    return solve(text.replace("; ", "\n"))


def numbers(value):
    items = value.values() if isinstance(value, dict) else value
    return [each for item in items for each in numbers(item)] if isinstance(value, dict | list) else [value]


@pytest.mark.parametrize(
    "text",
    [
        "θ ~ Beta(2, 3); X ~ Binomial(10, θ); X = 7; X' ~ Binomial(5, θ); E(θ | X); SD(θ | X); CI(θ | X, 90%); "
        "HDI(θ | X, 90%); mode(θ | X); P(θ > 0.5 | X); P(X = 7); P(X' | X); E(X' | X); E(θ | X) / SD(θ | X)",
        "θ ~ Dirichlet(1, 2, 1, 1, 3); X ~ Multinomial(20, θ); X = 3, 4, 5, 6, 2; E(θ | X); P(θ1 > θ2 | X)",
        "x = -2, -1, -0.5, 0.5, 1, 2; y = 1, 1, 2, 5, 9, 28; a ~ Normal(0, 2); b ~ Normal(0, 2); b in (0, ∞); "
        "y ~ Poisson(exp(a + b * x)); "
        "k ~ Poisson(exp(a)); P(y); median(b | y); E(exp(a) | y); P(a > b | y); P(k > 4 | y); Var(k | y)",
        "y = 2, 0, -1, 3, 1; m ~ Normal(0, 3); τ ~ HalfNormal(1); a[j] ~ Normal(m, τ) for j in 1..5; "
        "y[j] ~ Normal(a[j], 1.5) for j in 1..5; a' ~ Normal(m, τ); E(τ | y); E(a | y); P(a' > 2 | y)",
        DATA
        + PRIORS
        + "y = 1, 1, 2, 5, 9, 8; y ~ Normal(a + b * x + c * z + d * x * z, 1); P(y); CI(b | y, 95%); BF(c = 0 | y)",
    ],
    ids=["beta", "dirichlet", "poisson", "groups", "linear"],
)
def test_each_answer_is_within_four_errors_of_the_exact_one(text):
    for exact, drawn in zip(answers(text), answers("method: importance; " + text), strict=True):
        assert exact.error is None
        for truth, value, error in zip(*map(numbers, (exact.value, drawn.value, drawn.error)), strict=True):
            assert 0 < error < 0.02 * max(abs(truth), 1), drawn.question.text
            assert abs(value - truth) < 4 * error, drawn.question.text


@pytest.mark.parametrize(
    "model",
    [
        "m ~ Flat(); τ in (0, ∞); P(τ) ∝ 1/τ; y = 1.2, 2.9, 2.1, 4; y ~ Normal(m, τ); ",
        "y = 2.7, -3.3, 0.5, -0.7, -0.6, -0.3, -2.6, -0.3, -1.1, 4.3, 0.3, -0.5; m ~ Normal(0, 3); τ ~ HalfNormal(1); "
        "a[j] ~ Normal(m, τ) for j in 1..12; y[j] ~ Normal(a[j], 1) for j in 1..12; ",
    ],
    ids=["few data", "groups"],
)
def test_the_proposal_follows_a_funnel(model):
    text = model + "median(τ | y); quantile(τ | y, 0.99); quantile(m | y, 0.95)"
    for exact, drawn in zip(answers(text), answers("method: importance; " + text), strict=True):
        assert abs(drawn.value - exact.value) < 4 * drawn.error < 0.03 * abs(exact.value)


def test_it_is_seeded_and_json_has_the_error():
    first, second = (json.loads(as_json(answers(COUNTS + "E(b | y); CI(b | y, 90%)"))) for _ in range(2))
    assert first == second
    assert np.shape(first[1]["error"]) == np.shape(first[1]["value"]) == (1, 2)
    assert "error" not in json.loads(as_json(answers("θ ~ Beta(2, 3); E(θ)")))[0]


def test_a_check_allows_four_errors_and_no_digit_that_does_not_hold():
    model = "method: importance; θ ~ Beta(1, 1); X ~ Binomial(10, θ); X = 7; P(θ > 0.5 | X) ≈ "
    assert answers(model + "0.887")[0].value == pytest.approx(stats.beta.sf(0.5, 8, 4), abs=0.002)
    with pytest.raises(BayesError, match="more digits than the draws support"):
        answers(model + "0.8867188")
    with pytest.raises(BayesError, match="±"):
        answers(model + "0.87")


def test_an_event_that_no_draw_falls_in_is_not_called_impossible():
    (answer,) = answers(COUNTS + "P(b > 50 | y)")
    assert answer.value < answer.error < 1e-3
    with pytest.raises(BayesError, match="cannot tell from 0"):
        answers(COUNTS + "BF(b < 50 | y)")


def test_the_quadrature_gives_way_on_many_rows(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=4000)
    np.savetxt(
        tmp_path / "rows.csv",
        np.c_[x, random.random(4000) < 1 / (1 + np.exp(-x))],
        "%g",
        ",",
        header="x,y",
        comments="",
    )
    monkeypatch.chdir(tmp_path)
    (answer,) = answers("data: rows.csv; a ~ Flat(); b ~ Flat(); y ~ Bernoulli(logistic(a + b * x)); E(b | y)")
    assert answer.value == pytest.approx(1, abs=0.15)
    assert answer.error < 0.001


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            DATA + FLAT + "y = 0, 0, 0, 1, 1, 1; y ~ Bernoulli(logistic(a + b * x + c * z + d * x * z)); E(b | y)",
            "improper",
        ),
        (
            DATA + FLAT + "y = 1, 3, 2, 5, 4, 8; y ~ Poisson(exp(a + b * x + c * z + d * (1 - z))); E(b | y)",
            "a, c, d trade",
        ),
        (GROUPS + "τ in (0, ∞); P(τ) ∝ 1/τ; E(m | y)", "improper.*τ → 0"),
        (COUNTS.replace("b * x", "b^2 * x") + "E(b | y)", "separate modes"),
        (COUNTS + "E(a / b | y)", "divides by b"),
        (COUNTS + "w ~ Cauchy(a, 1); E(w | y)", "does not exist"),
        (COUNTS + "E(log(c) | y)", "has no value at c = -"),
        (COUNTS + "quantile(b | y, 0.9999999)", "too far out"),
        (
            "method: importance; m ~ Flat(); s in (0, ∞); P(s) ∝ 1/s; y ~ Normal(m, s); y = 1, 2, 4; Var(s | y)",
            "variance of s does not exist",
        ),
        (
            "method: importance; m ~ Flat(); s in (0, ∞); P(s) ∝ 1/s; y ~ Normal(m, s); y = 1, 2, 4, 5; Var(m | y)",
            "s → ∞ is so heavy that their average has no standard error",
        ),
        (GROUPS + "τ ~ Normal(0, 1); E(m | y)", "must be positive"),
        (
            "method: importance; s ~ InverseGamma(1, 1); y ~ Normal(0, var=s); y = 1, 2; Var(s | y)",
            "not exist",
        ),
        (
            "method: importance; b ~ StudentT(2, 0, 1); y ~ Bernoulli(logistic(b)); y = 1; SD(b | y)",
            "variance of b does not exist",
        ),
        (
            "method: importance; a ~ Normal(0, 5); b ~ Normal(0, 5); c ~ Normal(0, 5); d ~ Normal(0, 5); "
            "y ~ Normal(a + b^2 + c^2 + d^2, 0.01); y = 1; E(a | y)",
            "effective draws|Pareto k|separate modes",
        ),
    ],
)
def test_what_draws_cannot_answer_is_an_error_with_a_mend(text, cause):
    with pytest.raises(BayesError, match=cause) as caught:
        answers(text)
    assert caught.value.hint


@pytest.mark.parametrize("shape", [-0.5, 0.3, 1.0])
def test_pareto_k(shape):
    sizes = stats.genpareto.ppf(np.arange(0.5, 40_000) / 40_000, shape)
    assert pareto_k(sizes) == pytest.approx(shape, abs=0.02)


def test_it_imports_no_jax():
    code = f"import sys, bayes_core; bayes_core.solve({(COUNTS + 'E(b | y)').replace('; ', chr(10))!r}); "
    code += "print({'jax'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
