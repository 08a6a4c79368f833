"""A metric's values in a remote table, counted apart by segment or by day. `Group.rows` says which."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import narwhals as nw
import numpy as np

from ..experiment import Experiment
from ..guessing.columns import Column
from .rows import JOINED, MOMENT
from .samples import RemotePrepared, Summary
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
    whole, groups = prepared.experiment, Summary(prepared.summary.values, parted, fineness).groups()
    pairs = zip(groups, whole.groups, strict=True)
    return replace(
        whole, groups=tuple(replace(own, rows=place(own.rows), scale=all.scale) for own, all in pairs)
    )


def by_label(prepared: RemotePrepared, column: Column) -> Experiment:
    """A blank comes after the labels."""
    cohort, stack = prepared.summary.values.cohort, remote(column)

    def parted(entries: Entries) -> Entries:
        found = entries.with_cell(cohort, column, stack.label_cells(column.name), "part")
        return replace(found, frame=found.frame.with_columns(PART.fill_null(-1)))

    return _parted(prepared, parted, 1, lambda codes: codes % (len(stack.labels(column.name).names) + 1))


def is_final_at_once(prepared: RemotePrepared) -> bool:
    """Whether each value was known in full on its day, as the sum of a user's rows is not."""
    cohort = prepared.summary.values.cohort
    is_summed = prepared.is_per_user and (cohort.members.has_repeats or cohort.events is not None)
    is_later = prepared.is_per_user and cohort.shape.column("event_date") is not None
    return not (is_summed or is_later) and prepared.rows.moments is not None


def by_day(prepared: RemotePrepared, days: Sequence[date]) -> Experiment:
    """A user's value has the day they joined. What has no date comes after the days."""
    is_own = not prepared.is_per_user and prepared.rows.moments is not None
    day = (nw.coalesce(MOMENT, JOINED) if is_own else JOINED).cast(nw.Date)
    after = np.datetime64(days[-1]) + 1

    def parted(entries: Entries) -> Entries:
        return replace(entries, frame=entries.frame.with_columns(part=day.fill_null(after.item())))

    def place(found: Any) -> Any:
        return (found.astype("datetime64[D]") - np.datetime64(days[0])).view(np.int64).clip(0, len(days))

    return _parted(prepared, parted, DAILY_FINENESS, place)
