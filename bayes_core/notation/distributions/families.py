"""Reads a family's name and its arguments, as `bayes_core.distributions` declares them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bayes_core.distributions.family import FAMILIES, SPREAD
from bayes_core.errors import NotationError, did_you_mean
from bayes_core.messages import Message
from bayes_core.model.expressions import Binary, Call, Compare, Expr, Name, Number, Vector, walk
from bayes_core.model.model import Distribution
from bayes_core.model.names import canonical
from bayes_core.model.spelling import spell
from bayes_core.notation.syntax import Apply, Syntax

_ANY_CASE = {each.lower(): name for name, family in FAMILIES.items() for each in (name, *family.spellings)}
_EXACT = {each: name for name, family in FAMILIES.items() for each in family.exact_spellings}
_LETTERS = {
    "Normal": {"μ": "mean", "σ": "sd", "σ^2": "var", "σ²": "var"},
    "Poisson": {"λ": "rate", "μ": "rate"},
    "Exponential": {"λ": "rate", "mean": "scale"},
    "Gamma": {"α": "shape", "λ": "rate"},
    "Beta": {"α": "alpha", "a": "alpha", "β": "beta", "b": "beta"},
    "Binomial": {"N": "n", "π": "p", "θ": "p"},
    "Hypergeometric": {"N": "population", "K": "successes", "M": "successes", "m": "successes", "n": "draws"},
}


def family_named(written: str) -> str | None:
    return _EXACT.get(written) or _ANY_CASE.get(written.lower().replace("_", "").replace("-", ""))


def distribution_of(node: Expr) -> Distribution:
    """Its arguments are as typed, with their names not yet resolved."""
    if isinstance(node, Name) and family_named(node.name):
        node = Apply(node.name, ())
    if not isinstance(node, Apply) or node.given:
        raise NotationError("model.not_a_distribution")
    positional: list[Expr] = []
    keywords: dict[str, Expr] = {}
    for argument in _with_plain_keywords(node):
        match argument:
            case Compare((Name() as keyword, value), ("=",)) if _is_in_place(spell(keyword), node, len(positional)):
                positional.append(_listed(value))
            case Compare((Name() as keyword, value), ("=",)) if spell(keyword) not in keywords:
                keywords[spell(keyword)] = _listed(value)
            case _ if keywords:
                raise NotationError("model.keyword_order", family=node.function)
            case _:
                positional.append(_listed(argument))
    return read_distribution(node.function, tuple(positional), keywords)


def _with_plain_keywords(call: Apply) -> Iterator[Expr]:
    """`N(μ = 3, σ² = 9)`: only those letters on which books agree."""
    letters = _LETTERS.get(family_named(call.function) or "", {})
    for argument in call.arguments:
        match argument:
            case Compare((keyword, value), ("=",)) if (letter := canonical(spell(keyword))) in letters:
                yield Compare((Name(letters[letter]), value), ("=",))
            case _:
                yield argument


def _is_in_place(keyword: str, call: Apply, position: int) -> bool:
    """`Binomial(n = 100, π)`: a keyword before a plain argument, at the place that it has anyway."""
    family = FAMILIES.get(family_named(call.function) or "")
    if family is None or isinstance(call.arguments[-1], Compare) or position >= len(family.signature) - 1:
        return False
    return family.signature[position].name == keyword


def _listed(node: Expr) -> Expr:
    return Vector(node.items) if isinstance(node, Syntax) and node.shape in ("[]", "()") else node


def read_distribution(written: str, positional: tuple[Expr, ...], keywords: Mapping[str, Expr]) -> Distribution:
    name = family_named(written)
    if name is None:
        raise NotationError("families.unknown", name=written, hint=did_you_mean(written, [*FAMILIES, *_EXACT]))
    family = FAMILIES[name]
    count = len(family.signature)
    if family.takes_list() and len(positional) > count:
        positional = (*positional[: count - 1], Vector(positional[count - 1 :]))
    usage = Message("families.usage", family=name, arguments=[argument.name for argument in family.signature])
    for keyword in keywords:
        if keyword not in family.keywords():
            hint = did_you_mean(keyword, family.keywords()) or usage
            raise NotationError("families.no_argument", family=name, keyword=keyword, hint=hint)
    if (found := len(positional) + len(keywords)) != count:
        raise NotationError("families.argument_count", family=name, count=count, found=found, hint=usage)
    if name == "StudentT" and len(positional) == count and _is_square(positional[-1]):
        raise NotationError("families.squared_scale", text=spell(positional[-1]))
    arguments = [
        (_spread_reading(written, value) if argument is SPREAD else argument.name, value)
        for argument, value in zip(family.signature, positional, strict=False)
    ]
    for argument in family.signature[len(positional) :]:
        given = [(keyword, keywords[keyword]) for keyword in argument.keywords if keyword in keywords]
        if len(given) != 1:
            key = "families.one_of" if argument.alternatives else "families.once"
            raise NotationError(key, family=name, names=list(argument.keywords), hint=usage)
        arguments += given
    return Distribution(name, tuple(arguments))


def _is_square(expression: Expr) -> bool:
    match expression:
        case Binary("^", _, Number(value)):
            return value == 2
        case Name(name):
            return name.endswith("²")
    return False


def _spread_reading(written: str, spread: Expr) -> str:
    """Books disagree on the Normal's second argument, so only what cannot be misread is taken."""
    if _is_square(spread):
        return "var"
    if isinstance(spread, Call) and spread.function == "sqrt":
        return "sd"
    text = spell(spread)
    if any(_is_square(node) for node in walk(spread)):
        raise NotationError("families.partly_square", text=text)
    if written.lower() == "n" and not (isinstance(spread, Number) and spread.value == 1):
        raise NotationError("families.short_normal", written=written, text=text)
    return "sd"
