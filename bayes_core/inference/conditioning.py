"""From a model and what a question holds fixed, to the Setting of its posterior and its independent parts."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayes_core import limits
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.log_density import is_possible
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import (
    Binary,
    Compare,
    Expr,
    Is,
    Name,
    Number,
    State,
    names_in,
    number,
    rewrite,
    substitute,
)
from bayes_core.model.graph import Graph, search
from bayes_core.model.laws import expressions_of, is_discrete
from bayes_core.model.model import Datum, Distribution, Kernel, Model, States, Table, Variable
from bayes_core.model.scope import variables_in
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import map_law
from bayes_core.structs import replace

Values = Mapping[str, Expr | Series]


def settled(expression: Expr, name: str, value: Expr | Series) -> Expr:
    """The expression once a variable is known. What a state switches off is dropped, so that a closed form shows."""
    if isinstance(value, Series | Number):
        return expression
    if not isinstance(value, State):
        return substitute(expression, {name: value})

    def rule(node: Expr) -> Expr:
        match node:
            case Name(found) if found == name:
                return value if value.number is None else Number(value.number)
            case Is(State() as state, states):
                return number(state in states)
            case Is(Number(found), states):
                return number(any(state.number == found for state in states))
        return _simplified(node)

    return rewrite(expression, rule) if name in names_in(expression) else expression


def switched(expression: Expr, known: Mapping[Expr, Number]) -> Expr:
    """The expression once these conditions in it are known to be 1 or 0, less what they switch off."""

    def visit(node: Expr) -> Expr:
        return known.get(node) or _simplified(node.with_children(tuple(map(visit, node.children()))))

    return visit(expression)


def _simplified(node: Expr) -> Expr:
    match node:
        case Binary("*", Number(0), _) | Binary("*", _, Number(0)):
            return number(0)
        case Binary("*", Number(1), rest) | Binary("+", Number(0), rest):
            return rest
        case Binary("*", rest, Number(1)) | Binary("+" | "-", rest, Number(0)):
            return rest
        case Binary() | Compare() if all(isinstance(child, Number) for child in node.children()):
            result = evaluate_scalar(node, {})
            return Number(result) if isinstance(result, Fraction) else node
    return node


def _without_parent(model: Model, child: Variable, name: str, value: Expr | Series) -> Variable:
    parents = tuple(parent for parent in child.parents if parent != name)
    domain = model.variables[name].domain
    if isinstance(child.law, Table) and isinstance(domain, States):
        cells = np.take(child.law.cells, domain.states.index(value), axis=child.parents.index(name))
        return replace(child, parents=parents, law=replace(child.law, cells=cells))
    law = map_law(child.law, lambda expression: settled(expression, name, value))
    named = variables_in(model, *expressions_of(law))
    return replace(child, parents=tuple(parent for parent in parents if parent in named), law=law)


def with_constant(model: Model, name: str, value: Expr | Series) -> Model:
    """The model with one variable turned into a constant, or into a symbol."""
    variables = {
        other: _without_parent(model, variable, name, value) if name in variable.parents else variable
        for other, variable in model.variables.items()
        if other != name
    }
    constants = dict(model.constants)
    if isinstance(value, Series):
        constants[name] = value
    elif isinstance(value, Number):
        constants[name] = value.value
    elif isinstance(value, State) and value.number is not None:
        constants[name] = value.number
    return replace(model, variables=variables, constants=constants)


def folded(model: Model, given: Values) -> tuple[Model, dict[str, Expr | Series]]:
    """A given variable whose parents are all known tells nothing about the rest, and becomes a constant.

    Returns the model without those, and the values that remain as data.
    """
    data = {}
    for name in tuple(model.variables):
        if name not in given:
            continue
        variable, value = model.variables[name], given[name]
        if variable.parents:
            data[name] = value
            continue
        if not is_possible(model, variable, value):
            if isinstance(value, Series):
                raise ImpossibleEvidenceError("conditioning.impossible_values", name=name)
            raise ImpossibleEvidenceError("conditioning.impossible_value", name=name, value=spell(value))
        model = with_constant(model, name, value)
    return model, data


def _tied(model: Model) -> Graph:
    """A kernel is a factor of the joint density, so its variables each need all the others."""
    parents = {name: list(variable.parents) for name, variable in model.variables.items()}
    for name, variable in model.variables.items():
        if isinstance(variable.law, Kernel):
            parents[name] += [each for each in variable.law.joint if each in parents and each != name]
            for parent in variable.parents:
                parents[parent].append(name)
    return Graph(parents)


def conditioned_on(model: Model, data: Values, wanted: Iterable[str], needed: Iterable[str] = ()) -> ConditionedModel:
    """`wanted` variables are asked about. `needed` ones are unknowns even if no data lie below them."""
    graph = _tied(model)
    roots = (
        name
        for name in graph.ancestors(wanted)
        if not model.variables[name].parents or isinstance(model.variables[name].law, Kernel)
    )
    return _part(model, data, graph.ancestors([*data, *needed, *roots]))


def _part(model: Model, data: Values, core: Collection[str]) -> ConditionedModel:
    variables: dict[str, Variable] = {}
    for name, variable in model.variables.items():
        follows = variable.parents and not isinstance(variable.law, Kernel) and name not in data
        if name in core or (follows and all(parent in variables for parent in variable.parents)):
            variables[name] = variable
    kept = {name: Datum(data[name], model.data.get(name, variables[name]).place) for name in variables if name in data}
    unknowns = tuple(name for name in variables if name in core and name not in data)
    future = tuple(name for name in variables if name not in core)
    return ConditionedModel(replace(model, variables=variables, data=kept), unknowns, future)


def without(conditioned: ConditionedModel, names: Iterable[str]) -> ConditionedModel:
    """Less these variables and all that lie below them."""
    model, gone, kept = conditioned.model, set(names), {}
    for name, variable in model.variables.items():
        if name in gone or gone.intersection(variable.parents):
            gone.add(name)
        else:
            kept[name] = variable
    for name, variable in kept.items():
        if isinstance(law := variable.law, Kernel):
            kept[name] = replace(variable, law=replace(law, joint=tuple(each for each in law.joint if each in kept)))
    data = {name: datum for name, datum in model.data.items() if name in kept}
    unknowns, future = (tuple(x for x in each if x in kept) for each in (conditioned.unknowns, conditioned.future))
    return replace(conditioned, model=replace(model, variables=kept, data=data), unknowns=unknowns, future=future)


def values_of(conditioned: ConditionedModel) -> dict[str, Expr | Series]:
    return {name: datum.value for name, datum in conditioned.model.data.items()}


def independent_parts(conditioned: ConditionedModel, linked: Sequence[Sequence[str]] = ()) -> list[ConditionedModel]:
    """Parts that share no variable have independent posteriors. Each group in `linked` stays together."""
    model, graph = conditioned.model, _tied(conditioned.model)
    core = dict.fromkeys(name for name in model.variables if name not in conditioned.future)

    def neighbours(name: str) -> list[str]:
        others = (other for group in linked if name in group for other in group)
        return [other for other in (*graph.neighbours(name), *others) if other in core]

    parts: list[Collection[str]] = []
    seen: set[str] = set()
    for name in core:
        if name not in seen:
            parts.append(search([name], neighbours).keys())
            seen.update(parts[-1])
    return [conditioned] if len(parts) == 1 else [_part(model, values_of(conditioned), part) for part in parts]


def mixture_labels(conditioned: ConditionedModel) -> dict[str, tuple[str, ...]] | None:
    """The data below each discrete unknown, if no two share any and their combinations are too many to list.

    Each such unknown can be summed out by itself, at every value of the continuous ones.
    """
    model, core = conditioned.model, (*conditioned.unknowns, *conditioned.observed)
    labels: dict[str, list[str]] = {name: [] for name in conditioned.unknowns if is_discrete(model.variables[name])}
    domains = [model.variables[name].domain for name in labels]
    continuous = len(conditioned.unknowns) - len(labels)
    sizes = [len(each.states) for each in domains if isinstance(each, States)]
    if len(labels) < 2 or not continuous or conditioned.events or len(sizes) < len(labels):
        return None
    for variable in map(model.variables.__getitem__, core):
        if any(not labels.keys().isdisjoint(model.variables[each].parents) for each in variable.parents):
            return None
        above = [name for name in variable.parents if name in labels]
        if (above or variable.name in labels) and (variable.plates or isinstance(variable.law, Kernel)):
            return None
        if above and (len(above) > 1 or variable.name not in model.data or not isinstance(variable.law, Distribution)):
            return None
        for name in above:
            labels[name].append(variable.name)
    is_many = math.prod(sizes) * 4 ** (continuous - 1) > limits.GRIDS // 2
    return {name: tuple(each) for name, each in labels.items()} if is_many else None
