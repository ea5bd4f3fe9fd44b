"""What a page shows beside an answer: summaries, plots, rival priors and `after:`."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from bayes_core.errors import NotationError
from mkdocs_bayes.document import Figure, Table
from mkdocs_bayes.figures import Columns, Contours, Intervals
from tests.support import answer, document, page, refusal

COIN = "θ ~ Beta(2, 2)\nX ~ Binomial(10, θ)\nX = 7\n"
TOSSES = "θ ~ Beta(1, 1)\ny ~ Bernoulli(θ)\ny = 1, 0, 1, 1, 1, 0, 1, 1\n"


def blocks(text, kind):
    return [block for section in document(text).sections for block in section.body if isinstance(block, kind)]


def drawings(text):
    return [figure.drawing for figure in blocks(text, Figure)]


def cells(table):
    return [[getattr(cell, "tex", cell) for cell in row[1:]] for row in table.rows]


def test_the_summary_sets_prior_beside_posterior():
    (table,) = blocks(COIN + "P(θ | X)\nE(θ | X)\nSD(θ | X)", Table)
    assert cells(table)[:3] == [["0.5", "0.6429"], ["0.5", "0.6667"], ["0.2236", "0.1237"]]


def test_a_moment_that_does_not_exist_is_a_dash():
    (table,) = blocks("μ ~ Cauchy(0, 1)\nmedian(μ)", Table)
    assert cells(table)[0] == cells(table)[2] == ["—"]


def test_the_plot_has_prior_likelihood_and_the_shaded_posterior():
    (plot,) = drawings(COIN + "P(0.5 < θ < 0.8 | X)\nE(θ | X)")
    points = np.array([0.3, 0.7])
    for curve, shape in zip(plot.marks, [(2, 2), (8, 4), (9, 5)], strict=True):
        assert curve.height(points) == pytest.approx(stats.beta(*shape).pdf(points), rel=1e-4)
    assert plot.marks[-1].shaded[0] == pytest.approx((0.5, 0.8))


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("μ ~ Normal(0, 1000)\ny ~ Normal(μ, 0.5)\nP(μ | y = 70)", stats.norm(70, 0.5)),
        ("μ ~ Cauchy(0, 1)\nP(μ > 1)", stats.cauchy()),
        ("μ ~ Gamma(0.5, 2)\nP(μ)", stats.gamma(0.5, scale=0.5)),
    ],
)
def test_the_axis_finds_the_posterior(text, oracle):
    (plot,) = drawings(text)
    assert oracle.cdf(plot.x.high) - oracle.cdf(plot.x.low) > 0.9
    assert plot.x.high - plot.x.low < 15 * (oracle.ppf(0.75) - oracle.ppf(0.25))


def test_a_strict_bound_leaves_its_own_column_unshaded():
    (plot,) = drawings(COIN + "Y ~ Binomial(5, θ)\nP(Y > 3 | X)")
    (columns,) = plot.marks
    ((low, high),) = columns.shaded
    assert isinstance(columns, Columns)
    assert [k for k in columns.positions if low <= k <= high] == [4, 5]


def test_two_parameters_get_contours():
    text = "μ ~ Flat()\nσ in (0, ∞)\nP(σ) ∝ 1/σ\ny ~ Normal(μ, σ)\ny = 4.8, 5.6, 5.1, 4.4, 5.9\nP(μ, σ | y)"
    (plot,) = drawings(text)
    assert isinstance(plot.marks[0], Contours)
    assert plot.x.low < 5.16 < plot.x.high


def test_groups_shrink_towards_each_other():
    text = (
        "μ ~ Flat()\nθ[j] ~ Normal(μ, 1) for j in 1..3\ny[j] ~ Normal(θ[j], 1) for j in 1..3\ny = -4, 0, 4\nE(θ1 | y)"
    )
    (groups,) = [each for each in drawings(text) if isinstance(each, Intervals)]
    assert [each.observed for each in groups.estimates] == [-4, 0, 4]
    assert [each.centre for each in groups.estimates] == pytest.approx([-2, 0, 2], abs=0.02)


def test_a_long_bayes_table_is_shortened():
    html = page("N in 1..100000\nP(N) ∝ 1/N\nx ~ DiscreteUniform(1, N)\nx = 30, 60, 90\nE(N | x)", ("en",))
    assert "100,000 rows" in html
    assert len(html) < 40_000


def test_a_narrow_interval_gets_the_digits_that_tell_its_ends_apart():
    assert "1000.002" in page("μ ~ Normal(1000, 0.001)\nCI(μ)", ("en",))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("θ ~ Uniform(0, 1)\nHDI(θ, 50%)", "not unique"),
        ("θ ~ Beta(1/2, 1/2)\nHDI(θ)", "2 pieces"),
        ("μ ~ Normal(0, 1)\ny ~ Normal(μ, 1)\ny = 1\nP(y)", "a density, not a probability"),
        ("X ~ Poisson(3)\nCI(X)", "more than was asked for"),
    ],
)
def test_an_answer_is_qualified(text, words):
    assert words in page(text, ("en",))


def test_rivals_are_answered_and_weighed():
    text = "θ ~ Beta(1, 1) vs Beta(10, 10)\nX ~ Binomial(10, θ)\nX = 7\nE(θ | X)"
    assert answer(text).result == {"Beta(1, 1)": Fraction(8, 12), "Beta(10, 10)": Fraction(17, 30)}
    evidence = stats.betabinom(10, 10, 10).pmf(7)
    assert cells(blocks(text, Table)[-1]) == [["0.09091", "1"], [f"{evidence:.4f}", f"{11 * evidence:.3f}"]]


def test_a_rival_may_rule_out_the_data():
    text = "θ ~ Uniform(0, 1) vs Uniform(0, 10)\ny ~ Uniform(0, θ)\ny = 3\nP(y)"
    assert list(answer(text).value.values()) == pytest.approx([0, np.log(10 / 3) / 10])


def test_after_shows_the_belief_at_each_count():
    text = TOSSES + "after: 1, 2\nP(θ | y)\nE(θ | y)"
    assert [row[0] for row in cells(blocks(text, Table)[0])] == ["0.6667", "0.5", "0.7"]
    assert [len(plot.marks) for plot in drawings(text)] == [3]


@pytest.mark.parametrize("text", [TOSSES + "after: 9\nP(θ | y)", COIN + "after: 1\nP(θ | X)"])
def test_after_needs_that_many_observations(text):
    assert isinstance(refusal(text), NotationError)


def test_a_group_on_a_grid_is_answered_by_its_means():
    text = "μ ~ Cauchy(0, 5)\nθ[j] ~ Normal(μ, 1) for j in 1..2\n"
    text += "y[j] ~ Normal(θ[j], 1) for j in 1..2\ny = -4, 4\nP(θ | y)"
    assert answer(text).value == pytest.approx({"θ1": -2, "θ2": 2}, abs=1e-6)
    assert [type(each) for each in drawings(text)][-1] is Intervals


def test_an_interval_in_symbols_has_a_result():
    text = "symbols: n, a, b\nθ ~ Uniform(0, 1)\nX ~ Binomial(n, θ)\nshow: answer\nP(a < θ < b | X)"
    assert r"\int_{a}^{b}" in page(text, ("en",))


def test_after_follows_each_rival_prior():
    text = TOSSES.replace("Beta(1, 1)", "Beta(1, 1) vs Beta(4, 4)") + "after: 1\nE(θ | y)"
    tables = [table for table in blocks(text, Table) if table.caption]
    assert [[row[0] for row in cells(table)] for table in tables] == [["0.6667", "0.7"], ["0.5556", "0.625"]]


def test_after_follows_each_share_of_a_dirichlet():
    text = "θ ~ Dirichlet(1, 1, 2)\nc ~ Categorical(θ)\nc = 1, 1, 2, 3\nafter: 1\nP(θ | c)"
    assert [cells(table)[0][0] for table in blocks(text, Table) if table.caption] == ["0.4", "0.2", "0.4"]
