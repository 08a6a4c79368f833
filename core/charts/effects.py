"""Charts of effects and their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats import kept, percent
from ..report import wording
from ..report.model import Report
from ..report.wording import Units
from ..studies.findings import Span
from ..studies.methods import Method
from ..studies.segments import Segments
from .style import FAINT, GREY, SYMBOLS, Chart, Figure, axis, colour, figure, named_axis, rule, text

# An interval this many times wider than the usual one is cut at the axis, so that it flattens no other.
FLATTENS = 12
LABEL_WIDTH = 56
LEGEND = "A filled mark is a clear difference, a hollow one is not."


@dataclass(frozen=True)
class Row:
    label: str
    span: Span
    shade: str
    chosen: bool = False


def interval_range(spans: Sequence[Span]) -> tuple[float, float]:
    """A range that shows zero and every interval, except one that would flatten the others."""
    reaches = sorted(reach for span in spans if (reach := max(abs(span.ci_low), abs(span.ci_high))))
    limit = FLATTENS * reaches[(len(reaches) - 1) // 2] if reaches else 0
    ends = [
        0.0,
        *(
            end
            for span in spans
            if max(-span.ci_low, span.ci_high) <= limit
            for end in (span.ci_low, span.difference, span.ci_high)
        ),
    ]
    margin = 0.12 * (max(ends) - min(ends)) or 1
    return kept(min(ends) - margin), kept(max(ends) + margin)


def forest(rows: Sequence[Row], units: Units, title: str, least_height: int = 0) -> Figure:
    """An interval a row, on one axis. A click on row i selects the point whose y is i."""
    low, high = interval_range([row.span for row in rows])
    spans = [row.span for row in rows]
    ends = np.clip([[kept(s.ci_low), kept(s.difference), kept(s.ci_high)] for s in spans], low, high)
    sides = [int(span.difference > high) - int(span.difference < low) for span in spans]
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [start, end],
            "y": [i, i],
            "line": {"color": row.shade, "width": 4 if row.chosen else 2},
            "hoverinfo": "skip",
        }
        for i, (row, (start, _, end)) in enumerate(zip(rows, ends.tolist(), strict=True))
    ]
    shapes = [
        {1: "triangle-right", -1: "triangle-left", 0: "diamond" if row.chosen else "circle"}[side]
        for row, side in zip(rows, sides, strict=True)
    ]
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": ends[:, 1].tolist(),
        "y": list(range(len(rows))),
        "marker": {
            "opacity": 1,
            "color": [row.shade for row in rows],
            "size": [14 if row.chosen else 11 for row in rows],
            "symbol": [
                shape if span.direction else f"{shape}-open"
                for shape, span in zip(shapes, spans, strict=True)
            ],
            "line": {"width": [0 if span.direction else 2 for span in spans]},
        },
        "text": [
            units.change(span.difference) if side else "" for span, side in zip(spans, sides, strict=True)
        ],
        "textposition": ["bottom left" if side > 0 else "bottom right" for side in sides],
        "hovertext": [f"{units.change(span.difference)} ({units.interval(span)})" for span in spans],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    # Labels stand above their rows, so that a phone's width is left for the intervals.
    labels = [
        {
            "text": text(row.label, LABEL_WIDTH),
            "y": i,
            "yshift": 7,
            "yanchor": "bottom",
            "xref": "paper",
            "x": 0,
            "xanchor": "left",
        }
        | {"align": "left", "showarrow": False, "font": {"size": 12, "weight": 700 if row.chosen else 400}}
        for i, row in enumerate(rows)
    ]
    row_height = 24 + 16 * max(str(label["text"]).count("<br>") + 1 for label in labels)
    return figure(
        [*lines, points],
        axis(title, is_rate=units.is_rate, range=[low, high], showgrid=False),
        named_axis([""] * len(rows), range=[len(rows) - 0.6, -0.9], showgrid=True),
        max(least_height, 90 + row_height * len(rows)),
        shapes=_zero_marks(len(rows), label_left=-low < high),
        annotations=labels,
        showlegend=False,
    )


def _zero_marks(rows: int, *, label_left: bool) -> list[dict[str, Any]]:
    """Zero is marked on each row, and only faintly between them, where it would strike through the labels."""
    faint = rule("x", 0, "no difference", left=label_left) | {"line": {"color": FAINT, "width": 1}}
    tick = {
        "type": "line",
        "x0": 0,
        "x1": 0,
        "ysizemode": "pixel",
        "y0": -9,
        "y1": 7,
        "line": {"color": GREY},
    }
    return [faint, *(tick | {"yanchor": row} for row in range(rows))]


def intervals(report: Report) -> Chart:
    units, rows = Units(report.is_rate), []
    for variant, outcome in enumerate(report.outcomes):
        name = f"{report.names[variant + 1]}, " if len(report.outcomes) > 1 else ""
        for kind, effect, shade in (
            ("treated", outcome.treated, colour(variant + 1)),
            ("raw", outcome.raw, GREY),
        ):
            label = (
                f"{name + kind if name else kind.capitalize()}: "
                f"{units.change(effect.difference)} ({units.interval(effect)})"
            )
            rows.append(Row(label, Span.of(effect), shade, kind == "treated"))
    return Chart(
        f"The difference, with its {wording.confidence(report)} interval",
        forest(rows, units, f"Difference from {report.names[0]}", least_height=300),
        "; ".join(row.label for row in rows),
        LEGEND,
    )


def methods(report: Report, tried: Sequence[Method], variant: int) -> Chart:
    rows = [
        Row(
            f"{method.recipe.label()} ({percent(method.touched, 2)})",
            method.effects[variant],
            GREY if method.recipe.keeps_all else colour(variant + 1),
            method.recipe == report.recipe,
        )
        for method in tried
    ]
    return Chart(
        f"{report.names[variant + 1]} minus {report.names[0]}, by method",
        forest(rows, Units(report.is_rate), "Difference"),
        wording.agreement_sentence(report, variant),
        (
            "The chosen method is in bold, with a diamond. In brackets: "
            f"the share of values that each touched. {LEGEND}"
        ),
    )


def segments(report: Report, split: Segments) -> Chart:
    several = len(report.outcomes) > 1
    rows = [
        Row(
            f"{segment.label}{f', {report.names[variant + 1]}' if several else ''}",
            finding.treated,
            colour(variant + 1),
        )
        for segment in split.segments
        for variant, finding in enumerate(segment.findings)
    ]
    return Chart(
        f"The treated difference by {split.column}",
        forest(rows, Units(report.is_rate), f"Difference from {report.names[0]}"),
        wording.segments_sentence(report, split),
        (
            f"{LEGEND} Marks allow for the number of segments (Holm); "
            "each interval holds for its own segment alone."
        ),
    )


def mean_shift(report: Report) -> Chart:
    units, first = Units(report.is_rate), report.outcomes[0]
    pairs = [
        (first.raw.control_mean, first.treated.control_mean),
        *((o.raw.test_mean, o.treated.test_mean) for o in report.outcomes),
    ]
    values = np.array([[kept(value) for value in pair] for pair in pairs])
    far = np.abs(values) > 100 * (np.abs(values[:, 1]).max() or np.inf)
    low, high = float(values[~far].min()), float(values[~far].max())
    margin = 0.2 * (high - low) or 0.1 * abs(high) or 1
    ranks = values.argsort(axis=0).argsort(axis=0)  # the outermost labels move outward, away from the others
    heights = np.select([ranks == 0, ranks == len(values) - 1], ["bottom", "top"], "middle")
    traces: list[dict[str, Any]] = []
    for index, (name, pair) in enumerate(zip(report.names, values.tolist(), strict=True)):
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers+text",
                "name": text(name, 40),
                "x": [0, 1],
                "y": np.clip(pair, low - margin, high + margin).tolist(),
                "text": [
                    units.level(value) + " (off scale)" * bool(off) + " "
                    for value, off in zip(pair, far[index], strict=True)
                ],
                "textposition": [
                    "bottom right" if far[index, 0] else f"{heights[index, 0]} left",
                    f"{heights[index, 1]} right",
                ],
                "line": {"color": colour(index), "dash": "dot" if far[index, 0] else "solid"},
                "marker": {"size": 11, "symbol": SYMBOLS[index % len(SYMBOLS)]},
                "hoverinfo": "text+name",
                "cliponaxis": False,
            }
        )
    return Chart(
        f"How treatment moved each {wording.statistic(report)}",
        figure(
            traces,
            named_axis(["Raw", "Treated"]),
            axis(report.metric, is_rate=report.is_rate, range=[low - 1.3 * margin, high + 1.3 * margin]),
        ),
        "; ".join(
            f"{name}: from {units.level(raw)} to {units.level(treated)}"
            for name, (raw, treated) in zip(report.names, pairs, strict=True)
        ),
    )
