"""Settles whether a Normal's second argument is a standard deviation, and keeps standard deviations positive."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from bayes_core.distributions import FAMILIES
from bayes_core.distributions.family import SPREAD
from bayes_core.errors import ModelError, NotationError
from bayes_core.model.evaluation import Scope, evaluate_scalar
from bayes_core.model.expressions import Binary, Compare, Expr, Index, Name, Number, names_in, substitute, walk
from bayes_core.model.laws import distributions_of, is_weight
from bayes_core.model.model import Distribution, Integers, Interval, States, Variable
from bayes_core.model.names import family_name, split_name
from bayes_core.model.spelling import spell
from bayes_core.notation.distributions.families import distribution_of
from bayes_core.notation.distributions.laws import typed_components
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import Apply, LawLine
from bayes_core.structs import replace

_SAYS_VARIANCE = re.compile(
    r"(?:^|_)(?:var|prec)(?:$|[_\d])|variance|precision|분산|정밀도|(?:sigma|σ|tau|τ|^s)_?(?:sq|squared?)(?:$|[_\d])",
    re.IGNORECASE,
)
_TYPED_SQUARE = re.compile(r"(?:^|_)(sigma|sig|σ|tau|τ|s)2(?:$|_|[^\W\d])", re.IGNORECASE)
_SQUARES = (Number(Fraction(2)), Number(Fraction(-2)))
_SAYS_SD = re.compile(r"(?:^|_)(?:σ|τ|s|sig|sd|se|std|stdev|scale)(?:$|[_\d'])|표준편차", re.IGNORECASE)


def refuse_unclear_spread(
    line: LawLine, formulas: Mapping[str, Expr], inverse_gammas: Collection[str], names: Vocabulary
) -> None:
    """With no keyword the argument is a standard deviation, unless a definition, a name or a prior says otherwise."""
    for call in typed_components(line):
        spread = distribution_of(call).get("sd")
        if spread is None or not isinstance(call, Apply) or any(map(_is_sd_keyword, call.arguments)):
            continue
        arguments = tuple(each if isinstance(each, Compare) else substitute(each, formulas) for each in call.arguments)
        if distribution_of(Apply(call.function, arguments)).get("var"):
            raise NotationError("readings.defined_as_square", text=spell(spread))
        for factor in (*_factors(spread), *_factors(substitute(spread, formulas))):
            if _SAYS_SD.search(factor.name) is None and factor.name in inverse_gammas:
                raise NotationError("readings.variance_by_prior", name=spell(factor), text=spell(spread))
            if _says_variance(factor, names):
                raise NotationError("readings.variance_by_name", name=spell(factor), text=spell(spread))


def _is_sd_keyword(argument: Expr) -> bool:
    return isinstance(argument, Compare) and argument.operands[0] == Name("sd")


def _factors(node: Expr, operators: str = "+-*/") -> Iterator[Name | Index]:
    """The names that these operators join. What stands in a function or a power is left out."""
    if isinstance(node, Name | Index):
        yield node
    elif isinstance(node, Binary) and node.operator in operators:
        yield from _factors(node.left, operators)
        yield from _factors(node.right, operators)


def _says_variance(node: Name | Index, names: Vocabulary) -> bool:
    """`σ2` is σ², unless there is a `σ1` or a `σ3`, or the 2 is typed as a subscript."""
    typed = node.name
    if isinstance(node, Name):
        typed = node.written or (family_name(node.name) or node.name)
    if _SAYS_VARIANCE.search(typed):
        return True
    neighbours = (node.name.replace("2", digit, 1) for digit in "13")
    is_second = any(names.knows(each) or names.owner(each) for each in neighbours)
    is_second |= isinstance(node, Name) and split_name(node.name).base in names.constants
    return _TYPED_SQUARE.search(typed) is not None and not is_second


def with_positive_deviations(variables: Mapping[str, Variable], names: Vocabulary) -> dict[str, Variable]:
    """In `N(μ, τ^2)` the square hides the sign of τ. A flat prior is then cut at 0, and a named one must keep to it."""
    settled = dict(variables)
    for name in _squared_deviations(variables, names):
        variable = variables[name]
        if variable.domain is None and (variable.law is None or is_weight(variable)):
            settled[name] = replace(variable, domain=Interval(Fraction(0), math.inf))
        elif _allows_negative(variable, names.constants):
            raise ModelError("readings.negative_deviation", name=name, place=variable.place)
    return settled


def _squared_deviations(variables: Mapping[str, Variable], names: Vocabulary) -> list[str]:
    """A factor of a square in a variance, unless it is a location as well, as θ is in `N(θ, θ^2)`."""
    laws = [law for variable in variables.values() for law in distributions_of(variable.law)]

    def locations(law: Distribution) -> set[str | None]:
        others = (value for key, value in law.arguments if key not in SPREAD.keywords)
        return set(map(names.owner, names_in(*others)))

    anywhere = set[str | None]().union(*map(locations, laws))
    found: list[str] = []
    for law in laws:
        for spread in (value for key, value in law.arguments if key in SPREAD.keywords):
            for node in walk(spread):
                if isinstance(node, Binary) and node.operator == "^" and node.right in _SQUARES:
                    is_whole = node is spread and isinstance(node.left, Name | Index)
                    owners = filter(None, (names.owner(each.name) for each in _factors(node.left, "*/")))
                    found += (each for each in owners if each not in (locations(law) if is_whole else anywhere))
    return [name for name in dict.fromkeys(found) if name not in names.vectors]


def _allows_negative(variable: Variable, constants: Scope) -> bool:
    domain = variable.domain
    if isinstance(domain, States):
        return any((state.number or 0) < 0 for state in domain.states)
    if isinstance(domain, Integers | Interval) and domain.low >= 0:
        return False
    laws = distributions_of(variable.law)
    return not laws or any(_reaches_below_zero(law, constants) for law in laws)


def _reaches_below_zero(law: Distribution, constants: Scope) -> bool:
    family = FAMILIES[law.family]
    low = law.get(family.end_arguments[0] or "")
    if low is None:
        return bool(family.widest[0] < 0)
    return all(name in constants for name in names_in(low)) and evaluate_scalar(low, constants) < 0
