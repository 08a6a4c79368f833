"""A watched test's progress and caveats, in plain sentences."""

import math
from collections.abc import Iterator
from datetime import date

from ..studies.running import Course, Standing


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def progress(standing: Standing) -> str:
    users, planned, share, end = standing.users, standing.planned_users, standing.share, standing.end
    if planned is None or share is None:
        return f"Still running, with {users:,} users so far and no planned size."
    # Rounded down, so that a plan not yet reached never reads 100%.
    part = f"{users:,} of {planned:,} planned users ({math.floor(round(100 * share, 9)):,}%)"
    if not standing.running:
        return f"Ended at {part}."
    if standing.is_reached:
        return f"The plan is reached, with {part}, so the test can end."
    return f"So far there are {part}" + (f"; the plan is due to end about {day(end)}." if end else ".")


def caveats(standing: Standing, variant: int, course: Course | None = None) -> tuple[str, ...]:
    return tuple(_caveats(standing, variant, course))


def _caveats(standing: Standing, variant: int, course: Course | None) -> Iterator[str]:
    if standing.hopeless[variant]:
        yield (
            "A win has become very unlikely: less than 1 chance in 10, even if the true lift is as large as "
            "the test was sized to find. Stopping now loses little."
        )
    if standing.overstated[variant]:
        yield "Tests tend to stop early on a lucky swing, so the size of this change is likely overstated."
    if course is not None:
        outside = course.tracks[variant].outside
        if any(outside) and not outside[-1]:
            last = max(when for when, was in zip(course.dates, outside, strict=True) if was)
            yield f"The lift was outside its boundary on {day(last)}, but with the later data it is inside."


def method(standing: Standing) -> str:
    """Why the ranges are wider than an ordinary test's."""
    if standing.planned_users is None:
        return "The ranges hold however often you look. With a planned size, a winner is found sooner."
    if standing.users > standing.planned_users:
        return "The ranges allow for daily looks. Past its planned size, a test needs stronger evidence."
    return "The ranges allow for daily looks. They are wide early on, and narrow towards the planned size."
