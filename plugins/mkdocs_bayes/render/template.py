"""HTML with blanks where it depends on the language, so that the rest is written once for all of a site's builds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from markupsafe import Markup, escape
from msgspec import Struct

from mkdocs_bayes.document import Inline, Math
from mkdocs_bayes.render.markup import as_markup
from mkdocs_bayes.render.math import inline_math
from mkdocs_bayes.render.wording import TRUTH, Wording

Fill = Callable[[Wording], str]
# It stands on both sides of a blank's number. An author's text cannot hold it, since that is escaped.
_MARK = "<?"


class Template(Struct, frozen=True, eq=False):
    """`parts` are HTML and the number of a blank, by turns."""

    parts: Sequence[str]
    fills: Sequence[Fill]

    def filled(self, wording: Wording) -> str:
        contents = {str(number): fill(wording) for number, fill in enumerate(self.fills)}
        parts = list(self.parts)
        parts[1::2] = map(contents.__getitem__, parts[1::2])
        return "".join(parts)


class Blanks:
    """Leaves the blanks of one template."""

    def __init__(self) -> None:
        self._fills: list[Fill] = []
        self._shared: dict[Hashable, Markup] = {}

    def template(self, html: str) -> Template:
        return Template(str.split(html, _MARK), self._fills)

    def leave(self, fill: Fill) -> Markup:
        """`fill` gives HTML, which is not escaped again."""
        self._fills.append(fill)
        return as_markup(f"{_MARK}{len(self._fills) - 1}{_MARK}")

    def shared(self, fill: Callable[..., str], *arguments: Hashable) -> Markup:
        """A blank for `fill(wording, *arguments)`, which is filled once however often it stands."""
        if (key := (fill, arguments)) not in self._shared:
            self._shared[key] = self.leave(lambda wording: fill(wording, *arguments))
        return self._shared[key]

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
