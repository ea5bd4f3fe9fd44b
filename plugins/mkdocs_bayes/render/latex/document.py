"""A block's document as LaTeX, in the commands that preamble.tex defines."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from pathlib import Path

from mkdocs_bayes import document as d
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.frames import initial_sections
from mkdocs_bayes.render.graph_layout import Box
from mkdocs_bayes.render.latex import math
from mkdocs_bayes.render.latex.text import escaped, typed
from mkdocs_bayes.render.latex.tikz import tikz
from mkdocs_bayes.render.legend import SAMPLE_HEIGHT, SAMPLE_WIDTH
from mkdocs_bayes.render.paint import hue
from mkdocs_bayes.render.picture import Draughtsman, Picture
from mkdocs_bayes.render.table import columns_of, is_words
from mkdocs_bayes.render.tex.tokens import joined
from mkdocs_bayes.render.wording import Runs, side_by_side, step_labels, wordings

# A longer table goes on in another, so that a page can break between them.
_MOST_TABLE_LINES = 32
_MOST_BOXED_LINES = 12
_EAST_ASIAN = re.compile("[\u1100-\u11ff\u2460-\u27bf\u3000-\ud7ff\uf900-\uffef]")


def latex_file(body: str, name: str) -> str:
    preamble = (Path(__file__).parent / "preamble.tex").read_text(encoding="utf-8")
    colours = (rf"\definecolor{{bayes{each}}}{{HTML}}{{{hue(each)[1:].upper()}}}" for each in ("blue", "grey"))
    preamble = preamble.replace("%(colours)", "\n".join(colours))
    preamble = preamble.replace("%(korean)", "\\usepackage{kotex}\n" * bool(_EAST_ASIAN.search(body)))
    command = shlex.quote("".join(filter(str.isprintable, name)))
    return f"% xelatex {command}  (or pdflatex)\n{preamble}\n{environment('document', body)}\n"


def environment(name: str, body: str, *arguments: str) -> str:
    return rf"\begin{{{name}}}" + "".join(f"{{{each}}}" for each in arguments) + f"\n{body}\n\\end{{{name}}}"


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def code(text: str) -> str:
    return environment("code", "\n".join(rf"\codeline{{{typed(line)}}}" for line in text.strip("\n").splitlines()))


def words(runs: Runs) -> str:
    return "".join(math.inline(run.tex) if isinstance(run, d.Math) else escaped(run) for run in runs)


class LatexRenderer:
    def __init__(self, catalogues: Sequence[Catalogue], *, solutions: bool) -> None:
        self._catalogues, self._solutions = catalogues, solutions
        self._labels: Iterator[str] | None = None

    def inline(self, inline: d.Inline) -> str:
        return words(side_by_side(inline, self._catalogues[:1] if isinstance(inline, d.Math) else self._catalogues))

    def document(self, document: d.Document) -> str:
        """Paper has no controls, so it shows their first setting and says which that is."""
        title = rf"\heading{{\large\color{{bayesblue}}{self.inline(document.title)}}}" if document.title else ""
        setting = d.listed(d.Joined((c.label, c.values[c.initial]), ": ") for c in document.controls)
        sections = map(self._section, initial_sections(document))
        return environment("block", paragraphs((title, self.inline(setting), *sections)))

    def _each(self, inline: d.Inline) -> list[str]:
        if isinstance(inline, d.Math):
            return [self.inline(inline)]
        first, *others = (words(runs) for _, runs in wordings(inline, self._catalogues))
        return [first, *(rf"\translation{{{other}}}" for other in others)]

    def _section(self, section: d.Section) -> str:
        heading = "" if section.heading is None else rf"\question{{{self.inline(section.heading)}}}"
        return paragraphs((heading, self._blocks(section.body)))

    def _blocks(self, blocks: Sequence[d.Block]) -> str:
        outer = self._labels
        if any(isinstance(block, d.Step) for block in blocks):
            self._labels = step_labels(outermost=outer is None)
        written = paragraphs(map(self._block, blocks))
        self._labels = outer
        return written

    def _block(self, block: d.Block) -> str:
        match block:
            case d.Paragraph(text):
                return "\\newline\n".join(self._each(text))
            case d.Formula(lines):
                return math.derivation(list(map(self._line, lines)))
            case d.Step(title, body):
                label = next(self._labels) if self._labels else ""
                return environment("step", self._blocks(body), label, self.inline(title))
            case d.Table() | d.Figure() | d.Row():
                return environment("centred", "\\hspace{2em}\n".join(self._exhibits(block)))
            case d.Details(kind="solution") if not self._solutions:
                return ""
            case d.Details(summary, body):
                return paragraphs(
                    (rf"\heading{{\mdseries\color{{bayesblue}}{self.inline(summary)}}}", self._blocks(body))
                )
            case d.Notice(kind, body):
                heights = (len(each.lines) if isinstance(each, d.Formula) else 1 for each in body)
                is_boxed = kind == "result" and sum(heights) <= _MOST_BOXED_LINES
                if is_boxed and all(isinstance(each, d.Formula | d.Paragraph) for each in body):
                    return f"\\result{{{self._blocks(body)}}}"
                return self._blocks(body)
            case d.Source(text):
                return code(text)

    def _line(self, line: d.Line) -> tuple[str, str, str]:
        def tokens(tex: str) -> list[str]:
            return math.tokens(self._catalogues[0].tex(tex))

        def piece(each: str | d.Piece) -> str:
            tex = tokens(each if isinstance(each, str) else each.tex)
            return math.breakable([r"\underline", "{", *tex, "}"] if getattr(each, "underlined", False) else tex)

        right = joined([*math.tokens(line.relation), " ", r" \fold ".join(map(piece, line.pieces))])
        return math.breakable(tokens(line.left)), right, "" if line.reason is None else self.inline(line.reason)

    def _exhibits(self, block: d.Block, *, alone: bool = True) -> Iterator[str]:
        """`alone`, one may spread its caption across the page."""
        match block:
            case d.Row(items):
                for item in items:
                    yield from self._exhibits(item, alone=len(items) == 1)
            case d.Table():
                parts = self._tables(block)
                for part in parts:
                    share = 0 if block.caption is None else 0.9 if alone and len(parts) == 1 else 0.25
                    yield rf"\exhibit{{{share}}}{{{self._caption(block.caption)}}}{{{part}}}{{}}"
            case d.Figure():
                picture = Draughtsman(self._catalogues).picture(block.drawing)
                below = r"\par ".join(filter(None, (_legend(picture), self._caption(block.caption))))
                yield f"\\exhibit{{{0.9 if alone else 0.42}}}{{}}{{{tikz(picture, words)}}}{{{below}}}"
            case _:
                yield rf"\parbox[t]{{\linewidth}}{{{self._block(block)}}}"

    def _caption(self, caption: d.Inline | None) -> str:
        return r"\par ".join(self._each(caption or ""))

    def _tables(self, table: d.Table) -> list[str]:
        columns = columns_of(table)
        sides = ["l" if n < table.row_headers or is_words(c) else "r" for n, c in enumerate(columns)]
        sides += "r" * (len(table.header) - len(sides))

        def row(cells: Sequence[d.Inline], at: int = -1) -> str:
            written = (
                r"\bfseries\boldmath " * (at in table.stressed or (at, n) in table.stressed_cells) + self._cell(c, side)
                for n, (c, side) in enumerate(zip(cells, sides, strict=False))
            )
            return " & ".join(written) + r" \\"

        rows = [row(cells, n) for n, cells in enumerate(zip(*columns, strict=True))]
        if table.footer:
            rows[-1] = rf"\midrule {rows[-1]}"
        head = [r"\toprule", *[row(table.header), r"\midrule"] * bool(table.header)]
        tallest = max((len(wordings(cell, self._catalogues)) for column in columns for cell in column), default=1)
        length = ceil(len(rows) / ceil(len(rows) * tallest / _MOST_TABLE_LINES)) if rows else 1
        parts = (rows[start : start + length] for start in range(0, max(len(rows), 1), length))
        return [environment("tabular", "\n".join([*head, *part, r"\bottomrule"]), "".join(sides)) for part in parts]

    def _cell(self, cell: d.Inline, side: str) -> str:
        lines = self._each(cell)
        return lines[0] if len(lines) == 1 else environment("tabular", r" \\ ".join(lines), f"@{{}}{side}@{{}}")


def _legend(picture: Picture) -> str:
    box = Box(0, 0, SAMPLE_WIDTH, SAMPLE_HEIGHT)
    entries = ((tikz(Picture(sample, box), words, ",baseline=-9pt"), words(runs)) for sample, runs in picture.legend)
    return "\\quad\n".join(rf"\mbox{{\fitted{{{sample}~{meaning}}}}}" for sample, meaning in entries)
