"""`A - B` where an event is due: A happens and B does not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from bayes_core.errors import NotationError
from bayes_core.model.expressions import Binary, Compare, Expr, Is, Logic, Name, Not
from bayes_core.model.model import Distribution, Model
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.spellings.tokens import Bracket, Lexeme

_ENDS_OF_EVENTS = ("name", "close", "postfix")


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


def refuse_unbracketed_difference(tokens: Sequence[Lexeme]) -> None:
    """Books do not agree on what `A ∪ B - C` and `A - B ∩ C` take away."""
    signs: dict[Bracket, str] = {}
    for before, token in pairwise(tokens):
        if token.text in ("|", ","):
            signs[token.bracket] = ""
        elif token.text in ("-", "∧", "∨") and token.bracket.holds_events and not token.comparisons:
            seen = signs[token.bracket] = signs.get(token.bracket, "") + token.text * (before.kind in _ENDS_OF_EVENTS)
            if not token.bracket.beside and re.search("-.*[∧∨]|∨.*-", seen):
                raise NotationError("spellings.difference_order")
