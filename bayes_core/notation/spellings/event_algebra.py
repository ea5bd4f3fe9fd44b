"""Events as books on sets write them: `EF`, `Eᶜ Fᶜ`, and `A = {2, 4, 6}` in a sample space."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from bayes_core.model.names import canonical
from bayes_core.notation.parsing.lines import Line, OptionLine
from bayes_core.notation.spellings.tokens import Lexeme, joined, lexemes
from bayes_core.structs import replace

_EVENT = re.compile(r"[A-Z](?:_?\d+|[₀-₉]+)?'?")
_PRODUCT = re.compile(rf"(?:{_EVENT.pattern}){{2,}}")
_SET = re.compile(r"(\w+) *= *(\{[^{}<>=≤≥≠|]+\})")
_COUNT = re.compile(r"n\(([^|]+)\) *= *(\d+)")
_DEFINITION = re.compile(r"\w+ *=.*(?:[<>=≤≥≠∈]| in )")


def with_sample_space(lines: Sequence[Line]) -> Iterator[Line]:
    """The outcomes of `S = {…}` are equally likely, unless S has probabilities. Other sets are events about it."""
    sets = {found[1]: found[2] for line in lines if (found := _SET.fullmatch(line.text))}
    space = next((name for name in ("Ω", "S") if name in sets), None)
    drawn = {found[1] for line in lines if (found := re.match(r"(.+?) *(?:~| in )", line.text))}
    variable = space or (drawn.pop() if len(drawn) == 1 else "")
    weighed = {found[1] for line in lines if (found := re.match(r"\w+\((\w+)\b[^()]*\) *(?:=[^=]|∝)", line.text))}
    for line in lines:
        found = _SET.fullmatch(line.text) if variable.isidentifier() else None
        if found and found[1] == space and (space in weighed or not weighed):
            yield replace(line, text=f"{space} in {found[2]}")
            if not weighed:
                yield replace(line, text=f"P({space}) ∝ 1")
        elif found and _EVENT.fullmatch(found[1]) and found[1] not in (variable, *weighed):
            yield replace(line, text=f"{found[1]} = {variable} in {found[2]}")
        else:
            yield line


def with_counts(lines: Sequence[Line]) -> list[Line]:
    """Beside `n(S) = 50`, `n(A) = 32` is a probability of 32/50."""
    counts = [(line, _COUNT.fullmatch(line.text)) for line in lines]
    whole = next((found for _, found in counts if found and found[1] in ("S", "U", "Ω")), None)
    if whole is None:
        return list(lines)
    return [
        replace(line, text=f"P({found[1]}) = {found[2]}/{whole[2]}") if found else line
        for line, found in counts
        if found is not whole
    ]


def events_and_names(
    tokenized: Sequence[tuple[Line, list[Lexeme]]], options: Sequence[OptionLine]
) -> tuple[set[str], set[str]]:
    """The names of events, and the words that are used as no product of events can be."""
    events, drawn, own = set[str](), set[str](), set[str]()
    for line, tokens in tokenized:
        signs = tokens[0].bracket.signs
        if _DEFINITION.match(line.text):
            events.add(canonical(tokens[0].text))
        is_table = "=" in signs and bool(line.rows or "," in signs or re.search(r"= *[\[(].*,", line.text))
        for at, token in enumerate(tokens):
            if token.kind != "name":
                continue
            is_term = token.bracket.holds_events and not token.comparisons
            if is_term:
                events.add(canonical(token.text))
            is_child = at == 2 and "=" in signs and "|" in token.bracket.signs
            if not is_term or is_table or is_child or tokens[at - 1].text in ("¬", "not", "~"):
                own.add(token.text)
            if token.bracket.outer is None and signs & {"~", "in", "∈"} and not _DEFINITION.match(line.text):
                drawn.add(canonical(token.text))
    own |= {word for each in options if each.key != "title" for word in re.findall(r"\w+", each.target or each.value)}
    own |= {name.upper() for name in events if name.islower()} | ({"AB"} if "O" in events else set())  # a blood group
    is_stated = any("=" in tokens[0].bracket.signs for _, tokens in tokenized)
    if not is_stated or any(each.key == "use" for each in options):
        return set(), own
    return events - drawn, own


def with_intersections(tokens: list[Lexeme], events: Collection[str], own: Collection[str]) -> list[Lexeme]:
    def is_event(text: str) -> bool:
        return all(canonical(each) in events or canonical(each.rstrip("'")) in events for each in _factors(text, own))

    written: list[Lexeme] = []
    for token in tokens:
        if not written or not token.bracket.holds_events or token.comparisons or token.bracket.beside:
            written.append(token)
            continue
        before = written[-1]
        ends_event = before.text in ("ᶜ", ")") or before.kind == "event"
        if token.kind == "name" and is_event(token.text):
            is_joined = ends_event and bool(_EVENT.match(token.text)) and not token.text[1:2].islower()
            token.text, token.kind = " ∧ " * is_joined + " ∧ ".join(_factors(token.text, own)), "event"
        written.append(token)
    return lexemes(joined(written))


def _factors(text: str, own: Collection[str]) -> list[str]:
    return _EVENT.findall(text) if text not in own and _PRODUCT.fullmatch(text) else [text]
