"""Lines that a book's reader would take in one way get that reading; those with two readings are refused."""

import pytest
from scipy import integrate, stats

from support import answer, page, refusal

Y = "y = 2, 4, 4, 6, 5, 7\n"
AB = "P(A) = 0.3\nP(B | A) = 0.9, 0.2\n"
ALONE = "P(A) = 0.3\nP(B) = 0.5\n"
COIN = "θ ~ Beta(1, 1)\nX ~ Binomial(10, θ)\nX = 7\n"
NORMAL = "μ ~ Normal(0, 1)\ny ~ Normal(μ, σ)\nσ = 0.5\ny = 1\n"


def value(text):
    return float(answer(text).value)


def mean_deviation(sd):
    def density(s):
        return stats.norm.pdf([2, 4, 4, 6, 5, 7], 4, sd(s)).prod()

    moment, mass = (
        integrate.quad(lambda s, k=k: s**k * density(s), 0, 5000, points=[1, 5, 50], epsabs=0)[0] for k in (1, 0)
    )
    return moment / mass


@pytest.mark.parametrize("prior", ["P(τ) ∝ 1", "τ ~ Flat()"])
@pytest.mark.parametrize(
    ("spread", "sd"),
    [
        ("τ^2", lambda s: s),
        ("var=τ²/4", lambda s: s / 2),
        ("(2 * τ)^2", lambda s: 2 * s),
        ("precision=1/τ^2", lambda s: s),
        ("var=1 + τ^2", lambda s: (1 + s * s) ** 0.5),
    ],
)
def test_a_squared_deviation_is_positive(prior, spread, sd):
    assert value(f"{Y}y ~ N(4, {spread})\n{prior}\nE(τ | y)") == pytest.approx(mean_deviation(sd), rel=1e-4)


@pytest.mark.parametrize("prior", ["τ ~ Cauchy(0, 5)", "τ ~ Uniform(-1, 5)", "τ in {-1, 1}\nP(τ) ∝ 1"])
def test_a_prior_that_allows_a_negative_deviation_is_refused(prior):
    assert "τ in (0, ∞)" in refusal(f"{Y}y ~ N(4, τ^2)\n{prior}\nmedian(τ | y)").hint


@pytest.mark.parametrize(
    "lines",
    [
        "y ~ N(4, τ^2)\nτ ~ Uniform(0, 5)",
        "y ~ N(4, τ^2)\nτ ~ Cauchy(0, 5)\nτ in (0, ∞)",
        "y ~ N(τ, τ^2)\nτ ~ Normal(4, 1)",
        "y ~ N(4, exp(τ)^2)\nτ ~ Normal(0, 1)",
        "y ~ Normal(4, σ)\nσ ~ InverseGamma(3, 2)",
        "y ~ Normal(4, sd=sigma2)\nsigma2 ~ InverseGamma(3, 2)",
        "y ~ Normal(4, sqrt(v))\nv ~ InverseGamma(3, 2)",
        "y ~ Normal(4, σ2)\nx ~ Normal(4, σ1)\nσ1 = 1\nσ2 = 2",
        "y ~ Normal(4, σ_2)\nσ_2 = 2",
        "y[i] ~ Normal(y0, σ[i]) for i in 1..6\ny0 ~ Normal(0, 1)\nσ = 1, 2, 3, 4, 5, 6",
    ],
)
def test_a_clear_spread_is_read(lines):
    assert "<math" in page(Y + lines)


@pytest.mark.parametrize(
    ("spread", "line"),
    [(name, f"{name} = 4") for name in ("sigma2", "σ2", "tau2", "s2", "sigma_sq", "variance", "prior_var", "분산")]
    + [(name, f"{name} ~ InverseGamma(3, 2)") for name in ("v", "var", "θ")]
    + [
        ("sigma2/4", "sigma2 = 4"),
        ("w", "w = sigma2\nsigma2 = 4"),
        ("sigma2[i]) for i in 1..6 #", "sigma2 = 1, 2, 3, 4, 5, 6"),
    ],
)
def test_a_variance_in_the_place_of_a_deviation_is_refused(spread, line):
    target = "y[i]" if "[i]" in spread else "y"
    assert "var=" in refusal(f"{Y}{target} ~ Normal(0, {spread})\n{line}").hint


def test_a_name_after_the_bar_is_a_condition_and_never_a_level():
    assert answer(NORMAL + "CI(μ | y, σ)").value[0] == pytest.approx(stats.norm(0.8, 0.2**0.5).interval(0.95))
    assert answer(NORMAL + "HDI(μ | y, σ, 50%)").value[0] == pytest.approx(stats.norm(0.8, 0.2**0.5).interval(0.5))
    assert "needs its level" in refusal(NORMAL + "quantile(μ | y, σ)").cause
    assert "90%" in refusal(NORMAL + "level = 0.9\nCI(μ | y, level)").hint


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (AB + "B = false\nP(A or B)", 0.3 + 0.7 * 0.8),
        (AB + "B = false\nP(not (A or B))", 0.7 * 0.2),
        (AB + "B = false\nP(A or B=true)", 0.3 + 0.7 * 0.2),
        (AB + "B = true\nP(A or ¬B)", 0.3 + 0.7 * 0.8),
        (AB + "B = false\nP(A + B >= 1)", 0.3),
        ("S in {a, b, c}\nP(S) = 0.2, 0.3, 0.5\nP(A | S) = 0.1, 0.2, 0.4\nS = b\nP(A or S)", 0.02 + 0.3 + 0.2),
        (COIN + "E(θ | X) - X/10", 8 / 12 - 0.7),
        (COIN + "E(θ * X)", 3.5),
        (COIN + "E(θ * X | X=2)", 0.5),
        (COIN + "P(X > 8)", 2 / 11),
        (COIN + "P(not X)", 10 / 11),
    ],
)
def test_a_name_with_data_means_its_data(text, wanted):
    assert value(text) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "text",
    [
        "P(D = 1) = 0.4\nP(G = 1 | D) = 0.1, 0.8",
        "P(D) = 0.4\nP(G | D) = 0.1, 0.8\nP(G | D = 0)",
        "P(D) = 0.4\nP(G | D) = 0.1, 0.8\nD = 1",
        "P(D) = 0.6, 0.4\nP(D = 1)",
        "P(D) = 0.4\nP(G | D) =\n  0: 0.9, 0.1\n  1: 0.2, 0.8\nP(G = 1)",
        "P(X0) = 0.5\nP(X[t] = 1 | X[t-1]) = 0.1, 0.8 for t in 1..3",
    ],
)
def test_a_list_by_position_needs_the_order_of_zero_and_one(text):
    assert "in {0, 1}" in refusal(text).hint


def test_events_stay_events_where_a_question_sets_one_to_1():
    assert value("P(D) = 0.4\nP(G | D) = 0.1, 0.8\nP(G | D = 1)") == pytest.approx(0.1)


@pytest.mark.parametrize(("states", "wanted"), [("{0, 1}", 0.1), ("{1, 0}", 0.8), ("{true, false}", 0.8)])
def test_a_line_of_states_gives_the_order(states, wanted):
    assert value(f"D in {states}\nP(D = 1) = 0.4\nP(G = 1 | D) = 0.1, 0.8\nP(G = 1 | D = 0)") == pytest.approx(wanted)


@pytest.mark.parametrize(
    "question", ["P(A ∪ B)", "P(A, B)", "P(A | B)", "MAP(*)", "marginals(* | A)", "A ⊥ B", "1 - P(A ∩ B)", "E(A * B)"]
)
def test_independence_is_not_assumed(question):
    assert "independent: A, B" in refusal(ALONE + question).hint
    answer(f"{ALONE}independent: A, B\n{question}")


def test_independence_that_is_stated_or_drawn():
    assert value(ALONE + "independent: A, B\nP(A ∪ B)") == pytest.approx(0.65)
    assert value(ALONE + "P(A) + P(B)") == pytest.approx(0.8)
    assert value("A ~ Poisson(2)\nB ~ Poisson(3)\nP(A > B)") == pytest.approx(stats.skellam(2, 3).sf(0))
    assert value("X, Y in 1..3\nP(X) = 1/3, 1/3, 1/3\nP(Y) = 1/3, 1/3, 1/3\nP(X + Y = 4)") == pytest.approx(1 / 3)
    assert "A, C" in refusal(ALONE + "P(C) = 0.1\nindependent: A, B\nindependent: B, C\nP(A, C)").cause
    assert "does not make A and B independent" in refusal(AB + "independent: A, B").cause


@pytest.mark.parametrize(
    "line", ["N in {500, 1,200}\nP(N) ∝ 1", "N in 1..2000\nP(N) ∝ 1\nP(N in {500, 1,200})", COIN + "vary X: 7, 1,200"]
)
def test_a_comma_that_could_mark_thousands_is_refused(line):
    assert "1,200 could be one number or a list" in refusal(line).cause


def test_a_set_typed_without_spaces_is_a_list():
    assert value("N in {100,200,600}\nP(N) ∝ 1\nE(N)") == 300


@pytest.mark.parametrize("states", ["θ in {0.25, 0.5}\nP(θ) = 0.5, 0.5", "θ in 0..1\nP(θ) ∝ 1"])
def test_a_new_distribution_replaces_the_used_states(states, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coin.bayes").write_text(f"{states}\nX ~ Binomial(10, θ)\nX = 7", encoding="utf-8")
    assert value("use: coin.bayes\nθ ~ Uniform(0, 1)\nE(θ | X)") == pytest.approx(2 / 3)


@pytest.mark.parametrize("check", ["MAP(A, B) == {A=false}", "MAP(*) == ¬A", "marginals(*) ≈ {A=[0.3, 0.7]}"])
def test_a_check_names_every_variable(check):
    assert refusal(AB + check).cause == "the check leaves out B"


def test_the_page_says_where_independence_is_used():
    assert "given as independent" in page(ALONE + "independent: A, B\nP(A ∪ B)")
    assert "takes them to be independent" in page(ALONE + "P(C | A, B) = 0.9, 0.5, 0.5, 0.1\nP(C)")
    assert "takes them to be independent" in page(ALONE + "C = A or B\nP(C)")
    assert "independent" not in page(ALONE + "P(A)\nshow: tables, answer")


def test_an_error_is_wholly_korean():
    error = refusal("P(A) = 0.5\nP(A) = 0.4\nθ ~ Beta(1, 1)\nθ ~ Beta(2, 2)")
    assert error.cause_in("ko") == "θ의 분포를 3번째 줄에서 이미 정했다"
