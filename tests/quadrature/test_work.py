"""Ways by which a grid is spared work, against sums on a fine mesh."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_core import limits, solve
from bayes_core.inference.quadrature.grid import NestedGrid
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


def logistic_regression(rows):
    draw = np.random.default_rng(2)
    x, z, y = *draw.uniform(-1, 1, (2, rows)).round(3), draw.integers(2, size=rows)
    data = f"x = {listed(x)}\nz = {listed(z)}\ny = {listed(y)}\n"
    return data + "a, b, c ~ Normal(1, 1)\ny ~ Bernoulli(logistic(a + b * x + c * z))\n", x, z, y


def test_three_unknowns_are_integrated_to_eight_digits():
    model, x, z, y = logistic_regression(6)
    nodes, weights = special.roots_hermitenorm(60)
    a, b, c = (each[..., None] + 1 for each in np.meshgrid(nodes, nodes, nodes, indexing="ij"))
    masses = special.expit((2 * y - 1) * (a + b * x + c * z)).prod(axis=3) * np.einsum("i,j,k", *[weights] * 3)
    expected = (masses * b[..., 0]).sum() / masses.sum()
    assert answer(model + "digits: 8\nE(b | y)").value == pytest.approx(expected, rel=2e-9)


def test_more_digits_than_the_rows_allow_are_refused_before_any_integral(monkeypatch):
    monkeypatch.delattr(NestedGrid, "total")
    error = refusal(logistic_regression(600)[0] + "method: quadrature\ndigits: 10\nE(b | y)")
    assert error.message.key == "quadrature.too_many_digits"


def test_quantiles_of_too_many_grids_are_refused_before_the_rest_are_integrated(monkeypatch):
    grids, total = [], NestedGrid.total
    monkeypatch.setattr(NestedGrid, "total", lambda *arguments: grids.append(0) or total(*arguments))
    error = refusal("k in 1..400\nP(k) ∝ 1\nμ ~ Cauchy(0, 1)\ny ~ StudentT(k, μ, 1)\ny = 1, 2, 4\nmedian(μ | y)")
    assert error.message.key == "distributions.many_numeric_parts"
    assert len(grids) < 30


def test_each_question_of_a_block_has_the_whole_limit_of_grids(monkeypatch):
    monkeypatch.setattr(limits, "GRIDS", 1)
    found = solve("μ ~ Cauchy(0, 1)\ny ~ Cauchy(μ, 1)\nP(y = 1)\nP(y = 2)\nP(y = 3)")
    assert [each.value for each in found] == pytest.approx(stats.cauchy.pdf([1, 2, 3], 0, 2))
