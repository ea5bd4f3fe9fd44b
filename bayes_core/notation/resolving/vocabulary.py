"""What each name of a block stands for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import Struct, field

from bayes_core.errors import NotationError, Place, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.evaluation import Scalar
from bayes_core.model.expressions import Expr, Index, Name, Number
from bayes_core.model.model import Distribution, Domain, Plate, States
from bayes_core.model.named_table import NamedTable
from bayes_core.model.names import family_of
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.notation.data.data_syntax import AsTyped
from bayes_core.notation.syntax import Statement


class Definition(Struct, frozen=True):
    """A derived quantity, or with plates one for each value of their indices."""

    name: str
    plates: tuple[Plate, ...]
    expression: Expr


class SampleSummary(Struct, frozen=True):
    """A sample given by its `statistics`. `law` is that of one draw; `observed` is the variable that stands for all."""

    observed: str
    law: Distribution
    statistics: Mapping[str, Number]
    place: Place


class Vocabulary(Struct):
    """`domains` has every random variable. `vectors` has the length of each Dirichlet or Multinomial one.

    `tables` and `parameters` have the author's own functions, by table or formula. Each is also a definition.
    `lists` reads the numbers of each variable that has a list of data.
    `cases`, `defined_events` and `summaries` keep what was typed, where the model holds another form of it.
    `case_unknowns` are the unknowns that stand for a variable in one of its cases.
    `restated` has the line that gives a variable of a used model other states than it had there.
    `has_structure` is whether a network file, a plate or a definition says how the variables go together.
    `zero_one` has each variable that has no line of states and is given the value 0 or 1, with the layer where it is.
    """

    symbols: list[str]
    arrows_alone: bool
    domains: dict[str, Domain | None] = field(default_factory=dict)
    plates: dict[str, tuple[Plate, ...]] = field(default_factory=dict)
    vectors: dict[str, int] = field(default_factory=dict)
    members: dict[str, tuple[str, ...]] = field(default_factory=dict)
    constants: dict[str, Scalar | Series] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    tables: dict[str, NamedTable] = field(default_factory=dict)
    parameters: dict[str, tuple[str, ...]] = field(default_factory=dict)
    lists: dict[str, Callable[[], Series]] = field(default_factory=dict)
    cases: dict[str, list[tuple[Expr, Distribution | Expr]]] = field(default_factory=dict)
    case_unknowns: set[str] = field(default_factory=set)
    defined_events: set[str] = field(default_factory=set)
    summaries: dict[str, SampleSummary] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    restated: dict[str, Statement] = field(default_factory=dict)
    typed: AsTyped = field(default_factory=AsTyped)
    has_structure: bool = False
    zero_one: set[tuple[str, int]] = field(default_factory=set)

    def knows(self, name: str) -> bool:
        kinds: tuple[Collection[str], ...] = (
            self.domains,
            self.constants,
            self.definitions,
            self.symbols,
            self.members,
        )
        return any(name in kind for kind in kinds)

    def owner(self, name: str) -> str | None:
        """The random variable of this name, or the plate or vector that it is a member of."""
        if name in self.domains:
            return name
        for depth in (1, 2, 3):
            if (family := family_of(name, depth)) and family[0] in self.domains:
                base, position = family
                if depth == 1 and 1 <= position[0] <= self.vectors.get(base, 0):
                    return base
                if within(position, self.plates.get(base, ())):
                    return base
        return None

    def states(self, node: Expr) -> States | None:
        owner = self.owner(node.name) if isinstance(node, Name | Index) else None
        domain = self.domains[owner] if owner else None
        return domain if isinstance(domain, States) else None

    def long_for(self, name: str) -> str | None:
        """`J` for `j`, where J is a yes/no variable and nothing else is called j."""
        for capital in dict.fromkeys((name.upper(), name[:1].upper() + name[1:])):
            states = self.states(Name(capital))
            is_binary = states.yes_no if states else self.arrows_alone and self.owner(capital) is not None
            if is_binary and capital.lower() == name and not self.knows(name) and self.owner(name) is None:
                return capital
        return None

    def variables_in(self, nodes: Sequence[Expr]) -> tuple[str, ...]:
        """The random variables that a list names. A plate that was written out gives all its members."""
        found: list[str] = []
        for node in nodes:
            if not isinstance(node, Name):
                raise NotationError("names.needs_variable", text=spell(node))
            if self.owner(node.name) or node.name in self.members:
                found += self.members.get(node.name, (node.name,))
            elif node.name in self.definitions:
                raise NotationError("combined.defined_quantity", name=node.name)
            elif self.knows(node.name):
                raise NotationError("names.not_random", name=node.name)
            else:
                raise self.unknown(node.name, node.written)
        return tuple(dict.fromkeys(found))

    def unknown(self, name: str, written: str = "") -> NotationError:
        family = family_of(name)
        if family and (family[0] in self.domains or family[0] in self.members or family[0] in self.definitions):
            return NotationError("names.no_member", name=family[0], member=written or name)
        for variable, domain in self.domains.items():
            if isinstance(domain, States) and (written or name) in domain.labels and not domain.yes_no:
                return NotationError("names.state_not_variable", name=name, variable=variable, state=written or name)
        columns = [header for rows in self.typed.rows for header in rows.headers if not self.knows(header)]
        nearest = did_you_mean(name, [*self.domains, *self.constants, *self.definitions, *self.symbols, *columns])
        if nearest is None:
            nearest = Message("names.define")
        elif nearest.key != "hints.nearest":
            nearest = Message("names.define_or_known", known=nearest)
        return NotationError("names.unknown", name=written or name, hint=nearest)


def within(position: tuple[int, ...], plates: tuple[Plate, ...]) -> bool:
    if len(position) != len(plates):
        return False
    return all(at >= 1 if plate.span is None else at in plate.span for at, plate in zip(position, plates, strict=True))
