"""How many significant digits a number needs, so that rounding moves a distribution by little of its own width."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from bayes_core import limits
from bayes_core.answers.answer import Answer, NamedDistribution
from bayes_core.model.questions import Summary
from bayes_core.numerics.rounding import Real, to_log

# Up to here, the author's choice of digits stands.
_USUAL_DIGITS = 4
# The power of each that is a standard deviation, or about one.
_SPREADS = {"sd": 1.0, "scale": 1.0, "var": 0.5, "precision": -0.5}
_CONCENTRATIONS = ("alpha", "beta", "shape", "r")


def _log10(value: Real) -> float:
    return to_log(abs(value)) / math.log(10)  # type: ignore[arg-type]


def _digits(log_size: float, log_width: float) -> int:
    """Down to the second significant digit of the width."""
    if not math.isfinite(log_size - log_width):
        return 0
    digits = math.floor(log_size + 1e-9) - math.floor(log_width + 1e-9) + 2
    return min(digits, limits.DIGITS) if digits > _USUAL_DIGITS else 0


def placing_digits(place: Real, width: Real) -> int:
    return _digits(_log10(place), _log10(width))


def parameter_digits(named: NamedDistribution) -> Mapping[str, int]:
    """The parameters that place the distribution, each with its digits; 0 where the usual ones do."""
    known = {name: value for name, value in named.parameters if isinstance(value, Real)}
    if not known:
        return {}
    logs = {name: _log10(value) for name, value in known.items()}
    widths = [power * logs[name] for name, power in _SPREADS.items() if name in logs]
    if locations := logs.keys() & {"mean", "loc"}:
        return {name: _digits(logs[name], width) for name in locations for width in widths}
    if logs.keys() >= {"low", "high"}:
        width = _log10(float(known["high"]) - float(known["low"]))
        return {name: _digits(logs[name], width) for name in ("low", "high")}
    if logs.keys() >= {"shape", "minimum"}:
        return {"minimum": _digits(logs["minimum"], logs["minimum"] - logs["shape"])}
    # The width, relative to the mean, falls with the root of the smaller count.
    counts = [logs[name] for name in _CONCENTRATIONS if name in logs]
    return dict.fromkeys(logs, _digits(0, -min(counts) / 2)) if counts else {}


def location_digits(named: NamedDistribution | None) -> int:
    """The digits for a mean or a mode of this distribution."""
    if named is None:
        return 0
    parameters: dict[str, Any] = dict(named.parameters)
    return max((*parameter_digits(named).values(), *map(location_digits, parameters.get("components", ()))), default=0)


def answer_digits(answer: Answer) -> int:
    """The digits for an answer that is the mean, the mode or a quantile of a distribution."""
    query = answer.question.query
    if not isinstance(query, Summary) or query.statistic not in ("E", "mode", "median", "quantile"):
        return 0
    if laws := [named for step in answer.steps if (named := getattr(step, "named", None))]:
        return max(map(location_digits, laws))
    value = answer.result
    # A number from draws has its own error to go by.
    if type(value) is not float or not value:
        return 0
    widths = (width for step in answer.steps if (width := getattr(step, "width", None)))
    return max((placing_digits(value, width) for width in widths), default=0)
