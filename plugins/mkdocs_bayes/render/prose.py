"""The author's own formulas, written as for MathJax."""

from __future__ import annotations

import re
from itertools import accumulate

from markupsafe import Markup

from bayes_core import limits
from bayes_core.errors import LimitError, NotationError
from mkdocs_bayes.render.formula import SetLine, aligned_html, aside
from mkdocs_bayes.render.math import children, inline_math, inside, math_elements, mathml, wrapped

_DISPLAY_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{(align|gather|equation|multline|eqnarray|split)\*?\}")
_UNNUMBERED = {"align": "aligned", "gather": "gathered", "equation": "gathered", "multline": "gathered"}
_NUMBERING = re.compile(r"\\label\s*\{[^{}]*\}|\\no(?:number|tag)\b")
# The converter would print the [4pt] of \\[4pt].
_ROW_GAP = re.compile(r"(?<=\\\\)\[[-\d. ]+[a-z]{2}\]")
_TAG = re.compile(r"\\tag\b")
_ONE_ALIGNED = re.compile(r"\s*\\begin\{aligned\}.*\\end\{aligned\}\s*", re.DOTALL)
_GROUP_EDGE = re.compile(r"(\{|\\left\b|\\begin\b)|(\}|\\right\b|\\end\b)|\\.")
_DEFINITION = re.compile(r"\\(?:(?:new|renew|provide)command|[egx]?def|let)(?![A-Za-z])")
_SPACE = "<mtext>\u00a0</mtext>"


def prose_math(tex: str, display: bool) -> Markup:
    """Phrasing content."""
    _check_size(tex)
    _check_commands(tex)
    if is_displayed(tex, display):
        return aligned_html(_lines(supported(tex)), tex.strip(), "bayes-formula bayes-display")
    return inline_math(tex)


def is_displayed(tex: str, typed_so: bool) -> bool:
    """An environment such as `align` is displayed even where it was typed inline."""
    return typed_so or bool(_DISPLAY_ENVIRONMENT.search(tex))


def _check_size(tex: str) -> None:
    """The converter recurses, and a deep enough nest of groups would overflow its stack."""
    hint = "Split it into several, or look for a missing closing delimiter."
    if len(tex) > limits.FORMULA_CHARACTERS:
        raise LimitError(f"this formula is longer than {limits.FORMULA_CHARACTERS:,} characters", hint=hint)
    changes = (bool(opening) - bool(closing) for opening, closing in _GROUP_EDGE.findall(tex))
    if max(accumulate(changes), default=0) > limits.NESTING:
        raise LimitError(f"this formula is nested more than {limits.NESTING} deep", hint=hint)


def _check_commands(tex: str) -> None:
    """Each formula is typeset alone. A few lines of macros could also expand past any memory."""
    if re.search(r"\\(eq)?ref\b", tex):
        hint = r"Number the formula with \tag{1}, and write (1) in the text."
        raise NotationError("formulas are not numbered automatically, so none can be referred to by label", hint=hint)
    if definition := _DEFINITION.search(tex):
        hint = "Write the command out in full, or set up pymdownx.arithmatex with MathJax for the site's own formulas."
        raise NotationError(f"a formula cannot define a command, as {definition[0]} does", hint=hint)


def supported(tex: str) -> str:
    """As in MathJax, only \\tag numbers a line."""
    tagged = bool(_TAG.search(tex))

    def renamed(environment: re.Match[str]) -> str:
        side, name = environment.groups()
        if name == "eqnarray":
            return rf"\{side}{{darray}}" + "{rcl}" * (side == "begin")
        if name == "equation" and not tagged and tex.count(r"\begin") > 1:
            return ""
        if name == "split":
            return rf"\{side}{{aligned}}"
        return rf"\{side}{{{name + '*' if tagged else _UNNUMBERED[name]}}}"

    tex = _DISPLAY_ENVIRONMENT.sub(renamed, _NUMBERING.sub("", _ROW_GAP.sub("", tex)))
    if tagged and not _DISPLAY_ENVIRONMENT.search(tex):
        return rf"\begin{{gather*}}{tex}\end{{gather*}}"
    if "\\\\" in tex and not re.search(r"\\begin|\\substack", tex):
        return rf"\begin{{gathered}}{tex}\end{{gathered}}"
    return tex


def _lines(tex: str) -> list[SetLine]:
    """Takes a plain two-column alignment apart, so that it can wrap like a derivation."""
    content = mathml(tex, True)
    if _ONE_ALIGNED.fullmatch(tex) and len(list(children(content))) == 1:
        rows = [[inside(cell) for cell in children(inside(row))] for row in children(inside(content))]
        if all(len(row) == 1 for row in rows):
            return [_line("", row[0]) for row in rows]
        if all(len(row) <= 2 for row in rows):
            return [_line(row[0], "".join(row[1:])) for row in rows]
    return [_line("", content)]


def _line(left: str, right: str) -> SetLine:
    """What the author pushed aside, a reason or a number, goes to the end of the line."""
    parts = list(children(right))
    start, remark = right, ""
    for index in range(1, len(parts) - 1):
        is_reason = parts[index].startswith("<mspace") and parts[index + 1].endswith(">∵</mo>")
        if is_reason or (parts[index : index + 3] == [_SPACE] * 3 and parts[index - 1] != _SPACE):
            rest = "".join(parts[index + 1 :])
            while rest.startswith(_SPACE):
                rest = rest.removeprefix(_SPACE)
            start, remark = "".join(parts[:index]), aside(math_elements(wrapped(rest)))
            break
    return SetLine.of(wrapped(left) if left else (), wrapped(start) if start else (), remark)
