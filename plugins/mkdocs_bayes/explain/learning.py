"""How the tables were learned: the counts, each row's estimate, and the rounds of EM."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from bayes_core.model.expressions import State
from bayes_core.model.model import States, Table
from bayes_core.numerics.rounding import Real
from bayes_core.records.learning import Cells, Expectation, Learning, Round
from bayes_core.structs import replace
from mkdocs_bayes import document
from mkdocs_bayes.document import Block, Details, Figure, Inline, Joined, Math, Paragraph, Row, Step, say
from mkdocs_bayes.explain.elimination.writer import table_of
from mkdocs_bayes.explain.equations import decimal, equal, flagged, formula, in_line
from mkdocs_bayes.explain.listing import names, rows_at_ends
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context
from mkdocs_bayes.figures import Axis, Plot, Polyline

_MOST_CELLS = 120
_MOST_COLUMNS = 4
_MOST_ROUNDS = 3
_MOST_ROWS = 16
_Cell = Callable[[str, tuple[int, ...]], Inline]


def learning_blocks(learning: Learning, context: Context) -> list[Block]:
    """In place of the model's tables. An exercise shows what the reader starts from, and folds the rest."""
    parts, writer = context.options.parts, _LearningWriter(learning, context.tex)
    if not {"steps", "tables"} & set(parts):
        return []
    blocks = writer.rounds(learning.start) if learning.start else writer.counted()
    if "exercise" in parts:
        blocks = [blocks[0], Details(say("block.solution"), blocks[1:], kind="solution")]
    elif "steps" not in parts:
        blocks = writer.estimates(learning.counts)
    if rows := learning.empty_rows:
        variables = names(list(dict.fromkeys(name for name, _ in rows)))
        blocks.append(Paragraph(say("learning.empty_rows", count=len(rows), names=variables)))
    return [*writer.data(), *blocks] if "tables" in parts else blocks


class _LearningWriter:
    def __init__(self, learning: Learning, tex: Typesetter) -> None:
        self.learning, self.tex, self.variables = learning, tex, tex.model.variables
        domains = {name: variable.domain for name, variable in self.variables.items()}
        self.states: dict[str, Sequence[State]] = {
            name: domain.states for name, domain in domains.items() if isinstance(domain, States)
        }
        self.letter = symbol(tex.unused("N", "M", "n"))

    def data(self) -> list[Block]:
        """The cases themselves, if they are few."""
        cases, tex = self.learning.cases, self.tex
        if len(cases) > _MOST_ROWS or len(cases.states) > 2 * _MOST_COLUMNS:
            return []
        weights = [] if cases.weights is None else [list(map(self._number, cases.weights.tolist()))]
        columns = [
            [tex.state_label(name, self.states[name][at].label) if at >= 0 else "?" for at in each.tolist()]
            for name, each in cases.states.items()
        ]
        header = [*map(tex.label, cases.states), *(say("learning.cases") for _ in weights)]
        table = document.Table(header, list(zip(*columns, *weights, strict=True)), row_headers=0)
        return [Details(say("learning.data"), [table])]

    def counted(self) -> list[Block]:
        learning = self.learning
        counts = self._counts(learning.counts, self.letter)
        first = Step(
            say("learning.count_title"),
            [Paragraph(say("learning.count", total=self._number(learning.cases.total))), *counts],
        )
        sentence = (
            say("learning.smooth", prior=self._number(learning.prior), size=Math("K"))
            if learning.prior
            else say("learning.divide")
        )
        estimates = self.estimates(learning.counts)
        blocks: list[Block] = [
            first,
            Step(say("learning.estimate_title"), [Paragraph(sentence), self._rule(self.letter), *estimates]),
        ]
        typed = {
            name: each.law.cells
            for name, each in self.variables.items()
            if name not in learning.counts and isinstance(each.law, Table)
        }
        return [*blocks, Paragraph(say("learning.typed")), *self._given(typed)] if typed else blocks

    def rounds(self, start: Round) -> list[Block]:
        learning, expected = self.learning, rf"\bar{{{self.letter}}}"
        total = self._number(learning.cases.total)
        opening = (
            say("learning.hidden", total=total, names=names(learning.hidden))
            if learning.hidden
            else say("learning.em", total=total)
        )
        blocks: list[Block] = [Step(say("learning.start_title"), [Paragraph(opening), *self._given(start.tables)])]
        is_large = sum(each.size for each in start.tables.values()) > _MOST_CELLS / 2
        count = len(learning.rounds)
        for at in sorted({*range(min(count, 1 if is_large else _MOST_ROUNDS)), count - 1}):
            own = learning.rounds[at]
            counts, tables = self._counts(own.counts, expected), self.estimates(own.counts)
            if at == 0:
                counts = [Paragraph(say("learning.expect")), *self._posteriors(learning.expectation), *counts]
                tables = [Paragraph(say("learning.maximise")), self._rule(expected), *tables]
            steps = [
                Step(say("learning.e_title", round=at + 1), counts),
                Step(say("learning.m_title", round=at + 1), tables),
            ]
            blocks += steps if at in (0, count - 1) else [Details(say("learning.round", round=at + 1), steps)]
        return [*blocks, self._log_likelihoods([start, *learning.rounds])]

    def _number(self, value: Real | int) -> Math:
        written, is_exact = self.tex.written(value, len(str(int(value))) + 1)
        return Math(flagged(written, is_exact=is_exact))

    def _rule(self, letter: str) -> Block:
        x, u, prior = "x", "u", self.tex.number(self.learning.prior)
        above, below = f"{letter}({x}, {u})", f"{letter}({u})"
        if self.learning.prior:
            above, below = (
                f"{above} + {prior}",
                f"{below} + K" + (rf" \cdot {prior}" if self.learning.prior != 1 else ""),
            )
        rule = equal(rf"\frac{{{above}}}{{{below}}}", say("learning.letters", state=Math(x), parents=Math(u)))
        return formula(rf"\hat{{P}}({x} \mid {u})", rule)

    def _counts(self, counts: Mapping[str, Cells], letter: str) -> list[Block]:
        def caption(name: str) -> str:
            return f"{letter}({', '.join(map(symbol, (name, *self.variables[name].parents)))})"

        return self._tables(counts, caption, lambda name, at: self._number(counts[name].item(*at)))

    def estimates(self, counts: Mapping[str, Cells]) -> list[Block]:
        tex, prior = self.tex, self.learning.prior

        def cell(name: str, at: tuple[int, ...]) -> Inline:
            row = counts[name][at[:-1]].tolist()
            count, total, added = row[at[-1]], sum(row), prior * len(row)
            if not total + added:
                return say("learning.no_data")
            digits = len(str(int(total))) + 1
            above, below = tex.number(count, digits), tex.number(total, digits)
            if prior:
                above, below = f"{above} + {tex.number(prior)}", f"{below} + {tex.number(added)}"
            is_exact = all(tex.written(each, digits)[1] for each in (count, total)) and tex.writes_exactly(prior, added)
            sides = (
                equal(rf"\frac{{{above}}}{{{below}}}", is_exact=is_exact),
                decimal(tex, (count + prior) / (total + added)),
            )
            return Math(in_line("", *sides))

        return self._tables(counts, self._probability, cell)

    def _given(self, tables: Mapping[str, Cells]) -> list[Block]:
        def cell(name: str, at: tuple[int, ...]) -> Inline:
            value = tables[name].item(*at)
            return self._number(Fraction(repr(value)) if isinstance(value, float) else value)

        return self._tables(tables, self._probability, cell)

    def _probability(self, name: str) -> str:
        return self.tex.conditional("P", [symbol(name)], map(symbol, self.variables[name].parents))

    def _tables(self, chosen: Iterable[str], caption: Callable[[str], str], cell: _Cell) -> list[Block]:
        chosen, tables, size = list(chosen), list[Block](), 0
        for name in chosen:
            if size > _MOST_CELLS:
                break
            table = self._table(name, partial(cell, name))
            size += sum(len(row) - table.row_headers for row in table.rows)
            title = Math(caption(name))
            tables.append(replace(table, caption=Joined((title, table.caption), " · ") if table.caption else title))
        if len(tables) == len(chosen):
            return [Row(tables)]
        return [Details(say("network.first_tables", shown=len(tables), count=len(chosen)), [Row(tables)])]

    def _table(self, name: str, cell: Callable[[tuple[int, ...]], Inline]) -> document.Table:
        tex, parents, own = self.tex, self.variables[name].parents, self.states[name]
        if len(own) > _MOST_COLUMNS:
            return table_of(tex, self.states, (*parents, name), [""], lambda row: [cell(tuple(row.values()))])
        header = [tex.state_label(name, state.label) for state in own]
        return table_of(
            tex, self.states, parents, header, lambda row: [cell((*row.values(), at)) for at in range(len(own))]
        )

    def _posteriors(self, step: Expectation | None) -> list[Block]:
        if (
            step is None
            or len(step.cases) > _MOST_ROWS
            or max(len(step.cases.states), len(step.posterior.T)) > _MOST_COLUMNS
        ):
            return []
        tex, seen, weights = self.tex, step.cases.states, step.cases.weights
        assert weights is not None
        rows = [
            [
                *(tex.state_label(name, self.states[name][states[at]].label) for name, states in seen.items()),
                self._number(Fraction(repr(weight))),
                *map(self._number, step.posterior[at].tolist()),
            ]
            for at, weight in enumerate(weights.tolist())
        ]
        hidden = (Math(tex.assignment(step.name, state)) for state in self.states[step.name])
        caption = Math(tex.conditional("P", [symbol(step.name)], map(symbol, seen)))
        return [document.Table([*map(tex.label, seen), say("learning.cases"), *hidden], rows, caption, len(seen))]

    def _log_likelihoods(self, rounds: Sequence[Round]) -> Step:
        values = np.array([each.log_likelihood for each in rounds])
        digits = len(str(int(abs(values[0])))) + 3

        def row(at: int) -> list[Inline]:
            return [Math(str(at)), Math(flagged(self.tex.decimal(values.item(at), digits)[0], is_exact=False))]

        rows = rows_at_ends(len(rounds), _MOST_ROWS, row)
        header: list[Inline] = [say("learning.after_round"), say("learning.log_likelihood")]
        body: list[Block] = [Paragraph(say("learning.never_falls")), document.Table(header, rows)]
        if (
            len(rounds) > _MOST_ROUNDS
            and "plot" in self.tex.options.parts
            and (margin := float(np.ptp(values)) / 20) > 1e-6
        ):
            line = Polyline(np.arange(len(rounds), dtype=np.float64), values, None, "posterior")
            y = Axis(header[1], values.min() - margin, values.max() + margin)
            body.append(Figure(Plot(Axis(header[0], 0, len(rounds) - 1), [line], y), say("learning.plot")))
        return Step(say("learning.log_likelihood"), body)
