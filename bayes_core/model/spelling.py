"""Writes an expression out, with only the brackets that it needs."""

from __future__ import annotations

from bayes_core.model.expressions import (
    Binary,
    Call,
    Compare,
    Expr,
    Index,
    Infinity,
    Is,
    Logic,
    Name,
    Negate,
    Not,
    Number,
    State,
    Vector,
)

OR, AND, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(7)


class Speller:
    """Spells in the notation. Another form of output overrides the signs and leaves, and keeps the brackets."""

    def expression(self, node: Expr, least: int = OR) -> str:
        """In brackets if it binds less tightly than `least`."""
        text, binding = self.spelled(node)
        return self.bracket(text) if binding < least else text

    def spelled(self, node: Expr) -> tuple[str, int]:
        match node:
            case Name():
                return self.leaf(node), ATOM
            case Binary():
                return self.spelled(node.written) if node.written else self._arithmetic(node)
            case Call("mod", Vector((left, right))):
                return f"{self.expression(left, PRODUCT)} {self.sign('mod')} {self.expression(right, POWER)}", SUM
            case Call("factorial", count):
                return self.expression(count, ATOM) + "!", POWER
            case Number():
                text, binding = self.literal(node)
                return text, SUM if node.value.numerator < 0 else binding
            case Negate(operand):
                return "-" + self.expression(operand, PRODUCT), SUM
            case Compare(operands, operators):
                rest = zip(operators, operands[1:], strict=True)
                tail = "".join(f" {self.sign(sign)} {self.expression(operand, SUM)}" for sign, operand in rest)
                return self.expression(operands[0], SUM) + tail, COMPARISON
            case Is():
                return self.membership(node), COMPARISON
            case Not(operand):
                return self.sign("¬") + self.expression(operand, ATOM), POWER
            case Logic(_, (Logic("and", (Is(one), Is(other))), *_), written="="):
                return self.spelled(Compare((one, other), ("=",)))
            case Logic(written="in") if found := _as_set(node):
                return self.in_set(self.expression(found[0], SUM), list(map(self.expression, found[1]))), COMPARISON
            case Logic(operator, operands):
                binding = OR if operator == "or" else AND
                # Not every reader knows that `and` binds first.
                least = COMPARISON if operator == "or" else AND
                return f" {self.sign(operator)} ".join(self.expression(each, least) for each in operands), binding
            case Vector(items):
                return ", ".join(map(self.expression, items)), OR
        return self.leaf(node), ATOM

    def _arithmetic(self, node: Binary) -> tuple[str, int]:
        left, right = node.left, node.right
        match node.operator:
            case "*":
                return self.product(left, right), PRODUCT
            case "/":
                return self.quotient(left, right), PRODUCT
            case "^":
                return self.power(left, right), POWER
        return f"{self.expression(left, SUM)} {node.operator} {self.expression(right, PRODUCT)}", SUM

    def bracket(self, text: str) -> str:
        return f"({text})"

    def sign(self, sign: str) -> str:
        return sign

    def literal(self, node: Number) -> tuple[str, int]:
        text = node.written or str(node.value)
        return text, PRODUCT if "/" in text else ATOM

    def product(self, left: Expr, right: Expr) -> str:
        return f"{self.expression(left, PRODUCT)} * {self.expression(right, PRODUCT)}"

    def quotient(self, left: Expr, right: Expr) -> str:
        return f"{self.expression(left, PRODUCT)}/{self.expression(right, POWER)}"

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.expression(base, ATOM)}^{self.expression(exponent, ATOM)}"

    def membership(self, node: Is) -> str:
        variable, labels = self.expression(node.variable), [state.label for state in node.states]
        return f"{variable} = {labels[0]}" if len(labels) == 1 else self.in_set(variable, labels)

    def in_set(self, subject: str, members: list[str]) -> str:
        return f"{subject} in {{{', '.join(members)}}}"

    def leaf(self, node: Expr) -> str:
        match node:
            case Name(name, written):
                return written or name
            case State(label):
                return label
            case Infinity():
                return "∞"
            case Index(name, indices):
                return f"{name}[{', '.join(map(self.expression, indices))}]"
            case Call(function, argument):
                return f"{'C' if function == 'choose' else function}({self.expression(argument)})"
        return str(node)


def _as_set(node: Logic) -> tuple[Expr, list[Expr]] | None:
    """The subject and the members, if each operand still sets the same subject equal to something."""
    pairs = [each.operands for each in node.operands if isinstance(each, Compare) and each.operators == ("=",)]
    if len(pairs) < len(node.operands) or len({subject for subject, _ in pairs}) != 1:
        return None
    return pairs[0][0], [member for _, member in pairs]


def spell(expression: Expr) -> str:
    return Speller().expression(expression)
