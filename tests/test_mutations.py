"""A valid block, damaged at random, gives a page or one of our errors: never a traceback or a NaN."""

import json
import random
import re
from pathlib import Path

import pytest

from bayes_core import BayesError
from bayes_core.answers.report import as_json, as_text
from bayes_core.notation.reader import read_problem
from bayes_core.solver import Solver
from mkdocs_bayes.explain.block import explain_block
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.html import document_template
from mkdocs_bayes.render.wording import Wording

CASES = {
    path.stem: re.sub(r"#.*|(≈|~=|==) .*", "", path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parent / "cases").glob("*/*.bayes"))
}
LINES = sorted({line for text in CASES.values() for line in text.splitlines() if line.strip()})
TOKEN = re.compile(r"[\d.]+|\w+|\s+|.", re.DOTALL)
NUMBERS = ["0", "1", "2", "-1", "0.5", "1/3", "1e-9", "1e9", "1e-300", "1e299", "7", "1000", "inf", "99.99%"]
SIGNS = [*"()[]{},|=~<>+-*/^¬∝⊥²'\":", "..", "->", "<->", " in ", " or ", " vs ", " for i in 1..2", "do(", "[i]", "\n"]
WORDS = "P E Var SD mode median CI HDI BF MAP marginals Beta Gamma Normal Uniform Poisson Bernoulli Cauchy Flat exp log"
OPTIONS = [
    "method: enumeration",
    "method: quadrature",
    "method: table",
    "method: elimination",
    "numbers: fractions",
    "digits: 8",
    "digits: 1",
    "after: 1, 2",
    "show: exercise",
    "factorize",
    "marginals(*)",
    "MAP(*)",
]


def mutated(text, generator):
    for _ in range(generator.choice([1, 1, 2, 3])):
        tokens, lines = TOKEN.findall(text), text.splitlines()
        names = [token for token in tokens if token[0].isalpha()] or ["X"]
        kind = generator.random()
        if kind < 0.7:
            at = generator.choice([position for position, token in enumerate(tokens) if not token.isspace()] or [0])
            if kind < 0.15:
                replacement = generator.choice(["", generator.choice(SIGNS), tokens[at] + generator.choice(SIGNS)])
            elif tokens[at][0].isdigit():
                replacement = generator.choice(NUMBERS + names[:2])
            elif tokens[at + 1 : at + 2] == ["("]:
                replacement = generator.choice(WORDS.split())
            else:
                replacement = generator.choice(names) if tokens[at][0].isalpha() else tokens[at]
            text = "".join([*tokens[:at], replacement, *tokens[at + 1 :]])
        elif kind < 0.8 and len(lines) > 1:
            text = "\n".join(generator.sample(lines, len(lines) - 1))
        else:
            question = f"{generator.choice(WORDS.split()[:11])}({generator.choice(names)} | {generator.choice(names)})"
            text += "\n" + generator.choice([generator.choice(LINES), generator.choice(OPTIONS), question])
    return text


def outcome(text):
    try:
        problem = read_problem(text)
        answers = Solver(problem).answers()
        wording = Wording((Catalogue.built_in("ko", 0), Catalogue.built_in("en", 1)))
        html = document_template(explain_block(problem, answers), "bayes-1").filled(wording)
    except BayesError as error:
        return error
    assert len(json.loads(as_json(answers))) == len(answers)
    return html + "".join(as_text(answer, 4) for answer in answers)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CASES)
def test_a_damaged_block_gives_a_page_or_a_placed_error(name):
    generator = random.Random(name)
    for _ in range(40):
        text = mutated(CASES[name], generator)
        found = outcome(text)
        assert not re.search(r"\bnan\b", str(found), re.IGNORECASE), text
        if isinstance(found, BayesError):
            assert 1 <= found.place.line <= len(text.splitlines()), text
