"""A variable of a network, with its table."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bayes_core.inference.elimination.arithmetic import floor_of
from bayes_core.inference.elimination.factor import Factor, Scope, Table


@dataclass(eq=False)
class Node:
    """`table` has an axis for each parent and then the node's own. It holds Fractions, or is float64."""

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Table = field(repr=False)

    def __post_init__(self) -> None:
        self.scope: Scope = (*self.parents, self.name)
        self.factor = Factor(self.scope, self.table)

    @cached_property
    def floor(self) -> float:
        return floor_of(self.table)

    @cached_property
    def has_zeros(self) -> bool:
        return bool(np.count_nonzero(self.table) < self.table.size)
