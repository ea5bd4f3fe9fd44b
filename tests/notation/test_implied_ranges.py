"""An improper prior with no range covers the values for which the likelihood is defined."""

import numpy as np
import pytest
from scipy import stats

from support import answer, page

SAMPLE = [1, 3, 2, 5, 4, 7, 9]


@pytest.mark.parametrize(("prior", "freedom"), [("P(σ) ∝ 1/σ", 6), ("σ ~ Flat()", 5)])
def test_a_standard_deviation_is_positive(prior, freedom):
    block = f"y = {str(SAMPLE)[1:-1]}\nμ ~ Flat()\n{prior}\ny ~ Normal(μ, σ)\nE(μ + σ | y)"
    variance = stats.invgamma(freedom / 2, scale=len(SAMPLE) * np.var(SAMPLE) / 2)
    assert answer(block).value == pytest.approx(np.mean(SAMPLE) + variance.expect(np.sqrt), rel=1e-5)
    assert "<figure" in page(block)


def test_two_rates_are_compared():
    block = "y = 1, 3, 2\nx = 1, 1, 2\nP(λ) ∝ 1/λ\nP(ν) ∝ 1/ν\ny ~ Poisson(λ)\nx ~ Poisson(ν)\nP(λ > ν | y, x)"
    assert answer(block).value == pytest.approx(stats.beta.sf(0.5, 6, 4))
    assert "<figure" in page(block)


def test_a_proper_formula_keeps_the_whole_line():
    assert answer("P(θ) ∝ exp(-θ^2)\ny ~ Poisson(θ)\nP(θ < 0)").value == pytest.approx(0.5)


def test_a_location_keeps_the_whole_line():
    assert answer("θ ~ Flat()\ny ~ Normal(θ, 1)\nz ~ Poisson(θ)\ny = -1\nE(θ | y)").value == -1
