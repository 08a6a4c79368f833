"""A remote metric as it was known at the end of each day."""

from collections.abc import Sequence
from datetime import date

import narwhals as nw
import numpy as np

from ..arrays import Ints
from ..experiment import Group
from ..guessing.remote import Found
from ..preparing import expressions
from ..preparing.history import day_places
from .binning import FINE_STEPS, among, binned, bins_of
from .parts import DAILY_FINENESS
from .rounding import Scale
from .rows import JOINED, MOMENT
from .samples import RemotePrepared
from .values import KEYS, VALUE, number


def is_final_at_once(prepared: RemotePrepared) -> bool:
    """Whether each value was known in full on its day, as the sum of a user's rows is not."""
    cohort = prepared.summary.values.cohort
    is_spread = cohort.members.has_repeats or cohort.events or cohort.shape.column("event_date")
    return not (prepared.is_per_user and is_spread)


def is_plain_sum(prepared: RemotePrepared) -> bool:
    """Whether each user's value is one total of their rows, which starts from zero."""
    values = prepared.summary.values
    cohort, metric = values.cohort, values.metric
    has_ids = prepared.rows.stack is not cohort.main.stack or cohort.users.alone is None
    return has_ids and bool(metric.blanks_as_zero) and not values.figures[1:]


def running_totals(prepared: RemotePrepared, days: Sequence[date]) -> list[tuple[Group, ...]]:
    """On a day with rows, a user's total leaves one bin and enters another. Only those moves are counted."""
    values = prepared.summary.values
    rows, total = values.rows_of(values.columns[0]), values.metric.total
    moment = MOMENT if rows.stack is not values.cohort.main.stack else nw.coalesce(MOMENT, JOINED)
    known = rows.frame.filter(rows.used & ~JOINED.is_null() & ~moment.is_null())
    daily = known.select(*KEYS, part=moment.cast(nw.Date), value=number(values.columns[0]))
    step = nw.when(nw.col(total)).then(1) if total == "any" else nw.col(total)
    daily = expressions.totals(daily, [*KEYS, "part"]).with_columns(
        value=step.cast(nw.Float64).fill_null(0.0)
    )
    daily = daily.with_columns(VALUE.cum_sum().over(KEYS, order_by="part"))
    if total == "any":
        daily = daily.with_columns(VALUE.clip(upper_bound=1.0))
    moves = daily.select("group", "part", "value", before=VALUE.shift(1).over(KEYS, order_by="part"))
    moves, scales = rows.stack.table.kept(moves), {"value": Scale(FINE_STEPS * DAILY_FINENESS)}
    entered, left = (
        binned(rows.stack, own.filter(VALUE != 0), ["group", "part"], scales)
        for own in (moves, moves.with_columns(value=nw.col("before")))
    )
    users, each = values.cohort.entrants(), []
    assert users.moments is not None and users.counts is not None
    for place, name in enumerate(values.cohort.names):
        own = users.groups == place
        joined = np.bincount(day_places(users.moments[own], days), users.counts[own], len(days) + 1)
        moved = (among(found, found["group"] == place) for found in (entered, left))
        each.append(_day_by_day(name, days, joined.cumsum().astype(np.int64), *moved))
    return list(zip(*each, strict=True))


def _day_by_day(name: str, days: Sequence[date], users: Ints, entered: Found, left: Found) -> list[Group]:
    keys = np.union1d(entered["value_bin"], left["value_bin"])
    counts, sums = np.zeros((2, len(days) + 1, len(keys)))
    lows, highs = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
    for found, sign in ((entered, 1), (left, -1)):
        bins, at = bins_of(found), (day_places(found["part"], days), keys.searchsorted(found["value_bin"]))
        np.add.at(counts, at, sign * bins.counts)
        np.add.at(sums, at, sign * bins.sums)
        np.minimum.at(lows, at[1], bins.lows)
        np.maximum.at(highs, at[1], bins.highs)
    groups = []
    for held, total, size in zip(counts.cumsum(axis=0), sums.cumsum(axis=0), users, strict=True):
        means = np.append(np.clip(total / np.maximum(held, 1), lows, highs), 0.0)
        sizes = np.append(held, size - held.sum()).astype(np.int64)
        groups.append(Group(name, means[sizes > 0], sizes[sizes > 0]))
    return groups
