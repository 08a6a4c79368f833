"""Charts of the values themselves, before and after."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...experiment import Experiment
from ...formats import counted, kept, number, percent
from ...outliers.recipe import RAW
from ...outliers.treatment import fit_groups
from ...report.summary import SHARE_UNITS, Bins, Box, GroupSummary, Pictures, Summary
from ...sample import Sample
from .style import DASHES, GREY, Chart, axis, colour, figure, named_axis, outline, rule, text

WHISKER_POINTS = 40  # at each end


def value_axis(bins: Bins, metric: str, *, margin: float = 0.02) -> dict[str, Any]:
    reach = bins.past_ends(margin)
    return axis(
        metric, type="log" if bins.log else "linear", range=(np.log10(reach) if bins.log else reach).tolist()
    )


def _share_axis(bins: Bins, **more: Any) -> dict[str, Any]:
    return axis("Share of those drawn" if bins.without_zeros else "Share of values", is_rate=True, **more)


def fence_lines(group: GroupSummary, bins: Bins, direction: str) -> list[dict[str, Any]]:
    """The legend gives their values, since labels on two near lines would run into each other."""
    low, high = bins.edges[[0, -1]]
    shown = [
        kept(fence) for fence in (group.lower, group.upper) if fence is not None and low <= fence <= high
    ]
    name = f"Fence{'s' if shown[1:] else ''}: {' and '.join(map(number, shown))}"
    return [rule(direction, fence) | {"name": name, "showlegend": fence == shown[0]} for fence in shown]


def _beyond_caption(before: Summary, bins: Bins) -> str:
    parts = []
    if before.beyond and before.box:
        ends = [
            number(end)
            for end in (before.box.minimum, before.box.maximum)
            if not bins.edges[0] <= kept(end) < bins.edges[-1]
        ]
        reach = f", as far as {' and '.join(ends)}" if ends else ""
        parts.append(f"{counted(before.beyond, 'value')} beyond the axis{reach}.")
    if before.undrawn:
        which = "Values of 0 or less" if bins.log else "Zeros"
        parts.append(f"{which} ({percent(before.undrawn / before.size)} of the values) are not drawn.")
    return " ".join(parts)


def _outline(summary: Summary, bins: Bins, name: str, shade: str, dash: str = "solid") -> dict[str, Any]:
    shares = [height / SHARE_UNITS for height in summary.heights]
    return outline(bins.edges.tolist(), shares, name, shade, dash)


def overview(experiment: Experiment) -> Chart:
    """All groups as they were read, on one axis."""
    pictures = Pictures.of(experiment, fit_groups(experiment, RAW))
    bins, groups = pictures.bins, pictures.groups
    traces = [
        _outline(group.before, bins, group.label, colour(index), DASHES[index % len(DASHES)])
        for index, group in enumerate(groups)
    ]
    return Chart(
        "Each group, with all values",
        figure(traces, value_axis(bins, experiment.metric), _share_axis(bins)),
        f"Histograms of {experiment.metric} in each group, with all values.",
        _beyond_caption(Summary.of(experiment.pooled, bins, 1), bins),
    )


def histogram(pictures: Pictures, index: int, metric: str) -> Chart:
    bins, groups = pictures.bins, pictures.groups
    group, edges = groups[index], bins.edges
    labels = [f"{number(low)} to {number(high)}" for low, high in itertools.pairwise(edges)]
    before, after = (
        [height / SHARE_UNITS for height in each.heights] for each in (group.before, group.after)
    )
    traces = [
        {
            "type": "bar",
            "name": "After",
            "x": edges[:-1].tolist(),
            "offset": 0,
            "width": np.diff(edges).tolist(),
            "y": after,
            "marker": {"color": colour(index), "opacity": 0.85},
            "customdata": [[label, share] for label, share in zip(labels, before, strict=True)],
            "hovertemplate": (
                "%{customdata[0]}<br>before %{customdata[1]:.2%}<br>after %{y:.2%}<extra></extra>"
            ),
        },
        _outline(group.before, bins, "Before", GREY),
    ]
    tallest = (
        max(max(summary.heights) for each in groups for summary in (each.before, each.after)) / SHARE_UNITS
    )
    shares = _share_axis(bins, range=[-0.01 * tallest, 1.05 * tallest or 1])
    return Chart(
        f"{group.label}: before and after",
        figure(traces, value_axis(bins, metric), shares, shapes=fence_lines(group, bins, "x")),
        (
            f"Histogram of {metric} in {group.label}: "
            f"{group.flagged:,} of {group.before.size:,} values are flagged."
        ),
        _beyond_caption(group.before, bins),
    )


def past_whiskers(sample: Sample) -> list[float]:
    """An even selection of the values outside a box plot's whiskers."""
    if not sample.size:
        return []
    box = Box.of(sample)
    below, above = sample.count_below(box.low_whisker), sample.count_above(box.high_whisker)
    inward = [np.linspace(0, count - 1, min(count, WHISKER_POINTS)) for count in (below, above)]
    return np.unique(sample.value_at(np.concatenate([inward[0], sample.size - 1 - inward[1]]))).tolist()


def boxes(pictures: Pictures, metric: str, outside: Sequence[list[float]] = ()) -> Chart:
    """The two extremes are always marked; one beyond the axis stands at its edge.

    `outside` adds more values to each row. A report has none, since it holds no rows.
    """
    traces: list[dict[str, Any]] = []
    labels: list[str] = []
    bins = pictures.bins
    low, high = bins.edges[[0, -1]].tolist()
    for index, group in enumerate(pictures.groups):
        for when, box, shade in (
            ("before", group.before.box, GREY),
            ("after", group.after.box, colour(index)),
        ):
            row = len(labels)
            labels.append(f"{text(group.label, 18, most_lines=2)}<br>{when}")
            if box is None:
                continue
            parts = {
                "lowerfence": box.low_whisker,
                "q1": box.q1,
                "median": box.median,
                "q3": box.q3,
                "upperfence": box.high_whisker,
            }
            traces.append(
                {
                    "type": "box",
                    "orientation": "h",
                    "y": [row],
                    "width": 0.55,
                    "name": "",
                    "line": {"color": shade},
                    "hoverinfo": "x",
                }
                | {part: [kept(value)] for part, value in parts.items()}
            )
            ends = [
                end
                for end, whisker in ((box.minimum, box.low_whisker), (box.maximum, box.high_whisker))
                if end != whisker
            ]
            traces.append(_pinned(ends, [row] * len(ends), low, high, shade))
            if outside and (inside := [value for value in outside[row] if low <= value <= high]):
                marker = {"color": shade, "size": 4, "opacity": 0.7}
                traces.append(
                    {
                        "type": "scatter",
                        "mode": "markers",
                        "x": inside,
                        "y": [row] * len(inside),
                        "marker": marker,
                        "hoverinfo": "x",
                    }
                )
    rows = named_axis([""] * len(labels), range=[len(labels) - 0.5, -0.7], ticktext=labels)
    return Chart(
        "Box plots",
        figure(traces, value_axis(bins, metric, margin=0.04), rows, 80 + 52 * len(labels), showlegend=False),
        f"Quartiles and extremes of {metric} in each group, before and after.",
        f"A box holds the middle half of the {'non-zero ' if bins.without_zeros else ''}values. "
        "Labelled marks are the extremes.",
    )


def _pinned(values: list[float], rows: list[int], low: float, high: float, shade: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": [min(max(kept(value), low), high) for value in values],
        "y": rows,
        "marker": {
            "color": shade,
            "size": 9,
            "symbol": [
                "triangle-left" if v < low else "triangle-right" if v > high else "circle-open"
                for v in values
            ],
        },
        "text": [number(value) for value in values],
        "textposition": ["top right" if value - low < high - value else "top left" for value in values],
        "textfont": {"size": 11},
        "hoverinfo": "text",
    }
