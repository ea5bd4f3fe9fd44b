"""Reads a conjugate posterior mean as a weighted average of the prior's mean and the data's own estimate."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from bayes_core.model.spelling import PRODUCT
from mkdocs_bayes.document import Block, Math, Paragraph, Step, say
from mkdocs_bayes.explain.conjugate.substitution import ValueTypesetter
from mkdocs_bayes.explain.conjugate.writer import ConjugateWriter
from mkdocs_bayes.explain.equations import equal, formula, numeral, substituted


def weighted_mean(writer: ConjugateWriter[Any]) -> list[Block]:
    if not (writer.update.proper and writer.update.samples and (found := writer.weighted_means())):
        return []
    printer, (prior, data) = writer.printer, found
    total = prior.weight + data.weight

    def terms(pairs: list[tuple[str, str]]) -> list[str]:
        return [rf"{'{}+ ' * at}{share} \times {mean}" for at, (share, mean) in enumerate(pairs)]

    below = printer.flat(total)
    fractions = (rf"\frac{{{printer.flat(each.weight)}}}{{{below}}}" for each in found)
    sides = [equal(terms([(share, printer(each.mean, PRODUCT)) for share, each in zip(fractions, found, strict=True)]))]
    shares = [each.weight.value / total.value for each in found]
    numbers = [*shares, prior.mean.value, data.mean.value]
    if all(isinstance(each, (Fraction, float)) for each in numbers):
        mean = shares[0] * prior.mean.value + shares[1] * data.mean.value
        values = ValueTypesetter(writer.tex.alike(*numbers, mean))
        pairs = [(values.number(share), values(each.mean, PRODUCT)) for share, each in zip(shares, found, strict=True)]
        # With no symbols, the line in symbols is already the one with numbers.
        sides = [] if all(isinstance(each.form, Fraction) for each in (*prior, *data)) else sides
        sides += [substituted(values, terms(pairs), *numbers), numeral(values, mean)]
    text = say(writer.weights_key, prior=Math(printer.flat(prior.mean)), data=Math(printer.flat(data.mean)))
    left = writer.tex.conditional("E", [writer.averaged], writer.data)
    return [Step(say("conjugate.weighted_title"), [Paragraph(text), formula(left, *sides)])]
