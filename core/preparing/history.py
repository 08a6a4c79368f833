"""A metric as it was known at the end of each day."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..experiment import Experiment, Group
from ..guessing.stack import Moments
from ..importing import release_memory
from ..metrics import Metric
from ..spec import MOST_DAYS
from .cohort import Cohort, days_of
from .measuring import Measured, measure
from .rows import Reason, Rows
from .samples import Prepared, is_zero_without_rows, padded


def span(*dated: Moments | None) -> Moments:
    """Every day from the first of these moments to the last. Empty when they are too far apart for a test."""
    known = [own for own in dated if own is not None and not np.isnat(own).all()]
    if not known:
        return np.zeros(0, "datetime64[D]")
    first, last = days_of(np.array([min(map(np.nanmin, known)), max(map(np.nanmax, known))]))
    return np.arange(first, last + 1 if last - first < np.timedelta64(MOST_DAYS, "D") else first)


def joining_moments(cohort: Cohort) -> Moments | None:
    if cohort.visitors is not None and cohort.visitors.moments is not None:
        return cohort.visitors.moments
    return None if cohort.members.joined is None else cohort.members.joined[cohort.members.rows]


def all_days(cohort: Cohort) -> Moments:
    joining, rows = joining_moments(cohort), cohort.events or cohort.main
    if joining is None:
        return span()
    return span(joining, None if rows.moments is None else rows.moments[rows.reasons == Reason.USED])


def as_of(
    cohort: Cohort, metric: Metric, prepared: Prepared, days: Moments
) -> Iterator[tuple[date, Experiment]]:
    """What has no date is known only on the last day. Nothing comes where the past cannot be told."""
    whole = prepared.experiment
    lacks_daily_visitors = (
        prepared.is_padded and cohort.visitors is not None and cohort.visitors.moments is None
    )
    if (
        not len(days)
        or cohort.members.joined is None
        or prepared.rows.moments is None
        or lacks_daily_visitors
    ):
        return
    release_memory()
    daily: Iterator[Sequence[Group]]
    if prepared.is_per_user:
        daily = _per_user(cohort, metric, prepared, days[:-1])
    else:
        dated = _known_on(cohort, prepared.rows)
        daily = zip(*(_growing(group, dated[group.rows], days[:-1]) for group in whole.groups), strict=True)
    for day, groups in zip(days[:-1], daily, strict=True):
        if all(len(group.values) for group in groups):
            yield day.item(), replace(whole, groups=tuple(groups))
    yield days[-1].item(), whole


def _by_day(group: Group, dated: Moments, days: Moments) -> tuple[Group, Ints]:
    """The group in order of its dates, and where each day ends in it."""
    places = _places(dated, days)
    ends = np.bincount(places, minlength=len(days)).cumsum()[: len(days)]
    return group.subset(np.argsort(places, kind="stable")), ends


def _growing(group: Group, dated: Moments, days: Moments) -> Iterator[Group]:
    """The group's rows up to each day. Once they are in order, each day is a slice and copies nothing."""
    in_order, ends = _by_day(group, dated, days)
    return (in_order.subset(slice(end)) for end in ends)


def _known_on(cohort: Cohort, rows: Rows) -> Moments:
    """A column of the users in a left join is known on the day that they joined."""
    joined, moments = cohort.members.joined, rows.moments
    assert joined is not None
    if moments is None:
        return np.full(rows.stack.size, np.datetime64("NaT", "D"))
    if rows.stack is not cohort.main.stack:
        return moments
    return np.where(np.isnat(moments), joined if rows.owners is None else joined[rows.owners], moments)


def _places(moments: Moments, days: Moments) -> Ints:
    """Each moment's place among days that follow one another. NaT is past them all."""
    places = np.clip((days_of(moments) - days[0]).view(np.int64), 0, len(days)) if len(days) else 0
    return np.where(np.isnat(moments), len(days), places).astype(np.min_scalar_type(len(days)))


def _running(
    cohort: Cohort, measured: Measured, total: str, days: Moments, users: Ints
) -> Iterator[tuple[Floats, Flags]]:
    """After each day, these users' totals so far and whether they have one, updated in place."""
    values, places = measured.amounts.values, _places(_known_on(cohort, measured.rows), days)
    places[~measured.used | np.isnan(values)] = len(days)
    slots = np.full(cohort.main.stack.size, len(users), np.int32)  # the last one is for all other users
    slots[users] = np.arange(len(users), dtype=np.int32)
    sums, has_value = np.zeros(len(users) + 1), np.zeros(len(users) + 1, bool)
    for place in range(len(days)):
        due = np.flatnonzero(places == place)
        owners = slots[measured.rows.owners_of(due)]
        has_value[owners] = True
        if total == "any":
            sums[owners[values[due] != 0]] = 1
        else:
            np.add.at(sums, owners, values[due] if total == "sum" else 1.0)
        yield sums, has_value


def _per_user(cohort: Cohort, metric: Metric, prepared: Prepared, days: Moments) -> Iterator[list[Group]]:
    """The totals are kept by group and by the day of joining, so that a day's users are a slice of them."""
    assert cohort.members.joined is not None
    found, size = measure(cohort, metric), cohort.main.stack.size
    everyone = is_zero_without_rows(cohort, metric, found[0].rows.stack)
    groups = list(prepared.experiment.groups)
    if prepared.is_padded:
        groups = [replace(group.subset(np.asarray(group.rows) < size), counts=None) for group in groups]
    ordered = [_by_day(group, cohort.members.joined[group.rows], days) for group in groups]
    users = np.concatenate([np.asarray(group.rows) for group, _ in ordered])
    starts = np.cumsum([0, *(len(group.values) for group in groups)])
    running = [
        _running(cohort, own, metric.total if own is found[0] else "sum", days, users) for own in found
    ]
    for today, (day, (sums, has_value), *denominators) in enumerate(zip(days, *running, strict=True)):
        known = []
        for place, (group, ends) in enumerate(ordered):
            own = slice(starts[place], starts[place] + ends[today])
            group = replace(group.subset(slice(ends[today])), values=sums[own].copy())
            if denominators:
                group = replace(group, denominators=denominators[0][0][own].copy())
            group = group if everyone else group.subset(has_value[own])
            if prepared.is_padded:
                group = padded(group, max(cohort.visitor_totals(day)[place], len(group.values)), cohort)
            known.append(group)
        yield known
