"""Factors that read their unknowns from one vector, so that like factors of different unknowns are one array."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from bayes_core.distributions.univariate import Floats
from bayes_core.errors import ModelError
from bayes_core.inference.collapse.factors import DensityFactor
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.inference.joint_density.density import LogTerm
from bayes_core.inference.joint_density.terms import FactorBatch, batches, separated
from bayes_core.model.expressions import Binary, Expr, Index, Name
from bayes_core.model.model import Model
from bayes_core.model.names import member_name
from bayes_core.model.symbolic import ONE
from bayes_core.structs import replace

Places = NDArray[np.intp]

# Arrays of this many cells stay in the processor's cache.
_CELLS_AT_ONCE = 2**15
# With more columns than this, picking each row's member is quicker than a product with a matrix of zeros and ones.
_WIDEST_DESIGN = 40


class LinearPredictor(Struct, frozen=True, eq=False):
    """`offset` + `matrix` · the unknowns at `places`, with a row for each row of data."""

    offset: Floats
    matrix: Floats
    places: Places


class VectorFactor(Struct, frozen=True, eq=False, dict=True):
    """`picks` gives each unknown of the batch its place in the vector: one place, or one for each row."""

    batch: FactorBatch
    picks: Mapping[str, Places]

    @cached_property
    def linear(self) -> tuple[tuple[Expr, ...], dict[str, LinearPredictor]]:
        """The arguments with a name in place of each linear predictor, and those predictors."""
        found: dict[Expr, tuple[str, LinearPredictor]] = {}

        def shortened(node: Expr) -> Expr:
            if node not in found and isinstance(node, Binary) and (predictor := self._predictor(node)):
                found[node] = f"predictor {len(found)}", predictor
            return Name(found[node][0]) if node in found else node.with_children(tuple(map(shortened, node.children())))

        return tuple(map(shortened, self.batch.arguments)), dict(found.values())

    def _predictor(self, node: Expr) -> LinearPredictor | None:
        rows, parts = len(self.batch.counts), dict(separated(node, self.batch.columns) or ())
        offset = parts.pop(ONE, 0.0) + np.zeros((rows, 1))
        picks = [self.picks[part.name] for part in parts if isinstance(part, Name)]
        if rows == 1 or len(picks) < 2 or len(picks) < len(parts):
            return None
        places = np.unique(np.concatenate([np.ravel(each) for each in picks]))
        if len(places) > _WIDEST_DESIGN:
            return None
        matrix = np.zeros((rows, len(places)))
        for pick, column in zip(picks, parts.values(), strict=True):
            matrix[np.arange(rows), np.searchsorted(places, pick)] += np.ravel(column)
        return LinearPredictor(offset, matrix, places)

    @cached_property
    def _summarised(self) -> LogTerm | None:
        """Normal data with a linear mean enter through their sums of squares."""
        term = None if any(each.ndim for each in self.picks.values()) else self.batch.term()
        return term if term and term.cost < len(self.batch.counts) else None

    @property
    def cost(self) -> int:
        return self._summarised.cost if self._summarised else len(self.batch.counts)

    def picked(self, values: Any) -> dict[str, Any]:
        """A scope for the batch's arguments. `values` has a row for each unknown and a column for each point."""
        return {**self.batch.columns, **{name: values[places] for name, places in self.picks.items()}}

    def scope(self, values: Any) -> dict[str, Any]:
        """A scope for the arguments in `linear`."""
        products = {name: each.matrix @ values[each.places] + each.offset for name, each in self.linear[1].items()}
        return self.picked(values) | products

    def log_density(self, values: Floats) -> Floats:
        if self._summarised:
            return self._summarised.log_density({name: values[place] for name, place in self.picks.items()})
        counts, total = self.batch.counts, np.empty(values.shape[1])
        step = max(_CELLS_AT_ONCE // len(counts), 8)
        for start in range(0, len(total), step):
            logs = np.asarray(self.batch.form.log(self.linear[0], self.scope(values[:, start : start + step])))
            total[start : start + step] = counts @ logs if logs.ndim == 2 else counts.sum() * logs
        return total


def vector_factors(factors: Iterable[DensityFactor], places: Mapping[str, int], model: Model) -> list[VectorFactor]:
    """The places of a factor's unknowns are batched as further arguments, and taken off again."""
    picking = [_with_picks(factor, places, model) for factor in factors]
    names = [f"pick {k}" for k in range(max((len(each.arguments) for each in picking), default=0))]
    found = []
    for batch in batches(picking, names):
        own = len(batch.arguments) - len(batch.names)
        columns = (floats(each, batch.columns).astype(np.intp) for each in batch.arguments[own:])
        picks = {name: each[:, 0] if each.ndim else each for name, each in zip(names, columns, strict=False)}
        found.append(VectorFactor(replace(batch, arguments=batch.arguments[:own]), picks))
    return found


def _with_picks(factor: DensityFactor, places: Mapping[str, int], model: Model) -> DensityFactor:
    picked: dict[Expr, Any] = {}

    def renamed(node: Expr) -> Expr:
        if isinstance(node, Name) and node.name in places:
            picked[node] = float(places[node.name])
        elif isinstance(node, Index) and node.name in model.members and node.name not in factor.scope:
            picked[node] = member_places(node, factor.scope, places).astype(np.float64)
        else:
            return node.with_children(tuple(map(renamed, node.children())))
        return Name(f"pick {list(picked).index(node)}")

    arguments = tuple(map(renamed, factor.arguments))
    columns = {f"place {k}": each for k, each in enumerate(picked.values())}
    return replace(factor, arguments=(*arguments, *map(Name, columns)), scope={**factor.scope, **columns})


def member_places(node: Index, scope: Mapping[str, Any], places: Mapping[str, int]) -> Places:
    """For each row, the place of the member that `a[group[i]]` names."""
    indices = np.stack(np.broadcast_arrays(*(floats(each, scope) for each in node.indices)), axis=-1)
    distinct, rows = np.unique(indices.reshape(-1, len(node.indices)), axis=0, return_inverse=True)
    names = [member_name(node.name, map(int, each)) for each in distinct]
    if missing := [name for name in names if name not in places]:
        raise ModelError("evaluation.no_value", expression=missing[0])
    return np.array([places[name] for name in names], dtype=np.intp)[rows].reshape(indices.shape[:-1])
