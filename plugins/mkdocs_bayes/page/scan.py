"""Takes what is ours out of a page's text, and leaves a token in its place.

Markdown forgets line numbers, and would read the bars, stars and backslashes of a formula as its own.
Whether a token stands in prose or in indented code is known only later, so each spot keeps its source.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Collection, Sequence
from typing import Literal

from msgspec import Struct

from bayes_core.errors import NotationError

# Noncharacters, which Unicode sets aside for a program's own use.
START, END = "\ufdd0", "\ufdd1"
TOKEN = re.compile(rf"{START}(\d+){END}")

Kind = Literal["block", "question", "inline math", "display math", "language", "language end", "slashes", "fault"]

_IN_PARAGRAPH = r"(?:(?!\n[ \t>]*\n).)"
# No two alternatives match the same text, and none passes an opening \( or \[, so an unclosed formula costs little.
_TEX = r"(?:\\[^\n(\[]|(?!\n[ \t>]*\n)[^`\\]|\\(?=\n))"
# Text within a formula may hold formulas of its own.
_TEXT = r"\\(?:text[a-z]*|[hm]box|tag)\{(?:[^{}`\n]|\{(?:[^{}`\n]|\{[^{}`\n]*\})*\})*+\}"
_DEFINITION = r"\\(?:(?:re)?newcommand|DeclareMathOperator)\*?\{?\\[^\n]*\}[ ]*$"
_FENCE = r"(?P<lead>[ \t>]*(?:(?:[-*+:]|\d+[.)]|\[\^[^\]\n]*\]:)[ \t]+)?)(?P<ticks>`{3,}(?=[^`\n]*$)|~{3,})"
_OURS_OR_SKIPPED = re.compile(
    rf"""^{_FENCE}(?P<info>[^\n]*)
    |^(?P<indent>[ \t>]*)(?P<slashes>/{{3,}})[ ]*(?P<name>[\w-]*)[ ]*(?P<argument>\|[^\n]*)?$
    |^(?P<definition>{_DEFINITION})
    |(?=[\\$`<\]h])(?:
        (?<=[ ])(?P<escaped>\\//)(?=[ ])
        |\$\$(?P<dollars>(?>{_TEXT}|{_TEX})+?)\$\$
        |\\\[(?P<brackets>{_TEX}+?)\\\]
        |\\\((?P<round>{_TEX}+?)\\\)
        |(?P<environment>\\begin\{{(?P<kind>[A-Za-z]+\*?)\}}(?:(?!\\begin\{{(?P=kind)\}}){_IN_PARAGRAPH})+?\\end\{{(?P=kind)\}})
        |\$(?![\s$])(?P<dollar>(?>{_TEXT}|\\[^\n]|(?!\n[ \t>]*\n)[^`$\\])+?)(?<!\s)\$(?!\d)
        |(?P<reference>\\(?:eq)?ref\{{(?P<label>[^{{}}\n]+)\}})
        |(?P<quote>`++)(?P<code>{_IN_PARAGRAPH}+?)(?<!`)(?P=quote)(?!`)
        |`+ | \\[^\n] | \$\$
        |<!--.*?-->
        |<(?P<raw>(?i:pre|code|script|style|textarea))\b.*?</(?P=raw)>
        |</?[A-Za-z][\w-]*(?:\s[^<>$`]*+(?:(?<=["'=])[^<>]*+)?)?>
        |\]\([^\s()]*\) | https?://[^\s()<>`]*
    )""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_BAYES = re.compile(r"\s*(?:bayes\b(?![-+.#])|\{\s*\.?bayes\s*\}|\{\s*\.bayes(?=\s))(.*)", re.IGNORECASE)
_MISTYPED = re.compile(
    "baye|bays|byes|bayse|bayess|baeys|byaes|abyes|beyes|bayez|baayes|bayesian|베이즈", re.IGNORECASE
)
_QUESTION = re.compile(r"\s*#!bayes\b(.*)", re.DOTALL)
_MARGIN = re.compile(r"[ \t>]*")
# A dollar sign also begins a variable in a shell, and picks a column in R. Each pattern is tried at the first of two.
_LOOKS_LIKE_CODE = re.compile(
    r"""\$[\w{(][^$]*(?<![\\^_])[/:;,+&"(\[-]\$[A-Za-z_{(]  # $a/$b
    |(?<=[A-Za-z0-9_\])])\$(?:[^\W\d_][^$\\^]+\$\w|[A-Za-z]\$[A-Za-z])  # d$height and d$weight
    |(?<=\d)\$[,./;:)~가-힣-][^$\\]*\d\$  # 5$, 10$
    |\$(?:[A-Za-z]{2}|\{\w+\})[^$\\^]*\$(?!(?:th|st|nd|rd|s)\b)[A-Za-z_{]  # $dir$file, but not $ij$th
    """,
    re.VERBOSE,
)
_LOOKS_LIKE_TEX = re.compile(r"[\\^=]|_\{")


class Spot(Struct, frozen=True):
    """`text` is a block's notation, a question, TeX or a language's code."""

    kind: Kind
    line: int
    text: str
    source: str
    fault: NotationError | None = None


def token(number: int) -> str:
    return f"{START}{number}{END}"


def with_line_feeds(text: str) -> str:
    """Whatever ended its lines, and with no byte order mark."""
    return re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff")


class Scanner:
    """`true_line` gives the line of the file for a line of the text, counted from 0."""

    def __init__(self, text: str, true_line: Callable[[int], int], languages: Collection[str], *, math: bool) -> None:
        self._text = text.replace(START, "").replace(END, "")
        self._true_line, self._languages, self._math = true_line, languages, math
        self._open: list[tuple[str, int, bool]] = []
        self._done = self._lines_done = 0
        self._pieces: list[str] = []
        self.spots: list[Spot] = []

    def run(self) -> str:
        position = 0
        while match := _OURS_OR_SKIPPED.search(self._text, position):
            position = match.end()
            if match["ticks"]:
                position = self._fence(match)
            elif match["slashes"]:
                self._slashes(match)
            elif match["escaped"]:
                self._take("slashes", match.start(), position, "//")
            elif match["code"]:
                if question := _QUESTION.match(match["code"]):
                    text = " ".join(self._unindented(match.start(), question[1]).replace("\\|", "|").split())
                    self._take("question", match.start(), position, text)
            elif self._math:
                position = self._formula(match)
        return "".join(self._pieces) + self._text[self._done :]

    def line_of(self, text: str) -> int | None:
        """The line where this text first stands with no colon after it."""
        found = re.search(re.escape(text) + "(?!:)", self._text)
        return self._true_line(self._text.count("\n", 0, found.start())) if found else None

    def _take(self, kind: Kind, start: int, end: int, text: str, fault: NotationError | None = None) -> None:
        self._lines_done += self._text.count("\n", self._done, start)
        source = self._unindented(start, self._text[start:end])
        self._pieces += [self._text[self._done : start], token(len(self.spots))]
        self.spots.append(Spot(kind, self._true_line(self._lines_done), text, source, fault))
        self._lines_done += self._text.count("\n", start, end)
        self._done = end

    def _unindented(self, start: int, text: str) -> str:
        """Without the indentation and quote marks that the line at `start` has."""
        if "\n" not in text:
            return text
        margin = _MARGIN.match(self._text, self._text.rfind("\n", 0, start) + 1)
        assert margin
        return re.sub(rf"\n[ \t>]{{0,{len(margin[0])}}}", "\n", text)

    def _fence(self, opening: re.Match[str]) -> int:
        lead, ticks = opening["lead"].expandtabs(4), opening["ticks"]
        # Under a list's marker, the content may be indented to the next tab stop.
        width = len(lead) if _MARGIN.fullmatch(lead) else len(lead) + 3
        ours = _BAYES.match(opening["info"])
        info = r"[^`\n]*" if ours else r"[ \t]*"
        later = re.compile(rf"^([ \t>]*){ticks}({info})$", re.MULTILINE)
        fences = later.finditer(self._text, opening.end())
        closing = next((each for each in fences if ours or len(each[1].expandtabs(4)) <= width), None)
        start = opening.start("ticks")
        if not ours and closing and _MISTYPED.fullmatch(name := opening["info"].strip()):
            self._take("fault", start, closing.end(), "", NotationError("mends.fence", name=name, ticks=ticks))
        if not ours:
            return closing.end() if closing else opening.end()
        if closing is None or closing[2].strip():
            self._take("fault", start, opening.end(), "", NotationError("page.unclosed_block", ticks=ticks))
            return opening.end()
        if ours[1].strip():
            self._take("fault", start, closing.end(), "", NotationError("page.words_on_fence"))
        else:
            body = self._unindented(start, self._text[opening.end() : closing.start()])
            self._take("block", start, closing.end(), textwrap.dedent(body[1:].expandtabs(4)))
        return closing.end()

    def _slashes(self, match: re.Match[str]) -> None:
        """Other blocks in slashes are followed too, so that each closing line goes to its own block."""
        name, start = match["name"], match.start("slashes")
        shape = (match["slashes"], len(match["indent"].expandtabs(4).replace(">", "    ")) // 4)
        if not name:
            if same := [index for index, block in enumerate(self._open) if block[:2] == shape]:
                if self._open[same[-1]][2]:
                    self._take("language end", start, match.end(), "")
                del self._open[same[-1] :]
        elif name in self._languages or re.fullmatch(r"[A-Za-z]{2}", name):
            self._take("language", start, match.end(), name)
            self._open.append((*shape, True))
        else:
            self._open.append((*shape, False))

    def _formula(self, match: re.Match[str]) -> int:
        start, end = match.span()
        if match["brackets"] and not (_LOOKS_LIKE_TEX.search(match["brackets"]) or self._alone(start, end)):
            return start + 2  # Markdown's own escape, as in \[1\].
        if match["environment"] and not self._alone(start, end):
            return start + 2
        if match["dollar"] and _LOOKS_LIKE_CODE.match(self._text, start):
            return start + 1
        if match["reference"] and f"\\label{{{match['label']}}}" not in self._text:
            return end
        if tex := match["dollars"] or match["brackets"] or match["environment"]:
            self._take("display math", start, end, self._unindented(start, tex).strip())
        elif tex := match["dollar"] or match["round"] or match["reference"] or match["definition"]:
            self._take("inline math", start, end, self._unindented(start, tex).strip())
        return end

    def _alone(self, start: int, end: int) -> bool:
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        return not before.strip(" \t>") and bool(re.compile(r"[ \t]*$", re.MULTILINE).match(self._text, end))


def true_lines(written: str, lines: Sequence[str]) -> Callable[[int], int]:
    """Maps a line that Markdown sees to its line in the file, past front matter and what other plugins put in."""
    original = written.rstrip().split("\n")
    seen = "\n".join(lines).rstrip().split("\n")
    if original[-len(seen) :] == seen:
        return lambda line: line + len(original) - len(seen) + 1

    from difflib import SequenceMatcher

    numbers = [
        min(low + offset, max(low, high - 1)) + 1
        for _, low, high, first, last in SequenceMatcher(None, original, seen).get_opcodes()
        for offset in range(last - first)
    ]
    return numbers.__getitem__
