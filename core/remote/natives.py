"""Recognises the tables of other libraries, without importing any that the caller has not."""

from typing import Any

from narwhals import dependencies as known

from ..errors import InputError
from .table import RemoteTable


def is_remote(given: Any) -> bool:
    kinds = (known.is_duckdb_relation, known.is_ibis_table, _is_spark)
    return isinstance(given, RemoteTable) or any(is_kind(given) for is_kind in kinds)


def _is_spark(given: Any) -> bool:
    return known.is_pyspark_dataframe(given) or known.is_pyspark_connect_dataframe(given)


def from_native(given: Any, title: str | None = None) -> RemoteTable:
    """A DuckDB relation, an Ibis table or a Spark DataFrame."""
    if isinstance(given, RemoteTable):
        return given
    if known.is_duckdb_relation(given):
        from .duckdb_engine import DuckDB

        return RemoteTable(DuckDB(), given, title or "the relation")
    if known.is_ibis_table(given):
        from .ibis_engine import engine_of, name_of

        return RemoteTable(engine_of(given), given, title or name_of(given))
    if _is_spark(given):
        from .spark_engine import Spark

        return RemoteTable(Spark(), given, title or "the DataFrame")
    raise InputError(f"Expected a DuckDB, Ibis or Spark table, but got {type(given).__name__}.")
