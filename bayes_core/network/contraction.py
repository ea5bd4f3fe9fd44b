"""One step of an elimination: multiply some factors and take variables out of the product."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bayes_core.network.arithmetic import Arithmetic
from bayes_core.network.factor import Factor, Scope, Table


def summed(numbers: Arithmetic, factors: Sequence[Factor], scope: Scope, cells: int) -> Table:
    return numbers.sum_product(factors, scope)


def maximised(numbers: Arithmetic, factors: Sequence[Factor], variable: str, scope: Scope, cells: int) -> Table:
    return np.asarray(np.maximum.reduce(numbers.product(factors, (variable, *scope))))
