"""Reads a Markov network: `A -- B -- C`, and `P(A, B, C) ∝ φ1(A, B) * φ2(B, C)`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from bayes_core.distributions import FAMILIES
from bayes_core.errors import ModelError, NotationError, at
from bayes_core.model.evaluation import FUNCTIONS
from bayes_core.model.expressions import Binary, Expr, Name, names_in, number
from bayes_core.model.model import YES_NO, Integers, MarkovNetwork, Potential, Variable
from bayes_core.model.names import canonical
from bayes_core.model.spelling import spell
from bayes_core.notation.parsing.factor_products import balanced_product, factors_in
from bayes_core.notation.parsing.lines import masked
from bayes_core.notation.parsing.named_lines import NamedTableLine
from bayes_core.notation.resolving.applications import table_at
from bayes_core.notation.resolving.states import listed_states
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, ArrowLine, Assignment, DomainLine, KernelLine, Statement, target_name

_EDGE = re.compile(r"-{2,3}|—")
_ARROW = re.compile(r"<?-+>|<-+|[→←↔]")
_OF_OTHER_LINES = re.compile(r"[=~∝≈(|⊥]|propto")
_BUILT_IN = {"P", "p", "Pr", "min", "max", "sum", "mean", "sd", "count", *FUNCTIONS, *FAMILIES}


class EdgeLine(ArrowLine, frozen=True, kw_only=True):
    """`A -- B`. Like `<->`, it makes neither end a parent."""


class PotentialsLine(Statement, frozen=True, kw_only=True):
    joint: tuple[Expr, ...]
    factors: tuple[Expr, ...]

    def declares(self) -> tuple[Expr, ...]:
        return self.joint


def edges_as_arrows(text: str) -> str | None:
    """A line of edges with `<->` for each, so that the grammar of arrows reads it. None for any other line."""
    signs = masked(text)
    if not _EDGE.search(signs) or _OF_OTHER_LINES.search(signs):
        return None
    if _ARROW.search(signs):
        if _EDGE.search(_ARROW.sub("", signs)):
            raise ModelError("undirected.mixed")
        return None
    parts = text.split('"')
    parts[::2] = [_EDGE.sub(" <-> ", part) for part in parts[::2]]
    return '"'.join(parts)


def as_edge(line: Statement) -> Statement:
    if not isinstance(line, ArrowLine):
        return line
    return EdgeLine(place=line.place, loops=line.loops, source=line.source, target=line.target, bidirected=True)


def without_partition_function(left: Sequence[Expr], values: Sequence[Expr]) -> Expr | None:
    """The product in `P(A, B, C) = 1/Z * φ1(A, B) * φ2(B, C)`, which says what `∝` does."""
    match left, values:
        case (Apply("P" | "p" | "Pr", (_, _, *_), ()),), (value,):
            factors = list(factors_in(value))
        case _:
            return None
    for position, factor in enumerate(factors):
        match factor:
            case Binary("/", above, Name("Z")):
                factors[position : position + 1] = [each for each in factors_in(above) if each != number(1)]
                is_product = factors and all(isinstance(each, Apply) and not _is_built_in(each) for each in factors)
                return balanced_product(factors) if is_product else None
    return None


def _is_built_in(factor: Apply) -> bool:
    return factor.function in _BUILT_IN


def with_potentials(statements: Sequence[Statement]) -> list[Statement]:
    """A `∝` line is a Markov network if it is a product of named factors, and no other line gives a distribution."""
    kernels = [each for each in statements if isinstance(each, KernelLine)]
    top = max((each.layer for each in kernels), default=0)
    products = [each for each in kernels if each.layer == top and names_in(each.expression) and not each.loops]
    if len(products) != 1:
        return list(statements)
    (line,), factors = products, tuple(factors_in(products[0].expression))
    joint = set(names_in(*line.joint))
    for other in statements:
        is_own = isinstance(other, KernelLine) and (other.place == line.place or other.layer < top)
        is_allowed = (is_own or isinstance(other, DomainLine)) and joint.issuperset(names_in(*other.declares()))
        if other.declares() and not is_allowed and not isinstance(other, EdgeLine):
            return list(statements)
    tables = {each.name for each in statements if isinstance(each, NamedTableLine)}
    taken = {*joint, *_BUILT_IN, *names_in(*(each.target for each in statements if isinstance(each, Assignment)))}

    def is_potential(factor: Expr) -> bool:
        if isinstance(factor, Name):
            return factor.name in tables
        if not isinstance(factor, Apply) or factor.given or not factor.arguments:
            return False
        name = canonical(factor.function)
        return name in tables or (name not in taken and all(isinstance(each, Name) for each in factor.arguments))

    if not all(map(is_potential, factors)):
        return list(statements)
    product = PotentialsLine(place=line.place, layer=line.layer, joint=line.joint, factors=factors)
    return [
        product if each is line else each for each in statements if each is line or not isinstance(each, KernelLine)
    ]


def give_states(statements: Sequence[Statement], names: Vocabulary) -> None:
    """Where the factors have numbers, a variable with no states of its own is a yes/no variable."""
    if not any(isinstance(each, NamedTableLine) for each in statements):
        return
    for line in (each for each in statements if isinstance(each, PotentialsLine)):
        for name in names_in(*line.joint):
            domain = names.domains[name]
            with at(line.place):
                names.domains[name] = listed_states(domain) if isinstance(domain, Integers) else domain or YES_NO


def read_markov(
    statements: Sequence[Statement], variables: Mapping[str, Variable], names: Vocabulary
) -> MarkovNetwork | None:
    edges = [each for each in statements if isinstance(each, EdgeLine)]
    product = next((each for each in statements if isinstance(each, PotentialsLine)), None)
    if not edges and product is None:
        return None
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    has_arrows = any(type(each) is ArrowLine for each in statements)
    for edge in edges:
        pair = (names_in(edge.source)[0], target_name(edge))
        with at(edge.place):
            if not names.arrows_alone:
                raise ModelError("undirected.with_tables")
            if has_arrows:
                raise ModelError("undirected.mixed")
            if pair[0] == pair[1] or not names.plates.keys().isdisjoint(pair):
                raise ModelError("undirected.ends")
        pairs.setdefault(frozenset(pair), pair)
    if product is None:
        if names.tables:
            factors = " * ".join(f"{name}({', '.join(each.variables)})" for name, each in names.tables.items())
            line = f"P({', '.join(variables)}) ∝ {factors}"
            raise ModelError("undirected.no_product", line=line, place=next(iter(names.tables.values())).place)
        return MarkovNetwork(tuple(pairs.values()))
    with at(product.place):
        joint = names_in(*product.joint)
        if missing := [name for name in variables if name not in joint]:
            raise ModelError("undirected.not_in_joint", name=missing[0])
        potentials = tuple(_potential(factor, names) for factor in product.factors)
        covered = {name for potential in potentials for name in potential.variables}
        if missing := [name for name in joint if name not in covered]:
            raise ModelError("undirected.no_factor", name=missing[0])
        for potential in potentials:
            for one, other in combinations(potential.variables, 2):
                if edges and frozenset((one, other)) not in pairs:
                    raise ModelError("undirected.not_a_clique", name=potential.name, first=one, second=other)
                pairs.setdefault(frozenset((one, other)), (one, other))
    return MarkovNetwork(tuple(pairs.values()), potentials)


def _potential(factor: Expr, names: Vocabulary) -> Potential:
    if not isinstance(factor, Apply):
        name = names_in(factor)[0]
        factor = Apply(name, tuple(map(Name, names.tables[name].variables)))
    name = canonical(factor.function)
    if name not in names.tables and names.tables:
        raise ModelError("undirected.no_numbers", text=spell(factor))
    variables = names.variables_in(factor.arguments)
    if len(variables) < len(factor.arguments):
        raise NotationError("named_tables.variable_twice", name=name)
    if name not in names.tables:
        return Potential(name, variables)
    table = table_at(factor, names)
    if negative := [cell for cell in table.cells.flat if cell < 0]:
        raise ModelError("undirected.negative", name=name, value=negative[0], place=table.place)
    return Potential(name, table.variables, table)
