"""Questions that the graph alone answers."""

from __future__ import annotations

from bayes_core.answer import Step
from bayes_core.model import Model
from bayes_core.network.structure.adjustment import adjustment_sets
from bayes_core.network.structure.naming import require_directed
from bayes_core.network.structure.product import factorization, is_plate_product, plate_product
from bayes_core.network.structure.separation import blanket, separation
from bayes_core.options import Options
from bayes_core.questions import Adjust, Blanket, Factorize, Probability, Separation, Structural

__all__ = ["is_plate_product", "structural_steps"]


def structural_steps(model: Model, options: Options, query: Structural | Probability) -> tuple[Step, ...]:
    require_directed(model)
    match query:
        case Factorize():
            return (factorization(model),)
        case Separation():
            return (separation(model, query),)
        case Blanket():
            return (blanket(model, query),)
        case Adjust():
            return (adjustment_sets(model, query),)
    return (plate_product(model, query),)
