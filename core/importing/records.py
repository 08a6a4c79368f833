"""Parquet and JSON Lines, whose columns come named and typed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..errors import InputError
from . import cells, limits
from .cells import Cells
from .sheet import Sheet
from .workbooks import cell_text

JSON_BATCH = 50_000
NO_RECORD = rb"\s*(?:$|#|//|```)"


def read_parquet(file: str, content: bytes) -> Sheet:
    from pyarrow import parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(content))
        limits.check_columns(about.num_columns)
        limits.check_rows(about.num_rows)
        stored = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
        limits.check_unpacked(max(stored, 4 * about.num_rows * about.num_columns))
        texts = [field.name for field in about.schema.to_arrow_schema() if _is_text(field.type)]
        table = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read(use_threads=False)
        return as_sheet(file, table)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError("It is a damaged or incomplete Parquet file.") from error


def read_json(file: str, text: bytes) -> Sheet:
    """JSON Lines, or one JSON list of objects."""
    from pyarrow import json as arrow_json

    try:
        table = arrow_json.read_json(pa.BufferReader(text), arrow_json.ReadOptions(use_threads=False))
        if table.num_rows == text.count(b"\n") + (not text.endswith(b"\n")):
            return as_sheet(file, table)
    except pa.ArrowException:
        pass
    # Arrow wants one type for each field, and says nothing of blank lines.
    return _read_mixed_json(file, text)


def _read_mixed_json(file: str, text: bytes) -> Sheet:
    if text.lstrip().startswith(b"["):
        numbered: Iterator[tuple[int, object]] = enumerate(_decode(text, 1), 1)
    else:
        lines = enumerate(text.splitlines(), 1)
        numbered = (
            (number, _decode(line, number)) for number, line in lines if not re.match(NO_RECORD, line)
        )
    batches, numbers = [], []
    while batch := list(islice(numbered, JSON_BATCH)):
        rows = [_flat(record) for _, record in batch]
        fields = dict.fromkeys(name for row in rows for name in row)
        limits.check_columns(len(fields))
        batches.append(
            pa.table({name: cells.strings([row.get(name, "") for row in rows]) for name in fields})
        )
        numbers += [number for number, _ in batch]
    table = pa.concat_tables(batches, promote_options="default") if batches else pa.table({})
    return as_sheet(file, table, np.array(numbers, np.int32))


def _decode(text: bytes, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(f"Line {line} is not valid JSON. Expected one object on each line.") from None


def _flat(record: object, prefix: str = "") -> dict[str, str]:
    if not isinstance(record, dict):
        return {"value": cell_text(record)}
    flat: dict[str, str] = {}
    for name, value in record.items():
        path = prefix + name.encode(errors="replace").decode()
        flat |= _flat(value, f"{path}.") if isinstance(value, dict) else {path: cell_text(value)}
    return flat


def as_sheet(file: str, table: pa.Table, lines: Ints | None = None) -> Sheet:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    limits.check_columns(table.num_columns)
    table = table.select(
        [place for place, kind in enumerate(table.schema.types) if not pa.types.is_nested(kind)]
    )
    if not table.num_rows or not table.num_columns:
        raise InputError(
            "It has no rows of data. Expected one record for each row, with a field for each column."
        )
    if lines is None:
        lines = np.arange(1, table.num_rows + 1, dtype=np.int32)
    columns = tuple(map(_plain, table.columns))
    return Sheet(file, tuple(table.column_names), columns, lines, np.zeros(table.num_rows, bool))


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _plain(column: pa.ChunkedArray) -> Cells:
    """Numbers stay numbers; the rest becomes text."""
    kind = column.type
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type):
        coded = column.cast(pa.dictionary(pa.int32(), pa.string())).combine_chunks()
        spellings = pa.concat_arrays([coded.dictionary, cells.strings([""])])
        filled = pa.DictionaryArray.from_arrays(coded.indices.fill_null(len(spellings) - 1), spellings)
        return cells.select(filled, np.ones(len(filled), bool))
    if pa.types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    values = column.combine_chunks()
    if pa.types.is_decimal(kind) and kind.scale:
        return values.cast(pa.string()).cast(pa.float64())
    if pa.types.is_duration(kind):
        return cells.to_arrow(values.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if cells.is_numeric(values):
        return values
    try:
        return cells.as_text(values)
    except pa.ArrowException:  # raw bytes, as some warehouses store ids
        return cells.strings(
            [value.hex() if isinstance(value, bytes) else cell_text(value) for value in values.to_pylist()]
        )
