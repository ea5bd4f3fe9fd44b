"""Reads `count(Y) = 25`, `mean(Y) = 5.7`, `sum(y) = 217` and `sd(y) = 0.4`, where they are sufficient."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction

from bayes_core import limits
from bayes_core.errors import LimitError, ModelError, NotationError, at
from bayes_core.model.evaluation import evaluate_scalar
from bayes_core.model.expressions import Binary, Expr, Name, Number, names_in, number, rewrite, substitute
from bayes_core.model.model import Distribution
from bayes_core.model.names import family_of
from bayes_core.model.spelling import spell
from bayes_core.notation.distributions.families import distribution_of
from bayes_core.notation.files import Origin
from bayes_core.notation.models.layers import latest
from bayes_core.notation.resolving.resolve import Resolver
from bayes_core.notation.resolving.vocabulary import SampleSummary, Vocabulary
from bayes_core.notation.syntax import (
    Apply,
    ArrowLine,
    Assignment,
    DomainLine,
    LabelLine,
    LawLine,
    Statement,
    SummaryLine,
    keyword_argument,
    target_name,
)
from bayes_core.structs import replace

_BAR = "\u0304"


def with_summaries_as_data(statements: Sequence[Statement], names: Vocabulary) -> list[Statement]:
    laws = {_sample_name(each): each for each in sorted(statements, key=_layer) if isinstance(each, LawLine)}
    statements = [_as_summary(each, laws) for each in statements]
    lines = [each for each in statements if isinstance(each, SummaryLine)]
    rest = [each for each in statements if not isinstance(each, SummaryLine)]
    given = latest(lines, lambda each: f"{each.statistic}({each.sample.name})", "notation.value_of").values()
    assigned = {each.target: each for each in sorted(rest, key=_layer) if isinstance(each, Assignment)}
    for name in dict.fromkeys(each.sample.name for each in given):
        own = {each.statistic: each for each in given if each.sample.name == name}
        first = next(iter(own.values()))
        with at(first.place):
            if name not in laws:
                raise NotationError("spellings.summary_without_law", name=name)
            if Name(name) in assigned:
                raise NotationError("spellings.summary_and_data", name=name)
            numbers = {statistic: _number(line.value, assigned, names) for statistic, line in own.items()}
            numbers = {"count": _count(name, laws[name], numbers.get("count"), assigned, names)} | numbers
            rest = [each for each in rest if each is not laws[name]]
            for line in rest:
                _refuse_members(line, name, {"count", "sum", "mean", *own})
            rest += _as_data(name, laws[name], numbers, first, names)
    return rest


def _count(
    name: str, law: LawLine, stated: Number | None, assigned: Mapping[Expr, Assignment], names: Vocabulary
) -> Number:
    """From `count(y)`, from the plates, or from an n that is not the law's own, as that of Bin(n, θ) is."""
    ends = [end for loop in law.loops for end in (loop.low, loop.high)]
    if ends and (stated is None or all(Name(each) in assigned for each in names_in(*ends))):
        sizes = [_number(Binary("-", loop.high, loop.low), assigned, names).value + 1 for loop in law.loops]
        size = Fraction(math.prod(max(each, Fraction(0)) for each in sizes))
        if stated and stated.value != size:
            raise ModelError("model.member_count", name=name, size=size, found=stated.value)
        return stated or Number(size)
    if not (stated or (Name("n") in assigned and "n" not in names_in(*law.rivals))):
        raise NotationError("spellings.summary_without_count", name=name)
    return stated or _number(Name("n"), assigned, names)


def _refuse_members(line: Statement, name: str, known: Collection[str]) -> None:
    """No other part of the model may depend on the sample, but through its `known` statistics."""

    def without_known(node: Expr) -> Expr:
        is_known = isinstance(node, Apply) and node.function in known and node.arguments == (Name(name),)
        return number(0) if is_known else node

    if not isinstance(line, LabelLine | DomainLine | ArrowLine):
        used = names_in(*(rewrite(each, without_known) for each in line.expressions))
        if any(name in (each, each.removesuffix("_i"), (family_of(each) or ("",))[0]) for each in used):
            raise NotationError("spellings.member_of_summary", name=name, place=line.place)


def _layer(line: Statement) -> int:
    return line.layer


def _sample_name(line: LawLine) -> str:
    """`y` for `y`, `y[i]` and `y_i`."""
    return target_name(line).removesuffix("_i")


def _mean_name(name: str) -> str:
    return unicodedata.normalize("NFC", name + _BAR) if len(name) == 1 else f"{name}_mean"


def _as_summary(line: Statement, laws: Mapping[str, LawLine]) -> Statement:
    """`ȳ = 5.7` is the mean of y, unless ȳ has a law of its own. The data of Y may be called y."""

    def sample(name: str) -> str:
        return name.upper() if name not in laws and name.upper() in laws else name

    if isinstance(line, SummaryLine):
        return replace(line, sample=Name(sample(line.sample.name)))
    if isinstance(line, Assignment) and isinstance(line.target, Name) and isinstance(line.values[0], Number):
        marked = unicodedata.normalize("NFD", line.target.name)
        base = sample(marked.removesuffix(_BAR))
        if marked.endswith(_BAR) and base in laws and line.target.name not in laws and len(line.values) == 1:
            value = line.values[0]
            return SummaryLine(place=line.place, layer=line.layer, statistic="mean", sample=Name(base), value=value)
    return line


def _number(node: Expr, assigned: Mapping[Expr, Assignment], names: Vocabulary) -> Number:
    if isinstance(node, Number):
        return node
    lines = {name: assigned.get(Name(name)) for name in names_in(node)}
    names.used.update(lines)
    constants = {name: line.values[0] for name, line in lines.items() if line and len(line.values) == 1}
    return Number(Fraction(evaluate_scalar(substitute(node, constants), {})))


def _as_data(
    name: str, line: LawLine, given: Mapping[str, Number], first: SummaryLine, names: Vocabulary
) -> Iterator[Statement]:
    count = given["count"].value
    if count < 1 or count % 1:
        raise ModelError("spellings.summary_count", name=name)
    if ("sum" in given) == ("mean" in given):
        raise NotationError("spellings.summary_centre", name=name)
    with at(line.place):
        law = distribution_of(line.rivals[0]) if len(line.rivals) == 1 and isinstance(line.rivals[0], Apply) else None
    varies = {loop.index for loop in line.loops}.intersection(names_in(*line.rivals))
    total = given["sum"] if "sum" in given else Number(given["mean"].value * count)
    mean = given.get("mean", Number(total.value / count))
    spreads = [given[key].value ** power for key, power in (("sd", 2), ("var", 1)) if key in given]
    if law is None or varies or len(spreads) > (law.family == "Normal"):
        raise NotationError("spellings.not_sufficient", name=name)
    values: tuple[Expr, ...]
    if spreads:
        if min(given.get("sd", number(1)).value, spreads[0]) <= 0 or count < 2:
            raise ModelError("spellings.summary_spread", name=name)
        observed, drawn, values = name, line.rivals[0], _sample_with(int(count), mean.value, spreads[0])
    elif law.family == "Exponential" and 1 < count <= limits.SUMMARISED_SAMPLE:
        # Every sample with this mean has the same density.
        observed, drawn, values = name, line.rivals[0], (mean,) * int(count)
    elif law.family == "Normal":
        observed, drawn, values = _mean_name(name), _law_of_mean(law, given["count"]), (mean,)
    else:
        observed, drawn, values = f"Σ{name}", _law_of_sum(name, law, given["count"]), (total,)
        if law.family not in ("Exponential", "Gamma") and total.value % 1:
            raise ModelError("spellings.summary_total", name=name, total=f"{float(total.value):g}")
    names.summaries[name] = SampleSummary(observed, law, dict(given), first.place)
    yield replace(line, target=Name(observed), rivals=(drawn,), loops=())
    yield Assignment(place=first.place, layer=first.layer, target=Name(observed), values=values, origin=Origin())


def _law_of_mean(law: Distribution, count: Number) -> Expr:
    (_, mean), (reading, spread) = law.arguments
    variance = {"sd": Binary("^", spread, number(2)), "var": spread}.get(reading)
    if variance is None:
        return Apply("Normal", (mean, keyword_argument("precision", Binary("*", count, spread))))
    return Apply("Normal", (mean, keyword_argument("var", Binary("/", variance, count))))


def _law_of_sum(name: str, law: Distribution, count: Number) -> Expr:
    keywords = [keyword_argument(key, value) for key, value in law.arguments]
    first = law.arguments[0][1] if law.arguments else count
    match law.family:
        case "Bernoulli":
            return Apply("Binomial", (count, first))
        case "Exponential":
            return Apply("Gamma", (count, keywords[0]))
        case "Poisson" | "Binomial" | "NegativeBinomial" | "Gamma":
            # Only the last argument may be unknown, which `resolve_summaries` checks.
            return Apply(law.family, (Binary("*", count, first), *keywords[1:]))
    raise NotationError("spellings.not_sufficient", name=name)


def _sample_with(count: int, mean: Fraction, variance: Fraction) -> tuple[Expr, ...]:
    """A Normal sample counts only through these three numbers, so any sample that has them will do.

    Pairs stand on both sides of the mean. Their distances are fractions, unless the sample is very short.
    """
    if count > limits.SUMMARISED_SAMPLE:
        raise LimitError("spellings.summary_length", limit=f"{limits.SUMMARISED_SAMPLE:,}")
    half = variance * (count - 1) / 2
    left, distances = half.numerator * half.denominator, list[Fraction]()
    while left and len(distances) < count // 2 - 1:
        distances.append(Fraction(root := math.isqrt(left), half.denominator))
        left -= root**2
    distances.append(Fraction(math.isqrt(left * 10**40), half.denominator * 10**20))
    values = [mean + sign * each for each in distances for sign in (-1, 1)]
    return tuple(map(Number, values + [mean] * (count - len(values))))


def resolve_summaries(names: Vocabulary) -> None:
    """A mean says nothing of an unknown spread, nor a sum of an unknown number of trials or shape."""
    for name, summary in names.summaries.items():
        with at(summary.place):
            arguments = tuple((key, Resolver(names).expression(value)) for key, value in summary.law.arguments)
            names.summaries[name] = replace(summary, law=Distribution(summary.law.family, arguments))
            is_normal = summary.law.family == "Normal"
            known = arguments[is_normal][1] if summary.observed != name and len(arguments) > 1 else number(1)
            if any(map(names.owner, names_in(known))):
                key = "spellings.summary_needs_sd" if is_normal else "spellings.not_sufficient"
                raise NotationError(key, name=name, text=spell(known))
