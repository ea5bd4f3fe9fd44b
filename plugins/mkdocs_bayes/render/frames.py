"""Controls, and the frames that the script swaps in. Nothing is computed in the browser."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence

from markupsafe import Markup

from bayes_core.structs import replace
from mkdocs_bayes import document as d
from mkdocs_bayes.figures import Axis, Curve, Intervals, Plot
from mkdocs_bayes.render.lettering import as_name
from mkdocs_bayes.render.markup import NO_SEARCH, element
from mkdocs_bayes.render.plot_layout import fitted_height
from mkdocs_bayes.render.wording import Wording

Sections = Sequence[d.Section]
_Chart = Plot | Intervals
# Without autocomplete="off", a reload would restore the control but not its frame.
_SLIDER = Markup('<input type="range" max="{}" value="{}" autocomplete="off" aria-labelledby="{}">')
_RADIO = Markup('<input type="radio" name="{}" value="{}" autocomplete="off"{}>')
# A plot that would fill less than this share of the common height keeps a height of its own.
_LEAST_HEIGHT = 1 / 20
_BOUNDARY = re.compile(r"(?=<(?:div|p|tr|svg|path|figure)\b)")


def initial_frame(controls: Sequence[d.Control]) -> int:
    position = 0
    for control in controls:
        position = position * len(control.values) + control.initial
    return position


def initial_sections(document: d.Document) -> Sections:
    return document.frames[initial_frame(document.controls)] if document.frames else document.sections


def controls_html(controls: Sequence[d.Control], prefix: str, wording: Wording) -> Markup:
    """Hidden until the script has found them."""
    groups = []
    for count, control in enumerate(controls):
        name = f"{prefix}-control-{count}"
        label = element("span", {"id": name}, as_name(wording.inline(control.label)))
        if control.is_scale:
            slider = _SLIDER.format(len(control.values) - 1, control.initial, name)
            values = (element("span", {}, wording.inline(value)) for value in control.values)
            groups.append(element("div", {}, label, slider, element("output", {"aria-hidden": "true"}, *values)))
            continue
        options = []
        for at, value in enumerate(control.values):
            radio = _RADIO.format(name, at, " checked" * (at == control.initial))
            options.append(element("label", {}, radio, wording.inline(value)))
        groups.append(element("div", {"role": "radiogroup", "aria-labelledby": name}, label, *options))
    return element("div", {"class": "bayes-controls", "data-controls": prefix, "hidden": True}, *groups)


def frames_html(frames: Sequence[str], prefix: str) -> Markup:
    """Goes right after the element whose content it replaces. What frames have in common is stored once."""
    pool: dict[str, int] = {}
    numbered = [[pool.setdefault(part, len(pool)) for part in _BOUNDARY.split(frame)] for frame in frames]
    stored = json.dumps([list(pool), numbered], ensure_ascii=False, separators=(",", ":"))
    text = Markup(stored.replace("&", "&amp;").replace("<", "&lt;"))
    return element("template", {"data-frames": prefix, NO_SEARCH: True}, text)


def steadied(frames: Sequence[Sections]) -> list[Sections]:
    """Gives each plot the same axes in every frame, wide and tall enough for all of them."""
    alike: dict[object, list[_Chart]] = {}

    def note(key: object, chart: _Chart) -> _Chart:
        alike.setdefault(key, []).append(chart)
        return chart

    for frame in frames:
        _with_charts(frame, note)
    axes = {key: _common_axes(charts) for key, charts in alike.items()}

    def steady(key: object, chart: _Chart) -> _Chart:
        x, y = axes[key]
        if not isinstance(chart, Plot):
            return replace(chart, x=x)
        plot = _widened(chart, x)
        is_flattened = y and not plot.y and fitted_height(plot) < _LEAST_HEIGHT * y.high
        return plot if is_flattened else replace(plot, y=y)

    return [_with_charts(frame, steady) for frame in frames]


def _spanning(axes: Sequence[Axis]) -> Axis:
    return Axis(axes[0].label, min(axis.low for axis in axes), max(axis.high for axis in axes))


def _widened(plot: Plot, x: Axis) -> Plot:
    marks = (mark.rescaled(x) if isinstance(mark, Curve) and mark.rescaled else mark for mark in plot.marks)
    return replace(plot, x=x, marks=[mark for mark in marks if mark])


def _common_axes(charts: Sequence[_Chart]) -> tuple[Axis, Axis | None]:
    x = _spanning([chart.x for chart in charts])
    heights = [chart.y or Axis("", 0, fitted_height(_widened(chart, x))) for chart in charts if isinstance(chart, Plot)]
    return x, _spanning(heights) if heights else None


def _with_charts(sections: Sections, change: Callable[[object, _Chart], _Chart]) -> Sections:
    """A chart is known across frames by its axis and its turn among those with that axis."""
    seen: list[object] = []

    def visit(block: d.Block) -> d.Block:
        match block:
            case d.Figure(Plot() | Intervals() as chart):
                kind = (type(chart), chart.x.label, chart.y.label if isinstance(chart, Plot) and chart.y else None)
                seen.append(kind)
                return replace(block, drawing=change((kind, seen.count(kind)), chart))
            case d.Row(items):
                return d.Row([visit(item) for item in items])
            case d.Step() | d.Details() | d.Notice():
                return replace(block, body=[visit(item) for item in block.body])
        return block

    return [replace(section, body=[visit(block) for block in section.body]) for section in sections]
