"""The density that NUTS follows, one run against the quadrature, and the refusal of bad chains."""

import logging
import re
import sys

import numpy as np
import pytest

from bayes_core import BayesError, solve
from bayes_core.inference.conditioning import conditioned_on
from bayes_core.inference.unconstrained.noncentred import NonCentredModel
from bayes_core.notation.reader import read_problem
from mkdocs_bayes.document import Figure, Step
from mkdocs_bayes.explain.block import explain_block

SCHOOLS = """
y = 28, 8, -3, 7, -1, 1, 18, 12
s = 15, 10, 16, 11, 9, 11, 10, 18
μ ~ Normal(0, 5)
τ ~ HalfNormal(5)
θ[j] ~ Normal(μ, τ) for j in 1..8
y[j] ~ Normal(θ[j], s[j]) for j in 1..8
"""
EVERY_FAMILY = """
a ~ Gamma(2, scale=3); b ~ InverseGamma(3, 2); c ~ Beta(2, a); d ~ Uniform(-1, 4); e ~ LogNormal(d, var=b)
f ~ HalfCauchy(a); g ~ HalfNormal(precision=b); h ~ Weibull(a, b); k ~ ChiSquared(a); l ~ Exponential(b)
m ~ Laplace(d, a); n ~ Logistic(m, b); o ~ StudentT(a, n, e); q ~ Cauchy(d, 2); r ~ Pareto(a, 2)
s ~ Normal(o, precision=f); t ~ Normal(q, g); t in (-∞, 3); u ~ Flat(); v in (0, ∞); P(v) ∝ exp(-v^2) / sqrt(v)
w ~ 0.3 Normal(u, 1) + 0.7 Normal(s, h); ya ~ Bernoulli(c); ya = 1, 0; yb ~ Binomial(5, logistic(t + w)); yb = 2, 4
yc ~ Poisson(k * l); yc = 3, 0; yd ~ Geometric(c); yd = 2, 5; ye ~ NegativeBinomial(r, c); ye = 4, 0
yf ~ BetaBinomial(6, v, a); yf = 1, 5; yg ~ Categorical(c / 2, c / 2, 1 - c); yg = 1, 3
"""


@pytest.fixture
def sampler():
    pytest.importorskip("numpyro")
    from bayes_core.inference.nuts import sampler

    return sampler


def test_the_density_in_jax_is_ours_up_to_a_constant(sampler):
    sampler.numpyro.enable_x64()
    typed = read_problem(EVERY_FAMILY.replace("; ", "\n")).model
    data = {name: each.value for name, each in typed.data.items()}
    model = NonCentredModel(conditioned_on(typed, data, (), [name for name in typed.variables if name not in data]))
    positions = np.random.default_rng(0).normal(size=(6, len(model.names))) / 2
    theirs = sampler.jax.jit(sampler.jax.vmap(sampler.log_prob_of(model)))(positions)
    assert set(model.groups) == set("mnos")
    assert np.ptp(np.asarray(theirs) - model.density().log_prob(positions)) < 1e-5


def test_a_hierarchy_agrees_with_the_quadrature(sampler, caplog):
    text = SCHOOLS + "E(τ | y)\nE(θ1 | y)\nSD(μ | y)\nmedian(τ | y)\nP(μ > 5 | y)"
    with caplog.at_level(logging.INFO, "bayes_core"):
        drawn = solve("method: nuts" + text)
    for exact, answer in zip(solve(text), drawn, strict=True):
        assert abs(answer.value - exact.value) < 4 * answer.error < 0.15 * exact.value
    assert "NUTS: chain 4 of 4 is done" in caplog.messages
    steps = [each for each in explain_block(read_problem(text), drawn).sections[1].body if isinstance(each, Step)]
    (trace,) = (each for step in steps for each in step.body if isinstance(each, Figure))
    assert len(trace.drawing.marks) == 4


@pytest.mark.parametrize(
    ("spoil", "divergences", "cause"),
    [
        (lambda draws: draws, 3, "3 divergent transitions"),
        (lambda draws: draws + 0.4 * np.arange(4)[:, None, None], 0, "R-hat of .* above 1.01"),
        (lambda draws: draws * np.arange(1, 5)[:, None, None], 0, "R-hat"),
        (lambda draws: np.sin(np.arange(1000) * np.pi / 50)[:, None] + draws / 10, 0, "effective draws"),
    ],
)
def test_bad_chains_are_an_error_with_a_mend(sampler, monkeypatch, spoil, divergences, cause):
    draws = np.random.default_rng(0).normal(size=(4, 1000, 10))
    monkeypatch.setattr(sampler, "_chains", lambda *_: (spoil(draws), divergences))
    with pytest.raises(BayesError, match=cause) as caught:
        solve("method: nuts" + SCHOOLS + "E(τ | y)")
    assert caught.value.hint


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ Normal(m, s); y = 1, 2, 4; Var(s | y)", "variance of s does not exist"),
        ("y ~ Normal(m, s); y = 1, 2, 4, 5; Var(m | y)", "no standard error"),
    ],
)
def test_good_chains_give_no_number_for_a_moment_that_the_tail_rules_out(sampler, monkeypatch, text, cause):
    monkeypatch.setattr(sampler, "_chains", lambda *_: (np.random.default_rng(0).lognormal(size=(4, 1000, 2)), 0))
    with pytest.raises(BayesError, match=cause):
        solve(f"method: nuts; m ~ Flat(); s in (0, ∞); P(s) ∝ 1/s; {text}".replace("; ", "\n"))


def test_a_curved_ridge_is_not_taken_for_separate_modes(sampler, monkeypatch):
    monkeypatch.setattr(sampler, "_chains", lambda *_: (np.random.default_rng(0).lognormal(size=(4, 1000, 6)), 0))
    groups = "a[j] ~ Normal(m, τ) for j in 1..4\ny[j] ~ Normal(a[j], 1) for j in 1..4"
    with pytest.raises(BayesError, match="variance of τ does not exist"):
        solve(f"method: nuts\ny = 3, 9, 1, 5\nm ~ Flat()\nτ in (0, ∞)\nP(τ) ∝ 1\n{groups}\nVar(τ | y)")


def test_without_the_extra_the_error_has_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpyro", None)
    monkeypatch.delitem(sys.modules, "bayes_core.inference.nuts.sampler", raising=False)
    text = "τ ~ Exponential(1)\na[j] ~ Normal(0, τ) for j in 1..40\ny[j] ~ Poisson(exp(a[j])) for j in 1..40\n"
    with pytest.raises(BayesError, match=r"needs NUTS.*41 unknowns are too many for importance") as caught:
        solve(text + "y = " + ", ".join("1203" * 10) + "\nE(τ | y)")
    assert re.search(r"pip install numpyro.*mkdocs-bayes\[mcmc\]", caught.value.hint)
