"""The answer to P(…): a table and its bars, or a formula where there are no numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product

from bayes_core.numerics.rounding import Real
from bayes_core.records.elimination import (
    ByRules,
    Decomposed,
    Eliminated,
    InSymbols,
    Key,
    Lookup,
    ProbabilityTable,
    QueryContext,
    Scope,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Figure, Formula, Inline, Joined, Math, Paragraph, Row, Table, listed, say
from mkdocs_bayes.explain.elimination.opening import decomposition
from mkdocs_bayes.explain.elimination.rules import in_symbols
from mkdocs_bayes.explain.elimination.stages import nested
from mkdocs_bayes.explain.elimination.writer import (
    MOST_ROWS,
    ROWS_KEPT,
    JointWriter,
    ProductWriter,
    first_rows,
    in_query_context,
    number_cell,
    state_cells,
)
from mkdocs_bayes.explain.equations import equal, equation, in_line, result_of
from mkdocs_bayes.explain.listing import names
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context, Working, explain
from mkdocs_bayes.figures import Bar, Bars

_MOST_COLUMNS = 4
_MOST_BARS = 24


def labels(tex: Typesetter, query_context: QueryContext, names: Scope, key: Key) -> list[Inline]:
    return state_cells(tex, query_context.states, names, dict(zip(names, key, strict=True)))


def conditioned(tex: Typesetter, query_context: QueryContext, names: Scope, key: Key) -> Inline:
    """`Burglary = true, E = false`, in the reader's words."""
    pairs = zip(map(tex.label, names), labels(tex, query_context, names, key), strict=True)
    return listed(Joined(pair, " = ") for pair in pairs)


def by_state(pairs: Iterable[tuple[Inline, Inline]]) -> Inline:
    return listed(Joined(pair, ":\u00a0") for pair in pairs)


def result_cell(tex: Typesetter, value: Real) -> Inline:
    return Math(in_line("", *result_of(tex, value)))


def bar(tex: Typesetter, label: Inline, value: Real, *, stressed: bool = False) -> Bar:
    return Bar(label, float(value), Math(tex.decimal(value)[0]), stressed)


def impossible_columns(
    tex: Typesetter, query_context: QueryContext, columns: Scope, values: Mapping[Key, object]
) -> list[Block]:
    keys = [key for key, column in values.items() if column is None]
    if not keys:
        return []
    cases = [conditioned(tex, query_context, columns, key) for key in keys[:_MOST_COLUMNS]] + (
        ["…"] if len(keys) > _MOST_COLUMNS else []
    )
    return [Paragraph(say("network.impossible_column", cases=Joined(tuple(cases), "; ")))]


def _shown(rows: Mapping[Key, Real], most: int) -> tuple[list[Key], Inline | None]:
    """All the rows, or the possible or the likeliest ones with a caption that says so."""
    possible = [key for key, value in rows.items() if value]
    if len(rows) > ROWS_KEPT and 0 < len(possible) <= min(most, len(rows) // 2):
        return possible, say("rules.others_zero")
    if len(rows) <= most:
        return list(rows), None
    keys = sorted(sorted(rows, key=lambda key: -float(rows[key]))[:ROWS_KEPT])
    return keys, say("network.likeliest_rows", shown=len(keys), count=len(rows))


def _bars(
    tex: Typesetter,
    query_context: QueryContext,
    names: Scope,
    rows: Mapping[Key, Real],
    chosen: Sequence[Key],
    caption: Inline,
) -> Figure:
    keys, part = _shown(rows, _MOST_BARS)
    bars = [bar(tex, listed(labels(tex, query_context, names, key)), rows[key], stressed=key in chosen) for key in keys]
    values = Joined(tuple(Joined((each.label, each.text), ": ") for each in bars), "; ")
    description = say("network.bars", names=", ".join(names), values=values)
    return Figure(Bars(bars), description, Joined((caption, part), " · ") if part else caption)


def _distribution(
    tex: Typesetter, outcome: ProbabilityTable, heading: Inline, chosen: Sequence[Key] = ()
) -> tuple[Table, Figure]:
    query_context, free, rows = outcome.query_context, outcome.free, outcome.values[()] or {}
    keys, caption = _shown(rows, MOST_ROWS)
    cells = [[*labels(tex, query_context, free, key), result_cell(tex, rows[key])] for key in keys]
    stressed = tuple(at for at, key in enumerate(keys) if key in chosen)
    table = Table([*map(tex.label, free), heading], cells, caption, len(free), stressed)
    return table, _bars(tex, query_context, free, rows, chosen, heading)


@explain.register
def _outcome(step: ProbabilityTable, context: Context) -> Working:
    context = in_query_context(context, step.query_context)
    tex = context.tex
    if step.columns:
        return _columns(tex, step, Math(tex.query(context.query)))
    if step.free:
        table, figure = _distribution(tex, step, Math(tex.query(context.query)))
        return Working(result=[table], plot=[figure])
    if step.whole is None:
        return Working()
    heading = Math(
        tex.conditional("P", [symbol(name) for name in step.whole.free], tex.terms(step.query_context.given))
    )
    table, figure = _distribution(tex, step.whole, heading, step.chosen)
    # The bars carry their values, so that later questions of a block can do without the table.
    has_table = context.first_time("answer table") or "plot" not in context.options.show
    return Working(summary=[table] if has_table else (), plot=[figure])


def _columns(tex: Typesetter, step: ProbabilityTable, heading: Inline) -> Working:
    query_context, free, columns = step.query_context, step.free, step.columns
    possible = {key: rows for key, rows in step.values.items() if rows is not None}
    keys = list(next(iter(possible.values())))
    numbers = tex.alike(
        *islice((value for rows in possible.values() for value in rows.values()), MOST_ROWS * _MOST_COLUMNS)
    )

    def cell(column: Key, key: Key) -> Inline:
        write = number_cell if free else result_cell
        return (
            write(numbers if free else tex, possible[column][key]) if column in possible else say("network.impossible")
        )

    if free and len(step.values) <= _MOST_COLUMNS and len(keys) <= MOST_ROWS:
        header = [*map(tex.label, free), *(conditioned(tex, query_context, columns, column) for column in step.values)]
        rows = [
            [*labels(tex, query_context, free, key), *(cell(column, key) for column in step.values)] for key in keys
        ]
        table = Table(header, rows, heading, len(free))
    elif free and len(keys) <= _MOST_COLUMNS + 2 and len(step.values) <= MOST_ROWS:
        header = [*map(tex.label, columns), *(conditioned(tex, query_context, free, key) for key in keys)]
        rows = [
            [*labels(tex, query_context, columns, column), *(cell(column, key) for key in keys)]
            for column in step.values
        ]
        table = Table(header, rows, heading, len(columns))
    else:
        names, (shown, caption) = (*columns, *free), first_rows(len(step.values) * len(keys))
        pairs = islice(product(step.values, keys), shown)
        rows = [[*labels(tex, query_context, names, column + key), cell(column, key)] for column, key in pairs]
        table = Table([*map(tex.label, names), heading], rows, caption, len(names))
    plot: list[Block] = []
    if not free:
        plot = [
            _bars(tex, query_context, columns, {column: each[()] for column, each in possible.items()}, (), heading)
        ]
    elif len(possible) <= 2 * _MOST_COLUMNS:
        plot = [
            Row(
                [
                    _bars(tex, query_context, free, each, (), conditioned(tex, query_context, columns, column))
                    for column, each in possible.items()
                ]
            )
        ]
    return Working(result=[table], remarks=impossible_columns(tex, query_context, columns, step.values), plot=plot)


@explain.register
def _in_symbols(step: InSymbols, context: Context) -> Working:
    tex, working = context.tex, step.working
    remarks: list[Inline] = []
    if step.lacking:
        remarks.append(say("network.lacking", names=names(step.lacking), count=len(step.lacking)))
    if step.value is not None:
        lines = equation(tex.query(context.query), equal(tex.summands(step.value)))
    elif isinstance(working, Lookup):
        writer = JointWriter(tex, working.joint, {}, spelled=True)
        left, right = writer.question(), writer.table(working.table)
        lines = equation(left if left != right else "", equal(right))
    elif isinstance(working, ByRules):
        writer = ProductWriter(tex, working.product, spelled=True)
        is_fixed = step.part and len(step.part.fixed) == len(step.part.items) == len(writer.joint.asked)
        if step.part and is_fixed and {term.name for term in step.part.fixed} == set(writer.joint.asked):
            lines, step = (
                equation(tex.query(context.query), equal(in_symbols(writer, step.part))),
                replace(step, part=None),
            )
        else:
            lines = equation(writer.question(), equal(in_symbols(writer)))
    else:
        assert isinstance(working, Decomposed | Eliminated)
        writer = ProductWriter(tex, working.product, spelled=True)
        if isinstance(working, Eliminated) and working.product.detailed:
            pieces = nested(writer, replace(working, stages=[each for each in working.stages if each.kind != "barren"]))
        else:
            pieces = list(decomposition(writer))
        lines = equation(writer.left_side(), equal(pieces))
    if step.part and step.value is None:
        remarks.append(say("network.part", conditions=listed(map(Math, tex.terms(step.part)))))
    return Working(result=[Formula(lines)], remarks=[Paragraph(Joined(tuple(remarks)))] if remarks else ())
