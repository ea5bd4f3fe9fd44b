"""Zensical keeps a rendered page until its text changes, and has no way to be told what else the page read."""

from __future__ import annotations

import atexit
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

# The preprocessor that holds the page being rendered.
CONTEXT = "rendering_context"
_MARK = "<!--mkdocs-bayes: this page rests on other files-->"
_SECONDS_BETWEEN_SWEEPS = 0.25


def uncached(html: str, root: Path) -> str:
    """Marks a page so that the next build renders it anew, and so never publishes a stale number."""
    _keep_forgetting(root / ".cache")
    return f"{_MARK}\n{html}"


@cache
def _keep_forgetting(folder: Path) -> None:
    """A build ends in Python's exit handlers, but a server is killed without them."""
    seen: set[tuple[str, int, int]] = set()

    def forget() -> None:
        for entry in folder.glob("[0-9]*"):
            with suppress(OSError):
                version = (entry.name, (status := entry.stat()).st_mtime_ns, status.st_size)
                if version not in seen and _MARK.encode() in entry.read_bytes():
                    entry.unlink()
                seen.add(version)

    def sweep() -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_SWEEPS)
            forget()

    atexit.register(forget)
    Thread(target=sweep, daemon=True).start()
