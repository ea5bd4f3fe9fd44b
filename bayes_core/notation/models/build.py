"""Builds the model from a block's statements, in whatever order they were typed."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from bayes_core.distributions import FAMILIES
from bayes_core.errors import BayesError, ModelError, NotationError, Place, at, noting, raise_all
from bayes_core.messages import Message
from bayes_core.model.expressions import Call, Expr, Index, Name, names_in
from bayes_core.model.laws import expressions_of
from bayes_core.model.model import YES_NO, Datum, Integers, Interval, Kernel, Law, Model, Rivals, Variable
from bayes_core.model.names import family_of, member_name
from bayes_core.model.order import topological_order
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import items_of, positions, require_few_parts, size_of
from bayes_core.notation.distributions import laws
from bayes_core.notation.distributions.implied_ranges import with_implied_ranges
from bayes_core.notation.distributions.named_tables import define_named_tables
from bayes_core.notation.distributions.spreads import refuse_unclear_spread, with_positive_deviations
from bayes_core.notation.distributions.tables import read_table, written_as_zero_one
from bayes_core.notation.distributions.unknown_cells import as_distribution, as_law_line
from bayes_core.notation.distributions.vector_ranges import refuse_ranges_of_vectors
from bayes_core.notation.models.confounding import with_diagram
from bayes_core.notation.models.independence import read_independent
from bayes_core.notation.models.layers import (
    given_twice,
    latest,
    refuse_data_of_definitions,
    require_same_states,
    symbols_and_rest,
)
from bayes_core.notation.models.plates import settle_plates
from bayes_core.notation.models.undirected import EdgeLine, give_states, read_markov, with_potentials
from bayes_core.notation.parsing.named_lines import FormulaLine, NamedTableLine
from bayes_core.notation.parsing.statements import variable_in
from bayes_core.notation.questions.decisions import DecisionLine, with_decision
from bayes_core.notation.resolving import values
from bayes_core.notation.resolving.labels import read_labels
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.states import counts_within, listed_states, read_domain
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.cases import with_cases_joined
from bayes_core.notation.spellings.parameters import ParameterLine, hinting_at_parameters, with_parameters
from bayes_core.notation.spellings.plain_statements import in_plain_statements
from bayes_core.notation.spellings.summary_data import resolve_summaries, with_summaries_as_data
from bayes_core.notation.syntax import (
    ArrowLine,
    Assignment,
    DomainLine,
    FileNode,
    KernelLine,
    LabelLine,
    LawLine,
    MemberDatum,
    NamesLine,
    Statement,
    Syntax,
    TableLine,
    target_name,
)
from bayes_core.structs import replace

_Line = TypeVar("_Line", bound=Statement)
_Defining = TableLine | FileNode | LawLine | KernelLine
_MOST_DERIVED_MEMBERS = 1000


def build_model(statements: Sequence[Statement], asked: Sequence[Statement] = ()) -> tuple[Model, Vocabulary]:
    builder = _Builder(with_potentials(statements), asked)
    if any(isinstance(each, TableLine | NamedTableLine) for each in builder.statements):
        builder.names.zero_one = written_as_zero_one([*builder.statements, *asked])
    with hinting_at_parameters(asked):
        model = with_parameters(builder.model(), statements)
    return with_diagram(with_decision(model, statements), builder.lines(ArrowLine)), builder.names


class _Builder:
    def __init__(self, statements: Sequence[Statement], asked: Sequence[Statement]) -> None:
        symbols, self.statements = symbols_and_rest(laws.without_replaced_states(statements))
        self.names = Vocabulary(list(symbols), not any(isinstance(each, _Defining) for each in self.statements))
        self.statements = with_cases_joined(with_summaries_as_data(self.statements, self.names), self.names)
        self.statements = in_plain_statements(self.statements, asked, self.names)
        self.places: dict[str, Place] = {}
        self.lists: dict[str, values.Listed] = {}
        self.errors: list[BayesError] = []
        self.inverse_gammas: set[str] = set()

    def lines(self, kind: type[_Line]) -> list[_Line]:
        return [statement for statement in self.statements if isinstance(statement, kind)]

    def model(self) -> Model:
        names = self.names
        self._declare()
        refuse_data_of_definitions([each for each in self.lines(Assignment) if target_name(each) not in self.places])
        self._read_numbers()
        names.has_structure = any(each.loops or isinstance(each, FileNode) for each in self.statements)
        self.statements = [as_law_line(each, self.statements, names) for each in self.statements]
        self.statements = settle_plates(self.statements, names, {name: len(each) for name, each in self.lists.items()})
        self._declare()
        assignments = latest(self.lines(Assignment), target_name, "notation.value_of")
        data = {name: line for name, line in assignments.items() if name in names.domains or name in names.members}
        rest = {name: line for name, line in assignments.items() if name not in data}
        values.define_constants(rest, names)
        defining = self._defining_lines()
        self._read_domains(defining)
        with_law = {name for name, lines in defining.items() if isinstance(lines[-1], LawLine)}
        give_states(self.statements, names)
        define_named_tables(self.lines(NamedTableLine), names, with_law)
        names.parameters = {name: line.parameters for name, line in rest.items() if isinstance(line, FormulaLine)}
        values.define_derived(rest, names)
        self._refuse_second_meanings(rest)
        names.has_structure |= bool(names.definitions)
        variables = with_positive_deviations(with_implied_ranges(self._variables(defining, rest)), names)
        resolve_summaries(names)
        observed = dict(self._data(data))
        raise_all(self.errors)
        independent = [line for line in self.lines(NamesLine) if line.key == "independent"]
        top_layer = max((each.layer for each in self.statements), default=0)
        return Model(
            variables=variables,
            data=observed,
            constants=names.constants,
            derived=dict(self._derived()),
            symbols=tuple(names.symbols),
            members=names.members,
            confounded=self._confounded(),
            unobserved=self._unobserved(),
            summarised=tuple(names.summaries),
            independent=read_independent(independent, variables, names, top_layer),
            markov=read_markov(self.statements, variables, names),
            named_tables=names.tables,
            levels=names.typed.levels,
            labels=read_labels(self.lines(LabelLine), names),
        )

    def _declare(self) -> None:
        """Lists the random variables. The states of a plate that was written out go to its members."""
        members = self.names.members
        self.places = {}
        statements: list[Statement] = []
        for statement in self.statements:
            if isinstance(statement, DomainLine) and target_name(statement) in members:
                statements += [replace(statement, target=Name(each)) for each in members[target_name(statement)]]
            else:
                statements.append(statement)
        self.statements = statements
        for statement in statements:
            for target in statement.declares():
                name = names_in(target)[0]
                is_one = isinstance(target, Name) and not isinstance(statement, DomainLine)
                if isinstance(target, Index) and not statement.loops:
                    raise NotationError("model.no_plate", text=spell(target), place=statement.place)
                if is_one and (name in members or name in self.names.plates):
                    raise NotationError("model.needs_index", name=name, place=statement.place)
                self.places.setdefault(name, statement.place)
        self.names.domains = dict.fromkeys(self.places)

    def _read_numbers(self) -> None:
        """Reads what plates depend on: the constants, and the lists of data."""
        names = self.names
        assignments = latest(
            (each for each in self.lines(Assignment) if not each.loops), target_name, "notation.value_of"
        )
        many = {target.name for each in self.statements for target in each.declares() if isinstance(target, Index)}
        maybe_data = {name for name in assignments if name in names.domains or _is_member(name, many)}
        values.define_constants({name: line for name, line in assignments.items() if name not in maybe_data}, names)
        for name, line in assignments.items():
            with at(line.place):
                if name in names.domains and (listed := values.listed_values(line, names)) is not None:
                    self.lists[name] = listed
                    names.lists[name] = partial(values.numbers, listed, names)
                elif isinstance(line, MemberDatum):
                    names.lists[target_name(line.whole)] = partial(values.numbers, line.whole.values, names)

    def _refuse_second_meanings(self, assigned: Mapping[str, Assignment]) -> None:
        """Beside a list or a vector x, the name x1 is taken."""
        names = self.names
        sizes = {name: len(each) for name, each in names.constants.items() if isinstance(each, Series)} | names.vectors
        places = self.places | {name: line.place for name, line in assigned.items()} if sizes else {}
        for name, place in places.items():
            if (family := family_of(name)) and 1 <= family[1][0] <= sizes.get(family[0], 0):
                raise NotationError("model.name_taken", name=name, base=family[0], index=family[1][0], place=place)

    def _defining_lines(self) -> dict[str, list[_Defining]]:
        """For each variable, its one law, or all the lines of its table."""
        found: dict[str, list[_Defining]] = {}
        for line in sorted(
            (each for each in self.statements if isinstance(each, _Defining)), key=lambda each: each.layer
        ):
            earlier = found.setdefault(target_name(line), [])
            if earlier and not (isinstance(line, TableLine) and isinstance(earlier[-1], TableLine | FileNode)):
                if earlier[-1].layer == line.layer:
                    raise given_twice(Message("notation.distribution_of", name=target_name(line)), earlier[-1], line)
                earlier.clear()
            earlier.append(line)
        return found

    def _read_domains(self, defining: Mapping[str, list[_Defining]]) -> None:
        names = self.names
        names.domains |= {target_name(node): node.states for node in self.lines(FileNode)}
        ranges = latest(self.lines(DomainLine), target_name, "notation.range_of")
        for line in self.lines(DomainLine):
            name = target_name(line)
            with at(line.place):
                stated = read_domain(line.domain, Resolver(names).constant)
            is_tabled = name in defining and isinstance(defining[name][0], TableLine)
            if stated != (names.domains[name] or (YES_NO if is_tabled else stated)):
                names.restated[name] = line
            names.domains[name] = stated
        firsts = {}
        for name, lines in defining.items():
            if isinstance(law := lines[-1], LawLine):
                with noting(self.errors, law.place):
                    firsts[name] = laws.components_of(law)[0]
        raise_all(self.errors)
        self.inverse_gammas = {name for name, first in firsts.items() if first.family == "InverseGamma"}
        for name, first in sorted(firsts.items(), key=lambda item: item[1].family != "Dirichlet"):
            with at(defining[name][-1].place):
                if FAMILIES[first.family].is_vector:
                    names.vectors[name] = laws.vector_length(first, names)
                if first.family == "Categorical":
                    require_same_states(defining[name][-1], (name,), names.restated)
                if FAMILIES[first.family].discrete and isinstance(ends := names.domains[name], Interval):
                    typed = ranges[name].domain
                    assert isinstance(typed, Syntax)
                    names.domains[name] = counts_within(ends, typed.shape)
                names.domains[name] = laws.domain_under(name, first, names.domains[name], names)
        refuse_ranges_of_vectors({name: first.family for name, first in firsts.items()}, ranges, names)
        listed = 0
        for table in self.lines(TableLine):
            for name in names_in(*filter(None, map(variable_in, (table.subject, *table.conditions)))):
                domain = names.domains.get(name)
                if isinstance(domain, Integers):
                    with at(table.place):
                        require_few_parts(listed := listed + domain.high - domain.low)
                        names.domains[name] = listed_states(domain)
                elif domain is None and name in names.domains and name not in firsts:
                    names.domains[name] = YES_NO

    def _variables(
        self, defining: Mapping[str, list[_Defining]], assigned: Mapping[str, Assignment]
    ) -> dict[str, Variable]:
        names = self.names
        sources: dict[str, dict[str, ArrowLine]] = {}
        for arrow in self.lines(ArrowLine):
            sources.setdefault(names_in(arrow.source)[0], {})
            into = sources.setdefault(target_name(arrow), {})
            if not arrow.bidirected:
                into.setdefault(names_in(arrow.source)[0], arrow)
        formulas = {name: line.values[0] for name, line in assigned.items() if len(line.values) == 1}
        variables: dict[str, Variable] = {}
        lawless = [*self.lines(DecisionLine), *self.lines(ParameterLine)]
        sources |= {name: sources.get(name, {}) for line in lawless for name in names_in(*line.declares())}
        for name, first_place in self.places.items():
            arrows, lines = sources.get(name, {}), defining.get(name, [])
            place = (
                lines[-1].place if lines else max([first_place, *(each.place for each in arrows.values())], key=_line)
            )
            with noting(self.errors, place):
                parents, law = self._law(name, lines, formulas) if lines else (tuple(arrows), None)
                if law is None and name not in sources and not names.arrows_alone:
                    raise ModelError("model.no_law", name=name)
                for source, arrow in arrows.items():
                    if source not in parents:
                        raise ModelError(
                            "model.not_a_parent", line=place.line, source=source, name=name, place=arrow.place
                        )
                if isinstance(law, Rivals) and any(isinstance(each.law, Rivals) for each in variables.values()):
                    raise NotationError("model.two_comparisons")
                variables[name] = Variable(name, place, parents, names.domains[name], law, names.plates.get(name, ()))
        raise_all(self.errors)
        ordered = topological_order(variables)
        rank = {name: position for position, name in enumerate(ordered)}
        return {
            name: each if each.law else replace(each, parents=tuple(sorted(each.parents, key=rank.__getitem__)))
            for name, each in ordered.items()
        }

    def _law(self, name: str, lines: list[_Defining], formulas: dict[str, Expr]) -> tuple[tuple[str, ...], Law]:
        names, line = self.names, lines[-1]
        law: Law
        if isinstance(line, LawLine):
            refuse_unclear_spread(line, formulas, self.inverse_gammas, names)
            law = laws.read_law(line, names)
        elif isinstance(line, KernelLine):
            joint = tuple(names_in(each)[0] for each in line.joint)
            expression = Resolver(names, [loop.index for loop in line.loops]).expression(line.expression)
            law = Kernel(expression, joint if len(joint) > 1 else ())
        else:
            given, table = read_table(name, [each for each in lines if isinstance(each, TableLine | FileNode)], names)
            if not any(map(names.owner, names_in(*expressions_of(table)))):
                return given, table
            law = as_distribution(name, given, table, names)
        parents = tuple(dict.fromkeys(filter(None, map(names.owner, names_in(*expressions_of(law))))))
        if isinstance(law, Kernel):
            parents = tuple(parent for parent in parents if parent != name)
            if others := [parent for parent in parents if parent not in law.joint]:
                raise NotationError("model.prior_names_other", name=name, other=others[0])
        return parents, law

    def _data(self, lines: Mapping[str, Assignment]) -> Iterator[tuple[str, Datum]]:
        names = self.names
        for name, line in sorted(lines.items(), key=lambda item: item[1].layer):
            with noting(self.errors, line.place):
                members = names.members.get(name, ())
                domain = names.domains[members[0] if members else name]
                size = len(members) or (
                    size_of(names.plates[name]) if name in names.plates else names.vectors.get(name)
                )
                listed = self.lists.get(name) or (line.values if size or len(line.values) > 1 else None)
                if listed is None and name not in names.plates:
                    yield name, Datum(values.one_value(name, domain, line.values[0], names), line.place)
                    continue
                if listed is None or not size:
                    raise ModelError("model.data_shape", name=name, count=len(line.values))
                if len(listed) != size or (name in names.plates and name in names.vectors):
                    key = "model.category_count" if name in names.vectors else "model.member_count"
                    raise ModelError(key, name=name, size=size, found=len(listed))
                series = values.many_values(name, domain, listed, names)
                if not members:
                    yield name, Datum(series, line.place)
                for member, item in zip(members, items_of(series, domain) if members else (), strict=True):
                    if member in lines and lines[member].layer == line.layer:
                        raise given_twice(Message("notation.value_of", name=member), lines[member], line)
                    if names.domains[member] != domain:
                        raise ModelError("model.members_differ", member=member, first=members[0])
                    yield member, Datum(item, line.place)

    def _derived(self) -> Iterator[tuple[str, Expr]]:
        names = self.names
        for name, definition in names.definitions.items():
            if (size_of(definition.plates) or _MOST_DERIVED_MEMBERS) < _MOST_DERIVED_MEMBERS:
                for position in positions(definition.plates):
                    member = member_name(name, position.values())
                    yield member, Resolver(names).expression(Name(member))
        for name in names.domains:
            if name.endswith("²") and not names.knows(name[:-1]) and name not in names.plates:
                yield name[:-1], Call("sqrt", Name(name))

    def _confounded(self) -> tuple[tuple[str, str], ...]:
        pairs: dict[frozenset[str], tuple[str, str]] = {}
        for arrow in self.lines(ArrowLine):
            if not arrow.bidirected or isinstance(arrow, EdgeLine):
                continue
            pair = (names_in(arrow.source)[0], target_name(arrow))
            if pair[0] == pair[1] or any(name in self.names.plates for name in pair):
                raise ModelError("model.bidirected_ends", place=arrow.place)
            pairs.setdefault(frozenset(pair), pair)
        return tuple(pairs.values())

    def _unobserved(self) -> tuple[str, ...]:
        line = max(
            (each for each in self.lines(NamesLine) if each.key == "unobserved"),
            key=lambda each: each.layer,
            default=None,
        )
        if line is None:
            return ()
        with at(line.place):
            return self.names.variables_in(line.names)


def _is_member(name: str, plates: Collection[str]) -> bool:
    return any(family[0] in plates for depth in (1, 2, 3) if (family := family_of(name, depth)))


def _line(place: Place) -> int:
    return place.line
