"""Intervals in rows, on one axis that no single one flattens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formats import kept
from ...inference.effect import Effect
from ..wording import Units
from .style import FAINT, GREY, Figure, axis, figure, named_axis, rule, text

# An interval this many times wider than the usual one is cut at the axis, so that it flattens no other.
FLATTENS = 12
LABEL_WIDTH = 56


@dataclass(frozen=True)
class Row:
    label: str
    span: Effect
    shade: str
    chosen: bool = False


def interval_range(spans: Sequence[Effect]) -> tuple[float, float]:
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
