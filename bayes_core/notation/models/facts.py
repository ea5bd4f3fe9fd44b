"""Reads a block as facts about events, where its lines do not give each variable one whole table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from bayes_core import limits
from bayes_core.errors import BayesError, ModelError, NotationError, Place, at, noting, raise_all
from bayes_core.messages import Message
from bayes_core.model import questions as q
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Compare, Expr, Is, Logic, Name, Not, Number, State, names_in, rewrite, walk
from bayes_core.model.facts import EventRelation, Fact, Facts, conjunction, event_of, probabilities_in, probability_of
from bayes_core.model.model import Integers, Model, States
from bayes_core.model.scope import variables_in
from bayes_core.model.spelling import spell
from bayes_core.notation.distributions.joint_tables import is_joint_table, read_joint_tables, states_in_rows
from bayes_core.notation.distributions.tables import typed_cells, written_as_zero_one
from bayes_core.notation.models.build import build_model
from bayes_core.notation.models.chains import build_with_chain
from bayes_core.notation.models.independence import has_only_marginals
from bayes_core.notation.parsing.named_lines import NamedTableLine
from bayes_core.notation.parsing.statements import PROBABILITY
from bayes_core.notation.questions.asking import QuestionReader
from bayes_core.notation.questions.decisions import DecisionLine
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import listed_states
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.set_differences import is_set_difference
from bayes_core.notation.spellings.signs import signs_of
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    DomainLine,
    FactLine,
    LabelLine,
    NamesLine,
    QuestionLine,
    Statement,
    Syntax,
    TableLine,
    target_name,
)
from bayes_core.options import Options
from bayes_core.structs import replace

_RELATIONS = ("independent", "disjoint", "partition")
_INCOMPLETE = ("tables.missing_row", "tables.missing_cell")
# The other ways in which tables can fail to make a network, and still be facts.
_NO_NETWORK = ("tables.parents_differ", "model.cycle", "names.unknown", "model.no_law")
_YES_NO = Syntax("{}", (Name("true"), Name("false")))
_ZERO_ONE = Syntax("{}", (Number(Fraction(0), "0"), Number(Fraction(1), "1")))


def read_model(statements: Sequence[Statement], asked: Sequence[QuestionLine]) -> tuple[Model, Vocabulary]:
    others = [each for each in statements if not _fits_facts(each)]
    if fact := next((each for each in statements if is_fact(each)), None):
        if other := next((each for each in others if not isinstance(each, NamedTableLine | DecisionLine)), None):
            raise NotationError("facts.beside_model", line=other.place.line, place=fact.place)
        return _as_facts(statements, asked)
    if others or not any(isinstance(each, TableLine) for each in statements):
        return build_with_chain(statements, asked)
    try:
        model, names = build_model(statements, asked)
    except BayesError as error:
        if not all(each.message.key in _INCOMPLETE + _NO_NETWORK for each in error.each()):
            raise
        return _as_facts(statements, asked, _mend(error))
    sizes = (len(each.domain.states) for each in model.variables.values() if isinstance(each.domain, States))
    # One who writes two events as sets asks whether their numbers multiply, and not about a graph.
    is_pair = len(model.variables) == 2 and any(_is_separation(each.asked) for each in asked)
    is_small = (is_pair or has_only_marginals(model, names)) and math.prod(sizes) <= limits.OUTCOMES
    if is_small and signs_of([*statements, *asked], names).are_sets:
        return _as_facts(statements, asked)
    return model, names


def _is_separation(asked: Expr) -> bool:
    return isinstance(asked, Syntax) and asked.shape == "⊥"


def with_signs(options: Options, statements: Sequence[Statement], model: Model, names: Vocabulary) -> Options:
    if model.facts and options.method not in (None, "tree", "table"):
        raise NotationError("facts.other_method", method=options.method)
    return replace(options, signs=signs_of(statements, names))


def is_fact(line: Statement) -> bool:
    return isinstance(line, FactLine) or (isinstance(line, NamesLine) and line.key in ("disjoint", "partition"))


def _fits_facts(line: Statement) -> bool:
    if isinstance(line, NamesLine):
        return line.key in _RELATIONS
    return isinstance(line, FactLine | TableLine | DomainLine | Assignment | LabelLine) and not line.loops


def _mend(error: BayesError) -> Message:
    if all(each.message.key in _INCOMPLETE for each in error.each()):
        rows = [each.message.slots.get("row") or each.message.slots["cell"] for each in error.each()]
        return Message("facts.add_row", rows=rows, count=len(rows))
    return Message("facts.no_network", cause=error.message, hint=error.mend or error.message.hint_message() or "")


def _as_facts(
    statements: Sequence[Statement], asked: Sequence[Statement], mend: Message | None = None
) -> tuple[Model, Vocabulary]:
    stated = _in_force([each for each in statements if isinstance(each, FactLine | TableLine)])
    related = [each for each in statements if isinstance(each, NamesLine)]
    rest = [each for each in statements if not isinstance(each, FactLine | TableLine | NamesLine)]
    model, names = build_model([*_implied_domains([*stated, *related], rest), *rest])
    for line in (*stated, *related) if model.decision else ():
        if model.decision in variables_in(model, *line.expressions):
            raise NotationError("combined.fact_about_decision", name=model.decision, place=line.place)
    names.zero_one = written_as_zero_one([*statements, *asked])
    for name, variable in model.variables.items():
        with at(variable.place):
            if isinstance(variable.domain, Integers):
                names.domains[name] = listed_states(variable.domain)
            elif not isinstance(variable.domain, States):
                raise ModelError("facts.no_states", name=name)
    model = replace(model, variables={n: replace(v, domain=names.domains[n]) for n, v in model.variables.items()})
    errors: list[BayesError] = []
    joint = [each for each in stated if isinstance(each, FactLine) and is_joint_table(each)]
    equations, relations = list[Fact](), list[EventRelation]()
    for line in (each for each in (*stated, *related) if each not in joint):
        reader = _FactReader(model, names, line.place)
        with noting(errors, line.place):
            if isinstance(line, NamesLine):
                relations.append(reader.relation(line))
            else:
                equations += reader.equations(line)
    raise_all(errors)
    facts = Facts(tuple(equations), read_joint_tables(joint, names), tuple(relations), mend)
    return replace(model, facts=facts), names


def _in_force(lines: Sequence[FactLine | TableLine]) -> list[FactLine | TableLine]:
    """A line replaces one of a used model that has the same left side."""
    top: dict[Expr, int] = {}
    for line in lines:
        top[_left_side(line)] = max(line.layer, top.get(_left_side(line), 0))
    return [line for line in lines if line.layer == top[_left_side(line)]]


def _left_side(line: FactLine | TableLine) -> Expr:
    return line.subject if isinstance(line, FactLine) else Apply("P", (line.subject,), line.conditions)


def _implied_domains(lines: Sequence[Statement], rest: Sequence[Statement]) -> Iterator[DomainLine]:
    """A name that stands for an event is a yes/no variable, unless it is written as 0 and 1, or rows give it states."""
    targets = (each for each in rest if isinstance(each, DomainLine | Assignment))
    defined = {target_name(each) for each in targets if isinstance(each, DomainLine) or _is_definition(each)}
    found: dict[str, DomainLine] = {}
    uses = [(line, *use) for line in lines for event in _events_in(line) for use in _variables_in(event)]
    as_events = {name for line, name, is_digit in uses if not is_digit and not _is_independence(line)}
    as_digits = {name for _, name, is_digit in uses if is_digit} - as_events
    listed = {name: each for line in lines if isinstance(line, FactLine) for name, each in states_in_rows(line).items()}
    for line, name, _ in uses:
        if name not in defined and name not in found:
            domain = listed.get(name, _ZERO_ONE if name in as_digits else _YES_NO)
            found[name] = DomainLine(place=line.place, target=Name(name), domain=domain)
    capitals = {*found, *defined}
    for name, line in found.items():
        if not any(each != name and each in capitals for each in (name.upper(), name.capitalize()) if name.islower()):
            yield line


def _is_definition(line: Statement) -> bool:
    """`A = true` is an observation of an event, and `C = A or B` defines one."""
    return isinstance(line, Assignment) and not isinstance(line.values[0], Name)


def _events_in(line: Statement) -> Iterator[Expr]:
    if isinstance(line, NamesLine):
        yield from line.names
    elif isinstance(line, FactLine | TableLine):
        nodes = (node for side in (_left_side(line), *line.values) for node in walk(side))
        yield from (
            e for node in nodes if isinstance(node, Apply) and node.function in PROBABILITY for e in node.children()
        )


def _is_independence(line: Statement) -> bool:
    return isinstance(line, NamesLine) and line.key == "independent"


def _variables_in(event: Expr) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is set to 0 or 1."""
    match event:
        case Name(name):
            yield name, False
        case Compare((Name(name), value), ("=",) | ("!=",)):
            yield name, value in _ZERO_ONE.items
        case _ if isinstance(event, Not | Logic) or is_set_difference(event):
            yield from (use for each in event.children() for use in _variables_in(each))


class _FactReader:
    def __init__(self, model: Model, names: Vocabulary, place: Place) -> None:
        self._questions, self._names, self._place = QuestionReader(model, names), names, place

    def relation(self, line: NamesLine) -> EventRelation:
        resolver = Resolver(self._names)
        if line.key == "independent":
            relation = EventRelation(line.place, "independent", tuple(map(self._variable_or_event, line.names)))
        else:
            events = tuple(map(resolver.condition, line.names))
            relation = EventRelation(line.place, "disjoint" if line.key == "disjoint" else "partition", events)
        if len(set(relation.events)) < max(2, len(relation.events)):
            raise NotationError("facts.relation_of_what", key=line.key)
        return relation

    def _variable_or_event(self, node: Expr) -> Expr:
        resolver = Resolver(self._names)
        return found if isinstance(found := resolver.expression(node), Name) else resolver.condition(node)

    def equations(self, line: FactLine | TableLine) -> Iterator[Fact]:
        if isinstance(line, TableLine) and (line.rows or len(line.values) > 1):
            for place, setting, state, cell in typed_cells(line, self._names):
                given = conjunction(*(Is(Name(name), (each,)) for name, each in setting.items()))
                asked = probability_of(Is(line.target, (state,)), given)
                yield Fact(
                    place, asked, self._side(cell) if isinstance(cell, Expr) else _rational(cell, _left_side(line))
                )
            return
        if len(line.values) != 1:
            raise NotationError("facts.one_number")
        (value,) = line.values
        is_chain = isinstance(value, Compare) and set(value.operators) == {"="}
        sides = list(map(self._side, (_left_side(line), *(value.children() if is_chain else line.values))))
        pairs = [(each, sides[-1]) for each in sides[:-1]] if isinstance(sides[-1], Number) else pairwise(sides)
        for left, right in pairs:
            if isinstance(left, q.Asked) and isinstance(right, Number) and not 0 <= right.value <= 1:
                hint = Message("tables.percent", text=spell(right)) if 1 < right.value <= 100 else None
                raise ModelError("tables.not_a_probability", text=spell(right), hint=hint)
            yield Fact(line.place, left, right)

    def _side(self, node: Expr) -> Expr:
        return rewrite(Resolver(self._names, ask=self._probability).expression(node), self._folded)

    def _folded(self, node: Expr) -> Expr:
        if isinstance(node, Number) or probabilities_in(node):
            return node
        if random := [name for name in names_in(node) if name not in self._names.constants]:
            raise NotationError("names.not_constant", name=random[0])
        return _rational(evaluate_scalar(node, self._names.constants), node)

    def _probability(self, node: Apply) -> Expr:
        query = self._questions.read(QuestionLine(place=self._place, text="", asked=node, check=None)).query
        if not isinstance(query, q.Probability) or query.given.actions:
            raise NotationError("facts.not_a_probability", text=spell(node))
        if free := query.subject.free + query.given.free:
            states = self._names.states(Name(free[0]))
            raise NotationError("tables.name_alone", name=free[0], state=states.labels[0] if states else 1)
        if not all(isinstance(term.value, State) for term in q.fixed_in(query)):
            raise NotationError("facts.not_a_probability", text=spell(node))
        return probability_of(event_of(query.subject), event_of(query.given))


def _rational(value: Fraction | float, node: Expr) -> Number:
    if not isinstance(value, Fraction):
        raise ModelError("facts.not_rational", text=spell(node))
    return Number(value)
