"""Tables whose rows are totals: frequency tables, visitors and conversions, and summaries of no use."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, Question
from ..formats import quoted
from ..metrics import NO_COLUMN
from . import words
from .columns import Column, Columns
from .remote import RemoteStack
from .stack import Stack

MOST_ROWS = 100_000  # of totals by group, day and segment
FEWEST_DAYS = 6  # to tell a running total by its values


def is_one_row_each(stack: Stack, columns: Sequence[Column], group: str | None, group_codes: Ints) -> bool:
    """Whether no two rows of a group agree in all these columns."""
    if isinstance(stack, RemoteStack):
        return not stack.has_equal_rows([*filter(None, [group]), *(own.name for own in columns)])
    rows = np.flatnonzero(group_codes >= 0)
    keys = group_codes[rows].astype(np.int64)
    for column in columns:
        keys = np.unique(keys * 2**32 + column.stack.codes(column.name, rows), return_inverse=True)[1]
    return len(np.unique(keys)) == len(rows)


def is_summary(columns: Columns, group: str | None, group_codes: Ints) -> bool:
    """Whether there is a row for each group, or for each group and day or segment."""
    if columns.stack.size > MOST_ROWS or any(map(words.is_user, columns)) or columns.order_id:
        return False
    keys = [own for own in columns.without(group) if not own.is_measure and not words.is_id(own.title)]
    dates = [own for own in keys if own.is_date and not any(map(_has_time, own.sample))]
    labels = [own for own in keys if 2 < 2 * len(own.seen_labels) <= columns.stack.size]
    return is_one_row_each(columns.stack, dates + labels, group, group_codes)


def _has_time(cell: str) -> bool:
    return ":" in cell.replace("00:00:00", "").replace("00:00", "") or (cell.isdecimal() and len(cell) >= 10)


def guess_count(
    columns: Columns, group: str | None, group_codes: Ints, taken: Sequence[object]
) -> Column | None:
    """A frequency table has no ids, and lists each value once for each group."""
    numbers = [own for own in columns.without(group) if own.is_measure]
    counts = [own for own in numbers if own.name not in taken and own.is_whole and words.is_count(own.title)]
    counts = [own for own in counts if not words.mentions(own.title, "sessions trials")]
    if not counts or len(numbers) < 2 or any(map(words.is_user, columns)) or columns.order_id:
        return None
    if is_summary(columns, group, group_codes):
        return None
    count, others = counts[0], columns.without(counts[0].name, group)
    is_plain = len(numbers) == 2 and not any(own.is_date or words.is_id(own.title) for own in others)
    is_named = words.mentions(count.title, words.COUNT) or any(own.is_binary for own in numbers)
    if is_plain and is_named and is_one_row_each(columns.stack, others, group, group_codes):
        return count
    raise Question(
        f"Does {quoted(count.name)} say how many times each row's value occurs, as in a frequency table?",
        "count",
        {count.name: "Yes, each row stands for that many", NO_COLUMN: "No, each row counts once"},
    )


def whole_numbers(column: Column) -> Floats:
    """Counts are whole, so a mark that leaves 1,200 open can only part thousands."""
    try:
        return column.stack.numbers(column.name).values
    except Question:
        cells = column.stack.text(column.name, np.arange(column.stack.size)).to_pylist()
        digits = [(cell or "").strip().replace(",", "").replace(".", "") for cell in cells]
        return np.array([float(own) if own.isdecimal() else np.nan for own in digits])


def fits_within(successes: Column, trials: Column) -> bool:
    is_count = successes.is_whole and not successes.is_money
    return is_count and not (whole_numbers(successes) > whole_numbers(trials)).any()


def check_no_spreads(columns: Columns) -> None:
    for column in columns.measures():
        if words.mentions(column.title, "sd std stdev stddev deviation variance var se sem stderr"):
            raise InputError(
                f"This is a summary with means and spreads ({quoted(column.name)}). "
                "Outliers cannot be found in "
                "one, nor users resampled. Export a row for each user, or a table of group, value and count."
            )


def check_no_running_total(column: Column, date: Column, group_codes: Ints) -> None:
    """Each day of a running total repeats the days before it, so they are no separate observations."""
    is_running = words.mentions(column.title, "cumulative cumul cum cumsum running ytd mtd")
    if not is_running:
        values = whole_numbers(column)
        order = np.argsort(date.stack.moments(date.name), kind="stable")
        series = [
            values[order][group_codes[order] == code] for code in np.unique(group_codes[group_codes >= 0])
        ]
        is_running = all(
            len(own) >= FEWEST_DAYS and (np.diff(own) >= 0).all() and own[-1] > len(own) / 2 * own[0] > 0
            for own in series
        )
    if is_running:
        raise InputError(
            f"{quoted(column.name)} is a running total: each day contains the days before it, "
            "so its rows are "
            "not separate observations. Give each group's final visitors and conversions, or each day's own."
        )
