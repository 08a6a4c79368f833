"""What each column holds, judged from its name and a sample of its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import cells, dates, limits, names, spellings
from .labels import Labels, read_labels
from .table import Table

SAMPLE_SIZE = 500


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    name: str

    @cached_property
    def sample(self) -> Counter[str]:
        """Filled cells from all over the column. Random, as a fixed stride can follow alternating groups."""
        rows = np.arange(self.table.size)
        sample = self._draw(rows)
        if sample.total() < SAMPLE_SIZE / 10 < len(rows) / 10:
            sample = self._draw(rows[~np.concatenate(list(map(cells.is_blank, self.table.parts(self.name))))])
        return sample

    def _draw(self, rows: np.ndarray) -> Counter[str]:
        drawn = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLE_SIZE), replace=False)
        return Counter(filter(None, cells.trimmed(self.table.text(self.name, drawn)).to_pylist()))

    @cached_property
    def present(self) -> dict[str, int]:
        return {cell: count for cell, count in self.sample.items() if not spellings.is_missing(cell)}

    def _mostly(self, test: Callable[[str], object]) -> bool:
        some = list(self.present.items())[:100]
        return 2 * sum(count for cell, count in some if test(cell)) > sum(count for _, count in some)

    @cached_property
    def is_date(self) -> bool:
        is_named = names.is_date(self.name) or (
            names.mentions(self.name, frozenset({"time"})) and self._mostly(lambda cell: len(cell) >= 10)
        )
        return self._mostly(lambda cell: dates.is_date(cell, is_named))

    @cached_property
    def is_number(self) -> bool:
        return self._mostly(lambda cell: spellings.is_number(cell) or spellings.is_truth(cell))

    @cached_property
    def is_whole(self) -> bool:
        pattern = r"[0-9]+(?:[.,]0+)?|[0-9]{1,3}(?:[.,'\s][0-9]{3})+"
        return self._mostly(lambda cell: re.fullmatch(pattern, cell))

    @cached_property
    def is_binary(self) -> bool:
        return all(
            re.fullmatch(r"[01](?:[.,]0+)?", cell) or spellings.is_truth(cell) for cell in self.present
        )

    @cached_property
    def looks_like_id(self) -> bool:
        """Whether the values count the rows, or are long whole numbers of one length that never repeat."""
        if names.mentions(self.name, names.METRIC | names.CONTROL | names.TEST) or not self.is_whole:
            return False
        sheet = self.table.sheets[0]
        first = cells.texts_at(sheet.column(self.name), range(min(sheet.size, 50)))
        if len(first) > 2 and all(re.fullmatch("[0-9]{1,18}", cell) for cell in first):
            steps = np.diff([int(cell) for cell in first])
            if (steps == 1).all():
                return True
        lengths = set(map(len, self.present))
        return len(self.present) == self.sample.total() >= 20 and len(lengths) == 1 and min(lengths) >= 7

    @cached_property
    def is_measure(self) -> bool:
        """Whether it could be a metric: numbers, but no id, date or period."""
        return self.is_number and not (names.is_id(self.name) or names.is_date(self.name) or self.is_date)

    @cached_property
    def labels(self) -> Labels | None:
        """Its labels, when they are few enough to be groups."""
        if len({names.key(cell) for cell in self.sample}) > 2 * limits.GROUPS:
            return None
        return read_labels(self.table, self.name, limits.GROUPS)


Profiles = dict[str, Profile]


def profile(table: Table) -> Profiles:
    return {name: Profile(table, name) for name in table.names}


def measures(profiles: Profiles, *taken: object) -> list[Profile]:
    """The columns that could be the metric. One that only looks like an id serves when there is no other."""
    found = [column for column in profiles.values() if column.name not in taken and column.is_measure]
    return [column for column in found if not column.looks_like_id] or found
