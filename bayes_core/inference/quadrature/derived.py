"""Makes a derived quantity an axis of the grid, in place of one of the unknowns that it is made from."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from bayes_core.distributions.univariate import Floats
from bayes_core.inference.collapse.symbolic import name_for
from bayes_core.inference.joint_density import algebra
from bayes_core.inference.joint_density.density import Breakpoint, LogDensity, LogTerm, Values, zero_if_undefined
from bayes_core.inference.joint_density.modes import local_modes
from bayes_core.inference.joint_density.ranges import range_of
from bayes_core.inference.joint_density.tails import LogCoordinates, highest
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.quadrature.integrator import Integrator
from bayes_core.model.affine import straight
from bayes_core.model.expressions import Binary, Expr, Name, names_in, replaced, walk
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import Variable
from bayes_core.model.unroll import map_law
from bayes_core.structs import replace

_UNBOUNDED = 1e9
_ROUNDING = 4e-15


def support_of(quantity: Expr, integrator: Integrator) -> tuple[float, float]:
    low, high = range_of(quantity, integrator.density.ranges)
    names = names_in(quantity)
    if sum(isinstance(node, Name) for node in walk(quantity)) == len(names):
        return low, high
    # Where a name stands twice, as in θ (1 - θ), the range of the parts says too little.
    space = LogCoordinates(integrator.density, integrator.modes[0])
    used = np.isin(integrator.density.names, names)
    boxes = [
        np.where(used, np.clip(end, space.middle - 40, space.middle + 40), space.middle)
        for end in (space.low, space.high)
    ]
    signs = np.array([[-1], [1]])

    def signed(points: Floats) -> Floats:
        values = algebra.floats(quantity, integrator.density.values(space.positions(points)))
        return np.asarray(np.nan_to_num(signs * values.reshape(2, -1), nan=-np.inf))

    size = float(np.abs(algebra.floats(quantity, integrator.near_mode())).max())
    least, most = (highest(signed, *(np.stack([box, box]) for box in boxes))[1] * signs[:, 0]).tolist()

    def end(found: float, bound: float) -> float:
        return (
            bound
            if abs(found) > _UNBOUNDED * size / 1e3
            else 0.0
            if abs(found) < size / _UNBOUNDED
            else float(f"{found:.9g}")
        )

    return max(low, end(least, low)), min(high, end(most, high))


def along(quantity: Expr, transform: Transform, integrator: Integrator) -> Iterator[Integrator]:
    """The same density with the quantity for an axis, in each way that can be found, the smoothest first."""
    near_mode, density = integrator.near_mode(), integrator.density
    goal = algebra.floats(quantity, near_mode)

    def difficulty(name: str) -> tuple[bool, float]:
        change = np.abs(algebra.derivative(quantity, name, near_mode) * np.ptp(near_mode[name]))
        return straight(quantity, name) is None, -float(np.max(np.nan_to_num(change)))

    for name in sorted(names_in(quantity), key=difficulty):
        if algebra.roots(quantity, name, goal, near_mode) is None:
            continue
        changed = _changed(density, quantity, transform, name)
        around = [mode.nearby for mode in integrator.modes]
        values = density.values(np.concatenate(around))
        values[transform.name] = algebra.floats(quantity, values)
        starts = np.stack([each.position(values[each.name]) for each in changed.transforms], axis=1)
        if modes := local_modes(changed, starts[np.isfinite(starts).all(axis=1)]):
            yield Integrator(changed, modes, integrator.digits)


def narrowed(integrator: Integrator, variable: Variable) -> tuple[Integrator, Variable]:
    """Where a law depends on three unknowns, makes its argument an axis: a + b x is all that a prediction needs."""
    arguments = expressions_of(variable.law)
    if len(names_in(*arguments)) < 3:
        return integrator, variable
    for node in walk(*arguments):
        law = map_law(variable.law, partial(replaced, parts={node: Name(name_for(node))}))
        rest = names_in(*expressions_of(law))
        if (
            len(rest) < 3
            and not set(rest) & set(names_in(node))
            and all(straight(node, each) for each in names_in(node))
        ):
            for changed in along(node, Transform(name_for(node), *support_of(node, integrator)), integrator):
                if abs(changed.whole.logs[0] - integrator.whole.logs[0]) < integrator.allowed:
                    return changed, replace(variable, law=law)
    return integrator, variable


def _changed(density: LogDensity, quantity: Expr, transform: Transform, name: str) -> LogDensity:
    low, high = density.ranges[name]
    moved = [term for term in density.terms if name in term.names]
    others = tuple(each for each in names_in(quantity) if each != name)

    def log_density(values: Values) -> Floats:
        total = np.full(len(values[transform.name]), -np.inf)
        for root in algebra.roots(quantity, name, values[transform.name], values) or ():
            # Just inside an end that is not 0, a root rounds to the end or past it.
            is_inside = (root > low - _ROUNDING * abs(low)) & (root < high + _ROUNDING * abs(high))
            scope = {**values, name: np.clip(root, math.nextafter(low, high), math.nextafter(high, low))}
            slope = np.abs(algebra.derivative(quantity, name, {**values, name: root}))
            if 0 in (transform.low, transform.high) and not slope.all():
                # Floats are so dense at an end of 0 that many have a turning point itself for their root.
                beside = algebra.derivative(quantity, name, {**values, name: np.nextafter(root, np.inf)})
                slope = np.where((slope == 0) & (np.abs(values[transform.name]) < _ROUNDING), np.abs(beside), slope)
            logs = sum(term.log_density(scope) for term in moved) - np.log(slope)
            total = np.logaddexp(total, np.where(is_inside, zero_if_undefined(logs), -np.inf))
        return total

    names = dict.fromkeys((transform.name, *others, *(each for term in moved for each in term.names if each != name)))
    term = LogTerm(tuple(names), log_density, sum(term.cost for term in moved) + 3)
    marks = [end for end in (low, high) if math.isfinite(end)]
    breakpoints = [Breakpoint(gap) for gap in algebra.zeros_of_divisors(quantity) if name not in names_in(gap)]
    for edge in density.breakpoints:
        if name not in names_in(edge.gap):
            breakpoints.append(edge)
        elif all(each == name or each in edge.columns for each in names_in(edge.gap)):
            marks += np.ravel(algebra.roots(edge.gap, name, np.zeros(1), edge.columns) or [])[:20].tolist()
    gap = Binary("-", Name(transform.name), quantity)
    breakpoints += [
        Breakpoint(gap, {name: np.array([mark])}, is_boundary=True)
        for mark in (*marks, *density.landmarks.get(name, ()))
    ]
    return LogDensity(
        (transform, *(each for each in density.transforms if each.name != name)),
        (*(each for each in density.terms if name not in each.names), term),
        tuple(breakpoints),
        landmarks={each: marks for each, marks in density.landmarks.items() if each != name},
    )
