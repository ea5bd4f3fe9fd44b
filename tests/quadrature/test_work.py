"""Ways by which a grid is spared work, against sums on a fine mesh."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_core import solve
from support import answer, refusal


def listed(numbers):
    return ", ".join(map(str, numbers))


def test_a_median_regression_on_many_rows_is_answered():
    draw = np.random.default_rng(0)
    x = draw.uniform(-1, 1, 500).round(3)
    y = draw.laplace(1 + x / 2).round(3)
    found = answer(f"x = {listed(x)}\ny = {listed(y)}\na, b ~ Normal(0, 5)\ny ~ Laplace(a + b * x, 1)\nE(b | y)")
    a, b = np.meshgrid(np.linspace(0.6, 1.4, 150), np.linspace(0, 1, 150))
    logs = -np.abs(y - a[..., None] - b[..., None] * x).sum(axis=2) - (a**2 + b**2) / 50
    assert found.value == pytest.approx((special.softmax(logs) * b).sum(), abs=1e-3)


def test_a_student_t_prediction_has_the_moments_of_its_formulas():
    y = np.random.default_rng(1).standard_t(5, 40).round(2)
    model = f"y = {listed(y)}\nμ ~ Normal(0, 2)\nσ ~ HalfNormal(2)\ny ~ StudentT(5, μ, σ)\nw ~ StudentT(5, μ, σ)"
    mean, spread = np.meshgrid(np.linspace(-2, 2, 200), np.linspace(0.2, 3, 200))
    logs = stats.t.logpdf(y, 5, mean[..., None], spread[..., None]).sum(axis=2) - (mean**2 + spread**2) / 8
    first, second = ((special.softmax(logs) * each).sum() for each in (mean, mean**2 + spread**2 * 5 / 3))
    assert [each.value for each in solve(f"{model}\nE(w | y)\nVar(w | y)")] == pytest.approx([first, second - first**2])


def test_student_t_noise_has_no_mean_where_its_scale_has_none():
    assert "mean" in refusal("σ ~ HalfCauchy(1)\nw ~ StudentT(5, 0, σ)\nE(w)").cause
