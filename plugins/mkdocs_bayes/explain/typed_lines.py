"""Lines of a model as their author typed them, where the model holds plainer ones; and where its data come from."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bayes_core.model.expressions import Call, Expr, Index, Name, substitute
from bayes_core.model.model import Distribution, Variable
from bayes_core.model.symbolic import ONE, times
from bayes_core.model.unroll import map_law
from bayes_core.records.block import FunctionPrior, JointNormal, LinkLine, Problem, distribution_of
from bayes_core.structs import replace
from mkdocs_bayes.document import Joined, Line, Math, Paragraph, listed, say
from mkdocs_bayes.explain.equations import distributed_as, equal, equation, proportional, substituted
from mkdocs_bayes.explain.listing import bracketed, ends_of
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter

_MOST_LEVELS = 12


def with_named_formulas(variable: Variable, problem: Problem) -> Variable:
    """`y ~ Normal(μ, σ)`, where the model has μ written out."""
    if len(variable.plates) != 1:
        return variable
    index = Name(variable.plates[0].index)
    named: dict[Expr, Expr] = {
        substitute(each.expression, {each.plates[0].index: index}): Index(each.name, (index,))
        for each in problem.names.definitions.values()
        if len(each.plates) == 1 and not isinstance(each.expression, Name)
    }
    return replace(variable, law=map_law(variable.law, partial(_by_name, named=named)))


def _by_name(node: Expr, named: dict[Expr, Expr]) -> Expr:
    return named.get(node) or node.with_children(tuple(_by_name(each, named) for each in node.children()))


def as_linked(name: str, left: str, expression: Expr, problem: Problem, tex: Typesetter) -> tuple[str, Expr]:
    """The two sides of a definition, with the link on the left if it was typed there."""
    for line in problem.names.typed.restated:
        if isinstance(line, LinkLine) and name in line.names and isinstance(expression, Call):
            return rf"\operatorname{{{line.function}}}{tex.bracket(left)}", expression.argument
    return left, expression


def replaced_names(problem: Problem) -> set[str]:
    """The variables and definitions that a typed line states instead."""
    names: set[str] = set()
    for line in problem.names.typed.restated:
        if isinstance(line, FunctionPrior):
            own = (*line.names, line.auxiliary)
        else:
            own = line.names if isinstance(line, JointNormal) else ()
        names.update(each for name in own for each in (name, *problem.model.members.get(name, ())))
    return names


def typed_lines(problem: Problem, tex: Typesetter) -> Iterator[Line]:
    for line in problem.names.typed.restated:
        if isinstance(line, FunctionPrior):
            yield from _function_prior(line, problem, tex)
        elif isinstance(line, JointNormal):
            means = bracketed([[tex.expression(each)] for each in line.mean])
            covariance = bracketed([list(map(tex.expression, row)) for row in line.covariance])
            pieces = [rf"\mathrm{{MVN}}\Bigl({means},\,", rf"{covariance}\Bigr)"]
            yield from equation(symbol(line.names[0]), distributed_as(pieces))
    for name, (formula, mean, deviation) in problem.names.typed.standardized.items():
        shift = f"{'+' if mean < 0 else '-'} {tex.number(abs(mean))}"
        quotient = rf"\frac{{{tex.expression(formula)} {shift}}}{{{tex.number(deviation)}}}"
        side = substituted(tex, quotient, mean, deviation, reason=say("regression.standardized"))
        yield from equation(symbol(name), side)


def _function_prior(line: FunctionPrior, problem: Problem, tex: Typesetter) -> Iterator[Line]:
    subjects = list(map(tex.expression, line.subjects))
    variables = list(map(tex.expression, line.variables))
    density, theirs = tex.conditional("p", variables), tex.conditional("p", subjects)
    reason = say("regression.jacobian")
    if line.is_kernel:
        yield from equation(theirs, proportional(tex.expression(line.law)))
        changed = [theirs, rf"\cdot {tex.expression(line.jacobian)}"]
        yield from equation(
            density, equal(changed, reason), proportional(tex.expression(times(line.law, line.jacobian)))
        )
        return
    yield from equation(subjects[0], distributed_as(tex.distribution(distribution_of(line.law))))
    changed = [theirs, *([] if line.jacobian == ONE else [rf"\cdot {tex.expression(line.jacobian)}"])]
    yield from equation(density, equal(changed, reason))
    variable = problem.model.variables.get(line.names[0])
    if line.auxiliary:
        own = replace(line.variables[0], name=line.auxiliary)
        yield from equation(tex.expression(own), equal(subjects[0]))
    elif variable and isinstance(variable.law, Distribution):
        yield from equation(variables[0], distributed_as(tex.distribution(variable.law)))


def on_data(problem: Problem) -> Iterator[Paragraph]:
    for rows in problem.names.typed.rows:
        if rows.kept == rows.total and not rows.condition:
            yield Paragraph(say("regression.all_rows", file=rows.file, total=rows.total))
            continue
        sentences = [say("regression.kept_rows", file=rows.file, total=rows.total, kept=rows.kept)]
        if rows.condition:
            sentences.append(say("regression.filtered_rows", condition=rows.condition, count=rows.filtered))
        if rows.incomplete:
            sentences.append(say("regression.incomplete_rows", count=rows.incomplete))
        yield Paragraph(Joined(tuple(sentences)))
    for levels in dict.fromkeys(problem.model.levels.values()):
        plates = listed(Math(symbol(name)) for name, own in problem.model.levels.items() if own == levels)
        yield Paragraph(say("regression.levels", names=plates, levels=listed(ends_of(levels, _MOST_LEVELS, "…"))))
    for coded, column in problem.names.typed.codes.items():
        yield Paragraph(say("regression.codes", coded=Math(symbol(coded)), column=Math(symbol(column))))
