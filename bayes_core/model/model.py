"""A block's model, checked and with every name resolved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from msgspec import Struct, field
from numpy.typing import NDArray

from bayes_core.errors import Place
from bayes_core.model.expressions import Expr, Number, State
from bayes_core.model.facts import Facts
from bayes_core.model.named_table import NamedTable
from bayes_core.model.names import canonical, family_of, member_name
from bayes_core.model.series import Series


class States(Struct, frozen=True, dict=True):
    """A finite list of states. For a yes/no variable they have the numbers 1 and 0."""

    states: tuple[State, ...]
    yes_no: bool = False

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(state.label for state in self.states)

    @cached_property
    def called(self) -> dict[str | Fraction | None, State]:
        """Each state by its label, by the usual spelling of its label, and by its number."""
        found: dict[str | Fraction | None, State] = {}
        for state in reversed(self.states):
            found |= {canonical(state.label): state, state.number: state}
        return found | dict(zip(self.labels, self.states, strict=True))

    def truth(self, holds: bool) -> State:
        return next(state for state in self.states if state.number == holds)


YES_NO = States((State("true", Fraction(1)), State("false", Fraction(0))), yes_no=True)


class Integers(Struct, frozen=True):
    """`1..1000`, both ends included. A variable in a table has States instead."""

    low: int
    high: int


class Interval(Struct, frozen=True):
    """`(0, ∞)`. Beside a distribution it truncates that distribution."""

    low: Fraction | float
    high: Fraction | float


Domain = States | Integers | Interval


class Table(Struct, frozen=True, eq=False):
    """An axis for each parent, in the variable's order of parents, and last the variable's own.

    Typed cells are Fractions, and a file's are floats; either way each row sums to 1.
    Where `symbolic`, some cells are expressions in the model's symbols.
    """

    cells: NDArray[Any]
    symbolic: bool = False


class Distribution(Struct, frozen=True):
    """A family with its arguments by name, in the order and names of `bayes_core.notation.distributions.families`."""

    family: str
    arguments: tuple[tuple[str, Expr], ...]

    def get(self, parameter: str) -> Expr | None:
        return dict(self.arguments).get(parameter)


class Mixture(Struct, frozen=True):
    weights: tuple[Fraction, ...]
    components: tuple[Distribution, ...]


class Cases(Struct, frozen=True):
    """A law for each case of the parents, where the families differ. Just one of the conditions holds."""

    conditions: tuple[Expr, ...]
    components: tuple[Distribution, ...]


class PointMass(Struct, frozen=True):
    value: Number


class Rivals(Struct, frozen=True):
    priors: tuple[Distribution | Mixture | PointMass, ...]


class Kernel(Struct, frozen=True):
    """`P(N) ∝ 1/N`: a factor of the joint density, up to its constant.

    A prior on several variables at once lists them in `joint`: one holds the expression, and the others hold 1.
    """

    expression: Expr
    joint: tuple[str, ...] = ()


Law = Table | Distribution | Mixture | Cases | Rivals | Kernel


class Plate(Struct, frozen=True):
    """`for i in 1..N`. Each bound is a Number unless it is symbolic."""

    index: str
    low: Expr
    high: Expr

    @property
    def span(self) -> range | None:
        if isinstance(self.low, Number) and isinstance(self.high, Number):
            return range(int(self.low.value), int(self.high.value) + 1)
        return None


class Variable(Struct, frozen=True):
    """A random variable; with plates, one for each value of their indices. Arrows alone give no law."""

    name: str
    place: Place
    parents: tuple[str, ...] = ()
    domain: Domain | None = None
    law: Law | None = None
    plates: tuple[Plate, ...] = ()


class Datum(Struct, frozen=True):
    """A Number, a State, an expression in symbols, or a Series: one value for each index, or a Multinomial's counts."""

    value: Expr | Series
    place: Place


class Potential(Struct, frozen=True):
    """A factor of a Markov network. It has no `table` where the author gives no numbers."""

    name: str
    variables: tuple[str, ...]
    table: NamedTable | None = None


class MarkovNetwork(Struct, frozen=True):
    """The joint distribution is proportional to the product of `potentials`. Edges alone have none."""

    edges: tuple[tuple[str, str], ...]
    potentials: tuple[Potential, ...] = ()


class Model(Struct, frozen=True, eq=False):
    """Variables are in topological order, and otherwise in the order typed.

    A law's expressions name only variables, constants, symbols and plate indices: derived quantities are written out.
    `members` lists the variables that a plate was unrolled into: Rain -> Rain1, Rain2.
    `summarised` are the samples that were given in summary: the single values of their data are stand-ins, never shown.
    `independent` has each group that the author states to be mutually independent.
    With `facts`, the variables have states and no laws, and no independence is assumed.
    `labels` has the translations of a variable's name, a state's label, or "variable=state".
    `levels` has the members' own labels, for a plate that a column of words picks from.
    The `decision` is chosen, and those `without_prior` are only estimated, so neither has a law.
    Each of `named_tables` is also in `derived`, as an expression. `markov` is there for an undirected model.
    A long chain is `rolled`: its variables are then on plates, and only a pass along the chain may compute with it.
    With `<->` beside tables, this is the observed distribution, and `diagram` has the arrows and hidden causes.
    """

    variables: Mapping[str, Variable]
    data: Mapping[str, Datum] = field(default_factory=dict)
    constants: Mapping[str, Fraction | float | Series] = field(default_factory=dict)
    derived: Mapping[str, Expr] = field(default_factory=dict)
    symbols: tuple[str, ...] = ()
    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    confounded: tuple[tuple[str, str], ...] = ()
    unobserved: tuple[str, ...] = ()
    summarised: tuple[str, ...] = ()
    independent: tuple[tuple[str, ...], ...] = ()
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    facts: Facts | None = None
    named_tables: Mapping[str, NamedTable] = field(default_factory=dict)
    markov: MarkovNetwork | None = None
    diagram: Model | None = None
    rolled: RolledChain | None = None
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    decision: str | None = None
    without_prior: tuple[str, ...] = ()


class Chain(Struct, frozen=True, eq=False):
    """`emitted` has the steps of each variable that depends on the state of its own step alone.

    `first_step` is a model of the first two states, and of each emitted variable as a child of the first.
    The last `added` steps are there only because a question names one; the chain's bare name leaves them out.
    """

    name: str
    steps: range
    states: tuple[State, ...]
    emitted: Mapping[str, range]
    first_step: Model
    added: int = 0

    def member(self, step: int, name: str | None = None) -> str:
        return member_name(name or self.name, (step,))

    def steps_of(self, name: str) -> range:
        return self.steps if name == self.name else self.emitted.get(name, range(0))

    def located(self, member: str) -> tuple[str, int] | None:
        """`U3` is (`U`, 3), if the chain has it."""
        family = family_of(member)
        return (family[0], family[1][0]) if family and family[1][0] in self.steps_of(family[0]) else None

    def variable(self, name: str) -> Variable:
        return self.first_step.variables[self.member(self.steps[0]) if name == self.name else name]

    def states_of(self, name: str) -> tuple[State, ...]:
        """None at all for a variable that is a number."""
        domain = self.variable(name).domain
        return domain.states if isinstance(domain, States) else ()


class RolledChain(Struct, frozen=True, eq=False):
    """A long chain that has not been written out. `opening` is the model of its first few steps, with no data."""

    chain: Chain
    opening: Model
    written_out: Callable[[], Model]
