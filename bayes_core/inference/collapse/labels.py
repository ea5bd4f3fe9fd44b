"""Each observation's own discrete unknown, such as the component of a mixture that it comes from, summed out."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core.errors import ImpossibleEvidenceError
from bayes_core.inference.collapse.factors import DensityFactor, FactorForm, KernelForm, law_factor
from bayes_core.inference.collapse.reduced import ReducedModel, uncollapsed
from bayes_core.inference.collapse.symbolic import literal
from bayes_core.inference.conditioning import without
from bayes_core.inference.log_density import entries
from bayes_core.inference.posterior import ConditionedModel
from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Expr, Is, Name, Number, State, names_in, rewrite
from bayes_core.model.model import Datum, Distribution, Mixture, States, Variable
from bayes_core.model.series import Series
from bayes_core.model.symbolic import ZERO
from bayes_core.model.unroll import at_indices, map_law
from bayes_core.structs import replace


class SumForm(Struct, frozen=True):
    """A sum of products of factors. Each factor is a form, and the number of arguments that it takes."""

    summands: tuple[tuple[tuple[FactorForm, int], ...], ...]

    def logs(self, arguments: Sequence[Expr], scope: Scope) -> list[Any]:
        """Of each summand."""
        rest = iter(arguments)
        return [
            sum(form.log([next(rest) for _ in range(count)], scope) for form, count in each) for each in self.summands
        ]

    def log(self, arguments: Sequence[Expr], scope: Scope) -> Any:
        return reduce(np.logaddexp, self.logs(arguments, scope))


class SummedLabel(Struct, frozen=True):
    """`factor` replaces the label's prior and its data's likelihood. `cases` has those data's laws in each state."""

    prior: Variable
    states: tuple[State, ...]
    factor: DensityFactor
    cases: tuple[tuple[Variable, ...], ...]


class LabelledModel(Struct, frozen=True, eq=False, dict=True):
    """`observed` has the data below each label."""

    conditioned: ConditionedModel
    observed: dict[str, tuple[str, ...]]

    @cached_property
    def remainder(self) -> ConditionedModel:
        """The model without the labels and their data."""
        return without(self.conditioned, self.observed)

    @cached_property
    def labels(self) -> dict[str, SummedLabel]:
        whole, found = uncollapsed(self.conditioned, with_indexed_unknowns=False), {}
        unknowns = tuple(name for name in whole.unknowns if name not in self.observed)
        for name, observed in self.observed.items():
            label, summands, cases = whole.model.variables[name], [], []
            assert isinstance(label.domain, States)
            for state in label.domain.states:
                scope = {**whole.scope, **entries(label, state)}
                known = partial(_with_numbers, scope=scope)
                own = {x: replace(v := whole.model.variables[x], law=map_law(v.law, known)) for x in observed}
                data = {name: Datum(state, label.place), **{x: whole.model.data[x] for x in observed}}
                parents = {x: whole.model.variables[x] for x in label.parents if x in whole.model.variables}
                model = replace(whole.model, variables={**parents, name: label, **own}, data=data)
                case = replace(whole, model=model, scope=scope, unknowns=unknowns)
                cases.append(tuple(own.values()))
                summands.append([each for x in data for each in _factors(case, x)])
            form = SumForm(tuple(tuple((each.form, len(each.arguments)) for each in own) for own in summands))
            arguments = (_with_numbers(x, each.scope) for own in summands for each in own for x in each.arguments)
            found[name] = SummedLabel(label, label.domain.states, DensityFactor(form, tuple(arguments)), tuple(cases))
        return found

    def laws(self) -> list[Variable]:
        """A variable for each distinct law of the labels, and of their data in each state."""
        cases = (each for label in self.labels.values() for case in label.cases for each in case)
        return list({each.law: each for each in (*(label.prior for label in self.labels.values()), *cases)}.values())

    def mixtures(self) -> list[DensityFactor]:
        """Each observation under equal weights. These have the breakpoints of the sums, and modes in like places."""
        found, model = [], self.conditioned.model
        for label in self.labels.values():
            for cases in zip(*label.cases, strict=True):
                laws = tuple(each.law for each in cases if isinstance(each.law, Distribution))
                if isinstance(value := model.data[cases[0].name].value, Number) and len(laws) == len(cases):
                    found.append(law_factor(value, Mixture((Fraction(1, len(laws)),) * len(laws), laws), {}))
        return found


def _factors(case: ReducedModel, name: str) -> list[DensityFactor]:
    """One state of a label may be impossible, so long as another is not."""
    try:
        return case.factors(name)
    except ImpossibleEvidenceError:
        return [DensityFactor(KernelForm(), (ZERO,))]


def _with_numbers(expression: Expr, scope: Scope) -> Expr:
    """With a number for whatever the scope knows, so that factors of one shape can be computed together."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, Name) and node.name in scope and isinstance(scope[node.name], State | Series):
            return node
        is_known = isinstance(node, Name | Is) and all(name in scope for name in names_in(node))
        return literal(np.asarray(evaluate(node, scope), dtype=np.float64).item()) if is_known else node

    return at_indices(rewrite(expression, rule), {}, scope)  # type: ignore[arg-type]
