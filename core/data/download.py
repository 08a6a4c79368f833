"""Treated data: every row with its own columns, the flag, the treated value, and why it was left out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import InputError
from ..experiment import Group
from ..guessing.columns import Column
from ..importing.names import unique
from ..preparing.cohort import Cohort
from ..preparing.rows import Reason
from ..preparing.samples import Prepared

# For each group: its flags, its treated values (NaN if removed) and, for a ratio, its treated denominators.
TreatedValues = Sequence[Sequence[Any]]
CELLS_AT_ONCE = 2**20
REASONS = [None if reason == Reason.USED else reason.text for reason in Reason]


def from_the_median(
    groups: Sequence[Group], treated: TreatedValues, size: int, flagged_only: bool
) -> tuple[Ints, Floats]:
    """The values' rows in a table of this size, and how far each lies from its group's median."""
    rows, distances = [], []
    for group, (flags, *_) in zip(groups, treated, strict=True):
        chosen = (flags | (not flagged_only)) & (np.asarray(group.rows) < size)
        rows.append(np.asarray(group.rows)[chosen])
        distances.append(np.abs(group.judged[chosen] - group.sample.median()))
    return np.concatenate(rows), np.concatenate(distances)


class Download:
    """A user's total stands on their first row alone, so that its column adds up. The flag is on them all."""

    def __init__(
        self, cohort: Cohort, prepared: Prepared, treated: TreatedValues, of_events: bool = False
    ) -> None:
        self.cohort, self.prepared, self.treated = cohort, prepared, treated
        self.groups, tables = prepared.experiment.groups, cohort.shape.tables
        self.entries = cohort.main if prepared.is_per_user else prepared.rows
        listed = cohort.events if of_events and cohort.events and prepared.is_per_user else self.entries
        self.rows = prepared.rows if listed.stack is prepared.rows.stack else listed
        self.columns = tables.main if listed.stack is cohort.main.stack else tables.events or tables.main
        # For each row of `entries`, its place among its group's values. The last is for rows with no owner.
        self.places = np.full(self.entries.stack.size + 1, -1, np.int32)
        for group in self.groups:
            self.places[group.rows] = np.arange(len(group.values))
        self.places[-1] = -1
        self.has_one_value_a_row = all((np.diff(np.asarray(group.rows)) > 0).all() for group in self.groups)

    def pieces(self, flagged_only: bool, limit: int | None, typed: bool) -> Iterator[pa.Table]:
        """The rows in the table's order, a slice at a time; or the `limit` farthest from their median."""
        numbers = {}
        for column in self.columns.values():
            if typed and column.is_measure and column.kind == "number":
                with suppress(InputError):
                    numbers[column.name] = column.stack.numbers(column.name).values
        if limit is not None:
            yield self._piece(self._farthest(flagged_only, limit), numbers)
            return
        step = CELLS_AT_ONCE // (len(self.columns) + 10)
        for start in range(0, self.rows.stack.size, step):
            rows = np.arange(start, min(start + step, self.rows.stack.size))
            yield self._piece(rows[self._flags(rows)] if flagged_only else rows, numbers)

    def _farthest(self, flagged_only: bool, limit: int) -> Ints:
        rows, distances = from_the_median(self.groups, self.treated, self.entries.stack.size, flagged_only)
        return rows[np.argsort(-distances, kind="stable")[:limit]]

    def _gathered(self, arrays: Sequence[Any], rows: Ints, blank: Any) -> NDArray[Any]:
        """Of arrays that line up with each group's values, the entry of each of these rows of `entries`."""
        found, places = np.full(len(rows), blank), self.places[rows]
        for group, array in enumerate(arrays if self.has_one_value_a_row else ()):
            own = (places >= 0) & (self.entries.groups[rows] == group)
            found[own] = array[places[own]]
        return found

    def _flags(self, rows: Ints) -> NDArray[np.bool_]:
        owners = self.rows.owners_of(rows) if self.prepared.is_per_user else rows
        return self._gathered([own[0] for own in self.treated], owners, False)

    def _piece(self, rows: Ints, numbers: dict[str, Any]) -> pa.Table:
        def cells(column: Column) -> Any:
            return (
                numbers[column.name][rows] if column.name in numbers else column.stack.text(column.name, rows)
            )

        cohort, experiment = self.cohort, self.prepared.experiment
        columns = [(column.title, cells(column)) for column in self.columns.values()]
        if len(self.groups) > 1 and cohort.design.group not in self.columns:
            codes = self.rows.groups[rows]
            columns.append(("group", pa.array(cohort.names).take(pa.array(codes, mask=codes < 0))))
        has_values = self.rows.stack is self.entries.stack and self.has_one_value_a_row
        figures: list[tuple[str, list[Any]]] = [
            (self.prepared.column or experiment.metric, [group.values for group in self.groups])
        ]
        if experiment.denominator:
            figures.append((experiment.denominator, [group.denominators for group in self.groups]))
        if self.prepared.is_per_user and has_values:
            columns += [
                (self._called(name, "user_total"), self._gathered(own, rows, np.nan)) for name, own in figures
            ]
        columns.append(("is_outlier", self._flags(rows)))
        for place, (name, _) in enumerate(figures if has_values else (), 1):
            if len(self.treated[0]) > place:
                treated = self._gathered([own[place] for own in self.treated], rows, np.nan)
                columns.append((self._called(name, "treated"), treated))
        columns.append(("left_out", pa.array(REASONS).take(self.rows.reasons[rows])))
        arrays = [
            pa.array(own, from_pandas=True) if isinstance(own, np.ndarray) else own for _, own in columns
        ]
        return pa.Table.from_arrays(arrays, names=list(unique([name for name, _ in columns])))

    def _called(self, column: str, what: str) -> str:
        experiment = self.prepared.experiment
        return f"{column if experiment.denominator else experiment.metric}_{what}"
