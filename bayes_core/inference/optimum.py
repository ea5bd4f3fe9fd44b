"""The highest point of a likelihood or a posterior density, refused unless it exists and is the only one."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.distributions import FAMILIES
from bayes_core.distributions.family import SPREAD
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.inference.joint_density.density import LogDensity, LogTerm, Values
from bayes_core.inference.joint_density.modes import local_modes
from bayes_core.inference.unconstrained.mode import Maximum, modes_of, polished
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.messages import Message
from bayes_core.model.expressions import Call, Compare, names_in, walk
from bayes_core.model.laws import distributions_of, expressions_of
from bayes_core.model.model import Distribution, Mixture
from bayes_core.model.scope import variables_in

# Log densities nearer than this are level.
_LEVEL = 1e-6
# In standard deviations.
_PROBE = 0.05


class ConfirmedMaximum(Struct, frozen=True, eq=False):
    """In the named coordinates. `covariance` inverts minus the Hessian, over the unknowns that are not `at_ends`."""

    values: Floats
    log_density: float
    covariance: Floats
    at_ends: tuple[str, ...]


def name_of_function(*, has_prior: bool) -> Message:
    return Message("estimation.density") if has_prior else Message("estimation.likelihood")


@np.errstate(all="ignore")
def confirmed_maximum(model: UnconstrainedModel, *, has_prior: bool) -> ConfirmedMaximum:
    names, function = model.names, name_of_function(has_prior=has_prior)
    if len(names) > limits.OPTIMISED_UNKNOWNS:
        raise LimitError("estimation.many_unknowns", count=f"{len(names):,}", limit=limits.OPTIMISED_UNKNOWNS)
    if not has_prior:
        _refuse_collapsing_component(model, function)
    density = model.density(jacobian=False, priors=has_prior)
    if not (modes := modes_of(model, density)):
        raise NoAnswerError("estimation.nowhere", function=function, names=names[:6], name=names[0])
    highest = max(each.log_prob for each in modes)
    tops = sorted(
        (polished(density, each) for each in modes if each.log_prob > highest - 0.5), key=lambda t: -t.log_prob
    )
    top, position = tops[0], tops[0].position.copy()
    if has_prior:
        _refuse_collapsing_group(model, top, function)
    ends: dict[int, float] = {}
    free, inner = list(range(len(names))), density
    while free and (found := _end_reached(inner, top, function)):
        place = free.pop(found[0])
        position[place], ends[place] = inner.bounds[found[1], found[0]], found[2]
        inner = _held(density, position, free)
        if free:
            top = polished(inner, local_modes(inner, position[None, free])[0])
            position[free] = top.position
    axes = _axes(model, inner, top, function) if free else np.zeros((0, 0))
    values = model.values(position)
    for other in tops[1:] if not ends else ():
        gaps = np.abs(other.position - position) / np.linalg.norm(axes, axis=1)
        if other.log_prob > top.log_prob - _LEVEL and gaps.max() > _PROBE:
            first, second = (f"{each[gaps.argmax()]:.4g}" for each in (values, other.value))
            raise NoAnswerError(
                "estimation.several", function=function, name=names[gaps.argmax()], first=first, second=second
            )
    scaled = np.exp([model.transforms[at].log_jacobian(values[at]) for at in free]).reshape(-1, 1) * axes
    # What differs from 0 by the search's own error is 0.
    values[free] = np.where(np.abs(values[free]) < 1e-7 * np.linalg.norm(scaled, axis=1), 0.0, values[free])
    values[list(ends)] = list(ends.values())
    return ConfirmedMaximum(
        values, float(density.log_prob(position)), scaled @ scaled.T, tuple(names[at] for at in ends)
    )


def _held(density: LogDensity, position: Floats, free: list[int]) -> LogDensity:
    """The density of the free unknowns, with the others where they are."""
    held: Mapping[str, Floats] = density.values(position.copy())
    transforms = tuple(density.transforms[at] for at in free)

    def log_density(named: Values) -> Floats:
        count = len(next(iter(named.values())))
        values = {name: named[name] if name in named else np.repeat(each, count) for name, each in held.items()}
        fixed = (each.log_jacobian(values[each.name]) for each in density.transforms if each.name not in named)
        return np.asarray(density.log_density(values) + sum(fixed))

    return LogDensity(transforms, (LogTerm(tuple(each.name for each in transforms), log_density, density.cost),))


def _end_reached(density: LogDensity, top: Maximum, function: Message) -> tuple[int, int, float] | None:
    """An unknown that does no worse at a finite end of its range: its place, the side and the end."""
    for place, transform in enumerate(density.transforms):
        points = np.tile(top.position, (5, 1))
        low, high = transform.bounds
        points[:, place] = low, high, low + 5, high - 5, 0
        heights = density.log_prob(points)
        for side, end in enumerate((transform.low, transform.high)):
            if not math.isfinite(end) or heights[side] < top.log_prob - _LEVEL:
                continue
            if heights[side] > heights[side + 2] + 1e-3:
                raise NoAnswerError("estimation.unbounded", function=function, name=transform.name, end=f"{end:g}")
            if abs(heights[4] - heights[side]) < _LEVEL:
                raise NoAnswerError("estimation.ridge", function=function, names=[transform.name])
            return place, side, end
    return None


def _axes(model: UnconstrainedModel, density: LogDensity, top: Maximum, function: Message) -> Floats:
    """The principal axes as columns, a standard deviation long. Along each, the density must fall as a parabola."""
    hessian = np.nan_to_num(-top.hessian, posinf=0, neginf=0)
    sizes = np.sqrt(np.abs(np.diag(hessian))) + 1e-150
    curvatures, directions = np.linalg.eigh(hessian / np.outer(sizes, sizes))
    axes = directions / sizes[:, None] / np.sqrt(np.abs(curvatures) + 1e-30)
    falls = top.log_prob - density.log_prob(top.position + _PROBE * np.stack([axes.T, -axes.T]))
    is_parabola = (np.abs(falls / (_PROBE**2 / 2) - 1) < 0.3).all(axis=0) & (curvatures > 0)
    if is_parabola.all():
        return np.asarray(axes)
    raise _why_not(model, density, top, axes[:, is_parabola.argmin()], function)


def _why_not(
    model: UnconstrainedModel, density: LogDensity, top: Maximum, axis: Floats, function: Message
) -> NoAnswerError:
    position, unit = top.position, axis / np.abs(axis).max()
    names = [name for name, share in zip(density.names, unit, strict=True) if abs(share) > 1e-3][:6]
    for transform, at in zip(density.transforms, position, strict=True):
        if math.isfinite(transform.low) and at < -14 and not _has_corners(model) and transform.scale == "log":
            return NoAnswerError(
                "estimation.unbounded", function=function, name=transform.name, end=f"{transform.low:g}"
            )
    reach = max(float(np.abs(position).max()), 1.0)
    for direction, moved in ((reach * unit, names), (position, density.names[:6])):
        behind, ahead = density.log_prob(position + np.stack([-direction, direction])) >= top.log_prob - _LEVEL
        if behind and ahead:
            break
        if (behind or ahead) and len(moved) == 1:
            end = "∞" if (direction[density.names.index(moved[0])] > 0) == ahead else "-∞"
            return NoAnswerError("estimation.rising_to", function=function, name=moved[0], end=end)
        if behind or ahead:
            return NoAnswerError("estimation.rising", function=function, names=moved)
    else:
        beside = density.log_prob(position + 1e-4 * np.concatenate([np.eye(len(unit)), -np.eye(len(unit))]))
        if _has_corners(model) or not np.isfinite(beside).all():
            return NoAnswerError("estimation.corner", function=function, names=names, name=names[0])
    return NoAnswerError("estimation.ridge", function=function, names=density.names if len(unit) < 4 else names)


def _has_corners(model: UnconstrainedModel) -> bool:
    whole = model.conditioned.model
    for variable in whole.variables.values():
        nodes = walk(*expressions_of(variable.law))
        kinks = (
            node for node in nodes if isinstance(node, Compare) or (isinstance(node, Call) and node.function == "abs")
        )
        if variables_in(whole, *kinks):
            return True
        for law in distributions_of(variable.law):
            family = FAMILIES[law.family]
            ends = filter(None, (law.get(key or "") for key in family.end_arguments))
            if family.corner_argument or variables_in(whole, *ends):
                return True
    return False


def _refuse_collapsing_component(model: UnconstrainedModel, function: Message) -> None:
    """A mixture's component with a centre and a spread of its own can shrink onto one observation."""
    whole, lows = model.conditioned.model, {each.name: each.low for each in model.transforms}
    for law in (whole.variables[name].law for name in whole.data):
        parts = law.components if isinstance(law, Mixture) else ()
        for part in parts:
            rest = variables_in(whole, *(e for other in parts if other is not part for e in expressions_of(other)))
            key, spread = part.arguments[-1]
            own = [name for name in variables_in(whole, spread) if name not in rest and lows.get(name) == 0]
            if own and key in SPREAD.keywords and part.family == "Normal" and variables_in(whole, part.arguments[0][1]):
                raise NoAnswerError(
                    "estimation.unbounded", function=function, name=own[0], end="∞" if key == "precision" else 0
                )


def _refuse_collapsing_group(model: UnconstrainedModel, top: Maximum, function: Message) -> None:
    """In a hierarchy, the density may be unbounded where a spread is 0 and every member is at the group's mean."""
    laws = {name: model.reduced.model.variables[name].law for name in model.names}
    normals = {name: law for name, law in laws.items() if isinstance(law, Distribution) and law.family == "Normal"}
    for transform in (each for each in model.transforms if each.low == 0):
        members = {name: law for name, law in normals.items() if transform.name in names_in(law.arguments[1][1])}
        if not members:
            continue
        is_precision = any(law.get("precision") for law in members.values())
        values = dict(zip(model.names, top.value, strict=True))
        values[transform.name] = np.float64(1e60 if is_precision else 1e-60)
        for name, law in members.items():
            values[name] = np.float64(floats(law.arguments[0][1], {**model.reduced.scope, **values}))
        near = np.array([*values.values()])
        nearer = np.where(np.array(model.names) == transform.name, near**1.5, near)
        if values[transform.name] < transform.high and np.diff(model.log_density(np.stack([near, nearer])))[0] > 1:
            end = "∞" if is_precision else 0
            raise NoAnswerError("estimation.unbounded", function=function, name=transform.name, end=end)
