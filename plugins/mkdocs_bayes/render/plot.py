"""A plot as SVG that stretches to any width while its text and strokes keep their size."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup

from mkdocs_bayes.figures import Plot
from mkdocs_bayes.render.legend import Legend, legend_html
from mkdocs_bayes.render.markup import concatenated, element
from mkdocs_bayes.render.plot_layout import Points, Trace, lay_out_plot
from mkdocs_bayes.render.ticks import Tick
from mkdocs_bayes.render.wording import Wording

_WIDTH, _HEIGHT = 2000, 1000
_NARROWEST, _SIDE_MARGIN = 240, 14
_SAMPLES = {"line": "M0 9H28", "rule": "M14 0V18", "dots": "M14 9H14.1"}
_PATCH = "M5 3H23V15H5z"
# Under a flat prior the likelihood lies on the posterior, and shows only if its dots are drawn last.
_ON_TOP = ("prior", "likelihood")


def plot_html(plot: Plot, wording: Wording) -> tuple[Markup, Markup]:
    """The picture and its legend."""
    if "html" not in plot.drawn:
        plot.drawn["html"] = _wordless(plot)
    picture, legend = plot.drawn["html"]
    y_name = element("div", {"class": "bayes-y-name"}, wording.inline(plot.y.label)) if plot.y and plot.y.label else ""
    x_name = element("div", {"class": "bayes-x-name"}, wording.inline(plot.x.label))
    return concatenated((y_name, picture, x_name)), legend_html(legend, wording)


def _wordless(plot: Plot) -> tuple[Markup, Legend]:
    layout = lay_out_plot(plot)
    paths = trace_shapes(layout.traces, _outline)
    grid = "".join(f"M0 {round((1 - tick.at) * _HEIGHT)}H{_WIDTH}" for tick in layout.y_ticks if tick.at)
    y_labels = "".join(f'<text x="-6" y="{percent(1 - t.at)}" dy=".35em">{_label(t)}</text>' for t in layout.y_ticks)
    margin = 0.7 + 0.55 * max((len(tick.label) for tick in layout.y_ticks), default=0)
    picture = Markup(
        f'<div class="bayes-axes" style="padding-left:{margin:g}em"><svg width="100%" height="220">'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" preserveAspectRatio="none">'
        f'<path class="bayes-grid" d="{grid}"/>{paths}</svg>'
        f'<g text-anchor="end">{y_labels}</g>{x_axis(layout.x_ticks, "100%")}</svg></div>'
    )
    return picture, plot_legend(layout.traces)


def trace_shapes(traces: Sequence[Trace], outline: Callable[[Points], str]) -> str:
    """`outline` writes the data of an open path through the points."""
    stacked = sorted(traces, key=lambda trace: (trace.kind in _SAMPLES, trace.kind != "dots", trace.style in _ON_TOP))
    return "".join(_path(t, "".join(outline(o) + "z" * (t.kind not in _SAMPLES) for o in t.outlines)) for t in stacked)


def plot_legend(traces: Sequence[Trace]) -> Legend:
    return [(_path(t, _SAMPLES.get(t.kind, _PATCH)), t.label) for t in traces if t.label is not None]


def percent(share: float) -> str:
    return f"{100 * share:.2f}".rstrip("0").removesuffix(".") + "%"


def x_axis(ticks: Sequence[Tick], y: str) -> str:
    marks = "".join(f'<line x1="{percent(tick.at)}" x2="{percent(tick.at)}" y2="4"/>' for tick in ticks)
    labels = "".join(f'<text x="{percent(tick.at)}" y="18"{_nudge(tick)}>{_label(tick)}</text>' for tick in ticks)
    return f'<svg class="bayes-axis" y="{y}"><line x2="100%"/>{marks}{labels}</svg>'


def _label(tick: Tick) -> str:
    number, _, power = tick.label.partition("^")
    return number + f'<tspan dy="-4" font-size="11">{power}</tspan>' * bool(power)


def _nudge(tick: Tick) -> str:
    """A long label near either end is drawn inward, to stay within the margin on a phone."""
    half = len(tick.label) * 4 - _SIDE_MARGIN
    nudge = max(half - tick.at * _NARROWEST, 0) - max(half - (1 - tick.at) * _NARROWEST, 0)
    return f' dx="{nudge:.0f}"' if abs(nudge) >= 1 else ""


def _path(trace: Trace, outline: str) -> str:
    return f'<path class="bayes-{trace.kind} bayes-{trace.style}" d="{outline}"/>' if outline else ""


def _outline(points: Points) -> str:
    """Whole-number steps from point to point, less the points that lie within a level run."""
    whole = np.rint([points[0] * _WIDTH, (1 - points[1]) * _HEIGHT]).astype(int)
    ys, kept = whole[1], np.ones(len(points[0]), dtype=bool)
    rises = ys[1:] != ys[:-1]
    kept[1:-1] = rises[:-1] | rises[1:]
    corners = whole.T.compress(kept, axis=0)
    moves = (corners[1:] - corners[:-1]).ravel().tolist()
    steps = (" %d" * len(moves) % tuple(moves))[1:]
    return f"M{whole[0, 0]} {ys[0]}" + f"l{steps.replace(' -', '-')}" * bool(steps)
