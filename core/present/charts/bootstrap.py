"""Charts of the bootstrap draws."""

from typing import Any

import numpy as np

from ...analysis import Comparison
from ...arrays import Floats
from ...report.results import MetricResult
from .. import wording
from .style import Chart, axis, colour, figure, outline, rule


def distributions(
    metric: MetricResult, variant: int, comparison: Comparison, *, all_values: bool
) -> list[Chart]:
    """The bootstrap distributions of the two groups, and of their difference."""
    units, outcome = wording.units(metric), metric.outcomes[variant]
    effect, draws = (
        (outcome.raw, comparison.raw_draws) if all_values else (outcome.treated, comparison.treated_draws)
    )
    kind = wording.ALL_VALUES if all_values else wording.values_used(metric, variant)
    control, test, what = metric.labels[0], metric.labels[variant + 1], wording.statistic(metric)
    shares = axis("Share of resamples", is_rate=True, rangemode="tozero")
    each = [
        _outline(draws.control, control, colour(0), "dot"),
        _outline(draws.test, test, colour(variant + 1)),
    ]
    marks = [
        rule("x", 0, dash="dot"),
        rule("x", effect.ci_low),
        rule("x", effect.ci_high),
    ]
    return [
        Chart(
            f"Each group's {what}, with {kind}",
            figure(each, axis(metric.name, is_rate=metric.is_rate), shares),
            (
                f"Resampled {what}s centre on {units.level(effect.control_mean)} in {control} and "
                f"{units.level(effect.test_mean)} in {test}."
            ),
        ),
        Chart(
            f"The difference, with {kind}",
            figure(
                [_outline(draws.difference, "Difference", colour(variant + 1))],
                axis(f"{test} minus {control}", is_rate=metric.is_rate),
                shares,
                shapes=marks,
            ),
            f"The {wording.confidence(metric)} interval runs from {units.interval(effect)}.",
            f"Dashed lines: the {wording.confidence(metric)} interval. Dotted line: no difference.",
        ),
    ]


def _outline(draws: Floats, name: str, shade: str, dash: str = "solid") -> dict[str, Any]:
    # Draws of a rate fall on a grid; bins a whole number of steps wide keep the outline from combing.
    distinct = np.unique(draws)
    reach = float(distinct[-1] - distinct[0])
    steps = np.diff(distinct)
    step = float(np.min(steps[steps > 1e-6 * reach], initial=reach)) or max(abs(float(distinct[0])), 1) / 100
    width = step * np.ceil(max(reach / 40 / step, 1))
    counts = np.bincount(((draws - distinct[0] + step / 2) // width).astype(int))
    edges = distinct[0] - step / 2 + width * np.arange(len(counts) + 1)
    return outline(edges.tolist(), (counts / len(draws)).tolist(), name, shade, dash) | {"fill": "tozeroy"}
