"""Whether a link's parts agree with each other, as drawing them takes for granted."""

from collections.abc import Iterator, Sized
from datetime import date

from ..report.model import Report
from ..report.summary import SHARE_UNITS, Pictures
from ..studies.running import Course

MOST_GROUPS = 20
MOST_METHODS = 40


def holds_together(report: Report) -> bool:
    primary, users = report.primary, report.assignment.users
    variants, measured = len(primary.variants), [each for each in report.metrics if not each.problem]
    guardrails = [place for place, metric in enumerate(report.metrics) if metric.role == "guardrail"]
    return (
        1 <= variants < MOST_GROUPS
        and [metric.role == "primary" for metric in report.metrics].count(True) == 1
        and primary.role == "primary"
        and not primary.problem
        and 1 <= len(primary.methods) <= MOST_METHODS
        and all(len(each) == variants for each in _per_variant(report))
        and all(len(metric.groups) in (0, variants + 1) for metric in measured)
        and all(group.size > 0 for metric in measured for group in metric.groups)
        and (users is None or (len(users) == variants + 1 and sum(users) > 0))
        and (report.best_is_clear is None or variants > 1)
        and all(
            set(each.guardrails) <= set(guardrails) and bool(each.guardrails) == ("guardrail" in each.reason)
            for each in report.decisions
        )
        and (report.standing is None or report.standing.planned_users != 0)
        and (report.segments is None or bool(report.segments.segments))
        and (report.course is None or _is_drawable_course(report.course))
        and primary.pictures is not None
        and _are_drawable(primary.pictures)
    )


def _per_variant(report: Report) -> Iterator[Sized]:
    yield from (metric.outcomes for metric in report.metrics if not metric.problem)
    yield from (method.effects for method in report.primary.methods)
    if report.decisions:
        yield report.decisions
    if report.standing:
        yield from (report.standing.hopeless, report.standing.overstated)
    if report.course:
        yield report.course.tracks
    if report.segments:
        yield report.segments.p_differs
        yield from (segment.findings for segment in report.segments.segments if segment.findings)


def _is_drawable_course(course: Course) -> bool:
    curves = [curve for track in course.tracks for curve in (track.values, track.lows, track.highs)]
    return (
        bool(course.days)
        and max(course.days) < (date.max - course.first_day).days
        and all(len(curve) == len(course.days) for curve in curves)
    )


def _are_drawable(pictures: Pictures) -> bool:
    bins = pictures.bins
    return (
        bins.width > 0
        and bins.count > 0
        and all(
            each.size > 0 and len(each.heights) == bins.count and max(each.heights) <= 10**6 * SHARE_UNITS
            for group in pictures.groups
            for each in (group.before, group.after)
        )
    )
