"""A report's figures as rows of text."""

from collections.abc import Sequence
from itertools import zip_longest

from ..formats import p_value, percent
from ..inference.effect import Outcome
from ..report.model import Report
from ..report.summary import GroupSummary
from ..studies.methods import Method
from ..studies.segments import Segments
from . import wording
from .wording import Units

Table = list[dict[str, str]]


def effects(report: Report) -> Table:
    units, rows = Units(report.is_rate), []
    for name, outcome in zip(report.names[1:], report.outcomes, strict=True):
        for kind, effect in (("Treated", outcome.treated), ("Raw", outcome.raw)):
            control, test = units.levels(effect.control_mean, effect.test_mean)
            rows.append(
                {
                    "Values": f"{name}, {kind.lower()}" if len(report.outcomes) > 1 else kind,
                    "Control": control,
                    "Test": test,
                    "Difference": units.change(effect.difference),
                    f"{wording.confidence(report)} interval": units.interval(effect),
                    "Lift": wording.lift(effect.lift),
                    "Lift interval": wording.lift_interval(effect) or "undefined",
                    "p-value": p_value(effect.p_adjusted),
                }
            )
    return rows


def groups(summaries: Sequence[GroupSummary], is_rate: bool) -> Table:
    units = Units(is_rate)
    return [
        {
            "Group": f"{group.label}, {when}",
            "Values": f"{summary.size:,}",
            "Flagged": f"{group.flagged:,} ({percent(group.flagged / summary.size)})"
            if when == "before"
            else "",
            "Fences": _fences(group) if when == "before" else "",
            "Mean": units.level(summary.mean),
            "Median": Units(False).level(summary.median),
            "Spread (SD)": Units(False).level(summary.std),
        }
        for group in summaries
        for when, summary in (("before", group.before), ("after", group.after))
    ]


def _fences(group: GroupSummary) -> str:
    ends = [
        (word, Units(False).level(fence))
        for word, fence in (("from", group.lower), ("up to", group.upper))
        if fence is not None
    ]
    return " to ".join(text for _, text in ends) if len(ends) == 2 else " ".join(ends[0]) if ends else "none"


def methods(report: Report, tried: Sequence[Method], variant: int) -> Table:
    units = Units(report.is_rate)
    return [
        {
            "Method": method.recipe.label() + " (chosen)" * (method.recipe == report.recipe),
            "Values touched": percent(method.touched),
            "Difference": units.change(method.effects[variant].difference),
            f"{wording.confidence(report)} interval": units.interval(method.effects[variant]),
            "Finds": wording.DIRECTIONS[method.effects[variant].direction].capitalize(),
        }
        for method in tried
    ]


def _findings(report: Report, findings: Sequence[Outcome], units: Units) -> Table:
    return [
        ({"Variant": name} if len(report.outcomes) > 1 else {})
        | {
            "Verdict": wording.VERDICTS[finding.verdict] if finding else "Too few values",
            "Lift": wording.lift(finding.treated.lift) if finding else "",
            "Difference": units.change(finding.treated.difference) if finding else "",
            f"{wording.confidence(report)} interval": units.interval(finding.treated) if finding else "",
            "Raw difference": units.change(finding.raw.difference) if finding else "",
        }
        for name, finding in zip_longest(report.names[1:], findings)
    ]


def segments(report: Report, split: Segments) -> Table:
    return [
        {"Segment": segment.label, "Values": f"{segment.size:,}"} | row
        for segment in split.segments
        for row in _findings(report, segment.findings, Units(report.is_rate))
    ]


def scores(report: Report) -> Table:
    return [
        {"Metric": score.metric} | row | {"Method": score.recipe.label()}
        for score in report.scores
        for row in _findings(report, score.findings, Units(score.is_rate))
    ]
