"""What each choice could be changed to, for the controls that show the guesses."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..guessing import words
from ..guessing.columns import Column
from ..guessing.offers import Offers
from ..importing import Table
from ..metrics import is_given
from ..preparing.cohort import Cohort
from ..preparing.filtering import FilterKind, filter_kind
from ..preparing.tallies import source_of
from ..spec import LAYOUTS, Layout, Spec

FREQUENCY_COLUMNS = 5
MOST_LISTED = 200


@dataclass(frozen=True, eq=False)
class Candidates:
    spec: Spec  # with every guess filled in
    cohort: Cohort = field(repr=False)
    offers: Offers = field(repr=False)

    def column(self, choice: str) -> Column:
        return self.cohort.shape.tables.find(choice)

    @property
    def _main(self) -> list[Column]:
        return self.cohort.shape.tables.main.without(self.cohort.shape.tables.value)

    @property
    def _events(self) -> list[Column]:
        return list((self.cohort.shape.tables.events or {}).values())

    @property
    def names(self) -> tuple[str, ...]:
        """Every column, those of the events last."""
        own = tuple(column.name for column in self._main + self._events)
        return self.cohort.main.stack.parts[0].table.names if self.spec.layout == "column-per-group" else own

    @property
    def event_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self._events)

    @property
    def size(self) -> int:
        """The rows of the largest download."""
        return max(rows.stack.size for rows in (self.cohort.main, self.cohort.events) if rows)

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.cohort.shape.tables.read

    @property
    def used_tables(self) -> tuple[Table, ...]:
        tables = self.cohort.shape.tables
        stacks = (own.stack for own in (tables.main, tables.events, tables.visitors) if own)
        return tuple(dict.fromkeys(part.table for stack in stacks for part in stack.parts))

    @property
    def sheet_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(table.sheet for table in self.tables if table.sheet is not None))

    @property
    def has_header(self) -> bool:
        return any(table.has_header for table in self.used_tables)

    @property
    def layouts(self) -> tuple[Layout, ...]:
        is_several = len({part.table for part in self.cohort.main.stack.parts}) > 1
        return tuple(
            own for own in LAYOUTS if own != ("column-per-group" if is_several else "file-per-group")
        )

    @property
    def control_options(self) -> dict[str, str]:
        """Each value that `control` can take, with the text to show for it."""
        options = {label: source_of(self.cohort, place) for place, label in enumerate(self.cohort.labels)}
        return {label: options[label] for label in self.group_labels if label in options}

    @property
    def group_labels(self) -> tuple[str, ...]:
        """Those left out too."""
        return tuple(dict.fromkeys([*self.cohort.shape.labels.names[:MOST_LISTED], *self.cohort.labels]))

    @cached_property
    def metric_columns(self) -> tuple[str, ...]:
        """Every column of numbers, those that were taken for ids last."""
        if self.cohort.shape.tables.value:
            return ()
        numbers = [own for own in self._main + self._events if own.is_number and own.name != self.spec.group]
        return tuple(dict.fromkeys(column.name for column in self.offers.measures + numbers))

    @cached_property
    def covariate_columns(self) -> tuple[str, ...]:
        """Those named as earlier measures first."""
        taken = (self.spec.metrics[0].column, self.cohort.shape.tables.value)
        others = [column.name for column in self.offers.measures if column.name not in taken]
        return tuple(sorted(others, key=lambda name: not words.mentions(name, words.EARLIER)))

    @cached_property
    def count_columns(self) -> tuple[str, ...]:
        """A frequency table has few columns."""
        is_narrow = len(self._main) <= FREQUENCY_COLUMNS and self.spec.joined == "none"
        found = [name for name in self.covariate_columns if is_narrow and self.column(name).is_whole]
        return (str(self.spec.count), *found) if is_given(self.spec.count) else tuple(found)

    @cached_property
    def unit_columns(self) -> tuple[str, ...]:
        """Any column can name the users. The likeliest come first."""
        taken = (self.spec.group, self.spec.count, self.spec.metrics[0].column)
        found = [
            own for own in self._main if own.name not in taken and self.spec.layout != "column-per-group"
        ]
        found.sort(key=lambda own: (not words.is_id(own.title), own.is_measure or own.is_date))
        return tuple(column.name for column in found)

    @cached_property
    def date_columns(self) -> tuple[str, ...]:
        return tuple(
            own.name for own in self._main if own.is_date and own.name != self.spec.metrics[0].column
        )

    @cached_property
    def event_date_columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self._events if column.is_date)

    @property
    def has_repeat_users(self) -> bool:
        return self.cohort.members.has_repeats

    @property
    def can_sum_per_user(self) -> bool:
        return bool(
            self.has_repeat_users
            or self.cohort.events
            or self.cohort.visitors
            or self.spec.metrics[0].per == "unit"
        )

    @property
    def shared_users(self) -> int:
        return self.cohort.members.shared_count

    @property
    def repeated_rows(self) -> int:
        return self.cohort.repeats.rows if self.cohort.repeats else 0

    def filter_kind(self, column: str) -> FilterKind:
        return filter_kind(self.column(column))

    def filter_labels(self, column: str) -> tuple[str, ...]:
        """The commonest first. "" stands for a blank."""
        found = self.column(column)
        if found.labels is None:
            return tuple(cell for cell, _ in found.sample.most_common(MOST_LISTED))
        order = np.argsort(-found.labels.sizes(), kind="stable")
        blank = [""] if (found.labels.codes < 0).any() else []
        return (*(found.labels.names[code] for code in order), *blank)

    def filter_range(self, column: str) -> tuple[str, str]:
        """The lowest and highest value of a column of numbers or dates, as a filter spells them."""
        found = self.column(column)
        ends = found.stack.ends(found.name, found.is_date)
        low, high = (str(own.astype("datetime64[D]")) if found.is_date else f"{own:.15g}" for own in ends)
        return low, high
