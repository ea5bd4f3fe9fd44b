"""A question on a long chain that no pass along it answers, so that the chain is written out after all."""

from __future__ import annotations

from bayes_core.answers.answer import Conclusion, Result, conclusion_of
from bayes_core.inference.posterior import Steps
from bayes_core.model import questions as q
from bayes_core.model.model import Model
from bayes_core.model.unroll import unrolled_query
from bayes_core.queries.subqueries import Solve


class WrittenOut(Conclusion, frozen=True, eq=False):
    """The steps are about this model and this form of the question."""

    model: Model
    query: q.Query
    steps: Steps

    @property
    def result(self) -> Result:
        return conclusion_of(self.steps)


def written_out_steps(rolled: Model, written: Model, query: q.Query, solve: Solve) -> Steps:
    query = unrolled_query(rolled, query) if isinstance(query, q.Conditional) else query
    return (WrittenOut(written, query, solve(query)),)
