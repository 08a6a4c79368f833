"""Hands arrays to the expressions, which Arrow runs, and takes NumPy arrays back."""

import string
from collections.abc import Iterable
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Flags, Ints
from ..importing import release_memory
from .expressions import Frame

ROWS_AT_ONCE = 2**17


def frame(**columns: Any) -> Frame:
    """NaN and NaT become null."""
    arrays = {
        name: pa.array(own, from_pandas=True) if isinstance(own, np.ndarray) else own
        for name, own in columns.items()
    }
    return nw.from_native(pa.table(arrays)).lazy()


def collect(result: Frame) -> dict[str, NDArray[Any]]:
    return collect_all([result])


def collect_all(results: Iterable[Frame]) -> dict[str, NDArray[Any]]:
    table = pa.concat_tables([result.collect().to_native() for result in results])
    release_memory()
    return {name: table[name].to_numpy() for name in table.column_names}


def partitions(keys: Ints, rows: int | None = None) -> list[Ints]:
    """Positions, in sets that share no key. Arrow's hash tables take many times the room of their rows."""
    count = (rows or len(keys)) // ROWS_AT_ONCE | 1  # odd, as ids may all end in the same bits
    parts = (keys % count).astype(np.min_scalar_type(count))  # small integers sort fastest
    order = np.argsort(parts, kind="stable").astype(np.int32)
    return np.split(order, np.bincount(parts, minlength=count).cumsum()[:-1])


def partition_keys(ids: pa.Array) -> Ints:
    """Equal for equal ids. Of text, the last character serves."""
    if not pa.types.is_integer(ids.type):
        ids = pc.index_in(
            pc.utf8_slice_codeunits(ids, -1), pa.array(list(string.digits + string.ascii_letters))
        )
    return (ids.fill_null(0) if ids.null_count else ids).to_numpy()


def positions(chosen: Flags) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)


def dense_codes(values: Ints) -> Ints:
    """Codes from 0 in order of first appearance."""
    return pa.array(values).dictionary_encode().indices.to_numpy()


def ranks(rows: Ints) -> Ints:
    """Codes from 0 in the order of the table, for positions that may repeat."""
    is_there = np.zeros(rows.max(initial=0) + 1, bool)
    is_there[rows] = True
    return np.cumsum(is_there, dtype=np.int32)[rows] - 1
