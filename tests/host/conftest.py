import pytest

from bayes_core.solver import Solver


@pytest.fixture
def solved(monkeypatch):
    """The text of each block that gets solved."""
    sources, answers = [], Solver.answers

    def counted(solver):
        sources.append(solver.problem.source)
        return answers(solver)

    monkeypatch.setattr(Solver, "answers", counted)
    return sources
