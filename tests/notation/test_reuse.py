"""`use:` starts from another model, and reads nothing outside the project."""

import gzip
from fractions import Fraction

import pytest

from bayes_core import limits
from bayes_core.errors import BayesError, LimitError
from bayes_core.notation.reader import read_problem
from bayes_core.solver import Solver
from support import answer, refusal

TEST = "label S: 병 // Sick\nP(S) = 0.01\nP(T | S) = 0.9\nP(T | ¬S) = 0.1\nT = false\nP(S | T) == 1/892\n"
NETWORK = """
variable Node_1 { type discrete [2] { yes, no }; }
variable theta { type discrete [2] { low, high }; }
probability (Node_1) { table 0.25, 0.75; }
probability (theta | Node_1) { (yes) 0.5, 0.5; (no) 0.1, 0.9; }
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / "models").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def after_test(text):
    problem = read_problem("use: test\n" + text, named={"test": read_problem(TEST)})
    return problem, [each.exact for each in Solver(problem).answers()]


def test_a_named_model_brings_its_labels_and_data_but_no_question():
    problem, answers = after_test("P(T)")
    assert answers == [Fraction("0.892")]
    assert problem.model.labels["S"] == ("병", "Sick")


def test_a_line_replaces_only_its_counterpart():
    assert after_test("P(T | ¬S) = 0\nT = true\nP(T)")[1] == [Fraction("0.009")]


def test_a_table_with_other_parents_replaces_the_whole_table():
    assert after_test("P(T) = 0.25\nP(T)")[1] == [Fraction("0.75")]


def test_a_value_and_a_symbol_replace_each_other():
    symbolic = read_problem("symbols: n\nX ~ Binomial(n, 0.5)")
    numeric = read_problem("use: a\nn = 3", named={"a": symbolic})
    again = read_problem("use: b\nsymbols: n", named={"b": numeric})
    assert [(each.model.symbols, each.model.constants) for each in (numeric, again)] == [((), {"n": 3}), (("n",), {})]


def test_paths_start_from_the_file_that_names_them(project):
    (project / "models" / "base.bayes").write_text(TEST.replace("¬", "not "), encoding="cp949")
    (project / "models" / "rare.bayes").write_text("use: base.bayes\nP(S) = 0.5")
    assert answer("use: models/rare.bayes\nP(S | T)").exact == Fraction(1, 10)


def test_an_error_in_a_used_file_has_that_file_and_line(project):
    (project / "models" / "bad.bayes").write_text("P(A) = 0.5\n\nP(B | A) = 2, 0")
    assert str(refusal("use: models/bad.bayes")).startswith("models/bad.bayes:3: 2 is not a probability")


def test_a_network_file_keeps_its_names_and_takes_a_new_row(project):
    (project / "net.bif").write_text(NETWORK)
    assert answer("use: net.bif\nP(theta=low | Node_1)").value == pytest.approx(0.5)
    assert answer("use: net.bif\nP(θ | ¬Node1) = 0.3, 0.7\nP(theta=low)").value == pytest.approx(0.35)
    assert answer("use: net.bif\nblanket(theta)").value == ["Node_1"]


def test_files_that_use_each_other_are_refused(project):
    (project / "a.bayes").write_text("use: b.bayes")
    (project / "b.bayes").write_text("use: a.bayes")
    assert "a.bayes -> b.bayes -> a.bayes" in refusal("use: a.bayes").cause


@pytest.mark.parametrize("line", ["use: {}", 'y ~ Normal(0, 1)\ny = column("{}", "y")'])
@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_nothing_outside_the_project_is_read(project, line, way):
    outside = project.parent / "outside.bayes"
    outside.write_text("private words")
    (project / "link.bayes").symlink_to(outside)
    error = refusal(line.format({"relative": "../outside.bayes", "absolute": outside, "link": "link.bayes"}[way]))
    assert "outside the project's folder" in error.cause
    assert "private words" not in str(error)


def test_a_file_is_measured_after_decompression(project):
    (project / "big.bif.gz").write_bytes(gzip.compress(b" " * (limits.FILE_BYTES + 1), compresslevel=1))
    assert isinstance(refusal("use: big.bif.gz"), LimitError)


def test_a_missing_file_suggests_its_neighbour(project):
    (project / "alarm.bayes").write_text(TEST)
    assert refusal("use: alarn.bayes").hint == "Did you mean alarm.bayes?"


@pytest.mark.parametrize(
    ("used", "states"),
    [
        ("G in {a, b}\nP(G) = 0.2, 0.8", "G in {b, a}"),
        ("G in {a, b}\nG ~ Categorical(0.2, 0.8)", "G in {b, a}"),
        ("P(G) = 0.5\nP(A | G) = 0.9, 0.1", "G in {false, true}\nP(G) = 0.5"),
    ],
)
def test_new_states_never_reorder_the_numbers_of_a_used_model(used, states):
    with pytest.raises(BayesError, match=r":2: this line changes the states of G"):
        read_problem(f"use: m\n{states}", named={"m": read_problem(used)})


def test_the_states_of_a_file_change_only_with_their_tables(project):
    (project / "net.bif").write_text(NETWORK)
    assert "changes the states of theta" in refusal("use: net.bif\ntheta in {high, low}").cause
    assert answer("use: net.bif\ntheta in {low, high}\nP(theta=low)").value == pytest.approx(0.2)
    assert answer("use: net.bif\ntheta in {high, low}\nP(theta) = 0.3, 0.7\nP(theta=low)").value == pytest.approx(0.7)


def test_a_symbol_does_not_silently_drop_a_used_distribution():
    with pytest.raises(BayesError, match="T is listed under symbols"):
        after_test("symbols: T\nP(S | T)")


def test_one_member_of_used_data_can_be_replaced():
    used = read_problem("P(y[i]) = 0.25 for i in 1..2\ny = true, false")
    problem = read_problem("use: m\ny2 = true\nP(y)", named={"m": used})
    assert Solver(problem).answers()[0].exact == Fraction(1, 16)
