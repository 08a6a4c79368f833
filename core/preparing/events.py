"""Gives each event its user, and leaves out those that fall outside the user's time in the test."""

import numpy as np
import pyarrow as pa

from ..arrays import Ints, Moments
from ..errors import InputError
from ..formats import listing, quoted
from ..guessing.design import Shape
from ..guessing.stack import has_times, one_id_type, spread_out
from ..importing import release_memory
from ..threads import in_parallel
from . import expressions
from .collecting import collect, frame, partition_keys, partitions, pieces
from .rows import Reason, Rows
from .users import Codes, Members


def join_events(
    shape: Shape, main: Rows, ids: pa.ChunkedArray, members: Members, codes: Codes | None
) -> Rows:
    unit, dated_by = shape.column("events_unit"), shape.column("event_date")
    assert unit is not None
    stack = unit.stack
    # Every id of the assignment, once, with the row that stands for its user or -1.
    owner_of = np.full(len(codes.ids if codes else ids), -1, np.int32)
    owner_of[codes.of_rows[members.rows] if codes else members.rows] = members.rows
    of_users, of_events = one_id_type([codes.ids if codes else ids, stack.ids(unit.name)])
    parts = in_parallel(lambda own: partitions(partition_keys(own), len(of_users)), (of_events, of_users))
    owners = np.full(stack.size, -1, np.int32)
    reasons = np.full(stack.size, Reason.USER_NOT_ASSIGNED, np.int8)

    def join(part: tuple[Ints, Ints]) -> None:
        rows, users = part
        pair = (
            frame(user=of_events.take(rows), row=rows),
            frame(user=of_users.take(users), owner=owner_of.take(users)),
        )
        found = collect(expressions.with_their_users(*pair, stack.size <= len(of_users)).drop("user"))
        known = found["row"].astype(np.intp)
        owners[known], reasons[known] = found["owner"], Reason.USED

    in_parallel(join, zip(*parts, strict=True))
    release_memory()
    if reasons.all():
        raise no_event_belongs(shape)
    groups = np.append(main.groups, np.int8(-1)).take(owners)  # the last is for no owner
    events = Rows(stack, groups, reasons, owners, moments=stack.moments(dated_by.name) if dated_by else None)
    events.leave_out(owners < 0, Reason.USER_LEFT_OUT)
    return events


def no_event_belongs(shape: Shape) -> InputError:
    own, other = (shape.tables.find(str(name)) for name in (shape.design.events_unit, shape.design.unit))
    return InputError(
        f"No event belongs to an assigned user: {quoted(own.name)} holds ids such as "
        f"{listing(own.sample, 3)}, and {quoted(other.name)} such as {listing(other.sample, 3)}."
    )


def keep_in_time(events: Rows, joined: Moments, window_days: int | None) -> None:
    """Where one of the two has no time of day, whole days are compared."""
    moments, used = events.moments, np.flatnonzero(events.used)
    assert moments is not None
    some = spread_out(used)
    by_day = has_times(moments[some]) != has_times(joined[events.owners_of(some)])
    tests = {reason.name: test for reason, test in expressions.timing(window_days, by_day).items()}

    def sort_out(rows: Ints) -> None:
        timed = frame(moment=moments.take(rows), joined=joined.take(events.owners_of(rows)))
        for reason, is_out in collect(timed.select(**tests)).items():
            events.leave_out(rows.compress(is_out), Reason[reason])

    in_parallel(sort_out, pieces(used))
