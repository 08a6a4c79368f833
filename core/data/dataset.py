"""A table, read as an experiment."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..errors import InputError
from ..experiment import Experiment, Group, RowKind
from ..formats import quoted
from . import cells, limits, names
from .accounting import Tally, skipped_lines
from .assembly import Assembly
from .choices import LAYOUTS, NO_COLUMN, Choices
from .dates import Dates, read_dates
from .export import Export, Treated
from .groups import split
from .guesses import Roles, assign_roles
from .profiles import Profiles, measures, profile
from .sheets import arrange
from .table import Table
from .users import has_repeats

BLANK_LABEL = "(blank)"
UNNAMED_METRIC = "value"
MOST_DAYS_IN_A_TEST = 4_000
FREQUENCY_COLUMNS = 5


@dataclass(frozen=True, eq=False)
class Dataset:
    experiment: Experiment
    table: Table
    choices: Choices  # with the guesses filled in; may name files, so it stays out of links
    asked: Choices  # as given
    tallies: tuple[Tally, ...]  # one for each group
    notes: tuple[str, ...]  # the lines skipped and sample cells, which stay out of links too
    shared_users: int  # how many are in more than one group
    has_repeat_users: bool
    roles: Roles
    profiles: Profiles

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """The columns that could be the metric, this one included. Empty when each column is a group."""
        roles = self.roles
        if roles.layout == "column-per-group":
            return ()
        found = {column.name for column in measures(self.profiles, roles.group, roles.count, roles.unit)}
        shared = set.intersection(*(set(sheet.names) for sheet in self.table.sheets))
        return tuple(name for name in self.table.names if name in found & shared or name in roles.values)

    @cached_property
    def likely_outcomes(self) -> list[str]:
        """The metrics in the order to offer them: this one, then by name, then from the last column back."""

        def rank(name: str) -> tuple[bool, ...]:
            return (
                name not in self.roles.values,
                names.mentions(name, names.EARLIER),
                not names.mentions(name, names.METRIC),
            )

        return sorted(self.metrics, key=lambda name: (rank(name), -self.metrics.index(name)))

    @cached_property
    def number_columns(self) -> tuple[str, ...]:
        """Every column of numbers, in case the metric was taken for an id."""
        return tuple(
            name for name, column in self.profiles.items() if column.is_number and name != self.roles.group
        )

    @cached_property
    def count_columns(self) -> tuple[str, ...]:
        """The columns that could count the values of a frequency table, which has few columns."""
        is_narrow = len(self.table.names) <= FREQUENCY_COLUMNS
        found = [name for name in self.covariate_columns if is_narrow and self.profiles[name].is_whole]
        return tuple(dict.fromkeys(filter(None, [self.roles.count, *found])))

    @cached_property
    def unit_columns(self) -> tuple[str, ...]:
        """The columns that could name users: ids, and text with many different values."""
        if self.roles.count or self.roles.layout == "column-per-group":
            return ()
        return tuple(
            name
            for name, column in self.profiles.items()
            if name not in (*self.roles.values, self.roles.group)
            and (
                name == self.roles.unit
                or names.is_id(name)
                or not (column.labels or column.is_date or name in self.metrics)
            )
        )

    @cached_property
    def covariate_columns(self) -> tuple[str, ...]:
        """The other numeric columns, those named as earlier measures first."""
        others = [name for name in self.metrics if name not in self.roles.values]
        return tuple(sorted(others, key=lambda name: not names.mentions(name, names.EARLIER)))

    @cached_property
    def segment_columns(self) -> tuple[str, ...]:
        taken = (*self.roles.values, self.roles.group, self.roles.count, self.roles.unit)
        found = []
        for name, column in self.profiles.items():
            if name not in taken and column.labels and not column.is_date:
                labels, codes = self.segments(name)
                splits_a_group = any(np.ptp(codes[group.rows]) for group in self.experiment.groups)
                if len(labels) <= min(limits.SEGMENTS, self.table.size / 2) and splits_a_group:
                    found.append(name)
        return tuple(found)

    @cached_property
    def date_columns(self) -> tuple[str, ...]:
        return _date_columns(self.profiles, self.roles)

    def with_metric(self, name: str) -> Dataset:
        """The same groups and users, with another column as the metric."""
        if name == self.experiment.metric:
            return self
        if not self.metrics:
            raise InputError("Each column is a group here, so there is no other metric.")
        metric = self.table.find(name)
        covariate = None if metric == self.roles.covariate else self.roles.covariate
        choices = replace(self.choices, metric=metric, covariate=covariate, decimal=self.asked.decimal)
        return _load(
            self.table, self.profiles, replace(choices, keep_shared_users=self.asked.keep_shared_users)
        )

    def segments(self, column: str) -> tuple[tuple[str, ...], Ints]:
        """The column's labels, and a code for every table row, to be indexed by `Group.rows`."""
        labels = self.profiles[self.table.find(column)].labels
        if labels is None:
            raise InputError(f"The column {quoted(column)} has too many different values to be segments.")
        if labels.codes.min() >= 0:
            return labels.names, labels.codes
        return (*labels.names, BLANK_LABEL), np.where(
            labels.codes < 0, np.int8(len(labels.names)), labels.codes
        )

    def dates(self, column: str, day_first: bool | None = None) -> Dates:
        """A day for every table row; NaT where blank."""
        order = self.choices.day_first if day_first is None else day_first
        return read_dates(self.table, self.table.find(column), order)

    def export(self, treated: Treated, *, flagged_only: bool = False, limit: int | None = None) -> pa.Table:
        """The rows used, with `treated`: for each group, its flags and its treated values (NaN if removed).

        With one value per user, a user's first row stands for them. `limit` keeps the most extreme rows.
        """
        return self._export(treated).arrow(flagged_only, limit)

    def export_csv(
        self, treated: Treated, *, flagged_only: bool = False, zipped_as: str | None = None
    ) -> bytes:
        """A CSV file; or, given a name for it, a zip file that holds it."""
        return self._export(treated).csv(flagged_only, zipped_as)

    def _export(self, treated: Treated) -> Export:
        return Export(self.table, self.roles, self.experiment, treated)

    def accounting_lines(self) -> list[str]:
        """What was read and how, for the command."""

        def stated(label: str, value: object, *fields: str) -> str:
            is_guess = all(getattr(self.asked, field) is None for field in fields)
            return f"{label}: {value}{' (guessed)' if is_guess else ''}"

        roles, lines = self.roles, []
        if roles.layout != "column-per-group":
            lines.append(stated("Metric", roles.values[0], "metric"))
        if roles.group:
            lines.append(stated("Group column", roles.group, "group"))
        else:
            lines.append(stated("Layout", LAYOUTS[roles.layout].lower(), "layout", "columns"))
        if len(self.tallies) > 1:
            lines.append(stated("Control", self.choices.control, "control"))
        if roles.count:
            lines.append(stated("Count column", roles.count, "count"))
        if self.has_repeat_users:
            lines.append(stated("User column", roles.unit, "unit") + f", one value per {self.choices.per}")
        if self.choices.decimal == "comma":
            lines.append(stated("Decimal mark", "comma", "decimal"))
        if not self.choices.header:
            lines.append(stated("Header", "none", "header"))
        return [
            *lines,
            stated("Rows are", self.choices.rows_are, "rows_are"),
            *map(str, self.tallies),
            *self.notes,
        ]


def load(table: Table, choices: Choices = Choices()) -> Dataset:  # noqa: B008 (frozen)
    """Read the table as an experiment, guessing what `choices` leaves open."""
    table = arrange(table, choices.sheet, choices.header)
    return _load(table, profile(table), choices)


def _load(table: Table, profiles: Profiles, asked: Choices) -> Dataset:
    roles = assign_roles(table, profiles, asked)
    if asked.per == "unit" and roles.unit is None:
        raise InputError("One value per user needs a user column, and there is none.")
    assembly = Assembly(table, roles, split(table, roles, asked.control), asked)
    roles = assembly.roles
    groups = tuple(built.group for built in assembly.built)
    tallies = tuple(built.tally for built in assembly.built)
    pairs = zip(groups, tallies, strict=True)
    repeats = assembly.users is not None and any(group.unit_count < tally.used for group, tally in pairs)
    if not repeats:
        groups = tuple(replace(group, units=None) for group in groups)

    is_wide = roles.layout == "column-per-group"
    has_header = any(sheet.header for sheet in table.sheets)
    is_named = (
        not is_wide
        and has_header
        and all(_named_alike(sheet.header, roles.values[0]) for sheet in table.sheets)
    )
    metric = roles.values[0] if is_named else UNNAMED_METRIC
    has_currency = any(column.units - {"", "%"} for column in assembly.numbers.values())
    rows_are = asked.rows_are or _guess_rows(table, profiles, roles, groups, has_currency)
    experiment = Experiment(
        metric, groups, tuple(assembly.notices), rows_are, roles.unit if repeats else None, roles.covariate
    )
    choices = replace(
        asked,
        metric=None if is_wide else roles.values[0],
        columns=roles.values if is_wide else None,
        group=roles.group,
        control=tallies[0].source,
        unit=roles.unit or NO_COLUMN,
        per=asked.per or "row",
        count=roles.count or NO_COLUMN,
        covariate=roles.covariate,
        rows_are=rows_are,
        layout=roles.layout,
        header=asked.header if len({bool(sheet.header) for sheet in table.sheets}) > 1 else has_header,
        decimal=asked.decimal or assembly.decimal,
        blanks_as_zero=bool(asked.blanks_as_zero),
        keep_shared_users=not assembly.drops_shared_users if assembly.users else asked.keep_shared_users,
    )
    notes = (
        *(line for tally in tallies for line in tally.examples()),
        *assembly.notes,
        *skipped_lines(table),
    )
    shared = assembly.users.shared_count if assembly.users else 0
    cells.release_memory()
    return Dataset(experiment, table, choices, asked, tallies, notes, shared, repeats, roles, profiles)


def _named_alike(header: tuple[str, ...] | None, name: str) -> bool:
    """False where files head the column differently, as with "control" and "test"."""
    return header is None or names.key(name) in map(names.key, header)


def _date_columns(profiles: Profiles, roles: Roles) -> tuple[str, ...]:
    return tuple(name for name, column in profiles.items() if name not in roles.values and column.is_date)


def _guess_rows(
    table: Table, profiles: Profiles, roles: Roles, groups: tuple[Group, ...], has_currency: bool
) -> RowKind:
    if any(names.identifies(name, names.ORDER) for name in table.names):
        return "orders"
    if (
        roles.unit is None
        and roles.count is None
        and all(len(group.values) < MOST_DAYS_IN_A_TEST for group in groups)
    ):
        for name in _date_columns(profiles, roles):
            try:
                days = read_dates(table, name, day_first=True)  # either order tells days apart
            except InputError:
                continue
            if not any(has_repeats(days[group.rows]) for group in groups):
                return "days"
    is_money = has_currency or names.mentions(roles.values[0], names.MONEY | names.ORDER)
    return "orders" if is_money and all(group.values.all() for group in groups) else "users"
