"""Charts of the bootstrap draws."""

from typing import Any

import numpy as np

from ...analysis import Distributions
from ...arrays import Floats
from ...report.model import Report
from .. import wording
from ..wording import Units
from .style import Chart, axis, colour, figure, outline, rule


def distributions(report: Report, variant: int, draws: Distributions, kind: str) -> tuple[Chart, Chart]:
    """The bootstrap distributions of the two groups, and of their difference. `kind` is raw or treated."""
    units, effect = Units(report.is_rate), getattr(report.outcomes[variant], kind)
    control, test, what = report.names[0], report.names[variant + 1], wording.statistic(report)
    shares = axis("Share of resamples", is_rate=True, rangemode="tozero")
    each = [
        _outline(draws.control, control, colour(0), "dot"),
        _outline(draws.test, test, colour(variant + 1)),
    ]
    marks = [
        rule("x", 0, "no difference", dash="dot", left=effect.difference > 0),
        rule("x", effect.ci_low),
        rule("x", effect.ci_high),
    ]
    return (
        Chart(
            f"Each group's {kind} {what}",
            figure(each, axis(report.metric, is_rate=report.is_rate), shares),
            (
                f"Resampled {what}s centre on {units.level(effect.control_mean)} in {control} and "
                f"{units.level(effect.test_mean)} in {test}."
            ),
        ),
        Chart(
            f"The {kind} difference",
            figure(
                [_outline(draws.difference, "Difference", colour(variant + 1))],
                axis(f"{test} minus {control}", is_rate=report.is_rate),
                shares,
                shapes=marks,
            ),
            f"{wording.confidence(report)} of the resampled differences lie from {units.interval(effect)}.",
            f"Dashed lines: the {wording.confidence(report)} interval.",
        ),
    )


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
