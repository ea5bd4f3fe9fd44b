"""Each case holds its own checks, whose values were computed apart from this project."""

import re
from pathlib import Path

import pytest

from bayes_core import solve
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError
from support import answer, page, refusal

FOLDER = Path(__file__).parent / "cases"
CASES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*/*.bayes"))}
each_case = pytest.mark.parametrize("text", CASES.values(), ids=CASES)


@each_case
def test_a_case_renders_in_both_languages_and_the_same_each_time(text):
    html = page(text)
    assert all(part in html for part in ("<math", 'lang="ko"', 'lang="en"'))
    assert page(text) == html


@pytest.mark.parametrize("name", [name for name in CASES if name != "monty-hall"])
def test_a_page_in_english_has_no_korean(name):
    assert re.findall("[가-힣]+", page(CASES[name], languages=("en",))) == []


@each_case
def test_a_wrong_digit_fails_each_check(text):
    lines = text.splitlines()
    for position, line in enumerate(lines):
        if re.search(r"(≈|~=|==) [\d./]+$", line):
            last_digit_off = line[:-1] + str((int(line[-1]) + 4) % 9 + 1 if line[-1] != "5" else 2)
            if last_digit_off != line:
                error = refusal("\n".join([*lines[:position], last_digit_off, *lines[position + 1 :]]))
                assert (error.place.line, "fails" in error.cause) == (position + 1, True)
    assert solve(text)


def test_the_answers_that_the_cases_give_in_comments():
    assert answer(CASES["separation"]).value == ["X2", "X6", "X8"]
    assert answer(CASES["kidney-stones"]).value == [["Large"]]
    pieces = answer(CASES["two-pieces"]).value
    assert pieces == [pytest.approx(piece, abs=5e-6) for piece in ([0, 0.46077], [0.53923, 1])]
    assert isinstance(refusal(CASES["sprinkler"] + "\nP(C | ¬S, ¬R, W)"), ImpossibleEvidenceError)
    assert isinstance(refusal(CASES["bioassay"] + "\nE(-α/β | y)"), NoAnswerError)
    assert solve(CASES["coin-symbolic"].rstrip() + " == Beta(X + 1, n - X + 1)")
