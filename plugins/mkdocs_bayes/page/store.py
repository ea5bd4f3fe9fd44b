"""Keeps rendered blocks between processes, as text, in a folder that can be deleted at any time."""

from __future__ import annotations

import hashlib
import os
import sys
import zlib
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

import bayes_core

FOLDER = Path(".cache", "plugin", "bayes")
MOST_BYTES = 256 * 2**20
_CHECKSUM_BYTES = 4
_SUFFIX = ".bayes-cache"


@cache
def _code() -> str:
    """Differs whenever our code or catalogues, Python, or the version of an installed package does."""
    digest = hashlib.sha256(sys.version.encode())
    for package in (*bayes_core.__path__, str(Path(__file__).parent.parent)):
        for folder, folders, files in os.walk(package):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(files):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digest.update(name.encode() + file.read())
    installed = (name for folder in filter(os.path.isdir, sys.path) for name in os.listdir(folder))
    digest.update(repr(sorted({name for name in installed if name.endswith(".dist-info")})).encode())
    return digest.hexdigest()


class Store:
    """An entry is a checksum, a line of JSON and then a long text, which JSON would be slow to escape.

    One that cannot be read is missing, and one that cannot be written is not kept. The checksum finds one that is
    damaged, or that another build is still writing. Compressing would take longer than all the writing.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._has_grown = False

    @cached_property
    def _names(self) -> set[str]:
        """One listing spares a cold build two system calls for each entry."""
        try:
            return set(os.listdir(self._folder))
        except OSError:
            return set()

    def read(self, key: str) -> tuple[str, Any] | None:
        if (name := _name(key)) not in self._names:
            return None
        path = os.path.join(self._folder, name)
        try:
            with open(path, "rb") as file:
                checksum, entry = file.read(_CHECKSUM_BYTES), file.read()
            if checksum != _checksum(name, entry):
                return None
            details, text = entry.decode().split("\n", 1)
            value = msgspec.json.decode(details)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        with suppress(OSError):
            os.utime(path)
        return text, value

    def write(self, key: str, text: str, value: object) -> None:
        path = os.path.join(self._folder, name := _name(key))
        with suppress(OSError, UnicodeError):
            entry = b"\n".join((msgspec.json.encode(value), text.encode()))
            if not self._has_grown:
                self._folder.mkdir(parents=True, exist_ok=True)
                (self._folder / ".gitignore").write_text("*\n")
            self._has_grown = True
            if name in self._names:
                Path(path).unlink(missing_ok=True)
            self._names.add(name)
            # A new file, so that no link leads the text elsewhere.
            with open(path, "xb", buffering=0) as file:
                file.write(_checksum(name, entry) + entry)

    def prune(self) -> None:
        """Deletes the entries that were used longest ago, down to the limit."""
        if not self._has_grown:
            return
        self._has_grown, total = False, 0
        with suppress(OSError), os.scandir(self._folder) as found:
            entries = [each for each in found if each.name.endswith(_SUFFIX)]
            for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
                if (total := total + entry.stat().st_size) > MOST_BYTES:
                    Path(entry).unlink(missing_ok=True)


def _checksum(name: str, entry: bytes) -> bytes:
    return zlib.crc32(entry, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


def _name(key: str) -> str:
    return hashlib.sha256((_code() + key).encode()).hexdigest() + _SUFFIX
