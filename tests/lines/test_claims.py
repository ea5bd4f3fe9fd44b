"""What a page says in words and pictures about its answer is true."""

import re

import pytest
from scipy import stats

from bayes_core import solve
from bayes_core.answers.report import as_text
from bayes_core.notation.reader import read_problem
from bayes_core.vary import frames_of
from mkdocs_bayes import document as d
from mkdocs_bayes.explain.block import explain_block, inline_answer
from mkdocs_bayes.explain.equations import equal, equation, proportional
from mkdocs_bayes.figures import Intervals, Plot
from mkdocs_bayes.language.catalogue import built_in_sentences
from mkdocs_bayes.render.frames import steadied
from mkdocs_bayes.render.plot_layout import fitted_height
from support import document


def blocks_in(blocks):
    for block in blocks:
        yield block
        yield from blocks_in(getattr(block, "body", ()))


def said(text, language="en"):
    """The page as words and TeX."""
    sentences = built_in_sentences(language)

    def spelled(item):
        match item:
            case d.Phrase(key, slots):
                return re.sub(r"\{(\w+)\}", lambda slot: spelled(dict(slots)[slot[1]]), str(sentences[key]))
            case d.Line(left, relation, pieces, reason):
                return f"{left} {relation} {''.join(map(spelled, pieces))} {spelled(reason)}"
            case d.Figure(drawing, description):
                return spelled(
                    [description, *(getattr(each, "shaded_label", None) for each in getattr(drawing, "marks", ()))]
                )
            case list() | tuple():
                return " ".join(map(spelled, item))
        parts = ("title", "tex", "text", "items", "lines", "header", "rows", "body")
        return (
            item if isinstance(item, str) else spelled([getattr(item, each) for each in parts if hasattr(item, each)])
        )

    return spelled(document(text.replace("; ", "\n")).sections)


def test_the_builder_calls_nothing_equal_after_a_rounded_side():
    sides = equal("a"), equal("a"), proportional("b"), equal("0.33", is_exact=False), equal("1/3")
    assert [line.relation for line in equation("x", *sides)] == ["=", r"\propto", r"\approx", r"\approx"]


@pytest.mark.parametrize(
    ("asked", "state", "count", "odds"), [("¬F", r"\neg f", "800", "0.4444"), ("F", "f", "1,800", "2.25")]
)
def test_odds_and_frequencies_are_those_of_the_asked_state(asked, state, count, odds):
    text = said(f"P(F) = 0.9; P(G | F) = 0.8, 0.2; P({asked} | ¬G)")
    assert f"Among those, {count} have {state}." in text
    assert re.search(re.escape(rf"\frac{{P({state} \mid \neg g)}}") + ".{0,70}" + re.escape(odds), text)


@pytest.mark.parametrize("question", ["P(S | F = 193)", "F = 193; P(F)"])
def test_a_density_is_not_written_as_a_probability(question):
    block = "S in {1, 2}; P(S) = 1/2, 1/2; m = 190, 196; F ~ Normal(m[S], 7); " + question
    assert "p(F{=}193" in said(block)
    assert "P(F{=}193" not in said(block)
    assert "densit" in said(block)
    assert "밀도" in said(block, "ko")


COIN = "θ ~ Beta(2, 2); X ~ Binomial(10, θ); Z ~ Binomial(10, θ); X = 7; "


@pytest.mark.parametrize(("question", "is_unused"), [("E(θ | X) - E(θ)", False), ("E(θ) - Var(θ)", True)])
def test_data_are_unused_only_if_no_part_uses_them(question, is_unused):
    assert ("the data given for X" in said(COIN + question)) == is_unused


@pytest.mark.parametrize(("event", "counts"), [("A > B", []), ("A = 2 or B = 1", []), ("A * B = 6", ["4"])])
def test_only_a_finite_event_has_its_cases_counted(event, counts):
    assert re.findall(r"holds in (\S+) cases", said(f"A ~ Poisson(2); B ~ Poisson(3); P({event})")) == counts


def test_joint_weights_and_tied_bars():
    text = said("A in {0, 1}; B in {0, 1}; P(A, B) ∝ 1 + 9 * (A = B); P(B = 1)")
    assert "The weights given for (A, B)" in text
    assert "longest" not in text
    assert "shared by 0 1" in text


@pytest.mark.parametrize("question", ["P(μ | y)", "E(μ | y)", "mode(μ | y)", "median(μ | y)"])
def test_a_narrow_posterior_keeps_its_digits(question):
    """The mean is (1000/100 + 2000.93/0.01) / (1/100 + 2/0.01) = 1000.46498, and the SD is 0.07."""
    text = f"μ ~ Normal(1000, 10)\ny ~ Normal(μ, 0.1)\ny = 1000.42, 1000.51\n{question}"
    (answer,) = solve(text)
    (result,) = (each for each in document(text).sections[-1].body if isinstance(each, d.Notice))
    assert re.search(r"≈ 1000.465|Normal\(6670100/6667,", as_text(answer, 4))
    assert "1000.465" in repr(inline_answer(read_problem(text), answer))
    assert "1000.465" in repr(result)
    assert not re.search(r"\\approx (\\mathrm\{N\}\()?1000[ ,]", said(text))


def test_the_terminal_keeps_the_digits_of_a_rounded_parameter():
    (answer,) = solve("μ ~ Normal(1000, 10)\ny ~ Normal(μ, log(1.1))\ny = 1000.42, 1000.51\nP(μ | y)")
    assert "Normal(1000.465," in as_text(answer, 4)


@pytest.mark.parametrize("spreads", ["0.1, 1, 10", "0.001, 1"])
def test_no_position_of_a_control_leaves_the_plot_blank(spreads):
    problem = read_problem(
        f"μ ~ Normal(0, t)\ny ~ Normal(μ, 1)\ny = 2\nt = 1\nvary y: 0..5\nvary t: {spreads}\nP(μ | y)"
    )
    for sections in steadied([explain_block(each.problem, each.answers()).sections for each in frames_of(problem)]):
        drawings = [each.drawing for each in blocks_in(sections) if isinstance(each, d.Figure)]
        (plot,) = (each for each in drawings if isinstance(each, Plot))
        (posterior,) = (mark for mark in plot.marks if mark.role == "posterior")
        assert fitted_height(Plot(plot.x, [posterior])) > (plot.y.high if plot.y else fitted_height(plot)) / 25


@pytest.mark.parametrize(
    ("question", "english", "korean"),
    [
        ("CI(θ | X, 89%)", "89% credible interval", "89% 신용구간"),
        ("HDI(θ | X, 89%)", "89% equal-tailed interval", "89% 등꼬리 구간"),
        ("CI(Z | X, 89%)", "prediction interval", "예측구간"),
        ("HDI(Z | X, 89%)", "highest-density interval", "최고밀도 구간"),
    ],
)
def test_an_interval_has_its_own_name_and_level(question, english, korean):
    both = said(COIN + question) + said(COIN + question, "ko")
    assert english in both
    assert korean in both
    assert "95%" not in both
    assert "Z |" not in question or not re.search("credible|신용|최고사후", both)


def test_a_group_is_plotted_at_the_asked_level():
    text = "θ[j] ~ Beta(1, 1) for j in 1..3\ny[j] ~ Bin(9, θ[j]) for j in 1..3\ny = 2, 5, 7\nCI(θ | y, 80%)"
    drawings = (each.drawing for each in blocks_in(document(text).sections) if isinstance(each, d.Figure))
    (first,) = (each.estimates[0] for each in drawings if isinstance(each, Intervals))
    assert (first.low, first.high) == pytest.approx(stats.beta(3, 8).interval(0.8))


GROUPS = "g = west, east, west, east, east; y = 1, 0, 1, 1, 0; "
HIERARCHY = "μ ~ N(0, 1); τ ~ Exp(1); s ~ Exp(1); y = 1, 3, 2, 6; "


def test_a_condition_in_arithmetic_is_an_indicator():
    text = said("p ~ N(3, 1); gain = 2 * (2 <= p); E(gain)")
    assert r"2 \cdot \mathbf{1}[2 \le p]" in text
    assert r"(2 \le p)" not in text


def test_a_value_after_the_bar_stays_in_the_steps_for_groups():
    text = said(HIERARCHY + "θ[j] ~ Normal(μ, τ) for j in 1..4; y[j] ~ Normal(θ[j], s) for j in 1..4; E(μ | y, τ=2)")
    assert r"p(y_{j} \mid {\mu}, s, {\tau}{=}2)" in text
    assert r"p({\theta}_{j} \mid {\mu}, {\tau}{=}2)" in text


@pytest.mark.parametrize("law", ["y ~ Bernoulli(logistic(a[g]))", "σ ~ Exp(1); y ~ Normal(a[g], σ)"])
def test_the_working_calls_a_group_by_its_name(law):
    text = said(f"{GROUPS}a[g] ~ Normal(0, 1); {law}; E(a[west] | y)")
    assert not re.search(r"a_\{[12]\}|\ba[12]\b", text)


@pytest.mark.parametrize(("prior", "is_flat"), [("N(0, 1)", False), ("Flat()", True)])
def test_only_a_flat_prior_is_called_flat(prior, is_flat):
    model = f"a ~ {prior}; b ~ N(0, 1); σ ~ Exp(1); x = 1, 2, 3, 4; y ~ Normal(a + b x, σ); y = 1, 3, 2, 6"
    assert ("flat prior of" in said(f"{model}; E(b | y)")) == is_flat


def test_a_row_of_correlated_data_is_explained():
    text = said("θ ~ MVN(0, [[1, 0], [0, 1]]); y ~ MVN(θ, [[4, 2], [2, 4]]); y = 1, 2; E(θ1 | y)")
    assert "given those before it" in text
    assert r"\text{var}\ 3" in text


def test_the_trellis_is_described_in_the_readers_language_and_rounds_half_up():
    chain = "P(R_1) = 0.315; P(R_t | R_{t-1}) = 0.7, 0.3; P(U_t | R_t) = 0.9, 0.2; U = true, true; MAP(R | U)"
    assert "R1=true" not in said(chain, "ko")
    figures = (each for each in blocks_in(document(chain.replace("; ", "\n")).sections) if isinstance(each, d.Figure))
    assert "0.284" in [node.note for each in figures for node in each.drawing.nodes]


def test_an_exercise_shows_its_utility_and_labels_outside_the_solution():
    model = "P(F) = 0.2; P(W | F) = 0.9, 0.1; A in {cover, leave}; U(A, F) = -1, -1, -8, 0; argmax(A, E(U))"
    labels = "label cover: 덮기 // Cover up; label leave: 두기 // leave"
    block = f"{model}\ndecision: A\n{labels}\nshow: exercise, graph, answer"
    problem = document(block.replace("; ", "\n")).sections[0].body
    (figure,) = (each for each in problem if isinstance(each, d.Figure))
    assert [node.name for node in figure.drawing.nodes if node.role == "utility"] == ["U"]
    assert d.Paragraph(d.Translations(("A = cover: 덮기, A = leave: 두기", "A = cover: Cover up"))) in problem


@pytest.mark.parametrize(
    ("question", "is_idle"), [("E(a[west] | y)", True), ("E(a[west] | y) - E(a[east] | y)", False)]
)
def test_data_are_called_idle_only_if_no_part_of_the_question_uses_them(question, is_idle):
    text = said(f"{GROUPS}a[g] ~ Normal(0, 1); y ~ Normal(a[g], 1); {question}")
    assert ("do not change the answer" in text) == is_idle
