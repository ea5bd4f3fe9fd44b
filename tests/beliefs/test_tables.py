"""Discrete priors, alone and beside continuous ones, against enumeration and published values."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bayes_core import solve
from bayes_core.errors import ImpossibleEvidenceError, LimitError, ModelError, NoAnswerError, NotationError
from tests.support import answer, refusal

DICE = "N in {4, 6, 8, 12, 20}\nP(N) ∝ 1\nx ~ DiscreteUniform(1, N)\nz ~ DiscreteUniform(1, N)\n"
TRAINS = "N in 1..1000\nP(N) ∝ 1\nx ~ DiscreteUniform(1, N)\nx = 60\n"


def test_the_dice_problem_is_exact():
    expected = {"4": 0, "6": Fraction(20, 51), "8": Fraction(15, 51), "12": Fraction(10, 51), "20": Fraction(6, 51)}
    assert answer(DICE + "P(N | x = 6)").result == expected
    assert answer(DICE + "P(z > 12 | x = 6)").exact == Fraction(6, 51) * Fraction(8, 20)


def test_the_locomotive_of_think_bayes():
    mean, interval, prior = solve(TRAINS + "E(N | x)\nCI(N | x, 90%)\nP(N > 500)")
    weights = 1 / np.arange(60, 1001)
    ends = np.searchsorted(np.cumsum(weights) / weights.sum(), (0.05, 0.95)) + 60
    assert mean.value == pytest.approx(333.42, abs=0.005)
    assert interval.value == [ends.tolist()]
    assert prior.exact == Fraction(1, 2)


def test_the_chess_match_of_bayes_rules():
    text = "p in {0.2, 0.5, 0.8}\nP(p) = 0.1, 0.25, 0.65\nY ~ Binomial(6, p)\nP(p | Y = 1)"
    assert list(answer(text).value.values()) == pytest.approx([0.617, 0.368, 0.015], abs=1e-3)


@settings(max_examples=20, deadline=None)
@given(st.integers(2, 5), st.integers(2, 5), st.lists(st.integers(0, 9), min_size=2, max_size=4), st.integers(2, 8))
def test_two_unknowns_equal_enumeration(most_a, most_b, data, bound):
    model = (
        f"a in 1..{most_a}\nb in 1..{most_b}\nP(a) ∝ 1/a\nP(b) ∝ b\n"
        f"y ~ Binomial(9, a/(a + b))\ny = {', '.join(map(str, data))}\n"
    )
    cells = list(product(range(1, most_a + 1), range(1, most_b + 1)))
    priors = np.array([b / a for a, b in cells])
    weights = priors * [stats.binom(9, a / (a + b)).pmf(data).prod() for a, b in cells]
    a, b = np.array(cells).T
    found = solve(model + f"P(y)\nP(a + b <= {bound} | y)\nE(a*b | y)\nE(a | y, a + b <= {bound})")
    small = a + b <= bound
    expected = [
        weights.sum() / priors.sum(),
        np.average(small, weights=weights),
        np.average(a * b, weights=weights),
        np.average(a[small], weights=weights[small]),
    ]
    assert [each.value for each in found] == pytest.approx(expected, rel=1e-10)


def test_a_boundary_is_judged_in_fractions():
    text = "a in {0.1, 0.4}\nb in {0.2, 0.5}\nP(a) ∝ 1\nP(b) ∝ 1\ny ~ Normal(a + b, 1)\nP(a + b <= 0.3)"
    assert answer(text).exact == Fraction(1, 4)


def test_data_that_pull_both_ways_do_not_underflow():
    data = ", ".join(["-40"] * 200 + ["40"] * 200)
    text = f"μ in {{-1, 1}}\nP(μ) = 0.3, 0.7\ny ~ Normal(μ, 1)\ny = {data}\nP(μ = 1 | y)"
    assert answer(text).value == pytest.approx(0.7)


def test_named_hypotheses_with_counts():
    rate = "2 + 3*(C = busy)"
    text = f"C in {{calm, busy}}\nP(C) = 0.9, 0.1\nX ~ Poisson({rate})\nZ ~ Poisson({rate})\nX = 6\n"
    laws = (stats.poisson(2), stats.poisson(5))
    weights = np.array([0.9, 0.1]) * [law.pmf(6) for law in laws]
    tail, likeliest = solve(text + "P(Z > 60 | X)\nmode(C | X)")
    assert tail.value == pytest.approx(np.average([law.sf(60) for law in laws], weights=weights), rel=1e-9, abs=0)
    assert likeliest.value == "busy"


def test_a_continuous_prediction_is_a_mixture():
    text = "μ in {0, 2}\nP(μ) ∝ 1\ny ~ Normal(μ, 1)\nz ~ Normal(μ, 1)\nquantile(z | y = 0.3, 90%)"
    weights = stats.norm((0, 2)).pdf(0.3)
    assert np.average(stats.norm((0, 2)).cdf(answer(text).value), weights=weights) == pytest.approx(0.9)


def test_an_endless_prior_thins_to_a_poisson():
    text = "N ~ Poisson(10)\nX ~ Binomial(N, 0.3)\nX = 400\nE(N | X)\nP(N > 500 | X)"
    assert [each.value for each in solve(text)] == pytest.approx([407, stats.poisson(7).sf(100)], rel=1e-9, abs=0)


def test_model_choice_weighs_each_evidence():
    text = (
        "M in {fair, bent}\nP(M) = 0.5, 0.5\nθ ~ Beta(1, 1)\n"
        "X ~ Binomial(250, 0.5*(M = fair) + θ*(M = bent))\nX = 140\nP(M = fair | X)\nE(θ | X)"
    )
    fair = 1 / (1 + 1 / 251 / stats.binom(250, 0.5).pmf(140))
    assert [each.value for each in solve(text)] == pytest.approx([fair, fair / 2 + (1 - fair) * 141 / 252])


def test_an_unknown_number_of_trials_beside_an_unknown_rate():
    trials = np.arange(5, 200)
    weights = stats.poisson(12).pmf(trials) * stats.betabinom(trials, 2, 2).pmf(5)
    text = "N ~ Poisson(12)\np ~ Beta(2, 2)\nX ~ Binomial(N, p)\nX = 5\nE(N | X)\nE(p | X)"
    expected = [np.average(each, weights=weights) for each in (trials, 7 / (trials + 4))]
    assert [each.value for each in solve(text)] == pytest.approx(expected, rel=1e-9)


def test_a_count_known_only_to_be_small():
    # Bayesian Data Analysis, exercise 2.1.
    weights = stats.betabinom(10, 4, 4).pmf([0, 1, 2])
    expected = np.average([4 / 18, 5 / 18, 6 / 18], weights=weights)
    assert answer("θ ~ Beta(4, 4)\nX ~ Binomial(10, θ)\nE(θ | X < 3)").value == pytest.approx(expected)


def test_hidden_states_on_a_plate():
    text = "z[i] ~ Bernoulli(0.3) for i in 1..2\ny[i] ~ Normal(2*z[i], 1) for i in 1..2\ny = 0.1, 2.2\nP(z2 | y)"
    on, off = 0.3 * stats.norm(2).pdf(2.2), 0.7 * stats.norm(0).pdf(2.2)
    assert answer(text).value == pytest.approx(on / (on + off))


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (DICE + "P(N | x = 21)", ImpossibleEvidenceError, "no value of N"),
        ("θ in {0.2, 0.5}\nP(θ) ∝ 1\nX ~ Binomial(2, θ)\nP(θ | X = 5)", ImpossibleEvidenceError, "5 successes"),
        ("θ in {0.5, 1.2}\nP(θ) ∝ 1\nX ~ Binomial(2, θ)\nP(θ | X = 1)", ModelError, "θ = 1.2"),
        ("N in 0..5\nP(N) ∝ 1/N\nX ~ Poisson(N)\nP(N | X = 1)", ModelError, "N = 0"),
        ("a in 1..9999\nb in 1..9999\nP(a, b) ∝ 1/a\ny ~ Normal(a, b)\nE(a | y = 1)", LimitError, "rows"),
        ("θ ~ Beta(1, 1)\nx ~ Geometric(θ)\nE(θ | x >= 3)", LimitError, "no largest value"),
        ("μ ~ Flat()\nσ in {1, 2}\nP(σ) ∝ 1\ny ~ Normal(μ, σ)\nP(σ | y = 1)", NoAnswerError, "improper"),
        ("N in 1..9\np in (0, 1)\nP(N, p) ∝ p/N\nX ~ Binomial(N, p)\nE(N | X = 1)", NoAnswerError, "ties"),
        (TRAINS + "method: quadrature\nE(N | x)", NotationError, "N is discrete"),
        ("θ ~ Beta(1, 1)\nX ~ Binomial(2, θ)\nmethod: table\nE(θ | X = 1)", NotationError, "θ is continuous"),
    ],
)
def test_refusals(text, kind, words):
    error = refusal(text)
    assert isinstance(error, kind)
    assert words in error.cause
