"""Splits a block into statements, options and labelled rows, and folds pasted characters into typed ones."""

from __future__ import annotations

import re
import unicodedata

from msgspec import Struct, field

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError, Place
from bayes_core.messages import Message

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
# One character for one, so that a position in the folded line is a position in the typed one.
_FOLDED = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("\t\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000", " ")
    | dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("∣│", "|")
    | dict.fromkeys("×·⋅∗", "*")
    | dict.fromkeys("⟂⫫", "⊥")
    | dict.fromkeys("∆▵", "△")
    | dict(zip("⟨⟩〈〉", "[][]", strict=True))
    | {"∼": "~", "〜": "~", "÷": "/", "⁄": "/", "￢": "¬", "、": ",", "∩": "∧", "∪": "∨", "⩽": "≤", "⩾": "≥"}
)
_SINGLE_QUOTED = re.compile("‘([^‘’]*)’")
_QUOTED = re.compile(r'"[^"]*"')
_OPTION = re.compile(r'\s*+([A-Za-z]++)(?: ++((?:"[^"]*+"|[^:"#])++))? *+:')
# In a title, "#3" is text and "# note" is a comment.
_REMARK = re.compile(r"(?:^|\s)#(?:\s.*)?$")
# As in U[1:3], where it starts neither a row nor the value of an option.
_RANGE_COLON = re.compile(r"([\[{][^\[\]{}:]{1,20}):")
# What cannot be the rest of a list or a value: a probability, a check, or a name and its sign.
_STATEMENT = re.compile(r"(?:Pr?|E|Var|CI|BF|MAP)\(|[^()=~≈]{1,80}(?:\([^()]*\) *)?[=~≈]|\w+ +in\b")
_DEFINES = re.compile("[=~:]")
_LOOP = re.compile(r"\bfor +\S+ +(?:in\b|∈)")
_OPEN_TABLE = re.compile(r"(?P<head>(?>.*?\)(?= *+(?:[=∝]|for )))) *+(?:[=∝] *+(?P<after>for .*)?|(?P<before>for .*)=)")
_RELATION = re.compile(
    r" *(?:(?:[Tt]he )?[Ee]vents |(?:[두세] )?(?:사건|확률변수) )?"
    r"(?P<names>[\w'^]+?(?:(?:, *|,? and |[와과] )[\w'^]+?)+)(?: are|[은는이가])? +(?:mutually |서로 )?"
    r"(?P<word>independent|disjoint|exclusive|독립|배반)(?: events| ?사건)?(?:이다|이고|일 때)?[.,]? *(?:#.*)?"
)
_LONGEST_RELATION = 120
KEYS = (
    "title",
    "label",
    "name",
    "use",
    "show",
    "method",
    "order",
    "unobserved",
    "independent",
    "disjoint",
    "partition",
    "decision",
    "digits",
    "numbers",
    "symbols",
    "after",
    "vary",
    "data",
    "where",
    "missing",
    "learn",
)
TEXT_OPTIONS = ("title", "label", "use", "data")


class Line(Struct):
    """A whole statement. A table's labelled rows are Lines of their own."""

    place: Place
    text: str
    indent: int = 0
    rows: list[Line] = field(default_factory=list)
    # It was typed with = and rewritten with ∝.
    is_normalised: bool = False


class OptionLine(Struct, frozen=True):
    """`key target: value`. The value of a title, label or path keeps the characters that were typed."""

    place: Place
    key: str
    target: str
    value: str


def fold(text: str) -> str:
    return _SINGLE_QUOTED.sub(lambda quoted: f'"{quoted[1]}"', text.translate(_FOLDED))


def masked(text: str) -> str:
    """The text with what is in quotes blanked out, for finding the notation's own signs."""
    return _QUOTED.sub(lambda match: '"' * len(match[0]), text) if '"' in text else text


def split_block(text: str, file: str, first_line: int) -> tuple[list[Line], list[OptionLine]]:
    if len(text) > limits.BLOCK_CHARACTERS:
        raise LimitError("notation.long_block", limit=f"{limits.BLOCK_CHARACTERS:,}", place=Place(file, first_line))
    lines: list[Line] = []
    options: list[OptionLine] = []
    table: Line | None = None
    unfinished: Line | None = None
    depth = 0
    typed_lines = re.split(r"\r\n?|\n", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
    for line_number, typed in enumerate(typed_lines, first_line):
        place = Place(file, line_number, typed.strip())
        typed = _with_relation(typed)
        folded = fold(typed)
        code = _without_comment(typed, folded)
        if not code:
            continue
        signs = _RANGE_COLON.sub(r"\1.", masked(code)) if ":" in code else masked(code)
        option, indent = _OPTION.match(folded) if ":" in signs else None, len(folded) - len(folded.lstrip())
        if table is not None and ":" in signs and not (option and _is_option(option[1], indent, table)):
            unfinished, depth = Line(place, code, indent), 0
            table.rows.append(unfinished)
        elif option and depth == 0:
            _require_finished(unfinished, depth)
            options.append(_option_line(place, option, typed, code))
            table = None
            continue
        elif unfinished is not None:
            if depth == 0 and _STATEMENT.match(signs) and (table or _DEFINES.search(unfinished.text[:200])):
                _require_finished(unfinished, depth)
            unfinished.text += " " + code
        elif lines and _LOOP.match(code):
            unfinished = lines[-1]
            unfinished.text += " " + code
        else:
            unfinished, table = Line(place, code, indent), None
            lines.append(unfinished)
        depth += sum(map(signs.count, "([{")) - sum(map(signs.count, ")]}"))
        if unfinished is lines[-1] and not unfinished.rows:
            table = unfinished if unfinished.text == code and _OPEN_TABLE.fullmatch(code) else None
        if depth <= 0 and not code.endswith((",", "=", "∝")):
            unfinished, depth = None, 0
    _require_finished(unfinished, depth)
    for line in lines:
        _gather_loops(line)
    return lines, options


def _with_relation(typed: str) -> str:
    """`A and B are independent` and `A와 B는 서로 배반` are the options that say so."""
    if len(typed) > _LONGEST_RELATION or "(" in typed or not (found := _RELATION.fullmatch(typed)):
        return typed
    key = "independent" if found["word"] in ("independent", "독립") else "disjoint"
    return f"{key}: " + re.sub(r",? and |[와과] ", ", ", found["names"])


def _without_comment(typed: str, folded: str) -> str:
    """Folded, but for what stands in quotes: a file's name or a state may really hold a dash or a wide space."""
    code = folded[:start] if (start := masked(folded).find("#")) >= 0 else folded
    return _QUOTED.sub(lambda match: f'"{typed[match.start() + 1 : match.end() - 1]}"', code).strip()


def _is_option(key: str, indent: int, table: Line) -> bool:
    """Under a table, what is indented is a row. Where no row is indented, only the name of an option ends them."""
    return bool(table.rows) and indent <= table.indent and (key.lower() in KEYS or indent < table.rows[0].indent)


def _option_line(place: Place, option: re.Match[str], typed: str, code: str) -> OptionLine:
    key = option[1].lower()
    value = _REMARK.sub("", typed[option.end() :]) if key in TEXT_OPTIONS else code[masked(code).index(":") + 1 :]
    return OptionLine(place, key, (option[2] or "").strip(), value.strip())


def _require_finished(line: Line | None, depth: int) -> None:
    if line is not None:
        if depth > 0:
            raise NotationError("notation.unclosed", place=line.place)
        hint = Message("mends.ends_in_comma" if line.text[-1] == "," else "mends.ends_in_equals")
        raise NotationError("notation.unfinished", sign=line.text[-1], hint=hint, place=line.place)


def _gather_loops(line: Line) -> None:
    """Rewrites a table with rows as `P(…) for …`, wherever its `for` was typed."""
    if not line.rows:
        return
    match = _OPEN_TABLE.fullmatch(line.text)
    head, loops = (match["head"], match["after"] or match["before"] or "") if match else (line.text, "")
    last = line.rows[-1]
    if loop := _LOOP.search(masked(last.text)):
        last.text, loops = last.text[: loop.start()], f"{loops} {last.text[loop.start() :]}"
    line.text = f"{head} {'∝' if line.text.endswith('∝') else '='} 0 {loops}"
