"""Solves a block once for each combination of its controls' values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product

from bayes_core.answers.answer import Answer, Conclusion
from bayes_core.errors import BayesError, ImpossibleEvidenceError, NoAnswerError, Place
from bayes_core.model.questions import Question
from bayes_core.model.spelling import spell
from bayes_core.notation.reader import Problem
from bayes_core.solver import Solver
from bayes_core.structs import replace


class Unanswered(Conclusion, frozen=True):
    """At these values the evidence is impossible, or else the answer does not exist or cannot be computed."""

    impossible: bool

    @property
    def result(self) -> None:
        return None


class Frame:
    """Checks hold for the typed values only, and what has no answer here is a finding, not an error."""

    def __init__(self, problem: Problem, positions: Sequence[int]) -> None:
        chosen = zip(problem.controls, positions, strict=True)
        self._values = ", ".join(f"{control.name} = {spell(control.values[at])}" for control, at in chosen)
        with self._naming_the_frame():
            self.problem = problem.frame(positions)
        self._solver = Solver(self.problem)

    def answers(self) -> list[Answer]:
        return [self._answer(question) for question in self.problem.questions]

    def ask(self, text: str, place: Place) -> Answer:
        return self._answer(replace(self.problem.read_question(text, place), check=None))

    def _answer(self, question: Question) -> Answer:
        with self._naming_the_frame():
            try:
                return self._solver.answer(question)
            except (ImpossibleEvidenceError, NoAnswerError) as error:
                return Answer(question, (Unanswered(isinstance(error, ImpossibleEvidenceError)),))

    @contextmanager
    def _naming_the_frame(self) -> Iterator[None]:
        try:
            yield
        except BayesError as error:
            for each in error.each():
                each.within("context.vary", setting=self._values)
            raise


def frames_of(problem: Problem) -> list[Frame]:
    """The last control changes fastest. A block with no control has no frames."""
    if not problem.controls:
        return []
    return [Frame(problem, each) for each in product(*(range(len(control.values)) for control in problem.controls))]
