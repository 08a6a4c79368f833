"""Charts for the Robustness page."""

from collections.abc import Sequence
from typing import Any

from ...formats import percent
from ...inference.effect import Effect
from ...report.results import MetricResult
from ...studies.methods import Method
from ...studies.self_check import FalseWinners
from ...studies.sources import Parts
from ...studies.timeline import Timeline
from .. import wording
from ..units import Units
from .forest import interval_range
from .style import GREY, SYMBOLS, Chart, axis, colour, figure, named_axis, rule, text


def _with_intervals(
    x: Sequence[object], spans: Sequence[Effect], name: str, shade: str, units: Units
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": list(x),
        "y": [span.difference for span in spans],
        "error_y": {
            "array": [span.ci_high - span.difference for span in spans],
            "arrayminus": [span.difference - span.ci_low for span in spans],
            "width": 3,
            "thickness": 1.5,
        },
        "line": {"color": shade},
        "marker": {"size": 9, "symbol": ["circle" if span.direction else "circle-open" for span in spans]},
        "hovertext": [f"{units.change(span.difference)} ({units.interval(span)})" for span in spans],
        "hoverinfo": "text",
    }


def sweep(metric: MetricResult, steps: Sequence[Method], variant: int) -> Chart:
    units, spans = wording.units(metric), [step.effects[variant] for step in steps]
    labels = [f"{step.recipe.rule.label()} ({percent(step.touched, 2)})" for step in steps]
    current = [step.recipe for step in steps].index(metric.recipe)
    return Chart(
        f"{metric.labels[variant + 1]} minus {metric.labels[0]}, from loose to strict",
        figure(
            [_with_intervals(range(len(steps)), spans, "Difference", colour(variant + 1), units)],
            named_axis(labels, 60),
            axis("Difference", is_rate=metric.is_rate, range=interval_range(spans)),
            380,
            shapes=[
                rule("y", 0, dash="dot"),
                rule("x", current, "current setting", left=current < len(steps) / 2),
            ],
        ),
        (
            f"The difference goes from {units.change(spans[0].difference)} to "
            f"{units.change(spans[-1].difference)}."
        ),
        (
            f"Bars are {wording.confidence(metric)} intervals; a filled mark is a clear difference. "
            "In brackets: the share of values touched."
        ),
    )


def parts(metric: MetricResult, split: Parts, variant: int) -> Chart:
    units, values = wording.units(metric), [split.bulk, split.extremes, split.raw]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [0, 1, 2],
        "x": values,
        "base": [0, split.bulk, 0],
        "marker": {"color": [colour(0), colour(variant + 1), GREY]},
        "hoverinfo": "skip",
    }
    labels = [
        f"{name}: {units.change(value)}"
        for name, value in zip(("The bulk", "Extreme values", "Together"), values, strict=True)
    ]
    return Chart(
        "The difference with all values, in two parts",
        figure(
            [bars],
            axis("Difference", is_rate=metric.is_rate),
            named_axis(labels, range=[2.5, -0.5]),
            220,
            shapes=[rule("x", 0, dash="dot")],
        ),
        "; ".join(labels),
    )


def timeline(metric: MetricResult, line: Timeline, variant: int) -> tuple[Chart, Chart]:
    units, filled = wording.units(metric), [period for period in line.periods if period.treated]
    starts, treated = [period.start for period in filled], [period.treated[variant] for period in filled]
    raw = _with_intervals(starts, [period.raw[variant] for period in filled], "All values", GREY, units)
    raw |= {
        "error_y": {"visible": False},
        "line": {"color": GREY, "dash": "dot"},
        "marker": {"symbol": "x", "size": 7},
    }
    rates = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(metric.labels[group], 40),
            "x": [period.start for period in line.periods],
            "y": [period.outlier_rates[group] for period in line.periods],
            "line": {"color": colour(group)},
            "marker": {"symbol": SYMBOLS[group % len(SYMBOLS)]},
            "hovertemplate": "%{x}: %{y:.2%}<extra></extra>",
        }
        for group in (0, variant + 1)
    ]
    days, skipped = axis(type="date"), len(line.periods) - len(filled)
    return (
        Chart(
            f"The difference by {line.period}",
            figure(
                [raw, _with_intervals(starts, treated, "Chosen method", colour(variant + 1), units)],
                days,
                axis("Difference", is_rate=metric.is_rate, range=interval_range(treated)),
                shapes=[rule("y", 0, dash="dot")],
            ),
            f"The difference in each of {len(filled)} {line.period}s.",
            f"Each {line.period} stands alone, so an odd one will differ by chance."
            + (f" Too few values in {skipped} of them." if skipped else ""),
        ),
        Chart(
            f"The share of outliers by {line.period}",
            figure(rates, days, axis("Share beyond one fence", is_rate=True, rangemode="tozero")),
            f"How often each group passes the same fence in each {line.period}.",
        ),
    )


def false_winners(check: FalseWinners) -> Chart:
    rates = {
        "Trimtab, your method": check.trimtab,
        "Your method, then a t-test": check.recipe_then_t_test,
        "IQR removal, then a t-test": check.usual_then_t_test,
    }
    labels = [f"{name}: {percent(rate, 2)}" for name, rate in rates.items()]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(rates.values()),
        "y": [0, 1, 2],
        "marker": {"color": [colour(0), GREY, GREY]},
        "hoverinfo": "skip",
    }
    return Chart(
        f"False winners in {check.splits} random splits of the control",
        figure(
            [bars],
            axis("Share of splits", is_rate=True),
            named_axis(labels, range=[2.5, -0.5]),
            240,
            shapes=[rule("x", check.expected, "promised")],
        ),
        "; ".join(labels),
        (
            "With this many splits, chance alone moves each share by up to "
            f"{percent(check.margin, 2)} either way."
        ),
    )
