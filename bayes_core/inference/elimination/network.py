"""A discrete Bayesian network, and the exact questions that it answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayes_core import limits
from bayes_core.errors import ImpossibleEvidenceError, LimitError, ModelError, abridged, did_you_mean
from bayes_core.inference.elimination.arithmetic import floor_of
from bayes_core.inference.elimination.executor import Run, execute
from bayes_core.inference.elimination.factor import Factor, Table
from bayes_core.inference.elimination.node import Node
from bayes_core.inference.elimination.planner import Plan, make_plan
from bayes_core.inference.elimination.relevance import connected, constraints, downstream
from bayes_core.model.graph import Graph

__all__ = ["CycleError", "Network", "Node"]

_QUOTED_OBSERVATIONS = 8
_MARGINAL_PASSES = 3
_WORTH_SPLITTING = 2**26
# Planning and calling a step takes as long as so many cells do.
_CELLS_PER_STEP = 8000


class _Planned(NamedTuple):
    plan: Plan
    factors: Sequence[Factor]
    floors: Sequence[float]

    def run(self) -> Run:
        return execute(*self)


class Network:
    """`nodes` are in topological order, and otherwise in the order given."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = _parents_first({node.name: node for node in nodes})
        self._rank = {name: rank for rank, name in enumerate(self.nodes)}

    def posterior(self, name: str, given: Mapping[str, str] | None = None) -> dict[str, float]:
        """The probability of each state of a variable."""
        states, observed = self.node(name).states, self.observed(given)
        if name in observed:
            run = self.eliminate([name], given)
        else:
            used = connected(self._graph, name, observed)
            own = self._factors(self._in_order(used), observed) | constraints(self.nodes, observed, used)
            run = self._possible(self._planned(own, observed, [name]).run(), observed)
        return dict(zip(states, map(float, run.posterior.table.tolist()), strict=True))

    def marginals(self, given: Mapping[str, str] | None = None) -> dict[str, dict[str, float]]:
        """The posterior of every variable. An observed one has probability 1 at its state."""
        observed = self.observed(given)
        trailing = downstream(self.nodes, observed)
        tables = self._marginal_tables([name for name in self.nodes if name not in trailing], observed)
        for name in reversed(trailing):
            scope, table = self.nodes[name].factor.at(observed)
            tables[name] = np.asarray(tables[scope[0]], float).dot(table) if len(scope) > 1 else table
        # Rounding could leave a certain state just above 1.
        cells = iter(np.minimum(np.concatenate([tables[name] for name in self.nodes]).astype(float), 1.0).tolist())
        return {name: dict(zip(node.states, cells, strict=False)) for name, node in self.nodes.items()}

    def most_probable(self, given: Mapping[str, str] | None = None) -> dict[str, str]:
        """The likeliest joint states of all variables that are not observed; one of them, if several tie."""
        observed = self.observed(given)
        names = [name for name in self.nodes if name not in observed]
        run = self._planned(self._factors(self.nodes, observed), observed, maximised=names).run()
        chosen = next(self._possible(run, observed).likeliest())
        return {name: self.nodes[name].states[chosen[name]] for name in names}

    def marginal_tables(self, given: Mapping[str, str] | None = None) -> dict[str, Table]:
        """As `marginals`, in the network's own kind of number."""
        tables = self._marginal_tables(list(self.nodes), self.observed(given))
        return {name: tables[name] for name in self.nodes}

    def eliminate(
        self,
        kept: Sequence[str],
        given: Mapping[str, str] | None = None,
        *,
        maximised: Sequence[str] = (),
        order: Sequence[str] = (),
        barren: bool = False,
        extra: Sequence[Factor] = (),
    ) -> Run:
        """Plans as `make_plan` does, and runs. Impossible evidence is an error; `extra` factors may make the total 0.

        The given factors are the tables of `relevant` nodes (of all nodes with `barren`), then the extra ones.
        """
        observed = self.observed(given)
        asked = [self.node(name).name for name in (*kept, *maximised)]
        both = [self._indicator(name, observed[name]) for name in asked if name in observed]
        named = [*asked, *observed, *(name for factor in extra for name in factor.scope)]
        names = list(self.nodes) if barren else self.relevant(named)
        fixed = {name: state for name, state in observed.items() if name not in asked} if both else observed
        added = [*(factor.at(fixed) for factor in extra), *both]
        run = self._planned(self._factors(names, fixed), fixed, kept, maximised, order, added, is_shown=True).run()
        if not extra:
            return self._possible(run, observed)
        if run.is_zero:
            self.eliminate((), given)
        return run

    def node(self, name: str) -> Node:
        if not isinstance(name, str) or name not in self.nodes:
            raise ModelError("elimination.no_variable", name=name, hint=did_you_mean(str(name), self.nodes))
        return self.nodes[name]

    def observed(self, given: Mapping[str, str] | None) -> dict[str, int]:
        """The position of each observed state. States match by label."""
        if given is None:
            return {}
        if not isinstance(given, Mapping):
            raise ModelError("elimination.not_a_mapping")
        observed = {}
        for name, label in given.items():
            states = self.node(name).states
            if not isinstance(label, str):
                example = str(label) if str(label) in states else states[0]
                raise ModelError("elimination.not_a_label", name=name, value=repr(label), example=repr(example))
            if label not in states:
                raise ModelError("elimination.no_state", name=name, label=label, hint=did_you_mean(label, states))
            observed[name] = states.index(label)
        return observed

    def relevant(self, names: Iterable[str]) -> list[str]:
        """These nodes and their ancestors, in order. The others are barren: their tables sum to 1."""
        return self._in_order(self._graph.ancestors(names))

    def factor(self, name: str, observed: Mapping[str, int]) -> Factor:
        """A node's table with the observed states put in."""
        return self.nodes[name].factor.at(observed)

    @cached_property
    def _graph(self) -> Graph:
        return Graph({name: node.parents for name, node in self.nodes.items()})

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self._rank.__getitem__)

    def _factors(self, names: Iterable[str], fixed: Mapping[str, int]) -> dict[str, Factor]:
        return {name: self.nodes[name].factor.at(fixed) for name in names}

    def _marginal_tables(self, names: Sequence[str], observed: Mapping[str, int]) -> dict[str, Table]:
        """Of these nodes, which include the observed ones and all their own ancestors."""
        tables = {name: self._indicator(name, state).table for name, state in observed.items()}
        for part in self._covering(names, observed):
            tables |= self._possible(part.run(), observed).marginals()
        return tables

    def _covering(self, names: Sequence[str], observed: Mapping[str, int]) -> list[_Planned]:
        """Plans that eliminate every variable between them: one for all, or one for each leaf if that is cheaper.

        Barren nodes join their parents in a factor, so the whole can cost far more than each leaf's ancestors.
        """
        try:
            whole = self._planned(self._factors(names, observed), observed, passes=_MARGINAL_PASSES)
            whole.plan.check_size()
        except LimitError:
            if parts := self._by_leaves(names, observed, limits.PRODUCT_CELLS):
                return parts
            raise
        cells = whole.plan.product_cells
        return (cells > _WORTH_SPLITTING and self._by_leaves(names, observed, cells)) or [whole]

    def _by_leaves(self, names: Sequence[str], observed: Mapping[str, int], budget: int) -> list[_Planned]:
        """Empty if they would cost more cells than the budget."""
        parts = []
        parents = {parent for name in names for parent in self.nodes[name].parents}
        leaves = [name for name in names if name not in parents and name not in observed]
        budget -= _CELLS_PER_STEP * len(leaves) * len(self._graph.ancestors(observed))
        for leaf in leaves:
            if budget < 0:
                return []
            own = self._factors(self.relevant([leaf, *observed]), observed)
            parts.append(self._planned(own, observed, passes=_MARGINAL_PASSES))
            parts[-1].plan.check_size()
            budget -= parts[-1].plan.product_cells + _CELLS_PER_STEP * len(parts[-1].plan.steps)
        return parts if budget > 0 else []

    def _planned(
        self,
        own: Mapping[str, Factor],
        fixed: Mapping[str, int],
        kept: Sequence[str] = (),
        maximised: Sequence[str] = (),
        order: Sequence[str] = (),
        extra: Sequence[Factor] = (),
        passes: int = 1,
        is_shown: bool = False,
    ) -> _Planned:
        """`own` has a factor for each node that takes part, cut from that node's table."""
        nodes, factors = self.nodes, [*own.values(), *extra]
        sizes = {name: len(nodes[name].states) for name in own if name not in fixed}
        scopes = [factor.scope for factor in factors]
        plan = make_plan(scopes, sizes, kept, maximised=maximised, order=order, passes=passes, is_shown=is_shown)
        floors = [nodes[name].floor for name in own]
        for factor in extra:
            floors.append(floor_of(factor.table))
        return _Planned(plan, factors, floors)

    def _indicator(self, name: str, state: int) -> Factor:
        node = self.nodes[name]
        zero, one = (Fraction(0), Fraction(1)) if node.table.dtype.hasobject else (0.0, 1.0)
        cells = [zero] * len(node.states)
        cells[state] = one
        return Factor((name,), np.array(cells))

    def _possible(self, run: Run, observed: Mapping[str, int]) -> Run:
        if not run.is_zero:
            return run
        raise impossible_evidence([f"{name} = {self.nodes[name].states[state]}" for name, state in observed.items()])


def impossible_evidence(conditions: Sequence[str]) -> ImpossibleEvidenceError:
    quoted = abridged(conditions, _QUOTED_OBSERVATIONS)
    return ImpossibleEvidenceError("elimination.impossible", evidence=quoted)


def _parents_first(nodes: Mapping[str, Node]) -> dict[str, Node]:
    """Depth first, without recursion: a chain may have thousands of nodes."""
    placed: dict[str, Node] = {}
    for start, node in nodes.items():
        if all(map(placed.__contains__, node.parents)):
            placed[start] = node
            continue
        path = {start: iter(node.parents)}
        while path:
            name = next(reversed(path))
            parent = next((each for each in path[name] if each not in placed), None)
            if parent is None:
                path.popitem()
                placed[name] = nodes[name]
            elif parent in path:
                raise CycleError([parent, *reversed(list(path)[list(path).index(parent) :])])
            else:
                path[parent] = iter(nodes[parent].parents)
    return placed


class CycleError(ModelError):
    """`names` follow the arrows, and end where they start."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("elimination.cycle", cycle=" -> ".join(names))
        self.names = names
