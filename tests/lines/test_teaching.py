"""A page is worked as a teacher would work it, in the author's own notation."""

import random
import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from bayes_core import solve
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Name, number
from bayes_core.model.rational import simplified
from bayes_core.model.spelling import spell
from bayes_core.notation.reader import read_problem
from bayes_core.structs import replace
from lines.blocks import BLOCKS
from lines.chains import Page
from lines.test_claims import blocks_in, said
from mkdocs_bayes import document as d
from support import document

GRASS = "P(R) = 0.2; P(S) = 0.1; P(W | R, S) = 1, 1, 0.9, 0; P(S | W)"
MACHINERY = r"alpha|topological|f_\{1\}|Operations"


def blocks_of(text, kind):
    return [each for each in blocks_in(document(text.replace("; ", "\n")).sections) if isinstance(each, kind)]


def value_of(text):
    return solve(text.replace("; ", "\n"))[-1].result


@pytest.mark.parametrize(
    "block", [GRASS, "P(D) = 0.1; P(T[i] | D) = 0.9, 0.2 for i in 1..3; P(D | T1, T2)", "D -> T; P(D | T)"]
)
def test_a_small_problem_is_eliminated_only_if_that_is_asked_for(block):
    assert not re.search(MACHINERY, said(block))
    assert re.search(MACHINERY, said("method: elimination; " + block))


def test_the_alarm_network_is_not_small():
    tables = (
        "P(B) = 0.001; P(E) = 0.002; P(A | B, E) = 0.95, 0.94, 0.29, 0.001; P(J | A) = 0.9, 0.05; P(M | A) = 0.7, 0.01"
    )
    assert "f_{1}" in said(tables + "; P(B | J, M)")


@pytest.mark.parametrize(
    ("block", "kept", "absent"),
    [
        ("P(G=1) = 0.3; P(F=1 | G=1) = 0.9; P(F=1 | G=0) = 0.2; P(G=0 | F=1)", "G{=}0", r"\neg|false"),
        ("P(+r) = 0.1; P(+t | +r) = 0.8; P(+t | -r) = 0.1; P(-r | +t)", r"P({-}r \mid {+}t)", r"\\neg"),
        ("A -> B; P(A=true | B=false)", r"P(A{=}\text{true} \mid B{=}\text{false})", r"\neg"),
        ("θ ~ Beta(2, 2); X ~ Bin(9, θ); X = 3; π(θ | X)", r"{\pi}({\theta})", r"\b[pP]\("),
        ("Pr(A) = 0.3; Pr(B | A) = 0.9, 0.2; Pr(A | B)", r"\mathrm{Pr}(A, b)", r"\bP\("),
        ("X ~ Poisson(3); P(X in {1, 4, 6})", r"X \in \{1, 4, 6\}", r"\\vee"),
        (
            "A, B in {u, v, w}; P(A) = 0.2, 0.3, 0.5; P(B) = 0.1, 0.3, 0.6; independent: A, B; P(A = B)",
            "A = B",
            r"\\vee",
        ),
        ("A, B, C ~ Bern(0.3); P((A and B) or C)", r"(a \wedge b) \vee c", r"[^(]a \\wedge"),
        ("P(Z) = 357/700; P(R | Z) = 81/87, 234/270; P(Z | R)", r"\frac{6}{87}", r"\{27\}\{29\}"),
        ("μ ~ N(6.5, 0.4^2); y ~ N(μ, 0.1^2); y = 5.735; P(μ | y)", r"\text{var}\ 0.009412", "425"),
        ("k ~ Cauchy(0, 1); y ~ Normal(k, 1); y = 2; E(k | y)", r"\sum_{m}", r"\\sum_\{?k"),
        ("X ~ Exponential(1/2); E(X | X > 3)", r"\mathbf{1}[X > 3]", "Lay a grid"),
    ],
)
def test_a_page_keeps_the_authors_notation(block, kept, absent):
    assert kept in said(block)
    assert not re.search(absent, said(block))


def test_a_rounded_parameter_is_not_called_equal():
    text = said("μ ~ Flat(); P(σ) ∝ 1/σ; y ~ Normal(μ, σ); y = 1.42, 1.51, 1.47, 1.44; P(μ | y)")
    assert r"\approx \mathrm{StudentT}(3, 1.46, 0.01958)" in text


@pytest.mark.parametrize(
    ("question", "event", "given"),
    [
        ("P(A = 6 | A + B >= 10)", lambda a, b: a == 6, lambda a, b: a + b >= 10),
        ("P(A + B in {7, 11})", lambda a, b: a + b in (7, 11), lambda a, b: True),
        ("P(A > B | B = 2)", lambda a, b: a > b, lambda a, b: b == 2),
    ],
)
def test_dice_are_counted(question, event, given):
    possible = [each for each in product(range(1, 7), repeat=2) if given(*each)]
    favourable = [each for each in possible if event(*each)]
    block = f"A, B ~ DiscreteUniform(1, 6); {question}"
    assert value_of(block) == Fraction(len(favourable), len(possible))
    assert rf"\frac{{{len(favourable)}}}{{{len(possible)}}}" in said(block)
    assert " ".join(f"( {a} {b} )" for a, b in favourable) in said(block)


def test_a_card_is_counted_and_a_loaded_die_is_not():
    assert r"\frac{16}{52}" in said("X ~ DiscreteUniform(1, 52); P(X in {1, 14, 27, 40} or X <= 13)")
    loaded = "A in {1, 2, 3}; P(A) = 1/2, 1/4, 1/4; B ~ DiscreteUniform(1, 3); P(A = B)"
    assert "equally likely" not in said(loaded)


def test_the_sum_of_two_dice():
    found = value_of("A, B ~ DiscreteUniform(1, 6); S = A + B; P(S)")
    assert found == {str(total): Fraction(6 - abs(total - 7), 36) for total in range(2, 13)}


@pytest.mark.parametrize("name", [name for name in BLOCKS if re.match("small|counted|table|network|joint,|beta", name)])
def test_no_line_mixes_fractions_and_decimals(name):
    """A line may end in its decimal, and a condition keeps the bounds that the author typed."""
    for formula in blocks_of(BLOCKS[name], d.Formula)[1:]:
        for line in formula.lines:
            for side in re.split(r"\{\}(?:=|\\approx) ", "".join(getattr(each, "tex", each) for each in line.pieces)):
                assert not (re.search(r"\\frac\{\d+\}\{\d+\}", side) and re.search(r"\d\.\d", side)), side


@pytest.mark.parametrize("name", ["beta, binomial", "gamma, poisson", "normal mean", "normal, both"])
def test_a_conjugate_mean_is_read_as_a_weighted_average(name):
    assert said(BLOCKS[name]).count("is a weighted average") == 1
    assert ("Complete the square" in said(BLOCKS[name])) == (name == "normal mean")


def test_a_joint_probability_is_an_integral_and_no_integral_is_repeated():
    model = "θ ~ Uniform(0, 1); X ~ Bin(10, θ); "
    joint = said(model + "P(0.2 < θ < 0.5, X = 3)")
    assert r"\int_{0.2}^{0.5} p(X \mid {\theta})" in joint
    assert r"< 0.5 \mid X" not in joint
    asked = "P(θ > 0.5 | X = 3)"
    assert said(f"{model}{asked}; {asked} - 1/2").count(r"\cancel") == said(model + asked).count(r"\cancel") > 0


def test_symbols_end_in_bayes_fraction_and_in_lowest_terms():
    (result,) = blocks_of("D -> T; P(D | T)", d.Notice)
    assert result.body[0].lines[0].pieces == (r"\frac{P(D)\,P(T \mid D)}{\sum_{D}\,P(D)\,P(T \mid D)}",)
    assert spell(value_of("symbols: n; P(F) = 1/n; P(H | F) = 1, 1/2; P(F | H)")) == "2/(n + 1)"
    assert spell(value_of("symbols: n, k; θ ~ Uniform(0, 1); X ~ Bin(n, θ); 2 * P(X = k)")) == "2/(n + 1)"


def test_simplifying_keeps_the_value():
    rng, point = random.Random(3), {"n": Fraction(37, 11), "p": Fraction(5, 23)}

    def grown(depth):
        if not depth:
            return rng.choice([Name("n"), Name("n"), Name("p"), number(1), number(2), number(Fraction(1, 2))])
        operator, right = rng.choice("+-*/"), grown(rng.randrange(depth))
        return Binary(operator if evaluate_scalar(right, point) else "+", grown(depth - 1), right)

    for expression in (grown(4) for _ in range(200)):
        assert evaluate_scalar(simplified(expression), point) == evaluate_scalar(expression, point)


def test_an_endless_table_stops_where_its_tail_stops_mattering():
    """Given X = 4, N - 4 is Poisson(4)."""
    block = "N ~ Poisson(10); X ~ Bin(N, 0.6); P(N | X = 4)"
    last = 4 + int(stats.poisson(4).isf(1e-5))
    assert f"stops at {last}," in said(block)
    for table in blocks_of(block, d.Table)[:2]:
        shown = {int(row[0]) for row in table.rows if row[0] != "⋮"}
        assert max(shown) == last
        assert shown >= {6, 7, 8, 9, 10}


def test_both_peaks_of_a_long_table_are_shown():
    block = "m in 1..60; P(m) ∝ 1; y ~ Normal(abs(m - 30), 1); y = 20; P(m | y)"
    assert {"10", "50"} <= {row[0] for row in blocks_of(block, d.Table)[0].rows}


@pytest.mark.parametrize(
    ("block", "has_odds", "has_frequencies"),
    [
        ("P(D) = 0.01; P(T | D) = 0.9, 0.1; P(D | T)", True, True),
        ("P(D) = 0.5; P(T | D) = 0.9, 0.1; P(D | T)", False, False),
        ("P(D) = 0.4; P(T[i] | D) = 0.9, 0.1 for i in 1..2; P(D | T1, T2)", True, False),
    ],
)
def test_odds_and_frequencies_come_where_the_base_rate_matters(block, has_odds, has_frequencies):
    assert ("as odds" in said(block), "natural frequencies" in said(block)) == (has_odds, has_frequencies)


def test_a_tables_header_names_its_child():
    assert [each.items[0].tex for each in blocks_of(GRASS, d.Row)[0].items[2].header[2:]] == ["W", "W"]


@pytest.mark.parametrize("centre", [0, 2])
def test_the_mode_of_a_blunt_peak(centre):
    assert value_of(f"x in (-∞, ∞); P(x) ∝ exp(-(x - {centre})^4); mode(x)") == pytest.approx(centre, rel=1e-5, abs=0)


@pytest.mark.parametrize("spread", ["y ~ Normal(μ, 0.1)", "σ ~ Uniform(0.05, 0.15); y ~ Normal(μ, σ)"])
def test_a_narrow_numerical_posterior_keeps_its_digits(spread):
    """The prior is nearly flat, so the mean is that of the data."""
    text = said(f"μ ~ Cauchy(1000, 10); {spread}; y = 1000.42, 1000.51; E(μ | y)")
    assert text.count("1000.465") == 4  # the working, the answer, and the mean and mode beside it


def test_the_grid_is_folded_and_its_centre_is_rough():
    (fold,) = blocks_of("X ~ Exponential(1/2); E(X | X > 3)", d.Details)
    (table,) = (each for each in fold.body if isinstance(each, d.Table))
    assert re.fullmatch(r"\\approx \d\.\d", table.rows[0][-1].tex)


def test_a_predicted_count_is_summed_and_not_integrated():
    text = said("θ ~ Uniform(0.5, 1); W ~ Bin(15, θ); W = 8; Z ~ Bin(9, θ); P(Z > 6 | W)")
    assert r"\sum_{Z}\mathbf{1}[Z > 6]" in text
    assert r"\mathrm{d}Z" not in text


def test_counts_stay_in_the_arithmetic():
    text = said("P(Z) = 357/700; P(R | Z) = 81/87, 192/263; P(R)")
    assert r"\frac{357}{700} \times \frac{81}{87}" in text


def test_a_low_end_of_the_range_is_not_taken_for_the_mode():
    times = [0.805, 2.116, 0.433, 0.109, 5.173, 3.257, 3.056, 2.474, 0.053, 1.084]
    shapes, scales = np.linspace(0.1, 5.1, 400)[:, None, None], np.linspace(1.8, 2.1, 301)[:, None]
    marginal = stats.weibull_min.pdf(times, shapes, scale=scales).prod(axis=2).sum(axis=0)
    block = f"λ ~ Uniform(0.1, 10.1); k ~ Uniform(0.1, 5.1); t ~ Weibull(k, λ); t = {str(times)[1:-1]}; mode(λ | t)"
    assert value_of(block) == pytest.approx(scales[marginal.argmax(), 0], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("normal mean", "conjugate.square_title"),
        ("normal mean", "conjugate.weighted_title"),
        ("beta, binomial", "conjugate.weighted_title"),
        ("joint, beta", "events.joint_title"),
        ("joint, gamma", "events.joint_title"),
        ("small, total probability", "rules.total_title"),
        ("counted", "rules.favourable_title"),
    ],
)
def test_an_error_planted_in_these_steps_is_found(name, title):
    page = document(BLOCKS[name])
    step = next(each for each in blocks_in(page.sections) if isinstance(each, d.Step) and each.title.key == title)
    lines = next(each for each in step.body if isinstance(each, d.Formula)).lines
    at = min(1, len(lines) - 1)
    lines[at] = replace(lines[at], pieces=(r"2 \times ", *lines[at].pieces))
    assert Page(read_problem(BLOCKS[name]), page).verdict().false
