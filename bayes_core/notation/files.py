"""Reads the files that a block names: only those inside the project, and only up to a size."""

from __future__ import annotations

import errno
import gzip
import math
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from msgspec import Struct, field

from bayes_core import limits
from bayes_core.errors import BayesError, FileError, LimitError, did_you_mean
from bayes_core.messages import Message

# The first that fits is taken: ranked by how natural the text looks, short files are misread.
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp949": "CP949", "cp1252": "Windows-1252"}
_FOLDERS_SEARCHED = 500
_NOT_SOURCES = ("site", "node_modules", "site-packages")
_UNREADABLE = {
    FileNotFoundError: "files.not_found",
    PermissionError: "files.forbidden",
    IsADirectoryError: "files.folder",
}


class ProjectFiles:
    """`used` has every path asked for, found or not, so that a server can watch for it."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.used: list[Path] = []

    def locate(self, folder: Path, name: str) -> Path:
        try:
            asked = folder / name.replace("\\", "/")
            path = asked.resolve()
            inside, found = path.is_relative_to(self.root), path.is_file()
        except (OSError, ValueError, RuntimeError):
            raise FileError("files.bad_name", name=name) from None
        if not inside:
            raise FileError("files.outside", name=name)
        if ".git" in path.relative_to(self.root).parts:
            raise FileError("files.in_git", name=name)
        self.used += [path, asked.absolute()] if asked.is_symlink() else [path]
        if not found:
            beside = sorted(each.name for each in path.parent.glob("*.*") if each.is_file())
            hint = self._elsewhere(folder, path.name) or did_you_mean(path.name, beside)
            raise FileError("files.missing", name=name, hint=hint)
        return path

    def _elsewhere(self, folder: Path, name: str) -> Message | None:
        """Hidden folders and installed packages are not searched."""
        for parent, folders, files in islice(os.walk(self.root), _FOLDERS_SEARCHED):
            if name in files:
                return Message(
                    "mends.elsewhere", path=Path(os.path.relpath(Path(parent, name), folder.resolve())).as_posix()
                )
            folders[:] = sorted(each for each in folders if not each.startswith(".") and each not in _NOT_SOURCES)
        return None


class Origin(Struct, frozen=True):
    """Where a block stands: its file as errors name it, its first line, and the folder that its paths start from."""

    file: str = "<text>"
    first_line: int = 1
    folder: Path = field(default_factory=Path.cwd)
    files: ProjectFiles = field(default_factory=lambda: ProjectFiles(Path.cwd()))

    def beside(self, name: str) -> Origin:
        """The origin of a file that this block names."""
        path = self.files.locate(self.folder, name)
        return Origin(path.relative_to(self.files.root).as_posix(), 1, path.parent, self.files)


def read_bytes(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FileError("files.bad_gzip", name=path.name) from None
    except OSError as error:
        key = _UNREADABLE.get(type(error), "files.unreadable")
        raise FileError(key, name=path.name, code=errno.errorcode.get(error.errno or 0, "?")) from None
    if len(data) > limits.FILE_BYTES:
        raise LimitError("files.too_large", name=path.name, limit=limits.FILE_BYTES >> 20)
    return data


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """The text, and the name of the encoding that was taken."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=math.inf, steps=1, chunk_size=64)
    for codec, encoding in _ENCODINGS.items():
        for match in matches:
            if codec in match.could_be_from_charset:
                return str(match), encoding
    raise FileError("files.not_text")


def decode(data: bytes) -> str:
    return decode_with_encoding(data)[0]


@contextmanager
def naming_encoding(file: str, encoding: str) -> Iterator[None]:
    """Adds a guessed encoding to an error from inside: a name that is not found may have been decoded wrongly."""
    try:
        yield
    except BayesError as error:
        if not encoding.startswith("UTF"):
            error.within("files.guessed_encoding", file=file, encoding=encoding)
        raise
