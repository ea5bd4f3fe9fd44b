"""The record of a run of importance sampling."""

from __future__ import annotations

from bayes_core.answers.answer import Step

FEWEST_WEIGHTED = 1_000


class ImportanceRun(Step, frozen=True):
    """`rounds` of moment matching gave a Student t with `df` degrees of freedom, from which `count` points came.

    If it has `slices`, it was then matched again in so many ranges of one unknown.
    """

    df: int
    rounds: int
    count: int
    batches: int
    effective: int
    pareto_k: float
    is_transformed: bool
    slices: int
