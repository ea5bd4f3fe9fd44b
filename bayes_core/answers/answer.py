"""An answer and its working. It has no value of its own, only that of its final step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import Struct

from bayes_core.model.expressions import Expr, State
from bayes_core.model.questions import Question
from bayes_core.numerics.estimates import MonteCarloEstimate
from bayes_core.numerics.rounding import Real, approximate


class Step(Struct, frozen=True):
    """A typed record of one piece of working. It holds no wording."""


class Conclusion(Step, frozen=True):
    """A step that can end a derivation."""

    @property
    def result(self) -> Result:
        raise NotImplementedError


class Span(NamedTuple):
    low: Real
    high: Real


class NamedDistribution(Struct, frozen=True):
    """Beta(3, 1), with the family and parameter names of `bayes_core.notation.distributions.families`."""

    family: str
    parameters: tuple[tuple[str, Real | Expr | tuple[Real, ...]], ...]


# None is an answer that stays in symbols. An interval is a list of Spans; an int is a count.
Result = None | Expr | bool | int | str | Real | Span | NamedDistribution | Mapping[str, "Result"] | Sequence["Result"]


class Answer(Struct, frozen=True):
    question: Question
    steps: tuple[Step, ...]

    @property
    def result(self) -> Result:
        """The answer, with fractions wherever it is exact."""
        return conclusion_of(self.steps)

    @property
    def value(self) -> Any:
        """The answer in floats, lists and dicts."""
        return _plain(self.result)

    @property
    def error(self) -> Any:
        """One standard error for each number of `value` that comes from draws, in the same shape; else None."""
        return _errors(self.result)

    @property
    def exact(self) -> Fraction | None:
        result = self.result
        return Fraction(result) if isinstance(result, Fraction | int) and not isinstance(result, bool) else None


def conclusion_of(steps: Sequence[Step]) -> Result:
    last = steps[-1]
    if not isinstance(last, Conclusion):
        raise TypeError(f"a derivation cannot end with {type(last).__name__}")
    return last.result


def _errors(result: Result) -> Any:
    if isinstance(result, Mapping):
        named = {key: _errors(value) for key, value in result.items()}
        return named if any(named.values()) else None
    if isinstance(result, Sequence) and not isinstance(result, str):
        listed = list(map(_errors, result))
        return listed if any(listed) else None
    return approximate(result.error) if isinstance(result, MonteCarloEstimate) else None


def _plain(result: Result) -> Any:
    from bayes_core.model.spelling import spell

    if result is None or isinstance(result, int | str):
        return result
    if isinstance(result, Expr):
        return spell(result)
    if isinstance(result, NamedDistribution):
        found = {"family": result.family, **{name: _plain(value) for name, value in result.parameters}}
        has_variance = result.family == "Normal" and isinstance(found.get("var"), float)
        return found | {"sd": found["var"] ** 0.5} if has_variance else found
    if isinstance(result, Mapping):
        return {key: _plain(value) for key, value in result.items()}
    if isinstance(result, Sequence):
        return [_plain(item) for item in result]
    return approximate(result)


def state_as_result(state: State) -> Fraction | str:
    """Its number if it was typed as one, and else its label."""
    return state.number if state.number is not None and state.label[-1].isdigit() else state.label
