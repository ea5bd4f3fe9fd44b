"""The records of a derivation by quadrature."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from bayes_core.answers.answer import Step
from bayes_core.inference.collapse.groups import Pair
from bayes_core.inference.joint_density.transforms import Transform
from bayes_core.inference.linear_gaussian.matrices import Design
from bayes_core.model.expressions import Expr, State
from bayes_core.model.model import Distribution, Variable
from bayes_core.numerics.rounding import Real


class Unnormalised(Step, frozen=True):
    """Prior × likelihood, over the variables as they were typed."""

    unknowns: tuple[Variable, ...]
    observed: tuple[Variable, ...]
    has_groups: bool


class GroupLevel(Struct, frozen=True):
    """Groups of one kind, shown through one `member`: any one of a plate, or the first. `size` counts its data."""

    pair: Pair
    members: tuple[str, ...]
    member: Expr
    all_data: tuple[Expr, ...]
    prior: Distribution
    statistics: tuple[Expr, ...]
    conditional: Distribution
    size: int
    plate: Variable | None

    @property
    def data(self) -> Expr:
        return self.all_data[0]


class IntegratedOut(Step, frozen=True):
    levels: tuple[GroupLevel, ...]
    priors: tuple[Variable, ...]
    observed: tuple[Variable, ...]
    given: tuple[str, ...]


class Gridded(Step, frozen=True):
    """`modes` hold the mass, the heaviest first, each with a value for each axis. `meanings` name a Dirichlet's axes.

    `total` is the integral of prior × likelihood, with each prior as the derivation shows it, in the `shown` unknowns.
    `integrated` names the variables of that integral one by one.
    """

    transforms: tuple[Transform, ...]
    modes: tuple[tuple[float, ...], ...]
    meanings: Mapping[str, Expr]
    points: int
    error: float
    total: Real
    shown: tuple[str, ...]
    integrated: tuple[str, ...]
    observed: tuple[str, ...]


class NumericalEvidence(Step, frozen=True):
    """`total` over `prior_total`, the integral of the prior as shown, where that is not 1."""

    unknowns: tuple[str, ...]
    observed: tuple[str, ...]
    total: Real
    prior_total: Real | None
    value: Real


class Integrated(Step, frozen=True):
    """A mean, or the probability of an event, as an integral over `unknowns`.

    `inner` is the mean of `subject` given those unknowns, where that has a closed form. An event may be about a
    quantity that is `normal` given them.
    """

    kind: Literal["mean", "probability"]
    subject: Expr
    inner: Expr | None
    unknowns: tuple[str, ...]
    value: Real
    normal: Expr | None = None


class Marginalised(Step, frozen=True):
    """A quantity's density: the posterior's integral over `others`, or with `law`, that law's average over them."""

    quantity: Expr
    others: tuple[str, ...]
    kind: Literal["unknown", "derived", "group", "future"]
    law: Distribution | None = None


class NormalPartIntegrated(Step, frozen=True):
    """The `normal` variables are integrated out. The unknowns with `priors` remain, and any other `observed`."""

    design: Design
    normal: tuple[str, ...]
    priors: tuple[Variable, ...]
    observed: tuple[Variable, ...]


class NormalMixed(Step, frozen=True):
    """A quantity is Normal `given` the unknowns on the grid, and so a mixture of Normals."""

    quantity: Expr
    given: tuple[str, ...]
    is_future: bool


class NormalMean(Step, frozen=True):
    """A mean that Gaussian algebra gives at each value of the unknowns on the grid, averaged over them."""

    quantity: Expr
    given: tuple[str, ...]
    value: Real


class LabelsSummed(Step, frozen=True, eq=False):
    """Each discrete unknown in `labels` is summed out against its own data. The unknowns with `priors` remain."""

    labels: Mapping[str, tuple[str, ...]]
    priors: tuple[Variable, ...]
    observed: tuple[Variable, ...]


class LabelAveraged(Step, frozen=True):
    """A label's posterior: Bayes' rule with its own data, `given` the unknowns on the grid, averaged over them."""

    name: str
    observed: tuple[str, ...]
    given: tuple[str, ...]
    states: tuple[State, ...]
    masses: tuple[Real, ...]


class MembersSeparate(Step, frozen=True):
    """The members of these plates share no unknown, so each has a posterior of its own."""

    names: tuple[str, ...]
