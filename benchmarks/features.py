"""Each feature on a small and a large input. A block is read, solved, explained and rendered in both languages."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from pathlib import Path
from random import Random
from statistics import median

from bayes_core import read_network
from benchmarks import inputs, problems
from benchmarks.measure import python, row
from benchmarks.workload import examples
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.page.site import Page, Site, listing
from mkdocs_bayes.settings import Settings

_RUNS, _RUN_WITHIN = 21, 1.0
_ROWS = 1_000_000
_COMMAND = ("-c", "from mkdocs_bayes.cli import main; main()")

Input = Callable[[Random, int], str]
PROBLEMS: dict[str, tuple[Input, tuple[int, int], str]] = {
    "Facts about events": (problems.facts, (3, 10), "events"),
    "A tree diagram": (problems.tree, (4, 36), "paths"),
    "Linear regression": (problems.linear_regression, (1000, 10_000), "rows"),
    "Logistic regression on a grid": (problems.logistic_regression, (1000, 10_000), "rows"),
    "Logistic regression, sampled": (problems.sampled_regression, (300, 3000), "rows"),
    "Maximum likelihood": (problems.maximum_likelihood, (1000, 10_000), "rows"),
    "A binomial hierarchy": (problems.binomial_hierarchy, (6, 60), "groups"),
    "Varying intercepts": (problems.varying_intercepts, (6, 60), "groups"),
    "A change point": (problems.change_point, (200, 2000), "rows"),
    "A clique tree": (problems.clique_tree, (8, 80), "nodes"),
    "Smoothing and Viterbi": (problems.hidden_markov, (1000, 10_000), "steps"),
    "A Kalman filter": (problems.kalman_filter, (100, 1000), "steps"),
    "A Kalman filter that is not written out": (problems.kalman_filter, (3000, 30_000), "steps"),
    "Learning tables": (problems.learning, (1000, 10_000), "rows"),
    "EM, 20 rounds": (problems.expectation_maximization, (1000, 10_000), "rows"),
    "A table of utilities": (problems.decision_table, (3, 300), "actions"),
    "A range of actions": (problems.stock_to_order, (50, 500), "actions"),
}


def timed(work: Callable[[str], object], make: Input, size: int) -> float:
    """Median milliseconds. Every run has new numbers, so that no cache holds its answer."""
    times: list[float] = []
    while len(times) < _RUNS and (len(times) < 3 or sum(times) < _RUN_WITHIN):
        text = make(Random(len(times)), size)
        cpu, clock = time.process_time(), time.perf_counter()
        work(text)
        # NUTS works in other threads. Idle BLAS threads add CPU time, and a busy machine adds time on the clock.
        times.append(min(time.process_time() - cpu, time.perf_counter() - clock))
    return median(times) * 1e3


def commands(folder: Path) -> None:
    coin, _, alarm, _ = examples(0)
    (folder / "coin.bayes").write_text(coin.block, "utf-8")
    (folder / "alarm.bayes").write_text(alarm.block, "utf-8")
    for arguments in ("--help", "run coin.bayes", "run alarm.bayes"):
        best = min(python(folder, *_COMMAND, *arguments.split()).seconds for _ in range(3))
        row(f"bayes {arguments}", f"{best * 1e3:.0f} ms")
    draw = Random(0)
    with (folder / "rows.csv").open("w") as file:
        file.write("id,score\n")
        file.writelines(f"{number},{draw.gauss(70, 10):.3f}\n" for number in range(_ROWS))
    block = 'μ ~ Normal(60, 20)\ny ~ Normal(μ, 10)\ny = column("rows.csv", "score")\nP(μ | y)'
    (folder / "rows.bayes").write_text(block, "utf-8")
    seconds, megabytes, _ = python(folder, *_COMMAND, "run", "rows.bayes")
    holds = seconds < 2 and megabytes < 300
    row(f"bayes run, {_ROWS:,} rows of CSV", f"{seconds:.2f} s, {megabytes:.0f} MB", "2 s, 300 MB", holds)


def blocks(folder: Path) -> None:
    site = Site(Settings(), folder)

    def rendered(text: str) -> None:
        site.cache.turn()
        Evaluator(Page(site, "<text>", folder)).fragment(Spot("block", 1, text, text))
        if site.errors:
            raise RuntimeError(listing(site.errors.values()))

    def report(what: str, make: Input, sizes: tuple[int, int], unit: str, target: int = 0) -> None:
        small, large = (timed(rendered, make, size) for size in sizes)
        figures = f"{sizes[0]:,} {unit}: {small:.1f} ms; {sizes[1]:,}: {large:.1f} ms"
        row(what, figures, f"{target} ms on the small" if target else "", small <= target)

    def of_family(name: str) -> Input:
        return lambda draw, size: inputs.conjugate(draw, size)[name]

    for family in inputs.conjugate(Random(0), 1):
        report(family, of_family(family), (6, 1000), "values")
    report("Quadrature, two unknowns", inputs.two_unknowns, (6, 200), "rows", 50)
    report("Quadrature, three unknowns", inputs.three_unknowns, (10, 100), "rows", 500)
    report("Quadrature, a Normal hierarchy", inputs.hierarchy, (8, 100), "groups", 50)
    report("d-separation", inputs.separation, (10, 1000), "nodes")
    report("adjust", inputs.adjustment, (10, 1000), "nodes")
    report("Long fractions: a hidden Markov model", inputs.long_fractions, (5, 200), "steps")
    report("A diagram", inputs.arrows, (10, 1000), "nodes")
    report("vary", inputs.frames, (10, 150), "frames")
    with chdir(folder):
        for what, problem in PROBLEMS.items():
            report(what, *problem)


def files(folder: Path) -> None:
    def written(ending: str) -> Input:
        def write(draw: Random, size: int) -> str:
            (path := folder / f"network.{ending}").write_text(inputs.network_files(draw, size)[ending])
            return str(path)

        return write

    for ending in inputs.network_files(Random(0), 1):
        small, large = (timed(read_network, written(ending), size) for size in (10, 2000))
        row(f"read_network, .{ending}", f"10 nodes: {small:.2f} ms; 2,000: {large:.1f} ms")


def main(arguments: Sequence[str] | None = None) -> int:
    argparse.ArgumentParser(description=__doc__).parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        for part in (commands, files, blocks):
            part(Path(folder))
    return 0
