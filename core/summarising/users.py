"""Who stands behind the rows of a remote table, and whose each event is."""

from dataclasses import dataclass
from functools import partial

import narwhals as nw
import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..guessing.columns import Column
from ..guessing.design import Shape
from ..guessing.remote import RemoteStack
from ..importing.labels import read_ids
from ..preparing import expressions
from ..preparing.events import no_event_belongs
from ..preparing.expressions import Frame
from ..preparing.rows import Reason, Rows
from ..preparing.users import COMMONEST, Members, settle_shared, stands_for_nobody
from .rows import (
    GROUP,
    JOINED,
    MOMENT,
    USER,
    LazyRows,
    chosen_of,
    day_key,
    entries,
    together,
    totals_by_group,
)


@dataclass(frozen=True, eq=False)
class Users:
    """Each frame has a row for each user, with their "group", and their "user" and "joined" if known."""

    alone: Frame | None  # those who are one row of the table, with all its cells
    grouped: Frame | None  # those who may have several

    @property
    def frames(self) -> list[Frame]:
        return [own for own in (self.alone, self.grouped) if own is not None]


def remote(column: Column) -> RemoteStack:
    assert isinstance(column.stack, RemoteStack)
    return column.stack


def ids_of(shape: Shape, column: Column) -> nw.Expr:
    """So that 123 and "123" are the same id."""
    keys = filter(None, (shape.column("unit"), shape.column("events_unit")))
    return remote(column).id_cells(column.name, not all(remote(own).has_whole_ids(own.name) for own in keys))


def count_users(stack: RemoteStack, rows: Frame, size: int) -> tuple[int, ...]:
    """In each group. A row without an id is a user."""
    each = rows.group_by("group", "user").agg(rows=nw.len())
    each = each.with_columns(rows=nw.when(USER.is_null()).then(nw.col("rows")).otherwise(1))
    return totals_by_group(stack.run(each.group_by("group").agg(nw.col("rows").sum())), size)


def settle_ids(rows: LazyRows, unit: Column) -> tuple[bool, int]:
    """Whether any id occurs twice, and how many rows lose an id that stands for nobody."""
    stack, frame = rows.stack, rows.frame
    repeated = (
        frame.select("user").drop_nulls().group_by("user").agg(rows=nw.len()).filter(nw.col("rows") > 1)
    )
    found = stack.run(repeated.sort("rows", "user", descending=[True, False]).head(COMMONEST))
    users, anonymous, nobody = found["user"].tolist(), 0, []

    def groups_of(user: object) -> Ints:
        own = stack.counted(frame.filter(user == USER), group=GROUP)
        return np.repeat(own["group"], np.minimum(own["rows"], COMMONEST))

    are_missing = read_ids(pa.array(map(str, users), pa.string())).is_null().to_pylist() if users else []
    for user, count, is_missing in zip(users, found["rows"].tolist(), are_missing, strict=True):
        if is_missing or stands_for_nobody(str(user), unit, partial(groups_of, user)):
            nobody.append(user)
            anonymous += 0 if is_missing else count
    if nobody:
        rows.frame = frame.with_columns(user=nw.when(~USER.is_in(nobody)).then(USER))
    return len(users) > len(nobody), anonymous


def find_members(
    rows: LazyRows, assigned: Rows, size: int, keep_shared: bool | None, once: bool
) -> tuple[Members, Rows, Users]:
    """The users, also as counted entries. `assigned` counts the rows. One without an id is a user.

    A user in several groups is left out, unless kept: then in them all or, with `once`, in the earliest.
    """
    stack, dated = rows.stack, ["moment"] if rows.is_dated else []
    found = expressions.memberships(rows.in_use().select("user", "group", *dated).filter(~USER.is_null()))
    found = found.with_columns(groups=nw.len().over("user"))
    if once:
        undated = nw.when(MOMENT.is_null()).then(1).otherwise(0) if dated else GROUP
        ranked = GROUP.cum_count().over("user", order_by=["undated", *dated, "group"])
        found = found.with_columns(undated=undated).with_columns(rank=ranked)
    found = stack.table.kept(found)
    keys = {name: nw.col(name) for name in ("group", "groups", *(["rank"] if once else []))}
    kinds = stack.counted(found, **keys, **day_key(rows.is_dated))
    is_shared = kinds["groups"] > 1
    shared = np.array(totals_by_group({key: own[is_shared] for key, own in kinds.items()}, size))
    overlap, keeps_shared = settle_shared(shared, np.array(totals_by_group(kinds, size)), keep_shared)
    stays, nameless = None, rows.in_use().filter(USER.is_null())
    counted = entries(stack, kinds)
    if is_shared.any() and (once or not keeps_shared):
        stays = "rank" if keeps_shared else "groups"
        found, counted = found.filter(nw.col(stays) == 1), chosen_of(counted, kinds[stays] == 1)
    alone = entries(stack, stack.counted(nameless, group=GROUP, **day_key(rows.is_dated)))
    users = found.select("user", "group", **({"joined": MOMENT} if dated else {}))
    if stays or dated:
        marked = users.rename({"joined": "first"} if dated else {}).with_columns(member=GROUP)
        rows.frame = rows.frame.join(marked, on=["user", "group"], how="left")
        rows.leave_out(~USER.is_null() & nw.col("member").is_null(), Reason.USER_IN_SEVERAL_GROUPS)
    if dated:
        rows.frame = rows.frame.with_columns(joined=nw.coalesce("first", JOINED))
    counted = together([counted, alone])
    has_repeats = kinds["rows"].sum() + sum(alone.by_group(alone.used, size)) < sum(
        assigned.by_group(assigned.used, size)
    )
    shared_count = round(float((kinds["rows"] / kinds["groups"])[is_shared].sum()))
    members = Members(
        np.arange(len(counted.groups)),
        counted.moments,
        tuple(map(int, shared)),
        shared_count,
        keeps_shared,
        overlap,
        bool(has_repeats),
    )
    return members, counted, Users(nameless if len(alone.groups) else None, users)


def join_events(shape: Shape, users: Users, is_dated: bool) -> LazyRows:
    unit, dated_by = shape.column("events_unit"), shape.column("event_date")
    assert unit is not None
    stack, (known,) = remote(unit), users.frames
    moment = {"moment": stack.moment_cells(dated_by.name)} if dated_by else {}
    events = stack.frame.with_columns(user=ids_of(shape, unit), **moment)
    known = known.select("user", "group", *(["joined"] if is_dated else []))
    return LazyRows(
        stack, stack.table.kept(expressions.with_their_users(events, known)), dated_by is not None
    )


def count_strays(shape: Shape, events: Rows, everyone: Frame, is_anyone_out: bool) -> list[Rows]:
    """The events that found no user of the test. `everyone` has every id of the assignment."""
    unit = shape.column("events_unit")
    assert unit is not None and events.counts is not None
    stack = remote(unit)
    matched = known = int(events.counts.sum())
    if matched < stack.size and is_anyone_out:
        found = stack.frame.select(user=ids_of(shape, unit)).join(
            everyone.select("user"), on="user", how="semi"
        )
        known = int(stack.run(found.select(rows=nw.len()))["rows"][0])
    if not known:
        raise no_event_belongs(shape)
    strays = ((Reason.USER_NOT_ASSIGNED, stack.size - known), (Reason.USER_LEFT_OUT, known - matched))
    return [
        entries(stack, {"group": np.array([-1]), "rows": np.array([count])}, reason)
        for reason, count in strays
        if count > 0
    ]
