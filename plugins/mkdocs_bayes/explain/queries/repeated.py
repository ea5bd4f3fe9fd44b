"""The answers of a question that ends in `for`, as one table and one plot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from bayes_core.answers.answer import Result
from bayes_core.model import questions as q
from bayes_core.numerics.rounding import Real
from bayes_core.records.queries import PosteriorDerivation, RepeatedAnswers
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Details, Figure, Inline, Joined, Math, Table, listed, say
from mkdocs_bayes.explain.equations import flagged
from mkdocs_bayes.explain.headline import in_prose
from mkdocs_bayes.explain.listing import rows_at_ends
from mkdocs_bayes.explain.queries.framing import working_of
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain, explain_all
from mkdocs_bayes.figures import Axis, Plot, Polyline

_MOST_WORKED = 3
_MOST_ROWS = 30
_MOST_IN_PROSE = 10
_MOST_COLUMNS = 8


@explain.register
def _repeated(step: RepeatedAnswers, context: Context) -> Working:
    query, tex = step.query, context.tex
    columns = _columns(step, tex)
    count = len(query.values)

    def row(at: int) -> list[Inline]:
        return [Math(str(query.values[at])), *(_cell(step, at, values[at], context) for _, values in columns)]

    rows = rows_at_ends(count, _MOST_ROWS, row)
    caption = say("repeated.some_rows", shown=len(rows) - 1, count=count) if count > _MOST_ROWS else None
    if isinstance(step.results[0], Mapping) and len(columns) < len(step.results[0]) <= len(step.results[-1]):  # type: ignore[arg-type]
        caption = say("repeated.some_columns", shown=len(columns), count=len(step.results[0]))
    table = Table([Math(symbol(query.index)), *(label for label, _ in columns)], rows, caption)
    is_short = len(columns) == 1 and len(rows) <= _MOST_IN_PROSE
    return Working(
        steps=_workings(step, context),
        result=[table],
        remarks=_remarks(step, context),
        plot=_plot(step, columns, tex) if "plot" in context.options.parts else [],
        inline=[listed(each[1] for each in rows)] if is_short else [],
    )


def _workings(step: RepeatedAnswers, context: Context) -> list[Block]:
    """The first question is worked in full. Its posterior, if the others share it, stands before them all."""
    query, workings = step.query, step.workings
    if not workings:
        return []
    shared = [each for each in workings[0] if isinstance(each, PosteriorDerivation) and each in workings[-1]]
    blocks = list(explain_all(shared, replace(context, query=query.query_at(query.values[0]))).steps)
    for value, steps in zip(query.values, workings if len(workings) <= _MOST_WORKED else workings[:1], strict=False):
        own = query.query_at(value)
        if body := working_of(steps, own, context):
            asked = Math(context.tex.query(own))
            blocks.append(
                Details(asked if len(workings) <= _MOST_WORKED else say("comparisons.example", question=asked), body)
            )
    return blocks


def _remarks(step: RepeatedAnswers, context: Context) -> list[Block]:
    """What qualifies the first answer, such as that it is a density, qualifies them all."""
    own = replace(context, query=step.query.query_at(step.query.values[0]), shown=set())
    return list(explain(step.workings[0][-1], own).remarks) if step.workings else []


def _columns(step: RepeatedAnswers, tex: Typesetter) -> list[tuple[Inline, Sequence[Result]]]:
    """A column for each state, where every answer is a distribution over the same ones."""
    first, query = step.results[0], step.query.query_at(step.query.values[0])
    tables = [each for each in step.results if isinstance(each, Mapping)]
    if not (
        isinstance(first, Mapping)
        and len(tables) == len(step.results)
        and all(isinstance(value, Real) for value in first.values())
        and all(each.keys() == first.keys() for each in tables)
    ):
        return [(Math(tex.expression(step.query.pattern)), step.results)]
    name = query.subject.free[0] if isinstance(query, q.Probability) and len(query.subject.free) == 1 else ""
    return [(tex.state_label(name, key), [each[key] for each in tables]) for key in list(first)[:_MOST_COLUMNS]]


def _cell(step: RepeatedAnswers, at: int, value: Result, context: Context) -> Inline:
    tex = context.tex
    if isinstance(value, Real):
        written, is_exact = tex.written(value) if tex.options.numbers == "fractions" else tex.decimal(value)
        return Math(flagged(written, is_exact=is_exact))
    if isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values()):
        return Joined(
            tuple(Joined((tex.label(name), _cell(step, at, each, context))) for name, each in value.items()), "; "
        )
    return in_prose(step.query.query_at(step.query.values[at]), value, tex) or "…"


def _plot(step: RepeatedAnswers, columns: list[tuple[Inline, Sequence[Result]]], tex: Typesetter) -> list[Block]:
    query = step.query
    if len(query.values) < 2 or not all(isinstance(value, Real) for _, values in columns for value in values):
        return []
    # The second of two probabilities only mirrors the first.
    columns = (
        columns[:1] if len(columns) == 2 and isinstance(query.query_at(query.values[0]), q.Probability) else columns
    )
    heights = np.array([values for _, values in columns], dtype=np.float64)
    if not np.isfinite(heights).all():
        return []
    low, high = float(heights.min()), float(heights.max())
    if isinstance(query.query_at(query.values[0]), q.Probability):
        low, high = 0, 1 if 0.5 < high <= 1 else 1.08 * high
    else:
        low, high = low - (high - low) / 20, high + (high - low) / 20
    positions, is_named = np.array(query.values, dtype=np.float64), isinstance(step.results[0], Mapping)
    marks = [
        Polyline(positions, each, label if is_named else None, "series" if len(columns) > 1 else "posterior")
        for (label, _), each in zip(columns, heights, strict=True)
    ]
    x = Axis(Math(symbol(query.index)), positions[0], positions[-1])
    description = say("repeated.plot", index=query.index, low=str(query.values[0]), high=str(query.values[-1]))
    return [Figure(Plot(x, marks, Axis(Math(tex.expression(query.pattern)), low, high)), description)]
