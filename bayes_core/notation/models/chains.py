"""Lets a chain run on to a later step that a question names, and keeps a long one from being written out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import BayesError, LimitError, at
from bayes_core.messages import Message
from bayes_core.model.chain import chain_of, is_linear_gaussian
from bayes_core.model.expressions import Binary, Expr, Index, Name, Number, names_in, number, rewrite
from bayes_core.model.model import Datum, Model, Plate, RolledChain, Variable
from bayes_core.model.names import family_name, member_name
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import items_of
from bayes_core.notation.data.data_syntax import plain_assignments
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.models.build import build_model
from bayes_core.notation.models.layers import given_twice
from bayes_core.notation.models.plates import with_bounds
from bayes_core.notation.resolving import values
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.implied_plates import members_named
from bayes_core.notation.spellings.plain_statements import in_plain_statements
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    LabelLine,
    LawLine,
    QuestionLine,
    Statement,
    Syntax,
    TableLine,
    target_name,
)
from bayes_core.structs import replace

# A chain of more steps stays rolled up.
_MOST_WRITTEN_OUT = 300
_OPENING_STEPS = 3
_FINITE, _NORMAL = ("Bernoulli", "Categorical"), ("Normal",)
_ASKED_OF_A_NORMAL_CHAIN = {"p", "pr", "e", "mean", "var", "sd", "median", "mode", "ci"}
_ASKED_OF_A_CHAIN = {*_ASKED_OF_A_NORMAL_CHAIN, "map", "mpe", "marginals", "stationary"}


def build_with_chain(statements: Sequence[Statement], asked: Sequence[QuestionLine]) -> tuple[Model, Vocabulary]:
    """As `build_model`, which also reports whatever is wrong with a block that is nearly a chain."""
    name = next(filter(None, map(_moving, statements)), None)
    if name and asked and all(_is_stationary(each.asked) for each in asked):
        statements = [*statements, *_open_start(statements)]
    name = name or next(filter(None, (_moving(each, _NORMAL) for each in statements)), None)
    lines = _ChainLines.of(name, statements, asked) if name else None
    try:
        return (lines and lines.built()) or build_model(statements, asked)
    except BayesError as error:
        starts = {spell(arrow.source) for arrow in _open_start(statements)}
        for each in error.each():
            if each.message.key == "names.no_member" and (member := each.message.slots["member"]) in starts:
                each.mend = Message("combined.no_start", member=member)
        raise


def _is_stationary(asked: Expr) -> bool:
    return isinstance(asked, Apply) and asked.function.lower() == "stationary"


def _open_start(statements: Sequence[Statement]) -> Iterator[ArrowLine]:
    """The stationary distribution needs no table for the first state, and a variable with an arrow may lack one."""
    for line in statements:
        if (name := _moving(line)) and line.loops and isinstance(low := line.loops[0].low, Number) and low.value > 0:
            source, target = (Name(member_name(name, [int(low.value) - back])) for back in (1, 0))
            if line.declares() == (Index(name, (Name(line.loops[0].index),)),):
                yield ArrowLine(place=line.place, layer=line.layer, source=source, target=target, bidirected=False)


def _moving(line: Statement, families: Sequence[str] = _FINITE) -> str | None:
    """The variable that this line makes depend on its own previous member, by a table or one of these families."""
    law = line.rivals[0] if isinstance(line, LawLine) else None
    is_of_family = isinstance(law, Apply) and family_named(law.function) in families
    if not isinstance(line, TableLine | LawLine) or not (is_of_family or law is None):
        return None
    earlier = (node.name for node in line.nodes if isinstance(node, Index) and isinstance(node.indices[0], Binary))
    return next((name for name in earlier if target_name(line).removesuffix("_t") == name), None)


def _family(line: Statement) -> str:
    return names_in(*line.declares())[0]


class _ChainLines(Struct, frozen=True, eq=False):
    """`statements` have numbers for their bounds and leave out the `data`. `ends` has each variable's last step."""

    name: str
    statements: Sequence[Statement]
    asked: Sequence[QuestionLine]
    data: Mapping[str, tuple[Assignment, values.Listed]]
    ends: Mapping[str, int]
    names: Vocabulary

    @classmethod
    def of(cls, name: str, typed: Sequence[Statement], asked: Sequence[QuestionLine]) -> _ChainLines | None:
        names = Vocabulary([], arrows_alone=False)
        try:
            statements = in_plain_statements(typed, asked, names)
            families = {_family(each) for each in statements if each.loops and isinstance(each, TableLine | LawLine)}
            assigned = plain_assignments(statements)
            lists = {each: assigned.pop(each) for each in sorted(families & assigned.keys())}
            values.define_constants(
                {key: each for key, each in assigned.items() if family_name(key) not in families}, names
            )
            data = {key: (line, values.listed_values(line, names) or line.values) for key, line in lists.items()}
            lengths = {key: len(listed) for key, (_, listed) in data.items()}
            is_open = any(isinstance(each.loops[0].high, Apply) for each in statements if each.loops and _moving(each))
            statements = [_looking_back(with_bounds(each, names, lengths), name) for each in statements]
        except BayesError:
            return None
        statements = [each for each in statements if not (isinstance(each, Assignment) and _is_list(each, lists))]
        spans: dict[str, range] = {}
        for line in (each for each in statements if each.loops):
            span = line.loops[0].span
            if not (span and _is_regular(line, name)):
                return None
            if not isinstance(line, DomainLine) and spans.setdefault(_family(line), span) != span:
                return None
        # Data that do not fill their plate are a mistake, unless a question is about what comes after them.
        reach = _reach(asked, spans)
        for key, length in lengths.items():
            if length > len(spans[key]) or (
                length < len(spans[key]) and max(reach.values(), default=0) < spans[key][length]
            ):
                return None
        ends = {key: span[-1] for key, span in spans.items()}
        if is_open and lengths and name in ends and not _asks_about_all(asked):
            # With no `for` of the author's, the chain is as long as its data, whatever step a question names.
            ends[name] = min(ends[name], max(spans[key][length - 1] for key, length in lengths.items()))
        return cls(name, statements, asked, data, ends, names) if name in ends and name not in data else None

    @property
    def _is_finite(self) -> bool:
        return any(map(_moving, self.statements))

    def built(self) -> tuple[Model, Vocabulary] | None:
        reach = _reach(self.asked, self.ends)
        may_run_on = not _asks_about_all(self.asked)
        ends = {key: max(end, reach.get(key, 0) if may_run_on else 0) for key, end in self.ends.items()}
        ends[self.name] = max(ends.values()) if ends != self.ends else ends[self.name]
        first = min(each.loops[0].span[0] for each in self.statements if each.loops and each.loops[0].span)
        if (count := ends[self.name] - first + 1) > limits.CHAIN_STEPS:
            place = next(each.place for each in self.statements if _moving(each, _FINITE + _NORMAL))
            raise LimitError("chain.too_long", count=f"{count:,}", limit=f"{limits.CHAIN_STEPS:,}", place=place)
        if not self._is_finite:
            # Written out, a Normal chain answers more kinds of question.
            is_long = sum(end - self._start(key) + 1 for key, end in self.ends.items()) >= limits.UNROLLED_VARIABLES
            return self._rolled(first, ends) if is_long and self._can_stay_rolled() else None
        if count > _MOST_WRITTEN_OUT and self._can_stay_rolled() and (found := self._rolled(first, ends)):
            return found
        is_short = any(len(listed) < ends[key] - self._start(key) + 1 for key, (_, listed) in self.data.items())
        return self._written_out(ends) if is_short or ends != self.ends else None

    def _start(self, family: str) -> int:
        lines = (each for each in self.statements if each.loops and not isinstance(each, DomainLine))
        return next((each.loops[0].span or range(1))[0] for each in lines if _family(each) == family)

    def _until(self, ends: Mapping[str, int]) -> tuple[Model, Vocabulary]:
        def cut(line: Statement) -> Statement:
            if not line.loops or _family(line) not in ends:
                return line
            return replace(line, loops=(replace(line.loops[0], high=number(ends[_family(line)])),))

        model, names = build_model(list(map(cut, self.statements)), self.asked)
        names.typed.rows += self.names.typed.rows
        names.used |= self.names.used
        return model, names

    def _series(self, family: str, variable: Variable, names: Vocabulary) -> Series:
        line, listed = self.data[family]
        with at(line.place):
            return values.many_values(family, variable.domain, listed, names)

    def _written_out(self, ends: Mapping[str, int]) -> tuple[Model, Vocabulary]:
        model, names = self._until(ends)
        data = dict(model.data)
        for family, (line, listed) in self.data.items():
            variable = model.variables[model.members[family][0]]
            items = items_of(self._series(family, variable, names), variable.domain)
            for member, item in zip(model.members[family], items, strict=False):
                if member in data:
                    raise given_twice(
                        Message("notation.value_of", name=member),
                        line,
                        next(each for each in self.statements if each.place == data[member].place),
                    )
                data[member] = Datum(item, line.place)
            names.lists[family] = partial(values.numbers, listed, names)
        # By itself, a name still means the members that the block gave it.
        added = {family: end - self.ends[family] for family, end in ends.items()}
        names.members = {key: each[: len(each) - added.get(key, 0)] for key, each in model.members.items()}
        return replace(model, data=data), names

    def _can_stay_rolled(self) -> bool:
        """Whether no other line names a later member, and each question is of a kind that the passes may answer."""
        others = [each for each in self.statements if not isinstance(each, LabelLine)]
        named = {(family, step) for family, step in members_named(others) if family in self.ends}
        calls = [node.function.lower() for line in self.asked for node in line.nodes if isinstance(node, Apply)]
        return (
            named <= {(self.name, self._start(self.name) - 1)}
            and set(calls) <= (_ASKED_OF_A_CHAIN if self._is_finite else _ASKED_OF_A_NORMAL_CHAIN)
            and not any(isinstance(each.asked, Name | Syntax) for each in self.asked)
            and all(self._start(family) <= self._start(self.name) for family in self.ends)
        )

    def _rolled(self, first: int, ends: Mapping[str, int]) -> tuple[Model, Vocabulary] | None:
        try:
            opening, names = self._until(dict.fromkeys(ends, first + _OPENING_STEPS - 1))
        except BayesError:
            return None
        short = chain_of(opening, is_finite=self._is_finite)
        if short is None or not (short.states or is_linear_gaussian(short)):
            return None
        if opening.data or opening.derived or max(ends.values()) > ends[self.name]:
            return None
        spans = {family: range(short.steps_of(family)[0], end + 1) for family, end in ends.items()}
        emitted = {family: spans[family] for family in short.emitted}
        chain = replace(short, steps=spans[self.name], emitted=emitted, added=ends[self.name] - self.ends[self.name])
        index = next(each.loops[0].index for each in self.statements if each.loops)
        plates: dict[str, tuple[Plate, ...]] = {
            family: (Plate(index, number(span[0]), number(span[-1])),) for family, span in spans.items()
        }
        variables = {self.name: replace(chain.variable(self.name), name=self.name, law=None, plates=plates[self.name])}
        variables |= {key: replace(chain.variable(key), parents=(self.name,), plates=plates[key]) for key in emitted}
        data = {
            key: Datum(self._series(key, variables[key], names), line.place) for key, (line, _) in self.data.items()
        }
        names.domains, names.plates, names.members = {key: each.domain for key, each in variables.items()}, plates, {}
        names.lists |= {key: partial(values.numbers, listed, names) for key, (_, listed) in self.data.items()}

        @cache
        def written_out() -> Model:
            if (count := sum(map(len, spans.values()))) > limits.UNROLLED_VARIABLES:
                key = "chain.must_write_out" if chain.states else "model.many_variables"
                raise LimitError(key, count=f"{count:,}", limit=f"{limits.UNROLLED_VARIABLES:,}")
            return self._written_out(ends)[0]

        rolled = RolledChain(chain, opening, written_out)
        return replace(opening, variables=variables, data=data, members={}, rolled=rolled), names


def _asks_about_all(asked: Sequence[QuestionLine]) -> bool:
    """`*` would take in the steps that another question adds."""
    return any(Syntax("*") in each.nodes for each in asked)


def _is_list(line: Assignment, lists: Mapping[str, Assignment]) -> bool:
    return isinstance(line.target, Name) and line.target.name in lists


def _looking_back(line: Statement, name: str) -> Statement:
    """`P(X[t+1] | X[t])` for t from 1 is `P(X[t] | X[t-1])` for t from 2."""
    if len(line.loops) != 1 or not (span := line.loops[0].span):
        return line
    index = Name(line.loops[0].index)
    earlier, now, later = (
        Index(name, (each,)) for each in (Binary("-", index, number(1)), index, Binary("+", index, number(1)))
    )
    nodes = line.nodes
    if line.declares() != (later,) or nodes.count(index) != nodes.count(now) + nodes.count(later):
        return line
    shifted: dict[Expr, Expr] = {later: now, now: earlier}
    moved = line.mapped(lambda each: rewrite(each, lambda node: shifted.get(node, node)))
    return replace(moved, loops=(Plate(index.name, number(span[0] + 1), number(span[-1] + 1)),))


def _is_regular(line: Statement, name: str) -> bool:
    """Whether the index stands only in the line's own member, and in the state of that step or of the one before."""
    if len(line.loops) > 1 or not isinstance(line, TableLine | LawLine | DomainLine):
        return False
    index, nodes = Name(line.loops[0].index), line.nodes
    own = Index(_family(line), (index,))
    parent = Index(name, (Binary("-", index, number(1)) if own.name == name else index,))
    is_linked = parent in nodes or isinstance(line, DomainLine)
    return line.target == own and is_linked and nodes.count(index) == sum(node in (own, parent) for node in nodes)


def _reach(asked: Sequence[QuestionLine], families: Mapping[str, object]) -> dict[str, int]:
    """The last step of each variable that a question names. `u6` is a value of U6."""
    reach: dict[str, int] = {}
    for base, step in members_named(asked):
        if family := next((each for each in (base, base.capitalize(), base.upper()) if each in families), None):
            reach[family] = max(reach.get(family, 0), step)
    return reach
