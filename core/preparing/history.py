"""A metric as it was known at the end of each day."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ..arrays import DAY, Flags, Floats, Ints, Moments, first_and_last
from ..experiment import Experiment, Group
from ..importing import release_memory
from ..metrics import Metric
from ..spec import MOST_DAYS
from .cohort import Cohort, days_of
from .collecting import in_order, split_by
from .measuring import Measured, measure
from .rows import Rows
from .samples import Prepared, is_zero_without_rows, padded


def span(*dated: Moments | None) -> Moments:
    """Every day from the first of these moments to the last. Empty when they are too far apart for a test."""
    known = [end for own in dated if own is not None for end in first_and_last(own) if not np.isnat(end)]
    if not known:
        return np.zeros(0, "datetime64[D]")
    first, last = days_of(np.array([min(known), max(known)]))
    return np.arange(first, last + DAY if last - first < MOST_DAYS * DAY else first, DAY)


def joining_moments(cohort: Cohort) -> Moments | None:
    if cohort.visitors is not None and cohort.visitors.moments is not None:
        return cohort.visitors.moments
    return None if cohort.members.joined is None else cohort.members.of(cohort.members.joined)


def all_days(cohort: Cohort) -> Moments:
    joining, rows = joining_moments(cohort), cohort.events or cohort.main
    if joining is None:
        return span()
    return span(joining, None if rows.moments is None else rows.moments.compress(rows.used))


def as_of(
    cohort: Cohort, metric: Metric, prepared: Prepared, days: Moments
) -> Iterator[tuple[date, Experiment]]:
    """`days` rise, and end with the test's last, on which alone what has no date is known.

    Nothing comes where the past cannot be told.
    """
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
    daily: Iterable[Sequence[Group]]
    if len(days) == 1:
        daily = ()
    elif prepared.is_per_user:
        daily = _per_user(cohort, metric, prepared, days[:-1])
    else:
        dated = _known_on(cohort, prepared.rows)
        daily = zip(*(_growing(group, dated[group.rows], days[:-1]) for group in whole.groups), strict=True)

    def on(day: date, groups: Sequence[Group]) -> tuple[date, Experiment] | None:
        is_whole = all(len(group.values) for group in groups)
        return (day, replace(whole, groups=tuple(groups))) if is_whole else None

    # A loop would hold two days at once.
    yield from filter(None, map(on, days[:-1].tolist(), daily, strict=True))
    yield days[-1].item(), whole


def _growing(group: Group, dated: Moments, days: Moments) -> Iterator[Group]:
    """The group's rows up to each day. Once they are in order, each day is a slice and copies nothing."""
    order, ends = in_order(day_places(dated, days), len(days))
    by_day = group.subset(order)
    return (by_day.subset(slice(end)) for end in ends)


def _known_on(cohort: Cohort, rows: Rows) -> Moments:
    """A column of the users in a left join is known on the day that they joined."""
    joined, moments = cohort.members.joined, rows.moments
    assert joined is not None
    if moments is None:
        return np.full(rows.stack.size, np.datetime64("NaT", "D"))
    if rows.stack is not cohort.main.stack:
        return moments
    return np.where(np.isnat(moments), joined if rows.owners is None else joined[rows.owners], moments)


def day_places(moments: Moments, days: Moments | Sequence[date]) -> Ints:
    """For each moment, the first of the days by whose end it has come. NaT is past them all."""
    ends = np.asarray(days, "datetime64[D]")
    of_each_day = ends.searchsorted(np.arange(ends[0], ends[-1] + 2 * DAY, DAY))
    ticks_a_day = np.datetime64(1, "D").astype(moments.dtype).astype(np.int64)
    since_first = moments.view(np.int64) // ticks_a_day  # a cast to days takes several times as long
    since_first -= ends[0].astype(np.int64)
    places = of_each_day.astype(np.min_scalar_type(len(ends))).take(since_first, mode="clip")
    places[np.isnat(moments)] = len(ends)
    return places


def _running(
    cohort: Cohort, measured: Measured, total: str, days: Moments, users: Sequence[Ints]
) -> Iterator[tuple[Floats, Flags]]:
    """After each day, these users' totals so far and whether they have one, updated in place."""
    values, places = measured.amounts.values, day_places(_known_on(cohort, measured.rows), days)
    places[~measured.used | np.isnan(values)] = len(days)
    size = sum(map(len, users))
    slots = np.full(cohort.main.stack.size, size, np.int32)  # the last one is for all other users
    slots[np.concatenate(users)] = np.arange(size, dtype=np.int32)
    sums, has_value = np.zeros(size + 1), np.zeros(size + 1, bool)
    by_day = split_by(places, len(days))
    release_memory()
    for due in by_day:
        owners = slots.take(measured.rows.owners_of(due)).astype(np.intp)
        has_value[owners] = True
        if total == "any":
            sums[owners[values[due] != 0]] = 1
        else:
            np.add.at(sums, owners, values[due] if total == "sum" else 1.0)
        yield sums, has_value


def _arrivals(cohort: Cohort, group: Group, days: Moments) -> tuple[Ints, Floats | None, Ints]:
    """A group's users and their covariate in order of joining, and where each day ends among them."""
    assert cohort.members.joined is not None and group.rows is not None
    users = group.rows[: group.rows.searchsorted(cohort.main.stack.size)]  # without the idle visitors
    order, ends = in_order(day_places(cohort.members.joined[users], days), len(days))
    return users[order], None if group.covariate is None else group.covariate[order], ends


def _per_user(cohort: Cohort, metric: Metric, prepared: Prepared, days: Moments) -> Iterator[list[Group]]:
    """The totals are kept by group and by the day of joining, so that a day's users are a slice of them."""
    found, groups = measure(cohort, metric), prepared.experiment.groups
    everyone = is_zero_without_rows(cohort, metric, found[0].rows.stack)
    users, covariates, ends = zip(*(_arrivals(cohort, group, days) for group in groups), strict=True)
    starts = np.cumsum([0, *map(len, users)])
    running = [
        _running(cohort, own, metric.total if own is found[0] else "sum", days, users) for own in found
    ]

    def known(place: int, today: int, totals: Sequence[tuple[Floats, Flags]]) -> Group:
        size, covariate = ends[place][today], covariates[place]
        own = slice(starts[place], starts[place] + size)
        values, *denominators = (sums[own].copy() for sums, _ in totals)
        group = Group(
            groups[place].name,
            values,
            rows=users[place][:size],
            covariate=None if covariate is None else covariate[:size],
            denominators=next(iter(denominators), None),
            scale=groups[place].scale,
        )
        group = group if everyone else group.subset(totals[0][1][own])
        if not prepared.is_padded:
            return group
        return padded(group, max(cohort.visitor_totals(days[today])[place], len(group.values)), cohort)

    for today, totals in enumerate(zip(*running, strict=True)):
        yield [known(place, today, totals) for place in range(len(groups))]
