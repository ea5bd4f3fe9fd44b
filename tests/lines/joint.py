"""The joint distribution of a model by brute force, with none of the product's inference. It gives P(…) its meaning."""

import math
from dataclasses import dataclass, field

import numpy as np

from bayes_core.model.model import Distribution, Integers, Interval, Kernel, Mixture, States, Table
from bayes_core.model.series import Series
from bayes_core.model.unroll import unrolled
from bayes_core.structs import replace
from lines.integration import Scope, integrate, over_simplex, over_values
from lines.tex import UnreadableError, parse
from mkdocs_bayes.explain.symbols import symbol
from mkdocs_bayes.explain.typeset import Typesetter

_COUNTS = {"Binomial", "Poisson", "Geometric", "NegativeBinomial", "DiscreteUniform", "BetaBinomial", "Multinomial"}
_POSITIVE = {"Gamma", "InverseGamma", "Exponential", "HalfNormal", "HalfCauchy", "LogNormal", "Pareto"}


_POSITIVE_ROLES = {"sd", "var", "precision", "rate", "scale"}


def key_of(tree, values=None):
    """A symbol's name, with the values of its indices put in. A square is a name too: σ²."""
    if tree[0] == "^" and tree[2] == ("number", 2.0) and tree[1][0] == "symbol":
        return key_of(tree[1], values) + "²"
    if tree[0] != "symbol":
        return f"{tree[1]:g}" if tree[0] == "number" else None
    below = [key_of(each) for each in tree[2]]
    return "_".join([tree[1], *(str((values or {}).get("index " + str(each), each)) for each in below)])


def name_key(name):
    return key_of(parse(symbol(name)))


@dataclass
class Node:
    """`states` maps a label to the value that formulas use: its number, or else its place counted from 1."""

    law: object
    parents: list
    states: dict = field(default_factory=dict)
    family: str = ""
    domain: object = None
    parts: tuple = ()
    table: object = None
    role: str = ""

    @property
    def is_discrete(self):
        return bool(self.states) or isinstance(self.domain, Integers) or self.family in _COUNTS

    @property
    def support(self):
        if isinstance(self.domain, Interval | Integers):
            return float(self.domain.low), float(self.domain.high)
        if self.family == "Beta" or self.role == "p":
            return 0.0, 1.0
        is_positive = self.family in _POSITIVE or self.is_discrete or self.role in _POSITIVE_ROLES
        return 1.0 if self.family == "Geometric" else 0.0 if is_positive else -math.inf, math.inf


class Joint:
    """Where the model has arrows but no numbers, its tables are seeded. `evaluator` works out its expressions."""

    def __init__(self, problem, rng, evaluator):
        model = problem.model
        if all(plate.span and len(plate.span) < 40 for each in model.variables.values() for plate in each.plates):
            model = unrolled(model)
        self.tex, self.evaluator, self.model = Typesetter(model, problem.options), evaluator, model
        self.nodes = {name_key(name): self._node(each) for name, each in model.variables.items() if not each.plates}
        self.shorthands = {
            key_of(parse(short)): name_key(name) for name in model.variables if (short := self.tex.shorthand(name))
        }
        for count, pair in enumerate(model.confounded):
            self.nodes[f"hidden {count}"] = Node(None, [], {"true": 1.0, "false": 0.0})
            for name in pair:
                self.nodes[name_key(name)].parents.append(f"hidden {count}")
        for key, node in self.nodes.items():
            if node.family in ("Dirichlet", "Multinomial"):
                vector = dict(node.law.arguments)["alpha" if node.family == "Dirichlet" else "p"]
                size = len(
                    getattr(vector, "items", None)
                    or model.constants.get(vector.name)
                    or self.nodes[name_key(vector.name)].parts
                )
                node.parts = tuple(f"{key}_{k}" for k in range(1, size + 1))
            if node.law is None and node.states and all(self.nodes.get(each, node).states for each in node.parents):
                shape = [len(self.nodes.get(each, node).states) for each in node.parents]
                node.table = rng.dirichlet([2] * len(node.states), shape)
        if model.markov and model.markov.potentials and model.named_tables:
            self._chain_rule(model)
        self.owners = {part: key for key, node in self.nodes.items() for part in node.parts}
        self.known, self._cache = {}, {}
        for name, value in (*model.constants.items(), *((name, each.value) for name, each in model.data.items())):
            if isinstance(value, Series):
                self.known |= {f"{name_key(name)}_{k}": ("number", each) for k, each in enumerate(value.floats, 1)}
            elif name in model.constants:
                self.known[name_key(name)] = ("number", float(value))
            else:
                self.known[name_key(name)] = self.state(name_key(name), parse(self.tex.expression(value)))

    def _chain_rule(self, model):
        """A Markov network as a table for each variable given all those before it."""
        names, operands = list(model.variables), []
        for potential in model.markov.potentials:
            operands += potential.table.cells.astype(float), [names.index(name) for name in potential.variables]
        for count, name in enumerate(names):
            weights, node = np.einsum(*operands, range(count + 1)), self.nodes[name_key(name)]
            node.parents = list(map(name_key, names[:count]))
            node.table = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)

    def _node(self, variable):
        law, domain = variable.law, variable.domain
        node = Node(law, list(map(name_key, variable.parents)), domain=domain)
        if isinstance(domain, States):
            is_numeric = all(each.number is not None for each in domain.states)
            node.states = {
                each.label: float(each.number if is_numeric else k) for k, each in enumerate(domain.states, 1)
            }
        elif law is None and domain is None:
            node.states = {"true": 1.0, "false": 0.0}
        if isinstance(law, Distribution | Mixture):
            node.family = (law if isinstance(law, Distribution) else law.components[0]).family
        if isinstance(law, Kernel) or node.family == "Flat":
            # Such a prior takes its range from the argument that it fills.
            laws = (each.law for each in self.model.variables.values() if isinstance(each.law, Distribution))
            roles = (
                name for each in laws for name, value in each.arguments if getattr(value, "name", "") == variable.name
            )
            node.role = next(roles, "")
        return node

    def state(self, key, tree):
        """The tree, or the value of the state of `key` that it names."""
        label = tree[1][6:-1] if tree[0] == "symbol" and tree[1].startswith(r"\text") else key_of(tree)
        states = self.nodes[key].states if key in self.nodes else {}
        return ("number", states[label]) if label in states else tree

    def value_of(self, key, scope):
        parts = self.nodes[key].parts if key in self.nodes else ()
        return [self.evaluator.lookup(each, scope) for each in parts] if parts else self.evaluator.lookup(key, scope)

    def position(self, key, scope):
        value = self.value_of(key, scope)
        return sum(k * (value == each) for k, each in enumerate(self.nodes[key].states.values()))

    def factor(self, key, scope):
        node, value = self.nodes[key], self.evaluator.value
        if isinstance(node.law, Table) or node.table is not None:
            cells = node.table if node.law is None else node.law.cells
            if getattr(node.law, "symbolic", False):
                cells = np.vectorize(
                    lambda each: (
                        value(parse(self.tex.expression(each)), scope) if hasattr(each, "children") else float(each)
                    )
                )(cells)
            return cells.astype(float)[tuple(self.position(each, scope) for each in (*node.parents, key))]
        if isinstance(node.law, Kernel):
            return value(parse(self.tex.expression(node.law.expression)), scope)
        if node.family == "Flat":
            return 1.0
        if not node.family:
            raise UnreadableError("rival priors, or no distribution")
        point = (
            self.position(key, scope) + 1 if node.family == "Categorical" and node.states else self.value_of(key, scope)
        )
        terms = (
            zip(node.law.weights, node.law.components, strict=True)
            if isinstance(node.law, Mixture)
            else [(1, node.law)]
        )
        return sum(
            float(weight) * self.evaluator.density(parse(self.tex.distribution(law)), point, scope)
            for weight, law in terms
        )

    def cuts(self, key, scope):
        """Where a density in this variable jumps: at the ends of a Uniform or a Pareto, and at uniform data."""
        node, cuts = self.nodes[key], []
        if node.family in ("Uniform", "Pareto") and not node.parents:
            for law in node.law.components if isinstance(node.law, Mixture) else [node.law]:
                cuts += [
                    self.evaluator.value(parse(self.tex.expression(end)), scope)
                    for name, end in law.arguments
                    if name != "shape"
                ]
        children = (name for name, each in self.nodes.items() if each.family == "Uniform" and key in each.parents)
        return cuts + [self.value_of(name, scope) for name in children]

    def over(self, key, function, scope, cuts=(), reduce=np.sum, alias=None):
        """The sum or the integral of a function of the scope over one variable."""
        node = self.nodes[key]

        def at(inner, points):
            return function(
                inner.given(dict(zip(node.parts, points, strict=True)) if node.parts else {alias or key: points})
            )

        if node.family == "Dirichlet":
            return over_simplex(at, scope, len(node.parts))
        if node.parts:
            raise UnreadableError("a sum over vectors")
        if not node.is_discrete:
            return integrate(at, scope, *node.support, [*cuts, *self.cuts(key, scope)])
        low, high = node.support
        high = high if high < math.inf else 300 if scope.is_fine else 200
        return over_values(at, scope, list(node.states.values()) or np.arange(low, high + 1), reduce)

    def ancestors(self, keys, done):
        found, waiting = set(), list(keys)
        while waiting:
            if (key := waiting.pop()) not in found:
                if key not in self.nodes:
                    raise UnreadableError("a plate of unknown or great length")
                found.add(key)
                node = self.nodes[key]
                waiting += [] if key in done else [*node.parents, *map(name_key, getattr(node.law, "joint", ()))]
        return [key for key in self.nodes if key in found]

    def total(self, scope, held, done=(), weights=()):
        """The density of the `held` values, times the mean of the product of the weights, which are trees."""
        scalars = all(np.size(each) == 1 for each in held.values())
        memo = (
            (scope.is_fine, *((key, float(np.ravel(each)[0])) for key, each in held.items()), tuple(done))
            if scalars and not weights
            else None
        )
        if memo not in self._cache:
            named = [key for tree in weights for key in self.evaluator.variables_in(tree, scope)]
            keys = self.ancestors([self.owners.get(key, key) for key in (*held, *named)], done)
            free = [key for key in keys if key not in held and not set(self.nodes[key].parts) & set(held)]
            if any(part not in held for key in keys if key not in free for part in self.nodes[key].parts):
                raise UnreadableError("one part of a vector")
            inner = replace(scope.given(held), cells=math.prod(np.broadcast_shapes(*map(np.shape, held.values()))))
            value = self._summed([key for key in keys if key not in done], free, weights, inner) / self._normaliser(
                keys
            )
            if memo is None:
                return value
            self._cache[memo] = np.ravel(value)[0], any(not self.nodes[key].states for key in free)
        value, is_numerical = self._cache[memo]
        self.evaluator.notes |= {"numerical"} if is_numerical else set()
        return value

    def _summed(self, keys, free, weights, scope):
        if not free:
            factors = [self.factor(key, scope) for key in keys] + [
                self.evaluator.value(each, scope) for each in weights
            ]
            return math.prod(sorted(factors, key=np.size))
        if not self.nodes[free[0]].states:
            self.evaluator.notes.add("numerical")
        cuts = [cut for tree in weights for cut in self.evaluator.thresholds(tree, free[0], scope)]
        return self.over(free[0], lambda inner: self._summed(keys, free[1:], weights, inner), scope, cuts)

    def _normaliser(self, keys):
        """Of the priors that are weights or are truncated; 1 for an improper one."""
        nodes = self.nodes
        weighted = (
            key
            for key in keys
            if isinstance(nodes[key].law, Kernel)
            or nodes[key].family == "Flat"
            or isinstance(nodes[key].domain, Interval | Integers)
        )
        groups = {tuple(map(name_key, getattr(nodes[key].law, "joint", ()))) or (key,) for key in weighted}
        for group in groups - self._cache.keys():
            self._cache[group] = 1.0
            if all(parent in group for key in group for parent in nodes[key].parents):
                fine, coarse = (
                    np.ravel(self._summed(group, group, (), Scope(is_fine=each)))[0] for each in (True, False)
                )
                self._cache[group] = fine if math.isclose(fine, coarse, rel_tol=1e-4) else 1.0
        return math.prod(self._cache[group] for group in groups)
