"""A metric's values in a remote table, as a query that is yet to be summarised."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import narwhals as nw

from ..guessing.columns import Column
from ..metrics import Metric
from ..preparing import expressions
from ..preparing.expressions import Frame
from ..preparing.filtering import passing
from ..preparing.measuring import check_can_filter, measured_columns
from ..preparing.rows import Reason
from ..preparing.samples import is_per_user, is_zero_without_rows, no_own_covariate
from .cohort import RemoteCohort
from .rows import MOMENT, LazyRows
from .users import remote

KEYS = ["user", "group"]
VALUE, COUNT = nw.col("value"), nw.col("count")


@dataclass(frozen=True, eq=False)
class Entries:
    """A row for each value. It has the cells of the table `own`; another's come by way of its user."""

    frame: Frame
    own: object

    def with_cell(self, cohort: RemoteCohort, column: Column, cell: nw.Expr, name: str) -> Entries:
        """A user has the cell of their earliest row, and among several such the least."""
        if column.stack is self.own:
            return replace(self, frame=self.frame.with_columns(cell.alias(name)))
        rows = _with_owners(cohort, column)
        found = rows.in_use().select(*KEYS, cell.alias(name), *(["moment"] if rows.is_dated else []))
        if rows.is_dated:
            first = nw.col("first")
            found = found.with_columns(first=MOMENT.min().over(KEYS)).filter(
                first.is_null() | (first == MOMENT)
            )
        return self._with(expressions.memberships(found.select(*KEYS, name)))

    def with_totals(self, rows: LazyRows, value: nw.Expr, chosen: nw.Expr) -> Entries:
        """The "sum", "count" and "any" of each user's chosen rows; null for a user who has none."""
        return self._with(_totals(rows, value, chosen))

    def with_own_total(self, value: nw.Expr, chosen: nw.Expr) -> Entries:
        """The same, for users who are one row each."""
        own = {"sum": value, "count": nw.when(value.is_null()).then(0).otherwise(1), "any": value != 0}
        found = {name: nw.when(chosen).then(total) for name, total in own.items()}
        return replace(self, frame=self.frame.with_columns(**found))

    def _with(self, of_users: Frame) -> Entries:
        return replace(self, frame=self.frame.join(of_users, on=KEYS, how="left"))

    def taking(self, **found: nw.Expr) -> Entries:
        """Keeps these of the totals, and makes room for the next."""
        return replace(self, frame=self.frame.with_columns(**found).drop("sum", "count", "any"))


def _totals(rows: LazyRows, value: nw.Expr, chosen: nw.Expr) -> Frame:
    return expressions.totals(rows.frame.filter(chosen).select(*KEYS, value=value), KEYS)


def _with_owners(cohort: RemoteCohort, column: Column) -> LazyRows:
    return (
        cohort.lazy_events if cohort.lazy_events and cohort.shape.tables.is_event(column) else cohort.assigned
    )


def _seems_often_zero(column: Column) -> bool:
    """Only the speed depends on this."""
    zeros = sum(count for cell, count in column.sample.items() if cell == "false" or not cell.strip("0."))
    return 4 * zeros > column.sample.total()


def number(column: Column | None) -> nw.Expr:
    return nw.lit(1.0, nw.Float64) if column is None else remote(column).number_cells(column.name)


def weight(scale: float) -> nw.Expr:
    """What the rules look at in a ratio, as `Group.judged` has it."""
    return nw.max_horizontal(VALUE.abs(), nw.col("denominator") * scale)


def share(scale: float) -> nw.Expr:
    """From -1 to 1, rising with a user's own ratio."""
    both = VALUE.abs() + nw.col("denominator") * scale
    return VALUE / nw.when(both > 0).then(both).otherwise(1.0)


@dataclass(frozen=True, eq=False)
class Values:
    cohort: RemoteCohort
    metric: Metric

    @cached_property
    def columns(self) -> list[Column | None]:
        return measured_columns(self.cohort, self.metric)

    @property
    def is_per_user(self) -> bool:
        return is_per_user(self.cohort, self.metric)

    @property
    def figures(self) -> list[str]:
        return ["value", "denominator"][: len(self.columns)] + (
            ["covariate"] if self.metric.covariate else []
        )

    @property
    def column_names(self) -> dict[str, str]:
        names = self.metric.column, self.metric.denominator or self.metric.out_of, self.metric.covariate
        return dict(zip(("value", "denominator", "covariate"), map(str, names), strict=True))

    def rows_of(self, column: Column | None) -> LazyRows:
        """The column's table, without the rows that are not of this metric."""
        cohort = self.cohort
        rows = cohort.lazy_rows(cohort.rows_of(column)).copy()
        for place, condition in enumerate(self.metric.where):
            screened = cohort.shape.tables.find(condition.column)
            passes = passing(condition, screened)
            if screened.stack is rows.stack:
                rows.leave_out(~passes, Reason.NOT_OF_THIS_METRIC)
            elif rows.stack is not cohort.main.stack:
                name, cell = f"passes{place}", nw.when(passes).then(1).otherwise(0)
                rows.frame = Entries(rows.frame, None).with_cell(cohort, screened, cell, name).frame
                rows.leave_out(nw.col(name).fill_null(0) == 0, Reason.NOT_OF_THIS_METRIC)
            else:
                check_can_filter(self.metric, screened)
        return rows

    def beside(self, column: Column | None) -> list[Column]:
        """The metric's columns in the same table as this one."""
        table = self.cohort.rows_of(column)
        return [own for own in self.columns if own and own.stack is table.stack]

    def _cell(self, column: Column | None) -> nw.Expr:
        """Null where the row gives no value: it counts only if it has both of a ratio's columns."""
        value = number(column)
        for other in [] if self.metric.blanks_as_zero else self.beside(column):
            value = value if other is column else nw.when(~number(other).is_null()).then(value)
        return value

    def entries(self) -> list[Entries]:
        """With the `figures`. A "value" that is null is missing."""
        found = self._of_users() if self.is_per_user else [self._of_rows()]
        return [self._with_covariate(own) for own in found] if self.metric.covariate else found

    def frame(self, *kept: str, change: Callable[[Entries], Entries] | None = None) -> Frame:
        found = map(change, self.entries()) if change else self.entries()
        frames = [own.frame.select("group", *self.figures, *kept) for own in found]
        return nw.concat(frames) if frames[1:] else frames[0]

    def _of_rows(self) -> Entries:
        rows, cells = self.rows_of(self.columns[0]), [self._cell(own) for own in self.columns]
        if self.metric.blanks_as_zero:
            cells = [own.fill_null(0.0) for own in cells]
        return Entries(rows.in_use().with_columns(**dict(zip(self.figures, cells, strict=False))), rows.stack)

    def _of_users(self) -> list[Entries]:
        users, found = self.cohort.users, []
        for frame in users.frames:
            own = Entries(frame, self.cohort.main.stack if frame is users.alone else None)
            for name, column in zip(self.figures, self.columns, strict=False):
                own = self._with_total(own, column, name)
            if self.columns[1:]:
                known = nw.when(~nw.col("denominator").is_null()).then(VALUE)
                own = replace(own, frame=own.frame.with_columns(value=known))
            found.append(own)
        return found

    def _with_total(self, users: Entries, column: Column | None, name: str) -> Entries:
        rows = self.rows_of(column)
        if rows.stack is users.own:
            users = users.with_own_total(self._cell(column), rows.used)
        else:
            users = users.with_totals(rows, self._cell(column), rows.used)
        return users.taking(**{name: self._total(rows, self.metric.total if name == "value" else "sum")})

    def _total(self, rows: LazyRows, name: str) -> nw.Expr:
        total = nw.when(nw.col(name)).then(1) if name == "any" else nw.col(name)
        total = total.cast(nw.Float64).fill_null(0.0)
        if self.metric.blanks_as_zero:
            return total
        # A user is unknown, not zero, when the only rows they have give no value.
        is_zero = is_zero_without_rows(self.cohort, self.metric, rows.stack)
        return nw.when(COUNT.fill_null(int(is_zero)) > 0).then(total)

    def without_zeros(self) -> tuple[Frame, tuple[int, ...]] | None:
        """The other values, and how many each group has in all, where a count of them is at hand.

        Most values are often zero, and those of users without events need no join. A table in a database may
        have grown since it was counted, so there the zeros are counted with the rest.
        """
        cohort, metric, column = self.cohort, self.metric, self.columns[0]
        table = cohort.rows_of(column)
        if cohort.lazy_main.stack.table.engine != "DuckDB" or (metric.where and not self.is_per_user):
            return None
        if self.is_per_user and table is cohort.events and not self.columns[1:]:
            rows, key = self.rows_of(column), ("totals", column, metric.where)
            if key not in cohort.answers:
                cohort.answers[key] = rows.stack.table.kept(
                    _totals(rows, number(column), rows.used).drop("user")
                )
            frame = cohort.answers[key].select("group", value=self._total(rows, metric.total))
        elif column is not None and _seems_often_zero(column):
            frame = self.frame()
        else:
            return None
        counted = cohort.entrants() if self.is_per_user else table
        return frame.filter(VALUE.fill_null(1.0) != 0), counted.by_group(counted.used, len(cohort.names))

    def _with_covariate(self, own: Entries) -> Entries:
        """Where a value has several rows behind it, its covariate is the mean of those that are known."""
        cohort = self.cohort
        column = cohort.shape.tables.find(str(self.metric.covariate))
        value, table = number(column), cohort.rows_of(column)
        if column.name == self.metric.column:
            if not table.having(Reason.BEFORE_THE_USER_JOINED).any():
                raise no_own_covariate(column)
            rows = cohort.lazy_rows(table)
            earlier = own.with_totals(rows, value, rows.reason == int(Reason.BEFORE_THE_USER_JOINED))
            return earlier.taking(covariate=nw.col("sum").fill_null(0.0))
        if column.stack is own.own:
            return replace(own, frame=own.frame.with_columns(covariate=value))
        rows = _with_owners(cohort, column)
        known = ~value.is_null() if table is cohort.events else ~value.is_null() & rows.used
        return own.with_totals(rows, value, known).taking(covariate=nw.col("sum") / COUNT)
