"""Who stands behind the rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Flags, Ints, Moments, count_codes
from ..guessing.columns import Column
from ..importing import release_memory
from ..threads import in_parallel
from . import expressions
from .collecting import collect, frame, partition_keys, partitions, positions
from .rows import Reason, Rows

NO_USER = r"(?i)guest|anonymous|anon|unknown|undefined|nobody|logged.?out|-1|[0-]{8,}"
COMMONEST = 20  # a stand-in for "no user" is among so many of the commonest ids


@dataclass(frozen=True, eq=False)
class Codes:
    of_rows: Ints  # a place in `ids`; -1 for a row without one
    ids: pa.Array
    anonymous: int  # the rows whose id stands for nobody, such as "guest"


@dataclass(frozen=True, eq=False)
class Members:
    """The users of the test. Each is known by their first row, which owns their others."""

    rows: Ints
    joined: Moments | None  # by row of the table; at an owner's, the user's earliest moment
    shared: tuple[int, ...] = ()  # in each group, the users who are in another too
    shared_count: int = 0
    keeps_shared: bool = False
    overlap: bool = False  # whether most of a group is in another too, so that the ids can hardly be users
    has_repeats: bool = False  # whether a user has several rows

    def of(self, column: NDArray[Any]) -> NDArray[Any]:
        """The users' entries in a column of the table."""
        return column if len(column) == len(self.rows) else column[self.rows]


def code_ids(column: Column, ids: pa.ChunkedArray, groups: Ints) -> Codes | None:
    """None when no id occurs twice, which spares most tables the search for their users."""
    if not _has_repeats(ids.drop_null()):
        return None
    coded = ids.dictionary_encode()
    known = coded.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in coded.chunks])
    rows_of = count_codes(codes, len(known))
    repeated, anonymous = np.flatnonzero(rows_of > 1), 0
    for user in repeated[np.argsort(-rows_of[repeated], kind="stable")[:COMMONEST]].tolist():
        text = str(known[user].as_py())
        if stands_for_nobody(text, column, partial(_groups_of, user, codes, groups)):
            anonymous += int(rows_of[user])
            codes[codes == user] = -1
    return Codes(codes, known, anonymous)


def _has_repeats(ids: pa.ChunkedArray) -> bool:
    if pa.types.is_integer(ids.type):
        numbers = ids.to_numpy()
        ordered = numbers if (numbers[1:] >= numbers[:-1]).all() else np.sort(numbers)
        return bool((ordered[1:] == ordered[:-1]).any())
    return any(
        in_parallel(lambda part: len(ids.take(part).unique()) < len(part), partitions(partition_keys(ids)))
    )


def _groups_of(user: int, codes: Ints, groups: Ints) -> Ints:
    return groups[codes == user]


def stands_for_nobody(text: str, column: Column, its_groups: Callable[[], Ints]) -> bool:
    """A word such as "guest"; or, in several groups, a zero or any word among ids that have digits."""
    if re.fullmatch(NO_USER, text):
        return True
    is_numbered = sum(any(map(str.isdigit, cell)) for cell in column.sample) > 0.9 * len(column.sample)
    is_odd = text == "0" or (is_numbered and not any(map(str.isdigit, text)))
    return is_odd and len(groups := its_groups()) > 5 and groups.min() != groups.max()


def settle_shared(shared: Ints, sizes: Ints, keep: bool | None) -> tuple[bool, bool]:
    """Whether the groups overlap so much that the ids can hardly be users, and whether shared ones stay."""
    overlap = bool((2 * shared > sizes).any()) and int(shared.sum()) > 2
    return overlap, overlap if keep is None else keep


def find_members(
    rows: Rows, codes: Ints, assigned: Flags, size: int, keep_shared: bool | None, once: bool
) -> Members:
    """Gives `rows` their owners. A row without an id stays its own.

    A user in several groups is left out, unless kept: then in them all or, with `once`, in the first.
    """
    assert rows.owners is not None
    chosen = positions(assigned & (codes >= 0))
    dated = {} if rows.moments is None else {"moment": rows.moments[chosen]}
    found: dict[str, Any] = {"user": codes[chosen], "group": rows.groups[chosen], "row": chosen, **dated}
    parts = ({name: own[part] for name, own in found.items()} for part in partitions(found["user"]))
    found = collect(nw.concat([expressions.memberships(frame(**part)) for part in parts]))
    release_memory()
    users, groups = found["user"], found["group"]
    is_shared = np.bincount(users)[users] > 1
    shared, sizes = (np.bincount(own, minlength=size) for own in (groups[is_shared], groups))
    overlap, keeps_shared = settle_shared(shared, sizes, keep_shared)
    stays = ~is_shared | keeps_shared
    if keeps_shared and once:
        doubles = np.flatnonzero(is_shared)
        order = doubles[np.lexsort([found[key][doubles] for key in ("row", *dated, "user")])]
        stays[order[1:][np.diff(users[order]) == 0]] = False
    for group in range(size):
        owner_of = np.full(int(codes.max()) + 1, -1, np.int32)
        own = stays & (groups == group)
        owner_of[users[own]] = found["row"][own]
        in_group = chosen[rows.groups[chosen] == group]
        rows.owners[in_group] = owner_of[codes[in_group]]
    rows.leave_out(assigned & (rows.owners < 0), Reason.USER_IN_SEVERAL_GROUPS)
    joined, has_repeats = rows.moments, len(users) < len(chosen)
    if joined is not None and has_repeats:
        joined = joined.copy()
        joined[found["row"]] = found["moment"]
    standing = positions(rows.owners == np.arange(len(codes), dtype=np.int32))
    shared_count = len(np.unique(users[is_shared]))
    return Members(
        standing, joined, tuple(map(int, shared)), shared_count, keeps_shared, overlap, has_repeats
    )
