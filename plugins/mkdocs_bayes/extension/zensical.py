"""Zensical keeps a rendered page until its text changes, and has no way to be told what else the page read."""

from __future__ import annotations

import atexit
from functools import cache
from pathlib import Path

# The preprocessor that holds the page being rendered.
CONTEXT = "rendering_context"
_MARK = "<!--mkdocs-bayes: this page rests on other files-->"


def uncached(html: str, root: Path) -> str:
    """Marks a page so that the next build renders it anew, and so never publishes a stale number."""
    _forget_at_exit(root / ".cache")
    return f"{_MARK}\n{html}"


@cache
def _forget_at_exit(folder: Path) -> None:
    def forget() -> None:
        for entry in folder.glob("*"):
            if entry.name.isdigit() and entry.is_file() and _MARK.encode() in entry.read_bytes():
                entry.unlink()

    atexit.register(forget)
