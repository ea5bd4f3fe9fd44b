"""Settles each `for`: its bounds, and whether it can stay a plate or must be written out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from bayes_core import limits
from bayes_core.distributions import FAMILIES
from bayes_core.errors import LimitError, ModelError, NotationError, at
from bayes_core.model.expressions import Expr, Index, Name, names_in, number, rewrite, substitute
from bayes_core.model.groups import is_picked
from bayes_core.model.model import Plate
from bayes_core.model.names import family_of
from bayes_core.model.series import Series
from bayes_core.model.spelling import spell
from bayes_core.model.unroll import at_indices, positions, require_few_parts, require_unrollable, size_of
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.models.list_formulas import row_by_row
from bayes_core.notation.parsing.member_ranges import MemberRange
from bayes_core.notation.resolving.functions import is_aggregate, is_over_rows
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import Vocabulary, within
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    FileNode,
    LabelLine,
    LawLine,
    NamesLine,
    Statement,
    TableLine,
)
from bayes_core.structs import replace


def settle_plates(statements: Sequence[Statement], names: Vocabulary, lengths: Mapping[str, int]) -> list[Statement]:
    """Fills in `names.plates` or `names.members`. `lengths` has the length of each list of data."""
    settled = [with_bounds(statement, names, lengths) for statement in statements]
    typed = settled
    settled = row_by_row(settled, names, lengths)
    plated = {base: each.loops for each in settled if len(each.loops) == 1 for base in _indexed_targets(each)}
    settled = [_with_implied_plate(statement, plated, names, lengths) for statement in settled]
    settled = _with_shared_indices(settled, names)
    looped = [statement for statement in settled if statement.loops]
    if not looped:
        return settled
    _require_equal_lengths(looped, names)
    plates = _regular_plates(settled, names, lengths)
    if plates is None:
        rows = [now for now, before in zip(settled, typed, strict=True) if now.loops and not before.loops]
        settled, plates = _beside_rows(settled, rows, names, lengths)
    if plates is not None:
        names.plates = plates
        return settled
    return list(_written_out(settled, looped, names))


def _beside_rows(
    statements: list[Statement], rows: Sequence[Statement], names: Vocabulary, lengths: Mapping[str, int]
) -> tuple[list[Statement], dict[str, tuple[Plate, ...]] | None]:
    """Writes out only the plates that the rows of data do not index, as with `β[k] ~ …` used as β1 and β2."""
    looped = [each for each in statements if each.loops]
    indexed = [{node.name for node in each.nodes if isinstance(node, Index)} - set(names.constants) for each in looped]
    kept = {*lengths, *(name for each in rows for name in _indexed_targets(each))}
    while grown := {name for bases in indexed if bases & kept for name in bases} - kept:
        kept |= grown
    apart = [each for each, bases in zip(looped, indexed, strict=True) if not bases & kept]
    if not apart or len(apart) == len(looped):
        return statements, None
    partly = list(_written_out(statements, apart, names))
    plates = _regular_plates(partly, names, lengths)
    return (statements, None) if plates is None else (partly, plates)


def with_bounds(statement: Statement, names: Vocabulary, lengths: Mapping[str, int]) -> Statement:
    if not statement.loops:
        return statement

    def counted(node: Expr) -> Expr:
        is_count = (
            isinstance(node, Apply) and node.function == "count" and ", ".join(map(spell, node.children())) in lengths
        )
        return number(lengths[spell(node.children()[0])]) if is_count else node

    with at(statement.place):
        indices = [loop.index for loop in statement.loops]
        used = statement.mentioned
        for loop in statement.loops:
            if indices.count(loop.index) > 1 or names.knows(loop.index):
                raise NotationError("model.index_taken", index=loop.index)
            if loop.index not in used and not isinstance(statement, ArrowLine):
                raise NotationError("model.unused_index", index=loop.index)
        length = next((lengths[name] for name in used if name in lengths), None)
        loops = [
            Plate(each.index, *(_bound(rewrite(end, counted), names, length) for end in (each.low, each.high)))
            for each in statement.loops
        ]
        for loop in loops:
            if loop.span is not None and not loop.span:
                raise ModelError("model.empty_plate", low=spell(loop.low), high=spell(loop.high))
        if (size_of(loops) or 0) > limits.PLATE_LENGTH:
            raise LimitError("model.plate_length", limit=f"{limits.PLATE_LENGTH:,}")
    return replace(statement, loops=tuple(loop for loop in loops if loop.index in used))


def _bound(node: Expr, names: Vocabulary, length: int | None) -> Expr:
    if names.arrows_alone:
        names.symbols += [name for name in names_in(node) if not names.knows(name)]
    elif isinstance(node, Name) and not names.knows(node.name) and length is not None:
        raise NotationError("model.unknown_bound", text=spell(node), length=length, name=node.name)
    resolver = Resolver(names)
    if any(name in names.symbols for name in names_in(node)):
        return resolver.expression(node)
    value = resolver.constant(node)
    if not -limits.PLATE_LENGTH <= value <= limits.PLATE_LENGTH:
        raise LimitError("model.plate_length", limit=f"{limits.PLATE_LENGTH:,}")
    if value % 1:
        raise NotationError("model.fractional_bound", text=spell(node))
    return number(int(value))


def _with_implied_plate(
    statement: Statement, plated: Mapping[str, tuple[Plate, ...]], names: Vocabulary, lengths: Mapping[str, int]
) -> Statement:
    """`y ~ Normal(μ, σ)` with a list of data is `y[i] ~ Normal(μ, σ) for i in 1..N`, and lists in it take the index."""
    if not (isinstance(statement, LawLine) and isinstance(statement.target, Name) and statement.target.name in lengths):
        return statement
    law = statement.rivals[0]
    family = family_named(law.function) if isinstance(law, Apply) else None
    if family and FAMILIES[family].is_vector:
        return statement
    name, taken = statement.target.name, statement.mentioned
    letter = next((letter for letter in "ijkmt" if letter not in taken and not names.knows(letter)), "i'")
    used = names_in(*(rewrite(each, _without_aggregate) for each in statement.expressions))
    own = Plate(letter, number(1), number(lengths[name]))
    plate = next((plated[each][0] for each in used if each in plated), own)
    lists = {each for each in used if each in plated or isinstance(names.constants.get(each), Series)}
    lists = {name} if family and FAMILIES[family].takes_list() else lists | {name}

    def with_index(node: Expr) -> Expr:
        if isinstance(node, Name) and node.name in lists:
            return Index(node.name, (Name(plate.index),))
        return node if is_over_rows(node) else node.with_children(tuple(map(with_index, node.children())))

    return replace(statement.mapped(with_index), loops=(plate,))


def _without_aggregate(node: Expr) -> Expr:
    return number(0) if is_over_rows(node) else node


def _with_shared_indices(statements: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    """`θ[j] … for j in 1..8` and `y[i] ~ Normal(θ[i], 1) for i in 1..8` are on one plate, so they get one index."""
    first: dict[str, Plate] = {}
    shared = []
    for statement in statements:
        if len(statement.loops) == 1:
            (loop,) = statement.loops
            nodes = (node for node in statement.nodes if not is_picked(node, names.constants))
            bases = [node.name for node in nodes if isinstance(node, Index)]
            plate = next((first[base] for base in bases if base in first), loop)
            if replace(plate, index=loop.index) == loop and plate.index not in statement.mentioned:
                renamed = statement.mapped(partial(substitute, values={loop.index: Name(plate.index)}))
                statement = replace(renamed, loops=(plate,))
            first = dict.fromkeys(bases, statement.loops[0]) | first
        shared.append(statement)
    return shared


def _indexed_targets(statement: Statement) -> list[str]:
    targets = (statement.target,) if isinstance(statement, Assignment) else statement.declares()
    return [target.name for target in targets if isinstance(target, Index)]


def _require_equal_lengths(looped: Sequence[Statement], names: Vocabulary) -> None:
    """A list must be as long as the furthest that plates read it: a longer one is a mistake too."""
    furthest: dict[str, tuple[int, Statement]] = {}
    computed: set[str] = set()
    for statement in looped:
        ends: dict[Expr, int] = {Name(loop.index): loop.span[-1] for loop in statement.loops if loop.span}
        for node in statement.nodes:
            if isinstance(node, Index) and isinstance(names.constants.get(node.name), Series):
                names.used.add(node.name)
                if node.indices[0] not in ends:
                    computed.add(node.name)
                elif ends[node.indices[0]] > furthest.get(node.name, (0,))[0]:
                    furthest[node.name] = (ends[node.indices[0]], statement)
            if isinstance(node, Index):
                names.used.update(names_in(*node.indices))
    for name, (end, statement) in furthest.items():
        series = names.constants[name]
        if isinstance(series, Series) and len(series) != end and name not in computed:
            raise ModelError("model.list_length", name=name, length=len(series), end=end, place=statement.place)


def _regular_plates(
    statements: Sequence[Statement], names: Vocabulary, lengths: Mapping[str, int]
) -> dict[str, tuple[Plate, ...]] | None:
    """Each plated variable's plates, if every line treats all members of a plate alike."""
    plated = {name for statement in statements for name in _indexed_targets(statement)}
    vectors = {name for each in statements for name in names_in(*each.declares())} - plated
    plates: dict[str, tuple[Plate, ...]] = {}
    for statement in statements:
        loops: dict[Expr, Plate] = {Name(loop.index): loop for loop in statement.loops}
        if loops and (isinstance(statement, TableLine) or any(each.low != number(1) for each in statement.loops)):
            return None
        for node in statement.nodes if loops else ():
            if not isinstance(node, Index) or node.name in (*names.constants, *names.symbols):
                continue
            if is_picked(node, names.constants) and node.name in plated and node.indices[0].children()[0] in loops:
                continue
            if node.name in vectors or node.name not in plated or not all(index in loops for index in node.indices):
                return None
            own = tuple(loops[index] for index in node.indices)
            if plates.setdefault(node.name, own) != own or (len(own) > 1 and node.name in lengths):
                return None
        if loops and not isinstance(statement, ArrowLine):
            targets = _indexed_targets(statement)
            if not targets or len(plates.get(targets[0], ())) != len(loops):
                return None
            if isinstance(statement, Assignment) and targets[0] in names.domains:
                return None
    lines = (each for each in statements if not isinstance(each, LabelLine))
    uses = Counter(name for each in lines for name in each.mentioned)
    if any(_names_a_member(statement, uses, plates, lengths) for statement in statements):
        return None
    return {name: own for name, own in plates.items() if name in names.domains}


def _is_over_unknowns(node: Expr, lengths: Mapping[str, int]) -> bool:
    return is_aggregate(node) and not any(spell(each) in lengths for each in node.children())


def _names_a_member(
    statement: Statement, uses: Counter[str], plates: Mapping[str, tuple[Plate, ...]], lengths: Mapping[str, int]
) -> bool:
    if isinstance(statement, LabelLine | FileNode) or (isinstance(statement, NamesLine) and statement.key == "symbols"):
        return False
    mentioned = statement.mentioned
    if isinstance(statement, Assignment) and uses[mentioned[0]] == 1:
        # `d = θ1 - θ2` only asks about members, unless the model goes on to use it.
        mentioned = mentioned[:1]
    elif any(
        name in plates for node in statement.nodes if _is_over_unknowns(node, lengths) for name in names_in(node)
    ) or any(isinstance(node, MemberRange) and node.name in plates for node in statement.nodes):
        return True
    families = (family_of(name, depth) for name in mentioned for depth in (1, 2, 3))
    return any(family and within(family[1], plates.get(family[0], ())) for family in families)


def _written_out(
    statements: Sequence[Statement], looped: Sequence[Statement], names: Vocabulary
) -> Iterator[Statement]:
    """Those that are not among `looped` stay as they are."""
    for statement in looped:
        if size_of(statement.loops) is None:
            raise NotationError("model.symbolic_bounds", place=statement.place)
    with at(looped[0].place):
        require_unrollable(max(size_of(statement.loops) or 0 for statement in looped))
        require_few_parts(sum((size_of(each.loops) or 0) * len(each.nodes) for each in looped))
    chosen = set(map(id, looped))
    families: dict[str, int] = {}
    declared: dict[str, None] = {}
    for statement in statements:
        if statement.loops and id(statement) not in chosen:
            yield statement
            continue
        families |= {each.name: len(each.indices) for each in statement.declares() if isinstance(each, Index)}
        with at(statement.place):
            for position in positions(statement.loops):
                copy = statement
                if statement.loops:
                    change = partial(at_indices, values=position, constants=names.constants)
                    copy = replace(statement.mapped(change), loops=())
                declared |= dict.fromkeys(names_in(*copy.declares()))
                require_unrollable(len(declared))
                yield copy
    for base, depth in families.items():
        found = ((family[1], name) for name in declared if (family := family_of(name, depth)) and family[0] == base)
        names.members[base] = tuple(name for _, name in sorted(found))
