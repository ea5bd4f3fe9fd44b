"""Refuses a range on a vector: no method cuts the joint distribution, and cutting each member in turn is not that."""

from __future__ import annotations

import math
from collections.abc import Mapping

from bayes_core.errors import NotationError
from bayes_core.model.model import Interval
from bayes_core.notation.data.data_syntax import JointNormal
from bayes_core.notation.resolving.vocabulary import Vocabulary
from bayes_core.notation.syntax import DomainLine

_SUPPORTS: Mapping[str, tuple[float, float]] = {"Dirichlet": (0, 1), "Multinomial": (0, math.inf)}


def refuse_ranges_of_vectors(families: Mapping[str, str], ranges: Mapping[str, DomainLine], names: Vocabulary) -> None:
    supports = {name: _SUPPORTS[family] for name, family in families.items() if family in _SUPPORTS}
    for line in names.typed.restated:
        if isinstance(line, JointNormal):
            supports |= dict.fromkeys(names.members.get(line.names[0], ()), (-math.inf, math.inf))
    for name, (low, high) in supports.items():
        domain = names.domains.get(name)
        if name in ranges and not (isinstance(domain, Interval) and domain.low <= low and domain.high >= high):
            raise NotationError("combined.range_of_vector", name=name, place=ranges[name].place)
