"""The engine on seeded random networks, against the full joint distribution."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.elimination import arithmetic, contraction, executor, ordering, planner
from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.elimination.network import Network, Node

SEEDS = range(60)


def random_nodes(generator):
    """With zeros, ties and single states, in no particular order."""
    nodes = []
    for number in range(generator.randint(1, 7)):
        parents = generator.sample(nodes, min(len(nodes), generator.randint(0, 3)))
        states = tuple("abc"[: generator.choice([1, 2, 2, 2, 3])])
        shape = [len(parent.states) for parent in parents]
        choices, rows = generator.choice([[0, 0, 1, 2], [1, 2, 3, 7]]), []
        for _ in range(math.prod(shape)):
            weights = [generator.choice(choices) for _ in states]
            weights[generator.randrange(len(states))] += not any(weights)
            rows.append([Fraction(weight, sum(weights)) for weight in weights])
        table = np.array(rows).reshape(*shape, -1)
        nodes.append(Node(f"X{number}", states, tuple(parent.name for parent in parents), table))
    generator.shuffle(nodes)
    return nodes


def worlds(nodes, given):
    """Each joint state that fits the evidence, with its probability."""
    for states in product(*(range(len(node.states)) for node in nodes)):
        world = {node.name: state for node, state in zip(nodes, states, strict=True)}
        if all(given.get(node.name) in (None, node.states[world[node.name]]) for node in nodes):
            yield world, math.prod(node.table[tuple(world[each] for each in node.scope)] for node in nodes)


def summed(joint, names):
    sums = {}
    for world, mass in joint:
        key = tuple(world[name] for name in names)
        sums[key] = sums.get(key, 0) + mass
    return sums


@pytest.fixture(params=["fractions", "floats", "logarithms"])
def numbers(request, monkeypatch):
    if request.param == "logarithms":
        monkeypatch.setattr(executor, "SMALLEST_FLOAT", 2.0)
    return request.param


@pytest.fixture(params=["small", "in pairs", "in slices"])
def size(request, monkeypatch):
    """Sends small networks down the paths that large ones take."""
    if request.param != "small":
        monkeypatch.setattr(contraction, "_SMALL_CELLS", 1)
        monkeypatch.setattr(ordering, "_CELLS_PER_SEARCH", 1)
        monkeypatch.setattr(ordering, "_CELLS_PER_CHOICE", 4)
        monkeypatch.setattr(planner, "_JOINED_CELLS", 8)
        monkeypatch.setattr(planner, "_UNPLANNED_CELLS", 1)
    if request.param == "in slices":
        monkeypatch.setattr(contraction, "_SLICE_CELLS", 1)
        monkeypatch.setattr(arithmetic, "_CELLS_WORTH_A_CALL", 1)
        whole = Network._covering
        monkeypatch.setattr(
            Network, "_covering", lambda net, *asked: net._by_leaves(*asked, 10**9) or whole(net, *asked)
        )


@pytest.fixture
def cases(numbers, size):
    found = []
    for seed in SEEDS:
        generator = random.Random(seed)
        nodes = random_nodes(generator)
        seen = generator.sample(nodes, generator.randint(0, min(3, len(nodes))))
        given = {node.name: generator.choice(node.states) for node in seen}
        joint = list(worlds(nodes, given))
        if numbers != "fractions":
            nodes = [Node(node.name, node.states, node.parents, node.table.astype(float)) for node in nodes]
        found.append((generator, Network(nodes), given, joint, sum(mass for _, mass in joint)))
    return found


@pytest.fixture
def same(numbers):
    return lambda value: value if numbers == "fractions" else pytest.approx(float(value), rel=1e-12, abs=0)


def test_posteriors_and_marginals(cases, same):
    for _, net, given, joint, total in (case for case in cases if case[-1]):
        tables, marginals = net.marginal_tables(given), net.marginals(given)
        for name, node in net.nodes.items():
            sums = summed(joint, [name])
            expected = {label: sums.get((state,), 0) / total for state, label in enumerate(node.states)}
            assert tables[name].tolist() == list(map(same, expected.values()))
            assert net.posterior(name, given) == pytest.approx(expected, rel=1e-12, abs=0)
            assert marginals[name] == pytest.approx(expected, rel=1e-12, abs=0)


def test_any_order_gives_the_joint_of_the_kept_variables(cases, same):
    for generator, net, given, joint, total in (case for case in cases if case[-1]):
        names = generator.sample(list(net.nodes), len(net.nodes))
        kept = generator.sample(names, generator.randint(0, min(2, len(names))))
        run = net.eliminate(kept, given, order=names[: generator.randint(0, 7)], barren=generator.random() < 0.5)
        sums = summed(joint, kept)
        assert run.total == same(total)
        for states in np.ndindex(run.joint.table.shape):
            assert run.joint.table[states] == same(sums.get(states, 0))
            assert run.posterior.table[states] == same(sums.get(states, 0) / total)


def test_likeliest_states_with_all_their_ties(cases, same):
    ties = 0
    for generator, net, given, joint, _ in (case for case in cases if case[-1]):
        hidden = [name for name in net.nodes if name not in given]
        for names in (generator.sample(hidden, generator.randint(0, len(hidden))), hidden):
            sums = summed(joint, names)
            best = sorted(states for states, mass in sums.items() if mass == max(sums.values()))
            run = net.eliminate((), given, maximised=names)
            assert run.total == same(max(sums.values()))
            assert sorted(tuple(chosen[name] for name in names) for chosen in run.likeliest()) == best
            ties += len(best) > 1
        assert tuple(net.observed(net.most_probable(given)).values()) in best
    assert ties > 5


def test_an_indicator_gives_the_probability_of_its_event(cases, same):
    for generator, net, given, joint, _ in (case for case in cases if case[-1] and len(case[1].nodes) > 1):
        first, second = generator.sample(list(net.nodes), 2)
        sizes = [range(len(net.nodes[name].states)) for name in (first, second)]
        event = Factor((first, second), np.array([[Fraction(a > b) for b in sizes[1]] for a in sizes[0]]))
        expected = sum(mass for world, mass in joint if world[first] > world[second])
        assert net.eliminate((), given, extra=[event]).total == same(expected)


def test_impossible_evidence_is_an_error_for_every_question(cases):
    impossible = [(net, given) for _, net, given, _, total in cases if not total]
    assert len(impossible) > 3
    for net, given in impossible:
        for name in net.nodes:
            with pytest.raises(ImpossibleEvidenceError):
                net.posterior(name, given)
        for question in (net.marginals, net.most_probable):
            with pytest.raises(ImpossibleEvidenceError):
                question(given)
