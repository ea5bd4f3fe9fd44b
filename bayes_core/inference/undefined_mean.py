"""Finds where a function of counts is undefined in the tails that a table leaves out.

However little mass is there, the function has no mean.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from bayes_core.distributions.finite import Finite
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.inference.joint_density.algebra import roots, zeros_of_divisors
from bayes_core.inference.rows import Rows
from bayes_core.model.evaluation import Scope
from bayes_core.model.expressions import Binary, Call, Expr, names_in, number, walk
from bayes_core.model.model import Model


def why_undefined(model: Model, quantity: Expr, marginals: Mapping[str, Univariate]) -> NoAnswerError | None:
    """Tries each count at its lowest value and at the edges of the function's domain. The counts are independent."""
    counts = {name: each for name, each in marginals.items() if not isinstance(each, Finite)}
    tried = {name: each for name, each in marginals.items() if isinstance(each, Finite)}
    tried |= {name: _values(np.array([float(each.support[0])])) for name, each in counts.items()}
    scope = Rows.independent(model, tried).scope(0)
    for name, each in counts.items():
        low, high = map(float, each.support)
        near = np.add.outer(np.round(_edges(quantity, name, scope)), [-1, 0, 1]).ravel()
        tried[name] = _values(np.union1d([low], near[np.isfinite(near) & (low <= near) & (near <= high)]))
    try:
        Rows.independent(model, tried).distribution(quantity)
    except NoAnswerError as error:
        return error
    return None


def _values(positions: Floats) -> Finite:
    return Finite(positions, np.zeros(len(positions)), lambda k: Fraction(positions[k]))


def _edges(quantity: Expr, name: str, scope: Scope) -> Floats:
    with np.errstate(all="ignore"):
        found = [roots(each, name, np.zeros(1), scope) for each in _zero_at_edges(quantity) if name in names_in(each)]
    return np.array([root for each in found for root in each or ()], dtype=np.float64).ravel()


def _zero_at_edges(quantity: Expr) -> Iterator[Expr]:
    yield from zeros_of_divisors(quantity)
    for node in walk(quantity):
        match node:
            case Call("log" | "sqrt" | "factorial", inner) | Binary("^", inner, _):
                yield inner
            case Call("logit", inner):
                yield from (inner, Binary("-", inner, number(1)))
