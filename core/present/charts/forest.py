"""Intervals in rows, on one axis that no single one flattens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formats import kept
from ...inference.effect import Effect
from ..units import Units
from .style import GREY, Figure, axis, figure, named_axis, text

Ends = tuple[float, float, float]  # an interval's low end, its estimate and its high end

# An interval this many times wider than the usual one is cut at the axis, so that it flattens no other.
FLATTENS = 12
LABEL_WIDTH = 48


@dataclass(frozen=True)
class Row:
    label: str
    effect: Effect
    shade: str
    chosen: bool = False


def shared_range(intervals: Sequence[Ends]) -> tuple[float, float]:
    """A range that shows zero and every interval, except one that would flatten the others."""
    reaches = sorted(reach for ends in intervals if (reach := max(map(abs, ends))))
    limit = FLATTENS * reaches[(len(reaches) - 1) // 2] if reaches else 0
    shown = [0.0, *(end for ends in intervals if max(map(abs, ends)) <= limit for end in ends)]
    margin = 0.12 * (max(shown) - min(shown)) or 1
    return kept(min(shown) - margin), kept(max(shown) + margin)


def interval_range(effects: Sequence[Effect]) -> tuple[float, float]:
    return shared_range([(effect.ci_low, effect.difference, effect.ci_high) for effect in effects])


def forest(rows: Sequence[Row], units: Units, title: str, least_height: int = 0) -> Figure:
    """An interval a row, on one axis. A click on row i selects the point whose y is i."""
    effects = [row.effect for row in rows]
    low, high = interval_range(effects)
    ends = np.clip([[kept(e.ci_low), kept(e.difference), kept(e.ci_high)] for e in effects], low, high)
    sides = [int(effect.difference > high) - int(effect.difference < low) for effect in effects]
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
        "mode": "markers",
        "x": ends[:, 1].tolist(),
        "y": list(range(len(rows))),
        "marker": {
            "opacity": 1,
            "color": [row.shade for row in rows],
            "size": [14 if row.chosen else 11 for row in rows],
            "symbol": [
                shape if effect.direction else f"{shape}-open"
                for shape, effect in zip(shapes, effects, strict=True)
            ],
            "line": {"width": [0 if effect.direction else 2 for effect in effects]},
        },
        "hovertext": [f"{units.change(effect.difference)} ({units.interval(effect)})" for effect in effects],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    labels = [
        f"{row.label}, off the scale" if side else row.label for row, side in zip(rows, sides, strict=True)
    ]
    above, height = labels_above(labels, [row.chosen for row in rows])
    return figure(
        [*lines, points],
        axis(title, is_rate=units.is_rate, range=[low, high], showgrid=False, ticks="outside"),
        named_axis([""] * len(rows), range=[len(rows) - 0.6, -0.9], showgrid=True),
        max(least_height, height),
        shapes=_zero_marks(len(rows)),
        annotations=above,
        showlegend=False,
    )


def labels_above(labels: Sequence[str], bold: Sequence[bool]) -> tuple[list[dict[str, Any]], int]:
    """Labels above their rows, which leaves a phone's width for the marks; and the height that they need."""
    wrapped = [text(label, LABEL_WIDTH) for label in labels]
    place = {"yshift": 9, "yanchor": "bottom", "xref": "paper", "x": 0, "xanchor": "left", "align": "left"}
    annotations = [
        place
        | {"text": label, "y": row, "showarrow": False, "font": {"size": 12, "weight": 700 if heavy else 400}}
        for row, (label, heavy) in enumerate(zip(wrapped, bold, strict=True))
    ]
    return annotations, 100 + (28 + 16 * max(label.count("<br>") + 1 for label in wrapped)) * len(labels)


def _zero_marks(rows: int) -> list[dict[str, Any]]:
    """Zero is marked on each row and not between them, where a line would strike through the labels."""
    tick = {"type": "line", "x0": 0, "x1": 0, "ysizemode": "pixel", "y0": -13, "y1": 8}
    return [tick | {"yanchor": row, "line": {"color": GREY, "width": 1.5}} for row in range(rows)]
