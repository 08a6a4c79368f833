"""Who is in the test, settled before any metric is read."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ..arrays import Flags, Ints, Moments
from ..errors import InputError
from ..formats import listing, quoted
from ..guessing import groups, words
from ..guessing.columns import Column
from ..guessing.design import Shape
from ..guessing.stack import Labels, label_key
from ..importing import release_memory
from ..spec import MOST_GROUPS, Design
from .amounts import read_counts
from .collecting import positions
from .events import join_events, keep_in_time
from .repeats import Repeats, settle_repeats
from .rows import Reason, Rows
from .screens import Removal, removals_of, screens_of
from .users import Codes, Members, code_ids, find_members
from .visitors import Visitors, read_visitors


@dataclass(frozen=True, eq=False)
class Cohort:
    shape: Shape
    labels: tuple[str, ...]  # the groups, control first, as a Spec calls them
    names: tuple[str, ...]  # as a report does
    main: Rows
    members: Members
    events: Rows | None
    visitors: Visitors | None
    removals: tuple[Removal, ...]
    repeats: Repeats | None  # None without a user column
    anonymous: int
    last_totals: dict[object, Any] = field(default_factory=dict)  # which an amount's metrics share

    @cached_property
    def design(self) -> Design:
        """With the choices that the rows have settled."""
        design = self.shape.design
        leaves_some = design.groups or self.main.having(Reason.GROUP_LEFT_OUT).any()
        return replace(
            design,
            control=self.labels[0],
            visitors_for_rows=self.main.stack.size if design.visitors else None,
            groups=self.labels if leaves_some else None,
            keep_shared_users=self.members.keeps_shared
            if self.members.shared_count
            else design.keep_shared_users,
        )

    @cached_property
    def owners(self) -> list[Ints]:
        """For each group, the rows that stand for its users."""
        rows = self.members.rows
        of_rows = self.members.of(self.main.groups)
        return [rows.compress(of_rows == group) for group in range(len(self.names))]

    def entrants(self, weights: Ints | None = None) -> Rows:
        """An entry for each user, or with counts for several, dated when they joined."""
        columns = self.main.counts if weights is None else weights, self.members.joined
        counts, moments = (None if own is None else self.members.of(own) for own in columns)
        groups = self.members.of(self.main.groups)
        return Rows(self.main.stack, groups, np.zeros_like(groups), None, counts, moments)

    def visitor_totals(self, until: np.datetime64 | None = None) -> Ints:
        assert self.visitors is not None
        totals = self.visitors.totals(len(self.names), until)
        return totals if self.members.keeps_shared else totals - np.array(self.members.shared or 0)

    def rows_of(self, column: Column | None) -> Rows:
        """The table that has this column. Without one, it is the events that are counted."""
        is_event = column is None or self.shape.tables.is_event(column)
        return self.events if self.events and is_event else self.main


def gather(shape: Shape, idle_by: str | None) -> Cohort:
    design, stack = shape.design, shape.tables.main.stack
    unit, date, event_date = (shape.column(role) for role in ("unit", "date", "event_date"))
    filters = screens_of(shape, idle_by)
    assigned = np.ones(stack.size, bool)
    for screen in filters:
        if screen.removes_users:
            assigned &= screen.passes
    labels, names, main = grouped(shape, shape.labels, assigned)
    if count := shape.column("count"):
        main = replace(main, counts=read_counts(count, main.groups >= 0))
    assigned &= main.groups >= 0
    main = replace(main, moments=stack.moments(date.name) if date else None)
    visitors = read_visitors(shape, labels, names)
    main, members, codes, events = _with_users(shape, main, assigned, len(names))
    if event_date and not events:
        main = replace(main, moments=stack.moments(event_date.name))
    outcomes = events or main
    if members.joined is not None and is_timed(shape):
        keep_in_time(outcomes, members.joined, design.window_days)
    users_in = partial(_users_in, main, codes, len(names)) if codes else None
    removals = removals_of(shape, filters, main, outcomes, users_in, len(names))
    repeats = Repeats() if unit else None
    if events or members.has_repeats:
        columns = shape.tables.events or shape.tables.main
        known: list[object] = [design.unit, design.events_unit, design.group]
        sizes = np.array(main.by_group(members.rows, len(names)))
        repeats = settle_repeats(outcomes, columns, known, names, sizes, design.drop_repeated_rows)
    anonymous = codes.anonymous if codes else 0
    return Cohort(
        shape, tuple(labels), tuple(names), main, members, events, visitors, removals, repeats, anonymous
    )


def _with_users(
    shape: Shape, main: Rows, assigned: Flags, size: int
) -> tuple[Rows, Members, Codes | None, Rows | None]:
    unit, is_joined = shape.column("unit"), shape.tables.events is not None
    if unit is None:
        return main, Members(positions(assigned), main.moments), None, None
    ids = main.stack.ids(unit.name)
    codes = code_ids(unit, ids, main.groups)
    release_memory()
    if is_joined:
        lacks_id = codes.of_rows < 0 if codes else ids.is_null().to_numpy()
        main.leave_out(lacks_id, Reason.NO_USER_TO_JOIN_BY)
        assigned = assigned & ~lacks_id
    if codes:
        main = replace(main, owners=np.where(assigned, np.arange(len(ids), dtype=np.int32), np.int32(-1)))
        members = find_members(main, codes.of_rows, assigned, size, keeps_shared(shape), once=is_joined)
    else:
        members = Members(positions(assigned), main.moments)
    return main, members, codes, join_events(shape, main, ids, members, codes) if is_joined else None


def keeps_shared(shape: Shape) -> bool | None:
    """Totals of visitors include the users in several groups, most of whom cannot be known."""
    keep = shape.design.keep_shared_users
    return True if keep is None and (shape.design.visitors or shape.tables.visitors) else keep


def is_timed(shape: Shape) -> bool:
    """Whether events are held against the moment at which their user joined."""
    return bool(shape.column("date") and (shape.column("event_date") or shape.design.window_days))


def grouped(shape: Shape, found: Labels, assigned: Flags) -> tuple[list[str], list[str], Rows]:
    """The groups' labels and names, and each row's group."""
    design, stack = shape.design, shape.tables.main.stack
    sizes = dict(zip(found.names, map(int, found.sizes(assigned)), strict=True))
    if not assigned.any() and design.where:
        raise InputError(
            f"No row passes the filters on {listing(dict.fromkeys(own.column for own in design.where))}."
        )
    if design.group is not None:
        present = {label: size for label, size in sizes.items() if size}
        if not present:
            raise InputError(f"No row that passes the filters has a group in {quoted(design.group)}.")
        names = labels = groups.choose(present, design)
    else:
        labels, names = _of_parts(shape)
    places = np.array([*(labels.index(own) if own in labels else -1 for own in found.names), -1], np.int8)
    main = Rows(stack, places[found.codes], (~assigned).astype(np.int8), counts=found.counts)
    if (main.groups < 0).any():
        main.leave_out(found.codes < 0, Reason.NO_GROUP)
        main.leave_out(main.groups < 0, Reason.GROUP_LEFT_OUT)
    return labels, names, main


def _of_parts(shape: Shape) -> tuple[list[str], list[str]]:
    """Columns and sheets lend their names. Files do not, as names go into links: Control, Test, Test 2..."""
    design, labels = shape.design, list(shape.labels.names)
    if len(labels) > MOST_GROUPS:
        raise InputError(f"There are {len(labels):,} files or sheets, and the limit is {MOST_GROUPS} groups.")
    roles = ["Control", "Test", *(f"Test {place}" for place in range(2, len(labels)))]
    are_files = labels[0] == "file 1"
    titles = [part.table.title for part in shape.tables.main.stack.parts]

    def label(choice: object, purpose: str) -> str:
        for spelled in (
            (titles, [PurePosixPath(own).stem for own in titles], labels, roles) if are_files else ()
        ):
            for own, found in zip(spelled, labels, strict=False):
                if label_key(own) == label_key(choice):
                    return found
        return groups.named(titles if are_files else labels, choice, purpose)

    chosen = [
        own for own in labels if not design.groups or own in {label(g, "to compare") for g in design.groups}
    ]
    if not are_files:
        chosen.sort(key=lambda own: -words.control_score(own))
    if design.control is not None:
        control = groups.named(chosen, label(design.control, "to be the control"), "to be the control")
        chosen.sort(key=lambda own: own != control)
    return chosen, roles[: len(chosen)] if are_files else chosen


def _users_in(main: Rows, codes: Codes, size: int, chosen: Flags) -> list[int]:
    ids = (codes.of_rows[chosen & (main.groups == group)] for group in range(size))
    return [int(np.count_nonzero(np.bincount(own[own >= 0])) + np.count_nonzero(own < 0)) for own in ids]


def days_of(moments: Moments) -> Moments:
    return moments.astype("datetime64[D]")
