"""A line as tokens, each with its brackets and its clause, for the spellings that depend on where they stand."""

from __future__ import annotations

import re

from msgspec import Struct, field

_TOKEN = re.compile(
    r"""(?P<string>"[^"]*")
    |(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?:\ ?%)?)
    |(?P<sign>_\|\|_|(?:in|not|and|or|for|vs|propto|mod)\b|<->|->|--|\*\*|[<>!=~]=|\.\.\.?)
    |(?P<name>[Ll]og-[Nn]ormal|[^\W\d_²³¹⁰-₉¼-¾ᶜ](?:[^\W²³¹⁰-ⁿ¼-¾ᶜ]|[\u0300-\u036f])*['′’]*)
    |(?P<postfix>⁻?[⁰¹²³⁴-⁹]+|[ᶜ!])
    |(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<other>\S)""",
    re.VERBOSE,
)
_SEPARATORS = frozenset((",", "|", "and", "or", "∧", "∨", "△", "for", "~", "≈", "~=", "∝", "propto"))
_COMPARISONS = frozenset(("=", "==", "!=", "≠", "<", ">", "<=", ">=", "≤", "≥", "in", "∈", "∉"))
PROBABILITY_LETTERS = ("P", "p", "Pr", "f", "π")
_OF_EVENTS = (*PROBABILITY_LETTERS, "do", "BF", "odds", "MPE")


class Bracket(Struct, eq=False):
    """What stands between two brackets, or a whole line. `function` is the name just before the opening one."""

    opening: str = ""
    function: str = ""
    outer: Bracket | None = None
    # The function of the nearest bracket that has one.
    within: str = ""
    signs: set[str] = field(default_factory=set)
    # Those of the clause that is being read.
    comparisons: list[str] = field(default_factory=list)
    # Those of the clause that holds it, within the nearest function.
    beside: list[str] = field(default_factory=list)
    # The comparisons of its first clause, where that is a quantity and not an event.
    quantity: list[str] | None = None

    @property
    def holds_events(self) -> bool:
        if self.function:
            return self.function in _OF_EVENTS or "|" in self.signs
        return self.opening == "(" and self.within in _OF_EVENTS


class Lexeme(Struct, eq=False):
    """`bracket` is the one that it stands in, or that it opens. `comparisons` are those of its clause."""

    kind: str
    text: str
    space: str
    bracket: Bracket
    comparisons: list[str]


def lexemes(text: str) -> list[Lexeme]:
    found: list[Lexeme] = []
    bracket, done = Bracket(), 0
    for match in _TOKEN.finditer(text):
        kind, word, comparisons = match.lastgroup or "", match[0], bracket.comparisons
        if kind == "open":
            bracket = Bracket(word, found[-1].text if found and found[-1].kind == "name" else "", bracket)
            bracket.within = bracket.function or (bracket.outer.within if bracket.outer else "")
            bracket.beside = comparisons if not bracket.outer or bracket.outer.function else bracket.outer.beside
            bracket.quantity = None if bracket.function in _OF_EVENTS else bracket.comparisons
        elif kind == "close" and bracket.outer:
            bracket = bracket.outer
            comparisons = bracket.comparisons
        elif kind in ("sign", "other"):
            bracket.signs.add(word)
            if word in _SEPARATORS:
                bracket.comparisons = []
            elif word in _COMPARISONS:
                comparisons.append(word)
        found.append(Lexeme(kind, word, text[done : match.start()], bracket, comparisons))
        done = match.end()
    return found


def joined(tokens: list[Lexeme]) -> str:
    return "".join(token.space + token.text for token in tokens)
