"""The strip under the scorecard: the dates, the users, the checks and the filters."""

from datetime import date

from ..formats import counted, listed
from ..notices import Gravity, Notice
from ..report.model import Report
from .answer import Tone
from .notices import sentence, sentences
from .running import day

CHECKS = {
    "split": ("Split as planned", "Split is off", "the split"),
    "steady_split": ("Split steady over time", "Split changed over time", "the split over time"),
    "shared_users": ("No user in two groups", "Users in several groups", "users in two groups"),
    "repeated_rows": ("No repeated rows", "Repeated rows", "repeated rows"),
}
MADE_UP = "This is a built-in example. Its data is made up."


def strip(report: Report) -> list[tuple[Tone | None, str]]:
    assignment, primary = report.assignment, report.primary
    items: list[tuple[Tone | None, str]] = []
    if assignment.first_day and assignment.last_day:
        items.append((None, _dates(assignment.first_day, assignment.last_day)))
    sizes, noun = assignment.users, "user"
    if sizes is None:
        sizes, noun = tuple(group.size for group in primary.groups), primary.each or "value"
    items += [
        (None, f"{name}: {counted(size, noun)}") for name, size in zip(primary.labels, sizes, strict=True)
    ]
    for check in sorted(assignment.checks, key=lambda check: check.status):
        passed, failed, _ = CHECKS[check.name]
        if check.status != "not_checked":
            items.append(("good", passed) if check.status == "passed" else ("caution", failed))
    if unchecked := [CHECKS[check.name][2] for check in assignment.checks if check.status == "not_checked"]:
        items.append((None, f"Not checked: {', '.join(unchecked)}"))
    if assignment.filtered:
        items.append(("info", f"Filtered on {listed(assignment.filtered)}"))
    return items


def _dates(first: date, last: date) -> str:
    days = (last - first).days + 1
    return day(first) if days == 1 else f"{day(first)} to {day(last)} ({days:,} days)"


def _own(report: Report) -> list[Notice]:
    return sorted([*report.assignment.notices, *report.primary.notices], key=lambda each: -each.gravity)


def warnings(report: Report) -> tuple[str, ...]:
    """What should change the decision, gravest first. A guardrail's count too."""
    guarded = [
        f"{metric.name}: {sentence(notice)}"
        for metric in report.metrics
        for notice in metric.notices
        if metric.role == "guardrail" and notice.gravity > Gravity.DETAIL and notice not in _own(report)
    ]
    return (*sentences(each for each in _own(report) if each.gravity > Gravity.DETAIL), *guarded)


def remarks(report: Report) -> tuple[str, ...]:
    return sentences(each for each in _own(report) if each.gravity == Gravity.DETAIL)
