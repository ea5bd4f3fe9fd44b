"""Unknowns that belong to one observation, or to an independent part, do not count towards the grid's limit."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_core import solve
from support import refusal


def values(text):
    return [each.value for each in solve(text.replace("; ", "\n"))]


def listed(numbers):
    return ", ".join(map(str, numbers))


def test_each_observations_label_is_summed_out():
    y = np.random.default_rng(0).normal(1, 1.5, 14).round(2)
    found = values(
        f"y = {listed(y)}; π ~ Beta(2, 3); μ ~ Normal(2, 1); z[i] ~ Bernoulli(π) for i in 1..14; "
        "y[i] ~ Normal(z[i] * μ, 1) for i in 1..14; P(y); E(μ | y); P(z[3] = 1 | y); E(z[3] | y)"
    )
    nodes, weights = np.polynomial.legendre.leggauss(90)
    share, mean = (nodes[:, None, None] + 1) / 2, 2 + 6 * nodes[:, None]
    shifted, plain = share * stats.norm.pdf(y, mean), (1 - share) * stats.norm.pdf(y)
    prior = stats.beta.pdf(share[..., 0], 2, 3) * stats.norm.pdf(mean.T, 2) * 3 * np.outer(weights, weights)
    joint = prior * (shifted + plain).prod(axis=2)
    label = np.average((shifted / (shifted + plain))[..., 2], weights=joint)
    assert found == pytest.approx([joint.sum(), (joint * mean.T).sum() / joint.sum(), label, label], rel=1e-6)


@pytest.mark.parametrize(
    ("law", "marginal"),
    [
        ("Normal(b * x[i], precision=2 * λ[i])", lambda y, at: stats.t.pdf(y, 6, at, np.sqrt(1 / 3))),
        ("Poisson(λ[i] * exp(b * x[i]))", lambda y, at: stats.nbinom.pmf(y, 3, 2 / (2 + np.exp(at)))),
        ("Exponential(λ[i] * exp(b * x[i]))", lambda y, at: stats.lomax.pdf(y, 3, scale=2 / np.exp(at))),
    ],
)
def test_each_observations_rate_is_integrated_out(law, marginal):
    x, y, slopes = np.array([0.5, 1, 1.5, 2, 2.5]), np.array([1, 2, 1, 7, 3]), np.linspace(-8, 8, 3201)
    found = values(
        f"x = {listed(x)}; y = {listed(y)}; b ~ Normal(0, 1); λ[i] ~ Gamma(3, 2) for i in 1..5; "
        f"y[i] ~ {law} for i in 1..5; P(y); E(b | y)"
    )
    joint = stats.norm.pdf(slopes) * marginal(y, slopes[:, None] * x).prod(axis=1)
    assert found == pytest.approx([np.trapezoid(joint, slopes), np.average(slopes, weights=joint)], rel=1e-6)


def test_two_independent_groups_are_compared():
    first, second = np.array([4.1, 5.3, 6.2, 4.8, 5.9]), np.array([3.0, 4.4, 2.9, 5.1, 3.3, 4.0])
    chance, [(low, _)] = values(
        "μ1 ~ Flat(); μ2 ~ Flat(); P(σ1) ∝ 1/σ1; P(σ2) ∝ 1/σ2; t ~ Normal(μ1, σ1); c ~ Normal(μ2, σ2); "
        f"t = {listed(first)}; c = {listed(second)}; P(μ1 > μ2 | t, c); CI(μ1 - 2 * μ2 + 1 | t, c, 90%)"
    )
    one, other = (stats.t(len(each) - 1, each.mean(), stats.sem(each)) for each in (first, second))
    assert chance == pytest.approx(other.expect(one.sf), rel=1e-6)
    assert other.expect(lambda at: one.cdf(low + 2 * at - 1)) == pytest.approx(0.05, rel=1e-5)


def test_the_members_of_a_plate_are_solved_apart():
    (found,) = values(
        "y = 3, 5, 7, 2, 9; θ[j] ~ LogNormal(0, 1) for j in 1..5; y[j] ~ Poisson(θ[j]) for j in 1..5; E(θ3 | y)"
    )
    above, below = (stats.lognorm(1).expect(lambda at, k=k: at**k * np.exp(-at)) for k in (8, 7))
    assert found == pytest.approx(above / below, rel=1e-6)


def change_point(size, prior):
    y = np.random.default_rng(0).poisson(np.where(np.arange(size) < 60, 3, 1))
    return y, (
        f"y = {listed(y)}; τ ~ DiscreteUniform(1, {size}); a ~ {prior}; b ~ {prior}; "
        f"y[i] ~ Poisson(a * (i <= τ) + b * (i > τ)) for i in 1..{size}; E(τ | y); E(a | y)"
    )


def test_a_change_point_in_many_rows():
    y, text = change_point(150, "Exponential(1)")
    places, before = np.arange(1, 151), np.cumsum(y)
    sides = ((before, places), (y.sum() - before, 150 - places))
    weights = special.softmax(sum(special.gammaln(k + 1) - (k + 1) * np.log(n + 1) for k, n in sides))
    assert values(text) == pytest.approx([weights @ places, weights @ ((before + 1) / (places + 1))])


def test_too_many_grids_are_refused():
    assert "too many numerical integrals" in refusal(change_point(600, "HalfNormal(3)")[1].replace("; ", "\n")).cause


def test_densely_crossed_groups_are_refused():
    draw = np.random.default_rng(0)
    lists = "".join(f"{name} = {listed(draw.integers(1, 301, 8000))}\n" for name in "abcy")
    priors = "".join(f"{name}[j] ~ Normal(0, 1) for j in 1..300\n" for name in "uvw")
    law = "y[i] ~ Normal(u[a[i]] + v[b[i]] + w[c[i]], 1) for i in 1..8000"
    assert "too closely" in refusal(f"{lists}{priors}{law}\nE(u1 | y)").cause


@pytest.mark.parametrize("groups", [3, 8, 30])
def test_groups_that_share_only_their_noise_keep_every_residual(groups):
    draw, rows = np.random.default_rng(groups), 9 * groups
    g, x = np.arange(rows) % groups, draw.uniform(0, 3, rows).round(2)
    y = draw.normal(x, 1).round(2)
    priors = f"σ ~ HalfNormal(2); a[j] ~ Normal(0, 2) for j in 1..{groups}; b[j] ~ Normal(0, 1) for j in 1..{groups}"
    law = f"y[i] ~ Normal(a[g[i]] + b[g[i]] * x[i], σ) for i in 1..{rows}"
    (found,) = values(f"g = {listed(g + 1)}; x = {listed(x)}; y = {listed(y)}; {priors}; {law}; E(σ | y)")
    spectrum, axes = np.linalg.eigh((g[:, None] == g) * (4 + np.outer(x, x)))
    sigmas = np.linspace(0.2, 4, 2000)
    logs = stats.norm.logpdf(y @ axes, 0, np.sqrt(spectrum + sigmas[:, None] ** 2)).sum(axis=1) - sigmas**2 / 8
    assert found == pytest.approx(special.softmax(logs) @ sigmas, rel=1e-6)
