"""Rewrites what books print into what the grammar reads, where that depends on the place or on the other lines."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from unicodedata import normalize

from bayes_core.errors import at
from bayes_core.model.names import canonical
from bayes_core.notation.parsing.lines import Line, OptionLine
from bayes_core.notation.spellings.book_lines import in_plain_lines, one_statement_each
from bayes_core.notation.spellings.event_algebra import (
    events_and_names,
    with_counts,
    with_intersections,
    with_sample_space,
)
from bayes_core.notation.spellings.products import with_products
from bayes_core.notation.spellings.set_differences import refuse_unbracketed_difference
from bayes_core.notation.spellings.tokens import Lexeme, joined, lexemes

_BEFORE_A_TERM = frozenset(("(", ",", "|", "and", "or", "∧", "∨"))
_DECLARING = frozenset(("=", "~", "∝", "propto", "in", "∈", "->", "→"))
_AFTER_A_TERM = frozenset((")", "}", ",", "|", "and", "or", "∧", "∨"))
_WORD = re.compile(r"[^\W\d_]+")
_LETTER = re.compile(r"[^\W\d_]|\(")
_SIGN = re.compile(r"[+^]|-(?!>)")
# Where `EF` or `Eᶜ F` may stand.
_SET_ALGEBRA = re.compile(r"(?:[A-Z\d₀-₉ᶜ')]|\^c) *[A-Z]")
_RAISED_STATE = re.compile(r"(?<!\w)([a-df-z])(\^\d|[⁰¹²³⁴-⁹])(?= *[,|)}:])")
_GREEK_PAIR = re.compile(r"[α-ω][^\W\d_]|[^\W\d_][α-ω]|[α-ω]\d[^\W\d_]")


def respell(lines: list[Line], options: Sequence[OptionLine] = ()) -> None:
    """Changes the text of each line and of its rows. A line that says two things becomes two."""
    lines[:] = [each for line in lines for each in one_statement_each(line)]
    _lower_raised_states(lines)
    assigned = {line.text.partition("=")[0].strip() for line in lines}
    words = {word for line in lines for word in _WORD.findall(line.text)}
    lines[:] = [each for line in lines for each in in_plain_lines(line, assigned, words)]
    if any("{" in line.text for line in lines):
        lines[:] = with_sample_space(lines)
    lines[:] = with_counts(lines)
    every = (each for line in lines for each in (line, *line.rows))
    tokenized = [(line, lexemes(line.text)) for line in every if _LETTER.search(line.text)]
    names = {name for _, tokens in tokenized for name in _value_names(tokens)}
    # A named table, such as U(W) = …, is no factor of a product, and f in P(A, B) ∝ f(A, B) is no probability.
    names -= {canonical(tokens[0].text) for _, tokens in tokenized if _names_a_table(tokens)}
    densities = {"f", "π"} - {name for _, tokens in tokenized for name in _potentials(tokens)}
    signed = (tokens for line, tokens in tokenized if "+" in line.text)
    are_states = any(_is_signed_state(*each) for tokens in signed for each in pairwise(tokens))
    has_products = any(_SET_ALGEBRA.search(line.text) for line in lines)
    events, own = events_and_names(tokenized, options) if has_products else (set(), set())
    for line, tokens in tokenized:
        with at(line.place):
            plain = _with_complements(_with_signs(tokens, are_states=are_states)) if _SIGN.search(line.text) else tokens
            if "-" in line.text:
                refuse_unbracketed_difference(plain)
            plain = with_intersections(plain, events, own) if events else plain
            line.text = joined(_with_densities(with_products(plain, names), densities))


def _lower_raised_states(lines: Sequence[Line]) -> None:
    """`g^3` is a state of G, where g is nothing else."""
    every = [each for line in lines for each in (line, *line.rows)]
    if not any(_RAISED_STATE.search(line.text) for line in every):
        return
    words = {word for line in every for word in re.findall(r"\w+", _RAISED_STATE.sub("", line.text))}

    def lowered(state: re.Match[str]) -> str:
        is_state = state[1] not in words and state[1].upper() in words
        return state[1] + normalize("NFKC", state[2][-1]) if is_state else state[0]

    for line in every:
        line.text = _RAISED_STATE.sub(lowered, line.text)


def _value_names(tokens: Sequence[Lexeme]) -> set[str]:
    """A run of letters such as `λt` counts only before `=` or `~`, or in a list of states: it may be a product."""
    found = set()
    outermost = ((at, each) for at, each in enumerate(tokens) if each.bracket.outer is None)
    sign = next((at for at, each in outermost if each.text in _DECLARING), 0)
    for position, token in enumerate(tokens):
        if token.kind != "name" or (position + 1 < len(tokens) and tokens[position + 1].text == "("):
            continue
        if position < sign or token.bracket.opening == "{" or not _GREEK_PAIR.search(token.text):
            name = canonical(token.text)
            found |= {name, name.partition("_")[0]}
    return found


def _names_a_table(tokens: Sequence[Lexeme]) -> bool:
    is_applied = len(tokens) > 1 and tokens[1].text == "(" and "=" in tokens[0].bracket.signs
    return is_applied and tokens[0].text not in ("p", "f", "π")


def _potentials(tokens: Sequence[Lexeme]) -> set[str]:
    if tokens[0].text not in ("P", "p", "Pr") or not tokens[0].bracket.signs & {"∝", "propto"}:
        return set()
    return {token.bracket.function for token in tokens[2:] if token.text == "("}


def _with_densities(tokens: list[Lexeme], densities: Collection[str]) -> list[Lexeme]:
    for name, following in pairwise(tokens):
        if name.text in densities and following.text == "(":
            name.text = "p"
    return tokens


def _is_signed_state(token: Lexeme, after: Lexeme) -> bool:
    return token.bracket.opening == "{" and (token.text == '"+"' or (token.text == "+" and after.text in (",", "}")))


def _with_signs(tokens: list[Lexeme], *, are_states: bool) -> list[Lexeme]:
    """A test's result: `+` and `-` alone or as states, and `T+` and `T-`."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.text not in ("+", "-") or after.text not in _AFTER_A_TERM:
            continue
        if are_states and before.text in (*_BEFORE_A_TERM, "=", "{"):
            token.text = f'"{token.text}"'
        elif token.bracket.holds_events and before.text == "=":
            token.text = "true" if token.text == "+" else "false"
        elif token.bracket.holds_events and before.text in _BEFORE_A_TERM:
            token.text = '"+"' if token.text == "+" else '¬"+"'
        elif token.bracket.holds_events and before.kind == "name" and not (token.comparisons or token.space):
            token.text = "" if token.text == "+" else "ᶜ"
    return tokens


def _with_complements(tokens: list[Lexeme]) -> list[Lexeme]:
    """Where an event is expected, `A^c` and `-a` are its opposite. In a comparison they are arithmetic."""
    is_case = False
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.bracket.outer is None and token.text in ("|", "~"):
            is_case = token.text == "|"
        if token.comparisons if is_case else not token.bracket.holds_events or _is_compared(token):
            continue
        if token.text == "^" and after.text in ("c", "C"):
            token.text, after.text, after.kind, after.space = "", "ᶜ", "postfix", ""
        elif token.text == "-" and before.text in _BEFORE_A_TERM and after.kind == "name" and after.text.islower():
            token.text = "¬"
    return tokens


def _is_compared(token: Lexeme) -> bool:
    """Whether it stands in a comparison, or in the quantity of E(… | …) and its like."""
    bracket = token.bracket
    if not bracket.function:
        return bool(token.comparisons or bracket.beside)
    return bool(token.comparisons) or token.comparisons is bracket.quantity
