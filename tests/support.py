"""Short ways to solve and render a block."""

import pytest

from bayes_core import BayesError, solve
from bayes_core.notation.reader import read_problem
from bayes_core.solver import Solver


def answer(text):
    return solve(text)[-1]


def document(text):
    from mkdocs_bayes.explain.block import explain_block

    problem = read_problem(text)
    return explain_block(problem, Solver(problem).answers())


def page(text, languages=("ko", "en")):
    from mkdocs_bayes.language.catalogue import Catalogue, built_in_sentences
    from mkdocs_bayes.render.html import document_template
    from mkdocs_bayes.render.wording import Wording

    catalogues = [Catalogue(each, at, built_in_sentences(each), len(languages)) for at, each in enumerate(languages)]
    return str(document_template(document(text), "bayes-1").filled(Wording(tuple(catalogues))))


def refusal(text):
    with pytest.raises(BayesError) as caught:
        solve(text)
    return caught.value
