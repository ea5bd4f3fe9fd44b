"""The Bayes table: hypothesis, prior, likelihood, product and posterior."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bayes_core.distributions.formulas import applied
from bayes_core.model import questions as q
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Call, Expr, Name, Negate, Number, State, Vector
from bayes_core.model.model import Distribution, Kernel
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real, is_readable, to_log
from bayes_core.records.queries import BayesTable, JointDistribution, Rows
from bayes_core.structs import replace
from mkdocs_bayes.document import (
    Block,
    Details,
    Formula,
    Inline,
    Joined,
    Math,
    Paragraph,
    Step,
    Table,
    listed,
    say,
)
from mkdocs_bayes.explain.equations import Side, equal, equation, formula, substituted
from mkdocs_bayes.explain.listing import GAP, joined
from mkdocs_bayes.explain.queries.framing import working_of
from mkdocs_bayes.explain.queries.row_choice import chosen_rows, last_that_matters
from mkdocs_bayes.explain.queries.writing import MOST_TERMS, of, operand, over, terms_of, value_of, worked
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter, letter_for
from mkdocs_bayes.explain.working import Context, Working, explain

_MOST_CASES_SHOWN = 4
_FEW_ROWS = 12


def _terms(rows: Rows, row: int) -> q.Terms:
    return q.Terms(tuple(q.Fixed(name, value) for name, value in rows.values_at(row).items()))


def _listing(tex: Typesetter, rows: Rows, values: Callable[[int], Sequence[Real]]) -> Table:
    """A row for each hypothesis, or for the ends and the likeliest ones; the likeliest of all stands out."""
    best, shown = int(rows.log_weights.argmax()), _shown_rows(rows, tex)
    numbers = (map(tex.number, values(row)) for row in shown if row is not None)
    width = len(rows.columns) + len(values(best))
    body: list[list[Inline]] = []
    for row in shown:
        if row is None:
            body.append([GAP] * width)
            continue
        labels = [
            tex.state_label(name, value.label) if isinstance(value, State) else tex.expression(value)
            for name, value in rows.values_at(row).items()
        ]
        body.append([*labels, *map(Math, next(numbers))])
    is_endless = any(column.endless for column in rows.columns)
    caption = say("table.shortened", count=len(rows)) if None in shown and not is_endless else None
    tops = (
        k for k, row in enumerate(shown) if row is not None and rows.log_weights[row] >= rows.log_weights[best] - 1e-11
    )
    stressed = tuple(tops)
    return Table(
        list(map(tex.label, rows.names)),
        body,
        caption,
        len(rows.columns),
        stressed if len(stressed) < len(body) else (),
    )


def _last_value(rows: Rows, column: int, tex: Typesetter) -> float:
    return last_that_matters(rows.columns[column].numbers[rows.positions[column]], rows.log_weights, tex.options.digits)


def _shown_rows(rows: Rows, tex: Typesetter) -> list[int | None]:
    if not any(column.endless for column in rows.columns):
        return chosen_rows(rows.log_weights)
    kept = rows.log_weights > -np.inf
    for at, column in enumerate(rows.columns):
        if column.endless:
            kept &= column.numbers[rows.positions[at]] <= _last_value(rows, at, tex)
    return chosen_rows(rows.log_weights, count=int(np.flatnonzero(kept)[-1]) + 1)


def _alike(tex: Typesetter, rows: Rows, *columns: Callable[[int], Real]) -> Typesetter:
    """One style for a whole table."""
    return tex.alike(*(value_at(row) for row in _shown_rows(rows, tex) if row is not None for value_at in columns))


@explain.register
def _bayes_table(step: BayesTable, context: Context) -> Working:
    tex, model, rows = context.tex, step.conditioned.model, step.posterior
    known = [*terms_of(step.conditioned).items, *map(q.Event, step.events)]
    data, names = tex.terms(q.Terms(tuple(known))), tex.terms(q.Terms(tuple(map(q.Free, rows.names))))
    given = context.query.given if isinstance(context.query, q.Conditional) else q.Terms()
    causes = {
        parent for name, each in context.model.variables.items() if name in model.variables for parent in each.parents
    }
    fixed = tex.terms(q.Terms(tuple(term for term in given.fixed if term.name in causes - set(model.variables))))

    letter = letter_for(model, q.Terms(tuple(known)))

    def probability(subject: Sequence[str], *conditions: Sequence[str]) -> str:
        function = letter if set(data) & set(subject) else "P"
        return tex.conditional(function, subject, [each for condition in (*conditions, fixed) for each in condition])

    if not rows.columns:
        return worked(say("table.likelihood"), probability(data), *_likelihood(step, 0, tex)) if data else Working()
    prior = _prior_notes(step, tex)
    if not data:
        table = _listing(_alike(tex, rows, rows.weight_at), rows, lambda row: [rows.weight_at(row)])
        return Working(
            steps=[Step(say("table.prior"), [*prior, replace(table, header=[*table.header, Math(probability(names))])])]
        )
    product = (
        [probability(names), r"{}\cdot " + probability(data, names)]
        if step.is_split
        else [probability([*names, *data])]
    )
    rule = formula(probability(names, data), equal(rf"\frac{{{''.join(product)}}}{{{probability(data)}}}"))
    key = "table.method_range" if step.events and not step.is_split else "table.method_mixed"
    method = say(key if step.continuous else "table.method", names=Math(", ".join(names)))
    density = [Paragraph(say("table.density", letter=Math(tex.density)))] if letter == "p" else []
    steps = [Step(say("table.rule"), [Paragraph(method), rule, *density, *prior])]
    best = int(rows.log_weights.argmax())
    chosen = tex.terms(_terms(rows, best))
    if step.continuous:
        steps.append(Step(say("table.evidences"), _cases(step, q.Terms(tuple(known)), context)))
    elif step.is_split and model.data:
        example = formula(probability(data, chosen), *_likelihood(step, best, tex))
        steps.append(Step(say("table.likelihood"), [Paragraph(say("table.example")), example]))
    top, weight = step.product_at(best), rows.weight_at(best)
    factors = (step.prior.weight_at, step.likelihood_at) if step.is_split else ()
    tex = _alike(tex, rows, *factors, step.product_at, rows.weight_at, lambda _: step.evidence)
    total = equal([rf"\sum_{{{','.join(names)}}} {product[0]}", *product[1:]])
    share = substituted(tex, over(tex.number(top), tex.number(step.evidence)), top, step.evidence)
    lines = equation(probability(data), total, value_of(tex, step.evidence))
    lines += equation(probability(chosen, data), share, value_of(tex, weight))
    steps.append(Step(say("table.title"), [_table(step, tex), Paragraph(say("table.normalised")), Formula(lines)]))
    return Working(steps=steps)


def _prior_notes(step: BayesTable, tex: Typesetter) -> list[Block]:
    notes: list[Block] = []
    for at, column in enumerate(step.posterior.columns[:MOST_TERMS]):
        law, name = step.conditioned.model.variables[column.name].law, Math(symbol(column.name))
        if isinstance(law, Kernel) and law.joint[-1:] in ((), (column.name,)):
            weighted = Math(f"({', '.join(map(symbol, law.joint))})") if len(law.joint) > 1 else name
            notes.append(Paragraph(say("table.kernel", name=weighted)))
        elif column.endless:
            notes.append(Paragraph(say("table.endless", name=name, last=int(_last_value(step.posterior, at, tex)))))
    return notes


def _likelihood(step: BayesTable, row: int, tex: Typesetter) -> list[Side]:
    model, factors = step.conditioned.model, step.factors_at(row)
    laws = [
        Math(rf"{symbol(name)} \sim {tex.distribution(law)}")
        for name in list(model.data)[:2]
        if isinstance(law := model.variables[name].law, Distribution)
    ]
    reason = listed([*laws, *(["…"] if len(model.data) > 2 else [])]) if laws else None
    if side := _mass_formula(step, row, tex):
        return [replace(side, reason=reason), value_of(tex, step.likelihood_at(row))]
    if len(factors) == 1 == factors[0][1]:
        return [value_of(tex, factors[0][0], reason)]
    if not 0 < len(factors) <= MOST_TERMS:
        return [value_of(tex, step.likelihood_at(row), reason)]
    tex = tex.alike(*(each for each, _ in factors))
    terms = (operand(tex, each) if count == 1 else _raised(tex.number(each), count, tex) for each, count in factors)
    first = substituted(tex, joined(r"\times", terms), *(each for each, _ in factors), reason=reason)
    return [first, value_of(tex, step.likelihood_at(row))]


def _mass_formula(step: BayesTable, row: int, tex: Typesetter) -> Side | None:
    """The formula for a lone count's probability, with one row's numbers in it."""
    model = step.conditioned.model
    name, *others = model.data
    variable, count = model.variables[name], model.data[name].value
    if others or step.events or variable.domain or not isinstance(count, Number):
        return None
    if (law := step.law_at(name, row)) is None or (named := law.named) is None:
        return None
    formula = applied(named.family, "mass", ((key, Name(key)) for key, _ in named.parameters), count)
    if formula is None:
        return None
    scope: dict[str, Any] = dict(named.parameters)
    shown: list[Real] = []
    tex = tex.alike(*(each for each in scope.values() if isinstance(each, Real)))

    def factors(node: Expr) -> list[str]:
        """Sums of numbers are worked out, and the rest is left for the reader to follow."""
        match node:
            case Binary("*", left, right):
                return [*factors(left), *factors(right)]
            case Binary("/", above, below):
                return [over(whole(above), whole(below))]
            case Binary("^", base, exponent):
                return [_raised(whole(base), whole(exponent), tex)]
            case Call("choose", Vector((top, bottom))):
                return [rf"\binom{{{whole(top)}}}{{{whole(bottom)}}}"]
            case Call("factorial", argument):
                return [f"{whole(argument)}!"]
            case Call("exp", Negate(exponent)):
                return [f"e^{{-{whole(exponent)}}}"]
        value = evaluate_scalar(node, scope)
        if isinstance(value, Fraction) and value.denominator == 1:
            return [str(value)]
        shown.append(value)
        return [tex.number(value)]

    def whole(node: Expr) -> str:
        return r" \times ".join(factors(node))

    pieces = joined(r"\times", factors(formula))
    return substituted(tex, pieces, *shown)


def _raised(base: str, exponent: object, tex: Typesetter) -> str:
    return (tex.bracket(base) if "\\" in base else base) + f"^{{{exponent}}}"


def _cases(step: BayesTable, data: q.Terms, context: Context) -> list[Block]:
    live = [row for row, case in enumerate(step.cases) if case is not None]
    # Values that are numbers all go the same way, while each named state can have a model of its own.
    are_distinct = len(live) <= _MOST_CASES_SHOWN and all(column.states for column in step.posterior.columns)
    blocks: list[Block] = [Paragraph(say("table.cases", names=listed(Math(symbol(name)) for name in step.continuous)))]
    for row in live if are_distinct else [int(step.posterior.log_weights.argmax())]:
        case, terms = step.cases[row], _terms(step.posterior, row)
        assert case is not None
        asked = q.Probability(q.Terms(tuple(map(q.Free, step.continuous))), q.Terms((*terms.items, *data.items)))
        body = working_of(case.steps, asked, replace(context, shown=set()))
        if body:
            blocks.append(Details(Math(", ".join(context.tex.terms(terms))), body))
    return blocks


def _unit(values: Sequence[Real], tex: Typesetter) -> int:
    """The power of ten that a column of small numbers is counted in, if that spares each of them its own."""
    if tex.options.numbers == "fractions" and all(isinstance(each, Fraction) and is_readable(each) for each in values):
        return 0
    sizes = [to_log(value) / math.log(10) for value in values if value] or [0.0]
    unit = math.floor(max(sizes))
    return unit if -300 < unit < -3 and min(sizes) >= unit - 4 else 0


def _table(step: BayesTable, tex: Typesetter) -> Table:
    is_kept = step.posterior.log_weights > -np.inf
    # The few rows that the data allow would be lost among a long table's zeros.
    is_sparse = is_kept.sum() <= _FEW_ROWS < len(is_kept) / 2
    is_kept |= step.is_split and not is_sparse
    live, rows = np.flatnonzero(is_kept).tolist(), step.posterior if is_kept.all() else step.posterior.only(is_kept)
    shown = [live[row] for row in _shown_rows(rows, tex) if row is not None]
    columns: list[tuple[Inline, Callable[[int], Real], int, Real | None]] = [
        (say("table.prior_column"), step.prior.weight_at, 0, None if is_sparse else Fraction(1)),
        (say("table.likelihood_column"), step.likelihood_at, _unit(list(map(step.likelihood_at, shown)), tex), None),
        (
            say("table.product_column" if step.is_split else "table.joint_column"),
            step.product_at,
            _unit(list(map(step.product_at, shown)), tex),
            step.evidence,
        ),
        (say("table.posterior_column"), step.posterior.weight_at, 0, Fraction(1)),
    ]
    del columns[: 0 if step.is_split else 2]

    def values(row: int) -> list[Real]:
        return [reals.product(value_at(live[row]), Fraction(10) ** -unit) for _, value_at, unit, _ in columns]

    table = _listing(tex, rows, values)
    header = [Joined((name, Math(rf"(\times 10^{{{unit}}})"))) if unit else name for name, _, unit, _ in columns]
    totals = (
        "" if total is None else Math(tex.number(reals.product(total, Fraction(10) ** -unit)))
        for _, _, unit, total in columns
    )
    footer = [say("table.total"), *[""] * (len(rows.columns) - 1), *totals]
    caption = say("rules.others_zero") if is_sparse else table.caption
    return replace(table, caption=caption, header=[*table.header, *header], footer=footer, pins_last_column=True)


@explain.register
def _joint(step: JointDistribution, context: Context) -> Working:
    rows, tex = step.rows, context.tex
    table = _listing(_alike(tex, rows, rows.weight_at), rows, lambda row: [rows.weight_at(row)])
    asked = of(context, "P", *tex.terms(q.Terms(tuple(map(q.Free, rows.names)))))
    table = replace(table, header=[*table.header, Math(asked)])
    if not step.best:
        return Working(result=[table])
    remarks = [Paragraph(say("table.tied", count=len(step.best)))] if len(step.best) > 1 else []
    return Working(steps=[Step(say("table.likeliest"), [table])], remarks=remarks)
