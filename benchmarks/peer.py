"""The helpers that a careful author would write once and call from markdown-exec blocks.

They give the same answers and figures as our blocks, with a far shorter derivation, and leave its TeX to the browser.
"""

from __future__ import annotations

import io
import warnings

import matplotlib
import numpy as np
import pyagrum as gum
import pygraphviz
from matplotlib.figure import Figure
from scipy import stats

# Text stays text, so the reader's browser supplies the Korean font.
matplotlib.rcParams["svg.fonttype"] = "none"
warnings.filterwarnings("ignore", "Glyph .* missing")

_KOREAN = {
    "prior": "사전 분포",
    "likelihood": "우도",
    "posterior": "사후 분포",
    "density": "밀도",
    "mean": "평균",
    "SD": "표준편차",
    "95% interval": "95% 신용구간",
    "probability": "확률",
    "parameters": "모수",
}


def _word(language: str, english: str) -> str:
    return _KOREAN[english] if language == "ko" else english


def _table(*rows: list[str]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "| --- " * len(rows[0]) + "|", *body])


def _inline(svg: str) -> str:
    return f"<div>{svg[svg.index('<svg') :]}</div>"


def _plot(figure: Figure) -> str:
    # Room for the axis label, set by hand: matplotlib's automatic layout would draw each figure twice.
    figure.subplots_adjust(bottom=0.5 / figure.get_figheight())
    figure.savefig(svg := io.StringIO(), format="svg")
    return _inline(svg.getvalue())


def _diagram(arrows: list[tuple[str, str]]) -> str:
    graph = pygraphviz.AGraph(directed=True)
    graph.add_edges_from(arrows)
    return _inline(graph.draw(format="svg", prog="dot").decode())


def coin(language: str, trials: int, successes: int, interval: tuple[float, float] | None = None) -> str:
    a, b = successes + 1, trials - successes + 1
    laws = {_word(language, "prior"): stats.beta(1, 1), _word(language, "posterior"): stats.beta(a, b)}
    x = np.linspace(0, 1, 200)
    figure = Figure(figsize=(6, 3))
    axes = figure.subplots()
    for name, law in laws.items():
        axes.plot(x, law.pdf(x), label=name)
    axes.plot(x, (trials + 1) * stats.binom.pmf(successes, trials, x), ":", label=_word(language, "likelihood"))
    if interval:
        inside = np.linspace(*interval, 100)
        axes.fill_between(inside, stats.beta.pdf(inside, a, b), alpha=0.3)
    axes.set(xlabel="θ", ylabel=_word(language, "density"))
    axes.legend(loc="upper left")
    summary = _table(
        ["", *(_word(language, name) for name in ("mean", "SD", "95% interval"))],
        *(
            [name, f"{law.mean():.4g}", f"{law.std():.4g}", "{:.4g} – {:.4g}".format(*law.interval(0.95))]
            for name, law in laws.items()
        ),
    )
    formula = rf"$$p(\theta \mid X) \propto \theta^{{{a - 1}}} (1-\theta)^{{{b - 1}}} \propto Beta({a}, {b})$$"
    return "\n\n".join([formula, summary, _plot(figure)])


def billiard(language: str, trials: int, successes: int, low: float, high: float) -> str:
    below, upto = stats.beta.cdf([low, high], successes + 1, trials - successes + 1)
    answer = rf"$$P({low} < \theta < {high} \mid X) \approx {upto - below:.4g}$$"
    return f"{coin(language, trials, successes, (low, high))}\n\n{answer}"


def alarm(language: str, tables: list[list[float]]) -> str:
    arrows = [("B", "A"), ("E", "A"), ("A", "J"), ("A", "M")]
    network = gum.fastBN("E->A<-B;A->J;A->M")
    for name, cells in zip("BEAJM", tables, strict=True):
        network.cpt(name).fillWith([value for cell in cells for value in (cell, 1 - cell)])
    inference = gum.VariableElimination(network)
    inference.setNumberOfThreads(1)
    inference.setEvidence({"J": 0, "M": 0})
    posterior = inference.posterior("B").tolist()
    figure = Figure(figsize=(6, 1.5))
    axes = figure.subplots()
    axes.barh(["b", "¬b"], posterior)
    axes.set(xlabel=_word(language, "probability"))
    given = ([name, ", ".join(map(str, cells))] for name, cells in zip("BEAJM", tables, strict=True))
    formula = r"P(B \mid j, m) = \alpha P(B) \sum_e P(e) \sum_a P(a \mid B, e) P(j \mid a) P(m \mid a)"
    answer = rf"$${formula} \approx ({posterior[0]:.4g}, {posterior[1]:.4g})$$"
    return "\n\n".join([_diagram(arrows), _table(["", _word(language, "probability")], *given), answer, _plot(figure)])


def factorization(language: str, arrows: list[tuple[str, str]]) -> str:
    parents = {name: [a for a, b in arrows if b == name] for arrow in arrows for name in arrow}
    product = " ".join(rf"P({name} \mid {', '.join(of)})" if of else f"P({name})" for name, of in parents.items())
    count = sum(2 ** len(of) for of in parents.values())
    formula = f"$$P({', '.join(parents)}) = {product}$$"
    return "\n\n".join([_diagram(arrows), formula, f"{_word(language, 'parameters')}: {count}"])
