"""Densities, products and integrals, in pieces that wrap."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from bayes_core.model.expressions import Expr, Number, rewrite, substitute
from bayes_core.model.graph import search
from bayes_core.model.laws import family_is
from bayes_core.model.model import Distribution, Interval, Kernel, Mixture, Plate, Variable
from bayes_core.model.names import family_of
from bayes_core.model.questions import Conditional, Fixed
from bayes_core.model.spelling import PRODUCT
from bayes_core.model.unroll import map_law
from bayes_core.numerics.rounding import Real, to_decimal
from bayes_core.records.quadrature import is_renormalised
from bayes_core.structs import replace
from mkdocs_bayes.explain.listing import ends_of, width
from mkdocs_bayes.explain.symbols import on_plates, symbol
from mkdocs_bayes.explain.typeset import Typesetter
from mkdocs_bayes.explain.working import Context

_MOST_FACTORS = 6
_MOST_NAMES = 4
_MOST_UNEVEN = 8
_WIDEST_FACTOR = 40


def listed_names(names: Sequence[str], tex: Typesetter) -> list[str]:
    """Members of a plate that are unevenly spaced are shown up to the first break in the spacing."""
    symbols, members = [tex.name(name) for name in names], [each for name in names if (each := family_of(name))]
    if len(members) < len(names) or len({(base, len(index)) for base, index in members}) != 1 or len(members[0][1]) > 1:
        return ends_of(symbols, _MOST_NAMES)
    gaps = [later[1][0] - earlier[1][0] for earlier, later in pairwise(members)]
    uneven = next((at for at, gap in enumerate(gaps) if gap != gaps[0]), None)
    if uneven is None:
        return ends_of(symbols, _MOST_NAMES)
    if len(symbols) <= _MOST_UNEVEN:
        return symbols
    shown, rest = ends_of(symbols[: uneven + 1], _MOST_NAMES), symbols[uneven + 1 :]
    return [*shown, *(rest if len(rest) < _MOST_NAMES else [rest[0], r"\ldots", rest[-1]])]


def fixed_above(names: Sequence[str], context: Context) -> list[Fixed]:
    """The values after the question's bar that these variables depend on, other than their own."""
    query, variables = context.query, context.model.variables
    if not isinstance(query, Conditional):
        return []
    above = search(names, lambda name: variables[name].parents if name in variables else ())
    own = {*names, *gathered(names, context)}
    return [each for each in query.given.fixed if each.name in above and each.name not in own]


def held_fixed(names: Sequence[str], context: Context) -> list[str]:
    return list(map(context.tex.term, fixed_above(names, context)))


def at_fixed_values(variable: Variable, context: Context) -> Variable:
    fixed = fixed_above([variable.name], context)
    values: dict[str, Expr] = {each.name: each.value for each in fixed if isinstance(each.value, Number)}
    values = {name: value for name, value in values.items() if name not in variable.parents}
    return replace(variable, law=map_law(variable.law, lambda each: substitute(each, values))) if values else variable


def density(subject: Sequence[str], given: Sequence[str], context: Context) -> str:
    return context.tex.conditional("p", subject, given)


def gathered(names: Sequence[str], context: Context) -> list[str]:
    """y for y1, y2, …, where every member of a plate that was written out is there."""
    present = set(names)
    whole = {
        each: base for base, members in context.model.members.items() if present.issuperset(members) for each in members
    }
    return list(dict.fromkeys(whole.get(name, name) for name in names))


def integral(names: Sequence[str], tex: Typesetter, *integrand: str) -> list[str]:
    signs = (r"\int", r"\iint", r"\iiint")[len(names) - 1] if len(names) <= 3 else r"\int\!\cdots\!\int"
    return [f"{signs} {integrand[0]}", *integrand[1:], "".join(rf"\,\mathrm{{d}}{tex.name(name)}" for name in names)]


def shortened(expression: Expr, tex: Typesetter) -> tuple[Expr, bool]:
    """With computed numbers rounded, and whether none had to be."""
    is_exact = True

    def rule(node: Expr) -> Expr:
        nonlocal is_exact
        if not isinstance(node, Number) or node.written or tex.decimal(node.value)[1]:
            return node
        is_exact = False
        return Number(Fraction(to_decimal(node.value, tex.options.digits)))

    return rewrite(expression, rule), is_exact


def shortened_law(law: Distribution, tex: Typesetter) -> tuple[Distribution, bool]:
    parts = [shortened(argument, tex) for _, argument in law.arguments]
    arguments = tuple((name, part) for (name, _), (part, _) in zip(law.arguments, parts, strict=True))
    return Distribution(law.family, arguments), all(is_exact for _, is_exact in parts)


def law_at(value: str, law: Distribution, tex: Typesetter, within: str = "") -> str:
    """N(y | μ, σ²)."""
    family, _, arguments = tex.distribution(law).partition("}")
    return family + "}" + (f"_{{{within}}}" if within else "") + arguments.replace("(", rf"({value} \mid ", 1)


def _end(end: Real, tex: Typesetter) -> str:
    return tex.number(Fraction(repr(end)) if isinstance(end, float) and math.isfinite(end) else end)


def interval(low: Real, high: Real, tex: Typesetter) -> str:
    return f"({_end(low, tex)}, {_end(high, tex)})"


def indexed(variable: Variable, tex: Typesetter) -> str:
    return on_plates(variable.name, variable.plates) if variable.plates else tex.name(variable.name)


def product_signs(plates: Sequence[Plate], tex: Typesetter) -> str:
    return "".join(
        rf"\prod_{{{symbol(p.index)}={tex.expression(p.low)}}}^{{{tex.expression(p.high)}}} " for p in plates
    )


def is_constant(variable: Variable) -> bool:
    law = variable.law
    return family_is(variable, "Flat") or (isinstance(law, Kernel) and law.expression == Number(Fraction(1)))


def is_cut(variable: Variable) -> bool:
    return isinstance(variable.domain, Interval) and is_renormalised(variable)


def has_bare_range(variable: Variable) -> bool:
    """Whether it has an end that its factor does not show."""
    domain = variable.domain
    return isinstance(domain, Interval) and not is_cut(variable) and (domain.low, domain.high) != (-math.inf, math.inf)


def indicator(variable: Variable, tex: Typesetter) -> str:
    assert isinstance(variable.domain, Interval)
    low, high = (_end(each, tex) if math.isfinite(each) else "" for each in (variable.domain.low, variable.domain.high))
    own = indexed(variable, tex)
    within = " < ".join(filter(None, (low, own, high))) if high else f"{own} > {low}"
    return rf"{product_signs(variable.plates, tex)}\mathbf{{1}}[{within}]"


def _breakable(written: str) -> list[str]:
    """A wide factor, in pieces that start at its plus signs. Stretchy brackets cannot span pieces."""
    if width(written) <= _WIDEST_FACTOR:
        return [written]
    first, *terms = written.replace(r"\left(", r"\Bigl(").replace(r"\right)", r"\Bigr)").split(" + ")
    pieces = [first]
    for term in terms:
        if pieces[-1].count("{") == pieces[-1].count("}"):
            pieces.append("{}+ " + term)
        else:
            pieces[-1] += " + " + term
    return pieces if len(pieces) > 1 else [written]


def factor(variable: Variable, tex: Typesetter) -> list[str]:
    law, value, signs = variable.law, indexed(variable, tex), product_signs(variable.plates, tex)
    domain = variable.domain
    within = interval(domain.low, domain.high, tex) if isinstance(domain, Interval) and is_cut(variable) else ""
    if isinstance(law, Distribution):
        return _breakable(signs + law_at(value, law, tex, within))
    if isinstance(law, Kernel):
        return [signs + tex.expression(law.expression, PRODUCT)]
    if not isinstance(law, Mixture):
        return [signs + tex.conditional("p", [value])]
    parts = [
        rf"{'{}+' if place else signs + '['}{tex.number(weight)}\,{law_at(value, part, tex)}"
        for place, (weight, part) in enumerate(zip(law.weights, law.components, strict=True))
    ]
    return [*parts[:-1], parts[-1] + "]" + (f"_{{{within}}}" if within else "")]


def multiplied(factors: Sequence[Sequence[str]]) -> list[str]:
    """A long product keeps its ends."""
    if len(factors) > _MOST_FACTORS:
        factors = [*factors[: _MOST_FACTORS - 2], [r"\cdots"], factors[-1]]
    pieces = [
        (r"{}\times " if place and not count else "") + piece
        for place, each in enumerate(factors)
        for count, piece in enumerate(each)
    ]
    return pieces or ["1"]


def product_of(priors: Sequence[Variable], observed: Sequence[Variable], tex: Typesetter, *between: str) -> list[str]:
    groups = (
        multiplied([factor(each, tex) for each in priors if not is_constant(each)]),
        multiplied([[each] for each in between]),
        multiplied([factor(each, tex) for each in observed]),
    )
    return multiplied([group for group in groups if group != ["1"]])
