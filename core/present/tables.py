"""A report's figures as rows of text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import isnan

from ..formats import p_value, percent
from ..inference.effect import Effect
from ..report.results import MetricResult
from ..report.summary import GroupSummary
from ..studies.methods import Method
from ..studies.segments import Segments
from . import recipes, wording
from .units import Units, lift, lift_interval

Rows = list[dict[str, str]]


def named_effects(metric: MetricResult, variant: int) -> Iterator[tuple[str, Effect]]:
    """The headline's effect first. With nothing flagged, it is also the one with all values."""
    outcome, all_values = metric.outcomes[variant], wording.ALL_VALUES.capitalize()
    pairs = [(all_values, outcome.raw, outcome.plain_raw)]
    if metric.is_treated(variant):
        pairs.insert(
            0, (recipes.outliers_done(metric.recipe).capitalize(), outcome.treated, outcome.plain_treated)
        )
    elif isnan(outcome.raw.ci_low):
        pairs = [(all_values, outcome.treated, None)]
    yield from ((f"{name}, adjusted" if metric.covariate else name, effect) for name, effect, _ in pairs)
    yield from ((f"{name}, unadjusted", plain) for name, _, plain in pairs if plain)


def effects(metric: MetricResult, variants: Sequence[int]) -> Rows:
    units, rows = wording.units(metric), []
    for variant in variants:
        for name, effect in named_effects(metric, variant):
            control, test = units.levels(effect.control_mean, effect.test_mean)
            cells = {
                "Values": f"{metric.labels[variant + 1]}, {name.lower()}" if len(variants) > 1 else name,
                "Control": "" if isnan(effect.control_mean) else control,
                "Test": "" if isnan(effect.test_mean) else test,
                "Difference": units.change(effect.difference),
                f"{wording.confidence(metric)} interval": ""
                if isnan(effect.ci_low)
                else units.interval(effect),
                "Lift": "" if effect.lift is None else lift(effect.lift),
                "Lift interval": lift_interval(effect) or "",
                "p-value": "" if isnan(effect.p_adjusted) else p_value(effect.p_adjusted),
            }
            rows.append(cells)
    return _without_empty_columns(rows)


def _without_empty_columns(rows: Rows) -> Rows:
    filled = [column for column in rows[0] if any(row[column] for row in rows)]
    return [{column: row[column] for column in filled} for row in rows]


def groups(summaries: Sequence[GroupSummary], is_rate: bool) -> Rows:
    return [
        {
            "Group": f"{group.label}, {when}",
            "Values": f"{summary.size:,}",
            "Flagged": f"{group.flagged:,} ({percent(group.flagged / group.size)})"
            if when == "before"
            else "",
            "Fences": _fences(group) if when == "before" else "",
            "Mean": Units(is_rate).level(summary.mean),
            "Median": Units().level(summary.median),
            "Spread (SD)": Units().level(summary.std),
        }
        for group in summaries
        for when, summary in (("before", group.before), ("after", group.after))
    ]


def _fences(group: GroupSummary) -> str:
    ends = [
        (word, Units().level(fence))
        for word, fence in (("from", group.lower), ("up to", group.upper))
        if fence is not None
    ]
    return " to ".join(text for _, text in ends) if len(ends) == 2 else " ".join(ends[0]) if ends else "none"


def methods(metric: MetricResult, tried: Sequence[Method], variants: Sequence[int]) -> Rows:
    units = wording.units(metric)
    return [
        {"Method": recipes.name(method.recipe) + (" (chosen)" if method.recipe == metric.recipe else "")}
        | ({"Variant": metric.labels[variant + 1]} if len(variants) > 1 else {})
        | {
            "Values touched": percent(method.touched),
            "Difference": units.change(method.effects[variant].difference),
            f"{wording.confidence(metric)} interval": units.interval(method.effects[variant]),
            "Finds": wording.finds(method.effects[variant]),
        }
        for variant in variants
        for method in tried
    ]


def segments(metric: MetricResult, split: Segments) -> Rows:
    units = wording.units(metric)
    return [
        {"Segment": segment.label, "Values": f"{segment.size:,}"}
        | ({"Variant": name} if len(metric.variants) > 1 else {})
        | {
            "Verdict": wording.verdict(found) if found else "Too few values",
            "Lift": lift(found.treated.lift) if found else "",
            "Difference": units.change(found.treated.difference) if found else "",
            f"{wording.confidence(metric)} interval": units.interval(found.treated) if found else "",
            "With all values": units.change(found.raw.difference) if found else "",
        }
        for segment in split.segments
        for name, found in zip_longest(metric.labels[1:], segment.findings)
    ]
