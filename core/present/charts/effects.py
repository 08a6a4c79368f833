"""Charts of effects and their intervals."""

from typing import Any

import numpy as np

from ...formats import kept, percent
from ...report.results import MetricResult
from ...studies.segments import Segments
from .. import recipes, wording
from .forest import Row, forest, labels_above
from .style import GREY, Chart, axis, colour, figure, named_axis

LEGEND = "The upright tick is zero. A filled mark is a clear difference, a hollow one is not."
FAR = 100  # a level this many times the treated ones would flatten them


def intervals(metric: MetricResult) -> Chart:
    units, rows = wording.units(metric), []
    for variant, outcome in enumerate(metric.outcomes):
        for name, effect, is_treated in (
            (recipes.outliers_done(metric.recipe), outcome.treated, True),
            (wording.ALL_VALUES, outcome.raw, False),
        ):
            name = f"{metric.labels[variant + 1]}, {name}" if metric.variants[1:] else name.capitalize()
            label = f"{name}: {units.change(effect.difference)} ({units.interval(effect)})"
            rows.append(Row(label, effect, colour(variant + 1) if is_treated else GREY, is_treated))
    return Chart(
        f"The {_adjusted(metric)}difference, with its {wording.confidence(metric)} interval",
        forest(rows, units, f"Difference from {metric.labels[0]}"),
        "; ".join(row.label for row in rows),
        LEGEND,
    )


def _adjusted(metric: MetricResult) -> str:
    return "adjusted " if metric.covariate else ""


def methods(metric: MetricResult, variant: int) -> Chart:
    rows = [
        Row(
            f"{recipes.name(method.recipe)}: {percent(method.touched, 2)}",
            method.effects[variant],
            GREY if method.recipe.keeps_all else colour(variant + 1),
            method.recipe == metric.recipe,
        )
        for method in metric.methods
    ]
    return Chart(
        f"{metric.labels[variant + 1]} minus {metric.labels[0]}, by method",
        forest(rows, wording.units(metric), "Difference"),
        wording.agreement_sentence(metric, variant),
        f"Each method is given with the share of values that it touched. The chosen one is bold. {LEGEND}",
    )


def segments(metric: MetricResult, split: Segments) -> Chart:
    rows = [
        Row(
            f"{segment.label}{f', {metric.labels[variant + 1]}' if metric.variants[1:] else ''}: "
            f"{wording.size(metric, finding.treated)}",
            finding.treated,
            colour(variant + 1),
        )
        for segment in split.segments
        for variant, finding in enumerate(segment.findings)
    ]
    return Chart(
        f"The {_adjusted(metric)}difference by {split.column}",
        forest(rows, wording.units(metric), f"Difference from {metric.labels[0]}"),
        wording.segments_sentence(metric, split),
        f"{LEGEND} Marks allow for the number of segments; each interval holds for its own segment alone.",
    )


def mean_shift(metric: MetricResult) -> Chart:
    """A row for each group, from its level with all values to its level under the recipe."""
    units, first = wording.units(metric), metric.outcomes[0]
    pairs = [
        (first.raw.control_mean, first.treated.control_mean),
        *((each.raw.test_mean, each.treated.test_mean) for each in metric.outcomes),
    ]
    levels = np.array([[kept(level) for level in pair] for pair in pairs])
    far = np.abs(levels) > FAR * (np.abs(levels[:, 1]).max() or np.inf)
    low, high = float(levels[~far].min()), float(levels[~far].max())
    margin = 0.15 * (high - low) or 0.1 * abs(high) or 1
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": np.clip(pair, low - margin, high + margin).tolist(),
            "y": [row, row],
            "line": {"color": colour(row), "dash": "dot" if far[row, 0] else "solid"},
            "marker": {"size": 12, "symbol": ["circle-open", "circle"], "line": {"width": [2, 0]}},
            "hovertext": [units.level(level) for level in pair],
            "hoverinfo": "text",
            "cliponaxis": False,
        }
        for row, pair in enumerate(levels.tolist())
    ]
    labels = [
        f"{name}: from {' to '.join(units.levels(*pair))}"
        for name, pair in zip(metric.labels, pairs, strict=True)
    ]
    above, height = labels_above(labels, [False] * len(labels))
    return Chart(
        f"How each {_adjusted(metric)}{wording.statistic(metric)} moved",
        figure(
            traces,
            axis(
                metric.name,
                is_rate=metric.is_rate,
                range=[low - 1.2 * margin, high + 1.2 * margin],
                showgrid=False,
                ticks="outside",
            ),
            named_axis([""] * len(labels), range=[len(labels) - 0.6, -0.9], showgrid=True),
            height,
            annotations=above,
            showlegend=False,
        ),
        "; ".join(labels),
        f"A hollow mark is with all values, a filled one with {recipes.outliers_done(metric.recipe)}.",
    )
