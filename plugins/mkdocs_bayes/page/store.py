"""Keeps rendered blocks between processes, as text, in a folder that can be deleted at any time."""

from __future__ import annotations

import hashlib
import os
import struct
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

import bayes_core

FOLDER = Path(".cache", "plugin", "bayes")
MOST_BYTES = 256 * 2**20
# A file is kept or deleted whole, so it takes no more entries past this size.
FILE_BYTES = 4 * 2**20
# An entry's name, size and checksum.
_HEADER = struct.Struct("<32sII")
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
    return digest.hexdigest()[:32]


class _Location(NamedTuple):
    path: str
    start: int
    size: int
    checksum: int


class Store:
    """A build adds its entries to files of its own, since a file for each would cost more than all the writing.

    An entry is a header, a line of JSON and then a long text, which JSON would be slow to escape. One that is damaged
    or cannot be read is missing, and one that cannot be written is not kept. Compressing would be slow too.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own: str | None = None
        self._used: set[str] = set()

    @cached_property
    def _locations(self) -> dict[bytes, _Location]:
        """Names sort by time, so that a later entry replaces an earlier one."""
        found: dict[bytes, _Location] = {}
        for path in sorted(self._folder.glob(f"{_code()}-*{_SUFFIX}")):
            with suppress(OSError):
                found.update(_entries_in(str(path)))
        return found

    def read(self, key: str) -> tuple[str, Any] | None:
        if (location := self._locations.get(name := _name(key))) is None:
            return None
        try:
            with open(location.path, "rb", buffering=0) as file:
                file.seek(location.start)
                entry = file.read(location.size)
            if location.checksum != _checksum(name, entry):
                return None
            details, text = entry.decode().split("\n", 1)
            value = msgspec.json.decode(details)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        self._used.add(location.path)
        return text, value

    def write(self, key: str, text: str, value: object) -> None:
        with suppress(OSError, UnicodeError):
            name, entry = _name(key), b"\n".join((msgspec.json.encode(value), text.encode()))
            path, checksum = self._own or self._new_file(), _checksum(name, entry)
            with open(path, "ab", buffering=0) as file:
                file.write(_HEADER.pack(name, len(entry), checksum) + entry)
                end = file.tell()
            self._locations[name] = _Location(path, end - len(entry), len(entry), checksum)
            self._own = path if end < FILE_BYTES else None

    def _new_file(self) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), open(self._folder / ".gitignore", "x") as file:
            file.write("*\n")
        path = self._folder / f"{_code()}-{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIX}"
        path.touch(exist_ok=False)
        self._used.add(str(path))
        return str(path)

    def prune(self) -> None:
        """Deletes the files that were used longest ago, down to the limit."""
        if not self._used:
            return
        for path in self._used:
            with suppress(OSError):
                os.utime(path)
        total = 0
        with suppress(OSError), os.scandir(self._folder) as found:
            files = [each for each in found if each.name.endswith(_SUFFIX)]
            for file in sorted(files, key=lambda file: -file.stat().st_mtime_ns):
                if (total := total + file.stat().st_size) > MOST_BYTES:
                    Path(file).unlink(missing_ok=True)


def _entries_in(path: str) -> Iterator[tuple[bytes, _Location]]:
    """As far as they are whole: another build may still be writing."""
    with open(path, "rb", buffering=0) as file:
        length = os.fstat(file.fileno()).st_size
        while len(header := file.read(_HEADER.size)) == _HEADER.size:
            name, size, checksum = _HEADER.unpack(header)
            if (end := file.seek(size, os.SEEK_CUR)) <= length:
                yield name, _Location(path, end - size, size, checksum)


def _checksum(name: bytes, entry: bytes) -> int:
    return zlib.crc32(entry, zlib.crc32(name))


def _name(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
