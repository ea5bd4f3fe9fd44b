"""The record of a run of NUTS."""

from __future__ import annotations

from bayes_core.answers.answer import Step
from bayes_core.distributions.univariate import Floats

HIGHEST_R_HAT = 1.01
FEWEST_EFFECTIVE = 400


class NutsRun(Step, frozen=True, eq=False):
    """The diagnostics are the worst among the unknowns. `trace` has a row for each chain, of the `slowest` unknown."""

    warmup: int
    batches: int
    r_hat: float
    effective: int
    divergences: int
    slowest: str
    trace: Floats
    is_centred: bool
