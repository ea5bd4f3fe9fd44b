"""Writes one sum over the network: its question, its factors, and the rows of its tables."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from math import prod
from types import MappingProxyType

from bayes_core.model.expressions import Expr, Is, Name, State, rewrite, substitute
from bayes_core.model.model import Potential
from bayes_core.model.names import split_name
from bayes_core.model.questions import Terms
from bayes_core.numerics.rounding import Real
from bayes_core.records.elimination import (
    DETAILED_FACTORS,
    CliqueFactor,
    ConditionalTable,
    JointQuery,
    LabelledFactor,
    Product,
    QueryContext,
    Row,
    Scope,
    rows_of,
)
from bayes_core.structs import replace
from mkdocs_bayes.document import Inline, Joined, Math, Table, say
from mkdocs_bayes.explain.listing import ends_of, over, width
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter, letter_for
from mkdocs_bayes.explain.working import Context

MOST_ROWS = 36
ROWS_KEPT = 12
BEST = "p^{*}"
EVIDENCE = r"\mathbf{e}"
WEIGHT = r"\tilde{P}"
_WIDEST_EVIDENCE = 26
_CLIQUE_LETTERS = {"potential": "ψπχ", "message": "δμm", "belief": "βbγ"}
_ANY: Row = MappingProxyType({})


def in_query_context(context: Context, query_context: QueryContext) -> Context:
    """The context on the model that was worked, which has its plates unrolled and its derived quantities."""
    if query_context.model is context.model:
        return context
    tex = copy(context.tex)
    tex.model = query_context.model
    return replace(context, model=query_context.model, tex=tex)


def free_letter(tex: Typesetter, letters: str) -> str:
    """The first that cannot be taken for one of the author's names, or for its lower-case shorthand."""
    model = tex.model
    names = (*model.variables, *model.constants, *model.derived, *model.symbols)
    names += tuple(each.name for each in model.markov.potentials) if model.markov else ()
    taken = {split_name(name).base.lower() for name in names if len(name) < 8}
    return next((letter for letter in letters if letter not in taken), letters[0])


def sums_over(variables: Sequence[str]) -> list[str]:
    return over(r"\sum", list(map(symbol, variables)))


def maximum_over(variables: Sequence[str]) -> list[str]:
    return over(r"\max", list(map(symbol, variables)))


def number_cell(tex: Typesetter, value: Real) -> Inline:
    return Math(tex.number(value))


def state_cells(tex: Typesetter, states: Mapping[str, Sequence[State]], scope: Scope, row: Row) -> list[Inline]:
    return [tex.state_label(name, states[name][row[name]].label) for name in scope]


def first_rows(count: int) -> tuple[int, Inline | None]:
    """How many rows of a table to show, with a caption where that is not all."""
    return (count, None) if count <= MOST_ROWS else (ROWS_KEPT, say("network.first_rows", shown=ROWS_KEPT, count=count))


def table_of(
    tex: Typesetter,
    states: Mapping[str, Sequence[State]],
    scope: Scope,
    header: Sequence[Inline],
    cells: Callable[[Row], Sequence[Inline]],
) -> Table:
    """A row for each joint state; of a long table, the first few."""
    shape = [len(states[name]) for name in scope]
    shown, caption = first_rows(prod(shape))
    rows = itertools.islice(rows_of(scope, shape), shown)
    labels = itertools.product(
        *([tex.state_label(name, state.label) for state in states[name][:shown]] for name in scope)
    )
    return Table(
        [*map(tex.label, scope), *header],
        [[*own, *cells(row)] for row, own in zip(rows, labels, strict=False)],
        caption,
        row_headers=len(scope),
    )


class JointWriter:
    """Each method writes its variables as such, or at the states of a `row`.

    Long evidence goes by one letter, which the opening of the derivation explains, unless it is `spelled`.
    """

    def __init__(
        self, tex: Typesetter, joint: JointQuery, states: Mapping[str, Sequence[State]], *, spelled: bool = False
    ) -> None:
        self.tex = tex
        self.joint = joint
        self.states = states
        self.terms = tex.terms(Terms(joint.conditions))
        is_long = len(self.terms) > 1 and width(", ".join(self.terms)) > _WIDEST_EVIDENCE
        self.abbreviates = joint.normalised and is_long and not spelled
        self._densities = {tex.term(each) for each in joint.conditions if letter_for(tex.model, Terms((each,))) == "p"}
        if self._densities:
            self._densities.add(EVIDENCE)
        self._written: dict[tuple[str, int | None], str] = {}

    def variable(self, name: str, row: Row = _ANY) -> str:
        key = name, row.get(name)
        if key not in self._written:
            self._written[key] = self._variable(*key)
        return self._written[key]

    def _variable(self, name: str, position: int | None) -> str:
        if name in self.joint.fixed:
            return self.tex.assignment(name, self.joint.fixed[name])
        return symbol(name) if position is None else self.tex.assignment(name, self.states[name][position])

    def variables(self, names: Iterable[str], row: Row = _ANY) -> list[str]:
        return ends_of([self.variable(name, row) for name in names], DETAILED_FACTORS)

    def conditions(self) -> list[str]:
        return [EVIDENCE] if self.abbreviates else self.terms

    def given(self, row: Row = _ANY) -> list[str]:
        return [*self.variables(self.joint.columns, row), *self.conditions()]

    def probability(self, subject: Sequence[str], given: Sequence[str] = ()) -> str:
        return self.tex.conditional("P" if self._densities.isdisjoint(subject) else "p", subject, given)

    def together(self, row: Row = _ANY) -> str:
        """P(asked, evidence)."""
        return self.probability([*self.variables(self.joint.asked, row), *self.given(row)])

    def evidence(self, row: Row = _ANY) -> str:
        return self.probability(self.given(row))

    def question(self, row: Row = _ANY) -> str:
        if not self.joint.normalised:
            return self.together(row)
        return self.probability(self.variables(self.joint.asked, row), self.given(row))

    def table(self, source: ConditionalTable, row: Row = _ANY) -> str:
        return self.probability([self.variable(source.name, row)], self.variables(source.parents, row))


class ProductWriter(JointWriter):
    def __init__(self, tex: Typesetter, product: Product, *, spelled: bool = False) -> None:
        super().__init__(tex, product.joint, product.states, spelled=spelled)
        self.product = product
        self.alpha = symbol(free_letter(tex, "αηκ"))
        self._letter = free_letter(tex, "fgτψ")

    def left_side(self) -> str:
        return BEST if self.joint.maximised else self.question()

    def scale(self) -> list[str]:
        """What stands before the sums."""
        if self.tex.model.markov and not self.joint.normalised:
            return [rf"\frac{{1}}{{{self.tex.unused('Z')}}}\,"]
        return [self.alpha + r"\,"] if self.joint.normalised and not self.joint.maximised else []

    def name(self, part: LabelledFactor) -> str:
        return symbol(f"{self._letter}{part.source}")

    def factor(self, part: LabelledFactor, row: Row = _ANY) -> str:
        source = part.source
        if isinstance(source, ConditionalTable):
            return self.table(source, row)
        if isinstance(source, Potential | CliqueFactor):
            name = symbol(source.name) if isinstance(source, Potential) else self._clique_factor(source)
            return self.tex.conditional(name, self.variables(source.variables, row)) if source.variables else name
        if isinstance(source, Expr):
            values = {name: self.states[name][row[name]] for name in part.scope if name in row}
            return rf"\mathbf{{1}}[{self.tex.expression(self._condition(source, {**self.joint.fixed, **values}))}]"
        return self.tex.conditional(self.name(part), self.variables(part.scope, row)) if part.scope else self.name(part)

    def _clique_factor(self, source: CliqueFactor) -> str:
        letter = free_letter(self.tex, _CLIQUE_LETTERS[source.kind])
        return symbol(letter, r"\to ".join(str(clique + 1) for clique in source.cliques))

    def _condition(self, condition: Expr, values: Mapping[str, Expr]) -> Expr:
        """With these values put in. A yes/no test is then simply true or false."""

        def decided(node: Expr) -> Expr:
            match node:
                case Is(Name(name), states) if name in self.product.yes_no and isinstance(values.get(name), State):
                    return State("true" if values[name] in states else "false")
            return node

        return substitute(rewrite(condition, decided), values)

    def factors(self, parts: Sequence[LabelledFactor], row: Row = _ANY) -> list[str]:
        if len(parts) > DETAILED_FACTORS:
            return [*self.factors(parts[:3], row), r"\cdots", *self.factors(parts[-1:], row)]
        return [(r"\," if at > 0 else "") + self.factor(part, row) for at, part in enumerate(parts)]

    def in_sentence(self, parts: Sequence[LabelledFactor], row: Row = _ANY) -> Inline:
        return Joined(tuple(Math(each.removeprefix(r"\,")) for each in self.factors(parts, row)))

    def summed(self, signs: Sequence[str], parts: Sequence[LabelledFactor], row: Row = _ANY) -> list[str]:
        """The last sign stays with the first factor, so that no line ends in one."""
        if not parts:
            return list(signs)
        first, *rest = self.factors(parts, row)
        return [*signs[:-1], r"\,".join((*signs[-1:], first)), *rest]

    def rows(self, scope: Scope) -> Iterable[Row]:
        return rows_of(scope, [self.product.sizes[name] for name in scope])

    def example(self, part: LabelledFactor) -> Row:
        """The first row that the question is about and that is not zero: a zero shows little of the arithmetic."""
        featured = {name: state for name, state in self.joint.featured.items() if name in part.scope}
        others = tuple(name for name in part.scope if name not in featured)
        rows = [{**row, **featured} for row in itertools.islice(self.rows(others), MOST_ROWS)]
        return next((row for row in rows if part.at(row)), rows[0])
