"""Tells a server when a file that the last build asked for has changed, appeared or gone.

MkDocs can watch only a path that exists, and stops for good once it is deleted. So it watches one file of ours.
"""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from mkdocs_bayes.page.sources import Stamp, stamp

_SECONDS_BETWEEN_LOOKS = 0.1


class Watcher:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="mkdocs_bayes_")
        self.signal = Path(self._folder.name, "changes")
        self.signal.touch()
        self._stamps: dict[Path, Stamp] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._look, daemon=True)
        self._thread.start()

    def follow(self, stamps: Mapping[Path, Stamp]) -> None:
        self._stamps = dict(stamps)

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()
        self._folder.cleanup()

    def _look(self) -> None:
        while not self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
            stamps = self._stamps
            if (now := {path: stamp(path) for path in stamps}) != stamps:
                stamps.update(now)
                with self.signal.open("a") as signal:
                    signal.write(".")
