"""Laplace's approximation against its formulas, and Cov and Corr under each kind of posterior."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from bayes_core import solve
from support import answer, page, refusal

GLOBE = "W ~ Binomial(9, p)\np ~ Uniform(0, 1)\nW = 6\nmethod: laplace\n"
LINE = "x = 1, 2, 4\na, b ~ Normal(0, 3)\ny ~ Normal(a + b * x, 1)\ny = 1, 3, 2\nz ~ Normal(a + 5 * b, 1)\n"


def test_the_normal_at_the_mode():
    normal = stats.norm(2 / 3, math.sqrt(2 / 81))
    found = [each.value for each in solve(GLOBE + "E(p | W)\nSD(p | W)\nP(p > 0.5 | W)\nE(exp(p) | W)\nP(W)")]
    evidence = stats.binom.pmf(6, 9, 2 / 3) / normal.pdf(2 / 3)
    assert found == pytest.approx(
        [2 / 3, normal.std(), normal.sf(0.5), normal.expect(np.exp, lb=-2, ub=3), evidence], rel=1e-5
    )


def test_it_is_exact_for_a_normal_posterior():
    questions = "E(b | y)\nSD(a - b | y)\nCorr(a, b | y)\nSD(z | y)\nP(y)"
    exact, approximate = (
        [each.value for each in solve(LINE + method + questions)] for method in ("", "method: laplace\n")
    )
    assert approximate == pytest.approx(exact, rel=1e-5)


def test_it_is_called_an_approximation_and_drawn_over_the_truth():
    html = page(GLOBE + "P(p | W)", ("en",))
    assert "True distribution" in html
    assert "may be off even in its first digit" in html


def test_it_is_never_taken_unasked():
    assert answer(GLOBE.replace("method: laplace\n", "") + "E(p | W)").result == Fraction(7, 11)


def test_it_is_refused_at_an_end_and_outside_the_range():
    assert "end of the range of p" in refusal(GLOBE.replace("W = 6", "W = 9") + "E(p | W)").cause
    assert "all real values" in refusal(GLOBE + "Z ~ Binomial(3, p)\nE(Z | W)").cause


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P(A) = 0.3; P(B | A) = 0.8, 0.1; Cov(A, B)", 0.24 - 0.3 * 0.31),
        ("X, Y ~ DiscreteUniform(1, 6); Corr(X, X + Y)", math.sqrt(0.5)),
        ("θ ~ Beta(2, 3); X ~ Binomial(5, θ); Cov(θ, X)", 5 * stats.beta(2, 3).var()),
        ("θ ~ Dirichlet(2, 3, 5); Cov(θ1, θ2)", stats.dirichlet([2, 3, 5]).cov()[0, 1]),
        ("x ~ Normal(1000, 1); y ~ Normal(2 * x, 1); Corr(x, y)", 2 / math.sqrt(5)),
        ("x ~ Logistic(1000, 1); Cov(x, 3 - 2 * x)", -2 * stats.logistic.var()),
        ("a, b ~ Beta(2, 3); Cov(a, b)", 0),
    ],
)
def test_covariances(text, expected):
    assert answer(text.replace("; ", "\n")).value == pytest.approx(expected, rel=1e-4)
    assert page(text.replace("; ", "\n"))


def test_a_covariance_that_does_not_exist():
    assert "does not vary" in refusal("P(A) = 0.3\nP(B | A) = 1, 0.1\nCorr(A, B | A)").cause
    assert "mean" in refusal("x ~ Cauchy(0, 1)\nCov(x, x)").cause


def test_a_corner_has_no_curvature():
    block = "y ~ Laplace(θ, 1)\ny = 1, 2, 4\nθ ~ Normal(0, 10)\nmethod: laplace\nSD(θ | y)"
    assert "corner" in str(refusal(block))


def test_a_condition_on_an_unknown_is_not_dropped():
    block = "θ ~ Normal(0, 1)\ny ~ Normal(θ, 1)\ny = 1\nmethod: laplace\nE(θ | y, θ > 0)"
    assert "cannot keep to the condition θ > 0" in str(refusal(block))
