"""Which column names the users, and which says when they joined."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..errors import InputError, Question
from ..formats import quoted
from ..metrics import NO_COLUMN
from ..spec import MOST_DAYS
from . import words
from .columns import Column

SAMPLED_ROWS = 100_000
FEWEST_REPEATS = 10  # that many stay within their groups by chance once in a thousand times
FEWEST_VALUES = 3  # a group; so few describe the group itself
SURELY_USERS = 8  # values a group; fewer might be the creatives of a campaign
MIXED_SHARE = 0.1


def guess_unit(free: Sequence[Column], group_codes: Ints, measures: int) -> Column | None:
    """By name; or, whatever its name, a column whose values repeat, but only within a group."""
    free = [own for own in free if own.sample and not own.is_date and not words.is_date(own.title)]
    if named := [own for own in free if words.is_user(own.title) and not _is_attribute(own)]:
        return min(named, key=lambda own: not words.mentions(own.title, "user visitor"))
    free = [own for own in free if not words.identifies(own.title, words.ORDER) and not own.is_binary]
    varied = [own for own in free if len(own.sample) > 2 * FEWEST_VALUES or words.is_id(own.title)]
    could_be = [own for own in varied if not own.is_number or (own.is_whole and not own.is_measure)]
    if free and free[0].stack.is_remote:
        _ask_for_unit([own for own in could_be if words.is_id(own.title) or not own.seen_labels])
        return None
    if measures > 1:  # ids come among the first columns
        could_be += [own for own in varied if own.is_measure and own.is_whole and _has_serial_numbers(own)][
            :3
        ]
    found = {own: count for own in could_be if (count := _nested_values(own, group_codes))}
    if not found:
        return next((own for own in free if _is_plain_id(own) and _is_unique(own, group_codes)), None)
    column = min(found, key=lambda own: (not words.is_id(own.title), found[own]))  # users, not their sessions
    if words.is_id(column.title) or (not column.is_number and found[column] >= SURELY_USERS):
        return column
    raise Question(
        f"The values of {quoted(column.name)} repeat, each within one group. Does it name the users?",
        "unit",
        {
            column.name: "Yes, rows with the same value belong together",
            NO_COLUMN: "No, each row stands alone",
        },
    )


def _ask_for_unit(could_be: Sequence[Column]) -> None:
    """Only a pass over all of a remote table would show whose values repeat, so the user is asked."""
    if could_be:
        options = {own.name: own.name for own in could_be} | {NO_COLUMN: "None: each row stands alone"}
        raise Question("Which column names the users?", "unit", options)


def _is_attribute(column: Column) -> bool:
    """A column "customer" of new and returning, or "member" of yes and no."""
    is_few = len(column.sample) <= 3 and column.sample.total() >= 30
    return is_few and not words.mentions(column.title, words.ID)


def _has_serial_numbers(column: Column) -> bool:
    return not words.mentions(column.title, words.OUTCOME) and not words.is_count(column.title)


def _is_plain_id(column: Column) -> bool:
    return words.is_only(
        column.title, words.ID, words.vocabulary("distinct anonymous anon device unit cookie")
    )


def _sampled(column: Column, group_codes: Ints) -> tuple[Ints, Ints]:
    """A code for each sampled value, and its row's group."""
    size = len(group_codes)
    rows = np.sort(np.random.default_rng(0).choice(size, min(size, SAMPLED_ROWS), replace=False))
    codes, groups = column.stack.codes(column.name, rows), group_codes[rows]
    known = (codes >= 0) & (groups >= 0)
    return np.unique(codes[known], return_inverse=True)[1], groups[known]


def _is_unique(column: Column, group_codes: Ints) -> bool:
    """Ids that start again in each group only number its rows."""
    values, _ = _sampled(column, group_codes)
    return (
        len(values) > 0 and values.max() + 1 > (1 - MIXED_SHARE / 2) * len(values) and not column.counts_rows
    )


def _nested_values(column: Column, group_codes: Ints) -> float:
    """How many values a group has, if they repeat and each keeps to its group; else 0."""
    values, groups = _sampled(column, group_codes)
    if not len(values):
        return 0
    group_count = len(np.unique(groups))
    pairs = np.unique(values * (int(groups.max()) + 1) + groups) // (int(groups.max()) + 1)
    rows_of, groups_of = np.bincount(values), np.bincount(pairs)
    repeats, per_group = len(values) - len(pairs), len(rows_of) / group_count
    is_nested = np.count_nonzero(groups_of > 1) <= MIXED_SHARE * np.count_nonzero(rows_of > 1)
    if words.mentions(column.title, words.ID):
        return per_group if repeats and is_nested and (per_group >= 2 or len(values) < FEWEST_REPEATS) else 0
    # In a lopsided test, the repeats of any column fall into the large group.
    chance = float(((np.bincount(groups) / len(groups)) ** 2).sum()) ** repeats
    is_evident = group_count > 1 and per_group > FEWEST_VALUES and chance <= 0.5**FEWEST_REPEATS
    return per_group if is_nested and is_evident else 0


def guess_date(free: Sequence[Column], field: str, is_needed: bool) -> Column | None:
    """The column that dates the rows. A doubt stops the analysis only where the date changes a number."""
    found = [
        own
        for own in free
        if own.is_date and not words.mentions(own.title, "birth dob last signup registration registered")
    ]
    if field == "date":
        found = [own for own in found if _blank_share(own) < MIXED_SHARE]
        starts = ("assign", "join", "expos", "enrol", "first")
        found = [
            own for own in found if any(word.startswith(starts) for word in words.words(own.title))
        ] or found
    if len(found) > 1 and is_needed:
        what = "each user joined the test" if field == "date" else "each event happened"
        options = {own.name: own.name for own in found} | {NO_COLUMN: "None of them"}
        raise Question(f"Which column says when {what}?", field, options)
    if is_needed or not found:
        return next(iter(found), None)
    try:
        first, last = found[0].stack.ends(found[0].name, are_moments=True)
    except InputError:
        return None
    return found[0] if last - first < np.timedelta64(MOST_DAYS, "D") else None


def _blank_share(column: Column) -> float:
    return column.stack.count(column.stack.is_blank(column.name)) / column.stack.size
