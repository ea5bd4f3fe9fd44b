"""`θ ~ MVN(mean, covariance)` with a known covariance, as each member's Normal given those before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, at
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Expr, Index, Name, Number, names_in, number
from bayes_core.model.model import Plate
from bayes_core.model.names import member_name
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import minus, plus, times
from bayes_core.notation.data.data_syntax import JointNormal, declared_in, plain_assignments, with_numbers
from bayes_core.notation.resolving.known_lists import as_number
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, Assignment, LawLine, Statement, Syntax, keyword_argument, target_name
from bayes_core.numerics.sweep import sweep
from bayes_core.structs import replace

_SPELLINGS = ("mvn", "mvnormal", "multinormal", "multivariatenormal")


def with_joint_normals(statements: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    lines: list[Statement] = []
    matrices: set[str] = set()
    for line in statements:
        law = line.rivals[0] if isinstance(line, LawLine) else None
        if isinstance(line, LawLine) and isinstance(law, Apply) and law.function.lower().replace("_", "") in _SPELLINGS:
            with at(line.place):
                lines += _chain(line, law, statements, names)
            matrices.update(each.name for each in law.arguments[1:] if isinstance(each, Name))
        else:
            lines.append(line)
    names.used |= matrices
    return [each for each in lines if not (isinstance(each, Assignment) and target_name(each) in matrices)]


def refuse_setting_some_members(set_by_do: Sequence[str], names: Vocabulary) -> None:
    """The arrows among the members only follow their order, so an intervention must not run along them."""
    for line in (each for each in names.typed.restated if set_by_do and isinstance(each, JointNormal)):
        members = [member_name(line.names[0], [k + 1]) for k in range(len(line.mean))]
        if 0 < len(own := [each for each in members if each in set_by_do]) < len(members):
            raise NotationError("combined.do_joint_normal", name=line.names[0], member=own[0])


def _items(node: Expr, statements: Sequence[Statement]) -> tuple[Expr, ...] | None:
    if isinstance(node, Name) and node.name not in declared_in(statements):
        line = plain_assignments(statements).get(node.name)
        return line.values if line else None
    return node.items if isinstance(node, Syntax) and node.shape in ("[]", "()") else None


def _chain(line: LawLine, law: Apply, statements: Sequence[Statement], names: Vocabulary) -> Iterator[Statement]:
    if not isinstance(line.target, Name) or line.loops or len(line.rivals) > 1 or len(law.arguments) != 2:
        raise NotationError("functions.mvn_form")
    name, (centre, spread) = line.target.name, law.arguments
    typed = [_items(row, statements) or () for row in _items(spread, statements) or ()]
    size = len(typed)
    if size < 2 or any(len(row) != size for row in typed):
        raise NotationError("functions.mvn_matrix", text=spell(spread))
    if size > limits.JOINT_NORMAL_MEMBERS:
        raise LimitError("functions.mvn_size", limit=limits.JOINT_NORMAL_MEMBERS)
    mean = _items(centre, statements)
    if isinstance(centre, Name):
        names.used.add(centre.name)
        mean = mean if mean and len(mean) > 1 else tuple(Name(member_name(centre.name, [k + 1])) for k in range(size))
    mean = (centre,) * size if isinstance(centre, Number) else mean
    if mean is None or len(mean) != size:
        raise NotationError("functions.mvn_mean", text=spell(centre), size=size)
    covariance = [[_known(cell, statements, names) for cell in row] for row in typed]
    if any(covariance[i][j] != covariance[j][i] for i in range(size) for j in range(i)):
        raise ModelError("functions.mvn_symmetric")
    members = [Name(member_name(name, [k + 1])) for k in range(size)]
    for k, (weights, variance) in enumerate(_regressions(covariance)):
        location = mean[k]
        for j, weight in enumerate(weights):
            term = times(number(abs(weight)), minus(members[j], mean[j]))
            location = plus(location, term) if weight > 0 else minus(location, term)
        normal = Apply("Normal", (location, keyword_argument("var", number(variance))))
        loop = Plate("#", number(k + 1), number(k + 1))
        yield replace(line, target=Index(name, (Name("#"),)), rivals=(normal,), stated=(), loops=(loop,))
    yield JointNormal(place=line.place, layer=line.layer, names=(name,), mean=mean, covariance=tuple(typed))


def _known(cell: Expr, statements: Sequence[Statement], names: Vocabulary) -> Fraction:
    cell = with_numbers(cell, statements, names.used)
    if unknown := names_in(cell):
        raise NotationError("functions.mvn_unknown", name=unknown[0])
    return as_number(evaluate_scalar(cell, {})).value


def _regressions(covariance: Sequence[Sequence[Fraction]]) -> Iterator[tuple[list[Fraction], Fraction]]:
    """Each member's coefficients on those before it, and the variance that is left."""
    matrix = np.array(covariance, dtype=object)
    for k in range(len(matrix)):
        if matrix[k, k] <= 0:
            raise ModelError("functions.mvn_definite")
        yield list(matrix[:k, k]), matrix[k, k]
        sweep(matrix, k)
