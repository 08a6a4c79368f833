"""Databases, through Ibis."""

from collections.abc import Callable
from typing import Any

import ibis
import pyarrow as pa
from ibis.common.exceptions import IbisError
from ibis.expr import operations

from ..errors import InputError
from . import passwords
from .engine import LONGEST_INTEGER, Engine, first_line, key_at

NAMES = {"postgres": "PostgreSQL", "duckdb": "DuckDB", "bigquery": "BigQuery", "pyspark": "Spark"}


class Ibis(Engine):
    def __init__(self, backend: Any, kind: str, connect: Callable[[], Any] | None = None) -> None:
        """`connect` opens another connection, where that is ours to do."""
        super().__init__()
        self._connect = connect
        self.backend, self.kind, self.name = backend, kind, NAMES.get(kind, kind.capitalize())
        self.passwords = passwords.among(getattr(backend, "_con_kwargs", {}))

    def plain(self, native: Any) -> tuple[list[str], Any]:
        names = [name for name, kind in native.schema().items() if not (kind.is_nested() or kind.is_json())]
        columns = {key_at(place): self._as_plain(native[name]) for place, name in enumerate(names)}
        return names, native.select(**columns) if columns else native

    def _as_plain(self, column: Any) -> Any:
        kind = column.type()
        if kind.is_uint64():
            return column.cast("decimal(38, 0)")
        if kind.is_decimal() and kind.scale == 0:
            return column.cast("int64") if kind.precision <= LONGEST_INTEGER else column
        if kind.is_integer():
            return column.cast("int64")
        if kind.is_floating() or kind.is_decimal():
            number = column.cast("float64")
            return number.isnan().ifelse(ibis.null("float64"), number)
        if kind.is_interval() and self.kind in ("postgres", "duckdb"):
            return _date_part("epoch", column)
        if kind.is_timestamp():
            return column.cast("timestamp")  # Ibis sets the session's zone to UTC
        return column if kind.is_boolean() or kind.is_date() else column.cast("string")

    def with_bucket(self, native: Any, column: str, buckets: int, name: str) -> Any:
        ids = native[column]
        ids = ids if ids.type().is_int64() else ids.cast("string")
        hashed = _farm_fingerprint(ids.cast("string")) if self.kind == "bigquery" else ids.hash()
        return native.mutate(**{name: (hashed % buckets).abs().cast("int64")})

    def with_log(self, native: Any, column: str) -> Any:
        return native.mutate(**{column: native[column].ln()})

    def fetch(self, native: Any) -> pa.Table:
        return self.backend.to_pyarrow(native, limit=None)

    def can_join(self, native: Any, other: Any) -> bool:
        return ibis.get_backend(native) is ibis.get_backend(other)


class PostgreSQL(Ibis):
    def fetch(self, native: Any) -> pa.Table:
        """Ibis reads through a cursor, which PostgreSQL never runs in parallel."""
        if self._connect and self.backend.con.closed:
            self.backend.con = self._connect().con
        if native.op().find(operations.InMemoryTable):
            return super().fetch(native)
        with self.backend.begin() as cursor:
            rows = cursor.execute(self.backend.compile(native, limit=None)).fetchall()
        schema = native.schema().to_pyarrow()
        columns = [_array([row[place] for row in rows], kind) for place, kind in enumerate(schema.types)]
        return pa.table(columns, schema.names)

    def explain(self, error: Exception, title: str) -> str:
        if self.backend.con.closed:
            return f"The connection to PostgreSQL was lost: {first_line(error, self.passwords)}"
        return super().explain(error, title)


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """PostgreSQL answers with a decimal where Ibis expects the sum or mean of integers to be native."""
    convert = float if pa.types.is_floating(kind) else int if pa.types.is_integer(kind) else None
    return pa.array([own if own is None else convert(own) for own in values] if convert else values, kind)


@ibis.udf.scalar.builtin(name="farm_fingerprint")
def _farm_fingerprint(text: str) -> int:  # type: ignore[empty-body]
    """BigQuery's own hash."""


@ibis.udf.scalar.builtin(name="date_part")
def _date_part(part: str, span) -> float:  # type: ignore[empty-body, no-untyped-def]
    """Ibis has no length of an interval. With no type, it takes one of any unit."""


def engine_of(table: Any) -> Ibis:
    try:
        backend = ibis.get_backend(table)
    except IbisError:
        raise InputError("The Ibis table must belong to exactly one connection.") from None
    return engine_on(backend)


def engine_on(backend: Any, connect: Callable[[], Any] | None = None) -> Ibis:
    return (PostgreSQL if backend.name == "postgres" else Ibis)(backend, backend.name, connect)


def name_of(table: Any) -> str:
    return table.op().name if isinstance(table.op(), operations.DatabaseTable) else "the table"
