"""Vectors, matrices and the table of a design matrix. Their letters are bold, so no name of the author's is taken."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bayes_core.model.expressions import Binary, Expr, Number
from bayes_core.model.model import Distribution
from bayes_core.model.spelling import ATOM
from bayes_core.model.symbolic import ONE
from bayes_core.records.queries import Design, Matrix
from bayes_core.structs import replace
from mkdocs_bayes.document import Block, Inline, Math, Paragraph, Table, say
from mkdocs_bayes.explain.equations import Side, distributed_as, formula, substituted
from mkdocs_bayes.explain.listing import GAP, bracketed, ends_of
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context

W, Y, X, D, M, C = (rf"\mathbf{{{letter}}}" for letter in "wyXDmc")
PRECISION, COVARIANCE = r"\boldsymbol{\Lambda}", r"\boldsymbol{\Sigma}"
T = r"^{\top}"
DATA_PRECISION = rf"{X}{T}{D}^{{-1}}{X}"
_MOST_NAMES = 6


def matrix(values: Matrix, tex: Typesetter) -> Side:
    """A vector is a column. It has fractions only if every entry is then exact."""
    if not tex.writes_exactly(*np.ravel(values).tolist()):
        tex = Typesetter(tex.model, replace(tex.options, numbers="decimals"))
    rows = values.reshape(len(values), -1).tolist()
    return substituted(tex, bracketed([list(map(tex.number, row)) for row in rows]), *np.ravel(values).tolist())


def vector_of(names: Sequence[str], tex: Typesetter) -> str:
    return f"({', '.join(ends_of([tex.name(name) for name in names], _MOST_NAMES))}){T}"


def spread_of(spread: Expr, tex: Typesetter) -> str:
    """With no exponent of 1."""
    match spread:
        case Binary("^", base, Number(1)):
            return tex.expression(base)
        case Binary("^", base, Number(-1)):
            return f"{tex.expression(base, ATOM)}^{{-1}}"
    return tex.expression(spread)


def _on_earlier_data(design: Design, tex: Typesetter) -> list[Block]:
    """The members of a multivariate Normal, or of an autoregression, have other data in their means."""
    observed = set(design.observed)
    for variable in filter(None, map(tex.model.variables.get, design.observed)):
        if isinstance(variable.law, Distribution) and not variable.plates and observed.intersection(variable.parents):
            # The grid's own steps import this module.
            from mkdocs_bayes.explain.quadrature.formulas import shortened_law

            law, is_exact = shortened_law(variable.law, tex)
            given = ends_of([tex.name(name) for name in variable.parents], _MOST_NAMES)
            left = rf"{tex.name(variable.name)} \mid {', '.join(given)}"
            line = formula(left, distributed_as(tex.distribution(law), is_exact=is_exact))
            return [Paragraph(say("gaussian.earlier_data", y=Math(Y))), line]
    return []


def model_blocks(
    design: Design, observed: Sequence[str], context: Context, shared: str = "", given: Sequence[str] = ()
) -> list[Block]:
    """y = Xw + noise. `observed` names the data, in TeX. A `shared` variance is kept out of D."""
    tex, data = context.tex, Math(", ".join(observed))
    unknowns = Math(f"{W} = {vector_of(design.names, context.tex)}")
    slots = {"y": Math(Y), "X": Math(X), "D": Math(shared + D)}
    blocks: list[Block] = [
        Paragraph(say("gaussian.collect", unknowns=unknowns, data=data, count=design.count, **slots)),
        formula(
            rf"{Y} \mid {', '.join(filter(None, (W, shared, *given)))}",
            distributed_as(rf"\mathrm{{N}}({X}{W}, {shared}{D})"),
        ),
    ]
    blocks += _on_earlier_data(design, tex)
    if not design.rows or context.model.summarised:
        return blocks
    rows: list[list[Inline]] = []
    for place, row in enumerate(design.rows, 1):
        variance = tex.number(row.variance)
        if row.spread != ONE and not shared:
            spread = spread_of(row.spread, tex)
            variance = spread if row.variance == 1 else rf"{variance}\,{spread}"
        rows.append([str(place), *(Math(tex.number(each)) for each in (*row.multiples, row.response)), Math(variance)])
    if len(rows) < design.count:
        rows.append([GAP] * len(rows[0]))
    header: list[Inline] = [say("gaussian.row"), *(Math(tex.name(name)) for name in design.names), Math(Y), Math(D)]
    return [*blocks, Table(header, rows, say("gaussian.design", X=Math(X), y=Math(Y), D=Math(D)))]
