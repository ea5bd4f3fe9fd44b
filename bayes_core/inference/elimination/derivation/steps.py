"""The records that a derivation on a network is made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from bayes_core.answers.answer import Conclusion, Result, Step
from bayes_core.inference.elimination.derivation.joint import JointQuery, Row
from bayes_core.inference.elimination.derivation.product import ConditionalTable, LabelledFactor, Product
from bayes_core.inference.elimination.factor import Factor, Scope
from bayes_core.model.expressions import Expr, State
from bayes_core.model.model import Model
from bayes_core.model.questions import Terms
from bayes_core.numerics.rounding import Real

# The positions of the states of several variables.
Key = tuple[int, ...]


class QueryContext(Struct, frozen=True, eq=False):
    """Who plays which part in a question. `model` has its plates unrolled; `causes` stand for its `<->`."""

    model: Model
    states: Mapping[str, tuple[State, ...]]
    asked: Scope
    given: Terms
    causes: Mapping[str, tuple[str, str]]

    def label(self, names: Scope, key: Key) -> str:
        return ", ".join(self.states[name][position].label for name, position in zip(names, key, strict=True))


class NetworkDerivation(Step, frozen=True):
    """All the working of one question."""

    query_context: QueryContext
    steps: Sequence[Step]


class Lookup(Step, frozen=True):
    """The question is a row of one table: any other evidence is on variables that are not descendants."""

    joint: JointQuery
    table: ConditionalTable


class Decomposed(Step, frozen=True):
    """The question as a sum over the full joint, and that as a product of tables."""

    product: Product
    for_a_table: bool = False


class Stage(Struct, frozen=True):
    """Takes one variable out. A barren one sums its own table to 1. `cells` counts the product of the inputs."""

    variable: str
    kind: Literal["sum", "max", "barren"]
    inputs: Sequence[LabelledFactor]
    output: LabelledFactor
    cells: int


class Eliminated(Step, frozen=True):
    """`left` are the factors that no stage takes. Only that of a detailed product keeps its new factors' tables."""

    product: Product
    order: Literal["author", "completed", "reverse", "planned"]
    stages: Sequence[Stage]
    left: Sequence[LabelledFactor]


class Enumerated(Step, frozen=True):
    """`terms` is the product at every joint state of the kept and the hidden variables; `sums`, of the kept."""

    product: Product
    terms: Factor
    sums: Factor


class Gathered(Step, frozen=True):
    """The joint over the kept variables, as the product of the factors that are left."""

    product: Product
    left: Sequence[LabelledFactor]
    values: Factor | None


class Normalised(Step, frozen=True):
    """`totals` has the probability of the evidence in each column. In symbols, it and `posterior` are None."""

    gathered: Gathered
    totals: Factor | None
    posterior: Factor | None


class ByRules(Step, frozen=True):
    """A problem with so few terms that the multiplication rule and total probability need no new factors."""

    product: Product
    values: Factor | None
    closing: Gathered | Normalised


class NetworkBayesTable(Step, frozen=True):
    """The tables of the asked variables make the `prior`. They are a true prior if they depend on no evidence."""

    normalised: Normalised
    prior: Sequence[LabelledFactor]
    likelihood: Sequence[LabelledFactor]
    is_true_prior: bool


class Odds(Step, frozen=True):
    """Each pair has the state that is asked about first, or else true."""

    joint: JointQuery
    states: tuple[State, State]
    priors: tuple[Real, Real]
    likelihoods: tuple[Real, Real]
    prior_odds: Real
    ratio: Real
    posterior_odds: Real


class Frequencies(Step, frozen=True):
    """Of a population, how many are in each state, and how many of those show the evidence. Ordered as in `Odds`."""

    joint: JointQuery
    states: tuple[State, State]
    population: int
    cases: tuple[Real, Real]
    showing: tuple[Real, Real]
    all_showing: Real


class Work(Struct, frozen=True):
    largest_table: int
    multiplications: int
    additions: int

    @property
    def operations(self) -> int:
        return self.multiplications + self.additions


class Cost(Step, frozen=True):
    """With `assumed`, a variable with no list of states counts as having two."""

    product: Product
    elimination: Work
    enumeration: Work
    largest: LabelledFactor
    largest_cells: int
    assumed: bool


class Selected(Step, frozen=True):
    """The rows of a distribution that make up an event, with their sum."""

    joint: JointQuery
    subject: Terms
    masses: Sequence[Real]
    total: Real


class Quotient(Step, frozen=True):
    """A conditional probability as one joint probability over another. It opens, or with `values` closes, the two."""

    subject: Terms
    given: Terms
    values: tuple[Real, Real, Real] | None = None


class ProbabilityTable(Conclusion, frozen=True):
    """A probability for each joint state of the `free` variables, in each column. An impossible column is None.

    A single probability may have been read from the rows of a distribution: those in `chosen`, of `whole`.
    """

    query_context: QueryContext
    free: Scope
    columns: Scope
    values: Mapping[Key, Mapping[Key, Real] | None]
    whole: ProbabilityTable | None = None
    chosen: Sequence[Key] = ()

    @property
    def result(self) -> Result:
        results = {self.query_context.label(self.columns, key): self._column(rows) for key, rows in self.values.items()}
        return results if self.columns else results[""]

    def _column(self, rows: Mapping[Key, Real] | None) -> Result:
        if rows is None:
            return None
        return (
            {self.query_context.label(self.free, key): value for key, value in rows.items()} if self.free else rows[()]
        )


class InSymbols(Conclusion, frozen=True):
    """`working` states the answer, or with `part` the distribution of which it is a part.

    `lacking` are the variables with no table, where others have one. `value` has tables in symbols put in.
    """

    working: Step
    lacking: Scope
    part: Terms | None = None
    value: Expr | None = None

    @property
    def result(self) -> Result:
        return self.value


class Choice(Struct, frozen=True):
    """With the variables chosen before at `row`, the product of the stage's factors for each state of its own."""

    stage: Stage
    row: Row
    products: Sequence[Real]


class TracedBack(Step, frozen=True):
    product: Product
    choices: Sequence[Choice]
    best: Real
    evidence: Real
    probability: Real


class MapAssignment(Conclusion, frozen=True):
    """`best` has the answer and then its ties; with `more`, not all of them."""

    query_context: QueryContext
    best: Sequence[Key]
    more: bool
    probability: Real

    @property
    def result(self) -> Result:
        pairs = zip(self.query_context.asked, self.best[0], strict=True)
        return {name: self.query_context.states[name][position].label for name, position in pairs}


class PassedBack(Step, frozen=True):
    """Every variable is eliminated, and a pass back through the factors gives each marginal."""

    product: Product


class EveryMarginal(Conclusion, frozen=True):
    query_context: QueryContext
    marginals: Mapping[str, Sequence[Real]]

    @property
    def result(self) -> Result:
        return {
            name: {state.label: mass for state, mass in zip(self.query_context.states[name], masses, strict=True)}
            for name, masses in self.marginals.items()
        }


class Induced(Step, frozen=True):
    """The distribution of the quantity that a statistic is of."""

    quantity: Expr
    given: Terms
    values: Sequence[State]
    masses: Sequence[Real]
