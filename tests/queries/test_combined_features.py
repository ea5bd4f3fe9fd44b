"""Blocks in which two features meet."""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, special, stats

from bayes_core import solve
from bayes_core.errors import Place
from bayes_core.notation.reader import read_problem
from bayes_core.solver import Solver
from mkdocs_bayes.document import Figure
from mkdocs_bayes.explain.block import inline_answer
from mkdocs_bayes.figures import TreeDiagram
from support import answer, document, page, refusal

GROUPS = "g = 0, 1, 2, 1\na[g] ~ Normal(0, 1)\ny ~ Normal(a[g], 1)\ny = 2, 3, 8, 6\n"
FACTS = "P(A) = 0.3\nP(B) = 0.4\nP(A ∩ B) = 0.25\n"
CHOICE = "decision: D\nD in {go, stay}\nU(D, A) = 10, -5, 0, 0\n"
RIVALS = "θ ~ Beta(1, 1) vs Beta(5, 5)\nX ~ Bin(10, θ)\nZ ~ Bin(3, θ)\nX = 7\n"


def values(text):
    page(text)
    return [each.value for each in solve(text)]


def in_prose(block, question):
    problem = read_problem(block)
    return repr(inline_answer(problem, Solver(problem).ask(question, Place("page.md", 1))))


def test_the_index_of_a_question_names_a_group_by_its_label():
    assert values(GROUPS + "E(a[k] | y) for k in 0..2") == [pytest.approx([2 / 2, 9 / 3, 8 / 2])]


@pytest.mark.parametrize("question", ["P(a | y)", "marginals(* | y)"])
def test_groups_are_listed_by_their_labels(question):
    means = {name: each["mean"] for name, each in answer(GROUPS + question).value.items()}
    assert means == pytest.approx({"a[0]": 1, "a[1]": 3, "a[2]": 4})


@pytest.mark.parametrize(
    ("question", "shown"),
    [("P(b > k) for k in 1..2", ["0.1587", "0.02275"]), ("MAP(a, b | y)", ["0.3333", "0.3333"])],
)
def test_several_numbers_in_prose_are_rounded(question, shown):
    text = in_prose("a, b ~ Normal(0, 1)\ny ~ Normal(a + b, 1)\ny = 1", question)
    assert re.findall(r"\d\.\d+", text) == shown


@pytest.mark.parametrize(
    "line",
    [
        "y = a * x + e\ne ~ N(0, 1)",
        "y_i = a x_i + ε_i\nε_i ~ N(0, 1)",
        "y[i] = a * x[i] - 2 + e[i] for i in 1..3\ne[i] ~ N(2, 1) for i in 1..3",
    ],
)
def test_a_regression_with_an_error_term(line):
    x, y = np.array([1, 2, 3]), np.array([1, 2, 4])
    assert values(f"x = 1, 2, 3\ny = 1, 2, 4\na ~ N(0, 1)\n{line}\nE(a | y)") == [pytest.approx(x @ y / (x @ x + 1))]


def test_a_state_space_model_with_error_terms():
    block = "x_0 ~ N(0, 1)\nx_t = x_{t-1} + w_t\nw_t ~ N(0, 1)\nz_t = x_t + v_t\nv_t ~ N(0, 1)\nz = 1, 3, 2\nE(x_2 | z)"
    covariance = 1 + np.minimum.outer([1, 2, 3], [1, 2, 3])
    assert values(block) == [pytest.approx(covariance[1] @ np.linalg.solve(covariance + np.eye(3), [1, 3, 2]))]


def test_an_error_term_that_two_lines_share_stays_a_variable():
    block = "X, W ~ N(0, 1)\nY = X + W\nZ ~ N(W, 1)\nY = 2\nE(Z | Y)"
    assert "defined by a formula" in refusal(block).hint


def test_data_for_a_formula_on_a_plate_are_refused():
    block = "x = 1, 2\ny[i] = a * x[i] for i in 1..2\na ~ N(0, 1)\ny = 1, 2\nE(a | y)"
    assert "defined by a formula" in refusal(block).hint


def test_a_difference_of_events():
    assert values(FACTS + "P(A - B)\nP((A - B) ∪ (B - A))") == pytest.approx([0.05, 0.2])
    assert values("P(A) = 0.3\nP(B) = 0.4\nP(A - B) = 0.2\nP(A | B)") == pytest.approx([0.25])
    assert values("P(A) = 0.3\nP(B | A) = 0.8, 0.1\nP(B - A)") == pytest.approx([0.07])


def test_a_difference_of_bernoulli_variables_is_no_event():
    assert "not a yes/no" in refusal("X, Y ~ Bernoulli(0.5)\nP(X - Y)").cause


@pytest.mark.parametrize("block", ["P(A) = 0.3\nP(B | A) = 5/6, 3/14\n", FACTS])
def test_a_tree_without_a_question(block):
    (figure,) = (each for each in document(block + "show: tree").sections[0].body if isinstance(each, Figure))
    assert isinstance(figure.drawing, TreeDiagram)
    products = [each.product.tex for each in figure.drawing.branches if each.product]
    assert products in (
        ["0.25", "0.05", "0.15", "0.55"],
        [rf"\frac{{{k}}}{{{n}}}" for k, n in ((1, 4), (1, 20), (3, 20), (11, 20))],
    )


def test_a_decision_on_facts():
    assert values(FACTS + CHOICE + "argmax(D, E(U | B))\nVPI(B, U)") == ["go", pytest.approx(0.25 * 10 - 0.15 * 5)]
    assert "is chosen" in refusal("P(A ∩ B | D = go) = 0.2\n" + CHOICE + "max(D, E(U))").cause


def test_a_named_table_beside_a_joint_table():
    assert answer("X, Y in {0, 1}\nP(X, Y) = .1, .2, .3, .4\nU(X, Y) = 1, 2, 3, 5\nE(U)").exact == Fraction(34, 10)


def test_a_decision_on_learned_tables():
    block = "B -> A\nA = 1, 1, 1, 0\nB = 1, 0, 0, 0\nlearn: MLE\n" + CHOICE + "max(D, E(U))"
    assert values(block) == pytest.approx([0.75 * 10 - 0.25 * 5])


def test_the_map_of_a_parameter_whose_prior_is_on_its_logit():
    def density(p):
        return stats.norm.pdf(special.logit(p)) / (p * (1 - p)) * stats.binom.pmf(7, 10, p)

    top = optimize.minimize_scalar(lambda p: -density(p), bounds=(0.01, 0.99)).x
    assert values("logit(p) ~ N(0, 1)\nX ~ Bin(10, p)\nX = 7\nMAP(p | X)") == [pytest.approx(top, abs=1e-4)]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("θ ~ MVN([0, 0], [[1, 0.5], [0.5, 2]])\nE(θ2 | do(θ1 = 1))", "no arrows"),
        ("X, Y in {0, 1}\nP(X, Y) = .1, .2, .3, .4\nMLE(X | Y = 1)", "only a joint distribution"),
        ("A, B in {0, 1}\nφ(A, B) = 4, 1, 1, 2\nP(A, B) ∝ φ(A, B)\nMLE(A | B = 1)", "only a joint distribution"),
        (RIVALS + "Cov(θ, Z | X)", "one prior"),
        (RIVALS + "decision: a\na in (0, 1)\nL = (θ - a)^2\nargmin(a, E(L | X))", "one prior"),
    ],
)
def test_a_refusal_gives_the_true_reason(block, cause):
    assert cause in refusal(block).cause


@pytest.mark.parametrize("question", ["MAP(a | y)", "E(a[0] | y)", "P(a[1] | y)"])
def test_a_group_is_not_written_as_another_groups_position(question):
    formulas = " ".join(re.findall(r'data-tex="([^"]*)"', page(GROUPS + question)))
    assert re.search(r"a_\{\[\d\]\}", formulas)
    assert not re.search(r"\ba\}?_\{\d\}", formulas)


def test_facts_get_no_influence_diagram():
    assert "Influence diagram" not in page(FACTS + CHOICE + "VPI(B, U)")
    assert "Influence diagram" in page("P(A) = 0.3\nP(B | A) = 0.8, 0.2\n" + CHOICE + "VPI(B, U)")


@pytest.mark.parametrize(
    "lines",
    [
        "k = 1\nz ~ N(a[k], 1)\nE(z | y)",
        "E(sum(a[1:2]) | y)",
        "E(a[0 + 1] | y)",
        "z[j] ~ N(a[j], 1) for j in 1..2\nE(z[1] | y)",
    ],
)
def test_a_computed_index_does_not_count_groups_that_start_at_zero(lines):
    assert "or by its position" in refusal(GROUPS + lines).cause
    stated = GROUPS.replace("a[g] ~ Normal(0, 1)", "a[j] ~ Normal(0, 1) for j in 0..2")
    assert answer(stated + lines).value == pytest.approx(7 if "sum" in lines else 3)


def test_a_check_names_groups_by_their_numbers():
    assert solve(GROUPS + "MAP(a | y) ≈ {a[0] = 1.0, a[1] = 3.0, a[2] = 4.0}")
    assert "fails" in refusal(GROUPS + "MAP(a | y) ≈ {a[1] = 1.0}").cause


@pytest.mark.parametrize(("other", "verdict"), [("0.5", True), ("0.4", False)])
def test_two_events_written_as_sets_are_independent_by_their_numbers(other, verdict):
    assert values(f"P(A) = 0.3\nP(B | A) = 0.5\nP(B | Aᶜ) = {other}\nA ⊥ B") == [verdict]


@pytest.mark.parametrize(
    ("block", "hint"),
    [
        ("P(X_t | X_{t-1}) = 0.9, 0.3\nP(X_2 | X_0)", "P(X0) = …"),
        ("y ~ N(μ, σ²)\ny = 1, 2, 4\nMLE(σ² | y)", "MLE(…, μ | …)"),
        ("X, Y ~ Bernoulli(0.5)\nZ = X + Y\nX ⊥ Y | Z", "give Z a table"),
    ],
)
def test_a_hint_names_what_is_missing(block, hint):
    assert hint in refusal(block).hint


def test_the_best_action_for_each_state_that_may_be_seen():
    block = "P(A) = 0.3\nS in {low, high}\nP(S | A) =\n true: 0.2, 0.8\n false: 0.9, 0.1\n" + CHOICE
    actions, utilities = values(block + "argmax(D, E(U | S))\nmax(D, E(U | S))")
    assert actions == {"low": "stay", "high": "go"}
    assert utilities == pytest.approx({"low": 0, "high": (0.24 * 10 - 0.07 * 5) / 0.31})


@pytest.mark.parametrize(
    ("block", "total", "mean"),
    [("X in {1, 2, 3, 4}\nP(X = x) = x/", 10, 3), ("X in {1, 2, 3}\nY in {1, 2}\nP(X, Y) = (X + Y)/", 21, 46 / 21)],
)
def test_a_mass_function_below_its_lines_of_states(block, total, mean):
    assert values(f"{block}{total}\nE(X)") == pytest.approx([mean])
    assert "not 1" in refusal(f"{block}{total + 1}\nE(X)").cause


def test_a_datum_is_put_in_beside_a_defined_name():
    block = "θ ~ Beta(2, 2)\nX ~ Binomial(5, θ)\nX = 4\nm = 5θ\nP(X > m)"
    assert values(block) == [pytest.approx(stats.beta.cdf(0.8, 2, 2))]


def test_a_residual_has_a_mean():
    block = "x = 1, 2\ny = 1, 3\nβ ~ Normal(0, 1)\nμ = β x\ny ~ Normal(μ, 1)\nE(y[2] - μ[2] | y)"
    assert values(block) == [pytest.approx(3 - 2 * 7 / 6)]


def test_whole_numbers_are_no_range_for_a_member_of_a_joint_normal():
    assert "joint distribution" in str(refusal("θ ~ MVN([1, 2], [[1, -0.5], [-0.5, 2]])\nθ2 in 0..5\nE(θ1)"))
