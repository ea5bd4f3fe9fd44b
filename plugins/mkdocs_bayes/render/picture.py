"""A drawing at one fixed size, for a file of its own or for print. On a page, the browser does this placing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from mkdocs_bayes.document import Inline, Math
from mkdocs_bayes.figures import Bars, Diagram, Drawing, Intervals, Plot, TreeDiagram
from mkdocs_bayes.language.catalogue import Catalogue
from mkdocs_bayes.render.charts import interval_rows
from mkdocs_bayes.render.diagram import diagram_legend, diagram_shapes
from mkdocs_bayes.render.graph_layout import Box
from mkdocs_bayes.render.legend import Legend
from mkdocs_bayes.render.lettering import spans_of, width
from mkdocs_bayes.render.plot import plot_legend, trace_shapes
from mkdocs_bayes.render.plot_layout import Points, lay_out_plot
from mkdocs_bayes.render.ticks import Tick
from mkdocs_bayes.render.tree_diagram import tree_legend, tree_shapes
from mkdocs_bayes.render.wording import Runs, side_by_side

LABEL_SIZE = 14
_TICK_SIZE = 12
_PLOT_WIDTH, _PLOT_HEIGHT = 460, 210
_ROW_WIDTH, _ROW_HEIGHT = 340, 22
_GAP = 8


class Label(Struct, frozen=True):
    """A line of text, with the middle of its height at `y`."""

    runs: Runs
    x: float
    y: float
    anchor: Literal["start", "middle", "end"] = "middle"
    size: int = LABEL_SIZE

    @property
    def box(self) -> Box:
        across = width(spans_of(self.runs), self.size)
        left = self.x - across * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(left, self.y - 0.7 * self.size, left + across, self.y + 0.7 * self.size)


class Picture(Struct, frozen=True):
    """`shapes` is SVG with the stylesheet's classes, within `area`. Lengths are pixels, with y downward."""

    shapes: str
    area: Box
    labels: Sequence[Label] = ()
    legend: Sequence[tuple[str, Runs]] = ()

    @property
    def bounds(self) -> Box:
        lefts, tops, rights, bottoms = zip(self.area, *(label.box for label in self.labels), strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Draughtsman:
    def __init__(self, catalogues: Sequence[Catalogue]) -> None:
        self._catalogues = catalogues

    def picture(self, drawing: Drawing) -> Picture:
        match drawing:
            case Plot():
                return self._plot(drawing)
            case Intervals():
                return self._intervals(drawing)
            case Bars():
                return self._bars(drawing)
            case TreeDiagram():
                shapes, area = tree_shapes(drawing, self._catalogues)
                return Picture(str(shapes), area, legend=self._legend(list(tree_legend(drawing))))
            case Diagram():
                shapes, area = diagram_shapes(drawing, self._catalogues)
                return Picture(str(shapes), area, legend=self._legend(list(diagram_legend(drawing))))

    def _runs(self, inline: Inline) -> Runs:
        return side_by_side(inline, self._catalogues)

    def _legend(self, legend: Legend) -> list[tuple[str, Runs]]:
        return list(dict.fromkeys((sample, runs) for sample, label in legend if (runs := self._runs(label))))

    def _plot(self, plot: Plot) -> Picture:
        layout = lay_out_plot(plot)
        levels = [(tick, round((1 - tick.at) * _PLOT_HEIGHT, 1)) for tick in layout.y_ticks]
        grid = "".join(f'<path class="bayes-grid" d="M0 {y}H{_PLOT_WIDTH}"/>' for tick, y in levels if tick.at)
        axis, labels = self._axis(layout.x_ticks, plot.x.label, _PLOT_WIDTH, _PLOT_HEIGHT)
        labels += [Label(_number(tick), -6, y, "end", _TICK_SIZE) for tick, y in levels]
        if plot.y and plot.y.label:
            labels.append(Label(self._runs(plot.y.label), -20, -18, "start"))
        shapes = (
            f'<clipPath id="area"><rect width="{_PLOT_WIDTH}" height="{_PLOT_HEIGHT}"/></clipPath>'
            f'<g class="bayes-axes" clip-path="url(#area)">{grid}{trace_shapes(layout.traces, _outline)}</g>{axis}'
        )
        return Picture(shapes, Box(0, 0, _PLOT_WIDTH, _PLOT_HEIGHT), labels, self._legend(plot_legend(layout.traces)))

    def _intervals(self, intervals: Intervals) -> Picture:
        rows, ticks, legend = interval_rows(
            intervals, lambda share: f"{share * _ROW_WIDTH:.1f}", lambda share: f"{share * _ROW_HEIGHT:g}"
        )
        height = len(rows) * _ROW_HEIGHT
        axis, labels = self._axis(ticks, intervals.x.label, _ROW_WIDTH, height)
        labels += self._beside_rows((estimate.label for estimate in intervals.estimates), "end")
        return Picture(_stacked(rows) + axis, Box(0, 0, _ROW_WIDTH, height), labels, self._legend(legend))

    def _bars(self, bars: Bars) -> Picture:
        def bar(kind: str, share: float) -> str:
            return f'<rect class="{kind}" y="4" width="{share * _ROW_WIDTH:.1f}" height="{_ROW_HEIGHT - 8}"/>'

        any_stressed = any(each.stressed for each in bars.bars)
        rows = [
            bar("bayes-wash", 1)
            + bar(f"bayes-{'faint-' * (any_stressed and not each.stressed)}columns bayes-posterior", each.probability)
            for each in bars.bars
        ]
        labels = self._beside_rows((each.label for each in bars.bars), "end")
        labels += self._beside_rows((each.text for each in bars.bars), "start")
        return Picture(_stacked(rows), Box(0, 0, _ROW_WIDTH, len(rows) * _ROW_HEIGHT), labels)

    def _beside_rows(self, texts: Iterable[Inline], anchor: Literal["start", "end"]) -> list[Label]:
        x = -_GAP if anchor == "end" else _ROW_WIDTH + _GAP
        return [Label(self._runs(text), x, (row + 0.5) * _ROW_HEIGHT, anchor) for row, text in enumerate(texts)]

    def _axis(self, ticks: Sequence[Tick], name: Inline, length: int, y: int) -> tuple[str, list[Label]]:
        places = [(tick, round(tick.at * length, 1)) for tick in ticks]
        marks = "".join(f'<line x1="{x}" x2="{x}" y2="4"/>' for _, x in places)
        labels = [Label(_number(tick), x, y + 14, size=_TICK_SIZE) for tick, x in places]
        shapes = f'<g class="bayes-axis" transform="translate(0 {y})"><line x2="{length}"/>{marks}</g>'
        return shapes, [*labels, Label(self._runs(name), length / 2, y + 34)]


def _number(tick: Tick) -> Runs:
    number, _, power = tick.label.partition("^")
    return (Math(f"{number}^{{{power}}}" if power else number),)


def _outline(points: Points) -> str:
    pairs = zip((points[0] * _PLOT_WIDTH).tolist(), ((1 - points[1]) * _PLOT_HEIGHT).tolist(), strict=True)
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in pairs)


def _stacked(rows: Sequence[str]) -> str:
    return "".join(f'<g transform="translate(0 {n * _ROW_HEIGHT})">{row}</g>' for n, row in enumerate(rows))
