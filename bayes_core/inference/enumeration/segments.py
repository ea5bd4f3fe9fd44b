"""Splits a plate of data at a known change point, so that each segment names only its own unknowns."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bayes_core.inference.conditioning import Values, switched
from bayes_core.model.evaluation import evaluate
from bayes_core.model.expressions import Compare, Expr, Index, Name, names_in, number, substitute, walk
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Distribution, Model, Plate, Variable
from bayes_core.model.scope import parent_names, variables_in
from bayes_core.model.series import Series
from bayes_core.model.unroll import map_law
from bayes_core.structs import replace

_MOST_SEGMENTS = 8


def _taken(series: Series, rows: NDArray[np.intp]) -> Series:
    exact = series.exact and tuple(map(series.exact.__getitem__, rows.tolist()))
    labels = series.labels and tuple(map(series.labels.__getitem__, rows.tolist()))
    return Series(series.floats[rows], exact, labels, series.source)


def segment_conditions(model: Model, variable: Variable, given: Collection[str] = ()) -> list[Expr]:
    """Comparisons whose truth differs among rows, and is known in each once the `given` variables are."""
    index, known = variable.plates[0].index, {*model.constants, *given}
    nodes = (node for node in walk(*expressions_of(variable.law)) if isinstance(node, Compare))
    return list(dict.fromkeys(x for x in nodes if set(names_in(x)) - known == {index}))


def segmented(model: Model, data: Values) -> tuple[Model, Values]:
    """`Poisson(λ1 (i ≤ 40) + λ2 (i > 40))` becomes two plates, whose posteriors are independent and conjugate."""
    parents = parent_names(model)
    for name, values in data.items():
        variable = model.variables[name]
        is_leaf = name not in parents and len(variable.plates) == 1 and isinstance(variable.law, Distribution)
        if is_leaf and isinstance(values, Series) and (conditions := segment_conditions(model, variable)):
            model, segments = _split(model, variable, values, conditions)
            data = {each: value for each, value in data.items() if each != name} | segments
    return model, data


def _split(model: Model, variable: Variable, values: Series, conditions: list[Expr]) -> tuple[Model, dict[str, Series]]:
    index, positions = variable.plates[0].index, np.arange(1.0, len(values) + 1)
    truths = np.stack(
        [np.asarray(evaluate(each, {**model.constants, index: positions})) for each in conditions], axis=1
    )
    # Sorting whole rows is slow, so only the first of each run of equal rows is sorted.
    starts = np.append(True, (truths[1:] != truths[:-1]).any(axis=1))
    patterns, of_runs = np.unique(truths[starts], axis=0, return_inverse=True)
    places = of_runs[np.cumsum(starts) - 1]
    if len(patterns) > _MOST_SEGMENTS or any(model.variables[each].plates for each in variable.parents):
        return model, {variable.name: values}
    variables = {name: each for name, each in model.variables.items() if name != variable.name}
    constants, data = dict(model.constants), {}
    for place, pattern in enumerate(patterns.tolist()):
        rows, mark = np.flatnonzero(places == place), "'" * (place + 1)
        name, numbers = f"({variable.name}){mark}", f"({variable.name}, {index}){mark}"
        known = {each: number(int(truth)) for each, truth in zip(conditions, pattern, strict=True)}
        # Each row keeps its old index, which the segment reads from a list.
        old = {index: Index(numbers, (Name(index),))}
        constants[numbers], data[name] = Series(positions[rows]), _taken(values, rows)
        law = map_law(map_law(variable.law, partial(switched, known=known)), partial(substitute, values=old))
        plate = Plate(index, number(1), number(len(rows)))
        parents = variables_in(model, *expressions_of(law))
        variables[name] = replace(variable, name=name, law=law, plates=(plate,), parents=parents)
    return replace(model, variables=variables, constants=constants), data
