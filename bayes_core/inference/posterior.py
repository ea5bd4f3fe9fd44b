"""The protocol of a method: what it starts from, and what its posterior must be able to answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from msgspec import Struct, field

from bayes_core.answers.answer import NamedDistribution, Step
from bayes_core.distributions.univariate import Floats, Univariate
from bayes_core.errors import NoAnswerError
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Model
from bayes_core.model.questions import Conditional, Separation, Terms
from bayes_core.numerics.rounding import Real
from bayes_core.options import Options

if TYPE_CHECKING:
    from numpy.random import Generator

    from bayes_core.inference.rows import Rows

_T_co = TypeVar("_T_co", covariant=True)
# With symbols in the model, a value is an expression, or None where only the steps can state it.
Outcome = Real | Expr | None
Steps = tuple[Step, ...]


class Declined(Struct, frozen=True):
    """A method does not apply. The reason tells the page why another was taken, and the author why none was.

    A method that would only be slow gives `slowly`, which is called unless the next method takes the problem.
    """

    reason: Message
    slowly: Callable[[], Posterior | Declined] | None = None


class ImproperPriorError(NoAnswerError):
    """There is no evidence under a prior that has no finite total."""


class ConditionedModel(Struct, frozen=True, eq=False):
    """What one posterior is computed from.

    `model` has only the variables that matter, no Rivals, and as its data exactly what is conditioned on.
    Constants keep their names, so `evaluate(argument, model.constants)` resolves them; a parameter that the question
    fixes, as in P(X | θ=0.5), is one of them. Each variable is observed (it is in `model.data`), an unknown, or future.
    `unknowns` are continuous: those that the data depend on, and any without parents that the question needs.
    `future` variables have no data below them. A method ignores them until one is asked for.
    `reserved` names every variable of the block, so that a method's own symbols can avoid them.
    `events` are conditions on discrete unknowns, from after the bar.
    `quantiles_of` is the quantity whose quantiles are asked for, so that a method can refuse before it does its work.
    """

    model: Model
    unknowns: tuple[str, ...]
    future: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()
    events: tuple[Expr, ...] = ()
    quantiles_of: Expr | None = None

    @property
    def observed(self) -> tuple[str, ...]:
        return tuple(self.model.data)


class Request(Struct, frozen=True):
    """A question on the model as it was typed, for a method that conditions in its own way."""

    model: Model
    query: Conditional


class Context(Struct, frozen=True):
    """What the methods of one block share. `solve` finds the posterior of a smaller problem, through the registry.

    `kept` holds what a method wants to keep for the block's other questions, under keys of its own.
    `reasons` say why the methods before this one declined.
    """

    options: Options
    solve: Callable[[ConditionedModel], Posterior]
    kept: dict[Hashable, Any] = field(default_factory=dict)
    reasons: tuple[Message, ...] = ()


class Derivation(Struct, Generic[_T_co], frozen=True):
    """A value, with the steps that lead to it from the posterior. The solver words the usual ones itself."""

    value: _T_co
    steps: tuple[Step, ...] = ()


class JointDensity(NamedTuple):
    """Grids of one shape that cover nearly all of the mass. They may be sheared or unevenly spaced."""

    x: Floats
    y: Floats
    density: Floats


class Posterior(ABC):
    """The primitives from which `bayes_core.queries` composes every answer. With no data, a posterior is the prior.

    A quantity is an expression in unknowns, their members (θ1 of a plate or a Dirichlet), future variables and
    constants. A primitive returns None where this method cannot give it, and another way is tried. It raises
    NoAnswerError for what does not exist.
    """

    @property
    @abstractmethod
    def steps(self) -> tuple[Step, ...]:
        """From the prior to the posterior. A block shows them once, with the first question that needs them."""

    @property
    def grids(self) -> int:
        """What it has spent of `limits.GRIDS`."""
        return 0

    @abstractmethod
    def evidence(self) -> Derivation[Outcome]:
        """The probability or density of the data. It is not asked for under an improper prior."""

    @abstractmethod
    def marginal(self, quantity: Expr) -> Derivation[Univariate] | None:
        """For a future variable this is its predictive distribution."""

    def require_quantiles(self, quantity: Expr) -> None:
        """Refuses, without finding the whole marginal, where its quantiles would be past a limit."""
        return

    def named(self, name: str) -> Derivation[NamedDistribution] | None:
        """Asked only where `marginal` has no answer: a Dirichlet as a whole, or parameters that hold symbols."""
        return None

    def expectation(self, quantity: Expr) -> Derivation[Outcome] | None:
        """Without it, the mean is read from `marginal`."""
        return None

    def probability(self, event: Expr) -> Derivation[Outcome] | None:
        """Without it, an event in one quantity is read from the `marginal` of that."""
        return None

    def spread(self, names: Sequence[str], level: Fraction) -> list[tuple[float, ...]] | None:
        """Each name's median between the ends of its equal-tailed interval."""
        levels = (float(1 - level) / 2, 0.5, float(1 + level) / 2)
        intervals = []
        for name in names:
            if (marginal := self.marginal(Name(name))) is None:
                return None
            intervals.append(tuple(float(marginal.value.quantile(each)) for each in levels))
        return intervals

    def true_marginal(self, quantity: Expr) -> Univariate | None:
        """For an approximation to be drawn over."""
        return None

    def joint(self, first: str, second: str) -> JointDensity | None:
        """The density of two unknowns, for contours."""
        return None

    def draws(self, count: int, generator: Generator) -> dict[str, Floats] | None:
        """Equally weighted joint draws of the unknowns, each member of a plate by its own name. For pictures only."""
        return None

    def joint_masses(self, names: Sequence[str]) -> Rows | None:
        """The joint distribution of discrete variables."""
        return None

    # A method that has a shorter way to one of these gives all its steps, the conclusion included.

    def probability_table(self, subject: Terms) -> Steps | None:
        """For each state of the free variables, before the bar and after it."""
        return None

    def most_probable(self, names: Sequence[str]) -> Steps | None:
        return None

    def marginals(self, names: Sequence[str]) -> Steps | None:
        return None

    def combination(self, expression: Expr) -> Steps | None:
        """Arithmetic on probabilities that has a value although they have none."""
        return None

    def independence(self, query: Separation) -> Steps | None:
        """Decided by the numbers, where there is no graph."""
        return None
