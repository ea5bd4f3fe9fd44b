"""Figures with a labelled row for each state or group."""

from __future__ import annotations

from markupsafe import Markup

from mkdocs_bayes.document import Inline
from mkdocs_bayes.figures import Bars, Estimate, Intervals
from mkdocs_bayes.render.legend import legend_html
from mkdocs_bayes.render.markup import concatenated, element
from mkdocs_bayes.render.plot import percent, x_axis
from mkdocs_bayes.render.ticks import ROOM, spread, ticks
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
    low, high = spread(intervals.x.low, intervals.x.high)

    def at(value: float) -> str:
        return percent(min(max((value - low) / (high - low), 0), 1))

    def row(estimate: Estimate) -> Markup:
        shapes = rule
        shapes += (
            f'<g class="bayes-estimate"><line x1="{at(estimate.low)}" x2="{at(estimate.high)}" y1="50%" y2="50%"/>'
        )
        shapes += f'<circle cx="{at(estimate.centre)}" cy="50%" r="4"/></g>'
        if estimate.observed is not None and low <= estimate.observed <= high:
            shapes += f'<circle class="bayes-observed" cx="{at(estimate.observed)}" cy="50%" r="3.5"/>'
        return element("span", {}, wording.inline(estimate.label)) + Markup(f'<svg height="24">{shapes}</svg>')

    entries: list[tuple[str, Inline]] = [(_INTERVAL, intervals.label)]
    if intervals.observed_label is not None:
        entries.append((_OBSERVED, intervals.observed_label))
    rule = ""
    if intervals.rule and low <= intervals.rule.position <= high:
        position = at(intervals.rule.position)
        rule = f'<line class="bayes-rule bayes-rule-0" x1="{position}" x2="{position}" y2="100%"/>'
        entries.append((_RULE, intervals.rule.label))
    axis = Markup(
        f'<span></span><svg height="24">{x_axis(ticks(low, high, 7, room=0.8 * ROOM), "0")}</svg><span></span>'
    )
    name = element("div", {"class": "bayes-x-name"}, wording.inline(intervals.x.label))
    return concatenated((*map(row, intervals.estimates), axis, name)), legend_html(entries, wording)
