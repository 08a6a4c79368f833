"""What becomes of each row of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..arrays import Flags, Ints, Moments, count_codes
from ..formats import quoted
from ..guessing.stack import Stack

EXAMPLE_CELLS = 5


class Reason(IntEnum):
    """Why a row is left out. Each name, in lower case and with spaces, is what a download says."""

    USED = 0
    FILTERED_OUT = 1
    NO_GROUP = 2
    GROUP_LEFT_OUT = 3
    USER_IN_SEVERAL_GROUPS = 4
    REPEATS_AN_EARLIER_ROW = 5
    USER_NOT_ASSIGNED = 6
    USER_LEFT_OUT = 7
    BEFORE_THE_USER_JOINED = 8
    AFTER_THE_WINDOW = 9
    NO_USER_TO_JOIN_BY = 10
    NOT_OF_THIS_METRIC = 11
    TOTAL_OF_THE_ROWS_ABOVE = 12
    MISSING = 13
    UNREADABLE = 14

    @property
    def text(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Cell:
    place: str  # "line 7"
    text: str

    def __str__(self) -> str:
        return f"{self.place} ({quoted(self.text)})" if self.text else self.place


@dataclass(frozen=True, eq=False)
class Rows:
    """The arrays have an entry for each row of the stack."""

    stack: Stack
    groups: Ints  # a place among the groups, control first; -1 for none
    reasons: Ints
    # The assignment's row that stands for this row's user, or -1. None when every row stands for itself.
    owners: Ints | None = None
    counts: Ints | None = None  # how many rows it stands for, in a frequency table
    moments: Moments | None = None

    @property
    def used(self) -> Flags:
        return self.having(Reason.USED)

    @property
    def lost(self) -> Flags:
        """The rows that would be used if they had a value."""
        return self.reasons >= Reason.MISSING.value

    def having(self, reason: Reason) -> Flags:
        return self.reasons == reason.value  # NumPy would widen the rows to compare them with an enum

    def leave_out(self, chosen: Flags | Ints, reason: Reason) -> None:
        """While the rows are being sorted out. The first reason found is the one that is kept."""
        self.reasons[chosen] = np.where(self.reasons[chosen] == Reason.USED, reason, self.reasons[chosen])

    def owners_of(self, rows: Ints) -> Ints:
        return rows if self.owners is None else self.owners.take(rows)

    def by_group(self, chosen: Flags | Ints, size: int) -> tuple[int, ...]:
        """How many of the chosen rows each of so many groups has."""
        weights = None if self.counts is None else self.counts[chosen]
        return tuple(count_codes(self.groups[chosen], size, weights).tolist())

    def set_aside(self) -> Iterator[tuple[Reason, Ints]]:
        """The rows left out for each reason but a missing value, or belonging to another metric."""
        for reason in map(Reason, np.flatnonzero(count_codes(self.reasons, Reason.MISSING)).tolist()):
            if reason not in (Reason.USED, Reason.NOT_OF_THIS_METRIC):
                yield reason, np.flatnonzero(self.having(reason))


def example_cells(stack: Stack, column: str, rows: Ints) -> tuple[Cell, ...]:
    if stack.is_remote:
        return ()
    rows = rows[:EXAMPLE_CELLS]
    texts = stack.text(column, rows).to_pylist()
    return tuple(
        Cell(stack.place(int(row)), (text or "").strip()) for row, text in zip(rows, texts, strict=True)
    )
