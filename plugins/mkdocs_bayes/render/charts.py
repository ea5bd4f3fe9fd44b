"""Figures with a labelled row for each state or group."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from markupsafe import Markup

from mkdocs_bayes.document import Inline
from mkdocs_bayes.figures import Bars, Estimate, Intervals
from mkdocs_bayes.render.legend import Legend, legend_html
from mkdocs_bayes.render.markup import concatenated, element
from mkdocs_bayes.render.plot import percent, x_axis
from mkdocs_bayes.render.ticks import ROOM, Tick, spread, ticks
from mkdocs_bayes.render.wording import Wording

_INTERVAL = '<g class="bayes-estimate"><path d="M0 9H28"/><circle cx="14" cy="9" r="4"/></g>'
_OBSERVED = '<circle class="bayes-observed" cx="14" cy="9" r="3.5"/>'
_RULE = '<path class="bayes-rule bayes-rule-0" d="M14 0V18"/>'


def bars_html(bars: Bars, wording: Wording) -> Markup:
    return concatenated(
        element(
            "div",
            {"class": "bayes-stressed" * bar.stressed},
            element("span", {}, wording.inline(bar.label)),
            Markup(f'<span class="bayes-track"><span style="width:{percent(bar.probability)}"></span></span>'),
            element("span", {}, wording.inline(bar.text)),
        )
        for bar in bars.bars
    )


def intervals_html(intervals: Intervals, wording: Wording) -> tuple[Markup, Markup]:
    """The picture and its legend."""
    shapes, x_ticks, legend = interval_rows(intervals, percent, percent)
    rows = (
        element("span", {}, wording.inline(estimate.label)) + Markup(f'<svg height="24">{row}</svg>')
        for estimate, row in zip(intervals.estimates, shapes, strict=True)
    )
    axis = Markup(f'<span></span><svg height="24">{x_axis(x_ticks, "0")}</svg><span></span>')
    name = element("div", {"class": "bayes-x-name"}, wording.inline(intervals.x.label))
    return concatenated((*rows, axis, name)), legend_html(legend, wording)


def interval_rows(
    intervals: Intervals, across: Callable[[float], str], down: Callable[[float], str]
) -> tuple[list[str], Sequence[Tick], Legend]:
    """The shapes of each row. `across` and `down` turn a share of a row's width and height into a length."""
    low, high = spread(intervals.x.low, intervals.x.high)
    middle = down(0.5)

    def at(value: float) -> str:
        return across(min(max((value - low) / (high - low), 0), 1))

    def row(estimate: Estimate) -> str:
        shapes = f'{rule}<g class="bayes-estimate">'
        shapes += f'<line x1="{at(estimate.low)}" x2="{at(estimate.high)}" y1="{middle}" y2="{middle}"/>'
        shapes += f'<circle cx="{at(estimate.centre)}" cy="{middle}" r="4"/></g>'
        if estimate.observed is not None and low <= estimate.observed <= high:
            shapes += f'<circle class="bayes-observed" cx="{at(estimate.observed)}" cy="{middle}" r="3.5"/>'
        return shapes

    entries: list[tuple[str, Inline]] = [(_INTERVAL, intervals.label)]
    if intervals.observed_label is not None:
        entries.append((_OBSERVED, intervals.observed_label))
    rule = ""
    if intervals.rule and low <= intervals.rule.position <= high:
        position = at(intervals.rule.position)
        rule = f'<line class="bayes-rule bayes-rule-0" x1="{position}" x2="{position}" y2="{down(1)}"/>'
        entries.append((_RULE, intervals.rule.label))
    return list(map(row, intervals.estimates)), ticks(low, high, 7, room=0.8 * ROOM), entries
