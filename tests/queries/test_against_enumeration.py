"""Every kind of question, by every method, against sums over the whole joint distribution."""

import random

import pytest

from bayes_core.errors import ImpossibleEvidenceError
from support import answer, refusal


def label(world):
    return ", ".join(map(str, world.values()))


def without(texts, names):
    return [name for name in names if not any(text.startswith(name) for text in texts)]


@pytest.mark.parametrize("seed", range(200))
def test_probabilities_distributions_and_columns(random_network, seed):
    net = random_network(seed)
    (asked, holds), (given, shown) = net.conditions(0, 4), net.conditions(0, 3)
    free, columns = without(asked, net.some(not asked, 2)), without(given, net.some(0, 1))
    text = net.text(net.option(), net.question("P", free + asked, columns + given))
    if not net.mass(*shown):
        assert isinstance(refusal(text), ImpossibleEvidenceError)
        return

    def column(states):
        if not (below := net.mass(*shown, **states)):
            return None
        rows = {
            label(world): net.mass(*holds, *shown, lambda each, world=world: world.items() <= each.items(), **states)
            / below
            for world in net.worlds(free)
        }
        return rows if free else rows[""]

    expected = {label(states): column(states) for states in net.worlds(columns)}
    assert answer(text).result == (expected if columns else expected[""])


@pytest.mark.parametrize("seed", range(80))
def test_map_is_a_best_choice_and_reports_each_tie(random_network, seed):
    net = random_network(seed)
    (given, shown), names = net.conditions(0, 2), net.some(0, 3)
    method = net.random.choice(["", "method: enumeration", "order: " + ", ".join(sorted(net.names, key=names.count))])
    text = net.text(method, net.question("MAP", names or ["*"], given))
    if not net.mass(*shown):
        assert isinstance(refusal(text), ImpossibleEvidenceError)
        return
    found = answer(text)
    masses = [(world, net.mass(*shown, **world)) for world in net.worlds(list(found.result))]
    best = max(mass for _, mass in masses)
    assert net.mass(*shown, **{name: int(state) for name, state in found.result.items()}) == best
    assert sorted(found.steps[-1].best) == [tuple(world.values()) for world, mass in masses if mass == best]
    assert found.steps[-1].probability == best / net.mass(*shown)


@pytest.mark.parametrize("seed", range(40))
def test_marginals(random_network, seed):
    net = random_network(seed)
    (given, shown), names = net.conditions(0, 2), net.some(0, 2)
    text = net.text(net.question("marginals", names or ["*"], given))
    if not (below := net.mass(*shown)):
        assert isinstance(refusal(text), ImpossibleEvidenceError)
        return
    assert answer(text).result == {
        name: {str(k): net.mass(*shown, **{name: k}) / below for k in range(net.sizes[name])}
        for name in names or net.names
    }


@pytest.mark.parametrize("seed", range(40))
def test_mean_and_variance_of_an_expression(random_network, seed):
    net = random_network(seed)
    (a, b), (given, shown) = net.some(2, 2), net.conditions(0, 1)
    if not (below := net.mass(*shown)):
        given, shown, below = [], [], 1
    cases = [(world[a] - 3 * world[b], mass / below) for world, mass in net.joint if all(test(world) for test in shown)]
    mean = sum(value * mass for value, mass in cases)
    assert answer(net.text(net.question("E", [f"{a} - 3 * {b}"], given))).result == mean
    variance = sum((value - mean) ** 2 * mass for value, mass in cases)
    assert answer(net.text(net.question("Var", [f"{a} - 3 * {b}"], given))).result == variance


@pytest.mark.parametrize("seed", range(30))
def test_shuffling_rows_parents_and_statements_changes_no_answer(random_network, seed):
    net = random_network(seed)
    likely = max(net.joint, key=lambda case: case[1])[0]
    first, last = net.names[0], net.names[-1]
    for question in (f"P({first} | {last} = {likely[last]})", f"MAP(* | {last} = {likely[last]})", "marginals(*)"):
        assert answer(net.text(question, shuffle=random.Random(seed))).result == answer(net.text(question)).result
