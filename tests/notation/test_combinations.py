"""Two features of the notation at once, each against an answer worked out by hand."""

import math
from fractions import Fraction as F

import pytest
from scipy import stats

from bayes_core import solve
from lines.test_claims import said
from support import page, refusal

XY = "X in {1, 2}; Y in {1, 3}; P(X) = 0.5, 0.5; P(Y) = 0.5, 0.5; independent: X, Y; "
AB = "P(A) = 0.3; P(B | A) = 0.6, 0.2; "
COINS = "A ~ Bernoulli(0.3); B ~ Bernoulli(0.6); "
RATE = "λ ~ Gamma(1, 1); "
COUNTS = RATE + "X_i ~ Poisson(λ); X = 1, 5, 0; E(X_4 | X); "
GROUPS = "g = 2, 3, 3; λ[g] ~ Gamma(1, 1); y ~ Poisson(λ[g]); y = 1, 5, 2; "
FOUR = "X1, ..., X4 ~ iid Bernoulli(0.5); "
JOINT = "X in {0, 1, 2}; Y in {1, 0}; P(X, Y) ∝ 1, 2, 3, 4, 5, 6; "
BETWEEN = F(9, 21) * F(13, 9) ** 2 + F(12, 21) * F(16, 12) ** 2 - F(29, 21) ** 2


def lines(block):
    return block.replace("; ", "\n")


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (XY + "E(XY^2)", 7.5),
        (XY + "E(XY²)", 7.5),
        (XY + "E((XY)^2)", 12.5),
        (XY + "E(6/(XY))", 3),
        (COINS + "P((AB)ᶜ)", 0.82),
        (AB + "P(AB')", 0.12),
        (AB + "P((A ∪ B)')", 0.56),
        (AB + "P(A △ B)", 0.26),
        ("θ ~ U(0, 1); X, Z ~ Bin(4, θ); X = 1; Z = 3; P(Z > X | X)", stats.betabinom.sf(1, 4, 2, 4)),
        ("Z ~ Bernoulli(0.2); μ[k] ~ Normal(10 k, 1) for k in 0..1; y ~ Normal(μ[Z], 1); E(y)", 2),
        ("Y ~ Exponential(mean = 4); E(Y)", 4),
        (AB + "P((A ∪ B) - (A ∩ B))", 0.26),
        (AB + "P(A - B | A ∪ B)", 0.12 / 0.44),
        (XY + "P(X - Y > 0 ∨ Y - X > 1)", 0.5),
        ("P(A) = 0.5; P(B) = 0.4; P(A △ B) = 0.5; P(A ∩ B)", 0.2),
        (AB + "B = false; P(A | ¬B)", 0.12 / 0.68),
        (RATE + "y[i] ~ Poisson(λ) for i in 0..9; sum(y) = 20; E(λ | y)", F(21, 11)),
        (RATE + "y[i, j] ~ Poisson(λ) for i in 1..3, j in 1..4; sum(y) = 20; E(λ | y)", F(21, 13)),
        (RATE + "y ~ Poisson(λ); n = 5; ȳ = 2; E(λ | ȳ)", F(11, 6)),
        (RATE + "y[i, j] ~ Poisson(λ) for i in 1..2, j in 1..2; y[1, 2] = 4; E(λ | y[1, 2])", 2.5),
        (COUNTS + "E(λ - mean(X) | X)", -0.25),
        (COUNTS + "E(λ - X̄ | X)", -0.25),
        (COUNTS + "E(λ * count(X) | X)", 5.25),
        (COUNTS + "P(X_4 > max(X) | X)", stats.nbinom.sf(5, 7, 0.8)),
        (GROUPS + "r = 2 λ; E(r[2] | y)", 2),
        (GROUPS + "r = 2 λ; s = r + 1; E(s[3] | y)", F(19, 3)),
        ("x_1 ~ N(0, 1); u = 10, 20; x_{t+1} ~ N(x_t + u_t, 1); E(x_3)", 30),
        ("X in 1..200; P(X) ∝ 1; P(log(X)/log(5) <= 3)", F(125, 200)),
        ("X in {0.1, 0.2, 0.3}; P(X) ∝ X; P(sqrt(X)^2 = 0.3)", 0.5),
        (
            "D ~ Bin(60, 0.5); decision: q; q in 1..300; max(q, P(|D/10 - q/10| <= 0.1))",
            2 * stats.binom.cdf(31, 60, 0.5) - 1,
        ),
        ("S = {1, ..., 12}; A = {2, 4, ..., 12}; B = {3, 6, 9, 12}; P(A ∪ B)", F(2, 3)),
        ("X ~ DiscreteUniform(1, 6); P(X not in {1, 2})", F(2, 3)),
        ("X1, ..., X4 ~ iid Uniform{1, ..., 6}; P(count(X = 6) >= 2)", stats.binom.sf(1, 4, 1 / 6)),
        ("X[i] ~ Bin(2, 0.5) for i in 1..3; E(sum(X^2))", 4.5),
        ("x = 1.5, 2.5; X ~ Exponential(1); P(X > x[i]) for i in 1..2", [math.exp(-1.5), math.exp(-2.5)]),
        ("b in {0, 1}; P(b) = 0.5, 0.5; log(p/(1 - p)) = b; y ~ Bernoulli(p); P(y)", 0.25 + 0.5 / (1 + 1 / math.e)),
        (JOINT + "E(E(X | Y))", F(29, 21)),
        (JOINT + "Var(E(X | Y))", BETWEEN),
        (JOINT + "E(Var(X | Y))", F(51, 21) - F(29, 21) ** 2 - BETWEEN),
        ("P(H) = 0.25; X ~ Poisson(1 + 4 H); E(Var(X | H)) + Var(E(X | H))", 5),
        ("Y ~ Gamma(3, 1); X ~ Poisson(Y); E(E(X | Y))", 3),
        ("D ~ Poisson(30); E(|D/10 - 2.9| <= 0.1)", stats.poisson.pmf([28, 29, 30], 30).sum()),
        ("X ~ Poisson(3); Y ~ Bernoulli(X/10 + 0.1 - 0.3 <= 0); P(Y)", stats.poisson.cdf(2, 3)),
        ("b ~ N(0, 1); x = 0.1, 0.7; y ~ N(b * (x + 0.1 >= 0.8), 1); y = 1, 6; E(b | y)", 3),
        ("θ in {0.6, 0.7, 0.9}; P(θ) ∝ 1; y ~ Uniform(0, θ + 0.1); y = 0.8; P(θ = 0.7 | y)", F(5, 9)),
        ("θ ~ Beta(1, 1); p = 0.57, 0.29; y ~ Bin(100 p, θ); y = 57, 10; E(θ | y)", F(68, 88)),
        ("X ~ Poisson(2); X in (0, ∞); E(X)", 2 / (1 - math.exp(-2))),
        ("X ~ Poisson(2); X in [0, ∞); E(X)", 2),
        ("X ~ Poisson(2); X in (0, 3); E(X)", 1.5),
        ("P(X = x) ∝ x, x in [1, 4]; E(X)", 3),
        (FOUR + "S = X1 + ... + X3; Y ~ Poisson(1 + S); E(Y)", 2.5),
        (FOUR + "P(X1 + ... + Xk = 0) for k in 1..3", [0.5, 0.25, 0.125]),
        ("S = {1, 2, 3, 4}; A = {1, 2}; B = {2, 3}; P(A - B)", 0.25),
        ("θ ~ U(0, 1); P(H | θ) = θ; E(θ | H)", F(2, 3)),
        ("θ in {0.2, 0.5}; P(θ) = 0.5, 0.5; f(X | θ) = θ; P(θ = 0.2 | X)", F(2, 7)),
        ("θ ~ U(0, 1); f(x | θ) = θ^x (1 - θ)^(1 - x), x = 0, 1; x = 1, 1, 0; E(θ | x)", 0.6),
        ("f(x;θ) = C(2, x) θ^x (1 - θ)^(2 - x), x = 0, 1, 2; x = 1, 2, 0, 2; MLE(θ | x)", F(5, 8)),
        ("X in 1..2; P(X) = 0.5, 0.5; p(y | x) = (x + y)/(2x + 3), y = 1, 2; P(Y = 1)", (F(2, 5) + F(3, 7)) / 2),
    ],
)
def test_the_answer(block, expected):
    assert solve(lines(block))[-1].value == pytest.approx(expected if isinstance(expected, list) else float(expected))
    assert "bayes" in page(lines(block))


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        *((XY + question, "both letters") for question in ("E(6/XY)", "E(2^XY)", "E(XY!)")),
        *((COINS + question, "both letters") for question in ("P(ABᶜ)", "P(AB^c)", "P(¬AB)")),
        (AB + "B = false; P(A | B) - P(A | ¬B)", "its opposite"),
        (AB + "B = false; P(A | B); P(A | ¬B)", "its opposite"),
        (RATE + "y[i] ~ Poisson(λ) for i in 1..9; count(y) = 5; sum(y) = 20; E(λ | y)", "9 members"),
        ("θ ~ Beta(1, 1); y ~ Bin(n, θ); n = 5; sum(y) = 3; E(θ | y)", "how many observations"),
        (AB + "P(A ∪ B - A ∩ B)", "takes away"),
        (XY + "P(X > mean(X))", "just one value"),
        ("x = 1, 2; b ~ N(0, 1); y_i ~ N(b x_i / sum(x_i), 1); y = 1, 2; E(b | y)", "just one value"),
        (FOUR + "N ~ U{1, ..., 4}; E(X1 + ... + XN)", "fixed number"),
        (FOUR + "E(3 - X1 + ... + X4)", "cannot read"),
        (FOUR + "E(X1 + ... + X4/4)", "cannot read"),
        ("X_i ~ Bernoulli(0.5), i = 1, 3, ..., 7; E(sum(X))", "cannot read"),
        ("X ~ StudentT(5, 0, 2^2); Var(X)", "its scale"),
        ("n(S) = 40; n(A) = 10; n(B | A) = 5; P(A ∩ B)", "gives a table"),
        ("θ ~ U(0, 1); f(x | θ) = θ^x, x = 0, 1; E(θ | x = 1)", "probabilities"),
        ("X in {1, 2, 3}; P(X = 1) = a; P(X = 2) = 2a; E(X)", "unknown name a"),
        ("P(μ, σ²) ∝ 1/σ²; y ~ N(μ, σ²); n = 9; ȳ = 5; sd(y) = 2; E(μ | ȳ)", "unknown name"),
    ],
)
def test_what_has_two_readings_is_refused(block, cause):
    assert cause in refusal(lines(block)).cause


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (RATE + "where: x + w <= 0.3; y ~ Poisson(λ); E(λ | y)", F(4, 3)),
        ("b ~ N(0, 1); y ~ N(b * (x - x̄), 1); E(b | y)", 0.5 / 1.14),
    ],
)
def test_with_a_file(block, expected, tmp_path, monkeypatch):
    (tmp_path / "d.csv").write_text("x,w,y\n0.1,0.2,1\n0.2,0.1,2\n0.6,0.1,3\n")
    monkeypatch.chdir(tmp_path)
    assert solve(lines("data: d.csv; " + block))[-1].value == pytest.approx(float(expected))


def using(used, block, folder):
    (folder / "m.bayes").write_text(lines(used), encoding="utf-8")
    return lines("use: m.bayes; " + block)


@pytest.mark.parametrize(
    ("used", "block", "expected"),
    [
        (RATE + "X_i ~ Poisson(λ); X = 1, 5, 0", "X = 2, 2; E(X_4 | X)", F(5, 3)),
        ("logit(p) ~ N(0, 1); X ~ Bin(10, p); X = 3", "p ~ Beta(1, 1); E(p | X)", F(1, 3)),
        ("p ~ Beta(1, 9); X ~ Bin(10, p); X = 5", "logit(p) ~ N(0, 1); E(p | X)", 0.5),
        ("A in 1..2; B in 1..2; P(A, B) ∝ A + B", "P(A, B) ∝ A * B; P(A = 1)", F(1, 3)),
    ],
)
def test_a_used_line_is_replaced_whole(used, block, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert solve(using(used, block, tmp_path))[-1].value == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("used", "block"),
    [
        ("A in 1..2; B in 1..2; P(A, B) ∝ A + B", "P(A) ∝ 1; P(A = 1)"),
        ("A in 1..2; B in 1..2; P(A, B) ∝ A + B", "P(B) ∝ 1; P(A = 1)"),
        ("θ ~ MVN([1, 2], [[1, 0.5], [0.5, 1]])", "θ1 ~ N(5, 1); E(θ2)"),
    ],
)
def test_half_of_a_used_joint_prior_is_not_replaced(used, block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "shares one prior" in refusal(using(used, block, tmp_path)).cause


def test_a_formula_in_groups_runs_over_their_labels():
    assert said(GROUPS + "r = 2 λ; E(r[2] | y)").count("(j = 2, 3)") == 2


def test_the_mass_function_of_a_trial_is_conjugate():
    block = "θ ~ U(0, 1); f(x | θ) = θ^x (1 - θ)^(1 - x), x = 0, 1; x = 1, 1, 0; E(θ | x)"
    assert solve(lines(block))[-1].exact == F(3, 5)
