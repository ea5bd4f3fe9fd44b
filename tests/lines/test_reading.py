"""Each line means what a student takes it to mean, and uses no symbol that the page has not defined."""

import re

import numpy as np
import pytest

from bayes_core import solve
from bayes_core.notation.reader import read_problem
from lines.blocks import BLOCKS
from lines.chains import Page
from lines.integration import Scope
from lines.joint import key_of
from lines.test_claims import said
from lines.test_teaching import blocks_of
from lines.tex import parse, walk
from mkdocs_bayes import document as d
from mkdocs_bayes.explain.quadrature.formulas import listed_names
from mkdocs_bayes.explain.typeset import Typesetter
from support import document, page

TWO_TESTS = "P(A) = 0.3; P(B | A) = 0.8, 0.15; P(C | A) = 0.4, 0.7; "
LINEAR = "X ~ Normal(0, 1); H ~ Normal(0.5 * X, 1); Y ~ Normal(0.7 * X + 0.4 * H, 1); "
GROUPS = "g = 1, 1, 2, 2, 1; a[j] ~ Normal(0, 1) for j in 1..2; y ~ Poisson(exp(a[g])); y = 1, 0, 5, 4, 2; "


def test_a_defined_condition_does_not_run_on_from_its_name():
    assert "A = (T_{1} = T_{2})" in said("T1, T2 ~ DiscreteUniform(1, 6); A = (T1 = T2); P(A)")
    assert r"E = (a \vee b)" in said("P(A) = 0.1; P(B) = 0.2; E = A or B; P(X | E) = 0.9, 0.1; P(X)")


@pytest.mark.parametrize("question", ["CI(θ1 - θ2 | y)", "E(θ1 * θ2 | y)", "P(θ1 - θ2 > 0.1 | y)"])
def test_an_integral_over_a_dirichlet_is_in_its_own_members(question):
    text = said("θ ~ Dirichlet(2, 3, 4); y ~ Multinomial(10, θ); y = 2, 3, 5; " + question)
    assert r"p({\theta}_{1}, {\theta}_{2} \mid y)" in text
    assert "v_{1}" not in text


def test_a_rounded_law_has_one_sign():
    text = said("x0 ~ Normal(0, 1); x1 ~ Normal(x0, 2); z ~ Normal(x1, 1); z = 2.5; P(x1 | z)")
    assert set(re.findall(r"(\S+) \\mathrm\{N\}\(2.083", text)) == {r"\mathrel{\dot{\sim}}"}


def test_a_law_after_an_intervention_keeps_its_do():
    """Seeing H = 1 would give Y the mean 0.68."""
    text = said(LINEAR + "P(Y | do(H = 1))")
    assert r"Y \mid \mathrm{do}(H{=}1) \sim \mathrm{N}(0.4," in text
    assert r"Y \mid H{=}1 \sim" not in text


def test_a_parameter_fixed_after_the_bar_stays_there():
    text = said("μ ~ Cauchy(0, 3); σ ~ HalfNormal(2); y ~ Normal(μ, σ); y = 1, 2.5, 4; E(μ | y, σ = 2)")
    assert r"p(y \mid {\mu}, {\sigma}{=}2)" in text
    assert r"\mid {\mu}, 2^{2})" in text
    assert r"p({\mu} \mid y)" not in text


@pytest.mark.parametrize("given", ["", " | Y = 1"])
def test_a_gaussian_covariance_is_not_derived_from_itself(given):
    block = f"{LINEAR}Cov(X, H{given})"
    joint = np.array([[1, 0.5, 0.9], [0.5, 1.25, 0.85], [0.9, 0.85, 1.97]])
    wanted = joint[0, 1] - bool(given) * joint[0, 2] * joint[1, 2] / joint[2, 2]
    assert float(solve(block.replace("; ", "\n"))[0].result) == pytest.approx(wanted)
    text = said(block)
    assert r"E(X\,H" not in text
    assert (r"\mathbf{c}_{1}" if given else r"1 \cdot 0.5 \cdot 1") in text


def test_no_quantity_is_said_to_equal_itself():
    text = said("a ~ Normal(0, 1); b ~ Normal(a, 1); y ~ Normal(a + b, 1); y = 1; P(b > a | y)")
    assert not re.search(r"b - a = b ?\{\}- a", text)


@pytest.mark.parametrize(
    ("members", "shown"),
    [
        ([1, 3, 5, 7, 9], "1 3 … 9"),
        ([1, 2, 3, 8, 10], "1 2 3 8 10"),
        ([1, 2, 3, 4, 5, 9, 10, 11, 12, 14], "1 2 … 5 9 … 14"),
    ],
)
def test_dots_do_not_hide_a_break_in_the_numbering(members, shown):
    problem = read_problem("P(A) = 0.5")
    listed = " ".join(listed_names([f"T{each}" for each in members], Typesetter(problem.model, problem.options)))
    assert re.sub(r"[T_{}]", "", listed).replace(r"\ldots", "…") == shown


def test_the_members_of_a_plate_are_not_plotted_as_cases_of_the_first():
    assert "in each case" not in said(GROUPS + "E(a | y)")


def test_a_long_chain_is_stated_with_one_gap():
    laws = "x[0] ~ Normal(0, 1); x[t] ~ Normal(x[t-1], 1) for t in 1..6; z[t] ~ Normal(x[t], 1) for t in 1..6"
    assert said(laws + "; z = 1, 2, 3, 2, 1, 2; E(x6 | z)").count(r"\vdots") == 1


def test_a_small_map_is_eliminated_only_if_that_is_asked_for():
    assert "f_{1}" not in said(TWO_TESTS + "MAP(A | B)")
    assert "f_{1}" in said("method: elimination; " + TWO_TESTS + "MAP(A | B)")


@pytest.mark.parametrize(("question", "is_kept"), [("P(~A | B)", True), ("P(A | B, ~C)", True), ("P(¬A | B)", False)])
def test_a_tilde_is_kept_as_typed(question, is_kept):
    assert (r"{\sim}" in said(TWO_TESTS + question)) == is_kept


@pytest.mark.parametrize(
    ("question", "is_complement"),
    [("odds(A | B)", True), ("odds(A or C | B)", True), ("P(A | B) / P(¬A | C)", False), ("P(A) / P(¬C)", False)],
)
def test_a_complement_is_not_worked_again(question, is_complement):
    assert ("of the complement" in said(TWO_TESTS + question)) == is_complement


@pytest.mark.parametrize(
    ("block", "has_mean"),
    [
        ("v ~ InvGamma(3, 2); y ~ Normal(1, var=v); y = 1.2, 3; P(v | y)", True),
        ("v ~ InvGamma(1, 2); y ~ Normal(1, var=v); y = 1.2, 3; P(v | y)", False),
        ("θ ~ Dirichlet(2, 3, 4); y ~ Multinomial(10, θ); y = 2, 3, 5; P(θ | y)", True),
    ],
)
def test_a_posterior_mean_is_a_weighted_average_if_the_prior_has_a_mean(block, has_mean):
    assert ("weighted average" in said(block)) == has_mean


@pytest.mark.parametrize("name", ["prior on a precision", "prior on a logarithm", "kernel of a logarithm"])
def test_the_printed_jacobian_is_the_size_of_the_derivative(name):
    printed = Page(read_problem(BLOCKS[name]), document(BLOCKS[name]))
    found = (re.fullmatch(r"p\((.*)\) \\cdot (.*)", side) for chain in printed.chains for _, side in chain.sides[1:2])
    function, jacobian = map(parse, next(filter(None, found)).groups())
    (key,) = {key_of(each) for each in walk(jacobian) if each[0] == "symbol"}
    printed.evaluator.definition = lambda _: None

    def at(tree, point):
        return printed.evaluator.value(tree, Scope({key: point}))

    slope = (at(function, 1.7001) - at(function, 1.6999)) / 0.0002
    assert at(jacobian, 1.7) == pytest.approx(abs(slope))


def test_a_long_factor_may_wrap_between_its_terms():
    block = (
        "dose = 1, 2, 3; y = 0, 1, 1; a ~ Normal(0, 1); b ~ Normal(0, 1); "
        "y ~ Bernoulli(logistic(a + b * dose / 10 + b * dose^2 / 100 + b * dose^3 / 1000)); E(a | y)"
    )
    lines = (line for each in blocks_of(block, d.Formula) for line in each.lines if line.relation == r"\propto")
    assert sum(piece.startswith("{}+ ") for line in lines for piece in line.pieces) == 3
    assert "<merror" not in page(block.replace("; ", "\n"))


def test_a_long_mean_is_written_by_its_first_digits():
    block = "x = 47.8256065, 36.4858065, 31.8648381; b ~ Normal(0, 1); y ~ Normal(b * (x - mean(x)), 1); y = 1, 2, 3"
    assert r"38.725417\ldots" in said(block)
