"""Who stands behind the rows, when a user may have several."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Flags, Ints
from . import cells, spellings
from .table import Table

Fingerprints = NDArray[np.uint64]

# A random multiplier for each place in an id (multilinear hashing). Two ids collide once in 2**56 at worst.
MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=1024, dtype=np.uint64) * np.uint64(2) + np.uint64(
    1
)
ROUNDED_ID = r"[0-9](?:[.,][0-9]{1,8})?E\+[0-9]+"  # what a spreadsheet leaves of a long id
NO_ID = rf"{spellings.MISSING}|\(not set\)|{ROUNDED_ID}"


@dataclass(frozen=True, eq=False)
class Users:
    codes: Ints  # a code for every table row; a row without an id is a user of its own
    is_shared: Flags  # for each code, whether the user is in more than one group
    count: int  # how many users the groups hold in all

    @property
    def shared_count(self) -> int:
        return int(np.count_nonzero(self.is_shared))


def find_users(table: Table, name: str, group_codes: Ints) -> Users | None:
    """None when no id occurs twice. `group_codes` has each row's group, or -1."""
    prints = fingerprints(table, name)
    unknown = np.concatenate(
        [cells.is_blank(part) | cells.matching_words(part, NO_ID) for part in table.parts(name)]
    )
    prints[unknown] = (np.flatnonzero(unknown) + 1).astype(np.uint64) * MULTIPLIERS[-1]
    if not has_repeats(prints):
        return None
    codes, size = dense_codes(prints)
    groups_seen = np.zeros(size, np.int8)
    for group in range(int(group_codes.max()) + 1):
        groups_seen[codes[group_codes == group]] += 1  # NumPy adds once to a repeated index
    return Users(codes, groups_seen > 1, int(np.count_nonzero(groups_seen)))


def dense_codes(values: cells.Array) -> tuple[Ints, int]:
    """Codes from 0 in order of first appearance, so that a result does not depend on how ids are spelled."""
    coded = cells.to_arrow(values).dictionary_encode()
    return cells.to_numpy(coded.indices), len(coded.dictionary)


def has_repeats(values: cells.Array) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] == ordered[:-1]).any())


def fingerprints(table: Table, name: str) -> Fingerprints:
    """Eight bytes for each cell, far less than a hash table of long ids takes."""
    parts = table.parts(name)
    if all(pa.types.is_integer(part.type) and not part.null_count for part in parts):
        return np.concatenate([cells.to_numpy(part) for part in parts], dtype=np.uint64, casting="unsafe")
    return np.concatenate([cells.each(part, _fingerprint) for part in parts])


def _fingerprint(text: cells.Cells) -> Fingerprints:
    data, offsets = cells.to_bytes(text)
    lengths = np.diff(offsets)
    prints = np.zeros(len(text), np.uint64)
    for place in range(min(int(lengths.max(initial=0)), len(MULTIPLIERS))):
        letters = data.take(offsets[:-1] + place, mode="clip") * (lengths > place)
        prints += letters * MULTIPLIERS[place]
    return prints
