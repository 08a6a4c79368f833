"""A metric's columns, read row by row, and summed for each user."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Ints
from ..errors import InputError, Question
from ..formats import quoted
from ..guessing.columns import Column
from ..guessing.stack import Amounts
from ..guessing.totals import whole_numbers
from ..metrics import Metric
from ..threads import in_parallel
from . import expressions
from .amounts import read_amounts
from .cohort import Cohort
from .collecting import collect, frame, partitions
from .filtering import passing
from .rows import Reason, Rows

FEWEST_TERMS = 5  # with fewer, a value equals the sum of the others too easily by chance
NEIGHBOURS = 16  # users who are summed in one part, so that their totals are written side by side


@dataclass(frozen=True, eq=False)
class Measured:
    """One column of one metric. `rows` has the metric's own reasons."""

    column: Column | None  # None when rows are counted
    rows: Rows
    amounts: Amounts

    @property
    def used(self) -> Flags:
        return self.rows.used


def measured_columns(cohort: Cohort, metric: Metric) -> list[Column | None]:
    """The metric's column, which is None when rows are counted, and for a ratio its denominator."""
    tables = cohort.shape.tables
    names = [metric.column or tables.value, *filter(None, [metric.denominator or metric.out_of])]
    return [None if name is None else tables.find(name) for name in names]


def measure(cohort: Cohort, metric: Metric) -> list[Measured]:
    shared: dict[Rows, Rows] = {}
    found = []
    for column in measured_columns(cohort, metric):
        table = cohort.rows_of(column)
        if table not in shared:
            shared[table] = _own_rows(cohort, metric, table)
        found.append(Measured(column, shared[table], _read(column, shared[table], bool(metric.out_of))))
    _leave_out_totals(cohort, found[0])
    leave_out_blanks(found, metric)
    return found


def leave_out_blanks(found: list[Measured], metric: Metric) -> None:
    """A row counts only if it has both of a ratio's columns."""
    for own in found:
        if own.column is not None and np.isnan(own.amounts.values).any():
            own.rows.leave_out(own.amounts.unreadable, Reason.UNREADABLE)
            if not metric.blanks_as_zero:
                own.rows.leave_out(np.isnan(own.amounts.values), Reason.MISSING)


def check_can_filter(metric: Metric, of_events: Column) -> None:
    """A column of the users is out of an event filter's reach, which suits only a ratio to one."""
    if not metric.denominator:
        raise InputError(
            f"{quoted(of_events.name)} is of the events, and cannot filter a metric of the users."
        )


def _own_rows(cohort: Cohort, metric: Metric, table: Rows) -> Rows:
    rows = Rows(table.stack, table.groups, table.reasons.copy(), table.owners, table.counts, table.moments)
    for condition in metric.where:
        column = cohort.shape.tables.find(condition.column)
        passes = passing(condition, column)
        if column.stack is table.stack:
            rows.leave_out(~passes, Reason.NOT_OF_THIS_METRIC)
        elif table is cohort.events:
            rows.leave_out(~passes[table.owners], Reason.NOT_OF_THIS_METRIC)
        else:
            check_can_filter(metric, column)
    return rows


def _read(column: Column | None, rows: Rows, is_count: bool) -> Amounts:
    size, nothing = rows.stack.size, frozenset[str]()
    if column is None:
        return Amounts(np.broadcast_to(1.0, size), np.broadcast_to(False, size), nothing, nothing)
    try:
        return read_amounts(column, rows.used)
    except Question:
        if not is_count:
            raise
        return Amounts(whole_numbers(column), np.zeros(size, bool), nothing, nothing)


def _leave_out_totals(cohort: Cohort, measured: Measured) -> None:
    """An unlabelled total would pass for the largest outlier."""
    rows, values, is_total = measured.rows, measured.amounts.values, cohort.shape.design.total_row
    unit = cohort.shape.column("unit")
    if is_total is False or measured.column is None or rows.stack is not cohort.main.stack:
        return
    used = measured.used
    for group in range(len(cohort.names)):
        is_own = used & (rows.groups == group)
        last = len(is_own) - 1 - int(np.argmax(is_own[::-1]))
        if not is_own[last] or (unit and unit.stack.text(unit.name, np.array([last]))[0].as_py()):
            continue
        above, is_own = values[:last], is_own[:last]
        if np.any((above > values[last]) & is_own) and not np.any(above < 0):
            continue
        for terms in (above[is_own], above):
            if (
                np.isclose(np.nansum(terms), values[last], 1e-9, 0)
                and np.count_nonzero(terms > 0) >= FEWEST_TERMS
            ):
                if is_total is None:
                    raise Question(
                        f"The value of {quoted(measured.column.name)} on {rows.stack.place(last)} equals the "
                        "sum of those above it. Is it a total?",
                        "total_row",
                        {True: "Yes, leave it out", False: "No, it is a value like the others"},
                    )
                rows.leave_out(np.array([last]), Reason.TOTAL_OF_THE_ROWS_ABOVE)


def totals(rows: Rows, values: Floats, chosen: Flags, size: int) -> dict[str, NDArray[Any]]:
    """The "sum", "count" and "any" of the chosen rows' values, for each of the assignment's `size` rows."""
    owners, chosen = rows.owners, chosen & ~np.isnan(values)
    if owners is None:
        sums = np.where(chosen, values, 0)
        return {"sum": sums, "count": chosen, "any": sums != 0}
    by_owner = {name: np.zeros(size, kind) for name, kind in (("sum", "f8"), ("count", "i4"), ("any", "?"))}

    def add_up(part: Ints) -> None:
        own = frame(value=values.take(part), owner=owners.take(part)).collect()
        found = collect(expressions.totals(own, ["owner"]).lazy())
        places = found["owner"].astype(np.intp)
        for name, spread in by_owner.items():
            spread[places] = found[name]

    in_parallel(add_up, partitions(owners // NEIGHBOURS, chosen=chosen))
    return by_owner
