"""Events whose pieces are far, narrow or have mass at their ends, against closed forms."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

from bayes_core import solve
from support import answer, page, refusal

NORMAL = stats.norm()


def between_roots(*coefficients):
    """The standard normal probability that this cubic, which rises, is above 0."""
    first, second, third = np.sort(np.roots(coefficients).real)
    return NORMAL.cdf(second) - NORMAL.cdf(first) + NORMAL.sf(third)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("X ~ Cauchy(3, 1)\nP(X^2 > 9)", 0.5 + stats.cauchy.cdf(-3, 3)),
        ("X ~ Laplace(0, 1)\nP(X^2 > 3X)", 0.5 + math.exp(-3) / 2),
        ("X ~ t(3)\nP((X - 2)^2 > 49)", stats.t.sf(9, 3) + stats.t.sf(5, 3)),
        ("X, Y ~ Cauchy(0, 1)\nP(|X + Y| > 2)", 0.5),
        ("X, Y ~ Laplace(0, 1)\nP(|X + Y| > 2)", 2 * math.exp(-2)),
        ("X, Y ~ Exp(1)\nP(X > 1000Y or Y > 1000X)", 2 / 1001),
        ("X ~ Laplace(0, 1)\nP(X^3 > 1 | X < -0.5 or X > 4)", 1 / (1 + math.exp(3.5))),
    ],
)
def test_a_far_piece_of_an_event_counts(block, expected):
    assert answer(block).value == pytest.approx(expected, rel=1e-6)


def test_a_far_piece_counts_where_only_an_inner_line_shows_it():
    def beyond(y):
        return stats.cauchy.pdf(y) * (stats.cauchy.sf(30 + y * y) + stats.cauchy.cdf(-y * y))

    expected = integrate.quad(beyond, -np.inf, np.inf)[0]
    assert answer("X, Y ~ Cauchy(0, 1)\nP(X + Y^2 < 0 or X > 30 + Y^2)").value == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("(X - 1)(X - 1.1)(X + 2) < 0", NORMAL.cdf(-2) + NORMAL.cdf(1.1) - NORMAL.cdf(1)),
        ("X^3 - 3X > 1.99", between_roots(1, 0, -3, -1.99)),
        ("X^3 - 3X > 1.99999", between_roots(1, 0, -3, -1.99999)),
        ("|X^3 - X| < 0.001", between_roots(1, 0, -1, 0.001) - between_roots(1, 0, -1, -0.001)),
    ],
)
def test_a_narrow_piece_counts_though_no_formula_gives_its_ends(event, expected):
    assert answer(f"X ~ Normal(0, 1)\nP({event})").value == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("size", [2, 5])
@pytest.mark.parametrize("sign", [">", ">=", "=", "<=", "<"])
def test_a_count_of_conditions_has_masses_on_a_grid_and_in_draws(size, sign):
    counts = np.arange(size + 1)
    masses = stats.binom.pmf(counts, size, math.exp(-1))
    tests = {">": np.greater, ">=": np.greater_equal, "=": np.equal, "<=": np.less_equal, "<": np.less}
    bounds = [k for k in (0, 1, size) if 0 < tests[sign](counts, k).sum() <= size]
    questions = "".join(f"\nP(count(X > 1) {sign} {k})" for k in bounds)
    for bound, found in zip(bounds, solve(f"X[i] ~ Exp(1) for i in 1..{size}{questions}"), strict=True):
        allowed = 5 * float(getattr(found.result, "error", 1e-6))
        assert found.value == pytest.approx(masses[tests[sign](counts, bound)].sum(), abs=allowed)


def test_draws_list_the_values_of_a_count_and_give_no_mode_where_there_is_a_mass():
    model = "X[i] ~ Uniform(0, 1) for i in 1..5\n"
    masses = answer(model + "S = count(X > 0.5)\nP(S)").value
    assert masses == pytest.approx({str(k): stats.binom.pmf(k, 5, 0.5) for k in range(6)}, abs=0.02)
    assert "no density" in refusal(model + "mode(min(sum(X), 3))").cause


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("X ~ Uniform(0, 1)\nP(X * (X > 0.3) > 0)", 0.7),
        ("X ~ Exp(1)\nY ~ Poisson(1)\nP(min(X, Y) > 0)", 1 - math.exp(-1)),
        ("X ~ Normal(0, 1)\nP(X + |X| > 0)", 0.5),
        ("X ~ Normal(0, 1)\nP(|X| <= 0)", 0),
        ("X ~ Normal(2, 1)\nP(sqrt(X^2) > X)", NORMAL.cdf(-2)),
        ("X ~ Normal(2, 1)\nP(sqrt(X^2) = X)", NORMAL.cdf(2)),
        ("X ~ Normal(0, 1)\nP(logistic(X) = 1)", 0),
        ("X ~ Normal(0, 1)\nP(exp(X^2) = 1)", 0),
        ("X, Y ~ Normal(0, 1)\nP(X + Y^3 = X)", 0),
        ("θ ~ Dirichlet(1, 2, 3)\nP(θ1 + θ2 + θ3 = 1)", 1),
        ("λ ~ Gamma(2, 1)\nT ~ Exp(λ)\nY = min(T, 1)\nE(λ | Y = 1)", 1),
        ("X, Y ~ Exp(1)\nZ = min(X, Y)\nE(Z | Z = X)", 0.5),
    ],
)
def test_a_single_value_has_the_probability_that_it_has(block, expected):
    assert answer(block).value == pytest.approx(expected)


def test_a_shifted_quantity_has_no_false_mode_where_it_starts():
    model = "θ ~ 0.5 Gamma(2, 4) + 0.5 Gamma(30, 6)\nθ in (1, ∞)\n"
    assert answer(model + "mode(θ - 1)").value == pytest.approx(29 / 6 - 1, rel=1e-4)


def test_a_quantity_that_runs_off_at_the_end_of_a_range_has_its_interval():
    assert answer("θ ~ Uniform(1, 2)\nCI(log(θ - 1))").value[0] == pytest.approx(np.log([0.025, 0.975]))
    ends = stats.beta.ppf([0.025, 0.975], 2, 2)
    assert answer("θ ~ Beta(2, 2)\nCI(θ / (1 - θ))").value[0] == pytest.approx(ends / (1 - ends))
    assert answer("θ ~ Beta(2, 2)\nCI(logit(θ))").value[0] == pytest.approx(np.log(ends / (1 - ends)))


def test_rounding_makes_no_pole_at_the_end_of_a_range():
    mode, region = (each.value for each in solve("θ ~ Uniform(1, 3)\nmode(θ^2)\nHDI(θ^2, 80%)"))
    assert (mode, region) == (pytest.approx(1), [pytest.approx([1, 2.6**2])])


def test_a_region_starts_at_the_value_of_a_turning_point():
    ((low, high),) = answer("θ ~ Normal(1, 1)\nHDI((θ - 1)^2, 80%)").value
    assert (low, high) == (0, pytest.approx(stats.chi2.ppf(0.8, 1)))


def test_a_level_point_inside_the_range_is_no_obstacle():
    ends = (stats.expon.ppf([0.025, 0.975], scale=0.5) - 1) ** 3
    assert answer("X ~ Exponential(2)\nCI((X - 1)^3)").value[0] == pytest.approx(ends, rel=1e-5)


def test_noise_on_a_level_stretch_makes_no_pieces():
    # The density is 2/3 up to 1, and 1/3 from there to 2.
    assert answer("θ ~ Uniform(0, 3)\nHDI(abs(θ - 1), 80%)").value == [pytest.approx([0, 1.4])]


def test_a_value_with_no_mass_is_no_condition():
    assert "probability 0" in refusal("X, Y ~ Uniform(0, 1)\nE(X | max(X, Y) = 0.5)").cause


def test_a_utility_that_is_a_narrow_window_is_found_for_every_action():
    found = answer("decision: a\na in -10..10\nX ~ Normal(0, 1)\nU = (|X - a/7| < 0.02)\nE(U | a)").value
    centres = np.arange(-10, 11) / 7
    assert list(found.values()) == pytest.approx(NORMAL.cdf(centres + 0.02) - NORMAL.cdf(centres - 0.02))


def test_three_close_zeros_of_a_product_are_found():
    low, middle, high = stats.norm.cdf([1, 1.02, 1.04])
    assert answer("X ~ Normal(0, 1)\nP((X - 1)(X - 1.02)(X - 1.04) < 0)").value == pytest.approx(low + high - middle)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("X, Y ~ Exponential(1)\nP(min(X, Y) <= 0)", 0),
        ("X, Y ~ Uniform(0, 1)\nP(max(X, Y) >= 1)", 0),
        ("X ~ Uniform(-1, 2)\nY ~ Normal(0, 1)\nP(X * (Y > 1) >= 2)", 0),
        ("X ~ Normal(100, 1)\nP(logistic(X) = 1)", 0),
        ("X ~ Normal(0, 1)\nP(min(X, 9) >= 9)", stats.norm.sf(9)),
    ],
)
def test_the_end_of_a_range_has_just_the_mass_that_lies_there(block, expected):
    assert float(answer(block).value) == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_mass_that_the_grid_misses_is_not_called_zero():
    assert "too small to find" in str(refusal("X, Y ~ Normal(0, 1)\nP(((X - 1.3)^2 + (Y - 1)^2 < 0.00000001) >= 1)"))


def test_a_name_may_cancel_in_one_case_of_a_minimum():
    assert answer("X, Y ~ Normal(0, 1)\nP((min(X, Y) - X)^2 <= 0)").value == pytest.approx(0.5)


@pytest.mark.parametrize("function", ["exp", "logistic"])
def test_sides_that_round_to_one_float_are_compared_by_their_arguments(function):
    block = f"X ~ Normal(1000, 1)\nY ~ Normal(1001, 1)\nP({function}(X) < {function}(Y))"
    assert answer(block).value == pytest.approx(stats.norm.cdf(0.5**0.5))
    assert "<math" in page(block)


def test_an_event_in_four_unknowns_stays_within_the_limit_of_work():
    model = "θ ~ Pareto(6, 1)\ny ~ Beta(θ, 1)\ny = 0.6, 0.9\nw, z1, z2 ~ Beta(θ, 1)\n"

    def mass(count):
        return integrate.quad(lambda θ: θ**-5 * (0.54 * 0.6**count) ** θ, 1, math.inf)[0]

    assert answer(model + "P(z1 <= 0.6, z2 <= 0.6 | y, w < 0.6)").value == pytest.approx(mass(3) / mass(1), rel=1e-5)
