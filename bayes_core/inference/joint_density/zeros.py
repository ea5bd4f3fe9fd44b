"""The zeros of an expression that `algebra.roots` cannot solve for, found by scanning many lines at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.joint_density import algebra
from bayes_core.model.expressions import Binary, Expr, Number

_BISECTIONS = 52
# Takes the number of each point's line, and the points.
_OnLines = Callable[[NDArray[np.intp], Floats], Any]


def scanned_zeros(expression: Expr, name: str, knots: Floats, scope: Mapping[str, Any]) -> Floats:
    """A row for each line, padded with NaN. `knots` has a rising row for each line, and an array in `scope` an entry.

    Two zeros between the same knots are found through the turning point that parts them.
    """
    match expression:
        case Binary("-", inner, Number(0)):
            return scanned_zeros(inner, name, knots, scope)
        case Binary("*", left, right):
            # A product may have three zeros between two knots.
            return np.sort(np.hstack([scanned_zeros(each, name, knots, scope) for each in (left, right)]), axis=1)

    def at(lines: NDArray[np.intp], points: Floats) -> dict[str, Any]:
        return {key: each[lines] if isinstance(each, np.ndarray) else each for key, each in scope.items()} | {
            name: points
        }

    turns = _sign_changes(lambda *where: algebra.derivative(expression, name, at(*where)), knots)
    knots = np.sort(np.concatenate([knots, np.fmax(turns, knots[:, :1])], axis=1), axis=1)
    return _sign_changes(lambda *where: algebra.floats(expression, at(*where)), knots)


def _sign_changes(function: _OnLines, knots: Floats) -> Floats:
    is_above = np.broadcast_to(function(np.arange(len(knots))[:, None], knots) > 0, knots.shape)
    changes = is_above[:, 1:] != is_above[:, :-1]
    lines, places = np.nonzero(changes)
    low, high, side = knots[lines, places], knots[lines, places + 1], is_above[lines, places]
    for _ in range(_BISECTIONS if len(lines) else 0):
        middle = (low + high) / 2
        is_before = (function(lines, middle) > 0) == side
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    found = np.full((len(knots), changes.sum(axis=1).max()), np.nan)
    found[lines, changes.cumsum(axis=1)[lines, places] - 1] = low
    return found
