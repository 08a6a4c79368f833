"""Hands arrays to the expressions, which Arrow runs, and takes NumPy arrays back."""

from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Flags, Ints
from ..importing.cells import slices
from ..threads import in_parallel
from .expressions import Frame

ROWS_AT_ONCE = 2**17
PRIME = 251  # ids that go up in round steps still leave every remainder


def frame(**columns: Any) -> Frame:
    """NaN and NaT become null."""
    arrays = {
        name: pa.array(own, from_pandas=True) if isinstance(own, np.ndarray) else own
        for name, own in columns.items()
    }
    return nw.from_native(pa.table(arrays)).lazy()


def collect(result: Frame) -> dict[str, NDArray[Any]]:
    table = result.collect().to_native()
    return {name: table[name].to_numpy() for name in table.column_names}


def in_order(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """The positions in order of their codes, and where each of the first `count` codes ends among them."""
    order = pc.sort_indices(pa.array(codes)).to_numpy().view(np.int64)  # stable
    return order, codes.searchsorted(np.arange(count, dtype=codes.dtype), "right", sorter=order)


def split_by(codes: Ints, count: int) -> list[Ints]:
    """The positions of each of the first `count` codes."""
    order, ends = in_order(codes, count)
    return [*np.split(order.astype(np.int32), ends)[:count]]


def partitions(keys: Ints, rows: int | None = None, chosen: Flags | None = None) -> list[Ints]:
    """Positions, in sets that share no key. Arrow's hash tables take many times the room of their rows."""
    count = min((rows or len(keys)) // ROWS_AT_ONCE + 1, PRIME)
    parts = _remainders(_remainders(keys, PRIME), count)
    if chosen is not None:
        parts[~chosen] = count
    return split_by(parts, count)


def _remainders(keys: Ints, divisor: int) -> Ints:
    """NumPy divides many integers at a time, but takes `%` of one after another."""
    return (keys - keys // divisor * divisor).astype(np.uint8)


def partition_keys(ids: pa.Array | pa.ChunkedArray) -> Ints:
    """Equal for equal ids, and varied even where all ids begin and end alike, as addresses do."""
    if pa.types.is_integer(ids.type):
        return (ids.fill_null(0) if ids.null_count else ids).to_numpy()
    chunks = ids.chunks if isinstance(ids, pa.ChunkedArray) else [ids]
    sums = in_parallel(_byte_sums, [text for chunk in chunks for text in slices(chunk)])
    return np.concatenate([np.zeros(0, np.uint8), *sums])


def _byte_sums(text: pa.StringArray) -> Ints:
    """Arrow has no hash function to offer. In its layout, offsets mark each cell's bytes in one buffer."""
    _, offsets, content = text.buffers()
    edges = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    running = np.zeros(edges[-1] - edges[0] + 1, np.uint8)
    np.cumsum(np.frombuffer(content, np.uint8)[edges[0] : edges[-1]], dtype=np.uint8, out=running[1:])
    return np.diff(running[edges - edges[0]])


def pieces(rows: Ints) -> list[Ints]:
    return np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)


def positions(chosen: Flags) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)


def dense_codes(values: Ints) -> Ints:
    """Codes from 0 in order of first appearance."""
    return pa.array(values).dictionary_encode().indices.to_numpy()


def ranks(rows: Ints) -> Ints:
    """Codes from 0 in the order of the table, for positions that may repeat."""
    rows = rows.astype(np.intp)  # once, for both uses as an index
    is_there = np.zeros(rows.max(initial=0) + 1, bool)
    is_there[rows] = True
    there, codes = np.flatnonzero(is_there), np.empty(len(is_there), np.int32)
    codes[there] = np.arange(len(there), dtype=np.int32)
    return codes.take(rows)
