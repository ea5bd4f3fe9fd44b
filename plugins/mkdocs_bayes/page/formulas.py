"""What a page's formulas share: the commands that they define, and the numbers of the lines that they label."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from msgspec import Struct, field

from bayes_core.errors import BayesError, NotationError, did_you_mean
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.render.tex.macros import Macro, Macros
from mkdocs_bayes.render.tex.rewriter import is_displayed
from mkdocs_bayes.render.tex.tokens import Tokens, TokenStream, check_size, joined, row_ends, tokenized

_REFERENCES = (r"\ref", r"\eqref")


class ResolvedFormula(Struct, frozen=True):
    """TeX that needs no other formula. `target` is the anchor of a formula that is nothing but a reference."""

    tex: str
    anchors: Sequence[str] = ()
    target: str | None = None


class _Labelled(Struct, frozen=True):
    number: Tokens
    anchor: str
    language: str | None
    line: int


class _Expanded(Struct):
    tokens: list[str]
    language: str | None
    anchors: list[str] = field(default_factory=list)


class PageFormulas:
    """A labelled line takes the next number that no tag has. Its translation, with the same label, has that number."""

    def __init__(self, spots: Sequence[Spot], live: Collection[int], macros: Mapping[str, Macro], prefix: str) -> None:
        self._formulas: dict[Spot, _Expanded] = {}
        self._errors: dict[Spot, BayesError] = {}
        self._labels: dict[str, list[_Labelled]] = {}
        self._anchors = (f"{prefix}-eq-{number}" for number in count(1))
        self._expand(spots, live, Macros(macros))
        tags = {"".join(tag) for each in self._formulas.values() for tag in _arguments(each.tokens, r"\tag").values()}
        self._numbers = (str(number) for number in count(1) if str(number) not in tags)
        for spot, formula in self._formulas.items():
            if r"\label" in formula.tokens and is_displayed(joined(formula.tokens), spot.kind == "display math"):
                self._number(formula, spot.line)

    def resolved(self, spot: Spot) -> ResolvedFormula:
        if spot in self._errors:
            raise self._errors[spot].copy()
        formula = self._formulas[spot]
        stream, target = TokenStream(formula.tokens), None
        tokens: list[str] = []
        while stream:
            if (token := stream.next()) in _REFERENCES:
                labelled = self._find(stream.word(), formula.language)
                target = None if "".join(tokens).strip() or stream.peek() else labelled.anchor
                number = ["(", *labelled.number, ")"] if token == r"\eqref" else labelled.number
                tokens += [r"\text", "{", *number, "}"]
            else:
                tokens.append(token)
        return ResolvedFormula(joined(tokens).strip(), formula.anchors, target)

    def _expand(self, spots: Sequence[Spot], live: Collection[int], macros: Macros) -> None:
        language = None
        for number, spot in enumerate(spots):
            if spot.kind.startswith("language"):
                language = spot.text or None
            elif spot.kind.endswith("math") and number in live:
                try:
                    check_size(spot.text)
                    tokens = macros.expanded(tokenized(spot.text))
                    _arguments(tokens, r"\tag", r"\label")
                    self._formulas[spot] = _Expanded(tokens, language)
                except BayesError as error:
                    self._errors[spot] = error

    def _number(self, formula: _Expanded, line: int) -> None:
        ends = row_ends(formula.tokens)
        tags = {ends[position]: tag for position, tag in _arguments(formula.tokens, r"\tag").items()}
        added: dict[int, Tokens] = {}
        for position, label in _arguments(formula.tokens, r"\label").items():
            same = self._labels.setdefault("".join(label).strip(), [])
            if ends[position] not in tags:
                translated = [each.number for each in same if each.language != formula.language]
                tags[ends[position]] = added[position] = translated[0] if translated else list(next(self._numbers))
            formula.anchors.append(next(self._anchors))
            same.append(_Labelled(tags[ends[position]], formula.anchors[-1], formula.language, line))
        for position, number in reversed(added.items()):
            formula.tokens[position:position] = [r"\tag", "{", *number, "}"]

    def _find(self, label: str, language: str | None) -> _Labelled:
        if not (labelled := self._labels.get(label)):
            raise NotationError("tex.unknown_label", name=label, hint=did_you_mean(label, self._labels))
        visible = [each for each in labelled if each.language in (language, None)] or labelled
        if len({"".join(each.number) for each in visible}) > 1:
            raise NotationError("tex.repeated_label", name=label, lines=[each.line for each in visible])
        return visible[0]


def _arguments(tokens: Tokens, *commands: str) -> dict[int, Tokens]:
    """The argument of each use of these commands, by the command's position."""
    stream, found = TokenStream(tokens if any(each in tokens for each in commands) else ()), {}
    while stream:
        position = len(tokens) - len(stream)
        if stream.next() in commands:
            stream.skip("*")
            found[position] = stream.argument()
    return dict(found)
