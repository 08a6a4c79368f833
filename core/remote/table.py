"""A table that is asked for summaries, and never for its rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import narwhals as nw
import pyarrow as pa

from ..errors import InputError
from ..importing import Table, from_frame
from ..importing.names import unique
from ..reading import Reading
from .engine import Engine, key_at

Frame = nw.LazyFrame[Any]
GLIMPSE_ROWS = 100


class RemoteTable:
    """`frame` has the columns c0, c1 and so on, so that no name from the data gets into an expression.

    Each is Int64, Float64 (without NaN), Decimal (whole, and too long for Int64), Boolean, String, Date, or
    Datetime without a zone. Lists and other nested columns are left out.
    """

    example = None

    def __init__(
        self,
        engine: Engine,
        native: Any,
        title: str,
        *,
        parts: Sequence[str] = (),
        faults: Mapping[str, InputError] | None = None,
        spread: Callable[[int], Any] | None = None,
    ) -> None:
        """`faults` says why a column cannot be used. `spread` gives so many rows from all over `native`."""
        self.title, self.parts, self.engine, self.traffic = title, tuple(parts), engine.name, engine.traffic
        self.connection, self._faults, self._spread = engine, faults or {}, spread
        with engine.asking(title):
            names, plain = engine.plain(native)
            if not names:
                raise InputError(f"{title} has no column of numbers, dates or text.")
            self.frame: Frame = nw.from_native(plain)
            self.names = unique([name.strip() for name in names])
            self.schema = dict(zip(self.names, self.frame.collect_schema().dtypes(), strict=True))

    def __repr__(self) -> str:
        return f"RemoteTable({self.title!r} in {self.engine})"

    @cached_property
    def size(self) -> int:
        return self.run(self.frame.select(rows=nw.len()))["rows"][0].as_py()

    @property
    def files(self) -> tuple[str, ...]:
        return (self.title,)

    def tables(self, reading: Reading | None = None) -> tuple[Table, ...]:
        """Its first rows, to show. Its columns have types, so a reading changes nothing."""
        return self._glimpse

    @cached_property
    def _glimpse(self) -> tuple[Table, ...]:
        rows = self.run(self.frame.head(GLIMPSE_ROWS)).rename_columns(list(self.names))
        return from_frame(rows, self.title).tables()

    @property
    def note(self) -> str:
        return f"{self.title} was summarised by {self.engine}, without loading its rows."

    def key(self, name: str) -> str:
        return key_at(self.names.index(name))

    def check(self, name: str) -> None:
        """Call this for each column in use: a doubt about another blocks nothing."""
        if name in self._faults:
            raise self._faults[name]

    def run(self, frame: Frame) -> pa.Table:
        with self.connection.asking(self.title):
            result = self.connection.fetch(frame.to_native())
            self.traffic.queries += 1
            self.traffic.rows += result.num_rows
        return pa.table(list(map(_without_decimals, result.columns)), result.column_names)

    def sample(self, size: int) -> pa.Table:
        """Rows to judge the columns by. They are from all over a file, but may be a table's first."""
        with self.connection.asking(self.title):
            some = (
                nw.from_native(self.connection.plain(self._spread(size))[1]) if self._spread else self.frame
            )
        return self.run(some.head(size)).rename_columns(list(self.names))

    def with_bucket(self, frame: Frame, column: str, buckets: int, name: str = "bucket") -> Frame:
        """Adds a number from 0 to `buckets` - 1, which is the same for the same id in every query."""
        with self.connection.asking(self.title):
            return nw.from_native(self.connection.with_bucket(frame.to_native(), column, buckets, name))

    def with_log(self, frame: Frame, column: str) -> Frame:
        """Replaces positive numbers by their natural logarithm. Narwhals' own is slow decimal arithmetic."""
        with self.connection.asking(self.title):
            return nw.from_native(self.connection.with_log(frame.to_native(), column))

    def kept(self, frame: Frame) -> Frame:
        """The same rows, held for further queries where the engine has room of our own."""
        with self.connection.asking(self.title):
            return nw.from_native(self.connection.kept(frame.to_native()))

    def is_beside(self, other: RemoteTable) -> bool:
        """Whether one query can read both."""
        return type(self.connection) is type(other.connection) and self.connection.can_join(
            self.frame.to_native(), other.frame.to_native()
        )


def _without_decimals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Engines widen sums to decimals. Whole numbers past 64 bits are ids, and keep their digits."""
    if not pa.types.is_decimal(column.type):
        return column
    try:
        return column.cast(pa.float64() if column.type.scale else pa.int64())
    except pa.ArrowInvalid:
        return column


def check_is_typed(reading: Reading, title: str) -> None:
    """Refuses a choice that only text could follow."""
    for option, is_given in {
        "--encoding": reading.encoding,
        "--no-header": reading.header is False,
        "--keep-lines": reading.keep_lines,
    }.items():
        if is_given:
            raise InputError(f"{option} applies only to text files, and not to {title}.")
