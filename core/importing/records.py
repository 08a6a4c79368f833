"""JSON Lines, or one JSON list of objects."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from . import typed
from .grid import Grid
from .limits import Budget

BATCH = 10_000
NO_RECORD = rb"\s*(?:$|#|//|```)"
BYTES_PER_OBJECT = 150  # for each key, value or container that `json.loads` makes


def read_json(text: bytes, budget: Budget) -> Grid:
    if re.match(rb"\s*\[", text):
        return _read_records(enumerate(_decode(text, 1, budget), 1), budget)
    with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
        if grid := _read_uniform(text, budget):
            return grid
    return _read_records(_lines(text, budget), budget)


def _lines(text: bytes, budget: Budget) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(io.BytesIO(text), 1):
        if not re.match(NO_RECORD, line):
            yield number, _decode(line, number, budget)


def _decode(text: bytes, line: int, budget: Budget) -> Any:
    if len(text) > BATCH:
        budget.check(2 * len(text))
        budget.check(2 * len(text) + BYTES_PER_OBJECT * sum(map(text.count, b",[{")))
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(f"Line {line} is not valid JSON. Expected one object on each line.") from None


def _read_uniform(text: bytes, budget: Budget) -> Grid | None:
    """Arrow is quick, when told the types of the first records: its own guesses round ids and move times."""
    from pyarrow import json as arrow_json

    first = text[: text.rfind(b"\n", 0, 2**16) + 1]
    kind = pa.array([record for _, record in _lines(first, budget)]).type
    if not pa.types.is_struct(kind) or "item: struct" in str(kind):
        return None
    rows, fields = text.count(b"\n") + (not text.endswith(b"\n")), str(kind).count(":")
    budget.check(2 * len(text) + 8 * (rows * fields + (text.count(b",") if "list<" in str(kind) else 0)))
    budget.check_table(rows, fields, 0)
    options = arrow_json.ParseOptions(explicit_schema=pa.schema(kind), unexpected_field_behavior="error")
    table = arrow_json.read_json(pa.BufferReader(text), arrow_json.ReadOptions(use_threads=False), options)
    table.validate(full=True)
    return typed.read_arrow(table) if table.num_rows == rows else None  # Arrow says nothing of blank lines


def _read_records(numbered: Iterator[tuple[int, Any]], budget: Budget) -> Grid:
    """Every value as text, since a field may change its type from one record to the next."""
    fields: dict[str, None] = {}
    batches, lines, rows, size = [], [], 0, 0
    while batch := [(line, dict(_flat(record))) for line, record in islice(numbered, BATCH)]:
        fields.update((name, None) for _, record in batch for name in record)
        rows += len(batch)
        budget.check_table(rows, len(fields), size + 4 * rows * len(fields))
        columns = {name: [record.get(name, "") for _, record in batch] for name in fields}
        batches.append(pa.table(columns))
        lines.append(np.array([line for line, _ in batch if fields], np.int32))
        size += batches[-1].nbytes
    table = pa.concat_tables(batches, promote_options="default") if batches else pa.table({})
    return replace(typed.read_arrow(table), lines=np.concatenate(lines))


def _flat(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < 20:
        for key, inner in value.items():
            yield from _flat(inner, f"{name}.{key}" if name else key, depth + 1)
    elif not isinstance(value, list | dict):
        yield typed.stored_text(name) or "value", typed.stored_text(value)
