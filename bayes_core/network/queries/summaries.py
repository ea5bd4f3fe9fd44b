"""The mean, spread, mode and quantiles of a variable, or of an expression in several."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayes_core.answer import Result, Span, Step
from bayes_core.errors import NoAnswerError
from bayes_core.evaluation import Scalar
from bayes_core.expressions import Name, names_in, substitute
from bayes_core.network.queries.joint import conditions_of, joint_of
from bayes_core.network.queries.methods import work_out
from bayes_core.network.queries.probability import cast_of, gathered
from bayes_core.network.queries.product import require_numbers
from bayes_core.network.queries.steps import Derivation, Key, Spread, Summarised
from bayes_core.network.queries.tables import ModelTables
from bayes_core.network.queries.tabulation import shape_of, tabulate
from bayes_core.options import Options
from bayes_core.questions import Summary
from bayes_core.rounding import Real, to_log
from bayes_core.spelling import spell
from bayes_core.updating import reals
from bayes_core.updating.finite import Finite
from bayes_core.updating.highest import highest_region, modes


def summary_steps(tables: ModelTables, options: Options, query: Summary) -> tuple[Step, ...]:
    quantity, given = substitute(query.quantity, tables.model.derived), query.given
    cast = cast_of(tables, names_in(quantity), given)
    joint = joint_of(tables, cast.asked, given.free, conditions_of(tables, given), normalised=bool(given))
    if not joint.asked:
        raise NoAnswerError(f"{spell(query.quantity)} names no variable that is still uncertain")
    require_numbers(query.statistic, tables, joint, quantity)
    worked = work_out(tables, options, joint, numeric=True)
    axes = {name: tables.states[name] for name in cast.asked}
    labels: Sequence[str] = ()
    if query.statistic == "mode" and isinstance(quantity, Name) and _has_words(tables, quantity.name):
        labels = [state.label for state in axes[quantity.name]]
        values = np.array([Fraction(position) for position in range(len(labels))], dtype=object)
    else:
        values = tabulate(quantity, axes, tables.model.constants).cells(shape_of(axes))
    spreads: dict[Key, Spread | None] = {}
    for column, rows in gathered(tables, worked, cast.asked, given.free, []).items():
        masses: dict[Scalar, list[Real]] = {}
        for key, mass in (rows or {}).items():
            masses.setdefault(values[key], []).append(mass)
        totals = {value: reals.total(masses[value]) for value in sorted(masses)}
        spreads[column] = _spread(query, totals, labels) if rows else None
    return Derivation(cast, worked.steps), Summarised(cast, query, given.free, spreads)


def _has_words(tables: ModelTables, name: str) -> bool:
    return name in tables.yes_no or any(state.number is None for state in tables.states[name])


def _spread(query: Summary, by_value: Mapping[Scalar, Real], labels: Sequence[str]) -> Spread:
    """With `labels`, the values are their positions."""
    values, masses = list(by_value), list(by_value.values())
    exact = [mass for mass in masses if isinstance(mass, Fraction)]
    finite = Finite(
        np.array(values, dtype=float),
        np.array([to_log(mass) for mass in masses]),
        values.__getitem__,
        exact if len(exact) == len(masses) else None,
    )
    level = query.level or Fraction(1, 2)
    result: Result
    match query.statistic:
        case "E":
            return Spread(values, masses, finite.mean())
        case "Var" | "SD":
            variance = finite.variance()
            result = variance if query.statistic == "Var" else reals.square_root(variance)
            return Spread(values, masses, result, finite.mean(), variance)
        case "mode":
            tops = [labels[int(top)] if labels else top for top in modes(finite) or values]
            return Spread(labels or values, masses, tops[0], others=tops[1:])
        case "HDI":
            region = highest_region(finite, level)
            return Spread(values, masses, list(region.spans), unique=region.unique)
        case "CI":
            result = [Span(finite.quantile((1 - level) / 2), finite.quantile((1 + level) / 2))]
        case _:
            result = finite.quantile(level)
    return Spread(values, masses, result)
