"""A chain's states, observations and probabilities as TeX."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from bayes_core.model import questions as q
from bayes_core.model.laws import is_discrete
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.records.chain import Passes
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, Table, say
from mkdocs_bayes.explain.equations import Side, flagged, formula, result_of, substituted
from mkdocs_bayes.explain.listing import joined, rows_at_ends
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context

# With more states than this, one state's sum stands for the others; with more than the second, none is written out.
MOST_WORKED_STATES, MOST_TERMS = 3, 6
MOST_STATES = 12
_MOST_LISTED = 3
_MOST_ROWS = 12


class ChainWriter:
    def __init__(self, passes: Passes, context: Context) -> None:
        self.passes, self.chain, self.observed = passes, passes.chain, passes.observed
        self.context, self.tex = context, context.tex
        # Typed decimals are carried on as decimals, as by hand: 0.8182 rather than 9/11.
        typed = passes.tables.transition[:MOST_TERMS, :MOST_TERMS].flat
        if context.options.numbers == "auto" and all(self.tex.decimal(cell)[1] for cell in typed):
            self.tex = Typesetter(context.model, replace(context.options, numbers="decimals"))
        self.states = range(len(self.chain.states))
        self.worked = self.states if len(self.states) <= MOST_WORKED_STATES else self.states[:1]
        self.worked = self.worked if len(self.states) <= MOST_TERMS else range(0)
        self.shown = self.states[:MOST_STATES]
        self.index = self.tex.unused("t", "k", "n")
        self.letter = self.tex.unused("e", "o", "d")
        self.is_density = not all(is_discrete(self.chain.variable(name)) for name in self.observed.values)

    def variable(self, step: int | str) -> str:
        return symbol(self.chain.name, str(step))

    def state(self, step: int, state: int) -> str:
        return self.tex.assignment(self.chain.member(step), self.chain.states[state])

    def label(self, state: int) -> Inline:
        return self.tex.state_label(self.chain.member(self.chain.steps[0]), self.chain.states[state].label)

    def seen_at(self, step: int) -> list[str]:
        values = self.observed.at(step).items()
        return [self.tex.term(q.Fixed(self.chain.member(step, name), value)) for name, value in values]

    def seen(self, low: int, high: int) -> list[str]:
        """The observations between two steps: each by itself if they are few, or else as e with a range."""
        steps = [step for step in self.observed.steps if low <= step <= high]
        if len(steps) > 1 and len(steps) * len(self.observed.values) > _MOST_LISTED:
            return [f"{self.letter}_{{{steps[0]}:{steps[-1]}}}"]
        return [term for step in steps for term in self.seen_at(step)]

    def seen_until(self, step: int) -> list[str]:
        return self.seen(self.chain.steps[0], step)

    def probability(self, subject: Iterable[str], given: Iterable[str] = ()) -> str:
        return self.tex.conditional("P", subject, given)

    def likelihood(self, subject: Iterable[str], given: Iterable[str] = ()) -> str:
        return self.tex.conditional("p" if self.is_density else "P", subject, given)

    def transition(self, source: int, target: int) -> Real:
        value: Real = self.passes.tables.transition.item(source, target)
        return value

    def letters(self) -> list[Block]:
        """Says what e stands for, once in a block."""
        if not self.observed.steps or not self.context.first_time("letter of the observations"):
            return []
        one, run = (Math(f"{self.letter}_{{{each}}}") for each in (self.index, f"a:{self.index}"))
        return [Paragraph(say("chain.letter", one=one, run=run, index=Math(self.index), first=Math("a")))]

    def cell(self, value: Real) -> Math:
        written, is_exact = (
            self.tex.written(value) if self.tex.options.numbers == "fractions" else self.tex.decimal(value)
        )
        return Math(flagged(written, is_exact=is_exact))

    def cells(self, values: Sequence[Real]) -> list[Inline]:
        return [self.cell(values[state]) for state in self.shown]

    def by_step(self, steps: range, cells: Callable[[int], list[Inline]], caption: Inline) -> Table:
        """A row for each step and a column for each state."""
        rows = rows_at_ends(len(steps), _MOST_ROWS, lambda at: [Math(str(steps[at])), *cells(steps[at])])
        return Table([Math(self.index), *map(self.label, self.shown)], rows, caption)

    def normalised(
        self, step: int, last: int, headings: Sequence[Inline], factors: Sequence[Sequence[Real]], total: Real
    ) -> list[Block]:
        """Two columns, their product, and the belief given the observations up to `last`, which that comes to."""
        belief = self.passes.filtered(step) if step == last else self.passes.belief(step)
        columns = map(self.cells, (*factors, list(map(reals.product, *factors)), belief))
        rows = list(zip(map(self.label, self.shown), *columns, strict=True))
        header = [Math(self.variable(step)), *headings[:2], say("chain.product"), headings[2]]
        footer: list[Inline] = [say("chain.total"), "", "", self.cell(total), Math("1")]
        tex, first = self.tex, [each[0] for each in factors]
        quotient = substituted(tex, rf"\frac{{{product_of(tex, first)}}}{{{tex.number(total)}}}", *first, total)
        left = self.probability([self.state(step, 0)], self.seen_until(last))
        table = Table(header, rows, self.on_states_left_out, footer=footer, pins_last_column=True)
        return [table, formula(left, quotient, *result_of(tex, belief[0]))]

    @property
    def on_states_left_out(self) -> Inline | None:
        return (
            say("chain.some_states", shown=len(self.shown), count=len(self.states))
            if self.shown != self.states
            else None
        )


def product_of(tex: Typesetter, factors: Iterable[Real]) -> str:
    return r" \cdot ".join(map(tex.number, factors))


def sum_of_products(tex: Typesetter, terms: Sequence[Sequence[Real]]) -> Side:
    pieces = joined("+", (product_of(tex, factors) for factors in terms))
    return substituted(tex, pieces, *(factor for factors in terms for factor in factors))


def message(letter: str, step: int | str, state: str = "") -> str:
    return f"\\{letter}_{{{step}}}" + (f"({state})" if state else "")
