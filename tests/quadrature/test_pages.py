"""The derivation shows the unnormalised posterior, what was integrated out, and the grid."""

import pytest

from support import page

PRIORS = "α ~ Exponential(1); β ~ Exponential(1); y = 1, 4, 2"


def english(text):
    return page(text.replace("; ", "\n"), ("en",))


@pytest.mark.parametrize(
    ("prior", "law", "reason"),
    [
        ("Beta(α, β)", "Binomial(5, θ[j])", "Beta function"),
        ("Gamma(α, β)", "Poisson(2 * θ[j])", "Gamma function"),
        ("Normal(α, β)", "Normal(θ[j], 1)", "variances of independent normal terms add"),
    ],
)
def test_groups_are_integrated_out_in_words(prior, law, reason):
    html = english(f"{PRIORS}; θ[j] ~ {prior} for j in 1..3; y[j] ~ {law} for j in 1..3; E(θ1 | y); show: steps")
    assert reason in html
    assert "That leaves 2 of the 5 unknowns" in html


def test_the_grid_is_derived_once_for_all_questions():
    html = english("μ ~ Flat(); y ~ Cauchy(μ, 1); y = -500, 501; E(μ | y); P(μ > 0 | y)")
    assert html.count("finds 2 peaks") == html.count("estimated relative error") == 1


def test_an_unnormalised_prior_is_divided_out_of_the_evidence():
    html = english("θ in (0, 1); P(θ) ∝ exp(-θ); X ~ Binomial(5, θ); X = 2; P(X)")
    assert "divided by the integral of the prior" in html
    assert "0.6321" in html
