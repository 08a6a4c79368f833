"""How many users were assigned, when the rows are those of buyers alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, Moments
from ..errors import InputError
from ..formats import counted, listing, quoted
from ..guessing import groups, users
from ..guessing.columns import Column, Columns, look_up
from ..guessing.design import Shape
from ..guessing.stack import label_key
from ..guessing.tables import headcount
from ..guessing.totals import check_no_running_total
from .amounts import read_counts
from .filtering import passing


class StaleVisitors(InputError):
    """Last week's visitors under this week's orders would give a wrong rate, and maybe a wrong winner."""

    def __init__(self, groups: Sequence[str]) -> None:
        super().__init__(
            "The visitors that you typed were those of the earlier export. Give this one's (--visitors)."
        )
        self.groups = tuple(groups)


@dataclass(frozen=True, eq=False)
class Visitors:
    """An entry for each group, or for each group and day."""

    groups: Ints
    counts: Ints
    moments: Moments | None = None
    unfiltered: tuple[str, ...] = ()  # the filtered columns that the totals know nothing of

    def totals(self, size: int, until: np.datetime64 | None = None) -> Ints:
        is_due = True if until is None or self.moments is None else self.moments.astype("M8[D]") <= until
        return np.bincount(self.groups, self.counts * is_due, size).astype(np.int64)


def read_visitors(shape: Shape, labels: list[str], names: list[str]) -> Visitors | None:
    design, columns = shape.design, shape.tables.visitors
    if design.visitors:
        if len(design.visitors) != len(names):
            raise InputError(
                f"There are {counted(len(design.visitors), 'total')} of visitors for {len(names)} groups: "
                f"{listing(names)}."
            )
        if design.visitors_for_rows not in (None, shape.tables.main.stack.size):
            raise StaleVisitors(names)
        filtered = tuple(own.column for own in design.where)
        return Visitors(np.arange(len(names)), np.array(design.visitors), unfiltered=filtered)
    if columns is None:
        return None
    group, codes = _group_codes(columns, labels, names)
    numbers = columns.measures(group.name)
    count = headcount(columns) or (numbers[0] if len(numbers) == 1 else None)
    if count is None:
        raise InputError(f'The table of visitors needs a column named "visitors". It has {listing(columns)}.')
    date = users.guess_date(columns.without(group.name), "date", design.day_first is not None)
    if date:
        check_no_running_total(count, date, codes)
    used, unfiltered = codes >= 0, []
    for condition in design.where:
        twin = date if condition.column == design.date else look_up(columns.values(), condition.column)
        if twin:
            used &= passing(condition, twin)
        else:
            unfiltered.append(condition.column)
    moments = columns.stack.moments(date.name)[used] if date else None
    return Visitors(codes[used], read_counts(count, used)[used], moments, tuple(unfiltered))


def _group_codes(columns: Columns, labels: list[str], names: list[str]) -> tuple[Column, Ints]:
    """The column that has every group's label, and each row's place among the groups."""
    for column in sorted(columns.values(), key=lambda own: -groups.evidence(own)):
        found = [label_key(label) for label in (column.labels.names if column.labels else ())]
        for spelled in (labels, names):
            places = {label_key(label): place for place, label in enumerate(spelled)}
            if column.labels and places.keys() <= set(found):
                return column, np.array([*(places.get(own, -1) for own in found), -1])[column.labels.codes]
    raise InputError(
        f"No column of {quoted(columns.stack.parts[0].table.title)} names the groups {listing(names)}. "
        "A table of visitors needs a group and its visitors on each row."
    )
