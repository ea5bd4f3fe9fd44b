"""How a family of distributions is declared. The notation, the methods and the pages all read these declarations."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
from msgspec import Struct

from bayes_core.answers.answer import NamedDistribution
from bayes_core.distributions.constraints import POSITIVE, Constraint, Parameter, check_rule, shown
from bayes_core.distributions.special import Floats, floats
from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.messages import Message

ZERO, ONE = Fraction(0), Fraction(1)
# Plain arithmetic on the arguments, so that the same function gives a number and, on symbols, the printed formula.
Arithmetic = Callable[..., Any]


class Argument(Struct, frozen=True):
    """One place in a family's brackets. `letter` stands for it in printed formulas.

    A keyword may choose one of the `alternatives` instead. `convert` gives the value that the family's formulas take.
    """

    name: str
    letter: str
    constraint: Constraint
    alternatives: tuple[Argument, ...] = ()
    convert: Arithmetic = lambda value: value
    is_list: bool = False

    @property
    def keywords(self) -> dict[str, Argument]:
        return {each.name: each for each in (self, *self.alternatives)}


Signature = tuple[Argument, ...]
RATE_AS_SCALE = Argument("scale", "s", POSITIVE, convert=np.errstate(all="ignore")(lambda scale: 1 / scale))
# Formulas take it as a variance.
SPREAD = Argument(
    "sd",
    "s",
    POSITIVE,
    (Argument("var", "v", POSITIVE), Argument("precision", "τ", POSITIVE, convert=lambda precision: 1 / precision)),
    convert=lambda sd: sd**2,
)


class Formulas(Struct, frozen=True):
    """The mode's holds where it lies inside the support. The mass's takes the value before the arguments."""

    mean: Arithmetic | None = None
    variance: Arithmetic | None = None
    mode: Arithmetic | None = None
    mass: Arithmetic | None = None


class ParametricFamily:
    """A subclass is a frozen dataclass, whose first fields are the arguments of its `signature`."""

    signature: ClassVar[Signature] = ()
    formulas: ClassVar[Formulas] = Formulas()
    # Other names that an author may type, in any case; and those that count only in this case, as `exp` is a function.
    spellings: ClassVar[tuple[str, ...]] = ()
    exact_spellings: ClassVar[tuple[str, ...]] = ()
    # What a page prints, where that is not the name.
    abbreviation: ClassVar[str | None] = None
    # The least and greatest values of any member, and the arguments that narrow these for one member.
    widest: ClassVar[tuple[Parameter, Parameter]] = (-math.inf, math.inf)
    end_arguments: ClassVar[tuple[str | None, str | None]] = (None, None)
    # The argument that is the mean of an observation, or of each of its trials.
    mean_argument: ClassVar[str | None] = None
    # The argument at whose value the density has a corner.
    corner_argument: ClassVar[str | None] = None
    # The argument below whose value the moments exist, where the tail is heavy.
    tail_argument: ClassVar[str | None] = None
    discrete = False
    proper: ClassVar[bool] = True
    # Whether its outcomes are the states of a variable, and whether one draw is a list.
    has_states: ClassVar[bool] = False
    is_vector: ClassVar[bool] = False

    @classmethod
    @cache
    def keywords(cls) -> dict[str, Argument]:
        return {name: each for argument in cls.signature for name, each in argument.keywords.items()}

    @classmethod
    def takes_list(cls) -> bool:
        """Whether the last argument is a Vector, or the Name of a list or of a Dirichlet variable."""
        return any(argument.is_list for argument in cls.signature)

    @classmethod
    def is_finite(cls) -> bool:
        """Whether each member has finitely many values."""
        return cls.discrete and (cls.has_states or cls.end_arguments[1] is not None)

    @classmethod
    def has_choice(cls, name: str) -> bool:
        """Whether this argument's place can also be read in another way."""
        return any(name in argument.keywords for argument in cls.signature if argument.alternatives)

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Parameter]) -> Self:
        keywords = cls.keywords()
        return cls(*[keywords[name].convert(value) for name, value in arguments.items()])

    @classmethod
    def check_values(cls, name: str, values: Floats, known: Mapping[str, Parameter]) -> None:
        """Refuses the first datum that no member with the `known` arguments can give."""
        low, high = (known.get(end or "", widest) for end, widest in zip(cls.end_arguments, cls.widest, strict=True))
        if any(isinstance(each, np.ndarray) for each in (values, low, high)):
            values, low, high = np.broadcast_arrays(*map(floats, (values, low, high)))
            wrong = (values < low) | (values > high) | (cls.discrete & (values % 1 != 0))
            if not wrong.any():
                return
            at = int(wrong.argmax())
            name, values, low, high = f"{name}[{at + 1}]", *(float(each.flat[at]) for each in (values, low, high))
        slots = {"name": name, "value": shown(values), "family": cls.__name__}
        if cls.discrete and values % 1 != 0:
            raise ImpossibleEvidenceError(Message("distributions.not_whole", **slots))
        if values < low:
            raise ImpossibleEvidenceError(Message(cls.below_support, limit=shown(low), **slots))
        if values > high:
            raise ImpossibleEvidenceError(Message(cls.above_support, limit=shown(high), **slots))

    # The keys of the errors for such a datum.
    below_support: ClassVar[str] = "distributions.below_support"
    above_support: ClassVar[str] = "distributions.above_support"

    @property
    def family(self) -> str:
        return type(self).__name__

    @property
    def field_values(self) -> dict[str, Any]:
        """What the constructor was given."""
        return {name: getattr(self, name) for name in _given_fields(cast(type, type(self)))}

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        return tuple([(name, getattr(self, field)) for name, field in _argument_fields(cast(type, type(self)))])

    @property
    def named(self) -> NamedDistribution | None:
        return NamedDistribution(self.family, self.parameters)

    @property
    def rules(self) -> tuple[Constraint, ...]:
        return tuple(argument.constraint for argument in self.signature)

    def check_parameters(self) -> None:
        """Refuses a parameter that breaks its constraint. Arrays are the caller's to judge, unless it calls this."""
        for (name, value), argument in zip(self.parameters, self.signature, strict=False):
            if not argument.is_list:
                check_rule(Message("constraints.argument", name=name, family=self.family), value, argument.constraint)


@cache
def _given_fields(family: type) -> list[str]:
    return [field.name for field in fields(family) if field.init]


@cache
def _argument_fields(family: type[ParametricFamily]) -> list[tuple[str, str]]:
    return list(zip((argument.name for argument in family.signature), _given_fields(cast(type, family)), strict=False))


class NormalBased(ParametricFamily):
    """Its last argument is a `SPREAD`, which is kept as given: `reading` is "sd", "var" or "precision"."""

    reading: str

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Parameter]) -> Self:
        return cls(*arguments.values(), list(arguments)[-1])  # type: ignore[call-arg]

    @property
    def parameters(self) -> tuple[tuple[str, Parameter], ...]:
        *others, (_, spread) = super().parameters
        return *others, (self.reading, spread)


# The families that an author can name.
FAMILIES: dict[str, type[ParametricFamily]] = {}
_F = TypeVar("_F", bound=type[ParametricFamily])


def declared(family: _F) -> _F:
    FAMILIES[family.__name__] = family
    # A subclass does not answer to the names of its base.
    for attribute, default in (("spellings", ()), ("exact_spellings", ()), ("abbreviation", None)):
        setattr(family, attribute, vars(family).get(attribute, default))
    return family


def build(name: str, arguments: Mapping[str, Parameter]) -> Any:
    """Takes the arguments in the family's order, and checks them unless one is an array."""
    if all(type(value) is Fraction for value in arguments.values()):
        return _exact_member(name, *arguments.items())
    return _member(name, arguments)


@lru_cache(maxsize=64)
def _exact_member(name: str, *arguments: tuple[str, Fraction]) -> Any:
    """A law is built by each method and picture that reads it. A float would be taken for the Fraction it equals."""
    return _member(name, dict(arguments))


def _member(name: str, arguments: Mapping[str, Parameter]) -> Any:
    family = FAMILIES[name]
    for key, value in arguments.items():
        if family.keywords()[key] is RATE_AS_SCALE and not isinstance(value, np.ndarray):
            check_rule(Message("constraints.argument", name=key, family=name), value, POSITIVE)
    built = family.from_arguments(arguments)
    parts = (part for value in arguments.values() for part in (value if isinstance(value, tuple) else (value,)))
    if not any(isinstance(part, np.ndarray) for part in parts):
        built.check_parameters()
    return built
