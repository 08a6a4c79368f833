"""Who is in the test, where the rows stay in their engine."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np

from ..arrays import Ints
from ..guessing.design import Shape
from ..guessing.remote import RemoteStack
from ..guessing.stack import Labels
from ..preparing import expressions
from ..preparing.cohort import Cohort, grouped, is_timed, keeps_shared
from ..preparing.expressions import Frame
from ..preparing.repeats import Repeats, judge_repeats
from ..preparing.rows import Reason, Rows
from ..preparing.screens import Screen, removals_of, screens_of
from ..preparing.users import Members
from ..preparing.visitors import read_visitors
from .rows import GROUP, MOMENT, USER, LazyRows, as_moments, chosen_of, day_key, together, totals_by_group
from .users import Users, count_strays, count_users, find_members, ids_of, join_events, remote, settle_ids


@dataclass(frozen=True, eq=False, kw_only=True)
class RemoteCohort(Cohort):
    """`main` and `events` are frequency tables of groups, reasons and days, which the checks read as any."""

    counted_users: Rows
    users: Users
    assigned: LazyRows  # the main table, before anything that a user did is left out
    lazy_main: LazyRows
    lazy_events: LazyRows | None
    answers: dict[object, Any] = field(default_factory=dict)  # which metrics of the same column share

    def entrants(self, weights: Ints | None = None) -> Rows:
        return self.counted_users

    def lazy_rows(self, rows: Rows) -> LazyRows:
        return self.lazy_events if self.lazy_events and rows is self.events else self.lazy_main


def gather(shape: Shape, idle_by: str | None) -> RemoteCohort:
    design, is_joined = shape.design, shape.tables.events is not None
    unit, date, event_date = (shape.column(role) for role in ("unit", "date", "event_date"))
    screens = screens_of(shape, idle_by)
    labels, names, counted, main = _grouped(shape, [own for own in screens if own.removes_users])
    size, stack, before = len(names), main.stack, main.tests
    visitors, ids_repeat, anonymous = read_visitors(shape, labels, names), False, 0
    if unit:
        main.frame = main.frame.with_columns(user=ids_of(shape, unit))
        ids_repeat, anonymous = settle_ids(main, unit)
    everyone = main.frame
    if main.gone:
        main.frame = main.frame.filter(GROUP >= 0)
    labelled = main.copy()
    if unit and is_joined and (anonymous or ids_repeat or stack.has(stack.lacks_id(unit.name))):
        main.leave_out(USER.is_null(), Reason.NO_USER_TO_JOIN_BY)
        counted, before = main.counted()[0], main.tests
    if ids_repeat:
        members, entrants, users = find_members(main, counted, size, keeps_shared(shape), is_joined)
    else:
        entrants, users = chosen_of(counted, counted.used), Users(main.in_use(), None)
        members = Members(np.arange(len(entrants.groups)), entrants.moments)
    assigned = main.copy()
    events = join_events(shape, users, date is not None) if is_joined else None
    if event_date and not events:
        main.frame, main.is_dated = main.frame.with_columns(moment=stack.moment_cells(event_date.name)), True
    outcomes = events or main
    if date and is_timed(shape):
        starts, moments = (remote(own).has_times(own.name) for own in (date, event_date or date))
        for reason, test in expressions.timing(design.window_days, starts != moments).items():
            outcomes.leave_out(test, reason)
    users_in = partial(_users_in, labelled, size) if ids_repeat else None
    removals = removals_of(shape, screens, labelled, outcomes, users_in, size)
    repeats = Repeats() if unit else None
    if events or members.has_repeats:
        repeats = _settle_repeats(shape, outcomes, names, entrants)
    if main.tests is not before or (event_date and not events):
        counted = main.counted()[0]
    if users.alone is not None:  # with every column that the steps since have added
        alone = assigned.used if users.grouped is None else assigned.used & USER.is_null()
        users = replace(users, alone=main.frame.filter(alone))
    of_events = None
    if events:
        of_events = events.counted()[0]
        strays = count_strays(shape, of_events, everyone, bool(counted.reasons.any()))
        events.gone += strays
        of_events = together([of_events, *strays])
    return RemoteCohort(
        *(
            shape,
            tuple(labels),
            tuple(names),
            counted,
            members,
            of_events,
            visitors,
            removals,
            repeats,
            anonymous,
        ),
        counted_users=entrants,
        users=users,
        assigned=assigned,
        lazy_main=main,
        lazy_events=events,
    )


def _grouped(shape: Shape, screens: list[Screen]) -> tuple[list[str], list[str], Rows, LazyRows]:
    """The groups are chosen as for an upload, from a count of the rows by label, day and filter."""
    stack, group, date = shape.tables.main.stack, shape.design.group, shape.column("date")
    assert isinstance(stack, RemoteStack)
    frame, found = stack.frame, shape.labels
    if date:
        frame = frame.with_columns(moment=stack.moment_cells(date.name)).with_columns(joined=MOMENT)
    passes = nw.all_horizontal(*(own.passes for own in screens), ignore_nulls=False) if screens else None
    keys = day_key(date is not None) | ({} if passes is None else {"passes": passes})
    kinds = {}
    if keys:
        kinds = stack.counted(frame, **keys, **({"label": stack.label_cells(group)} if group else {}))
        found = Labels(found.names, kinds.get("label", np.zeros(len(kinds["rows"]), int)), kinds["rows"])
    labels, names, counted = grouped(shape, found, kinds.get("passes", np.ones(len(found.codes), bool)))
    counted = replace(counted, moments=as_moments(kinds["day"]) if date else None)
    places = stack.label_cells(group, labels) if group else nw.lit(0)
    main = LazyRows(stack, frame.with_columns(group=places), date is not None)
    if (counted.groups < 0).any():
        main.gone.append(chosen_of(counted, counted.groups < 0))
    if passes is not None:
        main.leave_out(~passes, Reason.FILTERED_OUT)
    return labels, names, counted, main


def _users_in(rows: LazyRows, size: int, chosen: nw.Expr) -> tuple[int, ...]:
    return count_users(rows.stack, rows.frame.filter(chosen), size)


def _settle_repeats(shape: Shape, rows: LazyRows, names: list[str], users: Rows) -> Repeats:
    stack, size, design = rows.stack, len(names), shape.design
    columns = shape.tables.events or shape.tables.main
    known: list[object] = [design.unit, design.events_unit, design.group]
    keys = ["user", "group", *(stack.key(own.name) for own in columns.without(*known))]
    named = rows.used & ~USER.is_null()
    equal = rows.frame.filter(named).group_by(keys).agg(rows=nw.len()).filter(nw.col("rows") > 1)
    of_users = equal.with_columns(nw.col("rows") - 1).group_by("user", "group").agg(nw.col("rows").sum())
    found = stack.run(of_users.group_by("group").agg(nw.col("rows").sum(), users=nw.len()))
    if not len(found["rows"]):
        return Repeats()
    dated_by = shape.column("event_date") or (None if shape.tables.events else shape.column("date"))
    repeats = judge_repeats(
        columns,
        known,
        dict(zip(names, totals_by_group(found, size), strict=True)),
        np.array([totals_by_group(found, size, "users"), users.by_group(users.used, size)]),
        is_timed=dated_by is not None and stack.has_times(dated_by.name),
        drop=design.drop_repeated_rows,
    )
    if design.drop_repeated_rows:
        rows.frame = _numbered(rows.frame.with_columns(named=named), [*keys, "named"])
        rows.leave_out(nw.col("named") & (nw.col("copy") > 1), Reason.REPEATS_AN_EARLIER_ROW)
    return repeats


def _numbered(frame: Frame, keys: list[str]) -> Frame:
    return frame.with_columns(copy=GROUP.cum_count().over(keys, order_by="group"))
