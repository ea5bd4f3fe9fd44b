"""`A'` with a table of its own: the other side of A, or a second variable."""

import pytest

from support import answer, refusal

EFFECT = "\nP(D | A) = 0.1, 0.3\nP(A' | D)"


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("P(A) = 0.5\nP(A') = 1/2" + EFFECT, 0.75),
        ("P(A) = 0.5\nP(A') = 0.5" + EFFECT + "\nP(D | A) - P(D | A')", -0.2),
        ("P(A) = 0.3\nP(A') = 1 - 0.3" + EFFECT, 0.875),
        ("p = 0.3\nP(A) = p\nP(A') = 1 - p" + EFFECT, 0.875),
        ("p = 0.3\nP(A) = p\nP(A') = 0.7" + EFFECT, 0.875),
        ("θ ~ Beta(1, 2)\nP(H) = θ\nP(H') = 1 - θ\nP(H' | H)", 0),
        ("P(A) = 0.3\nP(B | A) = 0.9, 0.2\nP(B' | A) = 0.1, 0.8\nP(B | B')", 0),
        ("P(A) = 0.3\nP(B | A) = 0.9\nP(B | ¬A) = 0.2\nP(B' | A) = 0.1\nP(B' | A') = 0.8\nP(B | B')", 0),
    ],
)
def test_the_rest_of_a_table_is_its_other_column(block, expected):
    assert answer(block).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("P(A) = 0.5\nP(A') = 0.5\nP(D | A, A') = 0.1, 0.3, 0.2, 0.6\nP(A' | D)", 0.25),
        ("θ ~ Beta(1, 1)\nP(H) = θ\nP(H') = θ\nP(H' | H)", 2 / 3),
        ("P(A) = 0.5\nP(B | A) = 0.9, 0.1\nP(B' | A) = 0.9, 0.1\nP(A | B')", 0.9),
        ("P(A) = 0.3\nP(A' | A) = 0.7, 0.2\nP(A')", 0.35),
    ],
)
def test_any_other_table_is_a_second_variable(block, expected):
    assert answer(block).value == pytest.approx(expected)


def test_one_result_cannot_stand_for_two_tests():
    assert "T2" in refusal("P(D) = 0.01\nP(+ | D) = 0.9\nP(+ | ¬D) = 0.1\nP(D | +, +)").hint


def test_a_rounded_complement_is_not_a_second_event():
    assert "1/3" in refusal("P(A) = 1/3\nP(A') = 0.667\nP(D | A) = 0.1, 0.3\nP(A' | D)").hint
