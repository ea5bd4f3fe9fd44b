"""Reads the numbers back from the page's formulas, and checks each equals sign between them."""

import re
from fractions import Fraction

import pytest

from bayes_core.errors import ImpossibleEvidenceError
from mkdocs_bayes.document import Formula
from support import document, page


def formulas(blocks):
    for block in blocks:
        if isinstance(block, Formula):
            yield block
        yield from formulas(getattr(block, "body", ()))


def value_of(tex):
    """None for anything but plain arithmetic."""
    text = re.sub(r"(?:([\d.]+)\\times )?10\^\{(-?\d+)\}", lambda m: f"{m[1] or 1}e{m[2]}", tex)
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1/\2)", text)
    for sign, plain in ((r"\times", "*"), (r"\div", "/"), (r"\max", "max"), (r"\;", ""), (r"\,", ""), ("{}", "")):
        text = text.replace(sign, plain)
    if not re.fullmatch(r"(max|\de-?\d|[\d.+*/(), ])+", text):
        return None
    return eval(re.sub(r"[\d.]+(e-?\d+)?", r"F('\g<0>')", text), {"F": Fraction})


def equalities(formula):
    before = None
    for line in formula.lines:
        before = None if line.left else before
        text = " ".join(getattr(piece, "tex", piece) for piece in line.pieces)
        parts = [line.relation, *re.split(r"\{\}(=|\\approx) ", text)]
        for relation, tex in zip(parts[::2], parts[1::2], strict=True):
            value = value_of(tex.strip())
            if before is not None and value is not None:
                yield before, relation, value
            before = value


def checked(text):
    found = [
        each
        for section in document(text).sections
        for formula in formulas(section.body)
        for each in equalities(formula)
    ]
    for left, relation, right in found:
        assert left == right if relation == "=" else left == pytest.approx(right, rel=3e-3)
    return found


@pytest.mark.parametrize("numbers", ["auto", "decimals", "fractions"])
def test_on_random_networks(random_network, numbers):
    count = 0
    for seed in range(25):
        net = random_network(seed)
        (asked, _), (given, _) = net.conditions(1, 3), net.conditions(0, 2)
        free = net.some(1, 2)
        questions = [net.question(*each, given) for each in (("P", asked), ("P", free))]
        option = net.option()
        questions += [] if "order" in option else [net.question("MAP", free, given)]
        text = net.text("show: steps, answer, plot", f"numbers: {numbers}", option, *questions)
        try:
            count += len(checked(text))
        except ImpossibleEvidenceError:
            continue
        assert "<math" in page(text)
    assert count > 150


def test_the_worked_row_of_the_alarm_network(alarm):
    found = checked(alarm + "P(B | J, M)")
    assert (Fraction("0.598525"), "=", Fraction("0.598525")) in found
    assert any(relation != "=" and right == Fraction("0.2842") for _, relation, right in found)


def test_odds_and_the_bayes_table():
    found = checked("P(S) = 0.001\nP(T | S) = 0.99, 0.05\nP(S | T)")
    assert (Fraction("19.8"), "=", Fraction("19.8")) in found
