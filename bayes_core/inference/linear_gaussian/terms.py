"""Reads an expression as linear in some unknowns, with coefficients that may depend on the other unknowns."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from msgspec import Struct

from bayes_core.model.evaluation import Scope, evaluate
from bayes_core.model.expressions import Binary, Expr, Index, Name, Negate, Number, names_in
from bayes_core.model.monomials import monomial
from bayes_core.model.symbolic import ONE, over, times

# An unknown (None in the constant term) and a factor in the other unknowns, to a number or an array of them.
LinearTerms = dict[tuple[Expr | None, Expr], Any]


class NonlinearError(Exception):
    """Without the unknowns in `culprit` the expression might be linear."""

    def __init__(self, culprit: Expr) -> None:
        self.culprit = culprit


class TermReader(Struct, frozen=True):
    """`is_linear` says which names are the unknowns, and `is_other` which others have no value in `scope`."""

    is_linear: Callable[[str], bool]
    is_other: Callable[[str], bool]
    scope: Scope

    def terms(self, node: Expr) -> LinearTerms:
        names = names_in(node)
        has_unknown = any(map(self.is_linear, names))
        if not has_unknown and not any(map(self.is_other, names)):
            return {(None, ONE): evaluate(node, self.scope)}
        match node:
            case Name(name) | Index(name) if self.is_linear(name):
                if any(self.is_linear(each) or self.is_other(each) for each in names[1:]):
                    raise NonlinearError(node)
                return {(node, ONE): Fraction(1)}
            case Negate(operand):
                return {key: -each for key, each in self.terms(operand).items()}
            case Binary("+" | "-" as sign, left, right):
                total = self.terms(left)
                for key, each in self.terms(right).items():
                    _add(total, key, each if sign == "+" else -1 * each)
                return total
            case Binary("*", left, right):
                return self._product(self.terms(left), self.terms(right))
            case Binary("/", left, right) if not any(map(self.is_linear, names_in(right))):
                return self._product(self.terms(left), self._reciprocal(right))
            case Binary("/", _, right):
                raise NonlinearError(right)
        if has_unknown:
            raise NonlinearError(node)
        return {(None, node): Fraction(1)}

    def _reciprocal(self, node: Expr) -> LinearTerms:
        factor, multiple = self.split(over(ONE, node))
        return {(None, factor): multiple}

    def _product(self, first: LinearTerms, second: LinearTerms) -> LinearTerms:
        total: LinearTerms = {}
        for (one, factor), x in first.items():
            for (other, cofactor), y in second.items():
                if one is not None and other is not None:
                    # In φ x[t] a single φ is the one to give up.
                    raise NonlinearError(other if isinstance(one, Index) else one)
                _add(total, (one or other, times(factor, cofactor)), product(x, y))
        return total

    def split(self, node: Expr) -> tuple[Expr, Any]:
        """A factor in the other unknowns and its known multiple. A power of one name is always spelled name ^ k."""
        if (found := monomial(node, self.is_other)) is None:
            return node, Fraction(1)
        factor: Expr = ONE
        for name, power in sorted(found.exponents.items()):
            factor = times(factor, Binary("^", Name(name), Number(power)))
        return factor, evaluate(found.factor, self.scope)


def _alike(x: Any, y: Any) -> tuple[Any, Any]:
    """NumPy would make an array of objects from a Fraction."""
    if isinstance(x, Fraction) == isinstance(y, Fraction):
        return x, y
    return (float(x), y) if isinstance(x, Fraction) else (x, float(y))


def product(x: Any, y: Any) -> Any:
    x, y = _alike(x, y)
    return x * y


def _add(total: LinearTerms, key: tuple[Expr | None, Expr], value: Any) -> None:
    total[key] = sum(_alike(total[key], value)) if key in total else value
