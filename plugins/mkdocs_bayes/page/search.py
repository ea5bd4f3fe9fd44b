"""Keeps rendered blocks and formulas away from search, which would parse them again and index their cells and TeX."""

from __future__ import annotations

import re

from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.search_index import tagged, untagged

_OPEN, _CLOSE = "<!--bayes:", "<!--/bayes-->"
_OPENING = re.compile(f"{_OPEN}(.*?)-->", re.DOTALL)
_STAND_IN = re.compile(rf"<!--bayes#(\d+)-->.*?{_CLOSE}", re.DOTALL)


def wrapped(fragment: Fragment) -> str:
    """In comments, which survive other plugins' work on the page."""
    return f"{_OPEN}{fragment.plain}-->{fragment.html}{_CLOSE}"


class Hidden:
    """`content` has plain text in place of each wrapped fragment, and tags for the search index."""

    def __init__(self, content: str) -> None:
        self.original = content
        self._fragments: list[str] = []
        pieces, done = [], 0
        while opening := _OPENING.search(content, done):
            end = content.find(_CLOSE, opening.end())
            if end < 0:
                break
            pieces += [content[done : opening.start()], f"<!--bayes#{len(self._fragments)}-->{opening[1]}"]
            self._fragments.append(content[opening.end() : end])
            done = end
        self.content = tagged("".join(pieces) + content[done:])

    def restored(self, output: str) -> str:
        return _STAND_IN.sub(lambda match: self._fragments[int(match[1])], untagged(output))
