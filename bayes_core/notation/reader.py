"""From a block's text to a Problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from msgspec import Struct

from bayes_core import limits
from bayes_core.errors import (
    BayesError,
    LimitError,
    NotationError,
    Place,
    at,
    did_you_mean,
    likely_typo_of,
    noting,
    raise_all,
)
from bayes_core.learning.counting import Learning
from bayes_core.messages import Message
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Model, Table
from bayes_core.model.questions import Question
from bayes_core.notation.distributions.argument_order import refuse_swapped_arguments
from bayes_core.notation.files import Origin, decode, read_bytes
from bayes_core.notation.hints import with_hints
from bayes_core.notation.models.facts import is_fact, read_model, with_signs
from bayes_core.notation.parsing.controls import VariedName, read_controls
from bayes_core.notation.parsing.learn_line import LearnLine
from bayes_core.notation.parsing.lines import Line, OptionLine, split_block
from bayes_core.notation.parsing.parser import parse_list
from bayes_core.notation.parsing.settings import Settings, read_settings
from bayes_core.notation.parsing.statements import read_statements
from bayes_core.notation.questions.asking import QuestionReader
from bayes_core.notation.resolving.states import states_labelled
from bayes_core.notation.resolving.values import one_value
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.aliases import Aliases
from bayes_core.notation.spellings.book_spellings import respell
from bayes_core.notation.spellings.event_names import EventNames
from bayes_core.notation.spellings.implied_plates import with_implied_loops
from bayes_core.notation.spellings.implied_tables import require_normalised, with_implied_tables
from bayes_core.notation.spellings.parameters import declared_by_questions
from bayes_core.notation.spellings.style import style_of
from bayes_core.notation.syntax import Assignment, FileNode, NamesLine, QuestionLine, Statement, target_name
from bayes_core.options import Options
from bayes_core.structs import replace

_DEFAULTS = Options()


class Problem(Struct, frozen=True, eq=False):
    """A block, read and checked. `statements` are what a later block takes over with `use:`."""

    model: Model
    questions: tuple[Question, ...]
    options: Options
    source: str
    controls: tuple[VariedName, ...]
    origin: Origin
    statements: tuple[Statement, ...]
    asked: tuple[QuestionLine, ...]
    names: Vocabulary
    learning: Learning | None = None

    def read_question(self, text: str, place: Place) -> Question:
        """A further question about this model, as prose asks it."""
        with with_hints(), at(place):
            lines, options = split_block(text, place.file, place.line)
            respell(lines)
            found = [each for line in lines for each in read_statements(line, self.origin)]
            if options or len(found) != 1 or not isinstance(found[0], QuestionLine):
                raise NotationError("notation.not_one_question", text=text)
        line = Aliases.of(self.statements).settled(found[0])
        line = EventNames.of([*self.statements, line]).settled(line)
        return QuestionReader(self.model, self.names, asked=(*self.asked, line)).read(line)

    def frame(self, positions: Sequence[int]) -> Problem:
        """The problem with each control at one of its values. Checks hold for the typed values only."""
        layer = max((statement.layer for statement in self.statements), default=0) + 1
        assignments = [
            _assignment(each, at, layer, self.origin) for each, at in zip(self.controls, positions, strict=True)
        ]
        model, names, learning = _built([*self.statements, *assignments], self.asked)
        questions = _read_questions([replace(line, check=None) for line in self.asked], model, names)
        return replace(self, model=model, questions=questions, names=names, learning=learning)


def read_problem(
    text: str,
    origin: Origin | None = None,
    *,
    named: Mapping[str, Problem] = MappingProxyType({}),
    defaults: Options = _DEFAULTS,
) -> Problem:
    origin = origin or Origin()
    with with_hints(), at(Place(origin.file, origin.first_line)):
        statements, settings = _read_layers(text, origin, named, defaults, ())
        controls = read_controls(settings.varied)
        statements += _first_values(controls, statements, origin)
        statements = with_implied_tables(with_implied_loops(statements))
        statements += declared_by_questions(statements)
        aliases = Aliases.of(statements)
        statements = [aliases.settled(statement) for statement in statements]
        statements = list(map(EventNames.of(statements).settled, statements))
        asked = [statement for statement in statements if isinstance(statement, QuestionLine)]
        statements = [statement for statement in statements if not isinstance(statement, QuestionLine)]
        model, names, learning = _built(statements, asked)
        if not model.variables:
            raise NotationError("notation.no_model")
        refuse_swapped_arguments(model)
        require_normalised(statements, model, names)
        questions = _read_questions(asked, model, names)
        if questions:
            _refuse_unused_constants(statements, names)
        options = with_signs(settings.options, [*statements, *asked], model, names)
        if options.after and names.summaries:
            name, place = next(iter(names.summaries)), settings.lines["after"].place
            raise NotationError("spellings.after_summary", name=name, place=place)
        options = replace(options, style=style_of([*statements, *asked], names, model))
        if order := settings.lines.get("order"):
            options = replace(options, order=_elimination_order(order, aliases, names))
        resolved_controls = tuple(_resolved_control(control, statements, aliases, model, names) for control in controls)
    return Problem(
        model, questions, options, text, resolved_controls, origin, tuple(statements), tuple(asked), names, learning
    )


def _built(statements: Sequence[Statement], asked: Sequence[QuestionLine]) -> tuple[Model, Vocabulary, Learning | None]:
    if any(map(is_fact, statements)) or not any(isinstance(each, LearnLine) for each in statements):
        return *read_model(statements, asked), None
    from bayes_core.notation.models.learning import learned_model

    return learned_model(statements, asked)


def _read_layers(
    text: str, origin: Origin, named: Mapping[str, Problem], defaults: Options, chain: tuple[Path, ...]
) -> tuple[list[Statement], Settings]:
    lines, option_lines = split_block(text, origin.file, origin.first_line)
    if len(lines) > limits.STATEMENTS:
        raise _too_many_statements(lines[limits.STATEMENTS])
    respell(lines, option_lines)
    errors: list[BayesError] = []
    own: list[Statement] = []
    questions = 0
    for line in lines:
        with noting(errors, line.place):
            own += (read := read_statements(line, origin))
            questions += sum(isinstance(each, QuestionLine) for each in read)
            if questions > limits.QUESTIONS and not chain:
                raise LimitError("notation.many_questions", limit=limits.QUESTIONS)
            if len(own) > limits.STATEMENTS:
                raise _too_many_statements(line)
    raise_all(errors)
    settings = read_settings(option_lines, defaults, origin)
    own += settings.statements
    if (use := settings.lines.get("use")) is None:
        return own, settings
    with at(use.place):
        used = _used(use, origin, named, chain)
    layer = max((statement.layer for statement in used), default=0) + 1
    return used + [replace(statement, layer=layer) for statement in own], settings


def _too_many_statements(line: Line) -> LimitError:
    return LimitError("notation.many_statements", limit=f"{limits.STATEMENTS:,}", place=line.place)


def _used(use: OptionLine, origin: Origin, named: Mapping[str, Problem], chain: tuple[Path, ...]) -> list[Statement]:
    name = use.value.strip('"“”')
    if name in named:
        return list(named[name].statements)
    if "." not in name:
        hint = did_you_mean(name, named)
        raise NotationError("notation.no_such_block", name=name, hint=hint)
    path = origin.files.locate(origin.folder, name)
    if path.suffix.lower() != ".bayes":
        return _network_file(path, origin.beside(name).file, use.place)
    if path in chain:
        raise NotationError("notation.uses_itself", name=name, chain=" -> ".join(each.name for each in (*chain, path)))
    if len(chain) >= limits.USE_DEPTH:
        raise LimitError("notation.deep_use", limit=limits.USE_DEPTH)
    statements, _ = _read_layers(decode(read_bytes(path)), origin.beside(name), {}, _DEFAULTS, (*chain, path))
    return [statement for statement in statements if not isinstance(statement, QuestionLine)]


def _network_file(path: Path, shown: str, place: Place) -> list[Statement]:
    from bayes_core.formats import read_network

    network = read_network(path, shown_as=shown)
    return [
        FileNode(
            place=place,
            target=Name(node.name),
            states=states_labelled(node.states),
            parents=node.parents,
            table=Table(node.table),
        )
        for node in network.nodes.values()
    ]


def _read_questions(asked: Sequence[QuestionLine], model: Model, names: Vocabulary) -> tuple[Question, ...]:
    reader = QuestionReader(model, names, asked=asked)
    errors: list[BayesError] = []
    questions = []
    for line in asked:
        with noting(errors, line.place):
            questions.append(reader.read(line))
    raise_all(errors)
    return tuple(questions)


def _refuse_unused_constants(statements: Sequence[Statement], names: Vocabulary) -> None:
    top = max(statement.layer for statement in statements)
    for line in statements:
        if isinstance(line, Assignment) and line.layer == top:
            name = target_name(line)
            if name in names.constants and name not in names.used:
                nearest = likely_typo_of(name, [*names.domains, *names.members])
                hint = Message("hints.nearest", name=nearest) if nearest else None
                raise NotationError("notation.unused_constant", name=name, hint=hint, place=line.place)


def _elimination_order(line: OptionLine, aliases: Aliases, names: Vocabulary) -> tuple[str, ...]:
    with at(line.place):
        listed = aliases.settled(NamesLine(place=line.place, key=line.key, names=parse_list(line.value))).names
        if len(set(listed)) != len(listed):
            raise NotationError("notation.order_twice")
        return names.variables_in(listed)


def _assignment(control: VariedName, position: int, layer: int, origin: Origin) -> Assignment:
    target, value = Name(control.name), control.values[position]
    return Assignment(place=control.place, layer=layer, target=target, values=(value,), origin=origin)


def _first_values(controls: Sequence[VariedName], statements: Sequence[Statement], origin: Origin) -> list[Statement]:
    """A varied name that has no value of its own starts at the first of the list."""
    assigned = {target_name(each) for each in statements if isinstance(each, Assignment)}
    layer = max((statement.layer for statement in statements), default=0)
    return [_assignment(control, 0, layer, origin) for control in controls if control.name not in assigned]


def _resolved_control(
    control: VariedName, statements: Sequence[Statement], aliases: Aliases, model: Model, names: Vocabulary
) -> VariedName:
    """Gives a control its resolved values, and starts it at the block's own."""
    name = aliases.in_file.get(control.name, control.name)
    with at(control.place):
        own = [each for each in statements if isinstance(each, Assignment) and target_name(each) == name][-1]
        is_one = name in names.constants or name in model.data
        if not is_one or len(own.values) > 1 or name in names.plates:
            raise NotationError("notation.cannot_vary", name=name)

        def resolved(value: Expr) -> Expr:
            return one_value(name, names.domains.get(name), value, names)

        values, current = [resolved(value) for value in control.values], resolved(own.values[0])
        if current not in values:
            raise NotationError("notation.vary_lacks_own", line=own.place.line)
    return replace(control, target=Name(name), initial=values.index(current))
