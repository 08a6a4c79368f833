"""Charts of effects and their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...formats import kept, percent
from ...report.model import Report
from ...studies.methods import Method
from ...studies.segments import Segments
from .. import wording
from ..wording import Units
from .forest import Row, forest
from .style import GREY, SYMBOLS, Chart, axis, colour, figure, named_axis, text

LEGEND = "A filled mark is a clear difference, a hollow one is not."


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
            rows.append(Row(label, effect, shade, kind == "treated"))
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
