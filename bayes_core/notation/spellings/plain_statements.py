"""Reduces the statements of a regression to plain ones, before the model is built."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from bayes_core.errors import NotationError
from bayes_core.model.expressions import Expr, Index, Name, names_in, rewrite, walk
from bayes_core.model.names import member_name
from bayes_core.model.spelling import spell
from bayes_core.notation.data.columns import FileColumn
from bayes_core.notation.data.data_syntax import FunctionPrior, JointNormal, Loaded, TypedLine, given_names
from bayes_core.notation.data.data_table import with_columns
from bayes_core.notation.data.groups import with_groups
from bayes_core.notation.files import Origin
from bayes_core.notation.resolving.values import is_standardized
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.aliases import Aliases
from bayes_core.notation.spellings.error_terms import with_error_terms_as_laws
from bayes_core.notation.spellings.implied_plates import with_implied_loops
from bayes_core.notation.spellings.joint_normal import with_joint_normals
from bayes_core.notation.syntax import Assignment, DomainLine, KernelLine, LawLine, Statement, TableLine, target_name


def in_plain_statements(
    statements: Sequence[Statement], asked: Sequence[Statement], names: Vocabulary
) -> list[Statement]:
    lines = with_joint_normals(with_error_terms_as_laws(statements, asked), names)
    if any(each.layer > 0 for each in lines):
        lines = _without_replaced_priors(lines)
    defining = (each for each in lines if isinstance(each, LawLine | KernelLine | Assignment))
    top: dict[str, int] = {}
    for line in defining:
        if not isinstance(line, Assignment) or line.used:
            name = target_name(line)
            top[name] = max(top.get(name, 0), line.layer)
    names.typed.restated = [
        each for each in lines if isinstance(each, TypedLine) and top.get(each.names[0]) == each.layer
    ]
    ranged = {target_name(each) for each in lines if isinstance(each, DomainLine) and each.layer >= 0}
    # A range that only a function implies gives way to the author's.
    lines = [
        each
        for each in lines
        if not isinstance(each, TypedLine) and not (each.layer < 0 and names_in(*each.declares())[0] in ranged)
    ]
    _refuse_observed_functions(lines, asked, names)
    lines = with_columns(lines, asked, names)
    if names.typed.rows:
        # Only now are the lists known that give `y_i ~ …` its range.
        lines = list(map(Aliases.of(lines).settled, with_implied_loops(lines)))
    return with_groups(_with_named_lists(lines), names)


def _without_replaced_priors(statements: Sequence[Statement]) -> list[Statement]:
    """After `use:`, a prior on logit(p) and one on p replace each other, and a joint prior goes as a whole."""
    laws = [each for each in statements if isinstance(each, LawLine | KernelLine | TableLine)]
    newest = {target_name(each): each for each in sorted(laws, key=lambda each: each.layer)}
    replaced: set[int] = set()
    for line in statements:
        tied: list[str] = []
        if isinstance(line, KernelLine) and len(line.joint) > 1:
            used = names_in(line.expression)
            tied = [name for name in names_in(*line.joint) if name in used or name.removesuffix("²") in used]
        elif isinstance(line, JointNormal) and newest[line.names[0]].layer == line.layer:
            tied = [member_name(line.names[0], [k + 1]) for k in range(len(line.mean))]
        elif isinstance(line, FunctionPrior) and line.auxiliary and (law := newest.get(line.names[0])):
            if law.layer > line.layer:
                replaced |= {id(each) for each in statements if (each.place, each.layer) == (line.place, line.layer)}
            replaced |= {id(each) for each in laws if target_name(each) == line.names[0] and each.layer < line.layer}
        anew = [name for name in tied if name in newest and newest[name].layer > line.layer]
        if anew and (kept := [name for name in tied if name not in anew]):
            raise NotationError("spellings.part_of_joint", name=anew[0], others=kept, place=newest[anew[0]].place)
    return [each for each in statements if id(each) not in replaced]


def _refuse_observed_functions(statements: Sequence[Statement], asked: Sequence[Statement], names: Vocabulary) -> None:
    """In `sqrt(y) ~ …` the unknown is the function's value, so y itself can have no data."""
    for line in names.typed.restated:
        if isinstance(line, FunctionPrior) and line.auxiliary and line.names[0] in given_names(asked):
            text = spell(line.subjects[0])
            raise NotationError("functions.observed", text=text, name=line.names[0], place=line.place)


def _with_named_lists(statements: Sequence[Statement]) -> list[Statement]:
    """`standardize(x)` inside a formula becomes a list of its own, z_x, which the page can state."""
    taken = {name for each in statements for name in each.mentioned}
    named: dict[Expr, Assignment] = {}

    def by_name(node: Expr, line: Statement) -> Expr:
        if not _needs_a_name(node):
            return node
        whole = rewrite(node, lambda each: Name(each.name) if isinstance(each, Index) and line.loops else each)
        if whole not in named:
            column = node.items if isinstance(node, Loaded) else None
            name = column.header if isinstance(column, FileColumn) else "_".join(("z", *names_in(whole)))
            while name in taken:
                name += "'"
            taken.add(name)
            named[whole] = Assignment(
                place=line.place, layer=line.layer, target=Name(name), values=(whole,), origin=Origin()
            )
        indices = next((each.indices for each in walk(node) if isinstance(each, Index) and line.loops), None)
        name = names_in(named[whole].target)[0]
        return Index(name, indices) if indices else Name(name)

    def inside(node: Expr, line: Statement) -> Expr:
        """A line that is nothing but the list names it already."""
        node = node.with_children(tuple(rewrite(each, partial(by_name, line=line)) for each in node.children()))
        return node if isinstance(line, Assignment) and not line.loops else by_name(node, line)

    lines = [
        line.mapped(partial(inside, line=line)) if any(_needs_a_name(node) for node in line.nodes) else line
        for line in statements
    ]
    return [*lines, *named.values()]


def _needs_a_name(node: Expr) -> bool:
    return is_standardized(node) or isinstance(node, Loaded)
