"""`A - B` where an event is due: A happens and B does not."""

from __future__ import annotations

from bayes_core.model.expressions import Binary, Compare, Expr, Is, Logic, Name, Not
from bayes_core.model.model import Distribution, Model
from bayes_core.notation.resolving.vocabulary import Vocabulary


def with_set_differences(term: Expr, model: Model, names: Vocabulary) -> Expr:
    def is_event(node: Expr) -> bool:
        """A Bernoulli variable is a number, so its difference from another is one too."""
        if not isinstance(node, Name):
            return isinstance(node, Logic | Not)
        if node.name in names.definitions:
            return isinstance(names.definitions[node.name].expression, Is | Compare | Logic | Not)
        states, variable = names.states(node), model.variables.get(node.name)
        return bool(states and states.yes_no and variable and not isinstance(variable.law, Distribution))

    def plain(node: Expr) -> Expr:
        if isinstance(node, Logic | Not):
            return node.with_children(tuple(map(plain, node.children())))
        if isinstance(node, Binary) and node.operator == "-":
            left, right = map(plain, node.children())
            return Logic("and", (left, Not(right))) if is_event(left) and is_event(right) else node
        return node

    return plain(term)


def is_set_difference(term: Expr) -> bool:
    """Before the variables are known, capitals tell it from a slip such as `x-ray` or `R_t-1`."""
    if not (isinstance(term, Binary) and term.operator == "-"):
        return False
    return all(isinstance(each, Logic) or (isinstance(each, Name) and each.name.isupper()) for each in term.children())
