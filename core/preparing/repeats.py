"""Rows that repeat an earlier one of the same user exactly, as a bad join or a double export makes them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import InputError, Question
from ..formats import counted, listed
from ..guessing import words
from ..guessing.columns import Columns
from ..guessing.stack import has_times
from ..threads import in_parallel
from .collecting import dense_codes, positions
from .rows import Reason, Rows
from .splits import ALPHA, p_independent


@dataclass(frozen=True)
class Repeats:
    rows: int = 0
    are_suspect: bool = False  # a user may well buy the same thing twice


def settle_repeats(
    rows: Rows, columns: Columns, known: list[object], names: list[str], users: Ints, drop: bool | None
) -> Repeats:
    """`known` columns are the same for all of a user's rows. `users` has the size of each group."""
    repeats = _find(rows, columns, known)
    if not len(repeats):
        return Repeats()
    size = len(names)
    _, first = np.unique(rows.owners_of(repeats), return_index=True)
    found = judge_repeats(
        columns,
        known,
        dict(zip(names, rows.by_group(repeats, size), strict=True)),
        np.array([rows.by_group(repeats[first], size), users]),
        is_timed=rows.moments is not None and has_times(rows.moments),
        drop=drop,
        first=f", the first on {rows.stack.place(int(repeats[0]))}",
    )
    if drop:
        rows.leave_out(repeats, Reason.REPEATS_AN_EARLIER_ROW)
    return found


def judge_repeats(
    columns: Columns,
    known: list[object],
    rows: dict[str, int],
    users: Ints,
    *,
    is_timed: bool,
    drop: bool | None,
    first: str = "",
) -> Repeats:
    """`rows` has each group's repeats. `users` has its users with any, and below them all its users."""
    has_own_id = any(words.identifies(own.title, words.ORDER | {"event"}) for own in columns.values())
    are_suspect = has_own_id or is_timed
    if not are_suspect and columns.measures(*known) and len(rows) > 1:
        are_suspect = p_independent(np.array([users[0], users[1] - users[0]])) < ALPHA
    if are_suspect and drop is None:
        raise Question(
            f"The table has {counted(sum(rows.values()), 'exact repeat')} of an earlier row of the same user "
            f"({listed([f'{count:,} in {name}' for name, count in rows.items()])}){first}. "
            "Were they exported twice?",
            "drop_repeated_rows",
            {True: "Yes, count each once", False: "No, each is real"},
        )
    return Repeats(sum(rows.values()), are_suspect)


def _find(rows: Rows, columns: Columns, known: list[object]) -> Ints:
    """Column by column, the most varied first, so that few rows are left for the others."""
    is_left = rows.used
    others = sorted(columns.without(*known), key=lambda own: -len(own.sample))
    for column in [own for own in others if own.is_measure][:1]:
        with suppress(InputError):
            is_left = _may_repeat(rows, rows.stack.numbers(column.name).values)
    left = positions(is_left)
    keys = rows.owners_of(left)
    for column in filter(lambda own: own.sample, others):
        is_repeated = np.bincount(keys)[keys] > 1
        left, keys = left[is_repeated], keys[is_repeated]
        if not len(left):
            return left
        keys = dense_codes(keys.astype(np.int64) * 2**32 + rows.stack.codes(column.name, left))
    return np.delete(left, np.unique(keys, return_index=True)[1])


def _may_repeat(rows: Rows, values: Floats) -> Flags:
    """The rows of users who have a value twice. Sorting numbers is far quicker than comparing cells."""
    owners, used = rows.owners, rows.used
    assert owners is not None
    rough = np.clip(values, -1e38, 1e38).astype(np.float32)
    rough += 0  # which leaves zero one sign
    rough[np.isnan(rough)] = np.inf
    pairs = owners.astype(np.int64) << 32
    pairs |= rough.view(np.uint32)
    pairs.partition(len(pairs) // 2)
    in_parallel(np.ndarray.sort, np.split(pairs, [len(pairs) // 2]))
    has_twice = np.zeros(owners.max() + 2, bool)  # the last is for no owner
    has_twice[pairs[1:][pairs[1:] == pairs[:-1]] >> 32] = True
    return has_twice.take(owners) & used
