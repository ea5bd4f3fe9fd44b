"""How soon each limit refuses an input just past it, and one far past it."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from bayes_core import limits
from benchmarks.measure import row
from benchmarks.oversized import CASES, NOT_REFUSALS, Oversized
from mkdocs_bayes.collector import collect_seldom
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.scan import Spot
from mkdocs_bayes.page.site import Page, Site
from mkdocs_bayes.settings import Settings

_TARGET, _RUNS = 1.0, 3


def refusal_time(case: Oversized, size: int) -> float:
    """The least CPU time of a few runs, of which the first also imports."""
    text, times = case.make(size), []
    for _ in range(_RUNS):
        site, start = Site(Settings(), Path.cwd()), time.process_time()
        spots = [Spot("inline math" if case.key.startswith("tex.") else "block", 1, text, text)]
        evaluator = Evaluator(Page(site, "<text>", Path.cwd()))
        evaluator.survey(spots, {0})
        evaluator.fragment(spots[0])
        times.append(time.process_time() - start)
        if not any(case.key in repr(error.message) for error in site.errors.values()):
            found = [error.message.key for error in site.errors.values()]
            raise AssertionError(f"{case.limit} at {size:,} gives {found or 'an answer'}, not {case.key}")
    return min(times)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="LIMIT", help="as limits.py names them; all by default")
    names = parser.parse_args(arguments).names
    collect_seldom()
    print("CPU time from a block's text to its error box, without the interpreter's start-up and imports.")
    faults = set(filter(str.isupper, vars(limits))) - {case.limit for case in CASES} - NOT_REFUSALS
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for case in (each for each in CASES if not names or each.limit in names):
            try:
                near, far = (refusal_time(case, size) for size in case.sizes)
            except AssertionError as error:
                print(error)
                faults.add(case.limit)
                continue
            figures = f"{case.sizes[0]:,}: {near:.2f} s; {case.sizes[1]:,}: {far:.2f} s"
            row(f"{case.limit}, {case.unit}", figures, f"{_TARGET:g} s", max(near, far) <= _TARGET)
    if faults:
        print("Not shown to refuse:", ", ".join(sorted(faults)))
    return bool(faults)
