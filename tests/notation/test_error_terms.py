"""Which term of `y = α + β x + ε` is drawn anew for each row."""

import numpy as np
import pytest

from bayes_core import solve
from support import answer, refusal

PRIORS = "x = 1, 2, 3\nα ~ Normal(0, 10)\nβ ~ Normal(0, 1)\n"
ERROR = "ε ~ Normal(0, 1)\n"


@pytest.mark.parametrize("formula", ["α + β x + ε", "β x + ε + α", "ε + α + β x", "ε - (-β) x + α"])
def test_the_error_is_found_wherever_it_stands(formula):
    design, y = np.array([[1, 1], [1, 2], [1, 3]]), np.array([1, 3, 4])
    means = np.linalg.solve(design.T @ design + np.diag([0.01, 1]), design.T @ y)
    assert answer(f"{PRIORS}{ERROR}y = 1, 3, 4\ny = {formula}\nE(β | y)").value == pytest.approx(means[1])


def test_an_intercept_is_not_taken_for_a_missing_error():
    assert "defined by a formula" in refusal(f"{PRIORS}y = 1, 3, 4\ny = β x + α\nE(β | y)").hint


def test_each_row_has_its_own_error_before_any_is_observed():
    found = solve(f"{PRIORS}{ERROR}y = α + β x + ε\nCov(y[1], y[2])\nVar(y[1] - y[2])")
    assert [each.value for each in found] == pytest.approx([100 + 1 * 2, 1 + 2])


def test_the_errors_of_a_chain_may_come_first():
    block = "x_0 ~ N(0, 1)\nx_t = w_t + x_{t-1}\nw_t ~ N(0, 1)\nz_t = v_t + x_t\nv_t ~ N(0, 1)\nz = 1, 3\nE(x_2 | z)"
    covariance = 1 + np.minimum.outer([1, 2], [1, 2])
    assert answer(block).value == pytest.approx(covariance[1] @ np.linalg.solve(covariance + np.eye(2), [1, 3]))
