"""Reads a little HTML aloud as text, for the table of contents, the window's title and search."""

from __future__ import annotations

import re
import unicodedata
from html import escape
from html.parser import HTMLParser

_SILENT = ("annotation", "mphantom")
# With its tags merely dropped, one third would read 13.
_SHAPES = {"mfrac": "{}/{}", "msup": "{}^{}", "mroot": "{}^(1/{})"}
_SIMPLE = re.compile(r"[\w.]+|.|\([^()]*\)")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_INVISIBLE = dict.fromkeys(map(ord, "\u2061\u2062\u2063\u2064\ufe00"))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[tuple[dict[str, str | None], list[str]]] = [({}, [])]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open.append((dict(attrs), []))

    def handle_data(self, data: str) -> None:
        self.open[-1][1].append(data.translate(_INVISIBLE))

    def handle_endtag(self, tag: str) -> None:
        attributes, parts = self.open.pop()
        self.open[-1][1].append(_read(tag, attributes, parts))


def _read(tag: str, attributes: dict[str, str | None], parts: list[str]) -> str:
    text = "".join(parts)
    if tag in _SILENT:
        return ""
    if tag == "mi":
        return unicodedata.normalize("NFKC", text)
    if tag == "msqrt":
        return "√" + _grouped(text)
    if tag == "mfrac" and (attributes.get("linethickness") or "").startswith("0"):
        return ", ".join(parts)
    if tag in ("msub", "msubsup", "munderover") and len(parts) > 1:
        parts[1] = parts[1].translate(_SUBSCRIPTS) if parts[1].isdigit() else "_" + _grouped(parts[1])
        return parts[0] + parts[1] + "".join("^" + _grouped(part) for part in parts[2:])
    if tag in _SHAPES and len(parts) == 2 and parts[1] not in ("′", "″"):
        return _SHAPES[tag].format(*map(_grouped, parts))
    return text + " " if tag in ("mtd", "mspace") else text


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"


def plain_text(html: str) -> str:
    """The text, escaped."""
    reader = _Reader()
    reader.feed(str(html))
    reader.close()
    return escape(" ".join("".join(part for _, parts in reader.open for part in parts).split()), quote=False)
