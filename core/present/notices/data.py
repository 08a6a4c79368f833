"""Notices about the rows and the assignment."""

from collections.abc import Sequence

from ...formats import counted, listed, percent
from .registry import words


def _split(amounts: Sequence[float]) -> str:
    return " / ".join(percent(own / sum(amounts)) for own in amounts)


def _sizes(sizes: Sequence[int]) -> str:
    return listed([f"{size:,}" for size in sizes])


@words
def broken_split(sizes: Sequence[int], planned: Sequence[float]) -> str:
    return (
        f"The groups have {_sizes(sizes)} users: {_split(sizes)}, too far from {_split(planned)} for chance. "
        "Unless that split was planned, assignment or tracking is broken, and the result with it. "
        "If it was, give it as the planned split."
    )


@words
def uneven_rows(sizes: Sequence[int], planned: Sequence[float]) -> str:
    return (
        f"The groups have {_sizes(sizes)} entries: {_split(sizes)}, "
        f"too far from {_split(planned)} for chance. "
        "If those are all the assigned users and that split was not planned, assignment or tracking may be "
        "broken, and the result with it."
    )


@words
def lopsided_split(design: Sequence[int]) -> str:
    return f"The split is within chance of {design[0]}/{design[1]}, and was taken as planned."


@words
def changing_split(earlier: Sequence[float], later: Sequence[float]) -> str:
    return (
        f"The split changed during the test, from {_split(earlier)} to {_split(later)}. The groups come from "
        "different dates, which alone can make them differ. Filter to dates with one split."
    )


@words
def only_buyers(sizes: Sequence[int], are_buyers: bool) -> str:
    return (
        "The data holds only those who bought: "
        f"{_sizes(sizes)} {'buyers' if are_buyers else 'orders'}. A test "
        "can win more buyers with smaller orders, so a decision needs each group's visitors."
    )


@words
def shared_users(shared: int, among: int, column: str, fate: str) -> str:
    done = "They count in the group that they joined first" if fate == "first" else f"Their rows were {fate}"
    return f"{shared:,} of the {among:,} ids in {column} are in more than one group. {done}."


@words
def overlapping_ids(shared: int, among: int, column: str, fate: str) -> str:
    return (
        f"{shared:,} of the {among:,} ids in {column} are in more than one group, as when each group numbers "
        f"its own rows. All rows were {fate}, and the groups taken for separate people. If the same people "
        "were in both, the test was not randomised by user."
    )


@words
def anonymous_rows(rows: int, column: str) -> str:
    return (
        f"In {counted(rows, 'row')}, {column} holds a stand-in such as “guest”, not a user. "
        "Each of those rows counts as a user of its own."
    )


@words
def rounded_ids(ids: int, column: str) -> str:
    return (
        f"A spreadsheet has rounded {counted(ids, 'id')} in {column}, so each of those rows counts as a user "
        "of its own. Export the ids as text to keep users' rows together."
    )


@words
def repeated_rows(rows: int, dropped: bool) -> str:
    return f"Exact repeats of a user's earlier row were {'left out' if dropped else 'kept'}: {rows:,}."


@words
def rows_left_out(rows: int, reason: str, days: int | None) -> str:
    what = {
        "no group": "Rows without a group",
        "no user to join by": "Assignments without a user's id",
        "group left out": "Rows with other labels than those of these groups",
        "user not assigned": "Events of users who are not among those assigned",
        "before the user joined": "Events from before their user joined the test",
        "after the window": f"Events after a user's first {counted(days or 0, 'day')}",
    }
    return f"{what[reason]} were left out: {rows:,}."


@words
def undated_events() -> str:
    return "Every event counts, as there are no dates to show which came before a user joined the test."


@words
def idle_filters(columns: Sequence[str]) -> str:
    return f"Filtering on {listed(columns)} removed no row."


@words
def unfiltered_visitors(columns: Sequence[str]) -> str:
    return (
        f"Filtering on {listed(columns)} removes orders only. The totals of visitors stay as they were given."
    )


@words
def typed_visitors(totals: Sequence[int]) -> str:
    return f"The visitors were typed in: {_sizes(totals)}. They must cover the same days as the orders."


@words
def rows_as_buyers() -> str:
    return "There is no user column, so each row counts as another buyer."


@words
def own_columns(columns: Sequence[str]) -> str:
    return f"Each file has its own name for the metric: {listed(columns)}."


@words
def control_named_otherwise() -> str:
    return "The first file is the control, but another is named so."


@words
def unreadable_cells(each: Sequence[tuple[str, int]]) -> str:
    counts = ", ".join(f"{count:,} in {group}" for group, count in each)
    return f"Cells that could not be read as numbers were left out: {counts}."


@words
def blanks_as_zero(values: int) -> str:
    return f"Blanks were counted as zero: {counted(values, 'value')}."


@words
def mixed_currencies(metric: str) -> str:
    return f"{metric} mixes currencies. The amounts were read as they stand, not converted."


@words
def some_percent_signs(metric: str) -> str:
    return f"Only some values of {metric} have a percent sign. Those were divided by 100."


@words
def segments_of_events(column: str) -> str:
    return (
        f"{column} is known only for users with an event, so the test itself may have moved users between "
        "its segments. Each user is in the segment of their first event."
    )
