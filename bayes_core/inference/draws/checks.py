"""What is checked before any draw: that the model makes sense, and that its posterior is proper and has one mode."""

from __future__ import annotations

import logging
import math
import zlib
from functools import cached_property

import numpy as np
from msgspec import Struct

from bayes_core import limits
from bayes_core.distributions import FAMILIES
from bayes_core.distributions.univariate import Floats
from bayes_core.errors import ImpossibleEvidenceError, NoAnswerError, abridged
from bayes_core.inference.collapse.factors import LawForm
from bayes_core.inference.draws.tails import TailProbes, tail_probes
from bayes_core.inference.joint_density.algebra import floats
from bayes_core.inference.joint_density.modes import LocalMode
from bayes_core.inference.joint_density.validity import check_arguments
from bayes_core.inference.posterior import ConditionedModel, Context, Declined
from bayes_core.inference.unconstrained.mode import modes_of, starts
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.inference.unconstrained.noncentred import NonCentredModel
from bayes_core.messages import Message
from bayes_core.model.expressions import Call
from bayes_core.model.laws import distributions_of, family_is, is_bounded, is_weight
from bayes_core.model.scope import members_of
from bayes_core.model.series import Series

log = logging.getLogger("bayes_core")

_MOST_NAMED = 3
# A mode matters if its share of the mass times its squared distance, in standard deviations, is above this.
_LEAST_EFFECT = 1e-3
_VALLEY = 2.0
_LEAST_SINGULAR_VALUE = 1e-7


class CheckedModel(Struct, frozen=True, eq=False, dict=True):
    """`mode` is in the coordinates of `model`, and is None where none was sought."""

    model: NonCentredModel
    centred: UnconstrainedModel
    mode: LocalMode | None
    tails: TailProbes

    @property
    def rows(self) -> int:
        return sum(factor.cost for factor in self.model.likelihoods)

    @cached_property
    def seed(self) -> int:
        """Fixed by the data, so that the luck of one set of points is not shared by every model."""
        values = (datum.value for datum in self.model.conditioned.model.data.values())
        return zlib.crc32(b"".join(each.floats.tobytes() if isinstance(each, Series) else b"" for each in values))

    @np.errstate(all="ignore")
    def without_variance(self) -> str | None:
        """The first unknown whose tail is too heavy for a variance."""
        log_squares = zip(self.model.names, 2 * np.log(np.abs(self.tails.values.T)), strict=True)
        return next((name for name, each in log_squares if self.tails.divergence(each)), None)


def count_unknowns(conditioned: ConditionedModel) -> int:
    return sum(len(members_of(conditioned.model, name)) or 1 for name in conditioned.unknowns)


def checked_model(conditioned: ConditionedModel, context: Context) -> CheckedModel | Declined:
    """The second method to be tried finds what the first one checked."""
    key = "checked", conditioned.model, conditioned.unknowns
    if key not in context.kept:
        context.kept[key] = _checked(conditioned)
    found: CheckedModel | Declined = context.kept[key]
    return found


@np.errstate(all="ignore")
def _checked(conditioned: ConditionedModel) -> CheckedModel | Declined:
    for name in conditioned.unknowns:
        if (variable := conditioned.model.variables[name]).plates and family_is(variable, "Dirichlet"):
            return Declined(Message("quadrature.repeated_vector", name=name))
    model = NonCentredModel(conditioned)
    centred = UnconstrainedModel(conditioned) if model.groups else model
    _require_valid_arguments(centred)
    if (rows := sum(factor.cost for factor in model.likelihoods)) > limits.SAMPLED_ROWS:
        return Declined(Message("draws.too_much_data", rows=f"{rows:,}", limit=f"{limits.SAMPLED_ROWS:,}"))
    size, density = len(model.names), model.density()
    # In more unknowns, only the chains of NUTS can tell of several modes.
    is_searched = size <= limits.IMPORTANCE_UNKNOWNS
    modes = modes_of(model, density) if is_searched else ()
    if is_searched and not modes:
        raise ImpossibleEvidenceError("quadrature.no_support", names=abridged(model.names))
    mode = modes[0] if modes and modes[0].settled else None
    centre, spread = (mode.centre, mode.spread) if mode else (np.zeros(size), np.ones(size))
    tails = tail_probes(list(dict.fromkeys((model, centred))), centre, spread)
    kind = Message("quadrature.posterior" if conditioned.observed else "quadrature.prior")
    if limit := tails.divergence():
        hint = Message("quadrature.proper_prior_or_data" if conditioned.observed else "quadrature.proper_prior")
        raise NoAnswerError("quadrature.improper", kind=kind, limit=limit, hint=hint)
    _require_identified(model, kind)
    if modes and not mode and _improper_places(model):
        raise NoAnswerError(
            "quadrature.no_mode", what=Message("quadrature.kind_of", kind=kind, names=abridged(model.names))
        )
    if reason := _separate_modes(model, centred, [each for each in modes if each.settled]):
        return Declined(reason)
    return CheckedModel(model, centred, modes[0] if modes else None, tails)


def _require_valid_arguments(model: UnconstrainedModel) -> None:
    """On points from the priors and from far around 0, as far as each prior allows them."""
    reduced, random = model.reduced, np.random.default_rng(0)
    wide = random.uniform(-1, 1, (200, len(model.names))) * random.choice([0.3, 3, 10], (200, 1))
    points = model.values(np.vstack([starts(model, 32), wide]))
    columns = np.ascontiguousarray(points.T)
    points = points[~np.isneginf([each.log_density(columns) for each in model.priors]).any(axis=0)]
    values = dict(zip(model.names, points.T, strict=True))
    # In a[group[i]], one member stands for all.
    values |= {name: values[each[0]] for name, each in reduced.model.members.items() if each[0] in values}
    if len(points):
        check_arguments(list(reduced.model.variables.values()), reduced, values)


def _improper_places(model: UnconstrainedModel) -> list[int]:
    variables = (model.reduced.model.variables[name] for name in model.names)
    return [place for place, each in enumerate(variables) if is_weight(each) and not is_bounded(each)]


def _require_identified(model: NonCentredModel, kind: Message) -> None:
    """Refuses unbounded unknowns with improper priors that can trade off without changing any factor's arguments."""
    places = [place for place in _improper_places(model) if model.transforms[place].scale == "plain"]
    if len(places) < 2:
        return
    base = np.random.default_rng(0).uniform(-0.1, 0.1, len(model.names))
    steps = 1e-3 * np.eye(len(base))[places]
    columns = model.centred(model.values(base + np.vstack([steps, -steps]))).T
    slopes = []
    for factor in (*model.priors, *model.likelihoods):
        form, arguments, scope = factor.batch.form, factor.linear[0], factor.scope(columns)
        if isinstance(form, LawForm) and not all(FAMILIES[each.family].proper for each in distributions_of(form.law)):
            continue
        for argument in arguments:
            # A function of one argument changes only if that does, and may itself overflow.
            while isinstance(argument, Call):
                argument = argument.argument
            ahead, behind = np.split(floats(argument, scope) + np.zeros((1, columns.shape[1])), 2, axis=1)
            slopes.append(ahead - behind)
    matrix = np.vstack([np.zeros((len(places), len(places))), *slopes])
    if not np.isfinite(matrix).all():
        return
    _, sizes, directions = np.linalg.svd(matrix / (np.linalg.norm(matrix, axis=0) + 1e-300), full_matrices=False)
    if sizes[-1] < _LEAST_SINGULAR_VALUE:
        names = [model.names[place] for place, part in zip(places, directions[-1], strict=True) if abs(part) > 1e-3]
        raise NoAnswerError("quadrature.unidentified", kind=kind, names=abridged(names))


def _has_valley(model: UnconstrainedModel, ends: Floats) -> bool:
    between = model.density().log_prob(np.linspace(ends[0], ends[1], 41))
    return not between.min() >= min(between[0], between[-1]) - _VALLEY


def _separate_modes(model: NonCentredModel, centred: UnconstrainedModel, modes: list[LocalMode]) -> Message | None:
    for other in modes[1:]:
        main = modes[0]
        distance = float(np.linalg.norm(np.linalg.lstsq(main.frame, other.centre - main.centre)[0]))
        if math.exp(other.log_mass - main.log_mass) * distance**2 < _LEAST_EFFECT:
            continue
        ends = np.array([main.centre, other.centre])
        own_values = model.centred(model.values(ends))
        # One ridge can be curved in the standard variables and straight in the groups' own.
        if _has_valley(model, ends) and (centred is model or _has_valley(centred, centred.positions(own_values))):
            gaps = np.abs(other.centre - main.centre) / main.spread
            places = sorted(np.argsort(-gaps)[: min(_MOST_NAMED, (gaps > gaps.max() / 3).sum())])
            first, second = (
                [f"{model.names[place]} = {values[place]:.3g}" for place in places] for values in own_values
            )
            return Message("draws.separate_modes", first=first, second=second, name=model.names[places[0]])
    return None
