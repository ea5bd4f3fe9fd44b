"""The log density of one parameter in a standard family, with its derivatives and the point where it is highest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from bayes_core.distributions import FAMILIES
from bayes_core.model.affine import expanded, linear, straight
from bayes_core.model.expressions import Binary, Call, Expr, Name, Negate, Number, names_in, number
from bayes_core.model.model import Distribution, Plate
from bayes_core.model.monomials import power_in
from bayes_core.model.symbolic import ONE, ZERO, Symbolic, minus, over, plus, squared, times
from bayes_core.queries.estimation.steps import MaximumFormulas, SampleStatistic
from bayes_core.structs import replace

_TWO = number(2)
# The power in which each spread enters the exponent of a Normal density.
_SPREAD_POWERS = {"sd": -2, "var": -1, "precision": 1}


class DensityTerm(Struct, frozen=True):
    """One factor of the density: a `value` under a law, perhaps for each member of a plate."""

    value: Expr
    law: Distribution
    plate: Plate | None = None


class _Term(Struct, frozen=True):
    """a log θ + b log(1 - θ) with no `power`; else (±a log θ - b θ^power) / `divisor`, with the sign of the power."""

    a: Expr
    b: Expr
    power: Fraction | int | None = None
    divisor: int = 1


def formulas_for(name: str, draws: Sequence[DensityTerm]) -> MaximumFormulas | None:
    return _from_terms(name, draws) or _quadratic(name, draws) or (_lone(name, *draws) if len(draws) == 1 else None)


def _negative_of(node: Expr) -> Expr | None:
    """The expression without its minus sign, if it opens with one."""
    match node:
        case Negate(operand):
            return operand
        case Number(value) if value < 0:
            return Number(-value)
        case Binary("*" | "/" as sign, left, right) if (positive := _negative_of(left)) is not None:
            return (times if sign == "*" else over)(positive, right)
    return None


def _added(terms: Iterable[Expr]) -> Expr:
    total: Expr = ZERO
    for term in terms:
        if isinstance(term, Binary) and term.operator in "+-" and total != ZERO:
            total = _added([total, term.left, term.right if term.operator == "+" else _negated(term.right)])
        else:
            positive = _negative_of(term)
            total = plus(total, term) if positive is None else minus(total, positive)
    return total


def _negated(node: Expr) -> Expr:
    return _negative_of(node) or minus(ZERO, node)


def _product(factor: Expr, other: Expr) -> Expr:
    if (positive := _negative_of(factor)) is not None:
        return _negated(_product(positive, other))
    if isinstance(factor, Number) and isinstance(other, Number):
        return Number(factor.value * other.value)
    if isinstance(factor, Binary) and factor.operator == "/":
        return over(_product(factor.left, other), factor.right)
    return times(other, factor) if isinstance(other, Number) else times(factor, other)


def _scaled(node: Expr, factor: Fraction | int = 1) -> Expr:
    """With like terms collected, and a positive one first."""
    form = linear(node, names_in(node), {}).scaled(Fraction(factor))
    if form.offset > 0 and form.terms and all(multiple < 0 for _, multiple in form.terms):
        return _added([Number(Fraction(form.offset)), replace(form, offset=Fraction(0)).written()])
    return replace(form, terms=tuple(sorted(form.terms, key=lambda term: term[1] < 0))).written()


def _whole(node: Expr, plate: Plate | None) -> Expr:
    return node if plate is None or node == ZERO else SampleStatistic("sum", node, plate)


def _summed(node: Expr, plate: Plate | None) -> Expr:
    """Over a plate, with whatever is the same for all its members taken out of the sum."""
    if plate is None:
        return node
    count = minus(plate.high, minus(plate.low, ONE))

    def leaf(each: Expr) -> tuple[Expr, Symbolic] | None:
        return None if plate.index in names_in(each) else (ONE, Symbolic(each))

    parts = expanded(node, leaf, Symbolic(ONE)).items()
    return _added(_product(each.expression, count if part == ONE else _whole(part, plate)) for part, each in parts)


def _prior_term(law: Distribution) -> _Term | None:
    values = [FAMILIES[law.family].keywords()[key].convert(Symbolic(each)).expression for key, each in law.arguments]
    match law.family, values:
        case "Beta", [a, b]:
            return _Term(minus(a, ONE), minus(b, ONE))
        case "Gamma", [shape, rate]:
            return _Term(minus(shape, ONE), rate, 1)
        case "Exponential", [rate]:
            return _Term(ZERO, rate, 1)
        case "InverseGamma", [shape, scale]:
            return _Term(plus(shape, ONE), scale, -1)
    return None


def _likelihood_term(family: str, key: str, y: Expr, known: Mapping[str, Expr]) -> _Term | None:
    """In the argument `key` itself."""
    match family, key:
        case "Bernoulli" | "Binomial", "p":
            return _Term(y, _scaled(minus(known.get("n", ONE), y)))
        case "Geometric", "p":
            return _Term(ONE, minus(y, ONE))
        case "NegativeBinomial", "p":
            return _Term(known["r"], y)
        case "Poisson", "rate":
            return _Term(y, ONE, 1)
        case "Exponential" | "Gamma", "rate" | "scale":
            return _Term(known.get("shape", ONE), y, 1 if key == "rate" else -1)
        case "Beta", "alpha" | "beta" if known["beta" if key == "alpha" else "alpha"] == ONE:
            return _Term(ONE, Call("log", over(ONE, y if key == "alpha" else minus(ONE, y))), 1)
        case "Pareto", "shape":
            return _Term(ONE, Call("log", over(y, known["minimum"])), 1)
        case "Laplace", "scale":
            return _Term(ONE, Call("abs", minus(y, known["loc"])), -1)
        case "Normal" | "LogNormal" | "HalfNormal", "sd" | "var" | "precision":
            gap = minus(Call("log", y) if family == "LogNormal" else y, known.get("mean", ZERO))
            return _Term(_TWO if key == "sd" else ONE, squared(gap), _SPREAD_POWERS[key], 2)
    return None


def _argument_with(name: str, law: Distribution) -> tuple[str, Expr] | None:
    using = [(key, each) for key, each in law.arguments if name in names_in(each)]
    return using[0] if len(using) == 1 else None


def _term(name: str, draw: DensityTerm) -> _Term | None:
    if draw.value == Name(name):
        return _prior_term(draw.law)
    if (argument := _argument_with(name, draw.law)) is None:
        return None
    term = _likelihood_term(draw.law.family, argument[0], draw.value, dict(draw.law.arguments))
    if term is None or term.power is None:
        if term and argument[1] == minus(ONE, Name(name)):
            return _Term(term.b, term.a)
        return term if argument[1] == Name(name) else None
    if (found := power_in(argument[1], [name])) is None:
        return None
    factor, _, exponent = found
    b = _product(factor, term.b) if term.power == 1 else over(term.b, factor if term.power == -1 else squared(factor))
    return _Term(_scaled(term.a, abs(exponent)), b, term.power * exponent, term.divisor)


def _from_terms(name: str, draws: Sequence[DensityTerm]) -> MaximumFormulas | None:
    terms = [term for draw in draws if (term := _term(name, draw))]
    if len(terms) < len(draws) or len({term.power for term in terms}) != 1 or terms[0].power not in (None, 1, -1, -2):
        return None
    theta, power, divisor = Name(name), terms[0].power, max(term.divisor for term in terms)

    def total(part: Callable[[_Term], Expr]) -> Expr:
        pairs = zip(terms, draws, strict=True)
        return _added(
            _product(number(divisor // each.divisor), _summed(part(each), draw.plate)) for each, draw in pairs
        )

    def written(term: _Term) -> Expr:
        first, below = times(_scaled(term.a, Fraction(1, term.divisor)), Call("log", theta)), number(term.divisor)
        if power is None:
            return _added([first, times(term.b, Call("log", minus(ONE, theta)))])
        if power == 1:
            return minus(first, over(times(term.b, theta), below))
        return minus(_negated(first), over(term.b, times(below, theta if power == -1 else squared(theta))))

    a, b = _scaled(total(lambda term: term.a)), total(lambda term: term.b)
    b = _scaled(b) if power is None else b
    termwise = _added(_whole(written(term), draw.plate) for term, draw in zip(terms, draws, strict=True))
    collected, weight = written(_Term(a, b, power, divisor)), _scaled(a, Fraction(1, divisor))
    if power is None:
        rest = minus(ONE, theta)
        derivative, curvature = (
            minus(over(a, theta), over(b, rest)),
            minus(_negated(over(a, squared(theta))), over(b, squared(rest))),
        )
        return MaximumFormulas("beta", termwise, collected, derivative, curvature, over(a, _scaled(plus(a, b))), (a, b))
    if power == 1:
        derivative = minus(over(a, times(number(divisor), theta)), over(b, number(divisor)))
        curvature = _negated(over(a, times(number(divisor), squared(theta))))
        return MaximumFormulas("gamma", termwise, collected, derivative, curvature, over(a, b), (a, b))
    if power == -1:
        rise, root = over(b, times(number(divisor), squared(theta))), over(b, a)
    else:
        rise = over(b if divisor == 2 else times(_TWO, b), Binary("^", theta, number(3)))
        root = Call("sqrt", over(b, _scaled(a, Fraction(1, 2))))
    fall = over(weight, theta) if power == -2 else over(a, times(number(divisor), theta))
    derivative = plus(_negated(fall), rise)
    return MaximumFormulas("inverse gamma", termwise, collected, derivative, None, root, (a, b))


def _quadratic(name: str, draws: Sequence[DensityTerm]) -> MaximumFormulas | None:
    """Normal laws whose value or mean is a straight line in the parameter."""
    logs, slopes, spreads = [], [], []
    above, below = list[tuple[Expr, Expr]](), list[tuple[Expr, Expr]]()
    for draw in draws:
        law, plate = draw.law, draw.plate
        is_prior = draw.value == Name(name)
        if law.family != "Normal" and (is_prior or law.family != "LogNormal"):
            return None
        (_, mean), (key, spread) = law.arguments
        value = Call("log", draw.value) if law.family == "LogNormal" else draw.value
        target, line = (mean, (ZERO, ONE)) if is_prior else (value, straight(mean, name))
        if line is None or name in names_in(spread):
            return None
        variance = FAMILIES[law.family].keywords()[key].convert(Symbolic(spread)).expression
        if key == "sd" and isinstance(spread, Call) and spread.function == "sqrt":
            variance = spread.argument
        (offset, slope), gap = line, minus(value, mean)
        is_shared = plate is None or plate.index not in names_in(variance)

        def weighed(node: Expr, by: Expr, plate: Plate | None = plate, is_shared: bool = is_shared) -> Expr:
            return over(_whole(node, plate), by) if is_shared else _whole(over(node, by), plate)

        logs.append(_negated(weighed(squared(gap), times(_TWO, variance))))
        slopes.append(_negated(over(gap, variance)) if is_prior else weighed(times(slope, gap), variance))
        for parts, node in ((above, times(slope, minus(target, offset))), (below, squared(slope))):
            parts.append((_summed(node, plate), variance) if is_shared else (_whole(over(node, variance), plate), ONE))
        spreads.append(variance if is_shared else None)
    cancels = None not in spreads and len(set(spreads)) == 1
    top, bottom = (_added(node if cancels else over(node, by) for node, by in parts) for parts in (above, below))
    curvature = _added(_negated(over(node, by)) for node, by in below)
    return MaximumFormulas(
        "quadratic", _added(logs), _added(logs), _added(slopes), curvature, over(top, bottom), (bottom,)
    )


def _lone(name: str, draw: DensityTerm) -> MaximumFormulas | None:
    """One sample whose top is no root of a derivative: the parameter is an end of the support, or a Laplace centre."""
    argument, known, theta = _argument_with(name, draw.law), dict(draw.law.arguments), Name(name)
    if draw.law.family == "Uniform" and (known["low"], known["high"]) == (Negate(theta), theta):
        # The density is that of |y| on (0, θ), but for a constant.
        half = Distribution("Uniform", (("low", ZERO), ("high", theta)))
        return _lone(name, DensityTerm(Call("abs", draw.value), half, draw.plate))
    if argument is None or argument[1] != theta:
        return None

    def statistic(function: Literal["max", "min", "median"]) -> Expr:
        return draw.value if draw.plate is None else SampleStatistic(function, draw.value, draw.plate)

    match draw.law.family, argument[0]:
        case "Uniform" | "DiscreteUniform", side:
            width = minus(known["high"], known["low"])
            width = _scaled(plus(width, ONE)) if draw.law.family == "DiscreteUniform" else width
            each, slope = _negated(Call("log", width)), over(ONE, width)
            slope, root = (_negated(slope), statistic("max")) if side == "high" else (slope, statistic("min"))
        case "Pareto", "minimum":
            each, slope, root = times(known["shape"], Call("log", theta)), over(known["shape"], theta), statistic("min")
        case "Laplace", "loc" if draw.plate and draw.plate.index not in names_in(known["scale"]):
            log = _negated(over(_whole(Call("abs", minus(draw.value, theta)), draw.plate), known["scale"]))
            return MaximumFormulas("median", log, log, None, None, statistic("median"))
        case _:
            return None
    count = _summed(ONE, draw.plate)
    if draw.plate and draw.plate.index in names_in(each):
        return None
    log = _negated(times(count, positive)) if (positive := _negative_of(each)) else times(count, each)
    return MaximumFormulas("edge", log, log, _product(slope, count), None, root, is_upper_end=argument[0] == "high")
