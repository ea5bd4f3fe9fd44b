"""HTML with blanks where it depends on the language, so that the rest is written once for all of a site's builds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from markupsafe import Markup, escape
from msgspec import Struct

from mkdocs_bayes.document import Inline, Math
from mkdocs_bayes.render.markup import as_markup
from mkdocs_bayes.render.math import inline_math
from mkdocs_bayes.render.wording import TRUTH, Wording

Fill = Callable[..., str]
Filling = tuple[Fill, tuple[object, ...]]
# It stands on both sides of a blank's number. An author's text cannot hold it, since that is escaped.
_MARK = "<?"


class Template(Struct, frozen=True, eq=False):
    """`parts` are HTML and the number of a blank, by turns."""

    parts: Sequence[str]
    fills: Sequence[Filling]

    def filled(self, wording: Wording) -> str:
        contents = [fill(wording, *arguments) for fill, arguments in self.fills]
        parts = list(self.parts)
        parts[1::2] = [contents[int(number)] for number in parts[1::2]]
        return "".join(parts)


class Blanks:
    """Leaves the blanks of one template."""

    def __init__(self) -> None:
        self._fills: list[Filling] = []
        self._shared: dict[Hashable, Markup] = {}

    def template(self, pieces: Iterable[str]) -> Template:
        return Template("".join(pieces).split(_MARK), self._fills)

    def leave(self, fill: Fill, *arguments: object) -> Markup:
        """A blank for `fill(wording, *arguments)`, which gives HTML that is not escaped again."""
        self._fills.append((fill, arguments))
        return as_markup(f"{_MARK}{len(self._fills) - 1}{_MARK}")

    def shared(self, fill: Fill, *arguments: Hashable) -> Markup:
        """A blank that is filled once, however often it stands."""
        if (blank := self._shared.get(key := (fill, arguments))) is None:
            blank = self._shared[key] = self.leave(fill, *arguments)
        return blank

    def inline(self, inline: Inline) -> Markup:
        if isinstance(inline, str):
            return escape(inline)
        if isinstance(inline, Math):
            return self.with_states(inline_math(inline.tex))
        return self.shared(Wording.inline, inline)

    def with_states(self, formula: Markup) -> Markup:
        if "<mtext" not in formula:
            return formula
        return as_markup(TRUTH.sub(lambda state: f"{state[1]}{self.shared(Wording.state, state[2])}", formula))
