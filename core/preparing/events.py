"""Gives each event its user, and leaves out those that fall outside the user's time in the test."""

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from ..formats import listing, quoted
from ..guessing.design import Shape
from ..guessing.stack import Moments
from . import expressions
from .collecting import collect, frame, positions
from .rows import Reason, Rows
from .users import Codes, Members


def join_events(shape: Shape, main: Rows, members: Members, codes: Codes) -> Rows:
    unit, dated_by = shape.column("events_unit"), shape.column("event_date")
    assert unit is not None
    stack, (of_users, of_events) = unit.stack, codes.by_table
    is_known = np.zeros(codes.size + 1, bool)
    is_known[of_users] = True
    is_known[-1] = False  # the code of a row without an id
    is_known = is_known[of_events]
    if not is_known.any():
        own, other = (
            listing(column.sample, 3) for column in (unit, shape.tables.find(str(shape.design.unit)))
        )
        raise InputError(
            f"No event belongs to an assigned user: {quoted(unit.name)} holds ids such as {own}, "
            f"and {quoted(str(shape.design.unit))} such as {other}."
        )
    known = positions(is_known)
    users = frame(user=of_users[members.rows], owner=members.rows)
    found = collect(expressions.with_their_users(frame(user=of_events[known], row=known), users).drop("user"))
    owners = np.full(stack.size, -1, np.int32)
    owners[found["row"]] = found["owner"]
    groups = np.where(owners < 0, np.int8(-1), main.groups[owners])
    moments = stack.moments(dated_by.name) if dated_by else None
    events = Rows(stack, groups, np.zeros(stack.size, np.int8), owners, moments=moments)
    events.leave_out(~is_known, Reason.USER_NOT_ASSIGNED)
    events.leave_out(owners < 0, Reason.USER_LEFT_OUT)
    return events


def keep_in_time(events: Rows, joined: Moments, window_days: int | None) -> None:
    """Where one of the two has no time of day, whole days are compared."""
    assert events.moments is not None
    rows: Ints = positions(events.reasons == Reason.USED)
    moments, starts = events.moments[rows], joined[events.owners_of(rows)]
    by_day = has_times(moments) != has_times(starts)
    found = collect(frame(moment=moments, joined=starts).select(expressions.timing(window_days, by_day)))
    events.leave_out(rows[found["is_early"]], Reason.BEFORE_THE_USER_JOINED)
    if window_days is not None:
        events.leave_out(rows[found["is_late"]], Reason.AFTER_THE_WINDOW)


def has_times(moments: Moments) -> bool:
    some = moments[:: len(moments) // 10_000 + 1]
    return bool((some > some.astype("datetime64[D]")).any())
