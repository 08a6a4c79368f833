"""A metric's values in a remote table, counted apart by segment or by day. `Group.rows` says which."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import narwhals as nw

from ..experiment import Experiment
from ..guessing.columns import Column
from ..preparing.history import day_places
from .rows import JOINED, MOMENT
from .samples import RemotePrepared, Summariser
from .users import remote
from .values import Entries

MOST_DAYS = 400
DAILY_FINENESS = 1 / 8  # a day's few values need fewer bins, and there are many days
PART = nw.col("part")


def _parted(
    prepared: RemotePrepared,
    parted: Callable[[Entries], Entries],
    fineness: float,
    place: Callable[[Any], Any],
) -> Experiment:
    whole, groups = prepared.experiment, Summariser(prepared.summary.values, parted, fineness).groups()
    scale = whole.groups[0].scale
    return replace(whole, groups=tuple(replace(own, rows=place(own.rows), scale=scale) for own in groups))


def by_label(prepared: RemotePrepared, column: Column) -> Experiment:
    """A blank comes after the labels."""
    cohort, stack = prepared.summary.values.cohort, remote(column)

    def parted(entries: Entries) -> Entries:
        found = entries.with_cell(cohort, column, stack.label_cells(column.name), "part")
        return replace(found, frame=found.frame.with_columns(PART.fill_null(-1)))

    return _parted(prepared, parted, 1, lambda codes: codes % (len(stack.labels(column.name).names) + 1))


def by_day(prepared: RemotePrepared, days: Sequence[date]) -> Experiment:
    """A user's value has the day they joined, and so has an undated row of theirs, unless it is an event."""
    is_main = prepared.rows.stack is prepared.summary.values.cohort.main.stack
    is_own = not prepared.is_per_user and prepared.rows.moments is not None
    day = (JOINED if not is_own else nw.coalesce(MOMENT, JOINED) if is_main else MOMENT).cast(nw.Date)
    after = days[-1] + timedelta(1)

    def parted(entries: Entries) -> Entries:
        return replace(entries, frame=entries.frame.with_columns(part=day.fill_null(after)))

    return _parted(prepared, parted, DAILY_FINENESS, lambda found: day_places(found, days))
