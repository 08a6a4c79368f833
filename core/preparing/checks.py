"""The checks of the assignment, and what a reader should know of the rows that were left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, Moments, count_codes
from ..assignment import Assignment, Check, Status
from ..errors import InputError
from ..experiment import RowKind
from ..formats import counted
from ..guessing import words
from ..notices import Gravity, Notice
from .cohort import Cohort
from .history import day_places, joining_moments, span
from .rows import Reason
from .splits import ALPHA, lopsided_design, p_independent, p_split, periods

MANY = 0.05  # the share of rows from which leaving them out may change a decision


@dataclass(frozen=True, eq=False)
class Headcount:
    """The users, as entries that stand for one each or for `counts`."""

    groups: Ints
    counts: Ints | None
    moments: Moments | None
    totals: tuple[int, ...]
    are_users: bool  # whether every assigned user is known to be among them, once


def count_users(cohort: Cohort, rows_are: RowKind | None, trials: Ints | None) -> Headcount:
    """`trials` has the visitors of each row, in a table of visitors and conversions."""
    size, moments = len(cohort.names), joining_moments(cohort)
    if visitors := cohort.visitors:
        totals = tuple(map(int, cohort.visitor_totals()))
        return Headcount(visitors.groups, visitors.counts, visitors.moments, totals, True)
    users = cohort.entrants(trials)
    totals = tuple(count_codes(users.groups, size, users.counts).tolist())
    are_users = rows_are == "users" and not cohort.members.overlap
    return Headcount(users.groups, users.counts, moments, totals, are_users)


def assess(
    cohort: Cohort, users: Headcount, rows_are: RowKind | None, split: Sequence[float] | None
) -> Assignment:
    shape, members = cohort.shape, cohort.members
    if split is not None and len(split) != len(cohort.names):
        raise InputError(
            f"The planned split has {counted(len(split), 'share')} for {len(cohort.names)} groups."
        )
    unit, amounts = shape.column("unit"), any(own.is_money for own in shape.tables.main.values())
    days = span(joining_moments(cohort))
    notices: list[Notice] = []
    are_buyers = rows_are == "orders" and bool(unit or shape.tables.main.order_id) and not users.are_users
    split_status: Status = "not_checked"
    steadiness: Status = "not_checked"
    if len(cohort.names) > 1:
        if users.are_users or rows_are is None:
            split_status = _check_split(users, split, notices)
        if users.are_users or (rows_are is None and unit and not members.overlap):
            steadiness = _check_steadiness(users, days, notices)
        is_uneven = any(notice.code == "uneven_rows" for notice in notices)
        are_buyers |= is_uneven and amounts and unit is not None and words.is_user(unit.title)
        if are_buyers:
            notices = [notice for notice in notices if notice.code != "uneven_rows"]
            notices.append(
                Notice.of("only_buyers", Gravity.CAUTION, sizes=users.totals, are_buyers=bool(unit))
            )
    repeats, drops = cohort.repeats, shape.design.drop_repeated_rows
    if repeats is None or (repeats.rows and not repeats.are_suspect and not drops):
        repeated: Status = "not_checked"
    else:
        repeated = "failed" if repeats.rows and not drops else "passed"
    return Assignment(
        users=users.totals if users.are_users else None,
        checks=(
            Check("split", split_status),
            Check("steady_split", steadiness),
            Check(
                "shared_users",
                "not_checked" if unit is None else "failed" if members.shared_count else "passed",
            ),
            Check("repeated_rows", repeated),
        ),
        is_broken="failed" in (split_status, steadiness),
        lacks_visitors=are_buyers,
        first_day=days[0].item() if len(days) else None,
        last_day=days[-1].item() if len(days) else None,
        filtered=tuple(dict.fromkeys(own.column for own in shape.design.where)),
        notices=tuple(
            sorted([*notices, *_of_users(cohort), *_of_rows(cohort)], key=lambda own: -own.gravity)
        ),
    )


def _shares(amounts: Sequence[float]) -> tuple[float, ...]:
    return tuple(float(own / sum(amounts)) for own in amounts)


def _check_split(users: Headcount, split: Sequence[float] | None, notices: list[Notice]) -> Status:
    """Sample ratio mismatch. Rows that may not be users get a warning at most."""
    planned = split or [1.0] * len(users.totals)
    if not sum(users.totals):
        return "not_checked"
    if p_split(users.totals, planned) < ALPHA:
        if split is None and (design := lopsided_design(users.totals)):
            notices.append(Notice.of("lopsided_split", Gravity.DETAIL, design=design))
        elif users.are_users:
            notices.append(
                Notice.of("broken_split", Gravity.GRAVE, sizes=users.totals, planned=_shares(planned))
            )
            return "failed"
        else:
            notices.append(
                Notice.of("uneven_rows", Gravity.CAUTION, sizes=users.totals, planned=_shares(planned))
            )
    return "passed" if users.are_users else "not_checked"


def _check_steadiness(users: Headcount, days: Moments, notices: list[Notice]) -> Status:
    """A split that changes mixes the groups with the dates: Simpson's paradox."""
    size = len(users.totals)
    if users.moments is None or len(days) < 2:
        return "not_checked"
    cells = day_places(users.moments, days).astype(np.intp) * size + users.groups
    by_day = np.bincount(cells, users.counts, len(days) * size)[: len(days) * size]  # without the undated
    table = periods(by_day.reshape(-1, size).astype(np.int64))
    if len(table) < 2:
        return "not_checked"
    if p_independent(table) >= ALPHA:
        return "passed"
    shares = table / table.sum(axis=1, keepdims=True)
    moved = shares[:, np.ptp(shares, axis=0).argmax()]
    earlier, later = (_shares(table[own]) for own in sorted([moved.argmin(), moved.argmax()]))
    notices.append(Notice.of("changing_split", Gravity.GRAVE, earlier=earlier, later=later))
    return "failed"


def _gravity(count: int, among: int) -> Gravity:
    return Gravity.CAUTION if count > MANY * among else Gravity.DETAIL


def _of_users(cohort: Cohort) -> Iterator[Notice]:
    members, unit = cohort.members, cohort.shape.column("unit")
    if unit is None:
        return
    if shared := members.shared_count:
        kept_in = (shared if cohort.events else sum(members.shared)) if members.keeps_shared else 0
        entrants = cohort.entrants()
        among = sum(entrants.by_group(entrants.used, len(cohort.names))) - kept_in + shared
        fate = "left out" if not members.keeps_shared else "first" if cohort.events else "kept"
        code = "overlapping_ids" if members.overlap and fate == "kept" else "shared_users"
        yield Notice.of(
            code, _gravity(shared, among), shared=shared, among=among, column=unit.name, fate=fate
        )
    if cohort.anonymous:
        yield Notice.of("anonymous_rows", Gravity.DETAIL, rows=cohort.anonymous, column=unit.name)
    if rounded := unit.stack.rounded_ids(unit.name):
        yield Notice.of("rounded_ids", Gravity.CAUTION, ids=rounded, column=unit.name)
    repeats, drops = cohort.repeats, bool(cohort.shape.design.drop_repeated_rows)
    if repeats and repeats.rows and (repeats.are_suspect or drops):
        yield Notice.of(
            "repeated_rows", Gravity.DETAIL if drops else Gravity.CAUTION, rows=repeats.rows, dropped=drops
        )


def _of_rows(cohort: Cohort) -> Iterator[Notice]:
    design = cohort.shape.design
    expected = (Reason.GROUP_LEFT_OUT, Reason.BEFORE_THE_USER_JOINED, Reason.AFTER_THE_WINDOW)
    for rows in filter(None, (cohort.main, cohort.events)):
        if not rows.reasons.any():
            continue
        found = count_codes(rows.reasons, len(Reason), rows.counts)
        for reason in (Reason.NO_GROUP, Reason.NO_USER_TO_JOIN_BY, Reason.USER_NOT_ASSIGNED, *expected):
            if count := int(found[reason]):
                is_expected = reason in expected and (
                    reason != Reason.BEFORE_THE_USER_JOINED or count < found[0]
                )
                gravity = Gravity.DETAIL if is_expected else _gravity(count, int(found.sum()))
                yield Notice.of(
                    "rows_left_out", gravity, rows=count, reason=reason.text, days=design.window_days
                )
    if cohort.events and (cohort.events.moments is None or cohort.members.joined is None):
        yield Notice.of("undated_events", Gravity.DETAIL)
    if idle := tuple(dict.fromkeys(own.filter.column for own in cohort.removals if not any(own.rows))):
        yield Notice.of("idle_filters", Gravity.DETAIL, columns=idle)
    if cohort.visitors and cohort.visitors.unfiltered:
        yield Notice.of(
            "unfiltered_visitors", Gravity.CAUTION, columns=tuple(dict.fromkeys(cohort.visitors.unfiltered))
        )
    if design.visitors:
        yield Notice.of("typed_visitors", Gravity.DETAIL, totals=design.visitors)
    if cohort.visitors and not cohort.shape.column("unit"):
        yield Notice.of("rows_as_buyers", Gravity.DETAIL)
    if design.columns and design.layout == "file-per-group" and len(set(design.columns)) > 1:
        yield Notice.of("own_columns", Gravity.DETAIL, columns=design.columns)
    if cohort.labels[0] == "file 1" and design.layout == "file-per-group":
        scores = [words.control_score(part.table.file) for part in cohort.main.stack.parts]
        if scores[0] < 2 == max(scores):
            yield Notice.of("control_named_otherwise", Gravity.CAUTION)
