"""Elimination as a method: which questions it takes, and the primitives that it gives."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bayes_core.answers.answer import conclusion_of
from bayes_core.distributions.univariate import Univariate
from bayes_core.errors import LimitError, NoAnswerError
from bayes_core.inference.elimination.derivation.counting import is_one_draw
from bayes_core.inference.elimination.derivation.finite_laws import is_finite
from bayes_core.inference.elimination.derivation.marginals import marginals_steps
from bayes_core.inference.elimination.derivation.max_product import most_probable_steps
from bayes_core.inference.elimination.derivation.probability import probability_steps
from bayes_core.inference.elimination.derivation.sum_product import wants_elimination
from bayes_core.inference.elimination.derivation.tables import ModelTables
from bayes_core.inference.posterior import Context, Declined, Derivation, Outcome, Posterior, Request, Steps
from bayes_core.messages import Message
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Index, Is, Name, Number, State
from bayes_core.model.laws import expressions_of, is_yes_no
from bayes_core.model.model import Kernel, Model, Table
from bayes_core.model.scope import variables_named
from bayes_core.model.unroll import unrolled, unrolled_query, unrolled_terms
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options
from bayes_core.structs import replace


def posterior_for(request: Request, context: Context) -> Posterior | Declined:
    model, options = request.model, context.options
    is_counted = options.method is None and is_one_draw(model, request.query)
    if options.method != "elimination" and not options.order and not is_counted and is_prior_and_data(model):
        return Declined(Message("elimination.nothing_hidden"))
    if ModelTables not in context.kept:
        context.kept[ModelTables] = _tables_of(model)
    tables: ModelTables | Declined = context.kept[ModelTables]
    if isinstance(tables, Declined):
        return tables
    query = unrolled_query(model, request.query)
    relevant = tables.graph.ancestors(variables_named(tables.model, query))
    for variable in tables.model.variables.values():
        # The formula of a joint prior is held by one of its variables, which need not be an ancestor of the others.
        if variable.name in relevant and isinstance(variable.law, Kernel) and variable.law.joint:
            return Declined(Message("undirected.joint_prior", name=variable.name))
    if (name := _unsummable(tables, query, relevant)) is None:
        return EliminationPosterior(model, tables, options, query.given)
    reason = Message("elimination.not_finite", name=name)
    if any(each in tables.graph.hidden or tables.model.variables[each].law is None for each in relevant):
        # No other method works without the tables.
        raise NoAnswerError(reason)
    return Declined(reason)


def is_prior_and_data(model: Model) -> bool:
    """Whether the model is parameters with their data, which a table of hypotheses shows better than elimination.

    This depends on how the variables are used, and never on what their states are called.
    """
    variables = list(model.variables.values())
    if any(each.law is None or (isinstance(each.law, Table) and each.parents) for each in variables):
        return False
    parents = [model.variables[name] for name in dict.fromkeys(name for each in variables for name in each.parents)]
    numbers = {name for each in variables for argument in expressions_of(each.law) for name in _numbers_in(argument)}
    has_parameter = any(each.name in numbers and not is_yes_no(each) for each in parents)
    is_plated, are_finite = any(each.plates for each in variables), all(map(is_finite, variables))
    if any(parent.parents for parent in parents):
        return has_parameter and (is_plated or not are_finite)
    if has_parameter or not are_finite or (is_plated and len(parents) <= 1):
        return True
    return len(variables) == 1 and not (isinstance(variables[0].law, Table) or is_yes_no(variables[0]))


def _numbers_in(expression: Expr) -> Iterator[str]:
    """The names that take part in arithmetic, rather than having their state tested or picking from a list."""
    if isinstance(expression, Name | Index):
        yield expression.name
    elif not isinstance(expression, Is):
        for child in expression.children():
            yield from _numbers_in(child)


def _tables_of(model: Model) -> ModelTables | Declined:
    has_laws = all(each.law for each in model.variables.values())
    try:
        model = unrolled(model)
        if plated := next((each for each in model.variables.values() if each.plates), None):
            raise LimitError("elimination.open_plate", name=plated.name)
        return ModelTables(model)
    except LimitError as error:
        if not has_laws:
            raise
        return Declined(error.message)


def _unsummable(tables: ModelTables, query: q.Conditional, relevant: Collection[str]) -> str | None:
    """The first variable that is neither finite nor observed. An observed one is a likelihood of its parents."""
    observed = {term.name for term in q.fixed_in(query) if isinstance(term.value, Number | State)}
    if isinstance(query, q.Probability):
        # One value of a continuous parameter is an event of probability 0, and no observation.
        observed -= {term.name for term in query.subject.fixed if tables.graph.children.get(term.name)}
    unfixed = replace(query, given=q.Terms(tuple(term for term in query.given.items if not isinstance(term, q.Fixed))))
    if isinstance(unfixed, q.Probability):
        unfixed = replace(
            unfixed, subject=q.Terms(tuple(t for t in unfixed.subject.items if not isinstance(t, q.Fixed)))
        )
    observed -= set(variables_named(tables.model, unfixed))
    return next(
        (name for name in tables.graph.in_order(relevant) if not tables.can_be_summed(name) and name not in observed),
        None,
    )


@dataclass(frozen=True, eq=False)
class EliminationPosterior(Posterior):
    """Each primitive has an elimination of its own. `typed` is the model before its plates were unrolled."""

    typed: Model
    tables: ModelTables
    options: Options
    given: q.Terms

    @property
    def steps(self) -> Steps:
        return ()

    def evidence(self) -> Derivation[Outcome]:
        steps = probability_steps(self.tables, self.options, q.Probability(self.given, q.Terms()))
        value = conclusion_of(steps)
        return Derivation(value if isinstance(value, Real | Expr) else None, steps[:-1])

    def marginal(self, quantity: Expr) -> Derivation[Univariate]:
        # Most networks are never asked for a statistic, and need not load the distributions.
        from bayes_core.inference.elimination.derivation.summaries import distribution_of

        return distribution_of(self.tables, self.options, quantity, self.given)

    def probability_table(self, subject: q.Terms) -> Steps:
        subject = unrolled_terms(self.typed, subject)
        tables = self.tables.with_derived((*subject.free, *self.given.free))
        return probability_steps(tables, self.options, q.Probability(subject, self.given))

    def most_probable(self, names: Sequence[str]) -> Steps:
        members = self._members(names)
        return most_probable_steps(self.tables.with_derived(members), self.options, q.MostProbable(members, self.given))

    def marginals(self, names: Sequence[str]) -> Steps | None:
        members = self._members(names)
        if not wants_elimination(self.options, members):
            return None
        return marginals_steps(self.tables.with_derived(members), self.options, q.Marginals(members, self.given))

    def _members(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(member for name in names for member in self.tables.model.members.get(name, (name,)))
