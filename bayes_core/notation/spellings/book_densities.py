"""Rewrites a density with its range, as in `f(x) = 2x, 0 < x < 1` or `f(x, y) = cxy, x = 1, 2, y = 1, 2, 3`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from bayes_core.errors import NotationError
from bayes_core.notation.parsing.lines import Line
from bayes_core.structs import replace

_WORD = r"[^\W\d_]+"
_END = r"(?:-?[\d./]+|-?∞|[^\W\d]\w*)"
_LESS = r" *(?:<=?|≤) *"
_RANGE = (
    rf"{_END}(?:{_LESS}{_WORD}){{1,2}}{_LESS}{_END}|{_WORD} *(?:>=?|≥) *-?[\d./]+"
    rf"|{_WORD} *= *[-\d., /…]*[\d.…]|{_WORD} *(?:in|∈) *[\[({{][^\[\](){{}}]*[\])}}]"
)
_ARGUMENT = rf"(?:\w+ *= *)?{_WORD}"
DENSITY = re.compile(
    rf"(?:[Ppfπg]|Pr)(?:_\{{?(?P<below>{_WORD}(?:, *{_WORD})?)\}}?)?\((?P<arguments>{_ARGUMENT}(?:, *{_ARGUMENT})?)"
    r" *(?P<given>[|;] *[^\W\d]\w*(?:, *[^\W\d]\w*)* *)?\)"
    r" *(?P<sign>=|∝)(?P<formula>.+?)(?:, *(?:for +|if +)?| +for +| +if +| +(?=\())"
    rf"\(?(?P<first>{_RANGE})(?:(?:[,;] *| +and +)(?P<second>{_RANGE}))?\)?"
    r"(?:[,;]? +(?:and +)?(?:zero|0),? +(?:elsewhere|otherwise))?"
)
# A product whose first factor, or whose divisor, is the constant that normalises it.
_TERM = r"(?:[^-+()]|\((?:[^()]|\([^()]*\))*\)|(?<=\^)-)+"
_SCALED = re.compile(rf"(?P<first>[aAcCkK])(?!\([^()]*,) *\*? *(?P<rest>{_TERM})|(?P<top>{_TERM})/ *(?P<last>[aAcCkK])")
_INTERVAL = re.compile(rf"({_WORD}) *(?:in|∈) *([\[(]) *({_END}) *, *({_END}) *([\])])")
_LETTERS = re.compile(r"(?<![^\W\d])[^\W\d_²³]+(?![\d_])")


def density_lines(line: Line, assigned: Collection[str], words: Collection[str]) -> list[Line] | None:
    """A line of values for each variable, and then the formula. The block gives values to the `assigned` names."""
    if line.rows or not (density := DENSITY.fullmatch(line.text)):
        return None
    arguments = [[part.strip() for part in each.split("=")] for each in density["arguments"].split(",")]
    given = re.findall(r"\w+", density["given"] or "")
    if given and (density["sign"] != "=" or not all(name in density["formula"] for name in given)):
        return None
    below = re.findall(_WORD if len(arguments) == 1 else r"\w", density["below"] or "")
    words = {*words, *(letter for word in words if len(word) == 2 and word.isupper() for letter in word)}
    variables = {
        name: below[at] if at < len(below) else stated[0] if stated else name.upper() if name.upper() in words else name
        for at, (*stated, name) in enumerate(arguments)
    }
    parents = {name: name.upper() if name.upper() in words and name not in assigned else name for name in given}
    formula, is_normalised = density["formula"].strip(), density["sign"] == "="
    if not given and (kernel := _without_constant(formula, (*variables, *assigned))):
        formula, is_normalised = kernel, False
    elif len(formula) == 1 and formula.isalpha() and formula not in (*variables, *assigned, *given):
        formula, is_normalised = "1", False
    values: dict[str, str] = {}
    ranges = filter(None, (density["first"], density["second"]))
    # In `0 < y < x, 0 < x < 1`, the range of x is needed first.
    for text in sorted(ranges, key=lambda text: len(variables.keys() & set(re.findall(_WORD, text)))):
        if len(arguments[0]) > 1 and (ends := _INTERVAL.fullmatch(text)):
            text = f"{ends[3]} {'<' if ends[2] == '(' else '≤'} {ends[1]} {'<' if ends[5] == ')' else '≤'} {ends[4]}"
        if (listed := re.fullmatch(rf"({_WORD}) *(?:(=)|in|∈) *(.*)", text)) is None:
            parts = re.split(r" *([<>]=?|[≤≥]) *", text)
            parts = parts if len(parts) > 3 else [parts[2], "<" if parts[1] == ">" else "≤", parts[0], "<", "∞"]
            if len(own := [each for each in parts if each in variables]) > 1:
                formula = f"({formula}) * ({own[0]} {parts[parts.index(own[0]) + 1]} {own[1]})"
            values |= dict(_ends(parts, own, values, is_whole=len(arguments[0]) > 1))
        else:
            values[listed[1]] = "{" + listed[3] + "}" if listed[2] else listed[3]
    if values.keys() != variables.keys():
        return None
    if any(re.search(r"(?:\.\.|…) *\}|\.\.∞", each) for each in values.values()):
        raise NotationError("spellings.endless_values", place=line.place)
    formula = _LETTERS.sub(lambda run: _in_variables(run, parents | variables, assigned), formula)
    return [
        *(replace(line, text=f"{variables[name]} in {each}") for name, each in values.items()),
        replace(line, text=f"P({', '.join(variables.values())}) ∝ {formula}", is_normalised=is_normalised),
    ]


def _without_constant(formula: str, known: Collection[str]) -> str | None:
    if not (scaled := _SCALED.fullmatch(formula)):
        return None
    letter, kernel = scaled["first"] or scaled["last"], scaled["rest"] or scaled["top"]
    if letter in known or re.search(rf"\b{letter}\b", kernel) or formula.startswith("abs"):
        return None
    return "1" + kernel if kernel.startswith("/") else kernel


def _ends(parts: list[str], own: list[str], known: dict[str, str], *, is_whole: bool) -> Iterator[tuple[str, str]]:
    """`P(X = x)` is a mass, so its range holds whole numbers. In `0 < y < x`, y ends where x does."""
    low, high = parts[0], parts[-1]
    if low in known:
        own, low = own[1:], _extremes(known[low])[0]
    elif is_whole:
        low += " + 1" * (parts[1] == "<")
    if high in known:
        own, high = own[:1], _extremes(known[high])[1]
    elif is_whole and high != "∞":
        high += " - 1" * (parts[-2] == "<")
    yield from ((name, f"{low}..{high}" if is_whole else f"({low}, {high})") for name in own)


def _extremes(values: str) -> tuple[str, str]:
    """Of a range, or of a list in any order."""
    items = [each.strip() for each in re.split(r",|\.\.", values.strip(" ()[]{}"))]
    if all(re.fullmatch(r"-?\d+(?:\.\d+|/[1-9]\d*)?", each) for each in items):
        items.sort(key=Fraction)
    return items[0], items[-1]


def _in_variables(run: re.Match[str], variables: dict[str, str], assigned: Collection[str]) -> str:
    """`xy` and `λx` are products. In an exponent they stay whole, since `e^xy` has two readings."""
    text = run[0]
    is_product = all(each in variables or each in assigned or each == "e" for each in text)
    if text in variables or text in assigned or not is_product or run.string[: run.start()].endswith("^"):
        return variables.get(text, text)
    return " ".join(variables.get(each, each) for each in text)
