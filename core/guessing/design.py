"""Fills in who was in the test: the layout, and the columns of groups, users, counts and dates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, Question
from ..filters import Filter
from ..formats import quoted
from ..metrics import NO_COLUMN, is_given
from ..spec import LAYOUTS, Design, Spec
from . import groups, layouts, totals, users, words
from .columns import Column, Columns, find, find_optional, look_up
from .remote import RemoteStack
from .stack import Labels
from .tables import Tables, user_columns, with_own_columns

ROLES = ("group", "count", "unit", "date")


@dataclass(frozen=True, eq=False)
class Shape:
    """The tables, and what their columns are for."""

    tables: Tables
    design: Design  # with the layout and each role's column filled in, under its exact name

    def column(self, role: str) -> Column | None:
        return find_optional(self.tables.columns, getattr(self.design, role))

    @property
    def taken(self) -> list[object]:
        return [getattr(self.design, role) for role in (*ROLES, "events_unit", "event_date")]

    @cached_property
    def labels(self) -> Labels:
        """Every row's label, before any is left out."""
        return _labels(self.tables, self.design)

    @cached_property
    def is_summary(self) -> bool:
        design = self.design
        is_plain = self.tables.joined == "none" and not (is_given(design.unit) or is_given(design.count))
        is_plain = is_plain and not design.visitors and len(self.tables.main) > 1 and not self.tables.value
        return is_plain and totals.is_summary(self.tables.main, design.group, self.labels.codes)


def guess_design(tables: Tables, spec: Spec) -> Shape:
    spec = _with_parts(tables.main, spec)
    design = replace(spec.design, joined=tables.joined, visitors=None if tables.visitors else spec.visitors)
    given = {role: own for role in ROLES if (own := find_optional(tables.main.values(), getattr(spec, role)))}
    measured = _measured(tables, spec, given)
    free = tables.main.without(*measured, *(own.name for own in given.values()))
    has_metric = any(metric.column is not None for metric in spec.metrics)
    if "group" in given and spec.layout not in (None, "group-column"):
        raise InputError(f"A group column has no use here: {LAYOUTS[spec.layout].lower()}.")
    layout = "group-column" if "group" in given else spec.layout
    layout = layout or layouts.guess_layout(tables, design, free, has_metric)
    if tables.main.stack.is_remote and layout in ("column-per-group", "file-per-group"):
        raise InputError(
            f"A table whose rows stay in their engine needs a column that names the groups. Here, "
            f"{LAYOUTS[layout].lower()}."
        )
    design = replace(design, layout=layout, group=None, columns=None)
    if layout == "group-column":
        if spec.columns:
            raise InputError("Give a column that names the groups, or a column for each group, but not both.")
        design = replace(design, group=(given.get("group") or layouts.guess_group(tables.main, free)).name)
    elif layout == "column-per-group":
        design = replace(design, columns=layouts.group_columns(tables.main, spec, free), unit=NO_COLUMN)
        given.pop("unit", None)
    elif layout == "file-per-group":
        if spec.control is None:
            layouts.check_files_in_order(tables.main)
        if spec.columns or not (has_metric or tables.events):
            design = replace(design, columns=layouts.file_columns(tables.main, spec, free))
    if design.columns:
        tables = with_own_columns(tables, design.columns)
    design = replace(design, where=tuple(exact(own, tables) for own in design.where))
    named: dict[str, Any] = {role: own.name for role, own in given.items()}
    design = replace(design, **named)
    free = tables.main.without(*measured, tables.value, *(getattr(design, role) for role in ROLES))
    groups.check_one_experiment(free, design)
    design = _with_users(tables, design, free, measured)
    return Shape(tables, _with_dates(tables, design, [own for own in free if own.name != design.unit]))


def _with_parts(columns: Columns, spec: Spec) -> Spec:
    """Several large files are one table, whose first column tells them apart. They may be the groups."""
    stack = columns.stack
    if not (isinstance(stack, RemoteStack) and stack.table.parts and spec.group is None):
        return spec
    file, *others = columns.values()
    named = [own for own in others if groups.evidence(own) and len(own.seen_labels) > 1]
    if spec.layout == "file-per-group" or (spec.layout is None and not named):
        return replace(spec, layout=None, group=file.name, control=spec.control or stack.table.parts[0])
    if named and spec.layout in (None, "group-column"):
        return replace(spec, group=layouts.guess_group(columns, others).name)
    return spec


def exact(condition: Filter, tables: Tables) -> Filter:
    return replace(condition, column=tables.find(condition.column).name)


def _measured(tables: Tables, spec: Spec, given: dict[str, Column]) -> list[str]:
    """The columns that the metrics read, which can play no other part."""
    parts = {role: column.name for role, column in given.items()}
    for place, metric in enumerate(spec.metrics):
        for field in ("column", "denominator", "out_of", "covariate"):
            choice = getattr(metric, field)
            if is_given(choice) and (column := look_up(tables.columns, choice)):
                parts[f"{'metric' if field == 'column' else field}:{place}"] = column.name
    for role, column in given.items():
        if others := [part for part, name in parts.items() if name == column.name and part != role]:
            other = others[0].partition(":")[0].replace("_", "-")
            raise InputError(f"The column {quoted(column.name)} cannot be both the {other} and the {role}.")
    return [name for part, name in parts.items() if part not in given]


def _labels(tables: Tables, design: Design) -> Labels:
    stack = tables.main.stack
    if design.layout == "one-group" and stack.is_remote:
        return Labels(("Sample",), np.zeros(1, np.int16), np.array([stack.size]))
    if design.layout == "one-group":
        return Labels(("Sample",), np.zeros(stack.size, np.int16))
    if design.group is None:
        is_book = len({part.table.file for part in stack.parts}) == 1
        names = (
            part.group or (is_book and part.table.sheet) or f"file {place}"
            for place, part in enumerate(stack.parts, 1)
        )
        return Labels(tuple(names), stack.part_codes())
    labels = stack.labels(design.group)
    if not labels.names:
        raise InputError(f"The group column {quoted(design.group)} is empty.")
    return labels if stack.is_remote else replace(labels, codes=_filled_down(labels))


def _filled_down(labels: Labels) -> Ints:
    """A pivot table writes each label once, at the top of its rows."""
    codes = labels.codes
    if (
        np.count_nonzero(codes >= 0) != len(labels.names)
        or codes[0] < 0
        or len(codes) < 2 * len(labels.names)
    ):
        return codes
    labelled = np.flatnonzero(codes >= 0)
    return np.repeat(codes[labelled], np.diff(labelled, append=len(codes)))


def _with_users(tables: Tables, design: Design, free: list[Column], measured: list[str]) -> Design:
    if tables.events:
        return _with_join(tables, design)
    if design.events_unit is not None:
        raise InputError("There is no table of events for --events-unit to name a column of.")
    count, unit = design.count, design.unit
    if count is None or unit is None:
        codes = _labels(tables, design).codes
        if count is None and not is_given(unit) and not tables.visitors and not design.visitors:
            found = totals.guess_count(tables.main, design.group, codes, measured)
            count = found.name if found else None
        if unit is None and not is_given(count):
            found = users.guess_unit(free, codes, len(tables.main.measures(design.group)))
            unit = found.name if found else None
    if is_given(count) and tables.main.stack.is_remote:
        raise InputError(f"A frequency table, counted by {quoted(str(count))}, must be exported to a file.")
    if is_given(count) and is_given(unit):
        raise InputError(
            "A frequency table has no users to resample: choose a count column or a user column."
        )
    return replace(design, count=count or NO_COLUMN, unit=unit or NO_COLUMN)


def _with_join(tables: Tables, design: Design) -> Design:
    assert tables.events is not None
    if design.unit == NO_COLUMN or is_given(design.count):
        raise InputError("Events are joined to users by a user column, which both tables need.")
    if design.events_unit is not None:
        design = replace(design, events_unit=find(tables.events.values(), design.events_unit).name)
    if keys := user_columns(tables.main, tables.events, design):
        return replace(design, unit=keys[0].name, events_unit=keys[1].name, count=NO_COLUMN)
    columns, field, where = (
        (tables.main.without(design.group), "unit", "assignments")
        if design.unit is None
        else (tables.events.without(), "events_unit", "events")
    )
    options = [own for own in columns if not own.is_date] or columns
    if not options:
        raise InputError(f"The table of {where} has no column of users to join by.")
    options.sort(key=lambda own: not words.is_id(own.title))
    raise Question(f"Which column of the {where} names the user?", field, [own.name for own in options])


def _with_dates(tables: Tables, design: Design, free: list[Column]) -> Design:
    """Events, also those of a left join, are dated by a column of their own."""
    date, event_date = design.date, design.event_date
    order = tables.main.order_id
    if tables.events:
        of_events = tables.events.without(design.events_unit)
    elif order and is_given(design.unit) and order.stack.has(idle := order.stack.is_blank(order.name)):
        of_events = [
            own for own in free if own.is_date and not own.stack.has(idle & ~own.stack.is_blank(own.name))
        ]
    else:
        of_events = []
    if is_given(event_date):
        event_date = find((tables.events or tables.main).values(), event_date or "").name
    is_timed = is_given(event_date) or (event_date is None and any(own.is_date for own in of_events))
    if date is None:
        found = users.guess_date(
            [own for own in free if own not in of_events and own.name != event_date],
            "date",
            is_timed or design.window_days is not None or design.day_first is not None,
        )
        date = found.name if found else NO_COLUMN
    if event_date is None and of_events:
        found = users.guess_date(of_events, "event_date", is_given(date))
        event_date = found.name if found else NO_COLUMN
    has_event_dates = is_given(event_date) or (is_given(design.unit) and not tables.events)
    if design.window_days is not None and not (is_given(date) and has_event_dates):
        raise InputError("A window of days needs the date on which each user joined, and that of each event.")
    if is_given(event_date) and not is_given(design.unit):
        raise InputError("Dates of events need a user column.")
    return replace(design, date=date, event_date=event_date)
