"""Every query compiles for the warehouses that cannot be run here. DuckDB stands in for the answers."""

from functools import cache

import pytest

from core.remote import RemoteTable
from tests.remote.analyses import CASES, assert_agree, from_rows, tables
from tests.remote.engines import need_ibis

HASHES = {"bigquery": "FARM_FINGERPRINT(", "snowflake": "HASH(", "databricks": "HASH("}


@pytest.fixture(scope="module")
def backend():
    need_ibis()
    import ibis

    connection = ibis.duckdb.connect()
    connection.con.execute("CREATE MACRO farm_fingerprint(text) AS (hash(text) >> 1)::BIGINT")
    for name, table in tables().items():
        connection.con.from_arrow(table).create(name)
    return connection


def compiled(query, dialect):
    import ibis
    import sqlglot

    parsed = sqlglot.parse_one(ibis.to_sql(query, dialect=dialect), dialect)
    assert isinstance(parsed, sqlglot.exp.Query)
    return parsed.sql(dialect)


@pytest.mark.parametrize("name", CASES)
def test_the_queries_compile(backend, name):
    from core.remote.ibis_engine import Ibis

    class Compiling(Ibis):
        def fetch(self, native):
            for dialect in HASHES:
                compiled(native, dialect)
            return super().fetch(native)

    engine = Compiling(backend, "bigquery")  # only the hash depends on this
    report = CASES[name].report(cache(lambda title: RemoteTable(engine, backend.table(title), title)))
    assert engine.traffic.queries
    assert_agree(report, from_rows(name))


@pytest.mark.parametrize("dialect", HASHES)
def test_each_has_its_own_hash(backend, dialect):
    from core.remote.ibis_engine import Ibis

    table = RemoteTable(Ibis(backend, dialect), backend.table("users"), "users")
    assert HASHES[dialect] in compiled(table.with_bucket(table.frame, "c0", 16).to_native(), dialect).upper()
