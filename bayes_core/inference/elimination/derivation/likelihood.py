"""The factor of a variable that has no table of its own, such as an observed Normal child of finite parents."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayes_core.errors import at
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.elimination.factor import Factor
from bayes_core.inference.log_density import ConditionalDensity, entries
from bayes_core.inference.rows import Column, Rows
from bayes_core.model.expressions import Expr
from bayes_core.numerics.rounding import from_log
from bayes_core.structs import replace


def likelihood_of(tables: ModelTables, name: str, fixed: Mapping[str, Expr]) -> Factor:
    """Its cells are densities or masses at their true values, which may pass 1 or lie beyond a float's range."""
    model = replace(tables.model, data={})
    variable = model.variables[name]
    rows, known = Rows.single(model), dict[str, Any]()
    for each in (*variable.parents, name):
        if each in fixed:
            known |= entries(model.variables[each], fixed[each])
        else:
            rows = rows.crossed(Column.of_states(each, tables.states[each]))
    with at(variable.place):
        logs = rows.log_factor(ConditionalDensity(model, variable), known)
    cells = np.array([from_log(each) for each in logs.tolist()], dtype=object)
    return Factor(rows.names, cells.reshape([tables.size(each) for each in rows.names]))
