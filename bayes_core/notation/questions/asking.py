"""Reads a question against a model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import get_args

from msgspec import Struct

from bayes_core.errors import ImpossibleEvidenceError, NotationError, at, did_you_mean
from bayes_core.messages import Message
from bayes_core.model import questions as q
from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Expr,
    Index,
    Is,
    Logic,
    Name,
    Not,
    Number,
    names_in,
    walk,
)
from bayes_core.model.model import Distribution, Model, States
from bayes_core.model.names import family_of
from bayes_core.model.scope import listed_under
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import at_indices, item_of, items_of, size_of
from bayes_core.notation.data.groups import with_members
from bayes_core.notation.models.independence import require_stated_independence
from bayes_core.notation.parsing.statements import PROBABILITY
from bayes_core.notation.questions.decisions import is_about_decision, read_about_decision
from bayes_core.notation.questions.estimates import ESTIMATES, read_estimate
from bayes_core.notation.questions.first_data import FirstData, with_first_data
from bayes_core.notation.questions.observed import ObservedValues
from bayes_core.notation.questions.question_spellings import plain_question
from bayes_core.notation.questions.regression import read_regression_question
from bayes_core.notation.questions.repeated import read_repeated
from bayes_core.notation.resolving import values
from bayes_core.notation.resolving.functions import COMBINATIONS
from bayes_core.notation.resolving.known_lists import as_number
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.joint_normal import refuse_setting_some_members
from bayes_core.notation.spellings.set_differences import with_set_differences
from bayes_core.notation.syntax import Apply, QuestionLine, Syntax
from bayes_core.structs import replace

_STATISTICS: dict[str, q.Statistic] = {name.lower(): name for name in get_args(q.Statistic)} | {"mean": "E"}
_QUESTIONS = (
    "P",
    *get_args(q.Statistic),
    "BF",
    "summary",
    "marginals",
    "MAP",
    "blanket",
    "adjust",
    "factorize",
    "stationary",
)
_RELATIONS: dict[str, q.Relation] = {name: name for name in get_args(q.Relation)}
_USUAL_LEVEL = Fraction(95, 100)


class QuestionReader(Struct, frozen=True):
    model: Model
    names: Vocabulary
    # The names to which the question being read gives a value of its own.
    fixed: frozenset[str] = frozenset()
    # The block's questions. Beside a B that means its data, ¬B has two readings.
    asked: Sequence[QuestionLine] = ()

    def read(self, line: QuestionLine) -> q.Question:
        levels = self.model.levels
        with at(line.place):
            if line.loops:
                query: q.Query = read_repeated(line, self.names, levels, self._typed)
            else:
                query = self._typed(with_members(line, levels).asked)
            return q.Question(line.place, line.text, query, line.check)

    def _typed(self, node: Expr) -> q.Query:
        node = with_first_data(node, self.model, self.names) if self.model.rolled else node
        return self._query(plain_question(node, self.names))

    def _query(self, node: Expr) -> q.Query:
        match node:
            case Name(word) | Apply(word, (), ()) if word.lower() in ("factorize", "factorise"):
                return q.Factorize()
            case Name(word) | Apply(word, (), ()) if word.lower() in ("moralize", "moralise"):
                return q.Moralize()
            case Syntax("⊥", (left, right, given)):
                sides = [self.names.variables_in(side.children()) for side in (left, right, given)]
                require_stated_independence((name for side in sides for name in side), self.model, self.names)
                return q.Separation(*sides)
            case Index(function, arguments) if function in ("E", "Var", "P") and function not in self.names.members:
                return self._query(Apply(function, arguments))
            case Apply(function) if function not in COMBINATIONS:
                return self._applied(node)
            case Name(word):
                hint = Message("asking.name_alone", name=spell(node))
                hint = Message("hints.nearest", name="factorize") if word.lower().startswith("fact") else hint
                hint = Message("hints.nearest", name="moralize") if word.lower().startswith("moral") else hint
                raise NotationError("asking.not_a_statement", text=spell(node), hint=hint)
        resolver = Resolver(self.names, ask=lambda inner: q.Asked(self._applied(inner)))
        expression = resolver.expression(self._observed.in_arithmetic(node))
        if random := [name for name in names_in(expression) if name not in self.names.constants]:
            raise NotationError("asking.no_one_value", name=random[0])
        if not any(isinstance(each, q.Asked) for each in walk(expression)):
            raise NotationError("asking.asks_nothing")
        return q.Arithmetic(expression)

    @property
    def _observed(self) -> ObservedValues:
        return ObservedValues(self.names, self._datum, self.fixed, self.asked)

    def _datum(self, name: str) -> Expr | None:
        """The one observation of a variable, or of one member of a plate."""
        data, owner = self.model.data, self.names.owner(name)
        if owner is None or owner not in data:
            return None
        value = data[owner].value
        if not isinstance(value, Series):
            return value
        family = family_of(name) if name != owner else None
        spans = (plate.span for plate in self.names.plates.get(owner, ()))
        position = family[1][0] - (next(spans, None) or (1,))[0] if family else len(value)
        return item_of(value, position, self.names.domains[owner]) if position < len(value) else None

    def _applied(self, node: Apply) -> q.Query:
        terms = node.given + (node.arguments if node.function in PROBABILITY else ())
        query = replace(self, fixed=frozenset(name for term in terms for name in self._set_by(term)))._question(node)
        require_stated_independence(_asked_together(query, self.model), self.model, self.names)
        return query

    def _set_by(self, term: Expr) -> Iterator[str]:
        match term:
            case Name(name) | Not(Name(name)):
                yield name
            case Compare((Name(name), value), ("=",)) if self._sets_a_value(name, value):
                yield name
            case Logic("and", terms) | Apply("do", terms):
                yield from (name for each in terms for name in self._set_by(each))

    def _question(self, node: Apply) -> q.Query:
        function, subject = node.function.lower(), node.arguments
        if not subject:
            raise NotationError("asking.no_subject", function=node.function)
        if own := read_regression_question(node, self.model, self.names, self._question):
            return own
        if node.function in PROBABILITY:
            return q.Probability(self._terms(subject, after_bar=False), self._terms(node.given))
        if is_about_decision(node):
            return read_about_decision(node, self.model, self.names, self._applied)
        if function in ESTIMATES:
            return read_estimate(node, self.model, self._applied)
        if function == "mode" and len(subject) > 1:
            function = "map"
        if function == "map" and len(subject) == 1 and self._is_derived(subject[0]):
            function = "mode"
        if function in _STATISTICS:
            return self._summary(_STATISTICS[function], node)
        if function == "bf":
            return q.BayesFactor(self._terms(subject, after_bar=False), self._terms(node.given))
        if function in ("marginals", "map"):
            named = () if subject == (Syntax("*"),) else self.names.variables_in(subject)
            return (q.MostProbable if function == "map" else q.Marginals)(named, self._terms(node.given))
        if function == "stationary":
            if len(subject) != 1 or node.given or not isinstance(subject[0], Name):
                raise NotationError("repeated.stationary")
            self.names.variables_in(subject)
            return q.Stationary(subject[0].name)
        if function == "blanket":
            if len(named := self.names.variables_in(subject)) != 1 or node.given:
                raise NotationError("asking.blanket")
            return q.Blanket(named[0])
        if function == "adjust":
            return self._adjust(node)
        if function in _RELATIONS:
            if len(named := self.names.variables_in(subject)) != 1 or node.given:
                raise NotationError("undirected.one_variable", function=function)
            return q.Relatives(_RELATIONS[function], named[0])
        raise NotationError(
            "asking.unknown", function=node.function, hint=did_you_mean(node.function, (*_QUESTIONS, *_RELATIONS))
        )

    def _is_derived(self, node: Expr) -> bool:
        return isinstance(node, Binary | Call) or (isinstance(node, Name) and node.name in self.model.derived)

    def _adjust(self, node: Apply) -> q.Adjust:
        """Several causes are written `{W, D} -> Y` or `W, D -> Y`."""
        *others, link = node.arguments
        if not (isinstance(link, Syntax) and link.shape == "->") or node.given:
            raise NotationError("asking.adjust")
        cause, effect = link.items
        listed = cause.items if isinstance(cause, Syntax) and cause.shape in ("{}", "()") else (cause,)
        causes, effects = self.names.variables_in([*others, *listed]), self.names.variables_in([effect])
        if not causes or len(effects) != 1:
            raise NotationError("asking.adjust")
        return q.Adjust(causes, effects[0])

    def _summary(self, statistic: q.Statistic, node: Apply) -> q.Summary:
        subject, given, level = list(node.arguments), list(node.given), None
        if statistic in ("quantile", "CI", "HDI"):
            side = given or subject
            last = side[-1] if given or len(subject) > 1 else None
            if isinstance(last, Name) and last.name in self.names.constants:
                if side is subject or last.name not in self.names.used:
                    raise NotationError("readings.name_as_level", name=spell(last), function=node.function)
                last = None
            if last is not None and self._is_number(last):
                typed = side.pop()
                level = as_number(Resolver(self.names).constant(typed)).value
                if not 0 < level < 1:
                    hint = Message("asking.percent", text=spell(typed)) if 1 <= level < 100 else None
                    raise NotationError("asking.level", text=spell(typed), hint=hint)
            elif statistic == "quantile":
                raise NotationError("asking.no_level")
            level = level or _USUAL_LEVEL
        if len(subject) != 1:
            raise NotationError("asking.one_quantity", function=node.function)
        quantity = self._with_known_indices(subject[0])
        is_named = isinstance(quantity, Name) and quantity.name in self.model.derived
        # The mode of a list is not the list of its members' modes.
        is_named |= statistic != "mode" and isinstance(quantity, Name) and self._is_unknown_list(quantity.name)
        quantity = quantity if is_named else Resolver(self.names).expression(self._observed.in_quantity(quantity))
        return q.Summary(statistic, quantity, self._terms(given), level)

    def _is_unknown_list(self, name: str) -> bool:
        variable = self.model.variables.get(name)
        if (definition := self.names.definitions.get(name)) and definition.plates:
            return bool(listed_under(self.model, name))
        if members := self.model.members.get(name):
            return not any(each in self.model.data or self.names.states(Name(each)) for each in members)
        if variable is None or name in self.model.data or not isinstance(variable.law, Distribution):
            return False
        return variable.law.family == "Dirichlet" or (
            bool(variable.plates)
            and all(plate.span for plate in variable.plates)
            and not isinstance(variable.domain, States)
        )

    def _is_number(self, node: Expr) -> bool:
        return not isinstance(node, Apply | Compare) and all(name in self.names.constants for name in names_in(node))

    def _with_known_indices(self, node: Expr) -> Expr:
        self.names.used.update(name for each in walk(node) if isinstance(each, Index) for name in names_in(each))
        return at_indices(node, {}, self.names.constants)

    def _terms(self, nodes: Sequence[Expr], *, after_bar: bool = True) -> q.Terms:
        plain = (with_set_differences(self._with_known_indices(node), self.model, self.names) for node in nodes)
        typed = [term for node in plain for term in self._term(node)]
        if sum(isinstance(term, q.Fixed) and term.name == "+" for term in typed) > 1:
            raise NotationError("combined.two_tests")
        terms = list(dict.fromkeys(typed))
        if not after_bar and not terms:
            raise NotationError("asking.constant", name=spell(nodes[0]))
        if not after_bar and any(isinstance(term, q.Do) for term in terms):
            raise NotationError("asking.do_before_bar")
        seen: set[str] = set()
        for term in terms:
            setting = term.setting if isinstance(term, q.Do) else term
            if isinstance(setting, q.Event):
                continue
            if setting.name in seen:
                kind = ImpossibleEvidenceError if after_bar else NotationError
                raise kind("asking.named_twice", name=setting.name)
            seen.add(setting.name)
        refuse_setting_some_members([term.setting.name for term in terms if isinstance(term, q.Do)], self.names)
        return q.Terms(tuple(terms))

    def _term(self, node: Expr) -> Iterator[q.Term]:
        match node:
            case FirstData(name, series):
                yield q.Fixed(name, series)
            case Logic("and", operands):
                for operand in operands:
                    yield from self._term(operand)
            case Apply("do", arguments, ()):
                for setting in (term for argument in arguments for term in self._term(argument)):
                    if isinstance(setting, q.Event | q.Do) or not self.names.owner(setting.name):
                        raise NotationError("asking.do_value")
                    yield q.Do(setting)
            case Name():
                yield from self._bare_name(node)
            case Compare((Name() as variable, value), ("=",)) if self._sets_a_value(variable.name, value):
                yield from self._at_value(variable.name, value)
            case Compare((Number() as value, Name() as variable), ("=",)) if self._sets_a_value(variable.name, value):
                yield from self._at_value(variable.name, value)
            case _:
                yield self._event(node)

    def _event(self, node: Expr) -> q.Term:
        condition = Resolver(self.names).condition(self._observed.in_event(node))
        if not any(self.names.owner(name) for name in names_in(condition)):
            raise NotationError("asking.nothing_random", text=spell(node))
        match condition:
            case Is(Name(name), (state,)):
                return q.Fixed(name, state)
        return q.Event(condition)

    def _sets_a_value(self, name: str, value: Expr) -> bool:
        """Whether `name = value` is an observation, as opposed to a comparison of two unknowns."""
        names = self.names
        if not (names.owner(name) or name in names.members):
            return False
        unknowns = (each for each in names_in(value) if names.owner(each) or each in names.definitions)
        return not any(unknowns)

    def _at_value(self, name: str, value: Expr) -> Iterator[q.Term]:
        names = self.names
        members = names.members.get(name, ())
        domain = names.domains[members[0] if members else names.owner(name) or name]
        size = len(members) or (size_of(names.plates[name]) if name in names.plates else names.vectors.get(name))
        if not size and name not in names.plates:
            yield q.Fixed(name, values.one_value(name, domain, value, names))
            return
        listed = value.items if isinstance(value, Syntax) else (value,)
        if len(listed) != size:
            raise NotationError("asking.takes_list" if size else "asking.takes_whole_list", name=name, size=size)
        series = values.many_values(name, domain, listed, names)
        yield from map(q.Fixed, members, items_of(series, domain)) if members else [q.Fixed(name, series)]

    def _bare_name(self, node: Name) -> Iterator[q.Term]:
        """A name by itself means its data; or "is true"; or else the variable."""
        names, data, name = self.names, self.model.data, node.name
        owner = names.owner(name)
        if name in names.members:
            observed = [q.Fixed(member, data[member].value) for member in names.members[name] if member in data]
            yield from observed or map(q.Free, names.members[name])
        elif name in data:
            yield q.Fixed(name, data[name].value)
        elif (datum := self._datum(name)) is not None:
            yield q.Fixed(name, datum)
        elif (states := names.states(node)) and states.yes_no and name not in names.plates:
            yield q.Fixed(name, states.truth(True))
        elif isinstance(self.model.derived.get(name), Is | Compare | Logic | Not):
            yield self._event(node)
        elif owner or name in self.model.derived or name in names.symbols:
            yield q.Free(name)
        elif capital := names.long_for(name):
            domain = names.domains[names.owner(capital) or capital]
            yield q.Fixed(capital, domain.truth(True) if isinstance(domain, States) else Name(name))
        elif name in names.constants:
            # `P(θ | y, σ)` with a known σ: conditioning on a constant changes nothing.
            if other_case := next((each for each in names.domains if each.lower() == name.lower()), None):
                raise NotationError("asking.constant_near", name=name, variable=other_case)
        else:
            raise names.unknown(name, node.written)


def _asked_together(query: q.Query, model: Model) -> list[str]:
    """The names on whose joint distribution the answer depends."""
    if not isinstance(query, q.Conditional):
        return []
    named, terms = list[str](), query.given.items
    if isinstance(query, q.Probability | q.BayesFactor):
        terms = (query.subject if isinstance(query, q.Probability) else query.hypothesis).items + terms
    elif isinstance(query, q.Summary):
        named += names_in(query.quantity)
    elif terms or isinstance(query, q.MostProbable):
        named += query.names or model.variables
    for term in (each.setting if isinstance(each, q.Do) else each for each in terms):
        named += names_in(term.condition) if isinstance(term, q.Event) else [term.name]
    return named
