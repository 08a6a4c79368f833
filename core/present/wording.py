"""The phrases that a report's sentences share."""

from collections.abc import Sequence

from ..formats import counted, listed, ordinal, p_value, percent
from ..inference.effect import Effect, Outcome
from ..outliers.recipe import TREATMENTS, Recipe
from ..report.model import Report
from ..report.results import MetricResult
from ..report.summary import GroupFigures
from ..studies.segments import Segments
from . import recipes
from .units import Units, lift, lift_interval

DIRECTIONS = {1: "higher", -1: "lower", 0: "no clear difference"}
ALL_VALUES = "all values"


def units(metric: MetricResult) -> Units:
    return Units(metric.is_rate, metric.currency)


def confidence(metric: MetricResult) -> str:
    return f"{metric.settings.confidence * 100:.4g}%"


def statistic(metric: MetricResult) -> str:
    quantile = metric.settings.quantile
    if quantile is None:
        return "average" if metric.kind == "mean" else metric.kind
    return "median" if quantile == 0.5 else f"{ordinal(round(quantile * 100, 6))} percentile"


def full_name(metric: MetricResult) -> str:
    """Such as "revenue per order", so that nobody takes it for revenue per user."""
    per = metric.denominator or (None if metric.is_rate else metric.each)
    if metric.each == "user" and not (metric.per_user or metric.denominator):
        per = None
    is_said = " per " in metric.name or "/" in metric.name or (per or "") in metric.name
    return metric.name if is_said else f"{metric.name} per {per}"


def judged(name: str, denominator: str | None) -> str:
    """What the rules and the charts look at. In a ratio, an outlier is a user who outweighs the others."""
    return f"A user's weight in {name}" if denominator else name


def measure(metric: MetricResult) -> str:
    """Such as "average revenue"."""
    if metric.kind == "rate":
        name = "conversion" if metric.name == "conversions" else metric.name
        if name.startswith("users with "):
            return f"the share of {name}"
        return f"the {name}" if name.lower().endswith("rate") else f"the {name} rate"
    return full_name(metric) if metric.kind == "ratio" else f"{statistic(metric)} {full_name(metric)}"


def values_used(metric: MetricResult, variant: int) -> str:
    return recipes.outliers_done(metric.recipe) if metric.is_treated(variant) else ALL_VALUES


def size(metric: MetricResult, effect: Effect) -> str:
    """The effect in percent where it has one, else in the metric's units."""
    return units(metric).change(effect.difference) if effect.lift is None else lift(effect.lift)


def span(metric: MetricResult, effect: Effect) -> str:
    return lift_interval(effect) or units(metric).interval(effect)


def moved(metric: MetricResult, effect: Effect) -> str:
    """Such as "4.2% higher"."""
    return f"{size(metric, effect).lstrip('+−')} {'higher' if effect.difference > 0 else 'lower'}"


def finds(effect: Effect) -> str:
    """ "No clear difference" is kept for a range that has width and holds zero."""
    if effect.significant:
        return DIRECTIONS[effect.direction].capitalize()
    if effect.excludes_zero:
        return "Could be chance"
    return "The same" if effect.ci_low == effect.ci_high else "No clear difference"


def verdict(outcome: Outcome) -> str:
    special = {"depends_on_outliers": "Depends on outliers", "unreliable": "Unreliable"}
    return special.get(outcome.verdict) or finds(outcome.treated)


def title(report: Report) -> str:
    control, *tests = report.primary.labels
    return report.title or f"{listed(tests)} against {control}: {full_name(report.primary)}"


def flagged_sentence(groups: Sequence[GroupFigures], recipe: Recipe) -> str:
    flagged, total = sum(group.flagged for group in groups), sum(group.size for group in groups)
    if not flagged:
        return (
            f"All {total:,} values are kept as they are." if total > 1 else "The only value is kept as it is."
        )
    return (
        f"{flagged:,} of {counted(total, 'value')} ({percent(flagged / total)}) "
        f"{'was' if flagged == 1 else 'were'} {TREATMENTS[recipe.treatment].done}."
    )


def finding(name: str, direction: int) -> str:
    return f"that {name} is {DIRECTIONS[direction]}" if direction else f"no clear difference for {name}"


def agreement_sentence(metric: MetricResult, variant: int) -> str:
    agreement = metric.agreement(variant)
    if not any(method.touched for method in metric.methods):
        return "No method finds an outlier here, so they are all one calculation."
    return (
        f"{agreement.agreeing} of {agreement.total} methods {'agree' if agreement.direction else 'find'} "
        f"{finding(metric.labels[variant + 1], agreement.direction)}."
    )


def segments_sentence(metric: MetricResult, segments: Segments) -> str:
    tested = [
        (name, p) for name, p in zip(metric.labels[1:], segments.p_differs, strict=True) if p is not None
    ]
    if not tested:
        return f"Too few segments of {segments.column} have enough data to tell whether the effect differs."
    if differing := [f"{name} (p {_equals(p)})" for name, p in tested if p <= metric.settings.alpha]:
        return f"The effect differs by {segments.column} for {listed(differing)}."
    smallest = min(p for _, p in tested)
    return f"No clear sign that the effect differs by {segments.column} (p {_equals(smallest)})."


def _equals(p: float) -> str:
    return text if (text := p_value(p)).startswith("<") else f"= {text}"
