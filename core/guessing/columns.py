"""What each column could be, judged from its name and its values."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..formats import listing, quoted
from ..importing.names import key
from ..spec import MOST_GROUPS
from . import words
from .stack import Labels, Stack, label_key

MOST_LABELS = 3 * MOST_GROUPS  # some may be left out
FEW_COLUMNS = 50  # so many can all be read in full
EVENTS_PREFIX = "events."  # sets a column of the events apart from one of the same name among the users


@dataclass(frozen=True, eq=False)
class Column:
    stack: Stack
    name: str

    @property
    def title(self) -> str:
        """The name as the file has it."""
        return self.name.removeprefix(EVENTS_PREFIX)

    @cached_property
    def sample(self) -> Counter[str]:
        return self.stack.sample(self.name)

    @cached_property
    def kind(self) -> str:
        kinds = (profile.kind for profile in self.stack.profiles(self.name))
        return next((kind for kind in kinds if kind != "empty"), "empty")

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "flag")

    @cached_property
    def is_whole(self) -> bool:
        return all(own.is_whole for own in self.stack.profiles(self.name) if own.kind != "empty")

    @cached_property
    def is_binary(self) -> bool:
        return self.is_number and all(profile.is_binary for profile in self.stack.profiles(self.name))

    @cached_property
    def is_date(self) -> bool:
        """Numbers such as 45376 are dates only under a name that says so."""
        if self.kind != "number":
            return self.kind == "moment"
        is_time = words.mentions(self.title, "time") and min(map(len, self.sample)) >= 10
        is_named = words.is_date(self.title) or is_time
        return is_named and any(profile.could_be_moments for profile in self.stack.profiles(self.name))

    @cached_property
    def counts_rows(self) -> bool:
        """Whether the first values go up by one."""
        first = self.stack.first_cells(self.name) if 25 * len(self.sample) > self.sample.total() else []
        if len(first) < 3 or not all(re.fullmatch("[0-9]{1,18}", cell) for cell in first):
            return False
        return bool((np.diff([int(cell) for cell in first]) == 1).all())

    @cached_property
    def looks_like_id(self) -> bool:
        """Whether the values count the rows, or are long whole numbers of one length that never repeat."""
        if not self.is_whole or words.mentions(self.title, words.OUTCOME | words.CONTROL | words.TEST):
            return False
        lengths = set(map(len, self.sample))
        is_serial = len(self.sample) == self.sample.total() >= 20 and len(lengths) == 1 and min(lengths) >= 7
        return is_serial or self.counts_rows

    @cached_property
    def is_measure(self) -> bool:
        """Whether it could be a metric: numbers, but no id, date or period."""
        return self.is_number and not (words.is_id(self.title) or words.is_date(self.title) or self.is_date)

    @cached_property
    def seen_labels(self) -> tuple[str, ...]:
        """Its labels as far as the sample shows them, without reading the column. () if they are many."""
        seen = tuple({label_key(cell): cell for cell in self.sample}.values())
        if self.is_date or len(seen) > MOST_LABELS:
            return ()
        # One label may be all that is seen of a sorted or a lopsided column.
        is_worth_reading = len(self.stack.names) <= FEW_COLUMNS or words.is_group(self.title)
        is_open = len(seen) == 1 and not self.is_number and is_worth_reading
        return self.stack.labels(self.name).names if is_open else seen

    @property
    def labels(self) -> Labels | None:
        """Every row's label, when they are few."""
        labels = self.stack.labels(self.name) if self.seen_labels else None
        return labels if labels and len(labels.names) <= MOST_LABELS else None

    @property
    def own_titles(self) -> list[str]:
        """What each file that has a header calls it."""
        parts = (part for part in self.stack.parts if part.table.has_header and self.name in part.columns)
        return [part.columns[self.name] for part in parts]

    @cached_property
    def is_money(self) -> bool:
        has_sign = any(re.search(r"[$£€¥₹₽]", cell) for cell in self.sample)
        return (
            self.is_measure and not self.is_binary and (has_sign or any(map(words.is_money, self.own_titles)))
        )


class Columns(dict[str, Column]):
    """The columns of one stack, by name."""

    def __init__(self, stack: Stack) -> None:
        super().__init__((name, Column(stack, name)) for name in stack.names)
        self.stack = stack
        self.order_id = next((own for own in self.values() if words.identifies(own.title, words.ORDER)), None)

    def without(self, *taken: object) -> list[Column]:
        return [column for column in self.values() if column.name not in taken]

    def measures(self, *taken: object) -> list[Column]:
        """The columns that could be the metric. One that only looks like an id serves if no other does."""
        found = [column for column in self.without(*taken) if column.is_measure]
        return [column for column in found if not column.looks_like_id] or found


def look_up(columns: Iterable[Column], choice: str | int) -> Column | None:
    """The column with this name, in any case, or else at this position from 1."""
    columns = list(columns)
    if isinstance(choice, str):
        if exact := [column for column in columns if column.name == choice]:
            return exact[0]
        for spelled in (lambda own: own.name, lambda own: own.title, lambda own: EVENTS_PREFIX + own.title):
            if found := [column for column in columns if key(spelled(column)) == key(choice)]:
                return found[0]
    is_position = re.fullmatch("[0-9]{1,9}", str(choice)) and 1 <= int(choice) <= len(columns)
    return columns[int(choice) - 1] if is_position else None


def find(columns: Iterable[Column], choice: str | int) -> Column:
    columns = list(columns)
    if found := look_up(columns, choice):
        return found
    known = listing((column.name for column in columns), 30)
    raise InputError(f"There is no column {quoted(str(choice))}. The columns are {known}.")


def find_optional(columns: Iterable[Column], choice: str | int | None) -> Column | None:
    """None for a choice that was not made, and for "none"."""
    return None if choice is None or key(str(choice)) == "none" else find(columns, choice)
