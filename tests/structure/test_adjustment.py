from random import Random

import networkx as nx
import pytest

from bayes_core.errors import LimitError
from structure.random_models import RandomGraph, meets_back_door, meets_front_door, subsets
from support import answer, page, refusal

# Pearl, Glymour and Jewell, Causal Inference in Statistics: A Primer, figure 3.8.
PRIMER = "B -> A -> X -> W -> Y\nB -> Z -> X\nC -> Z -> Y\nC -> D -> Y\n"


def minimal(sets):
    return sorted(sorted(each) for each in sets if not any(set(other) < set(each) for other in sets))


@pytest.mark.parametrize("seed", range(150))
def test_minimal_sets_agree_with_brute_force(seed):
    random = Random(seed)
    graph = RandomGraph.drawn(random, 8, random.uniform(0.2, 0.45), random.choice([0, 0, 0.1]))
    cause, effect = random.sample(graph.names[-4:], 2) if seed % 5 == 0 else (graph.names[-3], graph.names[-1])
    others = [name for name in graph.names if name not in (cause, effect)]
    unobserved = random.sample(others, random.choice([0, 1, 2]))
    option = f"unobserved: {', '.join(unobserved)}\n" * bool(unobserved)
    dag, observed = graph.dag, [name for name in others if name not in unobserved]
    expected = minimal([each for each in subsets(observed) if meets_back_door(dag, cause, effect, each)])
    assert answer(f"{option}{graph.text}adjust({cause} -> {effect})").value == expected


@pytest.mark.parametrize("seed", range(150))
def test_a_front_door_is_found_whenever_there_is_one(seed):
    random = Random(seed)
    graph = RandomGraph.drawn(random, 7, 0.35, 0.06)
    cause, effect = graph.names[random.choice([0, 1, 2])], graph.names[-1]
    mediator = graph.names[random.choice([3, 4, 5])]
    graph.arrows = sorted({*graph.arrows, (cause, mediator), (mediator, effect)} - {(cause, effect)})
    graph.confounded = sorted({*graph.confounded, (cause, effect)})
    dag, others = graph.dag, [name for name in graph.names if name not in (cause, effect)]
    assert nx.has_path(dag, cause, effect)
    valid = [each for each in subsets(others) if each and meets_front_door(dag, cause, effect, each)]
    found = answer(f"{graph.text}adjust({cause} -> {effect})").steps[-1].mediators
    assert sorted(found) in (minimal(valid) or [[]])


def test_the_primers_sets():
    assert answer(PRIMER + "adjust(X -> Y)").value == [["A", "Z"], ["B", "Z"], ["C", "Z"], ["D", "Z"]]
    assert answer(PRIMER + "unobserved: C\nadjust(D -> Y)").value == [["A", "Z"], ["B", "Z"], ["W", "Z"], ["X", "Z"]]


def test_the_empty_set_is_told_from_no_set():
    empty, none = "X <- A -> M <- B -> Y\nX -> Y\nadjust(X -> Y)", "X <-> Y\nX -> Y\nadjust(X -> Y)"
    assert (answer(empty).value, answer(none).value) == ([[]], [])
    assert "the empty set will do" in page(empty, ["en"])
    assert "may still identify the effect" in page(none, ["en"])


def test_a_thousand_confounders_make_one_set():
    text = "X -> Y\n" + "".join(f"X <- Z{at} -> Y\n" for at in range(1000)) + "adjust(X -> Y)"
    assert answer(text).value == [sorted(f"Z{at}" for at in range(1000))]
    assert len(page(text)) < 120_000


def test_too_many_sets_are_refused_and_not_cut_short():
    def ladders(count):
        return "X -> Y\n" + "".join(f"X <- A{at} -> B{at} -> Y\n" for at in range(count)) + "adjust(X -> Y)"

    assert len(answer(ladders(8)).value) == 2**8
    assert isinstance(refusal(ladders(100)), LimitError)
