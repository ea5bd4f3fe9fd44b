"""Reads `decision:`, and the questions about one: `max`, `argmax`, `min`, `argmin` and `VPI`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from bayes_core.errors import ModelError, NotationError, at
from bayes_core.model import questions as q
from bayes_core.model.expressions import Expr, Name
from bayes_core.model.model import Model
from bayes_core.model.spelling import spell
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, Statement, Syntax
from bayes_core.structs import replace

OPTIMA: dict[str, q.Optimum] = {"max": "max", "argmax": "argmax", "min": "min", "argmin": "argmin"}
_SAYS_LOSS = re.compile(r"L\d*|(?i:.*(loss|cost|regret|손실|비용).*)")


class DecisionLine(Statement, frozen=True, kw_only=True):
    names: tuple[Expr, ...]

    def declares(self) -> tuple[Expr, ...]:
        return tuple(name for name in self.names if isinstance(name, Name))


def with_decision(model: Model, statements: Sequence[Statement]) -> Model:
    lines = [each for each in statements if isinstance(each, DecisionLine)]
    if not lines:
        return model
    with at(lines[-1].place):
        first, *others = dict.fromkeys(name for line in lines for name in line.names)
        if others:
            raise NotationError("decisions.sequence", names=list(map(spell, (first, *others))), name=spell(first))
        if not isinstance(first, Name) or first.name not in model.variables or model.variables[first.name].plates:
            raise NotationError("notation.needs_name", text=spell(first))
        name, variable = first.name, model.variables[first.name]
        if variable.law is not None:
            raise ModelError("decisions.has_law", name=name, place=variable.place)
        if variable.parents:
            raise ModelError("decisions.has_parent", name=name, parent=variable.parents[0], place=variable.place)
        if variable.domain is None:
            raise ModelError("decisions.no_actions", name=name)
        if name in model.data:
            raise ModelError("decisions.has_value", name=name, place=model.data[name].place)
    return replace(model, decision=name)


def is_about_decision(node: Apply) -> bool:
    """`max(A, E(U))`, as opposed to the greater of two answers."""
    function = node.function.lower()
    is_optimum = function in OPTIMA and bool(node.arguments) and isinstance(node.arguments[0], Name)
    return is_optimum or function in ("argmax", "argmin", "vpi")


def read_about_decision(node: Apply, model: Model, names: Vocabulary, read: Callable[[Apply], q.Query]) -> q.Query:
    if model.decision is None:
        raise NotationError("decisions.none", function=node.function)
    if node.function.lower() == "vpi":
        return _information_value(node, names, read)
    match node.arguments:
        case (Name(name), Apply() as inner) if name == model.decision and not node.given:
            expected = read(inner)
            if isinstance(expected, q.Probability) and len(expected.subject.items) == 1 and not expected.subject.free:
                expected = read(Apply("E", inner.arguments, inner.given))
            if isinstance(expected, q.Summary) and expected.statistic == "E":
                if name in (term.name for term in (*expected.given.fixed, *expected.given.actions)):
                    raise NotationError("decisions.already_chosen", name=name)
                given = q.Terms(tuple(term for term in expected.given.items if term != q.Free(name)))
                return q.BestAction(OPTIMA[node.function.lower()], name, replace(expected, given=given))
    raise NotationError("decisions.optimum", function=node.function, name=model.decision)


def _information_value(node: Apply, names: Vocabulary, read: Callable[[Apply], q.Query]) -> q.InformationValue:
    if len(node.arguments) < 2:
        raise NotationError("decisions.information")
    *seen, utility = node.arguments
    if isinstance(utility, Name) and _SAYS_LOSS.fullmatch(utility.name):
        raise NotationError("decisions.loss", name=utility.name, seen=list(map(spell, seen)))
    listed = [each for item in seen for each in (item.items if isinstance(item, Syntax) else (item,))]
    expected = read(Apply("E", (utility,), node.given))
    assert isinstance(expected, q.Summary)
    return q.InformationValue("VPI", (*map(Name, names.variables_in(listed)), expected.quantity), expected.given)
