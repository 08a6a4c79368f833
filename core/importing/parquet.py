"""Parquet, of which a column is decoded only when it is asked for."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import pyarrow as pa
from pyarrow import parquet

from ..errors import InputError
from . import typed
from .grid import Grid
from .limits import COLUMNS, MEGABYTE, Budget, check_count

BATCH_ROWS = 2**16
CHEAP_CELLS, CHEAP_BYTES = 200_000_000, 8 * MEGABYTE  # of a table and of a column: a glance takes it whole


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError("It is a damaged or incomplete Parquet file.") from error


@_as_input_error()
def read_parquet(content: bytes, budget: Budget) -> Grid:
    file = _File(content, budget)
    rows, count = file.about.num_rows, file.about.num_columns
    room = min(16 * rows * count, max(32 * MEGABYTE, 32 * rows))  # for the columns in use
    budget.check_table(rows, count, len(content) + room)
    names = [file.about.schema.column(leaf).path for leaf in file.leaves]
    columns = typed.LazyColumns(len(names), file.load, room)
    return typed.named_grid(columns, names, rows, len(content) + room, glance=file.glance)


class _File:
    """Stated sizes are of encoded data. So text keeps its dictionary, or is decoded a little at a time."""

    def __init__(self, content: bytes, budget: Budget) -> None:
        self.about, self.budget = parquet.read_metadata(pa.BufferReader(content)), budget
        check_count(self.about.num_columns, COLUMNS, "columns")
        self.groups = [at for at in range(self.about.num_row_groups) if self.about.row_group(at).num_rows]
        self.leaves, self.stated, self.may_unfold, coded = [], {}, set(), []
        for leaf, column in enumerate(self.about.schema):
            chunks = [self.about.row_group(at).column(leaf) for at in self.groups]
            self.stated[leaf] = [chunk.total_uncompressed_size for chunk in chunks]
            if not (column.max_repetition_level or typed.is_unnamed_index(column.path)):
                self.leaves.append(leaf)
            if column.length > 32 or any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks):
                self.may_unfold.add(leaf)  # a long value, stored once, is decoded for each row
            elif column.physical_type == "BYTE_ARRAY" and any(chunk.has_dictionary_page for chunk in chunks):
                coded.append(column.path)
        self._in_use = threading.Lock()  # the reader has one batch size at a time
        self.reader = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=coded).reader

    @_as_input_error()
    def load(self, place: int) -> pa.Array:
        with self._in_use:
            parts = list(self._batches(self.leaves[place], self.groups))
        if not parts or sum(map(len, parts)) != self.about.num_rows:
            raise ValueError("The column is not as long as the table.")
        return typed.plain(pa.chunked_array(parts))

    @_as_input_error()
    def glance(self, place: int) -> pa.Array:
        """A cheap column whole; of a costly one, the first rows of a few row groups."""
        leaf, cells = self.leaves[place], self.about.num_rows * self.about.num_columns
        if cells <= CHEAP_CELLS and sum(self.stated[leaf]) <= CHEAP_BYTES and leaf not in self.may_unfold:
            return self.load(place)
        some = self.groups[:: len(self.groups) // 4 + 1]
        with self._in_use:
            parts = [part for at in some for part in islice(self._batches(leaf, [at]), 1)]
        return typed.plain(pa.chunked_array(parts))

    def _batches(self, leaf: int, groups: Sequence[int]) -> Iterator[pa.Array]:
        self.budget.check(2 * max(self.stated[leaf], default=0))
        size, rows = 0, 128 if leaf in self.may_unfold else BATCH_ROWS
        for batch in self.reader.iter_batches(rows, groups, [leaf], use_threads=False):
            size += batch.nbytes
            self.budget.check(3 * size)  # the batches, their join and its text
            yield typed.flat(pa.table(batch)).column(0).chunk(0)
