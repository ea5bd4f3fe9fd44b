"""Our engine against the best of pyAgrum's exact engines on the bnlearn networks: CPU time, one thread.

Run `python -m benchmarks.engine [NETWORK...]`. Each query is asked once, and the answers must agree.
The times are summed for each network. A figure is the geometric mean of the ratios, where both sides finish.
"""

from __future__ import annotations

import argparse
import math
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from bayes_core.formats import read_network
from bayes_core.inference.elimination.network import Network
from benchmarks.engine_worker import SECONDS, Timed
from benchmarks.networks import Query, network_files, queries_on

TARGETS = {"load": 2, "posterior": 2, "marginals": 3, "most_probable": 5}
# Neither the tiniest nor those on which pyAgrum is hundreds of times slower, which would flatter the mean.
MIDDLING = "asia sachs child insurance alarm hailfinder hepar2 win95pts water andes pigs pathfinder"
# pyAgrum reads a table in 32-bit floats, and does not normalise its rows.
_TOLERANCE = 2e-5


def timed_by(side: str, tasks: Sequence[str], path: Path, queries: list[Query]) -> list[Timed | None]:
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.engine_worker"],
        input=pickle.dumps((side, tasks, path, queries)),
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        cwd=Path(__file__).parent.parent,
        check=True,
    )
    return [timed and Timed(*timed) for timed in pickle.loads(done.stdout)]


def agree(network: Network, task: str, query: Query, ours: Any, theirs: Any) -> bool:
    if task == "most_probable":
        # States may differ where they tie.
        found = _log_probability(network, network.observed(ours | query.given))
        return math.isclose(found, _log_probability(network, theirs), abs_tol=_TOLERANCE * 10)
    pairs = [(ours, theirs)]
    if task == "marginals":
        pairs = [(list(ours[name].values()), theirs[name]) for name in network.nodes]
    return all(np.allclose(*pair, rtol=0, atol=_TOLERANCE) for pair in pairs)


def _log_probability(network: Network, states: dict[str, int]) -> float:
    return sum(float(np.log(network.factor(name, states).table)) for name in network.nodes)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help="by default, all 24")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--queries", type=int, default=12, help="on each network")
    parser.add_argument("--tasks", nargs="+", choices=TARGETS, default=list(TARGETS))
    options = parser.parse_args(arguments)
    files = network_files()
    ratios: dict[str, dict[str, float]] = {task: {} for task in options.tasks}
    slowest, largest, unfinished, faults = (0.0, ""), (0, ""), [], []
    print(f"{'network':12}" + "".join(f"{task + ' ms':>20}{'':8}" for task in ratios))
    for name in options.networks or files:
        network = read_network(files[name])
        queries = queries_on(network, options.seed, options.queries)
        sides = [timed_by(side, options.tasks, files[name], queries) for side in ("ours", "pyagrum")]
        row = f"{name:12}"
        for task, ours, theirs in zip(ratios, *sides, strict=True):
            what = f"{name}, {task}"
            if ours:
                slowest, largest = max(slowest, (max(ours.seconds), what)), max(largest, (ours.peak_bytes, what))
            if ours is None or theirs is None:
                (unfinished if ours else faults).append(f"unfinished by {'pyAgrum' if ours else 'us'}: {what}")
                row += f"{'unfinished':>28}"
                continue
            if not all(map(partial(agree, network, task), queries, ours.answers, theirs.answers)):
                faults.append(f"answers differ: {what}")
            own, peer = sum(ours.seconds), sum(theirs.seconds)
            ratios[task][name] = peer / own
            row += f"{own * 1e3:10.2f}{peer * 1e3:10.2f}{peer / own:7.1f}x"
        print(row, flush=True)
    print()
    for task, found in ratios.items():
        if found:
            mean, worst = geometric_mean(found.values()), min(found, key=found.__getitem__)
            print(f"{task:14}{mean:5.1f}x (target {TARGETS[task]}x); worst: {worst}, {found[worst]:.1f}x")
    for task in ("posterior", "marginals"):
        if ratios.get(task, {}).keys() >= set(MIDDLING.split()):
            mean = geometric_mean(ratios[task][name] for name in MIDDLING.split())
            print(f"{task:14}{mean:5.1f}x (target {TARGETS[task]}x) on the 12 middling networks")
    print(f"slowest query: {slowest[0]:.2f} s (target 3 s): {slowest[1]}")
    print(f"most memory: {largest[0] / 2**20:.0f} MB (target 2 GB): {largest[1]}")
    print(f"each task on a network is given {SECONDS:g} s and 4 GB", *unfinished, *faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
