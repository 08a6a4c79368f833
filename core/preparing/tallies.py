"""What became of every row of a metric's column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import count_codes
from ..experiment import Group
from ..notices import Gravity, Notice
from .checks import MANY
from .cohort import Cohort
from .rows import Cell, Reason, example_cells
from .samples import Prepared


@dataclass(frozen=True)
class Tally:
    """One group's rows: read = used + missing + unreadable + left out. A table of totals has its counts."""

    group: str
    source: str  # the group's file, if it has one, and else its name
    read: int
    used: int
    missing: int
    unreadable: int
    left_out: int
    zeroed: int  # blanks counted as zero, which are among the used
    values: int  # that are compared; users, when each one's rows are summed
    mean: float
    missing_cells: tuple[Cell, ...]
    unreadable_cells: tuple[Cell, ...]


def tally(cohort: Cohort, prepared: Prepared) -> tuple[Tally, ...]:
    rows, found = prepared.rows, []
    for place, group in enumerate(prepared.experiment.groups):
        is_own = rows.groups == place
        weights = None if rows.counts is None else rows.counts[is_own]
        counts = count_codes(rows.reasons.compress(is_own), len(Reason), weights)
        used, missing, unreadable = (
            int(counts[own]) for own in (Reason.USED, Reason.MISSING, Reason.UNREADABLE)
        )
        cells = [
            example_cells(rows.stack, prepared.column, np.flatnonzero(is_own & rows.having(reason)))
            if counts[reason] and prepared.column
            else ()
            for reason in (Reason.MISSING, Reason.UNREADABLE)
        ]
        read = int(counts.sum())
        figures = read, used, missing, unreadable, read - used - missing - unreadable, prepared.zeroed[place]
        found.append(Tally(group.name, source_of(cohort, place), *figures, group.size, _level(group), *cells))
    return tuple(found)


def source_of(cohort: Cohort, place: int) -> str:
    label = cohort.labels[place]
    if label == cohort.names[place]:
        return label
    return cohort.main.stack.parts[cohort.shape.labels.names.index(label)].table.title


def _level(group: Group) -> float:
    if group.denominators is None:
        return float(np.average(group.values, weights=group.counts))
    return group.level


def metric_notices(prepared: Prepared, is_expected: bool) -> Iterator[Notice]:
    """`is_expected` says that blanks are part of the table's shape."""
    groups, column = prepared.experiment.groups, prepared.experiment.metric
    unreadable = prepared.rows.by_group(prepared.rows.having(Reason.UNREADABLE), len(groups))
    if any(unreadable):
        is_many = sum(unreadable) > MANY / 5 * sum(group.size for group in groups)
        each = tuple(zip((group.name for group in groups), unreadable, strict=True))
        yield Notice.of("unreadable_cells", Gravity.CAUTION if is_many else Gravity.DETAIL, each=each)
    if sum(prepared.zeroed) and not is_expected:
        yield Notice.of("blanks_as_zero", Gravity.DETAIL, values=sum(prepared.zeroed))
    if len(prepared.signs - {"", "%"}) > 1:
        yield Notice.of("mixed_currencies", Gravity.CAUTION, metric=column)
    if "%" in prepared.signs and len(prepared.signs) > 1:
        yield Notice.of("some_percent_signs", Gravity.CAUTION, metric=column)
