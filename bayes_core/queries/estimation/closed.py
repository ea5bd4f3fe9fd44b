"""Maxima that have a formula, found one parameter after another."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from bayes_core.distributions.building import vector_of
from bayes_core.errors import ModelError, NoAnswerError
from bayes_core.inference.joint_density.building import transform_of
from bayes_core.inference.optimum import name_of_function
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.evaluation import Scalar, evaluate, evaluate_scalar
from bayes_core.model.expressions import Expr, Index, Name, Number, State, names_in, substitute
from bayes_core.model.laws import expressions_of, family_is, has_states
from bayes_core.model.model import Distribution, Interval, Model, States, Variable
from bayes_core.model.scope import symbols_in, variables_in
from bayes_core.model.series import Series
from bayes_core.numerics import reals
from bayes_core.numerics.rounding import Real
from bayes_core.queries.estimation.formulas import DensityTerm, formulas_for
from bayes_core.queries.estimation.steps import ClosedMaximum, MaximumFormulas, SampleStatistic, SimplexMaximum
from bayes_core.structs import replace

_MOST_DRAWS = 6
_EXACT_ROWS = 500


def closed_maxima(conditioned: ConditionedModel, *, has_prior: bool) -> list[ClosedMaximum | SimplexMaximum] | None:
    """A parameter is solved for once its top is at the same place for all values of those that remain."""
    if simplex := _simplex(conditioned, has_prior=has_prior):
        return [simplex]
    remaining, found = list(conditioned.unknowns), list[ClosedMaximum]()
    if len(remaining) > _MOST_DRAWS:
        return None
    candidates = {name: _formulas(conditioned, name, has_prior=has_prior) for name in remaining}
    while remaining:
        for name in remaining:
            others = tuple(each for each in remaining if each != name)
            if (formulas := candidates[name]) and not set(others) & set(names_in(formulas.root, *formulas.positive)):
                break
        else:
            return None
        step = ClosedMaximum(
            conditioned, name, has_prior, formulas, tuple(s.name for s in found), others, formulas.root, {}
        )
        if (solved := _solved(step, {each.name: each.value for each in found})) is None:
            return None
        found.append(solved)
        remaining.remove(name)
    return list(found)


def _formulas(conditioned: ConditionedModel, name: str, *, has_prior: bool) -> MaximumFormulas | None:
    model, own = conditioned.model, conditioned.model.variables[name]
    present = (each for each in model.variables.values() if each.name not in conditioned.future)
    factors = [each for each in present if name in each.parents]
    if own.plates or not isinstance(own.law, Distribution) or (has_prior and own.parents):
        return None
    if has_prior and own.law.family not in ("Flat", "Uniform"):
        factors.append(own)
    draws = [draw for each in factors if (draw := _draw(model, each, is_own=each is own))]
    return formulas_for(name, draws) if 0 < len(draws) == len(factors) <= _MOST_DRAWS else None


def _draw(model: Model, variable: Variable, *, is_own: bool) -> DensityTerm | None:
    name, law, plates = variable.name, variable.law, variable.plates
    if not isinstance(law, Distribution) or len(plates) > 1:
        return None
    if is_own:
        return DensityTerm(Name(name), law)
    if name not in model.data or (variable.domain and not has_states(variable)):
        return None
    if plates:
        return (
            DensityTerm(Index(name, (Name(plates[0].index),)), law, plates[0])
            if plates[0].low == Number(Fraction(1))
            else None
        )
    value = model.data[name].value
    return (
        None
        if isinstance(value, Series)
        else DensityTerm(Name(name) if isinstance(value, Number | State) else value, law)
    )


def _scope(model: Model) -> dict[str, Any]:
    values = {name: datum.value for name, datum in model.data.items()}
    return {
        **model.constants,
        **{name: each.value if isinstance(each, Number) else each for name, each in values.items()},
    }


def _members(node: SampleStatistic, scope: Mapping[str, Any]) -> list[Scalar]:
    index, span = node.plate.index, node.plate.span
    assert span is not None
    if len(span) <= _EXACT_ROWS:
        return [evaluate_scalar(node.body, {**scope, index: Fraction(at)}) for at in span]
    values = evaluate(node.body, {**scope, index: np.arange(span.start, span.stop, dtype=np.float64)})
    return list(np.broadcast_to(np.asarray(values, np.float64), len(span)).tolist())


def _statistic(node: SampleStatistic, scope: Mapping[str, Any]) -> Scalar:
    members = _members(node, scope)
    if node.function != "sum":
        return sorted(members)[{"min": 0, "max": -1, "median": len(members) // 2}[node.function]]
    if all(isinstance(each, Fraction) for each in members):
        return sum(members, Fraction(0))
    total = math.fsum(members)
    is_count = isinstance(node.body, Index) and total < 2**53 and not np.mod(np.array(members, np.float64), 1).any()
    return Fraction(total) if is_count else total


def _evaluated(node: Expr, scope: Mapping[str, Any], numbers: dict[Expr, Real]) -> Scalar:
    """`numbers` gathers the value of each name and statistic."""
    known: dict[str, Any] = {}

    def named(each: Expr) -> Expr:
        if not isinstance(each, SampleStatistic | Name | Index):
            return each.with_children(tuple(map(named, each.children())))
        if each not in numbers:
            numbers[each] = (
                _statistic(each, scope) if isinstance(each, SampleStatistic) else evaluate_scalar(each, scope)
            )
        known[f"value {len(known)}"] = numbers[each]
        return Name(f"value {len(known) - 1}")

    return evaluate_scalar(named(node), known)


def range_of(model: Model, name: str) -> Interval:
    """What the law and the declared range of an unknown allow."""
    transform = transform_of(model.variables[name], model.constants, ())
    ends = (Fraction(f"{end:.15g}") if math.isfinite(end) else end for end in (transform.low, transform.high))
    return Interval(*ends)


def _solved(step: ClosedMaximum, earlier: Mapping[str, Real | Expr]) -> ClosedMaximum | None:
    """With the numbers put in, and the ends of the range minded. None where the formula does not hold."""
    model, name, formulas = step.conditioned.model, step.name, step.formulas
    variable = model.variables[name]
    if family_is(variable, "Uniform") and set(names_in(*expressions_of(variable.law))) & set(model.symbols):
        return None
    allowed, shape = range_of(model, name), formulas.shape
    low, high = (
        (Fraction(0), Fraction(1) if shape == "beta" else math.inf)
        if len(formulas.positive) == 2
        else (-math.inf, math.inf)
    )
    if symbols_in(model) and set(names_in(formulas.root, *formulas.positive)) & {*model.symbols, *earlier, *model.data}:
        known = {each: value if isinstance(value, Expr) else Number(Fraction(value)) for each, value in earlier.items()}
        if set(names_in(formulas.root)) & set(model.symbols) or any(
            isinstance(each, Expr) for each in earlier.values()
        ):
            is_whole = shape == "edge" or (allowed.low <= low and allowed.high >= high)
            data = {each: datum.value for each, datum in model.data.items() if isinstance(datum.value, Number)}
            return replace(step, value=substitute(formulas.root, known | data)) if is_whole else None
    if allowed.high <= low:
        return None
    low, high = max(low, allowed.low), min(high, allowed.high)
    scope, numbers = {**_scope(model), **earlier}, dict[Expr, Real]()
    weights = [_evaluated(each, scope, numbers) for each in formulas.positive]
    if any(each < 0 or not math.isfinite(each) for each in weights) or (weights and not any(weights)):
        return None
    if shape == "inverse gamma" and not weights[0]:
        return None
    root = math.inf if shape == "gamma" and not weights[1] else _evaluated(formulas.root, scope, numbers)
    value, function = min(max(root, low), high), name_of_function(has_prior=step.has_prior)
    if math.isinf(value):
        raise NoAnswerError("estimation.rising_to", function=function, name=name, end="∞")
    if shape == "inverse gamma" and value == 0:
        raise NoAnswerError("estimation.unbounded", function=function, name=name, end=0)
    if shape in ("edge", "median") and not _holds(step, scope, root, value):
        return None
    if value == root and all(weights):
        return replace(step, value=value, numbers=numbers)
    outside = root if all(weights) else None
    return replace(step, value=value, numbers=numbers, end="low" if value == low else "high", outside=outside)


def _holds(step: ClosedMaximum, scope: Mapping[str, Any], root: Scalar, value: Scalar) -> bool:
    node, function = step.formulas.root, name_of_function(has_prior=step.has_prior)
    if isinstance(node, SampleStatistic) and node.function == "median":
        members = sorted(_members(node, scope))
        if (lower := members[(len(members) - 1) // 2]) != root:
            first, second = f"{float(lower):g}", f"{float(root):g}"
            raise NoAnswerError(
                "estimation.level_between", function=function, name=step.name, first=first, second=second
            )
    elif step.formulas.derivative is not None and not step.later:
        try:
            _evaluated(step.formulas.derivative, {**scope, step.name: value}, {})
        except ModelError:
            raise NoAnswerError(
                "estimation.unbounded", function=function, name=step.name, end=f"{float(value):g}"
            ) from None
    return value == root


def _simplex(conditioned: ConditionedModel, *, has_prior: bool) -> SimplexMaximum | None:
    model, name = conditioned.model, conditioned.unknowns[0]
    law = model.variables[name].law
    if len(conditioned.unknowns) > 1 or not isinstance(law, Distribution) or law.family != "Dirichlet":
        return None
    if symbols_in(model) or model.variables[name].plates:
        return None
    exponents = [(each - 1) * has_prior for each in vector_of(law.arguments[0][1], model.constants)]
    for observed, datum in model.data.items():
        variable, value = model.variables[observed], datum.value
        own = variable.law
        if (
            not isinstance(own, Distribution)
            or own.get("p") != Name(name)
            or len(variables_in(model, *expressions_of(own))) > 1
        ):
            return None
        if own.family == "Multinomial" and isinstance(value, Series) and not variable.plates:
            counts = [value.item(at) for at in range(len(value))]
        elif own.family == "Categorical" and isinstance(variable.domain, States):
            counts = [Fraction(_occurrences(value, state)) for state in variable.domain.states]
        else:
            return None
        exponents = [a + b for a, b in zip(exponents, counts, strict=True)]
    if min(exponents) < 0 or not any(exponents):
        return None
    values = tuple(reals.ratio(each, reals.total(exponents)) for each in exponents)
    return SimplexMaximum(conditioned, name, has_prior, tuple(exponents), values)


def _occurrences(value: Expr | Series, state: State) -> int:
    if not isinstance(value, Series):
        return int(value == state)
    return value.labels.count(state.label) if value.labels else int((value.floats == float(state.number or 0)).sum())
