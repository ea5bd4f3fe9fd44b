"""`python -m benchmarks [PART [OPTIONS...]]`. With no argument, all parts run."""

import sys
from importlib import import_module

from benchmarks.measure import compile_sources

PARTS = ("site", "features", "limits", "engine", "linear", "chains", "sampling", "calibration")


def main(arguments: list[str]) -> int:
    if arguments and arguments[0] not in PARTS:
        sys.exit(f"{__doc__} The parts are {', '.join(PARTS)}.")
    compile_sources()
    # Each is imported in its turn: a child's peak memory counts what its parent held when it began.
    return max(int(import_module(f"benchmarks.{part}").main(arguments[1:])) for part in arguments[:1] or PARTS)


sys.exit(main(sys.argv[1:]))
