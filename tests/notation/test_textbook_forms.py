"""The ways in which well-known books write things are read as those books mean them."""

from fractions import Fraction

import pytest

from support import answer, refusal

PAIR = "P(B) = 0.1\nP(A | B) = 0.9, 0.2\n"


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("(A ⊥ D | B, C)", True),
        ("(A ⊥⊥ D | B) == false", False),
        ("{A} _||_ D | {B, C}", True),
        ("{B, C} ⊥ D | ∅", False),
        ("blanket(B)", ["A", "C", "D"]),
    ],
)
def test_sets_and_independence(question, value):
    assert answer("A -> {B, C} -> D\n" + question).value == value


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("W in {sun, rain}\nP(W) = ⟨0.6, 0.4⟩\nP(W=rain)", "0.4"),
        (PAIR + "P(B | A=¬a)", "1/73"),
        (PAIR + "safe = not (A and B)\nP(safe)", "0.91"),
        ("P(R0) = 1\nP(R_t | R_{t-1}) = 0.7, 0.3 for t in 1..2\nP(R2)", "0.58"),
        ("P(J) = 0.4\nP(j) = 0.2\nindependent: J, j\nP(J=j)", "0.56"),
        ("D in {title, order}\nP(D) = 0.5, 0.5\nP(A | D) =\n  title: 1/2\n  order: 10%\nP(A)", "0.3"),
        ("  P(D) = 0.5\n  P(A | D) =\n    true: 0.1\n    false: 0.5\n  digits: 3\n  P(A)", "0.3"),
    ],
)
def test_value(text, exact):
    assert answer(text).exact == Fraction(exact)


@pytest.mark.parametrize("expected", ["{¬A, ¬B}", "{A=no, B=F}", "{B=False, A=false}"])
def test_a_check_on_map_takes_any_spelling_of_a_state(expected):
    assert answer(PAIR + "MAP(*) == " + expected).value == {"B": "false", "A": "false"}


def test_a_list_typed_without_spaces_may_hold_negative_numbers():
    assert answer("μ ~ Flat()\ny ~ Normal(μ, 1)\ny = 28,8,-3,7,-1,1,18,12\nE(μ | y)").exact == Fraction(70, 8)


def test_a_bayes_factor_in_a_network_weighs_a_state_against_its_opposite():
    assert answer(PAIR + "BF(B | A)").exact == Fraction(9, 2)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("P(X = x, Y = y) = c(x + y), x = 3, 2, 1, 1 ≤ y ≤ x\nE(X)", 61 / 24),
        ("f(x, y) = 2, 0 < y < x, 0 < x < 1\nE(x)", 2 / 3),
    ],
)
def test_a_range_may_end_at_a_variable_whose_values_come_in_any_order(block, expected):
    assert answer(block).value == pytest.approx(expected)


def test_a_mixed_number_is_not_read_as_a_product():
    assert "½" in refusal("a = 2 ½\nX ~ Normal(a, 1)\nE(X)").cause
