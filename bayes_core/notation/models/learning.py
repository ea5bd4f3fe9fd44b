"""Reads a block with `learn:`: its network, the cases to learn from, and the states that those show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, at
from bayes_core.learning.counting import Learning, TrainingCases, by_counting, require_few_cells, table_axes
from bayes_core.model.expressions import Name, Number, names_in
from bayes_core.model.model import YES_NO, Integers, Model, States, Table
from bayes_core.model.scope import finite_domain
from bayes_core.model.spelling import spell
from bayes_core.notation.data.data_syntax import DataLine, plain_assignments
from bayes_core.notation.data.data_table import column_assignments, headers_for, open_data, with_columns
from bayes_core.notation.data.label_columns import LabelColumn, label_columns
from bayes_core.notation.data.row_filter import MISSING
from bayes_core.notation.models.build import build_model
from bayes_core.notation.parsing.learn_line import LearnLine
from bayes_core.notation.resolving.known_lists import as_number
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import find_state, listed_states, state_of
from bayes_core.notation.resolving.values import column_of, label_in
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Assignment, DomainLine, FileNode, Statement, Syntax, TableLine, target_name
from bayes_core.structs import replace

_COUNTS = "counts"


def learned_model(statements: Sequence[Statement], asked: Sequence[Statement]) -> tuple[Model, Vocabulary, Learning]:
    line = max((each for each in statements if isinstance(each, LearnLine)), key=lambda each: each.layer)
    lines = [each for each in statements if not isinstance(each, LearnLine)]
    if looped := next((each for each in lines if each.loops), None):
        raise NotationError("learning.plate", place=looped.place)
    declared = list(dict.fromkeys(name for each in lines for name in names_in(*each.declares())))
    reading = Vocabulary([], arrows_alone=False)
    columns, lines = _columns(lines, declared, reading)
    stated = {
        name for each in lines if isinstance(each, DomainLine | FileNode | TableLine) for name in names_in(each.target)
    }
    lines += [_states_line(name, column, line) for name, column in columns.items() if name not in stated]
    model, names = build_model(lines, asked)
    names.typed.rows += reading.typed.rows
    names.used |= reading.used
    names.arrows_alone, names.has_structure = False, True
    with at(line.place):
        model = _with_states(model, names)
        cases = _cases(model, columns, may_miss=line.method == "em")
        names.tables.pop(_COUNTS, None)
        names.definitions.pop(_COUNTS, None)
        model = replace(model, derived={key: each for key, each in model.derived.items() if key != _COUNTS})
        argument = as_number(Resolver(names).constant(line.argument)).value if line.argument else Fraction(0)
        if line.method == "em":
            model, learning = _by_em(model, cases, argument)
        else:
            if line.argument and argument <= 0:
                raise ModelError("learning.prior")
            typed = {target_name(each) for each in lines if isinstance(each, TableLine) and each.layer >= line.layer}
            model, learning = by_counting(model, cases, _to_count(model, cases, typed), argument)
    return model, names, learning


def _columns(
    lines: Sequence[Statement], declared: Sequence[str], names: Vocabulary
) -> tuple[dict[str, LabelColumn], list[Statement]]:
    """Each variable's list of data, and the lines that are left once those are taken out."""
    options = {each.key: each for each in sorted(lines, key=lambda each: each.layer) if isinstance(each, DataLine)}
    rest = [each for each in lines if not isinstance(each, DataLine)]
    columns: dict[str, LabelColumn] = {}
    if data := options.pop("data", None):
        with at(data.place):
            _, table = open_data(data, declared)
            headers = headers_for((name for name in declared if name not in plain_assignments(rest)), table)
            if not options:
                columns = dict(zip(headers, label_columns(table, list(headers.values())), strict=True))
        rest += column_assignments(data, headers) if options else []
    rest = with_columns([*rest, *options.values()], (), names)
    for name, line in plain_assignments(rest).items():
        with at(line.place):
            if name in declared and (column := column_of(line)):
                columns[name] = LabelColumn.in_file(column)
            elif name in declared and len(line.values) > 1:
                columns[name] = LabelColumn.of(list(map(spell, line.values)), line.place)
    return columns, [each for each in rest if not (isinstance(each, Assignment) and target_name(each) in columns)]


def _states_line(name: str, column: LabelColumn, line: LearnLine) -> DomainLine:
    """Yes and no come in that order, numbers rise, and words go by the alphabet, whatever the order of the rows."""
    places = {
        label_in(label): place
        for label, place in zip(column.labels, column.places, strict=True)
        if label not in MISSING
    }
    if len(places) > limits.INFERRED_STATES:
        raise LimitError(
            "learning.many_states", name=name, count=f"{len(places):,}", limit=limits.INFERRED_STATES, place=line.place
        )
    labels = sorted(
        places, key=lambda each: (0, each.value, "") if isinstance(each, Number) else (1, 0, spell(each).casefold())
    )
    words = [spell(each).casefold() for each in labels]
    truths = [find_state("", YES_NO, each) for each in labels]
    if words == ["no", "yes"]:
        labels.reverse()
    elif all(truths) and (len(set(truths)) == 2 or not set(words) & {"t", "f"}):
        labels = [Name(label) for label in YES_NO.labels]
    elif alike := next((at for at in range(1, len(words)) if words[at] == words[at - 1]), None):
        first, second = labels[alike - 1 : alike + 1]
        raise ModelError(
            "learning.two_spellings", name=name, first=spell(first), second=spell(second), place=places[second]
        )
    return DomainLine(place=line.place, layer=line.layer, target=Name(name), domain=Syntax("{}", tuple(labels)))


def _with_states(model: Model, names: Vocabulary) -> Model:
    variables = {}
    for name, variable in model.variables.items():
        domain = listed_states(variable.domain) if isinstance(variable.domain, Integers) else variable.domain or YES_NO
        is_table = variable.law is None or (isinstance(variable.law, Table) and not variable.law.symbolic)
        if not (isinstance(domain, States) and is_table) or model.confounded or model.markov or model.facts:
            raise ModelError("learning.not_a_table", name=name, place=variable.place)
        names.domains[name], variables[name] = domain, replace(variable, domain=domain)
    return replace(model, variables=variables)


def _cases(model: Model, columns: Mapping[str, LabelColumn], *, may_miss: bool) -> TrainingCases:
    counts = model.named_tables.get(_COUNTS)
    if bool(counts) == bool(columns):
        raise ModelError("learning.two_sources" if counts else "learning.no_data")
    if counts:
        if (counts.cells < 0).any() or not counts.cells.any():
            raise ModelError("learning.bad_counts", place=counts.place)
        cells = np.indices(counts.cells.shape).reshape(len(counts.variables), -1)
        return TrainingCases(dict(zip(counts.variables, cells, strict=True)), counts.cells.ravel())
    states, (first, *_) = {}, columns
    for name, column in columns.items():
        if (count := len(column.codes)) != len(columns[first].codes):
            length, place = len(columns[first].codes), column.places[0]
            raise ModelError("learning.lengths", name=name, count=count, first=first, length=length, place=place)
        domain, positions = finite_domain(model, name), []
        for label, place in zip(column.labels, column.places, strict=True):
            with at(place):
                if label not in MISSING or label in domain.labels:
                    positions.append(domain.states.index(state_of(name, domain, label_in(label))))
                elif may_miss:
                    positions.append(-1)
                else:
                    raise ModelError("learning.missing", name=name)
        states[name] = np.array(positions, dtype=np.min_scalar_type(-len(domain.states))).take(column.codes)
    return TrainingCases(states)


def _to_count(model: Model, cases: TrainingCases, typed: set[str]) -> list[str]:
    """A table that is typed beside `learn:` stays. A used model's stays only where there are no data for it."""
    counted = []
    for name, variable in model.variables.items():
        if name == model.decision:
            continue
        unseen = [each for each in table_axes(model, name) if each not in cases.states]
        if unseen and variable.law is None:
            raise ModelError("learning.hidden", name=name, hidden=unseen[0])
        counted += [] if unseen or name in typed else [name]
    if not counted:
        raise ModelError("learning.nothing_to_learn")
    require_few_cells(model, counted)
    return counted


def _by_em(model: Model, cases: TrainingCases, rounds: Fraction) -> tuple[Model, Learning]:
    from bayes_core.learning.em import by_em

    if rounds % 1 or not 1 <= rounds <= limits.EM_ROUNDS:
        raise ModelError("learning.rounds", limit=f"{limits.EM_ROUNDS:,}")
    for name, variable in model.variables.items():
        # From equal probabilities, a hidden variable's states would never come to differ.
        if variable.law is None and any(each not in cases.states for each in table_axes(model, name)):
            raise ModelError("learning.no_start", name=name)
    require_few_cells(model, list(model.variables))
    return by_em(model, cases, int(rounds))
