"""Parquet files as one DuckDB relation, typed as a small file would be."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from pyarrow import parquet

from ..errors import InputError
from ..formats import listing, quoted
from ..importing.limits import COLUMNS, check_count
from ..importing.typed import is_unnamed_index
from .duckdb_engine import identifier, literal
from .embedded import Embedded, paths_literal

FILE_COLUMN = "file"
STRETCHES = 20
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class ParquetFiles:
    def __init__(self, engine: Embedded, paths: Sequence[Path], labels: Sequence[str] = ()) -> None:
        """With a label for each path, a first column says which file a row is from."""
        self._engine, self._paths, self._labels = engine, paths, labels
        footers = list(map(_footer, paths))
        self._sizes = [footer.num_rows for footer in footers]
        self._schemas = [footer.schema.to_arrow_schema() for footer in footers]

    def check_alike(self, names: Sequence[str]) -> None:
        """DuckDB would fill a missing column with blanks, and turn numbers into text."""
        check_count(len(self._schemas[0]), COLUMNS, "columns")
        kinds: dict[str, tuple[str, str]] = {}
        for name, schema in zip(names, self._schemas, strict=True):
            check_same_columns(names[0], _data_names(self._schemas[0]), name, _data_names(schema))
            for field in schema:
                if kind := _kind(field.type):
                    other, earlier = kinds.setdefault(field.name, (name, kind))
                    if kind != earlier:
                        raise InputError(
                            f"{quoted(field.name)} holds {earlier} in {other}, but {kind} in {name}."
                        )

    def rows(self, condition: str = "true") -> Relation:
        read = f"read_parquet({paths_literal(self._paths)}, union_by_name = true)"
        stored = {field.name: field.type for field in self._schemas[0]}
        columns = [
            f"{value} AS {identifier(title)}"
            for name in self._engine.database.sql(f"FROM {read}").columns
            if not is_unnamed_index(name)
            for title, value in _leaves(name, identifier(name), stored.get(name, pa.null()))
        ]
        if self._labels:
            labels = ", ".join(map(literal, self._labels))
            columns.insert(0, f"[{labels}][file_index::BIGINT + 1] AS {FILE_COLUMN}")
        return self._engine.database.sql(f"SELECT {', '.join(columns)} FROM {read} WHERE {condition}")

    def spread(self, size: int) -> Relation:
        """Stretches of rows at even distances. DuckDB passes over the row groups between them."""
        total, length = sum(self._sizes), max(size // STRETCHES, 1)
        if total <= size or "file_row_number" in self._schemas[0].names:
            return self.rows()
        starts, stretches = [total * place // STRETCHES for place in range(STRETCHES)], []
        for place, rows in enumerate(self._sizes):
            within = [
                f"file_row_number BETWEEN {own} AND {own + length - 1}" for own in starts if 0 <= own < rows
            ]
            if within:
                stretches.append(self.rows(f"file_index = {place} AND ({' OR '.join(within)})"))
            starts = [own - rows for own in starts]
        return self._engine.database.sql(" UNION ALL ".join(f"({own.sql_query()})" for own in stretches))


def check_same_columns(first: str, columns: Sequence[str], other: str, others: Sequence[str]) -> None:
    if differing := sorted(set(columns) ^ set(others)):
        raise InputError(
            f"{first} and {other} are not parts of one table: only one has {listing(differing, 5)}. "
            "A table of events goes after --events."
        )


def _footer(path: Path) -> parquet.FileMetaData:
    try:
        return parquet.read_metadata(path)
    except pa.ArrowException, OSError:
        raise InputError(f"Cannot read {path.name}. It is a damaged or incomplete Parquet file.") from None


def _data_names(schema: pa.Schema) -> list[str]:
    return [name for name in schema.names if not is_unnamed_index(name)]


def _kind(kind: pa.DataType) -> str | None:
    if pa.types.is_dictionary(kind):
        return _kind(kind.value_type)
    if pa.types.is_duration(kind):
        return f"durations in {kind.unit}"
    if pa.types.is_temporal(kind):
        return f"times in {kind.tz}" if getattr(kind, "tz", None) else "dates"
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "numbers"
    return None if pa.types.is_null(kind) else "true or false" if pa.types.is_boolean(kind) else "text"


def _leaves(title: str, value: str, stored: pa.DataType) -> list[tuple[str, str]]:
    """DuckDB does not read Arrow's notes on a column, which hold its time zone or its unit."""
    if pa.types.is_struct(stored):
        return [
            leaf
            for field in stored
            for leaf in _leaves(f"{title}.{field.name}", f"({value}).{identifier(field.name)}", field.type)
        ]
    if pa.types.is_duration(stored):
        value = f"{value} / {PER_SECOND[stored.unit]}"
    elif pa.types.is_timestamp(stored) and stored.tz not in (None, "UTC"):
        if re.fullmatch(r"[-+][0-9]{2}:[0-9]{2}", stored.tz):
            value = f"timezone('UTC', {value}) + INTERVAL {literal(stored.tz.lstrip('+') + ':00')}"
        else:
            value = f"timezone({literal(stored.tz)}, {value})"
    return [(title, value)]
