"""Markov chains and hidden Markov models: filtering, prediction, smoothing and Viterbi's algorithm."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bayes_core.inference.posterior import Context, Declined, Posterior, Request, Steps
from bayes_core.messages import Message
from bayes_core.model.chain import StillRolledError, chain_of
from bayes_core.model.model import Model
from bayes_core.model.questions import Repeated

if TYPE_CHECKING:
    from bayes_core.inference.chain.tables import ChainTables


def plan(request: Request, context: Context) -> Posterior | Declined:
    found = None
    if tables := _tables_of(request.model, context):
        from bayes_core.inference.chain.posterior import posterior_for

        found = posterior_for(tables, request.query)
    if found is None and request.model.rolled:
        # No other method can compute with it.
        raise StillRolledError
    return found or Declined(Message("chain.other_question" if tables else "chain.not_a_chain"))


def plan_each(model: Model, query: Repeated, context: Context) -> Steps | None:
    if (tables := _tables_of(model, context)) is None:
        return None
    from bayes_core.inference.chain.posterior import over_time

    return over_time(tables, query)


def _tables_of(model: Model, context: Context) -> ChainTables | None:
    if context.options.order or context.options.after or not (model.members or model.rolled):
        return None
    if __name__ not in context.kept:
        context.kept[__name__] = None
        if (chain := chain_of(model)) and chain.states:
            from bayes_core.inference.chain.tables import tables_of

            context.kept[__name__] = tables_of(chain)
    tables: ChainTables | None = context.kept[__name__]
    return tables
