"""One spelling for each name: `theta_1`, `θ₁` and `θ[1]` are all `θ1`, and `y[1, 2]` is `y1,2`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon "
    "phi chi psi omega"
)
_LOWER_GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
# Capitals that look like Latin letters stay words: Beta and Alpha are likelier names than Β and Α.
GREEK = _LOWER_GREEK | {
    word.capitalize(): letter.upper() for word, letter in _LOWER_GREEK.items() if letter in "γδθλξπσφψω"
}
_LOOK_ALIKES = str.maketrans("µϕϵϑ₀₁₂₃₄₅₆₇₈₉′’", "μφεθ0123456789''") | {
    ord(below): f"_{letter}" for below, letter in zip("ᵢⱼₖₘₙₜ", "ijkmnt", strict=True)
}
_PARTS = re.compile(
    r"(?P<base>.*?(?:[^\W\d]|[\u0300-\u036f]))(?P<indices>[0-9]+(?:,[0-9]+)*)?(?P<marks>'*²?)", re.DOTALL
)

# Each pass over a block asks for every name again, so all those of the longest block must fit.
_KEPT = 2**15


class NameParts(NamedTuple):
    """`marks` are the primes, and the ² of a variance that is a variable of its own."""

    base: str
    indices: tuple[str, ...]
    marks: str


@lru_cache(maxsize=_KEPT)
def split_name(name: str) -> NameParts:
    match = _PARTS.fullmatch(name)
    if match is None:
        return NameParts(name, (), "")
    return NameParts(match["base"], tuple(match["indices"].split(",")) if match["indices"] else (), match["marks"])


@lru_cache(maxsize=_KEPT)
def canonical(written: str) -> str:
    base, indices, marks = split_name(unicodedata.normalize("NFC", written).translate(_LOOK_ALIKES))
    if indices and len(base) > 1:
        base = base.removesuffix("_")
    return "_".join(GREEK.get(word, word) for word in base.split("_")) + ",".join(indices) + marks


def member_name(name: str, indices: Iterable[int]) -> str:
    base, own, marks = split_name(name)
    return base + ",".join((*own, *map(str, indices))) + marks


def family_of(name: str, depth: int = 1) -> tuple[str, tuple[int, ...]] | None:
    """Reads a name as a member of a plate or list with so many indices: `θ3` is (`θ`, (3,))."""
    base, indices, marks = split_name(name)
    if len(indices) < depth:
        return None
    return base + ",".join(indices[:-depth]) + marks, tuple(map(int, indices[-depth:]))


def family_name(name: str) -> str:
    """`θ` for `θ3`, and nothing for a name with no index."""
    family = family_of(name)
    return family[0] if family else ""
