"""A variable keeps its own states and range, whichever method answers."""

import pytest

from bayes_core import solve
from support import answer, page, refusal

# θ has mean 1/3, so the three states have 1/6, 1/6 and 2/3.
UNDER_A_PRIOR = "θ ~ Beta(1, 2)\nX in {{{}}}\nP(X) = θ/2, θ/2, 1 - θ\n"


def values(text):
    return [each.value for each in solve(text)]


@pytest.mark.parametrize("states", [(0, 1, 2), (3, 2, 1), (-1, 0.5, 4)])
def test_a_table_with_an_unknown_is_predicted_by_its_states(states):
    masses = dict(zip(states, (1 / 6, 1 / 6, 2 / 3), strict=True))
    mean = sum(state * mass for state, mass in masses.items())
    model = UNDER_A_PRIOR.format(", ".join(map(str, states)))
    listed, *numbers = values(model + "P(X)\nP(X >= 1)\nP(X^2 > 2)\nmode(X)\nmedian(X)\nE(X)\nVar(X)")
    assert listed == pytest.approx({str(state): mass for state, mass in masses.items()})
    assert numbers == pytest.approx(
        [
            sum(mass for state, mass in masses.items() if state >= 1),
            sum(mass for state, mass in masses.items() if state**2 > 2),
            states[2],
            states[2],
            mean,
            sum((state - mean) ** 2 * mass for state, mass in masses.items()),
        ]
    )


def test_states_that_are_words_are_predicted_by_name():
    model = UNDER_A_PRIOR.format("low, mid, high")
    assert values(model + "mode(X)\nP(X != high)") == ["high", pytest.approx(1 / 3)]
    assert "low" in refusal(model + "E(X)").cause


def test_data_about_the_unknown_reach_the_prediction():
    # The posterior is Beta(2, 2).
    assert answer(UNDER_A_PRIOR.format("0, 1, 2") + "y ~ Bernoulli(θ)\nP(X = 0 | y = 1)").value == pytest.approx(1 / 4)


def test_a_mass_function_that_starts_at_0():
    model = "θ ~ Beta(2, 2)\nf(x | θ) = C(2, x) θ^x (1 - θ)^(2 - x), x = 0, 1, 2\n"
    assert answer(model + "P(x >= 1)").value == pytest.approx(0.7)


def test_states_need_not_be_whole():
    model = "Y in {0.5, 1.5, 2}\nθ ~ Dirichlet(1, 2, 3)\nY ~ Categorical(θ)\n"
    assert values(model + "P(Y < 1)\nP(Y >= 1.5)\nP(Y > 1.5)\nP(Y != 0.5)") == pytest.approx([1 / 6, 5 / 6, 0.5, 5 / 6])


def test_two_ways_of_numbering_states_are_not_mixed():
    law = "X ~ 0.5 Categorical(1, 0, 0) + 0.5 DiscreteUniform({}, {})\nE(X)"
    assert refusal("X in {0, 1, 2}\n" + law.format(0, 2)).message.key == "combined.categorical_beside"
    assert answer("X in {1, 2, 3}\n" + law.format(1, 3)).value == pytest.approx(1.5)


@pytest.mark.parametrize("method", ["", "method: elimination\n", "method: table\n"])
@pytest.mark.parametrize("share", ["0.2 + 0.3 * H", "exp(log(0.2 + 0.3 * H))"])
def test_a_range_truncates_a_finite_family(method, share):
    model = f"P(H) = 0.5\nX ~ Binomial(2, {share})\nX in (0, ∞)\n{method}"
    assert values(model + "P(H | X = 1)\nE(X | H)") == pytest.approx([3 / 7, 4 / 3])


def test_a_range_that_leaves_nothing_is_refused():
    assert refusal("P(H) = 0.5\nX ~ Binomial(2, H/2)\nX in (0, ∞)\nP(H | X = 1)").place.line == 2


@pytest.mark.parametrize(
    "block",
    [
        "θ ~ MVN([1, 2], [[1, -0.5], [-0.5, 2]])\nθ2 in (2, ∞)",
        "θ ~ MVN([1, 2], [[1, -0.5], [-0.5, 2]])\nθ in (0, ∞)",
        "θ ~ Dirichlet(1, 1, 1)\nθ in (0.2, 1)",
    ],
)
def test_a_range_that_would_cut_a_vector_is_refused(block):
    error = refusal(block + "\nE(θ1)")
    assert (error.message.key, error.place.line) == ("combined.range_of_vector", 2)


def test_a_vector_may_state_its_own_range():
    assert answer("θ ~ Dirichlet(1, 1, 2)\nθ in (0, 1)\nE(θ3)").value == pytest.approx(0.5)


def test_rounding_breaks_no_tie_among_counted_outcomes():
    assert answer("X ~ DiscreteUniform(1, 6)\nP(sqrt(X)^2 = X)").value == 1


@pytest.mark.parametrize("actions", ["{0, 1}", "(0, 1)"])
def test_no_decision_is_made_on_impossible_evidence(actions):
    model = "P(A) = 0.5\nP(B | A) = {}, 0.5\ndecision: d\nd in {}\nU = 2 * d * A - d^2\nmax(d, E(U | A, B))"
    assert "probability 0" in refusal(model.format(0, actions)).cause
    assert answer(model.format(0.1, actions)).value == pytest.approx(1)


@pytest.mark.parametrize("law", ["Poisson(3)", "Poisson(100)", "Binomial(5000, 0.5)"])
@pytest.mark.parametrize("quantity", ["1/X", "log(X)"])
def test_a_mean_that_is_undefined_at_zero_is_refused_however_rare_zero_is(law, quantity):
    error = refusal(f"X ~ {law}\nE({quantity})")
    assert error.message.key == "enumeration.undefined"
    assert "X = 0" in str(error)


@pytest.mark.parametrize(
    ("block", "value"),
    [
        ("X ~ Poisson(1000)\nE(1/(X - 3))", 3),
        ("X ~ Poisson(3)\nVar((X - 100)^(-1))", 100),
        ("X ~ Poisson(3)\nE(sqrt(100 - X))", 101),
        ("X ~ Binomial(5000, 0.5)\nE(X/(5000 - X))", 5000),
        ("X ~ Binomial(5000, 0.5)\nE(logit((X + 1)/5001))", 5000),
        ("X ~ Poisson(1000)\nY ~ Poisson(3)\nE(1/(X - Y - 3))", 3),
    ],
)
def test_a_mean_that_is_undefined_far_in_a_tail_is_refused(block, value):
    error = refusal(block)
    assert error.message.key == "enumeration.undefined"
    assert f"X = {value}" in str(error)


def test_a_pole_past_the_last_value_leaves_the_mean():
    # For a Binomial(n, p), E(1/(X + 1)) = (1 - (1 - p)^(n + 1)) / ((n + 1) p), and 5000 - X is one too.
    assert answer("X ~ Binomial(5000, 0.5)\nE(1/(5001 - X))").value == pytest.approx(2 / 5001)


def test_a_mean_that_is_defined_at_zero_is_summed():
    assert answer("X ~ Poisson(100)\nE(1/(X + 1))").value == pytest.approx(0.01)


def test_a_ratio_with_no_mean_still_has_a_median():
    block = "X ~ Poisson(100)\nmedian(1/X)"
    assert float(answer(block).value) == 0.01
    assert "<math" in page(block)
