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


def _growing(group: Group, dated: Moments, days: Moments) -> Iterator[Group]:
    """The group's rows up to each day. Once they are in order, each day is a slice and copies nothing."""
    places = _places(dated, days)
    in_order = group.subset(np.argsort(places, kind="stable"))
    for end in np.bincount(places, minlength=len(days)).cumsum()[: len(days)]:
        yield in_order.subset(slice(end))


def _known_on(cohort: Cohort, rows: Rows) -> Moments:
    """A column of the users in a left join is known on the day that they joined."""
    joined = cohort.members.joined
    assert joined is not None
    if rows.moments is None:
        return np.full(rows.stack.size, np.datetime64("NaT", "D"))
    if rows.stack is cohort.main.stack and rows.owners is not None:
        return days_of(np.where(np.isnat(rows.moments), joined[rows.owners], rows.moments))
    return days_of(
        np.where(np.isnat(rows.moments), joined, rows.moments) if rows.owners is None else rows.moments
    )


def _places(moments: Moments, days: Moments) -> Ints:
    """Each day's place among the days. NaT is past them all. Small integers sort fastest."""
    return days.searchsorted(moments).astype(np.min_scalar_type(len(days)))


def _running(cohort: Cohort, measured: Measured, total: str, days: Moments) -> Iterator[tuple[Floats, Flags]]:
    """After each day, every user's total so far and whether they have one, updated in place."""
    values, places = measured.amounts.values, _places(_known_on(cohort, measured.rows), days)
    places[~measured.used | np.isnan(values)] = len(days)
    sums, has_value = np.zeros(cohort.main.stack.size), np.zeros(cohort.main.stack.size, bool)
    for place in range(len(days)):
        due = np.flatnonzero(places == place)
        owners = measured.rows.owners_of(due)
        has_value[owners] = True
        if total == "any":
            sums[owners[values[due] != 0]] = 1
        else:
            np.add.at(sums, owners, values[due] if total == "sum" else 1.0)
        yield sums, has_value


def _per_user(cohort: Cohort, metric: Metric, prepared: Prepared, days: Moments) -> Iterator[list[Group]]:
    assert cohort.members.joined is not None
    found, size = measure(cohort, metric), cohort.main.stack.size
    running = [_running(cohort, own, metric.total if own is found[0] else "sum", days) for own in found]
    everyone = is_zero_without_rows(cohort, metric, found[0].rows.stack)
    groups = list(prepared.experiment.groups)
    if prepared.is_padded:
        groups = [replace(group.subset(np.asarray(group.rows) < size), counts=None) for group in groups]
    joined = zip(*(_growing(g, days_of(cohort.members.joined[g.rows]), days) for g in groups), strict=True)
    for day, assigned, (sums, has_value), *denominators in zip(days, joined, *running, strict=True):
        known = []
        for place, group in enumerate(assigned):
            group = group if everyone else group.subset(has_value[group.rows])
            group = replace(group, values=sums[group.rows])
            if denominators:
                group = replace(group, denominators=denominators[0][0][group.rows])
            if prepared.is_padded:
                group = padded(group, max(cohort.visitor_totals(day)[place], len(group.values)), cohort)
            known.append(group)
        yield known
