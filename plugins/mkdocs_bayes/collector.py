"""Keeps Python's cycle collector from walking the same documents again and again, which takes a tenth of a build."""

import atexit
import gc


def collect_seldom() -> None:
    """For a command that runs once and ends. Young garbage still goes soon; what is left at exit is the system's."""
    gc.freeze()
    gc.set_threshold(20_000, 50, 2)
    atexit.register(gc.freeze)
