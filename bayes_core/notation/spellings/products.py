"""Writes the `*` that books leave out: `2θ`, `β x[i]`, `θ^k (1 - θ)^(n - k)`, `λt`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from bayes_core.errors import NotationError
from bayes_core.messages import Message
from bayes_core.model.names import canonical
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.spellings.tokens import PROBABILITY_LETTERS, Bracket, Lexeme
from bayes_core.structs import replace

# Before a bracket these are functions, even where a variable has the same name.
_FUNCTIONS = re.compile(
    r"E|V|Pr?|var|sd|cov|corr|mean|mode|median|quantile|sum|count|min|max|exp|log|ln|sqrt|abs|logit|logistic|do|odds"
    r"|map|mle|bf|ci|hdi|column|standardize|parents|children|blanket"
)
_GREEK = re.compile("[α-ωΑ-Ω]")
_ARROWS = frozenset(("->", "<->", "--", "→", "←", "↔"))
_POWERS = ("^", "**")
_INEQUALITIES = frozenset(("<", ">", "<=", ">=", "≤", "≥"))


def with_products(tokens: list[Lexeme], names: Collection[str]) -> list[Lexeme]:
    """`names` are those that stand for a value somewhere in the block."""
    if not tokens or tokens[0].bracket.signs & _ARROWS:
        return tokens
    tokens = [part for token in tokens for part in _factors_of(token, names)]
    written = tokens[:1]
    # For each bracket, the sign that the present factor follows: "/", "^" or "^-".
    signs: dict[Bracket | None, str] = {}
    for at, (left, right) in enumerate(pairwise(tokens)):
        level = right.bracket.outer if right.kind == "open" else right.bracket
        if left.kind in ("sign", "other"):
            signs[left.bracket] = _sign_in_force(signs.get(left.bracket, ""), left, tokens[at - 1])
        if _is_product(left, right, names, is_first=at == 0):
            following = tokens[at + 2].text if at + 2 < len(tokens) else ""
            _require_clear(signs.pop(level, ""), left, right, is_call=right.kind == "name" and following == "(")
            written.append(replace(right, kind="other", text="*", space=" "))
            right = replace(right, space=" ")
        written.append(right)
    return written


def _sign_in_force(before: str, sign: Lexeme, previous: Lexeme) -> str:
    if sign.text in _POWERS:
        return before if before == "/" else "^"
    if sign.text == "-" and previous.text in (*_POWERS, "/"):
        return before if before == "/" else "^-"
    return "/" if sign.text == "/" else ""


def _factors_of(token: Lexeme, names: Collection[str]) -> Iterator[Lexeme]:
    """`nθ` is two factors if it is no name itself, and each of its halves is."""
    text = token.text
    if token.kind == "name" and 1 < len(text) < 12 and _GREEK.search(text) and canonical(text) not in names:
        cuts = [at for at in range(1, len(text)) if canonical(text[:at]) in names and canonical(text[at:]) in names]
        if len(cuts) == 1:
            yield replace(token, text=text[: cuts[0]])
            token = replace(token, text=text[cuts[0] :], space="")
    yield token


def _is_product(left: Lexeme, right: Lexeme, names: Collection[str], *, is_first: bool) -> bool:
    if left.kind not in ("number", "name", "close", "postfix") or not (right.kind == "name" or right.text == "("):
        return False
    if left.bracket.opening == "{" and not left.bracket.function:
        return False
    if left.kind == "name" and right.text == "(":
        return not is_first and _is_factor(left.text, right.bracket, names)
    if not right.space:
        return True
    # A space may stand for a forgotten comma, as in P(A | X=1 Y=2).
    if left.bracket.holds_events and _INEQUALITIES.isdisjoint(left.comparisons):
        return False
    return len(left.comparisons) <= 1 and left.text not in ("0", "1") and not (is_first and left.kind == "name")


def _is_factor(name: str, bracket: Bracket, names: Collection[str]) -> bool:
    if canonical(name) not in names or bracket.signs & {",", "|"}:
        return False
    if _FUNCTIONS.fullmatch(name) or (len(name) > 1 and (_FUNCTIONS.fullmatch(name.lower()) or family_named(name))):
        return False
    if name in PROBABILITY_LETTERS:
        return bool(bracket.signs & {"+", "-"}) and bracket.signs <= set("+-*/^")
    return True


def _require_clear(sign: str, left: Lexeme, right: Lexeme, *, is_call: bool) -> None:
    """A weight such as `1/2 Beta(1, 1)` and a power such as `θ^2 (1 - θ)` have one reading."""
    text = "(…)" if right.text == "(" else right.text
    slots = {"left": "(…)" if left.kind in ("close", "postfix") else left.text, "right": text}
    is_weight = left.kind == "number" and is_call and right.space
    if sign == "/" and not (is_weight and (right.text in PROBABILITY_LETTERS or family_named(right.text))):
        raise NotationError(Message("spellings.product_after_slash", **slots))
    if left.kind != "close" and (sign == "^-" or (sign == "^" and right.kind == "name" and not right.space)):
        raise NotationError(Message("spellings.product_in_exponent", sign=sign[1:], **slots))
