"""Probabilities of events, against scipy.stats."""

from fractions import Fraction

import pytest
from scipy import integrate, stats

from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from tests.support import answer, refusal

COIN = "θ ~ Beta(4, 4)\nX ~ Binomial(10, θ)\nX = 7\nY ~ Binomial(5, θ)\nZ ~ Binomial(5, θ)\n"
THETA, NEXT = stats.beta(11, 7), stats.betabinom(5, 11, 7)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("P(θ < 0.2 or θ > 0.8 | X)", THETA.cdf(0.2) + THETA.sf(0.8)),
        ("P(not (0.4 < θ <= 0.7) | X)", THETA.cdf(0.4) + THETA.sf(0.7)),
        ("P(abs(θ - 0.5) < 0.1 | X)", THETA.cdf(0.6) - THETA.cdf(0.4)),
        ("P(1 - 2*θ > 0 | X)", THETA.cdf(0.5)),
        ("P(θ/(1 - θ) > 3 | X)", THETA.sf(0.75)),
        ("P(θ > 0.7 | X, θ > 0.5)", THETA.sf(0.7) / THETA.sf(0.5)),
        ("P(θ > 0.5, X)", THETA.sf(0.5) * stats.betabinom(10, 4, 4).pmf(7)),
        ("P(Y > 3 | X)", NEXT.sf(3)),
        ("P(Y >= 3 | X)", NEXT.sf(2)),
        ("P(1 < Y < 3.5 | X)", NEXT.pmf(2) + NEXT.pmf(3)),
        ("P(Y != 2 | X)", 1 - NEXT.pmf(2)),
        ("P(Y in {0, 5} | X)", NEXT.pmf(0) + NEXT.pmf(5)),
        ("P(Y + Z = 4 | X)", stats.betabinom(10, 11, 7).pmf(4)),
        ("P(Y = 2, Z = 3 | X)", NEXT.pmf(2) * stats.betabinom(5, 13, 10).pmf(3)),
        ("P(X | θ = 0.5)", stats.binom(10, 0.5).pmf(7)),
        ("P(θ > 2 | X)", 0),
        ("P(X = 11)", 0),
    ],
)
def test_events_of_one_coin(question, expected):
    assert answer(COIN + question).value == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("event", "expected"), [("z > 23", stats.norm.sf(23)), ("-24 < z < -23", stats.norm.sf(23))])
def test_far_tails_keep_their_digits(event, expected):
    assert answer(f"z ~ Normal(0, 1)\nP({event})").value == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_narrow_interval_keeps_its_digits():
    value = answer("z ~ Normal(0, 1)\nP(1 < z < 1.000000000001)").value
    assert value == pytest.approx(stats.norm.pdf(1) * 1e-12, rel=1e-9, abs=0)


def ab_test(*counts):
    return "".join(f"θ{k} ~ Beta(1, 1)\nX{k} ~ Binomial({n}, θ{k})\nX{k} = {x}\n" for k, (x, n) in enumerate(counts, 1))


@pytest.mark.parametrize(("first", "second"), [((30, 100), (20, 100)), ((100, 1000), (400, 1000)), ((1, 3), (90, 200))])
def test_one_arm_beats_another(first, second):
    one, other = (stats.beta(x + 1, n - x + 1) for x, n in (first, second))
    expected = integrate.quad(lambda t: one.pdf(t) * other.cdf(t), 0, 1, points=(0.1, 0.25, 0.45), epsabs=0)[0]
    assert answer(ab_test(first, second) + "P(θ1 > θ2 | X1, X2)").value == pytest.approx(expected, rel=1e-7, abs=0)


def test_a_small_comparison_is_exact():
    assert answer(ab_test((1, 1), (0, 1)) + "P(θ1 > θ2 | X1, X2)").exact == Fraction(5, 6)


def test_each_of_five_equal_arms_is_best_one_time_in_five():
    text = ab_test(*[(3, 9)] * 5) + "P(θ1 > θ2, θ1 > θ3, θ4 < θ1, θ1 > θ5 | X1, X2, X3, X4, X5)"
    assert answer(text).value == pytest.approx(1 / 5, rel=1e-9)


def test_predictions_of_two_teams_are_compared():
    text = "a ~ Gamma(1.4, 1)\nb ~ Gamma(1.4, 1)\nx ~ Poisson(a)\ny ~ Poisson(b)\nu ~ Poisson(a)\nv ~ Poisson(b)\n"
    first, second = stats.nbinom(5.4, 2 / 3), stats.nbinom(3.4, 2 / 3)
    expected = sum(second.pmf(k) * first.sf(k) for k in range(100))
    assert answer(text + "P(u > v | x = 4, y = 2)").value == pytest.approx(expected, rel=1e-9)


def test_the_bayes_factor_of_a_range_is_the_ratio_of_odds():
    # Bayes Rules!, chapter 8: the share of young artists at MoMA.
    text = "p ~ Beta(4, 6)\nY ~ Binomial(100, p)\nY = 14\nBF(p < 0.2 | Y)"
    before, after = stats.beta(4, 6), stats.beta(18, 92)
    assert answer(text).value == pytest.approx(after.cdf(0.2) / after.sf(0.2) / (before.cdf(0.2) / before.sf(0.2)))


def test_a_value_that_rules_out_the_data_has_the_factor_zero():
    assert answer(COIN + "BF(θ = 0.5 | X)").exact > 0
    assert answer("θ ~ Uniform(0, 1)\nX ~ Binomial(2, θ)\nX = 1\nBF(θ = 0 | X)").exact == 0


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (COIN + "P(θ = 0.5, Y = 1 | X)", NoAnswerError, "continuous"),
        (COIN + "P(X | θ = 1.5)", ImpossibleEvidenceError, "θ = 1.5"),
        (COIN + "P(θ > 0.5 | X, θ > 2)", ImpossibleEvidenceError, "probability 0"),
        ("μ ~ Flat()\ny ~ Normal(μ, 1)\ny = 1\nP(y)", NoAnswerError, "improper"),
        ("σ in (0, ∞)\nP(σ) ∝ 1/σ\ny ~ Normal(0, σ)\ny = 1, 2\nBF(σ = 1 | y)", NoAnswerError, "improper"),
    ],
)
def test_refusals(text, kind, words):
    error = refusal(text)
    assert isinstance(error, kind)
    assert words in error.cause
