"""TeX to MathML that Chromium draws well, in runs that a line may wrap between."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from html import unescape

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from bayes_core.errors import NotationError
from mkdocs_bayes.render.markup import NO_SEARCH, as_markup, element

# About as many characters of mathematics as fit across a phone.
PHONE_WIDTH = 28
_ALWAYS_FITS = 24

_UNKNOWN = re.compile(r'Unknown (command|environment) "(.*)"')
_INNERMOST_PAIR = re.compile(r"\\left\s*([(\[]|\\\{)((?:(?!\\left\b|\\right\b).)*)\\right\s*([)\]]|\\\})", re.DOTALL)
_TALL = re.compile(r"frac|binom|sum|prod|int|big|Big|begin|sqrt|middle|over|under|stack|choose|atop|lim|rule|matrix")
_SPACE_AFTER_ESCAPE = re.compile(r"(\\(?<!\\\\)[%&_#$]) ")
# Chromium paints these stretched signs cut short, so the stylesheet draws them.
_DRAWN_SIGNS = {
    "<mo>⏟</mo>": '<mrow><mspace height=".6em"/><mo class="bayes-brace">⏟</mo></mrow>',
    "<mo>⏞</mo>": '<mrow><mspace height=".6em"/><mo class="bayes-brace">⏞</mo></mrow>',
    '<mo stretchy="true">\u0332</mo>': '<mrow><mspace height=".12em"/><mo class="bayes-bar">_</mo></mrow>',
}
_PRIME = re.compile(r"<mo([^>]*>[′″‴]+<)")
_AFTER_TAG = re.compile(r">([^<]+)")
_TOKEN_OR_TAG = re.compile(r"<(m[ion])\b[^>]*(?<!/)>[^<]*</\1>|<[^>]*>")
_OPERATOR = re.compile(r"<mo(?: [^>]*)?>([^<]*)</mo>")
_RELATIONS = frozenset(("=", "≈", "∝", "∼", "≠", "≡", "≤", "≥", "&lt;", "&gt;", "⇒", "⟹", "⇔", "⟺", "∵", "∴"))
_BREAKS_BEFORE = _RELATIONS | {"+", "−", "×", "⋅", "·"}
_BRACKET = re.compile(r'<mo stretchy="false"[^>]*>(?:([(\[{])|[)\]}])<')
_WITH_NEIGHBOURS = re.compile(rf"(\(?)<math {NO_SEARCH}>[^<]*(?:<(?!/math>)[^<]*)*</math>([가-힣]{{0,4}}[,.:;?!)]*)")


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


@lru_cache(maxsize=4096)
def mathml(tex: str, display: bool = False) -> str:
    """What stands inside <math>. Its text is escaped."""
    prepared = _SPACE_AFTER_ESCAPE.sub(lambda escape: escape[1] + "{} ", _with_plain_brackets(tex))
    try:
        whole = _converter().convert_with_local_state(prepared, displaystyle=display)
    except LatexError as error:
        raise _refusal(prepared, str(error)) from None
    content = inside(whole)
    for sign, drawn in _DRAWN_SIGNS.items():
        content = content.replace(sign, drawn)
    # math-core leaves no space between a function and an argument in braces.
    content = content.replace("<mo>&ApplyFunction;</mo><mi", '<mo lspace="0.1667em">&ApplyFunction;</mo><mi')
    return _PRIME.sub(lambda prime: '<mo class="bayes-prime"' + prime[1], content)


def _refusal(tex: str, complaint: str) -> NotationError:
    """The converter's complaint begins with a position."""
    position, _, detail = complaint.partition(": ")
    if unknown := _UNKNOWN.match(detail):
        if unknown[1] == "command":
            return NotationError("tex.unknown_command", name=unknown[2])
        return NotationError("tex.unknown_environment", name=unknown[2])
    start = max(int(position) - 10, 0) if position.isdigit() else 0
    return NotationError("tex.malformed", near=tex[start : start + 24].strip(), detail=detail.rstrip("."))


def _with_plain_brackets(tex: str) -> str:
    """Around flat content, stretchy brackets leave wide gaps in Chromium."""
    while r"\left" in tex:
        plain = _INNERMOST_PAIR.sub(lambda pair: pair[0] if _TALL.search(pair[2]) else "".join(pair.groups()), tex)
        if plain == tex:
            break
        tex = plain
    return tex


def math_elements(runs: Iterable[str]) -> Markup:
    return as_markup("".join([f"<math {NO_SEARCH}>{run}</math>" for run in runs]))


@lru_cache(maxsize=4096)
def inline_math(tex: str) -> Markup:
    return inline_runs(mathml(tex))


def inline_runs(content: str) -> Markup:
    """A run that might be wider than a phone can scroll."""
    if length(content) <= _ALWAYS_FITS:
        return math_elements([content])
    runs = ((math_elements([run]), length(run) > _ALWAYS_FITS) for run in wrapped(content))
    # Firefox would not break the line between two formulas that touch.
    return Markup("<wbr>").join(element("span", {"class": "bayes-wide"}, run) if wide else run for run, wide in runs)


def glued(html: str) -> Markup:
    """Keeps a formula on one line with its brackets, punctuation or particle, which a browser would part from it."""
    if "<math" in html:
        html = _WITH_NEIGHBOURS.sub(
            lambda m: f'<span class="bayes-glued">{m[0]}</span>' if m[1] or m[2] else m[0], html
        )
    return as_markup(html)


def plain_text(html: str) -> str:
    return unescape("".join(_AFTER_TAG.findall(">" + html)))


@lru_cache(maxsize=4096)
def length(content: str) -> int:
    """The characters shown: a rough measure of width."""
    return len(plain_text(content))


def children(content: str) -> Iterator[str]:
    """The outermost elements of some MathML."""
    depth = start = 0
    # A token, which holds only text, is taken whole.
    for tag in _TOKEN_OR_TAG.finditer(content):
        if not tag[1]:
            depth += -1 if tag[0][1] == "/" else tag[0][-2] != "/"
        if depth == 0:
            yield content[start : tag.end()]
            start = tag.end()


def inside(child: str) -> str:
    return child[child.index(">") + 1 : child.rindex("<")]


@lru_cache(maxsize=1024)
def wrapped(content: str) -> tuple[str, ...]:
    """Cuts MathML that is too long for a phone where a typesetter would, since MathML never wraps by itself."""
    if length(content) <= PHONE_WIDTH:
        return (content,)
    runs: list[str] = []
    run, shown, depth, previous = "", 0, 0, ""
    for child in children(content):
        operator = _OPERATOR.fullmatch(child)
        sign = operator[1] if operator else ""
        joins = sign in _BREAKS_BEFORE and 'rspace="0"' not in child
        starts_factor = previous == ")" and child.startswith(("<mi", "<msub", "<munder", "<mspace"))
        between_terms = depth == 0 and (joins or starts_factor) and shown > 3
        within_list = (previous in (",", "∣") or joins) and shown > PHONE_WIDTH // 3
        if between_terms or within_list:
            runs.append(run)
            # With nothing before it, a plus or minus would be spaced as a sign.
            run, shown = "<mi></mi>" if operator else "", 0
        run += child
        shown += length(child)
        previous = sign
        for bracket in _BRACKET.finditer(child) if "stretchy" in child else ():
            depth = depth + 1 if bracket[1] else max(depth - 1, 0)
    return (*runs, run)
