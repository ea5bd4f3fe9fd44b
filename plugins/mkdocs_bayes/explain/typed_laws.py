"""States as the author typed them a law for each case, a defined event, and a sample given in summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bayes_core.model.expressions import Expr, conjuncts, names_in
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution, Plate
from bayes_core.model.spelling import POWER
from bayes_core.records.block import Problem
from mkdocs_bayes.document import Line
from mkdocs_bayes.explain.equations import distributed_as, equal, equation
from mkdocs_bayes.explain.symbols import on_plates, symbol
from mkdocs_bayes.explain.typeset import Typesetter


def typed_law(
    name: str, plates: Sequence[Plate], ranges: Sequence[str], problem: Problem, tex: Typesetter
) -> list[Line] | None:
    """None where the model holds the variable or definition as it was typed."""
    names, left = problem.names, on_plates(name, plates)
    if name in names.case_unknowns:
        return []
    if name in names.defined_events:
        event = expressions_of(problem.model.variables[name].law)[0]
        return equation(left, equal([tex.expression(event, POWER), *ranges]))
    if name in names.cases:
        return [line for case in names.cases[name] for line in _case(left, *case, ranges, problem, tex)]
    sample = next((sample for sample, each in names.summaries.items() if each.observed == name), None)
    return None if sample is None else list(_summary(sample, problem, tex))


def _case(
    name: str, condition: Expr, law: Distribution | Expr, ranges: Sequence[str], problem: Problem, tex: Typesetter
) -> list[Line]:
    left = rf"{name} \mid {', '.join(map(tex.expression, conjuncts(condition)))}"
    if isinstance(law, Distribution):
        return equation(left, distributed_as([tex.distribution(law), *ranges]))
    pieces = [tex.expression(law)]
    for unknown in problem.names.case_unknowns.intersection(names_in(law)):
        if isinstance(own := problem.model.variables[unknown].law, Distribution):
            pieces.append(rf"{{}}\sim {tex.distribution(own)}")
    return equation(left, equal([*pieces, *ranges]))


def _summary(name: str, problem: Problem, tex: Typesetter) -> Iterator[Line]:
    summary = problem.names.summaries[name]
    members = rf"\quad(i = 1, \ldots, {tex.expression(summary.statistics['count'])})"
    yield from equation(symbol(name, "i"), distributed_as([tex.distribution(summary.law), members]))
    law = problem.model.variables[summary.observed].law
    if summary.observed != name and isinstance(law, Distribution):
        yield from equation(symbol(summary.observed), distributed_as([tex.distribution(law)]))
    datum = problem.model.data[summary.observed].value
    for statistic, value in summary.statistics.items():
        if statistic != "count" and value is not datum:
            yield from equation(rf"\operatorname{{{statistic}}}({symbol(name)})", equal(tex.expression(value)))
    if isinstance(datum, Expr):
        yield from equation(symbol(summary.observed), equal(tex.expression(datum)))
