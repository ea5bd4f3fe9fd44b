"""Seeded blocks and files, of any size, for each feature."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import product
from random import Random

Parents = Mapping[str, list[str]]


def _listed(size: int, value: Callable[[], float]) -> str:
    return ", ".join(f"{round(value(), 2):g}" for _ in range(size))


def conjugate(draw: Random, size: int) -> dict[str, str]:
    """A block for each family, with so many observations."""

    def block(prior: str, law: str, value: Callable[[], float], asked: str = "θ") -> str:
        return f"{prior}\ny ~ {law}\ny = {_listed(size, value)}\nP({asked} | y)"

    def count() -> int:
        return draw.randint(1, 3)

    def amount() -> float:
        return draw.uniform(1, 9)

    a, b = draw.randint(2, 9), draw.randint(2, 9)
    beta, gamma = f"θ ~ Beta({a}, {b})", f"θ ~ Gamma({a}, {b})"
    return {
        "Beta, Bernoulli": block(beta, "Bernoulli(θ)", lambda: draw.randint(0, 1)),
        "Beta, binomial": block(beta, "Binomial(5, θ)", count),
        "Beta, geometric": block(beta, "Geometric(θ)", count),
        "Beta, negative binomial": block(beta, "NegativeBinomial(3, θ)", count),
        "Gamma, Poisson": block(gamma, "Poisson(θ)", count),
        "Gamma, exponential": block(gamma, "Exponential(θ)", amount),
        "Normal mean": block(f"θ ~ Normal({a}, {b})", "Normal(θ, 2)", amount),
        "Normal variance": block(f"θ ~ InverseGamma({a}, {b})", "Normal(5, var=θ)", amount),
        "Normal, both unknown": block("μ ~ Flat()\nσ in (0, ∞)\nP(σ) ∝ 1/σ", "Normal(μ, σ)", amount, "μ"),
        "Dirichlet, categorical": block(f"θ ~ Dirichlet({a}, {b}, 1)", "Categorical(θ)", count),
        "Pareto, uniform": block(f"θ ~ Pareto({a}, {b})", "Uniform(0, θ)", amount),
        "Mixture of Betas": block(f"θ ~ 0.5 * Beta({a}, {b}) + 0.5 * Beta(1, 1)", "Binomial(5, θ)", count),
    }


def _regression(draw: Random, size: int, priors: str, law: str, value: Callable[[], float]) -> str:
    x = _listed(size, lambda: draw.uniform(-2, 2))
    lines = f"α ~ Normal(0, 5)\nβ ~ Normal(0, 5)\n{priors}x = {x}\ny[i] ~ {law} for i in 1..{size}"
    return f"{lines}\ny = {_listed(size, value)}\nE(β | y)"


def two_unknowns(draw: Random, size: int) -> str:
    return _regression(draw, size, "", "Binomial(5, logistic(α + β * x[i]))", lambda: draw.randint(0, 5))


def three_unknowns(draw: Random, size: int) -> str:
    return _regression(draw, size, "σ ~ HalfCauchy(2)\n", "StudentT(4, α + β * x[i], σ)", lambda: draw.gauss(1, 1))


def hierarchy(draw: Random, size: int) -> str:
    plate = f"for j in 1..{size}"
    laws = f"μ ~ Normal(0, 5)\nτ ~ HalfCauchy(5)\nθ[j] ~ Normal(μ, τ) {plate}\ny[j] ~ Normal(θ[j], σ[j]) {plate}"
    data = f"σ = {_listed(size, lambda: draw.uniform(5, 15))}\ny = {_listed(size, lambda: draw.gauss(5, 12))}"
    return f"{laws}\n{data}\nE(θ1 | y)"


def graph(draw: Random, size: int) -> Parents:
    """Each node has up to two parents among the six before it."""
    return {
        f"X{child}": [f"X{parent}" for parent in sorted(set(draw.choices(range(max(child - 6, 0), child), k=2)))]
        if child
        else []
        for child in range(size)
    }


def arrows(draw: Random, size: int) -> str:
    return "".join(f"{', '.join(parents)} -> {child}\n" for child, parents in graph(draw, size).items() if parents)


def separation(draw: Random, size: int) -> str:
    return f"{arrows(draw, size)}X1 ⊥ X{size - 1} | X{size // 2}, X{size // 2 + 1}"


def adjustment(draw: Random, size: int) -> str:
    """Most nodes are confounders that nobody has measured, so that the minimal sets are few enough to list."""
    hidden = ", ".join(f"X{number}" for number in range(4, size - 4))
    return f"{arrows(draw, size)}X2 -> T -> Y\nX{size - 1} -> Y\nunobserved: {hidden}\nadjust(T -> Y)"


def long_fractions(draw: Random, size: int) -> str:
    """A hidden Markov model: the exact answer grows by six digits with each step."""

    def pair() -> str:
        return f"0.{draw.randint(501, 999)}, 0.{draw.randint(101, 499)}"

    tables = f"P(R[t] | R[t-1]) = {pair()} for t in 1..{size}\nP(U[t] | R[t]) = {pair()} for t in 1..{size}"
    return f"P(R0) = 0.5\n{tables}\nP(R{size} | {', '.join(f'U{t + 1}' for t in range(size))})"


def frames(draw: Random, size: int) -> str:
    return f"θ ~ Beta({draw.randint(2, 50)}, 3)\nX ~ Binomial({size}, θ)\nvary X: 1..{size}\nP(θ | X)"


def network_files(draw: Random, size: int) -> dict[str, str]:
    """One network of three-state nodes in each format, by its file's ending."""
    bif, net, xmlbif, xdsl = ["network n {}"], ["net {}"], ["<NAME>n</NAME>"], []
    for name, parents in graph(draw, size).items():
        settings = list(product("abc", repeat=len(parents)))
        rows = [[f"{p / 100}", "0.1", f"{(90 - p) / 100}"] for p in draw.sample(range(1, 90), len(settings))]
        cells = " ".join(cell for row in rows for cell in row)
        labels = [f"({', '.join(setting)})" if parents else "table" for setting in settings]
        lines = "".join(f"  {label} {', '.join(row)};\n" for label, row in zip(labels, rows, strict=True))
        bif.append(f"variable {name} {{\n  type discrete [ 3 ] {{ a, b, c }};\n}}")
        bif.append(f"probability ( {name}{' | ' * bool(parents)}{', '.join(parents)} ) {{\n{lines}}}")
        net.append(f'node {name} {{ states = ("a" "b" "c"); }}')
        net.append(f"potential ({name} | {' '.join(parents)}) {{ data = ({cells}); }}")
        outcomes = "".join(f"<OUTCOME>{state}</OUTCOME>" for state in "abc")
        given = "".join(f"<GIVEN>{parent}</GIVEN>" for parent in parents)
        xmlbif.append(f'<VARIABLE TYPE="nature"><NAME>{name}</NAME>{outcomes}</VARIABLE>')
        xmlbif.append(f"<DEFINITION><FOR>{name}</FOR>{given}<TABLE>{cells}</TABLE></DEFINITION>")
        head = "".join(f'<state id="{state}"/>' for state in "abc") + f"<parents>{' '.join(parents)}</parents>"
        xdsl.append(f'<cpt id="{name}">{head}<probabilities>{cells}</probabilities></cpt>')
    return {
        "bif": "\n".join(bif),
        "net": "\n".join(net),
        "xmlbif": f'<BIF VERSION="0.3"><NETWORK>{"".join(xmlbif)}</NETWORK></BIF>',
        "xdsl": f'<smile version="1.0" id="n"><nodes>{"".join(xdsl)}</nodes></smile>',
    }
