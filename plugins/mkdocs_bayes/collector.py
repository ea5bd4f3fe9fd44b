"""Keeps Python's cycle collector from walking the same documents again and again, which takes a tenth of a build."""

import atexit
import gc


def collect_seldom() -> None:
    """For a command that runs once and ends. What is left at exit is the system's.

    A collection walks all that is new, and most of that lives on. Waiting for so many objects costs some tens of MB.
    """
    gc.freeze()
    gc.set_threshold(300_000, 50, 2)
    atexit.register(gc.freeze)
