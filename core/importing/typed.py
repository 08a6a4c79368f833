"""Data frames and Arrow tables, whose columns come named and typed."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from narwhals.dependencies import is_pandas_dataframe

from ..errors import InputError
from . import cells
from .grid import Grid

if TYPE_CHECKING:
    import pandas as pd

KEPT_TYPES = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_date)


class LazyColumns(Sequence[pa.Array]):
    """Loads a column when it is asked for, and keeps the latest ones up to `room` bytes."""

    def __init__(self, count: int, load: Callable[[int], pa.Array], room: float) -> None:
        self._count, self._load, self._room = count, load, room
        self._kept: dict[int, pa.Array] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> pa.Array:
        with self._lock:
            column = self._kept.get(place)
            if column is None:
                column = self._kept[place] = self._load(range(self._count)[place])
                while len(self._kept) > 1 and sum(kept.nbytes for kept in self._kept.values()) > self._room:
                    del self._kept[next(iter(self._kept))]
            return column


def read_frame(frame: Any) -> Grid:
    if is_pandas_dataframe(frame):
        named = [name for name in frame.index.names if name is not None]
        frame = frame.reset_index(named, allow_duplicates=True) if named else frame
        names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
        frame = pa.Table.from_arrays([_from_pandas(series) for _, series in frame.items()], names)
    try:
        table = pa.table(frame)
    except TypeError, ValueError, pa.ArrowException:
        raise InputError(f"Expected a pandas, Polars or PyArrow table, not {type(frame).__name__}.") from None
    return read_arrow(table)


def _from_pandas(series: pd.Series) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError):
        column = pa.array(series, from_pandas=True)
        if not isinstance(column.type, pa.BaseExtensionType):  # periods and intervals are known by their text
            return column
    return pa.array(series.map(stored_text, na_action="ignore").astype("str"), from_pandas=True)


def stored_text(value: object) -> str:
    """For a column of mixed types. A stored 1.234 becomes 1.2340, which cannot be taken for thousands."""
    if isinstance(value, bytes):
        return value.hex()
    text = "" if value is None else str(value).encode(errors="replace").decode()
    return f"{text}0" if isinstance(value, float) and re.fullmatch(r"-?[0-9]{1,3}\.[0-9]{3}", text) else text


def read_arrow(table: pa.Table) -> Grid:
    table = flat(table)
    columns = LazyColumns(table.num_columns, lambda place: plain(table.column(place)), np.inf)
    return named_grid(columns, table.column_names, table.num_rows, 2 * table.nbytes)  # with its plain copy


def named_grid(columns: LazyColumns, names: list[str], rows: int, nbytes: int, **more: Any) -> Grid:
    if not rows or not names:
        raise InputError("It has no rows of data. Expected a record for each row, a field for each column.")
    return Grid(columns=columns, names=tuple(names), lines=range(1, rows + 1), nbytes=nbytes, **more)


def flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    is_data = [not (pa.types.is_nested(field.type) or is_unnamed_index(field.name)) for field in table.schema]
    return table.select(np.flatnonzero(is_data).tolist())


def is_unnamed_index(name: str) -> bool:
    return name.startswith("__index_level_")  # as pandas stores one


def plain(column: pa.ChunkedArray) -> pa.Array:
    """Numbers and times keep their types; the rest becomes text."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return plain(pa.chunked_array([column.combine_chunks().storage]))
    if pa.types.is_dictionary(kind):
        encoded = column.cast(pa.dictionary(pa.int32(), kind.value_type)).combine_chunks()
        labels = plain(pa.chunked_array([encoded.dictionary]))
        if not cells.is_text(labels):
            return labels.take(encoded.indices)
        labels = pa.concat_arrays([cells.as_text(labels), pa.array([""])])
        return cells.coded(encoded.indices.fill_null(len(labels) - 1), labels)
    if pa.types.is_boolean(kind):
        return cells.coded(column.combine_chunks().cast(pa.int8()).fill_null(2), ["false", "true", ""])
    if pa.types.is_duration(kind):
        return pa.array(column.to_numpy() / np.timedelta64(1, "s"), from_pandas=True)
    if pa.types.is_timestamp(kind):
        with suppress(pa.ArrowInvalid):  # in a zone that is not known, the times stay in UTC
            column = pc.local_timestamp(column)
        return column.combine_chunks().cast(pa.timestamp("us"), safe=False)
    if any(is_kept(kind) for is_kept in KEPT_TYPES):
        return column.combine_chunks().cast(pa.float32() if kind == pa.float16() else kind)
    try:
        return cells.compact(cells.as_text(column))
    except pa.ArrowException:  # raw bytes, as some warehouses store ids
        values = (value for part in cells.slices(column) for value in part.to_pylist())
        return pa.array(map(stored_text, values), pa.string())
