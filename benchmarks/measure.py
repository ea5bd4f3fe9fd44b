"""What a process costs, and how the figures are printed."""

from __future__ import annotations

import compileall
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import bayes_core
import mkdocs_bayes

# Idle BLAS threads spin, which would add CPU time for each core of the machine. Every side gets the same setting.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "NO_MKDOCS_2_WARNING": "1"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def compile_sources() -> None:
    """No installer compiles an editable checkout."""
    _compile_libraries(sys.executable)
    for folder in (*bayes_core.__path__, *mkdocs_bayes.__path__):
        compileall.compile_dir(folder, quiet=1)


@cache
def _compile_libraries(interpreter: str) -> None:
    """pip does this as it installs, and uv does not. With PYTHONDONTWRITEBYTECODE, each run would do it again."""
    code = "import compileall, site\nfor each in site.getsitepackages(): compileall.compile_dir(each, quiet=2)"
    subprocess.run([interpreter, "-W", "ignore", "-c", code], check=True)


def python(folder: Path, *arguments: str, interpreter: str = sys.executable) -> Cost:
    """CPU time and peak memory of a new interpreter, its children included."""
    _compile_libraries(interpreter)
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([interpreter, *arguments], cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode()
    if process.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed in {folder}:\n{output}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def row(what: str, figures: str, target: str = "", holds: bool = True) -> None:
    verdict = f"{'meets' if holds else 'MISSES'} {target}" if target else ""
    print(f"{what:52}{figures:56}{verdict}".rstrip(), flush=True)
