"""Puts each group's values together, and accounts for the rows that give none."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, Question
from ..experiment import LARGEST_VALUE, Group
from ..formats import counted, quoted
from . import cells, limits, names
from .accounting import Tally, example_cells
from .choices import Choices, DecimalMark
from .groups import Member
from .guesses import Roles
from .numbers import NumberColumn, read_numbers
from .table import Table
from .users import ROUNDED_ID, Users, dense_codes, find_users

FEWEST_TERMS = 5  # with fewer, a value equals the sum of the others too easily by chance


class Assembly:
    """Reads the columns that have a role. `notices` may go into links; `notes` name lines, and may not."""

    def __init__(self, table: Table, roles: Roles, members: list[Member], choices: Choices) -> None:
        self.table, self.roles, self.choices = table, roles, choices
        self.notices: list[str] = []
        self.notes: list[str] = []
        self.group_codes = np.full(table.size, -1, np.int8)
        for code, member in enumerate(members):
            self.group_codes[member.rows] = code
        self.users = self._read_users(roles.unit) if roles.unit else None
        is_place = choices.unit is None and names.identifies(roles.unit or "", names.PLACE)
        if is_place and self.users and self.users.shared_count:  # stores serve every group: not randomised
            self.users, self.roles = None, replace(roles, unit=None)
        self.drops_shared_users = self.users is not None and self._settle_shared_users(self.users)
        self.numbers = {name: self._read(name) for name in roles.values}
        self.counts = self._read_counts(roles.count) if roles.count else None
        self.covariate = self._read(roles.covariate).values if roles.covariate else None
        self.built = [self._build(self._without_total(member)) for member in members]
        self._notice_losses()

    @property
    def decimal(self) -> DecimalMark | None:
        marks = {mark for column in self.numbers.values() for mark in column.marks}
        return marks.pop() if len(marks) == 1 else None

    def _read(self, name: str) -> NumberColumn:
        column = read_numbers(self.table, name, self.choices.decimal)
        absurd = np.flatnonzero((column.values > LARGEST_VALUE) | (column.values < -LARGEST_VALUE))
        if len(absurd):
            cell = example_cells(self.table, name, absurd)[0]
            kind = (
                "an infinite value" if np.isinf(column.values[absurd[0]]) else "a value too large to analyse"
            )
            raise InputError(
                f"The column {quoted(name)} holds {kind} on {cell}. Remove it or leave it blank."
            )
        if np.count_nonzero(column.unreadable) > np.count_nonzero(~np.isnan(column.values)):
            cell = example_cells(self.table, name, np.flatnonzero(column.unreadable))[0]
            raise InputError(f"The column {quoted(name)} does not hold numbers: see {cell}.")
        if len(column.units - {"", "%"}) > 1:
            self.notices.append(
                f"{name} mixes currencies. The amounts were read as they stand, not converted."
            )
        if "%" in column.units and len(column.units) > 1:
            self.notices.append(f"Only some values of {name} have a percent sign. Those were divided by 100.")
        return column

    def _read_counts(self, name: str) -> Ints:
        try:
            counts = self._read(name).values
        except Question:  # counts are whole, so the mark in 1,200 can only part thousands
            readings = [read_numbers(self.table, name, mark).values for mark in ("point", "comma")]
            counts = np.maximum(*readings)
        wrong = np.flatnonzero(~(counts >= 0) | (counts != np.floor(counts)))
        if len(wrong):
            cell = example_cells(self.table, name, wrong)[0]
            raise InputError(f"The counts in {quoted(name)} must be whole numbers from 0 up: see {cell}.")
        if counts.sum() > limits.TOTAL_COUNT:
            raise InputError(f"The counts in {quoted(name)} add up to more than {limits.TOTAL_COUNT:.0e}.")
        return counts.astype(np.int64)

    def _read_users(self, name: str) -> Users | None:
        parts = self.table.parts(name)
        if rounded := sum(int(cells.matching_words(part, ROUNDED_ID).sum()) for part in parts):
            self.notices.append(
                f"A spreadsheet has rounded {counted(rounded, 'id')} in {name}, so each of those rows counts "
                "as a user of its own. Export the ids as text to keep users' rows together."
            )
        return find_users(self.table, name, self.group_codes)

    def _settle_shared_users(self, users: Users) -> bool:
        """Whether to leave out the users seen in several groups. Says what was found."""
        if not users.shared_count:
            return False
        ids = f"{users.count:,} ids in {self.roles.unit}"
        found = f"{users.shared_count:,} of the {ids} are in more than one group"
        keep = self.choices.keep_shared_users
        if keep is None and 2 * users.shared_count > users.count:
            self.notices.append(
                f"{found}, as when each group numbers its own rows. All rows were kept, and the groups "
                "treated as separate people. If the same people were in both, the test was not "
                "randomised by user."
            )
            return False
        self.notices.append(f"{found}. Their rows were {'kept' if keep else 'left out'}.")
        return not keep

    def _without_total(self, member: Member) -> Member:
        """An unlabelled total would pass for the largest outlier."""
        values, rows = self.numbers[member.column].values, member.rows
        if len(rows) < 4 or self.choices.total_row is False:
            return member
        last = values[rows[-1]]
        for above in (values[rows[:-1]], values[: rows[-1]]):
            if (
                np.isclose(above.sum(where=~np.isnan(above)), last, rtol=1e-9, atol=0)
                and np.count_nonzero(above > 0) >= FEWEST_TERMS
            ):
                break
        else:
            return member
        place = self.table.place(rows[-1])
        if self.choices.total_row is None:
            raise Question(
                f"The value of {quoted(member.column)} on {place} equals the sum of those above it. "
                "Is it a total?",
                "total_row",
                {True: "Yes, leave it out", False: "No, it is a value like the others"},
            )
        self.notes.append(f"Skipped as the total of {member.name}: {place}")
        return replace(member, rows=rows[:-1])

    def _build(self, member: Member) -> Built:
        column, rows = self.numbers[member.column], member.rows
        read = self._weight(rows)
        if self.counts is not None:
            rows = rows[self.counts[rows] > 0]
        if self.users and self.drops_shared_users:
            rows = rows[~self.users.is_shared[self.users.codes[rows]]]
        left_out = read - self._weight(rows)
        values, unreadable = column.values[rows], column.unreadable[rows]
        blank = np.isnan(values) & ~unreadable
        blank_rows, unreadable_rows = rows[blank], rows[unreadable]
        if self.choices.blanks_as_zero:
            values[blank] = 0
        missing_rows = blank_rows[:0] if self.choices.blanks_as_zero else blank_rows
        usable = ~np.isnan(values)
        if not usable.all():
            values, rows = values[usable], rows[usable]
        if not len(rows):
            cause = (
                "its users are all in other groups too"
                if left_out
                else "every entry is missing or unreadable"
            )
            example = "".join(
                f": see {cell}" for cell in example_cells(self.table, member.column, member.rows[:1])
            )
            raise InputError(f"The group {quoted(member.name)} has no values, as {cause}{example}.")
        group = Group(
            member.name,
            values,
            counts=None if self.counts is None else self.counts[rows],
            covariate=None if self.covariate is None else self.covariate[rows],
            rows=rows,
            missing=self._weight(missing_rows),
            unreadable=self._weight(unreadable_rows),
        )
        group = self._by_user(group, rows)
        tally = Tally(
            member.name,
            member.source,
            read=read,
            used=self._weight(rows),
            missing=group.missing,
            unreadable=group.unreadable,
            left_out=left_out,
            zeroed=self._weight(blank_rows) - group.missing,
            mean=float(np.average(group.values, weights=group.counts)),
            missing_cells=example_cells(self.table, member.column, missing_rows),
            unreadable_cells=example_cells(self.table, member.column, unreadable_rows),
        )
        return Built(group, tally)

    def _weight(self, rows: Ints) -> int:
        return len(rows) if self.counts is None else int(self.counts[rows].sum())

    def _by_user(self, group: Group, rows: Ints) -> Group:
        if self.users is None:
            return group
        units, size = dense_codes(self.users.codes[rows])
        if self.choices.per != "unit":
            return replace(group, units=units)
        # Codes come in order of appearance, so a user's first row is where the highest code so far rises.
        first_rows = rows[np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))]
        covariate = None if group.covariate is None else _mean_of_known(group.covariate, units, size)
        return replace(
            group,
            values=np.asarray(np.bincount(units, group.values), float),
            rows=first_rows,
            covariate=covariate,
        )

    def _notice_losses(self) -> None:
        tallies = [built.tally for built in self.built]
        if any(tally.unreadable for tally in tallies):
            each = ", ".join(f"{tally.unreadable:,} in {tally.group}" for tally in tallies)
            self.notices.append(f"Cells that could not be read as numbers were left out: {each}.")
        if zeroed := sum(tally.zeroed for tally in tallies):
            self.notices.append(f"Blanks were counted as zero: {counted(zeroed, 'value')}.")
        ungrouped = np.flatnonzero(self.group_codes < 0)
        if self.roles.group and len(ungrouped):
            self.notices.append(f"Rows without a group were left out: {self._weight(ungrouped):,}.")
            places = ", ".join(map(str, example_cells(self.table, self.roles.group, ungrouped)))
            self.notes.append(f"Without a group ({counted(len(ungrouped), 'row')}): {places}")
        if len(self.built) > 1 and self.table.sheets[1:] and self.roles.layout == "file-per-group":
            scores = [names.control_score(tally.source) for tally in tallies]
            if scores[0] < 2 == max(scores) and self.choices.control is None:
                self.notices.append("The first file is the control, but another is named so.")


@dataclass(frozen=True, eq=False)
class Built:
    group: Group
    tally: Tally


def _mean_of_known(values: Floats, units: Ints, size: int) -> Floats:
    known = ~np.isnan(values)
    totals, counts = np.bincount(units[known], values[known], size), np.bincount(units[known], minlength=size)
    return np.divide(totals, counts, out=np.full(size, np.nan), where=counts > 0)
