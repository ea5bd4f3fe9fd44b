"""Writes what was exported: all of it or none, and never over someone's work."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from bayes_core.errors import FileError


def write_all(texts: Mapping[Path, str], comment: str, sources: Sequence[Path], *, force: bool) -> None:
    """Each file ends with a `comment` that holds its checksum, by which a later export knows it to be unedited."""
    try:
        for path in texts:
            _check(path, comment, sources, force)
        with ExitStack() as stack:
            drafts = {}
            for path, text in texts.items():
                place = path.resolve()
                place.parent.mkdir(parents=True, exist_ok=True)
                draft = drafts[place] = Path(stack.enter_context(TemporaryDirectory(dir=place.parent)), place.name)
                draft.write_bytes(_sealed(text.encode(), comment))
            for path, draft in drafts.items():
                draft.replace(path)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}") from None


def _sealed(content: bytes, comment: str) -> bytes:
    return content + comment.format(f"bayes export {hashlib.sha256(content).hexdigest()[:16]}").encode()


def _check(path: Path, comment: str, sources: Sequence[Path], force: bool) -> None:
    if not path.exists():
        return
    elsewhere = "Choose another name with --output"
    if any(source.exists() and path.samefile(source) for source in sources):
        raise FileError(f"{path} is read by this export, so it cannot be its output", hint=f"{elsewhere}.")
    if not path.is_file():
        raise FileError(f"{path} is not an ordinary file", hint=f"{elsewhere}.")
    if not force and (old := path.read_bytes()) and old != _sealed(old[: -len(_sealed(b"", comment))], comment):
        cause = f"{path} exists, and is not an unedited export"
        raise FileError(cause, hint=f"{elsewhere}, or replace it with --force.")
