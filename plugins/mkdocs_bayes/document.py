"""The closed set of things that a derivation is made of. A document has no language and no markup yet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from bayes_core.messages import Message

if TYPE_CHECKING:
    from mkdocs_bayes.figures import Drawing


class Math(Struct, frozen=True):
    tex: str


class Phrase(Struct, frozen=True):
    """A catalogue entry, such as "elimination.sum_out", with what fills its slots."""

    key: str
    slots: tuple[tuple[str, Inline], ...] = ()


class Translations(Struct, frozen=True):
    """The author's own words, in the order of the site's languages. The first stands in for any that is missing."""

    texts: tuple[str, ...]


class Joined(Struct, frozen=True):
    items: tuple[Inline, ...]
    separator: str = " "


# A str is plain text, the same in every language.
Inline = str | Math | Phrase | Translations | Joined | Message


def say(key: str, /, **slots: Inline | int) -> Phrase:
    filled = [(name, f"{value:,}" if isinstance(value, int) else value) for name, value in slots.items()]
    return Phrase(key, tuple(filled))


def listed(items: Iterable[Inline]) -> Joined:
    return Joined(tuple(items), ", ")


class Paragraph(Struct, frozen=True):
    text: Inline


class Piece(Struct, frozen=True):
    """Part of a line. A Step that has `mark` in its focus lights it up."""

    tex: str
    underlined: bool = False
    mark: str | None = None


class Line(Struct, frozen=True):
    """`left relation pieces  ∵ reason`, with TeX for the first three.

    A line wraps only between pieces, so each piece is valid TeX alone and fits a phone (about 30 characters shown).
    A piece carries the operator that joins it to the one before. A formula holds no words: they go in `reason`.
    """

    left: str
    relation: str
    pieces: Sequence[str | Piece]
    reason: Inline | None = None


class Formula(Struct, frozen=True):
    """Lines aligned at their relations."""

    lines: Sequence[Line]


class Table(Struct, frozen=True):
    """The first `row_headers` cells of a row name it. Stressed rows and cells count from 0; `footer` has totals."""

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    caption: Inline | None = None
    row_headers: int = 1
    stressed: tuple[int, ...] = ()
    footer: Sequence[Inline] = ()
    mark: str | None = None
    pins_last_column: bool = False
    stressed_cells: frozenset[tuple[int, int]] = frozenset()


class Figure(Struct, frozen=True):
    """`description` says what the figure shows to a reader who cannot see it."""

    drawing: Drawing
    description: Inline
    caption: Inline | None = None


class Row(Struct, frozen=True):
    """Small tables or figures, side by side where there is room."""

    items: Sequence[Block]


class Step(Struct, frozen=True):
    """One numbered step. While a reader is on it, the nodes and marks in `focus` and the arrows in `path` light up."""

    title: Inline
    body: Sequence[Block]
    focus: tuple[str, ...] = ()
    path: tuple[tuple[str, str], ...] = ()


class Details(Struct, frozen=True):
    """Folded content. Printing opens it, unless it is an exercise's solution."""

    summary: Inline
    body: Sequence[Block]
    kind: Literal["working", "solution"] = "working"
    open: bool = False


class Notice(Struct, frozen=True):
    kind: Literal["result", "note", "error"]
    body: Sequence[Block]


class Source(Struct, frozen=True):
    """Text in the notation, shown as typed."""

    text: str


Block = Paragraph | Formula | Table | Figure | Row | Step | Details | Notice | Source


class Section(Struct, frozen=True):
    """The model, which has no heading, or one question. Its outermost steps are numbered from 1.

    `stepping_graph` is seen only while a reader steps through this section or a later one.
    """

    heading: Inline | None
    body: Sequence[Block]
    stepping_graph: Figure | None = None


class Control(Struct, frozen=True):
    """Values for the reader to choose from: on a slider if they make a scale."""

    label: Inline
    values: Sequence[Inline]
    initial: int
    is_scale: bool


class Document(Struct, frozen=True):
    """`frames` has the sections again for each setting of the controls, the last control changing fastest."""

    title: Inline | None
    sections: Sequence[Section]
    controls: Sequence[Control] = ()
    frames: Sequence[Sequence[Section]] = ()
