"""Questions that combine variables, each held against SciPy or a sum done by hand, and each with a page."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from tests.support import answer, page, refusal

TRIAL = (
    "a ~ Beta(1, 1)\nb ~ Beta(1, 1)\nX ~ Bin(10, a)\nY ~ Bin(10, b)\nX = 7\nY = 3\n"
    "U ~ Bin(4, a)\nV ~ Bin(3, b)\nc = 100 * (1 - a)\n"
)
A, B, U, V = stats.beta(8, 4), stats.beta(4, 8), stats.betabinom(4, 8, 4), stats.betabinom(3, 4, 8)
SWITCH = "M in {fair, bent}\nP(M) = 0.9, 0.1\nθ ~ Beta(1, 1)\n"
SWITCH += "r = 0.5 * (M = fair) + θ * (M = bent)\nX ~ Bin(20, r)\nX = 17\n"
BENT = 0.1 / 21 / (0.1 / 21 + 0.9 * stats.binom.pmf(17, 20, 0.5))
THINNED = "N ~ Poisson(10)\nk ~ Binomial(N, 0.3)\nk = 4\ng ~ Normal(N, 1)\n"
UNSEEN = np.arange(100)
LAYERED = "λ ~ Gamma(5, 0.5)\nN ~ Poisson(λ)\nk ~ Binomial(N, 0.3)\nk = 4\n"
GROUPS = "θ[j] ~ Beta(1, 1) for j in 1..3\ny[j] ~ Bin(10, θ[j]) for j in 1..3\ny = 7, 3, 5\n"
LARGE = "λ ~ Gamma(2, 2)\nx ~ Poisson(λ)\n"


def area(function, low=0):
    return integrate.quad(function, low, 1)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TRIAL + "SD(c | X)", 100 * B.std()),
        (TRIAL + "median(c | X)", 100 * B.median()),
        (TRIAL + "mode(c | X)", 30),
        (TRIAL + "E(a * b | X, Y)", 2 / 9),
        (TRIAL + "E(a^2 | X)", A.moment(2)),
        (TRIAL + "Var(a - 2 * b | X, Y)", 5 * A.var()),
        (TRIAL + "P(a > 0.5, b < 0.5 | X, Y)", A.sf(0.5) ** 2),
        (TRIAL + "P(a < b | X, Y)", area(lambda t: A.pdf(t) * B.sf(t))),
        (TRIAL + "P(X, Y)", 1 / 121),
        (TRIAL + "P(U > V | X, Y)", sum(U.sf(k) * V.pmf(k) for k in range(4))),
        (TRIAL + "P(U = 2, a > 0.5 | X)", area(lambda t: A.pdf(t) * stats.binom.pmf(2, 4, t), 0.5)),
        (TRIAL + "BF(a > 0.5 | X)", A.sf(0.5) / A.cdf(0.5)),
        (SWITCH + "E(θ | X)", 0.5 * (1 - BENT) + 18 / 22 * BENT),
        (SWITCH + "P(r = 0.5 | X)", 1 - BENT),
        (THINNED + "E(2^N | k)", 16 * math.e**7),
        (THINNED + "E(1/N | k)", stats.poisson.pmf(UNSEEN, 7) @ (1 / (UNSEEN + 4))),
        (THINNED + "Var(g | k)", 8),
        ("N in 1..100\nP(N) ∝ 1\nquantile(exp(N), 5%)", math.e**5),
        (LAYERED + "E(λ | k)", 9 / 0.8),
        (LAYERED + "P(k)", stats.nbinom(5, 0.5 / 0.8).pmf(4)),
        (
            "N ~ Poisson(2)\nλ ~ Gamma(N + 1, 1)\nP(λ > 400)",
            stats.poisson.pmf(UNSEEN, 2) @ stats.gamma.sf(400, UNSEEN + 1),
        ),
        (GROUPS + "BF(θ1 = 0.5 | y)", A.pdf(0.5)),
    ],
    ids=lambda value: value.splitlines()[-1] if isinstance(value, str) else "",
)
def test_the_answer_and_its_page(text, expected):
    assert answer(text).value == pytest.approx(expected, rel=1e-7, abs=0)
    assert "bayes-result" in page(text)


def test_values_that_differ_only_by_rounding_are_one():
    text = "a in {0.1, 0.2, 0.3}\nb in {0.1, 0.2, 0.3}\nP(a) ∝ 1\nP(b) ∝ 1\nd = a - b - 0.1\nP(d)"
    assert list(answer(text).value) == ["-0.3", "-0.2", "-0.1", "0", "0.1"]


@pytest.mark.parametrize(
    "text",
    [
        LARGE + "P(λ > 40 | x >= 3)",
        LARGE + "E(3^x | x >= 3)",
        "z ~ Poisson(100)\nw ~ Poisson(100)\nE(exp(-(z + w)))",
    ],
)
def test_a_sum_that_was_cut_off_too_soon_is_refused(text):
    assert isinstance(refusal(text), NoAnswerError)


@pytest.mark.parametrize("condition", ["a = b", "a >= b, a <= b", "a * b = 0.25"])
def test_a_line_cannot_be_conditioned_on(condition):
    assert isinstance(refusal(TRIAL + f"E(a | {condition})"), ImpossibleEvidenceError)


def test_unused_data_are_held_against_their_own_row_of_a_plate():
    text = "θ ~ Beta(2, 1)\nn = 1, 2, 3\ny[i] ~ Bin(n[i], θ) for i in 1..3\ny = 1, 3, 2\nE(θ)"
    assert "3 successes in 2 trials" in refusal(text).cause


def test_unused_counts_must_add_up():
    assert "add up to 4" in refusal("θ ~ Dirichlet(1, 1)\ny ~ Multinomial(3, θ)\ny = 2, 2\nE(θ1)").cause
