"""Segments and dates, lined up with a metric's values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, Moments
from ..errors import InputError
from ..experiment import Experiment
from ..formats import quoted
from ..guessing.columns import Column
from ..preparing.cohort import Cohort, days_of
from ..preparing.rows import Rows
from ..preparing.samples import Prepared
from ..spec import MOST_GROUPS

BLANK_LABEL = "(blank)"
OFFERED_SEGMENTS = 12


def entries(cohort: Cohort, prepared: Prepared) -> Rows:
    """The table that `Group.rows` point into."""
    return cohort.main if prepared.is_per_user else prepared.rows


def lined_up(
    cohort: Cohort, prepared: Prepared, column: Column, cells: NDArray[Any], blank: object
) -> NDArray[Any]:
    """A column of either table, to be indexed by `Group.rows`. A user has the cell of their first event."""
    rows = entries(cohort, prepared)
    if rows.stack is column.stack:
        return cells
    if rows.stack is not cohort.main.stack:
        return cells[rows.owners]
    assert cohort.events is not None
    used = np.flatnonzero(cohort.events.used)
    if cohort.events.moments is not None:
        used = used[np.argsort(cohort.events.moments[used], kind="stable")]
    owners, first = np.unique(cohort.events.owners_of(used), return_index=True)
    found = np.full(rows.stack.size, blank, cells.dtype)
    found[owners] = cells[used[first]]
    return found


def check_every_user_has_a_row(prepared: Prepared, what: str) -> None:
    if prepared.is_padded:
        raise InputError(
            f"{what} need a row for every user, and the visitors who bought nothing are only counted."
        )


def segments(cohort: Cohort, prepared: Prepared, column: Column) -> tuple[tuple[str, ...], Ints]:
    """Only the labels that the metric's values have."""
    check_every_user_has_a_row(prepared, "Segments")
    names = segment_names(column)
    codes = lined_up(cohort, prepared, column, column.stack.label_cells(column.name), -1) % len(names)
    return present(column, names, codes, prepared.experiment)


def _too_many(column: Column) -> InputError:
    return InputError(f"The column {quoted(column.name)} has too many different values to be segments.")


def segment_names(column: Column) -> tuple[str, ...]:
    if column.labels is None:
        raise _too_many(column)
    return *column.labels.names, BLANK_LABEL


def present(
    column: Column, names: tuple[str, ...], codes: Ints, experiment: Experiment
) -> tuple[tuple[str, ...], Ints]:
    is_present = np.zeros(len(names), bool)
    for own in experiment.by_group(codes):
        is_present[own] = True
    if is_present.sum() > MOST_GROUPS + 1:
        raise _too_many(column)
    places = np.maximum(np.cumsum(is_present) - 1, 0).astype(np.int8)
    return tuple(name for name, has_it in zip(names, is_present, strict=True) if has_it), places[codes]


def segment_columns(cohort: Cohort, prepared: Prepared) -> tuple[str, ...]:
    groups, found = prepared.experiment.groups, []
    for column in cohort.shape.tables.columns if not prepared.is_padded else ():
        is_free = column.name not in (*cohort.shape.taken, prepared.column)
        if is_free and 1 < len(column.seen_labels) <= 2 * OFFERED_SEGMENTS:
            try:
                labels, codes = segments(cohort, prepared, column)
            except InputError:
                continue
            is_few = len(labels) <= min(OFFERED_SEGMENTS, sum(len(group.values) for group in groups) / 2)
            if is_few and any(np.ptp(codes[group.rows]) for group in groups):
                found.append(column.name)
    return tuple(found)


def dates(cohort: Cohort, prepared: Prepared, column: Column | None) -> Moments:
    check_every_user_has_a_row(prepared, "Dates")
    rows, joined = entries(cohort, prepared), cohort.members.joined
    if joined is not None and prepared.is_per_user and (column is None or column.name == cohort.design.date):
        return days_of(joined)
    if column is not None:
        return days_of(
            lined_up(cohort, prepared, column, column.stack.moments(column.name), np.datetime64("NaT"))
        )
    if rows.moments is not None and (rows.stack is not cohort.main.stack or joined is not None):
        return days_of(rows.moments)
    if joined is None:
        raise InputError("The data has no column of dates.")
    return days_of(joined[rows.owners])
