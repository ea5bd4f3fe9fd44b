"""Reads a quantity as a sum of multiples, which is what lets a mean or an event be taken apart."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from msgspec import Struct

from bayes_core.errors import ModelError
from bayes_core.model.evaluation import Scalar, Scope, evaluate_scalar
from bayes_core.model.expressions import Binary, Expr, Name, Negate, Number, names_in, number, rewrite
from bayes_core.model.spelling import spell
from bayes_core.model.symbolic import Symbolic, over, times

ONE, UNIT = Fraction(1), number(1)
_MOST_SUMMANDS = 12
Leaf = Callable[[Expr], tuple[Expr, Any] | None]


class Affine(Struct, frozen=True):
    """`offset` + Σ multiple × part, where no part is itself a sum or a multiple."""

    terms: tuple[tuple[Expr, Scalar], ...] = ()
    offset: Scalar = Fraction(0)

    def scaled(self, factor: Scalar) -> Affine:
        if factor == 1 and not isinstance(factor, float):
            return self
        terms = tuple((part, multiple * factor) for part, multiple in self.terms if factor)
        return Affine(terms, self.offset * factor)

    def plus(self, other: Affine) -> Affine:
        multiples = dict(self.terms)
        for part, multiple in other.terms:
            multiples[part] = multiples[part] + multiple if part in multiples else multiple
        return Affine(tuple([term for term in multiples.items() if term[1]]), self.offset + other.offset)

    def minus(self, other: Affine) -> Affine:
        return self.plus(other.scaled(-ONE))

    def written(self) -> Expr:
        total: Expr | None = None
        for part, multiple in (*self.terms, *([(None, self.offset)] if self.offset or not self.terms else [])):
            size = Number(abs(Fraction(multiple)))
            term = size if part is None else part if size.value == 1 else Binary("*", size, part)
            if total is None:
                total = Negate(term) if multiple < 0 else term
            else:
                total = Binary("-" if multiple < 0 else "+", total, term)
        assert total is not None
        return total


def multiplied_out(form: Affine, random: Collection[str], constants: Scope) -> Affine:
    """Writes out each product of two lines in one name, so that θ(1 - θ) is θ - θ²."""
    total = Affine(offset=form.offset)
    for part, multiple in form.terms:
        own = Affine(((part, ONE),))
        if isinstance(part, Binary) and part.operator == "*":
            left, right = (linear(side, random, constants) for side in part.children())
            if len(left.terms) == len(right.terms) == 1 and left.terms[0][0] == right.terms[0][0]:
                (base, first), second = left.terms[0], right.terms[0][1]
                square = Affine(((Binary("^", base, number(2)), first * second),))
                own = right.scaled(left.offset).plus(Affine(left.terms).scaled(right.offset)).plus(square)
        total = total.plus(own.scaled(multiple))
    return total


def tidied(expression: Expr) -> Expr:
    """With like terms collected in every sum, so that a + X + (b + n - X) reads a + b + n."""

    def rule(node: Expr) -> Expr:
        is_sum = isinstance(node, Binary) and node.operator in "+-"
        return linear(node, names_in(node), {}).written() if is_sum else node

    return rewrite(expression, rule)


def expanded(expression: Expr, leaf: Leaf, one: Any, *, distribute: bool = False) -> dict[Expr, Any]:
    """The expression as Σ part × coefficient, where the part 1 holds the constant term.

    `leaf` reads what needs no taking apart. Coefficients are numbers, arrays or `Symbolic`, and `one` is their 1.
    A product of two sums with parts stays whole, as a part of its own, unless `distribute` multiplies it out.
    """
    if (found := leaf(expression)) is not None:
        return dict([found])
    if isinstance(expression, Negate):
        operand = expanded(expression.operand, leaf, one, distribute=distribute)
        return {part: -coefficient for part, coefficient in operand.items()}
    if not isinstance(expression, Binary) or (sign := expression.operator) == "^":
        return {expression: one}
    left, right = (expanded(side, leaf, one, distribute=distribute) for side in expression.children())
    is_scaled = list(right) == [UNIT] or (sign == "*" and list(left) == [UNIT])
    if sign in "+-":
        total, summands = left, list(right.items())
    elif not (is_scaled or (distribute and len(left) * len(right) <= _MOST_SUMMANDS)) or (
        sign == "/" and len(right) > 1
    ):
        return {expression: one}
    else:
        pairs = product(left.items(), right.items())
        total = {}
        summands = [(times(a, b), x * y) if sign == "*" else (over(a, b), x / y) for (a, x), (b, y) in pairs]
    for part, coefficient in summands:
        if part in total:
            total[part] = total[part] - coefficient if sign == "-" else total[part] + coefficient
        else:
            total[part] = -coefficient if sign == "-" else coefficient
    kept = {part: each for part, each in total.items() if part == UNIT or isinstance(each, np.ndarray) or each}
    return kept or {UNIT: one - one}


def linear(quantity: Expr, random: Collection[str], constants: Scope) -> Affine:
    """Whatever names nothing in `random` is evaluated."""

    def leaf(node: Expr) -> tuple[Expr, Scalar] | None:
        return None if any(name in random for name in names_in(node)) else (UNIT, evaluate_scalar(node, constants))

    try:
        multiples = expanded(quantity, leaf, ONE)
    except ZeroDivisionError:
        raise ModelError("distributions.zero_divisor", text=spell(quantity)) from None
    offset = multiples.pop(UNIT, Fraction(0))
    return Affine(tuple(multiples.items()), offset)


def straight(expression: Expr, name: str) -> tuple[Expr, Expr] | None:
    """`a` and `b` such that the expression is a + b · name, if it is a straight line in that name."""

    def leaf(node: Expr) -> tuple[Expr, Symbolic] | None:
        return None if name in names_in(node) else (UNIT, Symbolic(node))

    found = {part: each.expression for part, each in expanded(expression, leaf, Symbolic(UNIT)).items()}
    line = found.pop(UNIT, number(0)), found.pop(Name(name), number(0))
    return None if found else line
