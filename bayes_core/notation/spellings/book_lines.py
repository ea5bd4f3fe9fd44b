"""Rewrites the set phrases of books: `X1, ..., Xn ~ iid F`, `Uniform[0, 1]`, `|X - Y|`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from bayes_core.model.evaluation import FUNCTIONS
from bayes_core.model.names import canonical
from bayes_core.notation.distributions.families import family_named
from bayes_core.notation.parsing.lines import Line
from bayes_core.notation.spellings.book_densities import DENSITY, density_lines
from bayes_core.structs import replace

_LONGEST_LINE = 400
_WORD = r"[^\W\d_]+"
_DOTS = r"(?:\.\.\.?|…|⋯)"
_FAMILY = r"(~ *)(?:[Uu]niform|[Uu]nif|U)"
# `Y_1, Y_2, ..., Y_n`, and the same with + between its members.
_RUN = re.compile(
    rf"(?<!\w)(?P<name>{_WORD})_?(?P<low>[01₀₁]) *(?P<sign>[,+]) *"
    rf"(?:(?P=name)_?[12₁₂] *(?P=sign) *)?{_DOTS} *(?P=sign) *"
    r"(?P=name)_?(?P<high>[0-9₀-₉]+|[a-zA-Zₙ]|\{\d+\})(?!\w)"
)
# Signs that take one end of such a sum, and not all of it.
_BINDS_FIRST, _BINDS_LAST = re.compile(r"(?:[-*/^)\d]|\b\w) *$"), re.compile(r" *(?:[*/^(²!]|mod\b)")
_BELOW = str.maketrans("₀₁₂₃₄₅₆₇₈₉ₙ", "0123456789n", "{}")
_BLACKBOARD = str.maketrans("𝒩𝔼ℙ", "NEP")
_IID = r"(?:i\.i\.d\.?|iid\b)"
_TRAILING_IID = re.compile(rf"(?<=\)),? +\(?{_IID}\)?$")
_PHRASES: tuple[tuple[re.Pattern[str], Any], ...] = tuple(
    (re.compile(phrase), plain)
    for phrase, plain in (
        (r"^(?:dom|Dom|Val)\(([^()]+)\) *=", r"\1 in"),
        (r"^[Σ∑] ?([^\W\d_])_?[iᵢ] *=", r"sum(\1) ="),
        (r"(?<![\w.])(\d+)C(\d+|[a-z])(?![\w.])", r"C(\1, \2)"),
        (r"(?<!\w)([₀-₉]+)C([₀-₉]+|[ₓᵣₖ])", lambda choice: normalize("NFKC", f"C({choice[1]}, {choice[2]})")),
        (r"^([\w']+) *[⊂⊆] *([\w']+)$", r"P(\1 ∧ ¬\2) = 0"),
        (r"(~ *)HGeom\((\w+), *(\w+),", r"\1Hypergeometric(\2 + \3, \2,"),
        (r"^([\w']+ *∧ *[\w']+) *= *[∅Øφ]$", r"P(\1) = 0"),
        (r"(?<=\|) *\(([^()]+,[^()]+)\)(?=\)$)", r" \1"),
        (r"= *c(?=\([-\d., ]+,[-\d. ]+\)$)", "= "),
        (r"^arg ?max(?:_\w+)? +[pPfπ](?=\()", "MAP"),
        (r"^(\w+)( *(?:\|[^~]+)?~ *[A-Za-z]+\()\1 *[|;] *", r"\1\2"),
        (r"^\(([^\W\d_]+)_?[1₁](?:, *\1_?[\d₂-₉])+\)(?= *~ *Dir)", r"\1"),
        (r"(~ *)Be(?=\([^()]+,)", r"\1Beta"),
        (r"(~ *)Be(?=\()", r"\1Bernoulli"),
        (r"(~ *)b(?=\([^()]+,)", r"\1Binomial"),
        (r"(~ *)Multin(?:om)?(?=\()", r"\1Multinomial"),
        (r"^[Ppfπ]\(([α-ω]\w*)\) *= *1$", r"P(\1) ∝ 1"),
        (r"(?<=\d/)\d{1,3}(?:,000)+$", lambda thousands: thousands[0].replace(",", "")),
        (r"^([\d.]+%) *(CI|HDI|HPDI|PI)\(([^()]+)\)", r"\2(\3, \1)"),
        (r"/\\", "∧"),
        (r"\\/", "∨"),
        (r"(\w+) 아님(?= *[,|)])", r"¬\1"),
        (r"^(P\([A-Z]\d? *)[\\∖](?= *[A-Z]\d? *[|)])", r"\1-"),
        (r"^R_([A-Z]) *=(?= *\{)", r"\1 in"),
        (r"(?<=,) *\|(\w)\| *(<=?|≤) *([\d./]+)$", r" -\3 \2 \1 \2 \3"),
        (r"(~ *)FS\(", r"\1Geometric("),
        (r"(~ *)DUnif(?=\(?\{)", r"\1Uniform"),
        (r"(~ *)DUnif\(", r"\1DiscreteUniform("),
        (r"(~ *)ind(?:ep)?\.? +(?=[A-Z]\w*\()", r"\1"),
        (r"([(|,] *)no +(?!(?:and|or|in)\b)(?=[^\W\d])", r"\1¬"),
        (r"\bnot-(?=[^\W\d])", "¬"),
        (r"√ ?([\d.]+|[^\W\d²])(?![\w.])|√(?=\()", lambda root: f"sqrt({root[1]})" if root[1] else "sqrt"),
        (r"(?<![\d.])(?<!\d )[½⅓⅔¼¾⅕⅙⅛]", lambda part: f"({normalize('NFKC', part[0]).replace('⁄', '/')})"),
        (r"(?i)(~ *(?:inv|inverse|half|student|beta|neg|negative|chi))-(?=[a-z]+\d?\()", r"\1"),
        (r"(~ *)(?:χ²|χ\^2|χ2)(?:\((\w+)\)|_?(\d+))", r"\1ChiSquared(\2\3)"),
        (r"(~ *)t(?:\((\w+)\)|_(\d+))$", r"\1StudentT(\2\3, 0, 1)"),
        (r"(~ *)Ga\(", r"\1Gamma("),
        (r"\^\{([cC])\}", r"^\1"),
        (r"\)['′’]", ")ᶜ"),
        (r"\^\{([^{}]+)\}", r"^(\1)"),
        (r"(?<=[A-Z\d)])\^c(?=[A-Z])", "ᶜ"),
        (r"(?<=\)) *= *\?+$", ""),
        (r"= *<([^<>]+,[^<>]+)>$", r"= \1"),
        (r"(~ *)d(?=(?:binom|bern|pois|unif|beta|gamma|exp|cauchy)\()", r"\1"),
        (rf"(?<= ){_IID} *~|~ *{_IID}", "~"),
        (rf"{_FAMILY} *\(?\{{(-?\d+)(?:, *{_DOTS},|{_DOTS}) *(\w+)\}}\)?", r"\1DiscreteUniform(\2, \3)"),
        (rf"{_FAMILY} *\(?\{{(?:(0), *1|(1), *2), *{_DOTS}, *(\w+)\}}\)?", r"\1DiscreteUniform(\2\3, \4)"),
        (rf"{_FAMILY} *\[([^][]+,[^][]+)\]", r"\1Uniform(\2)"),
        (r"(?<!\w)(Pr?) *\{([^{}]+)\}", r"\1(\2)"),
        (r"(?<!\w)(Pr(?=\[)|P(?=\[[^][]*[<>=≤≥∧∨]))\[([^][]+)\]", r"\1(\2)"),
        (r"^(\w+ *= *)\{([^{},]*[<>=≤≥≠][^{},]*)\}$", r"\1(\2)"),
        (r"([(,|=<>≤≥+\-*/] *)\|(?![ |_])((?:[^|,()]|\([^|()]*\))+)\|", r"\1abs(\2)"),
    )
)
_PHRASES_WITHOUT_LAWS = tuple(each for each in _PHRASES if not each[0].pattern.startswith(("(~", "(?i)(~")))
# Names, numbers and arrows, as most lines of a long block are, but for `5C2` and `no rain`.
_WITHOUT_PHRASES = re.compile(r"(?:(?!\dC|no)[-+*=>,.' _0-9A-Za-z])*+")
# `, i = 1, ..., n` at the end of a line that has this index.
_INDEX_RANGE = re.compile(
    rf"(?P<line>.*[_\[{{](?P<index>[a-z])\b.*?)(?:, *(?:for +)?| +for +| +\()(?P=index) *= *(?P<low>\d) *"
    rf"(?:(?:, *(?P<second>\d) *)?, *{_DOTS} *,|{_DOTS}|(?P<between>(?:, *\d *)*),) *(?P<high>\d+|[a-zA-Z])\)?"
)
_NEXT_STATEMENT = re.compile(
    r"(?:,? and +|(?<=\d)  +)(?=Pr?\([^()]*\) *=[^=])|"
    r"[,;] *(?=(?:(?:Pr?|[pn]|[pP]_[A-Z])\([^()]*\) *[-+*]? *){1,4}=[^=]|\w[\w\u0304²]* *(?:=[^=]|~))"
)
_MOST_REPEATED = 12
# `p(2)` and `p_Y(2)`, for P(X = 2) and P(Y = 2).
_MASS = re.compile(r"(?<!\w)(?:p|[pPf]_(?P<variable>[A-Z]))\((?P<value>-?\d*\.?\d+)\)")
# `p(y | θ) = Bin(y | 10, θ)`
_AS_DENSITY = re.compile(
    r"(?:[Ppfπ]|Pr)\((?P<name>[\w²]+) *(?P<given>\|[^()]+)?\) *= *"
    r"(?P<family>[A-Za-z]+)\((?:(?P=name) *[|;] *)?(?P<rest>.*)"
)
_FACTORIZATION = re.compile(r"[Pp]\((\w+(?:, *\w+){2,})\) *=((?:[ *]*[Pp]\([\w, |]+\)){3,})")
_EQUALLY_LIKELY = re.compile(r"(\w+) *~ *(?:[Uu]niform|[Uu]nif|U) *\(?(\{[^{},]+(?:,[^{},]+){2,}\})\)?")
_CHAIN = re.compile(r"(?:(?:Pr?\([^()]*\)|[^\W\d]\w*) *= *){2,}(-?[\d.]+(?:/\d+|%)?)")


def one_statement_each(line: Line) -> Iterator[Line]:
    """`P(A) = 0.4, P(B) = 0.3` and `n = 10; σ = 2` are two statements."""
    text, start = line.text, 0
    if len(text) <= _LONGEST_LINE and (chain := _CHAIN.fullmatch(text)):
        sides = re.split(r" *=(?![^()]*\)) *", text)[:-1]
        if all("(" in side for side in sides) or _are_parameters(sides):
            yield from (replace(line, text=f"{side} = {chain[1]}") for side in sides)
            return
    is_one = len(text) > _LONGEST_LINE or line.rows or '"' in text or DENSITY.fullmatch(text)
    for cut in () if is_one or _INDEX_RANGE.fullmatch(text) else _NEXT_STATEMENT.finditer(text):
        first = text[start : cut.start()]
        if sum(map(first.count, "([{")) == sum(map(first.count, ")]}")) and re.search("[~=]", _outside(first)):
            yield replace(line, text=first)
            start = cut.end()
    yield replace(line, text=text[start:]) if start else line


def _is_family(word: str) -> bool:
    return word not in FUNCTIONS and family_named(word) is not None and word not in ("B", "U")


def _are_parameters(sides: list[str]) -> bool:
    """`α = β = 2` gives two values, but `A = X = 2` defines an event."""
    return all(re.match("[α-ω]", canonical(side)) for side in sides)


def _outside(text: str) -> str:
    return re.sub(r"\([^()]*\)", "", text)


def in_plain_lines(line: Line, assigned: Collection[str], names: Collection[str]) -> Iterator[Line]:
    """The block gives values to the `assigned` names, and `names` has all its words."""
    if len(line.text) <= _LONGEST_LINE and '"' not in line.text:
        if (law := _AS_DENSITY.fullmatch(line.text)) and _is_family(law["family"]):
            line.text = f"{law['name']} {law['given'] or ''} ~ {law['family']}({law['rest']}"
        line.text = _with_phrases(_with_runs(_TRAILING_IID.sub("", line.text.translate(_BLACKBOARD)), assigned))
        if "p" not in assigned and "(" in line.text:
            line.text = _MASS.sub(lambda mass: f"P({mass['variable'] or 'X'} = {mass['value']})", line.text)
        if arrows := _arrows_of(line.text):
            yield from (replace(line, text=text) for text in arrows)
            return
        if equally := _EQUALLY_LIKELY.fullmatch(line.text):
            yield replace(line, text=f"{equally[1]} in {equally[2]}")
            line.text = f"P({equally[1]}) ∝ 1"
        if not line.rows and (repeated := _INDEX_RANGE.fullmatch(line.text)):
            yield from (replace(line, text=text) for text in _repeated(repeated, assigned) or [line.text])
            return
        if density := density_lines(line, assigned, names):
            yield from density
            return
    yield line


@lru_cache(maxsize=1024)
def _with_phrases(text: str) -> str:
    if _WITHOUT_PHRASES.fullmatch(text):
        return text
    for phrase, plain in _PHRASES if "~" in text else _PHRASES_WITHOUT_LAWS:
        # Few lines match, and `sub` would prepare its replacement for each.
        if phrase.search(text):
            text = phrase.sub(plain, text)
    return text


def _arrows_of(text: str) -> list[str]:
    """`P(A, B, C) = P(A) P(B | A) P(C | B)` gives a graph, if each variable has one factor and is in some arrow."""
    if not (joint := _FACTORIZATION.fullmatch(text)):
        return []
    listed = sorted(re.findall(r"\w+", joint[1]))
    factors = re.findall(r"\( *(\w+) *(?:\|([^()|]+))?\)", joint[2])
    arrows = [f"{parents.strip()} -> {child}" for child, parents in factors if parents]
    is_whole = sorted(child for child, _ in factors) == listed == sorted(set(re.findall(r"\w+", " ".join(arrows))))
    return arrows if is_whole and len(factors) == joint[2].count("(") else []


def _repeated(match: re.Match[str], assigned: Collection[str]) -> list[str]:
    """Nothing if the list skips a value. A few probabilities are written out, since they may be facts."""
    text, index, low, high = match["line"], match["index"], int(match["low"]), match["high"]
    if match["second"] and int(match["second"]) != low + 1:
        return []
    if not high.isdigit():
        return [f"{text} for {index} in {low}..{high}" if high in assigned else text]
    values = range(low, int(high) + 1)
    if (between := match["between"]) is not None and list(map(int, re.findall(r"\d", between))) != list(
        values[1:-1][:99]
    ):
        return []
    is_plain = text.startswith("P(") and not re.search(rf"(?<!_)\b{index}\b", text)
    if is_plain and len(values) <= _MOST_REPEATED:
        return [re.sub(rf"_{index}\b", f"_{each}", text) for each in values]
    return [f"{text} for {index} in {low}..{high}"]


def _with_runs(text: str, assigned: Collection[str]) -> str:
    """Where nothing gives n a value, the data or their summary fix it."""
    loop = ""

    def plain(run: re.Match[str]) -> str:
        nonlocal loop
        name, low, high = run["name"], run["low"].translate(_BELOW), run["high"].translate(_BELOW)
        if run["sign"] == "+" and (_BINDS_FIRST.search(text[: run.start()]) or _BINDS_LAST.match(text, run.end())):
            return run[0]
        has_meaning = re.compile(rf"{high} *(?:[~|∈]|in\b)|P\({high}\)").match
        is_known = high.isdigit() or high in assigned or f"for {high} in" in text or any(map(has_meaning, assigned))
        if run.start() == 0 and "~" in text:
            loop = f" for i in {low}..{high}" if is_known else ""
            return f"{name}[i]"
        members = f"{name}[{low}:{high}]" if is_known else name
        return members if run["sign"] == "," else f"sum({members})"

    return _RUN.sub(plain, text) + loop
