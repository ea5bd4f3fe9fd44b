from itertools import product
from random import Random

import numpy as np
import pytest

from mkdocs_bayes.document import Figure, Math
from structure.random_models import RandomGraph, RandomNetwork
from support import answer, document, page

EIGHT = "X1 -> X3 -> X6 -> X7\nX2 -> X4 -> X6 -> X8\nX2 -> X5 -> X8\n"
NESTED = """
symbols: J, N
μ ~ Normal(0, 1)
θ[j] ~ Normal(μ, 1) for j in 1..J
y[j, i] ~ Normal(θ[j], 1) for j in 1..J, i in 1..N
"""


def diagram(text):
    blocks = (block for section in document(text).sections for block in section.body)
    return next(block.drawing for block in blocks if isinstance(block, Figure))


def test_eight_nodes_need_18_parameters_against_255():
    step = answer(EIGHT + "factorize").steps[-1]
    assert (step.result, step.joint_parameters, sum(step.chain_counts)) == (18, 255, 255)


@pytest.mark.parametrize("seed", range(10))
def test_the_count_is_the_dimension_of_the_family_of_distributions(seed):
    random = Random(seed)
    graph = RandomGraph.drawn(random, 4, 0.5)
    network = RandomNetwork(random, graph.names, graph.arrows)

    def joint():
        return np.array([weight for _, weight in network.worlds({})])

    start, directions = joint(), []
    for cells in network.rows.values():
        for one, other in product(range(len(cells)), repeat=2):
            shift = cells[one] / 2
            cells[one] -= shift
            cells[other] += shift
            directions.append((joint() - start).astype(float))
            cells[other] -= shift
            cells[one] += shift
    assert answer(network.text + "factorize").value == np.linalg.matrix_rank(directions)


@pytest.mark.parametrize("model", ["θ ~ Beta(1, 1)\nX ~ Bernoulli(θ)", "X -> Y\nX <-> Y", NESTED])
def test_nothing_is_counted_without_finite_tables(model):
    assert answer(model + "\nfactorize").value is None
    assert "are not counted" in page(model + "\nfactorize", ["en"])


def test_a_plate_counts_each_member():
    assert answer("C -> X[i] for i in 1..1000\nfactorize").value == 2001
    notice = document("symbols: N\nshow: answer\nC -> X[i] for i in 1..N\nfactorize").sections[-1].body[0]
    assert dict(notice.body[-1].text.slots) == {"product": Math(r"1 + 2 \cdot N"), "joint": Math("2^{1 + N} - 1")}


def test_a_plate_gives_its_product_and_its_diagram():
    text = "symbols: N, μ, σ\nX[i] ~ Normal(μ, σ) for i in 1..N\nP(X | μ, σ)"
    assert r"\prod_{i=1}^{N} P(X_{i} \mid {\mu}, {\sigma})" in page(text)
    drawn = diagram(text)
    assert [(frame.label, frame.nodes) for frame in drawn.plates] == [("i = 1, …, N", ("X",))]
    assert [(edge.source, edge.target) for edge in drawn.edges] == [("μ", "X"), ("σ", "X")]


def test_nested_plates_give_nested_products():
    expected = r"\prod_{j=1}^{J} P({\theta}_{j} \mid {\mu}) \prod_{i=1}^{N} P(y_{j,i} \mid {\theta}_{j})"
    assert expected in page(NESTED + "P(θ, y | μ)")
    assert [frame.nodes for frame in diagram(NESTED + "factorize").plates] == [("θ", "y"), ("y",)]


def test_plates_side_by_side_do_not_read_as_nested():
    html = page("symbols: N, M\nC -> X[i] for i in 1..N\nC -> Y[k] for k in 1..M\nfactorize")
    assert r"\Big[\prod_{i=1}^{N} P(X_{i} \mid C)\Big] \prod_{k=1}^{M}" in html


def test_evidence_downstream_makes_the_product_only_proportional():
    html = page("symbols: N\nC -> X[i] for i in 1..N\nP(C | X)")
    assert r"\propto P(C) \prod_{i=1}^{N} P(X_{i} \mid C)" in html


def test_a_large_diagram_keeps_what_is_asked_and_its_neighbours():
    chain = "".join(f"X{at} -> X{at + 1}\n" for at in range(200))
    shown = [node.name for node in diagram(chain + "blanket(X100)").nodes]
    assert len(shown) == 30
    assert {"X99", "X100", "X101"} <= set(shown)
