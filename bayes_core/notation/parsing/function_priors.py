"""Links, and priors on one-to-one functions: lines whose left side is a function of the name that they define."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from bayes_core.errors import NotationError, Place
from bayes_core.model.expressions import (
    Binary,
    Call,
    Expr,
    Index,
    Infinity,
    Name,
    Negate,
    Number,
    names_in,
    number,
    walk,
)
from bayes_core.model.model import Plate
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import ONE, ZERO, minus, over, plus, times
from bayes_core.notation.data.data_syntax import FunctionPrior, LinkLine
from bayes_core.notation.distributions.families import distribution_of, family_named
from bayes_core.notation.files import Origin
from bayes_core.notation.syntax import (
    Apply,
    Assignment,
    DomainLine,
    KernelLine,
    LawLine,
    Statement,
    Syntax,
    declared_name,
    keyword_argument,
)
from bayes_core.structs import replace

_INVERSES = {"log": "exp", "exp": "log", "logit": "logistic", "logistic": "logit"}
_UNBOUNDED = ("Normal", "StudentT", "Cauchy", "Laplace", "Logistic")
_POSITIVE, _UNIT = Syntax("()", (ZERO, Infinity())), Syntax("()", (ZERO, ONE))


def is_function(node: Expr) -> bool:
    """As opposed to a name, which `σ²` is."""
    return isinstance(node, Call | Binary) and declared_name(node) is None


def _taken_apart(node: Expr) -> tuple[Name | Index, Callable[[Expr], Expr], Expr]:
    """The variable in a one-to-one function, the function's inverse, and the size of its derivative."""
    if (variable := declared_name(node)) is not None:
        return variable, lambda value: value, ONE
    undo: Callable[[Expr], Expr]
    match node:
        case Call("sqrt", inner):
            undo, slope = lambda u: Binary("^", u, number(2)), over(ONE, times(number(2), node))
        case Call(function, inner) if function in _INVERSES:
            slopes = {"log": over(ONE, inner), "exp": node, "logit": over(ONE, times(inner, minus(ONE, inner)))}
            undo, slope = lambda u: Call(_INVERSES[function], u), slopes.get(function, times(node, minus(ONE, node)))
        case Binary("^", base, Number(power)) if power in (-1, -2):
            return _taken_apart(Binary("/", ONE, base if power == -1 else Binary("^", base, number(2))))
        case Binary("/", Number(scale) as above, inner) if scale > 0:
            undo, slope = lambda u: Binary("/", above, u), over(above, Binary("^", inner, number(2)))
        case Binary("/", inner, Binary("-", Number(1), again)) if inner == again:
            undo, slope = lambda u: over(u, plus(ONE, u)), over(ONE, Binary("^", minus(ONE, inner), number(2)))
        case Binary("*", Number(scale) as factor, inner) | Binary("*", inner, Number(scale) as factor) if scale > 0:
            undo, slope = lambda u: over(u, factor), factor
        case Binary("/", inner, Number(scale) as factor) if scale > 0:
            undo, slope = lambda u: times(factor, u), number(1 / scale)
        case Binary("+" | "-" as sign, inner, Number() as shift):
            undo, slope = lambda u: (minus if sign == "+" else plus)(u, shift), ONE
        case Binary("-", Number() as shift, inner):
            undo, slope = lambda u: minus(shift, u), ONE
        case Negate(inner):
            undo, slope = Negate, ONE
        case _:
            raise NotationError("functions.not_one_to_one", text=spell(node))
    variable, inverse, inner_slope = _taken_apart(inner)
    return variable, lambda value: inverse(undo(value)), times(slope, inner_slope)


def link_lines(
    subject: Expr, values: Sequence[Expr], place: Place, loops: tuple[Plate, ...], origin: Origin
) -> Iterator[Statement]:
    match subject:
        case Call("log", Binary("/", chance, Binary("-", Number(1), again))) if chance == again:
            subject = Call("logit", chance)
    if not isinstance(subject, Call) or declared_name(subject.argument) is None or len(values) > 1:
        raise NotationError("notation.needs_name", text=spell(subject))
    variable, inverse, _ = _taken_apart(subject)
    yield Assignment(place=place, loops=loops, target=variable, values=(inverse(values[0]),), origin=origin)
    yield LinkLine(place=place, names=(variable.name,), function=subject.function)


def prior_lines(subject: Expr, line: LawLine, origin: Origin) -> Iterator[Statement]:
    """The variable gets a family of its own where one fits. Otherwise the function's value is the unknown."""
    variable, inverse, jacobian = _taken_apart(subject)
    law = line.rivals[0]
    typed = FunctionPrior(
        place=line.place, names=(variable.name,), subjects=(subject,), variables=(variable,), law=law, jacobian=jacobian
    )
    if len(line.rivals) > 1 or not isinstance(law, Apply):
        raise NotationError("functions.one_family", text=spell(subject))
    if family_named(law.function) == "Flat":
        yield from kernel_lines((subject,), ONE, line.place, line.loops)
    elif (own := _own_family(subject, law)) is not None:
        yield replace(line, target=variable, rivals=(own,))
        yield typed
    else:
        value = replace(
            variable,
            name=f"{subject.function if isinstance(subject, Call) else 'u'}_{variable.name}".replace("²", "sq"),
        )
        value = Name(value.name) if isinstance(value, Name) else value
        yield replace(line, target=value)
        if _is_positive(subject) and family_named(law.function) in _UNBOUNDED:
            yield DomainLine(place=line.place, loops=line.loops, target=value, domain=_POSITIVE)
        yield Assignment(place=line.place, loops=line.loops, target=variable, values=(inverse(value),), origin=origin)
        yield replace(typed, auxiliary=value.name)


def _is_positive(subject: Expr) -> bool:
    match subject:
        case Call("sqrt" | "exp") | Binary("^", _, Number(-2)):
            return True
        case Binary("/", Number(), inner):
            return (variable := declared_name(inner)) is not None and variable.name.endswith("²")
    return False


def _own_family(subject: Expr, law: Apply) -> Apply | None:
    family = family_named(law.function)
    match subject:
        case Call("log", inner) if declared_name(inner) and family == "Normal":
            (_, mean), (kind, spread) = distribution_of(law).arguments
            return Apply("LogNormal", (mean, keyword_argument(kind, spread)))
        case Binary("/", Number(1), inner) | Binary("^", inner, Number(-1 | -2)) if declared_name(inner):
            if family in ("Gamma", "InverseGamma"):
                (_, shape), (kind, value) = distribution_of(law).arguments
                is_usual = kind == ("rate" if family == "Gamma" else "scale")
                return Apply(
                    "InverseGamma" if family == "Gamma" else "Gamma", (shape, value if is_usual else over(ONE, value))
                )
    return None


def kernel_lines(
    subjects: Sequence[Expr], formula: Expr, place: Place, loops: tuple[Plate, ...]
) -> Iterator[Statement]:
    """`P(μ, log(σ)) ∝ 1` is `P(μ, σ) ∝ 1/σ`, on the range where the function is defined."""
    parts = [_taken_apart(each) for each in subjects]
    joint = tuple(variable for variable, _, _ in parts)
    jacobian = reduce(times, (slope for _, _, slope in parts))
    holder = next(
        variable for variable, subject in zip(joint[::-1], subjects[::-1], strict=True) if is_function(subject)
    )
    for variable, subject in zip(joint, subjects, strict=True):
        factor = times(formula, jacobian) if variable is holder else ONE
        yield KernelLine(place=place, loops=loops, target=variable, joint=joint, expression=factor)
        if is_function(subject) and (domain := _range(subject)):
            yield DomainLine(place=place, loops=loops, layer=-1, target=variable, domain=domain)
    names = names_in(*(Name(each.name) for each in joint))
    yield FunctionPrior(
        place=place,
        names=names,
        subjects=tuple(subjects),
        variables=joint,
        law=formula,
        jacobian=jacobian,
        is_kernel=True,
    )


def _range(subject: Expr) -> Expr | None:
    for node in walk(subject):
        match node:
            case Call("logit", inner) | Binary("/", inner, Binary("-")) if declared_name(inner):
                return _UNIT
            case Call("log" | "sqrt", inner) | Binary("/", Number(), inner) | Binary("^", inner, _) if declared_name(
                inner
            ):
                return _POSITIVE
            case Call("log" | "sqrt" | "logit", Binary("+" | "-") as inner):
                raise NotationError("functions.not_one_to_one", text=spell(subject))
    return None
