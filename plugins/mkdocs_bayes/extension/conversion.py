"""The state that our processors share while Markdown converts one text."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.treeprocessors import Treeprocessor

from mkdocs_bayes.language.catalogue import BUILT_IN
from mkdocs_bayes.page.evaluator import Evaluator
from mkdocs_bayes.page.fragment import Fragment
from mkdocs_bayes.page.scan import Scanner, Spot, token, true_lines, with_line_feeds
from mkdocs_bayes.page.typesetters import loads_typesetter

# Of pymdownx.arithmatex, mdx_math and markdown-katex.
_MATH_PROCESSORS = ("arithmatex-inline", "arithmatex-block", "math-inline-0", "katex_fenced_code_block")


class Conversion:
    """`live` has the numbers of the spots that stand in prose. Until `finished`, a fragment is asked for as a title."""

    def __init__(self, md: Markdown, new_evaluator: Callable[[], Evaluator], *, alone: bool) -> None:
        self.md, self.alone, self._new_evaluator = md, alone, new_evaluator
        self.spots: list[Spot] = []

    def begin(self, lines: list[str]) -> list[str]:
        self._evaluator = self._new_evaluator()
        self.page = self._evaluator.page
        self.fragments = self.page.fragments = {}
        self.finished = self.has_languages = False
        self.aliases: dict[Element, str] = {}
        text = with_line_feeds("\n".join(lines))
        # A page may have prose in a built-in language that its site leaves out.
        self.languages = (*BUILT_IN, *self.page.site.settings.languages)
        true_line = true_lines(self.page.written or text, text.split("\n"))
        self.math = math = self._typesets(text)
        escaped = self._escaped if not math or "$" in self._escaped else [*self._escaped, "$"]
        self.md.ESCAPED_CHARS = escaped
        self.scanner = Scanner(text, true_line, self.languages, math=math)
        lines = self.scanner.run().split("\n")
        self.spots = self.scanner.spots
        self.live = set(range(len(self.spots)))
        return lines

    def evaluate(self, cited_at: Mapping[int, int | None]) -> None:
        self._evaluator.survey(self.spots, self.live)
        for number in sorted(self.live):
            fragment = self.fragments[number] = self._evaluator.fragment(self.spots[number], cited_at.get(number))
            self.page.anchors.update(fragment.anchors)
        self._evaluator.forget_blocks()

    def spot(self, match: re.Match[str]) -> Spot:
        return self.spots[int(match[1])]

    def add(self, fragment: Fragment, source: str) -> str:
        """A token for HTML that we have made ourselves."""
        self.spots.append(Spot("inline math", 0, source, source))
        self.fragments[len(self.spots) - 1] = fragment
        return token(len(self.spots) - 1)

    def on_tree(self, name: str, priority: float, run: Callable[[Conversion, Element], None]) -> None:
        self.md.treeprocessors.register(_TreeStage(self, run), f"bayes_{name}", priority)

    @cached_property
    def _escaped(self) -> list[str]:
        """What the other extensions let a backslash escape. A site's MathJax needs to see the one in \\$."""
        return self.md.ESCAPED_CHARS

    def _typesets(self, text: str) -> bool:
        """Whether the formulas in prose are ours."""
        if (chosen := self.page.site.settings.math) is not None:
            return chosen
        registries = (self.md.inlinePatterns, self.md.parser.blockprocessors, self.md.preprocessors)
        return not (any(name in each for each in registries for name in _MATH_PROCESSORS) or loads_typesetter(text))


class _TreeStage(Treeprocessor):
    def __init__(self, conversion: Conversion, stage: Callable[[Conversion, Element], None]) -> None:
        super().__init__(conversion.md)
        self._conversion, self._stage = conversion, stage

    def run(self, root: Element) -> None:
        self._stage(self._conversion, root)
