"""How a block is to be solved and shown. This module is light: a site's configuration imports it."""

from __future__ import annotations

from typing import Literal, get_args

from msgspec import Struct

Part = Literal["graph", "tables", "steps", "answer", "plot", "source", "exercise", "tree"]
Method = Literal[
    "elimination",
    "clique tree",
    "enumeration",
    "table",
    "tree",
    "gaussian",
    "quadrature",
    "importance",
    "nuts",
    "laplace",
]
Numbers = Literal["auto", "fractions", "decimals"]
Complement = Literal["¬", "~", "c", "C", "'", "bar"]

PARTS: tuple[Part, ...] = get_args(Part)
METHODS: tuple[Method, ...] = get_args(Method)
NUMBERS: tuple[Numbers, ...] = get_args(Numbers)
USUAL_PARTS: tuple[Part, ...] = ("graph", "tables", "steps", "answer", "plot")


class EventSigns(Struct, frozen=True):
    """How the author writes events. Sets are joined by ∩ and ∪."""

    are_sets: bool = False
    complement: Complement = "¬"


class AuthorStyle(Struct, frozen=True):
    """How the author writes numbers, and which letters stand before a bracket, if any.

    `truths` has the words for true and for false, by a variable's name without its indices.
    """

    has_decimals: bool = False
    has_fractions: bool = False
    has_signed_values: bool = False
    probability: str | None = None
    density: str | None = None
    truths: tuple[tuple[str, tuple[str, str]], ...] = ()


class Options(Struct, frozen=True):
    title: tuple[str, ...] = ()
    name: str | None = None
    show: tuple[Part, ...] = USUAL_PARTS
    method: Method | None = None
    order: tuple[str, ...] = ()
    digits: int = 4
    numbers: Numbers = "auto"
    after: tuple[int, ...] = ()
    signs: EventSigns = EventSigns()
    style: AuthorStyle = AuthorStyle()

    @property
    def wants_tree(self) -> bool:
        return self.method == "tree" or (self.method is None and "tree" in self.show)

    @property
    def parts(self) -> tuple[Part, ...]:
        """What the page has. `show: exercise` or `show: tree` alone means everything. A tree is a question's graph."""
        if {"exercise", "tree"} & set(self.show) and not set(self.show) & set(USUAL_PARTS):
            return (*USUAL_PARTS, *self.show)
        return (*self.show, "graph") if "tree" in self.show else self.show
