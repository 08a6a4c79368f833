"""A table that stays in its engine, in the place of a stack: its columns are expressions, not arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import narwhals as nw
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Moments
from ..errors import InputError
from ..formats import quoted
from ..importing import Profile, Source, Table, from_frame
from ..importing.profiles import Kind
from ..remote import RemoteTable
from ..remote.table import Frame
from ..spec import Design
from .columns import Columns
from .stack import Labels, Marks, Part, Stack, has_times
from .tables import Tables, apart, check_one_second_table, columns_of, needs_second_table

GLANCE = 500  # rows, which show what a column is like, and never what it lacks
MOST_CELLS = 1000  # different ones in a column that is read as labels
WHOLE_FLOATS = 2.0**53
Found = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class StoredProfile(Profile):
    """The type in the schema decides. Text is never read as numbers or dates."""

    kind: Kind = "text"
    is_binary: bool = False
    could_be_moments: bool = False


class RemoteStack(Stack):
    """Each answer about a whole column comes from a query, which is sent once."""

    is_remote = True

    def __init__(self, table: RemoteTable, names: Sequence[str] = (), prefix: str = "") -> None:
        """`names` replace the table's own, and `prefix` sets its columns apart in a join."""
        if not table.size:
            raise InputError(f"{table.title} has no rows.")
        self.table, self._own = table, dict(zip(names or table.names, table.names, strict=True))
        self._keys = {name: prefix + table.key(own) for name, own in self._own.items()}
        self.frame = table.frame.rename({table.key(own): self._keys[name] for name, own in self._own.items()})
        self._answers: dict[str, Any] = {}
        glance = _as_table(table.sample(GLANCE), table.title)
        super().__init__([Part(glance, dict(zip(self._own, glance.names, strict=True)), table.size)])

    def _refuse(self, name: str, *_: object) -> NoReturn:
        raise InputError(
            f"This needs every cell of {quoted(name)}, as a table of totals or a column for each group does, "
            f"but the rows of {self.table.title} stay in {self.table.engine}. Export it, and load the file."
        )

    numbers = moments = ids = text = codes = _refuse  # type: ignore[assignment]

    def run(self, frame: Frame) -> Found:
        found = self.table.run(frame)
        return {name: found[name].to_numpy() for name in found.column_names}

    def counted(self, frame: Frame, **keys: nw.Expr) -> Found:
        """How many "rows" have each combination of the keys."""
        return self.run(frame.select(**keys).group_by(*keys).agg(rows=nw.len()))

    def _asked(self, frame: Frame, *about: object) -> pa.Table:
        if (key := repr(about)) not in self._answers:
            self._answers[key] = self.table.run(frame)
        return self._answers[key]

    def _figure(self, expression: nw.Expr) -> Any:
        return self._asked(self.frame.select(figure=expression), expression)["figure"][0].as_py()

    def dtype(self, name: str) -> Any:
        return self.table.schema[self._own[name]]

    def cell(self, name: str) -> nw.Expr:
        self.table.check(self._own[name])
        return nw.col(self._keys[name])

    def key(self, name: str) -> str:
        """The frame's name for the column."""
        return self._keys[name]

    def _typed(self, name: str, is_fit: bool, what: str) -> nw.Expr:
        if not is_fit:
            raise InputError(
                f"The column {quoted(name)} of {self.table.title} is not stored as {what}. "
                f"Convert it in {self.table.engine} first."
            )
        return self.cell(name)

    def number_cells(self, name: str) -> nw.Expr:
        """Always floats, so that no sum overflows and no division is whole."""
        dtype = self.dtype(name)
        cell = self._typed(name, dtype.is_numeric() or dtype == nw.Boolean, "numbers")
        return (cell.cast(nw.Int32) if dtype == nw.Boolean else cell).cast(nw.Float64)

    def moment_cells(self, name: str, by_day: bool = False) -> nw.Expr:
        dtype = self.dtype(name)
        cell = self._typed(name, dtype.is_temporal(), "dates")
        if dtype == nw.Date:
            return cell if by_day else cell.cast(nw.Datetime("us"))
        return cell.cast(nw.Date) if by_day else cell

    def id_cells(self, name: str, as_text: bool = False) -> nw.Expr:
        """A blank is null, and so is a float too large to have kept its digits."""
        dtype, cell = self.dtype(name), self.cell(name)
        if dtype == nw.String:
            return nw.when(cell.str.strip_chars() != "").then(cell.str.strip_chars())
        if self.has_whole_ids(name) and dtype == nw.Float64:
            cell = nw.when(cell.abs() < WHOLE_FLOATS).then(cell).cast(nw.Int64)
        return cell if self.has_whole_ids(name) and not as_text else cell.cast(nw.String)

    def has_whole_ids(self, name: str) -> bool:
        if self.dtype(name) != nw.Float64:
            return bool(self.dtype(name) == nw.Int64)
        small = nw.when(self.cell(name).abs() < WHOLE_FLOATS).then(self.cell(name))
        return not self.has(small != small.floor())

    def rounded_ids(self, name: str) -> int:
        return self.count(self.cell(name).abs() >= WHOLE_FLOATS) if self.dtype(name) == nw.Float64 else 0

    def is_blank(self, name: str) -> nw.Expr:
        return (self.id_cells(name) if self.dtype(name) == nw.String else self.cell(name)).is_null()

    def lacks_id(self, name: str) -> nw.Expr:
        return self.id_cells(name).is_null()

    def lacks_number(self, name: str, unreadable: bool = True) -> nw.Expr:
        return self.number_cells(name).is_null()

    def zeros(self, name: str) -> nw.Expr:
        return (self.number_cells(name) == 0).fill_null(False)

    def label_cells(self, name: str, labels: Sequence[str] = ()) -> nw.Expr:
        """Each row's place among these labels, or among all; -1 for any other."""
        known, found = self.labels(name), self._distinct(name)["cell"].to_pylist()
        if len(found) > MOST_CELLS:
            raise InputError(f"The column {quoted(name)} has more than {MOST_CELLS:,} different values.")
        places: Any = nw
        for place, label in enumerate(labels or known.names):
            cells = [found[own] for own in np.flatnonzero(known.codes == known.names.index(label))]
            places = places.when(self.cell(name).is_in(cells)).then(place)
        return places.otherwise(-1)

    def count(self, marks: Marks) -> int:
        return int(self._figure(nw.when(marks).then(1).otherwise(0).sum()))

    def has(self, marks: Marks) -> bool:
        """The engine stops at the first such row."""
        return bool(self._asked(self.frame.filter(marks).select(found=marks).head(1), "has", marks).num_rows)

    def count_ids(self, name: str, marks: Marks = None) -> int:
        rows = self.frame if marks is None else self.frame.filter(marks)
        ids = rows.select(id=self.id_cells(name)).drop_nulls().group_by("id").agg(rows=nw.len())
        return int(self._asked(ids.select(ids=nw.len()), "ids", name, marks)["ids"][0].as_py())

    def has_equal_rows(self, names: Sequence[str]) -> bool:
        keys = [self._keys[name] for name in names]
        if not keys:
            return self.size > 1
        repeated = self.frame.group_by(keys).agg(rows=nw.len()).filter(nw.col("rows") > 1)
        return bool(self._asked(repeated.select("rows").head(1), "equal", keys).num_rows)

    def ends(self, name: str, are_moments: bool) -> NDArray[Any]:
        cell = self.moment_cells(name) if are_moments else self.number_cells(name)
        found = self._asked(self.frame.select(low=cell.min(), high=cell.max()), "ends", cell)
        return np.concatenate([column.to_numpy() for column in found.columns])

    def has_times(self, name: str) -> bool:
        if self.dtype(name) == nw.Date:
            return False
        cell, part = self.moment_cells(name), self.parts[0]
        seen: Moments = part.table.moments(part.columns[name]).to_numpy(zero_copy_only=False)
        return has_times(seen) or self.has(cell > cell.dt.truncate("1d"))

    def _distinct(self, name: str) -> pa.Table:
        """The commonest cells. One more than `MOST_CELLS` shows that there are others."""
        cells = self.frame.select(cell=nw.col(self._keys[name])).group_by("cell").agg(rows=nw.len())
        commonest = cells.sort("rows", "cell", descending=[True, False]).head(MOST_CELLS + 1)
        return self._asked(commonest, "distinct", name)

    def labels(self, name: str) -> Labels:
        """An entry for each different cell, with its count."""
        if name not in self._labels:
            found = self._distinct(name)
            cells = _as_table(found, self.table.title)
            labels = Stack([Part(cells, {"cell": "cell"}, cells.size)]).labels("cell")
            self._labels[name] = Labels(labels.names, labels.codes, found["rows"].to_numpy())
        return self._labels[name]

    def profiles(self, name: str) -> list[Profile]:
        """A sorted table may show one value at a glance, or none, and hold many."""
        if (key := f"profile of {name}") not in self._answers:
            dtype, (seen,) = self.dtype(name), super().profiles(name)
            sample, is_binary = seen.sample, dtype == nw.Boolean
            if len(sample) < 2 and self.size > GLANCE:
                found = self.labels(name)
                sample = Counter(dict(zip(found.names, found.sizes().tolist(), strict=True)))
            if dtype.is_numeric() and Profile(sample).is_binary:
                cell = nw.col(self._keys[name])
                is_binary = not self.has((cell != 0) & (cell != 1))
            kind: Kind = "number" if dtype.is_numeric() else "moment" if dtype.is_temporal() else "text"
            kind = "empty" if not sample else "flag" if dtype == nw.Boolean else kind
            self._answers[key] = StoredProfile(sample, True, kind, is_binary)
        return [self._answers[key]]


def arrange(source: RemoteTable, design: Design, events: object, visitors: object) -> Tables:
    """Refuses the choices that are about the text of a file."""
    where = f"{source.title}, whose rows stay in {source.engine}"
    for name in ("sheet", "columns", "encoding", "decimal", "header", "keep_lines", "day_first", "total_row"):
        if getattr(design, name) not in (None, ()) and not (name == "total_row" and not design.total_row):
            raise InputError(f"The choice of {name.replace('_', '-')} does not apply to {where}.")
    check_one_second_table(design, events, visitors)
    main = Columns(RemoteStack(source))
    if isinstance(visitors, Source):
        read = visitors.tables(design.reading)
        return Tables(_glances(main) + read, main, visitors=columns_of(read))
    if visitors:
        raise InputError("A table of visitors must be a file or a data frame. Or give the totals themselves.")
    if events is None:
        if design.joined == "events" or (design.joined == "visitors" and not design.visitors):
            raise needs_second_table(design.joined)
        return Tables(_glances(main), main)
    if not (isinstance(events, RemoteTable) and source.is_beside(events)):
        raise InputError(f"The events must be in the same place as {where}, for them to be joined there.")
    second = Columns(RemoteStack(events, apart(events.names, main), "event_"))
    return Tables(_glances(main, second), main, events=second)


def _glances(*tables: Columns) -> tuple[Table, ...]:
    return tuple(own.stack.parts[0].table for own in tables)


def _as_table(rows: pa.Table, title: str) -> Table:
    return from_frame(rows, title).tables()[0]
